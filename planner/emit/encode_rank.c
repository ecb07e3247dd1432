// A role's instructions, and a rank's own forms of their transfers.
#include "planner/emit/encode.h"

typedef struct RankEncoder {
  DistEncoder *shared;
  DistSizes *sizes;
  DistPool *pool;
  bool by_slots; // buffers go by their places among a transfer's operands
  DIST_VECTOR(Distrt__Pb__Buffer *) buffers;
} RankEncoder;

static uint32_t encode_buffer(RankEncoder *encoder, const DistView *view) {
  static const Distrt__Pb__Buffer__Kind kinds[] = {
      [DIST_BUFFER_ARENA] = DISTRT__PB__BUFFER__KIND__ARENA,
      [DIST_BUFFER_ARGUMENT] = DISTRT__PB__BUFFER__KIND__ARGUMENT,
      [DIST_BUFFER_RESULT] = DISTRT__PB__BUFFER__KIND__RESULT,
      [DIST_BUFFER_CONSTANT] = DISTRT__PB__BUFFER__KIND__CONSTANT};
  DistBuffer *buffer = dist_view_buffer(view);
  if (buffer->number == 0) {
    Distrt__Pb__Buffer *message = DIST_MESSAGE(encoder->pool, buffer);
    if (!message || !DIST_PUSH(encoder->pool, &encoder->buffers, message))
      return 0;
    message->kind = kinds[buffer->kind];
    message->index = (uint32_t)buffer->index;
    if (buffer->kind == DIST_BUFFER_ARENA) {
      message->offset = dist_encode_size(encoder->shared, buffer->offset);
      message->bytes = dist_encode_size(encoder->shared, buffer->bytes);
    }
    buffer->number = (uint32_t)encoder->buffers.count;
  }
  return buffer->number - 1;
}

// A box of these extents at `offset` in a view, without its type and extents.
static Distrt__Pb__View *encode_box(RankEncoder *encoder, const DistView *view, DistSize offset,
                                    const DistSize *extents) {
  Distrt__Pb__View *message = view ? DIST_MESSAGE(encoder->pool, view) : NULL;
  if (!message)
    return NULL;
  message->buffer = encoder->by_slots ? view->buffer->slot : encode_buffer(encoder, view);
  message->offset = dist_encode_size(encoder->shared, offset);
  if (!dist_box_is_dense(encoder->sizes, view->dim_count, extents, view->strides)) {
    message->n_strides = view->dim_count;
    message->strides =
        dist_encode_sizes(encoder->shared, encoder->pool, view->strides, view->dim_count);
  }
  return message;
}

static Distrt__Pb__View *encode_view(RankEncoder *encoder, const DistView *view) {
  Distrt__Pb__View *message = view ? encode_box(encoder, view, view->offset, view->extents) : NULL;
  if (!message)
    return NULL;
  message->type = dist_view_type(view);
  message->n_extents = view->dim_count;
  message->extents =
      dist_encode_sizes(encoder->shared, encoder->pool, view->extents, view->dim_count);
  return message;
}

static Distrt__Pb__Scale *encode_scale(RankEncoder *encoder, int64_t numerator,
                                       int64_t denominator) {
  Distrt__Pb__Scale *scale = numerator != denominator ? DIST_MESSAGE(encoder->pool, scale) : NULL;
  if (scale) {
    scale->numerator = (uint64_t)numerator;
    scale->denominator = (uint64_t)denominator;
  }
  return scale;
}

static Distrt__Pb__View *encode_end(RankEncoder *encoder, const DistBoxRoute *route,
                                    const DistView *view, DistSize offset) {
  Distrt__Pb__View *message = encode_box(encoder, view, offset, route->extents);
  if (message && dist_view_type(view) != route->type) {
    message->casts = true;
    message->type = dist_view_type(view);
  }
  return message;
}

static Distrt__Pb__Route *encode_route(RankEncoder *encoder, const DistBoxRoute *route) {
  Distrt__Pb__Route *message = DIST_MESSAGE(encoder->pool, route);
  if (!message)
    return NULL;
  message->type = route->type;
  message->n_extents = route->dim_count;
  message->extents =
      dist_encode_sizes(encoder->shared, encoder->pool, route->extents, route->dim_count);
  if (route->part.end - route->part.begin != route->part.count) {
    message->part_begin = (uint64_t)route->part.begin;
    message->part_end = (uint64_t)route->part.end;
    message->parts = (uint64_t)route->part.count;
  }
  message->read = encode_end(encoder, route, route->read, route->read_offset);
  message->write = encode_end(encoder, route, route->write, route->write_offset);
  message->fill = route->fill;
  message->n_from = route->from_count;
  message->from = (uint32_t *)route->from;
  message->n_to = route->to_count;
  message->to = (uint32_t *)route->to;
  // A fill with bits, zero among them, suits even the types that have no sum.
  size_t sources = route->from_count + (route->read != NULL);
  if (sources > 1 || (sources == 0 && route->reduce != DIST_REDUCE_SUM))
    message->reduce = dist_encode_reduce(route->reduce);
  message->stage = route->stage;
  message->scale = encode_scale(encoder, route->scale_numerator, route->scale_denominator);
  return message;
}

