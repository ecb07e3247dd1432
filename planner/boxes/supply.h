// Plans one tensor from each rank's lists of boxes. Each element enters each rank that wants it and
// lacks it exactly once, which is the fewest bytes, and ranks that hold the same share the sending.
// It also enters each node once: by a rank that wants it, which passes it on to the others there.
#ifndef DIST_PLANNER_BOXES_SUPPLY_H
#define DIST_PLANNER_BOXES_SUPPLY_H

#include "core/side.h"
#include "planner/boxes/cover.h"

// One side's boxes and the rank of each, in rising order of rank.
typedef struct DistRankBoxes {
  DistBoxes boxes;
  DIST_VECTOR(int64_t) ranks;
} DistRankBoxes;

// Where one part of a target comes from. The supplies of a target tile it.
typedef struct DistSupply {
  DistBox box;
  size_t target;
  // A source on any rank, or else an earlier target on the same rank, which must be filled first.
  DistSide from_side;
  size_t from;
  // Targets on other ranks of the node, which get it from this one's rank and have no supply of it.
  const size_t *onward;
  size_t onward_count;
} DistSupply;

typedef struct DistSupplyRequest {
  DistPool *pool;
  DistShape shape;
  DistRankBoxes sides[2]; // by DistSide: the sources and the targets
  int64_t ranks_per_node; // 0 if nodes are unknown
  // What each rank sends, and what it takes in for its node. This adds to both, so that the tensors
  // of a program even them out together.
  int64_t *sent_bytes, *entered_bytes;
  bool (*visit)(void *state, const DistSupply *supply);
  void *state;
  const char *error; // set, in the pool, if the sources do not cover the targets
} DistSupplyRequest;

// False after that error, when the visitor is, or when memory runs out.
bool dist_visit_supplies(DistSupplyRequest *request);

#endif
