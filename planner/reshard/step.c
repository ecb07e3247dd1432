#include "planner/reshard/step.h"

#include "core/nodes.h"
#include "planner/reshard/wide.h"

const char *dist_step_kind_name(DistTransferKind kind) {
  static const char *const NAMES[] = {
      [DIST_TRANSFER_IDLE] = "idle",
      [DIST_TRANSFER_KEEP] = "keep",
      [DIST_TRANSFER_LOCAL] = "local",
      [DIST_TRANSFER_ALLREDUCE] = "allreduce",
      [DIST_TRANSFER_REDUCE_SCATTER] = "reduce_scatter",
      [DIST_TRANSFER_ALLGATHER] = "allgather",
      [DIST_TRANSFER_ALLTOALL] = "alltoall",
      [DIST_TRANSFER_BROADCAST] = "broadcast",
      [DIST_TRANSFER_REDUCE] = "reduce",
      [DIST_TRANSFER_SEND] = "send",
      [DIST_TRANSFER_RECV] = "recv",
      [DIST_TRANSFER_EXCHANGE] = "exchange",
  };
  return NAMES[kind];
}

static DistWide piece_bytes(const DistLayout *layout, const DistShape *shape, int64_t rank) {
  DistShape local;
  if (!dist_layout_local_shape(layout, shape, rank, &local))
    return 0;
  return (DistWide)dist_shape_volume(&local) * dist_element_info(shape->element)->bytes;
}

// A broadcast's chain starts at the root and goes on in group order; a reduce's ends at the root.
static void chain_traffic(const DistStep *step, int64_t rank, DistWide bytes, DistWide *out_sent,
                          DistWide *out_received) {
  size_t count = step->group.count, root = 0;
  while (step->group.items[root] != step->peer)
    root++;
  size_t first = step->kind == DIST_TRANSFER_BROADCAST ? root : root + 1;
  *out_received = rank == step->group.items[first % count] ? 0 : bytes;
  *out_sent = rank == step->group.items[(first + count - 1) % count] ? 0 : bytes;
}

void dist_step_traffic(const DistStep *step, const DistShape *shape, int64_t rank,
                       int64_t *out_sent, int64_t *out_received) {
  DistWide operand = piece_bytes(step->src, shape, rank),
           result = piece_bytes(step->dst, shape, rank);
  DistWide whole = dist_wide_max(operand, result), members = step->group.count;
  DistWide sent = 0, received = 0;
  switch (step->kind) {
  case DIST_TRANSFER_ALLREDUCE:
    sent = received = 2 * whole * (members - 1) / members;
    break;
  case DIST_TRANSFER_REDUCE_SCATTER:
  case DIST_TRANSFER_ALLGATHER:
  case DIST_TRANSFER_ALLTOALL:
    sent = received = whole * (members - 1) / members;
    if (step->bounds) {
      size_t own = 0;
      while (step->group.items[own] != rank)
        own++;
      DistWide tile = whole / step->bounds[members] * (step->bounds[own + 1] - step->bounds[own]);
      sent = tile * (members - 1);
      received = whole - tile;
    }
    break;
  case DIST_TRANSFER_BROADCAST:
  case DIST_TRANSFER_REDUCE:
    chain_traffic(step, rank, whole, &sent, &received);
    break;
  case DIST_TRANSFER_SEND:
    sent = operand;
    break;
  case DIST_TRANSFER_RECV:
    received = result;
    break;
  default:
    for (size_t i = 0; i < step->route_count; i++) {
      const DistRoute *route = &step->routes[i];
      DistWide bytes =
          (DistWide)dist_route_volume(route) * dist_element_info(shape->element)->bytes;
      sent += bytes * route->to.count;
      received += bytes * route->from.count;
    }
  }
  *out_sent = dist_saturate(sent);
  *out_received = dist_saturate(received);
}

// As runtime/format/relays.h has it. A broadcast or a reduce may become routes that know nothing of
// nodes, so it counts as if all its hops crossed.
static DistWide across_in_group(DistTransferKind kind, const DistNodes *nodes, DistWide whole) {
  DistWide members = nodes->member_count, others = nodes->node_count - 1, pairs = members * members;
  if (kind == DIST_TRANSFER_BROADCAST || kind == DIST_TRANSFER_REDUCE)
    return others ? whole * (members - 1) : 0;
  if (kind != DIST_TRANSFER_ALLTOALL)
    return whole * others * (kind == DIST_TRANSFER_ALLREDUCE ? 2 : 1);
  for (size_t index = 0; index < nodes->node_count; index++) {
    DistWide near = dist_nodes_at(nodes, (int64_t)index).count;
    pairs -= near * near;
  }
  return whole / members * pairs;
}

bool dist_step_across(const DistStep *step, const DistShape *shape, int64_t rank,
                      int64_t ranks_per_node, DistPool *pool, int64_t *out_bytes) {
  DistWide bytes = 0;
  if (step->group.count > 0 && *step->group.items == rank) {
    const DistNodes *nodes =
        dist_nodes_create(pool, step->group.items, step->group.count, ranks_per_node);
    if (!nodes)
      return false;
    bytes = across_in_group(
        step->kind, nodes,
        dist_wide_max(piece_bytes(step->src, shape, rank), piece_bytes(step->dst, shape, rank)));
  } else if (step->kind == DIST_TRANSFER_RECV) {
    bytes = dist_crosses_nodes(step->peer, rank, ranks_per_node)
                ? piece_bytes(step->dst, shape, rank)
                : 0;
  }
  for (size_t i = 0; step->kind == DIST_TRANSFER_EXCHANGE && i < step->route_count; i++)
    for (size_t from = 0; from < step->routes[i].from.count; from++)
      if (dist_crosses_nodes(step->routes[i].from.items[from], rank, ranks_per_node))
        bytes += (DistWide)dist_route_volume(&step->routes[i]) *
                 dist_element_info(shape->element)->bytes;
  *out_bytes = dist_saturate(bytes);
  return true;
}
