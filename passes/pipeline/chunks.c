#include "passes/pipeline/chunks.h"

#include "passes/propagate/build.h"

static int64_t divide_up(int64_t size, int64_t count) {
  return size / count + (size % count != 0);
}

DistBatch dist_batch_cut(int64_t samples, int64_t ways, int64_t chunks) {
  if (samples == 0)
    return (DistBatch){.groups = 1, .chunks = 1};
  int64_t share = divide_up(samples, ways), rows = divide_up(share, chunks);
  // No slice takes the same rows of unequal pieces. There the micro-batches are runs of the whole
  // batch, of the same size, and are shared out anew.
  if (samples % ways != 0)
    return (DistBatch){samples, 1, rows * ways, divide_up(samples, rows * ways)};
  return (DistBatch){samples, ways, rows, divide_up(share, rows)};
}

int64_t dist_layout_ways(MlirAttribute layout, int dim) {
  DistLayout read = dist_layout_from_attr(layout);
  int axes[DIST_MAX_AXES];
  int64_t ways = 1;
  for (int i = dist_layout_cuts(&read, dim, axes); i-- > 0;)
    ways *= read.mesh.sizes[axes[i]];
  return ways;
}

bool dist_batch_divides(const DistBatch *batch, const DistDescription *description, int factor) {
  int64_t size = description->factors.items[factor].size;
  return size == DIST_DYNAMIC || (batch->samples > 0 && size % batch->samples == 0);
}

static int64_t group_rows(const DistBatch *batch) {
  return batch->samples / batch->groups;
}

static int64_t first_row(const DistChunk *chunk) {
  return chunk->number * chunk->batch->rows;
}

static int64_t row_count(const DistChunk *chunk) {
  int64_t left = group_rows(chunk->batch) - first_row(chunk);
  return left < chunk->batch->rows ? left : chunk->batch->rows;
}

// ---- Slices ----

// A tensor's shape with its batch dim parted, so that a micro-batch is a range of one static dim:
// [groups, rows * block], or [groups, rows, ?] for blocks of unknown size. A lone group is left
// out.
typedef struct Parted {
  int rank, dim, parts; // `dim` has become `parts` dims
  int row_dim;
  int64_t row_size;
  int64_t shape[DIST_MAX_DIMS + 2];
  MlirValue sizes[DIST_MAX_DIMS + 2]; // of the `?` dims
  MlirAttribute merged_layout, layout;
} Parted;

static void add_dim(Parted *parted, int64_t size, MlirValue dynamic_size) {
  parted->sizes[parted->rank] = dynamic_size;
  parted->shape[parted->rank++] = size;
}

// Only a cut into whole groups survives the parting. Any other is gathered.
static void part_layout(const DistBatch *batch, MlirAttribute attr, Parted *parted) {
  DistLayout merged = dist_layout_from_attr(attr), wide = merged;
  bool gathers = batch->groups % dist_layout_ways(attr, parted->dim) != 0;
  for (int axis = 0; axis < merged.mesh.axis_count; axis++) {
    DistPlacement placement = merged.placements[axis];
    if (placement.kind == DIST_SHARD && placement.dim == parted->dim && gathers)
      merged.placements[axis] = wide.placements[axis] = (DistPlacement){.kind = DIST_REPLICATE};
    if (placement.kind == DIST_SHARD && placement.dim > parted->dim)
      wide.placements[axis].dim += parted->parts - 1;
  }
  parted->merged_layout = dist_layout_attr_on(dist_layout_attr_mesh(attr), merged.placements);
  parted->layout = dist_layout_attr_on(dist_layout_attr_mesh(attr), wide.placements);
}

