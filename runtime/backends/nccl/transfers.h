// Queues one rank's transfers on the GPU. Nothing here waits for it, except the last function.
//
// A transfer that overlaps compute runs on a stream of its own, and any other on the main stream. A
// third stream takes the odd rounds of a transfer with two lanes. Events tie the three together,
// and every stream has rejoined the main one by the end of a run, as a CUDA graph requires.
#ifndef DIST_RUNTIME_BACKENDS_NCCL_TRANSFERS_H
#define DIST_RUNTIME_BACKENDS_NCCL_TRANSFERS_H

#include "runtime/backends/nccl/collectives.h"
#include "runtime/backends/staged/plan.h"
#include "runtime/core/backend.h"

enum { DISTRT_PEERS_NAMED = 64 };

typedef struct DistrtGpuTransfer {
  DistrtSchedule schedule;
  DistrtPlan plan; // for DISTRT_BY_ROUTES
  DistrtTraffic traffic;
  CUevent done;
  int peer_count;
  uint32_t peers[DISTRT_PEERS_NAMED];
} DistrtGpuTransfer;

// Zero it, and set `comms` and `mover`.
typedef struct DistrtTransfers {
  DistrtComms *comms;
  DistrtMover *mover;
  DistrtRank *rank;
  DistrtGpuTransfer *list;
  bool *overlaps_compute;
  int count;
  DistrtLane lane;
  char *staging;
  int64_t staging_bytes;
  CUstream overlap_stream, odd_stream;
  CUevent fork, turn;
  int unjoined; // how many transfers the main stream must wait for to be after all of them, or 0
  int finished; // while synchronizing, those known to be complete
} DistrtTransfers;

DISTRT_MUST_USE DistrtStatus distrt_transfers_prepare(DistrtTransfers *transfers, DistrtRank *rank);
void distrt_transfers_destroy(DistrtTransfers *transfers);

DISTRT_MUST_USE DistrtStatus distrt_transfers_launch(DistrtTransfers *transfers,
                                                     const DistrtInstruction *instruction);
// Makes the main stream wait for this transfer.
DISTRT_MUST_USE DistrtStatus distrt_transfers_join(DistrtTransfers *transfers, int index);
// Waits for the main stream. An error names the first transfer that has not completed.
DISTRT_MUST_USE DistrtStatus distrt_transfers_synchronize(DistrtTransfers *transfers);

#endif
