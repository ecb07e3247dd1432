#include "test/unit/distplan/oracle.h"

#include <stdlib.h>
#include <string.h>

#define DIMS(...) ((const int64_t[]){__VA_ARGS__})
#define SHARD(index)                                                                               \
  { sizeof(DistplanPlacement), DISTPLAN_SHARD, .dim = (index) }
#define SUM                                                                                        \
  { sizeof(DistplanPlacement), DISTPLAN_PARTIAL, .reduce = DISTRT_REDUCE_SUM }
#define REPLICATE                                                                                  \
  { .size = sizeof(DistplanPlacement) }
#define LINE(count, members, ...)                                                                  \
  (&(DistplanLayout){sizeof(DistplanLayout), 1, (int[]){count}, members,                           \
                     &(DistplanPlacement)__VA_ARGS__})
#define PIECE(rank, offsets, shape)                                                                \
  (&(DistplanPiece){sizeof(DistplanPiece), rank, offsets, shape, NULL})
#define TENSOR(name, type, dim_count, shape)                                                       \
  (&(DistplanTensor){sizeof(DistplanTensor), name, type, dim_count, shape, .casts = false})

static void refused(DistrtStatus status, const char *message) {
  ck_assert_int_eq(distrt_status_code(status), DISTRT_INVALID_ARGUMENT);
  ck_assert_msg(strstr(distrt_status_message(status), message), "'%s' lacks '%s'",
                distrt_status_message(status), message);
  distrt_status_free(status);
}

static int add_matrix(Distplan *plan, int64_t rows, int64_t columns) {
  int tensor = 0;
  OK(distplan_add_tensor(plan, TENSOR("w", DISTRT_F32, 2, DIMS(rows, columns)), &tensor));
  return tensor;
}

static Distplan *matrix_plan(int world, int64_t max_scratch, int64_t rows, int64_t columns) {
  Distplan *plan = NULL;
  OK(distplan_create(world, &(DistplanOptions){sizeof(DistplanOptions), .max_scratch = max_scratch},
                     &plan));
  add_matrix(plan, rows, columns);
  return plan;
}

static void hold(Distplan *plan, int tensor, const DistplanPiece *piece) {
  OK(distplan_add_piece(plan, tensor, DISTPLAN_SOURCE, piece, NULL));
}

static void want(Distplan *plan, int tensor, const DistplanPiece *piece) {
  OK(distplan_add_piece(plan, tensor, DISTPLAN_TARGET, piece, NULL));
}

static size_t file_bytes(Distplan *plan) {
  const void *data = NULL;
  size_t bytes = 0;
  OK(distplan_serialize(plan, &data, &bytes));
  distplan_destroy(plan);
  return bytes;
}

START_TEST(layouts_take_named_collectives_in_buckets) {
  static const struct {
    DistplanPlacement src, dst;
    const char *ops;
  } cases[] = {{SHARD(0), REPLICATE, "dist.allgather=1 "},
               {SUM, REPLICATE, "dist.allreduce_sum=1 "},
               {SUM, SHARD(1), "dist.reduce_scatter=1 "},
               {SHARD(0), SHARD(1), "dist.alltoall=3 "},
               {REPLICATE, SHARD(0), ""}};
  for (int at = 0; at < COUNT(cases); at++) {
    Distplan *plan = NULL;
    OK(distplan_create(4, NULL, &plan));
    for (int tensor = 0; tensor < 3; tensor++) {
      add_matrix(plan, 8, 8);
      DistplanLayout layout = {sizeof layout, 1, (int[]){4}, NULL, &cases[at].src};
      OK(distplan_add_layout(plan, tensor, DISTPLAN_SOURCE, &layout, NULL));
      layout.placements = &cases[at].dst;
      OK(distplan_add_layout(plan, tensor, DISTPLAN_TARGET, &layout, NULL));
    }
    Outcome outcome = run_plan(plan);
    ck_assert_str_eq(outcome.ops, cases[at].ops);
  }
}
END_TEST

START_TEST(replicas_share_the_sending) {
  static const int REPLICAS[] = {3, 20};
  int replicas = REPLICAS[_i];
  Distplan *plan = matrix_plan(2 * replicas, 0, 4, 4);
  for (int rank = 0; rank < replicas; rank++) {
    hold(plan, 0, PIECE(rank, NULL, NULL));
    want(plan, 0, PIECE(replicas + rank, NULL, NULL));
  }
  Outcome outcome = run_plan(plan);
  for (int rank = 0; rank < replicas; rank++)
    ck_assert_int_eq(outcome.sent[rank], 64);
}
END_TEST

