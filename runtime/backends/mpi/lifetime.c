// MPI_Init and MPI_Finalize wait for every rank with no deadline, and must share a thread. So they
// get one of their own, and the caller waits for that thread only as long as it may.
#include "runtime/backends/mpi/lifetime.h"

#include "runtime/host/thread.h"

#include <mpi.h>
#include <semaphore.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

// Launching a job takes seconds, however short the deadline of its transfers is.
#define LEAST_PATIENCE_NS 20000000000LL

typedef enum Phase { UNSTARTED, STARTING, RUNNING, ENDED } Phase;

// MPI itself belongs to the process, not to a session.
static struct {
  pthread_mutex_t lock;
  pthread_t owner;
  sem_t may_end;
  _Atomic Phase phase;
  atomic_bool abandoned;
  int64_t patience_ns;
} process = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void *own_mpi(void *unused) {
  int provided, finalized;
  if (MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &provided) == MPI_SUCCESS) {
    process.phase = RUNNING;
    while (sem_wait(&process.may_end))
      continue;
    if (MPI_Finalized(&finalized) == MPI_SUCCESS && !finalized)
      MPI_Finalize();
  }
  process.phase = ENDED;
  return unused;
}

static bool outwait(Phase phase, const DistrtWatch *watch) {
  int64_t since = distrt_clock_ns();
  while (process.phase == phase && distrt_clock_ns() - since < process.patience_ns &&
         !(watch && watch->cancelled))
    nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
  return process.phase != phase;
}

static void end_at_exit(int exit_status, void *starter) {
  // A forked child inherits this handler, but not the thread.
  if (exit_status || process.abandoned || process.phase != RUNNING ||
      *(const pid_t *)starter != getpid())
    return;
  sem_post(&process.may_end);
  if (outwait(RUNNING, NULL))
    pthread_join(process.owner, NULL);
}

static DistrtStatus start_owner(const DistrtWatch *watch) {
  static pid_t starter;
  starter = getpid();
  process.patience_ns =
      watch->timeout_ns > LEAST_PATIENCE_NS ? watch->timeout_ns : LEAST_PATIENCE_NS;
  sem_init(&process.may_end, 0, 0);
  process.phase = STARTING;
  DistrtStatus status = distrt_thread_create(own_mpi, NULL, &process.owner);
  if (status) {
    process.phase = UNSTARTED;
    return status;
  }
  if (!outwait(STARTING, watch)) {
    if (watch->cancelled)
      return distrt_error(DISTRT_CANCELLED, "cancelled while starting MPI");
    return distrt_error(DISTRT_TIMED_OUT,
                        "waited %g s for the other ranks in MPI_Init; raise --timeout if they are "
                        "only slow",
                        (double)process.patience_ns * 1e-9);
  }
  if (process.phase != RUNNING)
    return distrt_error(DISTRT_UNAVAILABLE, "MPI could not start; run this under mpirun or srun");
  // Exit handlers run last first, so this one runs before any that MPI has just added.
  return on_exit(end_at_exit, &starter) ? distrt_out_of_memory() : NULL;
}

DistrtStatus distrt_mpi_start(const DistrtWatch *watch) {
  int initialized = 0, finalized = 0;
  DistrtStatus status = NULL;
  pthread_mutex_lock(&process.lock);
  if (process.phase != STARTING) {
    MPI_Initialized(&initialized);
    MPI_Finalized(&finalized);
  }
  if (finalized)
    status = distrt_error(DISTRT_INVALID_ARGUMENT, "MPI has been finalized, and cannot restart");
  else if (!initialized && process.phase != UNSTARTED)
    status = distrt_error(DISTRT_UNAVAILABLE, "MPI failed to start earlier in this process");
  else if (!initialized)
    status = start_owner(watch);
  pthread_mutex_unlock(&process.lock);
  return status;
}

void distrt_mpi_abandon(void) {
  process.abandoned = true;
}
