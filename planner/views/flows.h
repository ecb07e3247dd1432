// Decides who sends each cell of a demand to whom. A cell enters each rank that lacks it once, and
// each node that lacks it once, which is the least on both counts.
//
//   holder -> [one node's entry] -> each node's entry -> the node's other consumers
//
// Without nodes, each rank is a node. The optional hop adds no bytes: it relieves holders that too
// many want something of. Each role goes to the candidate that has done the least so far, and a
// large cell is cut so that the roles go round.
#ifndef DIST_PLANNER_VIEWS_FLOWS_H
#define DIST_PLANNER_VIEWS_FLOWS_H

#include "core/route.h"
#include "planner/reshard/planner.h"
#include "planner/views/demand.h"

// A box of a source's grid.
typedef struct DistFlowBox {
  const DistSourceDemand *source;
  const int64_t *offset, *size;
  DistElementType wire;
} DistFlowBox;

// What one rank does with a box. `held` may also be a wanted box that the rank has received it in.
typedef struct DistFlow {
  const DistFlowBox *box;
  const DistPlacedBox *held, *wanted; // either may be NULL
  const int64_t *from;                // one rank, or NULL
  DistRanks to;
  int stage;
  bool rereads;
} DistFlow;

// All that one rank does.
typedef struct DistFlows {
  DIST_VECTOR(DistFlow) boxes;
  DIST_VECTOR(const DistFillDemand *) fills;
} DistFlows;

typedef struct DistFlowCount {
  int64_t bytes, across_bytes, routes; // `across_bytes` enter nodes; 0 if those are unknown
  int64_t *direct_bytes;               // that each rank would send if none relayed
} DistFlowCount;

// False when memory runs out, if there are over `most_routes`, or if counting would take too long.
bool dist_flows_count(DistPool *pool, const DistDemand *demand, int64_t ranks_per_node,
                      int64_t most_routes, DistFlowCount *out_count);

// Gives a list for each of the demand's ranks, all in one order. `piece_bytes` has the largest
// pieces, by DistSide. NULL when memory runs out.
const DistFlows *dist_flows_plan(DistPool *pool, const DistDemand *demand,
                                 const DistFlowCount *count, const int64_t *piece_bytes,
                                 const DistPlanOptions *options);

#endif
