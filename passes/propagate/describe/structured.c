// The rule for every structured linalg op. Its loops are the first factors, and its indexing maps
// say which dims follow them. A `tensor.extract` in its body is one more input, each of whose
// indices is either a loop's or a look-up.
#include "passes/propagate/build.h"
#include "passes/propagate/describe/rules.h"

#include <mlir-c/Dialect/Linalg.h>

static bool is_captured(const DistDescription *description, const DistPort *port) {
  return !mlirOperationEqual(port->owner, description->op);
}

// Makes the dim follow the loop, if it is the port's only such dim.
static void follow_loop(DistDescription *description, DistPort *port, int dim, int loop) {
  DistFactor *factor = &description->factors.items[loop];
  if (dist_port_dim(port, loop) >= 0) {
    factor->role = DIST_FACTOR_WHOLE;
    return;
  }
  port->factors[dim] = loop;
  if (port->shape[dim] != DIST_DYNAMIC)
    factor->size = port->shape[dim];
}

static void follow_map(DistDescription *description, DistPort *port, MlirAffineMap map) {
  for (int dim = 0; dim < port->dim_count; dim++) {
    MlirAffineExpr index = mlirAffineMapGetResult(map, dim);
    if (mlirAffineExprIsADim(index)) {
      follow_loop(description, port, dim, (int)mlirAffineDimExprGetPosition(index));
      continue;
    }
    // A window, as in a convolution, reads across any cut.
    for (size_t loop = 0; loop < description->factors.count; loop++)
      if (mlirAffineExprIsFunctionOfDim(index, (intptr_t)loop))
        description->factors.items[loop].role = DIST_FACTOR_WHOLE;
  }
}

// Whether the op writes each element of the result once, and never reads its initial value.
static bool overwrites(const DistDescription *description, const DistPort *init) {
  MlirValue element = mlirBlockGetArgument(dist_op_body(description->op), init->position);
  size_t loops = 0;
  for (int dim = 0; dim < init->dim_count; dim++) {
    if (init->factors[dim] != DIST_NO_FACTOR)
      loops++;
    else if (init->shape[dim] != 1)
      return false;
  }
  return loops == description->factors.count && dist_value_is_unused(element);
}

// Pairs each result with its destination, which are the last operands.
static void describe_results(DistDescription *description) {
  MlirOperation op = description->op;
  int first_init = (int)(mlirOperationGetNumOperands(op) - mlirOperationGetNumResults(op));
  for (int i = 0; i < description->input_count; i++) {
    DistPort *init = &description->ports.items[i];
    if (is_captured(description, init) || init->position < first_init)
      continue;
    init->role = overwrites(description, init) ? DIST_PORT_SHAPE : DIST_PORT_START;
    init->result = description->input_count + init->position - first_init;
    DistPort *result = &description->ports.items[init->result];
    result->kind = DIST_REDUCE_SUM;
    for (int dim = 0; dim < init->dim_count; dim++)
      result->factors[dim] = init->factors[dim];
  }
}

// A loop that all results follow is parallel, and one that none does is a reduction.
static void classify_loops(DistDescription *description) {
  int results = (int)description->ports.count - description->input_count;
  bool combines = true;
  for (int i = 0; i < results; i++)
    combines &= dist_body_combiner(description->op, i, &dist_result_port(description, i)->kind);
  for (size_t loop = 0; loop < description->factors.count; loop++) {
    DistFactor *factor = &description->factors.items[loop];
    int followers = 0;
    for (int i = 0; i < results; i++)
      followers += dist_port_dim(dist_result_port(description, i), (int)loop) >= 0;
    if (factor->role != DIST_FACTOR_WHOLE && followers != results)
      factor->role = followers == 0 && combines ? DIST_FACTOR_REDUCTION : DIST_FACTOR_WHOLE;
  }
}

// The loop whose index a value is, or -1.
static int loop_of_index(MlirValue index) {
  MlirOperation owner = dist_value_owner(index);
  if (!dist_op_is(owner, "linalg.index"))
    return -1;
  return (int)dist_attr_int_or(dist_op_attr(owner, "dim"), -1);
}

