#include "passes/kernels/ops/scalar.h"

#include "passes/kernels/expr/math.h"

#include <math.h>
#include <mlir-c/AffineExpr.h>
#include <string.h>

typedef struct ScalarOp ScalarOp;

// One use of an op.
typedef struct Use {
  DistLowering *lowering;
  DistExprs *exprs;
  MlirOperation op;
  const ScalarOp *meaning;
  DistExpr *x[DIST_MAX_SCALAR_OPERANDS]; // narrow floats are widened, unless the op only moves them
  DistElementType operand_type, type; // of the first operand before that, and of the first result
  DistExpr *second_result;
} Use;

struct ScalarOp {
  const char *name;
  DistExpr *(*build)(Use *use);
  int code;
  const char *function;
};

static DistExpr *integer(const Use *use, int64_t value) {
  return dist_expr_constant(use->exprs, use->operand_type, value);
}

static DistExpr *apply(const Use *use, LLVMOpcode opcode, DistExpr *left, DistExpr *right) {
  return dist_expr_binary(use->exprs, opcode, left, right);
}

static DistExpr *test(const Use *use, LLVMIntPredicate predicate, DistExpr *left, int64_t right) {
  return dist_expr_compare(use->exprs, (int)predicate, left, integer(use, right));
}

static DistExpr *choose(const Use *use, DistExpr *condition, DistExpr *then, DistExpr *otherwise) {
  return dist_expr_select(use->exprs, condition, then, otherwise);
}

static DistExpr *build_binary(Use *use) {
  return apply(use, (LLVMOpcode)use->meaning->code, use->x[0], use->x[1]);
}

// `code` asks for the flag that makes LLVM's abs, ctlz and cttz defined everywhere.
static DistExpr *build_intrinsic(Use *use) {
  DistExpr *second = use->meaning->code ? dist_expr_constant(use->exprs, DIST_I1, 0) : use->x[1];
  return dist_expr_intrinsic(use->exprs, use->meaning->function, use->x[0], second, use->x[2]);
}

static DistExpr *build_function(Use *use) {
  return dist_math_function(use->exprs, use->meaning->function, use->x[0], use->x[1]);
}

static DistExpr *build_negate(Use *use) {
  return apply(use, LLVMFSub, dist_expr_float(use->exprs, use->x[0]->type, -0.0), use->x[0]);
}

static DistExpr *build_rsqrt(Use *use) {
  return apply(use, LLVMFDiv, dist_expr_float(use->exprs, use->x[0]->type, 1),
               dist_expr_intrinsic(use->exprs, "llvm.sqrt", use->x[0], NULL, NULL));
}

static DistExpr *build_clamp(Use *use) {
  DistExpr *capped = dist_expr_intrinsic(use->exprs, "llvm.minimum", use->x[0], use->x[2], NULL);
  return dist_expr_intrinsic(use->exprs, "llvm.maximum", capped, use->x[1], NULL);
}

static DistExpr *build_sincos(Use *use) {
  use->second_result = dist_math_function(use->exprs, "cos", use->x[0], NULL);
  return dist_math_function(use->exprs, "sin", use->x[0], NULL);
}

static DistExpr *compare_size(const Use *use, int predicate, double limit) {
  DistExpr *size = dist_expr_intrinsic(use->exprs, "llvm.fabs", use->x[0], NULL, NULL);
  return dist_expr_compare(use->exprs, predicate, size,
                           dist_expr_float(use->exprs, size->type, limit));
}

static DistExpr *build_class(Use *use) {
  return compare_size(use, use->meaning->code, INFINITY);
}

static DistExpr *build_is_normal(Use *use) {
  DistFloatFormat format = dist_element_info(use->operand_type)->format;
  double least = format.fraction_bits ? ldexp(4, -(1 << (format.exponent_bits - 1))) : 0;
  return apply(use, LLVMAnd, compare_size(use, LLVMRealOLT, INFINITY),
               compare_size(use, LLVMRealOGE, least));
}

static DistExpr *build_float_power(Use *use) {
  return dist_math_integer_power(use->exprs, use->x[0], use->x[1]);
}

