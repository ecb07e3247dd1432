// A session's messages: nonblocking requests, waits with a deadline, and word of failures.
#ifndef DIST_RUNTIME_BACKENDS_TRANSPORT_CHANNEL_H
#define DIST_RUNTIME_BACKENDS_TRANSPORT_CHANNEL_H

#include "runtime/backends/transport/mailboxes.h"
#include "runtime/host/watch.h"

// MPI promises tags up to 32767. Transfers use those from DISTRT_TAG_FIRST_HOP on: one
// for each hop's messages, and DISTRT_HOP_TAGS above it, one for the return of its loans.
enum {
  DISTRT_TAG_FAILURE,
  DISTRT_TAG_ALLGATHER,
  DISTRT_TAG_HOST,
  DISTRT_TAG_FIRST_HOP,
  DISTRT_HOP_TAGS = 8192,
  DISTRT_SESSION_TAGS = 32768,
};

// MPI's counts are `int`, so a longer message goes in parts of this many bytes.
#define DISTRT_PART_BYTES ((int64_t)1 << 30)

// A message just over the wire's `eager_bytes` would wait for a handshake. It arrives sooner as a
// few parts that are each sent at once.
enum { DISTRT_EAGER_PARTS = 3 };

// Requests that are completed together.
typedef struct DistrtRequests {
  DistrtPosting *postings;
  int count, capacity;
  int completed; // this many at the front are done
} DistrtRequests;

// A transport and what is known of it. Sessions may share one.
typedef struct DistrtWire {
  DistrtTransport transport;
  int64_t eager_bytes;     // 0 if it has no such limit
  int64_t lent_copy_bytes; // the least that is lent of a box that is only copied
  bool one_thread;         // only the caller's may use it
  // Optional: a rank whose message with DISTRT_TAG_FAILURE can be received, or -1.
  int (*find_failure)(void *context);
  DistrtMailboxes *mailboxes; // if there are any, neighbours' messages bypass the transport

  int channel_count;
  bool failed;
  bool told_of_failure;
  char *failure; // what this rank tells the others; the transport may read it at any later time
} DistrtWire;

typedef struct DistrtChannel {
  DistrtWire *wire;
  int rank, size;
  int first_tag; // so that ranks which run sessions in different orders do not mix their data
  const DistrtWatch *watch;
  DistrtRequests host_requests;
} DistrtChannel;

// Close the channel even after an error.
DISTRT_MUST_USE DistrtStatus distrt_channel_open(DistrtWire *wire, const DistrtWatch *watch,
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
DISTRT_MUST_USE DistrtStatus distrt_requests_post(DistrtRequests *requests,
                                                  const DistrtChannel *channel, bool sends,
                                                  int peer, int tag, char *data, int64_t bytes);
// Sets `*out_moved` if any completed. `count` becomes 0 once all have.
DISTRT_MUST_USE DistrtStatus distrt_requests_test(DistrtRequests *requests,
                                                  const DistrtChannel *channel, bool *out_moved);
// Returns false if the transport would not give some up, and may still use their memory.
bool distrt_requests_cancel(DistrtRequests *requests, const DistrtChannel *channel);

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
