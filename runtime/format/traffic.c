// The bytes that a transfer moves. They are exactly those of backends/staged/collective.c's routes,
// and for a GPU those of NCCL's ring, which pads short tiles.
#include "runtime/format/relays.h"
#include "runtime/format/types.h"

bool distrt_reduces_by_shares(const DistrtTransfer *transfer) {
  if (transfer->kind != DISTRT_REDUCE)
    return transfer->kind == DISTRT_ALLREDUCE;
  bool rounds = dist_element_is_narrow((DistElementType)transfer->type) &&
                (transfer->reduce == DISTRT_REDUCE_SUM || transfer->reduce == DISTRT_REDUCE_PROD);
  return rounds && transfer->member_count > 2 && !transfer->on_gpu;
}

// NCCL has no 16-bit integers, and takes equal tiles only.
bool distrt_suits_nccl_call(const DistrtTransfer *transfer, bool has_bounds) {
  return transfer->on_gpu && !has_bounds &&
         (transfer->kind == DISTRT_ALLGATHER || !distrt_type_is_short(transfer->type));
}

void distrt_traffic_add(DistrtTraffic *sum, DistrtTraffic more, int64_t times) {
  sum->sent_bytes += more.sent_bytes * times;
  sum->received_bytes += more.received_bytes * times;
  sum->across_bytes += more.across_bytes * times;
}

// The rest count elements. This is a member's tile, or its share of a tensor that has no tiles.
static int64_t owned(const DistrtTransfer *transfer, const DistrtPart *part, int member) {
  int64_t members = transfer->member_count, extents[DISTRT_MAX_DIMS];
  if (part->split)
    return distrt_view_tile(part->input, part->split, member, extents).count;
  if (part->concat)
    return distrt_view_tile(part->output, part->concat, member, extents).count;
  return distrt_share(part->count, member + 1, members) -
         distrt_share(part->count, member, members);
}

static int64_t whole(const DistrtPart *part) {
  return part->split ? part->input->count : part->concat ? part->output->count : part->count;
}

// What this rank receives as the tiles are gathered, and as they are reduced. It sends as much in
// the other of the two.
typedef struct Arrivals {
  int64_t count, across;
} Arrivals;

typedef struct Phases {
  Arrivals gather, reduce;
} Phases;

static Phases count_direct(const DistrtTransfer *transfer, const DistrtPart *part) {
  int64_t own = owned(transfer, part, transfer->self), members = transfer->member_count;
  Phases phases = {{whole(part) - own, 0}, {own * (members - 1), 0}};
  if (!transfer->nodes || transfer->nodes->node_count == 1)
    return phases;
  DistNode node = dist_nodes_near(transfer->nodes, transfer->members[transfer->self]);
  phases.reduce.across = own * (members - (int64_t)node.count);
  phases.gather.across = whole(part);
  for (size_t at = 0; at < node.count; at++)
    phases.gather.across -= owned(transfer, part, (int)node.members[at].position);
  return phases;
}

static Phases count_relayed(const DistrtTransfer *transfer, const DistrtPart *part) {
  DistrtRelay self = distrt_relay_self(transfer);
  int64_t own = owned(transfer, part, transfer->self), members = transfer->member_count;
  bool is_even = part->split || part->concat ? part->count * members == whole(part)
                                             : part->count % members == 0;
  int64_t relayed = is_even ? own * (int64_t)self.tile_count : 0;
  for (size_t tile = 0; !is_even && tile < self.tile_count; tile++)
    relayed += owned(transfer, part, distrt_relayed_member(transfer, &self, tile));
  int64_t across = own * ((int64_t)transfer->nodes->node_count - 1);
  return (Phases){{whole(part) - own, relayed},
                  {(own + relayed) * ((int64_t)self.node.count - 1) + across, across}};
}

