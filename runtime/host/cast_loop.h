// The body of cast.h's functions. A file defines CAST_FUNCTION and includes this after fold_loop.h.
//
// Pairs of floats up to f32 are spelled out and go a batch at a time, which the compiler
// vectorises. Other pairs, and the ends of a run, go an element at a time.
#include "core/cast.h"
#include "runtime/host/cast.h"

enum { BATCH = 64, STREAM_ALIGNMENT = 16 };

static DistrtCast cast_singly(DistrtCast cast, int64_t count) {
  size_t from_size = distrt_type_size(cast.from), to_size = distrt_type_size(cast.to);
  for (int64_t i = 0; i < count; i++, cast.source += from_size, cast.target += to_size) {
    uint64_t bits = 0;
    memcpy(&bits, cast.source, from_size);
    bits = dist_cast_bits((DistElementType)cast.from, (DistElementType)cast.to, bits);
    memcpy(cast.target, &bits, to_size);
  }
  cast.count -= count;
  return cast;
}

INLINE int64_t float_size(DistElementType type) {
  return type == DIST_F32 ? 4 : type == DIST_F16 || type == DIST_BF16 ? 2 : 1;
}

typedef union Batch {
  uint32_t u32[BATCH];
  uint16_t u16[BATCH];
  uint8_t u8[BATCH];
  Bits vectors[BATCH * sizeof(uint32_t) / VECTOR_BYTES];
} Batch;

INLINE uint32_t load_float(const char *source, int64_t size, int i) {
  uint32_t single;
  uint16_t half;
  if (size == 1)
    return (uint8_t)source[i];
  memcpy(size == 2 ? (void *)&half : &single, source + i * size, (size_t)size);
  return size == 2 ? half : single;
}

// The commonest cast has a loop of a third of the instructions, for batches that have no NaN.
INLINE bool round_to_bf16(const char *source, Batch *out_batch) {
#ifdef __AVX2__
  __m256 nans = _mm256_setzero_ps();
  _Pragma("GCC unroll 4") for (size_t v = 0; v < BATCH * sizeof(uint16_t) / VECTOR_BYTES; v++) {
    Bits low, high;
    memcpy(&low, source + 2 * v * VECTOR_BYTES, sizeof low);
    memcpy(&high, source + (2 * v + 1) * VECTOR_BYTES, sizeof high);
    nans = _mm256_or_ps(nans, _mm256_cmp_ps((__m256)low, (__m256)high, _CMP_UNORD_Q));
    __m256i packed =
        _mm256_packus_epi32((__m256i)(round_bf16(low) >> 16), (__m256i)(round_bf16(high) >> 16));
    out_batch->vectors[v] = (Bits)_mm256_permute4x64_epi64(packed, 0xd8);
  }
  return !_mm256_movemask_ps(nans);
#else
  (void)source, (void)out_batch;
  return false;
#endif
}

// Returns what is left.
INLINE DistrtCast cast_batches(DistElementType from, DistElementType to, DistrtCast cast) {
  const int64_t from_size = float_size(from), to_size = float_size(to);
  const int64_t ahead = (cast.reads_on ? 8L : 2L) * PREFETCH_BYTES;
  for (; cast.count >= BATCH; cast.count -= BATCH) {
    _Pragma("GCC unroll 4") for (int64_t at = 0; at < BATCH * from_size; at += DISTRT_LINE_BYTES)
        // NOLINTNEXTLINE(performance-no-int-to-ptr): pointer arithmetic may not leave the buffer
        __builtin_prefetch((const void *)((uintptr_t)cast.source + at + ahead), 0, 2);
    Batch batch;
    bool is_done = from == DIST_F32 && to == DIST_BF16 && round_to_bf16(cast.source, &batch);
    for (int i = 0; !is_done && i < BATCH; i++) {
      uint32_t bits =
          dist_narrow_from_f32(to, dist_widen_to_f32(from, load_float(cast.source, from_size, i)));
      if (to_size == 4)
        batch.u32[i] = bits;
      else if (to_size == 2)
        batch.u16[i] = (uint16_t)bits;
      else
        batch.u8[i] = (uint8_t)bits;
    }
    _Pragma("GCC unroll 8") for (int64_t v = 0; v < BATCH * to_size / VECTOR_BYTES; v++)
        store(cast.target + v * VECTOR_BYTES, batch.vectors[v], cast.streaming);
    cast.source += BATCH * from_size;
    cast.target += BATCH * to_size;
  }
  return cast;
}

#define EACH_SHORT_FLOAT(CASE) CASE(DIST_F32) CASE(DIST_F16) CASE(DIST_BF16)

INLINE DistrtCast cast_batches_from(DistElementType from, DistrtCast cast) {
  switch ((DistElementType)cast.to) {
#define CASE(to)                                                                                   \
  case to:                                                                                         \
    return from == (to) ? cast : cast_batches(from, to, cast);
    EACH_SHORT_FLOAT(CASE)
#undef CASE
  default:
    return cast;
  }
}

void CAST_FUNCTION(DistrtCast cast) {
  int64_t size = (int64_t)distrt_type_size(cast.to);
  int64_t head = (int64_t)(-(uintptr_t)cast.target % STREAM_ALIGNMENT) / size;
  cast.streaming &= head + BATCH <= cast.count;
  if (cast.streaming)
    cast = cast_singly(cast, head);
  switch ((DistElementType)cast.from) {
#define CASE(from)                                                                                 \
  case from:                                                                                       \
    cast = cast_batches_from(from, cast);                                                          \
    break;
    EACH_SHORT_FLOAT(CASE)
#undef CASE
  default:
    break;
  }
  cast_singly(cast, cast.count);
}
