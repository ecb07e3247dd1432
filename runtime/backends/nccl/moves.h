// Runs copies, reductions and fills on the GPU, many to a launch.
#ifndef DIST_RUNTIME_BACKENDS_NCCL_MOVES_H
#define DIST_RUNTIME_BACKENDS_NCCL_MOVES_H

#include "runtime/backends/nccl/gpu.h"
#include "runtime/backends/nccl/moves_kernel.h"
#include "runtime/host/combine.h"

typedef struct DistrtMover {
  const DistrtGpu *gpu;
  CUmodule module;
  CUfunction copy_kernel, arithmetic_kernel;
  DistrtBatch batch;
  int move_count, word_count;
  int64_t most_units;
  bool arithmetic;
} DistrtMover;

// `mover` is zeroed. Destroy it even after an error.
DISTRT_MUST_USE DistrtStatus distrt_mover_create(DistrtMover *mover, const DistrtGpu *gpu);
void distrt_mover_destroy(DistrtMover *mover);

// Adds to the batch for `stream`. Moves between two flushes must not depend on each other.
DISTRT_MUST_USE DistrtStatus distrt_mover_add(DistrtMover *mover, CUstream stream,
                                              const DistrtCombine *combine);
DISTRT_MUST_USE DistrtStatus distrt_mover_flush(DistrtMover *mover, CUstream stream);

// Runs those of the routes that are fills, or else all the others, which must have no peers.
DISTRT_MUST_USE DistrtStatus distrt_mover_run_routes(DistrtMover *mover, CUstream stream,
                                                     const DistrtRoute *routes, int route_count,
                                                     char *const *buffers, bool fills);

#endif