static DistrtTraffic by_owners(const DistrtTransfer *transfer, const DistrtPart *part) {
  Phases phases = transfer->relays ? count_relayed(transfer, part) : count_direct(transfer, part);
  DistrtTraffic gather = {phases.reduce.count, phases.gather.count, phases.gather.across};
  DistrtTraffic reduce = {phases.gather.count, phases.reduce.count, phases.reduce.across};
  if (transfer->kind == DISTRT_REDUCE)
    gather = transfer->self == transfer->root
                 ? (DistrtTraffic){0, gather.received_bytes, gather.across_bytes}
                 : (DistrtTraffic){owned(transfer, part, transfer->self), 0, 0};
  DistrtTraffic traffic = {0};
  distrt_traffic_add(&traffic, gather, transfer->kind != DISTRT_REDUCE_SCATTER);
  distrt_traffic_add(&traffic, reduce, transfer->kind != DISTRT_ALLGATHER);
  return traffic;
}

// A ring enters each node once, and NCCL's several rings do so by different members.
static DistrtTraffic by_ring(const DistrtTransfer *transfer, const DistrtPart *part) {
  int64_t count = part->count * (transfer->member_count - 1);
  DistrtTraffic traffic = transfer->kind == DISTRT_ALLREDUCE ? by_owners(transfer, part)
                                                             : (DistrtTraffic){count, count, 0};
  if (transfer->nodes && transfer->nodes->node_count > 1) {
    DistrtRelay self = distrt_relay_self(transfer);
    int64_t place = transfer->nodes->members + self.index - self.node.members;
    traffic.across_bytes =
        distrt_share(traffic.received_bytes, place + 1, (int64_t)self.node.count) -
        distrt_share(traffic.received_bytes, place, (int64_t)self.node.count);
  }
  return traffic;
}

static DistrtTraffic by_pairs(const DistrtTransfer *transfer, int64_t count) {
  int64_t members = transfer->member_count, near = members;
  if (transfer->nodes)
    near = (int64_t)dist_nodes_near(transfer->nodes, transfer->members[transfer->self]).count;
  return (DistrtTraffic){count * (members - 1), count * (members - 1), count * (members - near)};
}

static DistrtTraffic by_chain(const DistrtTransfer *transfer, int64_t count) {
  int depth = distrt_chain_depth(transfer), members = transfer->member_count;
  bool crosses =
      transfer->nodes &&
      dist_crosses_nodes(transfer->members[(transfer->self + members - 1) % members],
                         transfer->members[transfer->self], transfer->nodes->ranks_per_node);
  return (DistrtTraffic){depth == members - 1 ? 0 : count, depth > 0 ? count : 0,
                         depth > 0 && crosses ? count : 0};
}

static DistrtTraffic count_part(const DistrtTransfer *transfer, const DistrtPart *part) {
  if (transfer->kind == DISTRT_ALLTOALL)
    return by_pairs(transfer, part->count);
  if (!part->split && !part->concat && !distrt_reduces_by_shares(transfer))
    return by_chain(transfer, part->count);
  bool has_bounds = part->concat && part->output->bounds;
  return !transfer->relays && distrt_suits_nccl_call(transfer, has_bounds)
             ? by_ring(transfer, part)
             : by_owners(transfer, part);
}

DistrtTraffic distrt_transfer_traffic(const DistrtTransfer *transfer, const DistrtRankCode *code) {
  DistrtTraffic traffic = {0};
  for (int i = 0; i < transfer->route_count; i++) {
    const DistrtRoute *route = &transfer->routes[i];
    DistrtTraffic peers = {route->to_count, route->from_count, 0};
    for (int from = 0; code->program->ranks_per_node && from < route->from_count; from++)
      peers.across_bytes +=
          dist_crosses_nodes(route->from[from], code->rank, code->program->ranks_per_node);
    distrt_traffic_add(&traffic, peers, route->count * (int64_t)distrt_type_size(route->type));
  }
  for (int i = 0; i < transfer->part_count; i++)
    distrt_traffic_add(&traffic, count_part(transfer, &transfer->parts[i]),
                       (int64_t)distrt_type_size(transfer->type));
  return traffic;
}
