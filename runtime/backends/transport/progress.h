// Messages move only while they are polled. This thread polls while the rank's own computes.
#ifndef DIST_RUNTIME_BACKENDS_TRANSPORT_PROGRESS_H
#define DIST_RUNTIME_BACKENDS_TRANSPORT_PROGRESS_H

#include "runtime/backends/transport/engine.h"

#include <pthread.h>
#include <semaphore.h>

typedef struct DistrtProgress {
  bool running;
  DistrtEngine *engine;
  pthread_t thread;
  pthread_mutex_t engine_lock;
  sem_t wake;
  atomic_bool wanted_back, stopping;
  DistrtStatus error; // under the lock
} DistrtProgress;

// `progress` is zeroed. It stays so if the transport allows no second thread.
DISTRT_MUST_USE DistrtStatus distrt_progress_start(DistrtProgress *progress, DistrtEngine *engine);
// Does nothing unless it is running.
void distrt_progress_stop(DistrtProgress *progress);

// Has the thread advance all launched transfers.
void distrt_progress_wake(DistrtProgress *progress);
// Takes the engine over from the thread, for distrt_engine_complete.
DISTRT_MUST_USE DistrtStatus distrt_progress_complete(DistrtProgress *progress, int64_t goal);

#endif
