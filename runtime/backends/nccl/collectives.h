// Named collectives as NCCL's own. How one runs depends only on its shapes, so all members agree.
#ifndef DIST_RUNTIME_BACKENDS_NCCL_COLLECTIVES_H
#define DIST_RUNTIME_BACKENDS_NCCL_COLLECTIVES_H

#include "runtime/backends/nccl/tape.h"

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

// One round, as it goes on the tape.
typedef struct DistrtRound {
  DistrtTape *tape;
  int64_t index;
  char *staging;    // the lane's
  bool takes_turns; // with the other lane, whose NCCL calls are on another stream
} DistrtRound;

// A round's NCCL calls lie between these two.
void distrt_round_take_turn(const DistrtRound *round);
void distrt_round_pass_turn(const DistrtRound *round);

void distrt_collective_by_call(const DistrtTransfer *transfer, const DistrtRound *round);
void distrt_collective_by_blocks(const DistrtTransfer *transfer, const DistrtRound *round);

#endif
