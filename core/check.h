// Validation of shapes, meshes and layouts. Each function returns NULL for valid input, or else a
// message in the pool that names the offending value and the way out.
#ifndef DIST_CORE_CHECK_H
#define DIST_CORE_CHECK_H

#include "core/layout.h"
#include "core/pool.h"

enum { DIST_MAX_PIECE_BOXES = 1 << 20 };

// The counts in `shape` and `mesh` may exceed their arrays: they are checked before any entry.
const char *dist_shape_check(DistPool *pool, const DistShape *shape);

// `rank_count` is the length of `mesh->ranks`, and is ignored if that is NULL.
const char *dist_mesh_check(DistPool *pool, const DistMesh *mesh, int64_t rank_count);

// What can be told without a tensor. Requires a valid mesh.
const char *dist_layout_check(DistPool *pool, const DistLayout *layout, int64_t placement_count);

// Whether a valid layout suits a valid shape.
const char *dist_layout_check_shape(DistPool *pool, const DistLayout *layout,
                                    const DistShape *shape);

// For a layout whose cuts, or whose tensor's sizes, have changed: the canonical layout, without the
// parts and ranges that no longer fit.
DistLayout dist_layout_fitted(const DistLayout *layout, const DistShape *shape);

const char *dist_reduce_check(DistPool *pool, DistReduceKind kind, DistElementType type);

// Distinct ranks, each within the limit. `owner` is what lists them: "mesh" or "group".
const char *dist_ranks_check(DistPool *pool, const int64_t *ranks, int64_t count,
                             const char *owner);

#endif
