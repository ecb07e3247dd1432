#include "test/unit/runtime/elements.h"

#include "core/convert.h"
#include "runtime/format/types.h"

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

static const DistElementInfo *info(DistrtType type) {
  return dist_element_info((DistElementType)type);
}

static bool is_half(DistrtType type) {
  return type == DISTRT_F16 || type == DISTRT_BF16;
}

// A complex number's imaginary part is minus its real one, which sums and scales keep true. An
// 8-bit float is only moved, so its byte stands for it.
double element_get(DistrtType type, const void *data, int64_t index) {
  DistrtType real = distrt_type_real(type);
  if (real != type) {
    double value = element_get(real, data, 2 * index);
    return element_get(real, data, 2 * index + 1) == -value ? value : NAN;
  }
  if (type == DISTRT_F64 || type == DISTRT_F32)
    return type == DISTRT_F64 ? ((const double *)data)[index] : ((const float *)data)[index];
  if (is_half(type))
    return decode_half(((const uint16_t *)data)[index], type == DISTRT_F16 ? 10 : 7);
  return (double)dist_load_integer(info(type), (const char *)data + index * info(type)->bytes);
}

void element_set(DistrtType type, void *data, int64_t index, double value) {
  size_t size = distrt_type_size(type);
  if (distrt_type_real(type) != type) {
    element_set(distrt_type_real(type), data, 2 * index, value);
    element_set(distrt_type_real(type), data, 2 * index + 1, -value);
  } else if (type == DISTRT_F64) {
    ((double *)data)[index] = value;
  } else if (type == DISTRT_F32) {
    ((float *)data)[index] = (float)value;
  } else if (is_half(type)) {
    ((uint16_t *)data)[index] = encode_half(value, type == DISTRT_F16 ? 10 : 7);
  } else {
    memcpy((char *)data + (size_t)index * size, &(int64_t){(int64_t)value}, size);
  }
}

double element_round(DistrtType type, double value) {
  union {
    double f64[2];
    float f32[2];
    uint16_t half;
  } element;
  element_set(type, &element, 0, value);
  return element_get(type, &element, 0);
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
  bool has_sign = info(type)->element_class == DIST_CLASS_SIGNED || distrt_type_scales(type);
  return type == DISTRT_I1 ? (double)(bits % 2) : (double)(bits % 7) - (has_sign ? 3 : 0);
}
