// Whether each result that updates an argument is cut as that argument is.
#include "planner/check/check.h"

#include <inttypes.h>

static bool same_static_extents(const DistProgramTensor *tensor, const DistView *one,
                                const DistView *other) {
  for (size_t dim = 0; dim < one->dim_count; dim++)
    if (tensor->shape.dims[dim] != DIST_DYNAMIC && one->extents[dim] != other->extents[dim])
      return false;
  return true;
}

// Counts down the ranks that hold each updated argument, so that both must have the same holders.
static bool check_rank_updates(DistProgram *program, const DistRankProgram *rank,
                               const DistView **arguments, size_t *holders) {
  for (size_t at = 0; at < rank->ports[DIST_ARGUMENT].count; at++)
    arguments[rank->ports[DIST_ARGUMENT].items[at].index] =
        rank->ports[DIST_ARGUMENT].items[at].view;
  for (size_t at = 0; at < rank->ports[DIST_RESULT].count; at++) {
    DistRankPort port = rank->ports[DIST_RESULT].items[at];
    const DistProgramTensor *result = &program->tensors[DIST_RESULT].items[port.index];
    if (result->updates < 0)
      continue;
    const DistView *argument = arguments[result->updates];
    if (!argument || !same_static_extents(result, argument, port.view))
      return dist_program_fail(
          program, rank->end,
          "result %zu updates argument %" PRId64 ", so rank %" PRIu32 " must hold the "
          "same piece of both; give them one layout, and the argument one such result",
          port.index, result->updates, rank->rank);
    arguments[result->updates] = NULL;
    holders[result->updates]--;
  }
  for (size_t at = 0; at < rank->ports[DIST_ARGUMENT].count; at++) {
    arguments[rank->ports[DIST_ARGUMENT].items[at].index] = NULL;
    holders[rank->ports[DIST_ARGUMENT].items[at].index]++;
  }
  return true;
}

static bool can_update(const DistProgram *program, const DistProgramTensor *result) {
  if ((size_t)result->updates >= program->tensors[DIST_ARGUMENT].count)
    return false;
  DistProgramTensor argument = program->tensors[DIST_ARGUMENT].items[result->updates];
  argument.updates = result->updates;
  return dist_tensors_are_alike(result, &argument);
}

bool dist_check_updates(DistProgram *program) {
  const DistProgramTensor *results = program->tensors[DIST_RESULT].items;
  size_t result_count = program->tensors[DIST_RESULT].count;
  for (size_t index = 0; index < result_count; index++)
    if (results[index].updates >= 0 && !can_update(program, &results[index]))
      return dist_program_fail(program, results[index].location,
                               "result %zu updates argument %" PRId64
                               ", but no argument of its type has "
                               "that index",
                               index, results[index].updates);
  size_t count = program->tensors[DIST_ARGUMENT].count;
  const DistView **arguments = DIST_NEW(program->pool, const DistView *, count);
  size_t *holders = DIST_NEW(program->pool, size_t, count);
  bool ok = arguments && holders;
  for (size_t rank = 0; ok && rank < program->world; rank++)
    ok = check_rank_updates(program, &program->ranks[rank], arguments, holders);
  for (size_t index = 0; ok && index < result_count; index++)
    if (results[index].updates >= 0 && holders[results[index].updates] != 0)
      return dist_program_fail(program, results[index].location,
                               "result %zu updates argument %" PRId64
                               ", but some rank holds only the "
                               "argument; give them one layout",
                               index, results[index].updates);
  return ok;
}
