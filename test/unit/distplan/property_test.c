// Random plans. The oracle knows, for each element, which ranks hold it and which want it.
#include "test/unit/distplan/oracle.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SEEDS = 8, PLANS = 150, RANKS = 6, DIMS = 3, LONGEST = 9, TENSORS = 8, PIECES = 4096 };
enum { ELEMENTS = LONGEST * LONGEST * LONGEST };

typedef struct Box {
  int64_t offsets[DIMS], shape[DIMS];
} Box;

typedef struct Tensor {
  char name[16];
  DistrtType type;
  int dim_count;
  int64_t shape[DIMS];
  unsigned ranks[2][ELEMENTS]; // by side: a bit for each rank that holds, or wants, the element
} Tensor;

typedef struct Added {
  DistplanSide side;
  int tensor, index, rank;
  Box box;
} Added;

typedef struct Trial {
  uint64_t random;
  Distplan *plan;
  int world, tensor_count, added_count;
  int64_t max_scratch, ranks_per_node;
  Tensor tensors[TENSORS];
  Added added[PIECES];
} Trial;

static int below(Trial *trial, int64_t limit) {
  trial->random = trial->random * 6364136223846793005u + 1442695040888963407u;
  return (int)((trial->random >> 33) % (uint64_t)limit);
}

static Trial *begin(int seed, int number) {
  Trial *trial = calloc(1, sizeof *trial);
  trial->random = (uint64_t)seed * PLANS + (uint64_t)number;
  trial->world = 1 + below(trial, RANKS);
  trial->max_scratch = below(trial, 3) ? 1 << 20 : 4096;
  trial->ranks_per_node = number % 4;
  DistplanOptions options = {.size = sizeof options,
                             .max_scratch = trial->max_scratch,
                             .ranks_per_node = trial->ranks_per_node};
  OK(distplan_create(trial->world, &options, &trial->plan));
  return trial;
}

static int add_tensor(Trial *trial, DistrtType type) {
  Tensor *tensor = &trial->tensors[trial->tensor_count];
  (void)snprintf(tensor->name, sizeof tensor->name, "t%d", trial->tensor_count);
  tensor->type = type;
  tensor->dim_count = below(trial, 8) ? 1 + below(trial, DIMS) : 0;
  for (int dim = 0; dim < tensor->dim_count; dim++)
    tensor->shape[dim] = below(trial, 25) ? 1 + below(trial, LONGEST) : 0;
  DistplanTensor whole = {sizeof whole, tensor->name, type, tensor->dim_count,
                          .shape = tensor->shape};
  int number = -1;
  OK(distplan_add_tensor(trial->plan, &whole, &number));
  ck_assert_int_eq(number, trial->tensor_count++);
  return number;
}

static void note(Trial *trial, Added added) {
  Tensor *tensor = &trial->tensors[added.tensor];
  for (int64_t at = 0; at < volume(tensor->dim_count, added.box.shape); at++)
    tensor->ranks[added.side][whole_index(tensor->dim_count, tensor->shape, added.box.offsets,
                                          added.box.shape, at)] |= 1u << added.rank;
  ck_assert_int_lt(trial->added_count, PIECES);
  trial->added[trial->added_count++] = added;
}

static void add_piece(Trial *trial, int tensor, DistplanSide side, Box box) {
  DistplanPiece piece = {sizeof piece, below(trial, trial->world), box.offsets, box.shape, NULL};
  int index = -1;
  OK(distplan_add_piece(trial->plan, tensor, side, &piece, &index));
  note(trial, (Added){side, tensor, index, piece.rank, box});
}

static Box whole_box(const Tensor *tensor) {
  Box box = {0};
  memcpy(box.shape, tensor->shape, sizeof box.shape);
  return box;
}

static Box random_box(Trial *trial, const Tensor *tensor) {
  Box box = whole_box(tensor);
  for (int dim = 0; dim < tensor->dim_count; dim++) {
    int one = below(trial, box.shape[dim] + 1), other = below(trial, box.shape[dim] + 1);
    if (below(trial, 3)) {
      box.offsets[dim] = one < other ? one : other;
      box.shape[dim] = abs(one - other);
    }
  }
  return box;
}

static void add_tiling(Trial *trial, int tensor, DistplanSide side, Box box, int depth) {
  int dim_count = trial->tensors[tensor].dim_count;
  if (depth == 0 || dim_count == 0) {
    for (int copies = 1 + below(trial, 2); copies > 0; copies--)
      add_piece(trial, tensor, side, box);
    return;
  }
  int dim = below(trial, dim_count), cut = below(trial, box.shape[dim] + 1);
  Box rest = box;
  rest.offsets[dim] += cut;
  rest.shape[dim] -= cut;
  box.shape[dim] = cut;
  add_tiling(trial, tensor, side, box, depth - 1);
  add_tiling(trial, tensor, side, rest, below(trial, depth));
}

