// Launches a program's compiled kernels, and its matmuls through cuBLAS.
#ifndef DIST_RUNTIME_BACKENDS_NCCL_COMPUTE_H
#define DIST_RUNTIME_BACKENDS_NCCL_COMPUTE_H

#include "runtime/backends/nccl/blas.h"
#include "runtime/format/code.h"

typedef struct DistrtGpuCompute {
  DistrtGpu *gpu;
  const Distrt__Pb__Library *library;
  CUmodule module;
  CUfunction *kernels;   // for each routine
  uint32_t *status_word; // host memory that kernels can write
  DistrtGpuBlas blas;
} DistrtGpuCompute;

// `compute` is zeroed, and `library` may be NULL. Destroy it even after an error.
DISTRT_MUST_USE DistrtStatus distrt_gpu_compute_create(DistrtGpuCompute *compute, DistrtGpu *gpu,
                                                       const Distrt__Pb__Library *library);
void distrt_gpu_compute_destroy(DistrtGpuCompute *compute);

DISTRT_MUST_USE DistrtStatus distrt_gpu_compute_launch(DistrtGpuCompute *compute,
                                                       const DistrtCompute *instruction,
                                                       char *const *buffers, CUstream stream);
// Once the stream is idle: the failure that a kernel has reported since the last call, if any.
DISTRT_MUST_USE DistrtStatus distrt_gpu_compute_check(DistrtGpuCompute *compute);

#endif
