#include "runtime/backends/nccl/compute.h"

#include <stdlib.h>

enum { AMPERE = 8 };

static DistrtStatus load_kernels(DistrtGpuCompute *compute) {
  const DistrtGpu *gpu = compute->gpu;
  CUmodule module;
  void *word;
  int generation = 0;
  if (compute->library->ampere_ptx[0])
    DISTRT_TRY(DISTRT_CUDA_CALL(gpu, cuDeviceGetAttribute, &generation,
                                CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, gpu->device));
  const char *ptx = generation >= AMPERE ? compute->library->ampere_ptx : compute->library->ptx;
  DISTRT_TRY(distrt_status_wrap(DISTRT_CUDA_CALL(gpu, cuModuleLoadData, &module, ptx),
                                "cannot load the program's kernels"));
  compute->module = module;
  DISTRT_TRY(
      DISTRT_CUDA_CALL(gpu, cuMemHostAlloc, &word, sizeof(uint32_t), CU_MEMHOSTALLOC_DEVICEMAP));
  compute->status_word = word;
  *compute->status_word = 0;
  return NULL;
}

DistrtStatus distrt_gpu_compute_create(DistrtGpuCompute *compute, DistrtGpu *gpu,
                                       const Distrt__Pb__Library *library) {
  compute->gpu = gpu;
  compute->library = library;
  if (!library)
    return NULL;
  compute->kernels = calloc(library->n_routines + 1, sizeof(CUfunction));
  if (!compute->kernels)
    return distrt_out_of_memory();
  for (size_t r = 0; r < library->n_routines; r++) {
    const Distrt__Pb__Routine *routine = library->routines[r];
    if (routine->matmul && !compute->blas.handle)
      DISTRT_TRY(distrt_gpu_blas_start(&compute->blas, gpu));
    if (routine->kernel && !compute->module)
      DISTRT_TRY(load_kernels(compute));
    if (routine->kernel)
      DISTRT_TRY(DISTRT_CUDA_CALL(gpu, cuModuleGetFunction, &compute->kernels[r], compute->module,
                                  routine->name));
  }
  return NULL;
}

void distrt_gpu_compute_destroy(DistrtGpuCompute *compute) {
  distrt_gpu_blas_stop(&compute->blas);
  if (compute->status_word)
    compute->gpu->api.cuMemFreeHost(compute->status_word);
  if (compute->module)
    compute->gpu->api.cuModuleUnload(compute->module);
  free((void *)compute->kernels);
}

DistrtStatus distrt_gpu_compute_launch(DistrtGpuCompute *compute, const DistrtCompute *instruction,
                                       char *const *buffers, CUstream stream) {
  void *pointers[DISTRT_ROUTINE_MAX_ARGUMENTS];
  distrt_compute_pointers(instruction, buffers, pointers);
  const Distrt__Pb__Routine *routine = compute->library->routines[instruction->routine];
  if (routine->matmul) {
    DistrtGemmCall call;
    bool any = distrt_gemm_call(routine, pointers, instruction->integers, &call);
    return any ? distrt_gpu_blas_run(&compute->blas, &call, stream) : NULL;
  }
  DistrtKernelLaunch launch;
  void *status_word = compute->status_word;
  if (!distrt_kernel_launch(routine, &status_word, pointers, instruction->integers, &launch))
    return NULL;
  return DISTRT_CUDA_CALL(compute->gpu, cuLaunchKernel, compute->kernels[instruction->routine],
                          launch.blocks, 1, 1, launch.block_threads, 1, 1, 0, stream,
                          launch.parameters, NULL);
}

DistrtStatus distrt_gpu_compute_check(DistrtGpuCompute *compute) {
  uint32_t failure = compute->status_word ? *compute->status_word : 0;
  if (!failure)
    return NULL;
  *compute->status_word = 0;
  return distrt_error(DISTRT_FAILED, "%s", distrt_library_failure(compute->library, failure));
}
