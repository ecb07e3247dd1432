// The suite's cases about whole calls: dynamic shapes, updates, order, reports and host messages.
#include "test/unit/runtime/backend_suite.h"

#include "test/unit/suite.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

void add_for_worlds(TCase *cases, const TTest *test) {
  const char *text = getenv("DISTRT_TEST_WORLD");
  int world = text ? (int)strtol(text, NULL, 10) : 0;
  tcase_add_loop_test(cases, test, world ? world : 2, world ? world + 1 : 5);
}

// Only rank 0 holds the argument, so the others must be told its length.
static Builder *build_dynamic_broadcast(int world) {
  Builder *builder = builder_create(world);
  int64_t length = builder_dim(builder);
  List shape = LIST(2, length);
  View *input = builder_argument(builder, DISTRT_F32, shape, LIST(0));
  View *spread = builder_temporary(builder, DISTRT_F32, shape);
  View *output = builder_result(builder, DISTRT_F32, LIST(length, 2), ALL_RANKS);
  for (int rank = 0; rank < world; rank++) {
    builder_part(builder,
                 COLLECTIVE(builder, rank, .kind = DISTRT_BROADCAST, .group = ranks_below(world),
                            .rounds = SIZE(builder, CEIL_DIV, length, 400)),
                 rank == 0 ? input : NULL, spread, NO_TILES, NO_TILES);
    Instruction *ring = builder_exchange(builder, rank, 1);
    ROUTE(builder, ring, .read = spread, .to = LIST((rank + 1) % world));
    ROUTE(builder, ring, .write = builder_view(builder, output, 0, shape, LIST(1, 2)),
          .from = LIST((rank + world - 1) % world));
  }
  return builder;
}

START_TEST(one_program_takes_many_lengths) {
  Job *job = job_create(build_dynamic_broadcast(_i), PATIENCE_SECONDS);
  const int64_t lengths[] = {5, 5, 0, 9000, 1, 1000};
  int64_t most_bytes = 0;
  for (size_t call = 0; call < sizeof lengths / sizeof *lengths; call++) {
    int64_t length = lengths[call], whole[2];
    job_call(job, length);
    expect_ok(distrt_session_result_shape(job->session, DISTRT_WHOLE, 0, whole));
    ck_assert(whole[0] == length && whole[1] == 2);
    EACH_RANK(job, rank) {
      for (int64_t i = 0; i < 2 * length; i++)
        job_expect(job, rank, 0, i, job_input(job, 0, 0, i % 2 * length + i / 2));
    }
    int64_t held = distrt_session_stats(job->session, job->first_rank)->arena_bytes;
    ck_assert_int_ge(held, most_bytes > 8 * length ? most_bytes : 8 * length);
    most_bytes = held;
  }
  job_destroy(job);
}
END_TEST

START_TEST(bad_sizes_are_an_error_on_every_rank_and_do_no_harm) {
  Builder *builder = builder_create(_i);
  int64_t length = builder_dim(builder);
  builder_require(builder, SIZE(builder, LESS, length, 100), "the prompt is too long");
  View *input = builder_argument(builder, DISTRT_I32, LIST(length), ALL_RANKS);
  View *output = builder_result(builder, DISTRT_I32, LIST(length), ALL_RANKS);
  for (int rank = 0; rank < _i; rank++)
    builder_allreduce(builder, rank, input, output);
  Job *job = job_create(builder, PATIENCE_SECONDS);
  if (job->first_rank == 0)
    job_bind_argument(job, 0, 0, 4);
  expect_error(distrt_session_run(job->session), DISTRT_INVALID_ARGUMENT,
               "rank 1 has no buffer bound for argument 0");
  EACH_RANK(job, rank) {
    job_bind_argument(job, rank, 0, rank == 1 ? 5 : 4);
  }
  expect_error(distrt_session_run(job->session), DISTRT_INVALID_ARGUMENT,
               "dim 0 of argument 0 is 4 on rank 0, but dim 0 of argument 0 is 5 on rank 1");
  job_bind_arguments(job, 100);
  expect_error(distrt_session_run(job->session), DISTRT_INVALID_ARGUMENT,
               "test.mlir:7: the prompt is too long (dim 0 of argument 0 is 100 on rank 0)");
  job_call(job, 99);
  List ranks = ranks_below(_i);
  job_expect(job, job->first_rank, 0, 98, job_reduced(job, &ranks, DISTRT_REDUCE_SUM, 0, 98));
  job_destroy(job);
}
END_TEST

