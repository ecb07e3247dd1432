// Decides who carries a job. Each part of its cell takes one path:
//
//   addends -> [gatherer] -> owner -> [relay] -> the other consumers
//
// The owner is the first to have the result. Every path moves the same bytes, so the optional hops
// only spread the load. The ranks are picked with no search and no shared state: a block's cells
// are laid end to end, and the i-th of its n ranks does the i-th n-th of that. So any rank can
// work out any path alone, and a block has at most as many parts as cells plus ranks.
#ifndef DIST_PLANNER_RESHARD_PATHS_H
#define DIST_PLANNER_RESHARD_PATHS_H

#include "planner/reshard/gaps.h"
#include "planner/reshard/jobs.h"

typedef struct DistStrategy {
  bool splits_cells; // or else a cell goes whole to the rank whose share holds its middle
  bool gathers;      // holders reduce for the consumers
  bool relays;       // consumers pass results on for the owners
} DistStrategy;

typedef struct DistPath {
  DistPart part;
  int64_t replica;                // of the source, whose addends are used
  int64_t gatherer, owner, relay; // ranks; one that is not needed equals the owner
  // The consumers that this path serves, by replica. Of those, `receivers` are reached by its last
  // hop.
  int64_t first_consumer, end_consumer, receivers;
} DistPath;

typedef struct DistPaths {
  const DistCells *cells;
  DistJobs *jobs;
  DistStrategy strategy;
  DistGaps held_copies;              // in a source block's cells, once for each consumer
  DistGaps settled_src, settled_dst; // cells that no consumer lacks
} DistPaths;

typedef void DistPathVisitor(void *context, const DistJob *job, const DistPath *path);

// Leaves the strategy to the caller. False when out of memory.
bool dist_paths_init(const DistCells *cells, DistPaths *out_paths);

// A rank that holds no part of the job may give its replica as `only_consumer`, to skip paths that
// cannot concern it; otherwise that is -1.
void dist_paths_visit(const DistPaths *paths, const DistJob *job, int64_t only_consumer,
                      DistPathVisitor *visit, void *context);

#endif
