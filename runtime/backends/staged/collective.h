// A named collective, written as the routes of an exchange.
#ifndef DIST_RUNTIME_BACKENDS_STAGED_COLLECTIVE_H
#define DIST_RUNTIME_BACKENDS_STAGED_COLLECTIVE_H

#include "runtime/format/code.h"

typedef struct DistrtTile {
  DistrtView view;
  int64_t extents[DISTRT_MAX_DIMS];
} DistrtTile;

typedef struct DistrtCollectiveRoutes {
  int route_count;
  DistrtRoute *routes;
  DistrtTile *tiles; // one for each route
  // The other members, in order. With relays: those on this node, and then this rank's relays.
  uint32_t *others;
  int other_count;
} DistrtCollectiveRoutes;

// Sets the routes' sizes from the transfer's, and allocates them the first time, when `lowered` is
// zeroed. Their number, peers and stages never change. Returns false when out of memory.
bool distrt_collective_lower(const DistrtTransfer *transfer, DistrtCollectiveRoutes *lowered);
void distrt_collective_routes_destroy(DistrtCollectiveRoutes *lowered);

#endif