static DistExpr *build_integer_power(Use *use) {
  DistExpr *base = use->x[0], *exponent = use->x[1], *power = integer(use, 1);
  for (int bit = 0; bit < dist_element_bits(base->type) - 1; bit++) {
    DistExpr *mask = integer(use, INT64_C(1) << bit);
    DistExpr *set = exponent->kind == DIST_EXPR_CONSTANT
                        ? dist_expr_constant(use->exprs, DIST_I1, exponent->value >> bit)
                        : test(use, LLVMIntNE, apply(use, LLVMAnd, exponent, mask), 0);
    power = choose(use, set, apply(use, LLVMMul, power, base), power);
    base = apply(use, LLVMMul, base, base);
  }
  // A negative power is a fraction, unless the base is 1 or -1.
  DistExpr *unit =
      apply(use, LLVMOr, test(use, LLVMIntEQ, use->x[0], 1), test(use, LLVMIntEQ, use->x[0], -1));
  return choose(use, test(use, LLVMIntSLT, exponent, 0), choose(use, unit, power, integer(use, 0)),
                power);
}

// LLVM leaves a shift by the width or more undefined. Here it shifts every bit out, in two steps.
// A select on the amount would be simpler, but for a GPU LLVM 22 then reads only its low 32 bits.
static DistExpr *build_shift(Use *use) {
  LLVMOpcode opcode = (LLVMOpcode)use->meaning->code;
  int last = dist_element_bits(use->type) - 1;
  if (last == 0)
    return opcode == LLVMAShr ? use->x[0] : choose(use, use->x[1], integer(use, 0), use->x[0]);
  DistExpr *most =
      dist_expr_intrinsic(use->exprs, "llvm.umin", use->x[1], integer(use, last), NULL);
  DistExpr *rest =
      dist_expr_cast(use->exprs, LLVMZExt, test(use, LLVMIntUGT, use->x[1], last), use->type);
  return apply(use, opcode, apply(use, opcode, use->x[0], most), rest);
}

// The processor traps on a zero divisor, and on the lowest integer over -1.
static DistExpr *divide(const Use *use, LLVMOpcode opcode, DistExpr *left, DistExpr *right) {
  if (right->kind != DIST_EXPR_CONSTANT || right->value == 0) {
    uint32_t failure = dist_library_failure(
        use->lowering->library, mlirOperationGetLocation(use->op), "integer division by zero");
    right = dist_expr_guard(use->exprs, test(use, LLVMIntNE, right, 0), failure, right);
  }
  if (opcode == LLVMUDiv || opcode == LLVMURem)
    return apply(use, opcode, left, right);
  DistExpr *negates = test(use, LLVMIntEQ, right, -1);
  if (opcode == LLVMSDiv)
    left = choose(use, negates, apply(use, LLVMSub, integer(use, 0), left), left);
  return apply(use, opcode, left, choose(use, negates, integer(use, 1), right));
}

static DistExpr *build_divide(Use *use) {
  return divide(use, (LLVMOpcode)use->meaning->code, use->x[0], use->x[1]);
}

static DistExpr *is_inexact(const Use *use, LLVMOpcode remainder, DistExpr *left, DistExpr *right) {
  return dist_expr_cast(use->exprs, LLVMZExt,
                        test(use, LLVMIntNE, divide(use, remainder, left, right), 0), left->type);
}

static DistExpr *divide_and_round(const Use *use, bool up, DistExpr *left, DistExpr *right) {
  DistExpr *below_zero =
      apply(use, LLVMXor, test(use, LLVMIntSLT, left, 0), test(use, LLVMIntSLT, right, 0));
  DistExpr *inexact = is_inexact(use, LLVMSRem, left, right), *zero = integer(use, 0);
  return apply(use, up ? LLVMAdd : LLVMSub, divide(use, LLVMSDiv, left, right),
               choose(use, below_zero, up ? zero : inexact, up ? inexact : zero));
}

static DistExpr *build_rounded_divide(Use *use) {
  return divide_and_round(use, use->meaning->code, use->x[0], use->x[1]);
}

