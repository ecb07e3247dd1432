// The sources cut the tensor into cells. For each node that wants some of a cell, it is cut further
// by that node's own sources and targets, until each of them has all of a part or none. A part that
// the node lacks is fetched. Where nodes are unknown, each rank is one.
#include "planner/boxes/supply.h"

#include "core/map.h"
#include "core/text.h"
#include "planner/boxes/tree.h"
#include "planner/reshard/node_holders.h"

#include <inttypes.h>
#include <stdlib.h>

// The sources with one box, as a heap with the least busy on top. A rank may also send other boxes,
// so an entry's load may be lower than the rank's, and is brought up to date when it is on top.
typedef struct Replica {
  size_t source;
  int64_t load;
} Replica;
typedef DIST_VECTOR(Replica) Replicas;

// A node's boxes. Sources are numbered first, and then targets.
typedef struct Node {
  const DistBoxTree *boxes;
  size_t cell; // the latest that it was supplied with
} Node;

typedef struct Supplier {
  DistSupplyRequest *request;
  DIST_VECTOR(Replicas *) replicas;
  Node **nodes; // for each target

  // The cell that is being supplied.
  size_t cell;
  const DistHolder *holders;
  DistNumberedBoxes
      near; // the node's boxes that meet it, and then those that meet each smaller cut
  DIST_VECTOR(size_t) lacking; // the first target of each rank that lacks the part
} Supplier;

static size_t source_count(const Supplier *supplier) {
  return supplier->request->sides[DIST_ARGUMENT].boxes.count;
}

static int64_t node_of(const Supplier *supplier, int64_t rank) {
  return rank / dist_most(supplier->request->ranks_per_node, 1);
}

// Appends a node's boxes of one side. `*next` is at or before them, and ends up after them.
static bool list_own(const Supplier *supplier, DistSide side, int64_t node, size_t *next,
                     DistNumberedBoxes *own) {
  const DistRankBoxes *all = &supplier->request->sides[side];
  size_t first_number = side == DIST_RESULT ? source_count(supplier) : 0;
  for (; *next < all->ranks.count && node_of(supplier, all->ranks.items[*next]) <= node; ++*next)
    if (node_of(supplier, all->ranks.items[*next]) == node &&
        !DIST_PUSH(supplier->request->pool, own,
                   (DistNumberedBox){&all->boxes.items[*next], .number = first_number + *next}))
      return false;
  return true;
}

