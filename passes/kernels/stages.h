// The passes that a kernel makes over a row.
//
// Where a value reads the running value of another reduction that has an identity, it means the
// final one, and so belongs to a later stage. All maps are stored in the last stage, when nothing
// is left to read what they may overwrite.
#ifndef DIST_PASSES_KERNELS_STAGES_H
#define DIST_PASSES_KERNELS_STAGES_H

#include "passes/kernels/nest.h"

// Sets of outputs.
typedef struct DistStages {
  size_t count;
  uint32_t stepping[DIST_MAX_OUTPUTS + 1]; // what each stage computes at each of its steps
  uint32_t reductions;
  uint32_t once; // maps with one element for each row, which follow the last stage
} DistStages;

// For a kernel that reduces.
DistStages dist_kernel_stages(const DistKernel *kernel);

// If the kernel only sums terms that are zero unless something holds of their row, that condition;
// otherwise NULL. It does not depend on `other_loops` either.
DistExpr *dist_kernel_row_condition(const DistKernel *kernel, uint32_t other_loops);

#define DIST_FOR_EACH_OUTPUT(output, set)                                                          \
  for (size_t output = 0; (uint64_t)(set) >> (output); (output)++)                                 \
    if ((set) >> (output)&1)

enum { DIST_MAX_KEPT = 4 };

// Costly values that a later stage needs again. A CPU keeps a row of each on its stack.
typedef struct DistKept {
  size_t count;
  DistExpr *values[DIST_MAX_KEPT];
  size_t stages[DIST_MAX_KEPT]; // where each is first computed
  uint32_t row_length;
  bool complete; // there was room for all
} DistKept;

DistKept dist_kernel_find_kept(DistExprs *exprs, const DistKernel *kernel);

#endif
