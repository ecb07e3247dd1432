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

DistrtStatus distrt_gpu_set_stream(DistrtGpu *gpu, CUstream stream) {
  if ((stream == CU_STREAM_PER_THREAD) != (gpu->bridge != NULL))
    return distrt_error(DISTRT_INVALID_ARGUMENT,
                        "a session cannot change to or from cudaStreamPerThread, nor share with "
                        "one that differs in this");
  if (!gpu->bridge)
    gpu->stream = stream == CU_STREAM_LEGACY ? NULL : stream;
  return NULL;
}

DistrtStatus distrt_gpu_open(const DistrtOptions *options, int local_rank, DistrtGpu *out_gpu) {
  DistrtGpu *gpu = out_gpu;
  *gpu = (DistrtGpu){0};
  int count;
  CUcontext context;
  DISTRT_TRY(distrt_symbols_load(&gpu->api, DISTRT_CUDA));
  DISTRT_TRY(count_devices(gpu, &count));
  DISTRT_TRY(distrt_symbols_load(&gpu->api, DISTRT_NCCL));
  DISTRT_TRY(choose_device(gpu, options, local_rank, count));
  DISTRT_TRY(DISTRT_CUDA_CALL(gpu, cuDevicePrimaryCtxRetain, &context, gpu->device));
  gpu->context = context;
  if (options->cuda_stream != CU_STREAM_PER_THREAD)
    return distrt_gpu_set_stream(gpu, options->cuda_stream);
  DISTRT_TRY(distrt_gpu_enter(gpu));
  CUevent bridge = NULL;
  DistrtStatus status = distrt_gpu_create_event(gpu, false, &bridge);
  if (!status)
    status = distrt_gpu_create_stream(gpu, false, &gpu->stream);
  status = distrt_gpu_leave(gpu, status);
  gpu->bridge = bridge;
  return status;
}

void distrt_gpu_close(DistrtGpu *gpu) {
  if (gpu->bridge)
    distrt_gpu_destroy_stream(gpu, gpu->stream);
  distrt_gpu_destroy_event(gpu, gpu->bridge);
  if (gpu->context)
    gpu->api.cuDevicePrimaryCtxRelease(gpu->device);
}

static DistrtStatus cross_bridge(const DistrtGpu *gpu, CUstream from, CUstream to) {
  if (!gpu->bridge)
    return NULL;
  DISTRT_TRY(DISTRT_CUDA_CALL(gpu, cuEventRecord, gpu->bridge, from));
  return DISTRT_CUDA_CALL(gpu, cuStreamWaitEvent, to, gpu->bridge, 0);
}

DistrtStatus distrt_gpu_enter(const DistrtGpu *gpu) {
  DISTRT_TRY(DISTRT_CUDA_CALL(gpu, cuCtxPushCurrent, gpu->context));
  DistrtStatus status = cross_bridge(gpu, CU_STREAM_PER_THREAD, gpu->stream);
  return status ? distrt_gpu_leave(gpu, status) : NULL;
}

DistrtStatus distrt_gpu_leave(const DistrtGpu *gpu, DistrtStatus status) {
  if (!status)
    status = cross_bridge(gpu, gpu->stream, CU_STREAM_PER_THREAD);
  CUcontext popped;
  gpu->api.cuCtxPopCurrent(&popped);
  return status;
}

void distrt_gpu_adopt_thread(const DistrtGpu *gpu) {
  gpu->api.cuCtxPushCurrent(gpu->context);
  gpu->api.cuThreadExchangeStreamCaptureMode(
      &(CUstreamCaptureMode){CU_STREAM_CAPTURE_MODE_RELAXED});
}

DistrtStatus distrt_gpu_create_stream(const DistrtGpu *gpu, bool urgent, CUstream *out_stream) {
  enum { CLAMPED_TO_HIGHEST = -100 };
  return DISTRT_CUDA_CALL(gpu, cuStreamCreateWithPriority, out_stream, CU_STREAM_NON_BLOCKING,
                          urgent ? CLAMPED_TO_HIGHEST : 0);
}

DistrtStatus distrt_gpu_create_event(const DistrtGpu *gpu, bool timed, CUevent *out_event) {
  return DISTRT_CUDA_CALL(gpu, cuEventCreate, out_event,
                          timed ? CU_EVENT_DEFAULT : CU_EVENT_DISABLE_TIMING);
}

void distrt_gpu_destroy_stream(const DistrtGpu *gpu, CUstream stream) {
  if (stream)
    gpu->api.cuStreamDestroy(stream);
}

void distrt_gpu_destroy_event(const DistrtGpu *gpu, CUevent event) {
  if (event)
    gpu->api.cuEventDestroy(event);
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

int64_t distrt_gpu_free_bytes(const DistrtGpu *gpu) {
  size_t free_bytes, total;
  return gpu->api.cuMemGetInfo(&free_bytes, &total) == CUDA_SUCCESS ? (int64_t)free_bytes : 0;
}

int64_t distrt_gpu_taken_since(const DistrtGpu *gpu, int64_t free_bytes) {
  int64_t now = free_bytes ? distrt_gpu_free_bytes(gpu) : 0;
  return now ? free_bytes - now : 0;
}
