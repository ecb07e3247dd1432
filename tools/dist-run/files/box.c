#include "tools/dist-run/files/box.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static int64_t least(int64_t a, int64_t b) {
  return a < b ? a : b;
}

ShapeText shape_text(const Shape *shape, const char *element_name) {
  enum { ROOM_FOR_THE_END = 64 };
  ShapeText text;
  char *at = text.chars, *end = text.chars + sizeof text.chars;
  int dim = 0;
  for (; dim < shape->dims && end - at > ROOM_FOR_THE_END; dim++)
    at += shape->size[dim] < 0 ? snprintf(at, end - at, "?x")
                               : snprintf(at, end - at, "%" PRId64 "x", shape->size[dim]);
  snprintf(at, end - at, "%s%s", dim < shape->dims ? "...x" : "", element_name);
  return text;
}

bool shape_bytes(const Shape *shape, size_t element_size, int64_t *out_bytes) {
  int64_t bytes = (int64_t)element_size;
  bool empty = false;
  for (int dim = 0; dim < shape->dims; dim++) {
    empty |= shape->size[dim] == 0;
    if (shape->size[dim] && __builtin_mul_overflow(bytes, shape->size[dim], &bytes))
      return false;
  }
  *out_bytes = empty ? 0 : bytes;
  return true;
}

int64_t shape_volume(const Shape *shape) {
  int64_t volume = 1;
  for (int dim = 0; dim < shape->dims; dim++)
    volume *= shape->size[dim];
  return volume;
}

bool shape_equal(const Shape *a, const Shape *b) {
  return a->dims == b->dims && memcmp(a->size, b->size, a->dims * sizeof *a->size) == 0;
}

Box box_of_shape(const Shape *shape) {
  return (Box){.shape = *shape};
}

Box box_moved(const Box *box, const int64_t *distance) {
  Box moved = *box;
  for (int dim = 0; dim < box->shape.dims; dim++)
    moved.offset[dim] += distance[dim];
  return moved;
}

bool box_intersect(const Box *a, const Box *b, Box *out_common) {
  out_common->shape.dims = a->shape.dims;
  for (int dim = 0; dim < a->shape.dims; dim++) {
    int64_t low = a->offset[dim] > b->offset[dim] ? a->offset[dim] : b->offset[dim];
    int64_t high = least(a->offset[dim] + a->shape.size[dim], b->offset[dim] + b->shape.size[dim]);
    if (high <= low)
      return false;
    out_common->offset[dim] = low;
    out_common->shape.size[dim] = high - low;
  }
  return true;
}

int64_t box_start_in(const Box *inner, const Box *outer) {
  int64_t start = 0;
  for (int dim = 0; dim < outer->shape.dims; dim++)
    start = start * outer->shape.size[dim] + (inner->offset[dim] - outer->offset[dim]);
  return start;
}

BoxRuns box_runs(const Box *inner, const Box *outer) {
  BoxRuns runs = {.length = 1, .dims = inner->shape.dims};
  if (shape_volume(&inner->shape) == 0)
    return runs;
  int64_t stride = 1;
  for (bool whole = true; whole && runs.dims > 0;) {
    runs.dims--;
    runs.length *= inner->shape.size[runs.dims];
    stride *= outer->shape.size[runs.dims];
    whole = runs.length == stride;
  }
  for (int dim = runs.dims - 1; dim >= 0; dim--) {
    runs.size[dim] = inner->shape.size[dim];
    runs.stride[dim] = stride;
    stride *= outer->shape.size[dim];
  }
  runs.start = box_start_in(inner, outer);
  runs.left = shape_volume(&inner->shape) / runs.length;
  return runs;
}

void box_runs_next(BoxRuns *runs) {
  runs->left--;
  for (int dim = runs->dims - 1; dim >= 0; dim--) {
    if (++runs->index[dim] < runs->size[dim]) {
      runs->start += runs->stride[dim];
      return;
    }
    runs->start -= runs->stride[dim] * (runs->size[dim] - 1);
    runs->index[dim] = 0;
  }
}

void box_scatter(const Box *inner, const void *elements, const Box *outer, size_t element_size,
                 void *out_elements) {
  const char *next = elements;
  for (BoxRuns runs = box_runs(inner, outer); runs.left; box_runs_next(&runs)) {
    memcpy((char *)out_elements + runs.start * element_size, next, runs.length * element_size);
    next += runs.length * element_size;
  }
}

Slabs slabs_of(const Shape *shape, int64_t most) {
  Slabs slabs = {.slab = box_of_shape(shape), .whole = *shape, .done = shape_volume(shape) == 0};
  if (slabs.done || shape->dims == 0)
    return slabs;
  int64_t inner = shape_volume(shape) / shape->size[0];
  while (inner > most) {
    slabs.slab.shape.size[slabs.cut_dim++] = 1;
    inner /= shape->size[slabs.cut_dim];
  }
  slabs.step = least(most / inner, shape->size[slabs.cut_dim]);
  slabs.slab.shape.size[slabs.cut_dim] = slabs.step;
  return slabs;
}

void slabs_next(Slabs *slabs) {
  Box *slab = &slabs->slab;
  int cut = slabs->cut_dim, dim = slab->shape.dims > 0 ? cut : -1;
  for (; dim >= 0; dim--) {
    slab->offset[dim] += slab->shape.size[dim];
    if (slab->offset[dim] < slabs->whole.size[dim])
      break;
    slab->offset[dim] = 0;
  }
  slabs->done = dim < 0;
  slab->shape.size[cut] = least(slabs->step, slabs->whole.size[cut] - slab->offset[cut]);
}
