#include "planner/library/read.h"

#include "core/check.h"
#include "core/text.h"
#include "planner/program/program.h"
#include "planner/reshard/planner.h"

#include <inttypes.h>
#include <string.h>

// No version of a struct is larger, so a `size` beyond this was never set.
enum { MOST_STRUCT_BYTES = 1024 };

static const char *read_struct(DistPool *pool, const char *type, const void *given,
                               size_t least_size, void *out, size_t out_size) {
  memset(out, 0, out_size);
  if (!given)
    return dist_text(pool, "the %s is NULL", type);
  size_t size = *(const size_t *)given;
  if (size < least_size || size > MOST_STRUCT_BYTES)
    return dist_text(pool, "a %s has the size %zu; set it to sizeof(%s)", type, size, type);
  for (size_t at = out_size; at < size; at++)
    if (((const unsigned char *)given)[at])
      return dist_text(pool, "a %s sets a field that libdistplan %s lacks; use a later library",
                       type, DIST_VERSION);
  memcpy(out, given, size < out_size ? size : out_size);
  return NULL;
}

// `last` is the last field of the struct's first version.
#define READ_STRUCT(pool, type, last, given, out)                                                  \
  read_struct(pool, #type, given, offsetof(type, last) + sizeof(__typeof__((out)->last)), out,     \
              sizeof(type))

const char *dist_read_options(DistPool *pool, const DistplanOptions *given,
                              DistplanOptions *out_options) {
  *out_options = (DistplanOptions){0};
  const char *problem =
      given ? READ_STRUCT(pool, DistplanOptions, max_scratch, given, out_options) : NULL;
  if (problem)
    return problem;
  if ((unsigned)out_options->target > DISTRT_TARGET_CUDA)
    return dist_text(pool, "%d is not a DistrtTarget", (int)out_options->target);
  if (out_options->max_scratch < 0)
    return dist_text(pool, "max_scratch is %" PRId64 "; give a number of bytes, or 0 for 64 MiB",
                     out_options->max_scratch);
  if (out_options->max_scratch == 0)
    out_options->max_scratch = DIST_DEFAULT_MAX_SCRATCH;
  return NULL;
}

const char *dist_read_tensor(DistPool *pool, const DistplanTensor *given, const char **out_name,
                             DistShape *out_shape) {
  DistplanTensor tensor;
  const char *problem = READ_STRUCT(pool, DistplanTensor, shape, given, &tensor);
  *out_name = tensor.name ? tensor.name : "";
  if (problem)
    return problem;
  if ((unsigned)tensor.type >= DIST_ELEMENT_TYPE_COUNT)
    return dist_text(pool, "%d is not a DistrtType", (int)tensor.type);
  if (tensor.dim_count < 0 || (tensor.dim_count > 0 && !tensor.shape))
    return dist_text(pool, "it has %d dims%s", tensor.dim_count,
                     tensor.dim_count > 0 ? ", but its shape is NULL" : "");
  *out_shape = (DistShape){(DistElementType)tensor.type, .dim_count = tensor.dim_count};
  for (int dim = 0; dim < tensor.dim_count && dim < DIST_MAX_DIMS; dim++) {
    if (tensor.shape[dim] < 0)
      return dist_text(pool, "dim %d has the size %" PRId64 "; a plan needs each size, from 0 up",
                       dim, tensor.shape[dim]);
    out_shape->dims[dim] = tensor.shape[dim];
  }
  return dist_shape_check(pool, out_shape);
}

static const char *check_rank(DistPool *pool, int64_t rank, int world) {
  return rank >= 0 && rank < world
             ? NULL
             : dist_text(pool, "it is on rank %" PRId64 ", but the ranks are 0 to %d", rank,
                         world - 1);
}

const char *dist_read_piece(DistPool *pool, const DistplanPiece *given, const DistShape *shape,
                            int world, int64_t *out_rank, DistBox *out_box) {
  DistplanPiece piece;
  const char *problem = READ_STRUCT(pool, DistplanPiece, shape, given, &piece);
  if (problem)
    return problem;
  *out_rank = piece.rank;
  *out_box = (DistBox){.dim_count = shape->dim_count};
  for (int dim = 0; dim < shape->dim_count; dim++) {
    int64_t offset = piece.offsets ? piece.offsets[dim] : 0, whole = shape->dims[dim];
    int64_t room = offset >= 0 && offset <= whole ? whole - offset : -1;
    int64_t size = piece.shape ? piece.shape[dim] : room < 0 ? 0 : room;
    if (size < 0 || size > room)
      return dist_text(pool,
                       "on rank %d it has the offset %" PRId64 " and the size %" PRId64
                       " in dim %d, which is not within %s",
                       piece.rank, offset, size, dim, dist_shape_text(pool, shape));
    out_box->offset[dim] = offset;
    out_box->size[dim] = size;
  }
  return check_rank(pool, piece.rank, world);
}

