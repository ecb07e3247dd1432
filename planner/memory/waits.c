// Places each wait as late as it can go, so that transfers overlap whatever follows them.
//
// Transfers run in launch order, so one never waits for another, and a wait completes all earlier
// ones. Any other instruction waits for the transfers that write what it touches, or that read what
// it writes. A transfer's buffers stay live until it is complete.
#include "planner/memory/memory.h"

// Transfers are numbered from 1 by their place in the new list, so that 0 can stand for none.
typedef struct Waiter {
  DistProgram *program;
  DistInstructions list;
  size_t completed;
  // The latest transfers to be the last user of some of the arena, and of an intermediate.
  size_t holder, scratch_holder;
  bool computed_since_holder;
} Waiter;

static void extend_lifetimes(const DistInstruction *instruction, size_t until) {
  for (size_t index = 0; index < instruction->operand_count; index++) {
    DistBuffer *buffer = dist_view_buffer(instruction->operands[index].view);
    buffer->first = buffer->used ? buffer->first : until;
    buffer->last = until;
    buffer->used = true;
  }
}

static bool wait_for(Waiter *waiter, size_t transfer) {
  if (transfer <= waiter->completed)
    return true;
  const DistInstruction *awaited = waiter->list.items[transfer - 1];
  DistInstruction *wait = DIST_NEW(waiter->program->pool, DistInstruction, 1);
  if (!wait)
    return false;
  *wait = (DistInstruction){.kind = DIST_WAIT,
                            .rank = awaited->rank,
                            .name = "wait",
                            .location = awaited->location,
                            .awaited = transfer - 1};
  for (; waiter->completed < transfer; waiter->completed++)
    if (dist_instruction_is_transfer(waiter->list.items[waiter->completed]))
      extend_lifetimes(waiter->list.items[waiter->completed], waiter->list.count);
  return DIST_PUSH(waiter->program->pool, &waiter->list, wait);
}

static size_t later(size_t one, size_t other) {
  return one > other ? one : other;
}

static size_t latest_hazard(const DistInstruction *instruction) {
  size_t transfer = 0;
  for (size_t index = 0; index < instruction->operand_count; index++) {
    const DistBuffer *buffer = dist_view_buffer(instruction->operands[index].view);
    transfer = later(transfer, buffer->last_receive);
    if (dist_operand_writes(instruction->operands[index]))
      transfer = later(transfer, later(buffer->last_transfer,
                                       buffer->updates ? buffer->updates->last_transfer : 0));
  }
  return transfer;
}

// Nothing may ever need a send, or the result of a reduction until the very end, and their sources
// would pile up. So a transfer that keeps dead memory live is completed when the next such one
// starts, if there was compute between them for it to overlap.
static bool launch(Waiter *waiter, DistInstruction *transfer) {
  bool holds_arena = false, holds_scratch = false;
  for (size_t index = 0; index < transfer->operand_count; index++) {
    const DistBuffer *buffer = dist_view_buffer(transfer->operands[index].view);
    bool dies = buffer->kind == DIST_BUFFER_ARENA && buffer->last_user == transfer;
    holds_arena |= dies;
    holds_scratch |= dies && buffer->intermediate;
  }
  if (holds_arena && waiter->computed_since_holder && !wait_for(waiter, waiter->holder))
    return false;
  size_t number = waiter->list.count + 1;
  if (holds_arena) {
    waiter->holder = number;
    waiter->computed_since_holder = false;
  }
  if (holds_scratch)
    waiter->scratch_holder = number;
  for (size_t index = 0; index < transfer->operand_count; index++) {
    DistBuffer *buffer = dist_view_buffer(transfer->operands[index].view);
    buffer->last_transfer = number;
    if (dist_operand_writes(transfer->operands[index]))
      buffer->last_receive = number;
  }
  return true;
}

static bool writes_scratch(const DistInstruction *instruction) {
  for (size_t index = 0; index < instruction->operand_count; index++)
    if (dist_operand_writes(instruction->operands[index]) &&
        dist_view_buffer(instruction->operands[index].view)->intermediate)
      return true;
  return false;
}

static bool append(Waiter *waiter, DistInstruction *instruction) {
  // One reshard's intermediates are gone before the next one's appear.
  if (writes_scratch(instruction) && !wait_for(waiter, waiter->scratch_holder))
    return false;
  if (dist_instruction_is_transfer(instruction)) {
    if (!launch(waiter, instruction))
      return false;
  } else {
    if (!wait_for(waiter, latest_hazard(instruction)))
      return false;
    waiter->computed_since_holder |= instruction->kind == DIST_COMPUTE;
  }
  extend_lifetimes(instruction, waiter->list.count);
  return DIST_PUSH(waiter->program->pool, &waiter->list, instruction);
}

bool dist_place_waits(DistProgram *program, DistRankProgram *rank) {
  for (size_t index = 0; index < rank->buffers.count; index++)
    rank->buffers.items[index]->used = false;
  dist_rank_find_last_users(rank);
  // Each transfer adds at most one wait.
  Waiter waiter = {.program = program, .list.capacity = 2 * rank->instructions.count};
  waiter.list.items = DIST_NEW(program->pool, DistInstruction *, waiter.list.capacity);
  if (!waiter.list.items)
    return false;
  size_t last_transfer = 0;
  for (size_t at = 0; at < rank->instructions.count; at++) {
    if (!append(&waiter, rank->instructions.items[at]))
      return false;
    if (dist_instruction_is_transfer(rank->instructions.items[at]))
      last_transfer = waiter.list.count;
  }
  if (!wait_for(&waiter, last_transfer))
    return false;
  rank->instructions = waiter.list;
  return true;
}
