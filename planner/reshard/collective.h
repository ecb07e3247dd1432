// What the rules with a named collective share. Both functions require a request for which
// dist_change_is_collective holds.
#ifndef DIST_PLANNER_RESHARD_COLLECTIVE_H
#define DIST_PLANNER_RESHARD_COLLECTIVE_H

#include "planner/reshard/axis_change.h"
#include "planner/reshard/plan.h"

// Adds `laps` trips round each group's ring, in which a rank passes on (n - 1) / n of its piece
// under `whole`.
void dist_cost_add_ring(DistCost *cost, const DistRequest *request, const DistLayout *whole,
                        int laps);

// Appends the collective in the group that holds the plan's rank. Where that group's pieces are
// empty, or the rank is off the mesh, the step has no communication.
bool dist_plan_add_collective(DistPlan *plan, DistRequest *request, DistTransferKind kind);

#endif
