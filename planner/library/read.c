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
  if (out_options->ranks_per_node < 0 || out_options->ranks_per_node > INT32_MAX)
    return dist_text(
        pool, "ranks_per_node is %" PRId64 "; give a number of ranks, or 0 if nodes are unknown",
        out_options->ranks_per_node);
  if (out_options->max_scratch == 0)
    out_options->max_scratch = DIST_DEFAULT_MAX_SCRATCH;
  return NULL;
}

const char *dist_read_tensor(DistPool *pool, const DistplanTensor *given, const char **out_name,
                             DistShape *out_shape, DistElementType *out_target) {
  DistplanTensor tensor;
  const char *problem = READ_STRUCT(pool, DistplanTensor, shape, given, &tensor);
  *out_name = tensor.name ? tensor.name : "";
  if (problem)
    return problem;
  const DistrtType types[] = {tensor.type, tensor.casts ? tensor.target_type : tensor.type};
  for (int side = 0; side < 2; side++)
    if ((unsigned)types[side] >= DIST_ELEMENT_TYPE_COUNT)
      return dist_text(pool, "%d is not a DistrtType", (int)types[side]);
  *out_target = (DistElementType)types[1];
  if (!dist_element_casts((DistElementType)tensor.type, *out_target))
    return dist_text(
        pool, "it is %s and is wanted as %s, but only two floats or two integers can be cast",
        dist_element_info((DistElementType)tensor.type)->name,
        dist_element_info(*out_target)->name);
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
  DistShape target = *out_shape;
  target.element = *out_target;
  problem = dist_shape_check(pool, out_shape);
  return problem ? problem : dist_shape_check(pool, &target);
}

static const char *check_rank(DistPool *pool, int64_t rank, int world) {
  return rank >= 0 && rank < world
             ? NULL
             : dist_text(pool, "it is on rank %" PRId64 ", but the ranks are 0 to %d", rank,
                         world - 1);
}

// Leaves NULL for strides that are dense and row-major anyway.
static const char *read_strides(DistPool *pool, const DistplanPiece *piece, DistSide side,
                                const DistBox *box, const int64_t **out_strides) {
  *out_strides = NULL;
  if (!piece->strides || dist_box_volume(box) == 0)
    return NULL;
  int64_t *strides = DIST_NEW(pool, int64_t, (size_t)box->dim_count), dense = 1;
  for (int dim = box->dim_count; strides && dim-- > 0; dense *= box->size[dim]) {
    strides[dim] = box->size[dim] == 1 ? 0 : piece->strides[dim];
    if (strides[dim] < 0)
      return dist_text(pool,
                       "on rank %d it has the stride %" PRId64 " in dim %d; none may be negative",
                       piece->rank, strides[dim], dim);
    if (box->size[dim] > 1 && strides[dim] != dense)
      *out_strides = strides;
  }
  if (!*out_strides)
    return NULL;
  if (dist_strided_span(box->dim_count, box->size, strides) > DIST_MAX_TENSOR_BYTES / 16)
    return dist_text(pool, "on rank %d its strides span over 2^44 elements", piece->rank);
  if (side == DIST_RESULT && !dist_strides_are_distinct(box->dim_count, box->size, strides))
    return dist_text(pool,
                     "on rank %d its strides let elements share memory; each stride must pass the "
                     "span of the smaller ones",
                     piece->rank);
  return NULL;
}

const char *dist_read_piece(DistPool *pool, const DistplanPiece *given, const DistShape *shape,
                            int world, DistSide side, DistRankPiece *out_piece) {
  DistplanPiece piece;
  const char *problem = READ_STRUCT(pool, DistplanPiece, shape, given, &piece);
  if (problem)
    return problem;
  DistBox *box = DIST_NEW(pool, DistBox, 1);
  if (!box)
    return "out of memory";
  box->dim_count = shape->dim_count;
  *out_piece = (DistRankPiece){piece.rank, .offset = box->offset, .size = box->size};
  for (int dim = 0; dim < shape->dim_count; dim++) {
    int64_t offset = piece.offsets ? piece.offsets[dim] : 0, whole = shape->dims[dim];
    int64_t room = offset >= 0 && offset <= whole ? whole - offset : -1;
    int64_t size = piece.shape ? piece.shape[dim] : room < 0 ? 0 : room;
    if (size < 0 || size > room)
      return dist_text(pool,
                       "on rank %d it has the offset %" PRId64 " and the size %" PRId64
                       " in dim %d, which is not within %s",
                       piece.rank, offset, size, dim, dist_shape_text(pool, shape));
    box->offset[dim] = offset;
    box->size[dim] = size;
  }
  problem = check_rank(pool, piece.rank, world);
  return problem ? problem : read_strides(pool, &piece, side, box, &out_piece->strides);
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
