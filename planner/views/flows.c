#include "planner/views/flows.h"

#include "core/side.h"
#include "planner/reshard/wide.h"
#include "planner/views/overlaps.h"

#include <limits.h>
#include <stdlib.h>

enum { MOST_COUNTING_STEPS = 1 << 27, NOBODY = -1 };

typedef DIST_VECTOR(int32_t) Members;

// A rank, and its part in the current cell.
typedef struct Member {
  int64_t node, sent_bytes, entered_bytes;
  struct Member *first; // on its node, which keeps the next two for that node
  int64_t node_cell;    // the latest that the node has
  int node_wire_bytes;
  int64_t cell; // the latest that it holds or wants, for which the rest is set
  const DistPlacedBox *held, *wanted;
  int wire_bytes;
  int32_t parent, stage;
  size_t child_count;
  int64_t *children;
} Member;

typedef struct Router {
  DistPool *pool, scratch;
  const DistDemand *demand;
  const DistSourceDemand *source;
  Member *members;
  int64_t ranks_per_node, cell;
  Members holders, lackers, entries;

  DistFlowCount count;
  int64_t steps_left, most_routes;

  DistFlows *flows;
  int64_t most_direct_bytes, wanted_bytes, small_bytes;
} Router;

static bool begin(Router *router, int64_t ranks_per_node) {
  size_t count = router->demand->ranks.count;
  router->members = DIST_NEW(&router->scratch, Member, count);
  Members *lists[] = {&router->holders, &router->lackers, &router->entries};
  for (size_t at = 0; at < sizeof lists / sizeof *lists; at++)
    lists[at]->items = DIST_NEW(&router->scratch, int32_t, count);
  router->ranks_per_node = ranks_per_node;
  for (size_t at = 0; router->members && at < count; at++) {
    Member *member = &router->members[at];
    member->node = router->demand->ranks.items[at] / dist_most(ranks_per_node, 1);
    member->first = at > 0 && member[-1].node == member->node ? member[-1].first : member;
  }
  return !router->scratch.exhausted && !router->pool->exhausted;
}

static bool visit_all(Router *router, bool ok, DistOverlapVisitor *visit) {
  for (size_t at = 0; ok && at < router->demand->sources.count; at++) {
    router->source = &router->demand->sources.items[at];
    ok = dist_visit_overlaps(router->pool, router->source, visit, router);
  }
  router->pool->exhausted |= router->scratch.exhausted;
  dist_pool_release(&router->scratch);
  return ok && !router->pool->exhausted;
}

static void enlist(Router *router, const DistPlacedBox *box, bool holds) {
  Members *list = holds ? &router->holders : &router->lackers;
  int wire_bytes = dist_element_info(box->wire)->bytes;
  for (size_t at = 0; at < box->block->count; at++) {
    Member *member = &router->members[box->block->items[at]];
    if (member->cell != router->cell) {
      member->cell = router->cell;
      member->held = holds ? box : NULL;
      member->wanted = holds ? NULL : box;
      member->wire_bytes = 0;
      list->items[list->count++] = box->block->items[at];
    }
    if (!holds && wire_bytes > member->wire_bytes)
      member->wire_bytes = wire_bytes;
  }
  router->steps_left -= (int64_t)box->block->count;
}

// Lists the ranks that hold the cell, and those that want it and lack it.
static void meet(Router *router, const DistOverlap *cell) {
  router->cell++;
  router->holders.count = router->lackers.count = 0;
  for (size_t at = 0; at < cell->held_count; at++)
    enlist(router, cell->held[at], true);
  for (size_t at = 0; at < cell->wanted_count; at++)
    enlist(router, cell->wanted[at], false);
}

// ---- Counting ----

// Of each element of the current cell.
static DistWide count_entering_bytes(const Router *router) {
  for (size_t at = 0; at < router->holders.count; at++) {
    Member *node = router->members[router->holders.items[at]].first;
    node->node_cell = router->cell;
    node->node_wire_bytes = INT_MAX;
  }
  DistWide bytes = 0;
  for (size_t at = 0; at < router->lackers.count; at++) {
    const Member *lacker = &router->members[router->lackers.items[at]];
    Member *node = lacker->first;
    int had = node->node_cell == router->cell ? node->node_wire_bytes : 0;
    node->node_cell = router->cell;
    node->node_wire_bytes = (int)dist_most(had, lacker->wire_bytes);
    bytes += node->node_wire_bytes - had;
  }
  return bytes;
}

