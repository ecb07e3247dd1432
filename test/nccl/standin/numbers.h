// The device kernels' source, set up for the host. NCCL's reductions and cuBLAS use its elements
// too.
#ifndef DIST_TEST_NCCL_STANDIN_NUMBERS_H
#define DIST_TEST_NCCL_STANDIN_NUMBERS_H

#include "test/nccl/standin/standin.h"

#include <math.h>

static inline void *standin_aligned_memory(int64_t address, int bytes) {
  REQUIRE(address % bytes == 0, "a kernel's access of %d bytes is misaligned", bytes);
  return standin_memory((uintptr_t)address, (size_t)bytes);
}

static inline float standin_widen_f16(uint16_t bits) {
  int exponent = bits >> 10 & 31, fraction = bits & 1023;
  float size =
      exponent ? ldexpf((float)(fraction + 1024), exponent - 25) : ldexpf((float)fraction, -24);
  if (exponent == 31)
    size = fraction ? NAN : INFINITY;
  return bits >> 15 ? -size : size;
}

// A fraction that rounds up carries into the exponent by itself.
static inline uint16_t standin_narrow_f16(float value) {
  float size = fabsf(value);
  int sign = signbit(value) ? 0x8000 : 0;
  if (!(size < 65520))
    return (uint16_t)(sign | (isnan(value) ? 0x7e00 : 0x7c00));
  int exponent = size < 0x1p-14f ? -14 : ilogbf(size);
  return (uint16_t)(sign | (((exponent + 14) << 10) + (int)rintf(ldexpf(size, 10 - exponent))));
}

#define DISTRT_DEVICE_MEMORY standin_aligned_memory
#define DISTRT_DEVICE_WORD(address, bytes) standin_word((uintptr_t)(address), bytes)
#define DISTRT_HIGH_PRODUCT(a, b) (uint64_t)((unsigned __int128)(a) * (b) >> 64)
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares its argument
#define DISTRT_EACH_THREAD(thread) for (int thread = DISTRT_BLOCK_THREADS; thread-- > 0;)
#define DISTRT_BARRIER()
#define DISTRT_UNROLL(times)
#define DISTRT_WIDEN_F16 standin_widen_f16
#define DISTRT_NARROW_F16 standin_narrow_f16
#include "runtime/backends/nccl/moves_kernel.h"

static inline DistrtNumber standin_read(DistrtType type, size_t size, const char *element) {
  DistrtUnit unit = {0};
  memcpy(&unit, element, size);
  return distrt_decode(type, &unit, 0);
}

static inline void standin_write(DistrtType type, size_t size, DistrtNumber number, char *element) {
  DistrtUnit unit = {0};
  distrt_encode(type, number, &unit, 0);
  memcpy(element, &unit, size);
}

#endif
