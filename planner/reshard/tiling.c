#include "planner/reshard/tiling.h"

#include "core/piece.h"
#include "core/text.h"

#include <stdlib.h>
#include <string.h>

typedef struct DistRankPosition {
  int64_t rank, position;
} DistRankPosition;

enum { MOST_HOLDINGS = 1 << 24 };

// A block along one dim, and its holder's turn among all that share it.
typedef struct Share {
  int64_t index, turn;
} Share;

// One dim. Its pieces are row-major over the axes that cut it.
typedef struct Cuts {
  int count, axes[DIST_MAX_AXES];
  int64_t piece_count;
  DistRuns *runs;   // by piece
  Share *shares;    // by piece, and then index
  int64_t *starts;  // where each piece's shares start
  int64_t *sharers; // by index
} Cuts;

static int compare_numbers(const void *a, const void *b) {
  int64_t left = *(const int64_t *)a, right = *(const int64_t *)b;
  return (left > right) - (left < right);
}

static bool list_runs(DistPool *pool, const DistLayout *layout, int dim, int64_t size, Cuts *cuts) {
  const int64_t *sizes = layout->mesh.sizes;
  cuts->count = dist_layout_cuts(layout, dim, cuts->axes);
  cuts->piece_count = 1;
  for (int i = 0; i < cuts->count; i++)
    cuts->piece_count *= sizes[cuts->axes[i]];
  cuts->runs = DIST_NEW(pool, DistRuns, (size_t)cuts->piece_count);
  int64_t run_count = 0;
  for (int64_t piece = 0; cuts->runs && piece < cuts->piece_count; piece++) {
    int64_t at[DIST_MAX_AXES] = {0}, rest = piece;
    for (int i = cuts->count; i-- > 0; rest /= sizes[cuts->axes[i]])
      at[cuts->axes[i]] = rest % sizes[cuts->axes[i]];
    if (!dist_layout_runs(pool, layout, dim, size, at, &cuts->runs[piece]))
      return false;
    run_count += (int64_t)cuts->runs[piece].count;
    if (run_count > MOST_HOLDINGS)
      return false;
  }
  return cuts->runs != NULL;
}

// Runs cover the dim, so each one that does not start at 0 starts within another or at its end.
static bool find_bounds(DistPool *pool, DistPool *scratch, const Cuts *cuts, int dim,
                        DistTiling *tiling) {
  DIST_VECTOR(int64_t) all = {0};
  bool ascend = DIST_PUSH(scratch, &all, 0);
  for (const DistRuns *runs = cuts->runs; runs < cuts->runs + cuts->piece_count; runs++) {
    for (size_t i = 0; i < 2 * runs->count && !scratch->exhausted; i++) {
      int64_t bound = runs->items[i / 2].offset + (i % 2 ? runs->items[i / 2].size : 0);
      ascend &= bound >= all.items[all.count - 1];
      if (bound != all.items[all.count - 1])
        (void)DIST_PUSH(scratch, &all, bound);
    }
  }
  if (scratch->exhausted)
    return false;
  if (!ascend)
    qsort(all.items, all.count, sizeof *all.items, compare_numbers);
  for (size_t i = 1; i < all.count; i++)
    if (all.items[i] != all.items[tiling->counts[dim]])
      all.items[++tiling->counts[dim]] = all.items[i];
  tiling->bounds[dim] =
      dist_pool_copy(pool, all.items, (size_t)tiling->counts[dim] + 1, sizeof *all.items);
  return tiling->bounds[dim] != NULL;
}

