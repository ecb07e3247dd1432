// A move through views, as a request that is planned and bucketed like any reshard. Its rule is
// `views`, and its first step is routes that read the chain's sources and write its target. Any
// others gather in place.
#ifndef DIST_PLANNER_VIEWS_MOVE_H
#define DIST_PLANNER_VIEWS_MOVE_H

#include "planner/reshard/bucket_needs.h"
#include "planner/views/chain.h"

// A move is planned for all its ranks at once, so it has a limit of its own.
enum { DIST_MOST_MOVE_ROUTES = 1 << 22 };

typedef struct DistViewMove {
  const DistChain *chain;
  int64_t routes; // on all ranks together, roughly
  DistBucketNeeds needs;
} DistViewMove;

// The chain has one target, and lives in the pool. NULL when out of memory.
DistRequest *dist_request_through_views(DistPool *pool, const DistChain *chain,
                                        const DistPlanOptions *options);

// NULL for a plain reshard, and for a move that is over the limit, whose request has failed.
const DistViewMove *dist_request_views(const DistRequest *request);

typedef struct DistLeast {
  int64_t bytes, across_bytes; // in all, and between nodes
} DistLeast;

// The fewest bytes that give all of a chain's targets: each element enters each rank that lacks it
// once, in its narrowest type. Both are -1 if counting would take too long, or when memory runs
// out.
DistLeast dist_chain_least(DistPool *pool, const DistChain *chain, int64_t ranks_per_node);

#endif
