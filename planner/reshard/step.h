// What a rule returns for one rank: steps, each from one layout to the next.
#ifndef DIST_PLANNER_RESHARD_STEP_H
#define DIST_PLANNER_RESHARD_STEP_H

#include "core/layout.h"
#include "core/transfer.h"

// A rank has an operand if it is on the mesh of `src`, and a result if it is on that of `dst`.
typedef struct DistStep {
  DistTransferKind kind;
  const char *rule;
  const DistLayout *src, *dst; // their meshes may differ, even for a named collective

  // Named collectives. A group comes from groups.h and has two or more members, whose pieces are
  // equal and not empty unless it is `padded`.
  DistRanks group;
  DistReduceKind reduce; // may be avg
  int64_t peer;          // the root, or the other end of a send or recv: a rank, not an index

  // Pieces for each dim, with members row-major over the grid. A reduce_scatter or alltoall splits
  // its operand; an allgather or alltoall concatenates its result.
  const int64_t *split, *concat;
  bool padded; // the pieces may be uneven

  // The step before wrote only each member's own tile of this allgather's result. All ranks have
  // this set, whatever their kind. `bounds` are as in a transfer, and live as long as the request.
  bool in_place;
  const int64_t *bounds;

  const DistRoute *routes;
  size_t route_count;
  const DistDynamicCut *dynamic_cuts; // of the routes
  size_t dynamic_cut_count;
} DistStep;

// "allgather", "exchange", ...
const char *dist_step_kind_name(DistTransferKind kind);

// The bytes that `rank` sends and receives in its step, counting named collectives as rings and
// chains, and a `?` as 1.
void dist_step_traffic(const DistStep *step, const DistShape *shape, int64_t rank,
                       int64_t *out_sent, int64_t *out_received);

// The rank's share of what its step sends between nodes: what it receives, but for a named
// collective, whose first member counts all of it. False when out of memory.
bool dist_step_across(const DistStep *step, const DistShape *shape, int64_t rank,
                      int64_t ranks_per_node, DistPool *pool, int64_t *out_bytes);

#endif
