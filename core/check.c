#include "core/check.h"

#include "core/text.h"

#include <inttypes.h>

static const char *plural(int64_t count, const char *one, const char *many) {
  return count == 1 ? one : many;
}

const char *dist_shape_check(DistPool *pool, const DistShape *shape) {
  if (shape->dim_count < 0 || shape->dim_count > DIST_MAX_DIMS)
    return dist_text(pool, "a tensor of %d dims is over the limit of %d; merge some of its dims",
                     shape->dim_count, DIST_MAX_DIMS);
  // Dims of 0 are skipped, so that the strides of an empty tensor cannot overflow either.
  int64_t bytes = dist_element_info(shape->element)->bytes;
  for (int dim = 0; dim < shape->dim_count; dim++) {
    int64_t size = shape->dims[dim];
    if (size == DIST_DYNAMIC || size == 0)
      continue;
    if (size < 0)
      return dist_text(pool, "dim %d has the negative size %" PRId64, dim, size);
    if (__builtin_mul_overflow(bytes, size, &bytes) || bytes > DIST_MAX_TENSOR_BYTES)
      return dist_text(pool, "%s is over the limit of 2^48 bytes; split it into several tensors",
                       dist_shape_text(pool, shape));
  }
  return NULL;
}

const char *dist_ranks_check(DistPool *pool, const int64_t *ranks, int64_t count,
                             const char *owner) {
  int64_t highest = 0;
  for (int64_t i = 0; i < count; i++) {
    if (ranks[i] < 0 || ranks[i] >= DIST_MAX_RANKS)
      return dist_text(pool, "rank %" PRId64 " is out of range; ranks run from 0 to %d", ranks[i],
                       DIST_MAX_RANKS - 1);
    if (ranks[i] > highest)
      highest = ranks[i];
  }
  unsigned char *seen = DIST_NEW(pool, unsigned char, (size_t)highest / 8 + 1);
  if (!seen)
    return "out of memory";
  for (int64_t i = 0; i < count; i++) {
    unsigned bit = 1u << ranks[i] % 8;
    if (seen[ranks[i] / 8] & bit)
      return dist_text(pool, "rank %" PRId64 " appears twice in the %s; its ranks must be distinct",
                       ranks[i], owner);
    seen[ranks[i] / 8] |= bit;
  }
  return NULL;
}

static const char *check_axis(DistPool *pool, const DistMesh *mesh, int axis) {
  const char *name = mesh->names[axis];
  if (name && dist_mesh_find_axis(mesh, name) != axis)
    return dist_text(pool, "mesh axis '%s' appears twice; give each axis a name of its own", name);
  if (mesh->sizes[axis] < 1)
    return dist_text(pool, "mesh axis %s has size %" PRId64 "; an axis needs at least 1 rank",
                     name ? dist_text(pool, "'%s'", name) : dist_text(pool, "%d", axis),
                     mesh->sizes[axis]);
  return NULL;
}

const char *dist_mesh_check(DistPool *pool, const DistMesh *mesh, int64_t rank_count) {
  if (mesh->axis_count < 1)
    return "a mesh needs at least one axis, as in [x = 1]";
  if (mesh->axis_count > DIST_MAX_AXES)
    return dist_text(pool, "a mesh of %d axes is over the limit of %d; merge some of its axes",
                     mesh->axis_count, DIST_MAX_AXES);
  int64_t size = 1;
  for (int axis = 0; axis < mesh->axis_count; axis++) {
    const char *problem = check_axis(pool, mesh, axis);
    if (problem)
      return problem;
    if (__builtin_mul_overflow(size, mesh->sizes[axis], &size) || size > DIST_MAX_RANKS)
      return dist_text(pool,
                       "an axis of size %" PRId64 " takes the mesh over the limit of %d ranks",
                       mesh->sizes[axis], DIST_MAX_RANKS);
  }
  if (!mesh->ranks)
    return NULL;
  if (rank_count != size)
    return dist_text(pool,
                     "the mesh lists %" PRId64 " %s, but its axes hold %" PRId64
                     "; list one for each position",
                     rank_count, plural(rank_count, "rank", "ranks"), size);
  return dist_ranks_check(pool, mesh->ranks, size, "mesh");
}

