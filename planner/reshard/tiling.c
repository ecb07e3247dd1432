#include "planner/reshard/tiling.h"

#include <stdlib.h>
#include <string.h>

typedef struct DistRankPosition {
  int64_t rank, position;
} DistRankPosition;

typedef struct Cuts {
  int count, axes[DIST_MAX_AXES];
  int64_t *indices; // for each piece, row-major over the axes: its place among the non-empty ones
} Cuts;

static bool cut_dim(DistPool *pool, const DistLayout *layout, int dim, DistTiling *tiling,
                    Cuts *out_cuts) {
  const int64_t *sizes = layout->mesh.sizes;
  int64_t pieces = 1, extent = tiling->shape->dims[dim];
  out_cuts->count = dist_layout_cuts(layout, dim, out_cuts->axes);
  for (int i = 0; i < out_cuts->count; i++)
    pieces *= sizes[out_cuts->axes[i]];
  int64_t *bounds = DIST_NEW(pool, int64_t, (size_t)pieces + 1);
  out_cuts->indices = DIST_NEW(pool, int64_t, (size_t)pieces);
  if (!bounds || !out_cuts->indices)
    return false;
  for (int64_t piece = 0; piece < pieces; piece++) {
    int64_t offset = 0, size = extent == DIST_DYNAMIC ? 1 : extent, stride = pieces;
    for (int i = 0; i < out_cuts->count; i++) {
      int64_t ways = sizes[out_cuts->axes[i]];
      stride /= ways;
      dist_range_chunk(ways, piece / stride % ways, &offset, &size);
    }
    out_cuts->indices[piece] = size ? tiling->counts[dim]++ : -1;
    if (size)
      bounds[tiling->counts[dim]] = offset + size;
  }
  tiling->bounds[dim] = bounds;
  return true;
}

static int64_t block_at(const DistTiling *tiling, const Cuts *cuts, const int64_t *coordinates) {
  int64_t block = 0;
  for (int dim = 0; dim < tiling->shape->dim_count; dim++) {
    int64_t piece = 0;
    for (int i = 0; i < cuts[dim].count; i++)
      piece = piece * tiling->mesh->sizes[cuts[dim].axes[i]] + coordinates[cuts[dim].axes[i]];
    if (cuts[dim].indices[piece] < 0)
      return -1;
    block = block * tiling->counts[dim] + cuts[dim].indices[piece];
  }
  return block;
}

// Continues the row-major `index` over `axes`.
static int64_t index_along(const DistMesh *mesh, DistAxes axes, const int64_t *coordinates,
                           int64_t index) {
  for (int axis = 0; axis < mesh->axis_count; axis++)
    if (axes >> axis & 1)
      index = index * mesh->sizes[axis] + coordinates[axis];
  return index;
}

static int compare_ranks(const void *a, const void *b) {
  int64_t left = ((const DistRankPosition *)a)->rank, right = ((const DistRankPosition *)b)->rank;
  return (left > right) - (left < right);
}

static bool index_ranks(DistPool *pool, DistTiling *tiling) {
  if (!tiling->mesh->ranks)
    return true;
  tiling->positions = DIST_NEW(pool, DistRankPosition, (size_t)tiling->rank_count);
  if (!tiling->positions)
    return false;
  for (int64_t position = 0; position < tiling->rank_count; position++)
    tiling->positions[position] = (DistRankPosition){tiling->mesh->ranks[position], position};
  qsort(tiling->positions, (size_t)tiling->rank_count, sizeof *tiling->positions, compare_ranks);
  return true;
}

// Replicas are numbered by the `leading` axes first.
static bool build(DistRequest *request, const DistLayout *layout, DistAxes leading,
                  DistTiling *tiling) {
  const DistMesh *mesh = &layout->mesh;
  DistAxes partial = dist_layout_axes(layout, DIST_PARTIAL);
  DistAxes replicated = dist_layout_axes(layout, DIST_REPLICATE);
  *tiling = (DistTiling){.shape = &request->shape,
                         .mesh = mesh,
                         .block_count = 1,
                         .addends = dist_mesh_group_size(mesh, partial),
                         .replicas = dist_mesh_group_size(mesh, replicated),
                         .rank_count = dist_mesh_size(mesh)};
  Cuts cuts[DIST_MAX_DIMS] = {0};
  for (int dim = 0; dim < request->shape.dim_count; dim++) {
    if (!cut_dim(request->pool, layout, dim, tiling, &cuts[dim]))
      return false;
    tiling->block_count *= tiling->counts[dim];
  }
  tiling->holders = DIST_NEW(request->pool, int64_t, (size_t)tiling->rank_count);
  tiling->holdings = DIST_NEW(request->pool, DistHolding, (size_t)tiling->rank_count);
  if (!tiling->holders || !tiling->holdings)
    return false;
  for (int64_t position = 0; position < tiling->rank_count; position++) {
    int64_t at[DIST_MAX_AXES] = {0};
    dist_mesh_coordinates(mesh, position, at);
    DistHolding holding = {
        position, block_at(tiling, cuts, at), index_along(mesh, partial, at, 0),
        index_along(mesh, replicated & ~leading, at, index_along(mesh, leading, at, 0))};
    tiling->holdings[position] = holding;
    if (holding.block >= 0)
      tiling->holders[(holding.block * tiling->addends + holding.addend) * tiling->replicas +
                      holding.replica] = dist_mesh_rank(mesh, position);
  }
  return index_ranks(request->pool, tiling);
}

