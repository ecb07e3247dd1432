#include "passes/kernels/expr/expr.h"

#include "core/convert.h"

#include <string.h>

bool dist_exprs_init(DistExprs *exprs, DistPool *pool, DistSizes *sizes) {
  *exprs = (DistExprs){.pool = pool, .sizes = sizes, .placeholder = DIST_NEW(pool, DistExpr, 1)};
  return exprs->placeholder != NULL;
}

static void derive_facts(DistExpr *expr) {
  expr->loads = expr->kind == DIST_EXPR_LOAD;
  expr->carried = expr->kind == DIST_EXPR_CARRIED ? UINT32_C(1) << expr->value : 0;
  for (uint32_t loop = 0; loop < expr->stride_count; loop++)
    if (expr->strides[loop] != 0)
      expr->loops |= UINT32_C(1) << loop;
  for (size_t i = 0; i < 3 && expr->operands[i]; i++) {
    const DistExpr *operand = expr->operands[i];
    expr->loops |= operand->loops;
    expr->carried |= operand->carried;
    expr->loads |= operand->loads;
    if (expr->depth <= operand->depth)
      expr->depth = operand->depth + 1;
  }
}

static DistExpr *intern(DistExprs *exprs, const DistExpr *pattern, const DistSize *strides) {
  const size_t start = offsetof(DistExpr, kind), fixed = offsetof(DistExpr, strides) - start;
  size_t key_size = fixed + pattern->stride_count * sizeof *strides;
  unsigned char key[sizeof(DistExpr) + sizeof(DistAffine)];
  memcpy(key, (const char *)pattern + start, fixed);
  if (strides)
    memcpy(key + fixed, strides, key_size - fixed);
  DistExpr *expr = dist_map_get(&exprs->nodes, key, key_size);
  if (expr)
    return expr;
  expr = dist_pool_alloc(exprs->pool, 1, start + key_size);
  if (!expr || !dist_map_put(exprs->pool, &exprs->nodes, key, key_size, expr))
    return exprs->placeholder;
  memcpy((char *)expr + start, key, key_size);
  derive_facts(expr);
  return expr;
}

static bool compare_integers(LLVMIntPredicate predicate, int64_t left, int64_t right) {
  // Sign extension keeps the unsigned order too.
  bool less = predicate >= LLVMIntSGT ? left < right : (uint64_t)left < (uint64_t)right;
  switch (predicate) {
  case LLVMIntEQ:
    return left == right;
  case LLVMIntNE:
    return left != right;
  case LLVMIntULT:
  case LLVMIntSLT:
    return less;
  case LLVMIntULE:
  case LLVMIntSLE:
    return less || left == right;
  case LLVMIntUGT:
  case LLVMIntSGT:
    return !less && left != right;
  default:
    return !less;
  }
}

static bool is_constant(const DistExpr *expr) {
  return expr->kind == DIST_EXPR_CONSTANT;
}

// LLVM folds the rest. These matter earlier, because they decide which loads and checks remain.
static DistExpr *fold(DistExprs *exprs, const DistExpr *expr) {
  DistExpr *const *operands = expr->operands;
  if (expr->kind == DIST_EXPR_SELECT && is_constant(operands[0]))
    return operands[operands[0]->value ? 1 : 2];
  if (expr->kind == DIST_EXPR_GUARD && is_constant(operands[0]) && operands[0]->value)
    return operands[1];
  if (expr->kind == DIST_EXPR_COMPARE && is_constant(operands[0]) && is_constant(operands[1]) &&
      !dist_element_is_float(operands[0]->type))
    return dist_expr_constant(
        exprs, DIST_I1,
        compare_integers((LLVMIntPredicate)expr->code, operands[0]->value, operands[1]->value));
  int64_t integer;
  if (expr->kind == DIST_EXPR_INDEX && expr->stride_count == 0 && exprs->sizes &&
      dist_size_as_integer(exprs->sizes, expr->value, &integer))
    return dist_expr_constant(exprs, expr->type, integer);
  return NULL;
}

DistExpr *dist_expr_like(DistExprs *exprs, const DistExpr *pattern, DistExpr *const *operands,
                         const DistAffine *affine) {
  DistExpr expr = *pattern;
  const DistSize *strides = pattern->stride_count ? pattern->strides : NULL;
  if (operands)
    memcpy(expr.operands, operands, sizeof expr.operands);
  if (affine) {
    strides = affine->strides;
    expr.value = affine->offset;
    for (expr.stride_count = DIST_MAX_LOOPS; expr.stride_count; expr.stride_count--)
      if (strides[expr.stride_count - 1] != 0)
        break;
  }
  DistExpr *folded = fold(exprs, &expr);
  return folded ? folded : intern(exprs, &expr, strides);
}

#define MAKE(exprs, ...) dist_expr_like((exprs), &(DistExpr){__VA_ARGS__}, NULL, NULL)

DistExpr *dist_expr_constant(DistExprs *exprs, DistElementType type, int64_t bits) {
  int unused = dist_element_bits(type) < 64 ? 64 - dist_element_bits(type) : 0;
  int64_t extended = (int64_t)((uint64_t)bits << unused) >> unused;
  return intern(exprs, &(DistExpr){.kind = DIST_EXPR_CONSTANT, .type = type, .value = extended},
                NULL);
}

DistExpr *dist_expr_float(DistExprs *exprs, DistElementType type, double value) {
  int64_t bits = 0;
  dist_store_float(dist_element_info(type), value, &bits);
  return dist_expr_constant(exprs, type, bits);
}

DistExpr *dist_expr_index(DistExprs *exprs, const DistAffine *affine) {
  return dist_expr_like(exprs, &(DistExpr){.kind = DIST_EXPR_INDEX, .type = DIST_I64}, NULL,
                        affine);
}

