// Micro-batches of a batch whose size is `?`: the same rows as of a static one, by formulas that
// each call evaluates. There are always as many as were asked for, and the last may be empty.
//
// With several groups, the batch is padded to whole groups and parted into [groups, rows]. That
// adds fewer samples than there are groups, so torch.chunk cuts the padded dim at the same places,
// and each rank pads its own piece. dist.keeps on the ops says so.
#include "passes/pipeline/parted.h"
#include "passes/propagate/build.h"
#include "passes/propagate/sizes.h"

static MlirValue times(DistCursor at, MlirValue left, MlirValue right) {
  return dist_build_binary(at, "arith.muli", left, right);
}

static MlirValue minus(DistCursor at, MlirValue left, MlirValue right) {
  return dist_build_binary(at, "arith.subi", left, right);
}

// Of a divisor that may be 0, in which case so is the dividend.
static MlirValue over(DistCursor at, MlirValue dividend, MlirValue divisor) {
  divisor = dist_build_binary(at, "arith.maxsi", divisor, dist_build_index(at, 1));
  return dist_build_binary(at, "arith.divsi", dividend, divisor);
}

static DistValueRange chunk_of(DistCursor at, MlirValue whole, int64_t count, int64_t number) {
  return dist_build_chunk(at, whole, &(DistWays){count > 1, {count}}, number);
}

static MlirValue samples_in(const DistBatch *batch, DistCursor at, DistValueRange rows) {
  if (batch->groups == 1)
    return rows.size;
  MlirValue full_groups = over(at, batch->size, batch->share_size);
  MlirValue left =
      minus(at, minus(at, batch->size, times(at, full_groups, batch->share_size)), rows.begin);
  left = dist_build_binary(at, "arith.maxsi", dist_build_binary(at, "arith.minsi", left, rows.size),
                           dist_build_index(at, 0));
  return dist_build_binary(at, "arith.addi", times(at, full_groups, rows.size), left);
}

bool dist_batch_build_sizes(DistPool *pool, DistCursor at, DistBatch *batch) {
  MlirBlock body = dist_op_body(batch->function);
  for (intptr_t i = 0; i < mlirBlockGetNumArguments(body); i++) {
    int64_t dim = dist_attr_int_or(
        dist_function_attr(batch->function, DIST_ARGUMENT, (size_t)i, DIST_ATTR_MICROBATCH), -1);
    if (dim < 0)
      continue;
    MlirValue size = dist_build_dim(at, mlirBlockGetArgument(body, i), (int)dim);
    if (DIST_IS_NULL(batch->size))
      batch->size = size;
    else
      dist_build_check_equal(at, batch->size, size,
                             "the `?` dims that dist.microbatch marks need one size");
  }
  batch->share_size = chunk_of(at, batch->size, batch->groups, 0).size;
  batch->chunk_sizes = DIST_NEW(pool, DistChunkSizes, (size_t)batch->chunks);
  for (int64_t number = 0; batch->chunk_sizes && number < batch->chunks; number++) {
    DistValueRange rows = chunk_of(at, batch->share_size, batch->chunks, number);
    batch->chunk_sizes[number] =
        (DistChunkSizes){rows.begin, rows.size, samples_in(batch, at, rows)};
  }
  return batch->chunk_sizes != NULL;
}

static bool is_batch_size(const DistBatch *batch, MlirValue size) {
  MlirOperation owner = dist_value_owner(dist_size_uncast(size));
  if (!dist_op_is(owner, "tensor.dim"))
    return false;
  MlirValue tensor = mlirOperationGetOperand(owner, 0);
  return mlirValueIsABlockArgument(tensor) &&
         dist_attr_int_or(dist_function_attr(batch->function, DIST_ARGUMENT,
                                             (size_t)mlirBlockArgumentGetArgNumber(tensor),
                                             DIST_ATTR_MICROBATCH),
                          -2) == dist_value_int_or(mlirOperationGetOperand(owner, 1), -1);
}

// Kernels fuse best where sizes are plain products, so a block is divided out only as a last
// resort.
MlirValue dist_batch_scale(const DistBatch *batch, DistCursor at, MlirValue whole,
                           MlirValue samples) {
  if (is_batch_size(batch, whole))
    return samples;
  MlirOperation product = dist_value_owner(dist_size_uncast(whole));
  for (intptr_t side = 0; side < 2 && dist_op_is(product, "arith.muli"); side++)
    if (is_batch_size(batch, mlirOperationGetOperand(product, side)))
      return times(at, samples,
                   dist_build_index_cast(at, mlirOperationGetOperand(product, !side),
                                         mlirValueGetType(samples)));
  return times(at, samples, over(at, whole, batch->size));
}

MlirValue dist_dynamic_chunk_index(const DistChunk *chunk, DistCursor before, DistCursor at,
                                   MlirValue loop_size, MlirValue own) {
  const DistBatch *batch = chunk->batch;
  DistChunkSizes sizes = batch->chunk_sizes[chunk->number];
  MlirValue block = over(before, loop_size, sizes.samples);
  MlirValue index = dist_build_binary(at, "arith.addi", own, times(before, sizes.first_row, block));
  if (batch->groups == 1)
    return index;
  MlirValue others = times(before, minus(before, batch->share_size, sizes.rows), block);
  MlirValue group = over(at, own, times(before, sizes.rows, block));
  return dist_build_binary(at, "arith.addi", index, times(at, group, others));
}

