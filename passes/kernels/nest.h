// Loop nests: what one kernel does, first with buffers and sizes, then with argument slots.
#ifndef DIST_PASSES_KERNELS_NEST_H
#define DIST_PASSES_KERNELS_NEST_H

#include "passes/kernels/expr/walk.h"

enum { DIST_MAX_OUTPUTS = 32, DIST_NEST_ROOTS = 3 * DIST_MAX_OUTPUTS + 1 };

// for each step of the parallel loops:
//   carried[k] = initials[k]
//   for each step of the other loops: evaluate check; carried[k] = values[k]
//   places[k] = carried[k]
typedef struct DistNest {
  uint32_t loop_count, parallel_count; // the parallel loops come first
  uint32_t output_count;
  // If set, no loop is parallel and nothing is carried: each step stores, and later ones may load
  // it.
  uint32_t in_order;
  DistSize extents[DIST_MAX_LOOPS];
  union {
    struct {
      DistExpr *places[DIST_MAX_OUTPUTS];   // loads that say where to store
      DistExpr *initials[DIST_MAX_OUTPUTS]; // NULL unless the nest reduces
      DistExpr *values[DIST_MAX_OUTPUTS];
      DistExpr *check; // NULL, or something to evaluate for the sake of its guards
    };
    DistExpr *roots[DIST_NEST_ROOTS];
  };
} DistNest;

// A nest with its schedule. Its bytes identify it, so that layers and ranks can share it.
//
// In the library, a size that is not constant is integer argument `-1 - size`, and so is a guard's
// code. A load has no buffer and no offset, and its `code` is the number of its pointer argument.
typedef struct DistKernel {
  DistNest nest;
  // The identity of each output's operator if the reduction may be done in any order, or NULLs.
  DistExpr *identities[DIST_MAX_OUTPUTS];
  // On a CPU: how many steps of each parallel loop are done together, inside the other loops. A
  // work item is one tile of the first loop.
  uint32_t tiles[DIST_MAX_LOOPS];
  // On a GPU: how many threads share the reduction of a work item, which is one parallel step.
  uint32_t lanes;
  uint32_t pointer_count, integer_count;
  uint32_t reserved; // would be padding
} DistKernel;

enum { DIST_GPU_BLOCK_THREADS = 256 };

static inline uint32_t dist_kernel_block_threads(const DistKernel *kernel) {
  return kernel->lanes > 1 ? kernel->lanes : DIST_GPU_BLOCK_THREADS;
}

// Merges the loops of `kernel->nest`, and finds the identities. An output that has one becomes
// op(its running value, something else), in f32 if its place holds 16-bit floats.
void dist_kernel_simplify(DistExprs *exprs, DistKernel *kernel);

// Simplifies a kernel and fills in its schedule. Returns the number of work items.
DistSize dist_kernel_schedule(DistExprs *exprs, bool cuda, DistKernel *kernel);

#endif