static DistExpr *build_unsigned_ceil_divide(Use *use) {
  return apply(use, LLVMAdd, divide(use, LLVMUDiv, use->x[0], use->x[1]),
               is_inexact(use, LLVMURem, use->x[0], use->x[1]));
}

static DistExpr *build_add_with_carry(Use *use) {
  DistExpr *sum = apply(use, LLVMAdd, use->x[0], use->x[1]);
  use->second_result = dist_expr_compare(use->exprs, LLVMIntULT, sum, use->x[0]);
  return sum;
}

// Long multiplication of halves; `code` is the shift that takes the upper one.
static DistExpr *build_wide_multiply(Use *use) {
  LLVMOpcode shift = (LLVMOpcode)use->meaning->code;
  int half_width = dist_element_bits(use->type) / 2;
  DistExpr *half = integer(use, half_width), *mask = integer(use, (INT64_C(1) << half_width) - 1);
  DistExpr *low[2], *high[2];
  for (size_t i = 0; i < 2; i++) {
    low[i] = apply(use, LLVMAnd, use->x[i], mask);
    high[i] = apply(use, shift, use->x[i], half);
  }
  DistExpr *first = apply(use, LLVMAdd, apply(use, LLVMMul, high[0], low[1]),
                          apply(use, LLVMLShr, apply(use, LLVMMul, low[0], low[1]), half));
  DistExpr *second =
      apply(use, LLVMAdd, apply(use, LLVMMul, low[0], high[1]), apply(use, LLVMAnd, first, mask));
  DistExpr *carries =
      apply(use, LLVMAdd, apply(use, shift, first, half), apply(use, shift, second, half));
  use->second_result = half_width
                           ? apply(use, LLVMAdd, apply(use, LLVMMul, high[0], high[1]), carries)
                           : integer(use, 0);
  return apply(use, LLVMMul, use->x[0], use->x[1]);
}

static DistExpr *build_compare(Use *use) {
  static const int integers[] = {LLVMIntEQ,  LLVMIntNE,  LLVMIntSLT, LLVMIntSLE, LLVMIntSGT,
                                 LLVMIntSGE, LLVMIntULT, LLVMIntULE, LLVMIntUGT, LLVMIntUGE};
  static const int reals[] = {LLVMRealPredicateFalse,
                              LLVMRealOEQ,
                              LLVMRealOGT,
                              LLVMRealOGE,
                              LLVMRealOLT,
                              LLVMRealOLE,
                              LLVMRealONE,
                              LLVMRealORD,
                              LLVMRealUEQ,
                              LLVMRealUGT,
                              LLVMRealUGE,
                              LLVMRealULT,
                              LLVMRealULE,
                              LLVMRealUNE,
                              LLVMRealUNO,
                              LLVMRealPredicateTrue};
  int64_t predicate = dist_attr_int_or(dist_op_attr(use->op, "predicate"), 0);
  const int *predicates = dist_element_is_float(use->operand_type) ? reals : integers;
  return dist_expr_compare(use->exprs, predicates[predicate], use->x[0], use->x[1]);
}

static DistExpr *build_select(Use *use) {
  return choose(use, use->x[0], use->x[1], use->x[2]);
}

static DistExpr *build_resize(Use *use) {
  bool grows = dist_element_bits(use->type) > dist_element_bits(use->operand_type);
  return dist_expr_cast(use->exprs, grows ? (LLVMOpcode)use->meaning->code : LLVMTrunc, use->x[0],
                        use->type);
}

static DistExpr *build_cast(Use *use) {
  DistElementType type = use->type;
  // Going through a type that holds the integer exactly rounds only once.
  if (dist_element_is_narrow(type))
    type = dist_element_bits(use->operand_type) <= 16 ? DIST_F32 : DIST_F64;
  return dist_expr_cast(use->exprs, (LLVMOpcode)use->meaning->code, use->x[0], type);
}

