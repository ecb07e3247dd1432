#include "passes/kernels/fusion.h"

#include "dialect/ir/ops.h"
#include "passes/kernels/jobs/rewrites.h"

enum {
  CHEAP_NODES = 48,
  MOST_NODES = 400,
  MOST_LOADS = 24,
  NEARBY_OPS = 64,
  // What the operands of one op may load between them, well inside a kernel's limit on arguments.
  LOADS_OF_ONE_OP = 96,
};

typedef struct Position {
  size_t op, dist_ops; // how many of each come before
} Position;

bool dist_fusion_prepare(DistLowering *lowering) {
  Position next = {0};
  DIST_FOR_EACH_OP(op, lowering->body) {
    Position *position = dist_pool_copy(&lowering->pool, &next, 1, sizeof next);
    if (!position || !dist_map_put(&lowering->pool, &lowering->positions, &op, sizeof op, position))
      return false;
    next.op++;
    next.dist_ops += dist_op_kind(op) != DIST_OP_FOREIGN;
  }
  return true;
}

// Whether an op's body needs the elements of an operand. It may pass them on even if not.
static bool reads_elements(MlirOperation user, unsigned operand) {
  MlirBlock body = dist_op_body(user);
  if (!dist_op_in_dialect(user, "linalg") || DIST_IS_NULL(body) ||
      mlirBlockGetNumArguments(body) != mlirOperationGetNumOperands(user))
    return true;
  return !dist_value_is_unused(mlirBlockGetArgument(body, operand));
}

typedef struct Readers {
  bool several, distant, after_dist_op;
  bool outside; // a dist op or the return
  // These two also count the ops that may pass elements on.
  bool several_users, outlives;
} Readers;

static Readers find_readers(const DistLowering *lowering, MlirValue value) {
  Readers readers = {0};
  const Position *here = dist_map_get(&lowering->positions, &lowering->op, sizeof lowering->op);
  const Position *first = NULL, *first_user = NULL;
  for (MlirOpOperand use = mlirValueGetFirstUse(value); !mlirOpOperandIsNull(use);
       use = mlirOpOperandGetNextUse(use)) {
    MlirOperation user = mlirOpOperandGetOwner(use);
    if (dist_op_is(user, "tensor.dim"))
      continue;
    bool reads = reads_elements(user, mlirOpOperandGetOperandNumber(use));
    while (!mlirBlockEqual(mlirOperationGetBlock(user), lowering->body))
      user = mlirOperationGetParentOperation(user);
    const Position *there = dist_map_get(&lowering->positions, &user, sizeof user);
    readers.several_users |= first_user && first_user != there;
    readers.outlives |= there->dist_ops != here->dist_ops;
    first_user = there;
    if (!reads)
      continue;
    readers.outside |= dist_op_kind(user) != DIST_OP_FOREIGN || dist_op_is(user, "func.return");
    readers.several |= first && first != there;
    readers.distant |= there->op > here->op + NEARBY_OPS;
    readers.after_dist_op |= there->dist_ops != here->dist_ops;
    first = there;
  }
  return readers;
}

static DistExprSummary summarize(DistLowering *lowering, const DistTensor *tensor) {
  return dist_expr_summarize(&lowering->exprs, &tensor->value, 1, dist_tensor_loops(tensor));
}

static bool loads_more_than_itself(const DistTensor *tensor, const DistExprSummary *summary) {
  int bits = dist_element_bits(tensor->value->type);
  return summary->streamed_bits > (size_t)(bits < 8 ? 8 : bits);
}

static bool is_cheap(const DistTensor *tensor, const DistExprSummary *summary) {
  return summary->cost <= DIST_CHEAP_COST && summary->nodes <= CHEAP_NODES &&
         !loads_more_than_itself(tensor, summary);
}

static bool belongs_in_memory(DistLowering *lowering, const DistTensor *tensor, Readers readers) {
  DistExprSummary summary = summarize(lowering, tensor);
  // A matmul wants the narrow elements, and they take less room meanwhile.
  bool only_widens = dist_expr_is_plain_load(dist_expr_unwidened(tensor->value));
  return summary.nodes > MOST_NODES || summary.loads > MOST_LOADS ||
         (readers.several && !is_cheap(tensor, &summary)) ||
         (readers.after_dist_op && summary.loads && !only_widens) ||
         (readers.distant && loads_more_than_itself(tensor, &summary));
}

// A dim that the result's type states is known from here on.
static bool adopt_type(DistLowering *lowering, MlirType type, DistTensor *tensor) {
  DistTensor stated;
  if (!dist_tensor_of_type(lowering, type, &stated))
    return false;
  tensor->element = stated.element;
  for (size_t dim = 0; dim < stated.dim_count; dim++) {
    if (mlirShapedTypeIsDynamicDim(type, (intptr_t)dim))
      continue;
    if (!dist_lowering_require_equal(lowering, tensor->extents[dim], stated.extents[dim],
                                     "the stated and actual dims of the result"))
      return false;
    tensor->extents[dim] = stated.extents[dim];
  }
  if (tensor->value->loops & ~dist_tensor_loops(tensor)) {
    DistExpr *coordinates[DIST_MAX_LOOPS];
    dist_tensor_coordinates(lowering, tensor, coordinates);
    tensor->value = dist_expr_substitute(&lowering->exprs, tensor->value, coordinates);
  }
  return true;
}

bool dist_fusion_define(DistLowering *lowering, size_t index, const DistTensor *tensor) {
  MlirValue value = mlirOperationGetResult(lowering->op, (intptr_t)index);
  DistTensor *result = dist_pool_copy(&lowering->pool, tensor, 1, sizeof *tensor);
  if (lowering->pool.exhausted || !adopt_type(lowering, mlirValueGetType(value), result) ||
      !dist_map_put(&lowering->pool, &lowering->tensors, &value, sizeof value, result))
    return false;
  Readers readers = find_readers(lowering, value);
  result->shared = readers.several;
  result->outlives = readers.outlives;
  bool alone = mlirOperationGetNumResults(lowering->op) == 1;
  if (alone && !dist_fold_epilogue(lowering, result))
    return false;
  // A size or a constant that is returned is still one to the ops that use it.
  DistTensor published = *result;
  if (readers.outside &&
      !dist_tensor_publish(lowering,
                           result->value->loads || result->dim_count ? result : &published, value))
    return false;
  if (belongs_in_memory(lowering, result, readers) && !dist_tensor_materialize(lowering, result))
    return false;
  if (readers.several_users || !alone)
    dist_queue_share(lowering, result->value);
  if (readers.outlives) {
    dist_queue_keep(lowering, result->value);
    for (DistSize i = 0; result->elements && i < result->extents[0]; i++)
      dist_queue_keep(lowering, result->elements[i]);
  }
  return true;
}

DistExpr *dist_fusion_read(DistLowering *lowering, DistTensor *tensor, DistExpr *const *coordinates,
                           bool repeated) {
  DistExprSummary summary = summarize(lowering, tensor);
  size_t operand_count = (size_t)mlirOperationGetNumOperands(lowering->op);
  // What depends on no element is computed once, outside the loops.
  bool invariant = !tensor->value->loads && !tensor->value->loops;
  if (((repeated && !invariant && !is_cheap(tensor, &summary)) ||
       summary.loads * operand_count > LOADS_OF_ONE_OP) &&
      !dist_tensor_materialize(lowering, tensor))
    return NULL;
  return dist_expr_substitute(&lowering->exprs, tensor->value, coordinates);
}
