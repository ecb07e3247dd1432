// Finds an op's ports and hands it to its rule.
#include "passes/propagate/build.h"
#include "passes/propagate/describe/rules.h"

typedef struct Rule {
  const char *name; // an op, or a dialect; the first match wins
  DistDescribeRule *describe;
  DistNarrowRule *narrow; // NULL where new result types are enough
} Rule;

static const Rule rules[] = {
    {"linalg.softmax", dist_describe_softmax, NULL},
    {"linalg", dist_describe_structured, dist_narrow_structured},
    {"arith.constant", dist_describe_constant, dist_narrow_constant},
    {"arith", dist_describe_elementwise, NULL},
    {"math", dist_describe_elementwise, NULL},
    {"tensor.empty", dist_describe_uniform, dist_narrow_uniform},
    {"tensor.splat", dist_describe_uniform, dist_narrow_uniform},
    {"tensor.from_elements", dist_describe_whole, NULL},
    {"tensor.extract", dist_describe_whole, NULL},
    {"tensor.cast", dist_describe_identity, NULL},
    {"tensor.bitcast", dist_describe_elementwise, NULL},
    {"tensor.collapse_shape", dist_describe_reshape, NULL},
    {"tensor.expand_shape", dist_describe_reshape, dist_narrow_expand_shape},
    {"tensor.reshape", dist_describe_reshape, dist_narrow_reshape},
    {"tensor.extract_slice", dist_describe_extract_slice, dist_narrow_slice},
    {"tensor.insert_slice", dist_describe_insert_slice, dist_narrow_slice},
    {"tensor.concat", dist_describe_concat, NULL},
    {"tensor.pad", dist_describe_pad, dist_narrow_pad},
    {"tensor.scatter", dist_describe_slice_scatter, NULL},
    {"dist.sort", dist_describe_along, NULL},
    {"dist.scan", dist_describe_along, NULL},
    {"dist.scatter", dist_describe_scatter, dist_narrow_scatter},
    {"dist.barrier", dist_describe_identity, NULL},
};

static const Rule *find_rule(MlirOperation op) {
  for (size_t i = 0; i < sizeof rules / sizeof *rules; i++)
    if (dist_op_is(op, rules[i].name) || dist_op_in_dialect(op, rules[i].name))
      return &rules[i];
  return NULL;
}

// ---- Ports ----

typedef struct Gatherer {
  DistPool *pool;
  DistDescription *description;
} Gatherer;

static bool add_port(Gatherer *gatherer, DistPort port) {
  MlirType type = mlirValueGetType(port.value);
  if (!mlirTypeIsAShaped(type) || mlirTypeIsAVector(type))
    return true;
  if (!mlirTypeIsARankedTensor(type) || mlirShapedTypeGetRank(type) > DIST_MAX_DIMS)
    return dist_op_error(
        port.owner, "cannot distribute '%s' on %s; use ranked tensors of up to %d dims",
        dist_op_name(port.owner), dist_type_text(gatherer->pool, type), DIST_MAX_DIMS);
  port.dim_count = dist_shape_of(port.value, port.shape);
  for (int dim = 0; dim < DIST_MAX_DIMS; dim++)
    port.factors[dim] = DIST_NO_FACTOR;
  return DIST_PUSH(gatherer->pool, &gatherer->description->ports, port);
}

static bool add_inputs(Gatherer *gatherer, MlirOperation owner) {
  MlirBlock outside = mlirOperationGetBlock(gatherer->description->op);
  for (int i = 0; i < mlirOperationGetNumOperands(owner); i++) {
    DistPort port = {.value = mlirOperationGetOperand(owner, i), .owner = owner, .position = i};
    if (mlirBlockEqual(dist_value_block(port.value), outside) && !add_port(gatherer, port))
      return false;
  }
  return true;
}

static bool add_captures(MlirOperation nested, void *state) {
  Gatherer *gatherer = state;
  MlirOperation op = gatherer->description->op;
  if (dist_op_in_dialect(nested, "tm_tensor"))
    return dist_op_error(
        nested,
        "cannot run torch-mlir's own op '%s'; export with distrt.torch.export, which "
        "writes sorts, scans and scatters as dist ops, and use eager attention",
        dist_op_name(nested));
  if (!mlirContextIsRegisteredOperation(mlirOperationGetContext(op),
                                        dist_string_ref(dist_op_name(nested))))
    return dist_op_error(nested, "cannot run the unknown op '%s'; lower it to linalg on tensors",
                         dist_op_name(nested));
  if (dist_op_is(nested, "func.call_indirect"))
    return dist_op_error(nested, "cannot distribute an indirect call; use func.call");
  if (mlirOperationEqual(nested, op))
    return true;
  if (dist_op_in_dialect(nested, "dist"))
    return dist_op_error(nested, "'%s' cannot be inside '%s'; move it to the function's body",
                         dist_op_name(nested), dist_op_name(op));
  return add_inputs(gatherer, nested);
}

