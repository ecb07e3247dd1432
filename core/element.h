// Element types and reduce kinds, for the compiler and the runtime alike.
#ifndef DIST_CORE_ELEMENT_H
#define DIST_CORE_ELEMENT_H

#include "include/dist/types.h"

#include <stdbool.h>
#include <stddef.h>

enum { DIST_ELEMENT_TYPE_COUNT = DIST_I1 + 1, DIST_REDUCE_KIND_COUNT = DIST_REDUCE_ALL + 1 };

typedef enum DistElementClass {
  DIST_CLASS_FLOAT,
  DIST_CLASS_SIGNED,
  DIST_CLASS_UNSIGNED,
  DIST_CLASS_BOOL,
} DistElementClass;

typedef struct DistElementInfo {
  const char *name; // as MLIR spells it
  int bytes;        // in memory, where an i1 takes a byte
  DistElementClass element_class;
  uint64_t one, lowest, highest; // as bits: the identities of prod, max and min
} DistElementInfo;

const DistElementInfo *dist_element_info(DistElementType type);
bool dist_element_parse(const char *name, size_t length, DistElementType *out_type);
bool dist_element_is_float(DistElementType type);
int dist_element_bits(DistElementType type); // 1 for an i1
// Whether core/cast.h takes the pair: equal types, two floats or two integers.
bool dist_element_casts(DistElementType from, DistElementType to);

const char *dist_reduce_name(DistReduceKind kind);
bool dist_reduce_parse(const char *name, size_t length, DistReduceKind *out_kind);
bool dist_reduce_accepts(DistReduceKind kind, DistElementType type);

// An average is a sum and a scale, so `avg` gives `sum`; every other kind gives itself.
DistReduceKind dist_reduce_operator(DistReduceKind kind);

// Whether equal addends reduce to themselves, so that a replicated value is a partial as it is.
bool dist_reduce_is_idempotent(DistReduceKind kind);

#endif