static const char *read_mesh(DistPool *pool, const DistplanLayout *layout, int world,
                             DistMesh *out_mesh) {
  *out_mesh = (DistMesh){.axis_count = layout->axis_count};
  for (int axis = 0; axis < layout->axis_count && axis < DIST_MAX_AXES; axis++)
    out_mesh->sizes[axis] = layout->mesh_shape[axis];
  const char *problem = dist_mesh_check(pool, out_mesh, 0);
  if (problem)
    return problem;
  int64_t size = dist_mesh_size(out_mesh);
  if (size > world)
    return dist_text(pool, "its mesh has %" PRId64 " ranks, but the plan has %d", size, world);
  if (!layout->ranks)
    return NULL;
  int64_t *ranks = DIST_NEW(pool, int64_t, (size_t)size);
  if (!ranks)
    return "out of memory";
  for (int64_t position = 0; !problem && position < size; position++) {
    ranks[position] = layout->ranks[position];
    problem = check_rank(pool, ranks[position], world);
    if (ranks[position] != position)
      out_mesh->ranks = ranks;
  }
  return problem ? problem : dist_mesh_check(pool, out_mesh, size);
}

static const char *read_reduce(DistPool *pool, DistrtReduce reduce, DistReduceKind *out_kind) {
  // A sum comes before an average, which is stored as one.
  for (*out_kind = DIST_REDUCE_SUM; (int)*out_kind < DIST_REDUCE_KIND_COUNT; ++*out_kind)
    if ((int)dist_encode_reduce(*out_kind) == (int)reduce)
      return NULL;
  return dist_text(pool, "a partial has the reduce %d; give one such as DISTRT_REDUCE_SUM",
                   (int)reduce);
}

static const char *read_options(DistPool *pool, const DistplanPlacement *shard, int64_t ways,
                                const DistShardOptions **out_options) {
  if (shard->part_count < 0 || (shard->part_count > 0 && !shard->parts))
    return dist_text(pool, "a shard has the part_count %" PRId64 "%s", shard->part_count,
                     shard->parts ? "" : ", but its parts are NULL");
  if (!shard->range_counts != !shard->ranges)
    return "a shard needs both range_counts and ranges, or neither";
  DistShardSpec spec = {.parts = shard->parts,
                        .part_count = (size_t)shard->part_count,
                        .split = shard->split,
                        .unit = shard->unit,
                        .repeat = shard->repeat,
                        .range_counts = shard->range_counts,
                        .list_count = shard->range_counts ? (size_t)ways : 0,
                        .ranges = (const DistRange *)shard->ranges};
  return dist_shard_options_create(pool, &spec, out_options);
}

static const char *read_placement(DistPool *pool, const DistplanPlacement *array, int axis,
                                  int64_t ways, DistPlacement *out_placement) {
  const DistplanPlacement *given = (const void *)((const char *)array + (size_t)axis * array->size);
  DistplanPlacement placement;
  const char *problem = READ_STRUCT(pool, DistplanPlacement, order, given, &placement);
  if (problem)
    return problem;
  if (placement.size != array->size || placement.size % _Alignof(DistplanPlacement) != 0)
    return dist_text(pool, "placement %d has the size %zu; set each to sizeof(DistplanPlacement)",
                     axis, placement.size);
  switch (placement.kind) {
  case DISTPLAN_REPLICATE:
    *out_placement = (DistPlacement){.kind = DIST_REPLICATE};
    return NULL;
  case DISTPLAN_SHARD:
    *out_placement = (DistPlacement){DIST_SHARD, .dim = placement.dim, .order = placement.order};
    return read_options(pool, &placement, ways, &out_placement->options);
  case DISTPLAN_PARTIAL:
    *out_placement = (DistPlacement){.kind = DIST_PARTIAL};
    return read_reduce(pool, placement.reduce, &out_placement->reduce);
  case DISTPLAN_PARTIAL_AVG:
    *out_placement = (DistPlacement){DIST_PARTIAL, .reduce = DIST_REDUCE_AVG};
    return NULL;
  }
  return dist_text(pool, "%d is not a DistplanPlacementKind", (int)placement.kind);
}

const char *dist_read_layout(DistPool *pool, const DistplanLayout *given, const DistShape *shape,
                             int world, DistLayout *out_layout) {
  DistplanLayout layout;
  const char *problem = READ_STRUCT(pool, DistplanLayout, placements, given, &layout);
  if (problem)
    return problem;
  if (!layout.mesh_shape || !layout.placements)
    return "it needs a mesh_shape and placements";
  *out_layout = (DistLayout){0};
  problem = read_mesh(pool, &layout, world, &out_layout->mesh);
  for (int axis = 0; !problem && axis < layout.axis_count; axis++)
    problem = read_placement(pool, layout.placements, axis, out_layout->mesh.sizes[axis],
                             &out_layout->placements[axis]);
  if (!problem)
    problem = dist_layout_check(pool, out_layout, layout.axis_count);
  return problem ? problem : dist_layout_check_shape(pool, out_layout, shape);
}
