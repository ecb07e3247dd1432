#include "passes/propagate/equal_sizes.h"

#include "passes/propagate/build.h"
#include "passes/propagate/sizes.h"

#include <mlir-c/AffineExpr.h>

enum { MOST_UNKNOWNS = 8, MOST_STEPS = 512 };

// The quotient of two sizes, as far as they have been read. Unknowns that cancel have power 0.
typedef struct Ratio {
  int64_t sides[2];
  int count, steps;
  struct {
    MlirValue value;
    int dim, power; // a scalar has dim -1
  } unknowns[MOST_UNKNOWNS];
} Ratio;

// These multiply one side, and return false if it grows too much.
static bool by_scalar(Ratio *ratio, int side, MlirValue size);
static bool by_dim(Ratio *ratio, int side, MlirValue tensor, int dim);

static bool by_constant(Ratio *ratio, int side, int64_t value) {
  return !__builtin_mul_overflow(ratio->sides[side], value, &ratio->sides[side]);
}

static bool by_unknown(Ratio *ratio, int side, MlirValue value, int dim) {
  int at = 0;
  while (at < ratio->count &&
         !(mlirValueEqual(ratio->unknowns[at].value, value) && ratio->unknowns[at].dim == dim))
    at++;
  if (at == MOST_UNKNOWNS)
    return false;
  ratio->count += at == ratio->count;
  ratio->unknowns[at].value = value;
  ratio->unknowns[at].dim = dim;
  ratio->unknowns[at].power += side ? -1 : 1;
  return true;
}

static bool by_affine(Ratio *ratio, int side, MlirOperation op, MlirAffineExpr expr) {
  intptr_t dims = mlirAffineMapGetNumDims(mlirAffineMapAttrGetValue(dist_op_attr(op, "map")));
  if (mlirAffineExprIsAConstant(expr))
    return by_constant(ratio, side, mlirAffineConstantExprGetValue(expr));
  if (mlirAffineExprIsADim(expr))
    return by_scalar(ratio, side, mlirOperationGetOperand(op, mlirAffineDimExprGetPosition(expr)));
  if (mlirAffineExprIsASymbol(expr))
    return by_scalar(ratio, side,
                     mlirOperationGetOperand(op, dims + mlirAffineSymbolExprGetPosition(expr)));
  return mlirAffineExprIsAMul(expr) &&
         by_affine(ratio, side, op, mlirAffineBinaryOpExprGetLHS(expr)) &&
         by_affine(ratio, side, op, mlirAffineBinaryOpExprGetRHS(expr));
}

// Only a division that is seen to be exact.
static bool by_quotient(Ratio *ratio, int side, MlirValue dividend, int64_t divisor) {
  int64_t before = ratio->sides[side];
  ratio->sides[side] = 1;
  if (!by_scalar(ratio, side, dividend) || ratio->sides[side] % divisor)
    return false;
  ratio->sides[side] /= divisor;
  return by_constant(ratio, side, before);
}

static bool is_wide(MlirValue value) {
  MlirType type = mlirValueGetType(value);
  return mlirTypeIsAIndex(type) ||
         (mlirTypeIsAInteger(type) && mlirIntegerTypeGetWidth(type) == 64);
}

static bool by_scalar(Ratio *ratio, int side, MlirValue size) {
  MlirOperation op = dist_value_owner(size);
  if (++ratio->steps > MOST_STEPS)
    return false;
  if (dist_value_int_or(size, -1) >= 0)
    return by_constant(ratio, side, dist_value_int_or(size, 0));
  if (DIST_IS_NULL(op) || mlirOperationGetNumOperands(op) == 0 || !is_wide(size))
    return by_unknown(ratio, side, size, -1);
  MlirValue first = mlirOperationGetOperand(op, 0);
  MlirValue last = mlirOperationGetOperand(op, mlirOperationGetNumOperands(op) - 1);
  if (dist_op_is(op, "arith.index_cast"))
    return by_scalar(ratio, side, first);
  if (dist_op_is(op, "arith.muli"))
    return by_scalar(ratio, side, first) && by_scalar(ratio, side, last);
  if (dist_op_is(op, "arith.divsi") && dist_value_int_or(last, 0) > 0)
    return by_quotient(ratio, side, first, dist_value_int_or(last, 1));
  if (dist_op_is(op, "affine.apply"))
    return by_affine(ratio, side, op,
                     mlirAffineMapGetResult(mlirAffineMapAttrGetValue(dist_op_attr(op, "map")), 0));
  int64_t dim = dist_op_is(op, "tensor.dim") ? dist_value_int_or(last, -1) : -1;
  if (dim >= 0 && mlirTypeIsARankedTensor(mlirValueGetType(first)) &&
      dim < mlirShapedTypeGetRank(mlirValueGetType(first)))
    return by_dim(ratio, side, first, (int)dim);
  return by_unknown(ratio, side, size, -1);
}

