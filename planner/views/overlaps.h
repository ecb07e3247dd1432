// Cuts what is wanted of a source into cells, each of which lies wholly inside or wholly outside
// every held and wanted box. So all of a cell's elements have the same holders and consumers.
#ifndef DIST_PLANNER_VIEWS_OVERLAPS_H
#define DIST_PLANNER_VIEWS_OVERLAPS_H

#include "planner/views/demand.h"

typedef struct DistOverlap {
  DistBox box;
  const DistPlacedBox **held, **wanted; // those that contain it, in their lists' order
  size_t held_count, wanted_count;
} DistOverlap;

typedef bool DistOverlapVisitor(void *state, const DistOverlap *cell);

// In row-major order. False when the visitor is, or when memory runs out, which the pool notes.
bool dist_visit_overlaps(DistPool *pool, const DistSourceDemand *demand, DistOverlapVisitor *visit,
                         void *state);

#endif
