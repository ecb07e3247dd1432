// Gives each unit its stage along the pipeline axis.
//
// A forward op has its layer's. A backward op belongs where the parameters and activations that it
// reads are, and the backward pass only ever moves down. That leaves a range of stages for the ops
// near a boundary, and there the cut goes where the fewest bytes cross.
#include "passes/pipeline/pipeline.h"

enum { SEVERAL_STAGES = -2 };

typedef struct Assigner {
  DistPipeline *pipeline;
  int stage_count;
  // By unit.
  DistStageRange *ranges; // those that a backward op may still go to
  int *destinations;      // the stage of all the layers' results that a total leads to
} Assigner;

static int lesser(int a, int b) {
  return a < b ? a : b;
}

static int greater(int a, int b) {
  return a > b ? a : b;
}

static size_t source_index(const DistPipeline *pipeline, const DistUnit *unit, size_t input) {
  return (size_t)(dist_unit_of(pipeline, &unit->task->inputs.items[input]) - pipeline->units);
}

// The forward unit or layer's parameter whose `users` say where a value is at hand; or NULL.
static DistUnit *holder_of(DistUnit *unit) {
  if (unit->role == DIST_ROLE_EARLY)
    return unit->parameter && unit->parameter->layer != DIST_NO_LAYER ? unit->parameter : NULL;
  return unit->role == DIST_ROLE_SAMPLED && unit->task->is_forward ? unit : NULL;
}

static void assign_forward(const DistPipeline *pipeline, DistUnit *unit) {
  int stage = dist_pipeline_stage_of_layer(pipeline, unit->task ? unit->task->layer : unit->layer);
  size_t inputs = unit->task ? unit->task->inputs.count : 0;
  for (size_t i = 0; i < inputs; i++) {
    const DistUnit *source = &pipeline->units[source_index(pipeline, unit, i)];
    stage = dist_unit_is_in_leg(source) ? greater(stage, source->stage) : stage;
  }
  unit->stage = unit->leg = stage;
  unit->users = (DistStageRange){stage, stage};
  for (size_t i = 0; i < inputs; i++) {
    DistUnit *holder = holder_of(&pipeline->units[source_index(pipeline, unit, i)]);
    if (holder)
      holder->users = (DistStageRange){lesser(holder->users.lowest, stage),
                                       greater(holder->users.highest, stage)};
  }
}

// ---- After the micro-batches ----

static void add_destination(int *destination, int stage) {
  if (stage != DIST_NO_STAGE)
    *destination = *destination == DIST_NO_STAGE || *destination == stage ? stage : SEVERAL_STAGES;
}

// The stage of the parameter that a late op reads, as an update does; or DIST_NO_STAGE.
static int parameter_stage(const DistPipeline *pipeline, const DistUnit *unit) {
  for (size_t i = 0; i < unit->task->inputs.count; i++) {
    DistUnit *source = &pipeline->units[source_index(pipeline, unit, i)];
    if (source->role == DIST_ROLE_EARLY && holder_of(source))
      return holder_of(source)->stage;
  }
  return DIST_NO_STAGE;
}

static void find_destinations(const Assigner *assigner) {
  const DistPipeline *pipeline = assigner->pipeline;
  const DistTask *end = &pipeline->timeline->end;
  for (size_t index = 0; index < pipeline->unit_count; index++)
    assigner->destinations[index] = DIST_NO_STAGE;
  for (size_t i = 0; i < end->inputs.count; i++)
    add_destination(
        &assigner->destinations[dist_unit_of(pipeline, &end->inputs.items[i]) - pipeline->units],
        dist_pipeline_stage_of_result(pipeline, i));
  for (size_t index = pipeline->unit_count; index-- > 0;) {
    const DistUnit *unit = &pipeline->units[index];
    if (unit->role != DIST_ROLE_LATE)
      continue;
    int stage = parameter_stage(pipeline, unit);
    if (stage != DIST_NO_STAGE)
      assigner->destinations[index] = stage;
    for (size_t i = 0; i < unit->task->inputs.count; i++)
      add_destination(&assigner->destinations[source_index(pipeline, unit, i)],
                      assigner->destinations[index]);
  }
}

// What serves several stages, as a global norm does, is made where its largest input is.
static void assign_late(const Assigner *assigner, size_t index) {
  const DistPipeline *pipeline = assigner->pipeline;
  DistUnit *unit = &pipeline->units[index];
  unit->leg = DIST_PHASE_AFTER;
  unit->stage = assigner->destinations[index];
  double most = -1;
  for (size_t i = 0; assigner->destinations[index] < 0 && i < unit->task->inputs.count; i++) {
    const DistUnit *source = &pipeline->units[source_index(pipeline, unit, i)];
    double bytes = dist_value_bytes(unit->task->inputs.items[i].value);
    if ((dist_unit_is_in_leg(source) || source->role == DIST_ROLE_LATE) && bytes > most) {
      unit->stage = source->stage;
      most = bytes;
    }
  }
}

