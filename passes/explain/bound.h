// The fewest bytes that a program could move, and why a plan is far above that.
//
// Where results are only views and casts of arguments, the bound is end to end: each element enters
// each rank that lacks it once, in its narrowest type, whatever reshards the program has on the
// way. Any other reshard is bounded alone.
#ifndef DIST_PASSES_EXPLAIN_BOUND_H
#define DIST_PASSES_EXPLAIN_BOUND_H

#include "dialect/ir/ir.h"
#include "passes/common/options.h"

// Reshards that move half as much again as they must, or more.
typedef struct DistExcess {
  const char *place, *cause;
  int64_t bytes, least_bytes; // of all `count` that have this cause
  size_t count;
} DistExcess;

typedef struct DistBound {
  int64_t bytes, across_bytes; // in all, and between nodes
  size_t end_to_end, alone;    // how many of the tensors that move are bounded in each way
  DIST_VECTOR(DistExcess) excesses;
} DistBound;

// Of the global function. False after an error, or when memory runs out.
bool dist_bound_find(DistPool *pool, MlirOperation function, const DistOptions *options,
                     DistBound *out_bound);

#endif
