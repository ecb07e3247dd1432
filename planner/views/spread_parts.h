// The commonest chain joins some sources along one dim, and perhaps narrows them. If its target has
// many replicas, each source takes the rule `spread` into its own range of the target's pieces: one
// exchange fills the tiles of all, and an allgather in place follows for each.
//
// That is a few routes on each rank, where flows.h would have one for each holder.
#ifndef DIST_PLANNER_VIEWS_SPREAD_PARTS_H
#define DIST_PLANNER_VIEWS_SPREAD_PARTS_H

#include "planner/reshard/plan.h"
#include "planner/views/chain.h"

typedef struct DistSpreadParts DistSpreadParts;

// NULL if the chain is of another kind, if `spread` does not suit each part, or when memory runs
// out. Otherwise it fills in the request's summary, and counts the routes of all ranks.
DistSpreadParts *dist_spread_parts_find(DistRequest *request, const DistChain *chain,
                                        int64_t *out_routes);

bool dist_spread_parts_plan(DistSpreadParts *parts, DistPlan *plan);

#endif
