// The coefficients are minimax fits over the stated ranges, highest power first. Each function is
// within 3 units in the last place, which test/e2e/test_kernel_math.py checks.
#include "passes/kernels/expr/math.h"

#include <math.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

// ln 2 in two parts, of which the first times any f32 exponent is exact.
#define LN2_HIGH 0.693359375
#define LN2_LOW (-2.12194440e-4)

static DistExpr *number(DistExprs *exprs, double value) {
  return dist_expr_float(exprs, DIST_F32, value);
}

static DistExpr *with_integer(DistExprs *exprs, LLVMOpcode opcode, DistExpr *left, int32_t right) {
  return dist_expr_binary(exprs, opcode, left, dist_expr_constant(exprs, DIST_I32, right));
}

static DistExpr *with_number(DistExprs *exprs, LLVMOpcode opcode, DistExpr *left, double right) {
  return dist_expr_binary(exprs, opcode, left, number(exprs, right));
}

static DistExpr *test(DistExprs *exprs, LLVMRealPredicate predicate, DistExpr *left, double right) {
  return dist_expr_compare(exprs, (int)predicate, left, number(exprs, right));
}

static DistExpr *multiply(DistExprs *exprs, DistExpr *left, DistExpr *right) {
  return dist_expr_binary(exprs, LLVMFMul, left, right);
}

static DistExpr *multiply_add(DistExprs *exprs, DistExpr *left, DistExpr *right, DistExpr *addend) {
  return dist_expr_intrinsic(exprs, "llvm.fmuladd", left, right, addend);
}

static DistExpr *bits_of(DistExprs *exprs, DistExpr *x) {
  return dist_expr_cast(exprs, LLVMBitCast, x, DIST_I32);
}

static DistExpr *from_bits(DistExprs *exprs, DistExpr *bits) {
  return dist_expr_cast(exprs, LLVMBitCast, bits, DIST_F32);
}

// Keeps a NaN.
static DistExpr *at_most(DistExprs *exprs, DistExpr *x, double limit) {
  return dist_expr_select(exprs, test(exprs, LLVMRealOGT, x, limit), number(exprs, limit), x);
}

static DistExpr *polynomial(DistExprs *exprs, DistExpr *x, const double *coefficients,
                            size_t count) {
  DistExpr *sum = number(exprs, coefficients[0]);
  for (size_t i = 1; i < count; i++)
    sum = multiply_add(exprs, sum, x, number(exprs, coefficients[i]));
  return sum;
}

static DistExpr *power_of_two(DistExprs *exprs, DistExpr *exponent) {
  return from_bits(exprs,
                   with_integer(exprs, LLVMShl, with_integer(exprs, LLVMAdd, exponent, 127), 23));
}

// The whole number nearest to x / ln 2, as an f32 and as an i32.
static DistExpr *nearest_exponent(DistExprs *exprs, DistExpr *x, DistExpr **out_integer) {
  // Adding this leaves the nearest integer in the low bits.
  const double shifter = 0x1.8p23;
  const int32_t shifter_bits = 0x4b400000;
  DistExpr *shifted = multiply_add(exprs, x, number(exprs, M_LOG2E), number(exprs, shifter));
  *out_integer = with_integer(exprs, LLVMSub, bits_of(exprs, shifted), shifter_bits);
  return with_number(exprs, LLVMFSub, shifted, shifter);
}

// PTX promises these to within 2 units in the last place and 1. Both flush subnormal numbers.
static DistExpr *gpu_exp2(DistExprs *exprs, DistExpr *x) {
  return dist_expr_intrinsic(exprs, "llvm.nvvm.ex2.approx.ftz", x, NULL, NULL);
}

static DistExpr *gpu_reciprocal(DistExprs *exprs, DistExpr *x) {
  return dist_expr_intrinsic(exprs, "llvm.nvvm.rcp.approx.ftz.f", x, NULL, NULL);
}

// Only the power of two is kept normal. The rest of x then brings overflow, underflow and NaN.
static DistExpr *gpu_exp(DistExprs *exprs, DistExpr *x) {
  const double log2e_high = (float)M_LOG2E;
  DistExpr *exponent,
      *bounded = dist_expr_intrinsic(exprs, "llvm.maxnum", x, number(exprs, -87.5), NULL);
  bounded = dist_expr_intrinsic(exprs, "llvm.minnum", bounded, number(exprs, 88), NULL);
  DistExpr *whole = nearest_exponent(exprs, bounded, &exponent);
  DistExpr *rest =
      multiply_add(exprs, x, number(exprs, log2e_high), with_number(exprs, LLVMFMul, whole, -1));
  rest = multiply_add(exprs, x, number(exprs, M_LOG2E - log2e_high), rest);
  return multiply(exprs, gpu_exp2(exprs, rest), power_of_two(exprs, exponent));
}

