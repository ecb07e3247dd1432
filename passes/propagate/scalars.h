// Scalars have no layout. A rank computes each one whose operands it has, so a scalar that is read
// from a tensor exists only on that tensor's mesh.
#ifndef DIST_PASSES_PROPAGATE_SCALARS_H
#define DIST_PASSES_PROPAGATE_SCALARS_H

#include "dialect/ir/ir.h"

// Brings each scalar to the meshes that use it, and a function's results to `everywhere`, a mesh.
// Every tensor must have its layout. False after a located error, or when memory runs out.
bool dist_place_scalars(DistPool *pool, MlirOperation function, MlirAttribute everywhere);

// Whether every rank can tell the result of a plain tensor.dim, even without the tensor: the dim is
// static, or is an argument's.
bool dist_dim_is_known_everywhere(MlirOperation op);

#endif
