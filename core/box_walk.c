#include "core/box_walk.h"

#include <string.h>

static int64_t least(int64_t a, int64_t b) {
  return a < b ? a : b;
}

int64_t dist_box_start_in(const DistBox *inner, const DistBox *outer) {
  int64_t start = 0;
  for (int dim = 0; dim < outer->dim_count; dim++)
    start = start * outer->size[dim] + (inner->offset[dim] - outer->offset[dim]);
  return start;
}

int64_t dist_box_end_in(const DistBox *inner, const DistBox *outer) {
  DistBox last = *inner;
  for (int dim = 0; dim < last.dim_count; dim++)
    last.offset[dim] += last.size[dim] - 1;
  return dist_box_start_in(&last, outer) + 1;
}

DistBoxRuns dist_box_runs(const DistBox *inner, const DistBox *outer) {
  DistBoxRuns runs = {.length = 1, .dim_count = inner->dim_count};
  if (dist_box_volume(inner) == 0)
    return runs;
  int64_t stride = 1;
  for (bool whole = true; whole && runs.dim_count > 0;) {
    runs.dim_count--;
    runs.length *= inner->size[runs.dim_count];
    stride *= outer->size[runs.dim_count];
    whole = runs.length == stride;
  }
  for (int dim = runs.dim_count - 1; dim >= 0; dim--) {
    runs.size[dim] = inner->size[dim];
    runs.stride[dim] = stride;
    stride *= outer->size[dim];
  }
  runs.start = dist_box_start_in(inner, outer);
  runs.left = dist_box_volume(inner) / runs.length;
  return runs;
}

void dist_box_runs_next(DistBoxRuns *runs) {
  runs->left--;
  for (int dim = runs->dim_count - 1; dim >= 0; dim--) {
    if (++runs->index[dim] < runs->size[dim]) {
      runs->start += runs->stride[dim];
      return;
    }
    runs->start -= runs->stride[dim] * (runs->size[dim] - 1);
    runs->index[dim] = 0;
  }
}

void dist_box_scatter(const DistBox *inner, const void *elements, const DistBox *outer,
                      size_t element_size, void *out_elements) {
  const char *next = elements;
  for (DistBoxRuns runs = dist_box_runs(inner, outer); runs.left; dist_box_runs_next(&runs)) {
    memcpy((char *)out_elements + runs.start * element_size, next, runs.length * element_size);
    next += runs.length * element_size;
  }
}

DistSlabs dist_slabs_of(const DistBox *shape, int64_t most) {
  DistSlabs slabs = {.slab = *shape, .whole = *shape, .done = dist_box_volume(shape) == 0};
  memset(slabs.slab.offset, 0, sizeof slabs.slab.offset);
  if (slabs.done || shape->dim_count == 0)
    return slabs;
  int64_t inner = dist_box_volume(shape) / shape->size[0];
  while (inner > most) {
    slabs.slab.size[slabs.cut_dim++] = 1;
    inner /= shape->size[slabs.cut_dim];
  }
  slabs.step = least(most / inner, shape->size[slabs.cut_dim]);
  slabs.slab.size[slabs.cut_dim] = slabs.step;
  return slabs;
}

void dist_slabs_next(DistSlabs *slabs) {
  DistBox *slab = &slabs->slab;
  int cut = slabs->cut_dim, dim = slab->dim_count > 0 ? cut : -1;
  for (; dim >= 0; dim--) {
    slab->offset[dim] += slab->size[dim];
    if (slab->offset[dim] < slabs->whole.size[dim])
      break;
    slab->offset[dim] = 0;
  }
  slabs->done = dim < 0;
  slab->size[cut] = least(slabs->step, slabs->whole.size[cut] - slab->offset[cut]);
}
