// shard(a) -> shard(b): an alltoall, in the group along the changing axes. Each rank splits its
// piece on b, and joins what it gets on a.
#include "planner/reshard/collective.h"
#include "planner/reshard/rules/rules.h"

static bool is_suitable(DistRequest *request) {
  return dist_change_is_collective(request, DIST_SHARD, DIST_SHARD);
}

static bool add_cost(DistRequest *request, DistCost *cost) {
  dist_cost_add_ring(cost, request, &request->src, 1);
  return true;
}

static bool add_steps(DistRequest *request, int64_t cur_rank, DistPlan *plan) {
  (void)cur_rank;
  return dist_plan_add_collective(plan, request, DIST_TRANSFER_ALLTOALL);
}

const DistRule dist_rule_s_to_s = {"s_to_s", is_suitable, add_cost, add_steps};
