// The product that cuBLAS and cuBLASLt share: d = alpha * a * b + beta * c + bias.
#ifndef DIST_TEST_NCCL_STANDIN_GEMM_H
#define DIST_TEST_NCCL_STANDIN_GEMM_H

#include "runtime/include/distrt.h"
#include "test/nccl/standin/standin.h"

#include <cublas_v2.h>

// Element (row, column) of matrix b is at b * stride + row * row_step + column * column_step.
typedef struct StandinMatrix {
  uintptr_t address;
  DistrtType type;
  size_t size;
  int64_t row_step, column_step, stride;
} StandinMatrix;

typedef struct StandinGemm {
  StandinMatrix a, b, c, d, bias; // the last has no address if there is none
  int64_t m, n, k, batch;
  double alpha, beta;
} StandinGemm;

// `rows` and `columns` are those after the operation.
StandinMatrix standin_matrix(const void *data, cudaDataType type, cublasOperation_t operation,
                             int64_t rows, int64_t columns, int64_t leading, int64_t stride);

void standin_multiply(StandinGemm gemm, cublasComputeType_t computation, const void *alpha,
                      const void *beta, CUstream stream);

#endif