static void chunk(Box *box, int dim, int count, int index) {
  int64_t size = box->shape[dim], step = (size + count - 1) / count;
  int64_t start = step * index < size ? step * index : size;
  box->offsets[dim] += start;
  box->shape[dim] = size - start < step ? size - start : step;
}

// `reduce` is that of any partial axis, and NONE for no such axis.
static void add_layout(Trial *trial, int number, DistplanSide side, DistrtReduce reduce) {
  const Tensor *tensor = &trial->tensors[number];
  int ranks[RANKS] = {0, 1, 2, 3, 4, 5}, mesh[2] = {1 + below(trial, trial->world)};
  mesh[1] = 1 + below(trial, trial->world / mesh[0]);
  bool shuffled = below(trial, 2);
  for (int at = 1; shuffled && at < trial->world; at++) {
    int other = below(trial, at + 1);
    ranks[at] = ranks[other];
    ranks[other] = at;
  }
  DistplanPlacement placements[2];
  for (int axis = 0; axis < 2; axis++) {
    placements[axis] = (DistplanPlacement){.size = sizeof *placements, .reduce = reduce};
    if (reduce && below(trial, 3) == 0)
      placements[axis].kind =
          reduce == DISTRT_REDUCE_SUM && below(trial, 2) ? DISTPLAN_PARTIAL_AVG : DISTPLAN_PARTIAL;
    else if (tensor->dim_count > 0 && below(trial, 4))
      placements[axis] =
          (DistplanPlacement){sizeof *placements, DISTPLAN_SHARD,
                              .dim = below(trial, tensor->dim_count), .order = below(trial, 2)};
  }
  DistplanLayout layout = {sizeof layout, 2, mesh, shuffled ? ranks : NULL, placements};
  int index = -1, first = placements[1].order < placements[0].order;
  OK(distplan_add_layout(trial->plan, number, side, &layout, &index));
  for (int position = 0; position < mesh[0] * mesh[1]; position++) {
    const int coordinates[] = {position / mesh[1], position % mesh[1]};
    Box box = whole_box(tensor);
    for (int turn = 0, axis = first; turn < 2; turn++, axis = !axis)
      if (placements[axis].kind == DISTPLAN_SHARD)
        chunk(&box, placements[axis].dim, mesh[axis], coordinates[axis]);
    note(trial, (Added){side, number, index, ranks[position], box});
  }
}

static void add_side(Trial *trial, int tensor, DistplanSide side, bool covers) {
  if (covers && below(trial, 3))
    add_tiling(trial, tensor, side, whole_box(&trial->tensors[tensor]), below(trial, 5));
  else if (covers)
    add_layout(trial, tensor, side, DISTRT_REDUCE_NONE);
  if (covers && below(trial, 6) == 0)
    add_layout(trial, tensor, side, DISTRT_REDUCE_NONE);
  for (int extra = below(trial, 3) ? below(trial, 9) : 0; extra > 0; extra--)
    add_piece(trial, tensor, side, random_box(trial, &trial->tensors[tensor]));
}

static void check_pieces(const Trial *trial, const DistrtProgram *program) {
  for (const Added *added = trial->added; added < trial->added + trial->added_count; added++) {
    const DistrtTensor *port = added->side == DISTPLAN_SOURCE
                                   ? distrt_program_argument(program, added->index)
                                   : distrt_program_result(program, added->index);
    const DistrtPiece *piece = distrt_tensor_piece(port, added->rank);
    size_t bytes = (size_t)port->dim_count * sizeof(int64_t);
    ck_assert_msg(piece && !port->unplaced &&
                      strcmp(port->name, trial->tensors[added->tensor].name) == 0 &&
                      (bytes == 0 || (memcmp(piece->offsets, added->box.offsets, bytes) == 0 &&
                                      memcmp(piece->shape, added->box.shape, bytes) == 0)),
                  "index %d is not the piece that rank %d added", added->index, added->rank);
  }
}

static Outcome run(const Trial *trial) {
  DistrtProgram *program = NULL;
  OK(distplan_build(trial->plan, &program));
  check_pieces(trial, program);
  Outcome outcome = run_and_check(program);
  ck_assert_int_le(outcome.most_scratch, trial->max_scratch);
  distrt_program_destroy(program);
  return outcome;
}

static void end(Trial *trial) {
  distplan_destroy(trial->plan);
  free(trial);
}

// What some ranks, as bits, want and do not hold between them.
static int64_t lacking_bytes(const Trial *trial, unsigned ranks) {
  int64_t bytes = 0;
  for (const Tensor *tensor = trial->tensors; tensor < trial->tensors + trial->tensor_count;
       tensor++)
    for (int at = 0; at < ELEMENTS; at++)
      if (tensor->ranks[DISTPLAN_TARGET][at] & ranks &&
          !(tensor->ranks[DISTPLAN_SOURCE][at] & ranks))
        bytes += (int64_t)distrt_type_size(tensor->type);
  return bytes;
}

