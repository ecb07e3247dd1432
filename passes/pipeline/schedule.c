#include "passes/pipeline/schedule.h"

// The stage's first and last legs; -1 if it has none.
static void find_visits(const DistItinerary *itinerary, int stage, int *out_first, int *out_last) {
  *out_first = *out_last = -1;
  for (int leg = 0; leg < (int)itinerary->legs.count; leg++) {
    if (itinerary->legs.items[leg].stage != stage)
      continue;
    *out_first = *out_first < 0 ? leg : *out_first;
    *out_last = leg;
  }
}

typedef struct Scheduler {
  const DistItinerary *itinerary;
  int latency;
  int64_t *begun; // by leg: how many micro-batches
  int64_t *steps; // by leg and micro-batch
} Scheduler;

static bool is_ready(const Scheduler *scheduler, int leg, int64_t step) {
  const DistItinerary *itinerary = scheduler->itinerary;
  int64_t chunk = scheduler->begun[leg];
  if (chunk == itinerary->chunks || leg == 0)
    return chunk < itinerary->chunks;
  int awaited = itinerary->legs.items[leg].awaited_legs;
  if (awaited > 0 && (scheduler->begun[awaited - 1] < itinerary->chunks ||
                      scheduler->steps[awaited * itinerary->chunks - 1] >= step))
    return false;
  bool arrives = itinerary->legs.items[leg - 1].stage != itinerary->legs.items[leg].stage;
  return chunk < scheduler->begun[leg - 1] &&
         scheduler->steps[(leg - 1) * itinerary->chunks + chunk] +
                 (arrives ? scheduler->latency : 1) <=
             step;
}

// A stage finishes each leg for all micro-batches before it begins the next.
static int pick_gpipe(const Scheduler *scheduler, int stage, int64_t step) {
  const DistItinerary *itinerary = scheduler->itinerary;
  for (int leg = 0; leg < (int)itinerary->legs.count; leg++)
    if (itinerary->legs.items[leg].stage == stage && scheduler->begun[leg] < itinerary->chunks)
      return is_ready(scheduler, leg, step) ? leg : -1;
  return -1;
}

// A stage takes the latest leg that is ready, and has no more micro-batches in flight than it takes
// to keep the stages from it on busy. The oldest micro-batch can always go on, so this ends.
static int pick_1f1b(const Scheduler *scheduler, int stage, int64_t step) {
  const DistItinerary *itinerary = scheduler->itinerary;
  int first, last;
  find_visits(itinerary, stage, &first, &last);
  for (int leg = last; leg >= 0 && leg >= first; leg--) {
    bool is_full = leg == first && scheduler->begun[first] - scheduler->begun[last] >=
                                       (int64_t)itinerary->stages.count - stage;
    if (itinerary->legs.items[leg].stage == stage && !is_full && is_ready(scheduler, leg, step))
      return leg;
  }
  return -1;
}

bool dist_itinerary_slots(DistPool *pool, const DistItinerary *itinerary, int latency,
                          DistSlots *out_slots) {
  size_t total = itinerary->legs.count * (size_t)itinerary->chunks;
  Scheduler scheduler = {itinerary, latency, DIST_NEW(pool, int64_t, itinerary->legs.count),
                         DIST_NEW(pool, int64_t, total)};
  *out_slots = (DistSlots){0};
  if (!scheduler.begun || !scheduler.steps)
    return false;
  for (int64_t step = 0; out_slots->count < total; step++) {
    for (int stage = 0; stage < (int)itinerary->stages.count; stage++) {
      int leg = itinerary->schedule == DIST_SCHEDULE_GPIPE ? pick_gpipe(&scheduler, stage, step)
                                                           : pick_1f1b(&scheduler, stage, step);
      if (leg < 0)
        continue;
      int64_t chunk = scheduler.begun[leg]++;
      scheduler.steps[leg * itinerary->chunks + chunk] = step;
      if (!DIST_PUSH(pool, out_slots, (DistSlot){leg, chunk, .step = step}))
        return false;
    }
  }
  return true;
}

static double later(double a, double b) {
  return a > b ? a : b;
}

