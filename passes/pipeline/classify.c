// Follows the batch through the function as if it were one more mesh axis: an op that has it on a
// parallel factor gives pieces, and one that has it on a reduction gives a total.
#include "passes/pipeline/pipeline.h"

#include "passes/propagate/build.h"
#include "passes/propagate/check.h"
#include "passes/propagate/describe/rules.h"

#include <inttypes.h>

// For estimates only. Elementwise work is bound by memory, and so dearer than a multiply-add.
enum { TYPICAL_LENGTH = 128, ELEMENTWISE_COST = 8 };

DistUnit *dist_unit_of(const DistPipeline *pipeline, const DistInput *input) {
  return &pipeline->units[input->maker ? pipeline->argument_count + input->maker->index
                                       : dist_input_argument(input)];
}

const DistPort *dist_unit_port(const DistUnit *unit, const DistInput *input) {
  for (int i = 0; i < unit->description->input_count; i++) {
    const DistPort *port = &unit->description->ports.items[i];
    if (port->position == input->position && mlirOperationEqual(port->owner, input->user))
      return port;
  }
  return NULL;
}

static const DistPort *result_port(const DistUnit *unit, MlirValue value) {
  for (size_t i = unit->description->input_count; i < unit->description->ports.count; i++)
    if (mlirValueEqual(unit->description->ports.items[i].value, value))
      return &unit->description->ports.items[i];
  return NULL;
}

int dist_unit_dim(const DistUnit *unit, MlirValue value, int factor) {
  if (!unit->task || factor == DIST_NO_FACTOR)
    return factor;
  const DistPort *port = result_port(unit, value);
  return port ? dist_port_dim(port, factor) : -1;
}

bool dist_unit_is_in_leg(const DistUnit *unit) {
  return unit->role == DIST_ROLE_SAMPLED || unit->role == DIST_ROLE_SUMMED;
}

bool dist_unit_is_backward(const DistUnit *unit) {
  return dist_unit_is_in_leg(unit) && !unit->task->is_forward;
}

static double typical(int64_t size) {
  return size == DIST_DYNAMIC ? TYPICAL_LENGTH : (double)size;
}

static double volume(MlirValue tensor) {
  int64_t shape[DIST_MAX_DIMS];
  double count = 1;
  for (int dim = dist_shape_of(tensor, shape); dim-- > 0;)
    count *= typical(shape[dim]);
  return count;
}

double dist_value_bytes(MlirValue value) {
  DistShape shape;
  if (!dist_shape_from_type(mlirValueGetType(value), &shape))
    return 0;
  return volume(value) * (double)dist_element_info(shape.element)->bytes;
}

static double estimate_work(const DistDescription *description) {
  if (description->is_view || (size_t)description->input_count == description->ports.count)
    return 0;
  if (!dist_op_in_dialect(description->op, "linalg"))
    return ELEMENTWISE_COST * volume(dist_result_port(description, 0)->value);
  double iterations = 1;
  for (size_t i = 0; i < description->factors.count; i++)
    if (description->factors.items[i].role != DIST_FACTOR_LOOKUP)
      iterations *= typical(description->factors.items[i].size);
  const DistPort *ports = description->ports.items;
  bool contracts = description->input_count == 3 && ports[2].role == DIST_PORT_START;
  return contracts ? iterations : ELEMENTWISE_COST * iterations;
}

// ---- Arguments ----

static MlirAttribute argument_attr(const DistPipeline *pipeline, size_t index, const char *name) {
  return dist_function_attr(pipeline->function, DIST_ARGUMENT, index, name);
}

// Where no argument has a layer, all but the batch are taken for parameters.
static void read_argument(DistPipeline *pipeline, size_t index) {
  const DistTimeline *timeline = pipeline->timeline;
  DistUnit *unit = &pipeline->units[index];
  MlirValue value = mlirBlockGetArgument(dist_op_body(pipeline->function), (intptr_t)index);
  int64_t dim =
      dist_attr_int_or(argument_attr(pipeline, index, DIST_ATTR_MICROBATCH), DIST_NO_FACTOR);
  *unit = (DistUnit){.argument = value,
                     .role = dist_value_is_tensor(value) ? DIST_ROLE_EARLY : DIST_ROLE_SHARED,
                     .reads_batch = dim >= 0,
                     .factor = (int)dim,
                     .layer = timeline->argument_layers[index]};
  bool is_parameter =
      timeline->last_layer == DIST_NO_LAYER ? dim < 0 : timeline->is_parameter[index];
  if (is_parameter && unit->role == DIST_ROLE_EARLY)
    unit->parameter = unit;
}

