// Times one move for reshard.py: a program on one back end, in turns with its yardsticks.
//
//   time_move PROGRAM.distprog MOVE local|mpi|nccl SECONDS
//
// Prints {"contender": [microseconds for a call, ...], ...}.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "test/bench/stage.h"
#include "tools/common/progress.h"

enum { MOST_CONTENDERS = 4, FEWEST_SAMPLES = 5, MOST_SAMPLES = 200, MOST_PROCESSES = 64 };

// A sample is a batch of calls that takes at least this long, so the clock's cost does not count.
static const double batch_seconds = 0.002;

typedef struct Record {
  int batch;
  double microseconds[MOST_SAMPLES];
} Record;

static void run_session(Stage *stage, void *state) {
  (void)state;
  bench_must(distrt_session_run(stage->session));
}

// The largest of all processes' numbers. It is a barrier too.
static double largest(Stage *stage, double mine) {
  int world = distrt_program_world_size(stage->program);
  if (stage->rank_count == world)
    return mine;
  double all[MOST_PROCESSES];
  bench_must(distrt_session_allgather(stage->session, &mine, sizeof mine, all));
  for (int rank = 0; rank < world; rank++)
    mine = all[rank] > mine ? all[rank] : mine;
  return mine;
}

static double time_batch(Stage *stage, const Contender *contender, int calls) {
  if (contender->time_calls) {
    // Lets the session's threads stop spinning.
    nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
    return contender->time_calls(stage, calls);
  }
  largest(stage, 0);
  double start = tool_seconds();
  for (int call = 0; call < calls; call++)
    contender->call(stage, contender->state);
  return largest(stage, tool_seconds() - start);
}

// Checks a contender's result once it is warm, and returns the calls that fill a batch.
static int qualify(Stage *stage, const Contender *contender) {
  int calls = 1;
  time_batch(stage, contender, 1);
  if (!contender->is_yardstick)
    stage_spoil_outputs(stage);
  while (time_batch(stage, contender, calls) < batch_seconds ||
         time_batch(stage, contender, calls) < batch_seconds)
    calls *= 2;
  if (!contender->is_yardstick)
    stage_check_outputs(stage, contender->name);
  return calls;
}

static int take_samples(Stage *stage, const Contender *contenders, int count, double seconds,
                        Record *records) {
  for (int i = 0; i < count; i++)
    records[i].batch = qualify(stage, &contenders[i]);
  double start = tool_seconds();
  int samples = 0;
  for (; samples < MOST_SAMPLES; samples++) {
    if (samples >= FEWEST_SAMPLES && largest(stage, tool_seconds() - start) > seconds)
      break;
    for (int i = 0; i < count; i++)
      records[i].microseconds[samples] =
          1e6 * time_batch(stage, &contenders[i], records[i].batch) / records[i].batch;
  }
  return samples;
}

static void print_records(const Contender *contenders, const Record *records, int count,
                          int samples) {
  for (int i = 0; i < count; i++) {
    printf("%s\"%s\": [", i ? ", " : "{", contenders[i].name);
    for (int sample = 0; sample < samples; sample++)
      printf("%s%.3f", sample ? ", " : "", records[i].microseconds[sample]);
    putchar(']');
  }
  puts("}");
}

int main(int argc, char **argv) {
  if (argc != 5)
    bench_fail("usage: time_move PROGRAM.distprog MOVE local|mpi|nccl SECONDS");
  const char *backend = argv[3];
  Stage stage;
  stage_create(&stage, argv[1], argv[2], backend);
  if (distrt_program_world_size(stage.program) > MOST_PROCESSES)
    bench_fail("more than %d ranks", MOST_PROCESSES);

  Contender contenders[MOST_CONTENDERS] = {{.name = backend, .call = run_session}};
  Contender *end = contenders + 1;
  if (strcmp(backend, "local") == 0)
    end = add_loop_contenders(&stage, end);
#ifdef BENCH_HAS_MPI
  if (strcmp(backend, "mpi") == 0)
    end = add_mpi_contenders(&stage, end);
#endif
#ifdef BENCH_HAS_GPU
  if (stage.on_gpus)
    end = add_gpu_contenders(&stage, end);
#endif

  Record records[MOST_CONTENDERS];
  int count = (int)(end - contenders);
  int samples = take_samples(&stage, contenders, count, strtod(argv[4], NULL), records);
  if (stage.first_rank == 0)
    print_records(contenders, records, count, samples);
  for (int i = 0; i < count; i++)
    if (contenders[i].destroy)
      contenders[i].destroy(contenders[i].state);
  stage_destroy(&stage);
  return 0;
}
