#include "core/layout.h"

#include <string.h>

bool dist_placement_equal(DistPlacement a, DistPlacement b) {
  if (a.kind != b.kind)
    return false;
  if (a.kind == DIST_SHARD)
    return a.dim == b.dim && a.order == b.order && dist_shard_options_equal(a.options, b.options);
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

static bool has_no_effect(const DistLayout *layout, int axis) {
  const DistShardOptions *options = layout->placements[axis].options;
  return layout->mesh.sizes[axis] == 1 && !(options && options->list_count);
}

static DistPlacement canonical_shard(const DistLayout *layout, int axis) {
  DistPlacement shard = {.kind = DIST_SHARD,
                         .dim = layout->placements[axis].dim,
                         .options = layout->placements[axis].options};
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
    if (has_no_effect(layout, axis))
      continue;
    if (placement.kind == DIST_SHARD)
      canonical.placements[axis] = canonical_shard(layout, axis);
    else if (placement.kind == DIST_PARTIAL)
      canonical.placements[axis] =
          (DistPlacement){.kind = DIST_PARTIAL, .reduce = placement.reduce};
  }
  return canonical;
}

static bool cut_alike(void *state, int64_t size) {
  const DistCut *cuts = state;
  return dist_cut_equal((DistCut){cuts[0].options, size, cuts[0].ways},
                        (DistCut){cuts[1].options, size, cuts[1].ways});
}

// Whether other options would do for the last of the listed cuts.
static bool may_take(const DistLayout *layout, const int *axes, int count, int64_t size,
                     const DistShardOptions *options) {
  DistCut own = dist_layout_cut(layout, axes[count - 1], 0), cuts[] = {own, {options, 0, own.ways}};
  return dist_shard_options_equal(own.options, options) ||
         (size != DIST_DYNAMIC &&
          dist_layout_all_sizes(layout, axes, count - 1, size, cut_alike, cuts));
}

DistLayout dist_layout_simplest(const DistLayout *layout, const DistShape *shape) {
  DistLayout simplest = *layout;
  for (int dim = 0; !dist_layout_is_plain(&simplest) && dim < shape->dim_count; dim++) {
    int axes[DIST_MAX_AXES], count = dist_layout_cuts(layout, dim, axes);
    for (int i = 0; i < count; i++)
      if (may_take(layout, axes, i + 1, shape->dims[dim], NULL))
        simplest.placements[axes[i]].options = NULL;
  }
  return dist_layout_canonical(&simplest);
}

DistLayout dist_layout_respell(const DistLayout *layout, const DistLayout *like,
                               const DistShape *shape) {
  DistLayout respelled = *layout;
  if ((dist_layout_is_plain(layout) && dist_layout_is_plain(like)) ||
      !dist_mesh_same_grid(&layout->mesh, &like->mesh))
    return respelled;
  for (int dim = 0; dim < shape->dim_count; dim++) {
    int axes[DIST_MAX_AXES], count = dist_layout_cuts(layout, dim, axes);
    int others[DIST_MAX_AXES], other_count = dist_layout_cuts(like, dim, others);
    for (int i = 0;
         i < count && i < other_count && axes[i] == others[i] &&
         may_take(layout, axes, i + 1, shape->dims[dim], like->placements[axes[i]].options);
         i++)
      respelled.placements[axes[i]].options = like->placements[axes[i]].options;
  }
  return respelled;
}

bool dist_layout_equivalent(const DistLayout *a, const DistLayout *b, const DistShape *shape) {
  DistLayout left = dist_layout_simplest(a, shape), right = dist_layout_simplest(b, shape);
  left = dist_layout_respell(&left, &right, shape);
  return dist_layout_equal(&left, &right);
}

bool dist_layout_is_plain(const DistLayout *layout) {
  for (int axis = 0; axis < layout->mesh.axis_count; axis++)
    if (layout->placements[axis].options)
      return false;
  return true;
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
    if (layout->placements[axis].kind == kind && !has_no_effect(layout, axis))
      axes |= 1u << axis;
  return axes;
}

int dist_layout_cuts(const DistLayout *layout, int dim, int *out_axes) {
  int count = 0;
  for (int axis = 0; axis < layout->mesh.axis_count; axis++) {
    const DistPlacement *placement = &layout->placements[axis];
    if (placement->kind != DIST_SHARD || placement->dim != dim || has_no_effect(layout, axis))
      continue;
    int at = count++;
    for (; at > 0 && layout->placements[out_axes[at - 1]].order > placement->order; at--)
      out_axes[at] = out_axes[at - 1];
    out_axes[at] = axis;
  }
  return count;
}

DistCut dist_layout_cut(const DistLayout *layout, int axis, int64_t size) {
  return (DistCut){layout->placements[axis].options, size, layout->mesh.sizes[axis]};
}

DistWays dist_layout_ways_of(const DistLayout *layout, int dim) {
  int axes[DIST_MAX_AXES];
  DistWays ways = {dist_layout_cuts(layout, dim, axes), {0}};
  for (int i = 0; i < ways.count; i++)
    ways.items[i] = layout->mesh.sizes[axes[i]];
  return ways;
}

