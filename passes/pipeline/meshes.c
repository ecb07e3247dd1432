// Stages from the user's own meshes. Propagation has put each op where its weights are, so a stage
// is a set of ranks, and the itinerary is the order in which the ops visit them. It may visit one
// twice.
#include "passes/pipeline/pipeline.h"

typedef struct Router {
  DistPipeline *pipeline;
  DIST_VECTOR(DistMesh) meshes; // by stage
} Router;

static bool add_stage(Router *router, DistMesh mesh) {
  DistPipeline *pipeline = router->pipeline;
  MlirContext context = mlirOperationGetContext(pipeline->function);
  size_t count = (size_t)dist_mesh_size(&mesh);
  int64_t *ranks = DIST_NEW(pipeline->pool, int64_t, count);
  if (!ranks)
    return false;
  for (size_t position = 0; position < count; position++)
    ranks[position] = dist_mesh_rank(&mesh, (int64_t)position);
  DistStagePlace place = {dist_ints_attr(context, ranks, count), dist_ints_attr(context, ranks, 0)};
  return DIST_PUSH(pipeline->pool, &router->meshes, mesh) &&
         DIST_PUSH(pipeline->pool, &pipeline->itinerary.stages, place);
}

static bool find_stage(Router *router, MlirAttribute layout, int *out_stage) {
  DistMesh mesh = dist_layout_from_attr(layout).mesh;
  for (*out_stage = 0; *out_stage < (int)router->meshes.count; ++*out_stage)
    if (dist_mesh_same_ranks(&router->meshes.items[*out_stage], &mesh))
      return true;
  return add_stage(router, mesh);
}

// Gives the unit the first leg on its stage that comes after all its inputs. Scalar work has no
// mesh, and stays with its latest input.
static bool place_early(Router *router, DistUnit *unit) {
  DistPipeline *pipeline = router->pipeline;
  const DistDescription *description = unit->description;
  DistItinerary *itinerary = &pipeline->itinerary;
  for (size_t i = 0; i < unit->task->inputs.count; i++) {
    const DistUnit *source = dist_unit_of(pipeline, &unit->task->inputs.items[i]);
    if (dist_unit_is_in_leg(source) && source->leg >= unit->leg) {
      unit->leg = source->leg;
      unit->stage = source->stage;
    }
  }
  int total = dist_unit_latest_total(pipeline, unit);
  if (total > unit->leg) {
    unit->leg = total;
    unit->stage = itinerary->legs.items[total].stage;
  }
  size_t ports = description->ports.count;
  if (ports > 0 && !find_stage(router, dist_value_layout(description->ports.items[ports - 1].value),
                               &unit->stage))
    return false;
  while (unit->leg < (int)itinerary->legs.count &&
         itinerary->legs.items[unit->leg].stage != unit->stage)
    unit->leg++;
  return unit->leg < (int)itinerary->legs.count ||
         DIST_PUSH(pipeline->pool, &itinerary->legs,
                   (DistLeg){unit->stage, .is_backward = !unit->task->is_forward});
}

static bool place_pass(Router *router, bool forward) {
  DistPipeline *pipeline = router->pipeline;
  for (DistUnit *unit = pipeline->units; unit < pipeline->units + pipeline->unit_count; unit++) {
    if (unit->role == DIST_ROLE_LATE)
      unit->latest_total = dist_unit_latest_total(pipeline, unit);
    if (dist_unit_is_in_leg(unit) && unit->task->is_forward == forward &&
        !place_early(router, unit))
      return false;
  }
  return true;
}

// Moves each backward op to the last leg on its stage that comes before all its users.
static bool delay_backward(DistPipeline *pipeline) {
  const DistLeg *legs = pipeline->itinerary.legs.items;
  int *latest = DIST_NEW(pipeline->pool, int, pipeline->unit_count);
  if (!latest)
    return false;
  for (size_t index = 0; index < pipeline->unit_count; index++)
    latest[index] = (int)pipeline->itinerary.legs.count - 1;
  for (size_t index = pipeline->unit_count; index-- > 0;) {
    DistUnit *unit = &pipeline->units[index];
    int leg = latest[index];
    if (dist_unit_is_backward(unit)) {
      while (legs[leg].stage != unit->stage)
        leg--;
      unit->leg = leg;
    } else if (unit->role != DIST_ROLE_LATE) {
      continue;
    }
    for (size_t i = 0; i < unit->task->inputs.count; i++) {
      int *limit = &latest[dist_unit_of(pipeline, &unit->task->inputs.items[i]) - pipeline->units];
      *limit = leg < *limit ? leg : *limit;
    }
  }
  return true;
}

bool dist_pipeline_adopt_meshes(DistPipeline *pipeline) {
  Router router = {.pipeline = pipeline};
  DistItinerary *itinerary = &pipeline->itinerary;
  bool has_backward = false;
  for (DistUnit *unit = pipeline->units; unit < pipeline->units + pipeline->unit_count; unit++) {
    has_backward |= dist_unit_is_backward(unit);
    unit->leg = unit->role == DIST_ROLE_LATE ? DIST_PHASE_AFTER : 0;
  }
  if (!place_pass(&router, true))
    return false;
  for (size_t leg = has_backward ? itinerary->legs.count : 0; leg-- > 0;) {
    DistLeg back = {itinerary->legs.items[leg].stage, .is_backward = true};
    if (!DIST_PUSH(pipeline->pool, &itinerary->legs, back))
      return false;
  }
  return place_pass(&router, false) && delay_backward(pipeline);
}