static bool add_ports(DistPool *pool, DistDescription *description) {
  Gatherer gatherer = {pool, description};
  MlirOperation op = description->op;
  if (!add_inputs(&gatherer, op) || !dist_walk(op, add_captures, &gatherer))
    return false;
  description->input_count = (int)description->ports.count;
  for (int i = 0; i < mlirOperationGetNumResults(op); i++) {
    DistPort port = {DIST_PORT_RESULT, mlirOperationGetResult(op, i), op, .position = i};
    if (!add_port(&gatherer, port))
      return false;
  }
  return true;
}

DistDescription *dist_describe(DistPool *pool, MlirOperation op) {
  DistDescription *description = DIST_NEW(pool, DistDescription, 1);
  if (!description)
    return NULL;
  description->op = op;
  description->pool = pool;
  description->derivations = DIST_NEW(pool, DistMap, 1);
  if (!description->derivations || !add_ports(pool, description))
    return NULL;
  const Rule *rule = find_rule(op);
  description->has_rule = rule || description->ports.count == 0;
  if (rule && description->ports.count > 0 && !rule->describe(pool, description))
    return NULL;
  return description;
}

int dist_port_dim(const DistPort *port, int factor) {
  for (int dim = 0; dim < port->dim_count; dim++)
    if (port->factors[dim] == factor)
      return dim;
  return -1;
}

DistTie dist_port_tie(const DistDescription *description, int index, int factor) {
  const DistPort *port = &description->ports.items[index];
  for (size_t i = 0; i < port->ties.count; i++)
    if (port->ties.items[i].factor == factor)
      return port->ties.items[i];
  DistFactor followed = description->factors.items[factor];
  DistTie tie = {factor, dist_port_dim(port, factor), 1, 0, followed.size, 1};
  if (tie.dim >= 0 && followed.is_clipped)
    tie.length = port->shape[tie.dim];
  else if (tie.dim >= 0 && followed.size > 0 && port->shape[tie.dim] > 0)
    tie.inner = port->shape[tie.dim] / followed.size;
  return tie;
}

DistShape dist_port_shape(const DistPort *port) {
  DistShape shape = {DIST_I8, .dim_count = port->dim_count};
  for (int dim = 0; dim < port->dim_count; dim++)
    shape.dims[dim] = port->shape[dim];
  return shape;
}

DistPort *dist_result_port(const DistDescription *description, int result) {
  return &description->ports.items[description->input_count + result];
}

// ---- Factors and linear sets ----

int dist_add_factor(DistPool *pool, DistDescription *description, DistFactorRole role,
                    int64_t size) {
  if (!DIST_PUSH(pool, &description->factors, (DistFactor){role, .size = size}))
    return DIST_NO_FACTOR;
  return (int)description->factors.count - 1;
}

int dist_add_tied_factor(DistPool *pool, DistDescription *description, int64_t size) {
  int factor = dist_add_factor(pool, description, DIST_FACTOR_PARALLEL, size);
  if (factor != DIST_NO_FACTOR)
    description->factors.items[factor].is_tied = true;
  return factor;
}

bool dist_add_shared_dim(DistPool *pool, DistDescription *description, int dim) {
  int factor = dist_add_factor(pool, description, DIST_FACTOR_PARALLEL, DIST_DYNAMIC);
  if (factor == DIST_NO_FACTOR)
    return false;
  for (size_t i = 0; i < description->ports.count; i++) {
    DistPort *port = &description->ports.items[i];
    if (dim >= port->dim_count)
      continue;
    port->factors[dim] = factor;
    if (port->shape[dim] != DIST_DYNAMIC)
      description->factors.items[factor].size = port->shape[dim];
  }
  return true;
}

bool dist_add_copied_ports(DistPool *pool, DistDescription *description, int count) {
  if (count >= 64)
    return true;
  DistLinearSet set = {.ports = (UINT64_C(1) << count) - 1, .kinds = ~0U};
  return DIST_PUSH(pool, &description->linear_sets, set);
}

bool dist_linear_set_has(const DistLinearSet *set, int port) {
  return port < 64 && (set->ports >> port & 1);
}

bool dist_description_is_linear(const DistDescription *description, uint64_t ports,
                                DistReduceKind kind) {
  for (size_t i = 0; i < description->linear_sets.count; i++)
    if (description->linear_sets.items[i].ports == ports)
      return description->linear_sets.items[i].kinds >> kind & 1;
  return false;
}

// ---- Pieces ----

