// Arithmetic on resolved views.
#include "runtime/format/code.h"

DistrtView distrt_view_tile(const DistrtView *view, const uint32_t *tiles, int member,
                            int64_t out_extents[DISTRT_MAX_DIMS]) {
  DistrtView tile = *view;
  tile.extents = out_extents;
  tile.count = 1;
  tile.bounds = NULL;
  for (int d = view->dim_count - 1; d >= 0; d--) {
    int64_t ways = tiles[d], step = (view->extents[d] + ways - 1) / ways;
    int64_t start = member % ways * step, left = view->extents[d] - start;
    if (view->bounds && ways > 1) {
      start = view->bounds[member];
      step = left = view->bounds[member + 1] - start;
    }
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

static DistrtAccess access_of(const DistrtRoute *route, const DistrtView *view) {
  if (!view)
    return DISTRT_ACCESS_NONE;
  return distrt_view_is_dense(view) && view->type == route->type ? DISTRT_ACCESS_CONTIGUOUS
                                                                 : DISTRT_ACCESS_STRIDED;
}

void distrt_route_find_access(DistrtRoute *route) {
  route->read_access = access_of(route, route->read);
  route->write_access = access_of(route, route->write);
}

static bool stays_in_place(const DistrtRoute *route, char *const *buffers) {
  const DistrtView *read = route->read, *write = route->write;
  if (!read || !write || !distrt_scale_is_one(route->scale) || read->type != route->type ||
      write->type != route->type || buffers[read->buffer] != buffers[write->buffer] ||
      read->offset != write->offset)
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
