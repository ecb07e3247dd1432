#include "core/box.h"

bool dist_shape_is_dynamic(const DistShape *shape) {
  for (int dim = 0; dim < shape->dim_count; dim++)
    if (shape->dims[dim] == DIST_DYNAMIC)
      return true;
  return false;
}

DistBox dist_shape_box(const DistShape *shape) {
  DistBox box = {.dim_count = shape->dim_count};
  for (int dim = 0; dim < shape->dim_count; dim++)
    box.size[dim] = shape->dims[dim];
  return box;
}

int64_t dist_sizes_volume(const int64_t *sizes, int dim_count) {
  // Unsigned, because the dims of an empty tensor may overflow before its 0 is reached.
  uint64_t volume = 1;
  for (int dim = 0; dim < dim_count; dim++)
    if (sizes[dim] != DIST_DYNAMIC)
      volume *= (uint64_t)sizes[dim];
  return (int64_t)volume;
}

int64_t dist_shape_volume(const DistShape *shape) {
  return dist_sizes_volume(shape->dims, shape->dim_count);
}

int64_t dist_box_volume(const DistBox *box) {
  return dist_sizes_volume(box->size, box->dim_count);
}

bool dist_box_bytes(const DistBox *box, size_t element_size, int64_t *out_bytes) {
  int64_t bytes = (int64_t)element_size;
  bool empty = false;
  for (int dim = 0; dim < box->dim_count; dim++) {
    empty |= box->size[dim] == 0;
    if (box->size[dim] && __builtin_mul_overflow(bytes, box->size[dim], &bytes))
      return false;
  }
  *out_bytes = empty ? 0 : bytes;
  return true;
}

DistBox dist_box_moved(const DistBox *box, const int64_t *distance) {
  DistBox moved = *box;
  for (int dim = 0; dim < box->dim_count; dim++)
    moved.offset[dim] += distance[dim];
  return moved;
}

bool dist_box_equal(const DistBox *a, const DistBox *b) {
  if (a->dim_count != b->dim_count)
    return false;
  for (int dim = 0; dim < a->dim_count; dim++)
    if (a->offset[dim] != b->offset[dim] || a->size[dim] != b->size[dim])
      return false;
  return true;
}

bool dist_box_intersect(const DistBox *a, const DistBox *b, DistBox *out_box) {
  DistBox shared = *a;
  for (int dim = 0; dim < a->dim_count; dim++) {
    if (a->size[dim] == DIST_DYNAMIC)
      continue;
    int64_t a_end = a->offset[dim] + a->size[dim], b_end = b->offset[dim] + b->size[dim];
    shared.offset[dim] = a->offset[dim] > b->offset[dim] ? a->offset[dim] : b->offset[dim];
    shared.size[dim] = (a_end < b_end ? a_end : b_end) - shared.offset[dim];
    if (shared.size[dim] <= 0)
      return false;
  }
  *out_box = shared;
  return true;
}

int64_t dist_box_shared_volume(const DistBox *a, const DistBox *b) {
  int64_t volume = 1;
  for (int dim = 0; dim < a->dim_count; dim++) {
    int64_t a_end = a->offset[dim] + a->size[dim], b_end = b->offset[dim] + b->size[dim];
    int64_t size = (a_end < b_end ? a_end : b_end) -
                   (a->offset[dim] > b->offset[dim] ? a->offset[dim] : b->offset[dim]);
    if (size <= 0)
      return 0;
    volume *= size;
  }
  return volume;
}

int64_t dist_chunk_size(int64_t size, int64_t count) {
  return size / count + (size % count != 0);
}

void dist_range_chunk(int64_t count, int64_t index, int64_t *offset, int64_t *size) {
  int64_t step = dist_chunk_size(*size, count), start;
  if (__builtin_mul_overflow(step, index, &start) || start > *size)
    start = *size;
  *offset += start;
  *size = *size - start < step ? *size - start : step;
}
