#include "passes/kernels/expr/walk.h"

#include <string.h>

typedef struct Rewrite {
  uint64_t visit;
  DistRewriter *rewriter;
  void *context;
} Rewrite;

static DistExpr *rewrite_node(const Rewrite *rewrite, DistExpr *expr) {
  if (expr->visit != rewrite->visit) {
    DistExpr *operands[3] = {0};
    for (size_t i = 0; i < 3 && expr->operands[i]; i++)
      operands[i] = rewrite_node(rewrite, expr->operands[i]);
    expr->note = rewrite->rewriter(rewrite->context, expr, operands);
    expr->visit = rewrite->visit;
  }
  return expr->note;
}

void dist_expr_rewrite(DistExprs *exprs, DistExpr **roots, size_t count, DistRewriter *rewriter,
                       void *context) {
  Rewrite rewrite = {++exprs->visits, rewriter, context};
  for (size_t i = 0; i < count; i++)
    if (roots[i])
      roots[i] = rewrite_node(&rewrite, roots[i]);
}

typedef struct Visit {
  uint64_t visit;
  void (*visitor)(void *context, const DistExpr *expr);
  void *context;
} Visit;

static void visit_node(const Visit *visit, DistExpr *expr) {
  if (!expr || expr->visit == visit->visit)
    return;
  expr->visit = visit->visit;
  for (size_t i = 0; i < 3; i++)
    visit_node(visit, expr->operands[i]);
  visit->visitor(visit->context, expr);
}

void dist_expr_visit(DistExprs *exprs, DistExpr *const *roots, size_t count,
                     void (*visitor)(void *context, const DistExpr *expr), void *context) {
  Visit visit = {++exprs->visits, visitor, context};
  for (size_t i = 0; i < count; i++)
    visit_node(&visit, roots[i]);
}

typedef struct Substitution {
  DistExprs *exprs;
  DistExpr *const *coordinates;
} Substitution;

static DistExpr *add_to(DistExprs *exprs, DistExpr *sum, DistExpr *term) {
  return sum ? dist_expr_binary(exprs, LLVMAdd, sum, term) : term;
}

static void add_scaled(DistSizes *sizes, DistSize *sum, DistSize scale, DistSize term) {
  *sum = dist_size_add(sizes, *sum, dist_size_multiply(sizes, scale, term));
}

static DistExpr *substitute_node(void *context, const DistExpr *expr, DistExpr *const *operands) {
  const Substitution *substitution = context;
  DistExprs *exprs = substitution->exprs;
  if (!expr->loops)
    return (DistExpr *)expr;
  if (!expr->stride_count)
    return dist_expr_like(exprs, expr, operands, NULL);
  DistAffine affine = {.offset = expr->value};
  DistExpr *rest = operands[0];
  for (size_t loop = 0; loop < expr->stride_count; loop++) {
    DistSize stride = expr->strides[loop];
    if (stride == 0)
      continue;
    DistExpr *coordinate = substitution->coordinates[loop];
    if (coordinate->kind == DIST_EXPR_CONSTANT && coordinate->value >= 0) {
      add_scaled(exprs->sizes, &affine.offset, stride, coordinate->value);
    } else if (coordinate->kind == DIST_EXPR_INDEX) {
      add_scaled(exprs->sizes, &affine.offset, stride, coordinate->value);
      for (size_t inner = 0; inner < coordinate->stride_count; inner++)
        add_scaled(exprs->sizes, &affine.strides[inner], stride, coordinate->strides[inner]);
    } else {
      rest = add_to(exprs, rest,
                    dist_expr_binary(exprs, LLVMMul, coordinate, dist_expr_size(exprs, stride)));
    }
  }
  if (expr->kind == DIST_EXPR_LOAD)
    return dist_expr_like(exprs, expr, (DistExpr *[3]){rest}, &affine);
  return add_to(exprs, rest, dist_expr_index(exprs, &affine));
}

