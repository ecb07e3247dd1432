// What a caller sees of programs and sessions, and of its own mistakes.
#include "test/unit/runtime/job.h"
#include "test/unit/runtime/sample.h"
#include "test/unit/suite.h"

#include <math.h>
#include <stdlib.h>

START_TEST(a_program_describes_its_tensors) {
  Builder *builder = builder_create(3);
  builder_argument(builder, DISTRT_BF16, LIST(2, builder_dim(builder)), LIST(0, 2));
  builder_result(builder, DISTRT_I1, (List){0}, LIST(1));
  Distrt__Pb__Tensor *source = builder->program.arguments[0];
  source->name = "weight";
  source->shape[0] = 5;
  source->reduce = DISTRT__PB__REDUCE__SUM;
  source->terms = source->divisor = 2;
  source->pieces[1]->offsets[0] = 3;
  source->pieces[1]->term = 1;
  DistrtProgram *program = builder_load(builder);
  ck_assert(distrt_program_world_size(program) == 3 && distrt_program_is_dynamic(program));
  const DistrtTensor *weight = distrt_program_argument(program, 0);
  ck_assert_str_eq(weight->name, "weight");
  ck_assert(weight->type == DISTRT_BF16 && weight->dim_count == 2 && weight->updates == -1);
  ck_assert(weight->shape[0] == 5 && weight->shape[1] == DISTRT_DYNAMIC);
  ck_assert(weight->reduce == DISTRT_REDUCE_SUM && weight->terms == 2 && weight->divisor == 2);
  const DistrtPiece *piece = distrt_tensor_piece(weight, 2);
  ck_assert(piece->offsets[0] == 3 && piece->shape[0] == 2 && piece->term == 1);
  ck_assert(!distrt_tensor_piece(weight, 1) && !distrt_tensor_piece(weight, 3));
  ck_assert(distrt_program_result(program, 0)->terms == 1);
  ck_assert(!distrt_program_argument(program, 1) && !distrt_program_result(program, -1));
  distrt_program_destroy(program);
}
END_TEST

START_TEST(bad_options_are_named) {
  DistrtProgram *program = builder_load(sample_program(false));
  DistrtSession *session = NULL;
  struct {
    DistrtOptions known;
    int64_t from_the_future;
  } options = {{0}, 1};
  expect_error(distrt_session_create(program, &options.known, &session), DISTRT_INVALID_ARGUMENT,
               "set it to sizeof(DistrtOptions)");
  options.known.size = sizeof options;
  expect_error(distrt_session_create(program, &options.known, &session), DISTRT_INVALID_ARGUMENT,
               "an option is set that libdistrt");
  options.from_the_future = 0;
  options.known.backend = "gloo";
  expect_error(distrt_session_create(program, &options.known, &session), DISTRT_INVALID_ARGUMENT,
               "no back end \"gloo\"; choose local, mpi, nccl or transport");
  // This program has the runtime linked into it, with no modules beside it.
  options.known.backend = "nccl";
  expect_error(distrt_session_create(program, &options.known, &session), DISTRT_UNAVAILABLE,
               "the nccl back end is not installed");
  options.known.backend = NULL;
  options.known.timeout_seconds = NAN;
  expect_error(distrt_session_create(program, &options.known, &session), DISTRT_INVALID_ARGUMENT,
               "must be positive");
  options.known.timeout_seconds = INFINITY;
  expect_ok(distrt_session_create(program, &options.known, &session));
  ck_assert(!distrt_session_event(session, 0, 0) && !distrt_session_stats(session, 3));
  distrt_session_destroy(session);
  distrt_program_destroy(program);
}
END_TEST

START_TEST(kernels_for_another_target_are_refused) {
  Builder *builder = builder_create(1);
  builder_compute(builder, 0, builder_temporary(builder, DISTRT_I8, LIST(1)), LIST(1));
  builder->program.target = DISTRT__PB__TARGET__CUDA;
  DistrtProgram *program = builder_load(builder);
  expect_error(sample_run(program, 0), DISTRT_INVALID_ARGUMENT, "compile it with --target cpu");
  distrt_program_destroy(program);
}
END_TEST

static void expect_refusal(DistrtStatus status, const char *text) {
  expect_error(status, DISTRT_INVALID_ARGUMENT, text);
}

