// The plan for a member of a `padded` bucket: one named collective, even for uneven pieces.
#include "planner/reshard/bucket.h"
#include "planner/reshard/request.h"

static bool equal_but_for(DistLayout a, DistLayout b, int axis) {
  a.placements[axis] = b.placements[axis] = (DistPlacement){.kind = DIST_REPLICATE};
  a = dist_layout_canonical(&a);
  b = dist_layout_canonical(&b);
  return dist_layout_equal(&a, &b);
}

// Whether the axis makes the last cut of its dim, and a plain one, so that its group's pieces lie
// side by side.
static bool cuts_last(const DistLayout *layout, int axis) {
  int cuts[DIST_MAX_AXES];
  if (layout->placements[axis].kind != DIST_SHARD || layout->placements[axis].options)
    return false;
  int count = dist_layout_cuts(layout, (int)layout->placements[axis].dim, cuts);
  return count > 0 && cuts[count - 1] == axis;
}

// The one axis along which `src` gathers or reduce-scatters into `dst`, or -1.
static int find_axis(const DistLayout *src, const DistLayout *dst) {
  if (!dist_mesh_equal(&src->mesh, &dst->mesh))
    return -1;
  for (int axis = 0; axis < src->mesh.axis_count; axis++) {
    bool gathers = cuts_last(src, axis) && dst->placements[axis].kind == DIST_REPLICATE;
    bool scatters = src->placements[axis].kind == DIST_PARTIAL && cuts_last(dst, axis);
    if ((gathers || scatters) && equal_but_for(*src, *dst, axis))
      return axis;
  }
  return -1;
}

static bool describe_collective(DistPool *pool, DistRequest *request, int axis, int64_t position,
                                DistStep *step) {
  const DistShape *shape = &request->shape;
  bool gathers = step->src->placements[axis].kind == DIST_SHARD;
  DistShape whole = dist_layout_local_shape_at(gathers ? step->dst : step->src, shape, position);
  if (dist_shape_volume(&whole) == 0) {
    step->kind = DIST_TRANSFER_LOCAL;
    return true;
  }
  int64_t members = step->src->mesh.sizes[axis];
  step->group = dist_groups_along(request->options.groups, &step->src->mesh, position, &axis, 1);
  int64_t *tiles = DIST_NEW(pool, int64_t, shape->dim_count);
  if (!step->group.items || !tiles)
    return false;
  int64_t cut_dim = (gathers ? step->src : step->dst)->placements[axis].dim;
  for (int dim = 0; dim < shape->dim_count; dim++)
    tiles[dim] = dim == cut_dim ? members : 1;
  step->kind = gathers ? DIST_TRANSFER_ALLGATHER : DIST_TRANSFER_REDUCE_SCATTER;
  step->reduce = gathers ? DIST_REDUCE_SUM : step->src->placements[axis].reduce;
  *(gathers ? &step->concat : &step->split) = tiles;
  return true;
}

bool dist_bucket_try_padded(const DistBucket *bucket, DistTensorPlan *plan, DistRequest *request) {
  int axis = find_axis(&request->src, &request->dst);
  DistStep *step = axis < 0 ? NULL : DIST_NEW(bucket->pool, DistStep, 1);
  if (!step)
    return false;
  *step = (DistStep){.kind = DIST_TRANSFER_IDLE,
                     .rule = "padded",
                     .src = &request->src,
                     .dst = &request->dst,
                     .padded = true};
  plan->steps = (DistSteps){step, 1};
  int64_t position = dist_mesh_position(&request->src.mesh, bucket->rank);
  return position < 0 || describe_collective(bucket->pool, request, axis, position, step);
}
