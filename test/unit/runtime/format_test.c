// Damaged and inconsistent programs are refused by name.
#include "runtime/format/container.h"
#include "runtime/format/sizes.h"
#include "runtime/format/types.h"
#include "test/unit/runtime/sample.h"
#include "test/unit/suite.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

START_TEST(every_flipped_bit_is_refused) {
  size_t bytes = 0;
  uint8_t *file = builder_pack(sample_program(true), &bytes);
  expect_ok(sample_load_and_run(file, bytes, 0));
  for (size_t bit = 0; bit < 8 * bytes; bit++) {
    file[bit / 8] ^= 1 << bit % 8;
    expect_error(sample_load_and_run(file, bytes, 0), DISTRT_INVALID_PROGRAM,
                 bit < 64 ? "magic" : "corrupt");
    file[bit / 8] ^= 1 << bit % 8;
  }
  free(file);
}
END_TEST

START_TEST(every_truncation_is_refused) {
  size_t bytes = 0;
  uint8_t *file = builder_pack(sample_program(true), &bytes);
  for (size_t kept = 0; kept < bytes; kept++)
    expect_error(sample_load_and_run(file, kept, 0), DISTRT_INVALID_PROGRAM,
                 kept ? "truncated" : "empty");
  file[8] = DISTRT_FORMAT_VERSION + 1;
  expect_error(sample_load_and_run(file, bytes, 0), DISTRT_INVALID_PROGRAM,
               "format version 3, newer than");
  free(file);
}
END_TEST

START_TEST(file_errors_name_the_file) {
  char path[] = "/tmp/distrt-test-XXXXXX";
  int file = mkstemp(path);
  size_t bytes = 0;
  void *data = builder_pack(sample_program(false), &bytes);
  DistrtProgram *program = NULL;
  ck_assert(write(file, data, bytes) == (ssize_t)bytes);
  expect_ok(distrt_program_load_file(path, &program));
  distrt_program_destroy(program);
  ck_assert(write(file, "\n", 1) == 1);
  expect_error(distrt_program_load_file(path, &program), DISTRT_INVALID_PROGRAM, "data follows");
  ck_assert(ftruncate(file, 100) == 0);
  expect_error(distrt_program_load_file(path, &program), DISTRT_INVALID_PROGRAM, path);
  close(file);
  unlink(path);
  expect_error(distrt_program_load_file(path, &program), DISTRT_UNAVAILABLE, "No such file");
  expect_error(distrt_program_load_file("/", &program), DISTRT_UNAVAILABLE, "/: Is a directory");
  free(data);
}
END_TEST

// The sanitizers judge this one: a right checksum must not get a wrong program past the checks.
START_TEST(changed_bytes_with_a_right_checksum_stay_in_bounds) {
  size_t bytes = 0;
  Builder *builder = sample_program(_i == 1);
  if (_i == 2)
    builder_assign(builder);
  uint8_t *file = builder_pack(builder, &bytes);
  int refused = 0, ran = 0;
  for (size_t at = DISTRT_HEADER_BYTES; at < bytes; at++) {
    const uint8_t original = file[at], changes[] = {original + 1, original + 2, original - 2, 0};
    for (size_t c = 0; c < sizeof changes; c++) {
      file[at] = changes[c];
      distrt_container_seal(file, bytes);
      DistrtStatus status = sample_load_and_run(file, bytes, 0.02); // some changes deadlock
      refused += status != NULL;
      ran += status == NULL;
      distrt_status_free(status);
    }
    file[at] = original;
  }
  ck_assert(refused > 1000 && ran > 1000);
  free(file);
}
END_TEST

// Turns rank 0's first instruction into a matmul whose result is one row longer than its buffer.
static void add_long_matmul(Builder *builder) {
  static Distrt__Pb__Matmul matmul = DISTRT__PB__MATMUL__INIT;
  static Distrt__Pb__Pointer *pointers[3];
  Distrt__Pb__Compute *compute =
      builder_compute(builder, 0, &(View){.buffer = 2}, LIST(1, 5, 6, 1, 1, 6, 6, 0, 0, 0))
          ->compute;
  pointers[0] = pointers[1] = pointers[2] = compute->pointers[0];
  compute->pointers = pointers;
  Distrt__Pb__Routine *routine = builder->program.library->routines[0];
  compute->n_pointers = routine->pointer_count = 3;
  routine->kernel = NULL;
  routine->matmul = &matmul;
  builder->program.library->native = NULL;
}

