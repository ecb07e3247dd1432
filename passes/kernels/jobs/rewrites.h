// What is done to the jobs in the queue.
#ifndef DIST_PASSES_KERNELS_JOBS_REWRITES_H
#define DIST_PASSES_KERNELS_JOBS_REWRITES_H

#include "passes/kernels/tensor.h"

// epilogue.c. If the tensor only adds to or rounds the result of a matmul that nothing else reads,
// the matmul does that, and the tensor is then in memory. False if memory runs out.
bool dist_fold_epilogue(DistLowering *lowering, DistTensor *tensor);

// bypass.c. False if memory runs out.
bool dist_bypass_copies(DistLowering *lowering);

// merge.c. Adds the work of `next` to `kernel`, or returns false and leaves that as it was. Kernels
// that are not `adjacent` must have a buffer in common.
bool dist_merge_kernels(DistLowering *lowering, DistKernel *kernel, const DistKernel *next,
                        bool adjacent);
// No longer stores what nothing is left to read.
void dist_drop_unread_outputs(DistLowering *lowering, DistKernel *kernel);

#endif