// A dim that follows the batch, and its size for all of that.
typedef struct Following {
  const DistChunk *chunk;
  DistCursor at;
  int dim;
  MlirValue whole;
} Following;

static MlirValue length_of(const Following *following, MlirValue samples) {
  return dist_batch_scale(following->chunk->batch, following->at, following->whole, samples);
}

static MlirValue keeping(MlirValue value, int dim) {
  MlirOperation op = dist_value_owner(value);
  dist_op_keep_dims(op, dist_op_kept_dims(op) | 1U << dim);
  return value;
}

// Only one cut into the groups survives the padding, and only if the dim has one row for each
// sample.
static MlirValue by_groups(const Following *following, MlirValue tensor) {
  const DistBatch *batch = following->chunk->batch;
  DistLayout layout = dist_layout_from_attr(dist_value_layout(tensor));
  DistWays ways = dist_layout_ways_of(&layout, following->dim);
  bool survives =
      ways.count == 1 && ways.items[0] == batch->groups && is_batch_size(batch, following->whole);
  return survives ? tensor : dist_gathered(following->at, tensor, following->dim);
}

// The tensor has up to `rows` rows in each group.
static MlirValue open_groups(const Following *following, MlirValue tensor, MlirValue rows,
                             DistParted *out_parted) {
  DistPool *pool = following->chunk->pool;
  DistCursor at = following->at;
  int dim = following->dim;
  int64_t groups = following->chunk->batch->groups;
  tensor = by_groups(following, tensor);
  DistParted parted = *out_parted = dist_parted_whole(at, tensor, dim);
  if (groups == 1)
    return tensor;
  MlirValue length = length_of(following, rows);
  parted.sizes[dim] = times(at, length, dist_build_index(at, groups));
  const MlirValue tensors[] = {tensor, dist_parted_empty(pool, at, tensor, &parted)};
  tensor = keeping(dist_parted_slice(pool, at, out_parted, 0, tensors, 2), dim);
  for (int i = parted.dim_count++; i > dim; i--) {
    parted.shape[i] = parted.shape[i - 1];
    parted.sizes[i] = parted.sizes[i - 1];
  }
  parted.parts = 2;
  parted.shape[dim] = groups;
  parted.sizes[parted.row_dim = dim + 1] = length;
  parted.layout = dist_parted_layout(&parted);
  *out_parted = parted;
  return keeping(dist_parted_expand(pool, at, tensor, &parted), dim);
}

static MlirValue close_groups(const Following *following, MlirValue tensor,
                              const DistParted *parted, MlirValue samples, MlirAttribute layout) {
  DistPool *pool = following->chunk->pool;
  DistCursor at = following->at;
  int dim = following->dim;
  if (parted->parts > 1 && !pool->exhausted) {
    tensor = keeping(dist_parted_collapse(pool, at, tensor, parted), dim);
    DistParted trimmed = dist_parted_whole(at, tensor, dim);
    trimmed.sizes[dim] = length_of(following, samples);
    tensor = keeping(dist_parted_slice(pool, at, &trimmed, 0, &tensor, 1), dim);
  }
  return pool->exhausted ? (MlirValue){0} : dist_resharded(at, tensor, layout);
}

MlirValue dist_dynamic_chunk_slice(const DistChunk *chunk, DistCursor at, MlirValue whole, int dim,
                                   MlirValue whole_size) {
  const Following following = {chunk, at, dim, whole_size};
  DistChunkSizes sizes = chunk->batch->chunk_sizes[chunk->number];
  DistParted piece;
  MlirValue wide = open_groups(&following, whole, chunk->batch->share_size, &piece);
  piece.offset = length_of(&following, sizes.first_row);
  piece.sizes[piece.row_dim] = length_of(&following, sizes.rows);
  wide = dist_parted_slice(chunk->pool, at, &piece, 0, &wide, 1);
  return close_groups(&following, wide, &piece, sizes.samples, dist_value_layout(whole));
}

MlirValue dist_dynamic_chunk_join(const DistChunk *chunk, DistCursor at, MlirValue piece, int dim,
                                  MlirValue whole_size, MlirValue so_far) {
  const DistBatch *batch = chunk->batch;
  const Following following = {chunk, at, dim, whole_size};
  DistChunkSizes sizes = batch->chunk_sizes[chunk->number];
  DistParted own;
  MlirValue wide = open_groups(&following, piece, sizes.rows, &own);
  DistParted all = own;
  all.sizes[all.row_dim] = length_of(&following, batch->share_size);
  own.offset = length_of(&following, sizes.first_row);
  const MlirValue tensors[] = {
      wide, chunk->number == 0 ? dist_parted_empty(chunk->pool, at, piece, &all) : so_far};
  wide = dist_parted_slice(chunk->pool, at, &own, 0, tensors, 2);
  if (chunk->number + 1 < batch->chunks)
    return chunk->pool->exhausted ? (MlirValue){0} : wide;
  return close_groups(&following, wide, &all, batch->size, dist_value_layout(piece));
}
