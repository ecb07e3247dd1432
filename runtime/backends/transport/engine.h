// Runs one rank's transfers over a channel, in launch order, without ever blocking.
#ifndef DIST_RUNTIME_BACKENDS_TRANSPORT_ENGINE_H
#define DIST_RUNTIME_BACKENDS_TRANSPORT_ENGINE_H

#include "runtime/backends/transport/loans.h"
#include "runtime/backends/transport/stores.h"
#include "runtime/core/backend.h"

typedef struct DistrtEngineTransfer {
  DistrtPlan plan;
  DistrtTraffic traffic; // counted as its messages are posted
  bool tagged;
} DistrtEngineTransfer;

typedef struct DistrtEngineLane {
  DistrtLane addresses;
  DistrtRequests requests;
  DistrtLoans loans;
  uint32_t steps_started;
} DistrtEngineLane;

// Zero it, and set its first three fields. One thread at a time may call these functions, but
// another may add to `launched` and read `completed` meanwhile.
typedef struct DistrtEngine {
  DistrtChannel *channel;
  DistrtNeighbours *neighbours;
  uint64_t max_scratch;

  DistrtRank *rank;
  DistrtEngineTransfer *transfers;
  bool *overlaps_compute;
  int transfer_count;
  DistrtSegment own_staging; // used only while the ranks share none
  DistrtSegment *staging;
  DistrtEngineLane lanes[DISTRT_LANES];
  DistrtStores stores;

  _Atomic int64_t launched, completed; // transfers, over all runs
  int current;                         // the first transfer that is not complete
  int64_t rounds_started, rounds_done;
} DistrtEngine;

// All ranks call this together.
DISTRT_MUST_USE DistrtStatus distrt_engine_prepare(DistrtEngine *engine, DistrtRank *rank);
void distrt_engine_destroy(DistrtEngine *engine);

// Does a little of what can be done now, and sets `*out_moved` if there was any.
DISTRT_MUST_USE DistrtStatus distrt_engine_advance(DistrtEngine *engine, bool *out_moved);
// Advances until `completed` reaches `goal`.
DISTRT_MUST_USE DistrtStatus distrt_engine_complete(DistrtEngine *engine, int64_t goal);
// Withdraws the messages in flight.
void distrt_engine_cancel(DistrtEngine *engine);

#endif
