// A truncf of a sum's terms rounds otherwise than one of their total, so it takes a request.
#include "passes/propagate/build.h"
#include "passes/propagate/prepare.h"
#include "passes/views/cone.h"

static bool is_partial(MlirValue value) {
  MlirAttribute layout = dist_value_layout(value);
  return !DIST_IS_NULL(layout) && dist_layout_attr_is_partial(layout);
}

static bool is_pinned_to_partial(MlirValue value) {
  for (MlirOpOperand use = mlirValueGetFirstUse(value); !mlirOpOperandIsNull(use);
       use = mlirOpOperandGetNextUse(use)) {
    MlirOperation user = mlirOpOperandGetOwner(use);
    if (dist_op_kind(user) == DIST_OP_SHARD_TENSOR && is_partial(mlirOperationGetResult(user, 0)))
      return true;
  }
  return false;
}

static bool keeps_width(MlirOperation op, void *unused) {
  (void)unused;
  return !dist_op_is(op, "arith.truncf");
}

void dist_allow_narrow_sums(MlirOperation function, bool everywhere) {
  MlirAttribute unit = mlirUnitAttrGet(mlirOperationGetContext(function));
  DIST_FOR_EACH_OP(op, dist_op_body(function)) {
    if (mlirOperationGetNumResults(op) == 1 &&
        dist_value_is_tensor(mlirOperationGetResult(op, 0)) &&
        (everywhere || is_pinned_to_partial(mlirOperationGetResult(op, 0))) &&
        !dist_walk(op, keeps_width, NULL))
      dist_op_set_attr(op, DIST_ATTR_ROUNDS_TERMS, unit);
  }
}

void dist_drop_unused_narrow_sums(MlirOperation function) {
  DIST_FOR_EACH_OP(op, dist_op_body(function)) {
    if (mlirOperationGetNumResults(op) == 1 && !is_partial(mlirOperationGetResult(op, 0)))
      dist_op_set_attr(op, DIST_ATTR_ROUNDS_TERMS, (MlirAttribute){0});
  }
}
