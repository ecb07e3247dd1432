#include "passes/to_dense/compute.h"

#include "passes/propagate/build.h"
#include "passes/propagate/check.h"
#include "passes/propagate/equal_sizes.h"
#include "passes/propagate/scalars.h"
#include "passes/propagate/sizes.h"

// ---- Scalars from tensors ----

typedef DIST_VECTOR(MlirOperation) OpList;

static bool has_tensor_result(MlirOperation op) {
  for (intptr_t i = 0; i < mlirOperationGetNumResults(op); i++)
    if (dist_value_is_tensor(mlirOperationGetResult(op, i)))
      return true;
  return false;
}

// The op in `block` that has a use of one of the op's results, itself or in a region; or null.
static MlirOperation first_user(MlirOperation op, MlirBlock block) {
  for (intptr_t i = 0; i < mlirOperationGetNumResults(op); i++) {
    MlirOpOperand use = mlirValueGetFirstUse(mlirOperationGetResult(op, i));
    if (mlirOpOperandIsNull(use))
      continue;
    MlirOperation user = mlirOpOperandGetOwner(use);
    while (!mlirBlockEqual(mlirOperationGetBlock(user), block))
      user = mlirOperationGetParentOperation(user);
    return user;
  }
  return (MlirOperation){0};
}

// Only a rank on no mesh lacks a scalar that is returned, and it returns zero.
static void return_zeros(MlirOperation op, MlirOperation terminator) {
  for (intptr_t i = 0; i < mlirOperationGetNumOperands(terminator); i++) {
    MlirValue value = mlirOperationGetOperand(terminator, i);
    if (mlirOperationEqual(dist_value_owner(value), op))
      mlirOperationSetOperand(
          terminator, i, dist_build_zero(dist_cursor_before(terminator), mlirValueGetType(value)));
  }
}

static bool erase_with_users(DistPool *pool, MlirOperation root) {
  MlirBlock block = mlirOperationGetBlock(root);
  OpList path = {0};
  if (!DIST_PUSH(pool, &path, root))
    return false;
  while (path.count > 0) {
    MlirOperation op = path.items[path.count - 1], user = first_user(op, block);
    if (DIST_IS_NULL(user)) {
      mlirOperationDestroy(op);
      path.count--;
    } else if (dist_op_is(user, "func.return")) {
      return_zeros(op, user);
    } else if (has_tensor_result(user)) {
      return dist_op_error(user,
                           "'%s' needs a scalar that is only on another mesh; run "
                           "--dist-propagate, which sends it",
                           dist_op_name(user));
    } else if (!DIST_PUSH(pool, &path, user)) {
      return false;
    }
  }
  return true;
}

static MlirValue build_argument_dim(DistCursor at, MlirValue argument, int64_t dim) {
  MlirContext context = mlirValueGetContext(argument);
  MlirType type = mlirIndexTypeGet(context);
  DistOpSpec spec = {
      .name = "dist.argument_dim",
      .result_types = &type,
      .result_count = 1,
      .attrs = {{"argument", dist_int_attr(context, mlirBlockArgumentGetArgNumber(argument))},
                {"dim", dist_int_attr(context, dim)}}};
  return mlirOperationGetResult(dist_build(at, &spec), 0);
}

// A dim may be cut, so it becomes its whole size.
static void localize_dim(MlirOperation op, bool is_held) {
  MlirValue tensor = mlirOperationGetOperand(op, 0), size;
  int64_t dim = dist_value_int_or(mlirOperationGetOperand(op, 1), 0);
  int64_t whole = mlirShapedTypeGetDimSize(mlirValueGetType(tensor), dim);
  DistCursor at = dist_cursor_before(op);
  if (whole != DIST_DYNAMIC)
    size = dist_build_index(at, whole);
  else if (!is_held || dist_value_cuts_dynamic(tensor, dim))
    size = build_argument_dim(at, tensor, dim);
  else
    return;
  dist_op_replace(op, &size);
}

// ---- Tensors ----

// In a uniform sum or product, only the first rank's term is not the identity. Of other kinds,
// equal terms give the value.
static bool counts_first_only(DistAxisUse use) {
  return use.mode == DIST_AXIS_PASS && use.set->ports == 0 &&
         (use.kind == DIST_REDUCE_SUM || use.kind == DIST_REDUCE_PROD);
}

static bool holds_identity(const DistSplit *split, int64_t position, int64_t *out_identity) {
  int64_t coordinates[DIST_MAX_AXES];
  dist_mesh_coordinates(&split->mesh, position, coordinates);
  for (int axis = 0; axis < split->mesh.axis_count; axis++) {
    DistAxisUse use = split->axes[axis];
    if (counts_first_only(use) && coordinates[axis] > 0) {
      *out_identity = use.kind == DIST_REDUCE_PROD;
      return true;
    }
  }
  return false;
}

static void fill_with(MlirOperation op, int64_t value) {
  MlirValue result = mlirOperationGetResult(op, 0);
  if (dist_op_is(op, "arith.constant")) {
    MlirAttribute element = dist_number_attr(dist_element_of(result), value);
    dist_op_set_attr(op, "value", mlirDenseElementsAttrSplatGet(mlirValueGetType(result), element));
  } else if (dist_op_is(op, "linalg.fill") || dist_op_is(op, "tensor.splat")) {
    MlirAttribute element =
        dist_number_attr(mlirValueGetType(mlirOperationGetOperand(op, 0)), value);
    mlirOperationSetOperand(op, 0, dist_build_constant(dist_cursor_before(op), element));
  }
}

