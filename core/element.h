// Element types and reduce kinds, for the compiler and the runtime alike.
#ifndef DIST_CORE_ELEMENT_H
#define DIST_CORE_ELEMENT_H

#include "core/floats.h"
#include "include/dist/types.h"

#include <stdbool.h>
#include <stddef.h>

enum {
  DIST_ELEMENT_TYPE_COUNT = DIST_COMPLEX_F64 + 1,
  DIST_MAX_ELEMENT_BYTES = 16,
  DIST_REDUCE_KIND_COUNT = DIST_REDUCE_ALL + 1,
};

typedef enum DistElementClass {
  DIST_CLASS_FLOAT,
  DIST_CLASS_SIGNED,
  DIST_CLASS_UNSIGNED,
  DIST_CLASS_BOOL,
  DIST_CLASS_COMPLEX,
} DistElementClass;

// There is one of these for each type, so their addresses can be compared.
typedef struct DistElementInfo {
  DistElementType type;
  const char *name; // as MLIR spells it
  int bytes;        // in memory, where an i1 takes a byte
  DistElementClass element_class;
  const char *npy_code, *numpy_name;
  const char *safetensors_name; // empty if that format lacks the type
  DistFloatFormat format;
} DistElementInfo;

const DistElementInfo *dist_element_info(DistElementType type);
bool dist_element_parse(const char *name, size_t length, DistElementType *out_type);
// The first type of that class and size, or NULL.
const DistElementInfo *dist_element_find(DistElementClass element_class, int bits);
// The type of a complex number's two parts. Any other type is its own.
const DistElementInfo *dist_element_real(const DistElementInfo *element);
bool dist_element_is_float(DistElementType type);
// A float that is narrower than f32 is only moved and cast: arithmetic on it is done in f32.
bool dist_element_is_narrow(DistElementType type);
int dist_element_bits(DistElementType type); // 1 for an i1
// Whether core/cast.h takes the pair: equal types, two floats or two integers.
bool dist_element_casts(DistElementType from, DistElementType to);

const char *dist_reduce_name(DistReduceKind kind);
bool dist_reduce_parse(const char *name, size_t length, DistReduceKind *out_kind);
bool dist_reduce_accepts(DistReduceKind kind, DistElementType type);
// The bits of the element that changes no reduction, for a kind that accepts the type.
uint64_t dist_reduce_identity(DistReduceKind kind, DistElementType type);

// An average is a sum and a scale, so `avg` gives `sum`; every other kind gives itself.
DistReduceKind dist_reduce_operator(DistReduceKind kind);

// Whether equal addends reduce to themselves, so that a replicated value is a partial as it is.
bool dist_reduce_is_idempotent(DistReduceKind kind);

#endif