double dist_slots_simulate(DistPool *pool, const DistItinerary *itinerary, bool by_work,
                           DistSlots *slots) {
  double *stage_free = DIST_NEW(pool, double, itinerary->stages.count);
  double *chunk_free = DIST_NEW(pool, double, (size_t)itinerary->chunks);
  double *leg_end = DIST_NEW(pool, double, itinerary->legs.count + 1); // counting from 1
  if (!stage_free || !chunk_free || !leg_end)
    return -1;
  double busy = 0, end = 0;
  for (size_t i = 0; i < slots->count; i++) {
    DistSlot *slot = &slots->items[i];
    const DistLeg *leg = &itinerary->legs.items[slot->leg];
    slot->begin =
        later(later(stage_free[leg->stage], chunk_free[slot->chunk]), leg_end[leg->awaited_legs]);
    slot->end = slot->begin + (by_work ? leg->work : 1);
    leg_end[slot->leg + 1] = stage_free[leg->stage] = chunk_free[slot->chunk] = slot->end;
    busy += slot->end - slot->begin;
    end = later(end, slot->end);
  }
  return end > 0 ? later(0, 1 - busy / (end * (double)itinerary->stages.count)) : 0;
}

int64_t dist_slots_most_in_flight(const DistItinerary *itinerary, const DistSlots *slots,
                                  int stage) {
  int first, last;
  find_visits(itinerary, stage, &first, &last);
  int64_t in_flight = 0, most = 0;
  for (size_t i = 0; i < slots->count; i++) {
    in_flight += slots->items[i].leg == first;
    most = in_flight > most ? in_flight : most;
    in_flight -= slots->items[i].leg == last;
  }
  return most;
}

const char *dist_schedule_name(DistSchedule schedule) {
  return schedule == DIST_SCHEDULE_GPIPE ? "gpipe" : "1f1b";
}

// ---- The attribute ----

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

MlirAttribute dist_itinerary_attr(DistPool *pool, MlirContext context,
                                  const DistItinerary *itinerary) {
  size_t leg_count = itinerary->legs.count, stage_count = itinerary->stages.count;
  int64_t *route = DIST_NEW(pool, int64_t, leg_count), *work = DIST_NEW(pool, int64_t, leg_count);
  MlirAttribute *ranks = DIST_NEW(pool, MlirAttribute, stage_count);
  MlirAttribute *layers = DIST_NEW(pool, MlirAttribute, stage_count);
  int64_t *awaits = DIST_NEW(pool, int64_t, leg_count);
  if (!route || !work || !awaits || !ranks || !layers)
    return (MlirAttribute){0};
  int64_t forward_legs = 0;
  for (size_t i = 0; i < leg_count; i++) {
    const DistLeg *leg = &itinerary->legs.items[i];
    route[i] = leg->stage;
    awaits[i] = leg->awaited_legs;
    work[i] = leg->work < (double)INT64_MAX ? (int64_t)leg->work : INT64_MAX;
    forward_legs += !leg->is_backward;
  }
  for (size_t i = 0; i < stage_count; i++) {
    ranks[i] = itinerary->stages.items[i].ranks;
    layers[i] = itinerary->stages.items[i].layers;
  }
  const DistNamedAttr entries[] = {
      {"schedule", dist_string_attr(context, dist_schedule_name(itinerary->schedule))},
      {"chunks", dist_int_attr(context, itinerary->chunks)},
      {"route", dist_ints_attr(context, route, leg_count)},
      {"work", dist_ints_attr(context, work, leg_count)},
      {"forward_legs", dist_int_attr(context, forward_legs)},
      {"awaits",
       itinerary->reason ? dist_ints_attr(context, awaits, leg_count) : (MlirAttribute){0}},
      {"reason",
       itinerary->reason ? dist_string_attr(context, itinerary->reason) : (MlirAttribute){0}},
      {"ranks", mlirArrayAttrGet(context, (intptr_t)stage_count, ranks)},
      {"layers", mlirArrayAttrGet(context, (intptr_t)stage_count, layers)}};
  return dist_dictionary_with(pool, context, (MlirAttribute){0}, entries, COUNT_OF(entries));
}