// The tensor has `rows` rows in each group.
static Parted part(const DistBatch *batch, DistCursor at, MlirValue tensor, int dim, int64_t rows) {
  int64_t shape[DIST_MAX_DIMS];
  Parted parted = {.dim = dim, .row_size = 1};
  int rank = dist_shape_of(tensor, shape);
  for (int i = 0; i < rank; i++) {
    MlirValue size = shape[i] == DIST_DYNAMIC ? dist_build_dim(at, tensor, i) : (MlirValue){0};
    if (i != dim) {
      add_dim(&parted, shape[i], size);
      continue;
    }
    if (batch->groups > 1)
      add_dim(&parted, batch->groups, size);
    parted.row_dim = parted.rank;
    if (shape[i] != DIST_DYNAMIC)
      parted.row_size = shape[i] / (batch->groups * rows);
    add_dim(&parted, rows * parted.row_size, size);
    if (shape[i] == DIST_DYNAMIC)
      add_dim(&parted, DIST_DYNAMIC, dist_build_fraction(at, size, 1, batch->groups * rows));
  }
  parted.parts = parted.rank - rank + 1;
  part_layout(batch, dist_value_layout(tensor), &parted);
  return parted;
}

static Parted with_rows(Parted parted, int64_t rows) {
  parted.shape[parted.row_dim] = rows * parted.row_size;
  return parted;
}

static MlirValue laid_out(DistPool *pool, MlirOperation op, MlirAttribute layout) {
  (void)dist_op_set_layouts(pool, op, &layout); // the callers check the pool
  return mlirOperationGetResult(op, 0);
}

static MlirValue resharded(DistCursor at, MlirValue tensor, MlirAttribute layout) {
  return dist_layout_attr_equivalent(dist_value_layout(tensor), layout)
             ? tensor
             : dist_build_reshard(at, tensor, layout);
}

static size_t append_sizes(const Parted *parted, MlirValue *operands, size_t count) {
  for (int dim = 0; dim < parted->rank; dim++)
    if (parted->shape[dim] == DIST_DYNAMIC)
      operands[count++] = parted->sizes[dim];
  return count;
}

static MlirAttribute reassociation(MlirContext context, const Parted *parted) {
  MlirAttribute groups[DIST_MAX_DIMS], members[3];
  int count = 0;
  for (int next = 0; next < parted->rank; count++) {
    int length = count == parted->dim ? parted->parts : 1;
    for (int i = 0; i < length; i++)
      members[i] = dist_int_attr(context, next++);
    groups[count] = mlirArrayAttrGet(context, length, members);
  }
  return mlirArrayAttrGet(context, count, groups);
}

static MlirValue expand(DistPool *pool, DistCursor at, MlirValue tensor, const Parted *parted) {
  MlirValue operands[DIST_MAX_DIMS + 3] = {resharded(at, tensor, parted->merged_layout)};
  if (parted->parts == 1)
    return operands[0];
  MlirContext context = mlirValueGetContext(tensor);
  MlirType type = dist_tensor_like(tensor, parted->rank, parted->shape);
  DistOpSpec spec = {
      "tensor.expand_shape",
      operands,
      append_sizes(parted, operands, 1),
      &type,
      1,
      .attrs = {{"reassociation", reassociation(context, parted)},
                {"static_output_shape", dist_ints_attr(context, parted->shape, parted->rank)}}};
  return laid_out(pool, dist_build(at, &spec), parted->layout);
}

static MlirValue collapse(DistPool *pool, DistCursor at, MlirValue wide, const Parted *parted,
                          MlirType type, MlirAttribute layout) {
  if (parted->parts == 1)
    return resharded(at, wide, layout);
  MlirAttribute groups = reassociation(mlirValueGetContext(wide), parted);
  DistOpSpec spec = {
      "tensor.collapse_shape", &wide, 1, &type, 1, .attrs = {{"reassociation", groups}}};
  return resharded(at, laid_out(pool, dist_build(at, &spec), parted->merged_layout), layout);
}

