// Follows the batch through the function as if it were one more mesh axis: an op that has it on a
// parallel factor gives pieces, and one that has it on a reduction gives a total.
#include "passes/pipeline/pipeline.h"

#include "core/text.h"
#include "passes/propagate/check.h"

typedef struct Classifier {
  DistPipeline *pipeline;
  bool follows_batch;     // if not, the ops that need data and parameters all run in a leg
  DistMap seeds;          // op -> the factor that follows the batch, though no input shows it
  bool has_rewritten;     // so that the units are out of date
  const DistUnit *mixer;  // an op that stops the batch from being cut
  const DistUnit *waiter; // the first op that needs a total among the samples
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

// dist_chunk_narrow has the two lengths checked in each call.
static void follow_own_rows(const DistUnit *unit, const DistInput *input, int dim) {
  DistDescription *description = unit->description;
  DistPort *port =
      &description->ports.items[dist_unit_port(unit, input) - description->ports.items];
  int loop = dist_port_own_loop(description, port, dim);
  if (loop != DIST_NO_FACTOR)
    port->factors[dim] = loop;
}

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
    if (source->role == DIST_ROLE_SAMPLED)
      follow_own_rows(unit, input, dim);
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
  // One micro-batch has no use for totals, and keeps the plain schedule.
  if (pipeline->batch.chunks == 1)
    classifier->mixer = unit;
  classifier->waiter = classifier->waiter ? classifier->waiter : unit;
  return true;
}

static bool follow_batch(Classifier *classifier, DistUnit *unit) {
  Inputs inputs = read_inputs(classifier->pipeline, unit);
  const int *seed = dist_map_get(&classifier->seeds, &unit->task->op, sizeof unit->task->op);
  if (seed && !inputs.has_samples) {
    inputs.has_samples = unit->reads_batch = true;
    inputs.factor = *seed;
  }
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

static bool classify_op(Classifier *classifier, DistUnit *unit) {
  const DistPipeline *pipeline = classifier->pipeline;
  inherit(pipeline, unit);
  if (unit->role == DIST_ROLE_SHARED)
    return true;
  if (classifier->follows_batch)
    return follow_batch(classifier, unit);
  unit->reads_batch |= unit->task->reads_data;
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

// The gradient of a plain sum is a constant, so a backward pass may begin with ops that read no
// sample, and show only by their users that they have a piece for each. Lists them in `seeds`.
static bool find_seeds(DistPipeline *pipeline, DistMap *seeds) {
  for (size_t index = pipeline->unit_count; index-- > pipeline->argument_count;) {
    const DistUnit *unit = &pipeline->units[index];
    const int *seed = dist_map_get(seeds, &unit->task->op, sizeof unit->task->op);
    int factor = seed ? *seed : unit->factor;
    for (size_t i = 0; factor != DIST_NO_FACTOR && i < unit->task->inputs.count; i++) {
      const DistInput *input = &unit->task->inputs.items[i];
      const DistUnit *source = dist_unit_of(pipeline, input);
      const DistPort *port = dist_unit_port(unit, input);
      int dim = port ? dist_port_dim(port, factor) : -1;
      if (dim < 0 || !input->maker || input->maker->is_forward || !source->parameter ||
          source->role != DIST_ROLE_EARLY)
        continue;
      int own = dist_unit_narrowing_factor(pipeline, source, input->value, dim);
      int *kept = dist_pool_copy(pipeline->pool, &own, 1, sizeof own);
      if (!kept || (own != DIST_NO_FACTOR && !dist_map_put(pipeline->pool, seeds, &input->maker->op,
                                                           sizeof input->maker->op, kept)))
        return false;
    }
  }
  return true;
}

static bool classify_units(Classifier *classifier) {
  DistPipeline *pipeline = classifier->pipeline;
  if (!dist_pipeline_read_units(pipeline))
    return false;
  for (size_t i = pipeline->argument_count; !classifier->mixer && i < pipeline->unit_count; i++)
    if (!classify_op(classifier, &pipeline->units[i]))
      return false;
  if (!classifier->follows_batch)
    return find_late_work(pipeline);
  if (!classifier->mixer && !classifier->has_rewritten)
    find_lost_batch(classifier);
  return true;
}

static bool report_mixing(const Classifier *classifier) {
  MlirOperation op = classifier->mixer->task->op;
  return dist_op_error(op,
                       "'%s' mixes samples, so it cannot run on one micro-batch at a time; make "
                       "it work on each sample alone, or use --chunks 1",
                       dist_op_name(op));
}

// Classifies until no op has to be rewritten. Whether it found a mixer is left in the classifier.
static bool settle(Classifier *classifier, bool follows_batch, DistMap seeds) {
  do {
    *classifier = (Classifier){classifier->pipeline, follows_batch, .seeds = seeds};
    if (!classify_units(classifier))
      return false;
  } while (classifier->has_rewritten);
  return true;
}

static const char *op_text(DistPool *pool, const DistUnit *unit) {
  return dist_text(pool, "'%s' (%s)", dist_op_name(unit->task->op),
                   dist_location_text(pool, mlirOperationGetLocation(unit->task->op)));
}

static void note_waiter(DistPipeline *pipeline, const DistUnit *waiter) {
  const DistUnit *total = dist_unit_of(pipeline, read_inputs(pipeline, waiter).total);
  pipeline->itinerary.reason = dist_text(
      pipeline->pool, "%s needs the total of %s over the whole batch",
      op_text(pipeline->pool, waiter), op_text(pipeline->pool, origin_of_total(pipeline, total)));
}

// Seeds only improve the placing, so they are dropped if they turn out to be mixed, or to wait.
bool dist_pipeline_classify(DistPipeline *pipeline) {
  Classifier classifier = {.pipeline = pipeline};
  DistMap none = {0}, seeds = {0};
  if (!settle(&classifier,
              dist_function_has_attr(pipeline->function, DIST_ARGUMENT, DIST_ATTR_MICROBATCH),
              none))
    return false;
  if (classifier.mixer)
    return pipeline->batch.chunks > 1 ? report_mixing(&classifier)
                                      : settle(&classifier, false, none);
  bool waits = classifier.waiter;
  if (!find_seeds(pipeline, &seeds) || (seeds.count > 0 && !settle(&classifier, true, seeds)))
    return false;
  if ((classifier.mixer || (classifier.waiter && !waits)) && !settle(&classifier, true, none))
    return false;
  if (classifier.waiter)
    note_waiter(pipeline, classifier.waiter);
  return true;
}
