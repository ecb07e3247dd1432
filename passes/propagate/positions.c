// Exporters write `mask[arange(batch)[:, None], ...]` as a look-up whose index is read from a
// tensor of positions. Once that index is the loop's own, the table's dim can be cut with the loop.
#include "passes/propagate/build.h"
#include "passes/propagate/equal_sizes.h"
#include "passes/propagate/prepare.h"

#include <mlir-c/AffineExpr.h>
#include <string.h>

enum { NONE = -1 };

// Each function follows one value up, through at most `budget` steps.
static int loop_of_scalar(MlirValue value, int budget);

static bool is_wide_integer(MlirValue value) {
  MlirType type = mlirValueGetType(value);
  return mlirTypeIsAIndex(type) ||
         (mlirTypeIsAInteger(type) && mlirIntegerTypeGetWidth(type) == 64);
}

// The loop that indexes a dim of a generic's operand, if it does so plainly.
static int loop_of_dim(MlirOperation generic, intptr_t operand, int dim) {
  MlirAffineMap map = dist_map_at(dist_op_attr(generic, "indexing_maps"), operand);
  MlirAffineExpr index = mlirAffineMapGetResult(map, dim);
  return mlirAffineExprIsADim(index) ? (int)mlirAffineDimExprGetPosition(index) : NONE;
}

// The only dim whose size is not 1.
static int long_dim(MlirValue tensor) {
  MlirType type = mlirValueGetType(tensor);
  return mlirTypeIsARankedTensor(type) ? dist_lone_dim(tensor, 0, (int)mlirShapedTypeGetRank(type))
                                       : NONE;
}

// Whether each element is its position along a dim of this size and stride.
static bool counts(MlirStringRef bytes, int64_t size, int64_t stride) {
  for (size_t i = 0; i < bytes.length / sizeof(int64_t); i++) {
    int64_t element;
    memcpy(&element, bytes.data + i * sizeof element, sizeof element);
    if (element != (int64_t)i / stride % size)
      return false;
  }
  return true;
}

// An exporter may have folded the positions into a constant.
static int counted_dim_of_constant(MlirOperation op) {
  MlirAttribute value = dist_op_attr(op, "value");
  MlirStringRef bytes;
  if (!dist_attr_bytes(value, &bytes) || bytes.length == 0 ||
      bytes.length != (size_t)mlirElementsAttrGetNumElements(value) * sizeof(int64_t))
    return NONE;
  MlirType type = mlirValueGetType(mlirOperationGetResult(op, 0));
  int64_t stride = 1;
  for (int dim = (int)mlirShapedTypeGetRank(type); dim-- > 0;) {
    int64_t size = mlirShapedTypeGetDimSize(type, dim);
    if (size > 1 && counts(bytes, size, stride))
      return dim;
    stride *= size;
  }
  return NONE;
}

// The dim along which each element of the tensor equals its position.
static int counted_dim(MlirValue tensor, int budget) {
  MlirOperation op = dist_value_owner(tensor);
  if (budget == 0)
    return NONE;
  if (dist_op_is(op, "arith.constant"))
    return counted_dim_of_constant(op);
  if (dist_op_is(op, "tensor.expand_shape") || dist_op_is(op, "tensor.collapse_shape")) {
    MlirValue source = mlirOperationGetOperand(op, 0);
    int dim = counted_dim(source, budget - 1);
    return dim != NONE && dim == long_dim(source) ? long_dim(tensor) : NONE;
  }
  if (!dist_op_is(op, "linalg.generic") || mlirOperationGetNumResults(op) != 1)
    return NONE;
  intptr_t destination = mlirOperationGetNumOperands(op) - 1;
  MlirAffineMap map = dist_map_at(dist_op_attr(op, "indexing_maps"), destination);
  if (!mlirAffineMapIsIdentity(map))
    return NONE;
  MlirOperation yield = mlirBlockGetTerminator(dist_op_body(op));
  return loop_of_scalar(mlirOperationGetOperand(yield, 0), budget - 1);
}

