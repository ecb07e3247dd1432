// Queues a tape's actions on the GPU. Nothing here waits for it.
#ifndef DIST_RUNTIME_BACKENDS_NCCL_PLAYER_H
#define DIST_RUNTIME_BACKENDS_NCCL_PLAYER_H

#include "runtime/backends/nccl/compute.h"
#include "runtime/backends/nccl/marks.h"
#include "runtime/backends/nccl/mover.h"
#include "runtime/backends/nccl/tape.h"

typedef enum DistrtTake {
  DISTRT_TAKE_LIVE,
  DISTRT_TAKE_OWN_GRAPH,     // with the main stream's part on `capture_stream`
  DISTRT_TAKE_CALLERS_GRAPH, // with no marks, since the graph may outlive them
} DistrtTake;

// Zero it, and set the first five.
typedef struct DistrtPlayer {
  DistrtComms *comms;
  const ncclComm_t *groups;
  const DistrtTape *tape;
  DistrtMover *mover;
  DistrtGpuCompute *compute;
  DistrtMarks *marks;

  DistrtRank *rank;
  char *staging;
  CUstream overlap_stream, odd_stream, capture_stream;
  CUevent *events;
  int event_count;
} DistrtPlayer;

// Destroy it even after an error.
DISTRT_MUST_USE DistrtStatus distrt_player_create(DistrtPlayer *player, DistrtRank *rank);
void distrt_player_destroy(DistrtPlayer *player);

DISTRT_MUST_USE DistrtStatus distrt_play(const DistrtPlayer *player, size_t begin, size_t end,
                                         DistrtTake take);

#endif
