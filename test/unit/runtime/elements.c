#include "test/unit/runtime/elements.h"

#include <math.h>
#include <string.h>

// A 16-bit float with so many mantissa bits.
static double decode_half(uint16_t bits, int mantissa_bits) {
  int top = (1 << (15 - mantissa_bits)) - 1, exponent = bits >> mantissa_bits & top;
  int mantissa = bits & ((1 << mantissa_bits) - 1), shift = top / 2 + mantissa_bits;
  double magnitude = exponent == top ? (mantissa ? NAN : INFINITY)
                     : exponent == 0 ? ldexp(mantissa, 1 - shift)
                                     : ldexp(mantissa + (1 << mantissa_bits), exponent - shift);
  return bits >> 15 ? -magnitude : magnitude;
}

static uint16_t encode_half(double value, int mantissa_bits) {
  int top = (1 << (15 - mantissa_bits)) - 1, infinity = top << mantissa_bits, bits = infinity;
  if (isnan(value)) {
    bits |= 1 << (mantissa_bits - 1);
  } else if (isfinite(value)) {
    int exponent = value == 0 ? 1 : ilogb(value) + top / 2;
    exponent = exponent < 1 ? 1 : exponent;
    int steps = (int)nearbyint(ldexp(fabs(value), top / 2 + mantissa_bits - exponent));
    bits = ((exponent - 1) << mantissa_bits) + steps;
    bits = bits > infinity ? infinity : bits;
  }
  return (uint16_t)(bits | (signbit(value) ? 0x8000 : 0));
}

double element_get(DistrtType type, const void *data, int64_t index) {
  switch (type) {
  case DISTRT_F64:
    return ((const double *)data)[index];
  case DISTRT_F32:
    return ((const float *)data)[index];
  case DISTRT_F16:
  case DISTRT_BF16:
    return decode_half(((const uint16_t *)data)[index], type == DISTRT_F16 ? 10 : 7);
  case DISTRT_I64:
    return (double)((const int64_t *)data)[index];
  case DISTRT_I32:
    return ((const int32_t *)data)[index];
  case DISTRT_I16:
    return ((const int16_t *)data)[index];
  case DISTRT_I8:
    return ((const int8_t *)data)[index];
  default:
    return ((const uint8_t *)data)[index];
  }
}

void element_set(DistrtType type, void *data, int64_t index, double value) {
  size_t size = distrt_type_size(type);
  if (type == DISTRT_F64)
    ((double *)data)[index] = value;
  else if (type == DISTRT_F32)
    ((float *)data)[index] = (float)value;
  else if (distrt_type_is_float(type))
    ((uint16_t *)data)[index] = encode_half(value, type == DISTRT_F16 ? 10 : 7);
  else
    memcpy((char *)data + (size_t)index * size, &(int64_t){(int64_t)value}, size);
}

double element_round(DistrtType type, double value) {
  if (type == DISTRT_F64 || type == DISTRT_F32)
    return type == DISTRT_F32 ? (float)value : value;
  if (distrt_type_is_float(type))
    return element_get(type, &(uint16_t){encode_half(value, type == DISTRT_F16 ? 10 : 7)}, 0);
  double range = ldexp(1, 8 * (int)distrt_type_size(type));
  double lowest = type == DISTRT_UI8 || type == DISTRT_I1 ? 0 : -range / 2;
  return type == DISTRT_I64 ? value : value - range * floor((value - lowest) / range);
}

double element_reduce(DistrtReduce reduce, double a, double b) {
  if (reduce == DISTRT_REDUCE_SUM)
    return a + b;
  if (reduce == DISTRT_REDUCE_PROD)
    return a * b;
  return reduce == DISTRT_REDUCE_MAX || reduce == DISTRT_REDUCE_ANY ? fmax(a, b) : fmin(a, b);
}

double element_sample(DistrtType type, uint64_t stream, int64_t index) {
  uint64_t bits = ((uint64_t)index + (stream << 40) + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 29) * 0xbf58476d1ce4e5b9 >> 33;
  return type == DISTRT_I1 ? (double)(bits % 2) : (double)(bits % 7) - (type == DISTRT_UI8 ? 0 : 3);
}
