// Puts one rank's instructions on a tape.
//
// A transfer that overlaps compute runs on a stream of its own, and any other on the main stream. A
// third stream takes the odd rounds of a transfer with two lanes. Events tie the three together,
// and every stream has rejoined the main one by the end of a run, as a CUDA graph requires.
#ifndef DIST_RUNTIME_BACKENDS_NCCL_RECORDER_H
#define DIST_RUNTIME_BACKENDS_NCCL_RECORDER_H

#include "runtime/backends/nccl/collectives.h"
#include "runtime/backends/staged/plan.h"
#include "runtime/core/backend.h"

typedef struct DistrtGpuTransfer {
  DistrtSchedule schedule;
  DistrtPlan plan; // for DISTRT_BY_ROUTES
} DistrtGpuTransfer;

// Zero it.
typedef struct DistrtRecorder {
  DistrtTape tape;
  int64_t staging_bytes; // that the tape needs
  DistrtTraffic traffic;

  int transfer_count;
  DistrtGpuTransfer *transfers;
  bool *overlaps_compute;
  uint64_t **turns; // as distrt_order_messages gives them
  uint8_t *uses;    // for distrt_end_of_independent_copies
  DistrtLane lane;
  DistrtBytes ordered; // one step's messages
  int unjoined; // how many transfers the main stream must wait for to be after all of them, or 0
  DistrtBlocks memory;
} DistrtRecorder;

// Makes the tape anew for the rank's current sizes, and sets its `scratch_bytes`.
DISTRT_MUST_USE DistrtStatus distrt_record(DistrtRecorder *recorder, DistrtRank *rank,
                                           const DistrtSymbols *api);
void distrt_recorder_destroy(DistrtRecorder *recorder);

#endif
