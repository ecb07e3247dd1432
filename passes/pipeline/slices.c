// The ops that take a micro-batch from a tensor and put it back. Short groups are padded first, so
// that one slice serves all, and trimmed afterwards.
#include "passes/pipeline/parted.h"

#include "passes/propagate/build.h"
#include "passes/propagate/sizes.h"
#include "passes/propagate/split.h"

static void add_dim(DistParted *parted, int64_t size, MlirValue dynamic_size) {
  parted->sizes[parted->dim_count] = dynamic_size;
  parted->shape[parted->dim_count++] = size;
}

MlirAttribute dist_parted_layout(const DistParted *parted) {
  DistLayout wide = dist_layout_from_attr(parted->merged_layout);
  for (int axis = 0; axis < wide.mesh.axis_count; axis++)
    if (wide.placements[axis].kind == DIST_SHARD && wide.placements[axis].dim > parted->dim)
      wide.placements[axis].dim += parted->parts - 1;
  return dist_layout_attr_on(dist_layout_attr_mesh(parted->merged_layout), wide.placements);
}

// The tensor has `rows` rows in each group.
static DistParted part(const DistBatch *batch, DistCursor at, MlirValue tensor, int dim,
                       int64_t rows) {
  int64_t shape[DIST_MAX_DIMS];
  DistParted parted = {.dim = dim, .row_size = 1, .merged_layout = dist_value_layout(tensor)};
  int dim_count = dist_shape_of(tensor, shape);
  for (int i = 0; i < dim_count; i++) {
    MlirValue size = shape[i] == DIST_DYNAMIC ? dist_build_dim(at, tensor, i) : (MlirValue){0};
    if (i != dim) {
      add_dim(&parted, shape[i], size);
      continue;
    }
    if (batch->groups > 1)
      add_dim(&parted, batch->groups, size);
    parted.row_dim = parted.dim_count;
    if (shape[i] != DIST_DYNAMIC)
      parted.row_size = shape[i] / (batch->groups * rows);
    add_dim(&parted, rows * parted.row_size, size);
    if (shape[i] == DIST_DYNAMIC)
      add_dim(&parted, DIST_DYNAMIC, dist_build_fraction(at, size, 1, batch->groups * rows));
  }
  parted.parts = parted.dim_count - dim_count + 1;
  parted.layout = dist_parted_layout(&parted);
  return parted;
}

DistParted dist_parted_whole(DistCursor at, MlirValue tensor, int dim) {
  MlirAttribute layout = dist_value_layout(tensor);
  DistParted whole = {
      .dim = dim, .parts = 1, .row_dim = dim, .merged_layout = layout, .layout = layout};
  whole.dim_count = dist_shape_of(tensor, whole.shape);
  for (int i = 0; i < whole.dim_count; i++)
    if (whole.shape[i] == DIST_DYNAMIC)
      whole.sizes[i] = dist_build_dim(at, tensor, i);
  return whole;
}

static DistParted with_rows(DistParted parted, int64_t rows) {
  parted.shape[parted.row_dim] = rows * parted.row_size;
  return parted;
}

static MlirValue laid_out(DistPool *pool, MlirOperation op, MlirAttribute layout) {
  (void)dist_op_set_layouts(pool, op, &layout); // the callers check the pool
  return mlirOperationGetResult(op, 0);
}

MlirValue dist_resharded(DistCursor at, MlirValue tensor, MlirAttribute layout) {
  layout = dist_layout_for(layout, tensor);
  return dist_layout_attr_equivalent(dist_value_layout(tensor), layout, mlirValueGetType(tensor))
             ? tensor
             : dist_build_reshard(at, tensor, layout);
}

MlirValue dist_gathered(DistCursor at, MlirValue tensor, int dim) {
  MlirAttribute attr = dist_value_layout(tensor);
  DistLayout layout = dist_layout_from_attr(attr);
  int axes[DIST_MAX_AXES], count = dist_layout_cuts(&layout, dim, axes);
  for (int i = 0; i < count; i++)
    layout.placements[axes[i]] = (DistPlacement){.kind = DIST_REPLICATE};
  return dist_resharded(at, tensor,
                        dist_layout_attr_on(dist_layout_attr_mesh(attr), layout.placements));
}

static size_t append_sizes(const DistParted *parted, MlirValue *operands, size_t count) {
  for (int dim = 0; dim < parted->dim_count; dim++)
    if (parted->shape[dim] == DIST_DYNAMIC)
      operands[count++] = parted->sizes[dim];
  return count;
}

static MlirAttribute reassociation(MlirContext context, const DistParted *parted) {
  MlirAttribute groups[DIST_MAX_DIMS], members[3];
  int count = 0;
  for (int next = 0; next < parted->dim_count; count++) {
    int length = count == parted->dim ? parted->parts : 1;
    for (int i = 0; i < length; i++)
      members[i] = dist_int_attr(context, next++);
    groups[count] = mlirArrayAttrGet(context, length, members);
  }
  return mlirArrayAttrGet(context, count, groups);
}

