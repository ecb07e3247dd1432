// The part of the file that all ranks share.
#include "planner/emit/encode.h"

#include "runtime/format/container.h"

#include <stdlib.h>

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

static bool encode_bounds(DistEncoder *encoder, Distrt__Pb__Program *file) {
  file->n_bounds = encoder->program->bounds.count;
  file->bounds = DIST_NEW(encoder->pool, Distrt__Pb__Bounds *, file->n_bounds);
  for (size_t index = 0; file->bounds && index < file->n_bounds; index++) {
    const DistBounds *bounds = encoder->program->bounds.items[index];
    file->bounds[index] = DIST_MESSAGE(encoder->pool, bounds);
    if (!file->bounds[index])
      return false;
    file->bounds[index]->n_offsets = bounds->count + 1;
    file->bounds[index]->offsets = (int64_t *)bounds->offsets;
  }
  return file->bounds != NULL;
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

// Byte strings, each stored once.
typedef struct Store {
  DIST_VECTOR(ProtobufCBinaryData) packed;
  DistMap numbers;
} Store;

// Packs a message, and releases the pool that it is in.
static uint32_t store_message(DistEncoder *encoder, Store *store, DistPool *pool,
                              const void *message) {
  size_t size = pool->exhausted ? 0 : protobuf_c_message_get_packed_size(message);
  uint8_t *bytes = DIST_NEW(pool, uint8_t, size);
  int64_t number = 0;
  if (!pool->exhausted) {
    protobuf_c_message_pack(message, bytes);
    const int64_t *known = dist_map_get(&store->numbers, bytes, size);
    number = known ? *known
                   : remember(encoder, &store->numbers, bytes, size, (int64_t)store->packed.count);
    if (!known)
      (void)DIST_PUSH(encoder->pool, &store->packed,
                      (ProtobufCBinaryData){size, dist_pool_copy(encoder->pool, bytes, size, 1)});
  }
  encoder->pool->exhausted |= pool->exhausted;
  dist_pool_release(pool);
  return (uint32_t)number;
}

static bool encode_ranks(DistEncoder *encoder, Distrt__Pb__Program *file) {
  const DistProgram *program = encoder->program;
  Store roles = {0}, assignments = {0};
  uint32_t *role_of = DIST_NEW(encoder->pool, uint32_t, program->world);
  file->n_assignment_of = file->world = (uint32_t)program->world;
  file->assignment_of = DIST_NEW(encoder->pool, uint32_t, program->world);
  for (size_t number = 0; number < program->world && !encoder->pool->exhausted; number++) {
    const DistRankProgram *rank = &program->ranks[number];
    DistPool pool = {0};
    if (rank->role == rank)
      role_of[number] =
          store_message(encoder, &roles, &pool, dist_encode_role(encoder, &pool, rank));
    file->assignment_of[number] =
        store_message(encoder, &assignments, &pool,
                      dist_encode_assignment(encoder, &pool, rank, role_of[rank->role->rank]));
  }
  file->n_ranks = roles.packed.count;
  file->ranks = roles.packed.items;
  file->n_assignments = assignments.packed.count;
  file->assignments = assignments.packed.items;
  return !encoder->pool->exhausted;
}

static bool encode(DistEncoder *encoder, Distrt__Pb__Program *file) {
  bool ok = dist_encode_tensors(encoder, file) && encode_requirements(encoder, file) &&
            encode_groups_and_constants(encoder, file) && encode_bounds(encoder, file) &&
            encode_ranks(encoder, file);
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
  file.ranks_per_node = (uint32_t)program->ranks_per_node;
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
