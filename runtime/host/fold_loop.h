// The body of fold.h's functions, in GCC's generic vectors. A file defines VECTOR_BYTES and
// FOLD_FUNCTION and includes this once; its compiler flags choose the instructions.
//
// Everything here is inlined with a constant type and reduction, so the switches cost nothing.
#include "runtime/host/fold.h"

#include <string.h>
#ifdef __SSE2__
#include <immintrin.h>
#endif

#define INLINE static inline __attribute__((always_inline))
#define VECTOR __attribute__((vector_size(VECTOR_BYTES)))
typedef uint32_t Bits VECTOR;
typedef double F64s VECTOR;
typedef float F32s VECTOR;
typedef int64_t I64s VECTOR;
typedef int32_t I32s VECTOR;
typedef int16_t I16s VECTOR;
typedef int8_t I8s VECTOR;
typedef uint64_t U64s VECTOR;
typedef uint16_t U16s VECTOR;
typedef uint8_t U8s VECTOR;

enum { VECTORS_PER_LINE = DISTRT_LINE_BYTES / VECTOR_BYTES, PREFETCH_BYTES = 1024 };

// One vector of elements as it is accumulated. Only f16 and bf16, as f32, need the second half.
typedef struct Wide {
  Bits first, second;
} Wide;

INLINE bool is_half(DistrtType type) {
  return type == DISTRT_F16 || type == DISTRT_BF16;
}

INLINE Bits choose(Bits mask, Bits yes, Bits no) {
  return (mask & yes) | (~mask & no);
}

#ifdef __F16C__
INLINE Wide widen_f16(Bits bits) {
  return (Wide){(Bits)_mm256_cvtph_ps(_mm256_castsi256_si128((__m256i)bits)),
                (Bits)_mm256_cvtph_ps(_mm256_extracti128_si256((__m256i)bits, 1))};
}

INLINE Bits narrow_f16(Wide wide) {
  return (Bits)_mm256_set_m128i(_mm256_cvtps_ph((__m256)wide.second, _MM_FROUND_TO_NEAREST_INT),
                                _mm256_cvtps_ph((__m256)wide.first, _MM_FROUND_TO_NEAREST_INT));
}
#else
// Both take one element in the low half of each lane.
INLINE Bits f16_to_f32(Bits half) {
  Bits magnitude = half & 0x7fff, normal = (magnitude << 13) + ((127 - 15) << 23);
  Bits subnormal = (Bits)(__builtin_convertvector((I32s)magnitude, F32s) * 0x1p-24F);
  Bits value = choose((Bits)((I32s)magnitude < 0x0400), subnormal, normal);
  return value | ((Bits)((I32s)magnitude >= 0x7c00) & 0x7f800000) | (half & 0x8000) << 16;
}

INLINE Bits f32_to_f16(Bits single) {
  Bits magnitude = single & 0x7fffffff;
  Bits normal = (magnitude - ((127 - 15) << 23) + 0xfff + (magnitude >> 13 & 1)) >> 13;
  // Adding 0.5 leaves a subnormal's rounded bits at the bottom of the mantissa.
  Bits subnormal = (Bits)((F32s)magnitude + 0.5F) - 0x3f000000;
  Bits beyond = 0x7c00 | ((Bits)((I32s)magnitude > 0x7f800000) & 0x0200);
  Bits value = choose((Bits)((I32s)magnitude < (127 - 14) << 23), subnormal, normal);
  return choose((Bits)((I32s)magnitude >= (127 + 16) << 23), beyond, value) |
         (single >> 16 & 0x8000);
}

INLINE Wide widen_f16(Bits bits) {
  return (Wide){f16_to_f32(bits & 0xffff), f16_to_f32(bits >> 16)};
}

INLINE Bits narrow_f16(Wide wide) {
  return f32_to_f16(wide.first) | f32_to_f16(wide.second) << 16;
}
#endif

// Rounds the top half to nearest even. A NaN here has come from bf16 operands or is the default
// one, so its low half is zero and no carry can turn it into a number.
INLINE Bits round_bf16(Bits single) {
  return single + 0x7fff + (single >> 16 & 1);
}

