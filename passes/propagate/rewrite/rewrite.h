// Rewrites that a first choice of layouts calls for. Each keeps the program's values under any
// layouts, and a change leaves the graph stale. False when memory runs out.
#ifndef DIST_PASSES_PROPAGATE_REWRITE_REWRITE_H
#define DIST_PASSES_PROPAGATE_REWRITE_REWRITE_H

#include "passes/propagate/graph.h"

// A top-k or an argmax along a sharded dim first picks from each shard, and then from those.
bool dist_pick_candidates(const DistGraph *graph, bool *has_changed);

// `x @ table[ids]` reads each matrix in the table, on the rank that has it.
// Before that, dims of the looked-up matrices that an einsum has merged are parted again.
bool dist_unmerge_look_ups(DistPool *pool, MlirOperation function);
bool dist_has_routed_products(MlirOperation function);
bool dist_route_to_experts(const DistGraph *graph);

#endif
