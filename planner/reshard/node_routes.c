#include "planner/reshard/node_routes.h"

#include "planner/reshard/node_holders.h"

enum { NOBODY = -1, BRANCHES = 2, MOST_ROUTES = 1 << 21 };

bool dist_request_routes_by_nodes(const DistRequest *request) {
  // A gatherer's sum travels unscaled, and in f16 it can overflow where the average does not.
  bool may_overflow = request->shape.element == DIST_F16 && dist_layout_divisor(&request->src) > 1;
  return request->spans_nodes && !may_overflow;
}

bool dist_cells_take_many_routes(const DistCells *cells) {
  DistWide blocks = dist_most(cells->src->block_count, cells->dst->block_count);
  DistWide turns = dist_least(cells->request->options.ranks_per_node,
                              dist_most(cells->src->addends, cells->dst->replicas));
  return dist_wide_max(cells->count, blocks * turns) *
             (cells->src->addends + cells->dst->replicas) >
         MOST_ROUTES;
}

// Some nodes, each in a *slot*. The first `roots` slots hang on the owner or on the holders, and
// each later one on an earlier slot.
typedef struct Tree {
  const DistNodes *nodes;
  int64_t first; // the node in slot 0
  int64_t slots, roots;
  uint64_t turn;
} Tree;

static DistNode node_in(const Tree *tree, int64_t slot) {
  return dist_nodes_at(tree->nodes, (tree->first + slot) % (int64_t)tree->nodes->node_count);
}

// NOBODY if the rank's node is not in the list.
static int64_t slot_of(const Tree *tree, int64_t rank) {
  int64_t index = dist_nodes_node_index(tree->nodes, rank),
          count = (int64_t)tree->nodes->node_count;
  return index < 0 ? NOBODY : (index + count - tree->first) % count;
}

static int64_t parent_of(const Tree *tree, int64_t slot) {
  return slot < tree->roots ? NOBODY : (slot - tree->roots) / BRANCHES;
}

static int64_t first_child(const Tree *tree, int64_t slot) {
  return dist_least(tree->roots + BRANCHES * slot, tree->slots);
}

// One rank's route for one part, as it is put together.
typedef struct Part {
  DistPlan *plan;
  const DistCells *cells;
  const DistJob *job;
  DistRoute route;
  DIST_VECTOR(int64_t) from, to;
  const DistNodes *holders; // of the finished value
  uint64_t holder_turn;
  int held_stage;
  Tree entries;
} Part;

static void begin_route(Part *part, DistPart share) {
  part->route = dist_box_route(&part->job->cell->box, false, false);
  part->route.part = share;
}

static void receive_from(Part *part, int64_t rank) {
  (void)DIST_PUSH(part->plan->pool, &part->from, rank);
}

static void send_to(Part *part, int64_t rank) {
  (void)DIST_PUSH(part->plan->pool, &part->to, rank);
}

// ---- From the holders to the consumers ----

// The rank that has the part first on a consumer's node.
static int64_t head_of(const Part *part, int64_t slot, bool *out_holds) {
  DistNode consumers = node_in(&part->entries, slot);
  DistNode holders = dist_nodes_near(part->holders, consumers.members->rank);
  *out_holds = holders.count > 0;
  return dist_node_turn(*out_holds ? holders : consumers, part->entries.turn)->rank;
}

static int head_stage(const Part *part, int64_t slot) {
  int stage = part->held_stage;
  for (bool holds = false; slot != NOBODY; slot = parent_of(&part->entries, slot), stage++) {
    head_of(part, slot, &holds);
    if (holds)
      break;
  }
  return stage;
}

static void send_to_entries(Part *part, int64_t first, int64_t end, int64_t step) {
  for (int64_t slot = first; slot < end; slot += step) {
    bool holds;
    int64_t head = head_of(part, slot, &holds);
    if (!holds)
      send_to(part, head);
  }
}

static int64_t server_of(const Part *part, DistNode holders, const DistNodeMember *consumer) {
  return dist_node_turn(holders,
                        part->holder_turn + (uint64_t)(consumer - part->entries.nodes->members))
      ->rank;
}

static void serve_own_node(Part *part, int64_t slot) {
  DistNode consumers = node_in(&part->entries, slot);
  DistNode holders = dist_nodes_near(part->holders, part->plan->rank);
  for (const DistNodeMember *consumer = consumers.members;
       consumer < consumers.members + consumers.count; consumer++)
    if (holders.count > 0 ? dist_nodes_member_index(part->holders, consumer->rank) < 0 &&
                                server_of(part, holders, consumer) == part->plan->rank
                          : consumer->rank != part->plan->rank)
      send_to(part, consumer->rank);
}

static void pass_on(Part *part, int64_t slot) {
  const Tree *tree = &part->entries;
  send_to_entries(part, first_child(tree, slot), first_child(tree, slot + 1), 1);
}

