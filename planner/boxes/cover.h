// Finds which of the boxes that are held have each part of the boxes that are wanted.
#ifndef DIST_PLANNER_BOXES_COVER_H
#define DIST_PLANNER_BOXES_COVER_H

#include "core/box.h"
#include "core/pool.h"

typedef DIST_VECTOR(DistBox) DistBoxes;

// A list of held boxes, by index.
typedef struct DistHolder {
  size_t index;
  const struct DistHolder *next;
} DistHolder;

// A part of the tensor that is wanted. Cells do not overlap.
typedef struct DistCoverCell {
  DistBox box;
  const DistHolder *holders; // some of the boxes that contain it; NULL if it meets no held box
  const size_t *wanted;      // all the boxes that meet it
  size_t wanted_count;
} DistCoverCell;

typedef struct DistCover {
  DistPool *pool;
  DistBox whole;
  const DistBoxes *held, *wanted;
  // Whether a held box that lies within another gets cells of its own, which list both. Otherwise a
  // cell has at most one holder.
  bool lists_nested;
  bool (*visit)(void *state, const DistCoverCell *cell);
  void *state;
} DistCover;

// The order depends only on the boxes. False when the visitor is, or when memory runs out.
bool dist_cover_visit_cells(const DistCover *cover);

#endif
