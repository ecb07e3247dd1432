// Which weights a moved tensor is made of.
#ifndef DIST_PASSES_EXPLAIN_NAMES_H
#define DIST_PASSES_EXPLAIN_NAMES_H

#include "core/map.h"
#include "dialect/ir/ir.h"

// Zero-initialise it and set `pool`.
typedef struct DistNames {
  DistPool *pool;
  DIST_VECTOR(MlirStringRef) list;
  DistMap seen;
} DistNames;

// Adds the `dist.name` of each argument that reaches the value through reshards, views and casts.
void dist_names_add(DistNames *names, MlirValue value);

// "q, k, v and 9 more", or "".
const char *dist_names_text(DistPool *pool, const DistNames *names, size_t most);

#endif
