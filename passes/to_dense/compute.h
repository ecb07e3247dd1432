// What --dist-to-dense does with other dialects' ops in a function's body.
#ifndef DIST_PASSES_TO_DENSE_COMPUTE_H
#define DIST_PASSES_TO_DENSE_COMPUTE_H

#include "dialect/ir/ir.h"

// Makes the op compute the rank's piece, and drops its layouts. Its operands must still have their
// global types and layouts, so a body is localised backwards. The rank must be on the mesh of the
// op's tensor results. An op that reads a scalar from a tensor that the rank lacks is erased, with
// the scalar ops that depend on it. False after a located error, or when memory runs out.
bool dist_compute_localize(DistPool *pool, MlirOperation op, int64_t rank);

#endif
