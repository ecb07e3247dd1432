#include "passes/propagate/layout_check.h"

#include "passes/propagate/check.h"
#include "passes/views/ops.h"

#include <inttypes.h>

#define REMEDY "run --dist-propagate first"

static const char *side_name(DistSide side) {
  return side == DIST_ARGUMENT ? "argument" : "result";
}

static const char *function_name(MlirOperation function) {
  return mlirStringAttrGetValue(dist_op_attr(function, "sym_name")).data;
}

// Scalars and shape tensors exist on every rank, with no layout.
static bool needs_layout(MlirType type) {
  DistShape shape;
  return dist_shape_from_type(type, &shape);
}

// Checks a value that `op` passes to, or takes from, one of a function's arguments or results.
static bool check_port(DistPool *pool, MlirOperation op, MlirValue value, MlirOperation function,
                       DistSide side, size_t index) {
  if (!needs_layout(mlirValueGetType(value)))
    return true;
  MlirAttribute declared = dist_function_attr(function, side, index, DIST_ATTR_LAYOUT);
  MlirAttribute actual = dist_value_layout(value);
  if (DIST_IS_NULL(declared) || DIST_IS_NULL(actual))
    return dist_op_error(op, "%s %zu of @%s has no layout; " REMEDY, side_name(side), index,
                         function_name(function));
  return dist_layout_attr_equivalent(declared, actual, mlirValueGetType(value)) ||
         dist_op_error(op, "%s %zu of @%s has the layout %s, but here it is %s; " REMEDY,
                       side_name(side), index, function_name(function),
                       dist_attr_text(pool, declared), dist_attr_text(pool, actual));
}

static bool check_operands(DistPool *pool, MlirOperation op, MlirOperation function,
                           DistSide side) {
  for (intptr_t i = 0; i < mlirOperationGetNumOperands(op); i++)
    if (!check_port(pool, op, mlirOperationGetOperand(op, i), function, side, i))
      return false;
  return true;
}

static bool check_call(DistPool *pool, MlirOperation call, MlirOperation callee) {
  for (intptr_t i = 0; i < mlirOperationGetNumResults(call); i++)
    if (!check_port(pool, call, mlirOperationGetResult(call, i), callee, DIST_RESULT, i))
      return false;
  return check_operands(pool, call, callee, DIST_ARGUMENT);
}

static bool check_dist_op(MlirOperation op) {
  for (intptr_t i = 0; i < mlirOperationGetNumOperands(op); i++) {
    MlirValue operand = mlirOperationGetOperand(op, i);
    if (DIST_IS_NULL(dist_value_layout(operand)) &&
        !(dist_op_is_reshard(op) && dist_op_is_folded_view(dist_value_owner(operand))))
      return dist_op_error(op, "operand %td of %s has no layout; " REMEDY, i, dist_op_name(op));
  }
  if (dist_op_is_transfer(op) && mlirOperationGetNumResults(op) > 0 &&
      DIST_IS_NULL(dist_op_attr(op, "layouts")))
    return dist_op_error(op,
                         "%s has no layouts, but the module's types are still global; add "
                         "`to` and a layout for each result",
                         dist_op_name(op));
  return true;
}

// A description is needed for one op only, so it does not stay in the pass's pool.
static bool check_compute(DistPool *pool, MlirOperation op) {
  DistPool scratch = {0};
  bool fits = dist_split_require(&scratch, op, &(DistSplit){0}) != NULL;
  pool->exhausted |= scratch.exhausted;
  dist_pool_release(&scratch);
  return fits;
}