START_TEST(tensors_with_one_taker_even_out_together) {
  static const int REPLICAS[] = {4, 39};
  int replicas = REPLICAS[_i];
  Distplan *plan = NULL;
  OK(distplan_create(replicas + 1, NULL, &plan));
  for (int tensor = 0; tensor < 2 * replicas; tensor++) {
    add_matrix(plan, 4, 4);
    OK(distplan_add_layout(plan, tensor, DISTPLAN_SOURCE, LINE(replicas, NULL, REPLICATE), NULL));
    want(plan, tensor, PIECE(replicas, NULL, NULL));
  }
  Outcome outcome = run_plan(plan);
  for (int rank = 0; rank < replicas; rank++)
    ck_assert_int_eq(outcome.sent[rank], 128);
  ck_assert_str_eq(outcome.ops, "dist.exchange=1 ");
}
END_TEST

START_TEST(shards_relieve_a_whole_copy) {
  Distplan *plan = matrix_plan(6, 0, 8, 4);
  OK(distplan_add_layout(plan, 0, DISTPLAN_SOURCE, LINE(4, NULL, SHARD(0)), NULL));
  hold(plan, 0, PIECE(4, NULL, NULL));
  want(plan, 0, PIECE(5, NULL, NULL));
  Outcome outcome = run_plan(plan);
  for (int rank = 0; rank < 5; rank++)
    ck_assert_int_le(outcome.sent[rank], 32);
}
END_TEST

START_TEST(scratch_is_bounded) {
  for (int64_t max_scratch = 4096; max_scratch > 0; max_scratch -= 4095) {
    Distplan *plan = matrix_plan(3, max_scratch, 300, 200);
    OK(distplan_add_layout(plan, 0, DISTPLAN_SOURCE, LINE(3, NULL, SHARD(0)), NULL));
    for (int rank = 0; rank < 3; rank++)
      want(plan, 0, PIECE(rank, DIMS(0, 50L * rank), DIMS(300, 90)));
    if (max_scratch > 1) {
      int64_t used = run_plan(plan).most_scratch;
      ck_assert_int_le(used, max_scratch);
      continue;
    }
    DistrtProgram *program = NULL;
    refused(distplan_build(plan, &program), "but the limit is 1; raise max_scratch");
    distplan_destroy(plan);
  }
}
END_TEST

// Each of these would make routes for every pair of pieces, if pieces cut each other up.
START_TEST(a_program_grows_with_the_overlaps) {
  enum { PIECES = 2000, BYTES_FOR_EACH = 400 };
  Distplan *plan = matrix_plan(3, 0, PIECES, PIECES);
  for (int64_t at = 0; at < PIECES; at++) {
    if (_i == 0) { // rows and columns
      hold(plan, 0, PIECE(0, DIMS(at, 0), DIMS(1, PIECES)));
      hold(plan, 0, PIECE(1, DIMS(0, at), DIMS(PIECES, 1)));
    } else if (_i == 1) { // stairs
      hold(plan, 0, PIECE(0, DIMS(at, 0), DIMS(1, at)));
      hold(plan, 0, PIECE(1, DIMS(at, at), DIMS(1, PIECES - at)));
    } else if (_i == 3) { // columns, and scattered elements that the taker has
      hold(plan, 0, PIECE(0, DIMS(0, at), DIMS(PIECES, 1)));
      hold(plan, 0, PIECE(2, DIMS(at * 1237 % PIECES, at), DIMS(1, 1)));
    } else { // stairs on their side
      hold(plan, 0, PIECE(0, DIMS(0, at), DIMS(at, 1)));
      hold(plan, 0, PIECE(2, DIMS(at, at), DIMS(PIECES - at, 1)));
    }
  }
  want(plan, 0, PIECE(2, NULL, NULL));
  size_t bytes = file_bytes(plan);
  ck_assert_uint_lt(bytes, (size_t)2 * PIECES * BYTES_FOR_EACH);
}
END_TEST

