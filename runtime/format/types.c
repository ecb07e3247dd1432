#include "runtime/format/types.h"

_Static_assert((int)DISTRT_COMPLEX_F64 == DIST_ELEMENT_TYPE_COUNT - 1,
               "both APIs number element types alike");

static const DistElementInfo *row(DistrtType type) {
  return dist_element_info((DistElementType)type);
}

const char *distrt_type_name(DistrtType type) {
  return (unsigned)type < DISTRT_TYPE_COUNT ? row(type)->name : NULL;
}

size_t distrt_type_size(DistrtType type) {
  return (unsigned)type < DISTRT_TYPE_COUNT ? (size_t)row(type)->bytes : 0;
}

DistrtType distrt_type_real(DistrtType type) {
  return (DistrtType)dist_element_real(row(type))->type;
}

bool distrt_type_casts(DistrtType from, DistrtType to) {
  return (unsigned)from < DISTRT_TYPE_COUNT && (unsigned)to < DISTRT_TYPE_COUNT &&
         dist_element_casts((DistElementType)from, (DistElementType)to);
}

bool distrt_type_scales(DistrtType type) {
  return (unsigned)type < DISTRT_TYPE_COUNT &&
         dist_reduce_accepts(DIST_REDUCE_AVG, (DistElementType)type);
}

bool distrt_type_is_short(DistrtType type) {
  return row(type)->bytes == 2 && row(type)->element_class != DIST_CLASS_FLOAT;
}

static const DistReduceKind KINDS[DISTRT_REDUCE_COUNT] = {
    [DISTRT_REDUCE_NONE] = DIST_REDUCE_SUM,  [DISTRT_REDUCE_SUM] = DIST_REDUCE_SUM,
    [DISTRT_REDUCE_MAX] = DIST_REDUCE_MAX,   [DISTRT_REDUCE_MIN] = DIST_REDUCE_MIN,
    [DISTRT_REDUCE_PROD] = DIST_REDUCE_PROD, [DISTRT_REDUCE_ANY] = DIST_REDUCE_ANY,
    [DISTRT_REDUCE_ALL] = DIST_REDUCE_ALL};

bool distrt_type_takes(DistrtType type, DistrtReduce reduce) {
  return (unsigned)type < DISTRT_TYPE_COUNT && (unsigned)reduce < DISTRT_REDUCE_COUNT &&
         (reduce == DISTRT_REDUCE_NONE ||
          dist_reduce_accepts(KINDS[reduce], (DistElementType)type));
}

uint64_t distrt_reduce_identity(DistrtType type, DistrtReduce reduce) {
  return dist_reduce_identity(KINDS[reduce], (DistElementType)type);
}
