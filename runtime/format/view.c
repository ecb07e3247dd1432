// Arithmetic on resolved views and transfers.
#include "runtime/format/code.h"

DistrtView distrt_view_tile(const DistrtView *view, const uint32_t *tiles, int member,
                            int64_t out_extents[DISTRT_MAX_DIMS]) {
  DistrtView tile = *view;
  tile.extents = out_extents;
  tile.count = 1;
  for (int d = view->dim_count - 1; d >= 0; d--) {
    int64_t ways = tiles[d], step = (view->extents[d] + ways - 1) / ways;
    int64_t start = member % ways * step, left = view->extents[d] - start;
    member = (int)(member / ways);
    out_extents[d] = left < 0 ? 0 : left < step ? left : step;
    tile.count *= out_extents[d];
    if (view->count && out_extents[d])
      tile.offset += start * view->strides[d];
  }
  if (tile.count == 0)
    tile.offset = 0;
  return tile;
}

bool distrt_view_is_dense(const DistrtView *view) {
  int64_t stride = 1;
  for (int d = view->dim_count - 1; d >= 0 && view->count; d--) {
    if (view->extents[d] != 1 && view->strides[d] != stride)
      return false;
    stride *= view->extents[d];
  }
  return true;
}

static bool stays_in_place(const DistrtRoute *route, char *const *buffers) {
  const DistrtView *read = route->read, *write = route->write;
  if (!read || !write || !distrt_scale_is_one(route->scale) ||
      buffers[read->buffer] != buffers[write->buffer] || read->offset != write->offset)
    return false;
  for (int d = 0; d < read->dim_count; d++)
    if (read->extents[d] != 1 && read->strides[d] != write->strides[d])
      return false;
  return true;
}

bool distrt_copy_is_idle(const DistrtCopy *copy, char *const *buffers) {
  for (int i = 0; i < copy->route_count; i++)
    if (!stays_in_place(&copy->routes[i], buffers))
      return false;
  return true;
}

DistrtTraffic distrt_transfer_traffic(const DistrtTransfer *transfer) {
  DistrtTraffic traffic = {0, 0};
  if (transfer->kind == DISTRT_EXCHANGE) {
    for (int i = 0; i < transfer->route_count; i++) {
      const DistrtRoute *route = &transfer->routes[i];
      int64_t bytes = route->count * (int64_t)distrt_type_size(route->type);
      traffic.sent_bytes += bytes * route->to_count;
      traffic.received_bytes += bytes * route->from_count;
    }
    return traffic;
  }
  int64_t bytes = 0, n = transfer->member_count;
  for (int i = 0; i < transfer->part_count; i++)
    bytes += transfer->parts[i].count * (int64_t)distrt_type_size(transfer->type);
  // A chain starts at the root of a broadcast and ends at the root of a reduce.
  int64_t hops_from_root = (transfer->self - transfer->root + n) % n;
  switch (transfer->kind) {
  case DISTRT_BROADCAST:
    return (DistrtTraffic){hops_from_root == n - 1 ? 0 : bytes, hops_from_root == 0 ? 0 : bytes};
  case DISTRT_REDUCE:
    return (DistrtTraffic){hops_from_root == 0 ? 0 : bytes, hops_from_root == 1 % n ? 0 : bytes};
  case DISTRT_ALLREDUCE:
    bytes = distrt_share(2 * bytes, n - 1, n);
    return (DistrtTraffic){bytes, bytes};
  default:
    return (DistrtTraffic){bytes * (n - 1), bytes * (n - 1)};
  }
}
