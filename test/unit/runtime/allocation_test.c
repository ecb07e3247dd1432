// Counts the runtime's allocations and fails them, through the linker's --wrap.
#include "test/unit/runtime/job.h"
#include "test/unit/runtime/sample.h"
#include "test/unit/suite.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

static atomic_long attempts, live_blocks, failing_attempt = -1;

static bool fails(void) {
  return attempts++ == failing_attempt;
}

static void *counted(void *block) {
  live_blocks += block != NULL;
  return block;
}

#define WRAP(name) __typeof__(name) __real_##name, __wrap_##name
WRAP(malloc);
WRAP(calloc);
WRAP(realloc);
WRAP(posix_memalign);
WRAP(free);
WRAP(pthread_create);

void *__wrap_malloc(size_t bytes) {
  return fails() ? NULL : counted(__real_malloc(bytes));
}

void *__wrap_calloc(size_t count, size_t size) {
  return fails() ? NULL : counted(__real_calloc(count, size));
}

void *__wrap_realloc(void *block, size_t bytes) {
  if (fails())
    return NULL;
  live_blocks += block == NULL;
  return __real_realloc(block, bytes);
}

int __wrap_posix_memalign(void **out_block, size_t alignment, size_t bytes) {
  if (fails())
    return ENOMEM;
  live_blocks++;
  return __real_posix_memalign(out_block, alignment, bytes);
}

void __wrap_free(void *block) {
  live_blocks -= block != NULL;
  __real_free(block);
}

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*start)(void *), void *argument) {
  return fails() ? EAGAIN : __real_pthread_create(thread, attributes, start, argument);
}

// Check allocates too, so none of its assertions stands between two readings of a counter.
START_TEST(each_allocation_may_fail) {
  size_t bytes = 0;
  void *file = builder_pack(sample_program(_i), &bytes);
  long attempt = 0;
  for (bool reached = true; reached; attempt++) {
    long live_before = live_blocks;
    failing_attempt = attempts + attempt;
    DistrtProgram *program = NULL;
    DistrtStatus status = distrt_program_load_memory(file, bytes, &program);
    if (!status)
      status = sample_run(program, 0);
    distrt_program_destroy(program);
    DistrtCode code = distrt_status_code(status);
    distrt_status_free(status);
    reached = attempts > failing_attempt;
    failing_attempt = -1;
    long leaked = live_blocks - live_before;
    ck_assert_int_eq(code, reached ? DISTRT_OUT_OF_MEMORY : DISTRT_OK);
    ck_assert_int_eq(leaked, 0);
  }
  ck_assert_int_gt(attempt, 25);
  free(file);
}
END_TEST

START_TEST(an_error_survives_having_no_memory_for_its_text) {
  failing_attempt = attempts;
  DistrtStatus status = distrt_error(DISTRT_FAILED, "lost");
  expect_error(distrt_status_wrap(status, "context"), DISTRT_OUT_OF_MEMORY, "context: out of mem");
  status = distrt_error(DISTRT_FAILED, "kept");
  failing_attempt = attempts;
  expect_error(distrt_status_wrap(status, "context"), DISTRT_FAILED, "kept");
}
END_TEST

START_TEST(ten_thousand_runs_allocate_nothing) {
  Job *job = job_create(sample_program(false), 0);
  job_bind_arguments(job, 0);
  job_bind_results(job);
  long before = attempts;
  for (int run = 0; run < 10000; run++)
    expect_ok(distrt_session_run(job->session));
  long made = attempts - before;
  ck_assert_int_eq(made, 0);
  job_fetch(job);
  List ranks = ranks_below(3);
  job_expect(job, 1, 0, 71, job_reduced(job, &ranks, DISTRT_REDUCE_SUM, 0, 23));
  job_destroy(job);
}
END_TEST

START_TEST(only_a_larger_call_allocates) {
  Job *job = job_create(sample_program(true), 0);
  job_call(job, 100);
  long before = attempts;
  for (int64_t columns = 100; columns >= 2; columns--) {
    EACH_RANK(job, rank) {
      expect_ok(distrt_session_bind_argument(job->session, rank, 0, job->arguments[rank][0].buffer,
                                             DISTRT_F32, 2, (int64_t[]){4, columns}));
    }
    expect_ok(distrt_session_run(job->session));
  }
  long made = attempts - before;
  ck_assert_int_eq(made, 0);
  ck_assert_int_eq(distrt_session_stats(job->session, 0)->arena_bytes, 1600 + 16);
  job_call(job, 200);
  ck_assert_int_eq(distrt_session_stats(job->session, 0)->arena_bytes, 3200 + 16);
  job_destroy(job);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("allocation");
  TCase *cases = tcase_create("allocation");
  tcase_add_loop_test(cases, each_allocation_may_fail, 0, 2);
  tcase_add_test(cases, an_error_survives_having_no_memory_for_its_text);
  tcase_add_test(cases, ten_thousand_runs_allocate_nothing);
  tcase_add_test(cases, only_a_larger_call_allocates);
  suite_add_tcase(suite, cases);
  return suite;
}
