// Exporters spell one `?` size in many ways. This proves two spellings equal, where both are a
// constant times the same sizes of arguments or of other tensors that it cannot see through.
#ifndef DIST_PASSES_PROPAGATE_EQUAL_SIZES_H
#define DIST_PASSES_PROPAGATE_EQUAL_SIZES_H

#include "dialect/ir/ir.h"

// `size` is an integer.
bool dist_size_is_dim(MlirValue size, MlirValue tensor, int dim);
// False if either is null.
bool dist_sizes_are_equal(MlirValue one, MlirValue other);
bool dist_dims_are_equal(MlirValue one, int one_dim, MlirValue other, int other_dim);

#endif
