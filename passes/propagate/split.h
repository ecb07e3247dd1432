// A split says how one op runs on a mesh: what each mesh axis does with it. That fixes the layout
// of every port, and each rank's piece of every factor.
#ifndef DIST_PASSES_PROPAGATE_SPLIT_H
#define DIST_PASSES_PROPAGATE_SPLIT_H

#include "passes/propagate/describe/description.h"

typedef enum DistAxisMode {
  DIST_AXIS_REPEAT, // all ranks along the axis do the same work
  DIST_AXIS_CUT,    // each takes a piece of a factor
  DIST_AXIS_PASS,   // each takes terms of a partial, and gives a term
} DistAxisMode;

typedef struct DistAxisUse {
  DistAxisMode mode;
  int factor;                      // CUT
  int64_t order;                   // CUT: as in a shard
  const DistShardOptions *options; // CUT: likewise, counting in the factor's indices
  bool may_add_options;            // CUT: a plain one may still give a port a shard with options
  const DistLinearSet *set;        // PASS
  DistReduceKind kind;             // PASS
} DistAxisUse;

// Axes of size 1 always repeat.
typedef struct DistSplit {
  DistMesh mesh;
  DistAxisUse axes[DIST_MAX_AXES];
} DistSplit;

// The use of an axis that gives the port this placement, or comes nearest, if it is a shard of a
// dim with a factor. Otherwise the axis repeats.
DistAxisUse dist_axis_use_for(const DistDescription *description, int index,
                              DistPlacement placement);

// Whether each rank's piece of the first `prefix` of `size` elements starts where its piece of all
// of them does, when the axes cut both in turn. 7 of 8 over 2 ranks do; 6 of 8 do not.
bool dist_prefix_lines_up(int64_t size, int64_t prefix, const DistMesh *mesh, const int *axes,
                          int count);

// Whether the ranks together compute the op, and every port's layout is one that can be written.
bool dist_split_is_valid(const DistDescription *description, const DistSplit *split);

// Changes one axis, unless that would make the split invalid.
bool dist_split_try(const DistDescription *description, DistSplit *split, int axis,
                    DistAxisUse use);

// The port's layout, in canonical form.
DistLayout dist_split_layout(const DistDescription *description, const DistSplit *split, int port);

// The split that gives a result as much of a layout as it can from whole or sliced inputs.
DistSplit dist_split_toward(const DistDescription *description, int result_port,
                            const DistLayout *layout);

// The split that the ports' canonical layouts stand for. If there is none, `out_port` is a port
// that does not fit the others.
bool dist_split_recover(const DistDescription *description, const DistLayout *layouts,
                        DistSplit *out_split, int *out_port);

// Sets the piece of each factor that is cut, on the rank at a mesh position. False when memory runs
// out.
bool dist_split_pieces(const DistDescription *description, const DistSplit *split, int64_t position,
                       DistFactorPiece *out_pieces);

// The cuts of a factor, as those of a tensor that has just that dim.
DistLayout dist_split_factor_layout(const DistSplit *split, int factor);

#endif
