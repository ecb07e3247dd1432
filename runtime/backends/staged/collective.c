// Replicas get the same bits, and sums of f16 and bf16 are rounded once, and once more by a relay.
// format/staging.c bounds the slots that these routes take, and format/traffic.c predicts their
// bytes.
#include "runtime/backends/staged/collective.h"

#include "runtime/format/relays.h"

#include <limits.h>
#include <stdlib.h>

// While the tensors fit in the cache, a second hop costs more than both members of a pair reducing
// everything.
enum { PAIR_SWAP_BYTES = 128 * 1024 };

typedef struct Lowering {
  const DistrtTransfer *transfer;
  DistrtCollectiveRoutes *lowered;
  int next;         // the route to be added
  DistrtRelay self; // if the transfer has relays
} Lowering;

static DistrtRoute *add_route(Lowering *lowering, int stage, int64_t begin, int64_t count) {
  DistrtRoute *route = &lowering->lowered->routes[lowering->next++];
  *route = (DistrtRoute){.type = lowering->transfer->type,
                         .begin = begin,
                         .count = count,
                         .scale = {1, 1},
                         .stage = stage};
  return route;
}

// Adds a route that writes a member's tile of the output, or reads its tile of the input.
static DistrtRoute *add_tile(Lowering *lowering, const DistrtPart *part, int stage, int member,
                             bool writes) {
  DistrtTile *tile = &lowering->lowered->tiles[lowering->next];
  tile->view = writes ? distrt_view_tile(part->output, part->concat, member, tile->extents)
                      : distrt_view_tile(part->input, part->split, member, tile->extents);
  DistrtRoute *route = add_route(lowering, stage, 0, tile->view.count);
  *(writes ? &route->write : &route->read) = &tile->view;
  return route;
}

static DistrtRoute *add_share(Lowering *lowering, const DistrtPart *part, int stage, int member) {
  int members = lowering->transfer->member_count;
  int64_t begin = distrt_share(part->count, member, members);
  return add_route(lowering, stage, begin, distrt_share(part->count, member + 1, members) - begin);
}

static void send_to(const Lowering *lowering, DistrtRoute *route, int member) {
  route->to = &lowering->transfer->members[member];
  route->to_count = 1;
}

static void send_to_all(const Lowering *lowering, DistrtRoute *route) {
  route->to = lowering->lowered->others;
  route->to_count = lowering->lowered->other_count;
}

static void receive_from(const Lowering *lowering, DistrtRoute *route, int member) {
  route->from = &lowering->transfer->members[member];
  route->from_count = 1;
}

static void reduce_all(const Lowering *lowering, DistrtRoute *route) {
  route->from = lowering->lowered->others;
  route->from_count = lowering->lowered->other_count;
  route->reduce = lowering->transfer->reduce;
  route->scale = lowering->transfer->scale;
}

static void scatter_tiles(Lowering *lowering, const DistrtPart *part) {
  for (int m = 0; m < lowering->transfer->member_count; m++)
    if (m != lowering->transfer->self)
      send_to(lowering, add_tile(lowering, part, 0, m, false), m);
}

static void gather_tiles(Lowering *lowering, const DistrtPart *part) {
  for (int m = 0; m < lowering->transfer->member_count; m++)
    if (m != lowering->transfer->self)
      receive_from(lowering, add_tile(lowering, part, 1, m, true), m);
}

static DistrtRoute *add_own_tile(Lowering *lowering, const DistrtPart *part) {
  DistrtRoute *own = add_tile(lowering, part, 0, lowering->transfer->self, true);
  own->read = part->input;
  own->write = part->in_place ? NULL : own->write;
  return own;
}

static void lower_allgather(Lowering *lowering, const DistrtPart *part) {
  send_to_all(lowering, add_own_tile(lowering, part));
  gather_tiles(lowering, part);
}

static void lower_reduce_scatter(Lowering *lowering, const DistrtPart *part) {
  scatter_tiles(lowering, part);
  DistrtRoute *own = add_tile(lowering, part, 1, lowering->transfer->self, false);
  own->write = part->output;
  reduce_all(lowering, own);
}

static void lower_alltoall(Lowering *lowering, const DistrtPart *part) {
  scatter_tiles(lowering, part);
  gather_tiles(lowering, part);
  // A route has one tile, and the local copy needs two: the first route only lends its own.
  DistrtRoute *lender = add_tile(lowering, part, 0, lowering->transfer->self, false);
  add_tile(lowering, part, 0, lowering->transfer->self, true)->read = lender->read;
  lender->count = 0;
}