// Makes rank 0's allgather one in place, with these bounds.
static void gather_between(Builder *builder, List offsets) {
  static Distrt__Pb__Bounds bounds = DISTRT__PB__BOUNDS__INIT, *all[] = {&bounds};
  bounds.n_offsets = offsets.count;
  bounds.offsets = memcpy(builder_take(builder, sizeof offsets.at), offsets.at, sizeof offsets.at);
  builder->program.n_bounds = 1;
  builder->program.bounds = all;
  Distrt__Pb__Part *part = builder->ranks[0].instructions[3]->transfer->parts[0];
  part->in_place = true;
  part->bounds = 1;
}

// Breaks the sample in the n-th way, and returns part of the message; NULL past the last way.
static const char *break_program(Builder *builder, int n) {
  Distrt__Pb__Program *program = &builder->program;
  Instruction **code = builder->ranks[0].instructions;
  Distrt__Pb__Route *copy = code[0]->copy->routes[0], *send = code[4]->transfer->routes[0];
  Distrt__Pb__Transfer *allreduce = code[1]->transfer, *allgather = code[3]->transfer;
#define WAY(change, message)                                                                       \
  if (n-- == 0) {                                                                                  \
    (change);                                                                                      \
    return message;                                                                                \
  }
  WAY(program->world = 0, "it has 0 ranks")
  WAY(program->world = 4, "code for 3 of its 4 ranks")
  WAY(program->expressions[0]->lhs = -1, "size 0 has an unknown op or operand")
  WAY(program->expressions[0]->rhs = INT64_MAX, "overflows")
  WAY(program->groups[0]->ranks[1] = 0, "rank 0 of group 0 is repeated")
  WAY(program->arguments[0]->type = DISTRT_TYPE_COUNT, "argument 0: it has an unknown type")
  WAY(program->arguments[0]->pieces[1]->offsets[0] = 1, "rank 1's piece lies outside dim 0")
  WAY(program->results[0]->shape[0] = INT64_MAX, "over the limit of 2^56 bytes")
  WAY(program->results[0]->updates = 2, "updates an argument that does not exist")
  WAY(builder->ranks[0].arena_bytes = 95, "buffer 2: it lies outside the arena")
  WAY(builder->ranks[0].buffers[2]->offset = 2, "not aligned for f32")
  WAY(builder->ranks[0].buffers[1]->index = 1, "there is no constant 1")
  WAY(copy->write->buffer = 0, "writes to an argument or a constant")
  WAY(copy->write->buffer = 5, "there is no buffer 5")
  WAY(copy->write->offset = 6, "a view reaches outside buffer 4, of 96 bytes")
  WAY(copy->write->strides[0] = INT64_MAX, "over the limit")
  WAY(copy->write->offset = -1000, "unknown size")
  WAY(code[2]->wait->instruction = 3, "not an earlier transfer")
  WAY(allreduce->reduce = DISTRT__PB__REDUCE__ANY, "no reduction that its type can take")
  WAY(allreduce->reduce = DISTRT__PB__REDUCE__MIN, "(test.mlir:1) differs from that of rank 1")
  WAY(allreduce->parts[0]->output = NULL, "lacks an output")
  WAY(allgather->parts[0]->concat[1] = 2, "tiles do not suit")
  WAY(allgather->parts[0]->input = copy->read, "input and output differ in size")
  WAY(builder_allreduce(builder, 0, send->read, allgather->parts[0]->input), "no match on rank 1")
  WAY(send->to[0] = 0, "peer 0 is the rank itself")
  WAY(send->n_to = 0, "rank 1's dist.exchange (test.mlir:4) has no matching send on rank 0")
  WAY(send->parts = 3, "differs in size from its match on rank 1")
  WAY(send->part_end = 3, "its part is no range of its box")
  WAY(send->type = DISTRT_I32, "scales an integer")
  WAY(send->type = DISTRT_F16, "differs in type from its match on rank 1")
  WAY(allgather->parts[0]->bounds = 1, "it has unknown bounds, or is not in place")
  WAY(gather_between(builder, LIST(0, 4, 12)), "its bounds do not cut one dim")
  WAY(gather_between(builder, LIST(0, 4, 8, 13)), "its bounds do not cut one dim")
  WAY(gather_between(builder, LIST(0, 9, 8, 12)), "its bounds do not cut one dim")
  WAY(gather_between(builder, LIST(-1, 4, 8, 12)), "its bounds do not cut one dim")
  WAY((builder_assign(builder), program->assignment_of[1] = 3), "there is no assignment 3")
  WAY((builder_assign(builder), program->n_assignment_of = 2), "code for 2 of its 3 ranks")
  WAY((builder_assign(builder), builder->assignments[0].role = 3), "there is no role 3")
  WAY((builder_assign(builder), code[1]->call->transfer = 3), "the rank has no transfer 3")
  WAY((builder_assign(builder), code[1]->call->n_buffers = 1), "its call gives no buffer 2")
  WAY((builder_assign(builder), code[1]->call->buffers[2] = 0), "writes to an argument")
  WAY((builder_assign(builder), program->n_assignment_of = 0), "the rank has no transfer 0")
  WAY(add_long_matmul(builder), "a matmul reaches outside buffer 2")
  return NULL;
}