START_TEST(too_many_routes_are_refused_before_any_is_built) {
  Distplan *plan = matrix_plan(8192, 0, 8193, 8193);
  OK(distplan_add_layout(plan, 0, DISTPLAN_SOURCE, LINE(8192, NULL, SHARD(0)), NULL));
  OK(distplan_add_layout(plan, 0, DISTPLAN_TARGET, LINE(8192, NULL, SHARD(1)), NULL));
  DistrtProgram *program = NULL;
  refused(distplan_build(plan, &program), "tensor 'w': it takes the plan over the limit of");
  distplan_destroy(plan);
}
END_TEST

START_TEST(a_plan_can_be_mended_and_built_again) {
  Distplan *plan = matrix_plan(3, 0, 8, 6);
  hold(plan, 0, PIECE(0, NULL, DIMS(6, 6)));
  want(plan, 0, PIECE(2, DIMS(4, 1), NULL));
  DistrtProgram *program = NULL;
  refused(distplan_build(plan, &program),
          "tensor 'w': rank 2 wants [4:8, 1:6], but no source holds [6:8, 1:6]");
  ck_assert_ptr_null(program);
  hold(plan, 0, PIECE(1, DIMS(6, 0), NULL));
  OK(distplan_build(plan, &program));
  want(plan, 0, PIECE(1, NULL, NULL));
  Outcome later = run_plan(plan), earlier = run_and_check(program);
  ck_assert_int_eq(earlier.received[1], 0);
  ck_assert_int_eq(later.received[1], 144);
  distrt_program_destroy(program);
}
END_TEST

START_TEST(equal_calls_give_equal_bytes) {
  Distplan *plans[2];
  const void *data[2];
  size_t bytes[2];
  for (int at = 0; at < 2; at++) {
    OK(distplan_create(5, &(DistplanOptions){sizeof(DistplanOptions), .target = DISTRT_TARGET_CUDA},
                       &plans[at]));
    for (int tensor = 0; tensor < 2; tensor++) {
      add_matrix(plans[at], 9, 7);
      OK(distplan_add_layout(plans[at], tensor, DISTPLAN_SOURCE, LINE(3, NULL, SHARD(0)), NULL));
      OK(distplan_add_layout(plans[at], tensor, DISTPLAN_TARGET, LINE(5, NULL, SHARD(1)), NULL));
    }
    want(plans[at], 1, PIECE(4, NULL, NULL));
    OK(distplan_serialize(plans[at], &data[at], &bytes[at]));
  }
  ck_assert_uint_eq(bytes[0], bytes[1]);
  ck_assert_mem_eq(data[0], data[1], bytes[0]);
  DistrtProgram *program = NULL;
  OK(distrt_program_load_memory(data[0], bytes[0], &program));
  ck_assert_int_eq(distrt_program_target(program), DISTRT_TARGET_CUDA);
  distrt_program_destroy(program);
  distplan_destroy(plans[0]);
  distplan_destroy(plans[1]);
}
END_TEST

START_TEST(later_structs_are_taken_while_their_new_fields_are_zero) {
  struct {
    DistplanPlacement known;
    int64_t later;
  } placements[2] = {{.known = SHARD(0)}, {.known = SHARD(1)}};
  placements[0].known.size = placements[1].known.size = sizeof *placements;
  DistplanLayout layout = {sizeof layout, 2, (int[]){2, 2}, NULL, &placements[0].known};
  Distplan *plan = matrix_plan(4, 0, 4, 4);
  OK(distplan_add_layout(plan, 0, DISTPLAN_SOURCE, &layout, NULL));
  placements[1].later = 1;
  refused(distplan_add_layout(plan, 0, DISTPLAN_TARGET, &layout, NULL),
          "a DistplanPlacement sets a field that libdistplan");
  want(plan, 0, PIECE(0, NULL, NULL));
  Outcome outcome = run_plan(plan);
  ck_assert_int_eq(outcome.received[0], 48);
}
END_TEST

