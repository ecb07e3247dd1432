// A bucket's tensors on their way through their plans' steps, and one rank's transfers for them.
#ifndef DIST_PLANNER_RESHARD_BUCKET_H
#define DIST_PLANNER_RESHARD_BUCKET_H

#include "planner/reshard/planner.h"

// One tensor of a bucket, as all ranks see it. It has no padding, so that a list of them is a key.
typedef struct DistBucketTensor {
  DistRequest *request; // NULL if the tensor stays as it is
  int64_t padded;       // it takes one padded collective, if that is all it needs
} DistBucketTensor;

typedef struct DistTensorPlan {
  int64_t index; // in the bucket
  DistShape shape;
  DistSteps steps;
  bool is_held; // this rank has a piece, after the steps so far
  bool casts;   // in its first step, from or to the type of `shape`
  // The same on every rank. It is recorded when ranks may have to learn a `?` from other ranks.
  int64_t number;
  bool shares_dims;

  const DistStep *step; // the current one

  // A move through views has an operand for each source that it reads. Each of those has a plan of
  // its own, with just the last two fields and the `index`.
  size_t source_count, source;
  bool is_source;
} DistTensorPlan;

typedef DIST_VECTOR(DistTensorPlan *) DistTensorPlans;
typedef DIST_VECTOR(DistRoute) DistRouteList;

// The tensors whose current steps are one transfer.
typedef struct DistTransferPlans {
  const DistTensorPlan *first; // it may be neither an operand nor a result
  DistTensorPlans operands, results;
} DistTransferPlans;

typedef bool DistTransferVisitor(void *state, const DistTransfer *transfer,
                                 const DistTransferPlans *plans);

typedef struct DistBucket {
  DistPool *pool;
  int64_t rank;
  DistTensorPlan *plans;
  size_t count;
  DistTransferVisitor *visit;
  void *state;
} DistBucket;

// Fills in a zeroed plan, but for its `number`. It fails as dist_request_plan does.
bool dist_bucket_plan(const DistBucket *bucket, size_t index, DistBucketTensor tensor);

// Visits the rank's transfers in order. False when the visitor is, or when memory runs out.
bool dist_bucket_visit_transfers(const DistBucket *bucket);

// Makes the plan one padded allgather or reduce_scatter, if that is all it needs.
bool dist_bucket_try_padded(const DistBucket *bucket, DistTensorPlan *plan, DistRequest *request);

// Appends the plan's current step as routes over the given operand and result. The step is neither
// an allreduce, an allgather nor a reduce_scatter.
bool dist_bucket_append_routes(const DistBucket *bucket, const DistTensorPlan *plan,
                               int64_t operand, int64_t result, DistRouteList *routes);

#endif
