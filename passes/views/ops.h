// Recognises the ops that only rearrange, repeat, pad or cast elements, with static shapes.
#ifndef DIST_PASSES_VIEWS_OPS_H
#define DIST_PASSES_VIEWS_OPS_H

#include "dialect/ir/ops.h"
#include "planner/views/chain.h"

typedef enum DistViewKind {
  DIST_VIEW_NONE,
  DIST_VIEW_FILL, // one constant everywhere, or a tensor.empty
  DIST_VIEW_RESHAPE,
  DIST_VIEW_TRANSPOSE,
  DIST_VIEW_MAP, // a cast or a broadcast, which may transpose too
  DIST_VIEW_SLICE,
  DIST_VIEW_INSERT,
  DIST_VIEW_CONCAT,
  DIST_VIEW_PAD,
} DistViewKind;

typedef struct DistViewOp {
  MlirOperation op;
  DistViewKind kind;
  size_t input_count;       // its elements come from so many operands, which are the first ones
  DistShape shape;          // of the result
  bool rounds;              // it is a cast that may change a value
  uint64_t fill;            // the bits of a fill or of padding
  int along[DIST_MAX_DIMS]; // of a transpose or a map, as dist_chain_permute takes it
} DistViewOp;

// The op may be null.
DistViewOp dist_view_op_read(MlirOperation op);

// Adds the op's result to the chain, given the numbers of its inputs there.
size_t dist_view_op_add(const DistViewOp *view, const size_t *inputs, DistChain *chain);

const char *dist_view_op_name(const DistViewOp *view); // "cast", "concat", ...

// Whether the op is part of the move that uses it, so that it has no layout and never runs.
bool dist_op_is_folded_view(MlirOperation op);

#endif
