// What the compiler and the runtime agree on about compute instructions, beyond compute.proto.
#ifndef DISTRT_FORMAT_COMPUTE_ABI_H
#define DISTRT_FORMAT_COMPUTE_ABI_H

// The most pointers and integers that a routine takes in all. With the status word's address they
// fill the 4 KiB that CUDA allows for a kernel's parameters.
enum { DISTRT_ROUTINE_MAX_ARGUMENTS = 511 };

// A matmul's integers. Strides count elements; a batch stride may be zero.
typedef enum DistrtMatmulInteger {
  DISTRT_MATMUL_BATCH,
  DISTRT_MATMUL_M,
  DISTRT_MATMUL_N,
  DISTRT_MATMUL_K,
  DISTRT_MATMUL_ROW_STRIDE_A,
  DISTRT_MATMUL_ROW_STRIDE_B,
  DISTRT_MATMUL_ROW_STRIDE_C,
  DISTRT_MATMUL_BATCH_STRIDE_A,
  DISTRT_MATMUL_BATCH_STRIDE_B,
  DISTRT_MATMUL_BATCH_STRIDE_C,
  DISTRT_MATMUL_INTEGER_COUNT
} DistrtMatmulInteger;

#endif
