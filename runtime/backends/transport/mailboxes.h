// Messages between ranks on one host, through shared memory alone.
#ifndef DIST_RUNTIME_BACKENDS_TRANSPORT_MAILBOXES_H
#define DIST_RUNTIME_BACKENDS_TRANSPORT_MAILBOXES_H

#include "runtime/include/distrt.h"

// Of a failure's message. MPI sends so few without the receiver's help.
enum { DISTRT_REASON_BYTES = 512 };

typedef struct DistrtPosting {
  DistrtRequest request;
  DistrtRequestState state;
  // The mailboxes' own.
  struct DistrtPosting *next;
  size_t moved;
} DistrtPosting;

typedef struct DistrtMailboxes DistrtMailboxes;
struct DistrtNeighbours;

// The segment that each rank of this host needs; 0 for one that is alone.
int64_t distrt_mailboxes_bytes(const struct DistrtNeighbours *neighbours);
// The neighbours share such segments, new and writable. NULL when out of memory.
DistrtMailboxes *distrt_mailboxes_create(const struct DistrtNeighbours *neighbours);
// Takes NULL.
void distrt_mailboxes_destroy(DistrtMailboxes *mailboxes);

bool distrt_mailboxes_reach(const DistrtMailboxes *mailboxes, int peer);
// These two move what they can, and set the state of each posting that ends.
void distrt_mailboxes_post(DistrtMailboxes *mailboxes, DistrtPosting *posting);
void distrt_mailboxes_advance(DistrtMailboxes *mailboxes);
// Returns when there may be more to advance, or after `most_ns`.
void distrt_mailboxes_await(DistrtMailboxes *mailboxes, int64_t most_ns);

// Forgets all postings, for good.
void distrt_mailboxes_stop(DistrtMailboxes *mailboxes);
// Stops, and tells the neighbours why, unless one of them has failed before.
void distrt_mailboxes_fail(DistrtMailboxes *mailboxes, const char *reason);
// A neighbour that has failed, or else `awaited` if its process has ended, or else -1.
int distrt_mailboxes_find_failure(const DistrtMailboxes *mailboxes, int awaited,
                                  char out_reason[DISTRT_REASON_BYTES]);

#endif
