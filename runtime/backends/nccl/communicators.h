// A session's NCCL communicators. They are nonblocking, so that every wait can have a deadline.
#ifndef DIST_RUNTIME_BACKENDS_NCCL_COMMUNICATORS_H
#define DIST_RUNTIME_BACKENDS_NCCL_COMMUNICATORS_H

#include "runtime/backends/nccl/gpu.h"
#include "runtime/host/watch.h"

// Zero it, and set `gpu` and `watch`.
typedef struct DistrtComms {
  const DistrtGpu *gpu;
  const DistrtWatch *watch;
  int rank, size;
  ncclComm_t world;
  // For each of the program's groups: NULL if this rank has no use for it, and `world` if it is all
  // ranks in order.
  ncclComm_t *groups;
  size_t group_count;
  bool lent; // a split of the caller's communicator may yet write `world`, so never free this
  DistrtWaiting doing; // what the calls are for now, for messages
} DistrtComms;

DISTRT_MUST_USE DistrtStatus distrt_comms_join(DistrtComms *comms, const ncclUniqueId *id, int rank,
                                               int size);
// Makes a private copy of the caller's communicator, which can be aborted without harm to theirs.
DISTRT_MUST_USE DistrtStatus distrt_comms_adopt(DistrtComms *comms, ncclComm_t parent);
// Collective over the world, once.
DISTRT_MUST_USE DistrtStatus distrt_comms_split(DistrtComms *comms,
                                                const Distrt__Pb__Program *program);
// Ends all their kernels. The communicators are gone afterwards.
void distrt_comms_abort(DistrtComms *comms);
void distrt_comms_destroy(DistrtComms *comms);

void distrt_comms_describe(DistrtComms *comms, const char *what, const char *location,
                           int peer_count, const uint32_t *peers);

// Turns a call's result into a status. If NCCL is still queueing the call, waits until it has.
// `comm` is NULL for a call inside a group.
DISTRT_MUST_USE DistrtStatus distrt_comms_settle(DistrtComms *comms, ncclComm_t comm,
                                                 ncclResult_t result, const char *function);
#define DISTRT_NCCL_CALL(comms, comm, function, ...)                                               \
  distrt_comms_settle(comms, comm, (comms)->gpu->api.function(__VA_ARGS__), #function)

// Ends a group of calls on `comm`, even if `status`, which is theirs, is an error.
DISTRT_MUST_USE DistrtStatus distrt_comms_end_group(DistrtComms *comms, ncclComm_t comm,
                                                    DistrtStatus status);

// Waits until the main stream is idle, while watching the deadline and the communicators.
// `on_poll` may be NULL. It may describe what is awaited now, which restarts the deadline.
DISTRT_MUST_USE DistrtStatus distrt_comms_drain(DistrtComms *comms, void (*on_poll)(void *context),
                                                void *context);

#endif
