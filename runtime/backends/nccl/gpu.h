// One rank's GPU: its context, its main stream, its memory, and errors from the driver.
#ifndef DIST_RUNTIME_BACKENDS_NCCL_GPU_H
#define DIST_RUNTIME_BACKENDS_NCCL_GPU_H

#include "runtime/backends/nccl/libraries.h"

typedef struct DistrtGpu {
  DistrtSymbols api;
  CUdevice device;
  CUcontext context;
  CUstream stream; // NULL is the legacy stream
  // The per-thread stream is another one on each thread, NCCL's included. So `stream` is then our
  // own, and this event ties it to the calling thread's at the start and end of each call.
  CUevent bridge;
} DistrtGpu;

// Loads CUDA and NCCL, and takes the device of the caller's communicator, or else the thread's
// current one, or else the one numbered `local_rank`. Close it even after an error.
DISTRT_MUST_USE DistrtStatus distrt_gpu_open(const DistrtOptions *options, int local_rank,
                                             DistrtGpu *out_gpu);
DISTRT_MUST_USE DistrtStatus distrt_gpu_set_stream(DistrtGpu *gpu, CUstream stream);
void distrt_gpu_close(DistrtGpu *gpu);

// All other use of the GPU lies between these two, which keep the caller's current context.
DISTRT_MUST_USE DistrtStatus distrt_gpu_enter(const DistrtGpu *gpu);
// Passes `status` through.
DISTRT_MUST_USE DistrtStatus distrt_gpu_leave(const DistrtGpu *gpu, DistrtStatus status);

// For a thread of our own: the GPU stays current, and nobody's capture forbids its calls.
void distrt_gpu_adopt_thread(const DistrtGpu *gpu);

// An urgent one has the highest priority, so that NCCL's few blocks pass a large kernel's.
DISTRT_MUST_USE DistrtStatus distrt_gpu_create_stream(const DistrtGpu *gpu, bool urgent,
                                                      CUstream *out_stream);
DISTRT_MUST_USE DistrtStatus distrt_gpu_create_event(const DistrtGpu *gpu, bool timed,
                                                     CUevent *out_event);
// These two take NULL.
void distrt_gpu_destroy_stream(const DistrtGpu *gpu, CUstream stream);
void distrt_gpu_destroy_event(const DistrtGpu *gpu, CUevent event);

DISTRT_MUST_USE DistrtStatus distrt_cuda_status(const DistrtGpu *gpu, CUresult result,
                                                const char *function);
#define DISTRT_CUDA_CALL(gpu, function, ...)                                                       \
  distrt_cuda_status(gpu, (gpu)->api.function(__VA_ARGS__), #function)

DISTRT_MUST_USE DistrtStatus distrt_gpu_allocate(const DistrtGpu *gpu, size_t bytes,
                                                 char **out_memory);
// Takes NULL.
void distrt_gpu_free(const DistrtGpu *gpu, char *memory);

// For statistics, so both are 0 if it is not known.
int64_t distrt_gpu_free_bytes(const DistrtGpu *gpu);
int64_t distrt_gpu_taken_since(const DistrtGpu *gpu, int64_t free_bytes);

#endif
