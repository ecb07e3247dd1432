// Dense signatures: local types, and no arguments or results that other ranks hold.
#ifndef DIST_PASSES_TO_DENSE_SIGNATURE_H
#define DIST_PASSES_TO_DENSE_SIGNATURE_H

#include "dialect/ir/ops.h"

// Run it after the body, which must no longer use other ranks' arguments.
bool dist_localize_signature(DistPool *pool, MlirOperation function, int64_t rank);

// Drops the operands that the rank does not hold from a func.return.
bool dist_localize_return(DistPool *pool, MlirOperation op, int64_t rank);

// Replaces a func.call by one that fits the callee's dense signature. Every rank keeps the call,
// since the callee may communicate.
bool dist_localize_call(DistPool *pool, MlirOperation call, int64_t rank);

// The type of this rank's piece of a value: its own if it has no layout, and null if the rank is
// not on its mesh.
MlirType dist_value_local_type(MlirValue value, int64_t rank);

// An error if a value that this rank does not hold is still used.
bool dist_check_absent_unused(MlirValue value, int64_t rank);

#endif
