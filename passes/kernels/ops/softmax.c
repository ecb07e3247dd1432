#include "passes/kernels/ops/ops.h"

#include "passes/kernels/expr/math.h"
#include "passes/kernels/reduction.h"

#include <math.h>
#include <string.h>

// Reduces over one dim of `tensor`. `step` combines carried value 0 with an element. The result is
// the reduced tensor, broadcast back over that dim.
static DistExpr *reduce(DistLowering *lowering, const DistTensor *tensor, size_t axis,
                        DistExpr *step, double initial) {
  DistExprs *exprs = &lowering->exprs;
  DistTensor reduced = *tensor;
  reduced.extents[axis] = 1;
  DistExpr *place = dist_tensor_allocate(lowering, &reduced, step->type, NULL);
  if (!place)
    return NULL;
  DistNest nest = {.loop_count = (uint32_t)tensor->dim_count + 1,
                   .parallel_count = (uint32_t)tensor->dim_count,
                   .output_count = 1,
                   .places = {place},
                   .initials = {dist_expr_float(exprs, step->type, initial)}};
  memcpy(nest.extents, reduced.extents, sizeof nest.extents);
  nest.extents[tensor->dim_count] = tensor->extents[axis];
  DistExpr *coordinates[DIST_MAX_LOOPS];
  dist_tensor_coordinates(lowering, tensor, coordinates);
  coordinates[axis] = dist_expr_loop(exprs, tensor->dim_count);
  nest.values[0] = dist_expr_substitute(exprs, step, coordinates);
  return dist_launch_reduction(lowering, &nest) ? place : NULL;
}

bool dist_lower_softmax(DistLowering *lowering) {
  DistExprs *exprs = &lowering->exprs;
  DistTensor *input = dist_lowering_operand(lowering, 0);
  DistElementType type;
  if (!input || !dist_lowering_scalar(lowering, dist_lower_result_type(lowering), &type))
    return false;
  if (!dist_element_is_float(input->value->type) || !dist_element_is_float(type))
    return dist_op_error(lowering->op, "linalg.softmax needs tensors of floats");
  size_t axis = (size_t)dist_attr_int_or(dist_op_attr(lowering->op, "dimension"), 0);
  DistExpr *coordinates[DIST_MAX_LOOPS];
  dist_tensor_coordinates(lowering, input, coordinates);
  DistExpr *x = dist_fusion_read(lowering, input, coordinates, true);
  if (!x)
    return false;

  x = dist_expr_convert_float(exprs, x, x->type == DIST_F64 ? x->type : DIST_F32);
  DistTensor result = {.element = x->type, .dim_count = input->dim_count};
  memcpy(result.extents, input->extents, sizeof result.extents);
  DistExpr *carried = dist_expr_carried(exprs, x->type, 0);
  DistExpr *largest =
      reduce(lowering, &result, axis, dist_expr_intrinsic(exprs, "llvm.maximum", carried, x, NULL),
             -INFINITY);
  if (!largest)
    return false;
  result.value =
      dist_math_function(exprs, "exp", dist_expr_binary(exprs, LLVMFSub, x, largest), NULL);
  if (!dist_tensor_spill(lowering, &result, NULL))
    return false;
  DistExpr *sum =
      reduce(lowering, &result, axis, dist_expr_binary(exprs, LLVMFAdd, carried, result.value), 0);
  if (!sum)
    return false;
  result.value =
      dist_expr_convert_float(exprs, dist_expr_binary(exprs, LLVMFDiv, result.value, sum), type);
  return dist_fusion_define(lowering, 0, &result);
}
