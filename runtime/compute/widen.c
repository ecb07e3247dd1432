// These have no branches, so that they vectorise.
#include "runtime/compute/widen.h"

typedef union Float {
  uint32_t bits;
  float value;
} Float;

void distrt_widen_f16(const uint16_t *restrict from, int64_t count, float *restrict to) {
  for (int64_t i = 0; i < count; i++) {
    int32_t size = from[i] & 0x7fff;
    uint32_t is_subnormal = -(uint32_t)(size < 0x400), is_special = -(uint32_t)(size >= 0x7c00);
    Float subnormal = {.value = (float)size * 0x1p-24f};
    uint32_t normal = (((uint32_t)size << 13) + ((127 - 15) << 23)) | (is_special & 0x7f800000);
    uint32_t sign = (uint32_t)(from[i] & 0x8000) << 16;
    to[i] =
        (Float){.bits = sign | (subnormal.bits & is_subnormal) | (normal & ~is_subnormal)}.value;
  }
}

void distrt_widen_bf16(const uint16_t *restrict from, int64_t count, float *restrict to) {
  for (int64_t i = 0; i < count; i++)
    to[i] = (Float){.bits = (uint32_t)from[i] << 16}.value;
}