static int loop_of_element(MlirValue argument, int budget) {
  MlirOperation op = mlirBlockGetParentOperation(mlirBlockArgumentGetOwner(argument));
  intptr_t operand = mlirBlockArgumentGetArgNumber(argument);
  if (!dist_op_is(op, "linalg.generic") ||
      operand >= mlirOperationGetNumOperands(op) - mlirOperationGetNumResults(op))
    return NONE;
  int dim = counted_dim(mlirOperationGetOperand(op, operand), budget);
  return dim == NONE ? NONE : loop_of_dim(op, operand, dim);
}

// `x < 0 ? x + size : x`, which counts a negative index from the end.
static bool wraps_negative(MlirOperation op) {
  enum { SIGNED_LESS = 2 };
  if (!dist_op_is(op, "arith.select"))
    return false;
  MlirOperation test = dist_value_owner(mlirOperationGetOperand(op, 0));
  return dist_op_is(test, "arith.cmpi") &&
         dist_attr_int_or(dist_op_attr(test, "predicate"), NONE) == SIGNED_LESS &&
         mlirValueEqual(mlirOperationGetOperand(test, 0), mlirOperationGetOperand(op, 2)) &&
         dist_value_is_zero(mlirOperationGetOperand(test, 1));
}

// `size == 1 ? 0 : position`, which broadcasts a `?` dim. In a loop of that size it is the
// position.
static bool broadcasts_nothing(MlirOperation op) {
  enum { EQUAL = 0 };
  if (!dist_op_is(op, "arith.select") || !dist_value_is_zero(mlirOperationGetOperand(op, 1)))
    return false;
  MlirOperation test = dist_value_owner(mlirOperationGetOperand(op, 0));
  MlirOperation position = dist_value_owner(mlirOperationGetOperand(op, 2));
  if (!dist_op_is(test, "arith.cmpi") || !dist_op_is(position, "linalg.index") ||
      dist_attr_int_or(dist_op_attr(test, "predicate"), NONE) != EQUAL ||
      dist_value_int_or(mlirOperationGetOperand(test, 1), 0) != 1)
    return false;
  MlirOperation generic = mlirOperationGetParentOperation(position);
  intptr_t last = mlirOperationGetNumOperands(generic) - 1;
  return dist_op_is(generic, "linalg.generic") &&
         mlirAffineMapIsIdentity(dist_map_at(dist_op_attr(generic, "indexing_maps"), last)) &&
         dist_size_is_dim(mlirOperationGetOperand(test, 0), mlirOperationGetOperand(generic, last),
                          (int)dist_attr_int_or(dist_op_attr(position, "dim"), 0));
}

// The loop whose position the value is, in the body that holds it.
static int loop_of_scalar(MlirValue value, int budget) {
  if (budget == 0 || !is_wide_integer(value))
    return NONE;
  if (mlirValueIsABlockArgument(value))
    return loop_of_element(value, budget - 1);
  MlirOperation op = dist_value_owner(value);
  if (dist_op_is(op, "linalg.index"))
    return (int)dist_attr_int_or(dist_op_attr(op, "dim"), NONE);
  if (wraps_negative(op) || broadcasts_nothing(op))
    return loop_of_scalar(mlirOperationGetOperand(op, 2), budget - 1);
  if (dist_op_is(op, "arith.index_cast") ||
      (dist_op_is(op, "arith.addi") && dist_value_is_zero(mlirOperationGetOperand(op, 1))))
    return loop_of_scalar(mlirOperationGetOperand(op, 0), budget - 1);
  return NONE;
}

void dist_index_by_loops(MlirOperation generic) {
  enum { MAX_STEPS = 32 };
  bool has_changed = false;
  DIST_FOR_EACH_OP(op, dist_op_body(generic)) {
    for (int i = 1; dist_op_is(op, "tensor.extract") && i < mlirOperationGetNumOperands(op); i++) {
      MlirValue index = mlirOperationGetOperand(op, i);
      int loop = loop_of_scalar(index, MAX_STEPS);
      if (loop == NONE || dist_op_is(dist_value_owner(index), "linalg.index"))
        continue;
      mlirOperationSetOperand(op, i, dist_build_loop_index(dist_cursor_before(op), loop));
      has_changed = true;
    }
  }
  if (has_changed)
    dist_erase_dead_ops(dist_op_body(generic));
}
