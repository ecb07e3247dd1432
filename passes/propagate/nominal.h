// What a tensor's size counts as when costs are compared. An argument's `?` has a fixed size, and
// the others follow from it, so that merging [batch, ?] into `?` does not seem to shrink a tensor.
#ifndef DIST_PASSES_PROPAGATE_NOMINAL_H
#define DIST_PASSES_PROPAGATE_NOMINAL_H

#include "passes/propagate/graph.h"

// Sets `sizes` and `bytes`. The producer's inputs must have theirs. False when memory runs out.
bool dist_tensor_measure(DistPool *pool, DistGraphTensor *tensor, const DistPort *port);

#endif
