#include "core/element.h"

#include <string.h>

#define ROW(type, name, bytes, element_class, ...)                                                 \
  [DIST_##type] = {DIST_##type, name, bytes, DIST_CLASS_##element_class, __VA_ARGS__}

// The floats that NumPy lacks are untyped bytes in its files.
static const DistElementInfo ELEMENTS[DIST_ELEMENT_TYPE_COUNT] = {
    ROW(F64, "f64", 8, FLOAT, "f8", "float64", "F64", {11, 52, true}),
    ROW(F32, "f32", 4, FLOAT, "f4", "float32", "F32", {8, 23, true}),
    ROW(F16, "f16", 2, FLOAT, "f2", "float16", "F16", {5, 10, true}),
    ROW(BF16, "bf16", 2, FLOAT, "V2", "ml_dtypes.bfloat16", "BF16", {8, 7, true}),
    ROW(F8E4M3FN, "f8E4M3FN", 1, FLOAT, "V1", "ml_dtypes.float8_e4m3fn", "F8_E4M3", {4, 3, false}),
    ROW(F8E5M2, "f8E5M2", 1, FLOAT, "V1", "ml_dtypes.float8_e5m2", "F8_E5M2", {5, 2, true}),
    ROW(F8E8M0FNU, "f8E8M0FNU", 1, FLOAT, "V1", "ml_dtypes.float8_e8m0fnu", "F8_E8M0",
        {8, 0, false}),
    ROW(I64, "i64", 8, SIGNED, "i8", "int64", "I64", {0}),
    ROW(I32, "i32", 4, SIGNED, "i4", "int32", "I32", {0}),
    ROW(I16, "i16", 2, SIGNED, "i2", "int16", "I16", {0}),
    ROW(I8, "i8", 1, SIGNED, "i1", "int8", "I8", {0}),
    ROW(UI64, "ui64", 8, UNSIGNED, "u8", "uint64", "U64", {0}),
    ROW(UI32, "ui32", 4, UNSIGNED, "u4", "uint32", "U32", {0}),
    ROW(UI16, "ui16", 2, UNSIGNED, "u2", "uint16", "U16", {0}),
    ROW(UI8, "ui8", 1, UNSIGNED, "u1", "uint8", "U8", {0}),
    ROW(I1, "i1", 1, BOOL, "b1", "bool", "BOOL", {0}),
    ROW(COMPLEX_F64, "complex<f64>", 16, COMPLEX, "c16", "complex128", "", {0}),
    ROW(COMPLEX_F32, "complex<f32>", 8, COMPLEX, "c8", "complex64", "C64", {0}),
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

const DistElementInfo *dist_element_find(DistElementClass element_class, int bits) {
  for (const DistElementInfo *row = ELEMENTS; row < ELEMENTS + DIST_ELEMENT_TYPE_COUNT; row++)
    if (row->element_class == element_class && dist_element_bits(row->type) == bits)
      return row;
  return NULL;
}

const DistElementInfo *dist_element_real(const DistElementInfo *element) {
  return element->element_class == DIST_CLASS_COMPLEX
             ? dist_element_find(DIST_CLASS_FLOAT, 8 * element->bytes / 2)
             : element;
}

bool dist_element_is_float(DistElementType type) {
  return ELEMENTS[type].element_class == DIST_CLASS_FLOAT;
}

bool dist_element_is_narrow(DistElementType type) {
  return dist_element_is_float(type) && ELEMENTS[type].bytes < 4;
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
  bool logical = kind == DIST_REDUCE_ANY || kind == DIST_REDUCE_ALL;
  switch (ELEMENTS[type].element_class) {
  case DIST_CLASS_FLOAT:
    return !logical && ELEMENTS[type].bytes > 1;
  case DIST_CLASS_COMPLEX:
    return dist_reduce_operator(kind) == DIST_REDUCE_SUM;
  case DIST_CLASS_BOOL:
    return logical;
  default:
    return !logical && kind != DIST_REDUCE_AVG;
  }
}

uint64_t dist_reduce_identity(DistReduceKind kind, DistElementType type) {
  if (dist_reduce_operator(kind) == DIST_REDUCE_SUM || kind == DIST_REDUCE_ANY)
    return 0;
  const DistElementInfo *row = &ELEMENTS[type];
  uint64_t sign =
      row->element_class == DIST_CLASS_UNSIGNED ? 0 : UINT64_C(1) << (8 * row->bytes - 1);
  if (row->element_class != DIST_CLASS_FLOAT)
    return kind == DIST_REDUCE_MAX   ? sign
           : kind == DIST_REDUCE_MIN ? (UINT64_MAX >> (64 - 8 * row->bytes)) ^ sign
                                     : 1;
  uint64_t top = (UINT64_C(1) << row->format.exponent_bits) - 1;
  uint64_t exponent = kind == DIST_REDUCE_PROD ? top / 2 : top;
  return exponent << row->format.fraction_bits | (kind == DIST_REDUCE_MAX ? sign : 0);
}

DistReduceKind dist_reduce_operator(DistReduceKind kind) {
  return kind == DIST_REDUCE_AVG ? DIST_REDUCE_SUM : kind;
}

bool dist_reduce_is_idempotent(DistReduceKind kind) {
  return kind != DIST_REDUCE_SUM && kind != DIST_REDUCE_PROD;
}
