#include "runtime/backends/transport/progress.h"

#include "runtime/host/thread.h"

#include <time.h>

// The thread may share a core with compute, so it naps for longer and longer while nothing moves.
enum { POLLS_BEFORE_NAP = 4, SHORTEST_NAP_NS = 20000, LONGEST_NAP_NS = 640000 };

// Returns false when there is nothing more for the thread to do.
static bool poll_engine(DistrtProgress *progress, bool *out_moved) {
  DistrtEngine *engine = progress->engine;
  if (progress->wanted_back || progress->stopping)
    return false;
  pthread_mutex_lock(&progress->engine_lock);
  for (int i = 0; i < POLLS_BEFORE_NAP && !*out_moved && !progress->error; i++)
    progress->error = distrt_engine_advance(engine, out_moved);
  bool more = !progress->error && engine->completed < engine->launched;
  pthread_mutex_unlock(&progress->engine_lock);
  return more;
}

static void *run_thread(void *argument) {
  DistrtProgress *progress = argument;
  while (!progress->stopping) {
    if (sem_wait(&progress->wake))
      continue;
    long nap = SHORTEST_NAP_NS;
    for (bool moved = false; poll_engine(progress, &moved); moved = false) {
      if (!moved)
        nanosleep(&(struct timespec){.tv_nsec = nap}, NULL);
      nap = moved ? SHORTEST_NAP_NS : nap < LONGEST_NAP_NS ? 2 * nap : nap;
    }
  }
  return NULL;
}

DistrtStatus distrt_progress_start(DistrtProgress *progress, DistrtEngine *engine) {
  if (engine->channel->wire->one_thread)
    return NULL;
  progress->engine = engine;
  pthread_mutex_init(&progress->engine_lock, NULL);
  sem_init(&progress->wake, 0, 0);
  DISTRT_TRY(distrt_thread_create(run_thread, progress, &progress->thread));
  progress->running = true;
  return NULL;
}

void distrt_progress_stop(DistrtProgress *progress) {
  if (!progress->running)
    return;
  progress->stopping = true;
  sem_post(&progress->wake);
  pthread_join(progress->thread, NULL);
  pthread_mutex_destroy(&progress->engine_lock);
  sem_destroy(&progress->wake);
  distrt_status_free(progress->error);
  progress->running = false;
}

void distrt_progress_wake(DistrtProgress *progress) {
  sem_post(&progress->wake);
}

DistrtStatus distrt_progress_complete(DistrtProgress *progress, int64_t goal) {
  DistrtEngine *engine = progress->engine;
  if (engine->completed >= goal)
    return NULL;
  progress->wanted_back = true;
  pthread_mutex_lock(&progress->engine_lock);
  DistrtStatus status = progress->error ? progress->error : distrt_engine_complete(engine, goal);
  progress->error = NULL;
  progress->stopping = status != NULL;
  progress->wanted_back = status != NULL;
  pthread_mutex_unlock(&progress->engine_lock);
  if (!status && engine->completed < engine->launched)
    distrt_progress_wake(progress);
  return status;
}
