// Ops that compute each row from that row alone, and the same ops for a whole stack of tensors: one
// with an extra first dim.
#ifndef DIST_PASSES_PROPAGATE_REWRITE_ROW_WISE_H
#define DIST_PASSES_PROPAGATE_REWRITE_ROW_WISE_H

#include "passes/propagate/rewrite/routing.h"

// The result's dims for these rows of an operand. False if the op mixes rows, could fail on some
// values, or cannot be stacked.
bool dist_rows_through(MlirOperation op, intptr_t operand, DistRows rows, DistRows *out_rows);

// These give a null value when memory runs out.

// `count` copies of the tensor.
MlirValue dist_build_repeated(DistPool *pool, DistCursor at, MlirValue tensor, int64_t count);
// The stack follows `loop`, and its other dims do as the operand's did.
DistLooped dist_looped_stack(const DistLooped *operand, MlirValue stack, int loop);
// For an op that passed dist_rows_through. `stacks` has an entry for each operand, which is null
// where all share the operand as it is.
MlirValue dist_build_stacked(DistPool *pool, MlirOperation op, const MlirValue *stacks,
                             int64_t count);
// Copies the ops of a structured op's body, but for the yield, and returns what that yields.
MlirValue dist_build_body_of(DistCursor at, MlirOperation op, const MlirValue *arguments);

#endif
