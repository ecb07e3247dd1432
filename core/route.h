// Routes: how plans, the IR and programs all describe data moving.
#ifndef DIST_CORE_ROUTE_H
#define DIST_CORE_ROUTE_H

#include "core/box.h"
#include "core/map.h"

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
//
// With strides, `read` or `write` is one offset, and they all count the elements of that piece in
// row-major order. So the box need not have the piece's dims.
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
  const int64_t *read_strides, *write_strides; // for each dim of `size`, or NULL
  // If it `casts`, the value has the type `wire`, whatever it is read from or written to.
  bool casts;
  DistElementType wire;
  uint64_t fill; // the bits that a fill under `sum` stores
  // `operand` names a result. The route has no peers, and runs after all that do not reread.
  bool rereads;
} DistRoute;

// The number of elements that a route moves, counting a `?` as 1.
int64_t dist_route_volume(const DistRoute *route);

// Whether it reads a box of its operand's dims and writes it as it is.
bool dist_route_copies_box(const DistRoute *route);

// One more than the greatest offset in a strided box: 0 if it is empty, INT64_MAX on overflow.
int64_t dist_strided_span(int dim_count, const int64_t *size, const int64_t *strides);

// Whether each stride passes the span of the smaller ones, so that no two elements coincide.
bool dist_strides_are_distinct(int dim_count, const int64_t *size, const int64_t *strides);

// The sum of a pseudo-random weight for each element that a route writes of `result`, counting a
// `?` as 1. So routes that tile a tensor add up to the fingerprint of one that writes it all, and
// others do so only by a freak chance. It takes hardly longer for a large box.
#define DIST_FINGERPRINT_MODULUS ((UINT64_C(1) << 61) - 1)
uint64_t dist_route_fingerprint(const DistRoute *route, const DistShape *result);

// Adds numbers that are equal only for equal routes.
void dist_route_spell(DistPool *pool, DistKey *key, const DistRoute *route);

#endif
