#include "tools/dist-run/value.h"

#include <stdlib.h>
#include <string.h>

_Static_assert((int)DISTRT_MAX_DIMS <= (int)DIST_MAX_DIMS, "a box holds any tensor");

bool value_init(Value *value, const Team *team, const char *role, int index,
                const DistrtTensor *tensor, ToolError *error) {
  *value = (Value){.tensor = tensor,
                   .element = dist_element_info((DistElementType)tensor->type),
                   .shape.dim_count = tensor->dim_count,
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

bool value_piece(const Value *value, int rank, DistBox *out_box) {
  const DistrtPiece *piece = distrt_tensor_holding(value->tensor, rank);
  if (!piece)
    return false;
  out_box->dim_count = value->shape.dim_count;
  for (int dim = 0; dim < value->shape.dim_count; dim++) {
    out_box->size[dim] = piece->shape[dim];
    if (piece->shape[dim] == DISTRT_DYNAMIC &&
        !distrt_tensor_range(value->tensor, rank, dim, value->shape.size[dim],
                             &out_box->offset[dim], &out_box->size[dim]))
      out_box->size[dim] = value->shape.size[dim];
    out_box->offset[dim] = 0;
  }
  if (value->sizer && value->tensor->unplaced)
    distrt_status_free(
        distrt_session_result_shape(value->sizer, rank, value->index, out_box->size));
  return true;
}

bool value_boxes(const Value *value, int rank, ValueBoxes *out_boxes, ToolError *error) {
  *out_boxes = (ValueBoxes){0};
  DistBox buffer;
  size_t count = 0;
  if (!value_piece(value, rank, &buffer) || dist_box_volume(&buffer) == 0)
    return true;
  if (!runtime_ok(distrt_tensor_boxes(value->tensor, rank, 0, NULL, &count), error))
    return false;
  DistrtBox *boxes = calloc(count + 1, sizeof *boxes);
  out_boxes->items = calloc(count + 1, sizeof *out_boxes->items);
  bool ok = ((boxes && out_boxes->items) || TOOL_OUT_OF_MEMORY(error)) &&
            runtime_ok(distrt_tensor_boxes(value->tensor, rank, count, boxes, &count), error);
  for (; ok && out_boxes->count < count; out_boxes->count++) {
    const DistrtBox *given = &boxes[out_boxes->count];
    ValueBox *placed = &out_boxes->items[out_boxes->count];
    placed->box = buffer;
    for (int dim = 0; dim < buffer.dim_count; dim++) {
      placed->box.offset[dim] = given->offsets[dim];
      if (given->offsets[dim] == DISTRT_DYNAMIC)
        distrt_tensor_range(value->tensor, rank, dim, value->shape.size[dim],
                            &placed->box.offset[dim], &placed->box.size[dim]);
      placed->shift[dim] = given->buffer_offsets[dim] - placed->box.offset[dim];
      if (given->shape[dim] != DISTRT_DYNAMIC)
        placed->box.size[dim] = given->shape[dim];
    }
  }
  free(boxes);
  return ok;
}

static int64_t piece_bytes(const Value *value, int rank) {
  DistBox box;
  int64_t bytes;
  if (!value_piece(value, rank, &box))
    return 0;
  for (int dim = 0; dim < box.dim_count; dim++)
    if (box.size[dim] < 0)
      return 0;
  return dist_box_bytes(&box, value->element->bytes, &bytes) ? bytes : INT64_MAX;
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

bool value_view(const Value *value, const Team *team, int rank, const DistBox *box, void *spare,
                const void **out_elements, ToolError *error) {
  DistBox piece;
  if (!value_piece(value, rank, &piece))
    return TOOL_FAIL(error, "rank %d holds nothing of %s", rank, value->label);
  size_t size = value->element->bytes;
  DistBoxRuns runs = dist_box_runs(box, &piece);
  int64_t first = runs.start;
  const char *start = (const char *)value->buffers[rank - team->first_rank] + first * size;
  if (team->on_gpus) {
    size_t bytes = (dist_box_end_in(box, &piece) - first) * size;
    if (!runtime_ok(distrt_buffer_read(team->session, start, bytes, spare), error))
      return false;
    start = spare;
  }
  *out_elements = runs.left > 1 ? spare : start;
  for (char *next = runs.left > 1 ? spare : NULL; next && runs.left; dist_box_runs_next(&runs)) {
    memmove(next, start + (runs.start - first) * size, runs.length * size);
    next += runs.length * size;
  }
  return true;
}
