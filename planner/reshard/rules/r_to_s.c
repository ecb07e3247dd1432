// replicate -> shard: each rank slices its new piece out of its old one.
#include "planner/reshard/axis_change.h"
#include "planner/reshard/plan.h"
#include "planner/reshard/rules/rules.h"

static bool is_suitable(DistRequest *request) {
  return dist_change_is(request, DIST_REPLICATE, DIST_SHARD);
}

static bool add_steps(DistRequest *request, int64_t cur_rank, DistPlan *plan) {
  (void)cur_rank;
  if (!dist_plan_begin_moves(plan, request))
    return false;
  return !plan->has_result ||
         dist_plan_add_piece(plan, &plan->result, dist_piece_route(true, true));
}

const DistRule dist_rule_r_to_s = {"r_to_s", is_suitable, dist_rule_is_free, add_steps};
