#include "planner/program/building.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

DistSizes *dist_builder_sizes(DistBuilder *builder) {
  return &builder->program->sizes;
}

void dist_builder_locate(DistBuilder *builder, DistLocation location) {
  builder->location = location;
}

const DistView *dist_builder_view(DistBuilder *builder, const void *value) {
  return dist_map_get(&builder->views, &value, sizeof value);
}

// A view with arrays of its own. `extents` and `strides` fill them, if they are given.
static DistView *new_view(DistBuilder *builder, DistView view) {
  DistView *copy = dist_pool_alloc(builder->program->pool, 1,
                                   sizeof view + 2 * view.dim_count * sizeof *view.extents);
  if (!copy)
    return NULL;
  *copy = view;
  copy->extents = (DistSize *)(copy + 1);
  copy->strides = copy->extents + view.dim_count;
  for (size_t dim = 0; dim < view.dim_count; dim++) {
    copy->extents[dim] = view.extents ? view.extents[dim] : 0;
    copy->strides[dim] = view.strides ? view.strides[dim] : 0;
  }
  return copy;
}

bool dist_builder_bind(DistBuilder *builder, const void *value, const DistView *view) {
  DistView *copy = view ? new_view(builder, *view) : NULL;
  return copy && dist_map_put(&builder->scratch, &builder->views, &value, sizeof value, copy);
}

DistView *dist_builder_alias(DistBuilder *builder, const DistView *base, size_t dim_count) {
  return new_view(builder, (DistView){base->buffer, base->offset, .dim_count = dim_count});
}

const DistView *dist_builder_buffer(DistBuilder *builder, DistBufferKind kind, size_t index,
                                    DistElementType element, size_t dim_count,
                                    const DistSize *extents) {
  DistProgram *program = builder->program;
  DistBuffer *buffer = DIST_NEW(program->pool, DistBuffer, 1);
  DistView *view = new_view(builder, (DistView){buffer, .dim_count = dim_count});
  if (!buffer || !view || !DIST_PUSH(program->pool, &builder->rank->buffers, buffer))
    return NULL;
  bool empty = dist_size_product(&program->sizes, extents, dim_count) == 0;
  DistSize stride = empty ? 0 : 1;
  for (size_t dim = dim_count; dim-- > 0;) {
    view->extents[dim] = extents[dim];
    view->strides[dim] = stride;
    stride = dist_size_multiply(&program->sizes, stride, extents[dim]);
  }
  *buffer = (DistBuffer){.kind = kind, .index = index, .element = element};
  buffer->bytes = dist_view_bytes(&program->sizes, view);
  if (buffer->bytes > DIST_MAX_TENSOR_BYTES) {
    dist_program_fail(builder->program, builder->location,
                      "this needs a tensor of %" PRId64 " bytes, and the limit is %" PRId64,
                      buffer->bytes, DIST_MAX_TENSOR_BYTES);
    return NULL;
  }
  return dist_program_check_sizes(program, builder->location) ? view : NULL;
}

const DistView *dist_builder_allocate(DistBuilder *builder, DistElementType element,
                                      size_t dim_count, const DistSize *extents) {
  return dist_builder_buffer(builder, DIST_BUFFER_ARENA, 0, element, dim_count, extents);
}

static const DistConstant *intern_constant(DistProgram *program, const void *bytes, size_t size) {
  XXH128_hash_t hash = XXH3_128bits(bytes, size);
  const uint64_t key[] = {hash.low64, hash.high64, size};
  DistConstant *constant = dist_map_get(&program->constant_index, key, sizeof key);
  if (constant && (size == 0 || memcmp(constant->bytes, bytes, size) == 0))
    return constant;
  constant = DIST_NEW(program->pool, DistConstant, 1);
  if (!constant)
    return NULL;
  *constant =
      (DistConstant){dist_pool_copy(program->pool, bytes, size, 1), size, program->constants.count};
  bool ok = constant->bytes && DIST_PUSH(program->pool, &program->constants, constant) &&
            dist_map_put(program->pool, &program->constant_index, key, sizeof key, constant);
  return ok ? constant : NULL;
}

const DistView *dist_builder_constant(DistBuilder *builder, DistElementType element,
                                      size_t dim_count, const DistSize *extents,
                                      const void *bytes) {
  const DistView *view =
      dist_builder_buffer(builder, DIST_BUFFER_CONSTANT, 0, element, dim_count, extents);
  const DistConstant *constant =
      view ? intern_constant(builder->program, bytes, (size_t)view->buffer->bytes) : NULL;
  if (!constant)
    return NULL;
  view->buffer->index = constant->index;
  return view;
}

const DistView *dist_builder_row_major(DistBuilder *builder, const DistView *view) {
  if (dist_view_is_row_major(&builder->program->sizes, view))
    return view;
  const DistView *copy =
      dist_builder_allocate(builder, dist_view_type(view), view->dim_count, view->extents);
  return copy && dist_builder_copy(builder, view, copy) ? copy : NULL;
}

