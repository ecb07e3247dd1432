// The reshard planner, as the passes use it:
//
//   DistRequest *request = dist_request_create(pool, &shape, &src, &dst, &options);
//   for each rank: dist_request_plan(request, rank, rank_pool, &steps);
//
// A request remembers its rule and the analysis that all ranks share, so keep it for as long as
// there are ranks, or equal reshards, to plan. One thread at a time may use it.
#ifndef DIST_PLANNER_RESHARD_PLANNER_H
#define DIST_PLANNER_RESHARD_PLANNER_H

#include "core/pool.h"
#include "planner/reshard/groups.h"
#include "planner/reshard/step.h"

typedef struct DistRegistry DistRegistry;
typedef struct DistRequest DistRequest;

#define DIST_DEFAULT_MAX_SCRATCH ((int64_t)64 << 20)

// Where a tensor changes its type on the way. The request has the narrower one, which travels.
typedef enum DistCastEnd {
  DIST_CAST_NOWHERE,
  DIST_CAST_AT_SOURCE,
  DIST_CAST_AT_TARGET
} DistCastEnd;

// Zeroes give the defaults.
typedef struct DistPlanOptions {
  const DistRegistry *registry; // users' rules; see include/dist/rule.h
  int64_t max_scratch;
  int64_t ranks_per_node; // 0 if nodes are unknown
  // Up to this many bytes, a rank's load is spread only if it passes twice its two shards.
  int64_t small_bytes;
  DistCastEnd cast;   // the first step's routes cast; neither layout may then have a partial
  DistGroups *groups; // in the same pool; requests that are to share a bucket need the same one
} DistPlanOptions;

// Every rank has the same number of steps, with the same layouts. The first step's `src` and the
// last one's `dst` equal the request's, and there are no steps only if those two are equal.
typedef struct DistSteps {
  const DistStep *items;
  size_t count;
} DistSteps;

// Bytes count a `?` as 1.
typedef struct DistSummary {
  const char *rule;
  int64_t total_bytes;   // received by all ranks together
  int64_t busiest_bytes; // the most that one rank sends, or receives
  int64_t least_bytes;   // the lower bound on total_bytes; for a partial `dst`, the least known
  int64_t across_bytes, least_across_bytes; // of those two, between nodes; 0 if nodes are unknown
} DistSummary;

// Requires layouts that core/check.h accepts for the shape. Copies the structs, but
// borrows the meshes' names and ranks. `options` may be NULL. NULL when out of memory.
DistRequest *dist_request_create(DistPool *pool, const DistShape *shape, const DistLayout *src,
                                 const DistLayout *dst, const DistPlanOptions *options);

// The steps live in `pool`, and point into the request's. These two return false when memory runs
// out or a user's rule fails, and dist_request_error says which.
bool dist_request_plan(DistRequest *request, int64_t cur_rank, DistPool *pool,
                       DistSteps *out_steps);
bool dist_request_summarize(DistRequest *request, DistSummary *out_summary);
const char *dist_request_error(const DistRequest *request);

// Also true after one has failed, so that planning reports it.
bool dist_request_suits_user_rule(DistRequest *request);

// The most memory that a reshard may take beyond its source and destination: `max_scratch`, or
// twice its two shards plus 64 KiB if that is less. A plan's intermediates take at most half.
int64_t dist_scratch_budget(int64_t max_scratch, int64_t src_shard_bytes, int64_t dst_shard_bytes);

#endif
