// The local back end when ranks are slow, stuck, failing or many. The linker's --wrap replaces the
// kernel runner, so that a compute instruction can play any of those parts.
#include "runtime/compute/cpu.h"
#include "test/unit/runtime/job.h"
#include "test/unit/suite.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

// A kernel's first integer; the second is its argument.
typedef enum Act { SLEEP_US, FAIL, AWAIT_CUES, GIVE_CUE, SCRIBBLE_BYTES } Act;
static atomic_int cues;

#define WRAP(name) __typeof__(name) __wrap_##name
WRAP(distrt_cpu_library_load);
WRAP(distrt_cpu_library_free);
WRAP(distrt_cpu_runner_create);
WRAP(distrt_cpu_runner_free);
WRAP(distrt_cpu_run);

DistrtStatus __wrap_distrt_cpu_library_load(const Distrt__Pb__Library *library,
                                            DistrtCpuLibrary **out_loaded) {
  cues = 0;
  *out_loaded = (DistrtCpuLibrary *)library;
  return NULL;
}

void __wrap_distrt_cpu_library_free(DistrtCpuLibrary *library) {
  (void)library;
}

DistrtStatus __wrap_distrt_cpu_runner_create(DistrtCpuLibrary *library, int ranks_on_host,
                                             DistrtCpuRunner **out_runner) {
  (void)ranks_on_host;
  *out_runner = (DistrtCpuRunner *)library;
  return NULL;
}

void __wrap_distrt_cpu_runner_free(DistrtCpuRunner *runner) {
  (void)runner;
}

static bool await_cues(int64_t count) {
  for (int naps = 0; cues < count && naps < 60000; naps++)
    usleep(1000);
  return cues >= count;
}

const char *__wrap_distrt_cpu_run(DistrtCpuRunner *runner, uint32_t routine, void *const *pointers,
                                  const int64_t *integers) {
  (void)runner, (void)routine;
  switch ((Act)integers[0]) {
  case SLEEP_US:
    usleep((useconds_t)integers[1]);
    return NULL;
  case AWAIT_CUES:
    return await_cues(integers[1]) ? NULL : "the cue never came";
  case GIVE_CUE:
    cues++;
    return NULL;
  case SCRIBBLE_BYTES:
    memset(pointers[0], 0x7f, (size_t)integers[1]);
    return NULL;
  default:
    return "model.mlir:9: index out of range";
  }
}

typedef struct Program {
  Builder *builder;
  View *input, *output;
} Program;

static Program start_program(int world, int64_t count) {
  Builder *builder = builder_create(world);
  View *input = builder_argument(builder, DISTRT_F32, LIST(count), ALL_RANKS);
  return (Program){builder, input, builder_result(builder, DISTRT_F32, LIST(count), ALL_RANKS)};
}

static void act(Program program, int rank, Act what, int64_t argument) {
  builder_compute(program.builder, rank, program.output, LIST(what, argument));
}

static Job *bound_job(Program program, double timeout_seconds) {
  Job *job = job_create(program.builder, timeout_seconds);
  job_bind_arguments(job, 0);
  job_bind_results(job);
  return job;
}

static void expect_sums(const Job *job, int result, int64_t count) {
  List ranks = ranks_below(job->end_rank);
  for (int64_t i = 0; i < count; i++) {
    double sum = job_reduced(job, &ranks, DISTRT_REDUCE_SUM, 0, i);
    EACH_RANK(job, rank) {
      job_expect(job, rank, result, i, sum);
    }
  }
}

// Rank `_i` computes until the others are past the transfer that it launched before.
START_TEST(a_transfer_completes_while_one_of_its_ranks_computes) {
  Program program = start_program(3, 100000);
  for (int rank = 0; rank < 3; rank++) {
    builder_allreduce(program.builder, rank, program.input, program.output);
    if (rank != _i)
      builder_wait(program.builder, rank);
    act(program, rank, rank == _i ? AWAIT_CUES : GIVE_CUE, 2);
  }
  Job *job = job_create(program.builder, 0);
  job_call(job, 0);
  expect_sums(job, 0, 100000);
  job_destroy(job);
}
END_TEST