// Takes the micro-batch's rows, shaped as `piece`, from `tensors[0]`; or, given two tensors, writes
// the first over those rows of the second.
static MlirValue build_slice(const DistChunk *chunk, DistCursor at, const Parted *piece,
                             const MlirValue *tensors, size_t tensor_count) {
  MlirContext context = mlirValueGetContext(tensors[0]);
  bool inserts = tensor_count == 2;
  MlirValue operands[DIST_MAX_DIMS + 4] = {tensors[0], tensors[inserts]};
  size_t count = append_sizes(piece, operands, tensor_count);
  int64_t offsets[DIST_MAX_DIMS + 2] = {0}, strides[DIST_MAX_DIMS + 2];
  offsets[piece->row_dim] = first_row(chunk) * piece->row_size;
  for (int dim = 0; dim < piece->rank; dim++)
    strides[dim] = 1;
  const int32_t segments[] = {1, 1, 0, (int32_t)(count - tensor_count), 0};
  MlirType type = inserts ? mlirValueGetType(tensors[1])
                          : dist_tensor_like(tensors[0], piece->rank, piece->shape);
  DistOpSpec spec = {inserts ? "tensor.insert_slice" : "tensor.extract_slice",
                     operands,
                     count,
                     &type,
                     1,
                     .attrs = {{"static_offsets", dist_ints_attr(context, offsets, piece->rank)},
                               {"static_sizes", dist_ints_attr(context, piece->shape, piece->rank)},
                               {"static_strides", dist_ints_attr(context, strides, piece->rank)},
                               {"operandSegmentSizes",
                                mlirDenseI32ArrayGet(context, 4 + inserts, segments + !inserts)}}};
  return laid_out(chunk->pool, dist_build(at, &spec), piece->layout);
}

MlirValue dist_chunk_slice(const DistChunk *chunk, DistCursor at, MlirValue whole, int dim) {
  const DistBatch *batch = chunk->batch;
  Parted all = part(batch, at, whole, dim, group_rows(batch));
  Parted piece = with_rows(all, row_count(chunk));
  MlirValue wide = expand(chunk->pool, at, whole, &all);
  int64_t shape[DIST_MAX_DIMS];
  int rank = dist_shape_of(whole, shape);
  if (shape[dim] != DIST_DYNAMIC)
    shape[dim] = batch->groups * piece.shape[piece.row_dim];
  MlirValue slice = collapse(chunk->pool, at, build_slice(chunk, at, &piece, &wide, 1), &piece,
                             dist_tensor_like(whole, rank, shape), dist_value_layout(whole));
  return chunk->pool->exhausted ? (MlirValue){0} : slice;
}

MlirValue dist_chunk_join(const DistChunk *chunk, DistCursor at, MlirValue piece, int dim,
                          MlirType whole, MlirValue so_far) {
  Parted own = part(chunk->batch, at, piece, dim, row_count(chunk));
  Parted all = with_rows(own, group_rows(chunk->batch));
  if (chunk->number == 0) {
    MlirType type = dist_tensor_like(piece, all.rank, all.shape);
    so_far =
        laid_out(chunk->pool, dist_value_owner(dist_build_empty(at, type, all.sizes)), all.layout);
  }
  const MlirValue tensors[] = {expand(chunk->pool, at, piece, &own), so_far};
  if (chunk->pool->exhausted)
    return (MlirValue){0};
  MlirValue joined = build_slice(chunk, at, &own, tensors, 2);
  if (!chunk->pool->exhausted && chunk->number + 1 == chunk->batch->chunks)
    joined = collapse(chunk->pool, at, joined, &all, whole, dist_value_layout(piece));
  return chunk->pool->exhausted ? (MlirValue){0} : joined;
}

// ---- Narrowing ----

typedef struct Renumbering {
  const DistChunk *chunk;
  const DistDescription *description;
  int loop;
} Renumbering;

// The size of the piece of a port that follows the factor.
static MlirValue piece_size(DistCursor at, const DistPort *port, int factor) {
  return dist_build_dim(at, mlirOperationGetOperand(port->owner, port->position),
                        dist_port_dim(port, factor));
}

// An op's own operands come before the tables that its body reads.
static MlirValue loop_size(const DistDescription *description, int loop) {
  const DistPort *port = description->ports.items;
  while (dist_port_dim(port, loop) < 0)
    port++;
  return piece_size(dist_cursor_before(description->op), port, loop);
}

