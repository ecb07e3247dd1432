// The holders of a request's blocks by node, and the least that must cross between nodes.
#ifndef DIST_PLANNER_RESHARD_NODE_HOLDERS_H
#define DIST_PLANNER_RESHARD_NODE_HOLDERS_H

#include "core/nodes.h"
#include "planner/reshard/cells.h"

// Stands for every addend, or for every replica.
enum { DIST_ALL_HOLDERS = -1 };

// Of a block of one of the request's tilings. With every addend and replica, a member's position is
// its addend times the replicas plus its replica. NULL when out of memory.
const DistNodes *dist_request_holders(DistRequest *request, const DistTiling *tiling, int64_t block,
                                      int64_t addend, int64_t replica);

// Each element enters each node that wants it and lacks it once. A partial's sum is made once: each
// node with addends sends on one. It is 0 for a partial destination, which has no such simple
// bound. False when out of memory.
bool dist_request_least_across_bytes(DistRequest *request, int64_t *out_bytes);

// How many parts to cut a cell into, so that `ranks` can share the work on a block by taking turns
// at its cells' parts.
int64_t dist_count_turns(int64_t ranks, DistWide cell_bytes, DistWide block_bytes);

#endif
