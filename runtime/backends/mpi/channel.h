// A session's communicator: nonblocking messages, waits with a deadline, and word of failures.
#ifndef DIST_RUNTIME_BACKENDS_MPI_CHANNEL_H
#define DIST_RUNTIME_BACKENDS_MPI_CHANNEL_H

#include "runtime/host/watch.h"

#include <mpi.h>

// The standard promises tags up to 32767. Transfers use those from DISTRT_TAG_FIRST_HOP on: one
// for each hop's messages, and DISTRT_HOP_TAGS above it, one for the return of its loans.
enum {
  DISTRT_TAG_FAILURE,
  DISTRT_TAG_ALLGATHER,
  DISTRT_TAG_HOST,
  DISTRT_TAG_FIRST_HOP,
  DISTRT_HOP_TAGS = 8192,
};

// MPI counts are `int`, so a longer message goes in parts of this many bytes.
#define DISTRT_MPI_PART_BYTES ((int64_t)1 << 30)

// A message just over 4 KiB would wait for a handshake on shared memory. It arrives sooner as a few
// parts that are each sent at once.
enum { DISTRT_MPI_EAGER_PARTS = 3 };

// Requests that are completed together.
typedef struct DistrtRequests {
  MPI_Request *requests;
  int *peers;
  int count, capacity;
  int completed; // this many at the front are done
} DistrtRequests;

typedef struct DistrtChannel {
  MPI_Comm comm;
  int rank, size;
  const DistrtWatch *watch;
  DistrtRequests host_requests;
  bool failed;
  bool told_of_failure;
  char *failure; // what this rank tells the others; MPI may read it at any later time
} DistrtChannel;

// `comm` is NULL for MPI_COMM_WORLD. Close the channel even after an error.
DISTRT_MUST_USE DistrtStatus distrt_channel_open(const MPI_Comm *comm, const DistrtWatch *watch,
                                                 DistrtChannel *out_channel);
// Makes the other ranks' waits fail, with this reason.
void distrt_channel_fail(DistrtChannel *channel, const char *reason);
void distrt_channel_close(DistrtChannel *channel);

DISTRT_MUST_USE DistrtStatus distrt_channel_allgather(DistrtChannel *channel, const char *what,
                                                      const void *mine, size_t bytes,
                                                      void *out_all);
// Sends `data` to the peer, or fills it from there, and waits.
DISTRT_MUST_USE DistrtStatus distrt_channel_pass(DistrtChannel *channel, bool sends, int peer,
                                                 void *data, size_t bytes);

// Returns false when out of memory.
bool distrt_requests_reserve(DistrtRequests *requests, int64_t capacity);
void distrt_requests_destroy(DistrtRequests *requests);
// Adds one request for each part of the message.
DISTRT_MUST_USE DistrtStatus distrt_requests_post(DistrtRequests *requests, MPI_Comm comm,
                                                  bool sends, int peer, int tag, char *data,
                                                  int64_t bytes);
// Sets `*out_moved` if any completed. `count` becomes 0 once all have.
DISTRT_MUST_USE DistrtStatus distrt_requests_test(DistrtRequests *requests, bool *out_moved);
// Returns false if MPI would not give some up, and may still use their memory.
bool distrt_requests_cancel(DistrtRequests *requests);

// One wait. Zero `polls` whenever something has moved, which restarts the deadline.
typedef struct DistrtIdling {
  int64_t polls, since_ns;
} DistrtIdling;

// Call after each poll of `requests` that moved nothing. It fails once the deadline has passed or
// another rank has failed, and sleeps once the wait is long.
DISTRT_MUST_USE DistrtStatus distrt_channel_idle(DistrtChannel *channel, DistrtIdling *idling,
                                                 DistrtRequests *requests, const char *what,
                                                 const char *location);

#endif
