// A layer of a stacked cache is sliced out, updated and inserted where it was. The updates then go
// straight into the stack's next buffer, which can be its old one, and the insert has nothing to
// do.
#include "passes/kernels/ops/ops.h"

enum { MOST_STEPS = 32 };

// The operand whose elements the op keeps in their order, but for those that it updates; or -1.
static intptr_t kept_operand(MlirOperation op) {
  if (dist_op_is(op, "tensor.expand_shape") || dist_op_is(op, "tensor.collapse_shape") ||
      dist_op_is(op, "tensor.cast"))
    return 0;
  return dist_op_is(op, "tensor.insert_slice") || dist_op_is(op, "tensor.insert") ||
                 dist_op_is(op, "tensor.scatter") || dist_op_is(op, "dist.scatter")
             ? 1
             : -1;
}

// Goes up through such ops, until it meets `end` or another kind.
static MlirOperation origin_of(MlirOperation op, MlirOperation end) {
  for (int step = 0; step < MOST_STEPS && op.ptr != end.ptr && kept_operand(op) >= 0; step++)
    op = dist_value_owner(mlirOperationGetOperand(op, kept_operand(op)));
  return op;
}

static bool have_one_box(MlirOperation slice, MlirOperation insert) {
  static const char *const lists[] = {"static_offsets", "static_sizes", "static_strides"};
  for (size_t i = 0; i < sizeof lists / sizeof *lists; i++)
    if (!mlirAttributeEqual(dist_op_attr(slice, lists[i]), dist_op_attr(insert, lists[i])))
      return false;
  return true;
}

static bool take_one_value(DistLowering *lowering, MlirValue one, MlirValue other) {
  const DistTensor *left = dist_map_get(&lowering->tensors, &one, sizeof one);
  const DistTensor *right = dist_map_get(&lowering->tensors, &other, sizeof other);
  return mlirValueEqual(one, other) || (left && right && left->value == right->value);
}

// The insert that puts back the layer which the current op updates, or null.
static MlirOperation find_write_back(DistLowering *lowering) {
  MlirOperation none = {0}, slice = origin_of(lowering->op, none);
  if (!dist_op_is(slice, "tensor.extract_slice"))
    return none;
  for (MlirOpOperand use = mlirValueGetFirstUse(mlirOperationGetOperand(slice, 0));
       !mlirOpOperandIsNull(use); use = mlirOpOperandGetNextUse(use)) {
    MlirOperation insert = mlirOpOperandGetOwner(use);
    bool fits = dist_op_is(insert, "tensor.insert_slice") &&
                mlirOpOperandGetOperandNumber(use) == 1 && have_one_box(slice, insert) &&
                origin_of(dist_value_owner(mlirOperationGetOperand(insert, 0)), lowering->op).ptr ==
                    lowering->op.ptr;
    for (intptr_t i = 1; fits && i < mlirOperationGetNumOperands(slice); i++)
      fits = take_one_value(lowering, mlirOperationGetOperand(slice, i),
                            mlirOperationGetOperand(insert, i + 1));
    if (fits)
      return insert;
  }
  return none;
}

static bool is_row_major(DistLowering *lowering, const DistTensor *tensor) {
  DistSize stride = 1;
  for (size_t dim = tensor->dim_count; dim-- > 0;) {
    if (tensor->extents[dim] != 1 && dist_expr_stride(tensor->value, dim) != stride)
      return false;
    stride = dist_size_multiply(lowering->sizes, stride, tensor->extents[dim]);
  }
  return dist_tensor_is_in_memory(tensor) && tensor->value->value == 0;
}

static bool lies_in(const DistTensor *layer, const DistTensor *stack) {
  return layer->value->kind == DIST_EXPR_LOAD && layer->value->buffer == stack->value->buffer;
}

bool dist_make_layer_writable(DistLowering *lowering, DistTensor *layer) {
  MlirOperation insert = find_write_back(lowering);
  if (DIST_IS_NULL(insert))
    return dist_tensor_make_writable(lowering, layer);
  const DistTensor *old = dist_map_get(&lowering->stacks, &insert, sizeof insert);
  if (!old)
    old = dist_lowering_tensor(lowering, mlirOperationGetOperand(insert, 1));
  if (!old || !is_row_major(lowering, old) || !lies_in(layer, old))
    return old && dist_tensor_make_writable(lowering, layer);
  DistTensor *stack = dist_pool_copy(&lowering->pool, old, 1, sizeof *old);
  if (!stack || !dist_tensor_make_writable(lowering, stack))
    return false;
  dist_queue_keep(lowering, stack->value);
  DistExpr load = *layer->value;
  DistAffine place = dist_expr_affine(layer->value);
  load.buffer = stack->value->buffer;
  load.stride_count = 0;
  layer->value = dist_expr_like(&lowering->exprs, &load, layer->value->operands, &place);
  layer->elements = NULL;
  return dist_map_put(&lowering->pool, &lowering->stacks, &insert, sizeof insert, stack);
}

const DistTensor *dist_stack_with_layer(DistLowering *lowering, const DistTensor *layer) {
  const DistTensor *stack = dist_map_get(&lowering->stacks, &lowering->op, sizeof lowering->op);
  return stack && lies_in(layer, stack) ? stack : NULL;
}
