// Layers as FSDP runs them, on two ranks: each weight is gathered while the layer before computes,
// into a buffer that the layer before that has just used. It computes only matmuls, which the
// stand-in can run. DISTRT_TEST_BACKEND chooses the back end.
#include "test/unit/runtime/job.h"
#include "test/unit/suite.h"

#include <stdlib.h>
#include <string.h>

enum { WORLD = 2, LAYERS = 5, ROWS = 2, INNER = 192, COLUMNS = 128, HALF = COLUMNS / WORLD };

static void *copy_of(Builder *builder, const void *data, size_t bytes) {
  return memcpy(builder_take(builder, bytes), data, bytes);
}

// result = input * weight
static void add_matmul(Builder *builder, int rank, const View *input, const View *weight,
                       const View *result) {
  Instruction *instruction = builder_compute(
      builder, rank, input, LIST(1, ROWS, COLUMNS, INNER, INNER, COLUMNS, COLUMNS, 0, 0, 0));
  Distrt__Pb__Compute *call = instruction->compute;
  Distrt__Pb__Routine *routine = builder->program.library->routines[call->routine];
  builder->program.library->native = NULL;
  routine->kernel = NULL;
  routine->matmul =
      copy_of(builder, &(Distrt__Pb__Matmul)DISTRT__PB__MATMUL__INIT, sizeof *routine->matmul);
  const View *operands[] = {input, weight, result};
  Distrt__Pb__Pointer pointer = *call->pointers[0];
  call->n_pointers = routine->pointer_count = 3;
  call->pointers = builder_take(builder, 3 * sizeof *call->pointers);
  for (int i = 0; i < 3; i++) {
    pointer.buffer = operands[i]->buffer;
    call->pointers[i] = copy_of(builder, &pointer, sizeof pointer);
  }
}

static Builder *build_layers(int64_t rounds) {
  Builder *builder = builder_create(WORLD);
  const char *backend = getenv("DISTRT_TEST_BACKEND");
  if (backend && !strcmp(backend, "nccl"))
    builder->program.target = DISTRT__PB__TARGET__CUDA;
  View *shards[LAYERS], *results[LAYERS], *gathered[2];
  for (int layer = 0; layer < LAYERS; layer++) {
    shards[layer] = builder_argument(builder, DISTRT_F32, LIST(INNER, HALF), ALL_RANKS);
    results[layer] = builder_result(builder, DISTRT_F32, LIST(ROWS, COLUMNS), ALL_RANKS);
  }
  View *input = builder_argument(builder, DISTRT_F32, LIST(ROWS, INNER), ALL_RANKS);
  for (int i = 0; i < 2; i++)
    gathered[i] = builder_temporary(builder, DISTRT_F32, LIST(INNER, COLUMNS));
  for (int rank = 0; rank < WORLD; rank++)
    for (int layer = 0; layer <= LAYERS; layer++) {
      if (layer > 0)
        builder_wait(builder, rank);
      if (layer < LAYERS) {
        Instruction *gather = COLLECTIVE(builder, rank, .kind = DISTRT_ALLGATHER,
                                         .group = LIST(0, 1), .rounds = rounds);
        builder_part(builder, gather, shards[layer], gathered[layer % 2], (List){0},
                     LIST(1, WORLD));
      }
      if (layer > 0)
        add_matmul(builder, rank, input, gathered[(layer - 1) % 2], results[layer - 1]);
    }
  return builder;
}

START_TEST(gathers_overlap_matmuls_and_reuse_their_buffers) {
  Job *job = job_create(build_layers(_i), 60);
  int rank = job->first_rank;
  for (int step = 0; step < 3; step++) {
    job_call(job, 0);
    for (int layer = 0; layer < LAYERS; layer++)
      for (int at = 0; at < ROWS * COLUMNS; at++) {
        int row = at / COLUMNS, column = at % COLUMNS;
        double sum = 0;
        for (int k = 0; k < INNER; k++)
          sum += job_input(job, rank, LAYERS, row * INNER + k) *
                 job_input(job, column / HALF, layer, k * HALF + column % HALF);
        job_expect(job, rank, layer, at, sum);
      }
  }
  job_destroy(job);
}

Suite *test_suite(void) {
  TCase *tests = tcase_create("overlap");
  // One round, and then rounds in two lanes.
  tcase_add_loop_test(tests, gathers_overlap_matmuls_and_reuse_their_buffers, 1, 4);
  Suite *suite = suite_create("overlap");
  suite_add_tcase(suite, tests);
  return suite;
}
