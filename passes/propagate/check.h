// Reads back from the IR how an op is split, which is also the check of its `dist.layouts`.
#ifndef DIST_PASSES_PROPAGATE_CHECK_H
#define DIST_PASSES_PROPAGATE_CHECK_H

#include "passes/propagate/split.h"

// Whether the op is a tensor.dim with a constant index, which any layout of its tensor serves.
bool dist_op_is_plain_dim(MlirOperation op);

// NULL, or a message in the pool that says which layout is missing or does not fit. The op must
// have a port.
const char *dist_split_read(DistPool *pool, const DistDescription *description,
                            DistSplit *out_split);

// Describes any op of another dialect, and reads its split if it has a port. NULL after an error.
const DistDescription *dist_split_require(DistPool *pool, MlirOperation op, DistSplit *out_split);

#endif
