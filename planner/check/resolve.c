// Rewrites every size in terms of the arguments' `?` dims, now that the check across ranks has
// told each receiver what its senders meant.
#include "core/text.h"
#include "planner/check/check.h"

static bool equate(DistProgram *program, DistLocation location, DistSize one, DistSize other,
                   const char *message) {
  DistSizes *sizes = &program->sizes;
  return dist_size_unify(sizes, one, other) ||
         dist_program_require(program, location,
                              dist_size_apply(sizes, DIST_SIZE_EQUAL, one, other), message);
}

static bool is_cut(const DistProgramTensor *tensor, int dim) {
  return tensor->layout && dist_layout_ways_of(tensor->layout, dim).count > 0;
}

// A `?` dim that is cut is as long as its pieces together, each counted once.
static bool sum_pieces(DistProgram *program) {
  size_t count = program->tensors[DIST_RESULT].count;
  DistMap counted = {0};
  DistSize(*sums)[DIST_MAX_DIMS] = dist_pool_alloc(program->pool, count, sizeof *sums);
  for (size_t rank = 0; sums && rank < program->world; rank++)
    for (size_t at = 0; at < program->ranks[rank].ports[DIST_RESULT].count; at++) {
      DistRankPort port = program->ranks[rank].ports[DIST_RESULT].items[at];
      const DistProgramTensor *result = &program->tensors[DIST_RESULT].items[port.index];
      for (int dim = 0; dim < result->shape.dim_count; dim++) {
        if (result->shape.dims[dim] != DIST_DYNAMIC || !is_cut(result, dim))
          continue;
        const int64_t key[] = {(int64_t)port.index, dim,
                               dist_layout_piece_number(result->layout, dim, (int64_t)rank)};
        if (!dist_map_get(&counted, key, sizeof key) &&
            dist_map_put(program->pool, &counted, key, sizeof key, program))
          sums[port.index][dim] =
              dist_size_add(&program->sizes, sums[port.index][dim], port.view->extents[dim]);
      }
    }
  for (size_t index = 0; sums && index < count; index++) {
    DistProgramTensor *result = &program->tensors[DIST_RESULT].items[index];
    for (int dim = 0; dim < result->shape.dim_count; dim++)
      if (result->shape.dims[dim] == DIST_DYNAMIC && is_cut(result, dim))
        result->extents[dim] = sums[index][dim];
  }
  return !program->pool->exhausted;
}

// Of any other `?` dim, every rank's piece has all. A rank whose piece is empty may have nothing
// else to learn it from.
static bool unify_results(DistProgram *program, const DistRankProgram *rank) {
  for (size_t at = 0; at < rank->ports[DIST_RESULT].count; at++) {
    DistRankPort port = rank->ports[DIST_RESULT].items[at];
    const DistProgramTensor *result = &program->tensors[DIST_RESULT].items[port.index];
    for (int dim = 0; dim < result->shape.dim_count; dim++)
      if (result->shape.dims[dim] == DIST_DYNAMIC &&
          !equate(program, rank->end, dist_tensor_extent_on(program, result, dim, rank->rank),
                  port.view->extents[dim],
                  dist_text(program->pool, "all ranks need the same size of dim %d of result %zu",
                            dim, port.index)))
        return false;
  }
  return true;
}

static bool unify_updates(DistProgram *program, const DistProgramTensor *result) {
  const DistProgramTensor *argument = &program->tensors[DIST_ARGUMENT].items[result->updates];
  for (int dim = 0; dim < result->shape.dim_count; dim++)
    if (result->shape.dims[dim] == DIST_DYNAMIC &&
        !equate(program, result->location, result->extents[dim], argument->extents[dim],
                "a dist.updates result needs the shape of its argument"))
      return false;
  return true;
}

// False if some size is still unknown.
static bool resolve(DistSizes *sizes, DistSize *items, size_t count) {
  bool known = true;
  for (DistSize *size = items; size < items + count; size++) {
    *size = dist_size_resolve(sizes, *size);
    known = known && (dist_size_is_constant(*size) || !dist_size_entry(sizes, *size)->open);
  }
  return known;
}

static bool resolve_view(DistSizes *sizes, const DistView *shared) {
  DistView *view = (DistView *)shared; // the builder made it, in the pool
  return resolve(sizes, &view->offset, 1) && resolve(sizes, view->extents, view->dim_count) &&
         resolve(sizes, view->strides, view->dim_count) && resolve(sizes, &view->buffer->bytes, 1);
}

static bool resolve_instruction(DistSizes *sizes, DistInstruction *instruction) {
  bool known = resolve(sizes, instruction->integers, instruction->integer_count);
  for (size_t index = 0; known && index < instruction->operand_count; index++)
    known = resolve_view(sizes, instruction->operands[index].view);
  for (size_t index = 0; known && index < instruction->route_count; index++) {
    DistBoxRoute *route = &instruction->routes[index];
    known = resolve(sizes, route->extents, route->dim_count) &&
            resolve(sizes, &route->read_offset, 1) && resolve(sizes, &route->write_offset, 1);
  }
  return known;
}

static bool report_unknown(DistProgram *program, DistLocation location) {
  return dist_program_fail(program, location,
                           "the size of a `?` dim here follows from no argument and from nothing "
                           "that a rank sends; give the dim a size");
}

static bool resolve_rank(DistProgram *program, const DistRankProgram *rank) {
  for (size_t index = 0; index < rank->instructions.count; index++)
    if (!resolve_instruction(&program->sizes, rank->instructions.items[index]))
      return report_unknown(program, rank->instructions.items[index]->location);
  for (size_t index = 0; rank->role != rank && index < rank->transfers.count; index++)
    if (!resolve_instruction(&program->sizes, rank->transfers.items[index]))
      return report_unknown(program, rank->transfers.items[index]->location);
  for (size_t index = 0; index < rank->ports[DIST_RESULT].count; index++)
    if (!resolve_view(&program->sizes, rank->ports[DIST_RESULT].items[index].view))
      return report_unknown(program, rank->end);
  return true;
}

static bool resolve_requirements(DistProgram *program) {
  size_t count = program->requirements.count;
  program->requirements.count = 0;
  program->requirement_index = (DistMap){0};
  // Stating them again drops those that have become constant or equal. The list only shrinks.
  for (size_t index = 0; index < count; index++) {
    DistRequirement requirement = program->requirements.items[index];
    if (!resolve(&program->sizes, &requirement.condition, 1))
      return report_unknown(program, requirement.location);
    if (!dist_program_require(program, requirement.location, requirement.condition,
                              requirement.message))
      return false;
  }
  return true;
}

bool dist_resolve_sizes(DistProgram *program) {
  if (program->sizes.entries.count == 0)
    return true;
  if (!sum_pieces(program))
    return false;
  DistProgramTensor *results = program->tensors[DIST_RESULT].items;
  size_t result_count = program->tensors[DIST_RESULT].count;
  for (size_t rank = 0; rank < program->world; rank++)
    if (!unify_results(program, &program->ranks[rank]))
      return false;
  for (size_t index = 0; index < result_count; index++)
    if (results[index].updates >= 0 && !unify_updates(program, &results[index]))
      return false;
  for (size_t rank = 0; rank < program->world; rank++)
    if (!resolve_rank(program, &program->ranks[rank]))
      return false;
  for (size_t index = 0; index < result_count; index++)
    if (!resolve(&program->sizes, results[index].extents, (size_t)results[index].shape.dim_count))
      return report_unknown(program, results[index].location);
  return resolve_requirements(program) && dist_program_check_sizes(program, program->location);
}