int dist_port_own_loop(const DistDescription *description, const DistPort *port, int dim) {
  if (!description->has_rule || !dist_op_in_dialect(description->op, "linalg") ||
      !dist_op_is(port->owner, "tensor.extract") || port->shape[dim] != DIST_DYNAMIC)
    return DIST_NO_FACTOR;
  int loop = loop_of_index(mlirOperationGetOperand(port->owner, 1 + dim));
  bool is_own = loop >= 0 && description->factors.items[loop].size == DIST_DYNAMIC &&
                (dist_port_dim(port, loop) < 0 || port->factors[dim] == loop);
  return is_own ? loop : DIST_NO_FACTOR;
}

// A look-up that gives zero for others' rows is right if the op is a sum that is linear in it.
static bool can_mask(const DistDescription *description, int table) {
  if (description->input_count > 64)
    return false;
  uint64_t ports = UINT64_C(1) << table;
  for (size_t i = 0; i < description->ports.count; i++) {
    const DistPort *port = &description->ports.items[i];
    if (port->role == DIST_PORT_START)
      ports |= UINT64_C(1) << i;
    if (port->role == DIST_PORT_RESULT && port->kind != DIST_REDUCE_SUM)
      return false;
  }
  return dist_description_is_linear(description, ports, DIST_REDUCE_SUM);
}

static bool describe_gather(DistPool *pool, DistDescription *description, int table) {
  DistPort *port = &description->ports.items[table];
  for (int dim = 0; dim < port->dim_count; dim++) {
    int loop = loop_of_index(mlirOperationGetOperand(port->owner, 1 + dim));
    if (port->shape[dim] == DIST_DYNAMIC) {
      if (dist_op_kept_dims(port->owner) >> dim & 1)
        port->factors[dim] = dist_port_own_loop(description, port, dim);
      continue;
    }
    if (loop >= 0 && description->factors.items[loop].size == port->shape[dim] &&
        dist_port_dim(port, loop) < 0) {
      port->factors[dim] = loop;
    } else if (can_mask(description, table)) {
      port->factors[dim] = dist_add_factor(pool, description, DIST_FACTOR_LOOKUP, port->shape[dim]);
      if (port->factors[dim] == DIST_NO_FACTOR)
        return false;
    }
  }
  return true;
}

// A `linalg.index` in a nested linalg op would be taken for one of this op's.
static bool is_not_nested_linalg(MlirOperation op, void *root) {
  return op.ptr == root || !dist_op_in_dialect(op, "linalg") || !mlirOperationGetNumRegions(op);
}

static bool only_converts(const DistDescription *description) {
  int inputs = 0;
  for (int i = 0; i < description->input_count; i++) {
    const DistPort *port = &description->ports.items[i];
    if (port->role == DIST_PORT_START)
      return false;
    inputs += port->role == DIST_PORT_INPUT;
  }
  DIST_FOR_EACH_OP(step, dist_op_body(description->op)) {
    if (!dist_op_is(step, "linalg.yield") && !dist_op_is(step, "arith.extf") &&
        !dist_op_is(step, "arith.truncf"))
      return false;
  }
  return inputs == 1;
}

bool dist_describe_structured(DistPool *pool, DistDescription *description) {
  MlirOperation op = description->op;
  MlirAttribute maps = mlirLinalgGetIndexingMapsAttribute(op);
  if (DIST_IS_NULL(maps) || mlirOperationGetNumResults(op) == 0 ||
      !dist_walk(op, is_not_nested_linalg, op.ptr)) {
    description->has_rule = false;
    return true;
  }
  for (intptr_t i = mlirAffineMapGetNumDims(dist_map_at(maps, 0)); i > 0; i--)
    if (dist_add_factor(pool, description, DIST_FACTOR_PARALLEL, DIST_DYNAMIC) == DIST_NO_FACTOR)
      return false;
  for (int i = 0; i < description->input_count; i++) {
    DistPort *port = &description->ports.items[i];
    if (!is_captured(description, port))
      follow_map(description, port, dist_map_at(maps, port->position));
  }
  describe_results(description);
  classify_loops(description);
  description->is_view = only_converts(description);
  if (!dist_describe_linearity(pool, description))
    return false;
  for (int i = 0; i < description->input_count; i++)
    if (dist_op_is(description->ports.items[i].owner, "tensor.extract") &&
        !describe_gather(pool, description, i))
      return false;
  return true;
}

