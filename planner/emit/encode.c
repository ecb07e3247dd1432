// The part of the file that all ranks share.
#include "planner/emit/encode.h"

#include "core/text.h"
#include "runtime/format/container.h"

#include <stdlib.h>

_Static_assert((int)DIST_I1 == (int)DISTRT__PB__TYPE__I1, "element types are numbered alike");

void *dist_encode_new(DistPool *pool, const ProtobufCMessageDescriptor *descriptor) {
  void *message = dist_pool_alloc(pool, 1, descriptor->sizeof_message);
  if (message)
    descriptor->message_init(message);
  return message;
}

// Keeps a number for a key, and returns it.
static int64_t remember(DistEncoder *encoder, DistMap *map, const void *key, size_t key_size,
                        int64_t number) {
  int64_t *stored = dist_pool_copy(encoder->pool, &number, 1, sizeof number);
  return stored && dist_map_put(encoder->pool, map, key, key_size, stored) ? number : 0;
}

int64_t dist_encode_size(DistEncoder *encoder, DistSize size) {
  static const Distrt__Pb__Expression__Op ops[] = {
      [DIST_SIZE_DIM] = DISTRT__PB__EXPRESSION__OP__DIM,
      [DIST_SIZE_ADD] = DISTRT__PB__EXPRESSION__OP__ADD,
      [DIST_SIZE_SUBTRACT] = DISTRT__PB__EXPRESSION__OP__SUB,
      [DIST_SIZE_MULTIPLY] = DISTRT__PB__EXPRESSION__OP__MUL,
      [DIST_SIZE_FLOOR_DIVIDE] = DISTRT__PB__EXPRESSION__OP__FLOOR_DIV,
      [DIST_SIZE_CEIL_DIVIDE] = DISTRT__PB__EXPRESSION__OP__CEIL_DIV,
      [DIST_SIZE_MIN] = DISTRT__PB__EXPRESSION__OP__MIN,
      [DIST_SIZE_MAX] = DISTRT__PB__EXPRESSION__OP__MAX,
      [DIST_SIZE_EQUAL] = DISTRT__PB__EXPRESSION__OP__EQUAL,
      [DIST_SIZE_LESS] = DISTRT__PB__EXPRESSION__OP__LESS};
  if (dist_size_is_constant(size))
    return size;
  const int64_t *known = dist_map_get(&encoder->expression_numbers, &size, sizeof size);
  if (known)
    return *known;
  DistSizeEntry entry = *dist_size_entry(&encoder->program->sizes, size);
  Distrt__Pb__Expression *expression = DIST_MESSAGE(encoder->pool, expression);
  if (!expression)
    return 0;
  expression->op = ops[entry.op];
  if (entry.op == DIST_SIZE_DIM) {
    expression->lhs = encoder->dim_count++;
  } else {
    expression->lhs = dist_encode_size(encoder, entry.left);
    expression->rhs = dist_encode_size(encoder, entry.right);
  }
  if (!DIST_PUSH(encoder->pool, &encoder->expressions, expression))
    return 0;
  return remember(encoder, &encoder->expression_numbers, &size, sizeof size,
                  -(int64_t)encoder->expressions.count);
}

int64_t *dist_encode_sizes(DistEncoder *encoder, DistPool *pool, const DistSize *sizes,
                           size_t count) {
  int64_t *encoded = DIST_NEW(pool, int64_t, count);
  for (size_t index = 0; encoded && index < count; index++)
    encoded[index] = dist_encode_size(encoder, sizes[index]);
  return encoded;
}

uint32_t dist_encode_location(DistEncoder *encoder, DistLocation location) {
  const int64_t *known = dist_map_get(&encoder->location_numbers, &location, sizeof location);
  if (known)
    return (uint32_t)*known;
  if (!DIST_PUSH(encoder->pool, &encoder->locations,
                 (char *)encoder->program->describe(encoder->pool, location)))
    return 0;
  return (uint32_t)remember(encoder, &encoder->location_numbers, &location, sizeof location,
                            (int64_t)encoder->locations.count - 1);
}

// Which addend the rank at a mesh position holds, row-major over the partial axes.
static uint32_t term_at(const DistLayout *layout, int64_t position) {
  int64_t coordinates[DIST_MAX_AXES], term = 0;
  dist_mesh_coordinates(&layout->mesh, position, coordinates);
  for (int axis = 0; axis < layout->mesh.axis_count; axis++)
    if (layout->placements[axis].kind == DIST_PARTIAL)
      term = term * layout->mesh.sizes[axis] + coordinates[axis];
  return (uint32_t)term;
}

