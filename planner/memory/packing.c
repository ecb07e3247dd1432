// Two heuristics, and the better wins. A sweep through time with a best-fit free list is fast, and
// often meets the lower bound, which is the most that is ever live. Placing the largest blocks
// first is nearer the bound when it does not, but costs time for each pair of blocks that are live
// together, so it runs only while there are few such pairs for each block.
#include "planner/memory/packing.h"

#include <stdlib.h>
#include <string.h>

enum { PAIRS_ALWAYS_AFFORDED = 1 << 20, PAIRS_AFFORDED_FOR_EACH_BLOCK = 128 };

typedef struct Range {
  int64_t start, end;
} Range;

typedef struct Packing {
  DistPool *pool;
  DistBlock *blocks;
  size_t count;
  DistBlock **by_first, **by_last;
  int64_t most_live;
  size_t pair_count;
} Packing;

#define ORDER(one, other) (((one) > (other)) - ((one) < (other)))

// Ties go by address, so that the result does not depend on qsort.
static int compare_size(const void *left, const void *right) {
  const DistBlock *one = *(DistBlock *const *)left, *other = *(DistBlock *const *)right;
  return one->size != other->size ? ORDER(other->size, one->size) : ORDER(one, other);
}

// Of the blocks that start together, those that last longest go lowest.
static int compare_first(const void *left, const void *right) {
  const DistBlock *one = *(DistBlock *const *)left, *other = *(DistBlock *const *)right;
  if (one->first != other->first)
    return ORDER(one->first, other->first);
  return one->last != other->last ? ORDER(other->last, one->last) : compare_size(left, right);
}

static int compare_last(const void *left, const void *right) {
  const DistBlock *one = *(DistBlock *const *)left, *other = *(DistBlock *const *)right;
  return one->last != other->last ? ORDER(one->last, other->last) : ORDER(one, other);
}

static int compare_start(const void *left, const void *right) {
  return ORDER(((const Range *)left)->start, ((const Range *)right)->start);
}

static DistBlock **sorted(const Packing *packing, int (*compare)(const void *, const void *)) {
  DistBlock **order = DIST_NEW(packing->pool, DistBlock *, packing->count);
  if (!order)
    return NULL;
  for (size_t index = 0; index < packing->count; index++)
    order[index] = &packing->blocks[index];
  qsort((void *)order, packing->count, sizeof *order, compare);
  return order;
}

// Free ranges in order of address. The last has no end.
typedef struct Holes {
  Range *items;
  size_t count;
} Holes;

static void remove_hole(Holes *holes, size_t index) {
  holes->count--;
  memmove(&holes->items[index], &holes->items[index + 1], (holes->count - index) * sizeof(Range));
}

static int64_t take_best_hole(Holes *holes, int64_t size) {
  size_t best = holes->count - 1;
  int64_t best_room = INT64_MAX;
  for (size_t index = 0; index + 1 < holes->count && best_room != size; index++) {
    int64_t room = holes->items[index].end - holes->items[index].start;
    if (room >= size && room < best_room) {
      best = index;
      best_room = room;
    }
  }
  int64_t offset = holes->items[best].start;
  holes->items[best].start += size;
  if (best_room == size && best + 1 < holes->count)
    remove_hole(holes, best);
  return offset;
}

static void give_back(Holes *holes, Range range) {
  size_t above = 0;
  for (size_t high = holes->count - 1; above < high;) {
    size_t middle = above + (high - above) / 2;
    if (holes->items[middle].start < range.end)
      above = middle + 1;
    else
      high = middle;
  }
  Range *next = &holes->items[above];
  bool joins_below = above > 0 && next[-1].end == range.start;
  if (next->start == range.end) {
    next->start = joins_below ? next[-1].start : range.start;
    if (joins_below)
      remove_hole(holes, above - 1);
  } else if (joins_below) {
    next[-1].end = range.end;
  } else {
    memmove(next + 1, next, (holes->count++ - above) * sizeof(Range));
    *next = range;
  }
}

// Places every block, and measures `most_live` and `pair_count` on the way.
static bool sweep(Packing *packing, int64_t *out_span) {
  Holes holes = {DIST_NEW(packing->pool, Range, packing->count + 1), 1};
  if (!holes.items)
    return false;
  holes.items[0] = (Range){0, INT64_MAX};
  int64_t live = 0;
  for (size_t started = 0, ended = 0; started < packing->count; started++) {
    DistBlock *block = packing->by_first[started];
    for (; packing->by_last[ended]->last < block->first; ended++) {
      const DistBlock *dead = packing->by_last[ended];
      give_back(&holes, (Range){dead->offset, dead->offset + dead->size});
      live -= dead->size;
    }
    block->offset = take_best_hole(&holes, block->size);
    live += block->size;
    packing->pair_count += started - ended;
    if (live > packing->most_live)
      packing->most_live = live;
    if (block->offset + block->size > *out_span)
      *out_span = block->offset + block->size;
  }
  return true;
}

