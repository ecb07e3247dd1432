#include "planner/reshard/step.h"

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