// exp(x) as the result times 2 to the `*out_exponent`.
static DistExpr *exp_parts(DistExprs *exprs, DistExpr *x, DistExpr **out_exponent) {
  // (exp(r) - 1 - r) / r^2 for |r| <= ln(2) / 2
  static const double series[] = {0.00138145577, 0.00836873577, 0.0416683899, 0.166665205,
                                  0.499999934};
  DistExpr *whole = nearest_exponent(exprs, x, out_exponent);
  DistExpr *r = multiply_add(exprs, whole, number(exprs, -LN2_HIGH), x);
  r = multiply_add(exprs, whole, number(exprs, -LN2_LOW), r);
  DistExpr *tail = polynomial(exprs, r, series, COUNT(series));
  return with_number(exprs, LLVMFAdd, multiply_add(exprs, tail, multiply(exprs, r, r), r), 1);
}

// For |x| < 87, where the result is a normal number.
static DistExpr *moderate_exp(DistExprs *exprs, DistExpr *x) {
  DistExpr *exponent;
  DistExpr *fraction = exp_parts(exprs, x, &exponent);
  return multiply(exprs, fraction, power_of_two(exprs, exponent));
}

static DistExpr *exp_f32(DistExprs *exprs, DistExpr *x) {
  if (exprs->for_gpu)
    return gpu_exp(exprs, x);
  // A masked softmax is half -inf. Letting that underflow would be slow on many processors.
  DistExpr *vanishes = test(exprs, LLVMRealOLT, x, -104);
  x = dist_expr_select(exprs, vanishes, number(exprs, 0), at_most(exprs, x, 89));
  DistExpr *exponent;
  DistExpr *result = exp_parts(exprs, x, &exponent);
  // Scaling in two steps reaches both subnormal numbers and infinity.
  DistExpr *half = with_integer(exprs, LLVMAShr, exponent, 1);
  result = multiply(exprs, result, power_of_two(exprs, half));
  result = multiply(exprs, result,
                    power_of_two(exprs, dist_expr_binary(exprs, LLVMSub, exponent, half)));
  return dist_expr_select(exprs, vanishes, number(exprs, 0), result);
}

// 1 - 2 / (exp(2 x) + 1)
static DistExpr *large_tanh(DistExprs *exprs, DistExpr *x) {
  if (exprs->for_gpu) {
    DistExpr *growth = gpu_exp2(exprs, with_number(exprs, LLVMFMul, x, 2 * M_LOG2E));
    return multiply_add(exprs, gpu_reciprocal(exprs, with_number(exprs, LLVMFAdd, growth, 1)),
                        number(exprs, -2), number(exprs, 1));
  }
  DistExpr *growth = moderate_exp(exprs, with_number(exprs, LLVMFMul, x, 2));
  DistExpr *gap =
      dist_expr_binary(exprs, LLVMFDiv, number(exprs, 2), with_number(exprs, LLVMFAdd, growth, 1));
  return dist_expr_binary(exprs, LLVMFSub, number(exprs, 1), gap);
}

static DistExpr *tanh_f32(DistExprs *exprs, DistExpr *x) {
  // (tanh(x) / x - 1) / x^2 in x^2, for |x| <= 0.625
  static const double series[] = {-0.00571703655, 0.020650579, -0.0537434953, 0.133314912,
                                  -0.333332839};
  DistExpr *size = dist_expr_intrinsic(exprs, "llvm.fabs", x, NULL, NULL);
  size = exprs->for_gpu ? size : at_most(exprs, size, 10);
  DistExpr *square = multiply(exprs, size, size);
  DistExpr *tail = multiply(exprs, polynomial(exprs, square, series, COUNT(series)), square);
  DistExpr *small = multiply_add(exprs, tail, size, size);
  DistExpr *large = large_tanh(exprs, size);
  DistExpr *result = dist_expr_select(exprs, test(exprs, LLVMRealOLT, size, 0.625), small, large);
  return dist_expr_intrinsic(exprs, "llvm.copysign", result, x, NULL);
}

static DistExpr *erf_f32(DistExprs *exprs, DistExpr *x) {
  // erf(x) / x - 1 in x^2, for |x| <= 1
  static const double near[] = {7.88911953e-05, -0.000802084128, 0.00518953534, -0.0268544446,
                                0.112836002,    -0.376126271,    0.128379166};
  // ln(erfc(x)) in x - 1, for 1 <= x <= 4
  static const double far[] = {0.00015453669, -0.00171526969, 0.00975200378, -0.0414262432,
                               -0.843134939,  -2.63896558,    -1.84960553};
  DistExpr *size = at_most(exprs, dist_expr_intrinsic(exprs, "llvm.fabs", x, NULL, NULL), 4);
  DistExpr *tail = polynomial(exprs, multiply(exprs, size, size), near, COUNT(near));
  DistExpr *small = multiply_add(exprs, tail, size, size);
  DistExpr *log_gap = polynomial(exprs, with_number(exprs, LLVMFSub, size, 1), far, COUNT(far));
  DistExpr *large =
      dist_expr_binary(exprs, LLVMFSub, number(exprs, 1), moderate_exp(exprs, log_gap));
  DistExpr *result = dist_expr_select(exprs, test(exprs, LLVMRealOLT, size, 1), small, large);
  return dist_expr_intrinsic(exprs, "llvm.copysign", result, x, NULL);
}