static Distrt__Pb__Route **encode_routes(RankEncoder *encoder, const DistInstruction *instruction) {
  Distrt__Pb__Route **routes =
      DIST_NEW(encoder->pool, Distrt__Pb__Route *, instruction->route_count);
  for (size_t index = 0; routes && index < instruction->route_count; index++)
    routes[index] = encode_route(encoder, &instruction->routes[index]);
  return routes;
}

static uint32_t *encode_tiles(RankEncoder *encoder, const int64_t *tiles, size_t dim_count,
                              size_t *out_count) {
  uint32_t *encoded = tiles ? DIST_NEW(encoder->pool, uint32_t, dim_count) : NULL;
  *out_count = encoded ? dim_count : 0;
  for (size_t dim = 0; dim < *out_count; dim++)
    encoded[dim] = (uint32_t)tiles[dim];
  return encoded;
}

static Distrt__Pb__Part *encode_member(RankEncoder *encoder, const DistMember *member) {
  Distrt__Pb__Part *part = DIST_MESSAGE(encoder->pool, part);
  if (!part)
    return NULL;
  size_t dim_count = dist_member_whole(member)->dim_count;
  part->input = encode_view(encoder, member->input);
  part->output = encode_view(encoder, member->output);
  part->split = encode_tiles(encoder, member->split, dim_count, &part->n_split);
  part->concat = encode_tiles(encoder, member->concat, dim_count, &part->n_concat);
  part->in_place = member->concat && !member->input;
  part->bounds = member->bounds ? (uint32_t)member->bounds->index + 1 : 0;
  return part;
}

static void encode_collective(RankEncoder *encoder, const DistInstruction *instruction,
                              Distrt__Pb__Transfer *transfer) {
  transfer->n_parts = instruction->member_count;
  transfer->parts = DIST_NEW(encoder->pool, Distrt__Pb__Part *, transfer->n_parts);
  for (size_t index = 0; transfer->parts && index < transfer->n_parts; index++)
    transfer->parts[index] = encode_member(encoder, &instruction->members[index]);
  transfer->group = (uint32_t)instruction->group->index;
  transfer->root = (uint32_t)instruction->root;
  if (instruction->kind != DIST_ALLREDUCE && instruction->kind != DIST_REDUCE_SCATTER &&
      instruction->kind != DIST_REDUCE)
    return;
  transfer->reduce = dist_encode_reduce(instruction->reduce);
  if (instruction->reduce == DIST_REDUCE_AVG)
    transfer->scale = encode_scale(encoder, 1, (int64_t)instruction->group->count);
}

static Distrt__Pb__Transfer *encode_transfer(RankEncoder *encoder, DistInstruction *instruction) {
  _Static_assert((int)DIST_REDUCE == (int)DISTRT__PB__TRANSFER__KIND__REDUCE, "numbered alike");
  Distrt__Pb__Transfer *transfer = DIST_MESSAGE(encoder->pool, transfer);
  if (!transfer)
    return NULL;
  dist_instruction_number_slots(instruction);
  transfer->kind = (Distrt__Pb__Transfer__Kind)instruction->kind;
  transfer->n_routes = instruction->route_count;
  transfer->routes = encode_routes(encoder, instruction);
  if (instruction->group)
    encode_collective(encoder, instruction, transfer);
  transfer->rounds = dist_encode_size(encoder->shared, instruction->rounds);
  transfer->intermediate_bytes = dist_encode_size(encoder->shared, instruction->intermediate_bytes);
  transfer->uncoalesced = instruction->uncoalesced;
  transfer->together = instruction->uncoalesced && !dist_instruction_leader(instruction)->staggered;
  return transfer;
}

static Distrt__Pb__Call *encode_call(RankEncoder *encoder, const DistInstruction *transfer) {
  Distrt__Pb__Call *call = DIST_MESSAGE(encoder->pool, call);
  uint32_t *buffers = DIST_NEW(encoder->pool, uint32_t, transfer->operand_count);
  if (!call || !buffers)
    return NULL;
  for (size_t index = 0; index < transfer->operand_count; index++)
    buffers[index] = encode_buffer(encoder, transfer->operands[index].view);
  call->transfer = (uint32_t)transfer->form;
  call->n_buffers = transfer->operand_count;
  call->buffers = buffers;
  return call;
}