START_TEST(each_rank_and_node_receives_just_what_it_lacks) {
  for (int number = 0; number < PLANS; number++) {
    Trial *trial = begin(_i, number);
    for (int count = below(trial, TENSORS + 1); count > 0; count--) {
      int tensor = add_tensor(trial, (DistrtType)below(trial, DISTRT_COMPLEX_F64 + 1));
      add_side(trial, tensor, DISTPLAN_SOURCE, true);
      add_side(trial, tensor, DISTPLAN_TARGET, below(trial, 2));
    }
    Outcome outcome = run(trial);
    for (int rank = 0; rank < trial->world; rank++)
      ck_assert_int_eq(outcome.received[rank], lacking_bytes(trial, 1u << rank));
    int64_t across = trial->ranks_per_node ? 0 : -trial->world;
    for (unsigned node = (1u << trial->ranks_per_node) - 1; node; node <<= trial->ranks_per_node)
      across += lacking_bytes(trial, node);
    ck_assert_int_eq(outcome.across, across);
    end(trial);
  }
}
END_TEST

START_TEST(layouts_keep_the_value) {
  static const DistrtReduce reduces[] = {DISTRT_REDUCE_NONE, DISTRT_REDUCE_SUM, DISTRT_REDUCE_MAX};
  for (int number = 0; number < PLANS; number++) {
    Trial *trial = begin(_i, number);
    // Equal draws give equal tensors, which share their collectives.
    bool alike = below(trial, 2);
    int count = 1 + below(trial, TENSORS);
    for (uint64_t random = trial->random; count > 0; count--) {
      trial->random = alike ? random : trial->random;
      int tensor = add_tensor(trial, DISTRT_F32);
      add_layout(trial, tensor, DISTPLAN_SOURCE, reduces[below(trial, COUNT(reduces))]);
      add_layout(trial, tensor, DISTPLAN_TARGET, reduces[below(trial, COUNT(reduces))]);
    }
    run(trial);
    end(trial);
  }
}
END_TEST

// The message's last box must be wanted by its rank, and held by none.
static void check_refusal(const Tensor *tensor, const char *message) {
  static const char START[] = "tensor 't0': rank ";
  ck_assert_msg(strncmp(message, START, strlen(START)) == 0, "%s", message);
  long rank = strtol(message + strlen(START), NULL, 10);
  char *cursor = strrchr(message, '[');
  Box box = {0};
  for (int dim = 0; dim < tensor->dim_count; dim++) {
    box.offsets[dim] = strtol(cursor + 1, &cursor, 10);
    box.shape[dim] = strtol(cursor + 1, &cursor, 10) - box.offsets[dim];
  }
  ck_assert_int_gt(volume(tensor->dim_count, box.shape), 0);
  for (int64_t at = 0; at < volume(tensor->dim_count, box.shape); at++) {
    int64_t place = whole_index(tensor->dim_count, tensor->shape, box.offsets, box.shape, at);
    if (tensor->ranks[DISTPLAN_SOURCE][place] ||
        !(tensor->ranks[DISTPLAN_TARGET][place] >> rank & 1))
      ck_abort_msg("%s", message);
  }
}

START_TEST(exactly_the_uncovered_are_refused) {
  int refused = 0;
  for (int number = 0; number < PLANS; number++) {
    Trial *trial = begin(_i, number);
    const Tensor *tensor = &trial->tensors[add_tensor(trial, DISTRT_I16)];
    add_side(trial, 0, DISTPLAN_SOURCE, false);
    add_side(trial, 0, DISTPLAN_TARGET, false);
    bool covered = true;
    for (int at = 0; at < ELEMENTS; at++)
      covered &= tensor->ranks[DISTPLAN_SOURCE][at] || !tensor->ranks[DISTPLAN_TARGET][at];
    if (covered) {
      run(trial);
    } else {
      DistrtProgram *program = NULL;
      DistrtStatus status = distplan_build(trial->plan, &program);
      ck_assert_int_eq(distrt_status_code(status), DISTRT_INVALID_ARGUMENT);
      check_refusal(tensor, distrt_status_message(status));
      distrt_status_free(status);
      refused++;
    }
    end(trial);
  }
  ck_assert(refused > PLANS / 10 && refused < PLANS - PLANS / 10);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("distplan properties");
  TCase *cases = tcase_create("properties");
  tcase_add_loop_test(cases, each_rank_and_node_receives_just_what_it_lacks, 0, SEEDS);
  tcase_add_loop_test(cases, layouts_keep_the_value, 0, SEEDS);
  tcase_add_loop_test(cases, exactly_the_uncovered_are_refused, 0, SEEDS);
  suite_add_tcase(suite, cases);
  return suite;
}
