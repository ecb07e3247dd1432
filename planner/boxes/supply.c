// The sources cut the tensor into cells, and so each target into parts. A part is cut further only
// by what its own rank has: sources, and targets that come before it. The rest of it is fetched.
#include "planner/boxes/supply.h"

#include "core/map.h"
#include "core/text.h"
#include "planner/boxes/tree.h"
#include "planner/reshard/wide.h"

#include <inttypes.h>

// The sources with one box, as a heap with the least busy on top. A rank may also send other boxes,
// so an entry's load may be lower than the rank's, and is brought up to date when it is on top.
typedef struct Replica {
  size_t source;
  int64_t load;
} Replica;
typedef DIST_VECTOR(Replica) Replicas;

typedef struct Supplier {
  DistSupplyRequest *request;
  DIST_VECTOR(Replicas *) replicas;
  // For each target, all the boxes of its rank. Sources are numbered first, and then targets.
  const DistBoxTree **own;

  // The part that is being supplied.
  size_t target;
  const DistHolder *holders;
  DistNumberedBoxes at_hand;
  DistBoxes boxes_at_hand;
} Supplier;

static size_t source_count(const Supplier *supplier) {
  return supplier->request->sides[DIST_ARGUMENT].boxes.count;
}

// Appends a rank's boxes of one side. `*next` is at or before them, and ends up after them.
static bool list_own(const Supplier *supplier, DistSide side, int64_t rank, size_t *next,
                     DistNumberedBoxes *own) {
  const DistRankBoxes *all = &supplier->request->sides[side];
  size_t first_number = side == DIST_RESULT ? source_count(supplier) : 0;
  for (; *next < all->ranks.count && all->ranks.items[*next] <= rank; ++*next)
    if (all->ranks.items[*next] == rank &&
        !DIST_PUSH(supplier->request->pool, own,
                   (DistNumberedBox){&all->boxes.items[*next], .number = first_number + *next}))
      return false;
  return true;
}

static bool index_ranks(Supplier *supplier) {
  DistPool *pool = supplier->request->pool;
  const DistRankBoxes *targets = &supplier->request->sides[DIST_RESULT];
  supplier->own = DIST_NEW(pool, const DistBoxTree *, targets->ranks.count);
  for (size_t source = 0, target = 0; supplier->own && target < targets->ranks.count;) {
    size_t first = target;
    int64_t rank = targets->ranks.items[first];
    DistNumberedBoxes own = {0};
    if (!list_own(supplier, DIST_ARGUMENT, rank, &source, &own) ||
        !list_own(supplier, DIST_RESULT, rank, &target, &own))
      return false;
    const DistBoxTree *tree = dist_box_tree_create(pool, own.items, own.count);
    while (first < target)
      supplier->own[first++] = tree;
  }
  return !pool->exhausted;
}

static bool find_replicas(Supplier *supplier, DistBoxes *out_distinct) {
  DistPool *pool = supplier->request->pool;
  const DistBoxes *sources = &supplier->request->sides[DIST_ARGUMENT].boxes;
  DistMap by_box = {0};
  for (size_t source = 0; source < sources->count; source++) {
    const DistBox *box = &sources->items[source];
    int64_t key[DIST_MAX_DIMS][2] = {0};
    for (int dim = 0; dim < box->dim_count; dim++) {
      key[dim][0] = box->offset[dim];
      key[dim][1] = box->size[dim];
    }
    size_t key_size = (size_t)box->dim_count * sizeof *key;
    Replicas *replicas = dist_map_get(&by_box, key, key_size);
    if (!replicas) {
      replicas = DIST_NEW(pool, Replicas, 1);
      if (!replicas || !dist_map_put(pool, &by_box, key, key_size, replicas) ||
          !DIST_PUSH(pool, &supplier->replicas, replicas) || !DIST_PUSH(pool, out_distinct, *box))
        return false;
    }
    if (!DIST_PUSH(pool, replicas, (Replica){source, 0}))
      return false;
  }
  return true;
}

static int64_t *load_of(const Supplier *supplier, size_t source) {
  const DistSupplyRequest *request = supplier->request;
  return &request->sent_bytes[request->sides[DIST_ARGUMENT].ranks.items[source]];
}

