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

static float float_of_bits(uint32_t bits) {
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

static float widen_bf16(uint16_t bits) {
  return float_of_bits((uint32_t)bits << 16);
}

static float widen_f16(uint16_t bits) {
  uint32_t sign = (uint32_t)(bits >> 15) << 31, magnitude = bits & 0x7fff;
  if (magnitude < 0x400)
    return (float)magnitude * (sign ? -0x1p-24F : 0x1p-24F);
  uint32_t rebias = magnitude < 0x7c00 ? 127 - 15 : 255 - 31;
  return float_of_bits(sign | ((magnitude << 13) + (rebias << 23)));
}

static float widen(const Element *element, uint16_t bits) {
  return element->class == ELEMENT_BFLOAT ? widen_bf16(bits) : widen_f16(bits);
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
    return widen(element, *(const uint16_t *)address);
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

Conversion element_conversion(const Element *from, const Element *to) {
  bool wider = to->size > from->size;
  if (from == to || from->class == ELEMENT_BOOL)
    return CONVERSION_EXACT;
  if (element_is_float(from))
    return !element_is_float(to) ? CONVERSION_REFUSED : wider ? CONVERSION_EXACT : CONVERSION_CAST;
  // NumPy has no bfloat16, so 16-bit integers often carry a float's bits.
  if (element_is_float(to) && from->size == 2)
    return wider ? CONVERSION_CAST : CONVERSION_REFUSED;
  bool keeps_sign = from->class == ELEMENT_UNSIGNED || to->class != ELEMENT_UNSIGNED;
  return wider && keeps_sign ? CONVERSION_EXACT : CONVERSION_CAST;
}

// Rounds to odd what a double cannot hold, so that rounding it again is like rounding once.
static double double_of_integer(int64_t value, const Element *to) {
  bool fits = value > -(INT64_C(1) << 53) && value < INT64_C(1) << 53;
  return (double)(fits || to->size == 8 || !(value & 0x7ff) ? value : (value & ~0x7ff) | 0x800);
}

static bool convert_one(const Element *from, const void *address, const Element *to,
                        void *out_address) {
  if (!element_is_float(to)) {
    int64_t value = element_load_integer(from, address);
    element_store_integer(to, to->class == ELEMENT_BOOL ? value != 0 : value, out_address);
    return element_load_integer(to, out_address) == value;
  }
  double value = element_is_float(from)
                     ? element_load_float(from, address)
                     : double_of_integer(element_load_integer(from, address), to);
  element_store_float(to, value, out_address);
  return isinf(value) || !isinf(element_load_float(to, out_address));
}

// As convert_one would, several times as fast.
static bool round_f32_to_bf16(const uint32_t *values, int64_t count, uint16_t *out_values) {
  const uint32_t infinity = 0x7f800000;
  bool overflowed = false;
  for (int64_t i = 0; i < count; i++) {
    uint32_t sign = values[i] & 0x80000000, magnitude = values[i] ^ sign;
    uint32_t rounded = magnitude + 0x7fff + (magnitude >> 16 & 1);
    overflowed |= magnitude < infinity && rounded >= infinity;
    out_values[i] = (uint16_t)((sign | (magnitude > infinity ? 0x7fc00000 : rounded)) >> 16);
  }
  return !overflowed;
}

bool element_convert(const Element *from, const void *values, int64_t count, const Element *to,
                     void *out_values) {
  // Most checkpoints that are converted at all take one of these two ways.
  if (element_is_float(from) && from->size == 4 && to->class == ELEMENT_BFLOAT)
    return round_f32_to_bf16(values, count, out_values);
  if (element_is_float(from) && from->size == 2 && element_is_float(to) && to->size == 4) {
    for (int64_t i = 0; i < count; i++)
      ((float *)out_values)[i] = widen(from, ((const uint16_t *)values)[i]);
    return true;
  }
  bool in_range = true;
  for (int64_t i = 0; i < count; i++)
    in_range &= convert_one(from, (const char *)values + i * from->size, to,
                            (char *)out_values + i * to->size);
  return in_range;
}
