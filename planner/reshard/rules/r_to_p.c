// replicate -> partial. Equal addends already give the value under avg, max, min, any and all, so
// every rank keeps its piece. Under sum and prod the first rank along the axis keeps it, and the
// others hold the identity. Nothing is divided, so nothing rounds.
#include "planner/reshard/axis_change.h"
#include "planner/reshard/plan.h"
#include "planner/reshard/rules/rules.h"

static bool is_suitable(DistRequest *request) {
  return dist_change_is(request, DIST_REPLICATE, DIST_PARTIAL);
}

static bool keeps_piece(const DistAxisChange *change, int64_t rank) {
  const DistMesh *mesh = &change->dst.mesh;
  int64_t coordinates[DIST_MAX_AXES] = {0};
  dist_mesh_coordinates(mesh, dist_mesh_position(mesh, rank), coordinates);
  for (int axis = 0; axis < mesh->axis_count; axis++)
    if (change->axes >> axis & 1 && coordinates[axis] != 0 &&
        !dist_reduce_is_idempotent(change->dst.placements[axis].reduce))
      return false;
  return true;
}

static bool add_steps(DistRequest *request, int64_t cur_rank, DistPlan *plan) {
  if (!dist_plan_begin_moves(plan, request))
    return false;
  return !plan->has_result || !keeps_piece(request->axis_change, cur_rank) ||
         dist_plan_add_piece(plan, &plan->result, dist_piece_route(true, true));
}

const DistRule dist_rule_r_to_p = {"r_to_p", is_suitable, dist_rule_is_free, add_steps};
