// What a reshard must give, worked out element by element. It shares no arithmetic with the
// planner: a rank's piece is the list of the elements that it holds.
#ifndef DIST_TEST_UNIT_PLAN_ORACLE_H
#define DIST_TEST_UNIT_PLAN_ORACLE_H

#include "test/unit/plan/cases.h"

enum { MAX_WORLD = 64, DYNAMIC_EXTENT = 3 }; // a `?` is run at this size

typedef struct Piece {
  bool is_held;
  int64_t sizes[DIST_MAX_DIMS], count;
  int64_t *elements; // row-major indices into the whole tensor, in the buffer's order
  double *values;
  int64_t addend;
} Piece;

// The values start as NaN.
Piece oracle_piece(DistPool *pool, const DistShape *shape, const DistLayout *layout, int64_t rank);

// Each rank's source piece, filled with small whole numbers.
void oracle_inputs(DistPool *pool, const Case *reshard, Piece *out_pieces);

double oracle_identity(DistReduceKind kind);
double oracle_combine(DistReduceKind kind, double a, double b);

// NULL if replicas agree and both sides' pieces have the same value, or else what is wrong.
const char *oracle_judge(DistPool *pool, const Case *reshard, const Piece *inputs,
                         const Piece *outputs);

// In bytes, for a destination with no partial. `busiest` also needs a source with none.
typedef struct Bounds {
  int64_t total;
  double busiest;
} Bounds;

Bounds oracle_bounds(DistPool *pool, const Case *reshard, const Piece *inputs,
                     const Piece *outputs);

// The bytes that must enter nodes, where neither layout has a partial.
int64_t oracle_across_bytes(DistPool *pool, const Case *reshard, const Piece *inputs,
                            const Piece *outputs, int64_t ranks_per_node);

#endif
