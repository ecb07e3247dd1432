// Reads integer expressions as sizes, or as affine functions of the loops, so that shapes and the
// bounds of look-ups are settled before any kernel runs.
#ifndef DIST_PASSES_KERNELS_EXPR_AFFINE_H
#define DIST_PASSES_KERNELS_EXPR_AFFINE_H

#include "passes/kernels/expr/expr.h"

// False if the value depends on data, or in a way that is not affine on the loops, whose extents
// are given. It takes the arithmetic not to wrap. An i1 counts as 0 or 1.
bool dist_expr_as_affine(DistExprs *exprs, const DistExpr *expr, const DistSize *extents,
                         DistAffine *out_affine);
bool dist_expr_as_size(DistExprs *exprs, const DistExpr *expr, DistSize *out_size);

// These two may say no when the answer is yes, never the reverse.
bool dist_size_is_nonnegative(const DistSizes *sizes, DistSize size);
bool dist_size_is_at_most(const DistSizes *sizes, DistSize size, DistSize bound);

// A size that is 1 if 0 <= affine < bound at every step of the loops, and otherwise 0.
DistSize dist_affine_within(DistSizes *sizes, const DistAffine *affine, const DistSize *extents,
                            size_t loop_count, DistSize bound);

#endif
