#include "runtime/format/types.h"

typedef struct TypeRow {
  const char *name;
  size_t size;
  uint64_t one, lowest, highest; // as bits
} TypeRow;

static const TypeRow types[DISTRT_TYPE_COUNT] = {
    [DISTRT_F64] = {"f64", 8, 0x3ff0000000000000, 0xfff0000000000000, 0x7ff0000000000000},
    [DISTRT_F32] = {"f32", 4, 0x3f800000, 0xff800000, 0x7f800000},
    [DISTRT_F16] = {"f16", 2, 0x3c00, 0xfc00, 0x7c00},
    [DISTRT_BF16] = {"bf16", 2, 0x3f80, 0xff80, 0x7f80},
    [DISTRT_I64] = {"i64", 8, 1, 0x8000000000000000, 0x7fffffffffffffff},
    [DISTRT_I32] = {"i32", 4, 1, 0x80000000, 0x7fffffff},
    [DISTRT_I16] = {"i16", 2, 1, 0x8000, 0x7fff},
    [DISTRT_I8] = {"i8", 1, 1, 0x80, 0x7f},
    [DISTRT_UI8] = {"ui8", 1, 1, 0, 0xff},
    [DISTRT_I1] = {"i1", 1, 1, 0, 1},
};

const char *distrt_type_name(DistrtType type) {
  return (unsigned)type < DISTRT_TYPE_COUNT ? types[type].name : NULL;
}

size_t distrt_type_size(DistrtType type) {
  return (unsigned)type < DISTRT_TYPE_COUNT ? types[type].size : 0;
}

bool distrt_type_is_float(DistrtType type) {
  return (unsigned)type <= DISTRT_BF16;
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
    return types[type].lowest;
  case DISTRT_REDUCE_MIN:
    return types[type].highest;
  case DISTRT_REDUCE_PROD:
  case DISTRT_REDUCE_ALL:
    return types[type].one;
  default:
    return 0;
  }
}
