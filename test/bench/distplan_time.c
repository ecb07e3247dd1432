// The time that libdistplan takes for a piece, as the pieces grow in number. It fails if a piece
// takes over three times as long at 16 times the pieces.
#include <distplan.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { RANKS = 64, FEW = 1 << 13, GROWTH = 16, MOST_RATIO = 3, TRIES = 3 };

typedef enum Pattern { EXPERTS, SHIFTED_GRID, STAIRS, PATTERNS } Pattern;
static const char *const NAMES[PATTERNS] = {"experts", "shifted grid", "stairs"};

static void check(DistrtStatus status) {
  if (!status)
    return;
  (void)fprintf(stderr, "distplan_time: %s\n", distrt_status_message(status));
  exit(1);
}

static void add(Distplan *plan, DistplanSide side, int64_t rank, int64_t row, int64_t column,
                int64_t rows, int64_t columns) {
  DistplanPiece piece = {sizeof piece, (int)(rank % RANKS), (int64_t[]){row, column},
                         (int64_t[]){rows, columns}, NULL};
  check(distplan_add_piece(plan, 0, side, &piece, NULL));
}

static void add_pieces(Distplan *plan, Pattern pattern, int64_t count) {
  int64_t side = 1;
  while (side * side < count)
    side++;
  for (int64_t at = 0; at < count; at++) {
    if (pattern == EXPERTS) { // each row moves to another rank
      add(plan, DISTPLAN_SOURCE, at, at, 0, 1, count);
      add(plan, DISTPLAN_TARGET, at * RANKS / count, at, 0, 1, count);
    } else if (pattern == SHIFTED_GRID) { // a target meets four sources
      add(plan, DISTPLAN_SOURCE, at, at / side * 2, at % side * 2, 2, 2);
      if (at % side + 1 < side && at + side + 1 < count)
        add(plan, DISTPLAN_TARGET, at / 7, at / side * 2 + 1, at % side * 2 + 1, 2, 2);
    } else { // no two columns are cut at the same row, and rank 0 has the lower parts
      add(plan, DISTPLAN_SOURCE, at, 0, at, at, 1);
      add(plan, DISTPLAN_SOURCE, 0, at, at, count - at, 1);
    }
  }
  if (pattern == STAIRS)
    add(plan, DISTPLAN_TARGET, 0, 0, 0, count, count);
}

static double least_seconds(Pattern pattern, int64_t count) {
  double least = 0;
  for (int attempt = 0; attempt < TRIES; attempt++) {
    clock_t start = clock();
    Distplan *plan = NULL;
    DistrtProgram *program = NULL;
    check(distplan_create(RANKS, NULL, &plan));
    DistplanTensor tensor = {sizeof tensor, "w", DISTRT_BF16, 2,
                             .shape = (int64_t[]){count, count}};
    check(distplan_add_tensor(plan, &tensor, NULL));
    add_pieces(plan, pattern, count);
    check(distplan_build(plan, &program));
    double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
    least = attempt == 0 || seconds < least ? seconds : least;
    distrt_program_destroy(program);
    distplan_destroy(plan);
  }
  return least;
}

// Llama-3-405B's weights, each rank's as one piece: from FSDP in f32 to DP x TP in bf16.
static double model_seconds(int ranks) {
  enum { HIDDEN = 16384, KV = 1024, WIDE = 53248, LAYERS = 126, TP = 8, WHOLE = 2 };
  static const int64_t LAYER[][3] = {{HIDDEN, HIDDEN, 0}, {KV, HIDDEN, 0},    {KV, HIDDEN, 0},
                                     {HIDDEN, HIDDEN, 1}, {WIDE, HIDDEN, 0},  {WIDE, HIDDEN, 0},
                                     {HIDDEN, WIDE, 1},   {HIDDEN, 1, WHOLE}, {HIDDEN, 1, WHOLE}};
  enum { WEIGHTS = sizeof LAYER / sizeof *LAYER };
  clock_t start = clock();
  Distplan *plan = NULL;
  DistrtProgram *program = NULL;
  check(distplan_create(ranks, NULL, &plan));
  for (int number = 0; number < LAYERS * WEIGHTS; number++) {
    const int64_t *shape = LAYER[number % WEIGHTS];
    DistplanTensor tensor = {sizeof tensor, NULL, DISTRT_F32, 2, shape, true, DISTRT_BF16};
    check(distplan_add_tensor(plan, &tensor, NULL));
    for (int rank = 0; rank < 2 * ranks; rank++) {
      bool wants = rank >= ranks;
      int64_t offsets[3] = {0}, size[3] = {shape[0], shape[1]}, dim = wants ? shape[2] : 0;
      size[dim] /= wants ? TP : ranks;
      offsets[dim] = size[dim] * (wants ? rank % TP : rank);
      DistplanPiece piece = {sizeof piece, rank % ranks, offsets, size, NULL};
      check(distplan_add_piece(plan, number, (DistplanSide)wants, &piece, NULL));
    }
  }
  check(distplan_build(plan, &program));
  double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
  distrt_program_destroy(program);
  distplan_destroy(plan);
  return seconds;
}

int main(void) {
  bool met = true;
  printf("%-14s %7d pieces %7d pieces   time for a piece\n", "", 2 * FEW, 2 * FEW * GROWTH);
  for (Pattern pattern = EXPERTS; pattern < PATTERNS; pattern++) {
    double few = least_seconds(pattern, FEW), many = least_seconds(pattern, (int64_t)FEW * GROWTH);
    printf("%-14s %12.3f s %12.3f s   %.2fx\n", NAMES[pattern], few, many, many / few / GROWTH);
    met &= many / few / GROWTH <= MOST_RATIO;
  }
  printf("Llama-3-405B's layers as pieces on 512 ranks: %.2f s\n", model_seconds(512));
  return !met;
}
