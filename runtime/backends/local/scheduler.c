#include "runtime/backends/local/scheduler.h"

#include "runtime/host/bell.h"

#include <pthread.h>
#include <stdlib.h>

enum {
  LOCK_SPINS = 200,
  NAP_NS = 50000000, // a sleeper looks for a cancellation or a deadline this often
  DEFERRED_RINGS = 64,
};

// One rank. Its steps are counted across all runs, so that nothing needs resetting between them.
typedef struct RankQueue {
  int64_t base, requested; // known only to the rank's own thread
  DistrtSpan *spare;
  int64_t launched, awaited;
  _Atomic int64_t completed;
  bool active;          // step `completed` has arrived at its jobs
  int idle_at;          // its place in `idle`, or -1
  atomic_bool summoned; // woken to work, and not yet back under the lock
  DistrtBell bell;
  char padding[64]; // keeps the next queue off the cache line that this one's thread spins on
} RankQueue;

struct DistrtScheduler {
  DistrtGraph *graph;
  const DistrtWatch *watch;
  int core_count;
  int64_t spin_ns;
  RankQueue *queues;
  atomic_bool aborted;
  pthread_mutex_t lock;
  DistrtLocalJob *first_ready, *last_ready;
  int64_t ready_items;
  int *idle, idle_count; // ranks that wait and have nothing to do
  int working, summoned;
  uint32_t *late; // for messages
  DistrtBlocks memory;
};

// The lock is held. Bells are rung after it is released, or those woken would only block on it.
typedef struct Locked {
  DistrtScheduler *scheduler;
  int ring_count;
  DistrtBell *rings[DEFERRED_RINGS];
} Locked;

static void lock(DistrtScheduler *scheduler, Locked *out_locked) {
  out_locked->scheduler = scheduler;
  out_locked->ring_count = 0;
  for (int i = 0; i < LOCK_SPINS; i++) {
    if (pthread_mutex_trylock(&scheduler->lock) == 0)
      return;
    distrt_pause();
  }
  pthread_mutex_lock(&scheduler->lock);
}

static void leave_idle(DistrtScheduler *scheduler, RankQueue *queue) {
  int moved = scheduler->idle[--scheduler->idle_count];
  scheduler->idle[queue->idle_at] = moved;
  scheduler->queues[moved].idle_at = queue->idle_at;
  queue->idle_at = -1;
}

static void wake(Locked *locked, RankQueue *queue) {
  leave_idle(locked->scheduler, queue);
  if (locked->ring_count < DEFERRED_RINGS)
    locked->rings[locked->ring_count++] = &queue->bell;
  else
    distrt_bell_ring(&queue->bell);
}

// Whoever releases the lock sees to it that ready work has threads, up to one a core.
static void unlock(Locked *locked) {
  DistrtScheduler *scheduler = locked->scheduler;
  while (scheduler->idle_count > 0 && scheduler->summoned < scheduler->ready_items &&
         scheduler->working + scheduler->summoned < scheduler->core_count) {
    RankQueue *queue = &scheduler->queues[scheduler->idle[scheduler->idle_count - 1]];
    atomic_store(&queue->summoned, true);
    scheduler->summoned++;
    wake(locked, queue);
  }
  pthread_mutex_unlock(&scheduler->lock);
  for (int i = 0; i < locked->ring_count; i++)
    distrt_bell_ring(locked->rings[i]);
}

static DistrtLocalStep *current_step(const DistrtScheduler *scheduler, int rank) {
  const DistrtGraph *graph = scheduler->graph;
  int first = graph->first_step[rank], count = graph->first_step[rank + 1] - first;
  return &graph->steps[first + scheduler->queues[rank].completed % count];
}

static void arrive(DistrtScheduler *scheduler, DistrtLocalJob *job) {
  if (++job->arrived_steps < job->step_count)
    return;
  job->arrived_steps = 0;
  job->next_item = job->done_items = 0;
  job->end_item = job->item_count;
  job->next = NULL;
  *(scheduler->first_ready ? &scheduler->last_ready->next : &scheduler->first_ready) = job;
  scheduler->last_ready = job;
  scheduler->ready_items += job->item_count;
}

