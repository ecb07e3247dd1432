// The part of cuBLASLt that the back end uses. Its search for a kernel always finds the most
// demanding one that the preference allows, and the product then holds the caller to that.
#include "test/nccl/standin/gemm.h"

#include <cublasLt.h>
#include <stdlib.h>
#include <string.h>

enum { FULL_ALIGNMENT = 256, BIAS_ALIGNMENT = 16, MATRICES = 4 };

typedef struct Operation {
  cublasComputeType_t computation;
  cublasOperation_t on[2];
  cublasLtEpilogue_t epilogue;
  const void *bias;
} Operation;

typedef struct Layout {
  cudaDataType type;
  int64_t sides[2], leading;
} Layout;

typedef struct Preference {
  uint64_t workspace_bytes;
  uint32_t reductions, alignments[MATRICES];
} Preference;

_Static_assert(sizeof(Preference) <= sizeof(cublasLtMatmulAlgo_t), "a kernel is its preference");

static void *copy_of(const void *value, size_t bytes) {
  return memcpy(standin_allocate(bytes), value, bytes);
}

static cublasStatus_t release(void *descriptor) {
  REQUIRE(descriptor, "a null descriptor is destroyed");
  free(descriptor);
  return CUBLAS_STATUS_SUCCESS;
}

static cublasStatus_t set(void *field, size_t field_bytes, const void *value, size_t bytes) {
  REQUIRE(bytes == field_bytes, "an attribute of %zu bytes is given %zu", field_bytes, bytes);
  memcpy(field, value, bytes);
  return CUBLAS_STATUS_SUCCESS;
}
#define SET(field) set((void *)&(field), sizeof(field), buf, sizeInBytes)

cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t *matmulDesc,
                                        cublasComputeType_t computeType, cudaDataType_t scaleType) {
  CALL(CUBLAS_STATUS_ALLOC_FAILED, "computation=%d", computeType);
  REQUIRE(scaleType == (computeType == CUBLAS_COMPUTE_64F ? CUDA_R_64F : CUDA_R_32F),
          "alpha and beta do not have the type of the sums");
  Operation operation = {.computation = computeType, .epilogue = CUBLASLT_EPILOGUE_DEFAULT};
  *matmulDesc = copy_of(&operation, sizeof operation);
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmulDescSetAttribute(cublasLtMatmulDesc_t matmulDesc,
                                              cublasLtMatmulDescAttributes_t attr, const void *buf,
                                              size_t sizeInBytes) {
  Operation *operation = (Operation *)matmulDesc;
  if (attr == CUBLASLT_MATMUL_DESC_TRANSA || attr == CUBLASLT_MATMUL_DESC_TRANSB)
    return SET(operation->on[attr == CUBLASLT_MATMUL_DESC_TRANSB]);
  if (attr == CUBLASLT_MATMUL_DESC_EPILOGUE)
    return SET(operation->epilogue);
  REQUIRE(attr == CUBLASLT_MATMUL_DESC_BIAS_POINTER, "attribute %d is not modelled", attr);
  return SET(operation->bias);
}

cublasStatus_t cublasLtMatmulDescDestroy(cublasLtMatmulDesc_t matmulDesc) {
  return release(matmulDesc);
}

cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t *matLayout, cudaDataType type,
                                          uint64_t rows, uint64_t cols, int64_t ld) {
  CALL(CUBLAS_STATUS_ALLOC_FAILED, "rows=%lu columns=%lu", rows, cols);
  REQUIRE(rows && cols && (rows | cols) <= INT32_MAX, "cuBLASLt takes no %lu x %lu", rows, cols);
  *matLayout = copy_of(&(Layout){type, {(int64_t)rows, (int64_t)cols}, ld}, sizeof(Layout));
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatrixLayoutDestroy(cublasLtMatrixLayout_t matLayout) {
  return release(matLayout);
}

cublasStatus_t cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t *pref) {
  Preference preference = {.reductions = CUBLASLT_REDUCTION_SCHEME_MASK};
  for (size_t i = 0; i < MATRICES; i++)
    preference.alignments[i] = FULL_ALIGNMENT;
  *pref = copy_of(&preference, sizeof preference);
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmulPreferenceSetAttribute(cublasLtMatmulPreference_t pref,
                                                    cublasLtMatmulPreferenceAttributes_t attr,
                                                    const void *buf, size_t sizeInBytes) {
  Preference *preference = (Preference *)pref;
  if (attr == CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES)
    return SET(preference->workspace_bytes);
  if (attr == CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK)
    return SET(preference->reductions);
  unsigned matrix = attr - CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES;
  REQUIRE(matrix < MATRICES, "attribute %d is not modelled", attr);
  return SET(preference->alignments[matrix]);
}

cublasStatus_t cublasLtMatmulPreferenceDestroy(cublasLtMatmulPreference_t pref) {
  return release(pref);
}

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(
    cublasLtHandle_t lightHandle, cublasLtMatmulDesc_t operationDesc, cublasLtMatrixLayout_t Adesc,
    cublasLtMatrixLayout_t Bdesc, cublasLtMatrixLayout_t Cdesc, cublasLtMatrixLayout_t Ddesc,
    cublasLtMatmulPreference_t preference, int requestedAlgoCount,
    cublasLtMatmulHeuristicResult_t heuristicResultsArray[], int *returnAlgoCount) {
  CALL(CUBLAS_STATUS_NOT_SUPPORTED, "count=%d", requestedAlgoCount);
  REQUIRE(lightHandle && operationDesc && Adesc && Bdesc && Cdesc && Ddesc &&
              requestedAlgoCount > 0,
          "the search for a kernel lacks an argument");
  *heuristicResultsArray = (cublasLtMatmulHeuristicResult_t){0};
  memcpy(&heuristicResultsArray->algo, preference, sizeof(Preference));
  *returnAlgoCount = !getenv("STANDIN_NO_LT_KERNEL");
  return CUBLAS_STATUS_SUCCESS;
}

static StandinMatrix matrix(const void *data, cublasLtMatrixLayout_t descriptor,
                            cublasOperation_t operation, int64_t rows, int64_t columns,
                            uint32_t alignment) {
  const Layout *layout = (const Layout *)descriptor;
  bool transposed = operation != CUBLAS_OP_N;
  REQUIRE(layout->sides[transposed] == rows && layout->sides[!transposed] == columns,
          "the shapes of a product disagree");
  REQUIRE(data && (uintptr_t)data % alignment == 0, "cuBLASLt was promised an alignment of %u",
          alignment);
  return standin_matrix(data, layout->type, operation, rows, columns, layout->leading, 0);
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t lightHandle, cublasLtMatmulDesc_t computeDesc,
                              const void *alpha, const void *A, cublasLtMatrixLayout_t Adesc,
                              const void *B, cublasLtMatrixLayout_t Bdesc, const void *beta,
                              const void *C, cublasLtMatrixLayout_t Cdesc, void *D,
                              cublasLtMatrixLayout_t Ddesc, const cublasLtMatmulAlgo_t *algo,
                              void *workspace, size_t workspaceSizeInBytes, cudaStream_t stream) {
  const Operation *operation = (const Operation *)computeDesc;
  const Layout *result = (const Layout *)Ddesc;
  int64_t m = result->sides[0], n = result->sides[1];
  int64_t k = ((const Layout *)Adesc)->sides[operation->on[0] == CUBLAS_OP_N];
  CALL(CUBLAS_STATUS_NOT_SUPPORTED, "m=%ld n=%ld k=%ld stream=%d", (long)m, (long)n, (long)k,
       standin_stream_id(stream));
  Preference kernel;
  memcpy(&kernel, algo, sizeof kernel);
  REQUIRE(lightHandle && (uintptr_t)workspace % FULL_ALIGNMENT == 0 &&
              workspaceSizeInBytes >= kernel.workspace_bytes,
          "cuBLASLt's workspace is misaligned, or less than it was promised");
  standin_memory((uintptr_t)workspace, workspaceSizeInBytes);
  REQUIRE(C != D || Cdesc == Ddesc, "a product in place needs one descriptor");
  StandinGemm gemm = {.a = matrix(A, Adesc, operation->on[0], m, k, kernel.alignments[0]),
                      .b = matrix(B, Bdesc, operation->on[1], k, n, kernel.alignments[1]),
                      .c = matrix(C, Cdesc, CUBLAS_OP_N, m, n, kernel.alignments[2]),
                      .d = matrix(D, Ddesc, CUBLAS_OP_N, m, n, kernel.alignments[3]),
                      .m = m,
                      .n = n,
                      .k = k,
                      .batch = 1};
  if (operation->epilogue != CUBLASLT_EPILOGUE_DEFAULT) {
    REQUIRE((uintptr_t)operation->bias % BIAS_ALIGNMENT == 0, "a bias is misaligned");
    REQUIRE(operation->epilogue == CUBLASLT_EPILOGUE_BIAS, "that epilogue is not modelled");
    gemm.bias = matrix(operation->bias, Ddesc, CUBLAS_OP_N, m, n, kernel.alignments[3]);
  }
  REQUIRE(gemm.d.size > 2 || !(kernel.reductions & ~CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE),
          "cuBLASLt may round partial sums to 16 bits");
  standin_multiply(gemm, operation->computation, alpha, beta, stream);
  return CUBLAS_STATUS_SUCCESS;
}
