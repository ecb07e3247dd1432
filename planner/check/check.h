// What needs all ranks side by side, in order.
// Each returns false after an error or when the pool runs out.
#ifndef DIST_PLANNER_CHECK_CHECK_H
#define DIST_PLANNER_CHECK_CHECK_H

#include "planner/program/program.h"

// match.c: the check across ranks. It also unifies the sizes that ranks receive.
bool dist_match_ranks(DistProgram *program);

// lockstep.c: marks the sets that cannot go in rounds, and refuses those that cannot run at all.
bool dist_find_staggered_sets(DistProgram *program);

// updates.c: whether each `dist.updates` result is cut as its argument is.
bool dist_check_updates(DistProgram *program);

// resolve.c: leaves no size that is only known as received.
bool dist_resolve_sizes(DistProgram *program);

#endif
