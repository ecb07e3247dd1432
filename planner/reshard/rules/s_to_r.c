// shard -> replicate: an allgather, in the group along the changing axes. The cuts that go must be
// the last in their dims, and leave equal pieces.
#include "planner/reshard/collective.h"
#include "planner/reshard/rules/rules.h"

static bool is_suitable(DistRequest *request) {
  return dist_change_is_collective(request, DIST_SHARD, DIST_REPLICATE);
}

static bool add_cost(DistRequest *request, DistCost *cost) {
  dist_cost_add_ring(cost, request, &request->dst, 1);
  return true;
}

static bool add_steps(DistRequest *request, int64_t cur_rank, DistPlan *plan) {
  (void)cur_rank;
  return dist_plan_add_collective(plan, request, DIST_TRANSFER_ALLGATHER);
}

const DistRule dist_rule_s_to_r = {"s_to_r", is_suitable, add_cost, add_steps};
