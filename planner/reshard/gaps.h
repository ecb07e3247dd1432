// The stretches of each block's work that need not be done, because the data is already in place.
// Leaving them out before the work is cut into equal shares keeps those shares equal.
#ifndef DIST_PLANNER_RESHARD_GAPS_H
#define DIST_PLANNER_RESHARD_GAPS_H

#include "core/pool.h"
#include "planner/reshard/wide.h"

typedef struct DistGap {
  int64_t block;
  DistWide start;
  DistWide length; // once sorted: of this gap and its block's earlier ones
} DistGap;

typedef DIST_VECTOR(DistGap) DistGaps;

// Call it once, after the last gap is pushed.
void dist_gaps_sort(DistGaps *gaps);

// `position` in a block's work, less the gaps that start before it.
DistWide dist_gaps_close_up(const DistGaps *gaps, int64_t block, DistWide position);

#endif
