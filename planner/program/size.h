// Sizes that may depend on `?` dims: constants, or entries of one table that all ranks share.
#ifndef DIST_PLANNER_PROGRAM_SIZE_H
#define DIST_PLANNER_PROGRAM_SIZE_H

#include <stdint.h>

#include "core/layout.h"
#include "core/map.h"

// A constant if it is not negative, and otherwise entry `-1 - size` of the table. The table holds
// each expression once, with sums and products in one form, so `==` is a good test of equality. It
// can miss equal sizes, but never calls different ones equal.
typedef int64_t DistSize;

typedef enum DistSizeOp {
  DIST_SIZE_DIM,      // dim `right` of argument `left`, both plain numbers
  DIST_SIZE_RECEIVED, // a size that only its sender knows, until the two are matched
  DIST_SIZE_ADD,
  DIST_SIZE_SUBTRACT,
  DIST_SIZE_MULTIPLY,
  DIST_SIZE_FLOOR_DIVIDE,
  DIST_SIZE_CEIL_DIVIDE,
  DIST_SIZE_MIN,
  DIST_SIZE_MAX,
  DIST_SIZE_EQUAL, // 1 or 0
  DIST_SIZE_LESS,
} DistSizeOp;

typedef struct DistSizeEntry {
  DistSizeOp op;
  DistSize left, right;
  bool open;          // it holds a DIST_SIZE_RECEIVED
  bool resolving;     // guards against a size that is defined by itself
  DistSize resolved;  // an equal size that may be less open; at first the entry itself
  size_t resolved_at; // the table's `unifications` when `resolved` was last brought up to date
} DistSizeEntry;

// Zero-initialise it and set `pool`. Arithmetic never fails: it gives 0 and sets `invalid` or the
// pool's `exhausted`, and the table's owner looks at those after each op.
typedef struct DistSizes {
  DistPool *pool;
  DIST_VECTOR(DistSizeEntry) entries;
  DistMap index;
  size_t unifications;
  bool invalid; // constants overflowed or were divided by zero
} DistSizes;

static inline bool dist_size_is_constant(DistSize size) {
  return size >= 0;
}

// Any integer as a size, and back. A negative one is the entry 0 - n, which folds like a constant.
DistSize dist_size_of_integer(DistSizes *sizes, int64_t value);
bool dist_size_as_integer(const DistSizes *sizes, DistSize size, int64_t *out_value);

static inline const DistSizeEntry *dist_size_entry(const DistSizes *sizes, DistSize size) {
  return &sizes->entries.items[-1 - size];
}

// `op` is one of the arithmetic ones. Constants are folded.
DistSize dist_size_apply(DistSizes *sizes, DistSizeOp op, DistSize left, DistSize right);
DistSize dist_size_add(DistSizes *sizes, DistSize left, DistSize right);
DistSize dist_size_multiply(DistSizes *sizes, DistSize left, DistSize right);
DistSize dist_size_product(DistSizes *sizes, const DistSize *factors, size_t count);

// passes/kernels needs none of the rest.

DistSize dist_size_of_argument(DistSizes *sizes, int64_t argument, int64_t dim);

typedef struct DistSizeRange {
  DistSize begin, size;
} DistSizeRange;

// A piece of a dim, as torch.chunk cuts it. dist_build_chunk is the same formula as ops.
DistSizeRange dist_size_chunk(DistSizes *sizes, DistSize whole, const DistWays *ways,
                              int64_t number);

// A new size that stands for whatever dist_size_unify later equates it with.
DistSize dist_size_received(DistSizes *sizes);

// The same size in terms of what has been unified so far.
DistSize dist_size_resolve(DistSizes *sizes, DistSize size);

// Equates two sizes if one is still unknown. False if both are known and are not the same entry.
bool dist_size_unify(DistSizes *sizes, DistSize one, DistSize other);

// Writes a size as a constant times the rest, which is 1 for a constant.
int64_t dist_size_factor(const DistSizes *sizes, DistSize size, DistSize *out_rest);

// Folds one op. False if it overflows or divides by zero.
bool dist_size_fold(DistSizeOp op, int64_t left, int64_t right, int64_t *out_value);

#endif
