#include "runtime/compute/helpers.h"

#include "runtime/host/bell.h"

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>

// Routines follow each other closely, so a helper looks for the next for a while before it sleeps.
enum { SPIN_NS = 100 * 1000, CACHE_LINE_BYTES = 64 };

typedef struct Helper {
  DistrtHelpers *all;
  pthread_t thread;
  int part;
  DistrtBell work; // rung once for each job that it has a part in
  char separation[CACHE_LINE_BYTES];
} Helper;

struct DistrtHelpers {
  DistrtShare *share; // NULL tells a helper to end
  void *context;
  int part_count;
  DistrtBell done; // rung once for each part that a helper has run
  int count;
  Helper helpers[];
};

static void await_rings(DistrtBell *bell, unsigned total) {
  for (unsigned seen; (seen = distrt_bell_count(bell)) != total;)
    distrt_bell_await(bell, seen, SPIN_NS, 0);
}

static void *help(void *argument) {
  Helper *helper = argument;
  DistrtHelpers *all = helper->all;
  for (unsigned jobs = 1;; jobs++) {
    await_rings(&helper->work, jobs);
    if (!all->share)
      return NULL;
    all->share(all->context, helper->part, all->part_count);
    distrt_bell_ring(&all->done);
  }
}

DistrtHelpers *distrt_helpers_create(int count) {
  DistrtHelpers *all = calloc(1, sizeof *all + (size_t)count * sizeof(Helper));
  if (!all || count == 0)
    return all;
  // Signals are for the program's own threads.
  sigset_t every, before;
  sigfillset(&every);
  pthread_sigmask(SIG_SETMASK, &every, &before);
  for (; all->count < count; all->count++) {
    Helper *helper = &all->helpers[all->count];
    helper->all = all;
    helper->part = all->count + 1;
    if (pthread_create(&helper->thread, NULL, help, helper) != 0)
      break;
  }
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return all;
}

void distrt_helpers_free(DistrtHelpers *helpers) {
  if (!helpers)
    return;
  helpers->share = NULL;
  for (int i = 0; i < helpers->count; i++)
    distrt_bell_ring(&helpers->helpers[i].work);
  for (int i = 0; i < helpers->count; i++)
    pthread_join(helpers->helpers[i].thread, NULL);
  free(helpers);
}

void distrt_helpers_run(DistrtHelpers *helpers, double most_parts, DistrtShare *share,
                        void *context) {
  int helping = most_parts >= helpers->count + 1 ? helpers->count : (int)most_parts - 1;
  if (most_parts < 2 || helping <= 0) {
    share(context, 0, 1);
    return;
  }
  helpers->share = share;
  helpers->context = context;
  helpers->part_count = helping + 1;
  unsigned total = distrt_bell_count(&helpers->done) + (unsigned)helping;
  for (int i = 0; i < helping; i++)
    distrt_bell_ring(&helpers->helpers[i].work);
  share(context, 0, helping + 1);
  await_rings(&helpers->done, total);
}