// Every rank overwrites both of a transfer's buffers as soon as its own wait is over, while a
// different rank is late each time.
START_TEST(late_ranks_never_see_a_reused_buffer) {
  enum { WORLD = 4, COUNT = 30000, LAYERS = 12 };
  Builder *builder = builder_create(WORLD);
  View *input = builder_argument(builder, DISTRT_F32, LIST(COUNT), ALL_RANKS);
  View *sent = builder_temporary(builder, DISTRT_F32, LIST(COUNT));
  View *received = builder_temporary(builder, DISTRT_F32, LIST(COUNT));
  for (int layer = 0; layer < LAYERS; layer++) {
    View *output = builder_result(builder, DISTRT_F32, LIST(COUNT), ALL_RANKS);
    for (int rank = 0; rank < WORLD; rank++) {
      int turn = (rank + layer) % WORLD;
      builder_compute(builder, rank, sent, LIST(SLEEP_US, turn == 0 ? 2000 : 0));
      builder_compute(builder, rank, received, LIST(SCRIBBLE_BYTES, 4 * COUNT));
      ROUTE(builder, builder_copy(builder, rank), .read = input, .write = sent);
      builder_allreduce(builder, rank, sent, received);
      builder_compute(builder, rank, sent, LIST(SLEEP_US, turn == 1 ? 4000 : 0));
      builder_wait(builder, rank);
      builder_compute(builder, rank, sent, LIST(SCRIBBLE_BYTES, 4 * COUNT));
      ROUTE(builder, builder_copy(builder, rank), .read = received, .write = output);
    }
  }
  Job *job = job_create(builder, 0);
  job_call(job, 0);
  for (int layer = 0; layer < LAYERS; layer++)
    expect_sums(job, layer, COUNT);
  job_destroy(job);
}
END_TEST

START_TEST(a_timeout_names_the_late_rank_the_op_and_the_line) {
  Program program = start_program(2, 10);
  for (int rank = 0; rank < 2; rank++) {
    act(program, rank, SLEEP_US, rank == _i ? 1000000 : 0);
    builder_allreduce(program.builder, rank, program.input, program.output);
  }
  Job *job = bound_job(program, 0.05);
  expect_error(distrt_session_run(job->session), DISTRT_TIMED_OUT,
               _i ? "rank 0 waited 0.05 s for rank 1 in dist.allreduce (test.mlir:1); raise"
                  : "rank 1 waited 0.05 s for rank 0 in dist.allreduce (test.mlir:1); raise");
  expect_error(distrt_session_run(job->session), DISTRT_FAILED, "destroy it");
  job_destroy(job);
}
END_TEST

// Both ranks receive before they send.
static Program deadlocked_program(void) {
  Program program = start_program(2, 10);
  for (int rank = 0; rank < 2; rank++) {
    act(program, rank, GIVE_CUE, 0);
    ROUTE(program.builder, builder_exchange(program.builder, rank, 1), .write = program.output,
          .from = LIST(1 - rank));
    ROUTE(program.builder, builder_exchange(program.builder, rank, 1), .read = program.input,
          .to = LIST(1 - rank));
  }
  return program;
}

START_TEST(a_deadlock_times_out_at_the_transfer_that_is_stuck) {
  Job *job = bound_job(deadlocked_program(), 0.02);
  expect_error(distrt_session_run(job->session), DISTRT_TIMED_OUT, "dist.exchange (test.mlir:1)");
  job_destroy(job);
}
END_TEST

static void *cancel_on_cue(void *session) {
  await_cues(2);
  distrt_session_cancel(session);
  return NULL;
}

START_TEST(another_thread_can_cancel_a_run) {
  Job *job = bound_job(deadlocked_program(), 1e6);
  pthread_t thread;
  ck_assert_int_eq(pthread_create(&thread, NULL, cancel_on_cue, job->session), 0);
  expect_error(distrt_session_run(job->session), DISTRT_CANCELLED, "cancelled");
  pthread_join(thread, NULL);
  expect_error(distrt_session_run(job->session), DISTRT_CANCELLED, "cancelled");
  job_destroy(job);
}
END_TEST

// With this timeout the test would never end if the others waited it out.
START_TEST(one_failure_ends_every_rank) {
  Program program = start_program(4, 10);
  for (int rank = 0; rank < 4; rank++) {
    act(program, rank, SLEEP_US, rank == _i ? 5000 : 0);
    act(program, rank, rank == _i ? FAIL : GIVE_CUE, 0);
    builder_allreduce(program.builder, rank, program.input, program.output);
  }
  Job *job = bound_job(program, 1e6);
  char expected[] = "model.mlir:9: index out of range (on rank 0)";
  expected[sizeof expected - 3] = (char)('0' + _i);
  expect_error(distrt_session_run(job->session), DISTRT_FAILED, expected);
  job_destroy(job);
}
END_TEST

