// The vector loop beneath every reduction and streaming copy, on dense memory.
#ifndef DIST_RUNTIME_HOST_FOLD_H
#define DIST_RUNTIME_HOST_FOLD_H

#include "runtime/format/code.h"

enum { DISTRT_FOLD_WAYS = 8, DISTRT_LINE_BYTES = 64 };

// Reads a line of every source before it writes that line of any target.
typedef struct DistrtFold {
  DistrtType type;
  DistrtReduce reduce;
  DistrtScale scale;
  int source_count, target_count;
  const char *sources[DISTRT_FOLD_WAYS];
  char *targets[DISTRT_FOLD_WAYS];
  // A reduction of more sources takes several folds, which pass on their unrounded values in twice
  // the bytes. One with `carry_out` writes no target.
  const char *carry_in;
  char *carry_out;
  bool streaming; // store past the cache; every target must be aligned to 16 bytes
} DistrtFold;

// `bytes` is a multiple of DISTRT_LINE_BYTES.
typedef void DistrtFoldFunction(const DistrtFold *fold, int64_t bytes);

DistrtFoldFunction distrt_fold_portable;
DistrtFoldFunction distrt_fold_avx2; // only on x86-64; needs AVX2 and F16C

#endif
