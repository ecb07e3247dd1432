// Pieces that are strided views of larger buffers, and targets of another type.
#include "test/unit/distplan/oracle.h"

#include <stdlib.h>
#include <string.h>

enum { RANKS = 3, ROWS = 6, COLUMNS = 1500, ELEMENTS = ROWS * COLUMNS };

// Small integers, which every type here holds.
static void put(DistrtType type, void *data, int64_t at, int value) {
  float single = (float)value;
  if (type == DISTRT_F32)
    ((float *)data)[at] = single;
  else if (type == DISTRT_BF16)
    memcpy((uint16_t *)data + at, (char *)&single + 2, 2);
  else if (type == DISTRT_F64)
    ((double *)data)[at] = value;
  else if (type == DISTRT_I64)
    ((int64_t *)data)[at] = value;
  else
    ((int8_t *)data)[at] = (int8_t)value;
}

static int value_at(int64_t row, int64_t column) {
  return (int)((row * 31 + column * 7) % 200) - 100;
}

static const struct {
  DistrtType source, target;
  int64_t wire_bytes;
} CASTS[] = {{DISTRT_F32, DISTRT_F32, 4},  {DISTRT_F32, DISTRT_BF16, 2},
             {DISTRT_BF16, DISTRT_F32, 2}, {DISTRT_F64, DISTRT_BF16, 2},
             {DISTRT_I8, DISTRT_I64, 1},   {DISTRT_I64, DISTRT_I8, 1}};

// Ranks 0 and 1 hold half the rows each, one of them transposed. Ranks 1 and 2 want the tensor
// twice, as the left and right halves of one buffer's rows.
START_TEST(strided_pieces_are_cast_in_place) {
  DistrtType source = CASTS[_i].source, target = CASTS[_i].target;
  const int64_t shape[] = {ROWS, COLUMNS}, half[] = {ROWS / 2, COLUMNS};
  const int64_t strides[][2] = {{COLUMNS + 5, 1}, {1, ROWS / 2}, {2L * COLUMNS, 1}};
  Distplan *plan = NULL;
  OK(distplan_create(RANKS, NULL, &plan));
  DistplanTensor tensor = {sizeof tensor, "w", source, 2, shape, true, target};
  OK(distplan_add_tensor(plan, &tensor, NULL));
  for (int rank = 0; rank < 2; rank++) {
    DistplanPiece held = {sizeof held, rank, (int64_t[]){rank * ROWS / 2, 0}, half, strides[rank]};
    DistplanPiece wanted = {sizeof wanted, rank + 1, .strides = strides[2]};
    OK(distplan_add_piece(plan, 0, DISTPLAN_SOURCE, &held, NULL));
    OK(distplan_add_piece(plan, 0, DISTPLAN_TARGET, &wanted, NULL));
    OK(distplan_add_piece(plan, 0, DISTPLAN_TARGET, &wanted, NULL));
  }
  DistrtProgram *program = NULL;
  DistrtSession *session = NULL;
  OK(distplan_build(plan, &program));
  ck_assert_int_eq(distrt_tensor_piece(distrt_program_argument(program, 0), 1)->strides[1], 3);
  OK(distrt_session_create(program, NULL, &session));
  size_t size = distrt_type_size(target), span = (2 * ELEMENTS - COLUMNS) * size;
  char(*buffers)[2L * ELEMENTS * 8] = calloc(5, sizeof *buffers);
  for (int at = 0; at < ELEMENTS; at++) {
    int64_t row = at / COLUMNS, column = at % COLUMNS, rank = row / half[0];
    put(source, buffers[rank], row % half[0] * strides[rank][0] + column * strides[rank][1],
        value_at(row, column));
    for (int64_t side = 0; side < 2; side++)
      put(target, buffers[4], (2 * row + side) * COLUMNS + column, value_at(row, column));
  }
  for (int rank = 0; rank < 2; rank++) {
    OK(distrt_session_bind_argument(session, rank, 0, buffers[rank], source, 2, half));
    for (int side = 0; side < 2; side++)
      OK(distrt_session_bind_result(session, rank + 1, side,
                                    buffers[2 + rank] + side * size * COLUMNS, span));
  }
  OK(distrt_session_run(session));
  for (int rank = 1; rank < RANKS; rank++) {
    ck_assert(memcmp(buffers[1 + rank], buffers[4], sizeof *buffers) == 0);
    ck_assert_int_eq(distrt_session_stats(session, rank)->received_bytes,
                     rank * ELEMENTS / 2 * CASTS[_i].wire_bytes);
  }
  OK(distrt_session_bind_result(session, 2, 1, buffers[3] + size * COLUMNS, span - 1));
  DistrtStatus status = distrt_session_run(session);
  ck_assert_ptr_nonnull(strstr(distrt_status_message(status), "but its buffer has"));
  distrt_status_free(status);
  distrt_session_destroy(session);
  distrt_program_destroy(program);
  distplan_destroy(plan);
  free(buffers);
}
END_TEST

static void assert_refused(DistrtStatus status, const char *words) {
  ck_assert_int_eq(distrt_status_code(status), DISTRT_INVALID_ARGUMENT);
  ck_assert_msg(strstr(distrt_status_message(status), words), "%s", distrt_status_message(status));
  distrt_status_free(status);
}

START_TEST(bad_strides_and_casts_are_refused) {
  Distplan *plan = NULL;
  OK(distplan_create(1, NULL, &plan));
  DistplanTensor tensor = {sizeof tensor, "w", DISTRT_F32, 2, (int64_t[]){4, 4}, true, DISTRT_I8};
  assert_refused(distplan_add_tensor(plan, &tensor, NULL), "'w': it is f32 and is wanted as i8");
  tensor.casts = false;
  OK(distplan_add_tensor(plan, &tensor, NULL));
  DistplanPiece piece = {sizeof piece, .strides = (int64_t[]){3, 1}};
  OK(distplan_add_piece(plan, 0, DISTPLAN_SOURCE, &piece, NULL));
  assert_refused(distplan_add_piece(plan, 0, DISTPLAN_TARGET, &piece, NULL), "share memory");
  piece.strides = (int64_t[]){-4, 1};
  assert_refused(distplan_add_piece(plan, 0, DISTPLAN_SOURCE, &piece, NULL), "stride -4 in dim 0");
  piece.strides = (int64_t[]){INT64_MAX, 1};
  assert_refused(distplan_add_piece(plan, 0, DISTPLAN_SOURCE, &piece, NULL), "span over");
  distplan_destroy(plan);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("distplan strides");
  TCase *cases = tcase_create("strides");
  tcase_add_loop_test(cases, strided_pieces_are_cast_in_place, 0, COUNT(CASTS));
  tcase_add_test(cases, bad_strides_and_casts_are_refused);
  suite_add_tcase(suite, cases);
  return suite;
}