static bool count_cell(void *state, const DistOverlap *cell) {
  // Finding a cell costs about as much as looking at this many ranks.
  enum { STEPS_FOR_A_CELL = 16 };
  Router *router = state;
  meet(router, cell);
  DistWide bytes = 0;
  for (size_t at = 0; at < router->lackers.count; at++)
    bytes += router->members[router->lackers.items[at]].wire_bytes;
  bytes *= dist_box_volume(&cell->box);
  router->count.bytes = dist_saturate(router->count.bytes + bytes);
  if (router->ranks_per_node > 0)
    router->count.across_bytes = dist_saturate(
        router->count.across_bytes + count_entering_bytes(router) * dist_box_volume(&cell->box));
  for (size_t at = 0; bytes > 0 && at < router->holders.count; at++) {
    int64_t *direct = &router->count.direct_bytes[router->holders.items[at]];
    *direct = dist_saturate(*direct + bytes / router->holders.count);
  }
  for (size_t at = 0; at < cell->wanted_count; at++)
    router->count.routes += (int64_t)cell->wanted[at]->block->count;
  router->count.routes +=
      dist_least((int64_t)router->holders.count, (int64_t)router->lackers.count);
  router->steps_left -= STEPS_FOR_A_CELL;
  return router->steps_left >= 0 && router->count.routes <= router->most_routes;
}

bool dist_flows_count(DistPool *pool, const DistDemand *demand, int64_t ranks_per_node,
                      int64_t most_routes, DistFlowCount *out_count) {
  Router router = {pool, .demand = demand, .steps_left = MOST_COUNTING_STEPS,
                   .most_routes = most_routes,
                   .count.direct_bytes = DIST_NEW(pool, int64_t, demand->ranks.count)};
  for (size_t at = 0; at < demand->fills.count; at++)
    router.count.routes += (int64_t)demand->fills.items[at].box.block->count;
  bool ok = visit_all(&router, begin(&router, ranks_per_node), count_cell);
  *out_count = router.count;
  return ok;
}

// ---- Planning ----

static int compare_members(const void *left, const void *right) {
  return *(const int32_t *)left - *(const int32_t *)right;
}

// The first members of a sorted list that are on a node, after dropping those before it.
static Members take_node(const Router *router, Members *rest, int64_t node) {
  for (; rest->count > 0 && router->members[*rest->items].node < node; rest->count--)
    rest->items++;
  Members taken = {rest->items, 0, 0};
  for (; rest->count > 0 && router->members[*rest->items].node == node; rest->count--) {
    rest->items++;
    taken.count++;
  }
  return taken;
}

static int32_t least_busy(const Router *router, Members candidates, bool by_entries) {
  int32_t best = *candidates.items;
  for (size_t at = 1; at < candidates.count; at++) {
    const Member *one = &router->members[candidates.items[at]], *other = &router->members[best];
    if (by_entries ? one->entered_bytes < other->entered_bytes
                   : one->sent_bytes < other->sent_bytes)
      best = candidates.items[at];
  }
  return best;
}

static void link_members(Router *router, int32_t parent, int32_t child, int64_t bytes) {
  Member *sender = &router->members[parent];
  sender->sent_bytes = dist_saturate((DistWide)sender->sent_bytes + bytes);
  sender->child_count++;
  router->members[child].parent = parent;
  router->members[child].stage = sender->stage + 1;
}

