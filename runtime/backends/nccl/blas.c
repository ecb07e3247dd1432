#include "runtime/backends/nccl/blas.h"

#include <stddef.h>

enum {
  // With a workspace of ours, cuBLAS allocates nothing in a run. This is its advice for Hopper.
  WORKSPACE_BYTES = 32 << 20,
  // cuBLASLt takes only 32-bit sizes, and some of its kernels far fewer columns.
  MOST_COLUMNS = 1 << 20,
  FULL_ALIGNMENT = 256,
  // With less, cuBLASLt has been seen to choose kernels that then fault.
  LEAST_ALIGNMENT = 16,
};

static DistrtStatus blas_status(const DistrtGpu *gpu, cublasStatus_t result, const char *function) {
  if (result == CUBLAS_STATUS_SUCCESS)
    return NULL;
  return distrt_error(result == CUBLAS_STATUS_ALLOC_FAILED ? DISTRT_OUT_OF_MEMORY : DISTRT_FAILED,
                      "%s failed: %s", function, gpu->api.cublasGetStatusString(result));
}
#define BLAS_CALL(gpu, function, ...) blas_status(gpu, (gpu)->api.function(__VA_ARGS__), #function)

// In this order: setting the stream drops the workspace.
static DistrtStatus aim(DistrtGpuBlas *blas, CUstream stream) {
  blas->stream = stream;
  DISTRT_TRY(BLAS_CALL(blas->gpu, cublasSetStream, blas->handle, stream));
  return BLAS_CALL(blas->gpu, cublasSetWorkspace, blas->handle, blas->workspace, WORKSPACE_BYTES);
}

// They follow the workspace.
static DistrtStatus upload_ones(DistrtGpuBlas *blas) {
  DistrtOnes *ones = &blas->ones;
  for (size_t i = 0; i < DISTRT_ONES; i++) {
    ones->f64[i] = ones->f32[i] = 1;
    ones->f16[i] = 0x3c00;
    ones->bf16[i] = 0x3f80;
  }
  return DISTRT_CUDA_CALL(blas->gpu, cuMemcpyHtoDAsync,
                          (CUdeviceptr)blas->workspace + WORKSPACE_BYTES, ones, sizeof *ones,
                          blas->gpu->stream);
}

DistrtStatus distrt_gpu_blas_start(DistrtGpuBlas *blas, DistrtGpu *gpu) {
  cublasHandle_t handle;
  DISTRT_TRY(distrt_symbols_load(&gpu->api, DISTRT_CUBLAS));
  DISTRT_TRY(BLAS_CALL(gpu, cublasCreate, &handle));
  blas->gpu = gpu;
  blas->handle = handle;
  // By default, the parts of a sum that cuBLAS splits are rounded to the result's type.
  DISTRT_TRY(BLAS_CALL(gpu, cublasSetMathMode, handle,
                       CUBLAS_DEFAULT_MATH | CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION));
  DISTRT_TRY(distrt_gpu_allocate(gpu, WORKSPACE_BYTES + sizeof(DistrtOnes), &blas->workspace));
  DISTRT_TRY(upload_ones(blas));
  return aim(blas, gpu->stream);
}

void distrt_gpu_blas_stop(DistrtGpuBlas *blas) {
  if (!blas->handle)
    return;
  blas->gpu->api.cublasDestroy(blas->handle);
  distrt_gpu_free(blas->gpu, blas->workspace);
}

// A call's options, as both libraries spell them.
typedef struct Options {
  cublasOperation_t on_a, on_b;
  cudaDataType input, output, sum;
  cublasComputeType_t computation;
  const void *alpha, *beta;
} Options;

static Options options_of(const DistrtGemmCall *call) {
  static const cudaDataType types[] = {
      [DISTRT__PB__MATMUL__TYPE__F32] = CUDA_R_32F,
      [DISTRT__PB__MATMUL__TYPE__F64] = CUDA_R_64F,
      [DISTRT__PB__MATMUL__TYPE__F16] = CUDA_R_16F,
      [DISTRT__PB__MATMUL__TYPE__BF16] = CUDA_R_16BF,
  };
  static const double doubles[] = {0, 1};
  static const float floats[] = {0, 1};
  bool wide = call->type == DISTRT__PB__MATMUL__TYPE__F64;
  bool adds = call->accumulate || call->residual;
  cudaDataType sum = wide ? CUDA_R_64F : CUDA_R_32F;
  return (Options){.on_a = call->transpose_a ? CUBLAS_OP_T : CUBLAS_OP_N,
                   .on_b = call->transpose_b ? CUBLAS_OP_T : CUBLAS_OP_N,
                   .input = types[call->type],
                   .output = call->narrow ? types[call->type] : sum,
                   .sum = sum,
                   .computation = wide ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F,
                   .alpha = wide ? (const void *)&doubles[1] : &floats[1],
                   .beta = wide ? (const void *)&doubles[adds] : &floats[adds]};
}

