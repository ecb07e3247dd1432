// A request and a cost, as the built-in rules see them.
#ifndef DIST_PLANNER_RESHARD_REQUEST_H
#define DIST_PLANNER_RESHARD_REQUEST_H

#include "include/dist/rule.h"
#include "planner/reshard/planner.h"
#include "planner/reshard/wide.h"

struct DistCost {
  int64_t total_bytes, busiest_bytes;
  int64_t across_bytes; // between nodes; the planner counts it, and not the rules
};

struct DistRequest {
  DistPool *pool;
  DistShape shape;
  DistLayout src, dst;
  DistPlanOptions options; // with the defaults filled in
  bool spans_nodes;        // nodes are known, and there are several to share work within

  // Of a move through views (planner/views/move.h), whose `src` only repeats its `dst`. A route's
  // `operand` then says which of the sources it reads.
  struct DistViewMove *views;
  size_t source_count;
  unsigned spread_dims; // a bit for each dim along which `spread` may cut; 0 for all

  DistRequest *root; // itself, or the request that this is a part of
  DIST_VECTOR(DistRequest *) subrequests;
  const char *error; // the root's counts
  int depth;         // of rules calling rules; the root's counts

  // What all ranks share, each worked out on first use.
  const DistRule *rule, *builtin_rule;
  const struct DistAxisChange *axis_change;
  const struct DistTilings *tilings;
  const struct DistComposition *composition;
  const struct DistCells *cells;
  const struct DistRouting *routing;
  const struct DistSpread *spread;
  const struct DistDynamicModel *dynamic_model;
  struct DistLayoutBoxes *boxes; // those that users' rules have asked for
  DistMap node_holders;
  DistSummary summary;
};

int64_t dist_request_element_bytes(const DistRequest *request);

// The largest source piece plus the largest destination piece.
int64_t dist_request_shard_bytes(const DistRequest *request);

#endif
