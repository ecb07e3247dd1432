// A tree of bounding boxes, to find those of many boxes that meet another.
#ifndef DIST_PLANNER_BOXES_TREE_H
#define DIST_PLANNER_BOXES_TREE_H

#include "core/box.h"
#include "core/pool.h"

typedef struct DistBoxTree DistBoxTree;

// A box and its owner's number for it.
typedef struct DistNumberedBox {
  const DistBox *box;
  size_t number;
  int64_t key; // the tree's own
} DistNumberedBox;

typedef DIST_VECTOR(DistNumberedBox) DistNumberedBoxes;

// Takes one box or more, with distinct numbers. Reorders and borrows them. NULL when out of memory.
const DistBoxTree *dist_box_tree_create(DistPool *pool, DistNumberedBox *boxes, size_t count);

// Appends those that meet `box` and are numbered below `limit`. False when out of memory.
bool dist_box_tree_find(DistPool *pool, const DistBoxTree *tree, const DistBox *box, size_t limit,
                        DistNumberedBoxes *found);

#endif
