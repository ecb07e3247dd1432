#include "runtime/host/watch.h"

#include <stdio.h>
#include <time.h>

enum { PEERS_SHOWN = 8, PEER_TEXT_BYTES = 160, ASK_EVERY_NS = 20000000 };

int64_t distrt_clock_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static void ask_caller(DistrtInterrupt *interrupt, int64_t now_ns) {
  if (!pthread_equal(interrupt->caller, pthread_self()) ||
      now_ns - interrupt->asked_ns < ASK_EVERY_NS)
    return;
  interrupt->asked_ns = now_ns;
  if (interrupt->ask(interrupt->context))
    atomic_store(interrupt->cancelled, true);
}

bool distrt_watch_expired(const DistrtWatch *watch, int64_t since_ns) {
  int64_t now_ns = distrt_clock_ns();
  if (watch->interrupt)
    ask_caller(watch->interrupt, now_ns);
  return atomic_load(&watch->cancelled) || now_ns - since_ns >= watch->timeout_ns;
}

static void describe_peers(const DistrtWaiting *waiting, char out_text[PEER_TEXT_BYTES]) {
  int total = 0;
  for (int i = 0; i < waiting->peer_count; i++)
    total += (int)waiting->peers[i] != waiting->rank;
  const char *noun = total == 0 ? "the other ranks" : total == 1 ? "rank" : "ranks";
  int length = snprintf(out_text, PEER_TEXT_BYTES, "%s", noun), shown = 0;
  for (int i = 0; i < waiting->peer_count && shown < PEERS_SHOWN; i++)
    if ((int)waiting->peers[i] != waiting->rank)
      length += snprintf(out_text + length, PEER_TEXT_BYTES - length, "%s %d", shown++ ? "," : "",
                         (int)waiting->peers[i]);
  if (total > shown)
    (void)snprintf(out_text + length, PEER_TEXT_BYTES - length, " and %d more", total - shown);
}

DistrtStatus distrt_watch_check(const DistrtWatch *watch, const DistrtWaiting *waiting) {
  if (!distrt_watch_expired(watch, waiting->since_ns))
    return NULL;
  char peers[PEER_TEXT_BYTES];
  describe_peers(waiting, peers);
  bool located = waiting->location && *waiting->location;
  const char *open = located ? " (" : "", *close = located ? ")" : "";
  const char *location = located ? waiting->location : "";
  if (atomic_load(&watch->cancelled))
    return distrt_error(DISTRT_CANCELLED, "rank %d was cancelled while waiting for %s in %s%s%s%s",
                        waiting->rank, peers, waiting->what, open, location, close);
  return distrt_error(DISTRT_TIMED_OUT,
                      "rank %d waited %g s for %s in %s%s%s%s; raise --timeout if it is only slow",
                      waiting->rank, (double)watch->timeout_ns * 1e-9, peers, waiting->what, open,
                      location, close);
}
