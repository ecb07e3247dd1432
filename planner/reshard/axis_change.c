#include "planner/reshard/axis_change.h"

#include "planner/reshard/tiling.h"

#include <string.h>

// Whether a shard over one axis equals the same shard over its factors.
static bool dim_divides(const DistLayout *layout, const DistShape *shape, int dim) {
  int cuts[DIST_MAX_AXES], count = dist_layout_cuts(layout, dim, cuts);
  int64_t pieces = 1;
  for (int i = 0; i < count; i++)
    pieces *= layout->mesh.sizes[cuts[i]];
  return shape->dims[dim] % pieces == 0;
}

// Restates a canonical layout on a mesh of the same ranks whose axes are factors of its own.
static bool refine(const DistLayout *layout, const DistShape *shape, const DistMesh *finer,
                   DistLayout *out_layout) {
  if (!dist_layout_is_plain(layout))
    return false;
  DistLayout refined = {.mesh = *finer};
  int next = 0;
  for (int axis = 0; axis < layout->mesh.axis_count; axis++) {
    DistPlacement placement = layout->placements[axis];
    int64_t size = 1, factors = 0;
    for (; size < layout->mesh.sizes[axis] && next < finer->axis_count; next++) {
      refined.placements[next] = placement;
      size *= finer->sizes[next];
      factors += finer->sizes[next] > 1;
    }
    if (size != layout->mesh.sizes[axis])
      return false;
    if (factors > 1 && placement.kind == DIST_SHARD &&
        !dim_divides(layout, shape, (int)placement.dim))
      return false;
  }
  *out_layout = dist_layout_canonical(&refined);
  return true;
}

// A layout that is all one replicate or partial means the same on any mesh of its ranks.
static bool spread_uniform(const DistLayout *layout, const DistMesh *mesh, DistLayout *out_layout) {
  DistLayout uniform = {.mesh = *mesh};
  const DistPlacement *only = NULL;
  if (dist_layout_axes(layout, DIST_SHARD))
    return false;
  for (int axis = 0; axis < layout->mesh.axis_count; axis++) {
    if (layout->mesh.sizes[axis] == 1)
      continue;
    if (!only)
      only = &layout->placements[axis];
    if (!dist_placement_equal(*only, layout->placements[axis]))
      return false;
  }
  for (int axis = 0; only && axis < mesh->axis_count; axis++)
    uniform.placements[axis] = *only;
  *out_layout = dist_layout_canonical(&uniform);
  return true;
}

static bool have_same_rank_set(DistRequest *request) {
  const DistMesh *src = &request->src.mesh;
  int64_t size = dist_mesh_size(src);
  const DistTilings *tilings =
      size == dist_mesh_size(&request->dst.mesh) ? dist_request_tilings(request) : NULL;
  for (int64_t position = 0; tilings && position < size; position++)
    if (dist_tiling_position(&tilings->dst, dist_mesh_rank(src, position)) < 0)
      return false;
  return tilings != NULL;
}

static bool put_on_one_mesh(DistRequest *request, DistLayout *src, DistLayout *dst) {
  if (dist_mesh_equal(&src->mesh, &dst->mesh))
    return true;
  if (dist_mesh_same_ranks(&src->mesh, &dst->mesh) &&
      (refine(src, &request->shape, &dst->mesh, src) ||
       refine(dst, &request->shape, &src->mesh, dst)))
    return true;
  return have_same_rank_set(request) &&
         (spread_uniform(dst, &src->mesh, dst) || spread_uniform(src, &dst->mesh, src));
}

static bool is_multiple(void *factor, int64_t size) {
  return size % *(const int64_t *)factor == 0;
}

// Returns how many cuts of the dim come before those of the changing axes.
static int examine_cuts(DistAxisChange *change, const DistLayout *layout, int dim, int64_t size,
                        int *out_cuts) {
  int count = dist_layout_cuts(layout, dim, out_cuts), kept = count;
  int64_t factor = 1;
  while (kept > 0 && change->axes >> out_cuts[kept - 1] & 1) {
    factor *= layout->mesh.sizes[out_cuts[--kept]];
    change->has_equal_pieces &= !layout->placements[out_cuts[kept]].options;
  }
  for (int i = 0; i < kept; i++)
    change->is_within_groups &= !(change->axes >> out_cuts[i] & 1);
  change->has_equal_pieces &=
      factor == 1 || dist_layout_all_sizes(layout, out_cuts, kept, size, is_multiple, &factor);
  return kept;
}

