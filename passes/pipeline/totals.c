// A total over the batch that samples need again, as a balance loss's gradient or a batch statistic
// does, is complete only when its leg has run for every micro-batch. So its users wait for that
// leg, and where they are in the same one it is split in two.
#include "passes/pipeline/pipeline.h"

int dist_unit_latest_total(const DistPipeline *pipeline, const DistUnit *unit) {
  int latest = DIST_NO_LEG;
  for (size_t i = 0; i < unit->task->inputs.count; i++) {
    const DistUnit *source = dist_unit_of(pipeline, &unit->task->inputs.items[i]);
    if (source->role == DIST_ROLE_SUMMED && source->leg > latest)
      latest = source->leg;
    if (source->role == DIST_ROLE_LATE && source->latest_total > latest)
      latest = source->latest_total;
  }
  return latest;
}

// A leg, and how many of its own totals come before.
typedef struct Place {
  int leg, part;
} Place;

static Place later(Place one, Place other) {
  return other.leg > one.leg || (other.leg == one.leg && other.part > one.part) ? other : one;
}

// A total's place is the first at which it is complete.
static Place find_place(const DistPipeline *pipeline, const DistUnit *unit, const Place *places) {
  Place place = {dist_unit_is_in_leg(unit) ? unit->leg : 0, 0};
  for (size_t i = 0; i < unit->task->inputs.count; i++) {
    const DistUnit *source = dist_unit_of(pipeline, &unit->task->inputs.items[i]);
    Place after = places[source - pipeline->units];
    after.part += source->role == DIST_ROLE_SUMMED;
    place = later(place, after);
  }
  return place;
}

// Gives the new number of each old leg's first part. NULL when memory runs out.
static const int *split_legs(DistPipeline *pipeline, const Place *places) {
  DistItinerary *itinerary = &pipeline->itinerary, old = *itinerary;
  int *last_parts = DIST_NEW(pipeline->pool, int, old.legs.count);
  int *firsts = DIST_NEW(pipeline->pool, int, old.legs.count);
  if (!last_parts || !firsts)
    return NULL;
  for (size_t index = 0; index < pipeline->unit_count; index++)
    if (dist_unit_is_in_leg(&pipeline->units[index]) &&
        places[index].part > last_parts[places[index].leg])
      last_parts[places[index].leg] = places[index].part;
  itinerary->legs = (DistLegs){0};
  for (size_t leg = 0; leg < old.legs.count; leg++) {
    firsts[leg] = (int)itinerary->legs.count;
    for (int part = 0; part <= last_parts[leg]; part++)
      if (!DIST_PUSH(pipeline->pool, &itinerary->legs, old.legs.items[leg]))
        return NULL;
  }
  return firsts;
}

bool dist_pipeline_await_totals(DistPipeline *pipeline) {
  Place *places = DIST_NEW(pipeline->pool, Place, pipeline->unit_count);
  for (size_t index = pipeline->argument_count; places && index < pipeline->unit_count; index++)
    places[index] = find_place(pipeline, &pipeline->units[index], places);
  const int *firsts = places ? split_legs(pipeline, places) : NULL;
  DistLeg *legs = pipeline->itinerary.legs.items;
  for (size_t index = pipeline->argument_count; firsts && legs && index < pipeline->unit_count;
       index++) {
    DistUnit *unit = &pipeline->units[index];
    unit->latest_total = dist_unit_latest_total(pipeline, unit);
    if (!dist_unit_is_in_leg(unit))
      continue;
    unit->leg = firsts[places[index].leg] + places[index].part;
    DistLeg *leg = &legs[unit->leg];
    unit->stage = leg->stage;
    if (unit->latest_total >= leg->awaited_legs)
      leg->awaited_legs = unit->latest_total + 1;
  }
  return firsts != NULL;
}