static DistrtStatus multiply(const DistrtGpuBlas *blas, const DistrtGemmCall *call) {
  Options options = options_of(call);
  return BLAS_CALL(blas->gpu, cublasGemmStridedBatchedEx_64, blas->handle, options.on_a,
                   options.on_b, call->m, call->n, call->k, options.alpha, call->a, options.input,
                   call->lda, call->stride_a, call->b, options.input, call->ldb, call->stride_b,
                   options.beta, call->c, options.output, call->ldc, call->stride_c, call->batch,
                   options.computation, CUBLAS_GEMM_DEFAULT);
}

// Writes the bias in each column of c, or adds it to the residual there.
static DistrtStatus spread_bias(const DistrtGpuBlas *blas, const DistrtGemmCall *call) {
  static const size_t offsets[] = {[DISTRT__PB__MATMUL__TYPE__F32] = offsetof(DistrtOnes, f32),
                                   [DISTRT__PB__MATMUL__TYPE__F64] = offsetof(DistrtOnes, f64),
                                   [DISTRT__PB__MATMUL__TYPE__F16] = offsetof(DistrtOnes, f16),
                                   [DISTRT__PB__MATMUL__TYPE__BF16] = offsetof(DistrtOnes, bf16)};
  for (int64_t column = 0; column < call->n; column += DISTRT_ONES) {
    DistrtGemmCall part = distrt_gemm_skip(*call, 0, column, 0);
    if (distrt_gemm_output_bytes(call) == sizeof(float))
      part.type = DISTRT__PB__MATMUL__TYPE__F32;
    part.transpose_a = part.transpose_b = false;
    part.a = call->bias;
    part.b = blas->workspace + WORKSPACE_BYTES + offsets[part.type];
    part.n = part.n < DISTRT_ONES ? part.n : DISTRT_ONES;
    part.lda = part.m;
    part.k = part.ldb = 1;
    DISTRT_TRY(multiply(blas, &part));
  }
  return NULL;
}

// Without cuBLASLt, the addends go into c first. A narrow result has only one, so it is still
// rounded once.
static DistrtStatus add_and_multiply(const DistrtGpuBlas *blas, DistrtGemmCall call) {
  if (call.residual && call.residual != call.c)
    DISTRT_TRY(DISTRT_CUDA_CALL(
        blas->gpu, cuMemcpyDtoDAsync, (CUdeviceptr)call.c, (CUdeviceptr)call.residual,
        (size_t)(call.m * call.n * distrt_gemm_output_bytes(&call)), blas->stream));
  if (call.bias)
    DISTRT_TRY(spread_bias(blas, &call));
  call.accumulate = true;
  return multiply(blas, &call);
}

typedef struct Descriptors {
  cublasLtMatmulDesc_t operation;
  cublasLtMatrixLayout_t layouts[3]; // of a, b and c
  cublasLtMatmulPreference_t preference;
} Descriptors;

static DistrtStatus describe_operation(const DistrtGpu *gpu, const DistrtGemmCall *call,
                                       const Options *options, Descriptors *descriptors) {
  DISTRT_TRY(BLAS_CALL(gpu, cublasLtMatmulDescCreate, &descriptors->operation, options->computation,
                       options->sum));
  const struct {
    cublasLtMatmulDescAttributes_t name;
    uint32_t value;
  } words[] = {
      {CUBLASLT_MATMUL_DESC_TRANSA, options->on_a},
      {CUBLASLT_MATMUL_DESC_TRANSB, options->on_b},
      {CUBLASLT_MATMUL_DESC_EPILOGUE,
       call->bias ? CUBLASLT_EPILOGUE_BIAS : CUBLASLT_EPILOGUE_DEFAULT},
  };
  for (size_t i = 0; i < sizeof words / sizeof *words; i++)
    DISTRT_TRY(BLAS_CALL(gpu, cublasLtMatmulDescSetAttribute, descriptors->operation, words[i].name,
                         &words[i].value, sizeof words[i].value));
  if (call->bias)
    DISTRT_TRY(BLAS_CALL(gpu, cublasLtMatmulDescSetAttribute, descriptors->operation,
                         CUBLASLT_MATMUL_DESC_BIAS_POINTER, (const void *)&call->bias,
                         sizeof call->bias));
  // Unlike cuBLAS, it takes the shapes as they are stored.
  const struct {
    cudaDataType type;
    bool transposed;
    int64_t sides[2], leading;
  } matrices[] = {{options->input, call->transpose_a, {call->m, call->k}, call->lda},
                  {options->input, call->transpose_b, {call->k, call->n}, call->ldb},
                  {options->output, false, {call->m, call->n}, call->ldc}};
  for (size_t i = 0; i < 3; i++)
    DISTRT_TRY(BLAS_CALL(gpu, cublasLtMatrixLayoutCreate, &descriptors->layouts[i],
                         matrices[i].type, (uint64_t)matrices[i].sides[matrices[i].transposed],
                         (uint64_t)matrices[i].sides[!matrices[i].transposed],
                         matrices[i].leading));
  return NULL;
}