// Each step replaces the state by its sum over the ranks.
START_TEST(updates_step_in_place) {
  enum { COUNT = 500, STEPS = 5 };
  Builder *builder = builder_create(_i);
  View *state = builder_argument(builder, DISTRT_I64, LIST(COUNT), ALL_RANKS);
  View *next = builder_result(builder, DISTRT_I64, LIST(COUNT), ALL_RANKS);
  builder->program.results[0]->updates = 1;
  for (int rank = 0; rank < _i; rank++)
    builder_allreduce(builder, rank, state, next);
  Job *job = job_create(builder, PATIENCE_SECONDS);
  job_bind_arguments(job, 0);
  EACH_RANK(job, rank) {
    expect_ok(distrt_session_bind_result(job->session, rank, 0, job->arguments[rank][0].buffer,
                                         COUNT * sizeof(int64_t)));
  }
  for (int step = 0; step < STEPS; step++)
    expect_ok(distrt_session_run(job->session));
  List ranks = ranks_below(_i);
  EACH_RANK(job, rank) {
    int64_t got[COUNT];
    expect_ok(distrt_buffer_read(job->session, job->arguments[rank][0].buffer, sizeof got, got));
    for (int i = 0; i < COUNT; i++)
      ck_assert_int_eq(got[i], (int64_t)job_reduced(job, &ranks, DISTRT_REDUCE_SUM, 0, i) * _i *
                                   _i * _i * _i);
  }
  job_destroy(job);
}
END_TEST

