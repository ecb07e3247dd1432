// An exporter may cast or transpose all weights at the top of the function, or leave work that
// nothing uses. Either would have a parameter gathered before it is needed.
#include "passes/fsdp/fsdp.h"

void dist_fsdp_erase_unused(const DistFsdp *fsdp) {
  DIST_FOR_EACH_OP_REVERSED(op, dist_op_body(fsdp->function)) {
    if (mlirOperationGetNumResults(op) > 0 && dist_op_is_unused(op) && dist_op_is_pure(op) &&
        dist_op_kind(op) != DIST_OP_SHARD_TENSOR)
      mlirOperationDestroy(op);
  }
}

typedef struct Place {
  bool follows_gather;
  const DistTask *first_user; // of those that stay where they are
  MlirOperation front;        // of a task that stays: the first of the ops now just before it
} Place;

static void note_uses(const DistTask *task, const DistTask *at, Place *places) {
  for (size_t i = 0; i < task->inputs.count; i++) {
    const DistTask *maker = task->inputs.items[i].maker;
    Place *place = maker ? &places[maker->index] : NULL;
    if (place && (!place->first_user || at->index < place->first_user->index))
      place->first_user = at;
  }
}

bool dist_fsdp_sink_gathers(const DistFsdp *fsdp) {
  const DistTimeline *timeline = dist_timeline_read(fsdp->pool, fsdp->function);
  Place *places = timeline ? DIST_NEW(fsdp->pool, Place, timeline->count + 1) : NULL;
  if (!places)
    return false;
  for (size_t index = 0; index < timeline->count; index++) {
    const DistTask *task = &timeline->tasks[index];
    Place *place = &places[index];
    place->front = task->op;
    place->follows_gather = !DIST_IS_NULL(dist_op_attr(task->op, DIST_FSDP_GATHER));
    for (size_t i = 0; !task->reads_data && i < task->inputs.count; i++)
      if (task->inputs.items[i].maker)
        place->follows_gather |= places[task->inputs.items[i].maker->index].follows_gather;
  }
  places[timeline->count].front = timeline->end.op;
  note_uses(&timeline->end, &timeline->end, places);
  for (size_t index = timeline->count; index-- > 0;) {
    const DistTask *task = &timeline->tasks[index];
    const DistTask *user = places[index].follows_gather ? places[index].first_user : NULL;
    if (user) {
      mlirOperationMoveBefore(task->op, places[user->index].front);
      places[user->index].front = task->op;
    }
    note_uses(task, user ? user : task, places);
  }
  return true;
}