// Null unless the entry is there and of the kind.
static MlirAttribute entry(MlirAttribute dictionary, const char *name,
                           bool (*is_kind)(MlirAttribute)) {
  MlirAttribute value = mlirDictionaryAttrGetElementByName(dictionary, dist_string_ref(name));
  return !DIST_IS_NULL(value) && is_kind(value) ? value : (MlirAttribute){0};
}

static bool read_stages(DistPool *pool, MlirAttribute attr, DistItinerary *itinerary) {
  MlirAttribute ranks = entry(attr, "ranks", mlirAttributeIsAArray);
  MlirAttribute layers = entry(attr, "layers", mlirAttributeIsAArray);
  if (DIST_IS_NULL(ranks) || DIST_IS_NULL(layers) ||
      mlirArrayAttrGetNumElements(ranks) != mlirArrayAttrGetNumElements(layers))
    return false;
  for (intptr_t i = 0; i < mlirArrayAttrGetNumElements(ranks); i++) {
    DistStagePlace place = {mlirArrayAttrGetElement(ranks, i), mlirArrayAttrGetElement(layers, i)};
    if (!mlirAttributeIsADenseI64Array(place.ranks) ||
        !mlirAttributeIsADenseI64Array(place.layers) || !DIST_PUSH(pool, &itinerary->stages, place))
      return false;
  }
  return true;
}

static bool read_legs(DistPool *pool, MlirAttribute attr, DistItinerary *itinerary) {
  MlirAttribute route = entry(attr, "route", mlirAttributeIsADenseI64Array);
  MlirAttribute work = entry(attr, "work", mlirAttributeIsADenseI64Array);
  int64_t forward_legs = dist_attr_int_or(entry(attr, "forward_legs", mlirAttributeIsAInteger), 0);
  if (DIST_IS_NULL(route) || DIST_IS_NULL(work) ||
      mlirDenseArrayGetNumElements(route) != mlirDenseArrayGetNumElements(work))
    return false;
  MlirAttribute awaits = entry(attr, "awaits", mlirAttributeIsADenseI64Array);
  bool waits = !DIST_IS_NULL(awaits) && itinerary->schedule == DIST_SCHEDULE_GPIPE &&
               mlirDenseArrayGetNumElements(awaits) == mlirDenseArrayGetNumElements(route);
  for (intptr_t i = 0; i < mlirDenseArrayGetNumElements(route); i++) {
    int64_t awaited = waits ? mlirDenseI64ArrayGetElement(awaits, i) : 0;
    int64_t stage = mlirDenseI64ArrayGetElement(route, i);
    DistLeg leg = {(int)stage, i >= forward_legs, (double)mlirDenseI64ArrayGetElement(work, i),
                   (int)awaited};
    if (stage < 0 || stage >= (int64_t)itinerary->stages.count || leg.work < 0 || awaited < 0 ||
        awaited > i || !DIST_PUSH(pool, &itinerary->legs, leg))
      return false;
  }
  return itinerary->legs.count > 0;
}

bool dist_itinerary_from_attr(DistPool *pool, MlirAttribute attr, DistItinerary *out_itinerary) {
  if (DIST_IS_NULL(attr) || !mlirAttributeIsADictionary(attr))
    return false;
  MlirAttribute name = entry(attr, "schedule", mlirAttributeIsAString);
  bool is_gpipe = !DIST_IS_NULL(name) && dist_string_is(mlirStringAttrGetValue(name), "gpipe");
  MlirAttribute reason = entry(attr, "reason", mlirAttributeIsAString);
  *out_itinerary = (DistItinerary){
      .reason =
          DIST_IS_NULL(reason) ? NULL : dist_string_text(pool, mlirStringAttrGetValue(reason)),
      .schedule = is_gpipe ? DIST_SCHEDULE_GPIPE : DIST_SCHEDULE_1F1B,
      .chunks = dist_attr_int_or(entry(attr, "chunks", mlirAttributeIsAInteger), 0)};
  return read_stages(pool, attr, out_itinerary) && read_legs(pool, attr, out_itinerary) &&
         out_itinerary->chunks > 0 &&
         out_itinerary->chunks <= DIST_MAX_SLOTS / (int64_t)out_itinerary->legs.count;
}
