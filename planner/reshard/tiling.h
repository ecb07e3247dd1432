// A layout seen as a grid of blocks, which are its distinct non-empty pieces. Each block has
// `addends` x `replicas` holders. Building one takes time in proportion to the mesh's ranks, and
// then it answers "who holds this?" and "what does that rank hold?" directly.
#ifndef DIST_PLANNER_RESHARD_TILING_H
#define DIST_PLANNER_RESHARD_TILING_H

#include "planner/reshard/request.h"

// What a rank holds of a tiling.
typedef struct DistHolding {
  int64_t position; // -1 off the mesh
  int64_t block;    // -1 off the mesh, or if its piece is empty
  int64_t addend, replica;
} DistHolding;

typedef struct DistTiling {
  const DistShape *shape;
  const DistMesh *mesh;
  int64_t counts[DIST_MAX_DIMS];        // blocks are row-major over this grid
  const int64_t *bounds[DIST_MAX_DIMS]; // counts[dim] + 1 offsets; a `?` runs from 0 to 1
  int64_t block_count, addends, replicas, rank_count;
  int64_t *holders;                   // by block, addend and replica
  DistHolding *holdings;              // by position
  struct DistRankPosition *positions; // sorted by rank, if the mesh lists its ranks
} DistTiling;

typedef struct DistTilings {
  DistTiling src, dst;
} DistTilings;

// NULL when out of memory.
const DistTilings *dist_request_tilings(DistRequest *request);

DistHolding dist_tiling_holding(const DistTiling *tiling, int64_t rank);
DistBox dist_tiling_box(const DistTiling *tiling, int64_t block);
int64_t dist_tiling_volume(const DistTiling *tiling, int64_t block);

// The ranks with one addend of a block, by replica.
const int64_t *dist_tiling_holders(const DistTiling *tiling, int64_t block, int64_t addend);
bool dist_tiling_holds(const DistTiling *tiling, int64_t rank, int64_t block, int64_t addend);

// Among the first `replicas` ranks with an addend of a block, those without it in `other`.
int64_t dist_tiling_count_lacking(const DistTiling *tiling, const DistTiling *other, int64_t block,
                                  int64_t addend, int64_t replicas);

bool dist_tilings_have_same_blocks(const DistTilings *tilings);

// Whether source addend i can be destination addend i as it is.
bool dist_request_has_same_addends(const DistRequest *request);

#endif
