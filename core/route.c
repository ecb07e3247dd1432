#include "core/route.h"

#include <xxhash.h>

// How many of the box's elements come before a part's `begin` or `end`.
static int64_t elements_before(const DistRoute *route, int64_t bound) {
  return (int64_t)((__int128)dist_sizes_volume(route->size, route->dim_count) * bound /
                   route->part.count);
}

int64_t dist_route_volume(const DistRoute *route) {
  return elements_before(route, route->part.end) - elements_before(route, route->part.begin);
}

// An index weighs the step between the hashes at its two ends, so a range's weights telescope.
static uint64_t range_weight(int dim, int64_t begin, int64_t size) {
  int64_t end = begin + size;
  return XXH3_64bits_withSeed(&end, sizeof end, dim) -
         XXH3_64bits_withSeed(&begin, sizeof begin, dim);
}

// The box's first `count` elements. Each weighs the product of its indices' weights.
static uint64_t prefix_weight(const DistRoute *route, int64_t count) {
  uint64_t prefix = 0, whole = 1; // over the dims after `dim`
  for (int dim = route->dim_count; dim-- > 0;) {
    int64_t size = route->size[dim] == DIST_DYNAMIC ? 1 : route->size[dim];
    int64_t offset = route->write[dim], index = count % size;
    prefix =
        range_weight(dim, offset, index) * whole + range_weight(dim, offset + index, 1) * prefix;
    whole *= range_weight(dim, offset, size);
    count /= size;
  }
  return count ? whole : prefix;
}

uint64_t dist_route_fingerprint(const DistRoute *route) {
  if (dist_route_volume(route) == 0)
    return 0;
  return prefix_weight(route, elements_before(route, route->part.end)) -
         prefix_weight(route, elements_before(route, route->part.begin));
}