START_TEST(bad_arguments_are_named) {
  Builder *builder = sample_program(true);
  builder->program.arguments[0]->name = "x";
  builder_argument(builder, DISTRT_I8, LIST(0), LIST(1));
  Job *job = job_create(builder, 0);
  DistrtSession *session = job->session;
  int64_t shape[] = {4, 6}, huge[] = {4, INT64_MAX};
  expect_refusal(distrt_session_result_shape(session, 0, 0, shape), "call distrt_session_prepare");
  job_call(job, 6);
  char *data = job->arguments[0][0].buffer;
  expect_refusal(distrt_session_bind_argument(session, 3, 0, data, DISTRT_F32, 2, shape),
                 "does not run rank 3");
  expect_refusal(distrt_session_bind_argument(session, 0, 2, data, DISTRT_F32, 2, shape),
                 "there is no argument 2; the program has 2");
  expect_refusal(distrt_session_bind_argument(session, 0, 1, data, DISTRT_F32, 2, shape),
                 "rank 0 holds no piece of argument 1");
  expect_refusal(distrt_session_bind_argument(session, 0, 0, data, DISTRT_F64, 2, shape),
                 "argument 0 (\"x\") must be tensor<4x?xf32>, not tensor<4x6xf64>");
  expect_refusal(distrt_session_bind_argument(session, 0, 0, data, DISTRT_F32, 1, shape),
                 "not tensor<4xf32>");
  expect_refusal(distrt_session_bind_argument(session, 0, 0, data, DISTRT_F32, 2, huge),
                 "over the limit");
  expect_refusal(distrt_session_bind_argument(session, 0, 0, data + 1, DISTRT_F32, 2, shape),
                 "not aligned to 4 bytes");
  expect_refusal(distrt_session_bind_argument(session, 0, 0, NULL, DISTRT_F32, 2, shape),
                 "is at NULL");
  expect_refusal(distrt_session_run(session), "rank 0 has no buffer bound for argument 0");
  job_call(job, 6);
  job_destroy(job);
}
END_TEST

START_TEST(bad_result_buffers_are_named) {
  Job *job = job_create(sample_program(true), 0);
  DistrtSession *session = job->session;
  job_bind_arguments(job, 6);
  expect_refusal(distrt_session_run(session), "rank 0 has no buffer bound for result 0");
  job_bind_results(job);
  job_bind_arguments(job, 7);
  expect_refusal(distrt_session_run(session), "result 0 takes 336 bytes, but its buffer has 288");
  job_bind_results(job);
  expect_ok(distrt_session_bind_result(session, 1, 1, job->arguments[1][0].buffer, 112));
  expect_refusal(distrt_session_run(session), "rank 1's buffers for");
  expect_ok(distrt_session_bind_result(session, 1, 1, (char *)job->results[1][0].buffer + 8, 112));
  expect_refusal(distrt_session_run(session), "result 0 and result 1 overlap");
  job_call(job, 7);
  job_destroy(job);
}
END_TEST

START_TEST(ranks_share_no_memory_that_a_result_uses) {
  Builder *builder = builder_create(2);
  builder_argument(builder, DISTRT_I8, LIST(4), LIST(0, 1));
  builder_result(builder, DISTRT_I8, LIST(4), LIST(0, 1));
  builder->program.results[0]->updates = 1;
  DistrtProgram *program = builder_load(builder);
  DistrtSession *session;
  expect_ok(distrt_session_create(program, NULL, &session));
  // Every placement of the four buffers, each at one of these offsets.
  static const int offsets[] = {0, 3, 4, 8, 12};
  char memory[16];
  for (int choice = 0; choice < 5 * 5 * 5 * 5; choice++) {
    int argument[] = {offsets[choice % 5], offsets[choice / 5 % 5]};
    int result[] = {offsets[choice / 25 % 5], offsets[choice / 125]};
    bool clash = abs(result[0] - result[1]) < 4;
    for (int rank = 0; rank < 2; rank++) {
      expect_ok(distrt_session_bind_argument(session, rank, 0, memory + argument[rank], DISTRT_I8,
                                             1, (int64_t[]){4}));
      expect_ok(distrt_session_bind_result(session, rank, 0, memory + result[rank], 4));
      clash |= abs(result[rank] - argument[!rank]) < 4 ||
               (abs(result[rank] - argument[rank]) < 4 && result[rank] != argument[rank]);
    }
    if (clash)
      expect_refusal(distrt_session_run(session), " overlap; ");
    else
      expect_ok(distrt_session_run(session));
  }
  // One new binding is checked against those that the other rank has kept.
  expect_ok(distrt_session_bind_result(session, 0, 0, memory, 4));
  expect_ok(distrt_session_bind_result(session, 1, 0, memory + 4, 4));
  expect_ok(distrt_session_run(session));
  expect_ok(distrt_session_bind_result(session, 1, 0, memory + 1, 4));
  expect_refusal(distrt_session_run(session),
                 "rank 0's buffer for result 0 and rank 1's for result 0 overlap");
  distrt_session_destroy(session);
  distrt_program_destroy(program);
}
END_TEST

START_TEST(an_arena_larger_than_memory_is_a_clear_error) {
  Builder *builder = builder_create(2);
  builder_temporary(builder, DISTRT_F32, LIST(1LL << 48));
  DistrtProgram *program = builder_load(builder);
  expect_error(sample_run(program, 0), DISTRT_OUT_OF_MEMORY, "rank 0 cannot get its arena");
  distrt_program_destroy(program);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("api");
  TCase *cases = tcase_create("api");
  tcase_add_test(cases, a_program_describes_its_tensors);
  tcase_add_test(cases, bad_options_are_named);
  tcase_add_test(cases, kernels_for_another_target_are_refused);
  tcase_add_test(cases, bad_arguments_are_named);
  tcase_add_test(cases, bad_result_buffers_are_named);
  tcase_add_test(cases, ranks_share_no_memory_that_a_result_uses);
  tcase_add_test(cases, an_arena_larger_than_memory_is_a_clear_error);
  suite_add_tcase(suite, cases);
  return suite;
}
