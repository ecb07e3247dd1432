#include "runtime/core/team.h"

#include "runtime/host/bell.h"
#include "runtime/host/thread.h"

#include <stdlib.h>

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
  for (team->size = 1; team->size < size; team->size++) {
    Member *member = &team->members[team->size];
    member->team = team;
    DISTRT_TRY(distrt_status_wrap(distrt_thread_create(serve, member, &member->thread),
                                  "cannot start a thread for each rank, only %d of %d; raise the "
                                  "limit on threads or use the mpi back end",
                                  team->size, size));
  }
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