bool dist_describe_softmax(DistPool *pool, DistDescription *description) {
  if (description->ports.count != 3) {
    description->has_rule = false;
    return true;
  }
  for (int dim = 0; dim < description->ports.items[0].dim_count; dim++)
    if (!dist_add_shared_dim(pool, description, dim))
      return false;
  int64_t normalised = dist_attr_int_or(dist_op_attr(description->op, "dimension"), 0);
  description->factors.items[normalised].role = DIST_FACTOR_WHOLE;
  description->ports.items[1].role = DIST_PORT_SHAPE;
  description->ports.items[1].result = 2;
  return true;
}

// ---- Narrowing ----

typedef struct Narrowing {
  const DistDescription *description;
  const DistFactorPiece *pieces;
} Narrowing;

// Where the piece of a loop of `?` iterations begins, from the size of an operand's piece.
static MlirValue dynamic_loop_offset(const DistDescription *description, int loop,
                                     DistFactorPiece piece) {
  DistCursor at = dist_cursor_before(description->op);
  const DistPort *port = description->ports.items;
  while (dist_port_dim(port, loop) < 0)
    port++;
  if (piece.formula)
    return piece.formula->begin(piece.formula, at, port, dist_port_dim(port, loop));
  MlirValue size = dist_build_dim(at, mlirOperationGetOperand(port->owner, port->position),
                                  dist_port_dim(port, loop));
  return dist_build_fraction(at, size, piece.begin, piece.count);
}

// The same for a piece of several runs: the last run that starts at or before `local` has it.
static MlirValue index_in_runs(DistCursor at, DistRuns runs, MlirValue local) {
  MlirValue shift = dist_build_index(at, runs.items[0].offset);
  for (const DistRun *run = runs.items + 1; run < runs.items + runs.count; run++)
    shift = dist_build_select(at, dist_build_is_below(at, local, dist_build_index(at, run->local)),
                              shift, dist_build_index(at, run->offset - run->local));
  return dist_build_binary(at, "arith.addi", local, shift);
}

// The body must go on seeing positions in the whole tensor.
static bool offset_index(MlirOperation op, void *state) {
  const Narrowing *narrowing = state;
  int loop = dist_op_is(op, "linalg.index") ? loop_of_index(mlirOperationGetResult(op, 0)) : -1;
  DistFactorPiece piece = loop < 0 ? (DistFactorPiece){0} : narrowing->pieces[loop];
  DistCursor at = dist_cursor_before(op);
  if (piece.runs.count > 0) {
    MlirValue global = index_in_runs(at, piece.runs, dist_build_loop_index(at, loop));
    dist_op_replace(op, &global);
    return true;
  }
  if (piece.formula ? !piece.formula->begin : piece.begin == 0 || piece.count == 0)
    return true;
  int64_t size = narrowing->description->factors.items[loop].size;
  MlirValue offset = size == DIST_DYNAMIC ? dynamic_loop_offset(narrowing->description, loop, piece)
                                          : dist_build_index(at, dist_piece_offset(piece, size));
  MlirValue global = dist_build_binary(at, "arith.addi", dist_build_loop_index(at, loop), offset);
  dist_op_replace(op, &global);
  return true;
}

// The row of the piece that a row of the table is, or else that same row. `is_held` says which.
static MlirValue row_in_runs(DistCursor at, DistRuns runs, MlirValue index, MlirValue *is_held) {
  MlirValue row = index;
  for (const DistRun *run = runs.items; run < runs.items + runs.count; run++) {
    MlirValue within =
        dist_build_binary(at, "arith.subi", index, dist_build_index(at, run->offset));
    MlirValue is_here = dist_build_is_below(at, within, dist_build_index(at, run->size));
    row = dist_build_select(
        at, is_here, dist_build_binary(at, "arith.addi", within, dist_build_index(at, run->local)),
        row);
    *is_held = run == runs.items ? is_here : dist_build_binary(at, "arith.ori", *is_held, is_here);
  }
  return row;
}

