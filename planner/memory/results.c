// Decides which buffers are one piece of memory.
//
// A buffer that is returned whole becomes the caller's result; any other result is copied at the
// end. The caller may give a `dist.updates` result the memory of its argument, so such a result is
// written directly only if nothing reads the argument afterwards. Then an elementwise op, a copy or
// an allreduce whose operand dies there takes over that operand's memory.
#include "planner/memory/memory.h"
#include "planner/program/building.h"

// A buffer that the end of the program reads.
#define UNTIL_THE_END SIZE_MAX

static void find_lifetimes(const DistRankProgram *rank) {
  for (size_t index = 0; index < rank->buffers.count; index++)
    rank->buffers.items[index]->sends = 0;
  for (size_t at = 0; at < rank->instructions.count; at++) {
    const DistInstruction *instruction = rank->instructions.items[at];
    for (size_t index = 0; index < instruction->operand_count; index++) {
      DistBuffer *buffer = instruction->operands[index].view->buffer;
      buffer->first = buffer->used ? buffer->first : at;
      buffer->last = at;
      buffer->used = true;
      buffer->sends += dist_instruction_is_transfer(instruction) &&
                       !dist_operand_writes(instruction->operands[index]);
    }
  }
  for (size_t index = 0; index < rank->ports[DIST_RESULT].count; index++)
    rank->ports[DIST_RESULT].items[index].view->buffer->last = UNTIL_THE_END;
}

static bool same_geometry(const DistView *one, const DistView *other) {
  if (one->offset != other->offset || one->dim_count != other->dim_count ||
      dist_view_element_bytes(one) != dist_view_element_bytes(other))
    return false;
  for (size_t dim = 0; dim < one->dim_count; dim++)
    if (one->extents[dim] != other->extents[dim] ||
        (one->strides[dim] != other->strides[dim] && one->extents[dim] != 1))
      return false;
  return true;
}

// Whether the instruction is right even if `written` and `read` are the same memory.
static bool may_overlap(const DistInstruction *instruction, const DistBuffer *written,
                        const DistBuffer *read) {
  const DistView *write = NULL;
  for (size_t index = 0; index < instruction->operand_count; index++) {
    DistOperand operand = instruction->operands[index];
    if (dist_view_buffer(operand.view) != written)
      continue;
    if (write || operand.access != DIST_ACCESS_WRITE)
      return false;
    write = operand.view;
  }
  for (size_t index = 0; write && index < instruction->operand_count; index++) {
    DistOperand operand = instruction->operands[index];
    if (dist_view_buffer(operand.view) == read &&
        (operand.access != DIST_ACCESS_READ_IN_STEP || !same_geometry(operand.view, write)))
      return false;
  }
  return write != NULL;
}

static bool fills_its_buffer(DistSizes *sizes, const DistView *view) {
  return view->offset == 0 && dist_view_is_row_major(sizes, view) &&
         dist_view_bytes(sizes, view) == view->buffer->bytes;
}

static bool is_done_with(const DistRankProgram *rank, const DistBuffer *argument,
                         const DistBuffer *successor) {
  if (argument->last == UNTIL_THE_END)
    return false;
  if (!argument->used || !successor->used || argument->last < successor->first)
    return true;
  return argument->last == successor->first &&
         may_overlap(rank->instructions.items[successor->first], successor, argument);
}

// The buffers of the rank's arguments, by their index in the global signature.
static DistBuffer **index_arguments(DistBuilder *builder) {
  const DistRankProgram *rank = builder->rank;
  DistBuffer **arguments =
      DIST_NEW(&builder->scratch, DistBuffer *, builder->program->tensors[DIST_ARGUMENT].count);
  for (size_t at = 0; arguments && at < rank->ports[DIST_ARGUMENT].count; at++) {
    DistRankPort port = rank->ports[DIST_ARGUMENT].items[at];
    arguments[port.index] = port.view->buffer;
  }
  return arguments;
}

typedef struct Delivery {
  const DistView *value;
  const DistView *result; // NULL if the value is already in the caller's buffer
} Delivery;

static bool plan_delivery(DistBuilder *builder, DistRankPort port, DistBuffer *const *arguments,
                          Delivery *out_delivery) {
  int64_t updates = builder->program->tensors[DIST_RESULT].items[port.index].updates;
  DistBuffer *argument = updates >= 0 ? arguments[updates] : NULL, *buffer = port.view->buffer;
  *out_delivery = (Delivery){port.view, NULL};
  if (buffer->kind == DIST_BUFFER_ARENA && fills_its_buffer(&builder->program->sizes, port.view) &&
      (!argument || is_done_with(builder->rank, argument, buffer))) {
    buffer->kind = DIST_BUFFER_RESULT;
    buffer->index = port.index;
    buffer->intermediate = false;
  } else {
    out_delivery->result =
        dist_builder_buffer(builder, DIST_BUFFER_RESULT, port.index, dist_view_type(port.view),
                            port.view->dim_count, port.view->extents);
    if (!out_delivery->result)
      return false;
    buffer = out_delivery->result->buffer;
  }
  buffer->updates = argument;
  if (argument)
    argument->updates = buffer;
  return true;
}

