// Lists what to build, from the results back. An item asks for each of its inputs on its own stage,
// whole or in pieces, and whatever that takes is added to the input's unit. Units are visited last
// to first, so an item's phase is settled before it asks.
#include "passes/pipeline/pipeline.h"

#include "passes/propagate/build.h"

// The share of a leg's work that is kept back to overlap its hand-offs.
#define TRAILING_SHARE 0.1

// Who asks for a value.
typedef struct Need {
  int stage, phase;
  int dim;              // that it wants in pieces, or -1
  MlirAttribute layout; // in which to send it, if it is on another stage
} Need;

// Functions here give no item when memory runs out; the callers check the pool.

static bool is_leg(int phase) {
  return phase > DIST_PHASE_BEFORE && phase < DIST_PHASE_AFTER;
}

static bool is_same(const DistItem *a, const DistItem *b) {
  return a->kind == b->kind && a->stage == b->stage && a->factor == b->factor &&
         a->in_pieces == b->in_pieces && (!a->in_pieces || a->phase == b->phase) &&
         a->source.item == b->source.item && a->source.result == b->source.result &&
         a->layout.ptr == b->layout.ptr;
}

// A whole item is built once, for the first that needs it.
static DistItem *find_or_add(DistPipeline *pipeline, DistUnit *unit, DistItem wanted) {
  for (size_t i = 0; i < unit->items.count; i++) {
    DistItem *item = unit->items.items[i];
    if (is_same(item, &wanted)) {
      item->phase = wanted.phase < item->phase ? wanted.phase : item->phase;
      return item;
    }
  }
  wanted.unit = unit;
  DistItem *item = dist_pool_copy(pipeline->pool, &wanted, 1, sizeof wanted);
  return item && DIST_PUSH(pipeline->pool, &unit->items, item) ? item : NULL;
}

static int result_number(MlirValue value) {
  return mlirValueIsAOpResult(value) ? (int)mlirOpResultGetResultNumber(value) : 0;
}

static DistUse hand_off(DistPipeline *pipeline, DistUse source, int stage, int phase,
                        MlirAttribute layout) {
  if (!source.item)
    return source;
  DistItem item = {DIST_ITEM_HAND_OFF, .stage = stage,
                   .phase = phase,     .in_pieces = is_leg(phase) && source.item->in_pieces,
                   .source = source,   .layout = layout};
  return (DistUse){.item = find_or_add(pipeline, source.item->unit, item)};
}

// ---- Early values ----

// What a stage needs of parameters that its forward pass does not use, such as the sum of their
// squares, is made by their own stage.
static int maker_of(const DistPipeline *pipeline, const DistUnit *unit, int stage) {
  const DistUnit *parameter = unit->parameter;
  if (!pipeline->options->pipeline_axis)
    return 0;
  bool is_elsewhere = parameter && parameter->layer != DIST_NO_LAYER &&
                      (stage < parameter->users.lowest || stage > parameter->users.highest);
  return is_elsewhere ? parameter->stage : stage;
}

static DistUse supply_early(DistPipeline *pipeline, DistUnit *unit, MlirValue value, Need need) {
  int stage = maker_of(pipeline, unit, need.stage), phase = need.phase;
  bool travels = pipeline->options->pipeline_axis && stage != need.stage;
  // With one micro-batch there is nothing to share it with, and it can stay beside its use.
  if (!unit->task || (is_leg(phase) && (pipeline->batch.chunks > 1 || travels ||
                                        dist_op_is_reshard(unit->task->op))))
    phase = DIST_PHASE_BEFORE;
  DistItem item = {unit->task ? DIST_ITEM_OP : DIST_ITEM_ARGUMENT, .stage = stage, .phase = phase,
                   .factor = DIST_NO_FACTOR};
  DistUse use = {find_or_add(pipeline, unit, item), result_number(value)};
  if (!travels || !dist_value_is_tensor(value))
    return use;
  MlirAttribute layout = dist_pipeline_layout_on(pipeline, dist_value_layout(value), need.stage);
  return hand_off(pipeline, use, need.stage, phase, layout);
}

// ---- Values with a place of their own ----

static DistItem *own_item(DistPipeline *pipeline, DistUnit *unit, int phase) {
  bool is_cut = pipeline->batch.chunks > 1 && dist_unit_is_in_leg(unit);
  DistItem item = {DIST_ITEM_OP,
                   .stage = unit->stage,
                   .phase = phase,
                   .factor = is_cut ? unit->factor : DIST_NO_FACTOR,
                   .in_pieces = unit->role == DIST_ROLE_SAMPLED,
                   .is_repeat = dist_unit_is_in_leg(unit) && phase != unit->leg};
  return find_or_add(pipeline, unit, item);
}