// ln(1 + f) for sqrt(1/2) <= 1 + f <= sqrt(2), from the series of 2 atanh(f / (2 + f)).
static DistExpr *log_near_one(DistExprs *exprs, DistExpr *f) {
  static const double series[] = {2.0 / 9, 2.0 / 7, 2.0 / 5, 2.0 / 3};
  DistExpr *s = dist_expr_binary(exprs, LLVMFDiv, f, with_number(exprs, LLVMFAdd, f, 2));
  DistExpr *square = multiply(exprs, s, s);
  DistExpr *tail = multiply(exprs, polynomial(exprs, square, series, COUNT(series)), square);
  // 2s is f - s f.
  return multiply_add(exprs, s, dist_expr_binary(exprs, LLVMFSub, tail, f), f);
}

static DistExpr *log_f32(DistExprs *exprs, DistExpr *x) {
  const int32_t sqrt_half_bits = 0x3f3504f3, fraction_mask = 0x7fffff;
  DistExpr *subnormal = test(exprs, LLVMRealOLT, x, 0x1p-126);
  DistExpr *normal = dist_expr_select(exprs, subnormal, with_number(exprs, LLVMFMul, x, 0x1p23), x);
  DistExpr *bits = with_integer(exprs, LLVMSub, bits_of(exprs, normal), sqrt_half_bits);
  DistExpr *exponent =
      dist_expr_cast(exprs, LLVMSIToFP, with_integer(exprs, LLVMAShr, bits, 23), DIST_F32);
  exponent =
      dist_expr_select(exprs, subnormal, with_number(exprs, LLVMFSub, exponent, 23), exponent);
  DistExpr *fraction = from_bits(
      exprs, with_integer(exprs, LLVMAdd, with_integer(exprs, LLVMAnd, bits, fraction_mask),
                          sqrt_half_bits));
  DistExpr *result = log_near_one(exprs, with_number(exprs, LLVMFSub, fraction, 1));
  result = multiply_add(exprs, exponent, number(exprs, LN2_LOW), result);
  result = multiply_add(exprs, exponent, number(exprs, LN2_HIGH), result);
  result = dist_expr_select(exprs, test(exprs, LLVMRealOEQ, x, INFINITY), x, result);
  result =
      dist_expr_select(exprs, test(exprs, LLVMRealOEQ, x, 0), number(exprs, -INFINITY), result);
  return dist_expr_select(exprs, test(exprs, LLVMRealULT, x, 0), number(exprs, NAN), result);
}

// Longer products lose accuracy, and a negative power by division can overflow on the way.
static DistExpr *small_power(DistExprs *exprs, DistExpr *base, double exponent) {
  DistExpr *one = dist_expr_float(exprs, base->type, 1);
  if (exponent == 0 || exponent == 1)
    return exponent == 0 ? one : base;
  if (exponent == -1)
    return dist_expr_binary(exprs, LLVMFDiv, one, base);
  if (exponent != 2 && exponent != 3 && exponent != 4)
    return NULL;
  DistExpr *square = multiply(exprs, base, base);
  return exponent == 2 ? square : multiply(exprs, square, exponent == 3 ? base : square);
}

DistExpr *dist_math_integer_power(DistExprs *exprs, DistExpr *base, DistExpr *exponent) {
  DistExpr *power = exponent->kind == DIST_EXPR_CONSTANT
                        ? small_power(exprs, base, (double)exponent->value)
                        : NULL;
  if (power)
    return power;
  power = dist_expr_call(exprs, "pow", dist_expr_convert_float(exprs, base, DIST_F64),
                         dist_expr_cast(exprs, LLVMSIToFP, exponent, DIST_F64));
  return dist_expr_convert_float(exprs, power, base->type);
}

DistExpr *dist_math_function(DistExprs *exprs, const char *name, DistExpr *first,
                             DistExpr *second) {
  static const struct {
    const char *name;
    DistExpr *(*build)(DistExprs *, DistExpr *);
  } inlined[] = {{"exp", exp_f32}, {"log", log_f32}, {"tanh", tanh_f32}, {"erf", erf_f32}};
  for (size_t i = 0; first->type == DIST_F32 && i < COUNT(inlined); i++)
    if (strcmp(name, inlined[i].name) == 0)
      return inlined[i].build(exprs, first);
  double exponent;
  DistExpr *power = NULL;
  if (strcmp(name, "pow") == 0 && dist_expr_as_float(second, &exponent))
    power = small_power(exprs, first, exponent);
  return power ? power : dist_expr_call(exprs, name, first, second);
}
