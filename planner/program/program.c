#include "planner/program/program.h"

#include <string.h>

bool dist_rank_list_transfer(DistProgram *program, DistRankProgram *rank,
                             DistInstruction *transfer) {
  transfer->form = rank->transfers.count;
  transfer->uses = 1;
  return DIST_PUSH(program->pool, &rank->transfers, transfer);
}

void dist_instruction_number_slots(const DistInstruction *instruction) {
  for (size_t index = instruction->operand_count; index-- > 0;)
    instruction->operands[index].view->buffer->slot = (uint32_t)index;
}

int dist_group_position(const DistGroup *group, int64_t rank) {
  int64_t index = dist_nodes_member_index(group->nodes, rank);
  return index < 0 ? -1 : (int)group->nodes->members[index].position;
}

DistInstruction *dist_instruction_leader(DistInstruction *transfer) {
  while (transfer->leader != transfer)
    transfer = transfer->leader = transfer->leader->leader;
  return transfer;
}

void dist_instruction_join(DistInstruction *one, DistInstruction *other) {
  one = dist_instruction_leader(one);
  other = dist_instruction_leader(other);
  if (one == other)
    return;
  DistInstruction *larger = one->set_size >= other->set_size ? one : other;
  DistInstruction *smaller = larger == one ? other : one;
  smaller->leader = larger;
  larger->last_in_set->next_in_set = smaller;
  larger->last_in_set = smaller->last_in_set;
  larger->set_size += smaller->set_size;
}

DistBuffer *dist_view_buffer(const DistView *view) {
  // A buffer is only ever merged into one that stays unmerged.
  return view->buffer->merged_into ? view->buffer->merged_into : view->buffer;
}

void dist_rank_find_last_users(const DistRankProgram *rank) {
  for (size_t at = 0; at < rank->instructions.count; at++) {
    const DistInstruction *instruction = rank->instructions.items[at];
    for (size_t index = 0; index < instruction->operand_count; index++)
      dist_view_buffer(instruction->operands[index].view)->last_user = instruction;
  }
}

DistElementType dist_buffer_element(const DistBuffer *buffer) {
  return buffer->element;
}

DistElementType dist_view_type(const DistView *view) {
  return view->buffer->element;
}

int dist_view_element_bytes(const DistView *view) {
  return dist_element_info(dist_view_type(view))->bytes;
}

DistSize dist_view_bytes(DistSizes *sizes, const DistView *view) {
  return dist_size_multiply(sizes, dist_size_product(sizes, view->extents, view->dim_count),
                            dist_view_element_bytes(view));
}

bool dist_box_is_dense(DistSizes *sizes, size_t dim_count, const DistSize *extents,
                       const DistSize *strides) {
  for (size_t dim = 0; dim < dim_count; dim++)
    if (extents[dim] == 0)
      return true;
  DistSize stride = 1;
  for (size_t dim = dim_count; dim-- > 0;) {
    if (extents[dim] != 1 && strides[dim] != stride)
      return false;
    stride = dist_size_multiply(sizes, stride, extents[dim]);
  }
  return true;
}

bool dist_view_is_row_major(DistSizes *sizes, const DistView *view) {
  return dist_box_is_dense(sizes, view->dim_count, view->extents, view->strides);
}

Distrt__Pb__Reduce dist_encode_reduce(DistReduceKind kind) {
  static const Distrt__Pb__Reduce kinds[] = {
      [DIST_REDUCE_SUM] = DISTRT__PB__REDUCE__SUM,   [DIST_REDUCE_AVG] = DISTRT__PB__REDUCE__SUM,
      [DIST_REDUCE_MAX] = DISTRT__PB__REDUCE__MAX,   [DIST_REDUCE_MIN] = DISTRT__PB__REDUCE__MIN,
      [DIST_REDUCE_PROD] = DISTRT__PB__REDUCE__PROD, [DIST_REDUCE_ANY] = DISTRT__PB__REDUCE__ANY,
      [DIST_REDUCE_ALL] = DISTRT__PB__REDUCE__ALL};
  return kinds[kind];
}

