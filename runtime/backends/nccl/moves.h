// Writes copies, casts, reductions and fills into the table that the move kernels read.
#ifndef DIST_RUNTIME_BACKENDS_NCCL_MOVES_H
#define DIST_RUNTIME_BACKENDS_NCCL_MOVES_H

#include "runtime/backends/nccl/atlas.h"
#include "runtime/backends/nccl/bytes.h"
#include "runtime/backends/nccl/moves_table.h"
#include "runtime/host/combine.h"

typedef struct DistrtLaunch {
  DistrtKernel kernel;
  int64_t blocks, entries, entry_count;
} DistrtLaunch;

typedef struct DistrtOpenBatch {
  DistrtBytes entries;
  int64_t blocks;
  bool reduces;
} DistrtOpenBatch;

// Zero it, and start it.
typedef struct DistrtMoveTable {
  DistrtAtlas atlas; // the spans' addresses are from here
  DistrtBytes bytes;
  DistrtOpenBatch plain, tiled, casts;
  bool too_large;
} DistrtMoveTable;

// Empties the table, and keeps its memory.
DISTRT_MUST_USE DistrtStatus distrt_table_start(DistrtMoveTable *table, const DistrtBuffer *buffers,
                                                int count);
// Reports whatever has gone wrong since then.
DISTRT_MUST_USE DistrtStatus distrt_table_finish(const DistrtMoveTable *table);
void distrt_table_destroy(DistrtMoveTable *table);

void distrt_table_add(DistrtMoveTable *table, const DistrtCombine *combine);
// Call it until it is false for the launches of the moves added since, which must be independent.
// Transposes take one, casts another, and the rest a third.
bool distrt_table_take_launch(DistrtMoveTable *table, DistrtLaunch *out_launch);

#endif
