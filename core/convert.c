#include "core/convert.h"

#include <math.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "an integer's low bytes come first");

enum { BLOCK = 512 }; // elements that pass through f32 at once

// ---- Floats in bulk ----

DIST_FLOATS_INLINE void widen_as(DistFloatFormat format, size_t bytes, const char *restrict from,
                                 int64_t count, char *restrict to) {
  for (int64_t i = 0; i < count; i++) {
    uint16_t half = (uint8_t)from[i];
    if (bytes == sizeof half)
      memcpy(&half, from + i * 2, sizeof half);
    memcpy(to + i * 4, &(uint32_t){dist_float_widen(format, half)}, sizeof(uint32_t));
  }
}

DIST_FLOATS_INLINE bool narrow_as(DistFloatFormat format, size_t bytes, const char *restrict from,
                                  int64_t count, char *restrict to) {
  DistFloatBits bits = dist_float_bits(format);
  uint32_t overflowed = 0;
  for (int64_t i = 0; i < count; i++) {
    uint32_t wide;
    memcpy(&wide, from + i * 4, sizeof wide);
    uint32_t narrow = dist_float_narrow(format, wide), size = narrow & ((1U << bits.sign_at) - 1);
    overflowed |=
        (size == bits.beyond) & ((int32_t)(wide & DIST_F32_MAGNITUDE) < DIST_F32_INFINITY);
    if (bytes == 1)
      to[i] = (char)narrow;
    else
      memcpy(to + i * 2, &(uint16_t){(uint16_t)narrow}, sizeof(uint16_t));
  }
  return !overflowed;
}

DIST_FLOATS_INLINE bool step_as(DistFloatFormat format, size_t bytes, bool narrows,
                                const char *from, int64_t count, char *to) {
  if (narrows)
    return narrow_as(format, bytes, from, count, to);
  widen_as(format, bytes, from, count, to);
  return true;
}

// Between f32 and a narrower float. Each call fixes what the loop would otherwise branch on.
DIST_FLOATS_INLINE bool step_inline(DistFloatFormat format, bool narrows, const char *from,
                                    int64_t count, char *to) {
  if (format.fraction_bits == 0)
    return step_as((DistFloatFormat){8, 0, false}, 1, narrows, from, count, to);
  if (format.exponent_bits == DIST_F32_EXPONENT_BITS)
    return step_as((DistFloatFormat){8, 7, true}, 2, narrows, from, count, to);
  if (dist_float_bits(format).sign_at > 8)
    return step_as(format, 2, narrows, from, count, to);
  return step_as(format, 1, narrows, from, count, to);
}

#ifdef __x86_64__
__attribute__((target("avx2"))) static bool step_avx2(DistFloatFormat format, bool narrows,
                                                      const char *from, int64_t count, char *to) {
  return step_inline(format, narrows, from, count, to);
}
#endif

static bool step(DistFloatFormat format, bool narrows, const void *from, int64_t count, void *to) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2"))
    return step_avx2(format, narrows, from, count, to);
#endif
  return step_inline(format, narrows, from, count, to);
}

// `last` says that no other rounding follows.
static bool singles_of_doubles(const char *restrict from, int64_t count, bool last,
                               char *restrict to) {
  bool overflowed = false;
  for (int64_t i = 0; i < count; i++) {
    double value;
    memcpy(&value, from + i * 8, sizeof value);
    uint32_t single = last ? dist_bits_of((float)value) : dist_f32_rounded_to_odd(value);
    overflowed |= isinf(dist_f32_of(single)) && !isinf(value);
    memcpy(to + i * 4, &single, sizeof single);
  }
  return !overflowed;
}

static void doubles_of_singles(const char *restrict from, int64_t count, char *restrict to) {
  for (int64_t i = 0; i < count; i++) {
    float value;
    memcpy(&value, from + i * 4, sizeof value);
    memcpy(to + i * 8, &(double){value}, sizeof(double));
  }
}

