// Elements as the device kernels reduce them. Like the kernels, this is C that nvcc also accepts.
#ifndef DIST_RUNTIME_BACKENDS_NCCL_ELEMENTS_H
#define DIST_RUNTIME_BACKENDS_NCCL_ELEMENTS_H

#include "runtime/backends/nccl/moves_table.h"

#include <string.h>

#ifdef __CUDACC__
#include <cuda_fp16.h>
#define DISTRT_DEVICE static __device__ __forceinline__
#define DISTRT_WIDEN_F16(bits) __half2float(__ushort_as_half(bits))
#define DISTRT_NARROW_F16(value) __half_as_ushort(__float2half_rn(value))
#else // the host defines the two conversions itself
#define DISTRT_DEVICE static inline
#endif

typedef union __attribute__((aligned(DISTRT_UNIT_BYTES))) DistrtUnit {
  uint64_t u64[2];
  uint32_t u32[4];
  uint16_t u16[8];
  uint8_t u8[16];
} DistrtUnit;

// One element while it is being reduced. The type is a constant wherever this is inlined, so only
// one of the fields exists in the machine code.
typedef struct DistrtNumber {
  double wide;
  float narrow;
  uint64_t integer;
} DistrtNumber;

DISTRT_DEVICE DistrtNumber distrt_decode(DistrtType type, const DistrtUnit *unit, int lane) {
  DistrtNumber number = {0, 0, 0};
  if (type == DISTRT_F64) {
    memcpy(&number.wide, &unit->u64[lane], sizeof(double));
  } else if (type == DISTRT_F32 || type == DISTRT_BF16) {
    uint32_t bits = type == DISTRT_F32 ? unit->u32[lane] : (uint32_t)unit->u16[lane] << 16;
    memcpy(&number.narrow, &bits, sizeof bits);
  } else if (type == DISTRT_F16) {
    number.narrow = DISTRT_WIDEN_F16(unit->u16[lane]);
  } else {
    number.integer = type == DISTRT_I64 || type == DISTRT_UI64 ? unit->u64[lane]
                     : type == DISTRT_UI32                     ? unit->u32[lane]
                     : type == DISTRT_UI16                     ? unit->u16[lane]
                     : type == DISTRT_I32                      ? (uint64_t)(int32_t)unit->u32[lane]
                     : type == DISTRT_I16                      ? (uint64_t)(int16_t)unit->u16[lane]
                     : type == DISTRT_I8                       ? (uint64_t)(int8_t)unit->u8[lane]
                                                               : unit->u8[lane];
  }
  return number;
}

DISTRT_DEVICE void distrt_encode(DistrtType type, DistrtNumber number, DistrtUnit *unit, int lane) {
  uint32_t bits;
  memcpy(&bits, &number.narrow, sizeof bits);
  if (type == DISTRT_F64) {
    memcpy(&unit->u64[lane], &number.wide, sizeof(double));
  } else if (type == DISTRT_F32) {
    unit->u32[lane] = bits;
  } else if (type == DISTRT_BF16) { // to nearest, ties to even; a NaN stays one
    bool nan = (bits & 0x7fffffff) > 0x7f800000;
    unit->u16[lane] = (uint16_t)((nan ? bits | 0x400000 : bits + 0x7fff + (bits >> 16 & 1)) >> 16);
  } else if (type == DISTRT_F16) {
    unit->u16[lane] = DISTRT_NARROW_F16(number.narrow);
  } else if (type == DISTRT_I64 || type == DISTRT_UI64) {
    unit->u64[lane] = number.integer;
  } else if (type == DISTRT_I32 || type == DISTRT_UI32) {
    unit->u32[lane] = (uint32_t)number.integer;
  } else if (type == DISTRT_I16 || type == DISTRT_UI16) {
    unit->u16[lane] = (uint16_t)number.integer;
  } else {
    unit->u8[lane] = (uint8_t)number.integer;
  }
}

DISTRT_DEVICE DistrtNumber distrt_reduce(DistrtType type, DistrtReduce reduce, DistrtNumber a,
                                         DistrtNumber b) {
  if (reduce == DISTRT_REDUCE_SUM) {
    a.wide += b.wide, a.narrow += b.narrow, a.integer += b.integer;
  } else if (reduce == DISTRT_REDUCE_PROD) {
    a.wide *= b.wide, a.narrow *= b.narrow, a.integer *= b.integer;
  } else {
    bool max = reduce == DISTRT_REDUCE_MAX || reduce == DISTRT_REDUCE_ANY;
    a.wide = (b.wide > a.wide) == max ? b.wide : a.wide;
    a.narrow = (b.narrow > a.narrow) == max ? b.narrow : a.narrow;
    bool above =
        type == DISTRT_UI64 ? b.integer > a.integer : (int64_t)b.integer > (int64_t)a.integer;
    a.integer = above == max ? b.integer : a.integer;
  }
  return a;
}

#endif
