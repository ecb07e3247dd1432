#include "planner/boxes/tree.h"

#include <stdlib.h>

enum { LEAF_BOXES = 4 };

struct DistBoxTree {
  DistBox bounds;
  const DistNumberedBox *boxes;
  size_t count;
  const DistBoxTree *low, *high; // NULL in a leaf
};

static int64_t twice_centre(const DistBox *box, int dim) {
  return 2 * box->offset[dim] + box->size[dim];
}

static int compare_keys(const void *left, const void *right) {
  const DistNumberedBox *one = left, *other = right;
  if (one->key != other->key)
    return one->key < other->key ? -1 : 1;
  return (one->number > other->number) - (one->number < other->number);
}

// Returns the dim along which the boxes lie furthest apart, or -1 if there is no dim.
static int find_bounds(const DistNumberedBox *boxes, size_t count, DistBox *out_bounds) {
  int widest = -1;
  int64_t widest_spread = -1;
  out_bounds->dim_count = boxes->box->dim_count;
  for (int dim = 0; dim < out_bounds->dim_count; dim++) {
    int64_t begin = INT64_MAX, end = 0, lowest = INT64_MAX, highest = 0;
    for (size_t at = 0; at < count; at++) {
      const DistBox *box = boxes[at].box;
      int64_t box_end = box->offset[dim] + box->size[dim], centre = twice_centre(box, dim);
      begin = box->offset[dim] < begin ? box->offset[dim] : begin;
      end = box_end > end ? box_end : end;
      lowest = centre < lowest ? centre : lowest;
      highest = centre > highest ? centre : highest;
    }
    out_bounds->offset[dim] = begin;
    out_bounds->size[dim] = end - begin;
    if (highest - lowest > widest_spread) {
      widest_spread = highest - lowest;
      widest = dim;
    }
  }
  return widest;
}

const DistBoxTree *dist_box_tree_create(DistPool *pool, DistNumberedBox *boxes, size_t count) {
  DistBoxTree *tree = DIST_NEW(pool, DistBoxTree, 1);
  if (!tree)
    return NULL;
  tree->boxes = boxes;
  tree->count = count;
  int dim = find_bounds(boxes, count, &tree->bounds);
  if (count <= LEAF_BOXES || dim < 0)
    return tree;
  for (size_t at = 0; at < count; at++)
    boxes[at].key = twice_centre(boxes[at].box, dim);
  qsort(boxes, count, sizeof *boxes, compare_keys);
  tree->low = dist_box_tree_create(pool, boxes, count / 2);
  tree->high = dist_box_tree_create(pool, boxes + count / 2, count - count / 2);
  return tree->low && tree->high ? tree : NULL;
}

bool dist_box_tree_find(DistPool *pool, const DistBoxTree *tree, const DistBox *box, size_t limit,
                        DistNumberedBoxes *found) {
  if (dist_box_shared_volume(&tree->bounds, box) == 0)
    return true;
  if (tree->low)
    return dist_box_tree_find(pool, tree->low, box, limit, found) &&
           dist_box_tree_find(pool, tree->high, box, limit, found);
  for (const DistNumberedBox *next = tree->boxes; next < tree->boxes + tree->count; next++)
    if (next->number < limit && dist_box_shared_volume(next->box, box) > 0 &&
        !DIST_PUSH(pool, found, *next))
      return false;
  return true;
}
