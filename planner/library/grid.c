#include "planner/library/grid.h"

#include "planner/reshard/wide.h"

#include <stdlib.h>

typedef struct Grid {
  const DistShape *shape;
  int64_t chunks[DIST_MAX_DIMS], counts[DIST_MAX_DIMS];
  int64_t blocks;
} Grid;

typedef struct Holder {
  int64_t rank, block;
} Holder;

static bool measure_grid(const DistplanPort *port, Grid *grid) {
  for (int dim = 0; dim < grid->shape->dim_count; dim++) {
    int64_t extent = grid->shape->dims[dim], chunk = 0;
    for (size_t at = 0; at < port->pieces.count; at++)
      chunk = dist_most(chunk, port->pieces.items[at].size[dim]);
    if (chunk == 0)
      return false;
    int64_t count = (extent - 1) / chunk + 1;
    if ((extent - 1) / count + 1 != chunk || count > (int64_t)port->pieces.count / grid->blocks)
      return false;
    grid->chunks[dim] = chunk;
    grid->counts[dim] = count;
    grid->blocks *= count;
  }
  return (int64_t)port->pieces.count % grid->blocks == 0;
}

// -1 for a piece that is none of the blocks.
static int64_t block_of(const Grid *grid, const DistRankPiece *piece) {
  int64_t block = 0;
  for (int dim = 0; dim < grid->shape->dim_count; dim++) {
    int64_t chunk = grid->chunks[dim], offset = piece->offset[dim];
    if (offset % chunk != 0 || piece->size[dim] == 0 ||
        piece->size[dim] != dist_least(chunk, grid->shape->dims[dim] - offset))
      return -1;
    block = block * grid->counts[dim] + offset / chunk;
  }
  return piece->strides ? -1 : block;
}

static int compare_holders(const void *left, const void *right) {
  const Holder *one = left, *other = right;
  return (one->rank > other->rank) - (one->rank < other->rank);
}

static bool add_axis(DistLayout *layout, int64_t size, DistPlacement placement) {
  if (layout->mesh.axis_count == DIST_MAX_AXES)
    return false;
  layout->mesh.sizes[layout->mesh.axis_count] = size;
  layout->placements[layout->mesh.axis_count++] = placement;
  return true;
}

static bool add_axes(const Grid *grid, int64_t replicas, bool replicas_last, DistLayout *layout) {
  DistPlacement replicate = {.kind = DIST_REPLICATE};
  bool ok =
      replicas_last || (replicas == 1 && grid->blocks > 1) || add_axis(layout, replicas, replicate);
  for (int dim = 0; ok && dim < grid->shape->dim_count; dim++)
    ok = grid->counts[dim] == 1 ||
         add_axis(layout, grid->counts[dim], (DistPlacement){DIST_SHARD, .dim = dim});
  return ok && (!replicas_last || add_axis(layout, replicas, replicate));
}

bool dist_port_grid(DistPool *pool, const DistplanPort *port, const DistShape *shape,
                    DistLayout *out_layout) {
  Grid grid = {shape, .blocks = 1};
  if (!measure_grid(port, &grid))
    return false;
  size_t count = port->pieces.count;
  Holder *holders = DIST_NEW(pool, Holder, count);
  int64_t *ranks = DIST_NEW(pool, int64_t, count);
  int64_t *seen = DIST_NEW(pool, int64_t, (size_t)grid.blocks);
  if (pool->exhausted)
    return false;
  for (size_t at = 0; at < count; at++)
    holders[at] = (Holder){port->pieces.items[at].rank, block_of(&grid, &port->pieces.items[at])};
  qsort(holders, count, sizeof *holders, compare_holders);
  // The order of the axes that leaves the ranks in theirs, if either does.
  bool replicas_last = count > 1 && holders[0].block == holders[1].block, is_in_order = true;
  int64_t replicas = (int64_t)count / grid.blocks;
  for (const Holder *holder = holders; holder < holders + count; holder++) {
    if (holder->block < 0 || seen[holder->block] == replicas)
      return false;
    int64_t replica = seen[holder->block]++;
    int64_t position =
        replicas_last ? holder->block * replicas + replica : replica * grid.blocks + holder->block;
    ranks[position] = holder->rank;
    is_in_order = is_in_order && position == holder->rank;
  }
  *out_layout = (DistLayout){.mesh.ranks = is_in_order ? NULL : ranks};
  return add_axes(&grid, replicas, replicas_last, out_layout);
}