const char *dist_layout_check(DistPool *pool, const DistLayout *layout, int64_t placement_count) {
  int axis_count = layout->mesh.axis_count;
  if (placement_count != axis_count)
    return dist_text(
        pool, "the layout has %" PRId64 " %s, but its mesh has %d %s; give one for each axis",
        placement_count, plural(placement_count, "placement", "placements"), axis_count,
        plural(axis_count, "axis", "axes"));
  const DistPlacement *partial = NULL;
  for (int axis = 0; axis < axis_count; axis++) {
    const DistPlacement *placement = &layout->placements[axis];
    if (placement->kind == DIST_SHARD && placement->dim < 0)
      return dist_text(pool, "%s has a negative dim; count dims from 0",
                       dist_placement_text(pool, *placement));
    if (placement->kind == DIST_SHARD && placement->order < 0)
      return dist_text(pool, "%s has a negative order; count orders from 0",
                       dist_placement_text(pool, *placement));
    int64_t lists = placement->options ? placement->options->list_count : 0;
    if (lists && lists != layout->mesh.sizes[axis])
      return dist_text(pool,
                       "%s has %" PRId64 " %s, but its axis has size %" PRId64
                       "; give one for each position, with [] for one that holds nothing",
                       dist_placement_text(pool, *placement), lists, plural(lists, "list", "lists"),
                       layout->mesh.sizes[axis]);
    if (placement->kind != DIST_PARTIAL)
      continue;
    if (partial && dist_reduce_operator(partial->reduce) != dist_reduce_operator(placement->reduce))
      return dist_text(pool, "%s and %s cannot share a layout; only sum and avg may mix",
                       dist_placement_text(pool, *partial), dist_placement_text(pool, *placement));
    partial = placement;
  }
  return NULL;
}

static const char *kinds_for(DistElementType type) {
  if (type == DIST_I1)
    return "any or all";
  if (!dist_reduce_accepts(DIST_REDUCE_SUM, type))
    return "no reduction; widen them with arith.extf first";
  if (!dist_reduce_accepts(DIST_REDUCE_MAX, type))
    return "sum or avg";
  return dist_reduce_accepts(DIST_REDUCE_AVG, type) ? "sum, avg, max, min or prod"
                                                    : "sum, max, min or prod";
}

const char *dist_reduce_check(DistPool *pool, DistReduceKind kind, DistElementType type) {
  if (dist_reduce_accepts(kind, type))
    return NULL;
  return dist_text(pool, "%s cannot reduce %s elements, which take %s", dist_reduce_name(kind),
                   dist_element_info(type)->name, kinds_for(type));
}

static const char *dims_text(DistPool *pool, int dim_count) {
  static const char *const FEW[] = {"no dims", "only dim 0", "dims 0 and 1"};
  return dim_count <= 2 ? FEW[dim_count] : dist_text(pool, "dims 0 to %d", dim_count - 1);
}

typedef struct Fit {
  int64_t extent, found;
} Fit;

static bool fits(void *state, int64_t size) {
  Fit *fit = state;
  fit->found = size;
  return size == fit->extent;
}

// Requires that the earlier cuts fit.
static const char *check_fit(DistPool *pool, const DistLayout *layout, const DistShape *shape,
                             int axis, const int *earlier, int earlier_count) {
  DistPlacement shard = layout->placements[axis];
  Fit fit = {.extent = shard.options->extent};
  if (dist_layout_all_sizes(layout, earlier, earlier_count, shape->dims[shard.dim], fits, &fit))
    return NULL;
  const char *what = shard.options->part_count ? "parts add up to" : "ranges end at";
  if (earlier_count == 0)
    return dist_text(pool,
                     "the %s %" PRId64 " in %s, but dim %" PRId64 " of %s has size %" PRId64
                     "; make them cover it exactly",
                     what, fit.extent, dist_placement_text(pool, shard), shard.dim,
                     dist_shape_text(pool, shape), fit.found);
  return dist_text(pool,
                   "the %s %" PRId64 " in %s, but the earlier cuts of dim %" PRId64
                   " of %s leave some rank %" PRId64
                   "; make them cover that piece on every rank, or give the other cuts a higher "
                   "order, so that this one comes first",
                   what, fit.extent, dist_placement_text(pool, shard), shard.dim,
                   dist_shape_text(pool, shape), fit.found);
}

