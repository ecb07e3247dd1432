#include "runtime/backends/nccl/worker.h"

#include "runtime/host/bell.h"
#include "runtime/host/thread.h"

#include <stdlib.h>

enum { CANCEL_POLL_NS = 20000000 };

typedef struct Task {
  struct Task *_Atomic next;
  DistrtErrand *errand;
  void *argument;
} Task;

struct DistrtWorker {
  const DistrtGpu *gpu;
  void *context;
  pthread_t thread;
  Task first, *newest, last; // the two ends need no memory, so that ending cannot fail
  unsigned queued;
  DistrtBell wanted, done;     // the second rings once for each errand
  _Atomic DistrtStatus status; // of the latest
  atomic_bool has_one_owner;   // the caller or the thread has let go
};

static void let_go(DistrtWorker *worker) {
  if (!atomic_exchange(&worker->has_one_owner, true))
    return;
  distrt_status_free(worker->status);
  free(worker);
}

static void *serve(void *argument) {
  DistrtWorker *worker = argument;
  distrt_gpu_adopt_thread(worker->gpu);
  for (Task *task = &worker->first; task != &worker->last;) {
    unsigned seen = distrt_bell_count(&worker->wanted);
    Task *next = task->next;
    if (!next) {
      distrt_bell_await(&worker->wanted, seen, 0, 0);
      continue;
    }
    if (task != &worker->first)
      free(task);
    task = next;
    DistrtStatus status = task->errand(worker->context, task->argument);
    distrt_status_free(atomic_exchange(&worker->status, status));
    distrt_bell_ring(&worker->done);
  }
  let_go(worker);
  return NULL;
}

DistrtStatus distrt_worker_create(const DistrtGpu *gpu, void *context, DistrtWorker **out_worker) {
  DistrtWorker *worker = calloc(1, sizeof *worker);
  if (!worker)
    return distrt_out_of_memory();
  worker->gpu = gpu;
  worker->context = context;
  worker->newest = &worker->first;
  DistrtStatus status = distrt_thread_create(serve, worker, &worker->thread);
  if (status)
    free(worker);
  else
    *out_worker = worker;
  return status;
}

// False if the watch expires first.
static bool queue_and_await(DistrtWorker *worker, Task *task, const DistrtWatch *watch,
                            int64_t since_ns) {
  worker->newest->next = task;
  worker->newest = task;
  worker->queued++;
  distrt_bell_ring(&worker->wanted);
  for (unsigned done; (done = distrt_bell_count(&worker->done)) != worker->queued;) {
    if (distrt_watch_expired(watch, since_ns))
      return false;
    distrt_bell_await(&worker->done, done, 0, CANCEL_POLL_NS);
  }
  return true;
}

DistrtStatus distrt_worker_run(DistrtWorker *worker, DistrtErrand *errand, void *argument,
                               const DistrtWatch *watch, DistrtWaiting waiting) {
  Task *task = malloc(sizeof *task);
  if (!task)
    return distrt_out_of_memory();
  *task = (Task){NULL, errand, argument};
  waiting.since_ns = distrt_clock_ns();
  return queue_and_await(worker, task, watch, waiting.since_ns)
             ? atomic_exchange(&worker->status, NULL)
             : distrt_watch_check(watch, &waiting);
}

void distrt_worker_end(DistrtWorker *worker, DistrtErrand *errand, const DistrtWatch *watch) {
  worker->last.errand = errand;
  if (queue_and_await(worker, &worker->last, watch, distrt_clock_ns()))
    pthread_join(worker->thread, NULL);
  else
    pthread_detach(worker->thread);
  let_go(worker);
}
