// The five moves on two ranks, as someone would write them with MPI alone.
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

#include "test/bench/stage.h"

typedef struct Plain {
  MPI_Datatype type;
  MPI_Op sum;
  char *packed;
} Plain;

static float widen(uint16_t half) {
  uint32_t bits = (uint32_t)half << 16;
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

// MPI has no bf16.
static void add_bf16(void *addends, void *totals, int *count, MPI_Datatype *type) {
  (void)type;
  const uint16_t *restrict addend = addends;
  uint16_t *restrict total = totals;
  for (int i = 0, end = *count; i < end; i++) {
    float sum = widen(addend[i]) + widen(total[i]);
    uint32_t bits;
    memcpy(&bits, &sum, sizeof bits);
    total[i] = (uint16_t)((bits + 0x7fff + (bits >> 16 & 1)) >> 16);
  }
}

static int count_of(const Stage *stage, const Piece *piece) {
  return (int)(piece->bytes / stage->element_size);
}

static void p_to_r(Stage *stage, void *state) {
  Plain *plain = state;
  MPI_Allreduce(stage->inputs->data, stage->outputs->data, count_of(stage, stage->outputs),
                plain->type, plain->sum, MPI_COMM_WORLD);
}

static void p_to_s0(Stage *stage, void *state) {
  Plain *plain = state;
  MPI_Reduce_scatter_block(stage->inputs->data, stage->outputs->data,
                           count_of(stage, stage->outputs), plain->type, plain->sum,
                           MPI_COMM_WORLD);
}

static void s0_to_r(Stage *stage, void *state) {
  Plain *plain = state;
  int count = count_of(stage, stage->inputs);
  MPI_Allgather(stage->inputs->data, count, plain->type, stage->outputs->data, count, plain->type,
                MPI_COMM_WORLD);
}

static void s1_to_r(Stage *stage, void *state) {
  Plain *plain = state;
  const Piece *in = stage->inputs;
  int count = count_of(stage, in);
  MPI_Allgather(in->data, count, plain->type, plain->packed, count, plain->type, MPI_COMM_WORLD);
  size_t run = in->columns * stage->element_size;
  for (size_t row = 0; row < in->rows; row++)
    for (size_t rank = 0; rank < 2; rank++)
      memcpy(stage->outputs->data + (2 * row + rank) * run,
             plain->packed + (rank * in->rows + row) * run, run);
}

static void s0_to_s1(Stage *stage, void *state) {
  Plain *plain = state;
  const Piece *in = stage->inputs;
  size_t run = in->columns / 2 * stage->element_size;
  for (size_t row = 0; row < in->rows; row++)
    for (size_t rank = 0; rank < 2; rank++)
      memcpy(plain->packed + (rank * in->rows + row) * run, in->data + (2 * row + rank) * run, run);
  int count = count_of(stage, in) / 2;
  MPI_Alltoall(plain->packed, count, plain->type, stage->outputs->data, count, plain->type,
               MPI_COMM_WORLD);
}

static void destroy(void *state) {
  Plain *plain = state;
  if (plain->sum != MPI_SUM)
    MPI_Op_free(&plain->sum);
  free(plain->packed);
  free(plain);
}

// The session has started MPI.
Contender *add_mpi_contenders(Stage *stage, Contender *next) {
  static const struct {
    const char *move;
    void (*call)(Stage *, void *);
  } moves[] = {
      {"P-R", p_to_r}, {"S0-R", s0_to_r}, {"S1-R", s1_to_r}, {"S0-S1", s0_to_s1}, {"P-S0", p_to_s0},
  };
  for (size_t i = 0; i < sizeof moves / sizeof *moves; i++) {
    if (!stage_moves(stage, moves[i].move))
      continue;
    Plain *plain = bench_allocate(sizeof *plain);
    *plain = (Plain){MPI_FLOAT, MPI_SUM, bench_allocate(stage->outputs->bytes)};
    if (stage->source->type == DISTRT_BF16) {
      plain->type = MPI_UINT16_T;
      MPI_Op_create(add_bf16, 1, &plain->sum);
    }
    *next++ =
        (Contender){.name = "plain MPI", .state = plain, .call = moves[i].call, .destroy = destroy};
  }
  return next;
}
