#include "runtime/core/team.h"

#include "runtime/host/bell.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

// Many more would use up the host's process ids before they failed to start.
enum { MOST_MEMBERS = 1 << 14 };

typedef struct Member {
  DistrtTeam *team;
  pthread_t thread;
} Member;

struct DistrtTeam {
  DistrtTeamWork *work;
  void *context;
  int64_t spin_ns;
  int size; // grows as threads start
  bool quitting;
  DistrtBell start, finish; // each rings once a run
  atomic_int working;
  Member members[];
};

static void await_ring(DistrtTeam *team, DistrtBell *bell, unsigned seen) {
  while (distrt_bell_count(bell) == seen)
    distrt_bell_await(bell, seen, team->spin_ns, 0);
}

static void *serve(void *argument) {
  Member *member = argument;
  DistrtTeam *team = member->team;
  for (unsigned runs = 0;; runs++) {
    await_ring(team, &team->start, runs);
    if (team->quitting)
      return NULL;
    team->work(team->context, (int)(member - team->members));
    if (atomic_fetch_sub(&team->working, 1) == 1)
      distrt_bell_ring(&team->finish);
  }
}

// The caller's signal handlers stay on the caller's threads. Faults cannot be sent elsewhere.
static int start_threads(DistrtTeam *team, int size) {
  sigset_t blocked, original;
  sigfillset(&blocked);
  const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGPROF};
  for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
    sigdelset(&blocked, faults[i]);
  pthread_sigmask(SIG_BLOCK, &blocked, &original);
  int error = 0;
  while (!error && team->size < size) {
    Member *member = &team->members[team->size];
    member->team = team;
    error = pthread_create(&member->thread, NULL, serve, member);
    team->size += !error;
  }
  pthread_sigmask(SIG_SETMASK, &original, NULL);
  return error;
}

DistrtStatus distrt_team_create(int size, DistrtTeamWork *work, void *context,
                                DistrtTeam **out_team) {
  *out_team = NULL;
  if (size > MOST_MEMBERS)
    return distrt_error(DISTRT_INVALID_ARGUMENT,
                        "%d ranks have work to do, over the limit of %d in one process; use the "
                        "mpi back end",
                        size, MOST_MEMBERS);
  DistrtTeam *team = *out_team = calloc(1, sizeof *team + (size_t)size * sizeof(Member));
  if (!team)
    return distrt_out_of_memory();
  team->work = work;
  team->context = context;
  team->spin_ns = distrt_spin_ns(size);
  team->size = 1;
  int error = start_threads(team, size);
  if (error)
    return distrt_error(
        DISTRT_OUT_OF_MEMORY,
        "cannot start a thread for each rank, only %d of %d (%s); raise the limit on threads "
        "or use the mpi back end",
        team->size, size, strerror(error));
  return NULL;
}

void distrt_team_run(DistrtTeam *team) {
  if (team->size == 1) {
    team->work(team->context, 0);
    return;
  }
  unsigned finished = distrt_bell_count(&team->finish);
  atomic_store(&team->working, team->size - 1);
  distrt_bell_ring(&team->start);
  team->work(team->context, 0);
  await_ring(team, &team->finish, finished);
}

void distrt_team_destroy(DistrtTeam *team) {
  if (!team)
    return;
  team->quitting = true;
  distrt_bell_ring(&team->start);
  for (int i = 1; i < team->size; i++)
    pthread_join(team->members[i].thread, NULL);
  free(team);
}
