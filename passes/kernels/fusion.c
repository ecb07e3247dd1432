#include "passes/kernels/fusion.h"

enum {
  CHEAP_COST = 4, // less than a trip through memory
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
    next.dist_ops += dist_op_in_dialect(op, "dist");
  }
  return true;
}

// Whether a use needs the elements, and not just the shape.
static bool reads_elements(MlirOperation user, unsigned operand) {
  if (dist_op_is(user, "tensor.dim"))
    return false;
  MlirBlock body = dist_op_body(user);
  if (!dist_op_in_dialect(user, "linalg") || DIST_IS_NULL(body) ||
      mlirBlockGetNumArguments(body) != mlirOperationGetNumOperands(user))
    return true;
  return !dist_value_is_unused(mlirBlockGetArgument(body, operand));
}

typedef struct Readers {
  bool several, distant, after_dist_op;
  bool outside; // a dist op or the return
} Readers;

static Readers find_readers(const DistLowering *lowering, MlirValue value) {
  Readers readers = {0};
  const Position *here = dist_map_get(&lowering->positions, &lowering->op, sizeof lowering->op);
  const Position *first = NULL;
  for (MlirOpOperand use = mlirValueGetFirstUse(value); !mlirOpOperandIsNull(use);
       use = mlirOpOperandGetNextUse(use)) {
    MlirOperation user = mlirOpOperandGetOwner(use);
    if (!reads_elements(user, mlirOpOperandGetOperandNumber(use)))
      continue;
    while (!mlirBlockEqual(mlirOperationGetBlock(user), lowering->body))
      user = mlirOperationGetParentOperation(user);
    const Position *there = dist_map_get(&lowering->positions, &user, sizeof user);
    readers.outside |= dist_op_in_dialect(user, "dist") || dist_op_is(user, "func.return");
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
  return summary->cost <= CHEAP_COST && summary->nodes <= CHEAP_NODES &&
         !loads_more_than_itself(tensor, summary);
}

static bool belongs_in_memory(DistLowering *lowering, const DistTensor *tensor, Readers readers) {
  DistExprSummary summary = summarize(lowering, tensor);
  return summary.nodes > MOST_NODES || summary.loads > MOST_LOADS ||
         (readers.several && !is_cheap(tensor, &summary)) ||
         (readers.after_dist_op && summary.loads) ||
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
  // A size or a constant that is returned is still one to the ops that use it.
  DistTensor published = *result;
  if (readers.outside &&
      !dist_tensor_publish(lowering,
                           result->value->loads || result->dim_count ? result : &published, value))
    return false;
  return !belongs_in_memory(lowering, result, readers) || dist_tensor_materialize(lowering, result);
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
