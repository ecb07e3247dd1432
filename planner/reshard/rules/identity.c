// Layouts with one meaning: every rank keeps what it has.
#include "planner/reshard/axis_change.h"
#include "planner/reshard/plan.h"
#include "planner/reshard/rules/rules.h"

static bool is_suitable(DistRequest *request) {
  const DistAxisChange *change = dist_request_axis_change(request);
  return change && change->is_within_groups && !change->axes;
}

static bool add_steps(DistRequest *request, int64_t cur_rank, DistPlan *plan) {
  if (dist_layout_identical(&request->src, &request->dst))
    return true;
  bool is_on_mesh = dist_mesh_position(&request->dst.mesh, cur_rank) >= 0;
  return dist_plan_add_step(
      plan, request, (DistStep){.kind = is_on_mesh ? DIST_TRANSFER_KEEP : DIST_TRANSFER_IDLE});
}

const DistRule dist_rule_identity = {"identity", is_suitable, dist_rule_is_free, add_steps};