// Between two different floats.
static bool convert_floats(const DistElementInfo *from, const char *values, int64_t count,
                           const DistElementInfo *to, char *out_values) {
  if (from->type == DIST_F32 && to->type == DIST_F64) {
    doubles_of_singles(values, count, out_values);
    return true;
  }
  if (from->type == DIST_F32)
    return step(to->format, true, values, count, out_values);
  const bool last = to->type == DIST_F32;
  const int64_t most = last ? count : BLOCK;
  bool in_range = true;
  for (int64_t done = 0; done < count; done += most) {
    char block[BLOCK * sizeof(float)], *singles = last ? out_values : block;
    const char *next = values + done * from->bytes;
    int64_t some = count - done < most ? count - done : most;
    in_range &= from->type == DIST_F64 ? singles_of_doubles(next, some, last, singles)
                                       : step(from->format, false, next, some, singles);
    if (!last)
      in_range &= convert_floats(dist_element_info(DIST_F32), block, some, to,
                                 out_values + done * to->bytes);
  }
  return in_range;
}

// ---- One element ----

double dist_load_float(const DistElementInfo *element, const void *address) {
  if (element->type == DIST_F64) {
    double value;
    memcpy(&value, address, sizeof value);
    return value;
  }
  uint32_t bits = (uint32_t)dist_load_integer(element, address);
  return dist_f32_of(element->type == DIST_F32 ? bits : dist_float_widen(element->format, bits));
}

void dist_store_float(const DistElementInfo *element, double value, void *address) {
  if (element->type == DIST_F64)
    memcpy(address, &value, sizeof value);
  else
    dist_store_integer(element,
                       element->type == DIST_F32
                           ? dist_bits_of((float)value)
                           : dist_float_narrow(element->format, dist_f32_rounded_to_odd(value)),
                       address);
}

// A memcpy of a constant size is one instruction.
static inline void copy_element(void *to, const void *from, int bytes) {
  if (bytes == 8)
    memcpy(to, from, 8);
  else if (bytes == 4)
    memcpy(to, from, 4);
  else if (bytes == 2)
    memcpy(to, from, 2);
  else
    memcpy(to, from, 1);
}

int64_t dist_load_integer(const DistElementInfo *element, const void *address) {
  uint64_t bits = 0;
  copy_element(&bits, address, element->bytes);
  int unused = element->element_class == DIST_CLASS_SIGNED ? 64 - 8 * element->bytes : 0;
  return (int64_t)(bits << unused) >> unused;
}

void dist_store_integer(const DistElementInfo *element, int64_t value, void *address) {
  copy_element(address, &value, element->bytes);
}

static bool convert_integer(const DistElementInfo *from, const void *address,
                            const DistElementInfo *to, void *out_address) {
  int64_t value = dist_load_integer(from, address);
  bool negative = value < 0 && from->element_class == DIST_CLASS_SIGNED;
  if (to->element_class != DIST_CLASS_FLOAT) {
    dist_store_integer(to, to->element_class == DIST_CLASS_BOOL ? value != 0 : value, out_address);
    return dist_load_integer(to, out_address) == value &&
           negative == (value < 0 && to->element_class == DIST_CLASS_SIGNED);
  }
  // What a double cannot hold is rounded to odd, so that rounding it again is like rounding once.
  uint64_t size = negative ? -(uint64_t)value : (uint64_t)value;
  if (size >> 53 && size & 0x7ff && to->type != DIST_F64)
    size = (size & ~UINT64_C(0x7ff)) | 0x800;
  dist_store_float(to, negative ? -(double)size : (double)size, out_address);
  return isfinite(dist_load_float(to, out_address));
}

bool dist_can_convert(const DistElementInfo *from, const DistElementInfo *to) {
  return from->element_class == to->element_class ||
         (from->element_class != DIST_CLASS_FLOAT && from->element_class != DIST_CLASS_COMPLEX &&
          to->element_class != DIST_CLASS_COMPLEX);
}

bool dist_convert(const DistElementInfo *from, const void *values, int64_t count,
                  const DistElementInfo *to, void *out_values) {
  if (from == to) {
    if (count > 0)
      memcpy(out_values, values, (size_t)count * (size_t)from->bytes);
    return true;
  }
  const DistElementInfo *real = dist_element_real(from);
  if (real->element_class == DIST_CLASS_FLOAT)
    return convert_floats(real, values, count * (from->bytes / real->bytes), dist_element_real(to),
                          out_values);
  bool in_range = true;
  for (int64_t i = 0; i < count; i++)
    in_range &= convert_integer(from, (const char *)values + i * from->bytes, to,
                                (char *)out_values + i * to->bytes);
  return in_range;
}
