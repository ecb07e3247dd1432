// Finds the optimiser's update: the elementwise ops that lead to a stored result. They run on
// shards, so the parameters and optimiser state that they read are not gathered for them.
//
// A gradient is scattered as soon as it is complete: after the ops that add up its contributions,
// and before those that scale it or mix it with stored state.
#include "passes/fsdp/fsdp.h"
#include "passes/propagate/build.h"
#include "passes/propagate/describe/description.h"

#include <string.h>

typedef struct Role {
  bool is_wanted; // on shards, for the result with this number:
  size_t result;
  bool reads_state;   // it is on shards and depends on a stored argument
  MlirValue gradient; // the one gradient that it is a function of; null if there is none
} Role;

typedef struct Updater {
  const DistFsdp *fsdp;
  const DistTimeline *timeline;
  bool *on_shards;
  Role *roles; // by task
  DistMap scattered;
} Updater;

static bool has_shape_of(MlirValue value, MlirOperation op) {
  DistShape one, other;
  return dist_shape_from_type(mlirValueGetType(value), &one) &&
         dist_shape_from_type(mlirValueGetType(mlirOperationGetResult(op, 0)), &other) &&
         one.dim_count == other.dim_count &&
         memcmp(one.dims, other.dims, (size_t)one.dim_count * sizeof *one.dims) == 0;
}

// Each input lines up with the results, or is a smaller tensor that is broadcast.
static bool is_elementwise(const DistDescription *description) {
  if (!description->has_rule || description->ports.count == (size_t)description->input_count)
    return false;
  for (size_t i = 0; i < description->factors.count; i++)
    if (description->factors.items[i].role != DIST_FACTOR_PARALLEL)
      return false;
  const DistPort *result = &description->ports.items[description->input_count];
  for (size_t i = 0; i < description->ports.count; i++) {
    const DistPort *port = &description->ports.items[i];
    bool lines_up =
        port->dim_count == result->dim_count &&
        memcmp(port->factors, result->factors, (size_t)port->dim_count * sizeof(int)) == 0;
    if (!lines_up && port->dim_count > 0 &&
        dist_sizes_volume(port->shape, port->dim_count) >=
            dist_sizes_volume(result->shape, result->dim_count))
      return false;
  }
  return true;
}

static void want(Updater *updater, const DistInput *input, size_t result) {
  if (input->maker && !updater->roles[input->maker->index].is_wanted)
    updater->roles[input->maker->index] = (Role){.is_wanted = true, .result = result};
}

// A scalar that sums up weights for the update, such as their norm, can be had from their shards.
static bool measures_weights(const DistTimeline *timeline, const DistTask *task) {
  DistShape shape;
  return timeline->has_loss && !task->is_forward && !task->reads_data &&
         dist_op_in_dialect(task->op, "linalg") && mlirOperationGetNumResults(task->op) == 1 &&
         dist_shape_from_type(mlirValueGetType(mlirOperationGetResult(task->op, 0)), &shape) &&
         shape.dim_count == 0;
}

static bool find_ops_on_shards(Updater *updater) {
  const DistTimeline *timeline = updater->timeline;
  for (size_t i = 0; i < timeline->end.inputs.count; i++)
    if (!DIST_IS_NULL(updater->fsdp->ports[DIST_RESULT][i].stored))
      want(updater, &timeline->end.inputs.items[i], i);
  for (size_t index = timeline->count; index-- > 0;) {
    const DistTask *task = &timeline->tasks[index];
    if (measures_weights(timeline, task)) {
      updater->on_shards[index] = true;
      for (size_t i = 0; i < task->inputs.count; i++)
        want(updater, &task->inputs.items[i], 0);
      continue;
    }
    if (!updater->roles[index].is_wanted || (timeline->has_loss && task->is_forward))
      continue;
    if (dist_op_kind(task->op) == DIST_OP_FOREIGN) {
      const DistDescription *description = dist_describe(timeline->pool, task->op);
      if (!description)
        return false;
      updater->on_shards[index] = is_elementwise(description);
    } else {
      updater->on_shards[index] = dist_op_kind(task->op) == DIST_OP_RESHARD;
    }
    for (size_t i = 0; updater->on_shards[index] && i < task->inputs.count; i++)
      if (has_shape_of(task->inputs.items[i].value, task->op))
        want(updater, &task->inputs.items[i], updater->roles[index].result);
  }
  return true;
}

static bool is_stored_argument(const DistFsdp *fsdp, const DistInput *input) {
  return !input->maker &&
         !DIST_IS_NULL(fsdp->ports[DIST_ARGUMENT][dist_input_argument(input)].stored);
}

static bool copy_cast(const DistFsdp *fsdp, const DistTask *task, DistInput *input) {
  const DistTask *cast = input->maker;
  if (!cast || dist_op_kind(cast->op) != DIST_OP_FOREIGN || cast->inputs.count == 0 ||
      !is_stored_argument(fsdp, &cast->inputs.items[0]) || dist_value_has_one_use(input->value))
    return true;
  const DistDescription *description = dist_describe(fsdp->pool, cast->op);
  if (description && description->is_view && is_elementwise(description) &&
      mlirOperationGetNumResults(cast->op) == 1) {
    MlirOperation copy = dist_build_clone(dist_cursor_before(task->op), cast->op);
    dist_input_set(input, mlirOperationGetResult(copy, 0));
  }
  return description != NULL;
}

