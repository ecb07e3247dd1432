// A region is halved at the median of the boxes' sides within it, in the first dim that has any. So
// cells keep their rows whole where they can, and the depth is a logarithm for each dim.
#include "planner/views/overlaps.h"

#include <stdlib.h>

typedef struct Search {
  DistPool *pool;
  DistOverlapVisitor *visit;
  void *state;
  int64_t *sides; // room for two of each box
} Search;

static size_t list_sides(const DistBox *region, int dim, const DistPlacedBox **boxes, size_t count,
                         int64_t *out_sides) {
  size_t found = 0;
  for (size_t at = 0; at < count; at++) {
    int64_t begin = boxes[at]->offset[dim], end = begin + boxes[at]->size[dim];
    if (begin > region->offset[dim])
      out_sides[found++] = begin;
    if (end < region->offset[dim] + region->size[dim])
      out_sides[found++] = end;
  }
  return found;
}

static int compare_sides(const void *left, const void *right) {
  int64_t one = *(const int64_t *)left, other = *(const int64_t *)right;
  return (one > other) - (one < other);
}

static size_t keep_meeting(const DistBox *region, int dim, const DistPlacedBox **boxes,
                           size_t count, const DistPlacedBox **out_boxes) {
  size_t kept = 0;
  for (size_t at = 0; at < count; at++)
    if (boxes[at]->offset[dim] < region->offset[dim] + region->size[dim] &&
        region->offset[dim] < boxes[at]->offset[dim] + boxes[at]->size[dim])
      out_boxes[kept++] = boxes[at];
  return kept;
}

// The region's lists have the boxes that meet it. They contain it in the dims before `dim`.
static bool search(const Search *self, const DistOverlap *region, int dim) {
  if (region->wanted_count == 0)
    return true;
  size_t count = 0;
  for (; count == 0 && dim < region->box.dim_count; dim += count == 0) {
    count = list_sides(&region->box, dim, region->held, region->held_count, self->sides);
    count +=
        list_sides(&region->box, dim, region->wanted, region->wanted_count, self->sides + count);
  }
  if (count == 0)
    return self->visit(self->state, region);
  qsort(self->sides, count, sizeof *self->sides, compare_sides);
  const int64_t cuts[] = {region->box.offset[dim], self->sides[count / 2],
                          region->box.offset[dim] + region->box.size[dim]};
  DistOverlap half = {region->box, .held = (const DistPlacedBox **)calloc(
                                       region->held_count + region->wanted_count, sizeof(void *))};
  bool ok = half.held != NULL;
  self->pool->exhausted |= !ok;
  for (int side = 0; ok && side < 2; side++) {
    half.box.offset[dim] = cuts[side];
    half.box.size[dim] = cuts[side + 1] - cuts[side];
    half.held_count = keep_meeting(&half.box, dim, region->held, region->held_count, half.held);
    half.wanted = half.held + half.held_count;
    half.wanted_count =
        keep_meeting(&half.box, dim, region->wanted, region->wanted_count, half.wanted);
    ok = search(self, &half, dim);
  }
  free((void *)half.held);
  return ok;
}

bool dist_visit_overlaps(DistPool *pool, const DistSourceDemand *demand, DistOverlapVisitor *visit,
                         void *state) {
  DistPool scratch = {0};
  size_t held = demand->held.count, count = held + demand->wanted.count;
  const DistPlacedBox **boxes = DIST_NEW(&scratch, const DistPlacedBox *, count);
  Search self = {pool, visit, state, DIST_NEW(&scratch, int64_t, 2 * count)};
  for (size_t at = 0; boxes && at < count; at++)
    boxes[at] = at < held ? &demand->held.items[at] : &demand->wanted.items[at - held];
  bool ok =
      boxes && self.sides &&
      search(&self,
             &(DistOverlap){dist_shape_box(&demand->grid), boxes, boxes + held, held, count - held},
             0);
  pool->exhausted |= scratch.exhausted;
  dist_pool_release(&scratch);
  return ok;
}