// The rank's piece of a `?` factor.
typedef struct Chunker {
  DistPieceFormula formula;
  const DistMap *sizes;
  DistWays ways;
  int64_t number;
} Chunker;

static MlirValue chunk_size(const DistPieceFormula *formula, DistCursor at, MlirValue whole) {
  const Chunker *chunker = (const Chunker *)formula;
  return dist_build_chunk(at, whole, &chunker->ways, chunker->number).size;
}

static MlirValue chunk_begin(const DistPieceFormula *formula, DistCursor at, const DistPort *port,
                             int dim) {
  const Chunker *chunker = (const Chunker *)formula;
  MlirValue whole = dist_found_size(chunker->sizes, port->value, dim);
  return dist_build_chunk(at, whole, &chunker->ways, chunker->number).begin;
}

// A table's piece has the rows that the loop's reads only if the two are equally long.
static bool check_lengths(const DistMap *sizes, const DistDescription *description, int factor) {
  MlirValue first = {0};
  for (int i = 0; i < description->input_count; i++) {
    const DistPort *port = &description->ports.items[i];
    int dim = dist_port_dim(port, factor);
    MlirValue size = dim < 0 ? first : dist_found_size(sizes, port->value, dim);
    if (dim >= 0 && DIST_IS_NULL(size))
      return dist_op_error(description->op,
                           "the whole size of a `?` dim that '%s' takes a piece of follows from no "
                           "argument; give that dim a size",
                           dist_op_name(description->op));
    first = DIST_IS_NULL(first) ? size : first;
    if (dist_op_is(port->owner, "tensor.extract") && !dist_sizes_are_equal(first, size) && dim >= 0)
      dist_build_lookup_check(dist_cursor_before(description->op), first, size);
  }
  return true;
}

static bool cut_dynamic_factors(const DistMap *sizes, const DistDescription *description,
                                const DistSplit *split, int64_t rank, DistFactorPiece *pieces) {
  for (int axis = 0; axis < split->mesh.axis_count; axis++) {
    int factor = split->axes[axis].factor;
    if (split->axes[axis].mode != DIST_AXIS_CUT || pieces[factor].formula ||
        description->factors.items[factor].size != DIST_DYNAMIC)
      continue;
    DistLayout cuts = dist_split_factor_layout(split, factor);
    Chunker chunker = {{chunk_size, chunk_begin},
                       sizes,
                       dist_layout_ways_of(&cuts, 0),
                       dist_layout_piece_number(&cuts, 0, rank)};
    pieces[factor].formula = dist_pool_copy(description->pool, &chunker, 1, sizeof chunker);
    if (!pieces[factor].formula || !check_lengths(sizes, description, factor))
      return false;
  }
  return true;
}

static bool localize(DistPool *pool, const DistMap *sizes, MlirOperation op, int64_t rank) {
  DistSplit split;
  const DistDescription *description = dist_split_require(pool, op, &split);
  if (!description || description->ports.count == 0)
    return description != NULL;
  int64_t position = dist_mesh_position(&split.mesh, rank), identity = 0;
  if (dist_op_is_plain_dim(op) && dist_dim_is_known_everywhere(op)) {
    localize_dim(op, position >= 0);
    return true;
  }
  if (position < 0)
    return erase_with_users(pool, op);
  DistFactorPiece *pieces = DIST_NEW(pool, DistFactorPiece, description->factors.count);
  if (!pieces || !dist_split_pieces(description, &split, position, pieces) ||
      !cut_dynamic_factors(sizes, description, &split, rank, pieces))
    return false;
  if (holds_identity(&split, position, &identity))
    fill_with(op, identity);
  dist_op_set_attr(op, DIST_ATTR_LAYOUTS, (MlirAttribute){0});
  return dist_narrow(pool, description, pieces);
}

// A description is needed for one op only, so it does not stay in the pass's pool.
bool dist_compute_localize(DistPool *pool, const DistMap *sizes, MlirOperation op, int64_t rank) {
  DistPool scratch = {0};
  bool done = localize(&scratch, sizes, op, rank);
  pool->exhausted |= scratch.exhausted;
  dist_pool_release(&scratch);
  return done;
}

static DistPositionUse position_use(const DistDescription *description, const DistSplit *split) {
  DistPositionUse use = {
      .mesh = dist_layout_attr_mesh(dist_value_layout(description->ports.items[0].value))};
  for (int axis = 0; axis < split->mesh.axis_count; axis++) {
    DistAxisUse along = split->axes[axis];
    if (along.mode == DIST_AXIS_CUT && dist_narrow_needs_begin(description, along.factor))
      use.exactly |= 1U << axis;
    use.if_first |= (DistAxes)counts_first_only(along) << axis;
  }
  // Under a shard's options, pieces of one length may still differ inside.
  for (size_t port = 0; port < description->ports.count; port++) {
    DistLayout layout =
        dist_layout_from_attr(dist_value_layout(description->ports.items[port].value));
    for (int axis = 0; axis < layout.mesh.axis_count; axis++)
      use.exactly |= (DistAxes)(layout.placements[axis].options != NULL) << axis;
  }
  return use;
}

bool dist_compute_position_use(DistPool *pool, MlirOperation op, DistPositionUse *out_use) {
  DistPool scratch = {0};
  DistSplit split;
  const DistDescription *description = dist_split_require(&scratch, op, &split);
  *out_use = description && description->ports.count ? position_use(description, &split)
                                                     : (DistPositionUse){0};
  pool->exhausted |= scratch.exhausted;
  dist_pool_release(&scratch);
  return description != NULL;
}
