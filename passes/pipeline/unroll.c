// Builds the new body before the return, and erases the old one.
//
// In each step of the schedule come the stages' slots, then one bucket with all that they hand off,
// and then the slots' trailing work. So a rank's sends and receives of a step are one exchange,
// which is launched before that work and awaited at the first use of what it brings.
#include "passes/pipeline/pipeline.h"

#include "passes/propagate/build.h"
#include "passes/propagate/sizes.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_UNROLLED_OPS = 1 << 22 };

typedef DIST_VECTOR(DistItem *) Items;

// A reshard that waits to be built in a bucket with others.
typedef struct Member {
  MlirValue input, *output;
  MlirAttribute layout;
  MlirLocation location;
} Member;

typedef DIST_VECTOR(Member) Members;

typedef struct Unroller {
  DistPipeline *pipeline;
  Items before, after, returns;
  Items *legs;
  Members departures; // the hand-offs of the current step
} Unroller;

static size_t result_count(const DistItem *item) {
  return item->kind == DIST_ITEM_OP ? (size_t)mlirOperationGetNumResults(item->unit->task->op) : 1;
}

static MlirValue *values_of(const DistItem *item, int64_t chunk) {
  return item->values + (item->in_pieces ? (size_t)chunk * result_count(item) : 0);
}

static MlirValue value_of(DistUse use, int64_t chunk) {
  return values_of(use.item, chunk)[use.result];
}

static DistCursor cursor_for(const DistPipeline *pipeline, const DistItem *item) {
  DistCursor at = dist_cursor_before(pipeline->timeline->end.op);
  at.location = item->unit->task ? mlirOperationGetLocation(item->unit->task->op)
                                 : mlirValueGetLocation(item->unit->argument);
  return at;
}

// ---- Reshards ----

static bool check_movable(DistPool *pool, const Member *member) {
  const char *defect = dist_type_check(pool, mlirValueGetType(member->input));
  return !defect || dist_error(member->location, "another stage needs this value, but %s", defect);
}

static bool stays(Member *member) {
  member->layout = dist_layout_for(member->layout, member->input);
  *member->output = member->input;
  return mlirAttributeEqual(dist_value_layout(member->input), member->layout);
}

static bool build_reshard(DistPool *pool, DistCursor at, Member member) {
  if (stays(&member))
    return true;
  if (!check_movable(pool, &member))
    return false;
  *member.output = dist_build_reshard(at, member.input, member.layout);
  return true;
}

static bool add_member(DistPool *pool, Members *members, Member member) {
  return stays(&member) || (check_movable(pool, &member) && DIST_PUSH(pool, members, member));
}

// Empties the list.
static bool build_bucket(const DistPipeline *pipeline, Members *members, bool padded) {
  size_t count = members->count;
  if (count == 0)
    return true;
  MlirValue *inputs = DIST_NEW(pipeline->pool, MlirValue, count);
  MlirAttribute *layouts = DIST_NEW(pipeline->pool, MlirAttribute, count);
  MlirLocation *locations = DIST_NEW(pipeline->pool, MlirLocation, count);
  if (!inputs || !layouts || !locations)
    return false;
  for (size_t i = 0; i < count; i++) {
    inputs[i] = members->items[i].input;
    layouts[i] = members->items[i].layout;
    locations[i] = members->items[i].location;
  }
  DistCursor at = dist_cursor_before(pipeline->timeline->end.op);
  at.location = mlirLocationFusedGet(mlirOperationGetContext(at.before), (intptr_t)count, locations,
                                     (MlirAttribute){0});
  MlirOperation bucket = dist_build_bucket(pipeline->pool, at, inputs, layouts, count, padded);
  for (size_t i = 0; !DIST_IS_NULL(bucket) && i < count; i++)
    *members->items[i].output = mlirOperationGetResult(bucket, (intptr_t)i);
  members->count = 0;
  return !DIST_IS_NULL(bucket);
}

// ---- Ops ----

// The barrier keeps CSE from merging a checkpoint's second run with the first.
static MlirValue input_of(DistCursor at, const DistItem *item, size_t index, int64_t chunk) {
  DistUse use = item->inputs[index];
  if (!use.item)
    return item->unit->task->inputs.items[index].value;
  MlirValue value = value_of(use, chunk);
  bool starts_repeat = item->is_repeat && !use.item->is_repeat && use.item->unit->reads_batch &&
                       dist_value_is_tensor(value);
  return starts_repeat ? dist_build_barrier(at, value) : value;
}

