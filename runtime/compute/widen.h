// Exact conversions of 16-bit floats to f32.
#ifndef DISTRT_COMPUTE_WIDEN_H
#define DISTRT_COMPUTE_WIDEN_H

#include <stdint.h>

void distrt_widen_f16(const uint16_t *restrict from, int64_t count, float *restrict to);
void distrt_widen_bf16(const uint16_t *restrict from, int64_t count, float *restrict to);

#endif
