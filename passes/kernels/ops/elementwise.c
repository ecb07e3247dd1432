// Ops on scalars, and the same ops on whole tensors.
#include "passes/kernels/ops/ops.h"

#include <string.h>

static bool define_scalar(DistLowering *lowering, DistExpr *value) {
  return value && dist_fusion_define(lowering, 0, &(DistTensor){.value = value});
}

// Sizes are worked out once, when a call's dims change, and reach kernels as arguments.
static DistExpr *as_size_if_possible(DistExprs *exprs, DistExpr *value) {
  DistSize size;
  bool is_flag = value->type == DIST_I1;
  if ((value->type != DIST_I64 && !is_flag) || !dist_expr_as_size(exprs, value, &size))
    return value;
  DistExpr *integer = dist_expr_size(exprs, size);
  return is_flag ? dist_expr_compare(exprs, LLVMIntNE, integer, dist_expr_size(exprs, 0)) : integer;
}

static bool agree_on_shape(DistLowering *lowering, const DistTensor *operand, DistTensor *result) {
  if (result->dim_count == 0) {
    result->dim_count = operand->dim_count;
    memcpy(result->extents, operand->extents, sizeof result->extents);
  }
  for (size_t dim = 0; dim < operand->dim_count; dim++)
    if (!dist_lowering_require_equal(lowering, result->extents[dim], operand->extents[dim],
                                     "the operands' dims"))
      return false;
  return true;
}

bool dist_lower_elementwise(DistLowering *lowering) {
  size_t count = (size_t)mlirOperationGetNumOperands(lowering->op);
  DistTensor result = {0}, stated, *tensors[DIST_MAX_SCALAR_OPERANDS];
  for (size_t i = 0; i < count; i++) {
    tensors[i] = dist_lowering_operand(lowering, i);
    if (!tensors[i] || !agree_on_shape(lowering, tensors[i], &result))
      return false;
  }
  if (!dist_tensor_of_type(lowering, dist_lower_result_type(lowering), &stated))
    return false;
  if (stated.dim_count != result.dim_count)
    return dist_op_error(lowering->op, "%s must keep its operand's shape",
                         dist_op_name(lowering->op));
  DistExpr *coordinates[DIST_MAX_LOOPS], *operands[DIST_MAX_SCALAR_OPERANDS], *values[2];
  dist_tensor_coordinates(lowering, &result, coordinates);
  for (size_t i = 0; i < count; i++) {
    operands[i] = dist_fusion_read(lowering, tensors[i], coordinates,
                                   tensors[i]->dim_count < result.dim_count);
    if (!operands[i])
      return false;
  }
  if (!dist_scalar_op_apply(lowering, lowering->op, operands, values))
    return false;
  for (size_t i = 0; i < 2 && values[i]; i++) {
    result.value = result.dim_count ? values[i] : as_size_if_possible(&lowering->exprs, values[i]);
    if (!dist_fusion_define(lowering, i, &result))
      return false;
  }
  return true;
}

bool dist_lower_assert(DistLowering *lowering) {
  const DistTensor *condition = dist_lowering_operand(lowering, 0);
  const char *message = dist_assert_message(lowering, lowering->op);
  if (!condition || !message)
    return false;
  DistSize holds;
  if (dist_expr_as_size(&lowering->exprs, condition->value, &holds))
    return dist_builder_require(lowering->builder, holds, message);
  uint32_t failure =
      dist_library_failure(lowering->library, mlirOperationGetLocation(lowering->op), message);
  DistExpr *check = dist_expr_guard(&lowering->exprs, condition->value, failure, condition->value);
  return failure && dist_queue_nest(lowering, &(DistNest){.check = check});
}

bool dist_lower_dim(DistLowering *lowering) {
  const DistTensor *tensor = dist_lowering_operand(lowering, 0);
  const DistTensor *dim = tensor ? dist_lowering_operand(lowering, 1) : NULL;
  return dim &&
         define_scalar(lowering, dist_tensor_dim(lowering, lowering->op, tensor, dim->value));
}

bool dist_lower_argument_dim(DistLowering *lowering) {
  DistSize size = dist_size_of_argument(lowering->sizes,
                                        dist_attr_int_or(dist_op_attr(lowering->op, "argument"), 0),
                                        dist_attr_int_or(dist_op_attr(lowering->op, "dim"), 0));
  return define_scalar(lowering, dist_expr_size(&lowering->exprs, size));
}

bool dist_lower_tensor_rank(DistLowering *lowering) {
  const DistTensor *tensor = dist_lowering_operand(lowering, 0);
  return tensor &&
         define_scalar(lowering, dist_expr_size(&lowering->exprs, (DistSize)tensor->dim_count));
}

bool dist_lower_extract(DistLowering *lowering) {
  DistTensor *table = dist_lowering_operand(lowering, 0);
  if (!table)
    return false;
  DistExpr *indices[DIST_MAX_LOOPS];
  for (size_t dim = 0; dim < table->dim_count; dim++) {
    const DistTensor *index = dist_lowering_operand(lowering, 1 + dim);
    if (!index)
      return false;
    indices[dim] = index->value;
  }
  DistScope scope = {.extents = (DistSize[DIST_MAX_LOOPS]){0}};
  return define_scalar(lowering,
                       dist_scope_look_up(lowering, &scope, lowering->op, table, indices));
}
