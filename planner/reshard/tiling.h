// A layout seen as a grid of blocks: each dim is cut wherever a rank's run of it starts or ends. So
// a rank holds all of a block or none of it. Under plain shards the blocks are the distinct
// non-empty pieces. Each block has `addends` x its replicas holders. Building a tiling takes time
// in proportion to all those holders, and then it answers "who holds this?" and "what does that
// rank hold?" directly.
#ifndef DIST_PLANNER_RESHARD_TILING_H
#define DIST_PLANNER_RESHARD_TILING_H

#include "planner/reshard/request.h"

// One block that a rank holds.
typedef struct DistHolding {
  int64_t position; // -1 off the mesh
  int64_t block;    // -1 if the rank has no such block
  int64_t addend, replica;
} DistHolding;

// By ascending block.
typedef struct DistHoldings {
  const DistHolding *items;
  int64_t count;
} DistHoldings;

typedef struct DistTiling {
  const DistShape *shape;
  const DistMesh *mesh;
  int64_t counts[DIST_MAX_DIMS];        // blocks are row-major over this grid
  const int64_t *bounds[DIST_MAX_DIMS]; // counts[dim] + 1 offsets; a `?` runs from 0 to 1
  int64_t block_count, addends, rank_count;
  int64_t replicas; // the most that a block has
  bool is_regular;  // every block has that many, and no rank holds two blocks
  int64_t holding_count;
  int64_t *holders, *holder_starts;   // by block, addend and replica; where each block starts
  DistHolding *holdings;              // by position and block
  int64_t *holding_starts;            // where each position starts
  struct DistRankPosition *positions; // sorted by rank, if the mesh lists its ranks
} DistTiling;

typedef struct DistTilings {
  DistTiling src, dst;
} DistTilings;

// NULL when out of memory, or over the limit on holders, which fails the request.
const DistTilings *dist_request_tilings(DistRequest *request);

// -1 off the mesh.
int64_t dist_tiling_position(const DistTiling *tiling, int64_t rank);
// None at position -1.
DistHoldings dist_tiling_holdings_at(const DistTiling *tiling, int64_t position);
// Those from `block` on.
DistHoldings dist_holdings_from(DistHoldings holdings, int64_t block);
// The rank's first block, which in a regular tiling is its piece.
DistHolding dist_tiling_holding(const DistTiling *tiling, int64_t rank);
DistHolding dist_tiling_holding_of(const DistTiling *tiling, int64_t rank, int64_t block);

DistBox dist_tiling_box(const DistTiling *tiling, int64_t block);
int64_t dist_tiling_volume(const DistTiling *tiling, int64_t block);
int64_t dist_tiling_replicas(const DistTiling *tiling, int64_t block);

// The ranks with one addend of a block, by replica.
const int64_t *dist_tiling_holders(const DistTiling *tiling, int64_t block, int64_t addend);
bool dist_tiling_holds(const DistTiling *tiling, int64_t rank, int64_t block, int64_t addend);

// Among the first `replicas` ranks with an addend of a block, those without it in `other`.
int64_t dist_tiling_count_lacking(const DistTiling *tiling, const DistTiling *other, int64_t block,
                                  int64_t addend, int64_t replicas);

// Whether both are regular, with the same blocks.
bool dist_tilings_have_same_blocks(const DistTilings *tilings);

// Whether source addend i can be destination addend i as it is.
bool dist_request_has_same_addends(const DistRequest *request);

#endif