DistExpr *dist_expr_size(DistExprs *exprs, DistSize size) {
  return dist_expr_index(exprs, &(DistAffine){.offset = size});
}

DistExpr *dist_expr_loop(DistExprs *exprs, size_t loop) {
  DistAffine affine = {0};
  affine.strides[loop] = 1;
  return dist_expr_index(exprs, &affine);
}

DistExpr *dist_expr_load(DistExprs *exprs, DistElementType type, const DistView *view) {
  DistAffine address = {.offset = view->offset};
  for (size_t dim = 0; dim < view->dim_count; dim++)
    address.strides[dim] = view->extents[dim] == 1 ? 0 : view->strides[dim];
  DistExpr load = {.kind = DIST_EXPR_LOAD, .type = type, .buffer = view->buffer};
  return dist_expr_like(exprs, &load, NULL, &address);
}

DistExpr *dist_expr_carried(DistExprs *exprs, DistElementType type, size_t output) {
  return MAKE(exprs, .kind = DIST_EXPR_CARRIED, .type = type, .value = (int64_t)output);
}

DistExpr *dist_expr_guard(DistExprs *exprs, DistExpr *condition, uint32_t failure,
                          DistExpr *value) {
  return MAKE(exprs, .kind = DIST_EXPR_GUARD, .type = value->type, .value = failure,
              .operands = {condition, value});
}

DistExpr *dist_expr_binary(DistExprs *exprs, LLVMOpcode opcode, DistExpr *left, DistExpr *right) {
  return MAKE(exprs, .kind = DIST_EXPR_BINARY, .type = left->type, .code = (int32_t)opcode,
              .operands = {left, right});
}

DistExpr *dist_expr_compare(DistExprs *exprs, int predicate, DistExpr *left, DistExpr *right) {
  return MAKE(exprs, .kind = DIST_EXPR_COMPARE, .type = DIST_I1, .code = predicate,
              .operands = {left, right});
}

DistExpr *dist_expr_cast(DistExprs *exprs, LLVMOpcode opcode, DistExpr *operand,
                         DistElementType type) {
  if (operand->type == type)
    return operand;
  return MAKE(exprs, .kind = DIST_EXPR_CAST, .type = type, .code = (int32_t)opcode,
              .operands = {operand});
}

DistExpr *dist_expr_select(DistExprs *exprs, DistExpr *condition, DistExpr *then,
                           DistExpr *otherwise) {
  return MAKE(exprs, .kind = DIST_EXPR_SELECT, .type = then->type,
              .operands = {condition, then, otherwise});
}

DistExpr *dist_expr_intrinsic(DistExprs *exprs, const char *name, DistExpr *first, DistExpr *second,
                              DistExpr *third) {
  return MAKE(exprs, .kind = DIST_EXPR_INTRINSIC, .type = first->type, .name = name,
              .operands = {first, second, third});
}

DistExpr *dist_expr_call(DistExprs *exprs, const char *name, DistExpr *first, DistExpr *second) {
  return MAKE(exprs, .kind = DIST_EXPR_CALL, .type = first->type, .name = name,
              .operands = {first, second});
}

// An f64 as an f32 whose last bit is set if it is inexact, so that rounding it again is harmless.
static DistExpr *round_to_odd(DistExprs *exprs, DistExpr *wide) {
  DistExpr *single = dist_expr_cast(exprs, LLVMFPTrunc, wide, DIST_F32);
  DistExpr *back = dist_expr_cast(exprs, LLVMFPExt, single, DIST_F64);
  DistExpr *grew =
      dist_expr_compare(exprs, LLVMRealOGT, dist_expr_intrinsic(exprs, "llvm.fabs", back, 0, 0),
                        dist_expr_intrinsic(exprs, "llvm.fabs", wide, 0, 0));
  DistExpr *inexact = dist_expr_compare(exprs, LLVMRealONE, back, wide);
  DistExpr *bits = dist_expr_cast(exprs, LLVMBitCast, single, DIST_I32);
  bits = dist_expr_binary(exprs, LLVMSub, bits, dist_expr_cast(exprs, LLVMZExt, grew, bits->type));
  bits =
      dist_expr_binary(exprs, LLVMOr, bits, dist_expr_cast(exprs, LLVMZExt, inexact, bits->type));
  return dist_expr_cast(exprs, LLVMBitCast, bits, DIST_F32);
}

DistExpr *dist_expr_convert_float(DistExprs *exprs, DistExpr *operand, DistElementType type) {
  if (operand->type == type)
    return operand;
  if (dist_element_is_narrow(operand->type))
    operand = dist_expr_cast(exprs, LLVMFPExt, operand, DIST_F32);
  else if (operand->type == DIST_F64 && dist_element_is_narrow(type))
    operand = round_to_odd(exprs, operand);
  return dist_expr_cast(exprs, type == DIST_F64 ? LLVMFPExt : LLVMFPTrunc, operand, type);
}

bool dist_expr_as_float(const DistExpr *expr, double *out_value) {
  const DistElementInfo *element = dist_element_info(expr->type);
  int64_t bits = expr->value;
  if (expr->kind == DIST_EXPR_CAST && (expr->code == LLVMFPExt || expr->code == LLVMFPTrunc)) {
    if (!dist_expr_as_float(expr->operands[0], out_value))
      return false;
    dist_store_float(element, *out_value, &bits);
  } else if (!is_constant(expr) || !dist_element_is_float(expr->type)) {
    return false;
  }
  *out_value = dist_load_float(element, &bits);
  return true;
}

DistAffine dist_expr_affine(const DistExpr *expr) {
  DistAffine affine = {.offset = expr->value};
  memcpy(affine.strides, expr->strides, expr->stride_count * sizeof *expr->strides);
  return affine;
}
