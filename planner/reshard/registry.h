// The rules that a request can take.
#ifndef DIST_PLANNER_RESHARD_REGISTRY_H
#define DIST_PLANNER_RESHARD_REGISTRY_H

#include "include/dist/rule.h"

typedef struct DistRules {
  const DistRule *const *items;
  size_t count;
} DistRules;

// In registry order. The last is suitable for every request.
DistRules dist_builtin_rules(void);

// These two accept a NULL registry, which has no users' rules.
DistRules dist_registry_user_rules(const DistRegistry *registry);
const DistRule *dist_registry_find(const DistRegistry *registry, const char *name);

#endif
