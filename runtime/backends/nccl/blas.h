// Matmuls on a GPU: through cuBLAS, or through cuBLASLt where they add a bias or a residual
// and it has a kernel for that.
#ifndef DIST_RUNTIME_BACKENDS_NCCL_BLAS_H
#define DIST_RUNTIME_BACKENDS_NCCL_BLAS_H

#include "runtime/backends/nccl/gpu.h"
#include "runtime/compute/device.h"

// A bias times a row of these is the bias in so many columns.
enum { DISTRT_ONES = 1024 };
typedef struct DistrtOnes {
  float f32[DISTRT_ONES];
  double f64[DISTRT_ONES];
  uint16_t f16[DISTRT_ONES], bf16[DISTRT_ONES];
} DistrtOnes;

typedef struct DistrtGpuBlas {
  DistrtGpu *gpu;
  cublasHandle_t handle;
  char *workspace;
  CUstream stream;
  DistrtOnes ones; // for as long as their upload may take
} DistrtGpuBlas;

// Loads cuBLAS, which takes 100 ms and 200 MB. `blas` is zeroed. Stop it even after an error, or
// without a start.
DISTRT_MUST_USE DistrtStatus distrt_gpu_blas_start(DistrtGpuBlas *blas, DistrtGpu *gpu);
void distrt_gpu_blas_stop(DistrtGpuBlas *blas);

DISTRT_MUST_USE DistrtStatus distrt_gpu_blas_run(DistrtGpuBlas *blas, const DistrtGemmCall *call,
                                                 CUstream stream);

#endif
