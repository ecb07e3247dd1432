// Chooses how a kernel's steps are shared among threads.
#ifndef DIST_PASSES_KERNELS_SCHEDULE_H
#define DIST_PASSES_KERNELS_SCHEDULE_H

#include "passes/kernels/stages.h"

// Merges the kernel's loops and fills in its schedule. Returns the number of work items. A `frugal`
// schedule is slower, but needs no arguments beyond the nest's own.
DistSize dist_kernel_schedule(DistExprs *exprs, bool cuda, bool frugal, DistKernel *kernel);

// False if the number of work items says all that a kernel needs of its first parallel loop.
static inline bool dist_kernel_needs_first_extent(const DistKernel *kernel) {
  return kernel->tiles[0] > 1 || kernel->gpu.form == DIST_GPU_TILES ||
         (kernel->gpu.form == DIST_GPU_THREADS && kernel->gpu.width > 1);
}

enum {
  DIST_WARP = 32,
  DIST_MAX_WIDTH = 16,
  DIST_MAX_TURNS = 8,
  DIST_MAX_HELD_LOADS = 16, // of a row that stays in registers
  DIST_MAX_TILED_LOADS = 4, // whose tiles fit the 48 KiB of shared memory
  DIST_RECIPROCAL_BITS = 62,
};

// Whether a load of a DIST_GPU_TILES kernel goes through shared memory.
bool dist_kernel_tiles_load(const DistKernel *kernel, const DistExpr *load);

#endif
