#include "core/layout.h"

#include <string.h>

bool dist_placement_equal(DistPlacement a, DistPlacement b) {
  if (a.kind != b.kind)
    return false;
  if (a.kind == DIST_SHARD)
    return a.dim == b.dim && a.order == b.order;
  return a.kind == DIST_REPLICATE || a.reduce == b.reduce;
}

bool dist_layout_equal(const DistLayout *a, const DistLayout *b) {
  if (!dist_mesh_equal(&a->mesh, &b->mesh))
    return false;
  for (int axis = 0; axis < a->mesh.axis_count; axis++)
    if (!dist_placement_equal(a->placements[axis], b->placements[axis]))
      return false;
  return true;
}

bool dist_layout_identical(const DistLayout *a, const DistLayout *b) {
  if (!dist_layout_equal(a, b))
    return false;
  for (int axis = 0; axis < a->mesh.axis_count; axis++) {
    const char *left = a->mesh.names[axis], *right = b->mesh.names[axis];
    if (strcmp(left ? left : "", right ? right : "") != 0)
      return false;
  }
  return true;
}

static DistPlacement canonical_shard(const DistLayout *layout, int axis) {
  DistPlacement shard = {.kind = DIST_SHARD, .dim = layout->placements[axis].dim};
  int cuts[DIST_MAX_AXES], count = dist_layout_cuts(layout, (int)shard.dim, cuts);
  bool in_mesh_order = true;
  for (int i = 0; i < count; i++) {
    in_mesh_order &= i == 0 || cuts[i - 1] < cuts[i];
    if (cuts[i] == axis)
      shard.order = i;
  }
  if (in_mesh_order)
    shard.order = 0;
  return shard;
}

DistLayout dist_layout_canonical(const DistLayout *layout) {
  DistLayout canonical = {.mesh = layout->mesh};
  for (int axis = 0; axis < layout->mesh.axis_count; axis++) {
    DistPlacement placement = layout->placements[axis];
    if (layout->mesh.sizes[axis] == 1)
      continue;
    if (placement.kind == DIST_SHARD)
      canonical.placements[axis] = canonical_shard(layout, axis);
    else if (placement.kind == DIST_PARTIAL)
      canonical.placements[axis] =
          (DistPlacement){.kind = DIST_PARTIAL, .reduce = placement.reduce};
  }
  return canonical;
}

DistLayout dist_layout_with(const DistLayout *layout, int axis, DistPlacement placement) {
  DistLayout changed = dist_layout_canonical(layout);
  placement.order = DIST_MAX_AXES;
  changed.placements[axis] = placement;
  return dist_layout_canonical(&changed);
}

DistLayout dist_layout_reduced(const DistLayout *layout) {
  DistLayout reduced = *layout;
  for (int axis = 0; axis < layout->mesh.axis_count; axis++)
    if (layout->placements[axis].kind == DIST_PARTIAL)
      reduced.placements[axis] = (DistPlacement){.kind = DIST_REPLICATE};
  return reduced;
}

DistAxes dist_layout_axes(const DistLayout *layout, DistPlacementKind kind) {
  DistAxes axes = 0;
  for (int axis = 0; axis < layout->mesh.axis_count; axis++)
    if (layout->placements[axis].kind == kind && layout->mesh.sizes[axis] > 1)
      axes |= 1u << axis;
  return axes;
}

int dist_layout_cuts(const DistLayout *layout, int dim, int *out_axes) {
  int count = 0;
  for (int axis = 0; axis < layout->mesh.axis_count; axis++) {
    const DistPlacement *placement = &layout->placements[axis];
    if (placement->kind != DIST_SHARD || placement->dim != dim || layout->mesh.sizes[axis] == 1)
      continue;
    int at = count++;
    for (; at > 0 && layout->placements[out_axes[at - 1]].order > placement->order; at--)
      out_axes[at] = out_axes[at - 1];
    out_axes[at] = axis;
  }
  return count;
}

int64_t dist_layout_addends(const DistLayout *layout) {
  return dist_mesh_group_size(&layout->mesh, dist_layout_axes(layout, DIST_PARTIAL));
}

DistReduceKind dist_layout_operator(const DistLayout *layout) {
  for (int axis = 0; axis < layout->mesh.axis_count; axis++)
    if (layout->placements[axis].kind == DIST_PARTIAL)
      return dist_reduce_operator(layout->placements[axis].reduce);
  return DIST_REDUCE_SUM;
}

int64_t dist_layout_divisor(const DistLayout *layout) {
  int64_t divisor = 1;
  for (int axis = 0; axis < layout->mesh.axis_count; axis++)
    if (layout->placements[axis].kind == DIST_PARTIAL &&
        layout->placements[axis].reduce == DIST_REDUCE_AVG)
      divisor *= layout->mesh.sizes[axis];
  return divisor;
}

bool dist_layout_reduce_along(const DistLayout *layout, DistAxes axes, DistReduceKind *out_kind) {
  *out_kind = layout->placements[__builtin_ctz(axes)].reduce;
  for (int axis = 0; axis < layout->mesh.axis_count; axis++)
    if (axes >> axis & 1 && layout->placements[axis].reduce != *out_kind)
      return false;
  return true;
}

DistBox dist_layout_box_at(const DistLayout *layout, const DistShape *shape, int64_t position) {
  int64_t coordinates[DIST_MAX_AXES] = {0};
  dist_mesh_coordinates(&layout->mesh, position, coordinates);
  DistBox box = dist_shape_box(shape);
  for (int dim = 0; dim < shape->dim_count; dim++) {
    int cuts[DIST_MAX_AXES], count = dist_layout_cuts(layout, dim, cuts);
    for (int i = 0; i < count; i++)
      dist_range_chunk(layout->mesh.sizes[cuts[i]], coordinates[cuts[i]], &box.offset[dim],
                       &box.size[dim]);
  }
  return box;
}

bool dist_layout_box(const DistLayout *layout, const DistShape *shape, int64_t rank,
                     DistBox *out_box) {
  int64_t position = dist_mesh_position(&layout->mesh, rank);
  if (position >= 0)
    *out_box = dist_layout_box_at(layout, shape, position);
  return position >= 0;
}

int64_t dist_layout_shard_bytes(const DistLayout *layout, const DistShape *shape) {
  DistBox largest = dist_layout_box_at(layout, shape, 0);
  return dist_box_volume(&largest) * dist_element_info(shape->element)->bytes;
}
