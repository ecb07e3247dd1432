// Traversals of expressions. Each visits a node once, however many times it is shared.
#ifndef DIST_PASSES_KERNELS_EXPR_WALK_H
#define DIST_PASSES_KERNELS_EXPR_WALK_H

#include "passes/kernels/expr/expr.h"

// Traversals recurse, so nothing deeper than this may be given to one.
enum { DIST_EXPR_MAX_DEPTH = 2000 };

// Makes a node's replacement, given its operands' replacements.
typedef DistExpr *DistRewriter(void *context, const DistExpr *expr, DistExpr *const *operands);

// Replaces each of `roots` that is not NULL, from the leaves up.
void dist_expr_rewrite(DistExprs *exprs, DistExpr **roots, size_t count, DistRewriter *rewriter,
                       void *context);

// Puts the i64 `coordinates[i]` in the place of loop variable i.
DistExpr *dist_expr_substitute(DistExprs *exprs, DistExpr *expr, DistExpr *const *coordinates);
void dist_expr_substitute_all(DistExprs *exprs, DistExpr **roots, size_t count,
                              DistExpr *const *coordinates);

enum { DIST_CHEAP_COST = 4 }; // less than a trip through memory

typedef struct DistExprSummary {
  size_t nodes, loads;
  size_t cost; // of one evaluation, in additions, leaving out what depends on no element
  // The bits loaded for each element from tensors that are as large as the result.
  size_t streamed_bits;
  const DistExpr *main_load; // the first that depends on the most loops
  bool calls, irregular;     // whether it has a library call; a guard or a look-up
} DistExprSummary;

// `all_loops` has a bit for each loop of more than one step.
DistExprSummary dist_expr_summarize(DistExprs *exprs, DistExpr *const *roots, size_t count,
                                    uint32_t all_loops);

// Whether loops `outer` and `inner` only ever appear as outer * inner_extent + inner.
bool dist_expr_loops_merge(DistExprs *exprs, DistExpr *const *roots, size_t count, size_t outer,
                           size_t inner, DistSize inner_extent);

// The one stride with which a set of loops walks through a load, which is 0 for no loops. False if
// they do not step as one.
bool dist_expr_loops_stride(DistExprs *exprs, DistExpr *load, const DistSize *extents,
                            uint32_t loops, DistSize *out_stride);

void dist_expr_visit(DistExprs *exprs, DistExpr *const *roots, size_t count,
                     void (*visitor)(void *context, const DistExpr *expr), void *context);

#endif
