// partial -> shard: a reduce_scatter, in the group along the changing axes. The new cuts must come
// last in their dims, and leave equal pieces unless the group is large.
#include "planner/reshard/collective.h"
#include "planner/reshard/rules/rules.h"

static bool is_suitable(DistRequest *request) {
  return dist_change_is_collective(request, DIST_PARTIAL, DIST_SHARD);
}

static bool add_cost(DistRequest *request, DistCost *cost) {
  dist_cost_add_ring(cost, request, &request->src, 1);
  return true;
}

static bool add_steps(DistRequest *request, int64_t cur_rank, DistPlan *plan) {
  (void)cur_rank;
  return dist_plan_add_collective(plan, request, DIST_TRANSFER_REDUCE_SCATTER);
}

const DistRule dist_rule_p_to_s = {"p_to_s", is_suitable, add_cost, add_steps};
