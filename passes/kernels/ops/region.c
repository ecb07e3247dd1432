// The code in a region: scalar ops, asserts, and look-ups in tensors from outside it.
#include "passes/kernels/ops/scalar.h"
#include "passes/propagate/build.h"

#include <inttypes.h>

const char *dist_assert_message(DistLowering *lowering, MlirOperation op) {
  MlirStringRef text = mlirStringAttrGetValue(dist_op_attr(op, "msg"));
  return dist_pool_format(&lowering->pool, "assertion failed: %s",
                          dist_string_text(&lowering->pool, text));
}

// An error calls the dim's size `stated`.
static DistExpr *bound_index(DistLowering *lowering, const DistScope *scope, MlirOperation op,
                             DistExpr *index, DistSize bound, DistSize stated) {
  DistExprs *exprs = &lowering->exprs;
  DistAffine affine;
  bool is_affine = dist_expr_as_affine(exprs, index, scope->extents, &affine);
  DistSize within = is_affine ? dist_affine_within(lowering->sizes, &affine, scope->extents,
                                                   scope->loop_count, bound)
                              : 0;
  if (within == 1)
    return dist_expr_index(exprs, &affine);
  const char *message =
      dist_size_is_constant(stated)
          ? dist_pool_format(&lowering->pool,
                             "an index of %s is out of range for a dim of %" PRId64,
                             dist_op_name(op), stated)
          : dist_pool_format(&lowering->pool, "an index of %s is out of range", dist_op_name(op));
  if (!message)
    return NULL;
  if (is_affine) {
    dist_builder_locate(lowering->builder, dist_op_location(op));
    bool required = dist_builder_require(lowering->builder, within, message);
    dist_builder_locate(lowering->builder, dist_op_location(lowering->op));
    return required ? dist_expr_index(exprs, &affine) : NULL;
  }
  uint32_t failure = dist_library_failure(lowering->library, mlirOperationGetLocation(op), message);
  DistExpr *in_range = dist_expr_compare(exprs, LLVMIntULT, index, dist_expr_size(exprs, bound));
  return failure ? dist_expr_guard(exprs, in_range, failure, index) : NULL;
}

DistExpr *dist_scope_bound(DistLowering *lowering, const DistScope *scope, MlirOperation op,
                           DistExpr *index, DistSize bound) {
  return bound_index(lowering, scope, op, index, bound, bound);
}

// The size that the user knows: of the whole table, where this rank holds a piece.
static DistSize whole_extent(MlirOperation op, const DistTensor *table, size_t dim) {
  MlirAttribute shape = dist_op_attr(op, DIST_ATTR_WHOLE_SHAPE);
  size_t dim_count = 0;
  const int64_t *sizes = !DIST_IS_NULL(shape) && mlirAttributeIsADenseI64Array(shape)
                             ? dist_ints_attr_values(shape, &dim_count)
                             : NULL;
  return dim < dim_count && sizes[dim] >= 0 ? sizes[dim] : table->extents[dim];
}

DistExpr *dist_keep_bounds(DistLowering *lowering, const DistTensor *table,
                           DistExpr *const *coordinates, DistExpr *value) {
  for (size_t dim = 0; value && dim < table->dim_count; dim++) {
    const DistExpr *check = coordinates[dim];
    if (check->kind == DIST_EXPR_GUARD && !(table->value->loops >> dim & 1))
      value = dist_expr_guard(&lowering->exprs, check->operands[0], (uint32_t)check->value, value);
  }
  return value;
}

DistExpr *dist_scope_look_up(DistLowering *lowering, const DistScope *scope, MlirOperation op,
                             DistTensor *table, DistExpr *const *indices) {
  DistExpr *coordinates[DIST_MAX_LOOPS];
  for (size_t dim = 0; dim < table->dim_count; dim++) {
    coordinates[dim] = bound_index(lowering, scope, op, indices[dim], table->extents[dim],
                                   whole_extent(op, table, dim));
    if (!coordinates[dim])
      return NULL;
  }
  if (table->dim_count == 1 && table->elements && coordinates[0]->kind == DIST_EXPR_CONSTANT &&
      (uint64_t)coordinates[0]->value < (uint64_t)table->extents[0])
    return table->elements[coordinates[0]->value];
  DistExpr *element = dist_fusion_read(lowering, table, coordinates, scope->loop_count > 0);
  element = dist_keep_bounds(lowering, table, coordinates, element);
  return element && dist_scalar_check_depth(op, element) ? element : NULL;
}

DistExpr *dist_tensor_dim(DistLowering *lowering, MlirOperation op, const DistTensor *tensor,
                          const DistExpr *dim) {
  DistSize number;
  if (dist_expr_as_size(&lowering->exprs, dim, &number) && (uint64_t)number < tensor->dim_count)
    return dist_expr_size(&lowering->exprs, tensor->extents[number]);
  dist_op_error(op, "tensor.dim needs a constant dim below the tensor's rank, %zu",
                tensor->dim_count);
  return NULL;
}

