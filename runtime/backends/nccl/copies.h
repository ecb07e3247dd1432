// Finds the copy instructions that can share a launch.
#ifndef DIST_RUNTIME_BACKENDS_NCCL_COPIES_H
#define DIST_RUNTIME_BACKENDS_NCCL_COPIES_H

#include "runtime/format/code.h"

// Whether it writes a result that the caller may have given an argument's memory.
bool distrt_copy_updates(const DistrtRankCode *code, const DistrtCopy *copy);

// The end of the copies from `first` on that do not depend on each other, which is past the first.
// `uses` has a zero for each buffer, and is left so.
int distrt_end_of_independent_copies(const DistrtRankCode *code, int first, uint8_t *uses);

#endif
