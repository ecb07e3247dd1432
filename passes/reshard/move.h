// One tensor on its way through its plan's steps, and the ops that this rank gets for them.
#ifndef DIST_PASSES_RESHARD_MOVE_H
#define DIST_PASSES_RESHARD_MOVE_H

#include "passes/reshard/plans.h"

typedef struct DistTensorPlan {
  MlirValue value; // so far; null while this rank holds no piece
  MlirType type;
  DistShape shape;
  MlirAttribute dst;
  MlirLocation location;
  DistSteps steps;
  bool padded;
  // The same on every rank. It is recorded when ranks may have to learn a `?` from other ranks.
  int64_t number;
  bool shares_dims;

  const DistStep *step; // the one being lowered
} DistTensorPlan;

typedef DIST_VECTOR(DistTensorPlan *) DistMoveList;
typedef DIST_VECTOR(DistOpRoute) DistRouteList;

typedef struct DistLowering {
  DistPool *pool;
  DistCursor at;
  int64_t rank;
} DistLowering;

// Builds the ops for moves that travel together, and leaves each one's result in its `value`.
bool dist_moves_lower(const DistLowering *lowering, DistTensorPlan *moves, size_t count);

// Replaces the move's plan by one padded allgather or reduce_scatter, if that is all it needs.
bool dist_move_try_padded(const DistLowering *lowering, DistTensorPlan *move, MlirAttribute src);

// Appends the move's current step as routes over the given operand and result. The step is neither
// an allreduce, an allgather nor a reduce_scatter.
bool dist_move_append_routes(const DistLowering *lowering, const DistTensorPlan *move,
                             int64_t operand, int64_t result, DistRouteList *routes);

#endif
