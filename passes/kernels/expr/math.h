// Elementary functions. The common f32 ones are polynomials that vectorise and need no library; the
// rest call the C library, or libdevice on a GPU.
#ifndef DIST_PASSES_KERNELS_EXPR_MATH_H
#define DIST_PASSES_KERNELS_EXPR_MATH_H

#include "passes/kernels/expr/expr.h"

// `name` is the C library's for double. Operands are f32 or f64, and `second` may be NULL.
DistExpr *dist_math_function(DistExprs *exprs, const char *name, DistExpr *first, DistExpr *second);

// A float to the power of a signed integer.
DistExpr *dist_math_integer_power(DistExprs *exprs, DistExpr *base, DistExpr *exponent);

#endif
