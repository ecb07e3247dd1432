// Packs blocks of memory with known lifetimes into as short a span as it can find.
#ifndef DIST_PLANNER_MEMORY_PACKING_H
#define DIST_PLANNER_MEMORY_PACKING_H

#include <stdint.h>

#include "core/pool.h"

typedef struct DistBlock {
  int64_t size;       // above 0
  size_t first, last; // it is live at both, and at all times between
  int64_t offset;     // the answer: a sum of other blocks' sizes, so it keeps their alignment
} DistBlock;

// Blocks that are ever live together do not overlap. Their sizes must add up to what an int64_t
// holds. Takes close to n log n time. False when out of memory.
bool dist_pack_blocks(DistPool *pool, DistBlock *blocks, size_t count, int64_t *out_span);

#endif