static Replica least_busy(const Supplier *supplier, Replicas *replicas) {
  Replica *heap = replicas->items;
  while (heap[0].load != *load_of(supplier, heap[0].source)) {
    Replica sinking = {heap[0].source, *load_of(supplier, heap[0].source)};
    size_t at = 0;
    for (size_t child = 1; child < replicas->count; at = child, child = 2 * child + 1) {
      child += child + 1 < replicas->count && heap[child + 1].load < heap[child].load;
      if (heap[child].load >= sinking.load)
        break;
      heap[at] = heap[child];
    }
    heap[at] = sinking;
  }
  return heap[0];
}

static size_t choose_sender(const Supplier *supplier, const DistHolder *holders) {
  Replica best = least_busy(supplier, supplier->replicas.items[holders->index]);
  while ((holders = holders->next)) {
    Replica other = least_busy(supplier, supplier->replicas.items[holders->index]);
    best = other.load < best.load ? other : best;
  }
  return best.source;
}

static bool report_uncovered(DistSupplyRequest *request, size_t target, const DistBox *part) {
  const DistRankBoxes *targets = &request->sides[DIST_RESULT];
  request->error = dist_text(request->pool, "rank %" PRId64 " wants %s, but no source holds %s",
                             targets->ranks.items[target],
                             dist_box_text(request->pool, &targets->boxes.items[target]),
                             dist_box_text(request->pool, part));
  return false;
}

static bool supply(const Supplier *supplier, const DistBox *box, size_t number) {
  size_t sources = source_count(supplier);
  DistSupply found = {*box, supplier->target, number < sources ? DIST_ARGUMENT : DIST_RESULT,
                      number < sources ? number : number - sources};
  return supplier->request->visit(supplier->request->state, &found);
}

static bool fetch(const Supplier *supplier, const DistBox *box) {
  int element_bytes = dist_element_info(supplier->request->shape.element)->bytes;
  size_t source = choose_sender(supplier, supplier->holders);
  int64_t *load = load_of(supplier, source);
  *load = dist_saturate(*load + (DistWide)dist_box_volume(box) * element_bytes);
  return supply(supplier, box, source);
}

static bool take_or_fetch(void *state, const DistCoverCell *cell) {
  const Supplier *supplier = state;
  return cell->holders
             ? supply(supplier, &cell->box, supplier->at_hand.items[cell->holders->index].number)
             : fetch(supplier, &cell->box);
}

static bool supply_part(Supplier *supplier, DistBox part) {
  DistPool *pool = supplier->request->pool, scratch = {0};
  DistNumberedBoxes *at_hand = &supplier->at_hand;
  at_hand->count = supplier->boxes_at_hand.count = 0;
  if (!dist_box_tree_find(pool, supplier->own[supplier->target], &part,
                          source_count(supplier) + supplier->target, at_hand))
    return false;
  if (at_hand->count == 0)
    return fetch(supplier, &part);
  for (const DistNumberedBox *own = at_hand->items; own < at_hand->items + at_hand->count; own++) {
    // A source is ready at once, while a target has to be waited for.
    if (own->number < source_count(supplier) &&
        dist_box_shared_volume(own->box, &part) == dist_box_volume(&part))
      return supply(supplier, &part, own->number);
    if (!DIST_PUSH(pool, &supplier->boxes_at_hand, *own->box))
      return false;
  }
  bool ok = dist_cover_visit_cells(&(DistCover){&scratch, part, &supplier->boxes_at_hand,
                                                &(DistBoxes){&part, 1, 1}, .visit = take_or_fetch,
                                                .state = supplier});
  pool->exhausted |= scratch.exhausted;
  dist_pool_release(&scratch);
  return ok;
}

static bool supply_cell(void *state, const DistCoverCell *cell) {
  Supplier *supplier = state;
  const DistBox *targets = supplier->request->sides[DIST_RESULT].boxes.items;
  supplier->holders = cell->holders;
  bool ok = true;
  for (size_t at = 0; ok && at < cell->wanted_count; at++) {
    DistBox part;
    supplier->target = cell->wanted[at];
    dist_box_intersect(&cell->box, &targets[supplier->target], &part);
    ok = cell->holders ? supply_part(supplier, part)
                       : report_uncovered(supplier->request, supplier->target, &part);
  }
  return ok;
}

bool dist_visit_supplies(DistSupplyRequest *request) {
  Supplier supplier = {.request = request};
  DistBoxes distinct = {0};
  return index_ranks(&supplier) && find_replicas(&supplier, &distinct) &&
         dist_cover_visit_cells(&(DistCover){request->pool, dist_shape_box(&request->shape),
                                             &distinct, &request->sides[DIST_RESULT].boxes,
                                             .lists_nested = true, supply_cell, &supplier});
}