static DistExpr *build_float_cast(Use *use) {
  if (dist_attr_int_or(dist_op_attr(use->op, "roundingmode"), 0) != 0) {
    dist_op_error(use->op, "only the rounding mode to_nearest_even is supported");
    return NULL;
  }
  return dist_expr_convert_float(use->exprs, use->x[0], use->type);
}

// Exporters go between ui8 and i8 with unrealized_conversion_cast, for which `code` is false.
static DistExpr *build_bitcast(Use *use) {
  if (!use->meaning->code && use->operand_type != use->type) {
    dist_op_error(use->op, "%s may only change whether an integer is signed", use->meaning->name);
    return NULL;
  }
  return dist_expr_cast(use->exprs, LLVMBitCast, use->x[0], use->type);
}

static DistExpr *apply_affine(const Use *use, MlirAffineExpr expr, intptr_t dim_count) {
  if (mlirAffineExprIsAConstant(expr))
    return integer(use, mlirAffineConstantExprGetValue(expr));
  if (mlirAffineExprIsADim(expr))
    return use->x[mlirAffineDimExprGetPosition(expr)];
  if (mlirAffineExprIsASymbol(expr))
    return use->x[dim_count + mlirAffineSymbolExprGetPosition(expr)];
  DistExpr *left = apply_affine(use, mlirAffineBinaryOpExprGetLHS(expr), dim_count);
  DistExpr *right = apply_affine(use, mlirAffineBinaryOpExprGetRHS(expr), dim_count);
  if (mlirAffineExprIsAAdd(expr) || mlirAffineExprIsAMul(expr))
    return apply(use, mlirAffineExprIsAAdd(expr) ? LLVMAdd : LLVMMul, left, right);
  DistExpr *quotient = divide_and_round(use, mlirAffineExprIsACeilDiv(expr), left, right);
  return mlirAffineExprIsAMod(expr)
             ? apply(use, LLVMSub, left, apply(use, LLVMMul, quotient, right))
             : quotient;
}

bool dist_scalar_check_depth(MlirOperation op, const DistExpr *expr) {
  return expr->depth <= DIST_EXPR_MAX_DEPTH ||
         dist_op_error(op, "this ends a chain of more than %d scalar steps in one op; split the op",
                       DIST_EXPR_MAX_DEPTH);
}

DistExpr *dist_affine_map_apply(DistLowering *lowering, MlirAffineMap map, size_t result,
                                DistExpr *const *inputs) {
  Use use = {.lowering = lowering,
             .exprs = &lowering->exprs,
             .op = lowering->op,
             .operand_type = DIST_I64};
  memcpy(use.x, inputs, (size_t)mlirAffineMapGetNumInputs(map) * sizeof *inputs);
  DistExpr *value = apply_affine(&use, mlirAffineMapGetResult(map, (intptr_t)result),
                                 mlirAffineMapGetNumDims(map));
  return dist_scalar_check_depth(lowering->op, value) ? value : NULL;
}

static DistExpr *build_affine(Use *use) {
  MlirAffineMap map = mlirAffineMapAttrGetValue(dist_op_attr(use->op, "map"));
  DistExpr *result = NULL;
  for (intptr_t i = 0; i < mlirAffineMapGetNumResults(map); i++) {
    DistExpr *next =
        apply_affine(use, mlirAffineMapGetResult(map, i), mlirAffineMapGetNumDims(map));
    result = i ? dist_expr_intrinsic(use->exprs, use->meaning->function, result, next, NULL) : next;
  }
  return result;
}

// clang-format off
#define BINARY(name, opcode) {"arith." name, build_binary, opcode, NULL}
#define INTRINSIC(name, function) {name, build_intrinsic, 0, "llvm." function}
#define FUNCTION(name) {"math." name, build_function, 0, name}