// Gives each receiver a sender: a holder, or with `relays` one of themselves.
static void serve(Router *router, Members holders, Members receivers, bool relays, int64_t bytes) {
  // Looking through all holders for each receiver would take quadratic time.
  enum { CANDIDATES = 16 };
  int32_t relay = relays && receivers.count > 1 ? least_busy(router, receivers, false) : NOBODY;
  if (relay != NOBODY)
    link_members(router, least_busy(router, holders, false), relay, bytes);
  size_t windows = receivers.count > CANDIDATES ? (holders.count + CANDIDATES - 1) / CANDIDATES : 1;
  for (size_t at = 0; at < receivers.count; at++) {
    size_t window = (at + (size_t)router->cell * receivers.count) % windows;
    size_t first = holders.count * window / windows, end = holders.count * (window + 1) / windows;
    Members some = {holders.items + first, end - first, 0};
    if (receivers.items[at] != relay)
      link_members(router, relay != NOBODY ? relay : least_busy(router, some, false),
                   receivers.items[at], bytes);
  }
}

static void choose_senders(Router *router, bool relays, int64_t bytes) {
  router->entries.count = 0;
  for (Members holders = router->holders, rest = router->lackers; rest.count > 0;) {
    int64_t node = router->members[*rest.items].node;
    Members lackers = take_node(router, &rest, node), own = take_node(router, &holders, node);
    if (own.count > 0) {
      serve(router, own, lackers, relays, bytes);
      continue;
    }
    int32_t entry = router->entries.items[router->entries.count++] =
        least_busy(router, lackers, true);
    router->members[entry].entered_bytes += bytes;
  }
  serve(router, router->holders, router->entries, relays, bytes);
  Members rest = router->lackers;
  for (size_t at = 0; at < router->entries.count; at++) {
    int32_t entry = router->entries.items[at];
    Members lackers = take_node(router, &rest, router->members[entry].node);
    for (size_t index = 0; index < lackers.count; index++)
      if (lackers.items[index] != entry)
        link_members(router, entry, lackers.items[index], bytes);
  }
}

static bool add_flow(const Router *router, int32_t member, DistFlow flow) {
  return DIST_PUSH(router->pool, &router->flows[member].boxes, flow);
}

static bool add_links(Router *router, const DistFlowBox *box) {
  const int64_t *ranks = router->demand->ranks.items;
  for (size_t at = 0; at < router->lackers.count; at++) {
    int32_t child = router->lackers.items[at];
    Member *parent = &router->members[router->members[child].parent];
    if (!parent->children) {
      parent->children = DIST_NEW(router->pool, int64_t, parent->child_count);
      parent->child_count = 0;
    }
    if (!parent->children)
      return false;
    parent->children[parent->child_count++] = ranks[child];
  }
  const Members *lists[] = {&router->holders, &router->lackers};
  for (size_t list = 0; list < sizeof lists / sizeof *lists; list++)
    for (size_t at = 0; at < lists[list]->count; at++) {
      int32_t index = lists[list]->items[at];
      Member *member = &router->members[index];
      DistFlow flow = {box,
                       member->held,
                       member->wanted,
                       member->held ? NULL : &ranks[member->parent],
                       {member->children, member->child_count},
                       .stage = member->stage};
      if ((flow.from || flow.to.count) && !add_flow(router, index, flow))
        return false;
      member->children = NULL;
      member->child_count = member->stage = 0;
    }
  return true;
}

static const DistFlowBox *keep_box(const Router *router, const DistBox *box, DistElementType wire) {
  size_t dim_count = (size_t)box->dim_count;
  DistFlowBox kept = {router->source,
                      dist_pool_copy(router->pool, box->offset, dim_count, sizeof(int64_t)),
                      dist_pool_copy(router->pool, box->size, dim_count, sizeof(int64_t)), wire};
  return kept.offset && kept.size ? dist_pool_copy(router->pool, &kept, 1, sizeof kept) : NULL;
}

// A holder copies the cell to wherever it wants it. Another rank receives it once, and copies that.
static bool add_copies(const Router *router, const DistOverlap *cell, const DistFlowBox *box) {
  bool ok = true;
  for (size_t at = 0; at < cell->wanted_count; at++) {
    const DistPlacedBox *wanted = cell->wanted[at];
    for (size_t index = 0; ok && index < wanted->block->count; index++) {
      const Member *member = &router->members[wanted->block->items[index]];
      if (member->held || member->wanted != wanted || wanted->repeat_count > 0)
        ok = add_flow(router, wanted->block->items[index],
                      (DistFlow){box, member->held ? member->held : member->wanted, wanted,
                                 .rereads = !member->held});
    }
  }
  return ok;
}