static bool share_out(DistPool *pool, const DistTiling *tiling, int dim, Cuts *cuts) {
  const int64_t *bounds = tiling->bounds[dim];
  size_t count = (size_t)tiling->counts[dim];
  DIST_VECTOR(Share) shares = {0};
  cuts->starts = DIST_NEW(pool, int64_t, (size_t)cuts->piece_count + 1);
  cuts->sharers = DIST_NEW(pool, int64_t, count);
  for (int64_t piece = 0; !pool->exhausted && piece < cuts->piece_count; piece++) {
    DistRuns runs = cuts->runs[piece];
    for (const DistRun *run = runs.items; run < runs.items + runs.count; run++) {
      const int64_t *bound = bsearch(&run->offset, bounds, count, sizeof *bounds, compare_numbers);
      for (; *bound < run->offset + run->size; bound++)
        if (shares.count == MOST_HOLDINGS ||
            !DIST_PUSH(pool, &shares, (Share){bound - bounds, cuts->sharers[bound - bounds]++}))
          return false;
    }
    int64_t start = cuts->starts[piece];
    cuts->starts[piece + 1] = (int64_t)shares.count;
    if (!runs.ascend && shares.items)
      qsort(shares.items + start, shares.count - (size_t)start, sizeof(Share), compare_numbers);
  }
  cuts->shares = shares.items;
  return !pool->exhausted;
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

static bool make_room(DistPool *pool, const Cuts *cuts, int64_t copies, DistTiling *tiling) {
  size_t count = (size_t)tiling->holding_count;
  tiling->holders = DIST_NEW(pool, int64_t, count);
  tiling->holdings = DIST_NEW(pool, DistHolding, count);
  tiling->holder_starts = DIST_NEW(pool, int64_t, (size_t)tiling->block_count + 1);
  tiling->holding_starts = DIST_NEW(pool, int64_t, (size_t)tiling->rank_count + 1);
  if (pool->exhausted)
    return false;
  tiling->replicas = copies;
  for (int64_t block = 0; block < tiling->block_count; block++) {
    int64_t replicas = copies, rest = block;
    for (int dim = tiling->shape->dim_count; dim-- > 0; rest /= tiling->counts[dim])
      replicas *= cuts[dim].sharers[rest % tiling->counts[dim]];
    tiling->holder_starts[block + 1] = tiling->holder_starts[block] + tiling->addends * replicas;
    tiling->replicas = replicas > tiling->replicas ? replicas : tiling->replicas;
  }
  tiling->is_regular =
      tiling->holding_count == (DistWide)tiling->block_count * tiling->addends * tiling->replicas;
  return true;
}

// Adds each block of the position's from `dim` on. `holding` has its block and replica so far.
static void add_holdings(DistTiling *tiling, const Cuts *cuts, const int64_t *coordinates, int dim,
                         DistHolding holding) {
  if (dim == tiling->shape->dim_count) {
    int64_t place = holding.addend * dist_tiling_replicas(tiling, holding.block) + holding.replica;
    tiling->holders[tiling->holder_starts[holding.block] + place] =
        dist_mesh_rank(tiling->mesh, holding.position);
    tiling->holdings[tiling->holding_starts[holding.position + 1]++] = holding;
    return;
  }
  const Cuts *cut = &cuts[dim];
  int64_t piece = 0;
  for (int i = 0; i < cut->count; i++)
    piece = piece * tiling->mesh->sizes[cut->axes[i]] + coordinates[cut->axes[i]];
  for (int64_t i = cut->starts[piece]; i < cut->starts[piece + 1]; i++) {
    Share share = cut->shares[i];
    add_holdings(tiling, cuts, coordinates, dim + 1,
                 (DistHolding){holding.position, holding.block * tiling->counts[dim] + share.index,
                               holding.addend,
                               holding.replica * cut->sharers[share.index] + share.turn});
  }
}

// Replicas are numbered by the `leading` axes first. False at the limit on holders too.
static bool build(DistRequest *request, DistPool *scratch, const DistLayout *layout,
                  DistAxes leading, DistTiling *tiling) {
  const DistMesh *mesh = &layout->mesh;
  DistAxes partial = dist_layout_axes(layout, DIST_PARTIAL);
  DistAxes replicated = dist_layout_axes(layout, DIST_REPLICATE);
  *tiling = (DistTiling){.shape = &request->shape,
                         .mesh = mesh,
                         .block_count = 1,
                         .addends = dist_mesh_group_size(mesh, partial),
                         .rank_count = dist_mesh_size(mesh),
                         .holding_count = dist_mesh_group_size(mesh, partial | replicated)};
  Cuts *cuts = DIST_NEW(scratch, Cuts, DIST_MAX_DIMS);
  if (!cuts)
    return false;
  for (int dim = 0; dim < request->shape.dim_count; dim++) {
    int64_t size = request->shape.dims[dim];
    if (!list_runs(scratch, layout, dim, size == DIST_DYNAMIC ? 1 : size, &cuts[dim]) ||
        !find_bounds(request->pool, scratch, &cuts[dim], dim, tiling) ||
        !share_out(scratch, tiling, dim, &cuts[dim]))
      return false;
    tiling->block_count *= tiling->counts[dim];
    tiling->holding_count *= cuts[dim].starts[cuts[dim].piece_count];
    if (tiling->holding_count > MOST_HOLDINGS)
      return false;
  }
  if (!make_room(request->pool, cuts, dist_mesh_group_size(mesh, replicated), tiling))
    return false;
  for (int64_t position = 0; position < tiling->rank_count; position++) {
    int64_t at[DIST_MAX_AXES] = {0}, *starts = &tiling->holding_starts[position];
    dist_mesh_coordinates(mesh, position, at);
    starts[1] = starts[0];
    add_holdings(tiling, cuts, at, 0,
                 (DistHolding){position, 0, index_along(mesh, partial, at, 0),
                               index_along(mesh, replicated & ~leading, at,
                                           index_along(mesh, leading, at, 0))});
    tiling->is_regular &= starts[1] - starts[0] <= 1;
  }
  return index_ranks(request->pool, tiling);
}

static bool tile(DistRequest *request, const DistLayout *layout, DistAxes leading,
                 DistTiling *out_tiling) {
  DistPool scratch = {0}, *pool = request->pool;
  bool built = build(request, &scratch, layout, leading, out_tiling);
  pool->exhausted |= scratch.exhausted;
  dist_pool_release(&scratch);
  if (built || pool->exhausted)
    return built;
  return dist_request_fail(request,
                           "under %s, the ranks together hold over %d boxes of %s, which is the "
                           "limit; use fewer parts or ranges, or fewer ranks",
                           dist_placements_brief(pool, layout), MOST_HOLDINGS,
                           dist_shape_text(pool, &request->shape));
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
  if (tilings && tile(request, &request->src, leading, &tilings->src) &&
      tile(request, &request->dst, leading, &tilings->dst))
    request->tilings = tilings;
  return request->tilings;
}

int64_t dist_tiling_position(const DistTiling *tiling, int64_t rank) {
  if (rank >= 0 && rank < tiling->rank_count && dist_mesh_rank(tiling->mesh, rank) == rank)
    return rank;
  const DistRankPosition key = {.rank = rank}, *found = NULL;
  if (tiling->positions)
    found = bsearch(&key, tiling->positions, (size_t)tiling->rank_count, sizeof key, compare_ranks);
  return found ? found->position : -1;
}

DistHoldings dist_tiling_holdings_at(const DistTiling *tiling, int64_t position) {
  if (position < 0)
    return (DistHoldings){tiling->holdings, 0};
  const int64_t *starts = &tiling->holding_starts[position];
  return (DistHoldings){tiling->holdings + starts[0], starts[1] - starts[0]};
}

DistHoldings dist_holdings_from(DistHoldings holdings, int64_t block) {
  int64_t low = 0, high = holdings.count;
  while (low < high) {
    int64_t middle = (low + high) / 2;
    if (holdings.items[middle].block < block)
      low = middle + 1;
    else
      high = middle;
  }
  return (DistHoldings){holdings.items + low, holdings.count - low};
}

DistHolding dist_tiling_holding(const DistTiling *tiling, int64_t rank) {
  int64_t position = dist_tiling_position(tiling, rank);
  DistHoldings all = dist_tiling_holdings_at(tiling, position);
  return all.count ? *all.items : (DistHolding){.position = position, .block = -1};
}

DistHolding dist_tiling_holding_of(const DistTiling *tiling, int64_t rank, int64_t block) {
  int64_t position = dist_tiling_position(tiling, rank);
  DistHoldings rest = dist_holdings_from(dist_tiling_holdings_at(tiling, position), block);
  return rest.count && rest.items->block == block
             ? *rest.items
             : (DistHolding){.position = position, .block = -1};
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

int64_t dist_tiling_replicas(const DistTiling *tiling, int64_t block) {
  if (tiling->is_regular)
    return tiling->replicas;
  return (tiling->holder_starts[block + 1] - tiling->holder_starts[block]) / tiling->addends;
}

const int64_t *dist_tiling_holders(const DistTiling *tiling, int64_t block, int64_t addend) {
  return &tiling->holders[tiling->holder_starts[block] +
                          addend * dist_tiling_replicas(tiling, block)];
}

bool dist_tiling_holds(const DistTiling *tiling, int64_t rank, int64_t block, int64_t addend) {
  DistHolding holding = dist_tiling_holding_of(tiling, rank, block);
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
  return src->is_regular && dst->is_regular;
}

bool dist_request_has_same_addends(const DistRequest *request) {
  const DistLayout *src = &request->src, *dst = &request->dst;
  int64_t addends = dist_layout_addends(src);
  return addends == dist_layout_addends(dst) &&
         dist_layout_divisor(src) == dist_layout_divisor(dst) &&
         (addends == 1 || dist_layout_operator(src) == dist_layout_operator(dst));
}
