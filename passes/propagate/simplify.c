#include "passes/propagate/build.h"
#include "passes/propagate/prepare.h"

static bool hoist_dim(MlirOperation op, void *root) {
  MlirOperation outer = {root};
  if (!dist_op_is(op, "tensor.dim"))
    return true;
  MlirValue tensor = mlirOperationGetOperand(op, 0);
  int64_t dim = dist_value_int_or(mlirOperationGetOperand(op, 1), -1);
  if (dim >= 0 && dim < DIST_MAX_DIMS &&
      mlirBlockEqual(dist_value_block(tensor), mlirOperationGetBlock(outer))) {
    MlirValue size = dist_build_dim(dist_cursor_before(outer), tensor, (int)dim);
    dist_op_replace(op, &size);
  }
  return true;
}

// Makes the body yield nothing for one result. False if another result needs its running value.
static bool cut_from_body(MlirOperation op, intptr_t result, intptr_t operand, MlirValue *scratch) {
  MlirBlock body = dist_op_body(op);
  MlirOperation yield = mlirBlockGetTerminator(body);
  intptr_t count = 0;
  for (intptr_t i = 0; i < mlirOperationGetNumOperands(yield); i++)
    if (i != result)
      scratch[count++] = mlirOperationGetOperand(yield, i);
  mlirOperationSetOperands(yield, count, scratch);
  dist_erase_dead_ops(body);
  if (!dist_value_is_unused(mlirBlockGetArgument(body, operand)))
    return false;
  mlirBlockEraseArgument(body, (unsigned)operand);
  return true;
}

// The op without the result, or the op itself if the result has to stay. Null when memory runs out.
static MlirOperation drop_result(DistPool *pool, MlirOperation op, intptr_t result) {
  intptr_t operand_count = mlirOperationGetNumOperands(op),
           results = mlirOperationGetNumResults(op);
  intptr_t dropped = operand_count - results + result, kept = 0;
  MlirValue *values = DIST_NEW(pool, MlirValue, operand_count);
  MlirAttribute *maps = DIST_NEW(pool, MlirAttribute, operand_count);
  if (!values || !maps)
    return (MlirOperation){0};
  MlirOperation clone = mlirOperationClone(op), smaller = op;
  if (cut_from_body(clone, result, dropped, values)) {
    for (intptr_t i = 0; i < operand_count; i++) {
      values[kept] = mlirOperationGetOperand(op, i);
      maps[kept] = mlirArrayAttrGetElement(dist_op_attr(op, "indexing_maps"), i);
      kept += i != dropped;
    }
    DistStructuredSpec spec = {values,
                               kept,
                               results - 1,
                               mlirArrayAttrGet(mlirOperationGetContext(op), kept, maps),
                               dist_op_attr(op, "iterator_types"),
                               .body_of = clone};
    smaller = dist_build_structured(pool, dist_cursor_before(op), &spec);
  }
  mlirOperationDestroy(clone);
  if (DIST_IS_NULL(smaller) || mlirOperationEqual(smaller, op))
    return smaller;
  for (intptr_t i = 0; i + 1 < results; i++)
    mlirValueReplaceAllUsesOfWith(mlirOperationGetResult(op, i + (i >= result)),
                                  mlirOperationGetResult(smaller, i));
  MlirOperation destination = dist_value_owner(mlirOperationGetOperand(op, dropped));
  mlirOperationDestroy(op);
  if (dist_op_is(destination, "linalg.fill") && dist_op_is_unused(destination))
    mlirOperationDestroy(destination);
  return smaller;
}

// A destination may be all that gives a loop its size, unless another has the same map.
static bool shares_map(MlirOperation op, intptr_t result) {
  MlirAttribute maps = dist_op_attr(op, "indexing_maps");
  intptr_t count = mlirArrayAttrGetNumElements(maps);
  intptr_t own = count - mlirOperationGetNumResults(op) + result;
  for (intptr_t i = 0; i < count; i++)
    if (i != own && mlirAffineMapEqual(dist_map_at(maps, i), dist_map_at(maps, own)))
      return true;
  return false;
}

bool dist_simplify_structured_ops(DistPool *pool, MlirOperation function) {
  DIST_FOR_EACH_OP(op, dist_op_body(function)) {
    if (!dist_op_is(op, "linalg.generic"))
      continue;
    dist_walk(op, hoist_dim, op.ptr);
    dist_index_by_loops(op);
    MlirOperation generic = op;
    for (intptr_t i = mlirOperationGetNumResults(op); i-- > 0 && !dist_op_is_unused(generic);) {
      if (dist_value_is_unused(mlirOperationGetResult(generic, i)) && shares_map(generic, i))
        generic = drop_result(pool, generic, i);
      if (DIST_IS_NULL(generic))
        return false;
    }
  }
  return true;
}
