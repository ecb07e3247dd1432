// Shares the layers among the stages, as --balance says or so that the busiest has the least work.
#include "passes/pipeline/pipeline.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

static int compare_layers(const void *a, const void *b) {
  int64_t one = *(const int64_t *)a, other = *(const int64_t *)b;
  return (one > other) - (one < other);
}

static bool list_layers(DistPipeline *pipeline) {
  for (size_t i = 0; i < pipeline->argument_count; i++)
    if (pipeline->units[i].layer != DIST_NO_LAYER &&
        !DIST_PUSH(pipeline->pool, &pipeline->layers, pipeline->units[i].layer))
      return false;
  if (pipeline->layers.count == 0)
    return dist_op_error(pipeline->function,
                         "a pipeline's stages are made of layers, but no parameter has a "
                         "dist.layer; give each one, as in {dist.layer = 0}");
  int64_t *layers = pipeline->layers.items;
  qsort(layers, pipeline->layers.count, sizeof *layers, compare_layers);
  size_t kept = 1;
  for (size_t i = 1; i < pipeline->layers.count; i++)
    if (layers[i] != layers[kept - 1])
      layers[kept++] = layers[i];
  pipeline->layers.count = kept;
  return true;
}

// The position of the last layer that is not above this one, or 0.
static size_t layer_position(const DistPipeline *pipeline, int64_t layer) {
  size_t low = 0, high = pipeline->layers.count;
  while (high - low > 1) {
    size_t middle = (low + high) / 2;
    *(pipeline->layers.items[middle] <= layer ? &low : &high) = middle;
  }
  return low;
}

int dist_pipeline_stage_of_layer(const DistPipeline *pipeline, int64_t layer) {
  return pipeline->layer_stages[layer_position(pipeline, layer)];
}

int dist_pipeline_stage_of_result(const DistPipeline *pipeline, size_t result) {
  MlirOperation function = pipeline->function;
  int64_t updated =
      dist_attr_int_or(dist_function_attr(function, DIST_RESULT, result, DIST_ATTR_UPDATES), -1);
  int64_t layer = dist_attr_int_or(
      dist_function_attr(function, DIST_RESULT, result, DIST_ATTR_LAYER), DIST_NO_LAYER);
  if (updated >= 0)
    layer = pipeline->units[updated].layer;
  return layer == DIST_NO_LAYER || !pipeline->layer_stages
             ? DIST_NO_STAGE
             : dist_pipeline_stage_of_layer(pipeline, layer);
}

static bool follow_balance(DistPipeline *pipeline, int stage_count) {
  const char *balance = pipeline->options->balance;
  size_t given = 0, total = 0;
  for (const char *next = balance;; next++) {
    char *end = NULL;
    errno = 0;
    long count = isdigit((unsigned char)*next) ? strtol(next, &end, 10) : 0;
    if (count < 1 || count > INT32_MAX || errno || (*end && *end != ','))
      return dist_op_error(pipeline->function,
                           "the balance is '%s', but must be each stage's number of layers, from "
                           "1 up, as in 3,3,2",
                           balance);
    for (size_t i = total; i < total + (size_t)count && i < pipeline->layers.count; i++)
      pipeline->layer_stages[i] = (int)given;
    total += (size_t)count;
    given++;
    next = end;
    if (!*next)
      break;
  }
  if (given != (size_t)stage_count)
    return dist_op_error(pipeline->function,
                         "the balance %s does not fit the axis: it has %zu number%s, but '%s' has "
                         "%d stage%s; give one for each",
                         balance, given, given == 1 ? "" : "s", pipeline->options->pipeline_axis,
                         stage_count, stage_count == 1 ? "" : "s");
  if (total != pipeline->layers.count)
    return dist_op_error(pipeline->function,
                         "the balance %s adds up to %zu, but the number of dist.layers is %zu",
                         balance, total, pipeline->layers.count);
  return true;
}

// Fills the stages up to `limit` each, but leaves a layer for every other one. It starts from the
// last, since under 1f1b the first hold the most activations. Returns whether all keep to the
// limit.
static bool fill_stages(DistPipeline *pipeline, const double *work, int stage_count, double limit) {
  size_t count = pipeline->layers.count;
  int stage = stage_count - 1;
  double load = 0;
  bool fits = true;
  for (size_t i = count; i-- > 0;) {
    if (i + 1 < count && stage > 0 && (load + work[i] > limit || i + 1 == (size_t)stage)) {
      stage--;
      load = 0;
    }
    load += work[i];
    fits &= load <= limit;
    pipeline->layer_stages[i] = stage;
  }
  return fits;
}

// A layer's backward pass is taken to be in proportion to its forward pass.
static bool balance_by_work(DistPipeline *pipeline, int stage_count) {
  enum { HALVINGS = 60 };
  if (pipeline->layers.count < (size_t)stage_count)
    return dist_op_error(pipeline->function,
                         "axis '%s' has %d stages, but the number of dist.layers is only %zu; each "
                         "stage needs one",
                         pipeline->options->pipeline_axis, stage_count, pipeline->layers.count);
  double *work = DIST_NEW(pipeline->pool, double, pipeline->layers.count), low = 0, high = 1;
  if (!work)
    return false;
  for (const DistUnit *unit = pipeline->units; unit < pipeline->units + pipeline->unit_count;
       unit++)
    if (dist_unit_is_in_leg(unit) && unit->task->is_forward) {
      work[layer_position(pipeline, unit->task->layer)] += unit->work;
      high += unit->work;
    }
  for (int i = 0; i < HALVINGS; i++) {
    double middle = (low + high) / 2;
    *(fill_stages(pipeline, work, stage_count, middle) ? &high : &low) = middle;
  }
  fill_stages(pipeline, work, stage_count, high);
  return true;
}

bool dist_pipeline_balance(DistPipeline *pipeline, int stage_count) {
  if (!list_layers(pipeline))
    return false;
  pipeline->layer_stages = DIST_NEW(pipeline->pool, int, pipeline->layers.count);
  if (!pipeline->layer_stages || !dist_timeline_find_layers(pipeline->timeline))
    return false;
  return pipeline->options->balance ? follow_balance(pipeline, stage_count)
                                    : balance_by_work(pipeline, stage_count);
}