// bf16 splits into even and odd elements, which takes no shuffle.
INLINE Wide widen(DistrtType type, const char *address) {
  Bits bits;
  memcpy(&bits, address, sizeof bits);
  if (type == DISTRT_BF16)
    return (Wide){bits << 16, bits & 0xffff0000};
  return type == DISTRT_F16 ? widen_f16(bits) : (Wide){bits, bits};
}

INLINE Bits narrow(DistrtType type, Wide wide) {
  if (type == DISTRT_BF16)
    return round_bf16(wide.first) >> 16 | (round_bf16(wide.second) & 0xffff0000);
  return type == DISTRT_F16 ? narrow_f16(wide) : wide.first;
}

// Sums and products use unsigned lanes, which wrap. A NaN wins any comparison.
#define APPLY(Ordered, Wrapping)                                                                   \
  (reduce == DISTRT_REDUCE_SUM    ? (Bits)((Wrapping)a + (Wrapping)b)                              \
   : reduce == DISTRT_REDUCE_PROD ? (Bits)((Wrapping)a * (Wrapping)b)                              \
   : reduce == DISTRT_REDUCE_MAX                                                                   \
       ? choose((Bits)(((Ordered)a > (Ordered)b) | ((Ordered)a != (Ordered)a)), a, b)              \
       : choose((Bits)(((Ordered)a < (Ordered)b) | ((Ordered)a != (Ordered)a)), a, b))

INLINE Bits apply(DistrtType type, DistrtReduce reduce, Bits a, Bits b) {
  switch (type) {
  case DISTRT_F64:
    return APPLY(F64s, F64s);
  case DISTRT_I64:
    return APPLY(I64s, U64s);
  case DISTRT_I32:
    return APPLY(I32s, Bits);
  case DISTRT_I16:
    return APPLY(I16s, U16s);
  case DISTRT_I8:
    return APPLY(I8s, U8s);
  case DISTRT_UI64:
    return APPLY(U64s, U64s);
  case DISTRT_UI32:
    return APPLY(Bits, Bits);
  case DISTRT_UI16:
    return APPLY(U16s, U16s);
  case DISTRT_UI8:
    return APPLY(U8s, U8s);
  default:
    return APPLY(F32s, F32s);
  }
}

// Dividing, rather than multiplying by a rounded reciprocal, keeps whole averages whole.
INLINE Bits scale_bits(DistrtType type, Bits bits, double numerator, double denominator) {
  if (type == DISTRT_F64)
    return (Bits)((F64s)bits / denominator * numerator);
  return (Bits)((F32s)bits / (float)denominator * (float)numerator);
}

INLINE void store(char *address, Bits bits, bool streaming) {
#ifdef __SSE2__
  if (streaming) {
#ifdef __AVX2__
    _mm_stream_si128((__m128i *)address, _mm256_castsi256_si128((__m256i)bits));
    _mm_stream_si128((__m128i *)address + 1, _mm256_extracti128_si256((__m256i)bits, 1));
#else
    _mm_stream_si128((__m128i *)address, (__m128i)bits);
#endif
    return;
  }
#endif
  (void)streaming;
  memcpy(address, &bits, sizeof bits);
}

#define EACH_VECTOR(v) _Pragma("GCC unroll 4") for (int64_t v = 0; (v) < VECTORS_PER_LINE; (v)++)