// Rank 2 takes rank 0's value only after rank 1 has got it and passed it on.
START_TEST(receivers_of_one_send_may_depend_on_each_other) {
  Program program = start_program(3, 10);
  Builder *builder = program.builder;
  View *second = builder_result(builder, DISTRT_F32, LIST(10), LIST(2));
  ROUTE(builder, builder_exchange(builder, 0, 1), .read = program.input, .to = LIST(1, 2));
  ROUTE(builder, builder_exchange(builder, 1, 1), .write = program.output, .from = LIST(0));
  ROUTE(builder, builder_exchange(builder, 1, 1), .read = program.output, .to = LIST(2));
  ROUTE(builder, builder_exchange(builder, 2, 1), .write = program.output, .from = LIST(1));
  ROUTE(builder, builder_exchange(builder, 2, 1), .write = second, .from = LIST(0));
  Job *job = job_create(builder, 60);
  job_call(job, 0);
  for (int i = 0; i < 20; i++)
    job_expect(job, 2, i % 2, i / 2, job_input(job, 0, 0, i / 2));
  job_destroy(job);
}
END_TEST

START_TEST(sixty_four_ranks_reduce_and_exchange_again_and_again) {
  enum { WORLD = 64, COUNT = 1024, SHARE = COUNT / WORLD };
  Program program = start_program(WORLD, COUNT);
  Builder *builder = program.builder;
  View *turned = builder_result(builder, DISTRT_F32, LIST(COUNT), ALL_RANKS);
  for (int rank = 0; rank < WORLD; rank++) {
    builder_allreduce(builder, rank, program.input, program.output);
    Instruction *exchange = builder_exchange(builder, rank, 1);
    for (int64_t peer = 0; peer < WORLD; peer++) {
      View *out = builder_view(builder, program.input, peer * SHARE, LIST(SHARE), (List){0});
      View *in = builder_view(builder, turned, peer * SHARE, LIST(SHARE), (List){0});
      if (peer == rank) {
        ROUTE(builder, exchange, .read = out, .write = in);
        continue;
      }
      ROUTE(builder, exchange, .read = out, .to = LIST(peer));
      ROUTE(builder, exchange, .write = in, .from = LIST(peer));
    }
  }
  Job *job = bound_job(program, 0);
  for (int run = 0; run < 30; run++)
    expect_ok(distrt_session_run(job->session));
  job_fetch(job);
  expect_sums(job, 0, COUNT);
  EACH_RANK(job, rank) {
    for (int i = 0; i < COUNT; i++)
      job_expect(job, rank, 1, i, job_input(job, i / SHARE, 0, rank * SHARE + i % SHARE));
  }
  job_destroy(job);
}
END_TEST

// Large enough for streaming stores, and with sums that depend on the order of their terms.
START_TEST(replicas_hold_the_same_bits) {
  enum { WORLD = 3, COUNT = 1500001 };
  Program program = start_program(WORLD, COUNT);
  for (int rank = 0; rank < WORLD; rank++)
    builder_allreduce(program.builder, rank, program.input, program.output);
  Job *job = bound_job(program, 0);
  float *inputs[WORLD];
  for (int rank = 0; rank < WORLD; rank++) {
    inputs[rank] = job->arguments[rank][0].buffer;
    for (int i = 0; i < COUNT; i++)
      inputs[rank][i] += 1.0F / (float)(i % 1000 + rank + 3);
  }
  expect_ok(distrt_session_run(job->session));
  job_fetch(job);
  for (int rank = 0; rank < WORLD; rank++)
    for (int i = 0; i < COUNT; i++)
      job_expect(job, rank, 0, i, inputs[0][i] + inputs[1][i] + inputs[2][i]);
  job_destroy(job);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("local");
  TCase *cases = tcase_create("local");
  tcase_add_loop_test(cases, a_transfer_completes_while_one_of_its_ranks_computes, 0, 3);
  tcase_add_test(cases, late_ranks_never_see_a_reused_buffer);
  tcase_add_loop_test(cases, a_timeout_names_the_late_rank_the_op_and_the_line, 0, 2);
  tcase_add_test(cases, a_deadlock_times_out_at_the_transfer_that_is_stuck);
  tcase_add_test(cases, another_thread_can_cancel_a_run);
  tcase_add_loop_test(cases, one_failure_ends_every_rank, 0, 4);
  tcase_add_test(cases, receivers_of_one_send_may_depend_on_each_other);
  tcase_add_test(cases, sixty_four_ranks_reduce_and_exchange_again_and_again);
  tcase_add_test(cases, replicas_hold_the_same_bits);
  suite_add_tcase(suite, cases);
  return suite;
}