static bool is_recomputed(const DistPipeline *pipeline, const DistUnit *unit, Need need) {
  const DistItinerary *itinerary = &pipeline->itinerary;
  DistCheckpoint mode = pipeline->options->checkpoint;
  bool is_last = need.stage + 1 == (int)itinerary->stages.count;
  return (mode == DIST_CHECKPOINT_ALWAYS || (mode == DIST_CHECKPOINT_EXCEPT_LAST && !is_last)) &&
         unit->role == DIST_ROLE_SAMPLED && unit->stage == need.stage && is_leg(need.phase) &&
         itinerary->legs.items[need.phase].is_backward &&
         !itinerary->legs.items[unit->leg].is_backward;
}

static DistUse supply_sampled(DistPipeline *pipeline, DistUnit *unit, MlirValue value, Need need) {
  int phase = is_recomputed(pipeline, unit, need) ? need.phase : unit->leg;
  DistUse use = {own_item(pipeline, unit, phase), result_number(value)};
  if (unit->stage == need.stage || !dist_value_is_tensor(value))
    return use;
  return hand_off(pipeline, use, need.stage, unit->leg,
                  dist_pipeline_layout_on(pipeline, need.layout, need.stage));
}

// Late work runs when it is first needed. The user's own reshards move totals between their meshes.
static DistUse supply_total(DistPipeline *pipeline, DistUnit *unit, MlirValue value, Need need) {
  DistUse use = {own_item(pipeline, unit, unit->role == DIST_ROLE_LATE ? need.phase : unit->leg),
                 result_number(value)};
  if (unit->stage == need.stage || !dist_value_is_tensor(value) ||
      !pipeline->options->pipeline_axis)
    return use;
  return hand_off(pipeline, use, need.stage, need.phase,
                  dist_pipeline_layout_on(pipeline, need.layout, need.stage));
}

// Pieces of what exists whole are made anew in each leg, so that the backward pass does not keep
// the forward pass's. A total's reshards are not cut, since they are needed once.
static DistUse supply(DistPipeline *pipeline, const DistInput *input, Need need) {
  DistUnit *unit = dist_unit_of(pipeline, input);
  if (unit->role == DIST_ROLE_SHARED)
    return (DistUse){0};
  if (unit->role == DIST_ROLE_SAMPLED)
    return supply_sampled(pipeline, unit, input->value, need);
  bool is_early = unit->role == DIST_ROLE_EARLY;
  DistItem item = {DIST_ITEM_OP, .stage = need.stage, .phase = need.phase, .factor = DIST_NO_FACTOR,
                   .in_pieces = true};
  if (need.dim >= 0 &&
      (is_early || (unit->role == DIST_ROLE_LATE && !dist_op_is_reshard(unit->task->op))))
    item.factor = dist_unit_narrowing_factor(pipeline, unit, input->value, need.dim);
  if (item.factor != DIST_NO_FACTOR)
    return (DistUse){find_or_add(pipeline, unit, item), result_number(input->value)};
  item.source = (is_early ? supply_early : supply_total)(pipeline, unit, input->value, need);
  if (need.dim < 0)
    return item.source;
  item.kind = DIST_ITEM_SLICE;
  item.factor = need.dim;
  return (DistUse){.item = find_or_add(pipeline, unit, item)};
}

// A reshard's operand is sent straight into the layout that it gives.
static bool supply_inputs(DistPipeline *pipeline, DistItem *item) {
  const DistTask *task = item->unit->task;
  item->inputs = DIST_NEW(pipeline->pool, DistUse, task->inputs.count);
  for (size_t i = 0; item->inputs && i < task->inputs.count; i++) {
    const DistInput *input = &task->inputs.items[i];
    const DistPort *port = dist_unit_port(item->unit, input);
    Need need = {item->stage, item->phase, .dim = -1};
    if (port && item->factor != DIST_NO_FACTOR)
      need.dim = dist_port_dim(port, item->factor);
    if (port)
      need.layout = dist_value_layout(
          dist_op_is_reshard(task->op) ? mlirOperationGetResult(task->op, 0) : input->value);
    item->inputs[i] = supply(pipeline, input, need);
  }
  return !pipeline->pool->exhausted;
}

// ---- Results and effects ----

// The stage that has the value whole once the legs are over.
static DistUse supply_at_end(DistPipeline *pipeline, DistUnit *unit, MlirValue value, int home) {
  if (unit->role == DIST_ROLE_EARLY) {
    int last = (int)pipeline->itinerary.stages.count - 1;
    int stage = maker_of(pipeline, unit, home == DIST_NO_STAGE ? last : home);
    return supply_early(pipeline, unit, value, (Need){stage, DIST_PHASE_AFTER, .dim = -1});
  }
  DistUse use = {own_item(pipeline, unit, unit->leg), result_number(value)};
  if (unit->role != DIST_ROLE_SAMPLED || pipeline->batch.chunks == 1)
    return use;
  DistItem join = {DIST_ITEM_JOIN, .stage = unit->stage, .phase = unit->leg,
                   .factor = dist_unit_dim(unit, value, unit->factor), .source = use};
  return (DistUse){.item = find_or_add(pipeline, unit, join)};
}