static bool bind(DistLowering *lowering, MlirValue value, DistExpr *expr) {
  return expr && dist_map_put(&lowering->pool, &lowering->scalars, &value, sizeof value, expr);
}

static bool refuse(MlirOperation op) {
  return dist_op_error(op,
                       "cannot compile %s inside a region, which may hold arith, math and affine "
                       "ops on scalars, linalg.index, tensor.extract, tensor.dim and cf.assert",
                       dist_op_name(op));
}

static DistExpr *scalar_operand(DistLowering *lowering, MlirOperation op, intptr_t index) {
  MlirValue value = mlirOperationGetOperand(op, index);
  DistExpr *expr = dist_map_get(&lowering->scalars, &value, sizeof value);
  if (expr)
    return expr;
  if (dist_value_is_tensor(value)) {
    refuse(op);
    return NULL;
  }
  DistTensor *captured = dist_lowering_tensor(lowering, value);
  return captured ? dist_fusion_read(lowering, captured, NULL, true) : NULL;
}

static bool scalar_operands(DistLowering *lowering, MlirOperation op, intptr_t first,
                            DistExpr **out_operands) {
  for (intptr_t index = first; index < mlirOperationGetNumOperands(op); index++) {
    out_operands[index - first] = scalar_operand(lowering, op, index);
    if (!out_operands[index - first])
      return false;
  }
  return true;
}

static bool evaluate_assert(DistLowering *lowering, DistScope *scope, MlirOperation op) {
  DistExprs *exprs = &lowering->exprs;
  DistExpr *condition = scalar_operand(lowering, op, 0);
  const char *message = dist_assert_message(lowering, op);
  if (!condition || !message)
    return false;
  uint32_t failure = dist_library_failure(lowering->library, mlirOperationGetLocation(op), message);
  DistExpr *check = dist_expr_guard(exprs, condition, failure, condition);
  scope->check = scope->check ? dist_expr_binary(exprs, LLVMAnd, scope->check, check) : check;
  return failure && dist_scalar_check_depth(op, scope->check);
}

static DistExpr *evaluate_tensor_access(DistLowering *lowering, const DistScope *scope,
                                        MlirOperation op) {
  DistExpr *indices[DIST_MAX_LOOPS] = {0};
  DistTensor *tensor = dist_lowering_tensor(lowering, mlirOperationGetOperand(op, 0));
  if (!tensor || !scalar_operands(lowering, op, 1, indices))
    return NULL;
  return dist_op_is(op, "tensor.dim") ? dist_tensor_dim(lowering, op, tensor, indices[0])
                                      : dist_scope_look_up(lowering, scope, op, tensor, indices);
}

static bool evaluate(DistLowering *lowering, DistScope *scope, MlirOperation op) {
  if (dist_op_is(op, "cf.assert"))
    return evaluate_assert(lowering, scope, op);
  if (mlirOperationGetNumResults(op) == 0 || dist_value_is_tensor(mlirOperationGetResult(op, 0)))
    return refuse(op);
  MlirValue result = mlirOperationGetResult(op, 0);
  if (dist_op_is(op, "linalg.index") && scope->indices)
    return bind(lowering, result, scope->indices[dist_attr_int_or(dist_op_attr(op, "dim"), 0)]);
  if (dist_op_is(op, "tensor.extract") || dist_op_is(op, "tensor.dim"))
    return bind(lowering, result, evaluate_tensor_access(lowering, scope, op));
  DistElementType type;
  if (dist_op_is(op, "arith.constant"))
    return dist_lowering_scalar(lowering, mlirValueGetType(result), &type) &&
           bind(lowering, result, dist_scalar_constant(lowering, dist_op_attr(op, "value"), type));
  if (!dist_scalar_op_is_known(op))
    return refuse(op);
  DistExpr *operands[DIST_MAX_SCALAR_OPERANDS], *results[2];
  return scalar_operands(lowering, op, 0, operands) &&
         dist_scalar_op_apply(lowering, op, operands, results) &&
         bind(lowering, result, results[0]) &&
         (!results[1] || bind(lowering, mlirOperationGetResult(op, 1), results[1]));
}

bool dist_scope_evaluate(DistLowering *lowering, DistScope *scope, MlirBlock block,
                         DistExpr *const *arguments, DistExpr **out_yielded) {
  for (intptr_t index = 0; index < mlirBlockGetNumArguments(block); index++)
    if (arguments[index] && !bind(lowering, mlirBlockGetArgument(block, index), arguments[index]))
      return false;
  MlirOperation terminator = mlirBlockGetTerminator(block);
  DIST_FOR_EACH_OP(op, block) {
    if (!mlirOperationEqual(op, terminator) && !evaluate(lowering, scope, op))
      return false;
  }
  return scalar_operands(lowering, terminator, 0, out_yielded);
}
