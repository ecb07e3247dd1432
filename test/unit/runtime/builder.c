#include "test/unit/runtime/builder.h"

#include "runtime/format/container.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LOCATION_COUNT = 32 };

void expect_ok(DistrtStatus status) {
  if (status)
    ck_abort_msg("%s", distrt_status_message(status));
}

void expect_error(DistrtStatus status, DistrtCode code, const char *text) {
  const char *message = distrt_status_message(status);
  ck_assert_msg(distrt_status_code(status) == code && strstr(message, text),
                "expected error %d with \"%s\", but got %d: %s", code, text,
                distrt_status_code(status), message);
  distrt_status_free(status);
}

List ranks_below(int count) {
  List list = {0};
  for (; (int)list.count < count; list.count++)
    list.at[list.count] = (int64_t)list.count;
  return list;
}

void *builder_take(Builder *builder, size_t bytes) {
  void *memory = distrt_blocks_take(&builder->memory, 1, bytes);
  if (!memory)
    abort();
  return memory;
}

static void *clone(Builder *builder, const void *value, size_t bytes) {
  return memcpy(builder_take(builder, bytes), value, bytes);
}
#define NEW(Message, NAME)                                                                         \
  ((Distrt__Pb__##Message *)clone(builder, &(Distrt__Pb__##Message)DISTRT__PB__##NAME##__INIT,     \
                                  sizeof(Distrt__Pb__##Message)))

// An array doubles whenever its count is a power of two.
static void *grow(Builder *builder, void *items, size_t count, size_t size) {
  if (count & (count - 1))
    return items;
  void *larger = builder_take(builder, (2 * count + 1) * size);
  return count ? memcpy(larger, items, count * size) : larger;
}
#define PUSH(message, field, value)                                                                \
  ((message)->field = (__typeof__((message)->field))grow(                                          \
       builder, (void *)(message)->field, (message)->n_##field, sizeof *(message)->field),         \
   (message)->field[(message)->n_##field++] = (value))
#define SET(message, field, list)                                                                  \
  for (size_t at = 0; at < (list).count; at++)                                                     \
  PUSH(message, field, (list).at[at])

Builder *builder_create(int world) {
  Builder *builder = malloc(sizeof *builder);
  if (!builder)
    abort();
  *builder = (Builder){.program = DISTRT__PB__PROGRAM__INIT, .world = world};
  builder->program.world = (uint32_t)world;
  builder->ranks = builder_take(builder, (size_t)world * sizeof *builder->ranks);
  for (int rank = 0; rank < world; rank++)
    distrt__pb__rank__init(&builder->ranks[rank]);
  for (int line = 0; line < LOCATION_COUNT; line++) {
    char text[32];
    (void)snprintf(text, sizeof text, "test.mlir:%d", line);
    PUSH(&builder->program, locations, clone(builder, text, sizeof text));
  }
  return builder;
}

void builder_assign(Builder *builder) {
  builder->assignments = builder_take(builder, builder->world * sizeof *builder->assignments);
  for (int rank = 0; rank < builder->world; rank++) {
    Distrt__Pb__Rank *role = &builder->ranks[rank];
    Distrt__Pb__Assignment *assignment = &builder->assignments[rank];
    distrt__pb__assignment__init(assignment);
    assignment->role = (uint32_t)rank;
    PUSH(&builder->program, assignment_of, rank);
    for (size_t at = 0; at < role->n_instructions; at++) {
      Instruction *instruction = role->instructions[at];
      if (instruction->body_case != DISTRT__PB__INSTRUCTION__BODY_TRANSFER)
        continue;
      Distrt__Pb__Call *call = NEW(Call, CALL);
      call->transfer = (uint32_t)assignment->n_transfers;
      for (size_t buffer = 0; buffer < role->n_buffers; buffer++)
        PUSH(call, buffers, buffer);
      PUSH(assignment, transfers, instruction->transfer);
      instruction->body_case = DISTRT__PB__INSTRUCTION__BODY_CALL;
      instruction->call = call;
    }
  }
}

static ProtobufCBinaryData packed(Builder *builder, const ProtobufCMessage *message) {
  uint8_t *data = builder_take(builder, protobuf_c_message_get_packed_size(message));
  return (ProtobufCBinaryData){protobuf_c_message_pack(message, data), data};
}

void *builder_pack(Builder *builder, size_t *out_bytes) {
  for (int rank = 0; rank < builder->world; rank++) {
    PUSH(&builder->program, ranks, packed(builder, &builder->ranks[rank].base));
    if (builder->assignments)
      PUSH(&builder->program, assignments, packed(builder, &builder->assignments[rank].base));
  }
  ProtobufCBinaryData unused = {builder->unused_bytes,
                                builder_take(builder, builder->unused_bytes)};
  if (unused.len)
    PUSH(&builder->program, assignments, unused);
  void *file = NULL;
  expect_ok(distrt_container_pack(&builder->program, &file, out_bytes));
  distrt_blocks_free(&builder->memory);
  free(builder);
  return file;
}

DistrtProgram *builder_load(Builder *builder) {
  size_t bytes = 0;
  void *file = builder_pack(builder, &bytes);
  DistrtProgram *program = NULL;
  expect_ok(distrt_program_load_memory(file, bytes, &program));
  free(file);
  return program;
}

int64_t builder_size(Builder *builder, Distrt__Pb__Expression__Op op, int64_t lhs, int64_t rhs) {
  Distrt__Pb__Expression *expression = NEW(Expression, EXPRESSION);
  expression->op = op;
  expression->lhs = lhs;
  expression->rhs = rhs;
  PUSH(&builder->program, expressions, expression);
  return -(int64_t)builder->program.n_expressions;
}

int64_t builder_dim(Builder *builder) {
  return SIZE(builder, DIM, builder->program.dim_count++, 0);
}

void builder_require(Builder *builder, int64_t condition, const char *message) {
  Distrt__Pb__Requirement *requirement = NEW(Requirement, REQUIREMENT);
  requirement->condition = condition;
  requirement->location = 7;
  requirement->message = (char *)message;
  PUSH(&builder->program, requirements, requirement);
}

View *builder_view(Builder *builder, const View *base, int64_t offset, List extents, List strides) {
  View *view = NEW(View, VIEW);
  view->buffer = base->buffer;
  view->type = base->type;
  view->offset = offset;
  SET(view, extents, extents);
  SET(view, strides, strides);
  return view;
}

static bool holds(List holders, int rank) {
  for (size_t i = 0; i < holders.count; i++)
    if (holders.at[i] == rank)
      return true;
  return holders.count == 0;
}

// The ranks that do not hold it get an empty buffer in its place.
static View *add_buffer(Builder *builder, Distrt__Pb__Buffer *buffer, DistrtType type, List shape,
                        List holders) {
  View base = {.buffer = (uint32_t)builder->ranks->n_buffers, .type = type};
  for (int rank = 0; rank < builder->world; rank++)
    PUSH(&builder->ranks[rank], buffers, holds(holders, rank) ? buffer : NEW(Buffer, BUFFER));
  return builder_view(builder, &base, 0, shape, (List){0});
}

static Distrt__Pb__Buffer *new_buffer(Builder *builder, Distrt__Pb__Buffer__Kind kind,
                                      size_t index) {
  Distrt__Pb__Buffer *buffer = NEW(Buffer, BUFFER);
  buffer->kind = kind;
  buffer->index = (uint32_t)index;
  return buffer;
}

static Distrt__Pb__Tensor *new_tensor(Builder *builder, DistrtType type, List shape, List holders) {
  Distrt__Pb__Tensor *tensor = NEW(Tensor, TENSOR);
  tensor->type = type;
  tensor->unplaced = true;
  SET(tensor, shape, shape);
  for (int rank = 0; rank < builder->world; rank++) {
    Distrt__Pb__Piece *piece = NEW(Piece, PIECE);
    piece->rank = (uint32_t)rank;
    SET(piece, offsets, (List){.count = shape.count});
    SET(piece, extents, shape);
    if (holds(holders, rank))
      PUSH(tensor, pieces, piece);
  }
  return tensor;
}

View *builder_argument(Builder *builder, DistrtType type, List shape, List holders) {
  size_t index = builder->program.n_arguments;
  PUSH(&builder->program, arguments, new_tensor(builder, type, shape, holders));
  return add_buffer(builder, new_buffer(builder, DISTRT__PB__BUFFER__KIND__ARGUMENT, index), type,
                    shape, holders);
}

View *builder_result(Builder *builder, DistrtType type, List shape, List holders) {
  size_t index = builder->program.n_results;
  PUSH(&builder->program, results, new_tensor(builder, type, shape, holders));
  return add_buffer(builder, new_buffer(builder, DISTRT__PB__BUFFER__KIND__RESULT, index), type,
                    shape, holders);
}

View *builder_temporary(Builder *builder, DistrtType type, List shape) {
  Distrt__Pb__Buffer *buffer = new_buffer(builder, DISTRT__PB__BUFFER__KIND__ARENA, 0);
  buffer->offset = builder->ranks->arena_bytes;
  buffer->bytes = (int64_t)distrt_type_size(type);
  for (size_t d = 0; d < shape.count; d++)
    buffer->bytes = SIZE(builder, MUL, buffer->bytes, shape.at[d]);
  int64_t lines = SIZE(builder, CEIL_DIV, SIZE(builder, ADD, buffer->offset, buffer->bytes), 64);
  int64_t end = SIZE(builder, MUL, lines, 64);
  for (int rank = 0; rank < builder->world; rank++)
    builder->ranks[rank].arena_bytes = end;
  return add_buffer(builder, buffer, type, shape, ALL_RANKS);
}

View *builder_constant(Builder *builder, DistrtType type, List shape, const void *data,
                       size_t bytes) {
  size_t index = builder->program.n_constants;
  PUSH(&builder->program, constants, ((ProtobufCBinaryData){bytes, clone(builder, data, bytes)}));
  return add_buffer(builder, new_buffer(builder, DISTRT__PB__BUFFER__KIND__CONSTANT, index), type,
                    shape, ALL_RANKS);
}

static Instruction *add_instruction(Builder *builder, int rank, const char *name,
                                    Distrt__Pb__Instruction__BodyCase body) {
  Instruction *instruction = NEW(Instruction, INSTRUCTION);
  instruction->name = (char *)name;
  instruction->location = (uint32_t)builder->ranks[rank].n_instructions;
  instruction->body_case = body;
  PUSH(&builder->ranks[rank], instructions, instruction);
  return instruction;
}

static Instruction *add_transfer(Builder *builder, int rank, DistrtTransferKind kind,
                                 int64_t rounds) {
  static const char *const names[] = {"dist.exchange",  "dist.allreduce", "dist.reduce_scatter",
                                      "dist.allgather", "dist.alltoall",  "dist.broadcast",
                                      "dist.reduce"};
  Instruction *instruction =
      add_instruction(builder, rank, names[kind], DISTRT__PB__INSTRUCTION__BODY_TRANSFER);
  instruction->transfer = NEW(Transfer, TRANSFER);
  instruction->transfer->kind = (Distrt__Pb__Transfer__Kind)kind;
  instruction->transfer->rounds = rounds;
  return instruction;
}

Instruction *builder_exchange(Builder *builder, int rank, int64_t rounds) {
  return add_transfer(builder, rank, DISTRT_EXCHANGE, rounds);
}

Instruction *builder_copy(Builder *builder, int rank) {
  Instruction *instruction =
      add_instruction(builder, rank, "dist.local_copy", DISTRT__PB__INSTRUCTION__BODY_COPY);
  instruction->copy = NEW(Copy, COPY);
  return instruction;
}

static Distrt__Pb__Scale *new_scale(Builder *builder, DistrtScale scale) {
  Distrt__Pb__Scale *message = NEW(Scale, SCALE);
  message->numerator = scale.numerator;
  message->denominator = scale.denominator;
  return distrt_scale_is_one(scale) ? NULL : message;
}

void builder_route(Builder *builder, Instruction *instruction, const RouteSpec *spec) {
  const View *like = spec->like ? spec->like : spec->read ? spec->read : spec->write;
  Distrt__Pb__Route *route = NEW(Route, ROUTE);
  route->type = like->type;
  route->n_extents = like->n_extents;
  route->extents = like->extents;
  route->part_begin = spec->part;
  route->part_end = spec->part + 1;
  route->parts = spec->parts;
  route->read = spec->read;
  route->write = spec->write;
  SET(route, from, spec->from);
  SET(route, to, spec->to);
  route->reduce = (Distrt__Pb__Reduce)spec->reduce;
  route->stage = spec->stage ? spec->stage : spec->from.count > 0;
  route->scale = new_scale(builder, spec->scale);
  if (instruction->body_case == DISTRT__PB__INSTRUCTION__BODY_COPY)
    PUSH(instruction->copy, routes, route);
  else
    PUSH(instruction->transfer, routes, route);
}

static uint32_t intern_group(Builder *builder, const List *members) {
  Distrt__Pb__Group *group = NEW(Group, GROUP);
  SET(group, ranks, *members);
  for (uint32_t i = 0; i < builder->program.n_groups; i++) {
    const Distrt__Pb__Group *other = builder->program.groups[i];
    if (other->n_ranks == group->n_ranks && group->ranks &&
        memcmp(other->ranks, group->ranks, group->n_ranks * sizeof *group->ranks) == 0)
      return i;
  }
  PUSH(&builder->program, groups, group);
  return (uint32_t)builder->program.n_groups - 1;
}

Instruction *builder_collective(Builder *builder, int rank, const CollectiveSpec *spec) {
  Instruction *instruction = add_transfer(builder, rank, spec->kind, spec->rounds);
  instruction->transfer->group = intern_group(builder, &spec->group);
  instruction->transfer->root = spec->root;
  instruction->transfer->reduce = (Distrt__Pb__Reduce)spec->reduce;
  instruction->transfer->scale = new_scale(builder, spec->scale);
  return instruction;
}

void builder_part(Builder *builder, Instruction *collective, View *input, View *output, List split,
                  List concat) {
  Distrt__Pb__Part *part = NEW(Part, PART);
  part->input = input;
  part->output = output;
  SET(part, split, split);
  SET(part, concat, concat);
  PUSH(collective->transfer, parts, part);
}

void builder_allreduce(Builder *builder, int rank, View *input, View *output) {
  Instruction *allreduce =
      COLLECTIVE(builder, rank, .kind = DISTRT_ALLREDUCE, .group = ranks_below(builder->world),
                 .reduce = DISTRT_REDUCE_SUM);
  builder_part(builder, allreduce, input, output, (List){0}, (List){0});
}

void builder_wait(Builder *builder, int rank) {
  const Distrt__Pb__Rank *code = &builder->ranks[rank];
  Distrt__Pb__Wait *wait = NEW(Wait, WAIT);
  for (uint32_t i = 0; i < code->n_instructions; i++)
    if (code->instructions[i]->body_case == DISTRT__PB__INSTRUCTION__BODY_TRANSFER)
      wait->instruction = i;
  add_instruction(builder, rank, "", DISTRT__PB__INSTRUCTION__BODY_WAIT)->wait = wait;
}

Instruction *builder_compute(Builder *builder, int rank, const View *pointee, List integers) {
  if (!builder->program.library)
    builder->program.library = NEW(Library, LIBRARY);
  Distrt__Pb__Library *library = builder->program.library;
  library->native = NEW(NativeCode, NATIVE_CODE);
  library->native->image = (ProtobufCBinaryData){16, builder_take(builder, 16)};
  Distrt__Pb__Routine *routine = NEW(Routine, ROUTINE);
  routine->name = "kernel";
  routine->pointer_count = 1;
  routine->integer_count = (uint32_t)integers.count;
  routine->kernel = NEW(Kernel, KERNEL);
  Distrt__Pb__Pointer *pointer = NEW(Pointer, POINTER);
  pointer->buffer = pointee->buffer;
  Instruction *instruction =
      add_instruction(builder, rank, "", DISTRT__PB__INSTRUCTION__BODY_COMPUTE);
  instruction->compute = NEW(Compute, COMPUTE);
  instruction->compute->routine = (uint32_t)library->n_routines;
  PUSH(library, routines, routine);
  PUSH(instruction->compute, pointers, pointer);
  SET(instruction->compute, integers, integers);
  return instruction;
}
