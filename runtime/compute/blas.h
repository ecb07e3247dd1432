// Matmuls on the host, through OpenBLAS.
#ifndef DISTRT_COMPUTE_BLAS_H
#define DISTRT_COMPUTE_BLAS_H

#include "runtime/compute/device.h"
#include "runtime/format/status.h"

typedef struct DistrtBlas DistrtBlas;

// Loads OpenBLAS, which then stays for the life of the process.
DISTRT_MUST_USE DistrtStatus distrt_blas_load(const DistrtBlas **out_blas);

// The workspace of one thread, for matmuls of f16 or bf16.
enum { DISTRT_WIDENING_FLOATS = 8 * 512 * 512 };

// Whether BLAS's 32-bit sizes hold the call's.
bool distrt_blas_can_run(const DistrtGemmCall *call);

// Computes one of `part_count` parts of the result, on the calling thread alone.
void distrt_blas_run(const DistrtBlas *blas, const DistrtGemmCall *call, int part, int part_count,
                     float *workspace);

#endif
