// One suite for every back end. DISTRT_TEST_BACKEND names it, and DISTRT_TEST_WORLD gives the
// number of processes that the launcher started. Without them it runs `local` on 2, 3 and 4 ranks.
#ifndef DIST_TEST_UNIT_RUNTIME_BACKEND_SUITE_H
#define DIST_TEST_UNIT_RUNTIME_BACKEND_SUITE_H

#include "test/unit/runtime/job.h"

enum { PATIENCE_SECONDS = 120 };
#define NO_TILES ((List){0})

// Adds a test whose loop index `_i` is the world size.
void add_for_worlds(TCase *cases, const TTest *test);

TCase *collective_cases(void);
TCase *exchange_cases(void);

#endif
