// How the dims on the two sides of a collapse_shape, expand_shape or reshape correspond.
#ifndef DIST_PASSES_PROPAGATE_DESCRIBE_RESHAPE_H
#define DIST_PASSES_PROPAGATE_DESCRIBE_RESHAPE_H

#include "passes/propagate/describe/description.h"

// The dims from `begin` up to `end`.
typedef struct DistDimRange {
  int begin, end;
} DistDimRange;

// Dims of the source and of the result that hold the same elements. Neither range is empty.
typedef struct DistDimRun {
  DistDimRange source, result;
} DistDimRun;

bool dist_op_is_reshape(MlirOperation op);

// Returns the number of runs, which is at most DIST_MAX_DIMS. Dims of size 1 may be in none.
int dist_reshape_runs(const DistDescription *description, DistDimRun *out_runs);

#endif
