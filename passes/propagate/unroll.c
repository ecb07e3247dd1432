// Unrolls scf.for, so that each iteration gets layouts and transfers of its own. One sweep in
// program order folds integer arithmetic as it goes: an inner loop's bounds and a slice's offsets
// are then constants by the time that they are reached.
#include "passes/propagate/build.h"
#include "passes/propagate/prepare.h"

#include <inttypes.h>

typedef struct Unroller {
  DistPool *pool;
  uint64_t op_count; // that loops have expanded to
} Unroller;

static bool is_integer(MlirType type) {
  return mlirTypeIsAIndex(type) || (mlirTypeIsAInteger(type) && mlirIntegerTypeIsSignless(type) &&
                                    mlirIntegerTypeGetWidth(type) <= 64);
}

// Exporters keep a loop's counter in a tensor of rank 0.
static bool is_one_integer(MlirValue value) {
  MlirType type = mlirValueGetType(value);
  if (mlirTypeIsARankedTensor(type) && mlirShapedTypeGetRank(type) == 0)
    type = mlirShapedTypeGetElementType(type);
  return is_integer(type);
}

static void replace_by_constant(MlirOperation op, MlirAttribute value) {
  MlirValue constant = dist_build_constant(dist_cursor_before(op), value);
  dist_op_replace(op, &constant);
}

// ---- Folding ----

static bool is_generic_on_integers(MlirOperation op) {
  bool fits = dist_op_is(op, "linalg.generic") && mlirOperationGetNumResults(op) == 1;
  for (intptr_t i = 0; fits && i < mlirOperationGetNumOperands(op); i++)
    fits = is_one_integer(mlirOperationGetOperand(op, i));
  return fits;
}

static void hand_constants_to_body(MlirOperation generic) {
  MlirBlock body = dist_op_body(generic);
  for (intptr_t i = 0; i < mlirOperationGetNumOperands(generic); i++) {
    MlirAttribute value = dist_value_constant(mlirOperationGetOperand(generic, i));
    if (DIST_IS_NULL(value) || !mlirAttributeIsADenseElements(value))
      continue;
    DistCursor at = dist_cursor_before(mlirBlockGetFirstOperation(body));
    mlirValueReplaceAllUsesOfWith(
        mlirBlockGetArgument(body, i),
        dist_build_constant(at, mlirDenseElementsAttrGetSplatValue(value)));
  }
}

static void fold_generic(MlirOperation generic) {
  MlirOperation yield = mlirBlockGetTerminator(dist_op_body(generic));
  MlirAttribute value = dist_value_constant(mlirOperationGetOperand(yield, 0));
  MlirType type = mlirValueGetType(mlirOperationGetResult(generic, 0));
  if (!DIST_IS_NULL(value) && dist_op_is_pure(generic))
    replace_by_constant(generic, mlirDenseElementsAttrSplatGet(type, value));
}

// Propagation can cut only a slice whose offsets and strides are static. Its sizes are in its type.
static bool fold_slice(DistPool *pool, MlirOperation slice, int tensors) {
  static const char *const lists[] = {"static_offsets", "static_sizes", "static_strides"};
  MlirContext context = mlirOperationGetContext(slice);
  MlirValue *operands = dist_op_operands(pool, slice);
  int32_t segments[5] = {1, tensors - 1};
  size_t read = tensors, kept = tensors, count = 0;
  const int64_t *sizes = dist_ints_attr_values(dist_op_attr(slice, lists[1]), &count);
  for (int list = 0; list < 3; list++) {
    const int64_t *old = dist_ints_attr_values(dist_op_attr(slice, lists[list]), &count);
    int64_t *values = dist_pool_copy(pool, old, count, sizeof *old);
    if (!operands || !values)
      return false;
    for (size_t dim = 0; dim < count; dim++) {
      if (values[dim] != DIST_DYNAMIC)
        continue;
      MlirValue operand = operands[read++];
      if (list != 1 && sizes[dim] > 0)
        values[dim] = dist_value_int_or(operand, DIST_DYNAMIC);
      if (values[dim] == DIST_DYNAMIC) {
        operands[kept++] = operand;
        segments[tensors + list]++;
      }
    }
    dist_op_set_attr(slice, lists[list], dist_ints_attr(context, values, count));
  }
  mlirOperationSetOperands(slice, (intptr_t)kept, operands);
  dist_op_set_attr(slice, "operandSegmentSizes",
                   mlirDenseI32ArrayGet(context, tensors + 3, segments));
  return read == kept || mlirOperationVerify(slice); // which reports one that is out of range
}