static const ScalarOp scalar_ops[] = {
    BINARY("addf", LLVMFAdd), BINARY("subf", LLVMFSub), BINARY("mulf", LLVMFMul),
    BINARY("divf", LLVMFDiv), BINARY("addi", LLVMAdd), BINARY("subi", LLVMSub),
    BINARY("muli", LLVMMul), BINARY("andi", LLVMAnd), BINARY("ori", LLVMOr),
    BINARY("xori", LLVMXor),
    {"arith.select", build_select, 0, NULL},
    {"arith.cmpi", build_compare, 0, NULL},
    {"arith.cmpf", build_compare, 0, NULL},
    {"arith.index_cast", build_resize, LLVMSExt, NULL},
    {"arith.index_castui", build_resize, LLVMZExt, NULL},
    {"arith.extsi", build_resize, LLVMSExt, NULL},
    {"arith.extui", build_resize, LLVMZExt, NULL},
    {"arith.trunci", build_resize, LLVMTrunc, NULL},
    {"arith.extf", build_float_cast, 0, NULL},
    {"arith.truncf", build_float_cast, 0, NULL},
    {"arith.sitofp", build_cast, LLVMSIToFP, NULL},
    {"arith.uitofp", build_cast, LLVMUIToFP, NULL},
    {"arith.fptosi", build_cast, LLVMFPToSI, NULL},
    {"arith.fptoui", build_cast, LLVMFPToUI, NULL},
    {"arith.bitcast", build_bitcast, true, NULL},
    {"tensor.bitcast", build_bitcast, true, NULL},
    {"builtin.unrealized_conversion_cast", build_bitcast, false, NULL},
    {"arith.negf", build_negate, 0, NULL},
    {"arith.remf", build_function, 0, "fmod"},
    {"arith.shli", build_shift, LLVMShl, NULL},
    {"arith.shrsi", build_shift, LLVMAShr, NULL},
    {"arith.shrui", build_shift, LLVMLShr, NULL},
    {"arith.divsi", build_divide, LLVMSDiv, NULL},
    {"arith.divui", build_divide, LLVMUDiv, NULL},
    {"arith.remsi", build_divide, LLVMSRem, NULL},
    {"arith.remui", build_divide, LLVMURem, NULL},
    {"arith.floordivsi", build_rounded_divide, false, NULL},
    {"arith.ceildivsi", build_rounded_divide, true, NULL},
    {"arith.ceildivui", build_unsigned_ceil_divide, 0, NULL},
    {"arith.addui_extended", build_add_with_carry, 0, NULL},
    {"arith.mulsi_extended", build_wide_multiply, LLVMAShr, NULL},
    {"arith.mului_extended", build_wide_multiply, LLVMLShr, NULL},
    INTRINSIC("arith.maximumf", "maximum"), INTRINSIC("arith.minimumf", "minimum"),
    // Never llvm.maxnum or llvm.minnum. LLVM 22's vectoriser gives their reductions an exit to a
    // scalar loop at a NaN. If it also masks the tail, as it does for under 16 steps, it rounds the
    // steps down to whole vectors and never does the rest. These two mean the same, with no exit.
    INTRINSIC("arith.maxnumf", "maximumnum"), INTRINSIC("arith.minnumf", "minimumnum"),
    INTRINSIC("arith.maxsi", "smax"), INTRINSIC("arith.minsi", "smin"),
    INTRINSIC("arith.maxui", "umax"), INTRINSIC("arith.minui", "umin"),
    INTRINSIC("math.absf", "fabs"), INTRINSIC("math.copysign", "copysign"),
    INTRINSIC("math.sqrt", "sqrt"), INTRINSIC("math.fma", "fma"),
    INTRINSIC("math.floor", "floor"), INTRINSIC("math.ceil", "ceil"),
    INTRINSIC("math.trunc", "trunc"), INTRINSIC("math.round", "round"),
    INTRINSIC("math.roundeven", "roundeven"), INTRINSIC("math.ctpop", "ctpop"),
    {"math.absi", build_intrinsic, true, "llvm.abs"},
    {"math.ctlz", build_intrinsic, true, "llvm.ctlz"},
    {"math.cttz", build_intrinsic, true, "llvm.cttz"},
    FUNCTION("exp"), FUNCTION("exp2"), FUNCTION("expm1"), FUNCTION("log"), FUNCTION("log2"),
    FUNCTION("log10"), FUNCTION("log1p"), FUNCTION("erf"), FUNCTION("erfc"), FUNCTION("cbrt"),
    FUNCTION("sin"), FUNCTION("cos"), FUNCTION("tan"), FUNCTION("asin"), FUNCTION("acos"),
    FUNCTION("atan"), FUNCTION("atan2"), FUNCTION("sinh"), FUNCTION("cosh"), FUNCTION("tanh"),
    FUNCTION("asinh"), FUNCTION("acosh"), FUNCTION("atanh"),
    {"math.powf", build_function, 0, "pow"},
    {"math.fpowi", build_float_power, 0, NULL},
    {"math.ipowi", build_integer_power, 0, NULL},
    {"math.rsqrt", build_rsqrt, 0, NULL},
    {"math.sincos", build_sincos, 0, NULL},
    {"math.clampf", build_clamp, 0, NULL},
    {"math.isnan", build_class, LLVMRealUNO, NULL},
    {"math.isinf", build_class, LLVMRealOEQ, NULL},
    {"math.isfinite", build_class, LLVMRealOLT, NULL},
    {"math.isnormal", build_is_normal, 0, NULL},
    {"affine.apply", build_affine, 0, NULL},
    {"affine.min", build_affine, 0, "llvm.smin"},
    {"affine.max", build_affine, 0, "llvm.smax"},
};
// clang-format on

