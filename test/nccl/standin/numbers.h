// Reading and writing single elements, for NCCL's reductions and cuBLAS.
#ifndef DIST_TEST_NCCL_STANDIN_NUMBERS_H
#define DIST_TEST_NCCL_STANDIN_NUMBERS_H

#include "test/nccl/standin/standin.h"

#define DISTRT_DEVICE_MEMORY standin_memory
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