// ---- The backward pass ----

// A wish that cannot be met is ignored, and the value is sent instead.
static void restrict_to(DistStageRange *range, DistStageRange wish) {
  DistStageRange both = {greater(range->lowest, wish.lowest), lesser(range->highest, wish.highest)};
  if (both.lowest <= both.highest)
    *range = both;
}

static void restrict_to_holders(const Assigner *assigner, size_t index, DistRole role) {
  const DistPipeline *pipeline = assigner->pipeline;
  const DistUnit *unit = &pipeline->units[index];
  for (size_t i = 0; i < unit->task->inputs.count; i++) {
    DistUnit *source = &pipeline->units[source_index(pipeline, unit, i)];
    if (source->role == role && holder_of(source))
      restrict_to(&assigner->ranges[index], holder_of(source)->users);
  }
}

// Lowers the op's ceiling to its backward inputs'. Returns whether it has any.
static bool stay_below_inputs(const Assigner *assigner, size_t index) {
  const DistPipeline *pipeline = assigner->pipeline;
  const DistUnit *unit = &pipeline->units[index];
  DistStageRange *range = &assigner->ranges[index];
  bool has_any = false;
  for (size_t i = 0; i < unit->task->inputs.count; i++) {
    size_t source = source_index(pipeline, unit, i);
    if (!dist_unit_is_backward(&pipeline->units[source]))
      continue;
    range->highest = lesser(range->highest, assigner->ranges[source].highest);
    has_any = true;
  }
  return has_any;
}

static void find_ranges(const Assigner *assigner) {
  const DistPipeline *pipeline = assigner->pipeline;
  DistStageRange *ranges = assigner->ranges;
  for (size_t index = 0; index < pipeline->unit_count; index++) {
    if (!dist_unit_is_backward(&pipeline->units[index]))
      continue;
    int destination = assigner->destinations[index];
    ranges[index] = (DistStageRange){0, assigner->stage_count - 1};
    stay_below_inputs(assigner, index);
    restrict_to_holders(assigner, index, DIST_ROLE_EARLY);
    restrict_to_holders(assigner, index, DIST_ROLE_SAMPLED);
    restrict_to(&ranges[index], (DistStageRange){destination, destination});
  }
  for (size_t index = pipeline->unit_count; index-- > 0;) {
    const DistUnit *unit = &pipeline->units[index];
    for (size_t i = 0; dist_unit_is_backward(unit) && i < unit->task->inputs.count; i++) {
      DistStageRange *source = &ranges[source_index(pipeline, unit, i)];
      source->lowest = greater(source->lowest, ranges[index].lowest);
    }
  }
  // An op on saved values alone is at home wherever they are, so it goes to its users.
  for (size_t index = 0; index < pipeline->unit_count; index++)
    if (dist_unit_is_backward(&pipeline->units[index]) && !stay_below_inputs(assigner, index))
      ranges[index].highest = ranges[index].lowest;
}

// If the cut between stages `boundary` and `boundary + 1` comes before unit c, the ops that could
// be on either side are on the upper one up to there. Adds to `changes` the differences, from each
// c to the next, in the bytes that cross. `last_below` is by unit.
static void measure_cuts(const Assigner *assigner, int boundary, size_t *last_below,
                         double *changes) {
  const DistPipeline *pipeline = assigner->pipeline;
  for (size_t index = pipeline->unit_count; index-- > 0;) {
    const DistUnit *unit = &pipeline->units[index];
    DistStageRange range = assigner->ranges[index];
    if (!dist_unit_is_backward(unit))
      continue;
    // The cuts up to this one leave the unit below.
    size_t below = range.highest <= boundary ? pipeline->unit_count : index;
    for (size_t i = 0; range.lowest <= boundary && i < unit->task->inputs.count; i++) {
      size_t source = source_index(pipeline, unit, i);
      last_below[source] = below > last_below[source] ? below : last_below[source];
    }
    if (range.highest <= boundary || last_below[index] == 0)
      continue;
    double bytes = dist_value_bytes(mlirOperationGetResult(unit->task->op, 0));
    changes[range.lowest > boundary ? 0 : index + 1] += bytes;
    changes[last_below[index] + 1] -= bytes;
  }
}