static Distrt__Pb__Piece *encode_piece(DistEncoder *encoder, const Distrt__Pb__Tensor *whole,
                                       DistRankPiece held) {
  Distrt__Pb__Piece *piece = DIST_MESSAGE(encoder->pool, piece);
  int64_t *offsets = dist_pool_copy(encoder->pool, held.offset, whole->n_shape, sizeof *offsets);
  int64_t *extents = DIST_NEW(encoder->pool, int64_t, whole->n_shape);
  if (!piece || !offsets || !extents)
    return NULL;
  for (size_t dim = 0; dim < whole->n_shape; dim++)
    extents[dim] = held.size[dim] == DIST_DYNAMIC ? whole->shape[dim] : held.size[dim];
  piece->rank = (uint32_t)held.rank;
  piece->n_offsets = piece->n_extents = whole->n_shape;
  piece->offsets = offsets;
  piece->extents = extents;
  return piece;
}

static int compare_pieces(const void *left, const void *right) {
  uint32_t one = (*(Distrt__Pb__Piece *const *)left)->rank;
  uint32_t other = (*(Distrt__Pb__Piece *const *)right)->rank;
  return (one > other) - (one < other);
}

static bool encode_layout(DistEncoder *encoder, const DistProgramTensor *tensor,
                          Distrt__Pb__Tensor *message) {
  const DistLayout *layout = tensor->layout;
  message->layout = (char *)dist_layout_text(encoder->pool, layout);
  if (dist_layout_addends(layout) > 1) {
    message->reduce = dist_encode_reduce(dist_layout_operator(layout));
    message->terms = (uint32_t)dist_layout_addends(layout);
    message->divisor = (uint32_t)dist_layout_divisor(layout);
  }
  message->n_pieces = (size_t)dist_mesh_size(&layout->mesh);
  message->pieces = DIST_NEW(encoder->pool, Distrt__Pb__Piece *, message->n_pieces);
  if (!message->pieces)
    return false;
  for (int64_t position = 0; (size_t)position < message->n_pieces; position++) {
    DistBox box = dist_layout_box_at(layout, &tensor->shape, position);
    Distrt__Pb__Piece *piece = encode_piece(
        encoder, message,
        (DistRankPiece){dist_mesh_rank(&layout->mesh, position), box.offset, box.size});
    if (!piece)
      return false;
    piece->term = term_at(layout, position);
    message->pieces[position] = piece;
  }
  return true;
}

static bool encode_listed_pieces(DistEncoder *encoder, const DistProgramTensor *tensor,
                                 Distrt__Pb__Tensor *message) {
  message->n_pieces = tensor->pieces ? tensor->piece_count : 0;
  message->pieces = DIST_NEW(encoder->pool, Distrt__Pb__Piece *, message->n_pieces);
  for (size_t index = 0; message->pieces && index < message->n_pieces; index++)
    message->pieces[index] = encode_piece(encoder, message, tensor->pieces[index]);
  return !encoder->pool->exhausted;
}

static Distrt__Pb__Tensor *encode_tensor(DistEncoder *encoder, const DistProgramTensor *tensor) {
  Distrt__Pb__Tensor *message = DIST_MESSAGE(encoder->pool, tensor);
  if (!message)
    return NULL;
  message->name = (char *)tensor->name;
  message->type = (Distrt__Pb__Type)tensor->shape.element;
  message->n_shape = (size_t)tensor->shape.dim_count;
  message->shape = dist_encode_sizes(encoder, encoder->pool, tensor->extents, message->n_shape);
  message->updates = (uint32_t)(tensor->updates + 1);
  message->unplaced = !tensor->layout && !tensor->pieces;
  if (!message->shape || !(tensor->layout ? encode_layout(encoder, tensor, message)
                                          : encode_listed_pieces(encoder, tensor, message)))
    return NULL;
  qsort((void *)message->pieces, message->n_pieces, sizeof *message->pieces, compare_pieces);
  return message;
}

// Without layouts, the pieces are what the ranks' own signatures say.
static bool encode_unplaced_pieces(DistEncoder *encoder, DistSide side,
                                   Distrt__Pb__Tensor **messages) {
  const DistProgram *program = encoder->program;
  typedef DIST_VECTOR(Distrt__Pb__Piece *) Pieces;
  Pieces *lists = DIST_NEW(encoder->pool, Pieces, program->tensors[side].count);
  for (size_t rank = 0; lists && rank < program->world; rank++)
    for (size_t at = 0; at < program->ranks[rank].ports[side].count; at++) {
      DistRankPort port = program->ranks[rank].ports[side].items[at];
      const DistProgramTensor *tensor = &program->tensors[side].items[port.index];
      if (!messages[port.index]->unplaced)
        continue;
      DistBox box = dist_shape_box(&tensor->shape);
      for (int dim = 0; dim < box.dim_count; dim++)
        box.size[dim] = box.size[dim] == DIST_DYNAMIC ? DIST_DYNAMIC : port.view->extents[dim];
      Distrt__Pb__Piece *piece = encode_piece(encoder, messages[port.index],
                                              (DistRankPiece){(int64_t)rank, box.offset, box.size});
      if (!piece || !DIST_PUSH(encoder->pool, &lists[port.index], piece))
        return false;
      messages[port.index]->pieces = lists[port.index].items;
      messages[port.index]->n_pieces = lists[port.index].count;
    }
  return lists != NULL;
}

