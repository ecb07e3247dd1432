#include "planner/reshard/collective.h"

// By all ranks together.
static DistWide held_volume(const DistLayout *layout, const DistShape *shape) {
  if (dist_layout_is_plain(layout))
    return (DistWide)dist_shape_volume(shape) *
           dist_mesh_group_size(&layout->mesh, ~dist_layout_axes(layout, DIST_SHARD));
  DistWide volume = 0;
  for (int64_t position = 0; position < dist_mesh_size(&layout->mesh); position++) {
    DistShape local = dist_layout_local_shape_at(layout, shape, position);
    volume += dist_shape_volume(&local);
  }
  return volume;
}

void dist_cost_add_ring(DistCost *cost, const DistRequest *request, const DistLayout *whole,
                        int laps) {
  const DistAxisChange *change = request->axis_change;
  int64_t members = dist_mesh_group_size(&change->src.mesh, change->axes);
  DistWide all_pieces = held_volume(whole, &request->shape) * dist_request_element_bytes(request);
  DistWide largest = dist_layout_shard_bytes(whole, &request->shape);
  dist_cost_add(cost, dist_saturate(all_pieces * laps * (members - 1) / members),
                dist_saturate(largest * laps * (members - 1) / members));
}

// For each dim, the pieces that the changing axes cut it into under `layout`.
static const int64_t *tiles(DistPlan *plan, const DistRequest *request, const DistLayout *layout) {
  int64_t *counts = DIST_NEW(plan->pool, int64_t, (size_t)request->shape.dim_count);
  for (int dim = 0; counts && dim < request->shape.dim_count; dim++)
    counts[dim] = 1;
  for (int axis = 0; counts && axis < layout->mesh.axis_count; axis++)
    if (request->axis_change->axes >> axis & 1)
      counts[layout->placements[axis].dim] *= layout->mesh.sizes[axis];
  return counts;
}

bool dist_plan_add_collective(DistPlan *plan, DistRequest *request, DistTransferKind kind) {
  const DistAxisChange *change = request->axis_change;
  const DistMesh *mesh = &change->src.mesh;
  DistShape piece;
  if (!dist_layout_local_shape(&change->src, &request->shape, plan->rank, &piece) ||
      dist_shape_volume(&piece) == 0)
    return dist_plan_begin_moves(plan, request);

  bool splits = change->axes & dist_layout_axes(&change->dst, DIST_SHARD);
  bool joins = change->axes & dist_layout_axes(&change->src, DIST_SHARD);
  int axes[DIST_MAX_AXES];
  int axis_count = dist_change_member_axes(change, splits ? &change->dst : &change->src, axes);
  DistStep step = {.kind = kind,
                   .group =
                       dist_groups_along(request->options.groups, mesh,
                                         dist_mesh_position(mesh, plan->rank), axes, axis_count),
                   .split = splits ? tiles(plan, request, &change->dst) : NULL,
                   .concat = joins ? tiles(plan, request, &change->src) : NULL,
                   .padded = !change->has_equal_pieces};
  if (!joins)
    dist_layout_reduce_along(&change->src, change->axes, &step.reduce);
  return step.group.items && dist_plan_add_step(plan, request, step);
}
