// A layout: a mesh and one placement for each of its axes. It says which piece of a tensor each
// rank holds (core/piece.h), and which ranks' tensors combine into the value. Everything here
// requires a layout that core/check.h has accepted for the shape.
#ifndef DIST_CORE_LAYOUT_H
#define DIST_CORE_LAYOUT_H

#include "core/box.h"
#include "core/mesh.h"
#include "core/shard.h"

typedef struct DistPlacement {
  DistPlacementKind kind;
  DistReduceKind reduce;           // of a partial
  int64_t dim, order;              // of a shard
  const DistShardOptions *options; // borrowed; NULL but for a shard that has some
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

// Canonical, and without the options that cut this shape just as a plain shard does.
DistLayout dist_layout_simplest(const DistLayout *layout, const DistShape *shape);

// The layout, with the options of `like` wherever those cut this shape just as its own do.
DistLayout dist_layout_respell(const DistLayout *layout, const DistLayout *like,
                               const DistShape *shape);

// Whether every rank holds the same of this shape under both, however they are spelled.
bool dist_layout_equivalent(const DistLayout *a, const DistLayout *b, const DistShape *shape);

// Whether no shard has options, so that every piece is one box.
bool dist_layout_is_plain(const DistLayout *layout);

// The canonical layout with another placement on one axis. A shard cuts its dim last.
DistLayout dist_layout_with(const DistLayout *layout, int axis, DistPlacement placement);

// The layout with its partials reduced to replicas.
DistLayout dist_layout_reduced(const DistLayout *layout);

// The axes with this kind of placement. Here and above, an axis of size 1 counts only if it has
// `ranges`, which can still reorder a dim.
DistAxes dist_layout_axes(const DistLayout *layout, DistPlacementKind kind);

// The axes that cut `dim`, outermost first. Returns their number.
int dist_layout_cuts(const DistLayout *layout, int dim, int *out_axes);

// The cut that a shard's axis makes in a piece of `size`.
DistCut dist_layout_cut(const DistLayout *layout, int axis, int64_t size);

// The sizes of the axes that cut a dim, outermost first. Its pieces are numbered row-major.
typedef struct DistWays {
  int count;
  int64_t items[DIST_MAX_AXES];
} DistWays;

DistWays dist_layout_ways_of(const DistLayout *layout, int dim);
int64_t dist_ways_pieces(const DistWays *ways);
// Whether one list begins with the other, so that each piece of that lies in one of this.
bool dist_ways_nest(const DistWays *one, const DistWays *other);
// 0 for a rank that is not on the mesh.
int64_t dist_layout_piece_number(const DistLayout *layout, int dim, int64_t rank);

// Whether it cuts a `?` dim. Every piece then has a `?` there, and the box of all of it.
bool dist_layout_cuts_dynamic(const DistLayout *layout, const DistShape *shape);

// Whether `holds` for each size that the listed cuts, one after another, leave of `size`.
bool dist_layout_all_sizes(const DistLayout *layout, const int *axes, int count, int64_t size,
                           bool (*holds)(void *state, int64_t size), void *state);

// How many ranks' tensors combine into each element; 1 without partials.
int64_t dist_layout_addends(const DistLayout *layout);

// The value is its addends combined by dist_layout_operator, over dist_layout_divisor. The
// operator is never `avg`, and the divisor is the product of the `avg` axes' sizes.
DistReduceKind dist_layout_operator(const DistLayout *layout);
int64_t dist_layout_divisor(const DistLayout *layout);

// The reduce kind of one or more partial axes; false if they mix sum and avg.
bool dist_layout_reduce_along(const DistLayout *layout, DistAxes axes, DistReduceKind *out_kind);

// The shape of the buffer that the rank at a mesh position holds.
DistShape dist_layout_local_shape_at(const DistLayout *layout, const DistShape *shape,
                                     int64_t position);

// False for a rank that is not on the mesh.
bool dist_layout_local_shape(const DistLayout *layout, const DistShape *shape, int64_t rank,
                             DistShape *out_shape);

// The one box that the rank at a mesh position holds, under a plain layout.
DistBox dist_layout_box_at(const DistLayout *layout, const DistShape *shape, int64_t position);

// False for a rank that is not on the mesh.
bool dist_layout_box(const DistLayout *layout, const DistShape *shape, int64_t rank,
                     DistBox *out_box);

// The bytes of the largest piece, counting a `?` as 1.
int64_t dist_layout_shard_bytes(const DistLayout *layout, const DistShape *shape);

#endif
