// Nothing queued runs until the host waits for something, and then the *newest* ready operation
// runs first. So a missing event gives wrong values.
#include "test/nccl/standin/scheduler.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { QUEUE_DEPTH = 1024 };

typedef struct StandinLink {
  struct StandinLink *next;
  StandinOperation *follower;
} StandinLink;

static StandinOperation *ready; // newest first
static StandinOperation *latest[STANDIN_SEQUENCES];
static uint64_t submitted;
static int64_t unfinished, launches;

void standin_refer(StandinOperation **holder, StandinOperation *operation) {
  if (operation)
    operation->references++;
  if (*holder && --(*holder)->references == 0)
    free(*holder);
  *holder = operation;
}

static void make_ready(StandinOperation *operation) {
  StandinOperation **link = &ready;
  while (*link && (*link)->number > operation->number)
    link = &(*link)->next_ready;
  operation->next_ready = *link;
  *link = operation;
}

static void follow(StandinOperation *operation, StandinOperation *earlier) {
  if (!earlier || earlier->done)
    return;
  for (int s = 0; s < STANDIN_SEQUENCES; s++)
    if (earlier->after[s] > operation->after[s])
      operation->after[s] = earlier->after[s];
  StandinLink *link = standin_allocate(sizeof *link);
  *link = (StandinLink){earlier->followers, operation};
  earlier->followers = link;
  operation->waits_for++;
}

bool standin_sequence_is_idle(int sequence) {
  return !latest[sequence] || latest[sequence]->done;
}

// Two GPUs may start unordered kernels in opposite orders, and each then waits for the other.
static void join_sequence(StandinOperation *operation, int sequence) {
  REQUIRE(standin_sequence_is_idle(sequence) ||
              operation->after[sequence] == latest[sequence]->number,
          "no stream or event orders two NCCL operations");
  operation->after[sequence] = operation->number;
  standin_refer(&latest[sequence], operation);
}

StandinOperation *standin_submit(StandinWork work, StandinOperation *first,
                                 StandinOperation *second) {
  StandinOperation *operation = standin_allocate(sizeof *operation + work.payload_bytes);
  *operation = (StandinOperation){.references = 2, .number = ++submitted, .work = work};
  if (work.payload_bytes)
    memcpy(operation->payload, work.payload, work.payload_bytes);
  follow(operation, first);
  follow(operation, second);
  if (work.graph_count)
    join_sequence(operation, work.sequence);
  unfinished++;
  launches += work.run != NULL;
  if (!operation->waits_for)
    make_ready(operation);
  return operation;
}

static void complete(StandinOperation *operation) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  operation->done_ns = now.tv_sec * 1000000000LL + now.tv_nsec;
  operation->done = true;
  unfinished--;
  launches -= operation->work.run != NULL;
  for (StandinLink *link = operation->followers, *next; link; link = next) {
    next = link->next;
    if (--link->follower->waits_for == 0)
      make_ready(link->follower);
    free(link);
  }
  standin_refer(&operation, NULL);
}

static bool run_one(void) {
  for (StandinOperation **link = &ready; *link; link = &(*link)->next_ready) {
    StandinOperation *operation = *link;
    bool moved = false;
    if (!operation->work.run || operation->work.run(operation->payload, &moved)) {
      *link = operation->next_ready;
      complete(operation);
      return true;
    }
    if (moved)
      return true;
  }
  return false;
}

// A peer often answers within a few time slices.
void standin_pump(void) {
  enum { IDLE_TRIES = 4 };
  for (int idle = 0; idle < IDLE_TRIES && ready; idle++) {
    while (run_one())
      idle = 0;
    if (ready)
      sched_yield();
  }
}

bool standin_device_is_idle(void) {
  return unfinished == 0;
}

void standin_finish_all(void) {
  AWAIT(unfinished == 0);
}

void standin_await_room(void) {
  AWAIT(launches < QUEUE_DEPTH);
}
