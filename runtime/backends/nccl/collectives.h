// Named collectives as NCCL's own. How one runs depends only on its shapes, so all members agree.
#ifndef DIST_RUNTIME_BACKENDS_NCCL_COLLECTIVES_H
#define DIST_RUNTIME_BACKENDS_NCCL_COLLECTIVES_H

#include "runtime/backends/nccl/communicators.h"
#include "runtime/backends/nccl/moves.h"

typedef enum DistrtMethod {
  DISTRT_BY_ROUTES, // as sends and receives, through the staging engine
  DISTRT_BY_CALL,   // one call for each part, on the buffers themselves
  DISTRT_BY_BLOCKS, // each round packs a block for each member, and is one call
} DistrtMethod;

typedef struct DistrtSchedule {
  DistrtMethod method;
  int64_t rounds;
  int lane_count;
  int64_t lane_bytes; // of staging
} DistrtSchedule;

// For DISTRT_BY_ROUTES only the method is set.
DistrtSchedule distrt_collective_schedule(const DistrtTransfer *transfer, const DistrtSymbols *api);

// Where one round is queued.
typedef struct DistrtRound {
  DistrtComms *comms;
  DistrtMover *mover;
  char *const *buffers;
  int64_t index;
  CUstream stream;
  char *staging; // the lane's
  CUevent turn;  // orders the NCCL calls of rounds on different streams; NULL with one lane
} DistrtRound;

// A round's NCCL calls lie between these two.
DISTRT_MUST_USE DistrtStatus distrt_round_take_turn(const DistrtRound *round);
DISTRT_MUST_USE DistrtStatus distrt_round_pass_turn(const DistrtRound *round);

DISTRT_MUST_USE DistrtStatus distrt_collective_by_call(const DistrtTransfer *transfer,
                                                       const DistrtRound *round);
DISTRT_MUST_USE DistrtStatus distrt_collective_by_blocks(const DistrtTransfer *transfer,
                                                         const DistrtRound *round);

#endif