static int64_t batch_size(const DistUnit *argument) {
  return mlirShapedTypeGetDimSize(mlirValueGetType(argument->argument), argument->factor);
}

static bool check_batch_size(const DistPipeline *pipeline, size_t index, const DistUnit *smallest) {
  const DistUnit *unit = &pipeline->units[index];
  MlirLocation location = mlirValueGetLocation(unit->argument);
  int64_t size = batch_size(unit), samples = batch_size(smallest);
  if (size == DIST_DYNAMIC)
    return dist_error(location,
                      "argument %zu has `?` for its batch, dim %d, but micro-batches are cut at "
                      "compile time; give that dim a size, or use --chunks 1",
                      index, unit->factor);
  if (samples > 0 && size % samples != 0)
    return dist_error(location,
                      "argument %zu has a batch of %" PRId64 " on dim %d, but argument %td has one "
                      "of %" PRId64 "; check their dist.microbatch",
                      index, size, unit->factor, smallest - pipeline->units, samples);
  return true;
}

// An argument may hold several rows for each sample, as flattened targets do.
static bool read_batch(DistPipeline *pipeline) {
  const DistUnit *smallest = NULL;
  for (DistUnit *unit = pipeline->units; unit < pipeline->units + pipeline->argument_count; unit++)
    if (unit->reads_batch && (!smallest || batch_size(unit) < batch_size(smallest)))
      smallest = unit;
  int64_t chunks = pipeline->options->chunks;
  if (chunks == 1) {
    pipeline->batch = dist_batch_cut(1, 1, 1);
    return true;
  }
  if (!smallest)
    return dist_op_error(pipeline->function,
                         "there are to be %" PRId64 " chunks, but no argument has a batch to cut; "
                         "mark each input's batch dim, as in {dist.microbatch = 0}",
                         chunks);
  for (size_t i = 0; i < pipeline->argument_count; i++)
    if (pipeline->units[i].reads_batch && !check_batch_size(pipeline, i, smallest))
      return false;
  int64_t ways = dist_layout_ways(dist_value_layout(smallest->argument), smallest->factor);
  pipeline->batch = dist_batch_cut(batch_size(smallest), ways, chunks);
  return true;
}

// ---- Ops ----

typedef struct Classifier {
  DistPipeline *pipeline;
  bool follows_batch;    // if not, the ops that need data and parameters all run in a leg
  bool has_rewritten;    // so that the units are out of date
  const DistUnit *mixer; // an op that stops the batch from being cut
  const DistUnit *user;  // optional: the op that needs its total among the samples
} Classifier;

static bool is_total(const DistUnit *unit) {
  return unit->role == DIST_ROLE_SUMMED || unit->role == DIST_ROLE_LATE;
}

static void inherit(const DistPipeline *pipeline, DistUnit *unit) {
  bool is_shared = unit->description->ports.count == 0;
  if (dist_op_is_plain_dim(unit->task->op) && !unit->task->inputs.items[0].maker)
    return;
  for (size_t i = 0; i < unit->task->inputs.count; i++) {
    const DistUnit *source = dist_unit_of(pipeline, &unit->task->inputs.items[i]);
    is_shared &= source->role == DIST_ROLE_SHARED;
    unit->reads_batch |= source->reads_batch;
    unit->mixer = unit->mixer ? unit->mixer : source->mixer;
    if (source->parameter &&
        (!unit->parameter || source->parameter->layer > unit->parameter->layer))
      unit->parameter = source->parameter;
  }
  unit->role = is_shared ? DIST_ROLE_SHARED : DIST_ROLE_EARLY;
}

// What an op's inputs say of the batch.
typedef struct Inputs {
  bool has_samples;
  bool is_sampled; // one of them exists only in pieces
  int factor;      // DIST_NO_FACTOR if the op cannot take them in pieces
  const DistInput *total;
} Inputs;

static int batch_factor(const DistPipeline *pipeline, const DistUnit *unit, const DistInput *input,
                        int dim) {
  int factor = dist_unit_port(unit, input)->factors[dim];
  if (factor == DIST_NO_FACTOR || !dist_batch_divides(&pipeline->batch, unit->description, factor))
    return DIST_NO_FACTOR;
  DistFactorRole role = unit->description->factors.items[factor].role;
  return role == DIST_FACTOR_PARALLEL || role == DIST_FACTOR_REDUCTION ? factor : DIST_NO_FACTOR;
}