static Member reshard_of(DistPipeline *pipeline, const DistItem *item, int64_t chunk) {
  DistCursor at = cursor_for(pipeline, item);
  MlirAttribute layout = dist_value_layout(mlirOperationGetResult(item->unit->task->op, 0));
  return (Member){input_of(at, item, 0, chunk), values_of(item, chunk),
                  dist_pipeline_layout_on(pipeline, layout, item->stage), at.location};
}

static bool move_to_stage(DistPipeline *pipeline, DistPool *scratch, MlirOperation op, int stage) {
  if (DIST_IS_NULL(dist_op_attr(op, DIST_ATTR_LAYOUTS)))
    return true;
  intptr_t count = mlirOperationGetNumResults(op);
  MlirAttribute *layouts = DIST_NEW(scratch, MlirAttribute, (size_t)count);
  for (intptr_t i = 0; layouts && i < count; i++) {
    MlirValue result = mlirOperationGetResult(op, i);
    if (dist_value_is_tensor(result))
      layouts[i] = dist_pipeline_layout_on(pipeline, dist_value_layout(result), stage);
  }
  return layouts && dist_op_set_layouts(scratch, op, layouts);
}

// Accumulating in the op itself lets the kernels do it in place.
static void continue_totals(const DistDescription *description, const DistItem *item) {
  for (int i = 0; i < description->input_count; i++) {
    const DistPort *port = &description->ports.items[i];
    if (port->role == DIST_PORT_START)
      mlirOperationSetOperand(port->owner, port->position,
                              item->values[description->ports.items[port->result].position]);
  }
}

// Classifying may have linked more dims to the batch than the op's rule does.
static const DistDescription *describe_clone(DistPool *pool, MlirOperation clone,
                                             const DistUnit *unit) {
  DistDescription *description = dist_describe(pool, clone);
  for (int i = 0; description && i < description->input_count; i++)
    memcpy(description->ports.items[i].factors, unit->description->ports.items[i].factors,
           sizeof description->ports.items[i].factors);
  return description;
}

static bool build_clone(DistPipeline *pipeline, DistPool *scratch, const DistItem *item,
                        int64_t chunk) {
  DistTask clone = {.op = dist_build_clone(cursor_for(pipeline, item), item->unit->task->op)};
  DistTimeline reader = *pipeline->timeline;
  reader.pool = scratch;
  bool is_cut = item->factor != DIST_NO_FACTOR;
  const DistDescription *description =
      is_cut ? describe_clone(scratch, clone.op, item->unit) : NULL;
  if ((is_cut && !description) || !dist_task_read_inputs(&reader, &clone))
    return false;
  for (size_t i = 0; i < clone.inputs.count; i++)
    dist_input_set(&clone.inputs.items[i], input_of(dist_cursor_before(clone.op), item, i, chunk));
  if (is_cut && item->unit->role == DIST_ROLE_SUMMED && chunk > 0)
    continue_totals(description, item);
  for (size_t i = 0; i < result_count(item); i++)
    values_of(item, chunk)[i] = mlirOperationGetResult(clone.op, (intptr_t)i);
  return move_to_stage(pipeline, scratch, clone.op, item->stage) &&
         (!is_cut || dist_chunk_narrow(&(DistChunk){scratch, &pipeline->batch, chunk}, description,
                                       item->factor));
}

static bool build_op(DistPipeline *pipeline, const DistItem *item, int64_t chunk) {
  if (dist_op_is_reshard(item->unit->task->op))
    return build_reshard(pipeline->pool, cursor_for(pipeline, item),
                         reshard_of(pipeline, item, chunk));
  DistPool scratch = {0};
  bool built = build_clone(pipeline, &scratch, item, chunk);
  pipeline->pool->exhausted |= scratch.exhausted;
  dist_pool_release(&scratch);
  return built;
}

// ---- Items ----

// The size of the dim that a slice or a join cuts, in the original tensor. Null after an error.
static MlirValue whole_size_of(const DistPipeline *pipeline, const DistItem *item) {
  DistUse use = item->source;
  while (use.item->kind != DIST_ITEM_OP && use.item->kind != DIST_ITEM_ARGUMENT)
    use = use.item->source;
  const DistUnit *unit = use.item->unit;
  MlirValue tensor =
      unit->task ? mlirOperationGetResult(unit->task->op, use.result) : unit->argument;
  MlirValue size = dist_found_size(&pipeline->sizes, tensor, item->factor);
  if (DIST_IS_NULL(size))
    dist_error(mlirValueGetLocation(tensor),
               "dim %d of this tensor follows a `?` batch, but its size does not follow from the "
               "arguments'; give the batch a size, or use --chunks 1",
               item->factor);
  return size;
}