static bool check_updates(DistPool *pool, MlirOperation function) {
  for (size_t i = 0; i < dist_function_count(function, DIST_RESULT); i++) {
    int64_t argument =
        dist_attr_int_or(dist_function_attr(function, DIST_RESULT, i, DIST_ATTR_UPDATES), -1);
    MlirAttribute next = dist_function_attr(function, DIST_RESULT, i, DIST_ATTR_LAYOUT);
    if (argument < 0 || DIST_IS_NULL(next))
      continue;
    MlirAttribute now = dist_function_attr(function, DIST_ARGUMENT, argument, DIST_ATTR_LAYOUT);
    if (!DIST_IS_NULL(now) &&
        !dist_layout_attr_equivalent(now, next, dist_function_port_type(function, DIST_RESULT, i)))
      return dist_op_error(function,
                           "result %zu updates argument %" PRId64
                           ", so it needs that argument's layout, %s, but it has %s",
                           i, argument, dist_attr_text(pool, now), dist_attr_text(pool, next));
  }
  return true;
}

static bool check_op(DistPool *pool, MlirSymbolTable symbols, MlirOperation function,
                     MlirOperation op) {
  if (dist_op_is(op, "func.return"))
    return check_operands(pool, op, function, DIST_RESULT);
  if (dist_op_is(op, "func.call"))
    return check_call(pool, op, dist_call_target(symbols, op));
  if (dist_op_is_folded_view(op))
    return DIST_IS_NULL(dist_op_attr(op, DIST_ATTR_LAYOUTS)) ||
           dist_op_error(op, "an op with dist.view is never stored, so it takes no dist.layouts");
  return dist_op_kind(op) == DIST_OP_FOREIGN ? check_compute(pool, op) : check_dist_op(op);
}

static bool check_function(DistPool *pool, MlirSymbolTable symbols, MlirOperation function) {
  MlirBlock body = dist_op_body(function);
  if (!DIST_IS_NULL(mlirBlockGetNextInRegion(body)) ||
      !dist_op_is(mlirBlockGetTerminator(body), "func.return"))
    return dist_op_error(function,
                         "@%s has branches, but only straight-line code can be distributed",
                         function_name(function));
  DIST_FOR_EACH_OP(op, body) {
    if (!check_op(pool, symbols, function, op))
      return false;
  }
  for (intptr_t i = 0; i < mlirBlockGetNumArguments(body); i++)
    if (!check_port(pool, function, mlirBlockGetArgument(body, i), function, DIST_ARGUMENT, i))
      return false;
  return check_updates(pool, function);
}

static bool check_placement(MlirOperation op, void *module) {
  if (dist_op_kind(op) == DIST_OP_FOREIGN)
    return true;
  MlirOperation parent = mlirOperationGetParentOperation(op);
  if (dist_op_is_function(parent) &&
      mlirOperationEqual(mlirOperationGetParentOperation(parent), *(MlirOperation *)module))
    return true;
  return dist_op_error(op, "%s must be directly in a function of the top module", dist_op_name(op));
}

bool dist_check_layouts(DistPool *pool, MlirOperation module) {
  MlirSymbolTable symbols = mlirSymbolTableCreate(module);
  bool valid = dist_walk(module, check_placement, &module);
  DIST_FOR_EACH_OP(function, dist_op_body(module)) {
    if (valid && dist_op_is_function(function))
      valid = check_function(pool, symbols, function);
  }
  mlirSymbolTableDestroy(symbols);
  return valid;
}

bool dist_check_same_rank(MlirOperation module, int64_t rank) {
  int64_t lowered_for = dist_module_rank(module);
  return lowered_for < 0 || lowered_for == rank ||
         dist_op_error(module,
                       "the module is already lowered for rank %" PRId64 ", not rank %" PRId64
                       "; start from the original program",
                       lowered_for, rank);
}

bool dist_op_hands_over_argument(MlirOperation op) {
  if (dist_op_kind(op) != DIST_OP_SHARD_TENSOR)
    return false;
  MlirValue input = mlirOperationGetOperand(op, 0);
  return mlirValueIsABlockArgument(input) &&
         mlirAttributeEqual(dist_value_layout(input), dist_op_attr(op, "layout"));
}
