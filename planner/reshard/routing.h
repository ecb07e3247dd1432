// Picks the strategy for an exchange's paths: the one with the fewest hops that keeps the busiest
// rank within bounds, found by adding up every rank's load under each in turn.
#ifndef DIST_PLANNER_RESHARD_ROUTING_H
#define DIST_PLANNER_RESHARD_ROUTING_H

#include "planner/reshard/paths.h"

typedef struct DistRouting {
  DistPaths paths;
  DistCost cost; // with very many cells or across nodes, its busiest rank is an estimate
} DistRouting;

// NULL when out of memory.
const DistRouting *dist_request_routing(DistRequest *request);

#endif
