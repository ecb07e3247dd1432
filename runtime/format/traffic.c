// The bytes that a transfer moves. They are exactly those of backends/staged/collective.c's routes,
// and for a GPU those of NCCL's ring, which pads short tiles.
#include "runtime/format/code.h"
#include "runtime/format/types.h"

bool distrt_reduces_by_shares(const DistrtTransfer *transfer) {
  if (transfer->kind != DISTRT_REDUCE)
    return transfer->kind == DISTRT_ALLREDUCE;
  bool rounds = dist_element_is_narrow((DistElementType)transfer->type) &&
                (transfer->reduce == DISTRT_REDUCE_SUM || transfer->reduce == DISTRT_REDUCE_PROD);
  return rounds && transfer->member_count > 2 && !transfer->on_gpu;
}

// These three count elements.
static DistrtTraffic by_shares(const DistrtTransfer *transfer, int64_t count) {
  int64_t n = transfer->member_count;
  int64_t own = distrt_share(count, transfer->self + 1, n) - distrt_share(count, transfer->self, n);
  int64_t others = count - own, terms = own * (n - 1);
  if (transfer->kind == DISTRT_ALLREDUCE)
    return (DistrtTraffic){others + terms, terms + others};
  return transfer->self == transfer->root ? (DistrtTraffic){others, terms + others}
                                          : (DistrtTraffic){count, terms};
}

static DistrtTraffic by_chain(const DistrtTransfer *transfer, int64_t count) {
  int depth = distrt_chain_depth(transfer);
  return (DistrtTraffic){depth == transfer->member_count - 1 ? 0 : count, depth == 0 ? 0 : count};
}

static DistrtTraffic by_tiles(const DistrtTransfer *transfer, const DistrtPart *part) {
  int64_t peers = transfer->member_count - 1, extents[DISTRT_MAX_DIMS];
  // NCCL has no 16-bit integers, so their reductions go by routes. So do tiles with bounds.
  bool pads = transfer->on_gpu && !(part->split && distrt_type_is_short(transfer->type)) &&
              !(part->concat && part->output->bounds);
  if (pads || transfer->kind == DISTRT_ALLTOALL)
    return (DistrtTraffic){part->count * peers, part->count * peers};
  const DistrtView *whole = part->split ? part->input : part->output;
  int64_t own =
      distrt_view_tile(whole, part->split ? part->split : part->concat, transfer->self, extents)
          .count;
  return part->split ? (DistrtTraffic){whole->count - own, own * peers}
                     : (DistrtTraffic){own * peers, whole->count - own};
}

DistrtTraffic distrt_transfer_traffic(const DistrtTransfer *transfer) {
  DistrtTraffic traffic = {0, 0};
  for (int i = 0; i < transfer->route_count; i++) {
    const DistrtRoute *route = &transfer->routes[i];
    int64_t bytes = route->count * (int64_t)distrt_type_size(route->type);
    traffic.sent_bytes += bytes * route->to_count;
    traffic.received_bytes += bytes * route->from_count;
  }
  for (int i = 0; i < transfer->part_count; i++) {
    const DistrtPart *part = &transfer->parts[i];
    DistrtTraffic elements = part->split || part->concat          ? by_tiles(transfer, part)
                             : distrt_reduces_by_shares(transfer) ? by_shares(transfer, part->count)
                                                                  : by_chain(transfer, part->count);
    traffic.sent_bytes += elements.sent_bytes * (int64_t)distrt_type_size(transfer->type);
    traffic.received_bytes += elements.received_bytes * (int64_t)distrt_type_size(transfer->type);
  }
  return traffic;
}
