#include "core/element.h"

#include <string.h>

static const DistElementInfo ELEMENTS[DIST_ELEMENT_TYPE_COUNT] = {
    [DIST_F64] = {"f64", 8, DIST_CLASS_FLOAT, 0x3ffULL << 52, 0xfffULL << 52, 0x7ffULL << 52},
    [DIST_F32] = {"f32", 4, DIST_CLASS_FLOAT, 0x3f800000, 0xff800000, 0x7f800000},
    [DIST_F16] = {"f16", 2, DIST_CLASS_FLOAT, 0x3c00, 0xfc00, 0x7c00},
    [DIST_BF16] = {"bf16", 2, DIST_CLASS_FLOAT, 0x3f80, 0xff80, 0x7f80},
    [DIST_I64] = {"i64", 8, DIST_CLASS_SIGNED, 1, 0x8000000000000000, 0x7fffffffffffffff},
    [DIST_I32] = {"i32", 4, DIST_CLASS_SIGNED, 1, 0x80000000, 0x7fffffff},
    [DIST_I16] = {"i16", 2, DIST_CLASS_SIGNED, 1, 0x8000, 0x7fff},
    [DIST_I8] = {"i8", 1, DIST_CLASS_SIGNED, 1, 0x80, 0x7f},
    [DIST_UI8] = {"ui8", 1, DIST_CLASS_UNSIGNED, 1, 0, 0xff},
    [DIST_I1] = {"i1", 1, DIST_CLASS_BOOL, 1, 0, 1},
};

static const char *const REDUCE_NAMES[DIST_REDUCE_KIND_COUNT] = {
    [DIST_REDUCE_SUM] = "sum", [DIST_REDUCE_AVG] = "avg",   [DIST_REDUCE_MAX] = "max",
    [DIST_REDUCE_MIN] = "min", [DIST_REDUCE_PROD] = "prod", [DIST_REDUCE_ANY] = "any",
    [DIST_REDUCE_ALL] = "all",
};

static bool spells(const char *text, size_t length, const char *name) {
  return strlen(name) == length && memcmp(text, name, length) == 0;
}

const DistElementInfo *dist_element_info(DistElementType type) {
  return &ELEMENTS[type];
}

bool dist_element_parse(const char *name, size_t length, DistElementType *out_type) {
  for (int type = 0; type < DIST_ELEMENT_TYPE_COUNT; type++) {
    if (spells(name, length, ELEMENTS[type].name)) {
      *out_type = (DistElementType)type;
      return true;
    }
  }
  return false;
}

bool dist_element_is_float(DistElementType type) {
  return ELEMENTS[type].element_class == DIST_CLASS_FLOAT;
}

int dist_element_bits(DistElementType type) {
  return ELEMENTS[type].element_class == DIST_CLASS_BOOL ? 1 : 8 * ELEMENTS[type].bytes;
}

static bool is_integer(DistElementType type) {
  return ELEMENTS[type].element_class == DIST_CLASS_SIGNED ||
         ELEMENTS[type].element_class == DIST_CLASS_UNSIGNED;
}

bool dist_element_casts(DistElementType from, DistElementType to) {
  return from == to || (dist_element_is_float(from) && dist_element_is_float(to)) ||
         (is_integer(from) && is_integer(to));
}

const char *dist_reduce_name(DistReduceKind kind) {
  return REDUCE_NAMES[kind];
}

bool dist_reduce_parse(const char *name, size_t length, DistReduceKind *out_kind) {
  for (int kind = 0; kind < DIST_REDUCE_KIND_COUNT; kind++) {
    if (spells(name, length, REDUCE_NAMES[kind])) {
      *out_kind = (DistReduceKind)kind;
      return true;
    }
  }
  return false;
}

bool dist_reduce_accepts(DistReduceKind kind, DistElementType type) {
  if (kind == DIST_REDUCE_AVG)
    return dist_element_is_float(type);
  return (kind == DIST_REDUCE_ANY || kind == DIST_REDUCE_ALL) == (type == DIST_I1);
}

DistReduceKind dist_reduce_operator(DistReduceKind kind) {
  return kind == DIST_REDUCE_AVG ? DIST_REDUCE_SUM : kind;
}

bool dist_reduce_is_idempotent(DistReduceKind kind) {
  return kind != DIST_REDUCE_SUM && kind != DIST_REDUCE_PROD;
}
