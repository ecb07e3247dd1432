// Finds the layout that a port's pieces spell, so that they take the rules and share roles.
#ifndef DIST_PLANNER_LIBRARY_GRID_H
#define DIST_PLANNER_LIBRARY_GRID_H

#include "planner/library/plan.h"

// True if the pieces are dense and not empty, cut each dim as a plain shard does, and hold every
// block equally often. The mesh's ranks are in the pool.
bool dist_port_grid(DistPool *pool, const DistplanPort *port, const DistShape *shape,
                    DistLayout *out_layout);

#endif
