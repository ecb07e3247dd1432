#include "core/piece.h"

// The last run that starts at or before an index of the buffer, or else of the tensor.
static const DistRun *run_from(DistRuns runs, int64_t index, bool is_local) {
  size_t low = 0, high = runs.count - 1;
  while (low < high) {
    size_t middle = (low + high + 1) / 2;
    if ((is_local ? runs.items[middle].local : runs.items[middle].offset) <= index)
      low = middle;
    else
      high = middle - 1;
  }
  return &runs.items[low];
}

// Each new run lies within one of the old, so a box of the smaller piece is never split in the
// larger one's buffer.
static bool narrow(DistPool *pool, DistCut cut, int64_t position, DistRuns *runs) {
  size_t most = runs->count + (cut.options ? (size_t)cut.options->most_ranges : 1) - 1;
  DistRun *kept = DIST_NEW(pool, DistRun, most);
  if (!kept)
    return false;
  DistRuns narrowed = {kept, 0, true};
  DistRange range;
  for (int64_t cursor = 0, local = 0; dist_cut_next(cut, position, &cursor, &range);) {
    for (const DistRun *run = run_from(*runs, range.begin, true); range.begin < range.end; run++) {
      int64_t skipped = range.begin - run->local, size = run->size - skipped;
      size = size < range.end - range.begin ? size : range.end - range.begin;
      DistRun next = {run->offset + skipped, size, local};
      narrowed.ascend &= !narrowed.count || kept[narrowed.count - 1].offset < next.offset;
      kept[narrowed.count++] = next;
      range.begin += size;
      local += size;
    }
  }
  *runs = narrowed;
  return true;
}

static int64_t joined_size(DistRuns runs) {
  return runs.count ? runs.items[runs.count - 1].local + runs.items[runs.count - 1].size : 0;
}

bool dist_layout_runs(DistPool *pool, const DistLayout *layout, int dim, int64_t size,
                      const int64_t *coordinates, DistRuns *out_runs) {
  DistRun *whole = dist_pool_copy(pool, &(DistRun){.size = size}, 1, sizeof *whole);
  if (!whole)
    return false;
  *out_runs = (DistRuns){whole, size != 0, true};
  int axes[DIST_MAX_AXES], count = dist_layout_cuts(layout, dim, axes);
  for (int i = 0; i < count && out_runs->count && size != DIST_DYNAMIC; i++)
    if (!narrow(pool, dist_layout_cut(layout, axes[i], joined_size(*out_runs)),
                coordinates[axes[i]], out_runs))
      return false;
  return true;
}

bool dist_layout_piece_at(DistPool *pool, const DistLayout *layout, const DistShape *shape,
                          int64_t position, DistPiece *out_piece) {
  int64_t coordinates[DIST_MAX_AXES] = {0};
  dist_mesh_coordinates(&layout->mesh, position, coordinates);
  out_piece->shape = *shape;
  for (int dim = 0; dim < shape->dim_count; dim++) {
    if (!dist_layout_runs(pool, layout, dim, shape->dims[dim], coordinates, &out_piece->runs[dim]))
      return false;
    out_piece->shape.dims[dim] = joined_size(out_piece->runs[dim]);
  }
  return true;
}

bool dist_layout_piece(DistPool *pool, const DistLayout *layout, const DistShape *shape,
                       int64_t rank, DistPiece *out_piece) {
  int64_t position = dist_mesh_position(&layout->mesh, rank);
  return position >= 0 && dist_layout_piece_at(pool, layout, shape, position, out_piece);
}

size_t dist_piece_box_count(const DistPiece *piece) {
  size_t count = 1;
  for (int dim = 0; dim < piece->shape.dim_count; dim++)
    count *= piece->runs[dim].count;
  return count;
}

DistBox dist_piece_box(const DistPiece *piece, size_t index, int64_t *out_local) {
  DistBox box = {.dim_count = piece->shape.dim_count};
  for (int dim = box.dim_count; dim-- > 0; index /= piece->runs[dim].count) {
    const DistRun *run = &piece->runs[dim].items[index % piece->runs[dim].count];
    box.offset[dim] = run->offset;
    box.size[dim] = run->size;
    if (out_local)
      out_local[dim] = run->local;
  }
  return box;
}

static bool run_holds(const DistRun *run, int64_t offset, int64_t size) {
  if (run->size == DIST_DYNAMIC)
    return offset == 0 && size == DIST_DYNAMIC;
  return offset >= run->offset && size >= 0 && size <= run->offset + run->size - offset;
}

bool dist_piece_locate(const DistPiece *piece, const DistBox *box, int64_t *out_local) {
  for (int dim = 0; dim < box->dim_count; dim++) {
    DistRuns runs = piece->runs[dim];
    const DistRun *run = runs.items, *end = run + runs.count;
    if (runs.ascend && runs.count > 1)
      run = run_from(runs, box->offset[dim], false);
    while (run < end && !run_holds(run, box->offset[dim], box->size[dim]))
      run++;
    if (run == end)
      return false;
    out_local[dim] = run->local + box->offset[dim] - run->offset;
  }
  return true;
}