START_TEST(bad_options_are_refused) {
  Distplan *plan = NULL;
  size_t size = sizeof(DistplanOptions);
  refused(distplan_create(0, NULL, &plan), "a plan takes 1 to 131072 ranks, not 0");
  refused(distplan_create(131073, NULL, &plan), "not 131073");
  refused(distplan_create(1, NULL, NULL), "out_plan is NULL");
  refused(distplan_create(1, &(DistplanOptions){0}, &plan), "set it to sizeof(DistplanOptions)");
  refused(distplan_create(1, &(DistplanOptions){size, .max_scratch = -1}, &plan), "is -1");
  refused(distplan_create(1, &(DistplanOptions){size, .target = 2}, &plan), "not a DistrtTarget");
  ck_assert_ptr_null(plan);
  refused(distplan_add_tensor(plan, NULL, NULL), "the plan is NULL");
  distplan_destroy(plan);
}
END_TEST

START_TEST(bad_additions_are_refused_and_change_nothing) {
  const struct {
    const DistplanTensor *tensor;
    const char *message;
  } tensors[] = {{NULL, "tensor 1: the DistplanTensor is NULL"},
                 {TENSOR("b", 99, 0, NULL), "tensor 'b': 99 is not a DistrtType"},
                 {TENSOR("b", DISTRT_F32, 1, NULL), "its shape is NULL"},
                 {TENSOR("b", DISTRT_F32, -1, NULL), "it has -1 dims"},
                 {TENSOR("b", DISTRT_F32, 17, (int64_t[17]){0}), "over the limit of 16"},
                 {TENSOR("b", DISTRT_F32, 1, DIMS(DISTRT_DYNAMIC)), "dim 0 has the size -1"},
                 {TENSOR("b", DISTRT_F32, 2, DIMS(INT64_MAX, 2)), "over the limit of 2^48 bytes"}};
  const struct {
    const DistplanPiece *piece;
    const char *message;
  } pieces[] = {{&(DistplanPiece){0}, "tensor 'w': a target piece: a DistplanPiece has the size 0"},
                {PIECE(2, NULL, NULL), "it is on rank 2, but the ranks are 0 to 1"},
                {PIECE(-1, NULL, NULL), "it is on rank -1"},
                {PIECE(1, DIMS(0, 3), DIMS(4, 2)), "on rank 1 it has the offset 3 and the size 2 "
                                                   "in dim 1, which is not within tensor<4x4xf32>"},
                {PIECE(1, DIMS(INT64_MIN, 0), NULL), "in dim 0"},
                {PIECE(1, DIMS(5, 0), NULL), "in dim 0"},
                {PIECE(1, DIMS(1, 0), DIMS(INT64_MAX, 1)), "in dim 0"},
                {PIECE(1, NULL, DIMS(1, -1)), "in dim 1"}};
  const struct {
    const DistplanLayout *layout;
    const char *message;
  } layouts[] = {
      {&(DistplanLayout){.size = sizeof(DistplanLayout)}, "it needs a mesh_shape and placements"},
      {LINE(3, NULL, REPLICATE), "a source layout: its mesh has 3 ranks, but the plan has 2"},
      {LINE(0, NULL, REPLICATE), "an axis needs at least 1 rank"},
      {LINE(2, ((int[]){1, 1}), REPLICATE), "rank 1 appears twice"},
      {LINE(2, ((int[]){0, 2}), REPLICATE), "it is on rank 2"},
      {LINE(2, NULL, SHARD(2)), "shard(2) is out of range"},
      {LINE(2, NULL, SHARD(-1)), "negative dim"},
      {LINE(2, NULL, {0}), "sizeof(DistplanPlacement)"},
      {LINE(2, NULL, {sizeof(DistplanPlacement), .kind = 9}), "9 is not a DistplanPlacementKind"},
      {LINE(2, NULL, {sizeof(DistplanPlacement), .kind = DISTPLAN_PARTIAL}), "has the reduce 0"},
      {LINE(2, NULL, {sizeof(DistplanPlacement), DISTPLAN_PARTIAL, .reduce = DISTRT_REDUCE_ANY}),
       "partial(any) does not apply"}};
  Distplan *plan = matrix_plan(2, 0, 4, 4);
  for (int at = 0; at < COUNT(tensors); at++)
    refused(distplan_add_tensor(plan, tensors[at].tensor, NULL), tensors[at].message);
  for (int at = 0; at < COUNT(pieces); at++)
    refused(distplan_add_piece(plan, 0, DISTPLAN_TARGET, pieces[at].piece, NULL),
            pieces[at].message);
  for (int at = 0; at < COUNT(layouts); at++)
    refused(distplan_add_layout(plan, 0, DISTPLAN_SOURCE, layouts[at].layout, NULL),
            layouts[at].message);
  refused(distplan_add_piece(plan, 1, DISTPLAN_SOURCE, NULL, NULL), "there is no tensor 1");
  refused(distplan_add_piece(plan, 0, 2, NULL, NULL), "2 is not a DistplanSide");
  DistrtProgram *program = NULL;
  OK(distplan_build(plan, &program));
  ck_assert_int_eq(distrt_program_argument_count(program) + distrt_program_result_count(program),
                   0);
  distrt_program_destroy(program);
  distplan_destroy(plan);
}
END_TEST

