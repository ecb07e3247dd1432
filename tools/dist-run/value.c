#include "tools/dist-run/value.h"

#include <stdlib.h>
#include <string.h>

_Static_assert((int)DISTRT_MAX_DIMS <= (int)SHAPE_MOST_DIMS, "a Shape holds any tensor's");

bool value_init(Value *value, const Team *team, const char *role, int index,
                const DistrtTensor *tensor, ToolError *error) {
  *value = (Value){.tensor = tensor,
                   .element = dist_element_info((DistElementType)tensor->type),
                   .shape.dims = tensor->dim_count,
                   .index = index,
                   .buffers = calloc(team->rank_count, sizeof *value->buffers)};
  snprintf(value->label, sizeof value->label, *tensor->name ? "%s %d (\"%.120s\")" : "%s %d", role,
           index, tensor->name);
  for (int dim = 0; dim < tensor->dim_count; dim++)
    value->shape.size[dim] = tensor->shape[dim];
  return value->buffers || TOOL_OUT_OF_MEMORY(error);
}

void value_release(Value *value, const Team *team) {
  for (int i = 0; value->buffers && !value->borrowed && i < team->rank_count; i++)
    if (value->buffers[i])
      distrt_buffer_free(team->session, value->buffers[i]);
  free(value->buffers);
}

bool value_check_whole(const Value *value, const Team *team, const char *instead,
                       ToolError *error) {
  int holders = 0;
  for (int rank = 0; value->tensor->unplaced && rank < team->world; rank++)
    holders += distrt_tensor_holding(value->tensor, rank) != NULL;
  return holders <= 1 || TOOL_FAIL(error,
                                   "%s has no layout, since each rank's program was written by "
                                   "hand, so its pieces form no whole tensor; use %s",
                                   value->label, instead);
}

Terms value_terms(const Value *value) {
  return (Terms){value->tensor->reduce, value->tensor->terms, value->tensor->divisor};
}

bool value_piece(const Value *value, int rank, Box *out_box) {
  const DistrtPiece *piece = distrt_tensor_holding(value->tensor, rank);
  if (!piece)
    return false;
  out_box->shape.dims = value->shape.dims;
  for (int dim = 0; dim < value->shape.dims; dim++) {
    // No layout shards a `?` dim.
    bool dynamic = piece->shape[dim] == DISTRT_DYNAMIC;
    out_box->shape.size[dim] = dynamic ? value->shape.size[dim] : piece->shape[dim];
    out_box->offset[dim] = piece->offsets[dim];
  }
  if (value->sizer && value->tensor->unplaced)
    distrt_status_free(
        distrt_session_result_shape(value->sizer, rank, value->index, out_box->shape.size));
  return true;
}

static int64_t piece_bytes(const Value *value, int rank) {
  Box box;
  int64_t bytes;
  if (!value_piece(value, rank, &box))
    return 0;
  for (int dim = 0; dim < box.shape.dims; dim++)
    if (box.shape.size[dim] < 0)
      return 0;
  return shape_bytes(&box.shape, value->element->bytes, &bytes) ? bytes : INT64_MAX;
}

int64_t value_local_bytes(const Value *value, const Team *team) {
  int64_t total = 0;
  for (int i = 0; i < team->rank_count; i++)
    if (__builtin_add_overflow(total, piece_bytes(value, team->first_rank + i), &total))
      return INT64_MAX;
  return total;
}

bool value_allocate(Value *value, const Team *team, ToolError *error) {
  for (int i = 0; i < team->rank_count; i++) {
    int rank = team->first_rank + i;
    if (!distrt_tensor_holding(value->tensor, rank))
      continue;
    int64_t bytes = piece_bytes(value, rank);
    if (!runtime_ok(distrt_buffer_allocate(team->session, bytes ? bytes : 1, &value->buffers[i]),
                    error))
      return TOOL_FAIL_IN(error, "rank %d's piece of %s", rank, value->label);
  }
  return true;
}

bool value_view(const Value *value, const Team *team, int rank, const Box *box, void *spare,
                const void **out_elements, ToolError *error) {
  Box piece;
  if (!value_piece(value, rank, &piece))
    return TOOL_FAIL(error, "rank %d holds nothing of %s", rank, value->label);
  size_t size = value->element->bytes;
  const char *start =
      (const char *)value->buffers[rank - team->first_rank] + box_start_in(box, &piece) * size;
  *out_elements = team->on_gpus ? spare : start;
  return !team->on_gpus || runtime_ok(distrt_buffer_read(team->session, start,
                                                         shape_volume(&box->shape) * size, spare),
                                      error);
}