// A broadcast or a reduce from each member to the next, which the rounds turn into a pipeline.
static void lower_chain(Lowering *lowering, const DistrtPart *part) {
  const DistrtTransfer *transfer = lowering->transfer;
  int members = transfer->member_count, depth = distrt_chain_depth(transfer);
  DistrtRoute *route = add_route(lowering, depth, 0, part->count);
  bool reduces = transfer->kind == DISTRT_REDUCE, is_root = transfer->self == transfer->root;
  route->read = reduces || is_root ? part->input : NULL;
  route->write = !reduces || is_root ? part->output : NULL;
  route->reduce = transfer->reduce;
  if (reduces && is_root)
    route->scale = transfer->scale;
  if (depth > 0)
    receive_from(lowering, route, (transfer->self + members - 1) % members);
  if (depth < members - 1)
    send_to(lowering, route, (transfer->self + 1) % members);
}

// Each member reduces one share, and sends it to the root or to all.
static void lower_reduction(Lowering *lowering, const DistrtPart *part) {
  const DistrtTransfer *transfer = lowering->transfer;
  bool to_all = transfer->kind == DISTRT_ALLREDUCE;
  bool gets_result = to_all || transfer->self == transfer->root;
  for (int m = 0; m < transfer->member_count; m++) {
    if (m == transfer->self)
      continue;
    DistrtRoute *term = add_share(lowering, part, 0, m);
    term->read = part->input;
    send_to(lowering, term, m);
    if (gets_result) {
      DistrtRoute *result = add_share(lowering, part, 2, m);
      result->write = part->output;
      receive_from(lowering, result, m);
    }
  }
  DistrtRoute *own = add_share(lowering, part, 1, transfer->self);
  own->read = part->input;
  own->write = gets_result ? part->output : NULL;
  reduce_all(lowering, own);
  if (to_all)
    send_to_all(lowering, own);
  else if (!gets_result)
    send_to(lowering, own, transfer->root);
}

// A pair can swap whole tensors instead: the same bytes in one hop. The two then combine the terms
// in opposite orders, which gives the same bits only for a sum or product. A `?` size may call for
// either way, so both sets of routes exist and one is empty.
static void lower_pair_allreduce(Lowering *lowering, const DistrtPart *part) {
  const DistrtTransfer *transfer = lowering->transfer;
  int first = lowering->next;
  lower_reduction(lowering, part);
  bool commutes = transfer->reduce == DISTRT_REDUCE_SUM || transfer->reduce == DISTRT_REDUCE_PROD;
  bool swaps = commutes && transfer->rounds <= 1 &&
               part->count * (int64_t)distrt_type_size(transfer->type) <= PAIR_SWAP_BYTES;
  for (int r = first; swaps && r < lowering->next; r++)
    lowering->lowered->routes[r].count = 0;
  DistrtRoute *term = add_route(lowering, 0, 0, swaps ? part->count : 0);
  term->read = part->input;
  send_to_all(lowering, term);
  DistrtRoute *result = add_route(lowering, 1, 0, term->count);
  result->read = part->input;
  result->write = part->output;
  reduce_all(lowering, result);
}

// The rank that a member's tile passes between this rank and its owner: this rank itself if it is
// the relay, and NULL if the owner is on this node.
static const uint32_t *relay_for(const Lowering *lowering, int member) {
  const DistrtTransfer *transfer = lowering->transfer;
  uint32_t owner = transfer->members[member];
  if (!dist_crosses_nodes(owner, transfer->members[transfer->self],
                          transfer->nodes->ranks_per_node))
    return NULL;
  return distrt_relay(lowering->self.node, (size_t)dist_nodes_member_index(transfer->nodes, owner));
}

static DistrtRoute *add_owned(Lowering *lowering, const DistrtPart *part, int stage, int member,
                              bool writes) {
  if (lowering->transfer->kind != DISTRT_ALLREDUCE)
    return add_tile(lowering, part, stage, member, writes);
  DistrtRoute *route = add_share(lowering, part, stage, member);
  *(writes ? &route->write : &route->read) = writes ? part->output : part->input;
  return route;
}

// Terms go to a relay in stage 0, and to their owner in stage 1. Returns this rank's own route.
static DistrtRoute *reduce_by_relays(Lowering *lowering, const DistrtPart *part) {
  const DistrtTransfer *transfer = lowering->transfer;
  for (int m = 0; m < transfer->member_count; m++) {
    if (m == transfer->self)
      continue;
    const uint32_t *relay = relay_for(lowering, m);
    bool is_relay = relay && *relay == transfer->members[transfer->self];
    DistrtRoute *term = add_owned(lowering, part, !relay || is_relay, m, false);
    send_to(lowering, term, m);
    if (is_relay) {
      term->from = lowering->lowered->others;
      term->from_count = (int)lowering->self.node.count - 1;
      term->reduce = transfer->reduce;
    } else if (relay) {
      term->to = relay;
    }
  }
  DistrtRoute *own = add_owned(lowering, part, 2, transfer->self, false);
  own->write = part->output;
  reduce_all(lowering, own);
  return own;
}

