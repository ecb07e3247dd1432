// shard -> partial: each rank places its piece in a tensor of the identity. Under avg the piece is
// multiplied by the axis's size, since it is the only addend that counts.
#include "planner/reshard/axis_change.h"
#include "planner/reshard/plan.h"
#include "planner/reshard/rules/rules.h"

static bool is_suitable(DistRequest *request) {
  if (!dist_change_is(request, DIST_SHARD, DIST_PARTIAL))
    return false;
  // Where cuts overlap, an element has no one addend to go to.
  const DistLayout *src = &request->axis_change->src;
  for (int axis = 0; axis < src->mesh.axis_count; axis++)
    if (dist_shard_may_overlap(src->placements[axis].options))
      return false;
  return true;
}

static bool add_steps(DistRequest *request, int64_t cur_rank, DistPlan *plan) {
  (void)cur_rank;
  if (!dist_plan_begin_moves(plan, request))
    return false;
  DistRoute copy = dist_route_scaled(dist_piece_route(true, true), dist_request_scale(request, 1));
  return !plan->has_operand || dist_plan_add_piece(plan, &plan->operand, copy);
}

const DistRule dist_rule_s_to_p = {"s_to_p", is_suitable, dist_rule_is_free, add_steps};