static void distribute_as_holder(Part *part, int64_t index) {
  const Tree *tree = &part->entries;
  int64_t rank = part->plan->rank, slot = slot_of(tree, rank);
  int64_t count = (int64_t)part->holders->member_count;
  int64_t first = (index + count - (int64_t)(part->holder_turn % (uint64_t)count)) % count;
  send_to_entries(part, first, dist_least(tree->roots, tree->slots), count);
  bool holds;
  if (slot != NOBODY && head_of(part, slot, &holds) == rank)
    pass_on(part, slot);
  if (slot != NOBODY)
    serve_own_node(part, slot);
}

static void distribute_as_consumer(Part *part, int64_t index) {
  const Tree *tree = &part->entries;
  int64_t rank = part->plan->rank, slot = slot_of(tree, rank), parent = parent_of(tree, slot);
  bool holds;
  int64_t head = head_of(part, slot, &holds);
  part->route.write = part->job->cell->box.offset;
  part->route.stage = head_stage(part, slot) + (head != rank);
  if (holds) {
    receive_from(
        part, server_of(part, dist_nodes_near(part->holders, rank), &tree->nodes->members[index]));
  } else if (head != rank) {
    receive_from(part, head);
  } else {
    DistNode all = {part->holders->members, part->holders->member_count};
    receive_from(part, parent == NOBODY
                           ? dist_node_turn(all, part->holder_turn + (uint64_t)slot)->rank
                           : head_of(part, parent, &holds));
    pass_on(part, slot);
    serve_own_node(part, slot);
  }
}

static bool add_route(Part *part) {
  DistRoute route = part->route;
  route.from = (DistRanks){part->from.items, part->from.count};
  route.to = (DistRanks){part->to.items, part->to.count};
  begin_route(part, route.part);
  part->from = (__typeof__(part->from)){0};
  part->to = (__typeof__(part->to)){0};
  return route.from.count + route.to.count == 0 || dist_plan_add_route(part->plan, route);
}

static bool distribute(Part *part) {
  int64_t held = dist_nodes_member_index(part->holders, part->plan->rank);
  int64_t wanted = dist_nodes_member_index(part->entries.nodes, part->plan->rank);
  if (held >= 0) {
    if (part->job->addend_count == 1)
      part->route.read = part->job->cell->box.offset;
    part->route = dist_route_scaled(part->route, part->job->scale);
    part->route.stage = part->held_stage;
    distribute_as_holder(part, held);
  } else if (wanted >= 0) {
    distribute_as_consumer(part, wanted);
  }
  return add_route(part);
}

// ---- From the addends to the owner ----

// A consumer that holds an addend, or else one on a node that does: each saves a transfer.
static bool choose_owner(const Part *part, int64_t *out_owner, int64_t *out_replica) {
  const DistJob *job = part->job;
  const DistTiling *src = part->cells->src;
  uint64_t turn = part->entries.turn;
  if (job->residents.count > 0) {
    const DistResident *resident = &job->residents.items[turn % (uint64_t)job->residents.count];
    *out_owner = resident->rank;
    *out_replica = resident->has.replica;
    return true;
  }
  const DistNodes *holders = dist_request_holders(part->cells->request, src, job->cell->src.block,
                                                  DIST_ALL_HOLDERS, DIST_ALL_HOLDERS);
  int64_t replicas = job->cell->src.replicas;
  *out_owner = dist_node_turn(node_in(&part->entries, 0), turn)->rank;
  *out_replica = (int64_t)(part->holder_turn % (uint64_t)replicas);
  for (int64_t slot = 0; holders && slot < part->entries.slots; slot++) {
    int64_t consumer = dist_node_turn(node_in(&part->entries, slot), turn)->rank;
    DistNode near = dist_nodes_near(holders, consumer);
    for (size_t at = 0; at < near.count; at++) {
      int64_t position = dist_node_turn(near, part->holder_turn + at)->position;
      if (dist_job_has_addend(job, position / replicas)) {
        *out_owner = consumer;
        *out_replica = position % replicas;
        return true;
      }
    }
  }
  return holders != NULL;
}

static const DistNodes *list_addends(const Part *part, int64_t replica) {
  const DistJob *job = part->job;
  const DistTiling *src = part->cells->src;
  DistRequest *request = part->cells->request;
  if (job->addend_count == src->addends)
    return dist_request_holders(request, src, job->cell->src.block, DIST_ALL_HOLDERS, replica);
  int64_t *ranks = DIST_NEW(part->plan->pool, int64_t, (size_t)job->addend_count);
  for (int64_t at = 0; ranks && at < job->addend_count; at++)
    ranks[at] = dist_tiling_holders(src, job->cell->src.block, job->addends[at])[replica];
  return ranks ? dist_nodes_create(part->plan->pool, ranks, (size_t)job->addend_count,
                                   request->options.ranks_per_node)
               : NULL;
}

static int64_t gatherer_in(const Tree *tree, int64_t slot) {
  return dist_node_turn(node_in(tree, slot), tree->turn)->rank;
}

static int depth_of(const Tree *tree, int64_t slot) {
  int depth = 0;
  for (; slot != NOBODY; slot = parent_of(tree, slot))
    depth++;
  return depth;
}

