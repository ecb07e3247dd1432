// A session's NCCL communicators. Calls on them may block, until the watchdog aborts them.
#ifndef DIST_RUNTIME_BACKENDS_NCCL_COMMUNICATORS_H
#define DIST_RUNTIME_BACKENDS_NCCL_COMMUNICATORS_H

#include "core/map.h"
#include "runtime/backends/nccl/watchdog.h"

// Zero it, set the first four, and reserve.
typedef struct DistrtComms {
  const DistrtGpu *gpu;
  DistrtWatchdog *watchdog;
  int rank, size;
  ncclComm_t world;
  // From the ranks of each group that has been split off to a pointer to its communicator.
  DistMap groups;
  DistPool pool;
  size_t splits_left; // the same on all ranks
  // Each one once, as they are made. The watchdog reads this list while it grows.
  ncclComm_t *all;
  atomic_size_t made;
  size_t aborted;
  _Atomic ncclResult_t failure; // the first that one of them has met by itself
  bool lent;           // a split that was given up on may yet write to `all`, so never free that
  DistrtWaiting doing; // what the calls are for now, for messages
} DistrtComms;

DISTRT_MUST_USE DistrtStatus distrt_comms_reserve(DistrtComms *comms, size_t group_count);
// Nothing can interrupt these two. The second makes a private copy of the caller's communicator,
// which can be aborted without harm to theirs.
DISTRT_MUST_USE DistrtStatus distrt_comms_join(DistrtComms *comms, const ncclUniqueId *id);
DISTRT_MUST_USE DistrtStatus distrt_comms_adopt(DistrtComms *comms, ncclComm_t parent);
// Collective over the world. For each of the program's groups it gives NULL if this rank has no use
// for it, and `world` if it is all ranks in order. `out_groups` has one more entry, and is zeroed.
DISTRT_MUST_USE DistrtStatus distrt_comms_split(DistrtComms *comms,
                                                const Distrt__Pb__Program *program,
                                                ncclComm_t *out_groups);
// Ends the kernels of those that it has not aborted before. NCCL frees them at the end of the group
// that this is called in, and waits there for the device and for every graph that uses them.
void distrt_comms_abort(DistrtComms *comms);
// The orderly end of one. It waits as an abort does.
DISTRT_MUST_USE DistrtStatus distrt_comms_retire_newest(DistrtComms *comms);
// Aborts those that are left.
void distrt_comms_destroy(DistrtComms *comms);

// Whether one has failed by itself, as when a peer dies. The first serves any thread. Check before
// each call: NCCL's proxy thread ends at a failure, and once its queue is full, a call waits for
// room in a loop that no abort ends.
bool distrt_comms_are_broken(DistrtComms *comms);
DISTRT_MUST_USE DistrtStatus distrt_comms_check(DistrtComms *comms);

void distrt_comms_describe(DistrtComms *comms, const char *what, const char *location,
                           int peer_count, const uint32_t *peers);

// Turns a call's result into a status. If NCCL is still queueing the call, waits until it has.
// `comm` is NULL for a call inside a group.
DISTRT_MUST_USE DistrtStatus distrt_comms_settle(DistrtComms *comms, ncclComm_t comm,
                                                 ncclResult_t result, const char *function);
#define DISTRT_NCCL_CALL(comms, comm, function, ...)                                               \
  distrt_comms_settle(comms, comm, (comms)->gpu->api.function(__VA_ARGS__), #function)

// Waits until the main stream is idle, while watching the deadline and the communicators.
// `has_advanced` may be NULL. It may describe what is awaited now, and true restarts the deadline.
DISTRT_MUST_USE DistrtStatus distrt_comms_drain(DistrtComms *comms,
                                                bool (*has_advanced)(void *context), void *context);
// The same for an event.
DISTRT_MUST_USE DistrtStatus distrt_comms_await(DistrtComms *comms, CUevent event);

#endif