// Any access to this memory is a fault, on the host and on a device.
START_TEST(a_copy_onto_itself_touches_nothing) {
  enum { ROWS = 4096, COLUMNS = 2048, BYTES = ROWS * COLUMNS * 4 };
  Builder *builder = builder_create(_i);
  View *cache = builder_argument(builder, DISTRT_F32, LIST(ROWS, COLUMNS), ALL_RANKS);
  View *next = builder_result(builder, DISTRT_F32, LIST(ROWS, COLUMNS), ALL_RANKS);
  builder->program.results[0]->updates = 1;
  for (int rank = 0; rank < _i; rank++)
    ROUTE(builder, builder_copy(builder, rank), .read = cache, .write = next);
  Job *job = job_create(builder, PATIENCE_SECONDS);
  char *memory = mmap(NULL, (size_t)_i * BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  ck_assert_ptr_ne(memory, MAP_FAILED);
  EACH_RANK(job, rank) {
    char *own = memory + (size_t)rank * BYTES;
    expect_ok(distrt_session_bind_argument(job->session, rank, 0, own, DISTRT_F32, 2,
                                           (int64_t[]){ROWS, COLUMNS}));
    expect_ok(distrt_session_bind_result(job->session, rank, 0, own, BYTES));
  }
  expect_ok(distrt_session_run(job->session));
  job_destroy(job);
  munmap(memory, (size_t)_i * BYTES);
}
END_TEST

// Two buffers serve six transfers in turn, each launched before the one before it is unpacked.
START_TEST(buffers_are_reused_while_other_transfers_fly) {
  enum { COUNT = 20000, LAYERS = 6 };
  Builder *builder = builder_create(_i);
  View *inputs[LAYERS], *outputs[LAYERS], *buffers[2];
  for (int layer = 0; layer < LAYERS; layer++) {
    inputs[layer] = builder_argument(builder, DISTRT_F32, LIST(COUNT), ALL_RANKS);
    outputs[layer] = builder_result(builder, DISTRT_F32, LIST(COUNT), ALL_RANKS);
  }
  for (int b = 0; b < 2; b++)
    buffers[b] = builder_temporary(builder, DISTRT_F32, LIST(COUNT));
  for (int rank = 0; rank < _i; rank++) {
    builder_allreduce(builder, rank, inputs[0], buffers[0]);
    for (int layer = 0; layer < LAYERS; layer++) {
      builder_wait(builder, rank);
      if (layer + 1 < LAYERS)
        builder_allreduce(builder, rank, inputs[layer + 1], buffers[(layer + 1) % 2]);
      ROUTE(builder, builder_copy(builder, rank), .read = buffers[layer % 2],
            .write = outputs[layer]);
    }
  }
  Job *job = job_create(builder, PATIENCE_SECONDS);
  List ranks = ranks_below(_i);
  for (int call = 0; call < 2; call++) {
    job_call(job, 0);
    EACH_RANK(job, rank) {
      for (int layer = 0; layer < LAYERS; layer++)
        for (int64_t i = 0; i < COUNT; i++)
          job_expect(job, rank, layer, i, job_reduced(job, &ranks, DISTRT_REDUCE_SUM, layer, i));
      ck_assert_int_eq(distrt_session_stats(job->session, rank)->ops[0].count, LAYERS);
    }
  }
  job_destroy(job);
}
END_TEST

START_TEST(the_trace_has_each_instruction) {
  Job *job = job_create(build_dynamic_broadcast(_i), PATIENCE_SECONDS);
  job_call(job, 10);
  EACH_RANK(job, rank) {
    const DistrtEvent *ring = distrt_session_event(job->session, rank, 1);
    const DistrtEvent *wait = distrt_session_event(job->session, rank, 2);
    ck_assert_ptr_null(distrt_session_event(job->session, rank, 3));
    ck_assert(ring->kind == DISTRT_EVENT_TRANSFER && wait->kind == DISTRT_EVENT_WAIT);
    ck_assert_str_eq(ring->name, "dist.exchange");
    ck_assert_str_eq(wait->location, "test.mlir:1");
    ck_assert(ring->sent_bytes == 80 && ring->received_bytes == 80 && wait->sent_bytes == 0);
    ck_assert_int_eq(ring->peer_count, _i == 2 ? 1 : 2);
    for (int p = 0; p < ring->peer_count; p++)
      ck_assert((ring->peers[p] + 1) % _i == rank || (rank + 1) % _i == ring->peers[p]);
    ck_assert(ring->start_ns <= wait->start_ns && ring->end_ns <= wait->end_ns);
    // A host sees the end only by waiting. A GPU that has nothing to overlap goes on after it.
    const char *backend = getenv("DISTRT_TEST_BACKEND");
    if (backend && strcmp(backend, "nccl") == 0)
      ck_assert(ring->start_ns < ring->end_ns && ring->end_ns <= wait->start_ns);
    else
      ck_assert(wait->start_ns <= ring->end_ns);
  }
  job_destroy(job);
}
END_TEST

START_TEST(host_messages_reach_other_processes) {
  Job *job = job_create(builder_create(_i), PATIENCE_SECONDS);
  int mine[JOB_MAX_RANKS], all[JOB_MAX_RANKS], word = job->first_rank;
  EACH_RANK(job, rank) {
    mine[rank - job->first_rank] = 100 + rank;
  }
  expect_ok(distrt_session_allgather(job->session, mine, sizeof *mine, all));
  for (int rank = 0; rank < _i; rank++)
    ck_assert_int_eq(all[rank], 100 + rank);
  if (job->first_rank > 0)
    expect_ok(distrt_session_send(job->session, 0, &word, sizeof word));
  for (int rank = job->end_rank; rank < _i && job->first_rank == 0; rank++) {
    expect_ok(distrt_session_receive(job->session, rank, sizeof word, &word));
    ck_assert_int_eq(word, rank);
  }
  expect_error(distrt_session_send(job->session, job->first_rank, &word, sizeof word),
               DISTRT_INVALID_ARGUMENT, "not a rank of another process");
  expect_ok(distrt_session_run(job->session));
  job_destroy(job);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("backend");
  TCase *cases = tcase_create("calls");
  add_for_worlds(cases, one_program_takes_many_lengths);
  add_for_worlds(cases, bad_sizes_are_an_error_on_every_rank_and_do_no_harm);
  add_for_worlds(cases, updates_step_in_place);
  add_for_worlds(cases, a_copy_onto_itself_touches_nothing);
  add_for_worlds(cases, buffers_are_reused_while_other_transfers_fly);
  add_for_worlds(cases, the_trace_has_each_instruction);
  add_for_worlds(cases, host_messages_reach_other_processes);
  suite_add_tcase(suite, collective_cases());
  suite_add_tcase(suite, exchange_cases());
  suite_add_tcase(suite, cases);
  return suite;
}
