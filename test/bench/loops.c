// Two yardsticks for the local back end, each on two threads:
//   memcpy  copies as many bytes as each rank's output has;
//   floor   reads each input byte once and writes each output byte once, in order.
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>

#include "test/bench/stage.h"
#include "tools/common/progress.h"

#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
#define WIDEST_VECTORS __attribute__((target_clones("avx2", "default")))
#else
#define WIDEST_VECTORS
#endif

typedef struct Race {
  const Stage *stage;
  void (*work)(const Stage *stage, int thread);
  int calls;
  atomic_int arrivals;
} Race;

// `b` and `y` may be NULL.
WIDEST_VECTORS static void stream(const float *restrict a, const float *restrict b,
                                  float *restrict x, float *restrict y, size_t count) {
  if (b && y)
    for (size_t i = 0; i < count; i++)
      x[i] = y[i] = a[i] + b[i];
  else if (b)
    for (size_t i = 0; i < count; i++)
      x[i] = a[i] + b[i];
  else if (y)
    for (size_t i = 0; i < count; i++)
      x[i] = y[i] = a[i];
  else
    for (size_t i = 0; i < count; i++)
      x[i] = a[i];
}

static float *half(const Piece *piece, int which) {
  return (float *)(piece->data + which * piece->bytes / 2);
}

static void floor_work(const Stage *stage, int thread) {
  const Piece *in = stage->inputs, *out = stage->outputs;
  bool reduces = stage->source->terms > 1;
  bool shares = out->columns == (size_t)stage->source->shape[1] &&
                out->rows == (size_t)stage->source->shape[0];
  stream(reduces ? half(&in[0], thread) : half(&in[thread], 0),
         reduces ? half(&in[1], thread) : NULL,
         shares ? half(&out[0], thread) : half(&out[thread], 0),
         shares ? half(&out[1], thread) : NULL, out->bytes / sizeof(float) / (shares ? 2 : 1));
}

static void memcpy_work(const Stage *stage, int thread) {
  const Piece *in = stage->inputs, *out = &stage->outputs[thread];
  if (in->bytes >= out->bytes) {
    memcpy(out->data, in[thread].data, out->bytes);
    return;
  }
  for (int rank = 0; rank < 2; rank++)
    memcpy(half(out, rank), in[rank].data, in->bytes);
}

static void meet(Race *race, int round) {
  atomic_fetch_add(&race->arrivals, 1);
  for (int spins = 0; atomic_load(&race->arrivals) < 2 * round; spins++)
    if (spins > 1000)
      sched_yield();
}

// Returns the seconds from the first meeting to the last.
static double run_thread(Race *race, int thread) {
  meet(race, 1);
  double start = tool_seconds();
  for (int call = 0; call < race->calls; call++) {
    race->work(race->stage, thread);
    meet(race, call + 2);
  }
  return tool_seconds() - start;
}

static void *run_second_thread(void *race) {
  run_thread(race, 1);
  return NULL;
}

// Pins the threads to different processors, since a new thread often starts on its parent's.
static double run_race(Race *race) {
  cpu_set_t allowed, here, elsewhere;
  sched_getaffinity(0, sizeof allowed, &allowed);
  CPU_ZERO(&here);
  CPU_SET(sched_getcpu(), &here);
  CPU_XOR(&elsewhere, &allowed, &here);
  pthread_t second;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  if (CPU_COUNT(&elsewhere) > 0)
    pthread_attr_setaffinity_np(&attributes, sizeof elsewhere, &elsewhere);
  sched_setaffinity(0, sizeof here, &here);
  if (pthread_create(&second, &attributes, run_second_thread, race) != 0)
    bench_fail("cannot start a thread");
  double seconds = run_thread(race, 0);
  pthread_join(second, NULL);
  pthread_attr_destroy(&attributes);
  sched_setaffinity(0, sizeof allowed, &allowed);
  return seconds;
}

static double time_floor(Stage *stage, int calls) {
  return run_race(&(Race){.stage = stage, .work = floor_work, .calls = calls});
}

static double time_memcpy(Stage *stage, int calls) {
  return run_race(&(Race){.stage = stage, .work = memcpy_work, .calls = calls});
}

Contender *add_loop_contenders(Stage *stage, Contender *next) {
  if (stage->rank_count == 2) {
    *next++ = (Contender){.name = "memcpy", .is_yardstick = true, .time_calls = time_memcpy};
    *next++ = (Contender){.name = "floor", .is_yardstick = true, .time_calls = time_floor};
  }
  return next;
}
