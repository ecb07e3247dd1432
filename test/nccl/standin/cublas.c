// The part of cuBLAS that the back end uses, as plain loops.
#include "test/nccl/standin/gemm.h"
#include "test/nccl/standin/numbers.h"

#include <stdlib.h>

enum { HANDLE_BYTES = 8 << 20 };

struct cublasContext {
  CUstream stream;
  bool has_workspace, sums_in_f32;
};

const char *cublasGetStatusString(cublasStatus_t status) {
  return status == CUBLAS_STATUS_SUCCESS ? "success" : "an injected failure";
}

cublasStatus_t cublasCreate(cublasHandle_t *handle) {
  CALL(CUBLAS_STATUS_ALLOC_FAILED, "device=%d", standin_current_device(__func__));
  standin_reserve(HANDLE_BYTES);
  *handle = standin_allocate(sizeof **handle);
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
  CALL(CUBLAS_STATUS_INTERNAL_ERROR, "device=%d", standin_current_device(__func__));
  standin_finish_all();
  standin_reserve(-HANDLE_BYTES);
  free(handle);
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t streamId) {
  CALL(CUBLAS_STATUS_INTERNAL_ERROR, "stream=%d", standin_stream_id(streamId));
  handle->stream = streamId;
  handle->has_workspace = false;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, void *workspace,
                                  size_t workspaceSizeInBytes) {
  CALL(CUBLAS_STATUS_INTERNAL_ERROR, "bytes=%zu", workspaceSizeInBytes);
  standin_memory((uintptr_t)workspace, workspaceSizeInBytes);
  handle->has_workspace = true;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
  CALL(CUBLAS_STATUS_INTERNAL_ERROR, "mode=%d", mode);
  REQUIRE(!(mode & ~CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION), "mode %d loses precision",
          mode);
  handle->sums_in_f32 = mode != CUBLAS_DEFAULT_MATH;
  return CUBLAS_STATUS_SUCCESS;
}

StandinMatrix standin_matrix(const void *data, cudaDataType type, cublasOperation_t operation,
                             int64_t rows, int64_t columns, int64_t leading, int64_t stride) {
  bool plain = operation == CUBLAS_OP_N;
  REQUIRE(leading >= 1 && leading >= (plain ? rows : columns), "a leading dimension is too short");
  DistrtType ours = type == CUDA_R_64F   ? DISTRT_F64
                    : type == CUDA_R_32F ? DISTRT_F32
                    : type == CUDA_R_16F ? DISTRT_F16
                                         : DISTRT_BF16;
  size_t size = ours == DISTRT_F64 ? 8 : ours == DISTRT_F32 ? 4 : 2;
  return (StandinMatrix){(uintptr_t)data,     ours,  size, plain ? 1 : leading,
                         plain ? leading : 1, stride};
}

static char *element(const StandinMatrix *matrix, int64_t batch, int64_t row, int64_t column) {
  int64_t index = batch * matrix->stride + row * matrix->row_step + column * matrix->column_step;
  return standin_memory(matrix->address + (size_t)index * matrix->size, matrix->size);
}

static double value(const StandinMatrix *matrix, int64_t batch, int64_t row, int64_t column) {
  DistrtNumber number =
      standin_read(matrix->type, matrix->size, element(matrix, batch, row, column));
  return number.wide + number.narrow;
}

static bool run_gemm(void *payload, bool *out_moved) {
  const StandinGemm *gemm = payload;
  for (int64_t b = 0; b < gemm->batch; b++)
    for (int64_t i = 0; i < gemm->m; i++)
      for (int64_t j = 0; j < gemm->n; j++) {
        double sum = gemm->beta == 0 ? 0 : gemm->beta * value(&gemm->c, b, i, j);
        sum += gemm->bias.address ? value(&gemm->bias, 0, i, 0) : 0;
        for (int64_t k = 0; k < gemm->k; k++)
          sum += gemm->alpha * value(&gemm->a, b, i, k) * value(&gemm->b, b, k, j);
        standin_write(gemm->c.type, gemm->c.size, (DistrtNumber){sum, (float)sum, 0},
                      element(&gemm->d, b, i, j));
      }
  return *out_moved = true;
}

void standin_multiply(StandinGemm gemm, cublasComputeType_t computation, const void *alpha,
                      const void *beta, CUstream stream) {
  bool wide = computation == CUBLAS_COMPUTE_64F;
  REQUIRE((wide || computation == CUBLAS_COMPUTE_32F) && gemm.a.type == gemm.b.type &&
              wide == (gemm.a.type == DISTRT_F64) && gemm.c.type == gemm.d.type &&
              (gemm.d.type == gemm.a.type || (gemm.d.type == DISTRT_F32 && !wide)),
          "cuBLAS does not take this mix of types");
  gemm.alpha = wide ? *(const double *)alpha : *(const float *)alpha;
  gemm.beta = wide ? *(const double *)beta : *(const float *)beta;
  // cuBLAS loads a kernel when it first needs it, and loading waits for the whole device.
  static bool loaded[DISTRT_BF16 + 1][2][2][2][2];
  bool *kernel = &loaded[gemm.a.type][gemm.a.row_step == 1][gemm.b.row_step == 1][gemm.d.size == 2]
                        [gemm.bias.address != 0];
  if (!*kernel && !standin_is_capturing(stream))
    standin_finish_all();
  *kernel = true;
  standin_enqueue(stream, STANDIN_WORK(run_gemm, gemm));
}

cublasStatus_t cublasGemmStridedBatchedEx_64(
    cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int64_t m, int64_t n,
    int64_t k, const void *alpha, const void *A, cudaDataType Atype, int64_t lda, long long strideA,
    const void *B, cudaDataType Btype, int64_t ldb, long long strideB, const void *beta, void *C,
    cudaDataType Ctype, int64_t ldc, long long strideC, int64_t batchCount,
    cublasComputeType_t computeType, cublasGemmAlgo_t algo) {
  CALL(CUBLAS_STATUS_EXECUTION_FAILED, "m=%ld n=%ld k=%ld algorithm=%d stream=%d", (long)m, (long)n,
       (long)k, algo, standin_stream_id(handle->stream));
  REQUIRE(handle->has_workspace, "cuBLAS would allocate a workspace during a run");
  StandinGemm gemm = {.a = standin_matrix(A, Atype, transa, m, k, lda, strideA),
                      .b = standin_matrix(B, Btype, transb, k, n, ldb, strideB),
                      .c = standin_matrix(C, Ctype, CUBLAS_OP_N, m, n, ldc, strideC),
                      .m = m,
                      .n = n,
                      .k = k,
                      .batch = batchCount};
  gemm.d = gemm.c;
  REQUIRE(gemm.d.size > 2 || handle->sums_in_f32, "cuBLAS may round partial sums to 16 bits");
  standin_multiply(gemm, computeType, alpha, beta, handle->stream);
  return CUBLAS_STATUS_SUCCESS;
}
