#include "planner/reshard/cells.h"

#include <stdlib.h>

// Divisible by every number up to 16, so that equal shares print as small fractions.
enum { DYNAMIC_UNIT = 720720 };

typedef struct GridIndex {
  int64_t at[DIST_MAX_DIMS];
} GridIndex;

static GridIndex grid_index(const DistTiling *tiling, int64_t block) {
  GridIndex index = {0};
  for (int dim = tiling->shape->dim_count - 1; dim >= 0; dim--) {
    index.at[dim] = block % tiling->counts[dim];
    block /= tiling->counts[dim];
  }
  return index;
}

// The index along `dim` of the block that holds `offset`.
static int64_t index_of(const DistTiling *tiling, int dim, int64_t offset) {
  int64_t low = 0, high = tiling->counts[dim] - 1;
  while (low < high) {
    int64_t middle = (low + high + 1) / 2;
    if (tiling->bounds[dim][middle] <= offset)
      low = middle;
    else
      high = middle - 1;
  }
  return low;
}

// The first resident of a source block whose destination block is not below `dst_block`.
static int64_t first_resident(const DistCells *cells, int64_t src_block, int64_t dst_block) {
  int64_t low = cells->resident_starts[src_block], high = cells->resident_starts[src_block + 1];
  while (low < high) {
    int64_t middle = (low + high) / 2;
    if (cells->residents[middle].wants.block < dst_block)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

// Takes one more dim into account. `leading` is the cell's volume in the dims before it.
static void extend_place(DistCellPlace *place, const DistTiling *tiling, int dim, int64_t index,
                         int64_t offset, int64_t leading) {
  const int64_t *bound = &tiling->bounds[dim][index];
  place->block = place->block * tiling->counts[dim] + index;
  place->start = place->start * (bound[1] - bound[0]) + leading * (offset - bound[0]);
  place->block_volume *= bound[1] - bound[0];
}

// False if the blocks do not overlap.
static bool overlap(const DistCells *cells, const GridIndex *src, const GridIndex *dst,
                    DistCell *out_cell) {
  const DistShape *shape = cells->src->shape;
  out_cell->box.dim_count = shape->dim_count;
  out_cell->volume = cells->unit;
  out_cell->src = out_cell->dst = (DistCellPlace){.block_volume = cells->unit};
  for (int dim = 0; dim < shape->dim_count; dim++) {
    const int64_t *a = &cells->src->bounds[dim][src->at[dim]];
    const int64_t *b = &cells->dst->bounds[dim][dst->at[dim]];
    int64_t offset = a[0] > b[0] ? a[0] : b[0], size = dist_least(a[1], b[1]) - offset;
    if (size <= 0)
      return false;
    out_cell->box.offset[dim] = offset;
    out_cell->box.size[dim] = shape->dims[dim] == DIST_DYNAMIC ? DIST_DYNAMIC : size;
    extend_place(&out_cell->src, cells->src, dim, src->at[dim], offset, out_cell->volume);
    extend_place(&out_cell->dst, cells->dst, dim, dst->at[dim], offset, out_cell->volume);
    out_cell->volume *= size;
  }
  out_cell->src.replicas = dist_tiling_replicas(cells->src, out_cell->src.block);
  out_cell->dst.replicas = dist_tiling_replicas(cells->dst, out_cell->dst.block);
  return true;
}

static bool overlap_blocks(const DistCells *cells, int64_t src_block, int64_t dst_block,
                           DistCell *out_cell) {
  GridIndex src = grid_index(cells->src, src_block), dst = grid_index(cells->dst, dst_block);
  return overlap(cells, &src, &dst, out_cell);
}

static void find_residents(const DistCells *cells, DistCell *cell) {
  int64_t first = first_resident(cells, cell->src.block, cell->dst.block);
  int64_t end = first_resident(cells, cell->src.block, cell->dst.block + 1);
  cell->residents = (DistResidents){cells->residents + first, end - first};
}

typedef struct Visit {
  DistCellVisitor *visit;
  void *context;
  int64_t src_begin, src_end; // other source blocks are passed over
} Visit;

// The corners of the blocks of `other` that a block of `own` overlaps.
static void find_overlapped(const DistTiling *own, const GridIndex *block, const DistTiling *other,
                            GridIndex *out_first, GridIndex *out_last) {
  for (int dim = 0; dim < own->shape->dim_count; dim++) {
    out_first->at[dim] = index_of(other, dim, own->bounds[dim][block->at[dim]]);
    out_last->at[dim] = index_of(other, dim, own->bounds[dim][block->at[dim] + 1] - 1);
  }
}

static bool visit_block(const DistCells *cells, bool is_src, int64_t block, Visit visit) {
  const DistTiling *own = is_src ? cells->src : cells->dst,
                   *other = is_src ? cells->dst : cells->src;
  int dim_count = own->shape->dim_count;
  GridIndex fixed = grid_index(own, block), first = {0}, last = {0};
  find_overlapped(own, &fixed, other, &first, &last);
  DistCell cell = {0};
  for (GridIndex moving = first;;) {
    overlap(cells, is_src ? &fixed : &moving, is_src ? &moving : &fixed, &cell);
    if (cell.src.block >= visit.src_end)
      return true;
    if (cell.src.block >= visit.src_begin) {
      find_residents(cells, &cell);
      if (!visit.visit(visit.context, &cell))
        return false;
    }
    int dim = dim_count - 1;
    for (; dim >= 0 && moving.at[dim] == last.at[dim]; dim--)
      moving.at[dim] = first.at[dim];
    if (dim < 0)
      return true;
    moving.at[dim]++;
  }
}

bool dist_cells_visit_all(const DistCells *cells, DistCellVisitor *visit, void *context) {
  for (int64_t block = 0; block < cells->src->block_count; block++)
    if (!visit_block(cells, true, block, (Visit){visit, context, 0, INT64_MAX}))
      return false;
  return true;
}

// The cells of either block, which may be -1 for none.
static bool visit_two_blocks(const DistCells *cells, int64_t src_block, int64_t dst_block,
                             DistCellVisitor *visit, void *context) {
  Visit before = {visit, context, 0, src_block}, all = {visit, context, 0, INT64_MAX};
  Visit after = {visit, context, src_block + 1, INT64_MAX};
  return (dst_block < 0 || visit_block(cells, false, dst_block, before)) &&
         (src_block < 0 || visit_block(cells, true, src_block, all)) &&
         (dst_block < 0 || visit_block(cells, false, dst_block, after));
}

typedef struct BlockPair {
  int64_t src, dst;
} BlockPair;

typedef struct Collection {
  DistPool *pool;
  DIST_VECTOR(BlockPair) pairs;
} Collection;

static bool collect(void *context, const DistCell *cell) {
  Collection *collection = context;
  return DIST_PUSH(collection->pool, &collection->pairs,
                   (BlockPair){cell->src.block, cell->dst.block});
}

static int compare_pairs(const void *left, const void *right) {
  const BlockPair *a = left, *b = right;
  int64_t difference = a->src != b->src ? a->src - b->src : a->dst - b->dst;
  return (difference > 0) - (difference < 0);
}

bool dist_cells_visit_rank(const DistCells *cells, DistPool *pool, int64_t rank,
                           DistCellVisitor *visit, void *context) {
  DistHoldings has = dist_tiling_holdings_at(cells->src, dist_tiling_position(cells->src, rank));
  DistHoldings wants = dist_tiling_holdings_at(cells->dst, dist_tiling_position(cells->dst, rank));
  if (has.count <= 1 && wants.count <= 1)
    return visit_two_blocks(cells, has.count ? has.items->block : -1,
                            wants.count ? wants.items->block : -1, visit, context);
  Collection found = {.pool = pool};
  for (int64_t i = 0; i < has.count + wants.count; i++) {
    const DistHolding *holding = i < has.count ? &has.items[i] : &wants.items[i - has.count];
    if (!visit_block(cells, i < has.count, holding->block, (Visit){collect, &found, 0, INT64_MAX}))
      return false;
  }
  BlockPair *pairs = found.pairs.items;
  if (!pairs)
    return true;
  qsort(pairs, found.pairs.count, sizeof *pairs, compare_pairs);
  DistCell cell = {0};
  for (size_t i = 0; i < found.pairs.count; i++) {
    if (i > 0 && compare_pairs(&pairs[i - 1], &pairs[i]) == 0)
      continue;
    overlap_blocks(cells, pairs[i].src, pairs[i].dst, &cell);
    find_residents(cells, &cell);
    if (!visit(context, &cell))
      return false;
  }
  return true;
}

bool dist_cells_visit_with_residents(const DistCells *cells, DistCellVisitor *visit,
                                     void *context) {
  DistCell cell = {0};
  for (int64_t i = 0; i < cells->resident_starts[cells->src->block_count];
       i += cell.residents.count) {
    overlap_blocks(cells, cells->residents[i].has.block, cells->residents[i].wants.block, &cell);
    find_residents(cells, &cell);
    if (!visit(context, &cell))
      return false;
  }
  return true;
}

static int compare_residents(const void *left, const void *right) {
  const DistResident *a = left, *b = right;
  int64_t difference = a->has.block != b->has.block         ? a->has.block - b->has.block
                       : a->wants.block != b->wants.block   ? a->wants.block - b->wants.block
                       : a->wants.addend != b->wants.addend ? a->wants.addend - b->wants.addend
                                                            : a->wants.replica - b->wants.replica;
  return (difference > 0) - (difference < 0);
}

static int64_t block_at(const DistTiling *tiling, const GridIndex *index) {
  int64_t block = 0;
  for (int dim = 0; dim < tiling->shape->dim_count; dim++)
    block = block * tiling->counts[dim] + index->at[dim];
  return block;
}

bool dist_cells_visit_among(const DistCells *cells, int64_t src_block, const int64_t *dst_blocks,
                            size_t count, DistCellVisitor *visit, void *context) {
  GridIndex held = grid_index(cells->src, src_block), first = {0}, last = {0};
  find_overlapped(cells->src, &held, cells->dst, &first, &last);
  int64_t first_block = block_at(cells->dst, &first), last_block = block_at(cells->dst, &last);
  size_t at = 0;
  for (size_t end = count; at < end;) {
    size_t middle = (at + end) / 2;
    if (dst_blocks[middle] < first_block)
      at = middle + 1;
    else
      end = middle;
  }
  DistCell cell = {0};
  for (; at < count && dst_blocks[at] <= last_block; at++)
    if (overlap_blocks(cells, src_block, dst_blocks[at], &cell) && !visit(context, &cell))
      return false;
  return true;
}

typedef DIST_VECTOR(DistResident) ResidentList;

static void add_residents(DistPool *pool, DistCells *cells, DistHolding has, ResidentList *list) {
  int64_t rank = dist_mesh_rank(cells->src->mesh, has.position);
  GridIndex held = grid_index(cells->src, has.block), first = {0}, last = {0};
  find_overlapped(cells->src, &held, cells->dst, &first, &last);
  DistHoldings wants = dist_holdings_from(
      dist_tiling_holdings_at(cells->dst, dist_tiling_position(cells->dst, rank)),
      block_at(cells->dst, &first));
  int64_t last_block = block_at(cells->dst, &last);
  DistCell cell;
  for (int64_t i = 0; i < wants.count && wants.items[i].block <= last_block; i++)
    if (overlap_blocks(cells, has.block, wants.items[i].block, &cell) &&
        DIST_PUSH(pool, list, (DistResident){rank, has, wants.items[i]}))
      cells->resident_starts[has.block + 1]++;
}

static bool list_residents(DistPool *pool, DistCells *cells) {
  size_t room = (size_t)dist_least(cells->src->rank_count, cells->dst->rank_count);
  ResidentList list = {DIST_NEW(pool, DistResident, room), 0, room};
  cells->resident_starts = DIST_NEW(pool, int64_t, (size_t)cells->src->block_count + 1);
  for (int64_t i = 0; !pool->exhausted && i < cells->src->holding_count; i++)
    add_residents(pool, cells, cells->src->holdings[i], &list);
  if (pool->exhausted)
    return false;
  cells->residents = list.items;
  qsort(list.items, list.count, sizeof *list.items, compare_residents);
  for (int64_t block = 0; block < cells->src->block_count; block++)
    cells->resident_starts[block + 1] += cells->resident_starts[block];
  return true;
}

static DistWide count_cells(const DistTiling *src, const DistTiling *dst) {
  DistWide count = 1;
  for (int dim = 0; dim < src->shape->dim_count; dim++) {
    int64_t ranges = 0;
    for (int64_t a = 1, b = 1; a <= src->counts[dim] && b <= dst->counts[dim]; ranges++) {
      int64_t end = dist_least(src->bounds[dim][a], dst->bounds[dim][b]);
      a += src->bounds[dim][a] == end;
      b += dst->bounds[dim][b] == end;
    }
    count *= ranges;
  }
  return count;
}

const DistCells *dist_request_cells(DistRequest *request) {
  if (request->cells)
    return request->cells;
  const DistShape *shape = &request->shape;
  const DistTilings *tilings = dist_request_tilings(request);
  DistCells *cells = DIST_NEW(request->pool, DistCells, 1);
  if (!tilings || !cells)
    return NULL;
  bool has_room =
      dist_sizes_volume(shape->dims, shape->dim_count) <= DIST_MAX_TENSOR_BYTES / DYNAMIC_UNIT;
  *cells = (DistCells){.request = request,
                       .src = &tilings->src,
                       .dst = &tilings->dst,
                       .count = count_cells(&tilings->src, &tilings->dst),
                       .unit = dist_shape_is_dynamic(shape) && has_room ? DYNAMIC_UNIT : 1};
  if (list_residents(request->pool, cells))
    request->cells = cells;
  return request->cells;
}
