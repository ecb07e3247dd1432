// Turns a compute instruction into the arguments of a CUDA launch or a cuBLAS call. It calls
// neither, and needs no CUDA header.
//
// A back end loads `library->ptx` (if not empty) as one module and finds each kernel by its
// routine's name. It keeps one 32-bit status word that the device can write, zeroes it before a
// run, and afterwards passes a nonzero value to distrt_library_failure. A kernel that fails still
// ends normally and stays inside its buffers.
#ifndef DISTRT_COMPUTE_DEVICE_H
#define DISTRT_COMPUTE_DEVICE_H

#include "runtime/compute/routines.h"

// For cuLaunchKernel: a one-dimensional grid with no dynamic shared memory.
typedef struct DistrtKernelLaunch {
  uint32_t blocks, block_threads;
  void *parameters[1 + DISTRT_ROUTINE_MAX_ARGUMENTS];
} DistrtKernelLaunch;

// False if there is nothing to launch. The parameters point at `*status_word` (the word's device
// address), `pointers` and `integers`.
bool distrt_kernel_launch(const Distrt__Pb__Routine *routine, void *const *status_word,
                          void *const *pointers, const int64_t *integers,
                          DistrtKernelLaunch *out_launch);

// A matmul in BLAS's column-major terms. For F64 everything is double. Otherwise a and b are of
// `type`, the sums are float, and so is c unless the call is `narrow`. k may be zero.
typedef struct DistrtGemmCall {
  Distrt__Pb__Matmul__Type type;
  bool transpose_a, transpose_b, accumulate, narrow;
  int64_t m, n, k, batch;
  const void *a, *b;
  void *c;
  const void *bias, *residual; // a column, and a matrix that lies like c; either may be NULL
  int64_t lda, ldb, ldc, stride_a, stride_b, stride_c;
} DistrtGemmCall;

// False if there is nothing to compute.
bool distrt_gemm_call(const Distrt__Pb__Routine *routine, void *const *pointers,
                      const int64_t *integers, DistrtGemmCall *out_call);

int64_t distrt_gemm_input_bytes(const DistrtGemmCall *call);
int64_t distrt_gemm_output_bytes(const DistrtGemmCall *call);

// The same product without the first `rows` and `columns` of the result and `depth` of the sum.
DistrtGemmCall distrt_gemm_skip(DistrtGemmCall call, int64_t rows, int64_t columns, int64_t depth);

#endif
