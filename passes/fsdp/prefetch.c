// Orders a body with buckets in it. Communication is launched where its op stands and awaited at
// its first use, so this order alone decides what overlaps and how long a buffer lives.
//
// The compute keeps its order. A gather goes `prefetch` buckets ahead of its first use. A scatter
// goes straight after its last gradient. The update that takes its shards goes just before the next
// scatter: by then it has overlapped a layer's compute, and its buffers are free for the next one.
#include "passes/fsdp/fsdp.h"

#include <stdlib.h>

// Within one slot, in this order.
typedef enum Turn { TURN_GATHER, TURN_COMPUTE, TURN_UPDATE, TURN_SCATTER } Turn;

typedef struct Entry {
  const DistTask *task;
  size_t slot; // the index of the compute task that it goes beside
  Turn turn;
  size_t ready;        // the first slot at which an update may use its results
  bool follows_gather; // if not, it is cheap to make sooner, like a constant or a mask
  bool is_placed;
} Entry;

typedef struct Scheduler {
  const DistFsdp *fsdp;
  const DistTimeline *timeline;
  Entry *entries; // by task
} Scheduler;

static bool is_in(const DistMap *set, const DistTask *task) {
  return dist_map_get(set, &task->op, sizeof task->op) != NULL;
}

static size_t later(size_t one, size_t other) {
  return one > other ? one : other;
}

static int compare_entries(const void *left, const void *right) {
  const Entry *a = *(const Entry *const *)left, *b = *(const Entry *const *)right;
  if (a->slot != b->slot)
    return a->slot < b->slot ? -1 : 1;
  if (a->turn != b->turn)
    return a->turn < b->turn ? -1 : 1;
  return (a->task->index > b->task->index) - (a->task->index < b->task->index);
}

static void assign_turns(Scheduler *scheduler) {
  const DistTimeline *timeline = scheduler->timeline;
  for (size_t index = 0; index < timeline->count; index++) {
    const DistTask *task = &timeline->tasks[index];
    Turn turn = is_in(&scheduler->fsdp->gathers, task)    ? TURN_GATHER
                : is_in(&scheduler->fsdp->scatters, task) ? TURN_SCATTER
                                                          : TURN_COMPUTE;
    scheduler->entries[index] = (Entry){.task = task, .slot = index, .turn = turn};
  }
}

// A scatter's second step, if it has one, goes with its first.
static void place_scatters(Scheduler *scheduler) {
  const DistTimeline *timeline = scheduler->timeline;
  size_t next_scatter = timeline->count;
  for (size_t index = timeline->count; index-- > 0;) {
    Entry *entry = &scheduler->entries[index];
    if (entry->turn != TURN_SCATTER)
      continue;
    entry->ready = next_scatter;
    const DistTask *maker = entry->task->inputs.items[0].maker;
    if (maker && scheduler->entries[maker->index].turn == TURN_SCATTER)
      entry->slot = maker->index;
    else
      next_scatter = index;
  }
}

static void place_updates(Scheduler *scheduler) {
  for (size_t index = 0; index < scheduler->timeline->count; index++) {
    Entry *entry = &scheduler->entries[index];
    entry->follows_gather = entry->turn == TURN_GATHER;
    if (entry->turn != TURN_COMPUTE)
      continue;
    for (size_t i = 0; i < entry->task->inputs.count; i++) {
      const DistTask *maker = entry->task->inputs.items[i].maker;
      const Entry *source = maker ? &scheduler->entries[maker->index] : &(Entry){0};
      entry->ready = later(entry->ready, source->ready);
      entry->follows_gather |= source->follows_gather;
      if (source->turn >= TURN_UPDATE)
        entry->turn = TURN_UPDATE;
    }
    if (entry->turn == TURN_UPDATE)
      entry->slot = entry->ready;
    else if (entry->follows_gather)
      entry->ready = index;
  }
}

// Gathers stand at their first uses, so they are in the order in which they are needed.
static bool place_gathers(Scheduler *scheduler) {
  DIST_VECTOR(size_t) first_uses = {0};
  size_t ahead = (size_t)scheduler->fsdp->options->prefetch;
  for (size_t index = 0; index < scheduler->timeline->count; index++) {
    Entry *entry = &scheduler->entries[index];
    if (entry->turn != TURN_GATHER)
      continue;
    size_t number = first_uses.count;
    if (!DIST_PUSH(scheduler->timeline->pool, &first_uses, index))
      return false;
    entry->slot = first_uses.items[number > ahead ? number - ahead : 0];
  }
  return true;
}

typedef struct Visit {
  Entry *entry;
  size_t next_input;
} Visit;

// Moves the op to the end of the body, after whatever it needs that is not there yet.
static void move_to_end(Scheduler *scheduler, Entry *entry, Visit *stack) {
  size_t depth = 0;
  if (!entry->is_placed)
    stack[depth++] = (Visit){entry, 0};
  while (depth > 0) {
    Visit *visit = &stack[depth - 1];
    const DistTask *task = visit->entry->task;
    visit->entry->is_placed = true;
    if (visit->next_input == task->inputs.count) {
      mlirOperationMoveBefore(task->op, scheduler->timeline->end.op);
      depth--;
      continue;
    }
    const DistTask *maker = task->inputs.items[visit->next_input++].maker;
    if (maker && !scheduler->entries[maker->index].is_placed)
      stack[depth++] = (Visit){&scheduler->entries[maker->index], 0};
  }
}

bool dist_fsdp_prefetch(const DistFsdp *fsdp) {
  const DistTimeline *timeline = dist_timeline_read(fsdp->pool, fsdp->function);
  if (!timeline)
    return false;
  Scheduler scheduler = {fsdp, timeline, DIST_NEW(fsdp->pool, Entry, timeline->count)};
  Entry **order = DIST_NEW(fsdp->pool, Entry *, timeline->count);
  Visit *stack = DIST_NEW(fsdp->pool, Visit, timeline->count);
  if (!scheduler.entries || !order || !stack)
    return false;
  assign_turns(&scheduler);
  place_scatters(&scheduler);
  place_updates(&scheduler);
  if (!place_gathers(&scheduler))
    return false;
  for (size_t index = 0; index < timeline->count; index++)
    order[index] = &scheduler.entries[index];
  qsort(order, timeline->count, sizeof *order, compare_entries);
  for (size_t index = 0; index < timeline->count; index++)
    move_to_end(&scheduler, order[index], stack);
  return true;
}
