#include "passes/timeline/timeline.h"

size_t dist_input_argument(const DistInput *input) {
  return (size_t)mlirBlockArgumentGetArgNumber(input->value);
}

// A size says nothing of a tensor's elements.
static bool reads_only_sizes(const DistInput *input) {
  return dist_op_is(input->user, "tensor.dim");
}

bool dist_input_reads_data(const DistTimeline *timeline, const DistInput *input) {
  if (reads_only_sizes(input))
    return false;
  return input->maker ? input->maker->reads_data
                      : !timeline->is_parameter[dist_input_argument(input)];
}

int64_t dist_input_layer(const DistTimeline *timeline, const DistInput *input) {
  if (reads_only_sizes(input))
    return DIST_NO_LAYER;
  return input->maker ? input->maker->layer : timeline->argument_layers[dist_input_argument(input)];
}

void dist_input_set(DistInput *input, MlirValue value) {
  mlirOperationSetOperand(input->user, input->position, value);
  input->value = value;
}

typedef struct InputReader {
  const DistTimeline *timeline;
  DistTask *task;
} InputReader;

static bool read_operands(MlirOperation op, void *state) {
  const InputReader *reader = state;
  const DistTimeline *timeline = reader->timeline;
  MlirBlock body = dist_op_body(timeline->function);
  for (intptr_t i = 0; i < mlirOperationGetNumOperands(op); i++) {
    DistInput input = {.user = op, .position = i, .value = mlirOperationGetOperand(op, i)};
    MlirOperation owner = dist_value_owner(input.value);
    MlirBlock home =
        DIST_IS_NULL(owner) ? mlirBlockArgumentGetOwner(input.value) : mlirOperationGetBlock(owner);
    if (!mlirBlockEqual(home, body))
      continue;
    input.maker = dist_map_get(&timeline->task_of_op, &owner, sizeof owner);
    if (!DIST_PUSH(timeline->pool, &reader->task->inputs, input))
      return false;
  }
  return true;
}

bool dist_task_read_inputs(const DistTimeline *timeline, DistTask *task) {
  return dist_walk(task->op, read_operands, &(InputReader){timeline, task});
}

static bool read_parameters(DistTimeline *timeline) {
  MlirOperation function = timeline->function;
  size_t count = dist_function_count(function, DIST_ARGUMENT);
  timeline->is_parameter = DIST_NEW(timeline->pool, bool, count);
  timeline->argument_layers = DIST_NEW(timeline->pool, int64_t, count);
  if (!timeline->is_parameter || !timeline->argument_layers)
    return false;
  timeline->last_layer = DIST_NO_LAYER;
  for (size_t i = 0; i < count; i++) {
    int64_t layer = dist_attr_int_or(
        dist_function_attr(function, DIST_ARGUMENT, i, DIST_ATTR_LAYER), DIST_NO_LAYER);
    timeline->argument_layers[i] = layer;
    timeline->is_parameter[i] =
        layer != DIST_NO_LAYER ||
        !DIST_IS_NULL(dist_function_attr(function, DIST_ARGUMENT, i, DIST_ATTR_FSDP));
    if (layer > timeline->last_layer)
      timeline->last_layer = layer;
  }
  for (size_t i = 0; i < dist_function_count(function, DIST_RESULT); i++) {
    int64_t updated =
        dist_attr_int_or(dist_function_attr(function, DIST_RESULT, i, DIST_ATTR_UPDATES), -1);
    if (updated >= 0)
      timeline->is_parameter[updated] = true;
  }
  return true;
}

static bool read_task(DistTimeline *timeline, MlirOperation op) {
  DistTask *task = &timeline->tasks[timeline->count];
  *task = (DistTask){.op = op, .index = timeline->count++, .layer = DIST_NO_LAYER};
  if (!dist_task_read_inputs(timeline, task))
    return false;
  for (size_t i = 0; i < task->inputs.count; i++) {
    int64_t layer = dist_input_layer(timeline, &task->inputs.items[i]);
    task->reads_data |= dist_input_reads_data(timeline, &task->inputs.items[i]);
    task->layer = layer > task->layer ? layer : task->layer;
  }
  if (task->reads_data)
    task->layer = DIST_NO_LAYER;
  return dist_map_put(timeline->pool, &timeline->task_of_op, &op, sizeof op, task);
}

static void mark_forward(DistTimeline *timeline) {
  for (size_t i = 0; i < timeline->end.inputs.count; i++) {
    if (DIST_IS_NULL(dist_function_attr(timeline->function, DIST_RESULT, i, DIST_ATTR_LOSS)))
      continue;
    timeline->has_loss = true;
    if (timeline->end.inputs.items[i].maker)
      timeline->end.inputs.items[i].maker->is_forward = true;
  }
  for (size_t index = timeline->count; index-- > 0;) {
    DistTask *task = &timeline->tasks[index];
    task->is_forward |= !timeline->has_loss;
    for (size_t i = 0; task->is_forward && i < task->inputs.count; i++)
      if (task->inputs.items[i].maker)
        task->inputs.items[i].maker->is_forward = true;
  }
}

DistTimeline *dist_timeline_read(DistPool *pool, MlirOperation function) {
  MlirBlock body = dist_op_body(function);
  if (!DIST_IS_NULL(mlirBlockGetNextInRegion(body))) {
    dist_op_error(function, "a function with branches cannot be scheduled; it must be one block");
    return NULL;
  }
  size_t op_count = 0;
  DIST_FOR_EACH_OP(op, body) {
    op_count++;
  }
  DistTimeline *timeline = DIST_NEW(pool, DistTimeline, 1);
  DistTask *tasks = DIST_NEW(pool, DistTask, op_count);
  if (!timeline || !tasks)
    return NULL;
  *timeline = (DistTimeline){.pool = pool, .function = function, .tasks = tasks};
  timeline->end = (DistTask){.op = mlirBlockGetTerminator(body), .index = op_count - 1};
  if (!read_parameters(timeline))
    return NULL;
  DIST_FOR_EACH_OP(op, body) {
    if (timeline->count < timeline->end.index && !read_task(timeline, op))
      return NULL;
  }
  if (!dist_task_read_inputs(timeline, &timeline->end))
    return NULL;
  mark_forward(timeline);
  return timeline;
}

bool dist_task_makes_tensor(const DistTask *task) {
  return mlirOperationGetNumResults(task->op) > 0 &&
         dist_value_is_tensor(mlirOperationGetResult(task->op, 0));
}

bool dist_timeline_sink_backward(const DistTimeline *timeline) {
  size_t forward_end = timeline->count;
  while (forward_end > 0 && !timeline->tasks[forward_end - 1].is_forward)
    forward_end--;
  bool *sinks = DIST_NEW(timeline->pool, bool, timeline->count);
  if (!sinks)
    return false;
  MlirOperation after_forward =
      forward_end < timeline->count ? timeline->tasks[forward_end].op : timeline->end.op;
  // Scalar work stays if it can, so that an assertion still comes before what it guards. So do dist
  // ops, which may have been prefetched.
  for (size_t index = 0; index < forward_end; index++) {
    const DistTask *task = &timeline->tasks[index];
    sinks[index] = !task->is_forward && dist_task_makes_tensor(task) &&
                   dist_op_kind(task->op) == DIST_OP_FOREIGN;
    for (size_t i = 0; i < task->inputs.count; i++)
      sinks[index] |= task->inputs.items[i].maker && sinks[task->inputs.items[i].maker->index];
    if (sinks[index])
      mlirOperationMoveBefore(task->op, after_forward);
  }
  return true;
}
