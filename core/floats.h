// Conversions between f32 and the narrower floats, as bits, which match ml_dtypes'. They have no
// branch that depends on the value, so loops over them vectorise. nvcc accepts this file too.
#ifndef DIST_CORE_FLOATS_H
#define DIST_CORE_FLOATS_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#ifdef __CUDACC__
#define DIST_FLOATS_INLINE static __host__ __device__ __forceinline__
#else
#define DIST_FLOATS_INLINE static inline __attribute__((always_inline))
#endif

// One with no fraction is a bare power of two: it has no sign, no zero and no subnormals.
typedef struct DistFloatFormat {
  uint8_t exponent_bits, fraction_bits;
  bool has_infinity; // if not, the only NaN is all ones, and what is too large becomes that
} DistFloatFormat;

enum {
  DIST_F32_FRACTION_BITS = 23,
  DIST_F32_EXPONENT_BITS = 8,
  DIST_F32_MAGNITUDE = 0x7fffffff,
  DIST_F32_INFINITY = 0x7f800000,
  DIST_F32_NAN = 0x7fc00000,
  DIST_F32_LEAST_POWER = 0x400000, // 2^-127, which is a bare power's 0
};

// What the conversions need of a format. Those that say `f32` are the bits of one.
typedef struct DistFloatBits {
  uint32_t dropped;     // how many fraction bits fewer than f32's
  uint32_t sign_at;     // the sign's place
  uint32_t beyond, nan; // the least magnitude that is not finite, and the usual NaN
  uint32_t rebias_f32;  // the difference of the exponents' biases
  uint32_t grid_f32;    // a power of two whose last bit is worth the least subnormal
} DistFloatBits;

DIST_FLOATS_INLINE DistFloatBits dist_float_bits(DistFloatFormat format) {
  DistFloatBits bits;
  uint32_t top = (1U << format.exponent_bits) - 1;
  bits.dropped = DIST_F32_FRACTION_BITS - (uint32_t)format.fraction_bits;
  bits.sign_at = (uint32_t)format.exponent_bits + format.fraction_bits;
  bits.beyond = format.has_infinity ? top << format.fraction_bits : (1U << bits.sign_at) - 1;
  bits.nan = bits.beyond | 1U << format.fraction_bits >> 1;
  bits.rebias_f32 = (127 - top / 2) << DIST_F32_FRACTION_BITS;
  bits.grid_f32 = bits.rebias_f32 + ((bits.dropped + 1) << DIST_F32_FRACTION_BITS);
  return bits;
}

DIST_FLOATS_INLINE float dist_f32_of(uint32_t bits) {
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

DIST_FLOATS_INLINE uint32_t dist_bits_of(float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

// Both must be below 2^31. GCC would turn a `?:` on a float's sum back into a branch.
DIST_FLOATS_INLINE uint32_t dist_if_below(uint32_t value, uint32_t limit, uint32_t then,
                                          uint32_t otherwise) {
  uint32_t mask = -(uint32_t)((int32_t)value < (int32_t)limit);
  return (then & mask) | (otherwise & ~mask);
}

// Exact. A 16-bit NaN keeps its payload.
DIST_FLOATS_INLINE uint32_t dist_float_widen(DistFloatFormat format, uint32_t narrow) {
  DistFloatBits bits = dist_float_bits(format);
  if (format.fraction_bits == 0)
    return dist_if_below(narrow, 1, DIST_F32_LEAST_POWER,
                         dist_if_below(narrow, bits.beyond, narrow << bits.dropped, DIST_F32_NAN));
  if (format.exponent_bits == DIST_F32_EXPONENT_BITS)
    return narrow << bits.dropped;
  uint32_t size = narrow & ((1U << bits.sign_at) - 1), shifted = size << bits.dropped;
  uint32_t special = bits.sign_at > 8 ? shifted | DIST_F32_INFINITY
                                      : dist_if_below(size, bits.beyond + format.has_infinity,
                                                      DIST_F32_INFINITY, DIST_F32_NAN);
  uint32_t subnormal = dist_bits_of(dist_f32_of(size | bits.grid_f32) - dist_f32_of(bits.grid_f32));
  uint32_t wide = dist_if_below(size, bits.beyond, shifted + bits.rebias_f32, special);
  wide = dist_if_below(size, 1U << format.fraction_bits, subnormal, wide);
  return wide | narrow >> bits.sign_at << 31;
}

// To nearest, with ties to even. A bare power rounds ties up, and is NaN for what is not positive.
DIST_FLOATS_INLINE uint32_t dist_float_narrow(DistFloatFormat format, uint32_t wide) {
  DistFloatBits bits = dist_float_bits(format);
  uint32_t size = wide & DIST_F32_MAGNITUDE, half = 1U << (bits.dropped - 1);
  if (format.fraction_bits == 0) {
    uint32_t power =
        dist_if_below(size, DIST_F32_LEAST_POWER * 3 / 2, 0, (size + half) >> bits.dropped);
    return wide - 1 < DIST_F32_INFINITY ? power : bits.nan;
  }
  uint32_t narrow =
      (size - bits.rebias_f32 + half - 1 + (size >> bits.dropped & 1)) >> bits.dropped;
  if (format.exponent_bits != DIST_F32_EXPONENT_BITS) {
    uint32_t subnormal =
        dist_bits_of(dist_f32_of(size) + dist_f32_of(bits.grid_f32)) - bits.grid_f32;
    narrow = dist_if_below(narrow, bits.beyond, narrow, bits.beyond);
    narrow =
        dist_if_below(size, bits.rebias_f32 + (1U << DIST_F32_FRACTION_BITS), subnormal, narrow);
  }
  return dist_if_below(size, DIST_F32_INFINITY + 1, narrow, bits.nan) | wide >> 31 << bits.sign_at;
}

// An f32 whose last bit is set if it is inexact, so that rounding it again is like rounding once.
DIST_FLOATS_INLINE uint32_t dist_f32_rounded_to_odd(double value) {
  double back = (double)(float)value;
  uint32_t grew =
      (uint32_t)((value > 0) & (back > value)) | (uint32_t)((value < 0) & (back < value));
  return (dist_bits_of((float)value) - grew) | (uint32_t)(back < value) | (uint32_t)(back > value);
}

#endif