static uint32_t alignment_of(uintptr_t address) {
  return UINT32_C(1) << __builtin_ctzll(address | FULL_ALIGNMENT);
}

// The search for a kernel sees no addresses, and takes them to be fully aligned unless it is told.
static DistrtStatus describe_preference(const DistrtGpu *gpu, const DistrtGemmCall *call,
                                        Descriptors *descriptors) {
  DISTRT_TRY(BLAS_CALL(gpu, cublasLtMatmulPreferenceCreate, &descriptors->preference));
  uint32_t of_result =
      alignment_of((uintptr_t)call->c | (uintptr_t)call->bias | (uintptr_t)call->residual);
  const struct {
    cublasLtMatmulPreferenceAttributes_t name;
    uint32_t value;
  } words[] = {
      {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, alignment_of((uintptr_t)call->a)},
      {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, alignment_of((uintptr_t)call->b)},
      {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, of_result},
      {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES, of_result},
      {CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK,
       call->narrow ? CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE : CUBLASLT_REDUCTION_SCHEME_MASK},
  };
  for (size_t i = 0; i < sizeof words / sizeof *words; i++)
    DISTRT_TRY(BLAS_CALL(gpu, cublasLtMatmulPreferenceSetAttribute, descriptors->preference,
                         words[i].name, &words[i].value, sizeof words[i].value));
  const uint64_t bytes = WORKSPACE_BYTES;
  return BLAS_CALL(gpu, cublasLtMatmulPreferenceSetAttribute, descriptors->preference,
                   CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, &bytes, sizeof bytes);
}

static DistrtStatus describe_and_multiply(const DistrtGpuBlas *blas, const DistrtGemmCall *call,
                                          Descriptors *descriptors) {
  const DistrtGpu *gpu = blas->gpu;
  Options options = options_of(call);
  DISTRT_TRY(describe_operation(gpu, call, &options, descriptors));
  DISTRT_TRY(describe_preference(gpu, call, descriptors));
  cublasLtHandle_t handle = (cublasLtHandle_t)blas->handle; // as cuBLAS's manual allows
  const cublasLtMatrixLayout_t *layouts = descriptors->layouts;
  cublasLtMatmulHeuristicResult_t best;
  int found = 0;
  cublasStatus_t result = gpu->api.cublasLtMatmulAlgoGetHeuristic(
      handle, descriptors->operation, layouts[0], layouts[1], layouts[2], layouts[2],
      descriptors->preference, 1, &best, &found);
  if (result != CUBLAS_STATUS_SUCCESS || !found || best.state != CUBLAS_STATUS_SUCCESS)
    return add_and_multiply(blas, *call);
  result = gpu->api.cublasLtMatmul(
      handle, descriptors->operation, options.alpha, call->a, layouts[0], call->b, layouts[1],
      options.beta, call->residual ? call->residual : call->c, layouts[2], call->c, layouts[2],
      &best.algo, blas->workspace, WORKSPACE_BYTES, blas->stream);
  // It may still refuse the kernel that it chose, and has then launched nothing.
  return result == CUBLAS_STATUS_NOT_SUPPORTED ? add_and_multiply(blas, *call)
                                               : blas_status(gpu, result, "cublasLtMatmul");
}

static DistrtStatus multiply_and_add(const DistrtGpuBlas *blas, const DistrtGemmCall *call) {
  const DistrtSymbols *api = &blas->gpu->api;
  Descriptors descriptors = {0};
  DistrtStatus status = describe_and_multiply(blas, call, &descriptors);
  if (descriptors.preference)
    api->cublasLtMatmulPreferenceDestroy(descriptors.preference);
  for (size_t i = 0; i < 3 && descriptors.layouts[i]; i++)
    api->cublasLtMatrixLayoutDestroy(descriptors.layouts[i]);
  if (descriptors.operation)
    api->cublasLtMatmulDescDestroy(descriptors.operation);
  return status;
}

static bool suits_lt(const DistrtGemmCall *call) {
  uintptr_t addresses = (uintptr_t)call->a | (uintptr_t)call->b | (uintptr_t)call->c |
                        (uintptr_t)call->bias | (uintptr_t)call->residual;
  return addresses % LEAST_ALIGNMENT == 0 && call->m > 1 && call->k > 1 &&
         (call->m | call->k | call->lda | call->ldb) <= INT32_MAX;
}

DistrtStatus distrt_gpu_blas_run(DistrtGpuBlas *blas, const DistrtGemmCall *call, CUstream stream) {
  if (stream != blas->stream)
    DISTRT_TRY(aim(blas, stream));
  if (!call->bias && !call->residual)
    return multiply(blas, call);
  if (!suits_lt(call))
    return add_and_multiply(blas, *call);
  for (int64_t column = 0; column < call->n; column += MOST_COLUMNS) {
    DistrtGemmCall part = distrt_gemm_skip(*call, 0, column, 0);
    part.n = part.n < MOST_COLUMNS ? part.n : MOST_COLUMNS;
    DISTRT_TRY(multiply_and_add(blas, &part));
  }
  return NULL;
}