bool dist_piece_is_whole(DistFactorPiece piece) {
  return piece.count == piece.total && piece.runs.count == 0 && !piece.formula;
}

MlirValue dist_build_piece_size(DistCursor at, DistFactorPiece piece, MlirValue whole) {
  if (dist_piece_is_whole(piece))
    return whole;
  return piece.formula ? piece.formula->size(piece.formula, at, whole)
                       : dist_build_fraction(at, whole, piece.count, piece.total);
}

int64_t dist_piece_count_below(DistFactorPiece piece, int64_t bound) {
  DistRun only = {piece.begin, piece.count, 0};
  DistRuns runs = piece.runs.count ? piece.runs : (DistRuns){&only, 1, true};
  int64_t count = 0;
  for (const DistRun *run = runs.items; run < runs.items + runs.count; run++)
    if (bound > run->offset)
      count += bound - run->offset < run->size ? bound - run->offset : run->size;
  return count;
}

DistFactorPiece dist_piece_clip(DistFactorPiece piece, int64_t whole_size) {
  if (whole_size == DIST_DYNAMIC || whole_size >= piece.total)
    return piece;
  return (DistFactorPiece){piece.begin < whole_size ? piece.begin : whole_size,
                           dist_piece_count_below(piece, whole_size), .total = whole_size};
}

DistFactorPiece dist_port_piece(const DistPort *port, int dim, const DistFactorPiece *pieces) {
  int factor = port->factors[dim];
  return factor == DIST_NO_FACTOR ? (DistFactorPiece){0}
                                  : dist_piece_clip(pieces[factor], port->shape[dim]);
}

int64_t dist_piece_offset(DistFactorPiece piece, int64_t whole_size) {
  return dist_piece_is_whole(piece) ? 0 : whole_size / piece.total * piece.begin;
}

int64_t dist_piece_size(DistFactorPiece piece, int64_t whole_size) {
  if (dist_piece_is_whole(piece) || whole_size == DIST_DYNAMIC)
    return whole_size;
  return whole_size / piece.total * piece.count;
}

int64_t dist_port_piece_size(const DistPort *port, int dim, const DistFactorPiece *pieces) {
  int64_t size = dist_piece_size(dist_port_piece(port, dim, pieces), port->shape[dim]);
  for (const DistTie *tie = port->ties.items; tie && tie < port->ties.items + port->ties.count;
       tie++) {
    DistFactorPiece piece = pieces[tie->factor];
    if (tie->dim == dim && size > 0 && !dist_piece_is_whole(piece))
      size = size / tie->length *
             (dist_piece_count_below(piece, tie->offset + tie->length) -
              dist_piece_count_below(piece, tie->offset));
  }
  return size;
}

MlirType dist_port_piece_type(const DistPort *port, const DistFactorPiece *pieces) {
  int64_t shape[DIST_MAX_DIMS];
  for (int dim = 0; dim < port->dim_count; dim++)
    shape[dim] = dist_port_piece_size(port, dim, pieces);
  return dist_tensor_like(port->value, port->dim_count, shape);
}

void dist_narrow_dynamic_sizes(const DistDescription *description, const DistFactorPiece *pieces,
                               int first) {
  const DistPort *result = dist_result_port(description, 0);
  DistCursor at = dist_cursor_before(description->op);
  for (int dim = 0, position = first; dim < result->dim_count; dim++) {
    if (result->shape[dim] != DIST_DYNAMIC)
      continue;
    DistFactorPiece piece = dist_port_piece(result, dim, pieces);
    MlirValue size = mlirOperationGetOperand(description->op, position);
    mlirOperationSetOperand(description->op, position++, dist_build_piece_size(at, piece, size));
  }
}

bool dist_narrow(DistPool *pool, const DistDescription *description,
                 const DistFactorPiece *pieces) {
  bool is_cut = false;
  for (size_t i = 0; i < description->factors.count; i++)
    is_cut |= !dist_piece_is_whole(pieces[i]);
  if (!is_cut)
    return true;
  for (size_t i = description->input_count; i < description->ports.count; i++) {
    const DistPort *port = &description->ports.items[i];
    mlirValueSetType(port->value, dist_port_piece_type(port, pieces));
  }
  const Rule *rule = find_rule(description->op);
  return !rule->narrow || rule->narrow(pool, description, pieces);
}

bool dist_narrow_needs_begin(const DistDescription *description, int factor) {
  DistNarrowRule *narrow = find_rule(description->op)->narrow;
  if (narrow == dist_narrow_structured)
    return dist_structured_needs_begin(description, factor);
  if (narrow == dist_narrow_scatter)
    return dist_scatter_needs_begin(description, factor);
  return narrow == dist_narrow_constant && !dist_constant_is_splat(description->op);
}