// A table's micro-batch has the rows that the loop's reads only if the two are equally long.
static void check_table_lengths(const DistDescription *description, int loop) {
  enum { EQUAL = 0 };
  DistCursor at = dist_cursor_before(description->op);
  MlirContext context = mlirOperationGetContext(description->op);
  MlirType boolean = mlirIntegerTypeGet(context, 1);
  for (int i = 0; i < description->input_count; i++) {
    const DistPort *port = &description->ports.items[i];
    int dim = dist_port_dim(port, loop);
    if (dim < 0 || port->shape[dim] != DIST_DYNAMIC || !dist_op_is(port->owner, "tensor.extract"))
      continue;
    const MlirValue sizes[] = {loop_size(description, loop), piece_size(at, port, loop)};
    DistOpSpec compare = {
        "arith.cmpi", sizes, 2,
        &boolean,     1,     .attrs = {{"predicate", dist_int_attr(context, EQUAL)}}};
    MlirValue agree = mlirOperationGetResult(dist_build(at, &compare), 0);
    MlirAttribute message = dist_string_attr(
        context, "this look-up mixes samples, as its table and its result differ in length");
    dist_build(at, &(DistOpSpec){"cf.assert", &agree, 1, .attrs = {{"msg", message}}});
  }
}

// The iterations of the loop that `rows` samples take.
static MlirValue iterations(const Renumbering *renumbering, int64_t rows) {
  const DistBatch *batch = renumbering->chunk->batch;
  DistCursor at = dist_cursor_before(renumbering->description->op);
  int64_t size = renumbering->description->factors.items[renumbering->loop].size;
  if (size != DIST_DYNAMIC)
    return dist_build_index(at, size / batch->samples * rows);
  MlirValue piece = loop_size(renumbering->description, renumbering->loop);
  return dist_build_fraction(at, piece, rows, batch->groups * row_count(renumbering->chunk));
}

// The body must go on seeing positions in the whole batch.
static bool renumber_index(MlirOperation op, void *state) {
  const Renumbering *renumbering = state;
  const DistChunk *chunk = renumbering->chunk;
  if (!dist_op_is(op, "linalg.index") ||
      dist_attr_int_or(dist_op_attr(op, "dim"), -1) != renumbering->loop)
    return true;
  DistCursor at = dist_cursor_before(op);
  MlirValue own = dist_build_loop_index(at, renumbering->loop);
  MlirValue index =
      dist_build_binary(at, "arith.addi", own, iterations(renumbering, first_row(chunk)));
  if (chunk->batch->groups > 1) {
    MlirValue group =
        dist_build_binary(at, "arith.divui", own, iterations(renumbering, row_count(chunk)));
    MlirValue others = iterations(renumbering, group_rows(chunk->batch) - row_count(chunk));
    index = dist_build_binary(at, "arith.addi", index,
                              dist_build_binary(at, "arith.muli", group, others));
  }
  dist_op_replace(op, &index);
  return true;
}

bool dist_chunk_narrow(const DistChunk *chunk, const DistDescription *description, int factor) {
  MlirOperation op = description->op;
  DistPiece *pieces = DIST_NEW(chunk->pool, DistPiece, description->factors.count);
  if (!pieces)
    return false;
  pieces[factor] = (DistPiece){0, chunk->batch->groups * row_count(chunk), chunk->batch->samples};
  check_table_lengths(description, factor);
  dist_walk(op, renumber_index, &(Renumbering){chunk, description, factor});
  bool has_shape = dist_op_is(op, "tensor.reshape");
  MlirAttribute shape_layout =
      has_shape ? dist_value_layout(mlirOperationGetOperand(op, 1)) : (MlirAttribute){0};
  return dist_narrow(chunk->pool, description, pieces) &&
         (!has_shape ||
          dist_op_set_layouts(chunk->pool, dist_value_owner(mlirOperationGetOperand(op, 1)),
                              &shape_layout));
}