MlirValue dist_parted_expand(DistPool *pool, DistCursor at, MlirValue tensor,
                             const DistParted *parted) {
  if (parted->parts == 1)
    return tensor;
  MlirValue operands[DIST_MAX_DIMS + 3] = {tensor};
  MlirContext context = mlirValueGetContext(tensor);
  MlirType type = dist_tensor_like(tensor, parted->dim_count, parted->shape);
  DistOpSpec spec = {"tensor.expand_shape",
                     operands,
                     append_sizes(parted, operands, 1),
                     &type,
                     1,
                     .attrs = {{"reassociation", reassociation(context, parted)},
                               {"static_output_shape",
                                dist_ints_attr(context, parted->shape, parted->dim_count)}}};
  return laid_out(pool, dist_build(at, &spec), parted->layout);
}

MlirValue dist_parted_collapse(DistPool *pool, DistCursor at, MlirValue wide,
                               const DistParted *parted) {
  if (parted->parts == 1)
    return wide;
  int64_t shape[DIST_MAX_DIMS];
  int dim_count = parted->dim_count - parted->parts + 1, end = parted->dim + parted->parts;
  for (int dim = 0; dim < dim_count; dim++)
    shape[dim] = parted->shape[dim < parted->dim ? dim : dim + parted->parts - 1];
  if (parted->shape[end - 1] != DIST_DYNAMIC)
    shape[parted->dim] = dist_sizes_volume(parted->shape + parted->dim, parted->parts);
  MlirType type = dist_tensor_like(wide, dim_count, shape);
  MlirAttribute groups = reassociation(mlirValueGetContext(wide), parted);
  DistOpSpec spec = {
      "tensor.collapse_shape", &wide, 1, &type, 1, .attrs = {{"reassociation", groups}}};
  return laid_out(pool, dist_build(at, &spec), parted->merged_layout);
}

MlirValue dist_parted_slice(DistPool *pool, DistCursor at, const DistParted *piece,
                            int64_t first_row, const MlirValue *tensors, size_t tensor_count) {
  MlirContext context = mlirValueGetContext(tensors[0]);
  bool inserts = tensor_count == 2;
  MlirValue operands[DIST_MAX_DIMS + 5] = {tensors[0], tensors[inserts]};
  bool has_offset = !DIST_IS_NULL(piece->offset);
  operands[tensor_count] = piece->offset;
  size_t count = append_sizes(piece, operands, tensor_count + has_offset);
  int64_t offsets[DIST_MAX_DIMS + 2] = {0}, strides[DIST_MAX_DIMS + 2];
  offsets[piece->row_dim] = has_offset ? DIST_DYNAMIC : first_row * piece->row_size;
  for (int dim = 0; dim < piece->dim_count; dim++)
    strides[dim] = 1;
  const int32_t segments[] = {1, 1, has_offset, (int32_t)(count - tensor_count - has_offset), 0};
  MlirType type = inserts ? mlirValueGetType(tensors[1])
                          : dist_tensor_like(tensors[0], piece->dim_count, piece->shape);
  DistOpSpec spec = {
      inserts ? "tensor.insert_slice" : "tensor.extract_slice",
      operands,
      count,
      &type,
      1,
      .attrs = {{"static_offsets", dist_ints_attr(context, offsets, piece->dim_count)},
                {"static_sizes", dist_ints_attr(context, piece->shape, piece->dim_count)},
                {"static_strides", dist_ints_attr(context, strides, piece->dim_count)},
                {"operandSegmentSizes",
                 mlirDenseI32ArrayGet(context, 4 + inserts, segments + !inserts)}}};
  MlirOperation op = dist_build(at, &spec);
  MlirValue result = laid_out(pool, op, piece->layout);
  for (int dim = 0; !pool->exhausted && dim < piece->dim_count; dim++)
    if (dim != piece->row_dim && dist_value_cuts_dynamic(result, dim))
      dist_op_keep_dims(op, dist_op_kept_dims(op) | 1U << dim);
  return result;
}

MlirValue dist_parted_empty(DistPool *pool, DistCursor at, MlirValue like,
                            const DistParted *shape) {
  MlirType type = dist_tensor_like(like, shape->dim_count, shape->shape);
  return laid_out(pool, dist_value_owner(dist_build_empty(at, type, shape->sizes)), shape->layout);
}

// ---- Unequal groups ----

