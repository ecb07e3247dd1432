#include "runtime/backends/nccl/compute.h"

#include "runtime/compute/device.h"

#include <stdlib.h>

// With a workspace of ours, cuBLAS allocates nothing in a run. This is what it advises for Hopper.
enum { BLAS_WORKSPACE_BYTES = 32 << 20 };

static DistrtStatus blas_status(const DistrtGpu *gpu, cublasStatus_t result, const char *function) {
  if (result == CUBLAS_STATUS_SUCCESS)
    return NULL;
  return distrt_error(result == CUBLAS_STATUS_ALLOC_FAILED ? DISTRT_OUT_OF_MEMORY : DISTRT_FAILED,
                      "%s failed: %s", function, gpu->api.cublasGetStatusString(result));
}
#define BLAS_CALL(gpu, function, ...) blas_status(gpu, (gpu)->api.function(__VA_ARGS__), #function)

// In this order: setting the stream drops the workspace.
static DistrtStatus aim_blas(DistrtGpuCompute *compute, CUstream stream) {
  compute->blas_stream = stream;
  DISTRT_TRY(BLAS_CALL(compute->gpu, cublasSetStream, compute->blas, stream));
  return BLAS_CALL(compute->gpu, cublasSetWorkspace, compute->blas, compute->blas_workspace,
                   BLAS_WORKSPACE_BYTES);
}

// Loading cuBLAS takes 100 ms and 200 MB, so only programs with a matmul do.
static DistrtStatus start_blas(DistrtGpuCompute *compute) {
  DistrtGpu *gpu = compute->gpu;
  cublasHandle_t blas;
  DISTRT_TRY(distrt_symbols_load(&gpu->api, DISTRT_CUBLAS));
  DISTRT_TRY(BLAS_CALL(gpu, cublasCreate, &blas));
  compute->blas = blas;
  DISTRT_TRY(distrt_gpu_allocate(gpu, BLAS_WORKSPACE_BYTES, &compute->blas_workspace));
  return aim_blas(compute, gpu->stream);
}

static DistrtStatus load_kernels(DistrtGpuCompute *compute) {
  const DistrtGpu *gpu = compute->gpu;
  CUmodule module;
  void *word;
  DISTRT_TRY(
      distrt_status_wrap(DISTRT_CUDA_CALL(gpu, cuModuleLoadData, &module, compute->library->ptx),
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
    if (routine->matmul && !compute->blas)
      DISTRT_TRY(start_blas(compute));
    if (routine->kernel && !compute->module)
      DISTRT_TRY(load_kernels(compute));
    if (routine->kernel)
      DISTRT_TRY(DISTRT_CUDA_CALL(gpu, cuModuleGetFunction, &compute->kernels[r], compute->module,
                                  routine->name));
  }
  return NULL;
}

void distrt_gpu_compute_destroy(DistrtGpuCompute *compute) {
  if (compute->blas) {
    compute->gpu->api.cublasDestroy(compute->blas);
    distrt_gpu_free(compute->gpu, compute->blas_workspace);
  }
  if (compute->status_word)
    compute->gpu->api.cuMemFreeHost(compute->status_word);
  if (compute->module)
    compute->gpu->api.cuModuleUnload(compute->module);
  free((void *)compute->kernels);
}

static DistrtStatus multiply(const DistrtGpuCompute *compute, const DistrtGemmCall *call) {
  static const cudaDataType operand_types[] = {
      [DISTRT__PB__MATMUL__TYPE__F32] = CUDA_R_32F,
      [DISTRT__PB__MATMUL__TYPE__F64] = CUDA_R_64F,
      [DISTRT__PB__MATMUL__TYPE__F16] = CUDA_R_16F,
      [DISTRT__PB__MATMUL__TYPE__BF16] = CUDA_R_16BF,
  };
  cudaDataType type = operand_types[call->type];
  bool wide = type == CUDA_R_64F;
  const double wide_factors[] = {1, call->accumulate};
  const float factors[] = {1, call->accumulate};
  const void *alpha = wide ? (const void *)&wide_factors[0] : &factors[0];
  const void *beta = wide ? (const void *)&wide_factors[1] : &factors[1];
  return BLAS_CALL(compute->gpu, cublasGemmStridedBatchedEx_64, compute->blas,
                   call->transpose_a ? CUBLAS_OP_T : CUBLAS_OP_N,
                   call->transpose_b ? CUBLAS_OP_T : CUBLAS_OP_N, call->m, call->n, call->k, alpha,
                   call->a, type, call->lda, call->stride_a, call->b, type, call->ldb,
                   call->stride_b, beta, call->c, wide ? CUDA_R_64F : CUDA_R_32F, call->ldc,
                   call->stride_c, call->batch, wide ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F,
                   CUBLAS_GEMM_DEFAULT);
}

DistrtStatus distrt_gpu_compute_launch(DistrtGpuCompute *compute, const DistrtCompute *instruction,
                                       char *const *buffers, CUstream stream) {
  void *pointers[DISTRT_ROUTINE_MAX_ARGUMENTS];
  distrt_compute_pointers(instruction, buffers, pointers);
  const Distrt__Pb__Routine *routine = compute->library->routines[instruction->routine];
  if (routine->matmul) {
    if (stream != compute->blas_stream)
      DISTRT_TRY(aim_blas(compute, stream));
    DistrtGemmCall call;
    bool any = distrt_gemm_call(routine, pointers, instruction->integers, &call);
    return any ? multiply(compute, &call) : NULL;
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