// `ways` is the number of sources if that is a constant and nothing is carried or scaled, else 0.
INLINE void fold_lines(DistrtType type, DistrtReduce reduce, int ways, const DistrtFold *shared,
                       int64_t bytes) {
  const DistrtFold fold = *shared; // a copy, which stores cannot alias
  bool scaled = !ways && type <= DISTRT_BF16 && !distrt_scale_is_one(fold.scale);
  int source_count = ways ? ways : fold.source_count;
  bool carried = !ways && fold.carry_in;
  double numerator = (double)fold.scale.numerator, denominator = (double)fold.scale.denominator;
  for (int64_t at = 0; at < bytes; at += DISTRT_LINE_BYTES) {
    // The processor's own prefetcher stops at every page boundary. The address may be past the end.
    for (int s = 0; fold.streaming && s < source_count; s++)
      // NOLINTNEXTLINE(performance-no-int-to-ptr): pointer arithmetic may not leave the buffer
      __builtin_prefetch((const void *)((uintptr_t)fold.sources[s] + at + PREFETCH_BYTES));
    Wide line[VECTORS_PER_LINE];
    EACH_VECTOR(v) {
      if (carried)
        memcpy(&line[v], fold.carry_in + 2 * (at + v * VECTOR_BYTES), sizeof line[v]);
      else
        line[v] = widen(type, fold.sources[0] + at + v * VECTOR_BYTES);
    }
    for (int s = !carried; s < source_count; s++)
      EACH_VECTOR(v) {
        Wide next = widen(type, fold.sources[s] + at + v * VECTOR_BYTES);
        line[v].first = apply(type, reduce, line[v].first, next.first);
        if (is_half(type))
          line[v].second = apply(type, reduce, line[v].second, next.second);
      }
    if (!ways && fold.carry_out) {
      EACH_VECTOR(v) {
        memcpy(fold.carry_out + 2 * (at + v * VECTOR_BYTES), &line[v], sizeof line[v]);
      }
      continue;
    }
    Bits result[VECTORS_PER_LINE];
    EACH_VECTOR(v) {
      if (scaled)
        line[v] = (Wide){scale_bits(type, line[v].first, numerator, denominator),
                         scale_bits(type, line[v].second, numerator, denominator)};
      result[v] = narrow(type, line[v]);
    }
    for (int t = 0; t < fold.target_count; t++)
      EACH_VECTOR(v) {
        store(fold.targets[t] + at + v * VECTOR_BYTES, result[v], fold.streaming);
      }
  }
}

static bool is_plain(const DistrtFold *fold) {
  return !fold->carry_in && !fold->carry_out && distrt_scale_is_one(fold->scale);
}

INLINE void fold_type(DistrtType type, const DistrtFold *fold, int64_t bytes) {
  DistrtReduce reduce = fold->reduce;
  if (reduce == DISTRT_REDUCE_MAX || reduce == DISTRT_REDUCE_ANY)
    fold_lines(type, DISTRT_REDUCE_MAX, 0, fold, bytes);
  else if (reduce == DISTRT_REDUCE_MIN || reduce == DISTRT_REDUCE_ALL)
    fold_lines(type, DISTRT_REDUCE_MIN, 0, fold, bytes);
  else if (reduce == DISTRT_REDUCE_PROD)
    fold_lines(type, DISTRT_REDUCE_PROD, 0, fold, bytes);
  else if (type <= DISTRT_BF16 && fold->source_count == 2 && is_plain(fold))
    fold_lines(type, DISTRT_REDUCE_SUM, 2, fold, bytes);
  else
    fold_lines(type, DISTRT_REDUCE_SUM, 0, fold, bytes);
}

void FOLD_FUNCTION(const DistrtFold *fold, int64_t bytes) {
  if (fold->source_count == 1 && is_plain(fold))
    fold_lines(DISTRT_UI8, DISTRT_REDUCE_SUM, 1, fold, bytes);
  else if (fold->type == DISTRT_F64)
    fold_type(DISTRT_F64, fold, bytes);
  else if (fold->type == DISTRT_F32)
    fold_type(DISTRT_F32, fold, bytes);
  else if (fold->type == DISTRT_F16)
    fold_type(DISTRT_F16, fold, bytes);
  else if (fold->type == DISTRT_BF16)
    fold_type(DISTRT_BF16, fold, bytes);
  else if (fold->type == DISTRT_I64)
    fold_type(DISTRT_I64, fold, bytes);
  else if (fold->type == DISTRT_I32)
    fold_type(DISTRT_I32, fold, bytes);
  else if (fold->type == DISTRT_I16)
    fold_type(DISTRT_I16, fold, bytes);
  else if (fold->type == DISTRT_I8)
    fold_type(DISTRT_I8, fold, bytes);
  else if (fold->type == DISTRT_UI64)
    fold_type(DISTRT_UI64, fold, bytes);
  else if (fold->type == DISTRT_UI32)
    fold_type(DISTRT_UI32, fold, bytes);
  else if (fold->type == DISTRT_UI16)
    fold_type(DISTRT_UI16, fold, bytes);
  else
    fold_type(DISTRT_UI8, fold, bytes);
}
