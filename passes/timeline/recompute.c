#include "passes/timeline/recompute.h"

typedef struct Copy {
  const DistTask *before; // the first backward task that needs it; NULL if none does
  MlirOperation op;
} Copy;

typedef struct Repeater {
  const DistTimeline *timeline;
  const DistRepeat *repeats;
  Copy *copies;     // by task
  DistMap barriers; // value and place -> the barrier's result
} Repeater;

// Scalar work may still stand within the forward pass, where a copy would save nothing.
static bool is_backward_work(const DistTask *task) {
  return !task->is_forward && dist_task_makes_tensor(task);
}

// A barrier's operand is a value that an earlier run chose to keep.
static bool takes_copy(const Repeater *repeater, const DistInput *input) {
  return input->maker && repeater->repeats[input->maker->index] != DIST_REPEAT_NEVER &&
         !dist_op_is(input->user, "tensor.dim") &&
         (dist_op_kind(input->user) != DIST_OP_BARRIER ||
          repeater->repeats[input->maker->index] == DIST_REPEAT_FROM_ARGUMENTS);
}

static void find_first_needs(Repeater *repeater) {
  const DistTimeline *timeline = repeater->timeline;
  for (size_t index = timeline->count; index-- > 0;) {
    const DistTask *task = &timeline->tasks[index];
    const DistTask *place = is_backward_work(task) ? task : repeater->copies[index].before;
    for (size_t i = 0; place && i < task->inputs.count; i++) {
      if (!takes_copy(repeater, &task->inputs.items[i]))
        continue;
      Copy *copy = &repeater->copies[task->inputs.items[i].maker->index];
      if (!copy->before || place->index < copy->before->index)
        copy->before = place;
    }
  }
}

static MlirValue copied_value(const Repeater *repeater, const DistInput *input) {
  return mlirOperationGetResult(repeater->copies[input->maker->index].op,
                                mlirOpResultGetResultNumber(input->value));
}

static bool needs_barrier(const Repeater *repeater, const DistTask *task, const DistInput *input) {
  if (!dist_value_is_tensor(input->value))
    return false;
  if (repeater->repeats[task->index] == DIST_REPEAT_FROM_DATA)
    return dist_input_reads_data(repeater->timeline, input);
  return !input->maker;
}

// Null when memory runs out.
static MlirValue barrier_on(Repeater *repeater, MlirValue value, const DistTask *place,
                            MlirOperation user) {
  const void *key[] = {value.ptr, place};
  MlirValue barrier = {dist_map_get(&repeater->barriers, key, sizeof key)};
  if (!DIST_IS_NULL(barrier))
    return barrier;
  barrier = dist_build_barrier(dist_cursor_before(user), value);
  DistPool *pool = repeater->timeline->pool;
  return dist_map_put(pool, &repeater->barriers, key, sizeof key, (void *)barrier.ptr)
             ? barrier
             : (MlirValue){0};
}

static bool copy_task(Repeater *repeater, const DistTask *task) {
  Copy *copy = &repeater->copies[task->index];
  copy->op = mlirOperationClone(task->op);
  mlirBlockInsertOwnedOperationBefore(mlirOperationGetBlock(task->op), copy->before->op, copy->op);
  DistTask clone = {.op = copy->op};
  if (!dist_task_read_inputs(repeater->timeline, &clone))
    return false;
  for (size_t i = 0; i < clone.inputs.count; i++) {
    DistInput *input = &clone.inputs.items[i];
    MlirValue value = input->value;
    if (takes_copy(repeater, input))
      value = copied_value(repeater, input);
    else if (needs_barrier(repeater, task, input))
      value = barrier_on(repeater, value, copy->before, copy->op);
    if (DIST_IS_NULL(value))
      return false;
    dist_input_set(input, value);
  }
  return true;
}

bool dist_timeline_repeat(const DistTimeline *timeline, const DistRepeat *repeats) {
  Repeater repeater = {timeline, repeats, DIST_NEW(timeline->pool, Copy, timeline->count), {0}};
  if (!repeater.copies)
    return false;
  find_first_needs(&repeater);
  for (size_t index = 0; index < timeline->count; index++) {
    const DistTask *task = &timeline->tasks[index];
    if (repeater.copies[index].before && !copy_task(&repeater, task))
      return false;
    for (size_t i = 0; is_backward_work(task) && i < task->inputs.count; i++)
      if (takes_copy(&repeater, &task->inputs.items[i]))
        dist_input_set(&task->inputs.items[i], copied_value(&repeater, &task->inputs.items[i]));
  }
  return true;
}

void dist_timeline_select_activations(const DistTimeline *timeline, int64_t end_layer,
                                      DistRepeat *repeats) {
  for (size_t index = 0; index < timeline->count; index++) {
    const DistTask *task = &timeline->tasks[index];
    if (!task->is_forward || !task->reads_data)
      continue;
    if (task->layer != DIST_NO_LAYER && task->layer < end_layer)
      repeats[index] = DIST_REPEAT_FROM_DATA;
    for (size_t i = 0; i < task->inputs.count; i++) {
      const DistTask *maker = task->inputs.items[i].maker;
      if (maker && maker->reads_data && maker->layer != task->layer)
        repeats[maker->index] = DIST_REPEAT_NEVER;
    }
  }
}
