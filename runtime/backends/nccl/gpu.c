#include "runtime/backends/nccl/gpu.h"

DistrtStatus distrt_cuda_status(const DistrtGpu *gpu, CUresult result, const char *function) {
  if (result == CUDA_SUCCESS)
    return NULL;
  const char *text = NULL;
  gpu->api.cuGetErrorString(result, &text);
  return distrt_error(result == CUDA_ERROR_OUT_OF_MEMORY ? DISTRT_OUT_OF_MEMORY : DISTRT_FAILED,
                      "%s failed: %s (CUDA error %d)", function, text ? text : "unknown error",
                      (int)result);
}

static DistrtStatus count_devices(const DistrtGpu *gpu, int *out_count) {
  *out_count = 0; // left unwritten when there is no driver
  DistrtStatus status = DISTRT_CUDA_CALL(gpu, cuInit, 0);
  if (!status)
    status = DISTRT_CUDA_CALL(gpu, cuDeviceGetCount, out_count);
  if (!status && *out_count > 0)
    return NULL;
  DistrtStatus missing =
      distrt_error(DISTRT_UNAVAILABLE,
                   "the nccl back end found no GPU (%s); check CUDA_VISIBLE_DEVICES, or use "
                   "--backend local or mpi",
                   status ? distrt_status_message(status) : "the driver lists none");
  distrt_status_free(status);
  return missing;
}

static DistrtStatus choose_device(DistrtGpu *gpu, const DistrtOptions *options, int local_rank,
                                  int count) {
  // A launcher that shows each process one GPU has already chosen.
  int ordinal = count == 1 ? 0 : local_rank;
  if (options->nccl_comm) {
    ncclResult_t result = gpu->api.ncclCommCuDevice(options->nccl_comm, &ordinal);
    if (result != ncclSuccess)
      return distrt_error(DISTRT_INVALID_ARGUMENT,
                          "ncclCommCuDevice failed on the option nccl_comm: %s",
                          gpu->api.ncclGetErrorString(result));
  } else if (gpu->api.cuCtxGetDevice(&gpu->device) == CUDA_SUCCESS) {
    return NULL;
  }
  if (ordinal >= count)
    return distrt_error(
        DISTRT_UNAVAILABLE,
        "local rank %d has no GPU: this host shows %d; start one process for each GPU", ordinal,
        count);
  return DISTRT_CUDA_CALL(gpu, cuDeviceGet, &gpu->device, ordinal);
}

DistrtStatus distrt_gpu_open(const DistrtOptions *options, int local_rank, DistrtGpu *out_gpu) {
  DistrtGpu *gpu = out_gpu;
  *gpu = (DistrtGpu){.stream = options->cuda_stream};
  int count;
  CUcontext context;
  DISTRT_TRY(distrt_symbols_load(&gpu->api, DISTRT_CUDA));
  DISTRT_TRY(count_devices(gpu, &count));
  DISTRT_TRY(distrt_symbols_load(&gpu->api, DISTRT_NCCL));
  DISTRT_TRY(choose_device(gpu, options, local_rank, count));
  DISTRT_TRY(DISTRT_CUDA_CALL(gpu, cuDevicePrimaryCtxRetain, &context, gpu->device));
  gpu->context = context;
  if (gpu->stream)
    return NULL;
  DISTRT_TRY(distrt_gpu_enter(gpu));
  // Not CU_STREAM_NON_BLOCKING: a run must follow what the caller did on the default stream.
  DistrtStatus status =
      DISTRT_CUDA_CALL(gpu, cuStreamCreateWithPriority, &gpu->stream, CU_STREAM_DEFAULT, 0);
  gpu->owns_stream = !status;
  return distrt_gpu_leave(gpu, status);
}

void distrt_gpu_close(DistrtGpu *gpu) {
  if (gpu->owns_stream)
    gpu->api.cuStreamDestroy(gpu->stream);
  if (gpu->context)
    gpu->api.cuDevicePrimaryCtxRelease(gpu->device);
}

DistrtStatus distrt_gpu_enter(const DistrtGpu *gpu) {
  return DISTRT_CUDA_CALL(gpu, cuCtxPushCurrent, gpu->context);
}

DistrtStatus distrt_gpu_leave(const DistrtGpu *gpu, DistrtStatus status) {
  CUcontext popped;
  gpu->api.cuCtxPopCurrent(&popped);
  return status;
}

DistrtStatus distrt_gpu_allocate(const DistrtGpu *gpu, size_t bytes, char **out_memory) {
  CUdeviceptr address = 0;
  DistrtStatus status = DISTRT_CUDA_CALL(gpu, cuMemAlloc, &address, bytes ? bytes : 1);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver's addresses are integers
  *out_memory = status ? NULL : (char *)address;
  return distrt_status_wrap(status, "cannot allocate %zu bytes on the GPU", bytes);
}

void distrt_gpu_free(const DistrtGpu *gpu, char *memory) {
  if (memory)
    gpu->api.cuMemFree((CUdeviceptr)memory);
}