START_TEST(a_partial_needs_a_layout_on_the_other_side) {
  Distplan *plan = matrix_plan(2, 0, 4, 4);
  OK(distplan_add_layout(plan, 0, (DistplanSide)_i, LINE(2, NULL, SUM), NULL));
  OK(distplan_add_piece(plan, 0, (DistplanSide)!_i, PIECE(0, NULL, NULL), NULL));
  DistrtProgram *program = NULL;
  refused(distplan_build(plan, &program), "tensor 'w': its layout [partial(sum)] is partial");
  distplan_destroy(plan);
}
END_TEST

START_TEST(a_shard_with_options_is_a_list_of_boxes) {
  Distplan *plan = matrix_plan(4, 0, 8, 3);
  const DistplanLayout *fused = LINE(4, NULL,
                                     {sizeof(DistplanPlacement), DISTPLAN_SHARD,
                                      .parts = DIMS(4, 2, 2), .part_count = 3, .repeat = true});
  const DistplanLayout *misfit = LINE(
      4, NULL, {sizeof(DistplanPlacement), DISTPLAN_SHARD, .parts = DIMS(4, 2), .part_count = 2});
  refused(distplan_add_layout(plan, 0, DISTPLAN_TARGET, misfit, NULL), "the parts add up to 6");
  OK(distplan_add_layout(plan, 0, DISTPLAN_SOURCE, LINE(4, NULL, SHARD(0)), NULL));
  OK(distplan_add_layout(plan, 0, DISTPLAN_TARGET, fused, NULL));
  DistrtProgram *program = NULL;
  OK(distplan_build(plan, &program));
  const DistrtTensor *result = distrt_program_result(program, 0);
  ck_assert_ptr_null(distrt_tensor_piece(result, 2));
  ck_assert_int_eq(distrt_tensor_holding(result, 2)->shape[0], 3);
  DistrtBox boxes[3];
  size_t count = 0;
  OK(distrt_tensor_boxes(result, 2, COUNT(boxes), boxes, &count));
  ck_assert_uint_eq(count, 3);
  for (int i = 0; i < COUNT(boxes); i++) {
    ck_assert_int_eq(boxes[i].offsets[0], DIMS(2, 5, 7)[i]);
    ck_assert_int_eq(boxes[i].buffer_offsets[0], i);
    ck_assert_int_eq(boxes[i].shape[0] * boxes[i].shape[1], 3);
  }
  distrt_program_destroy(program);
  distplan_destroy(plan);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("distplan");
  TCase *cases = tcase_create("api");
  tcase_add_test(cases, layouts_take_named_collectives_in_buckets);
  tcase_add_loop_test(cases, replicas_share_the_sending, 0, 2);
  tcase_add_loop_test(cases, tensors_with_one_taker_even_out_together, 0, 2);
  tcase_add_test(cases, shards_relieve_a_whole_copy);
  tcase_add_test(cases, scratch_is_bounded);
  tcase_add_loop_test(cases, a_program_grows_with_the_overlaps, 0, 4);
  tcase_add_test(cases, too_many_routes_are_refused_before_any_is_built);
  tcase_add_test(cases, a_plan_can_be_mended_and_built_again);
  tcase_add_test(cases, equal_calls_give_equal_bytes);
  tcase_add_test(cases, later_structs_are_taken_while_their_new_fields_are_zero);
  tcase_add_test(cases, bad_options_are_refused);
  tcase_add_test(cases, bad_additions_are_refused_and_change_nothing);
  tcase_add_loop_test(cases, a_partial_needs_a_layout_on_the_other_side, 0, 2);
  tcase_add_test(cases, a_shard_with_options_is_a_list_of_boxes);
  suite_add_tcase(suite, cases);
  return suite;
}
