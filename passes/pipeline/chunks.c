#include "passes/pipeline/chunks.h"

#include "core/check.h"
#include "passes/propagate/build.h"
#include "passes/propagate/describe/rules.h"

static int64_t smaller(int64_t a, int64_t b) {
  return a < b ? a : b;
}

DistBatch dist_batch_cut(int64_t samples, int64_t ways, int64_t chunks) {
  if (samples == 0)
    return (DistBatch){.groups = 1, .chunks = 1};
  if (samples == DIST_DYNAMIC)
    return (DistBatch){samples, ways, .chunks = chunks};
  int64_t share = dist_chunk_size(samples, ways), rows = dist_chunk_size(share, chunks);
  return (DistBatch){samples, ways, share, rows, .chunks = dist_chunk_size(share, rows)};
}

int64_t dist_layout_ways(MlirAttribute layout, int dim) {
  DistLayout read = dist_layout_from_attr(layout);
  int axes[DIST_MAX_AXES];
  int64_t ways = 1;
  for (int i = dist_layout_cuts(&read, dim, axes); i-- > 0;)
    ways *= read.mesh.sizes[axes[i]];
  return ways;
}

MlirAttribute dist_layout_for(MlirAttribute layout, MlirValue value) {
  DistLayout read = dist_layout_from_attr(layout);
  if (dist_layout_is_plain(&read))
    return layout;
  DistShape shape;
  dist_shape_from_type(mlirValueGetType(value), &shape);
  read = dist_layout_fitted(&read, &shape);
  return dist_layout_attr_on(dist_layout_attr_mesh(layout), read.placements);
}

bool dist_batch_divides(const DistBatch *batch, const DistDescription *description, int factor) {
  DistFactor cut = description->factors.items[factor];
  return !cut.is_clipped &&
         (cut.size == DIST_DYNAMIC || (batch->samples > 0 && cut.size % batch->samples == 0));
}

int64_t dist_chunk_first_row(const DistChunk *chunk) {
  return chunk->number * chunk->batch->rows;
}

int64_t dist_chunk_rows(const DistChunk *chunk) {
  return smaller(chunk->batch->share - dist_chunk_first_row(chunk), chunk->batch->rows);
}

int64_t dist_chunk_samples(const DistChunk *chunk) {
  const DistBatch *batch = chunk->batch;
  if (batch->samples == 0)
    return 0;
  int64_t rows = dist_chunk_rows(chunk);
  int64_t in_short_group = batch->samples % batch->share - dist_chunk_first_row(chunk);
  return batch->samples / batch->share * rows +
         (in_short_group > 0 ? smaller(in_short_group, rows) : 0);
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
  DistCursor at = dist_cursor_before(description->op);
  for (int i = 0; i < description->input_count; i++) {
    const DistPort *port = &description->ports.items[i];
    int dim = dist_port_dim(port, loop);
    if (dim < 0 || port->shape[dim] != DIST_DYNAMIC || !dist_op_is(port->owner, "tensor.extract"))
      continue;
    dist_build_lookup_check(at, loop_size(description, loop), piece_size(at, port, loop));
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
  return dist_build_fraction(at, piece, rows, dist_chunk_samples(renumbering->chunk));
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
  if (chunk->batch->samples == DIST_DYNAMIC) {
    const DistDescription *description = renumbering->description;
    own = dist_dynamic_chunk_index(chunk, dist_cursor_before(description->op), at,
                                   loop_size(description, renumbering->loop), own);
    dist_op_replace(op, &own);
    return true;
  }
  MlirValue index = dist_build_binary(at, "arith.addi", own,
                                      iterations(renumbering, dist_chunk_first_row(chunk)));
  if (chunk->batch->groups > 1) {
    MlirValue group =
        dist_build_binary(at, "arith.divui", own, iterations(renumbering, dist_chunk_rows(chunk)));
    MlirValue others = iterations(renumbering, chunk->batch->share - dist_chunk_rows(chunk));
    index = dist_build_binary(at, "arith.addi", index,
                              dist_build_binary(at, "arith.muli", group, others));
  }
  dist_op_replace(op, &index);
  return true;
}

static bool fit_layouts(DistPool *pool, MlirOperation op) {
  if (DIST_IS_NULL(dist_op_attr(op, DIST_ATTR_LAYOUTS)))
    return true;
  intptr_t count = mlirOperationGetNumResults(op);
  MlirAttribute *layouts = DIST_NEW(pool, MlirAttribute, (size_t)count);
  for (intptr_t i = 0; layouts && i < count; i++) {
    MlirValue result = mlirOperationGetResult(op, i);
    if (dist_value_is_tensor(result))
      layouts[i] = dist_layout_for(dist_value_layout(result), result);
  }
  return layouts && dist_op_set_layouts(pool, op, layouts);
}

typedef struct Scaler {
  DistPieceFormula formula;
  const DistChunk *chunk;
} Scaler;

static MlirValue scale_size(const DistPieceFormula *formula, DistCursor at, MlirValue whole) {
  const DistChunk *chunk = ((const Scaler *)formula)->chunk;
  return dist_batch_scale(chunk->batch, at, whole,
                          chunk->batch->chunk_sizes[chunk->number].samples);
}

bool dist_chunk_narrow(const DistChunk *chunk, const DistDescription *description, int factor) {
  MlirOperation op = description->op;
  DistFactorPiece *pieces = DIST_NEW(chunk->pool, DistFactorPiece, description->factors.count);
  if (!pieces)
    return false;
  Scaler scaler = {{.size = scale_size}, chunk};
  if (chunk->batch->samples == DIST_DYNAMIC)
    pieces[factor].formula = &scaler.formula;
  else
    pieces[factor] =
        (DistFactorPiece){0, dist_chunk_samples(chunk), .total = chunk->batch->samples};
  check_table_lengths(description, factor);
  dist_walk(op, renumber_index, &(Renumbering){chunk, description, factor});
  bool has_shape = dist_op_is(op, "tensor.reshape");
  MlirAttribute shape_layout =
      has_shape ? dist_value_layout(mlirOperationGetOperand(op, 1)) : (MlirAttribute){0};
  // Narrowing may replace the op, so it is typed and laid out first.
  for (size_t i = (size_t)description->input_count; i < description->ports.count; i++)
    mlirValueSetType(description->ports.items[i].value,
                     dist_port_piece_type(&description->ports.items[i], pieces));
  return fit_layouts(chunk->pool, op) && dist_narrow(chunk->pool, description, pieces) &&
         (!has_shape ||
          dist_op_set_layouts(chunk->pool, dist_value_owner(mlirOperationGetOperand(op, 1)),
                              &shape_layout));
}
