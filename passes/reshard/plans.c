#include "passes/reshard/plans.h"

static DistPlanOptions plan_options(DistPlanCache *cache, const DistOptions *options) {
  DistPlanOptions plan = {.registry = options->rules,
                          .max_scratch = options->max_scratch,
                          .ranks_per_node = options->ranks_per_node};
  cache->groups.pool = cache->pool;
  plan.groups = &cache->groups;
  return plan;
}

DistRequest *dist_plan_cache_request(DistPlanCache *cache, const DistOptions *options,
                                     MlirType type, MlirAttribute src, MlirAttribute dst) {
  const void *key[] = {type.ptr, src.ptr, dst.ptr};
  DistRequest *request = dist_map_get(&cache->requests, key, sizeof key);
  if (request)
    return request;
  DistShape shape;
  dist_shape_from_type(type, &shape);
  DistLayout from = dist_layout_from_attr(src);
  DistLayout to = dist_layout_from_attr(dst);
  DistPlanOptions plan = plan_options(cache, options);
  request = dist_request_create(cache->pool, &shape, &from, &to, &plan);
  return request && dist_map_put(cache->pool, &cache->requests, key, sizeof key, request) ? request
                                                                                          : NULL;
}

DistLayouts *dist_plan_cache_layouts(DistPlanCache *cache) {
  cache->layouts.pool = cache->pool;
  return &cache->layouts;
}

DistRequest *dist_plan_cache_move(DistPlanCache *cache, const DistOptions *options,
                                  const DistChain *chain) {
  DistPool scratch = {0};
  DistKey key = {0};
  dist_chain_spell(chain, &scratch, &key);
  DistRequest *request = scratch.exhausted ? NULL : dist_map_find(&cache->moves, &key);
  if (!request && !scratch.exhausted) {
    const DistChain *kept = dist_chain_copy(cache->pool, chain);
    DistPlanOptions plan = plan_options(cache, options);
    request = kept ? dist_request_through_views(cache->pool, kept, &plan) : NULL;
    request = request && dist_map_add(cache->pool, &cache->moves, &key, request) ? request : NULL;
  }
  cache->pool->exhausted |= scratch.exhausted;
  dist_pool_release(&scratch);
  return request;
}

static DistRequest *request_through_views(DistPlanCache *cache, const DistOptions *options,
                                          MlirOperation op, size_t index) {
  DistPool scratch = {0};
  DistCone cone;
  DistRequest *request =
      dist_cone_of_reshard(&cone, &scratch, dist_plan_cache_layouts(cache), op, index)
          ? dist_plan_cache_move(cache, options, &cone.chain)
          : NULL;
  if (scratch.exhausted || cache->pool->exhausted)
    dist_op_error(op, "out of memory");
  else if (request && !dist_request_views(request))
    dist_op_error(op, "%s", dist_request_error(request));
  dist_pool_release(&scratch);
  return request && dist_request_views(request) ? request : NULL;
}

DistRequest *dist_reshard_request(DistPlanCache *cache, const DistOptions *options,
                                  MlirOperation op, size_t index) {
  MlirValue input = mlirOperationGetOperand(op, (intptr_t)index);
  if (dist_op_is_folded_view(dist_value_owner(input)))
    return request_through_views(cache, options, op, index);
  MlirAttribute src = dist_value_layout(input);
  if (DIST_IS_NULL(src)) {
    dist_op_error(op, "operand %zu of %s has no layout; run --dist-propagate first", index,
                  dist_op_name(op));
    return NULL;
  }
  MlirAttribute dst = dist_value_layout(mlirOperationGetResult(op, (intptr_t)index));
  DistRequest *request = dist_plan_cache_request(cache, options, mlirValueGetType(input), src, dst);
  if (!request)
    dist_op_error(op, "out of memory");
  return request;
}

const DistBucketTensor *dist_reshard_tensors(DistPool *pool, const DistOptions *options,
                                             MlirOperation op) {
  intptr_t count = mlirOperationGetNumResults(op);
  DistBucketTensor *tensors = DIST_NEW(pool, DistBucketTensor, count);
  bool padded = !DIST_IS_NULL(dist_op_attr(op, "padded"));
  for (intptr_t i = 0; tensors && i < count; i++) {
    MlirValue input = mlirOperationGetOperand(op, i);
    if (mlirAttributeEqual(dist_value_layout(input),
                           dist_value_layout(mlirOperationGetResult(op, i))))
      continue;
    tensors[i] =
        (DistBucketTensor){dist_reshard_request(options->plans, options, op, (size_t)i), padded};
    if (!tensors[i].request)
      return NULL;
  }
  return tensors;
}
