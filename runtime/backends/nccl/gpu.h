// One rank's GPU: its context, its main stream, its memory, and errors from the driver.
#ifndef DIST_RUNTIME_BACKENDS_NCCL_GPU_H
#define DIST_RUNTIME_BACKENDS_NCCL_GPU_H

#include "runtime/backends/nccl/libraries.h"

typedef struct DistrtGpu {
  DistrtSymbols api;
  CUdevice device;
  CUcontext context;
  CUstream stream;
  bool owns_stream;
} DistrtGpu;

// Loads CUDA and NCCL, and takes the device of the caller's communicator, or else the thread's
// current one, or else the one numbered `local_rank`. Close it even after an error.
DISTRT_MUST_USE DistrtStatus distrt_gpu_open(const DistrtOptions *options, int local_rank,
                                             DistrtGpu *out_gpu);
void distrt_gpu_close(DistrtGpu *gpu);

// All other use of the GPU lies between these two, which keep the caller's current context.
DISTRT_MUST_USE DistrtStatus distrt_gpu_enter(const DistrtGpu *gpu);
// Passes `status` through.
DISTRT_MUST_USE DistrtStatus distrt_gpu_leave(const DistrtGpu *gpu, DistrtStatus status);

DISTRT_MUST_USE DistrtStatus distrt_cuda_status(const DistrtGpu *gpu, CUresult result,
                                                const char *function);
#define DISTRT_CUDA_CALL(gpu, function, ...)                                                       \
  distrt_cuda_status(gpu, (gpu)->api.function(__VA_ARGS__), #function)

DISTRT_MUST_USE DistrtStatus distrt_gpu_allocate(const DistrtGpu *gpu, size_t bytes,
                                                 char **out_memory);
// Takes NULL.
void distrt_gpu_free(const DistrtGpu *gpu, char *memory);

#endif
