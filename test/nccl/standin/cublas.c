// The one cuBLAS routine that the back end uses, as plain loops.
#include "test/nccl/standin/numbers.h"

#include <cublas_v2.h>
#include <stdlib.h>

enum { HANDLE_BYTES = 8 << 20 };

struct cublasContext {
  CUstream stream;
  bool has_workspace;
};

// Element (row, column) of matrix b is at b * stride + row * row_step + column * column_step.
typedef struct Matrix {
  uintptr_t address;
  DistrtType type;
  size_t size;
  int64_t row_step, column_step, stride;
} Matrix;

typedef struct Gemm {
  Matrix a, b, c;
  int64_t m, n, k, batch;
  double alpha, beta;
} Gemm;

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
  *handle = (struct cublasContext){streamId, false};
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, void *workspace,
                                  size_t workspaceSizeInBytes) {
  CALL(CUBLAS_STATUS_INTERNAL_ERROR, "bytes=%zu", workspaceSizeInBytes);
  standin_memory((uintptr_t)workspace, workspaceSizeInBytes);
  handle->has_workspace = true;
  return CUBLAS_STATUS_SUCCESS;
}

static Matrix matrix(const void *data, cudaDataType type, cublasOperation_t operation, int64_t rows,
                     int64_t columns, int64_t leading, int64_t stride) {
  bool plain = operation == CUBLAS_OP_N;
  REQUIRE(leading >= 1 && leading >= (plain ? rows : columns), "a leading dimension is too short");
  DistrtType ours = type == CUDA_R_64F   ? DISTRT_F64
                    : type == CUDA_R_32F ? DISTRT_F32
                    : type == CUDA_R_16F ? DISTRT_F16
                                         : DISTRT_BF16;
  size_t size = ours == DISTRT_F64 ? 8 : ours == DISTRT_F32 ? 4 : 2;
  return (Matrix){(uintptr_t)data, ours, size, plain ? 1 : leading, plain ? leading : 1, stride};
}

static char *element(const Matrix *matrix, int64_t batch, int64_t row, int64_t column) {
  int64_t index = batch * matrix->stride + row * matrix->row_step + column * matrix->column_step;
  return standin_memory(matrix->address + (size_t)index * matrix->size, matrix->size);
}

static double value(const Matrix *matrix, int64_t batch, int64_t row, int64_t column) {
  DistrtNumber number =
      standin_read(matrix->type, matrix->size, element(matrix, batch, row, column));
  return number.wide + number.narrow;
}

static bool run_gemm(void *payload, bool *out_moved) {
  const Gemm *gemm = payload;
  for (int64_t b = 0; b < gemm->batch; b++)
    for (int64_t i = 0; i < gemm->m; i++)
      for (int64_t j = 0; j < gemm->n; j++) {
        double sum = gemm->beta == 0 ? 0 : gemm->beta * value(&gemm->c, b, i, j);
        for (int64_t k = 0; k < gemm->k; k++)
          sum += gemm->alpha * value(&gemm->a, b, i, k) * value(&gemm->b, b, k, j);
        standin_write(gemm->c.type, gemm->c.size, (DistrtNumber){sum, (float)sum, 0},
                      element(&gemm->c, b, i, j));
      }
  return *out_moved = true;
}

// cuBLAS loads a kernel when it first needs it, and loading waits for the whole device.
static void load_kernel(cublasHandle_t handle, const Gemm *gemm) {
  static bool loaded[DISTRT_BF16 + 1][2][2];
  bool *kernel = &loaded[gemm->a.type][gemm->a.row_step == 1][gemm->b.row_step == 1];
  if (!*kernel && !standin_is_capturing(handle->stream))
    standin_finish_all();
  *kernel = true;
}

cublasStatus_t cublasGemmStridedBatchedEx_64(
    cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int64_t m, int64_t n,
    int64_t k, const void *alpha, const void *A, cudaDataType Atype, int64_t lda, long long strideA,
    const void *B, cudaDataType Btype, int64_t ldb, long long strideB, const void *beta, void *C,
    cudaDataType Ctype, int64_t ldc, long long strideC, int64_t batchCount,
    cublasComputeType_t computeType, cublasGemmAlgo_t algo) {
  CALL(CUBLAS_STATUS_EXECUTION_FAILED, "m=%ld n=%ld k=%ld algorithm=%d stream=%d", (long)m, (long)n,
       (long)k, algo, standin_stream_id(handle->stream));
  bool wide = computeType == CUBLAS_COMPUTE_64F;
  REQUIRE(handle->has_workspace, "cuBLAS would allocate a workspace during a run");
  REQUIRE(Atype == Btype && wide == (Atype == CUDA_R_64F) && wide == (Ctype == CUDA_R_64F),
          "cuBLAS does not take this mix of types");
  Gemm gemm = {matrix(A, Atype, transa, m, k, lda, strideA),
               matrix(B, Btype, transb, k, n, ldb, strideB),
               matrix(C, Ctype, CUBLAS_OP_N, m, n, ldc, strideC),
               m,
               n,
               k,
               batchCount,
               wide ? *(const double *)alpha : *(const float *)alpha,
               wide ? *(const double *)beta : *(const float *)beta};
  load_kernel(handle, &gemm);
  standin_enqueue(handle->stream, STANDIN_WORK(run_gemm, gemm));
  return CUBLAS_STATUS_SUCCESS;
}