// Brings a rank to its next step that has work, if it has launched one.
static void advance(Locked *locked, int rank) {
  RankQueue *queue = &locked->scheduler->queues[rank];
  while (!queue->active && queue->completed < queue->launched) {
    DistrtLocalStep *step = current_step(locked->scheduler, rank);
    step->pending_jobs = step->job_count;
    queue->active = step->job_count > 0;
    if (!queue->active)
      queue->completed++;
    for (int j = 0; j < step->job_count; j++)
      arrive(locked->scheduler, step->jobs[j]);
  }
  if (queue->idle_at >= 0 && queue->completed >= queue->awaited)
    wake(locked, queue);
}

static void finish_job(Locked *locked, const DistrtLocalJob *job) {
  for (int i = 0; i < job->step_count; i++) {
    DistrtLocalStep *step = job->steps[i];
    if (--step->pending_jobs > 0)
      continue;
    RankQueue *queue = &locked->scheduler->queues[step->rank];
    queue->active = false;
    queue->completed++;
    advance(locked, step->rank);
  }
}

static void run_ready_item(Locked *locked, const RankQueue *queue) {
  DistrtScheduler *scheduler = locked->scheduler;
  DistrtLocalJob *job = scheduler->first_ready;
  // Two threads work from the two ends, so each meets the same memory in every run.
  int64_t item = (queue - scheduler->queues) % 2 ? --job->end_item : job->next_item++;
  if (job->next_item == job->end_item)
    scheduler->first_ready = job->next;
  scheduler->ready_items--;
  scheduler->working++;
  unlock(locked);
  distrt_graph_run_item(scheduler->graph, job, item, queue->spare);
  lock(scheduler, locked);
  scheduler->working--;
  if (++job->done_items == job->item_count)
    finish_job(locked, job);
}

static int compare_ranks(const void *a, const void *b) {
  return (int)*(const uint32_t *)a - (int)*(const uint32_t *)b;
}

// Names the ranks that have not reached the step that this one is at.
static DistrtStatus explain_delay(DistrtScheduler *scheduler, int rank, int64_t since_ns) {
  const DistrtLocalStep *step = current_step(scheduler, rank);
  int count = 0;
  for (int j = 0; j < step->job_count; j++) {
    const DistrtLocalJob *job = step->jobs[j];
    for (int i = 0; i < job->step_count && job->arrived_steps > 0; i++) {
      int peer = job->steps[i]->rank, at = 0;
      while (at < count && (int)scheduler->late[at] != peer)
        at++;
      if (at == count &&
          (!scheduler->queues[peer].active || current_step(scheduler, peer) != job->steps[i]))
        scheduler->late[count++] = (uint32_t)peer;
    }
  }
  qsort(scheduler->late, (size_t)count, sizeof *scheduler->late, compare_ranks);
  return distrt_watch_check(scheduler->watch,
                            &(DistrtWaiting){rank, since_ns, step->instruction->name,
                                             step->instruction->location, count, scheduler->late});
}

// Releases the lock and sleeps. Returns true, still without it, if the rank's wait is over.
static bool rest(Locked *locked, int rank) {
  DistrtScheduler *scheduler = locked->scheduler;
  RankQueue *queue = &scheduler->queues[rank];
  unsigned seen = distrt_bell_count(&queue->bell);
  queue->idle_at = scheduler->idle_count;
  scheduler->idle[scheduler->idle_count++] = rank;
  unlock(locked);
  int64_t timeout_ns = scheduler->watch->timeout_ns;
  distrt_bell_await(&queue->bell, seen, scheduler->spin_ns,
                    timeout_ns < NAP_NS ? timeout_ns + 1 : NAP_NS);
  if (queue->completed >= queue->awaited && !atomic_load(&queue->summoned))
    return true;
  lock(scheduler, locked);
  if (queue->idle_at >= 0)
    leave_idle(scheduler, queue);
  scheduler->summoned -= atomic_exchange(&queue->summoned, false);
  return false;
}

static int64_t steps_through(const RankQueue *queue, int transfer) {
  return queue->base + (transfer + 1LL) * DISTRT_STEPS_PER_TRANSFER;
}

