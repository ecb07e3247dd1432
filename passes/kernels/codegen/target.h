// What kernels are compiled for.
#ifndef DIST_PASSES_KERNELS_CODEGEN_TARGET_H
#define DIST_PASSES_KERNELS_CODEGEN_TARGET_H

#include "dialect/ir/ir.h"

#define DIST_LIBDEVICE_PREFIX "__nv_"

typedef struct DistTarget {
  bool cuda;
  bool converts_f16; // in hardware
  const char *triple;
  // For a CPU: the processor to tune for, which is NULL if kernels cannot be compiled for it, and
  // the only features beyond x86-64's that the code may use.
  const char *processor;
  const char *const *features;
  size_t feature_count;
} DistTarget;

// `processor` is --target-cpu, or NULL for this machine's. False after an error at `location`.
bool dist_target_find(DistPool *pool, MlirLocation location, bool cuda, const char *processor,
                      DistTarget *out_target);

#endif