static Distrt__Pb__Tensor **encode_tensors(DistEncoder *encoder, DistSide side, size_t *out_count) {
  *out_count = encoder->program->tensors[side].count;
  Distrt__Pb__Tensor **messages = DIST_NEW(encoder->pool, Distrt__Pb__Tensor *, *out_count);
  for (size_t index = 0; messages && index < *out_count; index++) {
    messages[index] = encode_tensor(encoder, &encoder->program->tensors[side].items[index]);
    if (!messages[index])
      return NULL;
  }
  return messages && encode_unplaced_pieces(encoder, side, messages) ? messages : NULL;
}

static bool encode_requirements(DistEncoder *encoder, Distrt__Pb__Program *file) {
  file->n_requirements = encoder->program->requirements.count;
  file->requirements = DIST_NEW(encoder->pool, Distrt__Pb__Requirement *, file->n_requirements);
  for (size_t index = 0; file->requirements && index < file->n_requirements; index++) {
    const DistRequirement *requirement = &encoder->program->requirements.items[index];
    Distrt__Pb__Requirement *message = DIST_MESSAGE(encoder->pool, requirement);
    if (!message)
      return false;
    message->condition = dist_encode_size(encoder, requirement->condition);
    message->location = dist_encode_location(encoder, requirement->location);
    message->message = (char *)requirement->message;
    file->requirements[index] = message;
  }
  return file->requirements != NULL;
}

static bool encode_groups_and_constants(DistEncoder *encoder, Distrt__Pb__Program *file) {
  const DistProgram *program = encoder->program;
  file->n_groups = program->groups.count;
  file->groups = DIST_NEW(encoder->pool, Distrt__Pb__Group *, file->n_groups);
  file->n_constants = program->constants.count;
  file->constants = DIST_NEW(encoder->pool, ProtobufCBinaryData, file->n_constants);
  if (!file->groups || !file->constants)
    return false;
  for (size_t index = 0; index < file->n_groups; index++) {
    file->groups[index] = DIST_MESSAGE(encoder->pool, group);
    if (!file->groups[index])
      return false;
    file->groups[index]->n_ranks = program->groups.items[index]->count;
    file->groups[index]->ranks = program->groups.items[index]->ranks;
  }
  for (size_t index = 0; index < file->n_constants; index++)
    file->constants[index] = (ProtobufCBinaryData){
        program->constants.items[index]->size, (uint8_t *)program->constants.items[index]->bytes};
  return true;
}

static bool encode(DistEncoder *encoder, Distrt__Pb__Program *file) {
  file->arguments = encode_tensors(encoder, DIST_ARGUMENT, &file->n_arguments);
  file->results = encode_tensors(encoder, DIST_RESULT, &file->n_results);
  file->n_ranks = file->world = (uint32_t)encoder->program->world;
  file->ranks = DIST_NEW(encoder->pool, ProtobufCBinaryData, file->n_ranks);
  bool ok = file->arguments && file->results && file->ranks && encode_requirements(encoder, file) &&
            encode_groups_and_constants(encoder, file);
  for (size_t rank = 0; ok && rank < file->n_ranks; rank++)
    ok = dist_encode_rank(encoder, &encoder->program->ranks[rank], &file->ranks[rank]);
  file->dim_count = encoder->dim_count;
  file->n_expressions = encoder->expressions.count;
  file->expressions = encoder->expressions.items;
  file->n_locations = encoder->locations.count;
  file->locations = encoder->locations.items;
  return ok && !encoder->pool->exhausted && !encoder->program->pool->exhausted;
}

bool dist_encode_program(DistProgram *program, Distrt__Pb__Library *library, void **out_bytes,
                         size_t *out_size) {
  DistPool pool = {0};
  DistEncoder encoder = {.program = program, .pool = &pool, .library = library};
  Distrt__Pb__Program file = DISTRT__PB__PROGRAM__INIT;
  file.producer = (char *)program->producer;
  file.target = program->cuda ? DISTRT__PB__TARGET__CUDA : DISTRT__PB__TARGET__CPU;
  file.max_scratch = (uint64_t)program->max_scratch;
  file.library = library->n_routines ? library : NULL;
  bool ok = encode(&encoder, &file);
  program->pool->exhausted |= !ok;
  DistrtStatus status = ok ? distrt_container_pack(&file, out_bytes, out_size) : NULL;
  if (status) {
    program->pool->exhausted |= distrt_status_code(status) == DISTRT_OUT_OF_MEMORY;
    ok = dist_program_fail(program, program->location, "%s", distrt_status_message(status));
    distrt_status_free(status);
  }
  dist_pool_release(&pool);
  return ok;
}
