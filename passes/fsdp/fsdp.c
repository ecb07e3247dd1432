// --dist-fsdp. It rewrites the global program, so all ranks share one order of communication.
#include "passes/fsdp/fsdp.h"

#include "passes/driver/passes.h"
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
static bool rewrite_function(DistFsdp *fsdp, MlirOperation module) {
  MlirOperation function = fsdp->function;
  bool repeats = !fsdp->options->pipeline_axis &&
                 dist_function_has_attr(function, DIST_RESULT, DIST_ATTR_LOSS);
  bool checkpoints = repeats && fsdp->options->checkpoint != DIST_CHECKPOINT_NEVER;
  if (checkpoints && !dist_function_has_attr(function, DIST_ARGUMENT, DIST_ATTR_LAYER))
    return dist_op_error(function, "checkpointing recomputes layers, but no argument has a "
                                   "dist.layer; mark the parameters with one");
  if (!repeats && !fsdp->options->pipeline_axis &&
      fsdp->options->checkpoint != DIST_CHECKPOINT_NEVER &&
      dist_function_has_attr(function, DIST_ARGUMENT, DIST_ATTR_LAYER))
    dist_warning(mlirOperationGetLocation(function),
                 "nothing is recomputed, since no result has dist.loss to tell the forward pass "
                 "from the backward one");
  if (!dist_fsdp_read_ports(fsdp))
    return false;
  if (!fsdp->has_stored_ports)
    return !checkpoints ||
           (dist_pass_propagate(fsdp->pool, module, fsdp->options) && repeat_for_backward(fsdp));
  return dist_inline_calls(fsdp->pool, module) && store_sharded(fsdp) &&
         dist_pass_propagate(fsdp->pool, module, fsdp->options) && dist_fsdp_sink_gathers(fsdp) &&
         (!repeats || repeat_for_backward(fsdp)) && dist_fsdp_narrow_gathers(fsdp) &&
         dist_fsdp_fuse(fsdp) && dist_fsdp_prefetch(fsdp);
}

static bool is_public(MlirOperation function) {
  MlirAttribute visibility = dist_op_attr(function, "sym_visibility");
  return DIST_IS_NULL(visibility) || dist_string_is(mlirStringAttrGetValue(visibility), "public");
}

bool dist_pass_fsdp(DistPool *pool, MlirOperation module, const DistOptions *options) {
  if (dist_module_stage(module) != DIST_STAGE_GLOBAL)
    return true;
  // Propagation erases the private functions that it inlines, so only public ones are listed.
  DIST_VECTOR(MlirOperation) functions = {0};
  DIST_FOR_EACH_OP(op, dist_op_body(module)) {
    if (dist_op_is_function(op) && is_public(op) && !DIST_PUSH(pool, &functions, op))
      return false;
  }
  for (size_t i = 0; i < functions.count; i++)
    if (!rewrite_function(&(DistFsdp){pool, options, .function = functions.items[i]}, module))
      return false;
  return true;
}
