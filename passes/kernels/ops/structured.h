// A linalg op as loops over its operands.
#ifndef DIST_PASSES_KERNELS_OPS_STRUCTURED_H
#define DIST_PASSES_KERNELS_OPS_STRUCTURED_H

#include "passes/kernels/ops/ops.h"

typedef struct DistStructuredOperand {
  DistTensor *tensor;
  MlirAffineMap map;
  DistExpr *coordinates[DIST_MAX_LOOPS]; // over the loops, and in range
  uint32_t loops;                        // those that the coordinates depend on
  bool plain;                            // each dim is a loop of its own, or has one element
} DistStructuredOperand;

// The loops are renumbered: first the dims of the first output, and then those that it lacks.
typedef struct DistStructured {
  size_t input_count, output_count;
  DistStructuredOperand *operands; // the inputs, then the outputs
  size_t loop_count, parallel_count;
  DistSize extents[DIST_MAX_LOOPS];
  uint32_t loops;                    // those of more than one step
  DistExpr *indices[DIST_MAX_LOOPS]; // for each loop as the op numbers them
} DistStructured;

// Whether a reduction is a matmul that BLAS does better than a kernel.
bool dist_structured_suits_blas(DistLowering *lowering, const DistStructured *op);
bool dist_lower_matmul(DistLowering *lowering, const DistStructured *op);

#endif