// Every member sends what its `own` route has, which is of the same stage on all.
static void gather_by_relays(Lowering *lowering, const DistrtPart *part, DistrtRoute *own) {
  const DistrtTransfer *transfer = lowering->transfer;
  send_to_all(lowering, own);
  for (int m = 0; m < transfer->member_count; m++) {
    if (m == transfer->self)
      continue;
    const uint32_t *relay = relay_for(lowering, m);
    bool is_relay = relay && *relay == transfer->members[transfer->self];
    DistrtRoute *tile = add_owned(lowering, part, own->stage + 1 + (relay && !is_relay), m, true);
    receive_from(lowering, tile, m);
    if (is_relay) {
      tile->to = lowering->lowered->others;
      tile->to_count = (int)lowering->self.node.count - 1;
    } else if (relay) {
      tile->from = relay;
    }
  }
}

static void lower_by_relays(Lowering *lowering, const DistrtPart *part) {
  DistrtTransferKind kind = lowering->transfer->kind;
  DistrtRoute *own =
      kind == DISTRT_ALLGATHER ? add_own_tile(lowering, part) : reduce_by_relays(lowering, part);
  if (kind != DISTRT_REDUCE_SCATTER)
    gather_by_relays(lowering, part, own);
}

static void lower_part(Lowering *lowering, const DistrtPart *part) {
  const DistrtTransfer *transfer = lowering->transfer;
  if (transfer->relays)
    lower_by_relays(lowering, part);
  else if (transfer->kind == DISTRT_ALLGATHER)
    lower_allgather(lowering, part);
  else if (transfer->kind == DISTRT_REDUCE_SCATTER)
    lower_reduce_scatter(lowering, part);
  else if (transfer->kind == DISTRT_ALLTOALL)
    lower_alltoall(lowering, part);
  else if (!distrt_reduces_by_shares(transfer))
    lower_chain(lowering, part);
  else if (transfer->kind == DISTRT_ALLREDUCE && transfer->member_count == 2 &&
           transfer->part_count == 1)
    lower_pair_allreduce(lowering, part);
  else
    lower_reduction(lowering, part);
}

static void list_others(const DistrtTransfer *transfer, DistrtCollectiveRoutes *lowered) {
  if (!transfer->relays) {
    for (int m = 0; m + 1 < transfer->member_count; m++)
      lowered->others[lowered->other_count++] = transfer->members[m + (m >= transfer->self)];
    return;
  }
  DistrtRelay self = distrt_relay_self(transfer);
  for (size_t at = 0; at < self.node.count; at++)
    if (self.node.members[at].rank != transfer->members[transfer->self])
      lowered->others[lowered->other_count++] = self.node.members[at].rank;
  for (size_t index = 0; index < transfer->nodes->node_count; index++) {
    DistNode node = dist_nodes_at(transfer->nodes, (int64_t)index);
    if (node.members != self.node.members)
      lowered->others[lowered->other_count++] = *distrt_relay(node, self.index);
  }
}

static bool allocate(const DistrtTransfer *transfer, DistrtCollectiveRoutes *lowered) {
  size_t members = (size_t)transfer->member_count;
  size_t most_routes = (size_t)transfer->part_count * 2 * members + 1;
  if (most_routes > INT_MAX)
    return false;
  lowered->routes = calloc(most_routes, sizeof *lowered->routes);
  lowered->tiles = calloc(most_routes, sizeof *lowered->tiles);
  lowered->others = calloc(members, sizeof *lowered->others);
  if (!lowered->routes || !lowered->tiles || !lowered->others) {
    distrt_collective_routes_destroy(lowered);
    return false;
  }
  list_others(transfer, lowered);
  return true;
}

bool distrt_collective_lower(const DistrtTransfer *transfer, DistrtCollectiveRoutes *lowered) {
  if (!lowered->routes && !allocate(transfer, lowered))
    return false;
  Lowering lowering = {transfer, lowered, .next = 0};
  if (transfer->relays)
    lowering.self = distrt_relay_self(transfer);
  for (int p = 0; p < transfer->part_count; p++)
    lower_part(&lowering, &transfer->parts[p]);
  lowered->route_count = lowering.next;
  for (int r = 0; r < lowered->route_count; r++)
    distrt_route_find_access(&lowered->routes[r]);
  return true;
}

void distrt_collective_routes_destroy(DistrtCollectiveRoutes *lowered) {
  free(lowered->routes);
  free(lowered->tiles);
  free(lowered->others);
  *lowered = (DistrtCollectiveRoutes){0};
}
