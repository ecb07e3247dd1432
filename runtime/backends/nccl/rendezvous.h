// Two ways to hand rank 0's unique id to the other ranks without MPI.
#ifndef DIST_RUNTIME_BACKENDS_NCCL_RENDEZVOUS_H
#define DIST_RUNTIME_BACKENDS_NCCL_RENDEZVOUS_H

#include "runtime/backends/nccl/launcher.h"

#include <time.h>

#define DISTRT_RENDEZVOUS_MAGIC "dist-id1"
enum { DISTRT_MAGIC_BYTES = sizeof DISTRT_RENDEZVOUS_MAGIC - 1 };

typedef struct DistrtRendezvous {
  int rank, world;
  const DistrtWatch *watch;
  int64_t since_ns;
  const char *place; // as the user would write it
  char *id;
} DistrtRendezvous;

// Rank 0 listens on the first of the ports that is free. The first tells the job from its
// neighbours.
DISTRT_MUST_USE DistrtStatus distrt_rendezvous_tcp(const DistrtRendezvous *meeting,
                                                   const char *host, const int *ports,
                                                   int port_count);
// `place` is a path that all ranks see. What an earlier job left there is never believed.
DISTRT_MUST_USE DistrtStatus distrt_rendezvous_file(const DistrtRendezvous *meeting);

// Pauses between two tries, or fails at the deadline.
DISTRT_MUST_USE static inline DistrtStatus distrt_rendezvous_pause(const DistrtRendezvous *meeting,
                                                                   uint32_t awaited) {
  nanosleep(&(struct timespec){.tv_nsec = 5000000}, NULL);
  DistrtWaiting waiting = {meeting->rank, meeting->since_ns, "the rendezvous", meeting->place, 1,
                           &awaited};
  return distrt_watch_check(meeting->watch, &waiting);
}

DISTRT_MUST_USE static inline DistrtStatus
distrt_rendezvous_mismatch(const DistrtRendezvous *meeting, int other_rank, int other_world) {
  return distrt_error(DISTRT_INVALID_ARGUMENT,
                      "rank %d is in a job of %d ranks, but met rank %d of %d at %s; give each job "
                      "a --rendezvous of its own",
                      meeting->rank, meeting->world, other_rank, other_world, meeting->place);
}

#endif
