// Deadlines and cancellation, for every wait on another rank.
#ifndef DIST_RUNTIME_HOST_WATCH_H
#define DIST_RUNTIME_HOST_WATCH_H

#include "runtime/format/code.h"

#include <pthread.h>
#include <stdatomic.h>

// The option `interrupted`. Only the thread that is `caller` touches `asked_ns`.
typedef struct DistrtInterrupt {
  bool (*ask)(void *context);
  void *context;
  atomic_bool *cancelled;
  _Atomic pthread_t caller;
  int64_t asked_ns;
} DistrtInterrupt;

typedef struct DistrtWatch {
  int64_t timeout_ns;
  atomic_bool cancelled;
  DistrtInterrupt *interrupt; // may be NULL
} DistrtWatch;

// Who waits for whom, for the message.
typedef struct DistrtWaiting {
  int rank;
  int64_t since_ns;
  const char *what;      // an op's name, or such as "the start-up check"
  const char *location;  // may be NULL
  int peer_count;        // 0 for "the other ranks"
  const uint32_t *peers; // the waiting rank is skipped, so a whole group will do
} DistrtWaiting;

int64_t distrt_clock_ns(void);

// Whether a wait that began at `since_ns` has been cancelled or is past its deadline.
bool distrt_watch_expired(const DistrtWatch *watch, int64_t since_ns);
// NULL while the wait may go on; then an error such as "rank 3 waited 30 s for rank 5 in ...".
DISTRT_MUST_USE DistrtStatus distrt_watch_check(const DistrtWatch *watch,
                                                const DistrtWaiting *waiting);

#endif
