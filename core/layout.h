// A layout: a mesh and one placement for each of its axes. It says which box of a tensor each rank
// holds, and which ranks' tensors combine into the value. Everything here requires a layout that
// core/check.h has accepted for the shape.
#ifndef DIST_CORE_LAYOUT_H
#define DIST_CORE_LAYOUT_H

#include "core/box.h"
#include "core/mesh.h"

typedef struct DistPlacement {
  DistPlacementKind kind;
  DistReduceKind reduce; // of a partial
  int64_t dim, order;    // of a shard
} DistPlacement;

typedef struct DistLayout {
  DistMesh mesh;
  DistPlacement placements[DIST_MAX_AXES];
} DistLayout;

// Compares only the fields that the kind uses.
bool dist_placement_equal(DistPlacement a, DistPlacement b);

// Equal meshes, whatever their axes' names, and equal placements.
bool dist_layout_equal(const DistLayout *a, const DistLayout *b);

// Equal, and with the same names for their axes: the IR would print them alike.
bool dist_layout_identical(const DistLayout *a, const DistLayout *b);

// The same meaning, spelled one way: axes of size 1 are replicated, and the cuts of a dim have
// order 0 if they go in mesh order, or else 0, 1, 2, ...
DistLayout dist_layout_canonical(const DistLayout *layout);

// The canonical layout with another placement on one axis. A shard cuts its dim last.
DistLayout dist_layout_with(const DistLayout *layout, int axis, DistPlacement placement);

// The layout with its partials reduced to replicas.
DistLayout dist_layout_reduced(const DistLayout *layout);

// The axes with this kind of placement, leaving out those of size 1.
DistAxes dist_layout_axes(const DistLayout *layout, DistPlacementKind kind);

// The axes that cut `dim`, outermost first, leaving out those of size 1. Returns their number.
int dist_layout_cuts(const DistLayout *layout, int dim, int *out_axes);

// How many ranks' tensors combine into each element; 1 without partials.
int64_t dist_layout_addends(const DistLayout *layout);

// The value is its addends combined by dist_layout_operator, over dist_layout_divisor. The
// operator is never `avg`, and the divisor is the product of the `avg` axes' sizes.
DistReduceKind dist_layout_operator(const DistLayout *layout);
int64_t dist_layout_divisor(const DistLayout *layout);

// The reduce kind of one or more partial axes; false if they mix sum and avg.
bool dist_layout_reduce_along(const DistLayout *layout, DistAxes axes, DistReduceKind *out_kind);

// The box that the rank at a mesh position holds. Position 0 holds the largest.
DistBox dist_layout_box_at(const DistLayout *layout, const DistShape *shape, int64_t position);

// False for a rank that is not on the mesh.
bool dist_layout_box(const DistLayout *layout, const DistShape *shape, int64_t rank,
                     DistBox *out_box);

// The bytes of the largest piece, counting a `?` as 1.
int64_t dist_layout_shard_bytes(const DistLayout *layout, const DistShape *shape);

#endif
