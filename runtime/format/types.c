#include "runtime/format/types.h"

_Static_assert((int)DISTRT_I1 == (int)DIST_I1, "both APIs number element types alike");

static const DistElementInfo *row(DistrtType type) {
  return dist_element_info((DistElementType)type);
}

const char *distrt_type_name(DistrtType type) {
  return (unsigned)type < DISTRT_TYPE_COUNT ? row(type)->name : NULL;
}

size_t distrt_type_size(DistrtType type) {
  return (unsigned)type < DISTRT_TYPE_COUNT ? (size_t)row(type)->bytes : 0;
}

bool distrt_type_is_float(DistrtType type) {
  return (unsigned)type < DISTRT_TYPE_COUNT && dist_element_is_float((DistElementType)type);
}

bool distrt_type_casts(DistrtType from, DistrtType to) {
  return (unsigned)from < DISTRT_TYPE_COUNT && (unsigned)to < DISTRT_TYPE_COUNT &&
         dist_element_casts((DistElementType)from, (DistElementType)to);
}

bool distrt_type_takes(DistrtType type, DistrtReduce reduce) {
  if ((unsigned)type >= DISTRT_TYPE_COUNT || (unsigned)reduce >= DISTRT_REDUCE_COUNT)
    return false;
  bool logical = reduce == DISTRT_REDUCE_ANY || reduce == DISTRT_REDUCE_ALL;
  return reduce == DISTRT_REDUCE_NONE || logical == (type == DISTRT_I1);
}

uint64_t distrt_reduce_identity(DistrtType type, DistrtReduce reduce) {
  switch (reduce) {
  case DISTRT_REDUCE_MAX:
    return row(type)->lowest;
  case DISTRT_REDUCE_MIN:
    return row(type)->highest;
  case DISTRT_REDUCE_PROD:
  case DISTRT_REDUCE_ALL:
    return row(type)->one;
  default:
    return 0;
  }
}
