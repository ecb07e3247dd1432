// Facts about element types and reductions, beyond those in distrt.h.
#ifndef DIST_RUNTIME_FORMAT_TYPES_H
#define DIST_RUNTIME_FORMAT_TYPES_H

#include "core/element.h"
#include "runtime/include/distrt.h"

enum { DISTRT_TYPE_COUNT = DIST_ELEMENT_TYPE_COUNT, DISTRT_REDUCE_COUNT = DISTRT_REDUCE_ALL + 1 };

bool distrt_type_casts(DistrtType from, DistrtType to);
// What is reduced: complex numbers are summed and scaled as twice as many floats.
DistrtType distrt_type_real(DistrtType type);
bool distrt_type_scales(DistrtType type);
bool distrt_type_is_short(DistrtType type); // a 16-bit integer, which NCCL cannot reduce
// NONE suits every type.
bool distrt_type_takes(DistrtType type, DistrtReduce reduce);
// The bits of the reduction's identity, in the low bytes. NONE gives zero.
uint64_t distrt_reduce_identity(DistrtType type, DistrtReduce reduce);

#endif
