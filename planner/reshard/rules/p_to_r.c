// partial -> replicate: an allreduce of the partial's kind, in the group along the changing axes.
// A ring makes two laps, one to reduce and one to share.
#include "planner/reshard/collective.h"
#include "planner/reshard/rules/rules.h"

static bool is_suitable(DistRequest *request) {
  return dist_change_is_collective(request, DIST_PARTIAL, DIST_REPLICATE);
}

static bool add_cost(DistRequest *request, DistCost *cost) {
  dist_cost_add_ring(cost, request, &request->src, 2);
  return true;
}

static bool add_steps(DistRequest *request, int64_t cur_rank, DistPlan *plan) {
  (void)cur_rank;
  return dist_plan_add_collective(plan, request, DIST_TRANSFER_ALLREDUCE);
}

const DistRule dist_rule_p_to_r = {"p_to_r", is_suitable, add_cost, add_steps};
