// An estimate of what a reshard costs, cheap enough to ask for every candidate of every op.
#ifndef DIST_PASSES_PROPAGATE_COST_H
#define DIST_PASSES_PROPAGATE_COST_H

#include "core/layout.h"

// The bytes that a rank receives to bring a tensor of `bytes` between two canonical layouts, as if
// its shards were even.
double dist_estimate_bytes(double bytes, const DistLayout *from, const DistLayout *to);

// The same with a little for the launch, so that it is 0 exactly when no rank communicates.
double dist_estimate_cost(double bytes, const DistLayout *from, const DistLayout *to);

// The bytes of one of the tensor's even shards.
double dist_shard_bytes(double bytes, const DistLayout *layout);

// The layout with its partials reduced to replicas.
DistLayout dist_layout_reduced(const DistLayout *layout);

bool dist_mesh_same_grid(const DistMesh *a, const DistMesh *b);
// Whether every rank of `inner` is on `outer`.
bool dist_mesh_covers(const DistMesh *outer, const DistMesh *inner);

#endif
