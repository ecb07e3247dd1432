#include "passes/propagate/probes.h"

#include "passes/propagate/build.h"

#include <mlir-c/AffineExpr.h>
#include <string.h>

enum { MOST_OPERANDS = 8, MOST_DEPTH = 256 };

typedef __int128 Wide;

DistProbed dist_probed_constant(int64_t value) {
  return (DistProbed){{value, value, value, value}};
}

bool dist_probed_equal(const DistProbed *one, const DistProbed *other) {
  return memcmp(one->values, other->values, sizeof one->values) == 0;
}

bool dist_probed_multiply(DistProbed *product, const DistProbed *factor) {
  for (int i = 0; i < DIST_PROBES; i++)
    if (__builtin_mul_overflow(product->values[i], factor->values[i], &product->values[i]))
      return false;
  return true;
}

static bool divide(Wide left, Wide right, bool rounds_up, Wide *out_value) {
  if (left < 0 || right <= 0)
    return false;
  *out_value = left / right + (rounds_up && left % right != 0);
  return true;
}

static bool apply_affine(MlirAffineExpr expr, const Wide *inputs, intptr_t dim_count,
                         Wide *out_value) {
  if (!mlirAffineExprIsABinary(expr)) {
    *out_value = mlirAffineExprIsAConstant(expr) ? mlirAffineConstantExprGetValue(expr)
                 : mlirAffineExprIsADim(expr)
                     ? inputs[mlirAffineDimExprGetPosition(expr)]
                     : inputs[dim_count + mlirAffineSymbolExprGetPosition(expr)];
    return true;
  }
  Wide left, right;
  if (!apply_affine(mlirAffineBinaryOpExprGetLHS(expr), inputs, dim_count, &left) ||
      !apply_affine(mlirAffineBinaryOpExprGetRHS(expr), inputs, dim_count, &right))
    return false;
  if (mlirAffineExprIsAAdd(expr))
    return !__builtin_add_overflow(left, right, out_value);
  if (mlirAffineExprIsAMul(expr))
    return !__builtin_mul_overflow(left, right, out_value);
  return !mlirAffineExprIsAMod(expr) &&
         divide(left, right, mlirAffineExprIsACeilDiv(expr), out_value);
}

// arith.cmpi's predicates are eq, ne, and then lt, le, gt and ge, signed and unsigned.
static bool compare(MlirOperation op, Wide left, Wide right, Wide *out_value) {
  enum { FIRST_ORDER = 2, FIRST_UNSIGNED = 6 };
  int64_t predicate = dist_attr_int_or(dist_op_attr(op, "predicate"), 0);
  const bool orders[] = {left<right, left <= right, left> right, left >= right};
  *out_value = predicate < FIRST_ORDER ? (left == right) != predicate
                                       : orders[(predicate - FIRST_ORDER) % 4];
  return predicate < FIRST_UNSIGNED || (left >= 0 && right >= 0);
}

static bool apply(MlirOperation op, const Wide *x, Wide *out_value) {
  if (dist_op_is(op, "affine.apply")) {
    MlirAffineMap map = mlirAffineMapAttrGetValue(dist_op_attr(op, "map"));
    return apply_affine(mlirAffineMapGetResult(map, 0), x, mlirAffineMapGetNumDims(map), out_value);
  }
  if (dist_op_is(op, "arith.cmpi"))
    return compare(op, x[0], x[1], out_value);
  Wide quotient = 0, rounded_up = 0, sum = 0, difference = 0, product = 0;
  bool divides = divide(x[0], x[1], false, &quotient) && divide(x[0], x[1], true, &rounded_up);
  bool adds =
      !__builtin_add_overflow(x[0], x[1], &sum) && !__builtin_sub_overflow(x[0], x[1], &difference);
  bool multiplies = !__builtin_mul_overflow(x[0], x[1], &product);
  const struct {
    Wide value;
    const char *name;
    bool exists;
  } meanings[] = {
      {x[0], "arith.index_cast", true},
      {x[0], "arith.extui", x[0] >= 0},
      {sum, "arith.addi", adds},
      {difference, "arith.subi", adds},
      {product, "arith.muli", multiplies},
      {quotient, "arith.divsi", divides},
      {quotient, "arith.divui", divides},
      {quotient, "arith.floordivsi", divides},
      {rounded_up, "arith.ceildivsi", divides},
      {x[0] < x[1] ? x[0] : x[1], "arith.minsi", true},
      {x[0] > x[1] ? x[0] : x[1], "arith.maxsi", true},
      {x[0] > x[1] ? x[0] : x[1], "arith.maxui", x[0] >= 0 && x[1] >= 0},
      {x[0] & x[1], "arith.andi", true},
      {x[0] | x[1], "arith.ori", true},
      {x[0] ? x[1] : x[2], "arith.select", true},
  };
  for (size_t i = 0; i < sizeof meanings / sizeof *meanings; i++)
    if (dist_op_is(op, meanings[i].name)) {
      *out_value = meanings[i].value;
      return meanings[i].exists;
    }
  return false;
}

// Pools do not align 128-bit integers, so the numbers are kept as bytes.
typedef struct Known {
  bool exists;
  char bytes[sizeof(DistProbed)];
} Known;

static bool probe(DistProber *prober, MlirValue value, int depth, DistProbed *out_probed);

static bool work_out(DistProber *prober, MlirValue value, int depth, DistProbed *out_probed) {
  MlirOperation op = dist_value_owner(value);
  MlirType type = mlirValueGetType(value);
  if (DIST_IS_NULL(op) || !(mlirTypeIsAIndex(type) || mlirTypeIsAInteger(type)))
    return false;
  if (dist_op_is(op, "tensor.dim")) {
    int64_t number = prober->dim_count++;
    *out_probed = (DistProbed){{(1 << 28) + 3 + 1009 * number, 1, 2 + number, 601 + 7 * number}};
    return true;
  }
  if (dist_op_is(op, "arith.constant")) {
    int64_t number = dist_value_int_or(value, 0);
    *out_probed = dist_probed_constant(dist_type_is_bool(type) ? number != 0 : number);
    return true;
  }
  DistProbed operands[MOST_OPERANDS] = {0};
  intptr_t count = mlirOperationGetNumOperands(op);
  bool exists = count <= MOST_OPERANDS && depth < MOST_DEPTH;
  for (intptr_t i = 0; exists && i < count; i++)
    exists = probe(prober, mlirOperationGetOperand(op, i), depth + 1, &operands[i]);
  for (int at = 0; exists && at < DIST_PROBES; at++) {
    Wide inputs[MOST_OPERANDS];
    for (int i = 0; i < MOST_OPERANDS; i++)
      inputs[i] = operands[i].values[at];
    exists = apply(op, inputs, &out_probed->values[at]);
  }
  return exists;
}

static bool probe(DistProber *prober, MlirValue value, int depth, DistProbed *out_probed) {
  Known *known = dist_map_get(&prober->known, &value, sizeof value);
  if (!known) {
    known = DIST_NEW(prober->pool, Known, 1);
    if (!known || !dist_map_put(prober->pool, &prober->known, &value, sizeof value, known))
      return false;
    DistProbed probed = {0};
    known->exists = work_out(prober, value, depth, &probed);
    memcpy(known->bytes, &probed, sizeof probed);
  }
  memcpy(out_probed, known->bytes, sizeof *out_probed);
  return known->exists;
}

bool dist_probe(DistProber *prober, MlirValue value, DistProbed *out_probed) {
  return !DIST_IS_NULL(value) && probe(prober, value, 0, out_probed);
}