// The blocks that are live with block i are neighbours[starts[i]] up to neighbours[starts[i + 1]].
typedef struct Conflicts {
  size_t *starts;
  uint32_t *neighbours;
} Conflicts;

// Counts into `starts` if there are no `neighbours` yet, and otherwise fills those from the back.
static void visit_pairs(const Packing *packing, Conflicts *conflicts) {
  for (size_t early = 0; early < packing->count; early++) {
    const DistBlock *block = packing->by_first[early];
    size_t one = (size_t)(block - packing->blocks);
    for (size_t late = early + 1;
         late < packing->count && packing->by_first[late]->first <= block->last; late++) {
      size_t other = (size_t)(packing->by_first[late] - packing->blocks);
      if (conflicts->neighbours) {
        conflicts->neighbours[--conflicts->starts[one]] = (uint32_t)other;
        conflicts->neighbours[--conflicts->starts[other]] = (uint32_t)one;
      } else {
        conflicts->starts[one]++;
        conflicts->starts[other]++;
      }
    }
  }
}

static bool find_conflicts(const Packing *packing, Conflicts *out_conflicts) {
  Conflicts conflicts = {.starts = DIST_NEW(packing->pool, size_t, packing->count + 1)};
  if (!conflicts.starts)
    return false;
  visit_pairs(packing, &conflicts);
  for (size_t index = 0; index < packing->count; index++)
    conflicts.starts[index + 1] += conflicts.starts[index];
  conflicts.neighbours = DIST_NEW(packing->pool, uint32_t, 2 * packing->pair_count);
  if (!conflicts.neighbours)
    return false;
  visit_pairs(packing, &conflicts);
  *out_conflicts = conflicts;
  return true;
}

static int64_t tightest_gap(Range *taken, size_t count, int64_t size) {
  qsort(taken, count, sizeof *taken, compare_start);
  int64_t top = 0, best = -1, best_room = INT64_MAX;
  for (size_t index = 0; index < count; index++) {
    int64_t room = taken[index].start - top;
    if (room >= size && room < best_room) {
      best = top;
      best_room = room;
    }
    if (taken[index].end > top)
      top = taken[index].end;
  }
  return best >= 0 ? best : top;
}

// Replaces the blocks' offsets if it beats `span`.
static bool place_largest_first(const Packing *packing, int64_t *span) {
  Conflicts conflicts;
  DistBlock **by_size = sorted(packing, compare_size);
  Range *placed = DIST_NEW(packing->pool, Range, packing->count);
  Range *taken = DIST_NEW(packing->pool, Range, packing->count);
  if (!by_size || !placed || !taken || !find_conflicts(packing, &conflicts))
    return false;
  int64_t top = 0;
  for (size_t turn = 0; turn < packing->count && top < *span; turn++) {
    size_t index = (size_t)(by_size[turn] - packing->blocks), taken_count = 0;
    for (size_t at = conflicts.starts[index]; at < conflicts.starts[index + 1]; at++)
      if (placed[conflicts.neighbours[at]].end > 0)
        taken[taken_count++] = placed[conflicts.neighbours[at]];
    int64_t offset = tightest_gap(taken, taken_count, by_size[turn]->size);
    placed[index] = (Range){offset, offset + by_size[turn]->size};
    if (placed[index].end > top)
      top = placed[index].end;
  }
  if (top < *span) {
    *span = top;
    for (size_t index = 0; index < packing->count; index++)
      packing->blocks[index].offset = placed[index].start;
  }
  return true;
}

bool dist_pack_blocks(DistPool *pool, DistBlock *blocks, size_t count, int64_t *out_span) {
  DistPool scratch = {0};
  Packing packing = {.pool = &scratch, .blocks = blocks, .count = count};
  packing.by_first = sorted(&packing, compare_first);
  packing.by_last = sorted(&packing, compare_last);
  *out_span = 0;
  bool ok = packing.by_first && packing.by_last && sweep(&packing, out_span);
  if (ok && *out_span > packing.most_live && count <= UINT32_MAX &&
      packing.pair_count <= PAIRS_ALWAYS_AFFORDED + PAIRS_AFFORDED_FOR_EACH_BLOCK * count)
    ok = place_largest_first(&packing, out_span);
  pool->exhausted |= scratch.exhausted;
  dist_pool_release(&scratch);
  return ok;
}
