// Mixed precision keeps wide parameters, and computes with narrow copies of them. Making the copy
// of the shard instead gives the same values, and gathers half the bytes.
#include "passes/fsdp/fsdp.h"
#include "passes/propagate/build.h"

#include <mlir-c/Dialect/Linalg.h>

static bool rounds_to_nearest(MlirOperation op) {
  return dist_op_is(op, "arith.truncf") && DIST_IS_NULL(dist_op_attr(op, "roundingmode"));
}

// An arith.truncf, by itself or as all that a linalg op does.
static bool only_narrows(MlirOperation op) {
  if (!dist_op_is(op, "linalg.generic"))
    return rounds_to_nearest(op);
  MlirAttribute maps = mlirLinalgGetIndexingMapsAttribute(op);
  MlirBlock body = dist_op_body(op);
  MlirOperation cast = mlirBlockGetFirstOperation(body), yield = mlirBlockGetTerminator(body);
  return mlirOperationGetNumOperands(op) == 2 && mlirOperationGetNumResults(op) == 1 &&
         mlirAffineMapIsIdentity(dist_map_at(maps, 0)) &&
         mlirAffineMapIsIdentity(dist_map_at(maps, 1)) && rounds_to_nearest(cast) &&
         mlirOperationEqual(mlirOperationGetNextInBlock(cast), yield) &&
         mlirValueEqual(mlirOperationGetOperand(cast, 0), mlirBlockGetArgument(body, 0)) &&
         mlirValueEqual(mlirOperationGetOperand(yield, 0), mlirOperationGetResult(cast, 0));
}

// The cast that is the value's only user, if its result can be sent in the value's place; or null.
static MlirOperation narrowing_of(MlirValue gathered) {
  if (!dist_value_has_one_use(gathered))
    return (MlirOperation){0};
  MlirOpOperand use = mlirValueGetFirstUse(gathered);
  MlirOperation user = mlirOpOperandGetOwner(use);
  if (mlirOpOperandGetOperandNumber(use) != 0 || !only_narrows(user))
    return (MlirOperation){0};
  MlirValue narrow = mlirOperationGetResult(user, 0);
  int64_t shape[DIST_MAX_DIMS];
  int dim_count = dist_shape_of(gathered, shape);
  DistElementType element;
  bool fits = dist_element_from_type(dist_element_of(narrow), &element) &&
              mlirTypeEqual(mlirValueGetType(narrow), dist_tensor_like(narrow, dim_count, shape));
  return fits ? user : (MlirOperation){0};
}

static bool cast_shard(DistPool *pool, MlirOperation gather, MlirOperation cast) {
  MlirValue shard = mlirOperationGetOperand(gather, 0), narrow = mlirOperationGetResult(gather, 0);
  MlirType type = mlirValueGetType(mlirOperationGetResult(cast, 0));
  MlirAttribute layout = dist_value_layout(shard);
  DistCursor at = dist_cursor_before(gather);
  at.location = mlirOperationGetLocation(cast);
  MlirValue narrow_shard = dist_build_value(at, "arith.truncf", type, &shard, 1);
  mlirOperationSetOperand(gather, 0, narrow_shard);
  mlirValueSetType(narrow, type);
  dist_op_replace(cast, &narrow);
  return dist_op_set_layouts(pool, dist_value_owner(narrow_shard), &layout);
}

bool dist_fsdp_narrow_gathers(const DistFsdp *fsdp) {
  DIST_VECTOR(MlirOperation) gathers = {0};
  DIST_FOR_EACH_OP(op, dist_op_body(fsdp->function)) {
    if (dist_op_kind(op) == DIST_OP_RESHARD && !DIST_IS_NULL(dist_op_attr(op, DIST_FSDP_GATHER)) &&
        !DIST_PUSH(fsdp->pool, &gathers, op))
      return false;
  }
  bool has_changed = false;
  for (size_t i = 0; i < gathers.count; i++) {
    MlirOperation cast = narrowing_of(mlirOperationGetResult(gathers.items[i], 0));
    if (DIST_IS_NULL(cast))
      continue;
    if (!cast_shard(fsdp->pool, gathers.items[i], cast))
      return false;
    has_changed = true;
  }
  if (has_changed)
    dist_fsdp_erase_unused(fsdp);
  return true;
}