bool dist_fsdp_copy_casts(const DistFsdp *fsdp) {
  const DistTimeline *timeline = dist_timeline_read(fsdp->pool, fsdp->function);
  if (!timeline)
    return false;
  Updater updater = {fsdp, timeline, DIST_NEW(fsdp->pool, bool, timeline->count),
                     .roles = DIST_NEW(fsdp->pool, Role, timeline->count)};
  if (!updater.on_shards || !updater.roles || !find_ops_on_shards(&updater))
    return false;
  for (size_t index = 0; index < timeline->count; index++) {
    const DistTask *task = &timeline->tasks[index];
    for (size_t i = 0; updater.on_shards[index] && i < task->inputs.count; i++)
      if (!copy_cast(fsdp, task, &task->inputs.items[i]))
        return false;
  }
  return true;
}

static bool reads_state(const Updater *updater, const DistInput *input) {
  if (input->maker)
    return updater->roles[input->maker->index].reads_state;
  return is_stored_argument(updater->fsdp, input);
}

static MlirValue gradient_in(const Updater *updater, const DistInput *input) {
  if (input->maker && updater->on_shards[input->maker->index])
    return updater->roles[input->maker->index].gradient;
  return dist_input_reads_data(updater->timeline, input) ? input->value : (MlirValue){0};
}

static void classify(Updater *updater, const DistTask *task) {
  Role *role = &updater->roles[task->index];
  for (size_t i = 0; i < task->inputs.count; i++) {
    const DistInput *input = &task->inputs.items[i];
    if (!has_shape_of(input->value, task->op))
      continue;
    role->reads_state |= reads_state(updater, input);
    MlirValue gradient = gradient_in(updater, input);
    if (DIST_IS_NULL(role->gradient))
      role->gradient = gradient;
    else if (!DIST_IS_NULL(gradient) && !mlirValueEqual(gradient, role->gradient))
      role->gradient = mlirOperationGetResult(task->op, 0);
  }
  if (role->reads_state)
    role->gradient = (MlirValue){0};
}

// An earlier --dist-propagate has reduced the gradient for an update on whole tensors, perhaps
// before the transposes that follow the op which computes it.
static bool skip_reductions(const Updater *updater, const DistTask *task) {
  while (task && !task->is_forward && task->inputs.count > 0) {
    const DistInput *input = &task->inputs.items[0];
    if (dist_op_kind(task->op) == DIST_OP_RESHARD) {
      mlirValueReplaceAllUsesOfWith(mlirOperationGetResult(task->op, 0),
                                    mlirOperationGetOperand(task->op, 0));
    } else {
      if (dist_op_kind(task->op) != DIST_OP_FOREIGN)
        return true;
      const DistDescription *description = dist_describe(updater->timeline->pool, task->op);
      if (!description || !description->is_view)
        return description != NULL;
    }
    task = input->maker;
  }
  return true;
}

static bool scatter(Updater *updater, MlirValue gradient, size_t result) {
  if (DIST_IS_NULL(gradient) || dist_map_get(&updater->scattered, &gradient, sizeof gradient))
    return true;
  MlirOperation owner = dist_value_owner(gradient);
  DistCursor at =
      DIST_IS_NULL(owner)
          ? dist_cursor_before(mlirBlockGetFirstOperation(mlirBlockArgumentGetOwner(gradient)))
          : dist_cursor_after(owner);
  MlirValue shard =
      dist_build_reshard(at, gradient, updater->fsdp->ports[DIST_RESULT][result].stored);
  MlirOperation op = dist_value_owner(shard);
  mlirValueReplaceAllUsesExcept(gradient, shard, 1, &op);
  dist_op_set_attr(op, DIST_FSDP_SCATTER,
                   dist_int_attr(mlirOperationGetContext(op), (int64_t)result));
  const DistTimeline *timeline = updater->timeline;
  return dist_map_put(timeline->pool, &updater->scattered, &gradient, sizeof gradient, updater) &&
         skip_reductions(updater, dist_map_get(&timeline->task_of_op, &owner, sizeof owner));
}

static bool scatter_gradients(Updater *updater) {
  const DistTimeline *timeline = updater->timeline;
  for (size_t index = 0; index < timeline->count; index++) {
    const DistTask *task = &timeline->tasks[index];
    if (!updater->on_shards[index])
      continue;
    classify(updater, task);
    for (size_t i = 0; updater->roles[index].reads_state && i < task->inputs.count; i++)
      if (has_shape_of(task->inputs.items[i].value, task->op) &&
          !scatter(updater, gradient_in(updater, &task->inputs.items[i]),
                   updater->roles[index].result))
        return false;
  }
  for (size_t i = 0; i < timeline->end.inputs.count; i++)
    if (!DIST_IS_NULL(updater->fsdp->ports[DIST_RESULT][i].stored) &&
        !scatter(updater, gradient_in(updater, &timeline->end.inputs.items[i]), i))
      return false;
  return true;
}

bool dist_fsdp_shard_updates(const DistFsdp *fsdp, const DistTimeline *timeline,
                             bool *out_on_shards) {
  Updater updater = {
      fsdp, timeline, out_on_shards, DIST_NEW(fsdp->pool, Role, timeline->count), {0}};
  if (!updater.roles || !find_ops_on_shards(&updater) || !scatter_gradients(&updater))
    return false;
  // Reshards among these ops were derived for whole tensors, and would gather the shards.
  for (size_t index = 0; index < timeline->count; index++) {
    MlirOperation op = timeline->tasks[index].op;
    if (out_on_shards[index] && dist_op_kind(op) == DIST_OP_RESHARD)
      mlirValueReplaceAllUsesOfWith(mlirOperationGetResult(op, 0), mlirOperationGetOperand(op, 0));
  }
  return true;
}
