// One tensor on its way through its plan's steps, and the ops that this rank gets for them.
#ifndef DIST_PASSES_RESHARD_TENSOR_PLAN_H
#define DIST_PASSES_RESHARD_TENSOR_PLAN_H

#include "passes/reshard/plans.h"

typedef struct DistTensorPlan {
  MlirValue value; // so far; null while this rank holds no piece
  MlirType type;
  DistShape shape;
  MlirAttribute dst;
  MlirLocation location;
  DistSteps steps;
  bool padded;
  // The same on every rank. It is recorded when ranks may have to learn a `?` from other ranks.
  int64_t number;
  bool shares_dims;

  const DistStep *step; // the one being lowered
} DistTensorPlan;

typedef DIST_VECTOR(DistTensorPlan *) DistTensorPlans;
typedef DIST_VECTOR(DistRoute) DistRouteList;

typedef struct DistReshardSite {
  DistPool *pool;
  DistCursor at;
  int64_t rank;
} DistReshardSite;

// Builds the ops for tensors that travel together, and leaves each one's result in its `value`.
bool dist_tensor_plans_lower(const DistReshardSite *site, DistTensorPlan *plans, size_t count);

// Replaces the plan by one padded allgather or reduce_scatter, if that is all it needs.
bool dist_tensor_plan_try_padded(const DistReshardSite *site, DistTensorPlan *plan,
                                 MlirAttribute src);

// Appends the plan's current step as routes over the given operand and result. The step is neither
// an allreduce, an allgather nor a reduce_scatter.
bool dist_tensor_plan_append_routes(const DistReshardSite *site, const DistTensorPlan *plan,
                                    int64_t operand, int64_t result, DistRouteList *routes);

#endif