static bool index_nodes(Supplier *supplier) {
  DistPool *pool = supplier->request->pool;
  const DistRankBoxes *targets = &supplier->request->sides[DIST_RESULT];
  supplier->nodes = DIST_NEW(pool, Node *, targets->ranks.count);
  for (size_t source = 0, target = 0; supplier->nodes && target < targets->ranks.count;) {
    size_t first = target;
    int64_t number = node_of(supplier, targets->ranks.items[first]);
    DistNumberedBoxes own = {0};
    Node *node = DIST_NEW(pool, Node, 1);
    if (!node || !list_own(supplier, DIST_ARGUMENT, number, &source, &own) ||
        !list_own(supplier, DIST_RESULT, number, &target, &own))
      return false;
    node->boxes = dist_box_tree_create(pool, own.items, own.count);
    while (first < target)
      supplier->nodes[first++] = node;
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

static int64_t rank_of(const Supplier *supplier, DistSide side, size_t index) {
  return supplier->request->sides[side].ranks.items[index];
}

static int64_t bytes_of(const Supplier *supplier, const DistBox *box) {
  return dist_box_volume(box) * dist_element_info(supplier->request->shape.element)->bytes;
}

static bool supply(const Supplier *supplier, DistSupply found) {
  return supplier->request->visit(supplier->request->state, &found);
}

static void add_bytes(int64_t *load, DistWide bytes) {
  *load = dist_saturate(*load + bytes);
}

// The rank that has taken in the least does so for its node.
static bool fetch(Supplier *supplier, const DistBox *box) {
  DistSupplyRequest *request = supplier->request;
  size_t *lacking = supplier->lacking.items, onward = supplier->lacking.count - 1;
  for (size_t at = 1; at <= onward; at++)
    if (request->entered_bytes[rank_of(supplier, DIST_RESULT, lacking[at])] <
        request->entered_bytes[rank_of(supplier, DIST_RESULT, *lacking)]) {
      size_t entry = lacking[at];
      lacking[at] = *lacking;
      *lacking = entry;
    }
  size_t source = choose_sender(supplier, supplier->holders);
  add_bytes(load_of(supplier, source), bytes_of(supplier, box));
  add_bytes(&request->entered_bytes[rank_of(supplier, DIST_RESULT, *lacking)],
            bytes_of(supplier, box));
  return supply(supplier, (DistSupply){*box, *lacking, DIST_ARGUMENT, source, lacking + 1, onward});
}

// A large part is cut along its outermost dim that allows it, so that the ranks take turns.
static bool fetch_in_turns(Supplier *supplier, DistBox box) {
  const DistBox *target =
      &supplier->request->sides[DIST_RESULT].boxes.items[*supplier->lacking.items];
  int64_t turns = dist_count_turns((int64_t)supplier->lacking.count, bytes_of(supplier, &box),
                                   bytes_of(supplier, target));
  if (turns == 1)
    return fetch(supplier, &box);
  int dim = 0;
  for (int other = 1; other < box.dim_count && box.size[dim] < turns; other++)
    dim = box.size[other] > box.size[dim] ? other : dim;
  int64_t size = box.size[dim];
  bool ok = true;
  for (int64_t turn = 0; ok && turn < dist_least(turns, size); turn++) {
    box.size[dim] = size / turns + (turn < size % turns);
    ok = fetch(supplier, &box);
    box.offset[dim] += box.size[dim];
  }
  return ok;
}

static bool share_within_node(Supplier *supplier, const DistBox *box,
                              const DistNumberedBox *sources, size_t count) {
  bool ok = true;
  for (size_t at = 0; ok && at < supplier->lacking.count; at++) {
    size_t source = sources->number;
    for (size_t other = 1; other < count; other++)
      if (*load_of(supplier, sources[other].number) < *load_of(supplier, source))
        source = sources[other].number;
    add_bytes(load_of(supplier, source), bytes_of(supplier, box));
    ok = supply(supplier,
                (DistSupply){*box, supplier->lacking.items[at], DIST_ARGUMENT, .from = source});
  }
  return ok;
}

// All the boxes contain the part, and ascend. A rank copies it from a source if it has one, as that
// is ready at once, and otherwise from its first target.
static bool supply_part(Supplier *supplier, const DistBox *box, const DistNumberedBox *near,
                        size_t count) {
  size_t sources = 0;
  while (near[sources].number < source_count(supplier))
    sources++;
  supplier->lacking.count = 0;
  bool ok = true;
  for (size_t at = sources, own = 0; ok && at < count; at++) {
    size_t target = near[at].number - source_count(supplier), lacking = supplier->lacking.count;
    int64_t rank = rank_of(supplier, DIST_RESULT, target);
    while (own < sources && rank_of(supplier, DIST_ARGUMENT, near[own].number) < rank)
      own++;
    if (own < sources && rank_of(supplier, DIST_ARGUMENT, near[own].number) == rank)
      ok = supply(supplier, (DistSupply){*box, target, DIST_ARGUMENT, .from = near[own].number});
    else if (lacking > 0 &&
             rank_of(supplier, DIST_RESULT, supplier->lacking.items[lacking - 1]) == rank)
      ok = supply(supplier, (DistSupply){*box, target, DIST_RESULT,
                                         .from = supplier->lacking.items[lacking - 1]});
    else
      ok = DIST_PUSH(supplier->request->pool, &supplier->lacking, target);
  }
  if (!ok || supplier->lacking.count == 0)
    return ok;
  return sources > 0 ? share_within_node(supplier, box, near, sources)
                     : fetch_in_turns(supplier, *box);
}

// Narrows the box to the bounds of the targets among `near`, which end it. False if there are none.
static bool trim(const Supplier *supplier, size_t first, DistBox *box) {
  const DistNumberedBox *near = supplier->near.items;
  size_t end = supplier->near.count, at = end;
  while (at > first && near[at - 1].number >= source_count(supplier))
    at--;
  for (int dim = 0; at < end && dim < box->dim_count; dim++) {
    int64_t low = INT64_MAX, high = 0;
    for (size_t target = at; target < end; target++) {
      low = dist_least(low, near[target].box->offset[dim]);
      high = dist_most(high, near[target].box->offset[dim] + near[target].box->size[dim]);
    }
    high = dist_least(high, box->offset[dim] + box->size[dim]);
    box->offset[dim] = dist_most(low, box->offset[dim]);
    box->size[dim] = high - box->offset[dim];
  }
  return at < end;
}

// A face of one of the boxes that runs through `box`. False if none does. The search starts at a
// scattered place, so that no order of the boxes makes the cuts lopsided.
static bool find_face(const Supplier *supplier, size_t first, const DistBox *box, int *out_dim,
                      int64_t *out_at) {
  size_t count = supplier->near.count - first;
  uint64_t start = supplier->near.count * UINT64_C(0x9E3779B97F4A7C15) >> 32;
  for (size_t step = 0; step < count; step++) {
    const DistBox *other = supplier->near.items[first + (start + step) % count].box;
    for (int face = 0; face < 2 * box->dim_count; face++) {
      int dim = *out_dim = face / 2;
      *out_at = other->offset[dim] + face % 2 * other->size[dim];
      if (*out_at > box->offset[dim] && *out_at < box->offset[dim] + box->size[dim])
        return true;
    }
  }
  return false;
}

// Supplies a box from those of `near`, from `first` on, that meet it. Leaves `near` as it was.
static bool supply_box(Supplier *supplier, DistBox box, size_t first) {
  DistNumberedBoxes *near = &supplier->near;
  size_t end = near->count;
  bool ok = true;
  for (size_t at = first; ok && at < end; at++) {
    DistNumberedBox own = near->items[at];
    ok =
        dist_box_shared_volume(own.box, &box) == 0 || DIST_PUSH(supplier->request->pool, near, own);
  }
  int dim;
  int64_t face, volume = dist_box_volume(&box);
  if (!ok || !trim(supplier, end, &box)) {
    // Nobody here wants it.
  } else if (dist_box_volume(&box) < volume) {
    ok = supply_box(supplier, box, end);
  } else if (find_face(supplier, end, &box, &dim, &face)) {
    DistBox low = box;
    low.size[dim] = face - box.offset[dim];
    box.offset[dim] = face;
    box.size[dim] -= low.size[dim];
    ok = supply_box(supplier, low, end) && supply_box(supplier, box, end);
  } else {
    ok = supply_part(supplier, &box, near->items + end, near->count - end);
  }
  near->count = end;
  return ok;
}

static int compare_numbers(const void *left, const void *right) {
  const DistNumberedBox *one = left, *other = right;
  return (one->number > other->number) - (one->number < other->number);
}

static bool supply_node(Supplier *supplier, Node *node, const DistBox *box) {
  DistNumberedBoxes *near = &supplier->near;
  if (node->cell == supplier->cell)
    return true;
  node->cell = supplier->cell;
  near->count = 0;
  if (!dist_box_tree_find(supplier->request->pool, node->boxes, box, SIZE_MAX, near))
    return false;
  qsort(near->items, near->count, sizeof *near->items, compare_numbers);
  return supply_box(supplier, *box, 0);
}

static bool supply_cell(void *state, const DistCoverCell *cell) {
  Supplier *supplier = state;
  if (!cell->holders) {
    DistBox part;
    dist_box_intersect(&cell->box,
                       &supplier->request->sides[DIST_RESULT].boxes.items[*cell->wanted], &part);
    return report_uncovered(supplier->request, *cell->wanted, &part);
  }
  supplier->holders = cell->holders;
  supplier->cell++;
  bool ok = true;
  for (size_t at = 0; ok && at < cell->wanted_count; at++)
    ok = supply_node(supplier, supplier->nodes[cell->wanted[at]], &cell->box);
  return ok;
}

bool dist_visit_supplies(DistSupplyRequest *request) {
  Supplier supplier = {.request = request};
  DistBoxes distinct = {0};
  return index_nodes(&supplier) && find_replicas(&supplier, &distinct) &&
         dist_cover_visit_cells(&(DistCover){request->pool, dist_shape_box(&request->shape),
                                             &distinct, &request->sides[DIST_RESULT].boxes,
                                             .lists_nested = true, supply_cell, &supplier});
}
