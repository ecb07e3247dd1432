// Launches reductions, in two stages if they have too few results to keep a machine busy.
#ifndef DIST_PASSES_KERNELS_REDUCTION_H
#define DIST_PASSES_KERNELS_REDUCTION_H

#include "passes/kernels/tensor.h"

// Takes any nest, as dist_queue_nest does.
bool dist_launch_reduction(DistLowering *lowering, const DistNest *nest);

#endif