const DistView *dist_member_whole(const DistMember *member) {
  return member->input && (member->split || !member->concat) ? member->input : member->output;
}

bool dist_tensors_are_alike(const DistProgramTensor *one, const DistProgramTensor *other) {
  bool alike = one->shape.element == other->shape.element &&
               one->shape.dim_count == other->shape.dim_count && one->updates == other->updates;
  for (int dim = 0; alike && dim < one->shape.dim_count; dim++)
    alike = (one->shape.dims[dim] == DIST_DYNAMIC) == (other->shape.dims[dim] == DIST_DYNAMIC);
  return alike;
}

bool dist_program_fail(DistProgram *program, DistLocation location, const char *format, ...) {
  if (program->error)
    return false;
  va_list arguments;
  va_start(arguments, format);
  program->error = dist_pool_vformat(program->pool, format, arguments);
  program->error_location = location;
  va_end(arguments);
  return false;
}

bool dist_program_require(DistProgram *program, DistLocation location, DistSize condition,
                          const char *message) {
  int64_t value;
  if (dist_size_as_integer(&program->sizes, condition, &value))
    return value != 0 || dist_program_fail(program, location, "%s", message);
  // The first to state a condition explains it, and one check serves every rank.
  if (dist_map_get(&program->requirement_index, &condition, sizeof condition))
    return true;
  DistRequirement requirement = {condition, location,
                                 dist_pool_copy(program->pool, message, strlen(message) + 1, 1)};
  return requirement.message && DIST_PUSH(program->pool, &program->requirements, requirement) &&
         dist_map_put(program->pool, &program->requirement_index, &condition, sizeof condition,
                      program);
}

static int64_t known_nominal(const DistProgram *program, DistSize size) {
  return dist_size_is_constant(size) ? size : program->nominal.items[-1 - size];
}

// Brings the values up to date with the table, whose entries refer only to earlier ones.
static bool evaluate_new_entries(DistProgram *program) {
  const DistSizes *sizes = &program->sizes;
  for (size_t index = program->nominal.count; index < sizes->entries.count; index++) {
    const DistSizeEntry *entry = &sizes->entries.items[index];
    int64_t value = 1;
    if (entry->op != DIST_SIZE_DIM && entry->op != DIST_SIZE_RECEIVED &&
        !dist_size_fold(entry->op, known_nominal(program, entry->left),
                        known_nominal(program, entry->right), &value))
      value = 0;
    if (!DIST_PUSH(program->pool, &program->nominal, value))
      return false;
  }
  return true;
}

int64_t dist_program_nominal(DistProgram *program, DistSize size) {
  if (!dist_size_is_constant(size) && !evaluate_new_entries(program))
    return 0;
  int64_t value = known_nominal(program, size);
  return value < 0 ? 0 : value;
}

bool dist_program_check_sizes(DistProgram *program, DistLocation location) {
  if (program->pool->exhausted)
    return false;
  return !program->sizes.invalid ||
         dist_program_fail(program, location,
                           "a size here overflows 64 bits, is divided by zero or is defined in "
                           "terms of itself; check the tensors' shapes");
}

bool dist_program_is_dynamic(const DistProgram *program) {
  for (size_t index = 0; index < program->tensors[DIST_ARGUMENT].count; index++)
    if (dist_shape_is_dynamic(&program->tensors[DIST_ARGUMENT].items[index].shape))
      return true;
  return false;
}

DistSize dist_tensor_extent_on(DistProgram *program, const DistProgramTensor *tensor, int dim,
                               int64_t rank) {
  if (!tensor->layout)
    return tensor->extents[dim];
  DistWays ways = dist_layout_ways_of(tensor->layout, dim);
  return dist_size_chunk(&program->sizes, tensor->extents[dim], &ways,
                         dist_layout_piece_number(tensor->layout, dim, rank))
      .size;
}