static MlirValue build_cut(const DistPipeline *pipeline, const DistItem *item, int64_t number) {
  DistCursor at = cursor_for(pipeline, item);
  DistChunk chunk = {pipeline->pool, &pipeline->batch, number};
  MlirValue source = value_of(item->source, number), so_far = *values_of(item, number);
  bool joins = item->kind == DIST_ITEM_JOIN;
  if (pipeline->batch.samples != DIST_DYNAMIC)
    return joins ? dist_chunk_join(&chunk, at, source, item->factor, so_far)
                 : dist_chunk_slice(&chunk, at, source, item->factor);
  MlirValue size = whole_size_of(pipeline, item);
  if (DIST_IS_NULL(size))
    return size;
  return joins ? dist_dynamic_chunk_join(&chunk, at, source, item->factor, size, so_far)
               : dist_dynamic_chunk_slice(&chunk, at, source, item->factor, size);
}

static bool build_item(Unroller *unroller, const DistItem *item, int64_t number) {
  DistPipeline *pipeline = unroller->pipeline;
  DistCursor at = cursor_for(pipeline, item);
  MlirValue *value = values_of(item, number), argument = item->unit->argument;
  switch (item->kind) {
  case DIST_ITEM_OP:
    return build_op(pipeline, item, number);
  case DIST_ITEM_ARGUMENT:
    return build_reshard(pipeline->pool, at, (Member){argument, value, item->layout, at.location});
  case DIST_ITEM_SLICE:
  case DIST_ITEM_JOIN:
    *value = build_cut(pipeline, item, number);
    return !DIST_IS_NULL(*value);
  default: {
    Member member = {value_of(item->source, number), value, item->layout, at.location};
    return item->in_pieces ? add_member(pipeline->pool, &unroller->departures, member)
                           : build_reshard(pipeline->pool, at, member);
  }
  }
}

static bool travels_with(const DistItem *item, const DistItem *first) {
  return item->kind == DIST_ITEM_OP && item->unit->bundle == first->unit->bundle &&
         item->stage == first->stage;
}

// Builds the bucket that the item at `index` is part of, unless an earlier member has.
static bool build_bundle(DistPipeline *pipeline, const Items *items, size_t index, int64_t chunk) {
  const DistItem *first = items->items[index];
  const DistBundle *bundle = first->unit->bundle;
  if (!DIST_IS_NULL(*values_of(first, chunk)))
    return true;
  Members members = {0};
  for (; index < items->count && items->items[index]->unit->bundle == bundle; index++)
    if (travels_with(items->items[index], first) &&
        !add_member(pipeline->pool, &members, reshard_of(pipeline, items->items[index], chunk)))
      return false;
  return build_bucket(pipeline, &members, bundle->padded);
}

// What a leg needs of earlier totals is built with its first micro-batch.
static bool is_built_once(const DistItem *item) {
  return !item->in_pieces && item->kind != DIST_ITEM_JOIN &&
         (item->kind == DIST_ITEM_HAND_OFF || item->unit->role == DIST_ROLE_LATE);
}

static bool build_items(Unroller *unroller, const Items *items, int64_t chunk, bool trailing) {
  for (size_t index = 0; index < items->count; index++) {
    const DistItem *item = items->items[index];
    bool is_bundled = item->kind == DIST_ITEM_OP && item->unit->bundle;
    if (item->trails == trailing && (chunk == 0 || !is_built_once(item)) &&
        !(is_bundled ? build_bundle(unroller->pipeline, items, index, chunk)
                     : build_item(unroller, item, chunk)))
      return false;
  }
  return true;
}

static Items *list_for(Unroller *unroller, int phase) {
  if (phase == DIST_PHASE_BEFORE)
    return &unroller->before;
  if (phase >= DIST_PHASE_AFTER)
    return phase == DIST_PHASE_AFTER ? &unroller->after : &unroller->returns;
  return &unroller->legs[phase];
}

static bool sort_item(Unroller *unroller, DistItem *item) {
  DistPipeline *pipeline = unroller->pipeline;
  size_t copies = item->in_pieces ? (size_t)pipeline->batch.chunks : 1;
  if (item->kind == DIST_ITEM_ARGUMENT)
    item->layout =
        dist_pipeline_layout_on(pipeline, dist_value_layout(item->unit->argument), item->stage);
  item->values = DIST_NEW(pipeline->pool, MlirValue, copies * result_count(item));
  return item->values && DIST_PUSH(pipeline->pool, list_for(unroller, item->phase), item);
}

