#include "planner/reshard/estimate.h"

double dist_shard_bytes(double bytes, const DistLayout *layout) {
  return bytes / (double)dist_mesh_group_size(&layout->mesh, dist_layout_axes(layout, DIST_SHARD));
}

static double bytes_between_meshes(double bytes, const DistLayout *from, const DistLayout *to) {
  bool is_whole = !dist_layout_axes(from, DIST_SHARD) && !dist_layout_axes(from, DIST_PARTIAL);
  if (is_whole && dist_mesh_covers(&from->mesh, &to->mesh))
    return 0;
  return dist_shard_bytes(bytes, to) * (double)dist_layout_addends(from);
}

// The axes whose cuts stay as they are: those of each dim up to the first difference.
static DistAxes kept_cuts(const DistLayout *from, const DistLayout *to) {
  DistAxes kept = 0;
  for (int axis = 0; axis < from->mesh.axis_count; axis++) {
    if (from->placements[axis].kind != DIST_SHARD)
      continue;
    int dim = (int)from->placements[axis].dim, before[DIST_MAX_AXES], after[DIST_MAX_AXES];
    int count = dist_layout_cuts(from, dim, before), new_count = dist_layout_cuts(to, dim, after);
    for (int i = 0; i < count && i < new_count && before[i] == after[i]; i++) {
      if (!dist_shard_options_equal(from->placements[before[i]].options,
                                    to->placements[after[i]].options))
        break;
      kept |= 1U << before[i];
    }
  }
  return kept;
}

// Slices come first, then reductions, then gathers, as in a good plan.
double dist_estimate_bytes(double bytes, const DistLayout *from, const DistLayout *to) {
  if (!dist_mesh_equal(&from->mesh, &to->mesh))
    return bytes_between_meshes(bytes, from, to);
  const DistMesh *mesh = &from->mesh;
  DistAxes shards = dist_layout_axes(from, DIST_SHARD),
           new_shards = dist_layout_axes(to, DIST_SHARD);
  DistAxes partials = dist_layout_axes(from, DIST_PARTIAL);
  DistAxes new_partials = dist_layout_axes(to, DIST_PARTIAL);
  DistAxes reduced =
      dist_layout_operator(from) == dist_layout_operator(to) ? partials & ~new_partials : partials;
  DistAxes moved = shards & ~kept_cuts(from, to) & ~new_partials;
  if (!reduced && !moved)
    return 0;

  DistAxes sliced = new_shards & ~shards & ~partials;
  double held = bytes / (double)dist_mesh_group_size(mesh, shards | sliced);
  double cost = held * (1 - 1 / (double)dist_mesh_group_size(mesh, reduced));
  held /= (double)dist_mesh_group_size(mesh, reduced);
  // A rank already has the part of its new piece that it shares with its old one.
  double shared = held / (double)dist_mesh_group_size(mesh, moved & new_shards);
  double needed = bytes / (double)dist_mesh_group_size(mesh, new_shards | (shards & new_partials));
  return cost + needed - shared;
}

double dist_estimate_cost(double bytes, const DistLayout *from, const DistLayout *to) {
  double share = dist_estimate_bytes(1, from, to);
  return share > 0 ? share * bytes + 1 : 0;
}