int64_t dist_ways_pieces(const DistWays *ways) {
  return dist_sizes_volume(ways->items, ways->count);
}

bool dist_ways_nest(const DistWays *one, const DistWays *other) {
  for (int i = 0; i < one->count && i < other->count; i++)
    if (one->items[i] != other->items[i])
      return false;
  return true;
}

int64_t dist_layout_piece_number(const DistLayout *layout, int dim, int64_t rank) {
  int64_t position = dist_mesh_position(&layout->mesh, rank), number = 0;
  int64_t coordinates[DIST_MAX_AXES] = {0};
  if (position >= 0)
    dist_mesh_coordinates(&layout->mesh, position, coordinates);
  int axes[DIST_MAX_AXES], count = dist_layout_cuts(layout, dim, axes);
  for (int i = 0; i < count; i++)
    number = number * layout->mesh.sizes[axes[i]] + coordinates[axes[i]];
  return number;
}

bool dist_layout_cuts_dynamic(const DistLayout *layout, const DistShape *shape) {
  for (int dim = 0; dim < shape->dim_count; dim++)
    if (shape->dims[dim] == DIST_DYNAMIC && dist_layout_ways_of(layout, dim).count > 0)
      return true;
  return false;
}

// The next position whose size may differ. A plain cut leaves full pieces, one short one, and then
// empty ones.
static int64_t next_size_change(DistCut cut, int64_t position, int64_t size) {
  if (cut.options)
    return position + 1;
  if (size == 0)
    return cut.ways;
  return position == 0 ? cut.size / size : position + 1;
}

bool dist_layout_all_sizes(const DistLayout *layout, const int *axes, int count, int64_t size,
                           bool (*holds)(void *state, int64_t size), void *state) {
  if (count == 0 || size == DIST_DYNAMIC)
    return holds(state, size);
  DistCut cut = dist_layout_cut(layout, axes[0], size);
  for (int64_t position = 0, last = -1; position < cut.ways;) {
    int64_t kept = dist_cut_size(cut, position);
    if (kept != last && !dist_layout_all_sizes(layout, axes + 1, count - 1, kept, holds, state))
      return false;
    last = kept;
    position = next_size_change(cut, position, kept);
  }
  return true;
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

DistShape dist_layout_local_shape_at(const DistLayout *layout, const DistShape *shape,
                                     int64_t position) {
  int64_t coordinates[DIST_MAX_AXES] = {0};
  dist_mesh_coordinates(&layout->mesh, position, coordinates);
  DistShape local = *shape;
  for (int dim = 0; dim < shape->dim_count; dim++) {
    int axes[DIST_MAX_AXES], count = dist_layout_cuts(layout, dim, axes);
    for (int i = 0; i < count && shape->dims[dim] != DIST_DYNAMIC; i++)
      local.dims[dim] =
          dist_cut_size(dist_layout_cut(layout, axes[i], local.dims[dim]), coordinates[axes[i]]);
  }
  return local;
}

bool dist_layout_local_shape(const DistLayout *layout, const DistShape *shape, int64_t rank,
                             DistShape *out_shape) {
  int64_t position = dist_mesh_position(&layout->mesh, rank);
  if (position >= 0)
    *out_shape = dist_layout_local_shape_at(layout, shape, position);
  return position >= 0;
}

DistBox dist_layout_box_at(const DistLayout *layout, const DistShape *shape, int64_t position) {
  int64_t coordinates[DIST_MAX_AXES] = {0};
  dist_mesh_coordinates(&layout->mesh, position, coordinates);
  DistBox box = dist_shape_box(shape);
  for (int dim = 0; dim < shape->dim_count; dim++) {
    int cuts[DIST_MAX_AXES], count = dist_layout_cuts(layout, dim, cuts);
    for (int i = 0; i < count && shape->dims[dim] != DIST_DYNAMIC; i++)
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

typedef struct Largest {
  DistCut last_cut;
  int64_t size;
} Largest;

// But for `ranges`, a cut gives position 0 the most.
static bool note_largest(void *state, int64_t size) {
  Largest *largest = state;
  DistCut cut = {largest->last_cut.options, size, largest->last_cut.ways};
  int64_t positions = cut.options && cut.options->list_count ? cut.ways : 1;
  for (int64_t position = 0; position < positions; position++) {
    int64_t kept = dist_cut_size(cut, position);
    largest->size = kept > largest->size ? kept : largest->size;
  }
  return true;
}

int64_t dist_layout_shard_bytes(const DistLayout *layout, const DistShape *shape) {
  DistShape local = *shape;
  for (int dim = 0; dim < shape->dim_count; dim++) {
    int axes[DIST_MAX_AXES], count = dist_layout_cuts(layout, dim, axes);
    if (count == 0 || shape->dims[dim] == DIST_DYNAMIC)
      continue;
    Largest largest = {dist_layout_cut(layout, axes[count - 1], 0), 0};
    dist_layout_all_sizes(layout, axes, count - 1, shape->dims[dim], note_largest, &largest);
    local.dims[dim] = largest.size;
  }
  return dist_shape_volume(&local) * dist_element_info(shape->element)->bytes;
}
