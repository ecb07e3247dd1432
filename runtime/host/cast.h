// Casts of dense runs of elements.
#ifndef DIST_RUNTIME_HOST_CAST_H
#define DIST_RUNTIME_HOST_CAST_H

#include "runtime/include/distrt.h"

// The two runs do not overlap.
typedef struct DistrtCast {
  DistrtType from, to;
  const char *source;
  char *target;
  int64_t count;
  bool streaming; // store past the cache
  bool reads_on;  // what lies well past the source is read next
} DistrtCast;

typedef void DistrtCastFunction(DistrtCast cast);

DistrtCastFunction distrt_cast_portable;
DistrtCastFunction distrt_cast_avx2; // only on x86-64

#endif
