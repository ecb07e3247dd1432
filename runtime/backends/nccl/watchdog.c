#include "runtime/backends/nccl/watchdog.h"

#include "runtime/host/thread.h"

enum { TICK_NS = 100000000, CALLER_POLL_NS = 1000000, STUCK_NS = 1000000000 };

// Those in this process that an abort of their own session has not set free.
static atomic_int stuck_callers;

void distrt_watchdog_trip(DistrtWatchdog *watchdog, DistrtTrip cause) {
  atomic_compare_exchange_strong(&watchdog->trip, &(DistrtTrip){DISTRT_NOT_TRIPPED}, cause);
  distrt_bell_ring(&watchdog->bell);
}

// The time of a beat is taken here, a tick late, which spares the caller the clock.
static void look(DistrtWatchdog *watchdog, unsigned *beats, int64_t *since_ns) {
  pthread_mutex_lock(&watchdog->lock);
  unsigned now = watchdog->beats;
  bool still = now == *beats;
  if (!watchdog->inside || watchdog->resting || !still) {
    *beats = now;
    *since_ns = distrt_clock_ns();
  } else if (distrt_watch_expired(watchdog->watch, *since_ns)) {
    distrt_watchdog_trip(watchdog, DISTRT_TRIPPED_BY_DEADLINE);
  }
  pthread_mutex_unlock(&watchdog->lock);
  if (still && watchdog->has_work && watchdog->is_broken && watchdog->is_broken(watchdog->context))
    distrt_watchdog_trip(watchdog, DISTRT_TRIPPED_BY_NCCL);
  if (stuck_callers && watchdog->has_work)
    distrt_watchdog_trip(watchdog, DISTRT_TRIPPED_BY_NEIGHBOUR);
}

static void *keep_watch(void *argument) {
  DistrtWatchdog *watchdog = argument;
  distrt_gpu_adopt_thread(watchdog->gpu);
  unsigned beats = 0;
  for (int64_t since_ns = distrt_clock_ns();; look(watchdog, &beats, &since_ns)) {
    unsigned seen = distrt_bell_count(&watchdog->bell);
    bool stopping = watchdog->stopping;
    if (distrt_watchdog_has_tripped(watchdog))
      break;
    if (stopping)
      return NULL;
    distrt_bell_await(&watchdog->bell, seen, 0, TICK_NS);
  }
  watchdog->abort(watchdog->context);
  watchdog->has_aborted = true;
  distrt_bell_ring(&watchdog->bell);
  return NULL;
}

DistrtStatus distrt_watchdog_start(DistrtWatchdog *watchdog) {
  watchdog->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
  DISTRT_TRY(distrt_thread_create(keep_watch, watchdog, &watchdog->thread));
  watchdog->started = true;
  return NULL;
}

void distrt_watchdog_stop(DistrtWatchdog *watchdog) {
  watchdog->stopping = true;
  distrt_bell_ring(&watchdog->bell);
  if (watchdog->started)
    pthread_join(watchdog->thread, NULL);
  watchdog->started = false;
}

// This sets `inside` and then reads `trip`, and the abort does the reverse, so one sees the other.
bool distrt_watchdog_enter(DistrtWatchdog *watchdog) {
  watchdog->beats++;
  watchdog->inside = true;
  return !distrt_watchdog_has_tripped(watchdog);
}

void distrt_watchdog_leave(DistrtWatchdog *watchdog) {
  pthread_mutex_lock(&watchdog->lock);
  watchdog->inside = false;
  pthread_mutex_unlock(&watchdog->lock);
}

DistrtStatus distrt_watchdog_beat(DistrtWatchdog *watchdog) {
  atomic_fetch_add_explicit(&watchdog->beats, 1, memory_order_relaxed);
  if (distrt_watchdog_has_tripped(watchdog) || watchdog->watch->cancelled)
    return distrt_error(DISTRT_CANCELLED, "the run was cancelled");
  return NULL;
}

void distrt_watchdog_await_caller(DistrtWatchdog *watchdog) {
  bool stuck = false;
  for (int64_t since_ns = distrt_clock_ns(); watchdog->inside;) {
    if (!stuck && !watchdog->resting && distrt_clock_ns() - since_ns > STUCK_NS) {
      stuck = true;
      stuck_callers++;
    }
    nanosleep(&(struct timespec){.tv_nsec = CALLER_POLL_NS}, NULL);
  }
  stuck_callers -= stuck;
}
