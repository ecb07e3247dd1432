// What the passes after --dist-propagate do with other dialects' ops in a function's body. Both
// return false after a located error, or when memory runs out.
#ifndef DIST_PASSES_TO_DENSE_COMPUTE_COMPUTE_H
#define DIST_PASSES_TO_DENSE_COMPUTE_COMPUTE_H

#include "dialect/ir/ir.h"

// Checks that the op's `dist.layouts` are there and follow from its operands' layouts.
bool dist_compute_check(DistPool *pool, MlirOperation op);

// Makes the op compute the rank's piece, and drops its layouts. Its operands must still have their
// global types and layouts, so a body is localised backwards. The rank must be on the mesh of the
// op's tensor results. An op that reads a scalar from a tensor that the rank lacks is erased, with
// the scalar ops that depend on it.
bool dist_compute_localize(DistPool *pool, MlirOperation op, int64_t rank);

#endif
