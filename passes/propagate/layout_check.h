// The check that the per-rank passes make first, since upstream passes drop and merge layouts.
#ifndef DIST_PASSES_PROPAGATE_LAYOUT_CHECK_H
#define DIST_PASSES_PROPAGATE_LAYOUT_CHECK_H

#include "dialect/ir/ops.h"

// Whether every tensor has a layout, and every op, return and call agrees with its operands'.
// Otherwise it emits an error that names --dist-propagate.
bool dist_check_layouts(DistPool *pool, MlirOperation module);

// Whether the op is a dist.shard_tensor that only repeats its argument's dist.layout. Such an op
// moves nothing, and stays until --dist-to-dense.
bool dist_op_hands_over_argument(MlirOperation op);

// Refuses a module that is lowered for another rank.
bool dist_check_same_rank(MlirOperation module, int64_t rank);

#endif
