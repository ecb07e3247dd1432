#include "passes/propagate/scales.h"

#include "core/convert.h"
#include "passes/propagate/build.h"

#include <math.h>

// What the program's constants say of the magnitudes of a value's elements. Zeroed, it says
// nothing.
typedef struct Magnitudes {
  double least; // none is smaller
  double most;  // one may be as large
} Magnitudes;

static const Magnitudes unknown = {0}, no_elements = {INFINITY, 0};

static Magnitudes either(Magnitudes a, Magnitudes b) {
  return (Magnitudes){fmin(a.least, b.least), fmax(a.most, b.most)};
}

static Magnitudes exactly(double value) {
  return (Magnitudes){fabs(value), fabs(value)};
}

static MlirType scalar_type(MlirValue value) {
  return dist_value_is_tensor(value) ? dist_element_of(value) : mlirValueGetType(value);
}

// ---- Constants ----

static Magnitudes of_constant(MlirAttribute value, MlirType type) {
  // A larger constant counts as data, since reading a model's weights for each user takes seconds.
  enum { MAX_BYTES = 1 << 16 };
  if (mlirAttributeIsADenseElements(value) && mlirDenseElementsAttrIsSplat(value))
    value = mlirDenseElementsAttrGetSplatValue(value);
  if (mlirAttributeIsAFloat(value))
    return exactly(mlirFloatAttrGetValueDouble(value));
  if (!mlirTypeIsAFloat(type))
    return exactly((double)dist_attr_int_or(value, 0));
  MlirStringRef bytes;
  DistElementType element;
  if (!dist_element_from_type(type, &element) || !dist_attr_bytes(value, &bytes) ||
      bytes.length > MAX_BYTES)
    return unknown;
  Magnitudes all = no_elements;
  size_t size = (size_t)dist_element_info(element)->bytes;
  for (size_t at = 0; at + size <= bytes.length; at += size)
    all = either(all, exactly(dist_load_float(dist_element_info(element), bytes.data + at)));
  return all;
}

// A narrower type may turn a small constant into zero, and a large one into infinity.
static Magnitudes rounded(Magnitudes exact, MlirType type) {
  if (!mlirTypeIsAFloat(type))
    return exact;
  MlirContext context = mlirTypeGetContext(type);
  return (Magnitudes){
      mlirFloatAttrGetValueDouble(mlirFloatAttrDoubleGet(context, type, exact.least)),
      mlirFloatAttrGetValueDouble(mlirFloatAttrDoubleGet(context, type, exact.most))};
}

// ---- Values ----

static Magnitudes of_value(MlirValue value, int *budget);

static bool is_one_of(MlirOperation op, const char *const *names) {
  while (*names && !dist_op_is(op, *names))
    names++;
  return *names != NULL;
}

// Of the operands from `begin` to `end`.
static Magnitudes of_operands(MlirOperation op, intptr_t begin, intptr_t end, int *budget) {
  Magnitudes all = no_elements;
  for (intptr_t i = begin; i < end; i++)
    all = either(all, of_value(mlirOperationGetOperand(op, i), budget));
  return all;
}

static bool is_structured(MlirOperation op) {
  return dist_op_in_dialect(op, "linalg") && !DIST_IS_NULL(dist_op_body(op));
}

static Magnitudes of_result(MlirOperation op, MlirValue result, int *budget) {
  static const char *const copy_first[] = {"arith.extf",
                                           "arith.truncf",
                                           "arith.sitofp",
                                           "arith.negf",
                                           "math.absf",
                                           "tensor.splat",
                                           "tensor.cast",
                                           "tensor.extract",
                                           "tensor.reshape",
                                           "tensor.extract_slice",
                                           "tensor.expand_shape",
                                           "tensor.collapse_shape",
                                           NULL};
  static const char *const copy_all[] = {"tensor.concat", "tensor.from_elements", NULL};
  static const char *const keep_infinity[] = {"arith.addf", "arith.subf", "arith.mulf", NULL};
  intptr_t position = mlirOpResultGetResultNumber(result), count = mlirOperationGetNumOperands(op);
  if (dist_op_is(op, "arith.constant"))
    return of_constant(dist_op_attr(op, "value"), scalar_type(result));
  if (is_structured(op))
    return of_operands(mlirBlockGetTerminator(dist_op_body(op)), position, position + 1, budget);
  if (dist_op_is_reshard(op) || dist_op_kind(op) == DIST_OP_BARRIER)
    return of_operands(op, position, position + 1, budget);
  if (is_one_of(op, copy_first))
    return rounded(of_operands(op, 0, 1, budget), scalar_type(result));
  if (is_one_of(op, copy_all))
    return of_operands(op, 0, count, budget);
  if (dist_op_is(op, "arith.select"))
    return of_operands(op, 1, 3, budget);
  if (dist_op_is(op, "tensor.insert_slice"))
    return of_operands(op, 0, 2, budget);
  if (dist_op_is(op, "tensor.pad"))
    return either(of_operands(mlirBlockGetTerminator(dist_op_body(op)), 0, 1, budget),
                  of_operands(op, 0, 1, budget));
  if (is_one_of(op, keep_infinity))
    return either(unknown, of_operands(op, 0, count, budget));
  return unknown;
}

static Magnitudes of_value(MlirValue value, int *budget) {
  if (--*budget < 0)
    return unknown;
  if (mlirValueIsAOpResult(value))
    return of_result(mlirOpResultGetOwner(value), value, budget);
  MlirOperation op = mlirBlockGetParentOperation(mlirBlockArgumentGetOwner(value));
  intptr_t position = mlirBlockArgumentGetArgNumber(value);
  if (!is_structured(op) || position >= mlirOperationGetNumOperands(op))
    return unknown;
  return of_operands(op, position, position + 1, budget);
}

static Magnitudes of_operand(MlirOperation op, intptr_t position) {
  int budget = 48; // constants lie a few views from their users
  return of_value(mlirOperationGetOperand(op, position), &budget);
}

// ---- Ops ----

static bool scales_finitely(MlirOperation op, void *unused) {
  (void)unused;
  if (dist_op_is(op, "arith.divf"))
    return of_operand(op, 1).least > 0;
  return !dist_op_is(op, "arith.mulf") ||
         (isfinite(of_operand(op, 0).most) && isfinite(of_operand(op, 1).most));
}

void dist_restrict_scaling(DistDescription *description) {
  if (description->linear_sets.count == 0 || dist_walk(description->op, scales_finitely, NULL))
    return;
  size_t kept = 0;
  for (size_t i = 0; i < description->linear_sets.count; i++) {
    DistLinearSet set = description->linear_sets.items[i];
    set.kinds &= ~(1U << DIST_REDUCE_SUM | 1U << DIST_REDUCE_AVG);
    if (set.kinds)
      description->linear_sets.items[kept++] = set;
  }
  description->linear_sets.count = kept;
  for (size_t i = 0; i < description->factors.count; i++)
    if (description->factors.items[i].role == DIST_FACTOR_LOOKUP)
      description->factors.items[i].role = DIST_FACTOR_WHOLE;
}
