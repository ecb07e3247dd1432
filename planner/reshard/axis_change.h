// A request seen axis by axis, which is how the one-axis rules and nd_mesh see it.
//
// That takes both layouts on one mesh. Where the meshes differ, one layout is restated on the
// other's mesh if that keeps its meaning: [8] shard(0) on [2, 4], say, for rows that divide by 8.
#ifndef DIST_PLANNER_RESHARD_AXIS_CHANGE_H
#define DIST_PLANNER_RESHARD_AXIS_CHANGE_H

#include "planner/reshard/request.h"

typedef struct DistAxisChange {
  bool on_one_mesh;    // nothing else is set without it
  DistLayout src, dst; // the simplest spellings
  DistAxes axes;       // whose placement changes, by more than its order
  // The changing axes make the last cuts of their dims, and the cuts before those stay as they
  // are. So a group along `axes` shares one piece, and the change stays within it.
  bool is_within_groups;
  bool has_equal_pieces; // those last cuts are plain, and leave no remainder
} DistAxisChange;

// NULL when out of memory.
const DistAxisChange *dist_request_axis_change(DistRequest *request);

// Whether the change stays within groups, and each of its one or more axes goes `from` one kind
// of placement `to` the other.
bool dist_change_is(DistRequest *request, DistPlacementKind from, DistPlacementKind to);

// Whether one named collective can make such a change: it also has equal pieces, one reduce kind,
// and members that come in the same order on both sides. A reduce_scatter along a long axis may
// pad.
bool dist_change_is_collective(DistRequest *request, DistPlacementKind from, DistPlacementKind to);
bool dist_change_is_one_axis_collective(DistRequest *request);

// The changing axes in the order of a group's members: by the dims that they cut in `layout`, and
// then in mesh order. Returns their number.
int dist_change_member_axes(const DistAxisChange *change, const DistLayout *layout, int *out_axes);

#endif
