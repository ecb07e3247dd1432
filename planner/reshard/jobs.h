// Decides, for each cell, which source addends go into which destination addend. That fixes the
// total traffic, at the least there can be; paths.h then decides who carries it.
//
// Without a partial destination a cell is one job. With one, an addend stays where it is if all
// replicas of some destination addend hold it already, provided that the two reduce kinds agree.
// Addends that must move are merged, so that replicas share one result rather than several, unless
// each is so nearly in place that topping it up is cheaper.
#ifndef DIST_PLANNER_RESHARD_JOBS_H
#define DIST_PLANNER_RESHARD_JOBS_H

#include "planner/reshard/cells.h"
#include "planner/reshard/plan.h"

// Combine some of a cell's addends, and give the result to every replica of one destination addend.
typedef struct DistJob {
  const DistCell *cell;
  const int64_t *addends; // of the source, ascending
  int64_t addend_count;
  int64_t target;           // the destination's addend
  const int64_t *consumers; // its ranks, by replica
  DistResidents residents;  // the consumers that hold one of `addends`
  DistScale scale;
} DistJob;

// Working memory for dist_jobs_visit, whose jobs last only as long as the call to the visitor.
typedef struct DistJobs DistJobs;
typedef bool DistJobVisitor(void *context, const DistJob *job);

// NULL when out of memory.
DistJobs *dist_jobs_create(const DistCells *cells);
bool dist_jobs_visit(DistJobs *jobs, const DistCell *cell, DistJobVisitor *visit, void *context);

bool dist_job_has_addend(const DistJob *job, int64_t addend);

// The bytes that all jobs together move, counting a `?` as 1. False when out of memory.
bool dist_request_least_bytes(DistRequest *request, int64_t *out_bytes);

#endif