static bool supply_results(DistPipeline *pipeline) {
  const DistTask *end = &pipeline->timeline->end;
  pipeline->results = DIST_NEW(pipeline->pool, DistUse, end->inputs.count);
  for (size_t i = 0; pipeline->results && i < end->inputs.count; i++) {
    const DistInput *input = &end->inputs.items[i];
    DistUnit *unit = dist_unit_of(pipeline, input);
    if (unit->role != DIST_ROLE_SHARED)
      pipeline->results[i] =
          supply_at_end(pipeline, unit, input->value, dist_pipeline_stage_of_result(pipeline, i));
  }
  return !pipeline->pool->exhausted;
}

// The arguments' layouts, which the updates' follow, are known only once all else is listed.
static bool send_results(DistPipeline *pipeline) {
  const DistTask *end = &pipeline->timeline->end;
  for (size_t i = 0; i < end->inputs.count; i++) {
    DistUse *use = &pipeline->results[i];
    if (dist_value_is_tensor(end->inputs.items[i].value))
      *use = hand_off(pipeline, *use, use->item->stage, DIST_PHASE_RETURN,
                      dist_pipeline_result_layout(pipeline, i, use->item->stage));
  }
  return !pipeline->pool->exhausted;
}

// An op with no result, such as an assertion, is there for its effect.
static void keep_effect(DistPipeline *pipeline, DistUnit *unit) {
  DistItem early = {DIST_ITEM_OP, .stage = maker_of(pipeline, unit, 0), .phase = DIST_PHASE_BEFORE,
                    .factor = DIST_NO_FACTOR};
  if (unit->role == DIST_ROLE_EARLY)
    find_or_add(pipeline, unit, early);
  else if (unit->role != DIST_ROLE_SHARED)
    own_item(pipeline, unit, unit->leg);
}

// ---- Overlap ----

typedef struct Tail {
  bool hands_off;
  double work;
} Tail;

static void await_sources(const DistItem *item) {
  if (item->source.item)
    item->source.item->is_awaited = true;
  for (size_t i = 0; item->inputs && i < item->unit->task->inputs.count; i++)
    if (item->inputs[i].item && item->inputs[i].item->phase == item->phase)
      item->inputs[i].item->is_awaited = true;
}

// A leg's last few ops that its hand-offs do not need, which in a backward pass are gradients of
// weights, move after them.
static void choose_trailing(const DistPipeline *pipeline, Tail *tails) {
  for (size_t index = pipeline->unit_count; index-- > 0;) {
    const DistUnit *unit = &pipeline->units[index];
    for (size_t i = unit->items.count; i-- > 0;) {
      DistItem *item = unit->items.items[i];
      if (!is_leg(item->phase))
        continue;
      Tail *tail = &tails[item->phase];
      item->trails = tail->hands_off && item->kind != DIST_ITEM_HAND_OFF && !item->is_awaited &&
                     !(unit->task && dist_op_is_reshard(unit->task->op)) &&
                     tail->work < TRAILING_SHARE * pipeline->itinerary.legs.items[item->phase].work;
      if (!item->trails)
        await_sources(item);
      else if (item->kind == DIST_ITEM_OP)
        tail->work += unit->work;
    }
  }
}

static bool arrange_legs(DistPipeline *pipeline) {
  Tail *tails = DIST_NEW(pipeline->pool, Tail, pipeline->itinerary.legs.count);
  if (!tails)
    return false;
  for (const DistUnit *unit = pipeline->units; unit < pipeline->units + pipeline->unit_count;
       unit++)
    for (size_t i = 0; i < unit->items.count; i++) {
      const DistItem *item = unit->items.items[i];
      if (is_leg(item->phase) && item->kind == DIST_ITEM_HAND_OFF)
        tails[item->phase].hands_off = true;
      if (is_leg(item->phase) && item->kind == DIST_ITEM_OP)
        pipeline->itinerary.legs.items[item->phase].work += unit->work;
    }
  choose_trailing(pipeline, tails);
  return true;
}

bool dist_pipeline_list_items(DistPipeline *pipeline) {
  if (!supply_results(pipeline))
    return false;
  for (size_t index = pipeline->unit_count; index-- > pipeline->argument_count;) {
    DistUnit *unit = &pipeline->units[index];
    if (mlirOperationGetNumResults(unit->task->op) == 0)
      keep_effect(pipeline, unit);
    for (size_t i = 0; i < unit->items.count; i++)
      if (unit->items.items[i]->kind == DIST_ITEM_OP &&
          !supply_inputs(pipeline, unit->items.items[i]))
        return false;
  }
  return !pipeline->pool->exhausted && send_results(pipeline) && arrange_legs(pipeline);
}
