// Rewrites that a first choice of layouts calls for. Each keeps the program's values under any
// layouts, and leaves the graph stale if it sets `*has_changed`. False when memory runs out.
#ifndef DIST_PASSES_PROPAGATE_REWRITE_REWRITE_H
#define DIST_PASSES_PROPAGATE_REWRITE_REWRITE_H

#include "passes/propagate/graph.h"

// A top-k or an argmax along a sharded dim first picks from each shard, and then from those.
bool dist_pick_candidates(const DistGraph *graph, bool *has_changed);

// Into how many pieces a dim of the tensor is cut, as its users find it.
int64_t dist_tensor_ways(const DistGraphTensor *tensor, int dim);

#endif
