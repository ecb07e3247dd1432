// --rules: a user's reshard rules, from shared libraries.
#ifndef DIST_PASSES_DRIVER_RULES_H
#define DIST_PASSES_DRIVER_RULES_H

#include "include/dist/rule.h"

// A new registry with the rules of `linked`, which may be NULL, and those of each library. NULL
// after an error, which goes to standard error. The libraries stay loaded until the process ends.
DistRegistry *dist_rules_load(const DistRegistry *linked, const char *const *paths, size_t count);

#endif
