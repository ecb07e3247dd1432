// --dist-reshard-rank: asks the planner for this rank's steps of each reshard, and builds their
// ops. Requires layouts on everything.
#include "passes/common/passes.h"
#include "passes/propagate/build.h"
#include "passes/propagate/layout_check.h"
#include "passes/propagate/sizes.h"
#include "passes/reshard/plans.h"
#include "planner/reshard/bucket.h"

typedef struct Pass {
  DistOptions options; // with the rank and the plan cache filled in
  int64_t tensors_so_far;
  DistMap sizes; // in the functions that cut a `?` dim
} Pass;

// What the IR has of a tensor that the bucket plans.
typedef struct Tensor {
  MlirValue value;          // so far, if this rank holds a piece
  const MlirValue *sources; // of a move through views
  MlirType type;
  MlirAttribute dst;
  MlirLocation location;
  MlirValue ruler; // if a `?` dim is cut
} Tensor;

typedef struct Reshard {
  DistBucket bucket;
  Tensor *tensors;
  DistCursor at;
} Reshard;

static Tensor *tensor_of(const Reshard *reshard, const DistTensorPlan *plan) {
  return &reshard->tensors[plan->index];
}

// An empty tensor on a mesh of the rank's, whose `?` dims tell a transfer the whole tensor's.
static MlirValue build_ruler(const Pass *pass, const Reshard *reshard, const Tensor *tensor,
                             MlirValue result) {
  int64_t dims[DIST_MAX_DIMS + 1], shape[DIST_MAX_DIMS];
  MlirValue sizes[DIST_MAX_DIMS + 1];
  int count = 0;
  for (int dim = 0, dim_count = dist_shape_of(result, shape); dim < dim_count; dim++) {
    if (shape[dim] != DIST_DYNAMIC)
      continue;
    sizes[count] = dist_found_size(&pass->sizes, result, dim);
    dims[count++] = DIST_DYNAMIC;
  }
  dims[count] = 0;
  MlirValue ruler = dist_build_empty(reshard->at, dist_tensor_like(result, count + 1, dims), sizes);
  MlirAttribute held = dist_layout_attr_holds(tensor->dst, reshard->bucket.rank)
                           ? tensor->dst
                           : dist_value_layout(tensor->value);
  MlirAttribute layout = dist_layout_attr_on(dist_layout_attr_mesh(held), NULL);
  (void)dist_op_set_layouts(reshard->bucket.pool, dist_value_owner(ruler), &layout);
  return ruler;
}

static bool plan_tensor(Pass *pass, const Reshard *reshard, MlirOperation op, size_t index,
                        DistBucketTensor moved) {
  Tensor *tensor = &reshard->tensors[index];
  tensor->value = mlirOperationGetOperand(op, (intptr_t)index);
  tensor->type = mlirValueGetType(tensor->value);
  tensor->dst = dist_value_layout(mlirOperationGetResult(op, (intptr_t)index));
  DistCone cone;
  if (!dist_cone_of_reshard(&cone, reshard->bucket.pool,
                            dist_plan_cache_layouts(pass->options.plans), op, index))
    return false;
  tensor->sources = cone.sources.items;
  reshard->bucket.plans[index].number = pass->tensors_so_far++;
  if (!dist_bucket_plan(&reshard->bucket, index, moved))
    return dist_error(tensor->location, "%s", dist_request_error(moved.request));
  DistSteps steps = reshard->bucket.plans[index].steps;
  if (steps.count > 0 && steps.items->dynamic_cut_count > 0)
    tensor->ruler = build_ruler(pass, reshard, tensor, mlirOperationGetResult(op, (intptr_t)index));
  return !reshard->bucket.pool->exhausted;
}

static bool build_op(void *state, const DistTransfer *transfer, const DistTransferPlans *plans) {
  const Reshard *reshard = state;
  DistPool *pool = reshard->bucket.pool;
  MlirValue *operands = DIST_NEW(pool, MlirValue, plans->operands.count + 1);
  MlirType *types = DIST_NEW(pool, MlirType, plans->results.count);
  MlirAttribute *layouts = DIST_NEW(pool, MlirAttribute, plans->results.count);
  if (!operands || !types || !layouts)
    return false;
  for (size_t i = 0; i < plans->operands.count; i++) {
    const DistTensorPlan *plan = plans->operands.items[i];
    const Tensor *tensor = tensor_of(reshard, plan);
    operands[i] = plan->is_source ? tensor->sources[plan->source] : tensor->value;
  }
  for (size_t i = 0; i < plans->results.count; i++) {
    const DistTensorPlan *plan = plans->results.items[i];
    types[i] = tensor_of(reshard, plan)->type;
    layouts[i] = plan->step == &plan->steps.items[plan->steps.count - 1]
                     ? tensor_of(reshard, plan)->dst
                     : dist_layout_attr(mlirTypeGetContext(types[i]), plan->step->dst);
  }
  DistCursor at = reshard->at;
  at.location = tensor_of(reshard, plans->first)->location;
  operands[plans->operands.count] = tensor_of(reshard, plans->first)->ruler;
  DistTransferValues values = {operands, plans->operands.count + (transfer->dynamic_cut_count > 0),
                               types, layouts, plans->results.count};
  MlirOperation op = dist_transfer_build(pool, at, transfer, &values);
  for (size_t i = 0; !DIST_IS_NULL(op) && i < plans->results.count; i++)
    tensor_of(reshard, plans->results.items[i])->value = mlirOperationGetResult(op, (intptr_t)i);
  return !DIST_IS_NULL(op);
}

