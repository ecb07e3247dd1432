// The mpi back end inside a program that starts MPI itself, on three ranks. DISTRT_TEST_THREADS is
// "serialized" or "single".
#include "runtime/core/backend.h"
#include "runtime/format/sizes.h"
#include "test/unit/runtime/builder.h"
#include "test/unit/suite.h"

#include <dlfcn.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { WORLD = 3, COUNT = 4, PATIENCE_SECONDS = 60 };

static int world_rank(void) {
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

typedef struct Sum {
  DistrtProgram *program;
  DistrtSession *session;
  float terms[COUNT], total[COUNT];
} Sum;

static void sum_create(Sum *sum, MPI_Comm comm, double timeout_seconds) {
  int size;
  MPI_Comm_size(comm, &size);
  Builder *builder = builder_create(size);
  View *input = builder_argument(builder, DISTRT_F32, LIST(COUNT), ALL_RANKS);
  View *output = builder_result(builder, DISTRT_F32, LIST(COUNT), ALL_RANKS);
  for (int rank = 0; rank < size; rank++)
    builder_allreduce(builder, rank, input, output);
  *sum = (Sum){.program = builder_load(builder), .terms = {1, (float)world_rank()}};
  DistrtOptions options = {.size = sizeof options,
                           .backend = "mpi",
                           .mpi_comm = (const void *)&comm,
                           .timeout_seconds = timeout_seconds};
  expect_ok(distrt_session_create(sum->program, &options, &sum->session));
  int rank = distrt_session_first_rank(sum->session);
  expect_ok(distrt_session_bind_argument(sum->session, rank, 0, sum->terms, DISTRT_F32, 1,
                                         (int64_t[]){COUNT}));
  expect_ok(distrt_session_bind_result(sum->session, rank, 0, sum->total, sizeof sum->total));
}

static void sum_destroy(Sum *sum) {
  distrt_session_destroy(sum->session);
  distrt_program_destroy(sum->program);
}

START_TEST(the_callers_communicator_sets_the_world_and_keeps_its_messages) {
  int rank = world_rank(), stray;
  MPI_Comm comm;
  MPI_Request request;
  MPI_Comm_split(MPI_COMM_WORLD, rank == 0, -rank, &comm);
  MPI_Irecv(&stray, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &request);
  Sum sum;
  sum_create(&sum, comm, PATIENCE_SECONDS);
  ck_assert_int_eq(distrt_session_first_rank(sum.session), rank == 1);
  expect_ok(distrt_session_run(sum.session));
  ck_assert_float_eq(sum.total[0], rank ? 2 : 1);
  ck_assert_float_eq(sum.total[1], rank ? 3 : 0);
  sum_destroy(&sum);
  int intercepted;
  MPI_Test(&request, &intercepted, MPI_STATUS_IGNORE);
  ck_assert(!intercepted);
  MPI_Cancel(&request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Comm_free(&comm);
}

START_TEST(a_late_rank_is_named_and_mpi_stays_usable) {
  int rank = world_rank();
  Sum sum;
  MPI_Barrier(MPI_COMM_WORLD);
  sum_create(&sum, MPI_COMM_WORLD, rank == 0 ? 2 : PATIENCE_SECONDS);
  DistrtStatus late = rank < 2 ? distrt_session_run(sum.session) : NULL;
  MPI_Barrier(MPI_COMM_WORLD);
  sum_destroy(&sum);
  sum_create(&sum, MPI_COMM_WORLD, PATIENCE_SECONDS);
  expect_ok(distrt_session_run(sum.session));
  ck_assert_float_eq(sum.total[0], WORLD);
  sum_destroy(&sum);
  if (rank == 0)
    expect_error(late, DISTRT_TIMED_OUT,
                 "rank 0 waited 2 s for rank 2 in dist.allreduce (test.mlir:0)");
  if (rank == 1)
    expect_error(
        late, DISTRT_FAILED,
        "rank 1 was waiting for rank 2 in dist.allreduce (test.mlir:0) when rank 0 failed");
}

START_TEST(a_cancelled_rank_ends_the_others_waits) {
  Sum sum;
  sum_create(&sum, MPI_COMM_WORLD, PATIENCE_SECONDS);
  if (world_rank() == 1)
    distrt_session_cancel(sum.session);
  else
    expect_error(distrt_session_run(sum.session), DISTRT_FAILED,
                 "rank 1 failed: the run was cancelled");
  sum_destroy(&sum);
}

enum { LONG_COUNT = 1 << 20 };

// A chain of many pieces from rank 0, then compute, and only then the wait.
static Builder *build_broadcast(void) {
  Builder *builder = builder_create(WORLD);
  View *data = builder_temporary(builder, DISTRT_I32, LIST(LONG_COUNT));
  for (int rank = 0; rank < WORLD; rank++) {
    Instruction *chain =
        COLLECTIVE(builder, rank, .kind = DISTRT_BROADCAST, .group = ranks_below(WORLD));
    builder_part(builder, chain, rank ? NULL : data, data, (List){0}, (List){0});
    builder_compute(builder, rank, data, LIST(1));
    builder_wait(builder, rank);
  }
  return builder;
}

// Stands for compute that lasts until the data is there. With no second thread the executor polls
// between instructions, and otherwise nothing calls into the back end.
static void compute_until_it_arrives(const DistrtBackend *backend, void *state, DistrtRank *rank,
                                     const volatile int32_t *last) {
  int level;
  MPI_Query_thread(&level);
  for (time_t start = time(NULL); *last != LONG_COUNT && time(NULL) - start < PATIENCE_SECONDS;) {
    nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    if (level < MPI_THREAD_SERIALIZED)
      expect_ok(backend->progress(state, rank));
  }
  ck_assert_int_eq(*last, LONG_COUNT);
}

START_TEST(a_transfer_completes_during_compute) {
  void *module = dlopen(MPI_MODULE, RTLD_NOW);
  const DistrtBackend *backend = module ? dlsym(module, "distrt_backend") : NULL;
  int32_t *data = calloc(LONG_COUNT, sizeof *data);
  if (!backend || !data)
    abort();
  Builder *builder = build_broadcast();
  DistrtWatch watch = {.timeout_ns = PATIENCE_SECONDS * 1000000000LL};
  DistrtBackendSetup setup = {&builder->program, &(DistrtOptions){0}, .watch = &watch};
  DistrtPlacement place;
  void *state;
  expect_ok(backend->create(&setup, &place, &state));
  DistrtRank rank = {.buffers = (char *[]){(char *)data}};
  expect_ok(distrt_code_decode(&builder->program, &builder->ranks[place.first_rank],
                               place.first_rank, &rank.code));
  int64_t sizes[64];
  ck_assert_uint_le(builder->program.n_expressions, 64);
  expect_ok(distrt_sizes_evaluate(&builder->program, NULL, sizes));
  expect_ok(distrt_code_resolve(&rank.code, sizes));
  expect_ok(backend->prepare(state, &rank));
  data[LONG_COUNT - 1] = place.first_rank == 0 ? LONG_COUNT : 0;
  expect_ok(backend->launch(state, &rank, rank.code.transfers[0]));
  compute_until_it_arrives(backend, state, &rank, &data[LONG_COUNT - 1]);
  expect_ok(backend->wait(state, &rank, rank.code.transfers[0]));
  backend->destroy(state);
  distrt_code_destroy(&rank.code);
  distrt_program_destroy(builder_load(builder));
  free(data);
}

static void start_mpi(void) {
  const char *threads = getenv("DISTRT_TEST_THREADS");
  int provided;
  MPI_Init_thread(NULL, NULL,
                  threads && !strcmp(threads, "single") ? MPI_THREAD_SINGLE : MPI_THREAD_SERIALIZED,
                  &provided);
}

static void end_mpi(void) {
  MPI_Finalize();
}

Suite *test_suite(void) {
  TCase *tests = tcase_create("mpi");
  tcase_add_unchecked_fixture(tests, start_mpi, end_mpi);
  tcase_add_test(tests, the_callers_communicator_sets_the_world_and_keeps_its_messages);
  tcase_add_test(tests, a_transfer_completes_during_compute);
  tcase_add_test(tests, a_late_rank_is_named_and_mpi_stays_usable);
  tcase_add_test(tests, a_cancelled_rank_ends_the_others_waits);
  Suite *suite = suite_create("mpi");
  suite_add_tcase(suite, tests);
  return suite;
}