static bool fold(DistPool *pool, MlirOperation op) {
  if (dist_op_is(op, "tensor.extract_slice") || dist_op_is(op, "tensor.insert_slice"))
    return fold_slice(pool, op, 1 + dist_op_is(op, "tensor.insert_slice"));
  if (is_generic_on_integers(op)) {
    fold_generic(op);
  } else if (mlirOperationGetNumResults(op) == 1 && !dist_op_is(op, "arith.constant") &&
             is_one_integer(mlirOperationGetResult(op, 0))) {
    MlirAttribute value = dist_op_fold(op);
    if (!DIST_IS_NULL(value) &&
        (mlirAttributeIsAInteger(value) || mlirAttributeIsADenseIntElements(value)))
      replace_by_constant(op, value);
  }
  return true;
}

// ---- Loops ----

enum { LOWER, UPPER, STEP, FIRST_CARRIED };

static bool count_trips(MlirOperation loop, int64_t *out_bounds, uint64_t *out_trips) {
  static const char *const names[] = {"lower bound", "upper bound", "step"};
  MlirType type = mlirValueGetType(mlirOperationGetOperand(loop, LOWER));
  bool is_unsigned = !DIST_IS_NULL(dist_op_attr(loop, "unsignedCmp"));
  for (int i = LOWER; i <= STEP; i++) {
    MlirAttribute value = dist_value_constant(mlirOperationGetOperand(loop, i));
    if (DIST_IS_NULL(value) || !is_integer(type))
      return dist_op_error(loop,
                           "cannot compile scf.for, as its %s is not a constant; loops are "
                           "unrolled, so fix the trip count and mask the iterations with select",
                           names[i]);
    out_bounds[i] =
        is_unsigned ? (int64_t)mlirIntegerAttrGetValueUInt(value) : dist_attr_int_or(value, 0);
  }
  if (is_unsigned ? out_bounds[STEP] == 0 : out_bounds[STEP] <= 0)
    return dist_op_error(loop, "the step of scf.for is %" PRId64 ", but must be positive",
                         out_bounds[STEP]);
  uint64_t lower = out_bounds[LOWER], upper = out_bounds[UPPER];
  bool runs = is_unsigned ? lower < upper : out_bounds[LOWER] < out_bounds[UPPER];
  *out_trips = runs ? (upper - lower - 1) / (uint64_t)out_bounds[STEP] + 1 : 0;
  return true;
}

// A pin on a carried value is meant for every iteration, and not to hand over the first one's.
static void keep_layout_of_argument(MlirValue carried, MlirValue first) {
  if (!mlirValueIsABlockArgument(first) || DIST_IS_NULL(dist_value_layout(first)))
    return;
  for (MlirOpOperand use = mlirValueGetFirstUse(carried); !mlirOpOperandIsNull(use);) {
    MlirOperation pin = mlirOpOperandGetOwner(use);
    use = mlirOpOperandGetNextUse(use);
    if (dist_op_kind(pin) != DIST_OP_SHARD_TENSOR)
      continue;
    MlirValue moved =
        dist_build_reshard(dist_cursor_before(pin), first, dist_op_attr(pin, "layout"));
    dist_op_replace(pin, &moved);
  }
}