// Copies to updating results come last, as they may overwrite arguments that the others read.
static bool copy_results(DistBuilder *builder, Delivery *deliveries, size_t count) {
  for (Delivery *next = deliveries; next < deliveries + count; next++) {
    if (!next->result)
      continue;
    const DistView *value = next->value, *target = next->result;
    if (target->buffer->updates) {
      bool unchanged = target->buffer->updates == value->buffer && same_geometry(value, target);
      if (value->buffer->kind != DIST_BUFFER_ARGUMENT || !value->buffer->updates || unchanged)
        continue;
      target = next->value =
          dist_builder_allocate(builder, dist_view_type(value), value->dim_count, value->extents);
    }
    if (!target || !dist_builder_copy(builder, value, target))
      return false;
  }
  for (Delivery *next = deliveries; next < deliveries + count; next++)
    if (next->result && next->result->buffer->updates &&
        !dist_builder_copy(builder, next->value, next->result))
      return false;
  return true;
}

static bool deliver_results(DistBuilder *builder) {
  size_t count = builder->rank->ports[DIST_RESULT].count;
  DistBuffer **arguments = index_arguments(builder);
  Delivery *deliveries = DIST_NEW(&builder->scratch, Delivery, count);
  if (!arguments || !deliveries)
    return false;
  for (size_t index = 0; index < count; index++)
    if (!plan_delivery(builder, builder->rank->ports[DIST_RESULT].items[index], arguments,
                       &deliveries[index]))
      return false;
  return copy_results(builder, deliveries, count);
}

// Intermediates stay apart, as they count as scratch.
static bool can_take_over(const DistRankProgram *rank, const DistBuffer *written,
                          const DistBuffer *read, size_t at) {
  return written->first == at && !written->intermediate && read->kind == DIST_BUFFER_ARENA &&
         !read->merged_into && !read->intermediate && read->first < at && read->last == at &&
         read->bytes == written->bytes &&
         (!written->updates || is_done_with(rank, written->updates, read));
}

static void take_over(DistBuffer *written, DistBuffer *read) {
  read->merged_into = written;
  written->first = read->first;
}

// An operand that a transfer has read is left alone, as overwriting it would force a wait.
static void reuse_dying_operand(const DistRankProgram *rank, size_t at, DistBuffer *written) {
  const DistInstruction *instruction = rank->instructions.items[at];
  for (size_t index = 0; index < instruction->operand_count; index++) {
    DistBuffer *read = instruction->operands[index].view->buffer;
    if (can_take_over(rank, written, read, at) && read->sends == 0 &&
        may_overlap(instruction, written, read))
      take_over(written, read);
  }
}

// The runtime lets an allreduce write each tensor over itself.
static void reduce_in_place(const DistRankProgram *rank, size_t at) {
  const DistInstruction *allreduce = rank->instructions.items[at];
  for (size_t index = 0; index < allreduce->member_count; index++) {
    const DistMember *member = &allreduce->members[index];
    DistBuffer *read = member->input->buffer, *written = dist_view_buffer(member->output);
    if (can_take_over(rank, written, read, at) && read->sends == 1 &&
        same_geometry(member->input, member->output))
      take_over(written, read);
  }
}

static bool copies_onto_itself(const DistInstruction *instruction) {
  const DistOperand *operands = instruction->operands;
  return instruction->kind == DIST_COPY && instruction->operand_count == 2 &&
         operands[0].access == DIST_ACCESS_READ_IN_STEP &&
         dist_view_buffer(operands[0].view) == dist_view_buffer(operands[1].view) &&
         same_geometry(operands[0].view, operands[1].view);
}

// Going backwards, a chain of such ops ends up in the buffer of the last, which may be a result.
static void reuse_operands(DistRankProgram *rank) {
  for (size_t at = rank->instructions.count; at-- > 0;) {
    const DistInstruction *instruction = rank->instructions.items[at];
    if (instruction->kind == DIST_ALLREDUCE)
      reduce_in_place(rank, at);
    if (dist_instruction_is_transfer(instruction))
      continue;
    for (size_t index = 0; index < instruction->operand_count; index++)
      if (instruction->operands[index].access == DIST_ACCESS_WRITE)
        reuse_dying_operand(rank, at, dist_view_buffer(instruction->operands[index].view));
  }
  size_t kept = 0;
  for (size_t at = 0; at < rank->instructions.count; at++)
    if (!copies_onto_itself(rank->instructions.items[at]))
      rank->instructions.items[kept++] = rank->instructions.items[at];
  rank->instructions.count = kept;
}

bool dist_place_results(DistProgram *program, DistRankProgram *rank) {
  DistBuilder builder = {.program = program, .rank = rank, .location = rank->end};
  find_lifetimes(rank);
  bool ok = deliver_results(&builder);
  program->pool->exhausted |= builder.scratch.exhausted;
  dist_pool_release(&builder.scratch);
  if (ok) {
    find_lifetimes(rank);
    reuse_operands(rank);
  }
  return ok;
}