// Points one index of a look-up at the piece's rows, or at its first row for a row of another
// piece. Returns whether the row is another's. One that is beyond the whole table stays out of
// range.
static MlirValue mask_index(const DistPort *port, int dim, DistFactorPiece piece) {
  DistCursor at = dist_cursor_before(port->owner);
  MlirValue index = mlirOperationGetOperand(port->owner, 1 + dim);
  MlirValue row, is_held = {0};
  if (piece.runs.count > 0) {
    row = row_in_runs(at, piece.runs, index, &is_held);
  } else {
    MlirValue offset = dist_build_index(at, dist_piece_offset(piece, port->shape[dim]));
    MlirValue rows = dist_build_index(at, dist_piece_size(piece, port->shape[dim]));
    row = dist_build_binary(at, "arith.subi", index, offset);
    is_held = dist_build_is_below(at, row, rows);
  }
  MlirValue exists = dist_build_is_below(at, index, dist_build_index(at, port->shape[dim]));
  MlirValue is_elsewhere = dist_build_binary(at, "arith.xori", exists, is_held);
  mlirOperationSetOperand(port->owner, 1 + dim,
                          dist_build_select(at, is_elsewhere, dist_build_index(at, 0), row));
  return is_elsewhere;
}

static void narrow_gather(const DistDescription *description, const DistPort *port,
                          const DistFactorPiece *pieces) {
  MlirValue element = mlirOperationGetResult(port->owner, 0), is_elsewhere = {0};
  DistCursor at = dist_cursor_before(port->owner);
  for (int dim = 0; dim < port->dim_count; dim++) {
    DistFactorPiece piece = dist_port_piece(port, dim, pieces);
    if (dist_piece_is_whole(piece))
      continue;
    if (description->factors.items[port->factors[dim]].role != DIST_FACTOR_LOOKUP) {
      mlirOperationSetOperand(port->owner, 1 + dim, dist_build_loop_index(at, port->factors[dim]));
    } else if (piece.count == 0) {
      MlirValue zero = dist_build_zero(at, mlirValueGetType(element));
      dist_op_replace(port->owner, &zero);
      return;
    } else {
      MlirValue lacks_row = mask_index(port, dim, piece);
      is_elsewhere = DIST_IS_NULL(is_elsewhere)
                         ? lacks_row
                         : dist_build_binary(at, "arith.ori", is_elsewhere, lacks_row);
    }
  }
  if (DIST_IS_NULL(is_elsewhere))
    return;
  dist_op_set_attr(
      port->owner, DIST_ATTR_WHOLE_SHAPE,
      dist_ints_attr(mlirOperationGetContext(port->owner), port->shape, port->dim_count));
  MlirValue zero = dist_build_zero(at, mlirValueGetType(element));
  MlirValue loaded = mlirOperationGetResult(dist_build_clone(at, port->owner), 0);
  MlirValue masked = dist_build_select(at, is_elsewhere, zero, loaded);
  dist_op_replace(port->owner, &masked);
}

bool dist_narrow_structured(DistPool *pool, const DistDescription *description,
                            const DistFactorPiece *pieces) {
  (void)pool;
  dist_walk(description->op, offset_index, &(Narrowing){description, pieces});
  for (int i = 0; i < description->input_count; i++)
    if (dist_op_is(description->ports.items[i].owner, "tensor.extract"))
      narrow_gather(description, &description->ports.items[i], pieces);
  return true;
}

typedef struct IndexSearch {
  const DistDescription *description;
  int loop;
} IndexSearch;

// A tensor that is cut with the loop is read at the piece's own index.
static bool picks_from_piece(const IndexSearch *search, MlirOpOperand use) {
  int dim = (int)mlirOpOperandGetOperandNumber(use) - 1;
  for (int i = 0; i < search->description->input_count; i++) {
    const DistPort *port = &search->description->ports.items[i];
    if (mlirOperationEqual(port->owner, mlirOpOperandGetOwner(use)) &&
        dist_op_is(port->owner, "tensor.extract"))
      return port->factors[dim] == search->loop;
  }
  return false;
}

static bool ignores_position(MlirOperation op, void *state) {
  const IndexSearch *search = state;
  if (!dist_op_is(op, "linalg.index") ||
      loop_of_index(mlirOperationGetResult(op, 0)) != search->loop)
    return true;
  for (MlirOpOperand use = mlirValueGetFirstUse(mlirOperationGetResult(op, 0));
       !mlirOpOperandIsNull(use); use = mlirOpOperandGetNextUse(use))
    if (!picks_from_piece(search, use))
      return false;
  return true;
}

bool dist_structured_needs_begin(const DistDescription *description, int loop) {
  return description->factors.items[loop].role == DIST_FACTOR_LOOKUP ||
         !dist_walk(description->op, ignores_position, &(IndexSearch){description, loop});
}
