// --dist-to-dense: local types, and none of other ranks' work. Requires --dist-reshard.
//
// Each body is walked backwards. An op's operands then still have their global types and layouts,
// and an op that this rank does not run has already lost its users.
#include "passes/common/passes.h"
#include "passes/propagate/layout_check.h"
#include "passes/propagate/sizes.h"
#include "passes/to_dense/compute.h"
#include "passes/to_dense/signature.h"

// Whether the op has results with layouts, and the rank holds none of them.
static bool is_for_other_ranks(MlirOperation op, int64_t rank) {
  bool placed = false;
  for (intptr_t i = 0; i < mlirOperationGetNumResults(op); i++) {
    MlirAttribute layout = dist_value_layout(mlirOperationGetResult(op, i));
    if (!DIST_IS_NULL(layout) && dist_layout_attr_holds(layout, rank))
      return false;
    placed |= !DIST_IS_NULL(layout);
  }
  return placed;
}

static bool erase_op(MlirOperation op, int64_t rank) {
  for (intptr_t i = 0; i < mlirOperationGetNumResults(op); i++)
    if (!dist_check_absent_unused(mlirOperationGetResult(op, i), rank))
      return false;
  mlirOperationDestroy(op);
  return true;
}

// A copy of a whole piece, which only changed its layout.
static bool copies_unchanged(MlirOperation op, int64_t rank) {
  if (dist_op_transfer_kind(op) != DIST_TRANSFER_LOCAL || mlirOperationGetNumOperands(op) != 1 ||
      mlirOperationGetNumResults(op) != 1 || !DIST_IS_NULL(dist_op_attr(op, DIST_ATTR_TENSORS)))
    return false;
  MlirAttribute routes = dist_op_attr(op, "routes");
  if (mlirArrayAttrGetNumElements(routes) != 1)
    return false;
  // One route that verifies covers the result.
  DistRoute route = dist_route_from_attr(mlirArrayAttrGetElement(routes, 0));
  return dist_route_copies_box(&route) &&
         mlirTypeEqual(dist_value_local_type(mlirOperationGetOperand(op, 0), rank),
                       dist_value_local_type(mlirOperationGetResult(op, 0), rank));
}

static bool localize_dist_op(MlirOperation op, int64_t rank) {
  if (dist_op_hands_over_argument(op) || copies_unchanged(op, rank)) {
    MlirValue input = mlirOperationGetOperand(op, 0);
    dist_op_replace(op, &input);
    return true;
  }
  if (dist_op_is_reshard(op))
    return dist_op_error(op, "%s has not been lowered; run --dist-reshard first", dist_op_name(op));
  for (intptr_t i = 0; i < mlirOperationGetNumResults(op); i++) {
    MlirValue result = mlirOperationGetResult(op, i);
    mlirValueSetType(result, dist_value_local_type(result, rank));
  }
  dist_op_set_attr(op, "layouts", (MlirAttribute){0});
  return true;
}

static bool localize_op(DistPool *pool, const DistMap *sizes, MlirOperation op, int64_t rank) {
  if (dist_op_is(op, "func.return"))
    return dist_localize_return(pool, op, rank);
  if (dist_op_is(op, "func.call"))
    return dist_localize_call(pool, op, rank);
  bool dead = mlirOperationGetNumResults(op) > 0 && dist_op_is_unused(op) && dist_op_is_pure(op);
  if (dead || is_for_other_ranks(op, rank))
    return erase_op(op, rank);
  return dist_op_kind(op) == DIST_OP_FOREIGN ? dist_compute_localize(pool, sizes, op, (int)rank)
                                             : localize_dist_op(op, rank);
}

static bool localize_function(DistPool *pool, MlirOperation function, int64_t rank) {
  if (dist_op_is_function(function)) {
    DistMap sizes = {0};
    if (dist_function_cuts_dynamic(function) && !dist_find_sizes(pool, function, &sizes))
      return false;
    DIST_FOR_EACH_OP_REVERSED(op, dist_op_body(function)) {
      if (!localize_op(pool, &sizes, op, rank))
        return false;
    }
  }
  return dist_localize_signature(pool, function, rank);
}

bool dist_pass_to_dense(DistPool *pool, MlirOperation module, const DistOptions *options) {
  DistStage stage = dist_module_stage(module);
  if (stage == DIST_STAGE_GLOBAL)
    return dist_op_error(module, "the module has no dist.rank; run --dist-reshard first");
  if (options->cur_rank != DIST_RANK_UNSET && !dist_check_same_rank(module, options->cur_rank))
    return false;
  if (stage == DIST_STAGE_DENSE)
    return true;
  if (!dist_check_layouts(pool, module))
    return false;
  // Every rank beyond the limit is on no mesh, so one of them stands for all.
  int64_t rank = dist_module_rank(module);
  rank = rank < DIST_MAX_RANKS ? rank : DIST_MAX_RANKS;
  DIST_FOR_EACH_OP(function, dist_op_body(module)) {
    if (dist_op_is(function, "func.func") && !localize_function(pool, function, rank))
      return false;
  }
  return true;
}