static Distrt__Pb__Copy *encode_copy(RankEncoder *encoder, const DistInstruction *instruction) {
  Distrt__Pb__Copy *copy = DIST_MESSAGE(encoder->pool, copy);
  if (!copy)
    return NULL;
  copy->n_routes = instruction->route_count;
  copy->routes = encode_routes(encoder, instruction);
  copy->intermediate_bytes = dist_encode_size(encoder->shared, instruction->intermediate_bytes);
  return copy;
}

static Distrt__Pb__Compute *encode_compute(RankEncoder *encoder,
                                           const DistInstruction *instruction) {
  Distrt__Pb__Compute *compute = DIST_MESSAGE(encoder->pool, compute);
  Distrt__Pb__Pointer **pointers =
      DIST_NEW(encoder->pool, Distrt__Pb__Pointer *, instruction->operand_count);
  if (!compute || !pointers)
    return NULL;
  for (size_t index = 0; index < instruction->operand_count; index++) {
    const DistView *view = instruction->operands[index].view;
    pointers[index] = DIST_MESSAGE(encoder->pool, pointer);
    if (!pointers[index])
      return NULL;
    pointers[index]->buffer = encode_buffer(encoder, view);
    pointers[index]->offset =
        dist_encode_size(encoder->shared, dist_size_multiply(encoder->sizes, view->offset,
                                                             dist_view_element_bytes(view)));
  }
  compute->routine = instruction->routine;
  compute->n_pointers = instruction->operand_count;
  compute->pointers = pointers;
  compute->n_integers = instruction->integer_count;
  compute->integers = dist_encode_sizes(encoder->shared, encoder->pool, instruction->integers,
                                        instruction->integer_count);
  return compute;
}

static Distrt__Pb__Instruction *encode_instruction(RankEncoder *encoder,
                                                   const DistInstruction *instruction) {
  Distrt__Pb__Instruction *message = DIST_MESSAGE(encoder->pool, instruction);
  if (!message)
    return NULL;
  message->name = (char *)instruction->name;
  message->location = dist_encode_location(encoder->shared, instruction->location);
  switch (instruction->kind) {
  case DIST_COPY:
    message->body_case = DISTRT__PB__INSTRUCTION__BODY_COPY;
    message->copy = encode_copy(encoder, instruction);
    break;
  case DIST_COMPUTE:
    message->name = encoder->shared->library->routines[instruction->routine]->name;
    message->body_case = DISTRT__PB__INSTRUCTION__BODY_COMPUTE;
    message->compute = encode_compute(encoder, instruction);
    break;
  case DIST_WAIT:
    message->body_case = DISTRT__PB__INSTRUCTION__BODY_WAIT;
    message->wait = DIST_MESSAGE(encoder->pool, wait);
    if (message->wait)
      message->wait->instruction = (uint32_t)instruction->awaited;
    break;
  default:
    message->body_case = DISTRT__PB__INSTRUCTION__BODY_CALL;
    message->call = encode_call(encoder, instruction);
  }
  return message;
}

Distrt__Pb__Rank *dist_encode_role(DistEncoder *shared, DistPool *pool,
                                   const DistRankProgram *role) {
  RankEncoder encoder = {shared, &shared->program->sizes, .pool = pool};
  Distrt__Pb__Rank *message = DIST_MESSAGE(pool, rank);
  Distrt__Pb__Instruction **instructions =
      DIST_NEW(pool, Distrt__Pb__Instruction *, role->instructions.count);
  if (!message || !instructions)
    return NULL;
  for (size_t at = 0; at < role->instructions.count; at++)
    instructions[at] = encode_instruction(&encoder, role->instructions.items[at]);
  message->n_instructions = role->instructions.count;
  message->instructions = instructions;
  message->n_buffers = encoder.buffers.count;
  message->buffers = encoder.buffers.items;
  message->arena_bytes = dist_encode_size(shared, role->arena_bytes);
  return message;
}

Distrt__Pb__Assignment *dist_encode_assignment(DistEncoder *shared, DistPool *pool,
                                               const DistRankProgram *rank, uint32_t role) {
  RankEncoder encoder = {shared, &shared->program->sizes, pool, .by_slots = true};
  Distrt__Pb__Assignment *message = DIST_MESSAGE(pool, assignment);
  Distrt__Pb__Transfer **transfers = DIST_NEW(pool, Distrt__Pb__Transfer *, rank->transfers.count);
  if (!message || !transfers)
    return NULL;
  for (size_t at = 0; at < rank->transfers.count; at++)
    transfers[at] = encode_transfer(&encoder, rank->transfers.items[at]);
  message->role = role;
  message->n_transfers = rank->transfers.count;
  message->transfers = transfers;
  return message;
}