// Pads or trims the end of a dim that holds `from` samples, so that it holds `to`. No sample is
// ever taken from the padding.
static MlirValue resize(DistPool *pool, DistCursor at, MlirValue tensor, int dim, int64_t from,
                        int64_t to) {
  if (from == to)
    return tensor;
  DistParted old = dist_parted_whole(at, tensor, dim);
  DistParted resized = old;
  if (old.shape[dim] == DIST_DYNAMIC)
    resized.sizes[dim] = dist_build_fraction(at, old.sizes[dim], to, from);
  else
    resized.shape[dim] = old.shape[dim] / from * to;
  if (to < from)
    return dist_parted_slice(pool, at, &resized, 0, &tensor, 1);
  const MlirValue tensors[] = {tensor, dist_parted_empty(pool, at, tensor, &resized)};
  return dist_parted_slice(pool, at, &old, 0, tensors, 2);
}

// Only a plain cut into whole groups survives the padding and the parting. Any other is gathered.
static MlirValue by_groups(const DistBatch *batch, DistCursor at, MlirValue tensor, int dim,
                           int64_t samples) {
  MlirAttribute attr = dist_value_layout(tensor);
  DistLayout layout = dist_layout_from_attr(attr);
  int axes[DIST_MAX_AXES], count = dist_layout_cuts(&layout, dim, axes);
  if (count == 0)
    return tensor;
  int64_t block = mlirShapedTypeGetDimSize(mlirValueGetType(tensor), dim) / samples;
  bool is_plain = !mlirShapedTypeIsDynamicDim(mlirValueGetType(tensor), dim);
  for (int i = 0; i < count; i++)
    is_plain &= !layout.placements[axes[i]].options;
  if (is_plain && batch->groups % dist_layout_ways(attr, dim) == 0 &&
      dist_prefix_lines_up(batch->groups * batch->share * block, batch->samples * block,
                           &layout.mesh, axes, count))
    return tensor;
  return dist_gathered(at, tensor, dim);
}

// Some rows of every group, which come to `samples` once the short groups are counted as they are.
typedef struct Rows {
  int64_t count, samples;
} Rows;

static Rows rows_of_batch(const DistBatch *batch) {
  return (Rows){batch->share, batch->samples};
}

static Rows rows_of_chunk(const DistChunk *chunk) {
  return (Rows){dist_chunk_rows(chunk), dist_chunk_samples(chunk)};
}

static MlirValue open_groups(const DistChunk *chunk, DistCursor at, MlirValue tensor, int dim,
                             Rows rows, DistParted *out_parted) {
  const DistBatch *batch = chunk->batch;
  tensor = by_groups(batch, at, tensor, dim, rows.samples);
  tensor = resize(chunk->pool, at, tensor, dim, rows.samples, batch->groups * rows.count);
  if (chunk->pool->exhausted)
    return (MlirValue){0};
  *out_parted = part(batch, at, tensor, dim, rows.count);
  return dist_parted_expand(chunk->pool, at, tensor, out_parted);
}

static MlirValue close_groups(const DistChunk *chunk, DistCursor at, MlirValue wide,
                              const DistParted *parted, Rows rows, MlirAttribute layout) {
  DistPool *pool = chunk->pool;
  MlirValue tensor = dist_parted_collapse(pool, at, wide, parted);
  if (!pool->exhausted)
    tensor = resize(pool, at, tensor, parted->dim, chunk->batch->groups * rows.count, rows.samples);
  return pool->exhausted ? (MlirValue){0} : dist_resharded(at, tensor, layout);
}

// ---- Micro-batches ----

MlirValue dist_chunk_slice(const DistChunk *chunk, DistCursor at, MlirValue whole, int dim) {
  DistParted all;
  MlirValue wide = open_groups(chunk, at, whole, dim, rows_of_batch(chunk->batch), &all);
  if (DIST_IS_NULL(wide))
    return wide;
  DistParted piece = with_rows(all, dist_chunk_rows(chunk));
  wide = dist_parted_slice(chunk->pool, at, &piece, dist_chunk_first_row(chunk), &wide, 1);
  return close_groups(chunk, at, wide, &piece, rows_of_chunk(chunk), dist_value_layout(whole));
}

MlirValue dist_chunk_join(const DistChunk *chunk, DistCursor at, MlirValue piece, int dim,
                          MlirValue so_far) {
  DistParted own;
  MlirValue wide = open_groups(chunk, at, piece, dim, rows_of_chunk(chunk), &own);
  if (DIST_IS_NULL(wide))
    return wide;
  DistParted all = with_rows(own, chunk->batch->share);
  const MlirValue tensors[] = {
      wide, chunk->number == 0 ? dist_parted_empty(chunk->pool, at, piece, &all) : so_far};
  wide = dist_parted_slice(chunk->pool, at, &own, dist_chunk_first_row(chunk), tensors, 2);
  if (chunk->number + 1 < chunk->batch->chunks)
    return chunk->pool->exhausted ? (MlirValue){0} : wide;
  return close_groups(chunk, at, wide, &all, rows_of_batch(chunk->batch), dist_value_layout(piece));
}