static const ScalarOp *find_meaning(MlirOperation op) {
  const char *name = dist_op_name(op);
  for (size_t i = 0; i < sizeof scalar_ops / sizeof *scalar_ops; i++)
    if (strcmp(name, scalar_ops[i].name) == 0)
      return &scalar_ops[i];
  return NULL;
}

bool dist_scalar_op_is_known(MlirOperation op) {
  const ScalarOp *meaning = find_meaning(op);
  intptr_t operands = mlirOperationGetNumOperands(op);
  return meaning && operands <= DIST_MAX_SCALAR_OPERANDS &&
         (meaning->build != build_bitcast ||
          (operands == 1 && mlirOperationGetNumResults(op) == 1));
}

bool dist_scalar_op_apply(DistLowering *lowering, MlirOperation op, DistExpr *const *operands,
                          DistExpr **out_results) {
  DistExprs *exprs = &lowering->exprs;
  Use use = {.lowering = lowering, .exprs = exprs, .op = op, .meaning = find_meaning(op)};
  if (!dist_lowering_scalar(lowering, mlirValueGetType(mlirOperationGetResult(op, 0)), &use.type))
    return false;
  intptr_t count = mlirOperationGetNumOperands(op);
  use.operand_type = count ? operands[0]->type : use.type;
  bool only_moves = use.meaning->build == build_select || use.meaning->build == build_bitcast;
  for (intptr_t i = 0; i < count; i++)
    use.x[i] = dist_element_is_narrow(operands[i]->type) && !only_moves
                   ? dist_expr_convert_float(exprs, operands[i], DIST_F32)
                   : operands[i];
  out_results[0] = use.meaning->build(&use);
  out_results[1] = use.second_result;
  // Rounding after every op makes a result the same however the ops are fused.
  for (size_t i = 0; i < 2 && out_results[i] && dist_element_is_narrow(use.type); i++)
    out_results[i] = dist_expr_convert_float(exprs, out_results[i], use.type);
  return out_results[0] && dist_scalar_check_depth(op, out_results[0]) &&
         !lowering->pool.exhausted && !lowering->library->pool->exhausted;
}

DistExpr *dist_scalar_constant(DistLowering *lowering, MlirAttribute attr, DistElementType type) {
  if (mlirAttributeIsAFloat(attr))
    return dist_expr_float(&lowering->exprs, type, mlirFloatAttrGetValueDouble(attr));
  if (mlirAttributeIsAInteger(attr))
    return dist_expr_constant(&lowering->exprs, type, (int64_t)mlirIntegerAttrGetValueUInt(attr));
  dist_op_error(lowering->op, "the constant %s is not a number",
                dist_attr_text(&lowering->pool, attr));
  return NULL;
}
