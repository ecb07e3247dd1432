// All that the nccl back end keeps for a session.
#ifndef DIST_RUNTIME_BACKENDS_NCCL_STATE_H
#define DIST_RUNTIME_BACKENDS_NCCL_STATE_H

#include "runtime/backends/nccl/graphs.h"
#include "runtime/backends/nccl/host_messages.h"
#include "runtime/backends/nccl/staging.h"
#include "runtime/backends/nccl/worker.h"

// What sessions share under the option share_with.
typedef struct DistrtNcclLink {
  DistrtGpu gpu;
  DistrtWorker *worker;
  DistrtWatchdog watchdog;
  DistrtStatus unreported; // why a call that returns nothing has aborted the session
  bool given_up;           // cleaning up is stuck, so nobody waits for it any more
  bool captured;           // a graph of the caller's may hold the communicators

  ncclUniqueId id;
  DistrtComms comms;
  DistrtBounce bounce;
} DistrtNcclLink;

typedef struct DistrtNccl {
  const DistrtBackendSetup *setup; // gone by the time that the worker frees the rest
  DistrtNcclLink own_link, *link;
  ncclComm_t *groups; // as distrt_comms_split gives them
  DistrtMover mover;
  DistrtGpuCompute compute;
  DistrtRecorder recorder;
  DistrtGpuStaging staging;
  DistrtMarks marks;
  DistrtPlayer player;
  DistrtGraphs graphs;

  int runs;
  int64_t taken_bytes; // how far the free memory has fallen in the calls that measure it
} DistrtNccl;

// lifetime.c: the back end's functions that wait for the worker.
DISTRT_MUST_USE DistrtStatus distrt_nccl_create(const DistrtBackendSetup *setup,
                                                DistrtPlacement *out_placement, void **out_state);
void distrt_nccl_abort(void *state, const char *reason);
void distrt_nccl_free(void *state, void *buffer);
void distrt_nccl_destroy(void *state);
// Waits for all work on the GPU, whoever queued it.
DISTRT_MUST_USE DistrtStatus distrt_nccl_await_device(DistrtNccl *nccl);

#endif