const DistTilings *dist_request_tilings(DistRequest *request) {
  if (request->tilings)
    return request->tilings;
  // Senders are shared out in replica order. With the axes that stay replicated leading on both
  // sides, no traffic crosses those axes.
  DistAxes leading = 0;
  if (dist_mesh_equal(&request->src.mesh, &request->dst.mesh))
    leading = dist_layout_axes(&request->src, DIST_REPLICATE) &
              dist_layout_axes(&request->dst, DIST_REPLICATE);
  DistTilings *tilings = DIST_NEW(request->pool, DistTilings, 1);
  if (tilings && build(request, &request->src, leading, &tilings->src) &&
      build(request, &request->dst, leading, &tilings->dst))
    request->tilings = tilings;
  return request->tilings;
}

DistHolding dist_tiling_holding(const DistTiling *tiling, int64_t rank) {
  if (rank >= 0 && rank < tiling->rank_count && dist_mesh_rank(tiling->mesh, rank) == rank)
    return tiling->holdings[rank];
  const DistRankPosition key = {.rank = rank}, *found = NULL;
  if (tiling->positions)
    found = bsearch(&key, tiling->positions, (size_t)tiling->rank_count, sizeof key, compare_ranks);
  return found ? tiling->holdings[found->position] : (DistHolding){.position = -1, .block = -1};
}

DistBox dist_tiling_box(const DistTiling *tiling, int64_t block) {
  DistBox box = dist_shape_box(tiling->shape);
  for (int dim = box.dim_count - 1; dim >= 0; dim--) {
    const int64_t *bound = &tiling->bounds[dim][block % tiling->counts[dim]];
    block /= tiling->counts[dim];
    box.offset[dim] = bound[0];
    if (box.size[dim] != DIST_DYNAMIC)
      box.size[dim] = bound[1] - bound[0];
  }
  return box;
}

int64_t dist_tiling_volume(const DistTiling *tiling, int64_t block) {
  DistBox box = dist_tiling_box(tiling, block);
  return dist_box_volume(&box);
}

const int64_t *dist_tiling_holders(const DistTiling *tiling, int64_t block, int64_t addend) {
  return &tiling->holders[(block * tiling->addends + addend) * tiling->replicas];
}

bool dist_tiling_holds(const DistTiling *tiling, int64_t rank, int64_t block, int64_t addend) {
  DistHolding holding = dist_tiling_holding(tiling, rank);
  return holding.block == block && holding.addend == addend;
}

int64_t dist_tiling_count_lacking(const DistTiling *tiling, const DistTiling *other, int64_t block,
                                  int64_t addend, int64_t replicas) {
  const int64_t *ranks = dist_tiling_holders(tiling, block, addend);
  int64_t count = 0;
  for (int64_t i = 0; i < replicas; i++)
    count += !dist_tiling_holds(other, ranks[i], block, addend);
  return count;
}

bool dist_tilings_have_same_blocks(const DistTilings *tilings) {
  const DistTiling *src = &tilings->src, *dst = &tilings->dst;
  for (int dim = 0; dim < src->shape->dim_count; dim++)
    if (src->counts[dim] != dst->counts[dim] ||
        memcmp(src->bounds[dim], dst->bounds[dim], (size_t)src->counts[dim] * sizeof(int64_t)) != 0)
      return false;
  return true;
}

bool dist_request_has_same_addends(const DistRequest *request) {
  const DistLayout *src = &request->src, *dst = &request->dst;
  int64_t addends = dist_layout_addends(src);
  return addends == dist_layout_addends(dst) &&
         dist_layout_divisor(src) == dist_layout_divisor(dst) &&
         (addends == 1 || dist_layout_operator(src) == dist_layout_operator(dst));
}