START_TEST(each_inconsistency_is_named) {
  for (int n = 0;; n++) {
    Builder *builder = sample_program(false);
    const char *message = break_program(builder, n);
    size_t bytes = 0;
    void *file = builder_pack(builder, &bytes);
    DistrtStatus status = sample_load_and_run(file, bytes, 0);
    free(file);
    if (!message) {
      expect_ok(status);
      return;
    }
    expect_error(status, DISTRT_INVALID_PROGRAM, message);
  }
}
END_TEST

START_TEST(size_expressions_round_as_named) {
  Builder *builder = builder_create(1);
  int64_t n = builder_dim(builder), negative = SIZE(builder, SUB, 0, n), values[16];
  const int64_t sizes[] = {SIZE(builder, FLOOR_DIV, n, 2),
                           SIZE(builder, CEIL_DIV, n, 2),
                           SIZE(builder, FLOOR_DIV, negative, 2),
                           SIZE(builder, CEIL_DIV, negative, 2),
                           SIZE(builder, MIN, n, negative),
                           SIZE(builder, MAX, n, 9),
                           SIZE(builder, EQUAL, n, 7),
                           SIZE(builder, LESS, n, 7),
                           SIZE(builder, MUL, n, n),
                           SIZE(builder, FLOOR_DIV, 70, n)};
  const int64_t expected[] = {3, 4, -4, -3, -7, 9, 1, 0, 49, 10};
  expect_ok(distrt_sizes_evaluate(&builder->program, &(int64_t){7}, values));
  for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
    ck_assert_int_eq(distrt_size_value(values, sizes[i]), expected[i]);
  expect_error(distrt_sizes_evaluate(&builder->program, &(int64_t){0}, values),
               DISTRT_INVALID_ARGUMENT, "divides by zero");
  expect_error(distrt_sizes_evaluate(&builder->program, &(int64_t){1LL << 32}, values),
               DISTRT_INVALID_ARGUMENT, "overflows");
  distrt_program_destroy(builder_load(builder));
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("format");
  TCase *cases = tcase_create("format");
  tcase_add_test(cases, every_flipped_bit_is_refused);
  tcase_add_test(cases, every_truncation_is_refused);
  tcase_add_test(cases, file_errors_name_the_file);
  tcase_add_loop_test(cases, changed_bytes_with_a_right_checksum_stay_in_bounds, 0, 3);
  tcase_add_test(cases, each_inconsistency_is_named);
  tcase_add_test(cases, size_expressions_round_as_named);
  suite_add_tcase(suite, cases);
  return suite;
}
