// Reads the function's arguments and ops as units, and the batch that they share.
#include "passes/pipeline/pipeline.h"

#include "passes/propagate/build.h"
#include "passes/propagate/describe/rules.h"
#include "passes/propagate/sizes.h"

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

static bool changes_mesh(MlirOperation op) {
  return dist_op_is_reshard(op) &&
         !mlirAttributeEqual(
             dist_layout_attr_mesh(dist_value_layout(mlirOperationGetOperand(op, 0))),
             dist_layout_attr_mesh(dist_value_layout(mlirOperationGetResult(op, 0))));
}

// A micro-batch is no single range of a constant's elements, so those are sliced.
int dist_unit_narrowing_factor(const DistPipeline *pipeline, const DistUnit *unit, MlirValue value,
                               int dim) {
  if (!unit->task || unit->bundle || changes_mesh(unit->task->op))
    return DIST_NO_FACTOR;
  const DistDescription *description = unit->description;
  if (dist_op_is(unit->task->op, "arith.constant") && description->linear_sets.count == 0)
    return DIST_NO_FACTOR;
  for (int factor = 0; factor < (int)description->factors.count; factor++)
    if (dist_unit_dim(unit, value, factor) == dim &&
        description->factors.items[factor].role == DIST_FACTOR_PARALLEL &&
        dist_batch_divides(&pipeline->batch, description, factor))
      return factor;
  return DIST_NO_FACTOR;
}

// ---- Estimates ----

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
  if ((size == DIST_DYNAMIC) != (samples == DIST_DYNAMIC))
    return dist_error(location,
                      "argument %zu has a batch of %" PRId64 " on dim %d, but argument %td has `?` "
                      "for its batch; give both a size, or neither",
                      index, size, unit->factor, smallest - pipeline->units);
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
  pipeline->batch.function = pipeline->function;
  return true;
}

// ---- Ops ----

static bool read_op(DistPipeline *pipeline, const DistTask *task) {
  DistDescription *description = dist_describe(pipeline->pool, task->op);
  if (!description ||
      (dist_op_is_reshard(task->op) && !dist_describe_identity(pipeline->pool, description)))
    return false;
  pipeline->units[pipeline->argument_count + task->index] =
      (DistUnit){.task = task,
                 .description = description,
                 .bundle = dist_map_get(&pipeline->bundles, &task->op, sizeof task->op),
                 .factor = DIST_NO_FACTOR,
                 .work = estimate_work(description)};
  return true;
}

// Each size then follows from the arguments', so that no stage needs another's tensor for it.
static bool resolve_sizes(DistPipeline *pipeline) {
  if (pipeline->options->chunks == 1 || !dist_function_has_dynamic_batch(pipeline->function))
    return dist_resolve_dims(pipeline->pool, pipeline->function);
  pipeline->sizes = (DistMap){0};
  return dist_mark_kept_dims(pipeline->pool, pipeline->function) &&
         dist_find_sizes(pipeline->pool, pipeline->function, &pipeline->sizes);
}

bool dist_pipeline_read_units(DistPipeline *pipeline) {
  if (!resolve_sizes(pipeline))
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
  for (size_t i = 0; i < pipeline->argument_count; i++)
    read_argument(pipeline, i);
  for (size_t i = 0; i < timeline->count; i++)
    if (!read_op(pipeline, &timeline->tasks[i]))
      return false;
  return read_batch(pipeline);
}