static bool check_size(const DistPipeline *pipeline) {
  size_t count = pipeline->itinerary.legs.count * (MAX_UNROLLED_OPS / DIST_MAX_SLOTS);
  for (size_t index = 0; index < pipeline->unit_count; index++)
    count += pipeline->units[index].items.count;
  int64_t most = MAX_UNROLLED_OPS / (int64_t)(count + 1);
  return pipeline->batch.chunks <= most || pipeline->batch.chunks == 1 ||
         dist_op_error(pipeline->function,
                       "%" PRId64 " micro-batches would unroll to more than %d ops; use at most "
                       "%" PRId64 " chunks",
                       pipeline->batch.chunks, MAX_UNROLLED_OPS, most > 1 ? most : 1);
}

// ---- The schedule ----

// With two steps from a hand-off to its use, a stage receives its next input while it works on this
// one. That costs no time, as no stage waits for a step to end. But a rank's transfers complete in
// order, so it would hold up a value that skips a stage, or a gradient that comes back under 1f1b.
static int choose_latency(const Unroller *unroller) {
  const DistItinerary *itinerary = &unroller->pipeline->itinerary;
  if (itinerary->schedule != DIST_SCHEDULE_GPIPE)
    return 1;
  for (size_t leg = 0; leg < itinerary->legs.count; leg++)
    for (size_t i = 0; i < unroller->legs[leg].count; i++) {
      const DistItem *item = unroller->legs[leg].items[i];
      if (item->kind == DIST_ITEM_HAND_OFF &&
          (leg + 1 == itinerary->legs.count || item->stage != itinerary->legs.items[leg + 1].stage))
        return 1;
    }
  return 2;
}

static bool build_step(Unroller *unroller, const DistSlot *slots, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (!build_items(unroller, &unroller->legs[slots[i].leg], slots[i].chunk, false))
      return false;
  if (!build_bucket(unroller->pipeline, &unroller->departures, false))
    return false;
  for (size_t i = 0; i < count; i++)
    if (!build_items(unroller, &unroller->legs[slots[i].leg], slots[i].chunk, true))
      return false;
  return true;
}

static bool build_legs(Unroller *unroller) {
  DistPipeline *pipeline = unroller->pipeline;
  DistSlots slots;
  if (!dist_itinerary_slots(pipeline->pool, &pipeline->itinerary, choose_latency(unroller), &slots))
    return false;
  for (size_t begin = 0, end = 0; begin < slots.count; begin = end) {
    while (end < slots.count && slots.items[end].step == slots.items[begin].step)
      end++;
    if (!build_step(unroller, slots.items + begin, end - begin))
      return false;
  }
  return true;
}

static void replace_body(const DistPipeline *pipeline) {
  const DistTask *end = &pipeline->timeline->end;
  for (size_t i = 0; i < end->inputs.count; i++)
    if (pipeline->results[i].item)
      mlirOperationSetOperand(end->op, (intptr_t)i, value_of(pipeline->results[i], 0));
  for (size_t index = pipeline->unit_count; index-- > pipeline->argument_count;)
    if (pipeline->units[index].role != DIST_ROLE_SHARED)
      mlirOperationDestroy(pipeline->units[index].task->op);
  dist_erase_dead_ops(dist_op_body(pipeline->function));
}

bool dist_pipeline_unroll(DistPipeline *pipeline) {
  Unroller unroller = {pipeline,
                       .legs = DIST_NEW(pipeline->pool, Items, pipeline->itinerary.legs.count)};
  if (!unroller.legs || !check_size(pipeline))
    return false;
  for (const DistUnit *unit = pipeline->units; unit < pipeline->units + pipeline->unit_count;
       unit++)
    for (size_t i = 0; i < unit->items.count; i++)
      if (!sort_item(&unroller, unit->items.items[i]))
        return false;
  if (pipeline->batch.samples == DIST_DYNAMIC &&
      !dist_batch_build_sizes(pipeline->pool, dist_cursor_before(pipeline->timeline->end.op),
                              &pipeline->batch))
    return false;
  if (!dist_pipeline_write_arguments(pipeline) ||
      !build_items(&unroller, &unroller.before, 0, false) || !build_legs(&unroller) ||
      !build_items(&unroller, &unroller.after, 0, false) ||
      !build_items(&unroller, &unroller.returns, 0, false) || pipeline->pool->exhausted)
    return false;
  replace_body(pipeline);
  return dist_pipeline_write_results(pipeline);
}