static void gather(Part *part, const Tree *tree, int64_t first_slot, int64_t end_slot) {
  DistNode near = dist_nodes_near(tree->nodes, part->plan->rank);
  for (size_t at = 0; at < near.count; at++)
    if (near.members[at].rank != part->plan->rank)
      receive_from(part, near.members[at].rank);
  for (int64_t slot = first_slot; slot < end_slot; slot++)
    receive_from(part, gatherer_in(tree, slot));
}

// The owner's node is left out of the tree. Its route is left open, for it to distribute.
static bool reduce(Part *part, const DistNodes *addends, int64_t owner, int64_t roots) {
  int64_t rank = part->plan->rank, home = dist_nodes_node_index(addends, owner);
  int64_t count = (int64_t)addends->node_count;
  Tree tree = {addends,
               home < 0 ? (int64_t)(part->holder_turn % (uint64_t)count) : (home + 1) % count,
               count - (home >= 0), roots, part->holder_turn};
  part->held_stage = depth_of(&tree, tree.slots - 1) + 1;
  bool reads = dist_nodes_member_index(addends, rank) >= 0;
  part->route.read = reads ? part->job->cell->box.offset : NULL;
  if (rank == owner) {
    part->route.write = part->job->cell->box.offset;
    gather(part, &tree, 0, dist_least(roots, tree.slots));
    return true;
  }
  if (!reads)
    return true;
  int64_t slot = slot_of(&tree, rank), parent = parent_of(&tree, slot);
  int64_t gatherer = slot == tree.slots ? owner : gatherer_in(&tree, slot);
  part->route.stage =
      part->held_stage - (gatherer == owner ? 0 : depth_of(&tree, slot)) - (gatherer != rank);
  if (gatherer == rank)
    gather(part, &tree, first_child(&tree, slot), first_child(&tree, slot + 1));
  send_to(part, gatherer != rank   ? gatherer
                : parent == NOBODY ? owner
                                   : gatherer_in(&tree, parent));
  return add_route(part);
}

// ---- Parts ----

// How many nodes a rank with such a block may deal with, within a block of each side.
static int64_t count_roots(const DistCell *cell, const DistCellPlace *own) {
  DistWide both = (DistWide)cell->src.block_volume + cell->dst.block_volume;
  return dist_least(dist_most(dist_saturate(both / own->block_volume), BRANCHES), INT32_MAX);
}

static bool add_reduced_part(Part *part) {
  const DistCell *cell = part->job->cell;
  int64_t owner, replica;
  const DistNodes *addends =
      choose_owner(part, &owner, &replica) ? list_addends(part, replica) : NULL;
  if (!addends || !reduce(part, addends, owner, count_roots(cell, &cell->dst)))
    return false;
  DistNodeMember member = {(uint32_t)owner, 0};
  uint32_t starts[2];
  DistNodes holders = dist_nodes_sort(&member, 1, addends->ranks_per_node, starts);
  part->holders = &holders;
  part->entries.roots = BRANCHES;
  bool ok = distribute(part);
  part->holders = NULL;
  return ok;
}

static int64_t count_parts(const DistCells *cells, const DistJob *job, const DistNodes *consumers) {
  const DistCell *cell = job->cell;
  DistWide bytes = dist_request_element_bytes(cells->request);
  int64_t senders = dist_most(job->addend_count,
                              dist_chunk_size(cell->src.replicas, (int64_t)consumers->node_count));
  int64_t parts = dist_most(dist_count_turns((int64_t)consumers->most_members, bytes * cell->volume,
                                             bytes * cell->dst.block_volume),
                            dist_count_turns(dist_least(senders, consumers->ranks_per_node),
                                             bytes * cell->volume, bytes * cell->src.block_volume));
  return dist_least(parts, cell->volume);
}

bool dist_plan_add_node_routes(DistPlan *plan, const DistCells *cells, const DistJob *job) {
  const DistCell *cell = job->cell;
  const DistNodes *consumers = dist_request_holders(cells->request, cells->dst, cell->dst.block,
                                                    job->target, DIST_ALL_HOLDERS);
  const DistNodes *holders = job->addend_count > 1
                                 ? NULL
                                 : dist_request_holders(cells->request, cells->src, cell->src.block,
                                                        *job->addends, DIST_ALL_HOLDERS);
  bool ok = !cells->request->pool->exhausted;
  int64_t parts = ok ? count_parts(cells, job, consumers) : 0;
  for (int64_t index = 0; ok && index < parts; index++) {
    uint64_t turn = (uint64_t)(cell->dst.start / cell->volume * parts + index);
    Part part = {plan,
                 cells,
                 job,
                 .holders = holders,
                 .holder_turn =
                     (uint64_t)((cell->src.start / cell->volume + cell->src.block) * parts + index),
                 .entries = {consumers,
                             (int64_t)(turn / consumers->most_members % consumers->node_count),
                             (int64_t)consumers->node_count,
                             count_roots(cell, &cell->src) * cell->src.replicas, turn}};
    begin_route(&part, (DistPart){index, index + 1, parts});
    ok = holders ? distribute(&part) : add_reduced_part(&part);
  }
  return ok && !plan->pool->exhausted;
}
