// The two passes of --dist-fsdp, which has --dist-propagate between them. They rewrite the global
// program, so all ranks share one order of communication.
#include "passes/fsdp/fsdp.h"

#include "passes/common/passes.h"
#include "passes/propagate/prepare.h"
#include "passes/timeline/recompute.h"

static bool store_sharded(const DistFsdp *fsdp) {
  if (!dist_fsdp_copy_casts(fsdp))
    return false;
  dist_fsdp_erase_unused(fsdp);
  const DistTimeline *timeline = dist_timeline_read(fsdp->pool, fsdp->function);
  bool *on_shards = timeline ? DIST_NEW(fsdp->pool, bool, timeline->count) : NULL;
  return on_shards && dist_fsdp_shard_updates(fsdp, timeline, on_shards) &&
         dist_fsdp_store(fsdp, timeline, on_shards);
}

// The last layer's backward pass comes straight after its forward pass, so it stays gathered.
static void select_gathers(const DistTimeline *timeline, DistRepeat *repeats) {
  for (size_t index = 0; index < timeline->count; index++) {
    const DistTask *task = &timeline->tasks[index];
    if (!task->is_forward || task->reads_data)
      continue;
    bool repeats_it = !DIST_IS_NULL(dist_op_attr(task->op, DIST_FSDP_GATHER)) &&
                      (task->layer == DIST_NO_LAYER || task->layer < timeline->last_layer);
    for (size_t i = 0; i < task->inputs.count; i++) {
      const DistTask *maker = task->inputs.items[i].maker;
      repeats_it |= maker && repeats[maker->index] == DIST_REPEAT_FROM_ARGUMENTS &&
                    dist_task_makes_tensor(task);
    }
    if (repeats_it)
      repeats[index] = DIST_REPEAT_FROM_ARGUMENTS;
  }
}

static bool repeat_for_backward(const DistFsdp *fsdp) {
  DistTimeline *timeline = dist_timeline_read(fsdp->pool, fsdp->function);
  if (!timeline || !dist_timeline_sink_backward(timeline))
    return false;
  timeline = dist_timeline_read(fsdp->pool, fsdp->function);
  DistRepeat *repeats = timeline ? DIST_NEW(fsdp->pool, DistRepeat, timeline->count) : NULL;
  if (!repeats || !dist_timeline_find_layers(timeline))
    return false;
  select_gathers(timeline, repeats);
  DistCheckpoint checkpoint = fsdp->options->checkpoint;
  if (checkpoint != DIST_CHECKPOINT_NEVER)
    dist_timeline_select_activations(
        timeline, checkpoint == DIST_CHECKPOINT_ALWAYS ? INT64_MAX : timeline->last_layer, repeats);
  return dist_timeline_repeat(timeline, repeats);
}

// Under a pipeline a stage stays gathered for the step, and that pass recomputes whole stages.
static bool repeats_work(const DistFsdp *fsdp) {
  return !dist_options_ask_for_pipeline(fsdp->options) &&
         dist_function_has_attr(fsdp->function, DIST_RESULT, DIST_ATTR_LOSS);
}

static bool has_work(const DistFsdp *fsdp) {
  return fsdp->has_marks ||
         (fsdp->options->checkpoint != DIST_CHECKPOINT_NEVER && repeats_work(fsdp));
}

static bool check_checkpoint(const DistFsdp *fsdp) {
  if (fsdp->options->checkpoint == DIST_CHECKPOINT_NEVER ||
      dist_options_ask_for_pipeline(fsdp->options))
    return true;
  bool has_layers = dist_function_has_attr(fsdp->function, DIST_ARGUMENT, DIST_ATTR_LAYER);
  if (repeats_work(fsdp))
    return has_layers ||
           dist_op_error(fsdp->function, "checkpointing recomputes layers, but no argument has a "
                                         "dist.layer; mark the parameters with one");
  if (has_layers)
    dist_warning(mlirOperationGetLocation(fsdp->function),
                 "nothing is recomputed, since no result has dist.loss to tell the forward pass "
                 "from the backward one");
  return true;
}

static bool store(DistFsdp *fsdp, MlirOperation module) {
  if (!check_checkpoint(fsdp) || !dist_fsdp_read_ports(fsdp, false))
    return false;
  if (has_work(fsdp))
    dist_op_set_attr(module, DIST_ATTR_WANTS_LAYOUTS,
                     mlirUnitAttrGet(mlirOperationGetContext(module)));
  return !fsdp->has_marks || (dist_flatten_module(fsdp->pool, module) && store_sharded(fsdp));
}

static bool schedule(DistFsdp *fsdp, MlirOperation module) {
  if (!DIST_IS_NULL(dist_op_attr(module, DIST_ATTR_WANTS_LAYOUTS)))
    return dist_op_error(module, "the module has no layouts yet; run --dist-propagate first");
  if (!dist_fsdp_read_ports(fsdp, true))
    return false;
  if (!fsdp->has_marks)
    return !has_work(fsdp) || repeat_for_backward(fsdp);
  return dist_fsdp_drop_marks(fsdp) && dist_fsdp_sink_gathers(fsdp) &&
         (!repeats_work(fsdp) || repeat_for_backward(fsdp)) && dist_fsdp_narrow_gathers(fsdp) &&
         dist_fsdp_fuse(fsdp) && dist_fsdp_prefetch(fsdp);
}

static bool rewrite_functions(DistPool *pool, MlirOperation module, const DistOptions *options,
                              bool (*rewrite)(DistFsdp *fsdp, MlirOperation module)) {
  if (dist_module_stage(module) != DIST_STAGE_GLOBAL)
    return true;
  // Inlining erases private functions, so only public ones are listed.
  DIST_VECTOR(MlirOperation) functions = {0};
  DIST_FOR_EACH_OP(op, dist_op_body(module)) {
    if (dist_op_is_function(op) && dist_function_is_public(op) && !DIST_PUSH(pool, &functions, op))
      return false;
  }
  for (size_t i = 0; i < functions.count; i++)
    if (!rewrite(&(DistFsdp){pool, options, .function = functions.items[i]}, module))
      return false;
  return true;
}

bool dist_pass_fsdp_store(DistPool *pool, MlirOperation module, const DistOptions *options) {
  return rewrite_functions(pool, module, options, store);
}

bool dist_pass_fsdp_schedule(DistPool *pool, MlirOperation module, const DistOptions *options) {
  return rewrite_functions(pool, module, options, schedule);
}
