// Transfers: what a rank does to move tensors, in plans, in ops and on the way to instructions.
#ifndef DIST_CORE_TRANSFER_H
#define DIST_CORE_TRANSFER_H

#include "core/layout.h"
#include "core/route.h"

// Only a plan's steps have the first two kinds. Those after the third communicate.
typedef enum DistTransferKind {
  DIST_TRANSFER_IDLE,  // the rank does nothing, and is not on the destination mesh
  DIST_TRANSFER_KEEP,  // the result is the operand, under another layout
  DIST_TRANSFER_LOCAL, // `routes` without peers; none at all for an empty result
  DIST_TRANSFER_ALLREDUCE,
  DIST_TRANSFER_REDUCE_SCATTER,
  DIST_TRANSFER_ALLGATHER,
  DIST_TRANSFER_ALLTOALL,
  DIST_TRANSFER_BROADCAST, // only the root has an operand; it may have no result
  DIST_TRANSFER_REDUCE,    // only the root has a result
  DIST_TRANSFER_SEND,      // the whole operand; the rank has no result
  DIST_TRANSFER_RECV,      // the whole result; an operand, if there is one, is unused
  DIST_TRANSFER_EXCHANGE,  // `routes`, some with peers
} DistTransferKind;

// A `?` dim that is cut before or after a transfer of one tensor. Each pair is the source's and
// then the destination's. In place of all of the dim, a route takes what two pieces have in common,
// and one that only fills takes the rank's piece.
typedef struct DistDynamicCut {
  int64_t dim;
  DistWays ways[2];
  int64_t own[2];          // the numbers of this rank's pieces
  const int64_t *meetings; // such a pair for each route
} DistDynamicCut;

// One rank's transfer of one or more tensors, apart from those tensors. Fields that its kind lacks
// are zero.
typedef struct DistTransfer {
  DistTransferKind kind;
  DistRanks group;
  DistReduceKind reduce; // may be avg
  int64_t peer;          // the root, or the other end of a send or recv: a rank, not an index
  // For each tensor, the pieces on each dim. A reduce_scatter or alltoall splits its operands; an
  // allgather or alltoall concatenates its results.
  const int64_t *const *split, *const *concat;
  bool padded;
  // Of an allgather: each operand is its result, of which only this rank's tile is written so far.
  bool in_place;
  // If that has unequal tiles: for each tensor, where each begins along the cut dim, and the end.
  const int64_t *const *bounds;
  const DistRoute *routes;
  size_t route_count;
  bool intermediate; // the results are layouts that a reshard only passes through
  // A number for each operand and then each result, or NULL. On any rank, pieces with one number
  // have the same `?` dims.
  const int64_t *tensors;
  const DistDynamicCut *dynamic_cuts;
  size_t dynamic_cut_count;
} DistTransfer;

#define DIST_ALLREDUCE_PREFIX "dist.allreduce_"

// The name of its op, by which stats count it. `kind` is DIST_TRANSFER_LOCAL or a later one.
const char *dist_transfer_name(DistTransferKind kind, DistReduceKind reduce);

#endif