// Sampled inputs must agree on the factor. An early one can also be had whole, so it need not.
static Inputs read_inputs(const DistPipeline *pipeline, const DistUnit *unit) {
  Inputs inputs = {.factor = DIST_NO_FACTOR};
  for (size_t i = 0; i < unit->task->inputs.count; i++) {
    const DistInput *input = &unit->task->inputs.items[i];
    const DistUnit *source = dist_unit_of(pipeline, input);
    const DistPort *port = dist_unit_port(unit, input);
    if (is_total(source) && (!inputs.total || !port || port->role != DIST_PORT_START))
      inputs.total = input;
    int dim = dist_unit_dim(source, input->value, source->factor);
    if (dim < 0)
      continue;
    int factor = batch_factor(pipeline, unit, input, dim);
    if (source->role == DIST_ROLE_SAMPLED)
      inputs.factor = !inputs.is_sampled || inputs.factor == factor ? factor : DIST_NO_FACTOR;
    else if (!inputs.is_sampled && inputs.factor == DIST_NO_FACTOR)
      inputs.factor = factor;
    inputs.has_samples = true;
    inputs.is_sampled |= source->role == DIST_ROLE_SAMPLED;
  }
  return inputs;
}

static bool reduces(const DistUnit *unit, int factor) {
  return factor != DIST_NO_FACTOR &&
         unit->description->factors.items[factor].role == DIST_FACTOR_REDUCTION;
}

// The reduction that a late unit goes back to.
static const DistUnit *origin_of_total(const DistPipeline *pipeline, const DistUnit *unit) {
  while (unit->role == DIST_ROLE_LATE)
    unit = dist_unit_of(pipeline, read_inputs(pipeline, unit).total);
  return unit;
}

// A sum over the batch may start from another, as the second term of a tied weight's gradient does.
static bool meet_total(Classifier *classifier, DistUnit *unit, Inputs inputs) {
  DistPipeline *pipeline = classifier->pipeline;
  const DistPort *port = dist_unit_port(unit, inputs.total);
  if (port && port->role == DIST_PORT_START && reduces(unit, inputs.factor) &&
      unit->description->ports.items[port->result].kind == DIST_REDUCE_SUM) {
    classifier->has_rewritten = true;
    return dist_detach_start(pipeline->pool, unit->description, port);
  }
  classifier->mixer = origin_of_total(pipeline, dist_unit_of(pipeline, inputs.total));
  classifier->user = unit;
  return true;
}

static bool follow_batch(Classifier *classifier, DistUnit *unit) {
  Inputs inputs = read_inputs(classifier->pipeline, unit);
  if (inputs.total && !inputs.is_sampled) {
    unit->role = DIST_ROLE_LATE;
    return true;
  }
  if (!inputs.has_samples)
    return true;
  if (!unit->parameter) {
    if (inputs.factor == DIST_NO_FACTOR)
      unit->mixer = unit;
    else if (!reduces(unit, inputs.factor))
      unit->factor = inputs.factor;
    return true;
  }
  unit->factor = inputs.factor;
  unit->mixer = NULL;
  unit->role = reduces(unit, inputs.factor) ? DIST_ROLE_SUMMED : DIST_ROLE_SAMPLED;
  if (inputs.factor == DIST_NO_FACTOR)
    classifier->mixer = unit;
  return inputs.factor == DIST_NO_FACTOR || !inputs.total || meet_total(classifier, unit, inputs);
}

static bool read_op(Classifier *classifier, const DistTask *task) {
  DistPipeline *pipeline = classifier->pipeline;
  DistUnit *unit = &pipeline->units[pipeline->argument_count + task->index];
  *unit = (DistUnit){.task = task,
                     .description = dist_describe(pipeline->pool, task->op),
                     .bundle = dist_map_get(&pipeline->bundles, &task->op, sizeof task->op),
                     .factor = DIST_NO_FACTOR};
  if (!unit->description ||
      (dist_op_is_reshard(task->op) && !dist_describe_identity(pipeline->pool, unit->description)))
    return false;
  unit->work = estimate_work(unit->description);
  inherit(pipeline, unit);
  if (unit->role == DIST_ROLE_SHARED)
    return true;
  if (classifier->follows_batch)
    return follow_batch(classifier, unit);
  unit->reads_batch |= task->reads_data;
  if (unit->parameter && (unit->reads_batch || pipeline->timeline->last_layer == DIST_NO_LAYER))
    unit->role = DIST_ROLE_SAMPLED;
  return true;
}