static void add_iteration(MlirOperation loop, int64_t position, MlirValue *carried) {
  MlirOperation clone = mlirOperationClone(loop);
  MlirBlock body = dist_op_body(clone);
  MlirValue counter = mlirBlockGetArgument(body, 0);
  MlirAttribute number = mlirIntegerAttrGet(mlirValueGetType(counter), position);
  mlirValueReplaceAllUsesOfWith(counter, dist_build_constant(dist_cursor_before(loop), number));
  intptr_t count = mlirOperationGetNumResults(loop);
  for (intptr_t i = 0; i < count; i++) {
    keep_layout_of_argument(mlirBlockGetArgument(body, 1 + i), carried[i]);
    mlirValueReplaceAllUsesOfWith(mlirBlockGetArgument(body, 1 + i), carried[i]);
  }
  MlirOperation yield = mlirBlockGetTerminator(body);
  DIST_FOR_EACH_OP(op, body) {
    if (!mlirOperationEqual(op, yield))
      mlirOperationMoveBefore(op, loop);
  }
  for (intptr_t i = 0; i < count; i++)
    carried[i] = mlirOperationGetOperand(yield, i);
  mlirOperationDestroy(clone);
}

static bool unroll(Unroller *unroller, MlirOperation loop) {
  int64_t bounds[FIRST_CARRIED] = {0};
  uint64_t trips = 0, size = dist_op_count(loop);
  MlirValue *operands = dist_op_operands(unroller->pool, loop);
  if (!operands || !count_trips(loop, bounds, &trips))
    return false;
  if (trips > (DIST_MAX_EXPANDED_OPS - unroller->op_count) / size)
    return dist_op_error(loop,
                         "with these %" PRIu64 " iterations, loops unroll to more than %d ops; "
                         "run the program once for each part of the outermost loop",
                         trips, DIST_MAX_EXPANDED_OPS);
  unroller->op_count += trips * size;
  for (uint64_t trip = 0; trip < trips; trip++)
    add_iteration(loop, (int64_t)(bounds[LOWER] + trip * bounds[STEP]), operands + FIRST_CARRIED);
  dist_op_replace(loop, operands + FIRST_CARRIED);
  return true;
}

// The regions of these two dialects' ops hold the work for one element.
static bool has_scalar_body(MlirOperation op) {
  return dist_op_in_dialect(op, "linalg") || dist_op_in_dialect(op, "tensor");
}

static bool sweep(Unroller *unroller, MlirBlock block) {
  MlirOperation op = mlirBlockGetFirstOperation(block);
  while (!DIST_IS_NULL(op)) {
    MlirOperation previous = dist_op_previous(op), next = mlirOperationGetNextInBlock(op);
    if (dist_op_is(op, "scf.for")) {
      if (!unroll(unroller, op))
        return false;
      op = DIST_IS_NULL(previous) ? mlirBlockGetFirstOperation(block)
                                  : mlirOperationGetNextInBlock(previous);
      continue;
    }
    if (is_generic_on_integers(op))
      hand_constants_to_body(op);
    bool has_body = has_scalar_body(op) && !DIST_IS_NULL(dist_op_body(op));
    if ((has_body && !sweep(unroller, dist_op_body(op))) || !fold(unroller->pool, op))
      return false;
    op = next;
  }
  return true;
}

static bool note_control_flow(MlirOperation op, void *has_loops) {
  if (dist_op_is(op, "scf.for"))
    return *(bool *)has_loops = true;
  if (!dist_op_in_dialect(op, "scf") && !dist_op_in_dialect(op, "affine"))
    return true;
  return mlirOperationGetNumRegions(op) == 0 ||
         dist_op_error(op,
                       "cannot compile %s; the only control flow is scf.for with constant bounds, "
                       "so %s",
                       dist_op_name(op),
                       dist_op_is(op, "scf.if") || dist_op_is(op, "scf.index_switch")
                           ? "compute each branch and choose with arith.select"
                           : "write it as one, or as a linalg.generic");
}

bool dist_unroll_loops(DistPool *pool, MlirOperation function) {
  bool has_loops = false;
  if (!dist_walk(function, note_control_flow, &has_loops))
    return false;
  if (!has_loops)
    return true;
  if (!sweep(&(Unroller){pool, 0}, dist_op_body(function)))
    return false;
  dist_erase_dead_ops(dist_op_body(function));
  return true;
}