static bool holders_are_swamped(const Router *router) {
  for (size_t at = 0; at < router->holders.count; at++)
    if (router->count.direct_bytes[router->holders.items[at]] > router->most_direct_bytes)
      return true;
  return false;
}

// The most ranks that could take turns at passing the cell on.
static size_t count_relays(const Router *router, bool relays, bool *out_is_swamped) {
  size_t most = 1, nodes = 0;
  bool has_own_holders = false;
  for (Members holders = router->holders, rest = router->lackers; rest.count > 0;) {
    int64_t node = router->members[*rest.items].node;
    size_t count = take_node(router, &rest, node).count;
    bool is_held = take_node(router, &holders, node).count > 0;
    has_own_holders |= is_held && count > 1;
    nodes += !is_held;
    most = (relays || !is_held) && count > most ? count : most;
  }
  *out_is_swamped = relays && (nodes > 1 || has_own_holders);
  return relays && nodes > most ? nodes : most;
}

// The outermost dim that can be cut that often, or else the longest.
static int dim_to_cut(const DistBox *box, int64_t parts) {
  int longest = 0;
  for (int dim = 0; dim < box->dim_count && box->size[longest] < parts; dim++)
    longest = box->size[dim] > box->size[longest] ? dim : longest;
  return longest;
}

static bool plan_cell(void *state, const DistOverlap *cell) {
  Router *router = state;
  meet(router, cell);
  DistElementType wire = cell->wanted[0]->wire;
  const DistFlowBox *whole = keep_box(router, &cell->box, wire);
  if (!whole || !add_copies(router, cell, whole))
    return false;
  if (router->lackers.count == 0)
    return true;
  qsort(router->holders.items, router->holders.count, sizeof(int32_t), compare_members);
  qsort(router->lackers.items, router->lackers.count, sizeof(int32_t), compare_members);
  bool relays;
  int64_t turns = (int64_t)count_relays(router, holders_are_swamped(router), &relays);
  int64_t element_bytes = dist_element_info(wire)->bytes;
  int64_t share = (int64_t)dist_wide_max(router->wanted_bytes / turns, router->small_bytes);
  int64_t parts =
      dist_least(turns, dist_chunk_size(dist_box_volume(&cell->box) * element_bytes, share));
  int dim = dim_to_cut(&cell->box, parts);
  int64_t size = cell->box.size[dim];
  parts = dist_least(parts, size);
  DistBox part = cell->box;
  for (int64_t at = 0; at < parts; at++, part.offset[dim] += part.size[dim]) {
    part.size[dim] = size / parts + (at < size % parts);
    const DistFlowBox *box = parts > 1 ? keep_box(router, &part, wire) : whole;
    choose_senders(router, relays, dist_box_volume(&part) * element_bytes);
    if (!box || !add_links(router, box))
      return false;
  }
  return true;
}

const DistFlows *dist_flows_plan(DistPool *pool, const DistDemand *demand,
                                 const DistFlowCount *count, const int64_t *piece_bytes,
                                 const DistPlanOptions *options) {
  int64_t pieces = piece_bytes[DIST_ARGUMENT] + piece_bytes[DIST_RESULT];
  Router router = {pool,
                   .demand = demand,
                   .count = *count,
                   .flows = DIST_NEW(pool, DistFlows, demand->ranks.count),
                   .most_direct_bytes = pieces <= options->small_bytes ? 2 * pieces : pieces,
                   .wanted_bytes = piece_bytes[DIST_RESULT],
                   .small_bytes = options->small_bytes};
  for (size_t at = 0; router.flows && at < demand->fills.count; at++) {
    const DistFillDemand *fill = &demand->fills.items[at];
    for (size_t index = 0; index < fill->box.block->count; index++)
      (void)DIST_PUSH(pool, &router.flows[fill->box.block->items[index]].fills, fill);
  }
  return visit_all(&router, begin(&router, options->ranks_per_node), plan_cell) ? router.flows
                                                                                : NULL;
}