// Of equal cuts the last is taken, so that a partial is reduced before it crosses.
static bool cut_above(const Assigner *assigner, int boundary) {
  const DistPipeline *pipeline = assigner->pipeline;
  DistPool scratch = {0};
  size_t count = pipeline->unit_count, best = 0;
  size_t *last_below = DIST_NEW(&scratch, size_t, count);
  double *changes = DIST_NEW(&scratch, double, count + 2), crossing = 0, least = 0;
  if (last_below && changes)
    measure_cuts(assigner, boundary, last_below, changes);
  for (size_t cut = 0; changes && cut <= count; cut++) {
    crossing += changes[cut];
    if (cut == 0 || crossing <= least) {
      least = crossing;
      best = cut;
    }
  }
  for (size_t index = 0; index < count; index++) {
    DistStageRange *range = &assigner->ranges[index];
    if (range->lowest <= boundary && boundary < range->highest)
      *range = index < best ? (DistStageRange){boundary + 1, range->highest}
                            : (DistStageRange){range->lowest, boundary};
  }
  pipeline->pool->exhausted |= scratch.exhausted;
  dist_pool_release(&scratch);
  return !pipeline->pool->exhausted;
}

// ---- The itinerary ----

static MlirAttribute stage_ranks(DistPipeline *pipeline, int stage) {
  DistMeshList meshes = {0};
  MlirContext context = mlirOperationGetContext(pipeline->function);
  DIST_VECTOR(int64_t) ranks = {0};
  (void)dist_module_meshes(pipeline->pool, mlirOperationGetParentOperation(pipeline->function),
                           &meshes);
  for (size_t i = 0; ranks.count == 0 && i < meshes.count; i++) {
    DistMesh mesh = dist_mesh_from_attr(meshes.items[i]);
    if (dist_mesh_find_axis(&mesh, pipeline->options->pipeline_axis) < 0)
      continue;
    MlirAttribute layout = dist_layout_attr_on(meshes.items[i], NULL);
    mesh = dist_layout_from_attr(dist_pipeline_layout_on(pipeline, layout, stage)).mesh;
    for (int64_t position = 0; position < dist_mesh_size(&mesh); position++)
      (void)DIST_PUSH(pipeline->pool, &ranks, dist_mesh_rank(&mesh, position));
  }
  return dist_ints_attr(context, ranks.items, ranks.count);
}

static bool write_itinerary(DistPipeline *pipeline, int stage_count, bool has_backward) {
  DistItinerary *itinerary = &pipeline->itinerary;
  MlirContext context = mlirOperationGetContext(pipeline->function);
  size_t end = 0;
  for (int stage = 0; stage < stage_count; stage++) {
    size_t begin = end;
    while (end < pipeline->layers.count && pipeline->layer_stages[end] == stage)
      end++;
    DistStagePlace place = {stage_ranks(pipeline, stage),
                            dist_ints_attr(context, pipeline->layers.items + begin, end - begin)};
    (void)DIST_PUSH(pipeline->pool, &itinerary->stages, place);
    (void)DIST_PUSH(pipeline->pool, &itinerary->legs, (DistLeg){.stage = stage});
  }
  for (int stage = stage_count - 1; has_backward && stage >= 0; stage--)
    (void)DIST_PUSH(pipeline->pool, &itinerary->legs, (DistLeg){stage, .is_backward = true});
  return !pipeline->pool->exhausted;
}

bool dist_pipeline_assign_stages(DistPipeline *pipeline, int stage_count) {
  Assigner assigner = {pipeline, stage_count,
                       DIST_NEW(pipeline->pool, DistStageRange, pipeline->unit_count),
                       DIST_NEW(pipeline->pool, int, pipeline->unit_count)};
  if (!assigner.ranges || !assigner.destinations)
    return false;
  for (DistUnit *unit = pipeline->units; unit < pipeline->units + pipeline->unit_count; unit++)
    if (!unit->task || (dist_unit_is_in_leg(unit) && unit->task->is_forward))
      assign_forward(pipeline, unit);
  find_destinations(&assigner);
  find_ranges(&assigner);
  for (int boundary = 0; boundary + 1 < stage_count; boundary++)
    if (!cut_above(&assigner, boundary))
      return false;
  bool has_backward = false;
  for (size_t index = 0; index < pipeline->unit_count; index++) {
    DistUnit *unit = &pipeline->units[index];
    if (dist_unit_is_backward(unit)) {
      unit->stage = assigner.ranges[index].lowest;
      unit->leg = 2 * stage_count - 1 - unit->stage;
      has_backward = true;
    } else if (unit->role == DIST_ROLE_LATE) {
      assign_late(&assigner, index);
    }
  }
  return write_itinerary(pipeline, stage_count, has_backward);
}
