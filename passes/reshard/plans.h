// The planner's requests for reshards in the IR. Equal reshards share one, across ranks too.
#ifndef DIST_PASSES_RESHARD_PLANS_H
#define DIST_PASSES_RESHARD_PLANS_H

#include "core/map.h"
#include "dialect/ir/ops.h"
#include "passes/common/options.h"
#include "passes/views/cone.h"
#include "planner/reshard/bucket.h"
#include "planner/views/move.h"

// Zero-initialise it and set `pool`. It serves one context, and options that plan alike.
typedef struct DistPlanCache {
  DistPool *pool;
  DistMap requests, moves;
  DistLayouts layouts;
  DistGroups groups;
} DistPlanCache;

// NULL when memory runs out.
DistRequest *dist_plan_cache_request(DistPlanCache *cache, const DistOptions *options,
                                     MlirType type, MlirAttribute src, MlirAttribute dst);

// What a chain's layouts must come from.
DistLayouts *dist_plan_cache_layouts(DistPlanCache *cache);

// The request for a move through views. The chain may be in any pool. NULL when memory runs out.
DistRequest *dist_plan_cache_move(DistPlanCache *cache, const DistOptions *options,
                                  const DistChain *chain);

// The request for tensor `index` of a shard_tensor, reshard or bucket. NULL after an error.
DistRequest *dist_reshard_request(DistPlanCache *cache, const DistOptions *options,
                                  MlirOperation op, size_t index);

// All the tensors of such an op, for `options->plans`. NULL after an error or when the pool runs
// out.
const DistBucketTensor *dist_reshard_tensors(DistPool *pool, const DistOptions *options,
                                             MlirOperation op);

#endif
