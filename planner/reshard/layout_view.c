// What include/dist/rule.h lets a user's rule read of a layout.
#include "core/layout.h"
#include "include/dist/rule.h"

int dist_layout_axis_count(const DistLayout *layout) {
  return layout->mesh.axis_count;
}

int64_t dist_layout_axis_size(const DistLayout *layout, int axis) {
  return layout->mesh.sizes[axis];
}

const char *dist_layout_axis_name(const DistLayout *layout, int axis) {
  return layout->mesh.names[axis] ? layout->mesh.names[axis] : "";
}

int64_t dist_layout_rank_count(const DistLayout *layout) {
  return dist_mesh_size(&layout->mesh);
}

int64_t dist_layout_rank(const DistLayout *layout, int64_t position) {
  return dist_mesh_rank(&layout->mesh, position);
}

DistPlacementKind dist_layout_placement(const DistLayout *layout, int axis) {
  return layout->placements[axis].kind;
}

int dist_layout_shard_dim(const DistLayout *layout, int axis) {
  return layout->placements[axis].kind == DIST_SHARD ? (int)layout->placements[axis].dim : -1;
}

bool dist_layout_has_options(const DistLayout *layout, int axis) {
  return layout->placements[axis].options != NULL;
}

DistReduceKind dist_layout_reduce_kind(const DistLayout *layout, int axis) {
  return layout->placements[axis].reduce;
}
