// A thread that aborts the session when the caller's cannot.
//
// Behind a stalled peer almost any call of CUDA, cuBLAS or NCCL can block: a launch into a full
// queue, the loading of a kernel, a first connection. An abort ends the stuck kernels, and with
// them those calls. It can block too, so it is always made here, where nobody has to wait for it.
#ifndef DIST_RUNTIME_BACKENDS_NCCL_WATCHDOG_H
#define DIST_RUNTIME_BACKENDS_NCCL_WATCHDOG_H

#include "runtime/backends/nccl/gpu.h"
#include "runtime/host/bell.h"
#include "runtime/host/watch.h"

#include <pthread.h>

typedef enum DistrtTrip {
  DISTRT_NOT_TRIPPED,
  DISTRT_TRIPPED_BY_CALLER,
  DISTRT_TRIPPED_BY_DEADLINE, // or by cancellation
  DISTRT_TRIPPED_BY_NCCL,
  DISTRT_TRIPPED_BY_NEIGHBOUR, // another session's caller is stuck, perhaps behind our kernels
} DistrtTrip;

// Zero it, and set the first five.
typedef struct DistrtWatchdog {
  const DistrtGpu *gpu;
  const DistrtWatch *watch; // read only while the caller is inside, and may change otherwise
  // These two run on the watchdog's thread. The first may be NULL, and must not call CUDA.
  bool (*is_broken)(void *context);
  void (*abort)(void *context);
  void *context;

  pthread_t thread;
  bool started;
  pthread_mutex_t lock; // keeps the caller from leaving while `watch` is read
  DistrtBell bell;
  atomic_bool inside, resting, has_work, stopping, has_aborted;
  atomic_uint beats;
  _Atomic DistrtTrip trip;
} DistrtWatchdog;

DISTRT_MUST_USE DistrtStatus distrt_watchdog_start(DistrtWatchdog *watchdog);
// Waits for an abort that has begun.
void distrt_watchdog_stop(DistrtWatchdog *watchdog);

// The caller uses the communicators and graphs only between these two. If the first is false, they
// are gone. It must leave even so.
bool distrt_watchdog_enter(DistrtWatchdog *watchdog);
void distrt_watchdog_leave(DistrtWatchdog *watchdog);
// Restarts the deadline. An error says to leave.
DISTRT_MUST_USE DistrtStatus distrt_watchdog_beat(DistrtWatchdog *watchdog);

// Whether there may be unfinished work on the GPU.
static inline void distrt_watchdog_note_work(DistrtWatchdog *watchdog, bool has_work) {
  watchdog->has_work = has_work;
}

// Starts the abort, unless it has begun.
void distrt_watchdog_trip(DistrtWatchdog *watchdog, DistrtTrip cause);

static inline bool distrt_watchdog_has_tripped(const DistrtWatchdog *watchdog) {
  return watchdog->trip != DISTRT_NOT_TRIPPED;
}

// For `abort`, once the kernels have been told to end.
void distrt_watchdog_await_caller(DistrtWatchdog *watchdog);

#endif
