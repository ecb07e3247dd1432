#include "runtime/backends/nccl/copies.h"

enum { READ = 1, WRITTEN = 2 };
// Buffers in the arena may share memory, so each is compared with all the others.
enum { MOST_ARENA_BUFFERS = 1024 };

typedef struct Batch {
  const DistrtRankCode *code;
  uint8_t *uses;
  int in_arena[MOST_ARENA_BUFFERS], arena_count;
} Batch;

bool distrt_copy_updates(const DistrtRankCode *code, const DistrtCopy *copy) {
  for (int r = 0; r < copy->route_count; r++) {
    const DistrtView *write = copy->routes[r].write;
    const DistrtBuffer *buffer = write ? &code->buffers[write->buffer] : NULL;
    if (buffer && buffer->kind == DISTRT__PB__BUFFER__KIND__RESULT &&
        code->program->results[buffer->index]->updates)
      return true;
  }
  return false;
}

static bool conflicts(const Batch *batch, const DistrtView *view, int rival_uses) {
  if (!view)
    return false;
  const DistrtBuffer *buffer = &batch->code->buffers[view->buffer];
  if (buffer->kind != DISTRT__PB__BUFFER__KIND__ARENA)
    return batch->uses[view->buffer] & rival_uses;
  for (int i = 0; i < batch->arena_count; i++) {
    const DistrtBuffer *other = &batch->code->buffers[batch->in_arena[i]];
    if (batch->uses[batch->in_arena[i]] & rival_uses &&
        other->offset < buffer->offset + buffer->bytes &&
        buffer->offset < other->offset + other->bytes)
      return true;
  }
  return false;
}

static bool can_join(const Batch *batch, const DistrtInstruction *instruction) {
  const DistrtCopy *copy = &instruction->copy;
  if (instruction->kind != DISTRT_EVENT_COPY || distrt_copy_updates(batch->code, copy))
    return false;
  for (int r = 0; r < copy->route_count; r++)
    if (conflicts(batch, copy->routes[r].read, WRITTEN) ||
        conflicts(batch, copy->routes[r].write, READ | WRITTEN))
      return false;
  return true;
}

// False if there is no room to note it.
static bool note(Batch *batch, const DistrtView *view, uint8_t use) {
  if (!view)
    return true;
  if (!batch->uses[view->buffer] &&
      batch->code->buffers[view->buffer].kind == DISTRT__PB__BUFFER__KIND__ARENA) {
    if (batch->arena_count == MOST_ARENA_BUFFERS)
      return false;
    batch->in_arena[batch->arena_count++] = view->buffer;
  }
  batch->uses[view->buffer] |= use;
  return true;
}

int distrt_end_of_independent_copies(const DistrtRankCode *code, int first, uint8_t *uses) {
  Batch batch = {.code = code, .uses = uses};
  int end = first;
  for (bool room = true;
       room && end < code->instruction_count && can_join(&batch, &code->instructions[end]); end++) {
    const DistrtCopy *copy = &code->instructions[end].copy;
    for (int r = 0; r < copy->route_count && room; r++)
      room =
          note(&batch, copy->routes[r].read, READ) && note(&batch, copy->routes[r].write, WRITTEN);
  }
  for (const DistrtInstruction *at = code->instructions + first; at < code->instructions + end;
       at++)
    for (int r = 0; r < at->copy.route_count; r++) {
      const DistrtView *views[] = {at->copy.routes[r].read, at->copy.routes[r].write};
      for (int v = 0; v < 2; v++)
        if (views[v])
          uses[views[v]->buffer] = 0;
    }
  return end > first ? end : first + 1;
}
