#include "tools/dist-run/files/element.h"

#include <math.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "files are written as memory holds them");

// NumPy has no bfloat16: ml_dtypes saves it as two untyped bytes.
static const Element elements[] = {
    {"f64", "f8", "float64", "F64", ELEMENT_FLOAT, 8},
    {"f32", "f4", "float32", "F32", ELEMENT_FLOAT, 4},
    {"f16", "f2", "float16", "F16", ELEMENT_FLOAT, 2},
    {"bf16", "V2", "ml_dtypes.bfloat16", "BF16", ELEMENT_BFLOAT, 2},
    {"i64", "i8", "int64", "I64", ELEMENT_SIGNED, 8},
    {"i32", "i4", "int32", "I32", ELEMENT_SIGNED, 4},
    {"i16", "i2", "int16", "I16", ELEMENT_SIGNED, 2},
    {"i8", "i1", "int8", "I8", ELEMENT_SIGNED, 1},
    {"ui8", "u1", "uint8", "U8", ELEMENT_UNSIGNED, 1},
    {"i1", "b1", "bool", "BOOL", ELEMENT_BOOL, 1},
};

static const Element *const end = elements + sizeof elements / sizeof *elements;

const Element *element_named(const char *name) {
  for (const Element *element = elements; element < end; element++)
    if (strcmp(element->name, name) == 0)
      return element;
  return NULL;
}

const Element *element_from_npy(const char *code) {
  for (const Element *element = elements; element < end; element++)
    if (strcmp(element->npy_code, code) == 0)
      return element;
  return NULL;
}

const Element *element_from_safetensors(const char *name) {
  for (const Element *element = elements; element < end; element++)
    if (strcmp(element->safetensors_name, name) == 0)
      return element;
  return NULL;
}

bool element_is_float(const Element *element) {
  return element->class == ELEMENT_FLOAT || element->class == ELEMENT_BFLOAT;
}

// The two 16-bit formats differ only in where the exponent ends.
static int fraction_bits(const Element *element) {
  return element->class == ELEMENT_BFLOAT ? 7 : 10;
}

static double widen(uint16_t bits, int fraction) {
  int top = (1 << (15 - fraction)) - 1, exponent = (bits >> fraction) & top;
  int significand = bits & ((1 << fraction) - 1);
  double magnitude = significand ? NAN : INFINITY;
  if (exponent == 0)
    magnitude = ldexp(significand, 1 - top / 2 - fraction);
  else if (exponent < top)
    magnitude = ldexp(significand | 1 << fraction, exponent - top / 2 - fraction);
  return bits >> 15 ? -magnitude : magnitude;
}

static uint16_t narrow(double value, int fraction) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  int top = (1 << (15 - fraction)) - 1;
  uint64_t sign = bits >> 63 << 15, infinity = (uint64_t)top << fraction;
  if (isnan(value))
    return (uint16_t)(sign | infinity | 1U << (fraction - 1));
  int exponent = (int)(bits >> 52 & 0x7ff) - 1023 + top / 2;
  int dropped = 52 - fraction + (exponent < 1 ? 1 - exponent : 0);
  if (dropped > 53)
    return (uint16_t)sign;
  uint64_t significand = (bits & ((1ULL << 52) - 1)) | 1ULL << 52;
  uint64_t kept =
      (significand + (1ULL << (dropped - 1)) - 1 + (significand >> dropped & 1)) >> dropped;
  // The leading bit of `kept` carries into the exponent.
  uint64_t magnitude = kept + (exponent > 1 ? (uint64_t)(exponent - 1) << fraction : 0);
  return (uint16_t)(sign | (magnitude < infinity ? magnitude : infinity));
}

double element_load_float(const Element *element, const void *address) {
  if (element->size == 2)
    return widen(*(const uint16_t *)address, fraction_bits(element));
  return element->size == 4 ? *(const float *)address : *(const double *)address;
}

void element_store_float(const Element *element, double value, void *address) {
  if (element->size == 2)
    *(uint16_t *)address = narrow(value, fraction_bits(element));
  else if (element->size == 4)
    *(float *)address = (float)value;
  else
    *(double *)address = value;
}

int64_t element_load_integer(const Element *element, const void *address) {
  switch (element->size) {
  case 8:
    return *(const int64_t *)address;
  case 4:
    return *(const int32_t *)address;
  case 2:
    return *(const int16_t *)address;
  default:
    return element->class == ELEMENT_SIGNED ? *(const int8_t *)address : *(const uint8_t *)address;
  }
}

void element_store_integer(const Element *element, int64_t value, void *address) {
  switch (element->size) {
  case 8:
    *(uint64_t *)address = (uint64_t)value;
    break;
  case 4:
    *(uint32_t *)address = (uint32_t)value;
    break;
  case 2:
    *(uint16_t *)address = (uint16_t)value;
    break;
  default:
    *(uint8_t *)address = (uint8_t)value;
  }
}
