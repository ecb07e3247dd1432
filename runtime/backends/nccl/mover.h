// The move kernels and their table, on the GPU.
#ifndef DIST_RUNTIME_BACKENDS_NCCL_MOVER_H
#define DIST_RUNTIME_BACKENDS_NCCL_MOVER_H

#include "runtime/backends/nccl/gpu.h"
#include "runtime/backends/nccl/moves.h"

typedef struct DistrtMover {
  const DistrtGpu *gpu;
  CUmodule module;
  CUfunction kernels[DISTRT_KERNEL_COUNT];
  char *memory; // the addresses, and then the table
  size_t capacity, address_bytes;
} DistrtMover;

// `mover` is zeroed. Destroy it even after an error.
DISTRT_MUST_USE DistrtStatus distrt_mover_create(DistrtMover *mover, const DistrtGpu *gpu);
void distrt_mover_destroy(DistrtMover *mover);

// The main stream must be idle, and the table must stay as it is until the stream is idle again.
DISTRT_MUST_USE DistrtStatus distrt_mover_upload(DistrtMover *mover, const DistrtMoveTable *table);
// Queues the buffers' addresses on the main stream. They travel as a kernel's parameters, so
// nothing waits and a graph keeps them.
DISTRT_MUST_USE DistrtStatus distrt_mover_bind(const DistrtMover *mover, const DistrtAtlas *atlas,
                                               char *const *buffers, char *staging);
DISTRT_MUST_USE DistrtStatus distrt_mover_launch(const DistrtMover *mover,
                                                 const DistrtLaunch *launch, CUstream stream);

#endif