DistrtStatus distrt_scheduler_wait(DistrtScheduler *scheduler, int rank, int transfer) {
  RankQueue *queue = &scheduler->queues[rank];
  DistrtStatus status = NULL;
  int64_t since_ns = 0; // the deadline runs only while there is nothing to do
  Locked locked;
  lock(scheduler, &locked);
  queue->launched = queue->requested;
  queue->awaited = steps_through(queue, transfer);
  advance(&locked, rank);
  while (!status && queue->completed < queue->awaited) {
    if (atomic_load(&scheduler->aborted)) {
      status = distrt_error(DISTRT_FAILED, "rank %d stopped because another failed", rank);
    } else if (scheduler->first_ready && !atomic_load(&scheduler->watch->cancelled)) {
      run_ready_item(&locked, queue);
      since_ns = 0;
    } else {
      since_ns = since_ns ? since_ns : distrt_clock_ns();
      if (distrt_watch_expired(scheduler->watch, since_ns))
        status = explain_delay(scheduler, rank, since_ns);
      else if (rest(&locked, rank))
        return NULL;
    }
  }
  unlock(&locked);
  return status;
}

void distrt_scheduler_begin(DistrtScheduler *scheduler, int rank) {
  scheduler->queues[rank].base = scheduler->queues[rank].requested;
}

void distrt_scheduler_launch(DistrtScheduler *scheduler, int rank, int transfer, bool urgent) {
  RankQueue *queue = &scheduler->queues[rank];
  queue->requested = steps_through(queue, transfer);
  if (!urgent)
    return;
  Locked locked;
  lock(scheduler, &locked);
  queue->launched = queue->requested;
  advance(&locked, rank);
  unlock(&locked);
}

void distrt_scheduler_abort(DistrtScheduler *scheduler) {
  Locked locked;
  lock(scheduler, &locked);
  atomic_store(&scheduler->aborted, true);
  while (scheduler->idle_count > 0)
    wake(&locked, &scheduler->queues[scheduler->idle[0]]);
  unlock(&locked);
}

bool distrt_scheduler_rehearse(DistrtScheduler *scheduler) {
  const DistrtGraph *graph = scheduler->graph;
  Locked locked;
  lock(scheduler, &locked);
  for (int rank = 0; rank < graph->world; rank++) {
    RankQueue *queue = &scheduler->queues[rank];
    queue->launched = queue->requested += graph->first_step[rank + 1] - graph->first_step[rank];
    advance(&locked, rank);
  }
  while (scheduler->first_ready) {
    const DistrtLocalJob *job = scheduler->first_ready;
    scheduler->first_ready = job->next;
    scheduler->ready_items -= job->item_count;
    finish_job(&locked, job);
  }
  bool finished = true;
  for (int rank = 0; rank < graph->world; rank++)
    finished &= !scheduler->queues[rank].active;
  unlock(&locked);
  return finished;
}

DistrtStatus distrt_scheduler_create(DistrtGraph *graph, const DistrtWatch *watch,
                                     DistrtScheduler **out_scheduler) {
  DistrtScheduler *scheduler = *out_scheduler = malloc(sizeof *scheduler);
  if (!scheduler)
    return distrt_out_of_memory();
  *scheduler = (DistrtScheduler){.graph = graph,
                                 .watch = watch,
                                 .core_count = distrt_core_count(),
                                 .spin_ns = distrt_spin_ns(graph->world),
                                 .lock = PTHREAD_MUTEX_INITIALIZER};
  size_t world = (size_t)graph->world;
  DISTRT_TAKE(&scheduler->memory, scheduler->queues, world);
  DISTRT_TAKE(&scheduler->memory, scheduler->idle, world);
  DISTRT_TAKE(&scheduler->memory, scheduler->late, world);
  for (size_t rank = 0; rank < world; rank++) {
    scheduler->queues[rank].idle_at = -1;
    DISTRT_TAKE(&scheduler->memory, scheduler->queues[rank].spare, (size_t)graph->widest_tree_node);
  }
  return NULL;
}

void distrt_scheduler_destroy(DistrtScheduler *scheduler) {
  if (!scheduler)
    return;
  pthread_mutex_destroy(&scheduler->lock);
  distrt_blocks_free(&scheduler->memory);
  free(scheduler);
}