static bool replace_reshard(Pass *pass, DistPool *pool, MlirOperation op) {
  size_t count = mlirOperationGetNumResults(op);
  DistTensorPlan *plans = DIST_NEW(pool, DistTensorPlan, count);
  Tensor *tensors = DIST_NEW(pool, Tensor, count);
  MlirValue *results = DIST_NEW(pool, MlirValue, count);
  MlirLocation *locations = dist_reshard_locations(pool, op);
  const DistBucketTensor *moved = dist_reshard_tensors(pool, &pass->options, op);
  if (!plans || !tensors || !results || !locations || !moved)
    return false;
  Reshard reshard = {{pool, pass->options.cur_rank, plans, count, build_op, &reshard},
                     tensors,
                     dist_cursor_before(op)};
  for (size_t i = 0; i < count; i++) {
    tensors[i].location = locations[i];
    if (!plan_tensor(pass, &reshard, op, i, moved[i]))
      return false;
  }
  if (!dist_bucket_visit_transfers(&reshard.bucket))
    return false;
  for (size_t i = 0; i < count; i++)
    results[i] = plans[i].is_held ? tensors[i].value
                                  : dist_build_absent(reshard.at, tensors[i].type, tensors[i].dst);
  dist_op_replace(op, results);
  return true;
}

static bool needs_no_lowering(MlirOperation op, void *unused) {
  (void)unused;
  return !dist_op_is_reshard(op) || dist_op_hands_over_argument(op);
}

static bool visit_op(MlirOperation op, void *state) {
  Pass *pass = state;
  if (needs_no_lowering(op, NULL))
    return true;
  // Steps are only needed until their ops exist.
  DistPool pool = {0};
  bool replaced = replace_reshard(pass, &pool, op);
  if (!replaced && pool.exhausted)
    dist_op_error(op, "out of memory");
  dist_pool_release(&pool);
  return replaced;
}

static void erase_folded_views(MlirOperation module) {
  DIST_FOR_EACH_OP(function, dist_op_body(module)) {
    if (!dist_op_is_function(function))
      continue;
    DIST_FOR_EACH_OP_REVERSED(op, dist_op_body(function)) {
      if (dist_op_is_folded_view(op) && dist_op_is_unused(op))
        mlirOperationDestroy(op);
    }
  }
}

static bool is_global_op(MlirOperation op, void *unused) {
  (void)unused;
  return dist_op_kind(op) < DIST_OP_ABSENT ||
         dist_op_error(op,
                       "%s belongs in one rank's module, which has a dist.rank and a dist.world",
                       dist_op_name(op));
}

bool dist_pass_record_world(DistPool *pool, MlirOperation module, const DistOptions *options) {
  (void)options;
  return dist_module_stage(module) != DIST_STAGE_GLOBAL || dist_module_record_world(pool, module);
}

static bool begin_rank(DistPool *pool, MlirOperation module, const DistOptions *options) {
  // Marks that are still there change the pieces that ranks are handed, so they cannot be ignored.
  DIST_FOR_EACH_OP(op, dist_op_body(module)) {
    if (dist_op_is_function(op) && dist_function_is_public(op) &&
        (dist_function_has_attr(op, DIST_ARGUMENT, DIST_ATTR_FSDP) ||
         dist_function_has_attr(op, DIST_RESULT, DIST_ATTR_FSDP)))
      return dist_op_error(op, "this function still has dist.fsdp marks; run --dist-fsdp first");
  }
  if (!dist_walk(module, is_global_op, NULL) || !dist_module_record_world(pool, module))
    return false;
  dist_op_set_attr(module, DIST_ATTR_RANK,
                   dist_int_attr(mlirOperationGetContext(module), options->cur_rank));
  return true;
}

bool dist_pass_reshard_rank(DistPool *pool, MlirOperation module, const DistOptions *options) {
  DistPlanCache own_plans = {.pool = pool};
  Pass pass = {.options = *options};
  pass.options.plans = options->plans ? options->plans : &own_plans;
  if (!dist_options_resolve_rank(pool, &pass.options, mlirOperationGetLocation(module)))
    return false;
  int64_t lowered_for = dist_module_rank(module);
  if (!dist_check_same_rank(module, pass.options.cur_rank))
    return false;
  if (lowered_for >= 0 && dist_walk(module, needs_no_lowering, NULL))
    return true;
  if (lowered_for < 0 && !begin_rank(pool, module, &pass.options))
    return false;
  if (!dist_check_layouts(pool, module))
    return false;
  DIST_FOR_EACH_OP(op, dist_op_body(module)) {
    if (dist_op_is_function(op) && dist_function_cuts_dynamic(op) &&
        !dist_find_sizes(pool, op, &pass.sizes))
      return false;
  }
  if (!dist_walk(module, visit_op, &pass))
    return false;
  erase_folded_views(module);
  return true;
}
