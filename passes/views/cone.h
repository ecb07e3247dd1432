// Reads a chain of views out of the IR. A value's *cone* is the ops that it is made by, back to the
// values that are stored: its sources. Reshards and barriers within it change no element, so the
// chain leaves them out.
#ifndef DIST_PASSES_VIEWS_CONE_H
#define DIST_PASSES_VIEWS_CONE_H

#include "passes/views/ops.h"

// One struct for each layout, since chains compare them by address. Zero-initialise it and set
// `pool`.
typedef struct DistLayouts {
  DistPool *pool;
  DistMap by_attr;
} DistLayouts;

// Zero-initialise it and set the fields down to `state`.
typedef struct DistCone {
  DistChain chain; // only its pool
  DistLayouts *layouts;
  // Whether to go on through the op that makes a value: a view, a reshard or a barrier. Fills are
  // always read as such.
  bool (*enters)(void *state, MlirValue value);
  void *state;

  DIST_VECTOR(MlirValue) sources;
  DIST_VECTOR(MlirValue) inner; // the values that were entered, each after its inputs
  DistMap numbers;              // value -> its number in the chain
} DistCone;

// False when memory runs out, or after an error for ops that cannot be a chain.
bool dist_cone_add_target(DistCone *cone, MlirValue value, MlirAttribute layout);

// The cone of a reshard's operand, through the ops that are marked as folded. With no such op, that
// operand is its one source.
bool dist_cone_of_reshard(DistCone *out_cone, DistPool *pool, DistLayouts *layouts,
                          MlirOperation op, size_t index);

// The operands that a view, a reshard or a barrier moves into this result: how many, and the first.
// Any other value has none.
size_t dist_moved_operands(MlirValue value, intptr_t *out_first);

bool dist_layout_attr_is_partial(MlirAttribute layout);

#endif
