// Verifies the dialect's ops. Transfers go on to verify_transfer.c.
#include "dialect/ir/glue.h"
#include "dialect/ir/suggest.h"
#include "dialect/ir/verify.h"

bool dist_verify_report(DistPool *pool, MlirLocation location, const char *problem) {
  if (problem)
    dist_error(location, "%s", problem);
  dist_pool_release(pool);
  return !problem;
}

MlirOperation dist_enclosing_module(MlirOperation op) {
  while (!DIST_IS_NULL(op) && !dist_op_is(op, "builtin.module"))
    op = mlirOperationGetParentOperation(op);
  return op;
}

const char *dist_verify_layout(DistPool *pool, MlirAttribute layout, MlirType type) {
  const char *problem = dist_type_check(pool, type);
  if (problem)
    return problem;
  DistShape shape;
  dist_shape_from_type(type, &shape);
  DistLayout value = dist_layout_from_attr(layout);
  return dist_layout_check_shape(pool, &value, &shape);
}

static const char *verify_result_layouts(DistPool *pool, MlirOperation op) {
  MlirAttribute layout = dist_op_attr(op, "layout");
  if (dist_op_is_reshard(op) && dist_op_kind(op) != DIST_OP_BUCKET)
    return dist_verify_layout(pool, layout, mlirValueGetType(mlirOperationGetResult(op, 0)));
  MlirAttribute layouts = dist_op_attr(op, "layouts");
  intptr_t count = mlirOperationGetNumResults(op);
  if (DIST_IS_NULL(layouts))
    return NULL;
  DistOpKind kind = dist_op_kind(op);
  if (kind == DIST_OP_BARRIER || kind == DIST_OP_ARGUMENT_DIM ||
      dist_op_transfer_kind(op) == DIST_TRANSFER_SEND)
    return dist_text(pool, "%s takes no layouts", dist_op_name(op));
  if (mlirArrayAttrGetNumElements(layouts) != count)
    return dist_text(pool, "%s has %td results, but %td layouts; give one for each",
                     dist_op_name(op), count, mlirArrayAttrGetNumElements(layouts));
  const char *problem = NULL;
  for (intptr_t i = 0; !problem && i < count; i++)
    problem = dist_verify_layout(pool, mlirArrayAttrGetElement(layouts, i),
                                 mlirValueGetType(mlirOperationGetResult(op, i)));
  return problem;
}

// Comparing each with the first among the argument's uses compares them all.
static const char *verify_shard_tensor(DistPool *pool, MlirOperation op) {
  MlirValue input = mlirOperationGetOperand(op, 0);
  if (!mlirValueIsABlockArgument(input) ||
      !dist_op_is_function(mlirBlockGetParentOperation(mlirBlockArgumentGetOwner(input))))
    return NULL;
  MlirOpOperand use = mlirValueGetFirstUse(input);
  while (dist_op_kind(mlirOpOperandGetOwner(use)) != DIST_OP_SHARD_TENSOR)
    use = mlirOpOperandGetNextUse(use);
  MlirOperation other = mlirOpOperandGetOwner(use);
  MlirAttribute ours = dist_op_attr(op, "layout");
  MlirAttribute theirs = dist_op_attr(other, "layout");
  MlirType type = mlirValueGetType(input);
  if (!dist_attr_is_layout(theirs) || dist_verify_layout(pool, theirs, type) ||
      dist_layout_attr_equivalent(ours, theirs, type))
    return NULL;
  return dist_text(pool,
                   "argument %td is handed over as %s here, but as %s at %s; keep one "
                   "dist.shard_tensor, and dist.reshard its result",
                   mlirBlockArgumentGetArgNumber(input), dist_attr_text(pool, ours),
                   dist_attr_text(pool, theirs),
                   dist_location_text(pool, mlirOperationGetLocation(other)));
}

static const char *verify_absent(DistPool *pool, MlirOperation op) {
  MlirOperation module = dist_enclosing_module(op);
  int64_t rank = DIST_IS_NULL(module) ? -1 : dist_module_rank(module);
  MlirAttribute layout = dist_value_layout(mlirOperationGetResult(op, 0));
  if (rank < 0 || !dist_layout_attr_holds(layout, rank))
    return NULL;
  return dist_text(pool, "the tensor is not absent: rank %" PRId64 " is on the mesh of %s", rank,
                   dist_attr_text(pool, layout));
}

static const char *verify_op(DistPool *pool, MlirOperation op) {
  if (dist_op_kind(op) == DIST_OP_FOREIGN)
    return dist_verify_compute(pool, op);
  const char *problem = verify_result_layouts(pool, op);
  if (problem)
    return problem;
  switch (dist_op_kind(op)) {
  case DIST_OP_SHARD_TENSOR:
    return verify_shard_tensor(pool, op);
  case DIST_OP_ABSENT:
    return verify_absent(pool, op);
  default:
    return dist_op_is_transfer(op) ? dist_verify_transfer(pool, op) : NULL;
  }
}

bool dist_hook_verify_op(MlirOperation op) {
  DistPool pool = {0};
  return dist_verify_report(&pool, mlirOperationGetLocation(op), verify_op(&pool, op));
}

void dist_hook_report_unknown_op(MlirLocation location, MlirStringRef name) {
  DistPool pool = {0};
  const char **names = dist_op_names(&pool);
  dist_verify_report(&pool, location,
                     dist_text(&pool, "unknown op '%s'%s", dist_string_text(&pool, name),
                               names ? dist_suggestion(&pool, name, names) : ""));
}
