// An estimate of what a reshard costs, cheap enough to ask for every candidate of every op: a
// request takes time in proportion to the ranks. On one mesh and with even shards it is the plan's
// own total over the ranks, wherever named collectives make the change.
#ifndef DIST_PLANNER_RESHARD_ESTIMATE_H
#define DIST_PLANNER_RESHARD_ESTIMATE_H

#include "core/layout.h"

// The bytes that a rank receives to bring a tensor of `bytes` between two canonical layouts, as if
// its shards were even.
double dist_estimate_bytes(double bytes, const DistLayout *from, const DistLayout *to);

// The same with a little for the launch, so that it is 0 only if no rank communicates.
double dist_estimate_cost(double bytes, const DistLayout *from, const DistLayout *to);

// The bytes of one of the tensor's even shards.
double dist_shard_bytes(double bytes, const DistLayout *layout);

#endif