static void compare(DistAxisChange *change, const DistShape *shape) {
  for (int axis = 0; axis < change->src.mesh.axis_count; axis++) {
    DistPlacement from = change->src.placements[axis], to = change->dst.placements[axis];
    from.order = to.order;
    if (!dist_placement_equal(from, to))
      change->axes |= 1u << axis;
  }
  change->is_within_groups = change->has_equal_pieces = true;
  for (int dim = 0; dim < shape->dim_count; dim++) {
    int before[DIST_MAX_AXES], after[DIST_MAX_AXES];
    int kept = examine_cuts(change, &change->src, dim, shape->dims[dim], before);
    if (examine_cuts(change, &change->dst, dim, shape->dims[dim], after) != kept ||
        memcmp(before, after, (size_t)kept * sizeof *before) != 0)
      change->is_within_groups = false;
  }
}

const DistAxisChange *dist_request_axis_change(DistRequest *request) {
  if (request->axis_change)
    return request->axis_change;
  DistAxisChange *change = DIST_NEW(request->pool, DistAxisChange, 1);
  if (!change)
    return NULL;
  change->src = dist_layout_simplest(&request->src, &request->shape);
  change->dst = dist_layout_simplest(&request->dst, &request->shape);
  change->on_one_mesh = put_on_one_mesh(request, &change->src, &change->dst);
  if (change->on_one_mesh) {
    change->dst = dist_layout_respell(&change->dst, &change->src, &request->shape);
    compare(change, &request->shape);
  }
  request->axis_change = change;
  return change;
}

bool dist_change_is(DistRequest *request, DistPlacementKind from, DistPlacementKind to) {
  const DistAxisChange *change = dist_request_axis_change(request);
  if (!change || !change->axes || !change->is_within_groups)
    return false;
  DistAxes fitting = dist_layout_axes(&change->src, from) & dist_layout_axes(&change->dst, to);
  return (change->axes & ~fitting) == 0;
}

int dist_change_member_axes(const DistAxisChange *change, const DistLayout *layout, int *out_axes) {
  int count = 0;
  DistAxes sharded = dist_layout_axes(layout, DIST_SHARD) & change->axes, left = sharded;
  for (int dim = 0; left; dim++) {
    int cuts[DIST_MAX_AXES], cut_count = dist_layout_cuts(layout, dim, cuts);
    for (int i = 0; i < cut_count; i++) {
      if (sharded >> cuts[i] & 1)
        out_axes[count++] = cuts[i];
      left &= ~(1u << cuts[i]);
    }
  }
  for (int axis = 0; axis < layout->mesh.axis_count; axis++)
    if ((change->axes & ~sharded) >> axis & 1)
      out_axes[count++] = axis;
  return count;
}

// An alltoall splits some dims and concatenates others, for members in one order.
static bool is_transpose(const DistAxisChange *change) {
  int before[DIST_MAX_AXES] = {0}, after[DIST_MAX_AXES] = {0};
  int count = dist_change_member_axes(change, &change->src, before);
  dist_change_member_axes(change, &change->dst, after);
  unsigned joined = 0, split = 0;
  for (int i = 0; i < count; i++) {
    joined |= 1u << change->src.placements[before[i]].dim;
    split |= 1u << change->dst.placements[after[i]].dim;
  }
  return !(joined & split) && memcmp(before, after, sizeof before) == 0;
}

// Among so many, a route for each pair would cost more than the padding does.
static bool may_pad(const DistRequest *request) {
  enum { FEWEST_MEMBERS = 256 };
  const DistAxisChange *change = request->axis_change;
  int axis = __builtin_ctz(change->axes);
  return change->axes == 1U << axis && change->src.placements[axis].kind == DIST_PARTIAL &&
         change->src.mesh.sizes[axis] >= FEWEST_MEMBERS && !change->dst.placements[axis].options;
}

bool dist_change_is_collective(DistRequest *request, DistPlacementKind from, DistPlacementKind to) {
  if (!dist_change_is(request, from, to) ||
      !(request->axis_change->has_equal_pieces || may_pad(request)))
    return false;
  const DistAxisChange *change = request->axis_change;
  DistReduceKind kind;
  if (from == DIST_PARTIAL)
    return dist_layout_reduce_along(&change->src, change->axes, &kind);
  return to != DIST_SHARD || is_transpose(change);
}

bool dist_change_is_one_axis_collective(DistRequest *request) {
  const DistAxisChange *change = dist_request_axis_change(request);
  if (!change || __builtin_popcount(change->axes) != 1 ||
      !dist_mesh_equal(&request->src.mesh, &request->dst.mesh))
    return false;
  int axis = __builtin_ctz(change->axes);
  DistPlacementKind from = change->src.placements[axis].kind,
                    to = change->dst.placements[axis].kind;
  return from != DIST_REPLICATE && to != DIST_PARTIAL &&
         dist_change_is_collective(request, from, to);
}
