// The groups of steps. Equal ones are one list, so that a rank's plan neither copies nor compares
// its fellow members. A list lives as long as the table's pool, and is empty if that has run out.
#ifndef DIST_PLANNER_RESHARD_GROUPS_H
#define DIST_PLANNER_RESHARD_GROUPS_H

#include "core/map.h"
#include "core/mesh.h"
#include "core/route.h"

// Zero-initialise it and set `pool`.
typedef struct DistGroups {
  DistPool *pool;
  DistMap by_ranks, by_place;
} DistGroups;

DistRanks dist_groups_intern(DistGroups *groups, const int64_t *ranks, size_t count);

// The group that dist_mesh_group gives. The mesh must live as long as the table.
DistRanks dist_groups_along(DistGroups *groups, const DistMesh *mesh, int64_t position,
                            const int *axes, int axis_count);

#endif
