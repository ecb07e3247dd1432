// Maps a program's native code.
#ifndef DISTRT_COMPUTE_NATIVE_H
#define DISTRT_COMPUTE_NATIVE_H

#include "runtime/compute/routines.h"
#include "runtime/format/status.h"

typedef void DistrtKernelCode(uint32_t *status, void *const *pointers, const int64_t *integers,
                              int64_t first_item, int64_t end_item);

typedef struct DistrtNative {
  char *image;
  size_t size;
  void *c_library;
} DistrtNative;

// Refuses code that this processor cannot run. Unload it even if this fails.
DISTRT_MUST_USE DistrtStatus distrt_native_load(const Distrt__Pb__NativeCode *code,
                                                DistrtNative *out_native);
void distrt_native_unload(DistrtNative *native);

DistrtKernelCode *distrt_native_kernel(const DistrtNative *native,
                                       const Distrt__Pb__Kernel *kernel);

// `feature` is as LLVM spells it. One that the runtime does not know counts as missing.
bool distrt_processor_has(const char *feature);

#endif
