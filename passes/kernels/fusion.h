// Decides which values go to memory, and which are computed again by whatever reads them.
//
// A value stays an expression unless that would repeat real work, keep more memory alive, carry
// work past a dist op (and so past a barrier) or make a kernel too large.
#ifndef DIST_PASSES_KERNELS_FUSION_H
#define DIST_PASSES_KERNELS_FUSION_H

#include "passes/kernels/tensor.h"

// Numbers the ops of the body, which must not change afterwards.
bool dist_fusion_prepare(DistLowering *lowering);

// Makes a copy of `tensor` the current op's result number `index`.
bool dist_fusion_define(DistLowering *lowering, size_t index, const DistTensor *tensor);

// The element at `coordinates`. `repeated` says that elements may be read more than once.
DistExpr *dist_fusion_read(DistLowering *lowering, DistTensor *tensor, DistExpr *const *coordinates,
                           bool repeated);

#endif