// The operand that is the size of a `?` dim of the op's result, or -1.
static int size_operand(MlirOperation op, MlirType type, int dim) {
  int nth = 0;
  for (int before = 0; before < dim; before++)
    nth += mlirShapedTypeIsDynamicDim(type, before);
  if (dist_op_is(op, "tensor.empty") || dist_op_is(op, "tensor.splat"))
    return nth + dist_op_is(op, "tensor.splat");
  if (dist_op_is(op, "tensor.extract_slice"))
    return 1 + dist_count_dynamic(op, "static_offsets", SIZE_MAX) + nth;
  if (!dist_op_is(op, "tensor.expand_shape"))
    return -1;
  int before = dist_count_dynamic(op, "static_output_shape", (size_t)dim);
  return dist_count_dynamic(op, "static_output_shape", (size_t)dim + 1) > before ? 1 + before : -1;
}

static bool by_dim(Ratio *ratio, int side, MlirValue tensor, int dim) {
  MlirType type = mlirValueGetType(tensor);
  MlirOperation op = dist_value_owner(tensor);
  if (!mlirShapedTypeIsDynamicDim(type, dim))
    return by_constant(ratio, side, mlirShapedTypeGetDimSize(type, dim));
  if (++ratio->steps > MOST_STEPS)
    return false;
  if (size_operand(op, type, dim) >= 0)
    return by_scalar(ratio, side, mlirOperationGetOperand(op, size_operand(op, type, dim)));
  if (dist_op_is(op, "tensor.collapse_shape")) {
    MlirAttribute group = mlirArrayAttrGetElement(dist_op_attr(op, "reassociation"), dim);
    bool ok = true;
    for (intptr_t i = 0; ok && i < mlirArrayAttrGetNumElements(group); i++)
      ok = by_dim(ratio, side, mlirOperationGetOperand(op, 0),
                  (int)dist_attr_int_or(mlirArrayAttrGetElement(group, i), 0));
    return ok;
  }
  if (DIST_IS_NULL(op) || mlirOperationGetNumOperands(op) == 0)
    return by_unknown(ratio, side, tensor, dim);
  MlirOperation shape = dist_op_is(op, "tensor.reshape")
                            ? dist_value_owner(mlirOperationGetOperand(op, 1))
                            : (MlirOperation){0};
  if (dist_op_is(shape, "tensor.from_elements"))
    return by_scalar(ratio, side, mlirOperationGetOperand(shape, dim));
  intptr_t last = mlirOperationGetNumOperands(op) - 1;
  if (dist_op_in_dialect(op, "linalg") && !DIST_IS_NULL(dist_op_body(op)))
    return by_dim(ratio, side,
                  mlirOperationGetOperand(op, last + 1 - mlirOperationGetNumResults(op) +
                                                  mlirOpResultGetResultNumber(tensor)),
                  dim);
  if (dist_op_in_dialect(op, "arith") || dist_op_in_dialect(op, "math") ||
      dist_op_is(op, "dist.sort") || dist_op_is(op, "dist.scan") ||
      dist_op_is(op, "dist.reshard") || dist_op_is(op, "dist.shard_tensor"))
    return by_dim(ratio, side, mlirOperationGetOperand(op, last), dim);
  return by_unknown(ratio, side, tensor, dim);
}

static bool is_one(const Ratio *ratio) {
  for (int at = 0; at < ratio->count; at++)
    if (ratio->unknowns[at].power != 0)
      return false;
  return ratio->sides[0] == ratio->sides[1];
}

bool dist_size_is_dim(MlirValue size, MlirValue tensor, int dim) {
  Ratio ratio = {.sides = {1, 1}};
  return by_scalar(&ratio, 0, size) && by_dim(&ratio, 1, tensor, dim) && is_one(&ratio);
}

bool dist_sizes_are_equal(MlirValue one, MlirValue other) {
  Ratio ratio = {.sides = {1, 1}};
  return !DIST_IS_NULL(one) && !DIST_IS_NULL(other) &&
         (mlirValueEqual(one, other) ||
          (by_scalar(&ratio, 0, one) && by_scalar(&ratio, 1, other) && is_one(&ratio)));
}

bool dist_dims_are_equal(MlirValue one, int one_dim, MlirValue other, int other_dim) {
  Ratio ratio = {.sides = {1, 1}};
  return by_dim(&ratio, 0, one, one_dim) && by_dim(&ratio, 1, other, other_dim) && is_one(&ratio);
}
