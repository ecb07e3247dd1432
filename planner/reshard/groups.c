#include "planner/reshard/groups.h"

DistRanks dist_groups_intern(DistGroups *groups, const int64_t *ranks, size_t count) {
  size_t bytes = count * sizeof *ranks;
  int64_t *kept = dist_map_get(&groups->by_ranks, ranks, bytes);
  if (kept)
    return (DistRanks){kept, count};
  kept = dist_pool_copy(groups->pool, ranks, count, sizeof *ranks);
  return kept && dist_map_put(groups->pool, &groups->by_ranks, ranks, bytes, kept)
             ? (DistRanks){kept, count}
             : (DistRanks){0};
}

DistRanks dist_groups_along(DistGroups *groups, const DistMesh *mesh, int64_t position,
                            const int *axes, int axis_count) {
  // The coordinates that the members share, and the place of each other axis in the list.
  struct {
    const DistMesh *mesh;
    int64_t coordinates[DIST_MAX_AXES];
  } key = {.mesh = mesh};
  size_t size = 1;
  dist_mesh_coordinates(mesh, position, key.coordinates);
  for (int i = 0; i < axis_count; i++) {
    key.coordinates[axes[i]] = ~i;
    size *= (size_t)mesh->sizes[axes[i]];
  }
  const int64_t *known = dist_map_get(&groups->by_place, &key, sizeof key);
  if (known)
    return (DistRanks){known, size};
  int64_t *members = DIST_NEW(groups->pool, int64_t, size);
  if (!members)
    return (DistRanks){0};
  dist_mesh_group(mesh, position, axes, axis_count, members);
  DistRanks group = dist_groups_intern(groups, members, size);
  return dist_map_put(groups->pool, &groups->by_place, &key, sizeof key, (void *)group.items)
             ? group
             : (DistRanks){0};
}
