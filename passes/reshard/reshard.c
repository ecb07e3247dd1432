// --dist-reshard-rank: asks the planner for this rank's steps of each reshard, and builds their
// ops. Requires layouts on everything.
#include "passes/common/passes.h"
#include "passes/propagate/layout_check.h"
#include "passes/reshard/tensor_plan.h"

typedef struct Pass {
  DistOptions options; // with the rank and the plan cache filled in
  int64_t tensors_so_far;
} Pass;

// The plan for a layout that is only spelled differently: it keeps the tensor and takes the name.
static bool plan_renaming(const DistReshardSite *site, DistTensorPlan *plan) {
  DistLayout *layout = DIST_NEW(site->pool, DistLayout, 1);
  DistStep *step = DIST_NEW(site->pool, DistStep, 1);
  if (!layout || !step)
    return false;
  *layout = dist_layout_from_attr(plan->dst);
  DistTransferKind kind = DIST_IS_NULL(plan->value) ? DIST_TRANSFER_IDLE : DIST_TRANSFER_KEEP;
  *step = (DistStep){.kind = kind, .src = layout, .dst = layout};
  plan->steps = (DistSteps){step, 1};
  return true;
}

static bool changes_ranks(MlirAttribute src, MlirAttribute dst) {
  DistMesh from = dist_mesh_from_attr(dist_layout_attr_mesh(src));
  DistMesh to = dist_mesh_from_attr(dist_layout_attr_mesh(dst));
  return !dist_mesh_same_ranks(&from, &to);
}

static bool plan_tensor(Pass *pass, const DistReshardSite *site, MlirOperation op, size_t index,
                        DistTensorPlan *plan) {
  MlirValue input = mlirOperationGetOperand(op, (intptr_t)index);
  MlirAttribute src = dist_value_layout(input);
  plan->value = dist_layout_attr_holds(src, site->rank) ? input : (MlirValue){0};
  plan->type = mlirValueGetType(input);
  plan->dst = dist_value_layout(mlirOperationGetResult(op, (intptr_t)index));
  plan->number = pass->tensors_so_far++;
  dist_shape_from_type(plan->type, &plan->shape);
  plan->shares_dims = dist_shape_is_dynamic(&plan->shape) && changes_ranks(src, plan->dst);
  if (mlirAttributeEqual(src, plan->dst)) {
    plan->value = input;
    return true;
  }
  DistRequest *request = dist_reshard_request(pass->options.plans, &pass->options, op, index);
  if (!request)
    return false;
  if (!DIST_IS_NULL(dist_op_attr(op, "padded")) && !dist_request_suits_user_rule(request) &&
      dist_tensor_plan_try_padded(site, plan, src))
    return true;
  if (!dist_request_plan(request, site->rank, site->pool, &plan->steps))
    return dist_error(plan->location, "%s", dist_request_error(request));
  return plan->steps.count > 0 || plan_renaming(site, plan);
}

static bool replace_reshard(Pass *pass, const DistReshardSite *site, MlirOperation op) {
  size_t count = mlirOperationGetNumResults(op);
  DistTensorPlan *plans = DIST_NEW(site->pool, DistTensorPlan, count);
  MlirValue *results = DIST_NEW(site->pool, MlirValue, count);
  MlirLocation *locations = dist_reshard_locations(site->pool, op);
  if (!plans || !results || !locations)
    return false;
  for (size_t i = 0; i < count; i++) {
    plans[i].location = locations[i];
    if (!plan_tensor(pass, site, op, i, &plans[i]))
      return false;
  }
  if (!dist_tensor_plans_lower(site, plans, count))
    return false;
  for (size_t i = 0; i < count; i++)
    results[i] = DIST_IS_NULL(plans[i].value)
                     ? dist_build_absent(site->at, plans[i].type, plans[i].dst)
                     : plans[i].value;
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
  DistReshardSite site = {&pool, dist_cursor_before(op), pass->options.cur_rank};
  bool replaced = replace_reshard(pass, &site, op);
  if (!replaced && pool.exhausted)
    dist_op_error(op, "out of memory");
  dist_pool_release(&pool);
  return replaced;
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
  return dist_check_layouts(pool, module) && dist_walk(module, visit_op, &pass);
}
