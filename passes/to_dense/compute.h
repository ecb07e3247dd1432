// What --dist-to-dense does with other dialects' ops in a function's body.
#ifndef DIST_PASSES_TO_DENSE_COMPUTE_H
#define DIST_PASSES_TO_DENSE_COMPUTE_H

#include "core/map.h"
#include "core/mesh.h"
#include "dialect/ir/ir.h"

// Makes the op compute the rank's piece, and drops its layouts. Its operands must still have their
// global types and layouts, so a body is localised backwards. The rank must be on the mesh of the
// op's tensor results. An op that reads a scalar from a tensor that the rank lacks is erased, with
// the scalar ops that depend on it. False after a located error, or when memory runs out.
// `sizes` has the whole sizes of `?` dims, if any is cut.
bool dist_compute_localize(DistPool *pool, const DistMap *sizes, MlirOperation op, int64_t rank);

// What a rank's form of an op depends on, beyond the shapes of its pieces.
typedef struct DistPositionUse {
  MlirAttribute mesh;
  DistAxes exactly;  // its coordinates on these axes
  DistAxes if_first; // whether those on these are 0
} DistPositionUse;

// False after an error or when the pool runs out.
bool dist_compute_position_use(DistPool *pool, MlirOperation op, DistPositionUse *out_use);

#endif