DistInstruction *dist_builder_append(DistBuilder *builder, DistInstructionKind kind,
                                     const char *name, size_t operand_count) {
  DistPool *pool = builder->program->pool;
  DistInstruction *instruction = DIST_NEW(pool, DistInstruction, 1);
  DistOperand *operands = DIST_NEW(pool, DistOperand, operand_count);
  if (!instruction || !operands || !DIST_PUSH(pool, &builder->rank->instructions, instruction))
    return NULL;
  *instruction = (DistInstruction){.kind = kind,
                                   .rank = builder->rank->rank,
                                   .name = name,
                                   .location = builder->location,
                                   .operands = operands,
                                   .operand_count = operand_count,
                                   .leader = instruction,
                                   .last_in_set = instruction,
                                   .set_size = 1,
                                   .rounds = 1};
  return instruction;
}

bool dist_builder_copy(DistBuilder *builder, const DistView *from, const DistView *to) {
  if (dist_size_product(&builder->program->sizes, to->extents, to->dim_count) == 0)
    return true;
  if (to->dim_count > DIST_MAX_DIMS)
    return dist_program_fail(builder->program, builder->location,
                             "this tensor has %zu dims, and the limit is %d", to->dim_count,
                             DIST_MAX_DIMS);
  DistInstruction *copy = dist_builder_append(builder, DIST_COPY, "copy", 2);
  DistBoxRoute *route = DIST_NEW(builder->program->pool, DistBoxRoute, 1);
  const DistView *read = new_view(builder, *from);
  DistView *write = new_view(builder, *to);
  if (!copy || !route || !read || !write)
    return false;
  copy->operands[0] = (DistOperand){read, DIST_ACCESS_READ_IN_STEP};
  copy->operands[1] = (DistOperand){write, DIST_ACCESS_WRITE};
  *route = (DistBoxRoute){.type = dist_view_type(write),
                          .dim_count = (uint32_t)write->dim_count,
                          .extents = write->extents,
                          .read = read,
                          .write = write,
                          .read_offset = read->offset,
                          .write_offset = write->offset,
                          .part = {0, 1, 1},
                          .scale_numerator = 1,
                          .scale_denominator = 1};
  copy->routes = route;
  copy->route_count = 1;
  return true;
}

bool dist_builder_compute(DistBuilder *builder, uint32_t routine, const DistOperand *operands,
                          size_t operand_count, const DistSize *integers, size_t integer_count) {
  DistInstruction *compute = dist_builder_append(builder, DIST_COMPUTE, NULL, operand_count);
  if (!compute)
    return false;
  for (size_t index = 0; index < operand_count; index++) {
    compute->operands[index] =
        (DistOperand){new_view(builder, *operands[index].view), operands[index].access};
    if (!compute->operands[index].view)
      return false;
  }
  compute->routine = routine;
  compute->integers =
      dist_pool_copy(builder->program->pool, integers, integer_count, sizeof *integers);
  compute->integer_count = integer_count;
  return compute->integers != NULL;
}

bool dist_builder_require(DistBuilder *builder, DistSize condition, const char *message) {
  return dist_program_check_sizes(builder->program, builder->location) &&
         dist_program_require(builder->program, builder->location, condition, message);
}

DistGroup *dist_builder_group(DistBuilder *builder, const int64_t *ranks, size_t count) {
  DistProgram *program = builder->program;
  DistGroup *group = dist_map_get(&program->group_index, ranks, count * sizeof *ranks);
  if (group)
    return group;
  group = DIST_NEW(program->pool, DistGroup, 1);
  uint32_t *members = DIST_NEW(program->pool, uint32_t, count);
  if (!group || !members)
    return NULL;
  for (size_t index = 0; index < count; index++)
    members[index] = (uint32_t)ranks[index];
  *group =
      (DistGroup){.ranks = members,
                  .nodes = dist_nodes_create(program->pool, ranks, count, program->ranks_per_node),
                  .count = count,
                  .index = program->groups.count};
  bool ok = group->nodes && DIST_PUSH(program->pool, &program->groups, group) &&
            dist_map_put(program->pool, &program->group_index, ranks, count * sizeof *ranks, group);
  return ok ? group : NULL;
}

static DistBounds *intern_bounds(DistProgram *program, const int64_t *offsets, size_t count) {
  size_t bytes = (count + 1) * sizeof *offsets;
  DistBounds *bounds = dist_map_get(&program->bounds_index, offsets, bytes);
  if (bounds)
    return bounds;
  int64_t *from_zero = DIST_NEW(program->pool, int64_t, count + 1);
  DistBounds made = {from_zero, count, program->bounds.count, .begin = *offsets};
  for (size_t tile = 0; from_zero && tile < count; tile++) {
    from_zero[tile + 1] = offsets[tile + 1] - made.begin;
    if (offsets[tile + 1] - offsets[tile] > made.longest)
      made.longest = offsets[tile + 1] - offsets[tile];
  }
  bounds = dist_pool_copy(program->pool, &made, 1, sizeof made);
  return from_zero && bounds && DIST_PUSH(program->pool, &program->bounds, bounds) &&
                 dist_map_put(program->pool, &program->bounds_index, offsets, bytes, bounds)
             ? bounds
             : NULL;
}

const DistBounds *dist_builder_bounds(DistBuilder *builder, const int64_t *offsets, size_t count) {
  DistProgram *program = builder->program;
  const void *key = (const void *)&offsets;
  DistBounds *bounds = dist_map_get(&program->bounds_by_address, key, sizeof offsets);
  if (bounds)
    return bounds;
  bounds = intern_bounds(program, offsets, count);
  return dist_map_put(program->pool, &program->bounds_by_address, key, sizeof offsets, bounds)
             ? bounds
             : NULL;
}