// Unlike dist_layout_cuts, this takes in the axes of size 1, whose parts must fit too.
static int list_shards(const DistLayout *layout, int dim, int *out_axes) {
  DistLayout widened = *layout;
  for (int axis = 0; axis < layout->mesh.axis_count; axis++)
    widened.mesh.sizes[axis]++;
  return dist_layout_cuts(&widened, dim, out_axes);
}

DistLayout dist_layout_fitted(const DistLayout *layout, const DistShape *shape) {
  DistLayout fitted = *layout;
  for (int dim = 0; !dist_layout_is_plain(&fitted) && dim < shape->dim_count; dim++) {
    int axes[DIST_MAX_AXES], count = list_shards(layout, dim, axes);
    for (int i = 0; i < count; i++) {
      const DistShardOptions **options = &fitted.placements[axes[i]].options;
      if (shape->dims[dim] == DIST_DYNAMIC ||
          (dist_shard_has_extent(*options) &&
           (((*options)->list_count && (*options)->list_count != layout->mesh.sizes[axes[i]]) ||
            !dist_layout_all_sizes(&fitted, axes, i, shape->dims[dim], fits,
                                   &(Fit){.extent = (*options)->extent}))))
        *options = NULL;
    }
  }
  return dist_layout_canonical(&fitted);
}

static const char *check_options(DistPool *pool, const DistLayout *layout, const DistShape *shape) {
  double boxes = 1;
  for (int dim = 0; dim < shape->dim_count; dim++) {
    int axes[DIST_MAX_AXES], count = list_shards(layout, dim, axes);
    int64_t runs = 1;
    for (int i = 0; i < count; i++) {
      const DistShardOptions *options = layout->placements[axes[i]].options;
      const char *problem =
          dist_shard_has_extent(options) ? check_fit(pool, layout, shape, axes[i], axes, i) : NULL;
      if (problem)
        return problem;
      runs += options ? options->most_ranges - 1 : 0;
    }
    boxes *= (double)runs;
  }
  if (boxes > DIST_MAX_PIECE_BOXES)
    return dist_text(pool,
                     "%s cuts one rank's piece of %s into as many as %.0f boxes, over the limit of "
                     "%d; use fewer parts or ranges",
                     dist_placements_brief(pool, layout), dist_shape_text(pool, shape), boxes,
                     DIST_MAX_PIECE_BOXES);
  return NULL;
}

const char *dist_layout_check_shape(DistPool *pool, const DistLayout *layout,
                                    const DistShape *shape) {
  for (int axis = 0; axis < layout->mesh.axis_count; axis++) {
    DistPlacement placement = layout->placements[axis];
    if (placement.kind == DIST_PARTIAL && !dist_reduce_accepts(placement.reduce, shape->element))
      return dist_text(pool, "%s does not apply to %s, whose elements take %s",
                       dist_placement_text(pool, placement), dist_shape_text(pool, shape),
                       kinds_for(shape->element));
    if (placement.kind != DIST_SHARD)
      continue;
    if (placement.dim >= shape->dim_count)
      return dist_text(pool, "%s is out of range for %s, which has %s",
                       dist_placement_text(pool, placement), dist_shape_text(pool, shape),
                       dims_text(pool, shape->dim_count));
    if (shape->dims[placement.dim] == DIST_DYNAMIC && placement.options)
      return dist_text(pool,
                       "%s cuts a dynamic dim of %s, which takes no options but `order`; give that "
                       "dim a size",
                       dist_placement_text(pool, placement), dist_shape_text(pool, shape));
  }
  return dist_layout_is_plain(layout) ? NULL : check_options(pool, layout, shape);
}