void dist_expr_substitute_all(DistExprs *exprs, DistExpr **roots, size_t count,
                              DistExpr *const *coordinates) {
  dist_expr_rewrite(exprs, roots, count, substitute_node, &(Substitution){exprs, coordinates});
}

DistExpr *dist_expr_substitute(DistExprs *exprs, DistExpr *expr, DistExpr *const *coordinates) {
  dist_expr_substitute_all(exprs, &expr, 1, coordinates);
  return expr;
}

static size_t node_cost(const DistExpr *expr) {
  enum { DIVISION = 8, LIBRARY_CALL = 40 };
  if (!expr->loads && !expr->loops)
    return 0;
  switch (expr->kind) {
  case DIST_EXPR_BINARY:
    return expr->code >= LLVMUDiv && expr->code <= LLVMFRem ? DIVISION : 1;
  case DIST_EXPR_INTRINSIC:
    return strcmp(expr->name, "llvm.sqrt") == 0 ? DIVISION : 1;
  case DIST_EXPR_CALL:
    return LIBRARY_CALL;
  case DIST_EXPR_COMPARE:
  case DIST_EXPR_SELECT:
    return 1;
  case DIST_EXPR_GUARD: // it keeps a loop from vectorising
    return DIVISION;
  default:
    return 0;
  }
}

typedef struct Summing {
  DistExprSummary summary;
  uint32_t all_loops;
} Summing;

static void sum_node(void *context, const DistExpr *expr) {
  Summing *summing = context;
  DistExprSummary *summary = &summing->summary;
  summary->nodes++;
  summary->cost += node_cost(expr);
  summary->calls |= expr->kind == DIST_EXPR_CALL;
  summary->irregular |= expr->kind == DIST_EXPR_GUARD;
  if (expr->kind != DIST_EXPR_LOAD)
    return;
  summary->irregular |= expr->operands[0] != NULL;
  summary->loads++;
  if (expr->loops == summing->all_loops)
    summary->streamed_bits += expr->type == DIST_I1 ? 8 : dist_element_bits(expr->type);
  if (!summary->main_load ||
      __builtin_popcount(expr->loops) > __builtin_popcount(summary->main_load->loops))
    summary->main_load = expr;
}

DistExprSummary dist_expr_summarize(DistExprs *exprs, DistExpr *const *roots, size_t count,
                                    uint32_t all_loops) {
  Summing summing = {.all_loops = all_loops};
  dist_expr_visit(exprs, roots, count, sum_node, &summing);
  return summing.summary;
}

typedef struct Merging {
  DistSizes *sizes;
  size_t outer, inner;
  DistSize inner_extent;
  bool possible;
} Merging;

static void check_merge(void *context, const DistExpr *expr) {
  Merging *merging = context;
  DistSize inner = dist_expr_stride(expr, merging->inner);
  if (dist_expr_stride(expr, merging->outer) !=
      dist_size_multiply(merging->sizes, inner, merging->inner_extent))
    merging->possible = false;
}

bool dist_expr_loops_merge(DistExprs *exprs, DistExpr *const *roots, size_t count, size_t outer,
                           size_t inner, DistSize inner_extent) {
  Merging merging = {exprs->sizes, outer, inner, inner_extent, true};
  dist_expr_visit(exprs, roots, count, check_merge, &merging);
  return merging.possible;
}

bool dist_expr_loops_stride(DistExprs *exprs, DistExpr *load, const DistSize *extents,
                            uint32_t loops, DistSize *out_stride) {
  *out_stride = 0;
  for (size_t outer = DIST_MAX_LOOPS; loops; loops &= loops - 1) {
    size_t loop = (size_t)__builtin_ctz(loops);
    if (outer != DIST_MAX_LOOPS &&
        !dist_expr_loops_merge(exprs, &load, 1, outer, loop, extents[loop]))
      return false;
    *out_stride = dist_expr_stride(load, loop);
    outer = loop;
  }
  return true;
}
