// Casts of one element, as its bits. Floats round once, to nearest and ties to even, and agree with
// ml_dtypes bit for bit. Integers wrap.
//
// This is C that nvcc also accepts. With constant types no branch is left, so loops vectorise.
#ifndef DIST_CORE_CAST_H
#define DIST_CORE_CAST_H

#include "core/floats.h"
#include "include/dist/types.h"

#include <stdbool.h>
#include <string.h>

#ifdef __CUDACC__
#define DIST_CAST_FUNCTION static __device__ __forceinline__
#else
#define DIST_CAST_FUNCTION static inline __attribute__((always_inline))
#endif

enum { DIST_F32_SIZE = 0x7fffffff };

DIST_CAST_FUNCTION uint32_t dist_bits_of_float(float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

DIST_CAST_FUNCTION float dist_float_of_bits(uint32_t bits) {
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

// A mask, as compilers turn `?:` beside float arithmetic into a branch.
DIST_CAST_FUNCTION uint32_t dist_bits_if(bool condition, uint32_t then, uint32_t otherwise) {
  uint32_t mask = 0 - (uint32_t)condition;
  return (then & mask) | (otherwise & ~mask);
}

// The f32 whose last bit is worth the least subnormal of a narrow format.
DIST_CAST_FUNCTION uint32_t dist_subnormal_anchor(int bias, int fraction_bits) {
  return (uint32_t)(127 + 24 - bias - fraction_bits) << 23;
}

// These two take finite magnitudes. The second gives more than the format's largest on overflow.
DIST_CAST_FUNCTION uint32_t dist_widen_size(uint32_t size, int bias, int fraction_bits) {
  uint32_t anchor = dist_subnormal_anchor(bias, fraction_bits);
  return dist_bits_if(
      size >> fraction_bits == 0,
      dist_bits_of_float(dist_float_of_bits(anchor | size) - dist_float_of_bits(anchor)),
      (size << (23 - fraction_bits)) + ((uint32_t)(127 - bias) << 23));
}

DIST_CAST_FUNCTION uint32_t dist_narrow_size(uint32_t size, int bias, int fraction_bits) {
  uint32_t anchor = dist_subnormal_anchor(bias, fraction_bits);
  int dropped = 23 - fraction_bits;
  uint32_t nudge = (1U << (dropped - 1)) - 1 + (size >> dropped & 1);
  return dist_bits_if(size < (uint32_t)(128 - bias) << 23,
                      dist_bits_of_float(dist_float_of_bits(size) + dist_float_of_bits(anchor)) -
                          anchor,
                      (size - ((uint32_t)(127 - bias) << 23) + nudge) >> dropped);
}

DIST_CAST_FUNCTION uint32_t dist_bits_at_most(uint32_t bits, uint32_t most) {
  return dist_bits_if(bits < most, bits, most);
}

// From a float of up to 32 bits to f32, which is exact.
DIST_CAST_FUNCTION uint32_t dist_widen_to_f32(DistElementType type, uint32_t bits) {
  uint32_t half = bits & 0x7fff;
  switch (type) {
  case DIST_BF16:
    return bits << 16;
  case DIST_F8E4M3FN: {
    DistFloatFormat format = {4, 3, false};
    return dist_float_widen(format, bits & 0xff);
  }
  case DIST_F8E5M2: {
    DistFloatFormat format = {5, 2, true};
    return dist_float_widen(format, bits & 0xff);
  }
  case DIST_F8E8M0FNU: {
    DistFloatFormat format = {8, 0, false};
    return dist_float_widen(format, bits & 0xff);
  }
  case DIST_F16:
    return (bits & 0x8000) << 16 |
           dist_bits_if(half < 0x7c00, dist_widen_size(half, 15, 10),
                        dist_bits_if(half == 0x7c00, DIST_F32_INFINITY, DIST_F32_NAN | half << 13));
  default:
    return bits;
  }
}

DIST_CAST_FUNCTION uint32_t dist_narrow_from_f32(DistElementType type, uint32_t bits) {
  uint32_t size = bits & DIST_F32_SIZE, sign = bits >> 31;
  bool is_nan = size > DIST_F32_INFINITY;
  switch (type) {
  case DIST_F8E4M3FN: {
    DistFloatFormat format = {4, 3, false};
    return dist_float_narrow(format, bits);
  }
  case DIST_F8E5M2: {
    DistFloatFormat format = {5, 2, true};
    return dist_float_narrow(format, bits);
  }
  case DIST_F8E8M0FNU: {
    DistFloatFormat format = {8, 0, false};
    return dist_float_narrow(format, bits);
  }
  case DIST_BF16:
    return sign << 15 | dist_bits_if(is_nan, 0x7fc0, (size + 0x7fff + (size >> 16 & 1)) >> 16);
  case DIST_F16:
    return sign << 15 | dist_bits_if(is_nan, 0x7e00 | (size >> 13 & 0x3ff),
                                     dist_bits_at_most(dist_narrow_size(size, 15, 10), 0x7c00));
  default:
    return bits;
  }
}

// To f32. Before a narrower type an inexact result is made odd, so that rounding it again is the
// same as rounding once.
DIST_CAST_FUNCTION uint32_t dist_narrow_f64(uint64_t bits, bool rounds_again) {
  double value;
  memcpy(&value, &bits, sizeof value);
  float nearest = (float)value;
  uint32_t single = dist_bits_of_float(nearest);
  double back = nearest;
  if (!rounds_again || !(back < value || back > value))
    return single;
  return (single - ((back > value) == (value > 0))) | 1;
}

// Whether `from` is one of the floats.
DIST_CAST_FUNCTION bool dist_casts_as_float(DistElementType from) {
  return from <= DIST_BF16 || (from >= DIST_F8E4M3FN && from <= DIST_F8E8M0FNU);
}

DIST_CAST_FUNCTION uint64_t dist_cast_integer(DistElementType from, uint64_t bits) {
  switch (from) {
  case DIST_I32:
    return (uint64_t)(int32_t)bits;
  case DIST_I16:
    return (uint64_t)(int16_t)bits;
  case DIST_I8:
    return (uint64_t)(int8_t)bits;
  case DIST_UI32:
    return (uint32_t)bits;
  case DIST_UI16:
    return (uint16_t)bits;
  case DIST_UI8:
    return (uint8_t)bits;
  default:
    return bits;
  }
}

// For types that dist_element_casts accepts. An integer may have stray bits above its own.
DIST_CAST_FUNCTION uint64_t dist_cast_bits(DistElementType from, DistElementType to,
                                           uint64_t bits) {
  if (from == to)
    return bits;
  if (!dist_casts_as_float(from))
    return dist_cast_integer(from, bits);
  uint32_t single = from == DIST_F64 ? dist_narrow_f64(bits, to != DIST_F32)
                                     : dist_widen_to_f32(from, (uint32_t)bits);
  if (to != DIST_F64)
    return dist_narrow_from_f32(to, single);
  double wide = dist_float_of_bits(single);
  memcpy(&bits, &wide, sizeof bits);
  return bits;
}

DIST_CAST_FUNCTION uint64_t dist_cast_through(DistElementType from, DistElementType between,
                                              DistElementType to, uint64_t bits) {
  return dist_cast_bits(between, to, dist_cast_bits(from, between, bits));
}

#endif