// If the layers never saw the samples again, the whole model would run as early work.
static void find_lost_batch(Classifier *classifier) {
  const DistTask *end = &classifier->pipeline->timeline->end;
  for (size_t i = 0; !classifier->mixer && i < end->inputs.count; i++) {
    const DistUnit *unit = dist_unit_of(classifier->pipeline, &end->inputs.items[i]);
    if (unit->role == DIST_ROLE_EARLY && unit->parameter)
      classifier->mixer = unit->mixer;
  }
}

// With no batch to follow there are no totals. But an op that combines gradients and leads to no
// other that needs an activation, as a global norm does, can still wait for all stages.
static bool find_late_work(DistPipeline *pipeline) {
  bool *needs_activation = DIST_NEW(pipeline->pool, bool, pipeline->unit_count);
  if (!needs_activation)
    return false;
  for (size_t index = pipeline->unit_count; index-- > pipeline->argument_count;) {
    const DistTask *task = pipeline->units[index].task;
    for (size_t i = 0; i < task->inputs.count; i++) {
      const DistUnit *source = dist_unit_of(pipeline, &task->inputs.items[i]);
      needs_activation[index] |= source->reads_batch && !dist_unit_is_backward(source);
    }
    for (size_t i = 0; needs_activation[index] && i < task->inputs.count; i++)
      needs_activation[dist_unit_of(pipeline, &task->inputs.items[i]) - pipeline->units] = true;
  }
  for (size_t index = pipeline->argument_count; index < pipeline->unit_count; index++) {
    DistUnit *unit = &pipeline->units[index];
    int gradients = 0;
    for (size_t i = 0; !needs_activation[index] && i < unit->task->inputs.count; i++) {
      const DistUnit *source = dist_unit_of(pipeline, &unit->task->inputs.items[i]);
      gradients += dist_unit_is_backward(source);
      if (gradients > 1 || source->role == DIST_ROLE_LATE)
        unit->role = DIST_ROLE_LATE;
    }
  }
  return true;
}

static bool read_units(Classifier *classifier) {
  DistPipeline *pipeline = classifier->pipeline;
  if (!dist_resolve_dims(pipeline->pool, pipeline->function))
    return false;
  const DistTimeline *timeline = pipeline->timeline =
      dist_timeline_read(pipeline->pool, pipeline->function);
  if (!timeline)
    return false;
  pipeline->argument_count = dist_function_count(pipeline->function, DIST_ARGUMENT);
  pipeline->unit_count = pipeline->argument_count + timeline->count;
  pipeline->units = DIST_NEW(pipeline->pool, DistUnit, pipeline->unit_count);
  if (!pipeline->units)
    return false;
  bool has_batch = false;
  for (size_t i = 0; i < pipeline->argument_count; i++) {
    read_argument(pipeline, i);
    has_batch |= pipeline->units[i].reads_batch;
  }
  classifier->follows_batch &= has_batch;
  if (!read_batch(pipeline))
    return false;
  for (size_t i = 0; !classifier->mixer && i < timeline->count; i++)
    if (!read_op(classifier, &timeline->tasks[i]))
      return false;
  if (!classifier->follows_batch)
    return find_late_work(pipeline);
  if (!classifier->mixer && !classifier->has_rewritten)
    find_lost_batch(classifier);
  return true;
}

static bool report_mixing(const Classifier *classifier) {
  DistPool *pool = classifier->pipeline->pool;
  MlirOperation op = classifier->mixer->task->op;
  if (!classifier->user)
    return dist_op_error(op,
                         "'%s' mixes samples, so it cannot run on one micro-batch at a time; make "
                         "it work on each sample alone, or use --chunks 1",
                         dist_op_name(op));
  MlirOperation user = classifier->user->task->op;
  return dist_op_error(op,
                       "'%s' mixes samples: it reduces over the batch, and '%s' (%s) needs the "
                       "total before all micro-batches have run; use a statistic of each sample "
                       "alone, or --chunks 1",
                       dist_op_name(op), dist_op_name(user),
                       dist_location_text(pool, mlirOperationGetLocation(user)));
}

bool dist_pipeline_classify(DistPipeline *pipeline) {
  for (bool follows_batch = true;;) {
    Classifier classifier = {pipeline, .follows_batch = follows_batch};
    if (!read_units(&classifier))
      return false;
    if (classifier.has_rewritten)
      continue;
    if (!classifier.mixer)
      return true;
    if (pipeline->batch.chunks > 1)
      return report_mixing(&classifier);
    follows_batch = false;
  }
}
