// Builders for the rewrites that write ops of their own: generics with plain loops, and reshapes.
#ifndef DIST_PASSES_PROPAGATE_REWRITE_LOOPS_H
#define DIST_PASSES_PROPAGATE_REWRITE_LOOPS_H

#include "passes/propagate/build.h"

enum { DIST_NO_LOOP = -1, DIST_MOST_LOOP_OPERANDS = 16 };

// An operand of a generic. Each dim follows a loop, or is read at 0.
typedef struct DistLooped {
  MlirValue tensor;
  int loops[DIST_MAX_DIMS];
} DistLooped;

int dist_dim_count(MlirValue tensor);
// Its dims follow the loops from `first` on.
DistLooped dist_looped(MlirValue tensor, int first);
// How a structured op reads an operand. False for a scalar, or for any other kind of index.
bool dist_looped_read(MlirOperation op, intptr_t operand, DistLooped *out_looped);
// The dim that follows the loop, or -1.
int dist_looped_dim(const DistLooped *looped, int loop);

typedef struct DistLoopNest {
  int loop_count;
  size_t count, result_count; // the last operands are the destinations
  DistLooped operands[DIST_MOST_LOOP_OPERANDS];
} DistLoopNest;

// A linalg.generic whose body has only its arguments. Loops that the last operand lacks are
// reductions. Null when memory runs out.
MlirOperation dist_build_nest(DistPool *pool, DistCursor at, const DistLoopNest *nest);
DistCursor dist_cursor_in(MlirOperation generic);
MlirValue dist_body_argument(MlirOperation op, intptr_t index);
void dist_build_yield(DistCursor at, const MlirValue *values, size_t count);
// `name` is arith.cmpi or arith.cmpf.
MlirValue dist_build_compare(DistCursor at, const char *name, int64_t predicate, MlirValue left,
                             MlirValue right);

// A shape, with a value for each `?`.
typedef struct DistExtents {
  int dim_count;
  int64_t dims[DIST_MAX_DIMS];
  MlirValue sizes[DIST_MAX_DIMS];
} DistExtents;

DistExtents dist_build_extents(DistCursor at, MlirValue tensor);
void dist_extents_insert(DistExtents *extents, int dim, int64_t size);
void dist_extents_remove(DistExtents *extents, int dim);
MlirType dist_extents_type(const DistExtents *extents, MlirType element);
MlirValue dist_build_filled(DistCursor at, const DistExtents *extents, MlirValue scalar);

// Makes a static dim two, of which the inner has this size.
MlirValue dist_build_split_dim(DistCursor at, MlirValue tensor, int dim, int64_t inner);
// Makes a static dim and the next one.
MlirValue dist_build_join_dims(DistCursor at, MlirValue tensor, int dim);
// Lengthens a static dim to `size`.
MlirValue dist_build_padded(DistCursor at, MlirValue tensor, int dim, int64_t size,
                            MlirValue padding);

#endif
