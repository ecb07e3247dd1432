#include "core/route.h"

// How many of the box's elements come before a part's `begin` or `end`.
static int64_t elements_before(const DistRoute *route, int64_t bound) {
  return (int64_t)((__int128)dist_sizes_volume(route->size, route->dim_count) * bound /
                   route->part.count);
}

int64_t dist_route_volume(const DistRoute *route) {
  return elements_before(route, route->part.end) - elements_before(route, route->part.begin);
}

bool dist_route_copies_box(const DistRoute *route) {
  return route->read && route->scale_numerator == route->scale_denominator && !route->casts &&
         !route->rereads && !route->read_strides && !route->write_strides;
}

int64_t dist_strided_span(int dim_count, const int64_t *size, const int64_t *strides) {
  __int128 span = 1;
  for (int dim = 0; dim < dim_count; dim++) {
    if (size[dim] == 0)
      return 0;
    if (span < INT64_MAX)
      span += (__int128)(size[dim] - 1) * strides[dim];
  }
  return span < INT64_MAX ? (int64_t)span : INT64_MAX;
}

bool dist_strides_are_distinct(int dim_count, const int64_t *size, const int64_t *strides) {
  for (int dim = 0; dim < dim_count && dist_strided_span(dim_count, size, strides) > 0; dim++) {
    int64_t inner[DIST_MAX_DIMS];
    for (int other = 0; other < dim_count; other++)
      inner[other] = other != dim && strides[other] <= strides[dim] ? size[other] : 1;
    if (size[dim] > 1 && strides[dim] < dist_strided_span(dim_count, inner, strides))
      return false;
  }
  return true;
}

// Element i weighs BASE to the power of i, modulo a prime, so a stride gives a geometric series.
#define BASE UINT64_C(0x1545f4914f6cdd1d)

static uint64_t times(uint64_t a, uint64_t b) {
  return (uint64_t)((unsigned __int128)a * b % DIST_FINGERPRINT_MODULUS);
}

static uint64_t plus(uint64_t a, uint64_t b) {
  return (a + b) % DIST_FINGERPRINT_MODULUS;
}

// The sum of the first `count` powers of a ratio, and the next power.
typedef struct Series {
  uint64_t sum, next;
} Series;

static Series series(uint64_t ratio, int64_t count) {
  if (count == 0)
    return (Series){0, 1};
  Series half = series(ratio, count / 2);
  Series even = {times(half.sum, half.next + 1), times(half.next, half.next)};
  return count % 2 ? (Series){plus(even.sum, even.next), times(even.next, ratio)} : even;
}

// Of the box's first `count` elements, if it started at 0.
static uint64_t prefix_weight(const DistRoute *route, const int64_t *strides, int64_t count) {
  uint64_t prefix = 0, whole = 1; // over the dims after `dim`
  for (int dim = route->dim_count; dim-- > 0;) {
    int64_t size = route->size[dim] == DIST_DYNAMIC ? 1 : route->size[dim];
    uint64_t ratio = series(BASE, strides[dim]).next;
    Series before = series(ratio, count % size);
    prefix = plus(times(before.sum, whole), times(before.next, prefix));
    whole = times(whole, series(ratio, size).sum);
    count /= size;
  }
  return count ? whole : prefix;
}

uint64_t dist_route_fingerprint(const DistRoute *route, const DistShape *result) {
  if (dist_route_volume(route) == 0)
    return 0;
  int64_t dense[DIST_MAX_DIMS], offset = route->write_strides ? *route->write : 0;
  for (int dim = 0; !route->write_strides && dim < route->dim_count; dim++) {
    dense[dim] = dist_sizes_volume(result->dims + dim + 1, result->dim_count - dim - 1);
    offset += route->write[dim] * dense[dim];
  }
  const int64_t *strides = route->write_strides ? route->write_strides : dense;
  uint64_t end = prefix_weight(route, strides, elements_before(route, route->part.end));
  uint64_t begin = prefix_weight(route, strides, elements_before(route, route->part.begin));
  return times(series(BASE, offset).next, plus(end, DIST_FINGERPRINT_MODULUS - begin));
}

static void spell_list(DistPool *pool, DistKey *key, const int64_t *items, size_t count) {
  dist_key_add(pool, key, items ? (int64_t)count : -1);
  dist_key_add_all(pool, key, items, items ? count : 0);
}

void dist_route_spell(DistPool *pool, DistKey *key, const DistRoute *route) {
  _Static_assert(sizeof *route == 176, "a new field must be spelled here");
  const int64_t numbers[] = {route->operand,
                             route->result,
                             route->part.begin,
                             route->part.end,
                             route->part.count,
                             route->reduce,
                             route->stage,
                             route->scale_numerator,
                             route->scale_denominator,
                             route->casts,
                             route->wire,
                             (int64_t)route->fill,
                             route->rereads};
  dist_key_add_all(pool, key, numbers, sizeof numbers / sizeof *numbers);
  spell_list(pool, key, route->size, (size_t)route->dim_count);
  spell_list(pool, key, route->read, route->read_strides ? 1 : (size_t)route->dim_count);
  spell_list(pool, key, route->write, route->write_strides ? 1 : (size_t)route->dim_count);
  spell_list(pool, key, route->read_strides, (size_t)route->dim_count);
  spell_list(pool, key, route->write_strides, (size_t)route->dim_count);
  spell_list(pool, key, route->from.items, route->from.count);
  spell_list(pool, key, route->to.items, route->to.count);
}
