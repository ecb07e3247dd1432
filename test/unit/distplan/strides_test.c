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

// A tensor cut into `rows` times `columns` blocks, which `count` ranks from `first` on hold in
// turn.
typedef struct Cut {
  int first, count, rows, columns;
} Cut;

static void add_grid(Distplan *plan, DistplanSide side, Cut cut, const int64_t *shape) {
  for (int at = cut.count; at-- > 0;) {
    int64_t height = (shape[0] - 1) / cut.rows + 1, width = (shape[1] - 1) / cut.columns + 1;
    int64_t offsets[] = {at / cut.columns % cut.rows * height, at % cut.columns * width};
    int64_t size[] = {offsets[0] + height > shape[0] ? shape[0] - offsets[0] : height,
                      offsets[1] + width > shape[1] ? shape[1] - offsets[1] : width};
    DistplanPiece piece = {sizeof piece, cut.first + at, offsets, size, NULL};
    OK(distplan_add_piece(plan, 0, side, &piece, NULL));
  }
}

// The caller frees it.
static char *fill_piece(const DistrtPiece *piece, DistrtType type) {
  char *data = malloc((size_t)volume(2, piece->shape) * distrt_type_size(type));
  for (int64_t at = 0; at < volume(2, piece->shape); at++)
    put(type, data, at,
        value_at(piece->offsets[0] + at / piece->shape[1],
                 piece->offsets[1] + at % piece->shape[1]));
  return data;
}

static int64_t shared_length(const DistrtPiece *one, const DistrtPiece *other, int dim) {
  int64_t length = 0;
  for (int64_t at = one->offsets[dim]; at < one->offsets[dim] + one->shape[dim]; at++)
    length += at >= other->offsets[dim] && at < other->offsets[dim] + other->shape[dim];
  return length;
}

static bool gathers(const DistrtStats *stats) {
  for (int at = 0; at < stats->op_count; at++)
    if (strcmp(stats->ops[at].name, "dist.allgather") == 0)
      return true;
  return false;
}

static const struct {
  Cut source, target;
  bool has_many_replicas;
} GRIDS[] = {{{0, 16, 16, 1}, {0, 16, 1, 2}, true}, {{0, 8, 8, 1}, {8, 8, 2, 1}, true},
             {{0, 16, 16, 1}, {0, 16, 1, 1}, true}, {{0, 4, 4, 1}, {0, 4, 4, 1}, false},
             {{0, 4, 2, 2}, {4, 4, 2, 2}, false},   {{0, 4, 4, 1}, {0, 4, 1, 4}, false},
             {{0, 1, 1, 1}, {1, 2, 1, 1}, false}};

START_TEST(pieces_on_a_grid_take_the_rules_and_cast) {
  enum { WORLD = 16 };
  int cast = _i % COUNT(CASTS), grid = _i / COUNT(CASTS);
  DistrtType source = CASTS[cast].source, target = CASTS[cast].target;
  const int64_t shape[] = {63, 600};
  Distplan *plan = NULL;
  OK(distplan_create(WORLD, NULL, &plan));
  DistplanTensor tensor = {sizeof tensor, "w", source, 2, shape, true, target};
  OK(distplan_add_tensor(plan, &tensor, NULL));
  add_grid(plan, DISTPLAN_SOURCE, GRIDS[grid].source, shape);
  add_grid(plan, DISTPLAN_TARGET, GRIDS[grid].target, shape);
  DistrtProgram *program = NULL;
  DistrtSession *session = NULL;
  OK(distplan_build(plan, &program));
  OK(distrt_session_create(program, NULL, &session));
  const DistrtTensor *from = distrt_program_argument(program, 0);
  const DistrtTensor *to = distrt_program_result(program, 0);
  char *held[WORLD] = {0}, *got[WORLD] = {0};
  for (int rank = 0; rank < WORLD; rank++) {
    const DistrtPiece *has = distrt_tensor_piece(from, rank),
                      *wants = distrt_tensor_piece(to, rank);
    if (has) {
      held[rank] = fill_piece(has, source);
      OK(distrt_session_bind_argument(session, rank, 0, held[rank], source, 2, has->shape));
    }
    if (wants) {
      size_t bytes = (size_t)volume(2, wants->shape) * distrt_type_size(target);
      got[rank] = calloc(1, bytes);
      OK(distrt_session_bind_result(session, rank, 0, got[rank], bytes));
    }
  }
  OK(distrt_session_run(session));
  for (int rank = 0; rank < WORLD; rank++) {
    const DistrtPiece *has = distrt_tensor_piece(from, rank),
                      *wants = distrt_tensor_piece(to, rank);
    if (wants) {
      const DistrtStats *stats = distrt_session_stats(session, rank);
      int64_t count = volume(2, wants->shape);
      char *right = fill_piece(wants, target);
      ck_assert(memcmp(got[rank], right, (size_t)count * distrt_type_size(target)) == 0);
      count -= has ? shared_length(has, wants, 0) * shared_length(has, wants, 1) : 0;
      ck_assert_int_eq(stats->received_bytes, count * CASTS[cast].wire_bytes);
      ck_assert_int_eq(gathers(stats), GRIDS[grid].has_many_replicas &&
                                           distrt_type_size(target) <= distrt_type_size(source));
      free(right);
    }
    free(held[rank]);
    free(got[rank]);
  }
  distrt_session_destroy(session);
  distrt_program_destroy(program);
  distplan_destroy(plan);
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
  tcase_add_loop_test(cases, pieces_on_a_grid_take_the_rules_and_cast, 0,
                      COUNT(CASTS) * COUNT(GRIDS));
  tcase_add_test(cases, bad_strides_and_casts_are_refused);
  suite_add_tcase(suite, cases);
  return suite;
}
