// Loop nests: what one kernel does, first with buffers and sizes, then with argument slots.
#ifndef DIST_PASSES_KERNELS_NEST_H
#define DIST_PASSES_KERNELS_NEST_H

#include "passes/kernels/expr/walk.h"

enum { DIST_MAX_OUTPUTS = 32, DIST_NEST_ROOTS = 3 * DIST_MAX_OUTPUTS + 1 };

// for each step of the parallel loops, which is a row if there are other loops:
//   carried[k] = initials[k]
//   for each step of the other loops: evaluate check; carried[k] = values[k]
//   places[k] = carried[k]
//
// A nest that was merged from several may go through a row more than once, and may have maps after
// its reductions: see DistStages.
typedef struct DistNest {
  uint32_t loop_count, parallel_count; // the parallel loops come first
  uint32_t output_count;
  // If set, nothing is carried: each step stores, and later ones of its row may load it.
  uint32_t in_order;
  DistSize extents[DIST_MAX_LOOPS];
  union {
    struct {
      DistExpr *places[DIST_MAX_OUTPUTS]; // loads that say where to store; a reduction may lack it
      DistExpr *initials[DIST_MAX_OUTPUTS]; // of the reductions, which come first; NULL for a map
      DistExpr *values[DIST_MAX_OUTPUTS];
      DistExpr *check; // NULL, or something to evaluate for the sake of its guards
    };
    DistExpr *roots[DIST_NEST_ROOTS];
  };
} DistNest;

// What a work item is on a GPU.
typedef enum DistGpuForm {
  DIST_GPU_THREADS, // `width` parallel steps, for one thread
  DIST_GPU_ROWS,    // one row, for `lanes` threads
  DIST_GPU_TILES,   // a tile of `tiled_loop` and the last loop, for one block
} DistGpuForm;

typedef struct DistGpuSchedule {
  DistGpuForm form;
  uint32_t block_threads;
  uint32_t width, vector_loop; // a thread takes so many neighbouring steps of that loop at a time
  uint32_t lanes;
  uint32_t turns; // that a lane needs for a row, if its share stays in registers; otherwise 0
  uint32_t tiled_loop;
  uint32_t items_per_block;
  DistSize fits; // 1 if 32 bits hold every index, and otherwise 0
  // 2^62 over each loop's number of steps or tiles, where a division by that is not constant.
  DistSize reciprocals[DIST_MAX_LOOPS];
} DistGpuSchedule;

// A nest with its schedule. Its bytes identify it, so that layers and ranks can share it.
//
// In the library, a size that is not constant is integer argument `-1 - size`, and so is a guard's
// code. A load has no buffer and no offset, and its `code` is the number of its pointer argument.
typedef struct DistKernel {
  DistNest nest;
  // The identity of each reduction's operator if they may all be done in any order, or NULLs.
  DistExpr *identities[DIST_MAX_OUTPUTS];
  // How many steps of each parallel loop are done together. On a CPU they are inside the other
  // loops, and a work item is one tile of the first loop.
  uint32_t tiles[DIST_MAX_LOOPS];
  DistGpuSchedule gpu;
  uint32_t pointer_count, integer_count;
  uint64_t overlapping; // a bit for each pointer whose very memory another one may have
} DistKernel;

static inline bool dist_size_is_below(DistSize size, int64_t limit) {
  return dist_size_is_constant(size) && size < limit;
}

// The number of steps of the parallel loops, of the others, and of a set of loops.
DistSize dist_nest_items(DistSizes *sizes, const DistNest *nest);
DistSize dist_nest_steps(DistSizes *sizes, const DistNest *nest);
DistSize dist_loops_extent(DistSizes *sizes, const DistSize *extents, uint32_t loops);

// A bit for each loop that may have more than one step, and for each that is not parallel.
uint32_t dist_nest_long_loops(const DistNest *nest);
uint32_t dist_nest_inner_loops(const DistNest *nest);

static inline uint32_t dist_nest_outputs(const DistNest *nest) {
  return (uint32_t)((UINT64_C(1) << nest->output_count) - 1);
}

// Drops loops of one step, and joins neighbours that only ever move together.
void dist_nest_merge_loops(DistExprs *exprs, DistNest *nest);

// A reduction that has an identity becomes op(its running value, something else), in f32 if its
// place holds 16-bit floats.
void dist_kernel_find_identities(DistExprs *exprs, DistKernel *kernel);

// How the accesses of some expressions suit one loop as the innermost.
typedef struct DistStrides {
  size_t jumping;     // those that are neither contiguous nor invariant along it
  size_t better_loop; // where one that jumps over cache lines is contiguous, or else that loop
} DistStrides;

DistStrides dist_strides_along(DistExprs *exprs, const DistNest *nest, DistExpr *const *roots,
                               size_t count, size_t loop);

// Whether a reduction is better done for many neighbouring results at once.
bool dist_nest_reduces_across_rows(DistExprs *exprs, const DistNest *nest);

#endif
