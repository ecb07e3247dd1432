// A large program's assignments follow its body, and are read only by the ranks that have them.
#include "runtime/format/container.h"
#include "test/unit/runtime/sample.h"
#include "test/unit/suite.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { UNUSED_BYTES = 1 << 19 };

static uint8_t *data;
static size_t bytes, body_end;
static char path[32];
static int file;

static void set_up(void) {
  Builder *builder = sample_program(false);
  builder_assign(builder);
  builder->unused_bytes = UNUSED_BYTES;
  data = builder_pack(builder, &bytes);
  expect_ok(distrt_container_read_header(data, bytes, &body_end));
  ck_assert(body_end < bytes - UNUSED_BYTES);
  (void)snprintf(path, sizeof path, "/tmp/distrt-test-XXXXXX");
  file = mkstemp(path);
  ck_assert(write(file, data, bytes) == (ssize_t)bytes);
}

static void tear_down(void) {
  close(file);
  unlink(path);
  free(data);
}

static DistrtStatus run_file(const char *name) {
  DistrtProgram *program = NULL;
  DISTRT_TRY(distrt_program_load_file(name, &program));
  DistrtStatus status = sample_run(program, 0);
  distrt_program_destroy(program);
  return status;
}

static DistrtStatus run_piped(size_t count) {
  int ends[2];
  ck_assert(pipe(ends) == 0);
  pid_t writer = fork();
  if (writer == 0)
    _exit(write(ends[1], data, count) < 0);
  close(ends[1]);
  char name[32];
  (void)snprintf(name, sizeof name, "/dev/fd/%d", ends[0]);
  DistrtStatus status = run_file(name);
  close(ends[0]);
  waitpid(writer, NULL, 0);
  return status;
}

START_TEST(it_runs_from_a_file_a_pipe_and_memory) {
  expect_ok(run_file(path));
  expect_ok(run_piped(bytes));
  DistrtProgram *program = NULL;
  expect_ok(distrt_program_load_memory(data, bytes, &program));
  memset(data, 0, bytes);
  expect_ok(sample_run(program, 0));
  distrt_program_destroy(program);
}
END_TEST

START_TEST(a_wrong_length_is_refused_on_loading) {
  DistrtProgram *program = NULL;
  ck_assert(write(file, "\n", 1) == 1);
  expect_error(distrt_program_load_file(path, &program), DISTRT_INVALID_PROGRAM, "data follows");
  ck_assert(ftruncate(file, (off_t)bytes - 1) == 0);
  expect_error(distrt_program_load_file(path, &program), DISTRT_INVALID_PROGRAM, "truncated");
  expect_error(sample_load_and_run(data, body_end, 0), DISTRT_INVALID_PROGRAM, "truncated");
  expect_error(run_piped(bytes - 1), DISTRT_INVALID_PROGRAM, "truncated");
}
END_TEST

START_TEST(only_what_a_rank_runs_is_checked) {
  for (size_t at = body_end; at < bytes - UNUSED_BYTES; at++) {
    data[at] ^= 1;
    expect_error(sample_load_and_run(data, bytes, 0), DISTRT_INVALID_PROGRAM, "corrupt");
    data[at] ^= 1;
  }
  ck_assert(pwrite(file, "?", 1, (off_t)bytes - 1) == 1);
  expect_ok(run_file(path));
}
END_TEST

START_TEST(the_file_may_be_deleted_but_not_overwritten) {
  DistrtProgram *program = NULL;
  expect_ok(distrt_program_load_file(path, &program));
  unlink(path);
  expect_ok(sample_run(program, 0));
  ck_assert(ftruncate(file, 0) == 0);
  expect_error(sample_run(program, 0), DISTRT_INVALID_PROGRAM, "overwritten after it was loaded");
  distrt_program_destroy(program);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("appendix");
  TCase *cases = tcase_create("appendix");
  tcase_add_checked_fixture(cases, set_up, tear_down);
  tcase_add_test(cases, it_runs_from_a_file_a_pipe_and_memory);
  tcase_add_test(cases, a_wrong_length_is_refused_on_loading);
  tcase_add_test(cases, only_what_a_rank_runs_is_checked);
  tcase_add_test(cases, the_file_may_be_deleted_but_not_overwritten);
  suite_add_tcase(suite, cases);
  return suite;
}
