// Follows a chain's targets back to its sources. What comes out is, for each source, plain lists of
// the boxes that ranks hold and want. They are boxes of a *grid*: the source, reshaped so that the
// patterns that views make of it are boxes too.
#ifndef DIST_PLANNER_VIEWS_DEMAND_H
#define DIST_PLANNER_VIEWS_DEMAND_H

#include "planner/views/patch.h"

// A route has the grid's dims, and these.
enum { DIST_MOST_REPEATS = 4, DIST_MOST_GRID_DIMS = DIST_MAX_DIMS - DIST_MOST_REPEATS };

// The ranks that have one piece, as indices of the demand's `ranks`.
typedef DIST_VECTOR(int32_t) DistBlock;

// A box of a grid, and where it lies in the buffer of each of a block's ranks.
typedef struct DistPlacedBox {
  const DistBlock *block;
  const int64_t *offset, *size, *local_strides; // for each dim of the grid
  int64_t local_offset;
  DistPatchLoop *repeats; // a wanted box may lie there several times
  int repeat_count;
  DistElementType wire; // in which a wanted box travels
} DistPlacedBox;

typedef DIST_VECTOR(DistPlacedBox) DistPlacedBoxes;

// What is wanted of one source.
typedef struct DistSourceDemand {
  const DistChainValue *source;
  DistShape grid;
  DistPlacedBoxes held, wanted;
} DistSourceDemand;

// A box of a target that no source has: padding.
typedef struct DistFillDemand {
  DistPlacedBox box; // its repeats are all that it has
  uint64_t bits;
} DistFillDemand;

typedef struct DistDemand {
  DIST_VECTOR(int64_t) ranks; // of all the meshes, in rising order
  DIST_VECTOR(DistSourceDemand) sources;
  DIST_VECTOR(DistFillDemand) fills;
} DistDemand;

// With one target, a source has an entry for each type that it travels in. With several it has one.
// False when memory runs out, or if the views cut the sources into too many pieces.
bool dist_demand_trace(DistPool *pool, const DistChain *chain, DistDemand *out_demand);

// A rank's index among the demand's, or -1.
int64_t dist_demand_find_rank(const DistDemand *demand, int64_t rank);

#endif
