// The cells of a request: the non-empty overlaps of a source block and a destination block.
//
// There can be as many as ranks squared, so they are never stored. A rank visits only its own, and
// the only table is of residents, which under plain shards has at most one entry for each rank.
#ifndef DIST_PLANNER_RESHARD_CELLS_H
#define DIST_PLANNER_RESHARD_CELLS_H

#include "planner/reshard/tiling.h"

// A rank that both holds a cell and wants it.
typedef struct DistResident {
  int64_t rank;
  DistHolding has, wants;
} DistResident;

typedef struct DistResidents {
  const DistResident *items; // by destination addend, then replica
  int64_t count;
} DistResidents;

// Where a cell lies if its block's cells are laid end to end, in row-major order.
typedef struct DistCellPlace {
  int64_t block, start, block_volume;
  int64_t replicas; // of the block
} DistCellPlace;

typedef struct DistCell {
  DistBox box;
  int64_t volume; // here and in the places, in the units of DistCells
  DistCellPlace src, dst;
  DistResidents residents;
} DistCell;

typedef struct DistCells {
  DistRequest *request;
  const DistTiling *src, *dst;
  DistWide count;
  // Units to an element. It is 1 for a static shape; with a `?` it is large, so that cells can be
  // shared out finely whatever their size turns out to be.
  int64_t unit;
  DistResident *residents;  // by source block, then destination block
  int64_t *resident_starts; // for each source block, and one more
} DistCells;

// A visit ends, and returns false, when the visitor does.
typedef bool DistCellVisitor(void *context, const DistCell *cell);

// NULL when out of memory.
const DistCells *dist_request_cells(DistRequest *request);

// All of these go in one order, by source block and then destination block.
bool dist_cells_visit_all(const DistCells *cells, DistCellVisitor *visit, void *context);
bool dist_cells_visit_with_residents(const DistCells *cells, DistCellVisitor *visit, void *context);

// The cells of a source block with some destination blocks, which ascend. They list no residents.
bool dist_cells_visit_among(const DistCells *cells, int64_t src_block, const int64_t *dst_blocks,
                            size_t count, DistCellVisitor *visit, void *context);

// The cells that a rank holds or wants. Also false when memory runs out.
bool dist_cells_visit_rank(const DistCells *cells, DistPool *pool, int64_t rank,
                           DistCellVisitor *visit, void *context);

#endif
