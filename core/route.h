// Routes: how plans, the IR and programs all describe data moving.
#ifndef DIST_CORE_ROUTE_H
#define DIST_CORE_ROUTE_H

#include "core/box.h"

typedef struct DistRanks {
  const int64_t *items;
  size_t count;
} DistRanks;

// Of a box's c elements in row-major order, those from floor(begin * c / count) up to
// floor(end * c / count). The products need 128 bits. {0, 1, 1} is the whole box.
typedef struct DistPart {
  int64_t begin, end, count;
} DistPart;

// One rank's part in moving one box. The route's value is its `read` and what comes `from` its
// peers, combined by `reduce` and then scaled; it is written and sent `to` peers. A route with no
// read and no `from` fills its box with the identity of `reduce`, before any other route writes.
// A route receives from routes of stage - 1 and sends to routes of stage + 1. Between two ranks,
// the routes of one stage match in list order.
typedef struct DistRoute {
  int dim_count;
  const int64_t *size;         // for each dim; DIST_DYNAMIC for a `?`
  const int64_t *read, *write; // offsets within this rank's operand and result; NULL for none
  int64_t operand, result;     // which ones those are, where an op has several
  DistPart part;
  DistRanks from, to;
  DistReduceKind reduce; // never avg; it matters only to a fill and where values combine
  int64_t scale_numerator, scale_denominator;
  int stage;
} DistRoute;

// The number of elements that a route moves, counting a `?` as 1.
int64_t dist_route_volume(const DistRoute *route);

// The sum of a pseudo-random weight for each element that a route writes, counting a `?` as 1. So
// routes that tile a tensor add up to the fingerprint of one that writes it all, and others do so
// only by a freak chance. It takes no longer for a large box.
uint64_t dist_route_fingerprint(const DistRoute *route);

#endif
