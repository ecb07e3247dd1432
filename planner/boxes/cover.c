// A randomised partition of space, like quicksort's: one held box is the pivot and becomes a cell,
// what is left around it is cut into boxes, and each of those goes on with the held and wanted
// boxes that meet it. So the expected time is that of the boxes and their overlaps, times a
// logarithm. Cuts run along the pivots' sides, so pieces that form a grid stay whole.
#include "planner/boxes/cover.h"

#include <stdlib.h>
#include <xxhash.h>

typedef struct Region {
  DistBox box;
  const DistHolder *holders;
  size_t *indices; // the wanted boxes that meet it, and then the held ones
  size_t wanted_count, held_count;
} Region;

typedef struct Partition {
  const DistCover *cover;
  DIST_VECTOR(Region) pending; // not recursion, as boxes may nest to any depth
} Partition;

static bool contains(const DistBox *outer, const DistBox *inner) {
  return dist_box_shared_volume(outer, inner) == dist_box_volume(inner);
}

static size_t keep_meeting(const DistBoxes *boxes, const size_t *indices, size_t count,
                           const DistBox *box, size_t *out_indices) {
  size_t kept = 0;
  for (size_t at = 0; at < count; at++)
    if (dist_box_shared_volume(&boxes->items[indices[at]], box) > 0)
      out_indices[kept++] = indices[at];
  return kept;
}

// Queues a part of a region, unless nothing there is wanted.
static bool narrow(Partition *partition, const Region *region, const DistBox *box) {
  const DistCover *cover = partition->cover;
  Region part = {*box, region->holders,
                 .indices =
                     malloc((region->wanted_count + region->held_count + 1) * sizeof(size_t))};
  if (!part.indices) {
    cover->pool->exhausted = true;
    return false;
  }
  part.wanted_count =
      keep_meeting(cover->wanted, region->indices, region->wanted_count, box, part.indices);
  if (part.wanted_count > 0) {
    part.held_count = keep_meeting(cover->held, region->indices + region->wanted_count,
                                   region->held_count, box, part.indices + part.wanted_count);
    if (DIST_PUSH(cover->pool, &partition->pending, part))
      return true;
  }
  free(part.indices);
  return !cover->pool->exhausted;
}

// A random one of the boxes that have the most of the region, to within a factor of two. Taking
// large ones first keeps rows and columns that are both held from cutting each other up.
static size_t choose_pivot(const DistCover *cover, const Region *region) {
  const size_t *held = region->indices + region->wanted_count;
  size_t pivot = 0;
  uint64_t best = UINT64_MAX;
  for (size_t at = 0; at < region->held_count; at++) {
    uint64_t volume = (uint64_t)dist_box_shared_volume(&cover->held->items[held[at]], &region->box);
    uint64_t key =
        (uint64_t)__builtin_clzll(volume) << 56 | XXH3_64bits(&held[at], sizeof *held) >> 8;
    if (key < best) {
      best = key;
      pivot = held[at];
    }
  }
  return pivot;
}

static bool add_holder(DistPool *pool, Region *region, size_t index) {
  region->holders =
      dist_pool_copy(pool, &(DistHolder){index, region->holders}, 1, sizeof(DistHolder));
  return region->holders != NULL;
}

// Queues the pivot's own part of the region, whose list of held boxes this overwrites.
static bool enter_pivot(Partition *partition, Region *region, size_t pivot, const DistBox *core) {
  const DistCover *cover = partition->cover;
  size_t *held = region->indices + region->wanted_count, kept = 0;
  for (size_t at = 0; cover->lists_nested && at < region->held_count; at++) {
    const DistBox *box = &cover->held->items[held[at]];
    if (held[at] == pivot)
      continue;
    if (contains(box, core)) {
      if (!add_holder(cover->pool, region, held[at]))
        return false;
    } else if (contains(&cover->held->items[pivot], box)) {
      held[kept++] = held[at];
    }
  }
  region->held_count = kept;
  return add_holder(cover->pool, region, pivot) && narrow(partition, region, core);
}

// The dim in which the core has the least share of the rest, or -1 if it is all of it. A cut there
// runs along the pivot's long sides, and so tends to pass between its neighbours.
static int thinnest_dim(const DistBox *core, const DistBox *rest) {
  int thinnest = -1;
  for (int dim = 0; dim < core->dim_count; dim++)
    if (core->size[dim] < rest->size[dim] &&
        (thinnest < 0 ||
         core->size[dim] * rest->size[thinnest] < core->size[thinnest] * rest->size[dim]))
      thinnest = dim;
  return thinnest;
}

static bool split(Partition *partition, Region *region) {
  size_t pivot = choose_pivot(partition->cover, region);
  DistBox core, rest = region->box;
  dist_box_intersect(&partition->cover->held->items[pivot], &rest, &core);
  for (int dim = thinnest_dim(&core, &rest); dim >= 0; dim = thinnest_dim(&core, &rest)) {
    const int64_t cuts[] = {rest.offset[dim], core.offset[dim], core.offset[dim] + core.size[dim],
                            rest.offset[dim] + rest.size[dim]};
    for (int side = 0; side < 4; side += 2) {
      rest.offset[dim] = cuts[side];
      rest.size[dim] = cuts[side + 1] - cuts[side];
      if (rest.size[dim] > 0 && !narrow(partition, region, &rest))
        return false;
    }
    rest.offset[dim] = core.offset[dim];
    rest.size[dim] = core.size[dim];
  }
  return enter_pivot(partition, region, pivot, &core);
}

bool dist_cover_visit_cells(const DistCover *cover) {
  Partition partition = {.cover = cover};
  Region all = {.wanted_count = cover->wanted->count, .held_count = cover->held->count};
  all.indices = DIST_NEW(cover->pool, size_t, all.wanted_count + all.held_count);
  for (size_t at = 0; all.indices && at < all.wanted_count + all.held_count; at++)
    all.indices[at] = at < all.wanted_count ? at : at - all.wanted_count;
  bool ok = all.indices && narrow(&partition, &all, &cover->whole);
  while (partition.pending.count > 0) {
    Region region = partition.pending.items[--partition.pending.count];
    DistCoverCell cell = {region.box, region.holders, region.indices, region.wanted_count};
    ok = ok &&
         (region.held_count > 0 ? split(&partition, &region) : cover->visit(cover->state, &cell));
    free(region.indices);
  }
  return ok;
}
