// One move's buffers in this process, and the contenders that take turns on them.
#ifndef DIST_TEST_BENCH_STAGE_H
#define DIST_TEST_BENCH_STAGE_H

#include <distrt.h>

// One rank's piece of a matrix.
typedef struct Piece {
  const DistrtPiece *box;
  char *data;
  size_t rows, columns, bytes;
} Piece;

typedef struct Stage {
  const char *move; // "P-R", "S0-R", "S1-R", "S0-S1", "P-S0" or "R-S1"
  DistrtProgram *program;
  DistrtSession *session;
  const DistrtTensor *source, *destination;
  size_t element_size;
  int first_rank, rank_count;
  bool on_gpus;
  Piece *inputs, *outputs; // for each rank of this process
} Stage;

typedef struct Contender {
  const char *name;
  bool is_yardstick; // it moves the same bytes, but not to the right places
  void *state;
  void (*call)(Stage *stage, void *state);
  // Instead of `call`: makes the calls and returns the seconds that they took.
  double (*time_calls)(Stage *stage, int calls);
  void (*destroy)(void *state);
} Contender;

// These end the process on any failure.

void stage_create(Stage *stage, const char *program_path, const char *move, const char *backend);
void stage_destroy(Stage *stage);
bool stage_moves(const Stage *stage, const char *move);
void stage_spoil_outputs(Stage *stage);
void stage_check_outputs(Stage *stage, const char *contender);

_Noreturn void bench_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
void bench_must(DistrtStatus status);
void *bench_allocate(size_t bytes);

// Each adds its contenders to a list, and returns the list's new end.
Contender *add_loop_contenders(Stage *stage, Contender *next);
Contender *add_mpi_contenders(Stage *stage, Contender *next);
Contender *add_gpu_contenders(Stage *stage, Contender *next);

#endif
