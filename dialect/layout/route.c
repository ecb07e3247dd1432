#include "dialect/layout/route.h"

int64_t dist_route_volume(const DistRoute *route, int dim_count) {
  __int128 whole = dist_sizes_volume(route->size, dim_count);
  DistPart part = route->part;
  return (int64_t)(whole * part.end / part.count - whole * part.begin / part.count);
}
