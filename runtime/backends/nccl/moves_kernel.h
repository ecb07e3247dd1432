// The device kernel that packs, unpacks, reduces, scales and fills. It is C that nvcc also accepts,
// so that the tests' stand-in for CUDA runs this very code on the host, thread by thread.
//
// One launch runs a batch of independent moves, one for each blockIdx.y. The batch is the kernel's
// only parameter, so a launch needs no copy to the device and a CUDA graph can hold it.
#ifndef DIST_RUNTIME_BACKENDS_NCCL_MOVES_KERNEL_H
#define DIST_RUNTIME_BACKENDS_NCCL_MOVES_KERNEL_H

#include "runtime/include/distrt.h"

// A batch with no arithmetic has a kernel of its own, whose few registers let it fill the GPU.
#define DISTRT_COPY_KERNEL "distrt_copy_kernel"
#define DISTRT_ARITHMETIC_KERNEL "distrt_arithmetic_kernel"

enum {
  DISTRT_BATCH_MOVES = 32,
  DISTRT_BATCH_WORDS = 500, // a kernel's parameters may take 4 KiB
  DISTRT_UNIT_BYTES = 16,   // the widest access
};

// A move is these words, then its sources, then its targets. It works in *units* of adjacent
// elements, and all its counts, extents and strides are in units.
enum {
  DISTRT_MOVE_UNITS,
  DISTRT_MOVE_UNIT_BYTES, // a power of two
  DISTRT_MOVE_SOURCES,
  DISTRT_MOVE_TARGETS,
  DISTRT_MOVE_TYPE, // negative for a move with no arithmetic
  DISTRT_MOVE_REDUCE,
  DISTRT_MOVE_VALUE, // with no source, the bytes to fill with; otherwise the scale, as a double
  DISTRT_MOVE_WORDS,
};

// An operand is its address and its number of dims, which is 0 for dense memory. A box goes on with
// the index of its first unit, and then an extent and a stride for each dim, innermost first.
enum { DISTRT_OPERAND_ADDRESS, DISTRT_OPERAND_DIMS, DISTRT_OPERAND_BEGIN, DISTRT_OPERAND_SHAPE };

typedef struct DistrtBatch {
  uint16_t starts[DISTRT_BATCH_MOVES];
  int64_t words[DISTRT_BATCH_WORDS];
} DistrtBatch;

// The rest is for whoever runs the kernel, and has defined how to reach an address.
#ifdef DISTRT_DEVICE_MEMORY

#ifdef __CUDACC__
#include <cuda_fp16.h>
#define DISTRT_DEVICE static __device__ __forceinline__
#define DISTRT_WIDEN_F16(bits) __half2float(__ushort_as_half(bits))
#define DISTRT_NARROW_F16(value) __half_as_ushort(__float2half_rn(value))
#else // the host defines the two conversions as well
#define DISTRT_DEVICE static inline
#endif
#include <string.h>

typedef union __attribute__((aligned(DISTRT_UNIT_BYTES))) DistrtUnit {
  uint64_t u64[2];
  uint32_t u32[4];
  uint16_t u16[8];
  uint8_t u8[16];
} DistrtUnit;

// The address of the operand's unit, after which `*operand` is the next operand.
DISTRT_DEVICE int64_t distrt_next_address(const int64_t **operand, int64_t unit, int unit_bytes) {
  const int64_t *words = *operand, *shape = words + DISTRT_OPERAND_SHAPE;
  int dims = (int)words[DISTRT_OPERAND_DIMS];
  *operand = dims ? shape + 2 * dims : words + DISTRT_OPERAND_BEGIN;
  if (!dims)
    return words[DISTRT_OPERAND_ADDRESS] + unit * unit_bytes;
  int64_t index = words[DISTRT_OPERAND_BEGIN] + unit, offset = 0;
  for (; dims > 1; dims--, shape += 2) {
    // A GPU divides 32-bit numbers several times faster.
    int64_t outer = (index | shape[0]) >> 32 ? index / shape[0]
                                             : (int64_t)((uint32_t)index / (uint32_t)shape[0]);
    offset += (index - outer * shape[0]) * shape[1];
    index = outer;
  }
  return words[DISTRT_OPERAND_ADDRESS] + (offset + index * shape[1]) * unit_bytes;
}

DISTRT_DEVICE DistrtUnit distrt_load(const int64_t **operand, int64_t unit, int bytes) {
  const void *data = DISTRT_DEVICE_MEMORY(distrt_next_address(operand, unit, bytes), bytes);
  DistrtUnit value = {{0, 0}};
  if (bytes == DISTRT_UNIT_BYTES)
    value = *(const DistrtUnit *)data;
  else if (bytes == 8)
    value.u64[0] = *(const uint64_t *)data;
  else if (bytes == 4)
    value.u32[0] = *(const uint32_t *)data;
  else if (bytes == 2)
    value.u16[0] = *(const uint16_t *)data;
  else
    value.u8[0] = *(const uint8_t *)data;
  return value;
}

DISTRT_DEVICE void distrt_store(const int64_t **operand, int64_t unit, int bytes,
                                DistrtUnit value) {
  void *data = DISTRT_DEVICE_MEMORY(distrt_next_address(operand, unit, bytes), bytes);
  if (bytes == DISTRT_UNIT_BYTES)
    *(DistrtUnit *)data = value;
  else if (bytes == 8)
    *(uint64_t *)data = value.u64[0];
  else if (bytes == 4)
    *(uint32_t *)data = value.u32[0];
  else if (bytes == 2)
    *(uint16_t *)data = value.u16[0];
  else
    *(uint8_t *)data = value.u8[0];
}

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
    number.integer = type == DISTRT_I64   ? unit->u64[lane]
                     : type == DISTRT_I32 ? (uint64_t)(int32_t)unit->u32[lane]
                     : type == DISTRT_I16 ? (uint64_t)(int16_t)unit->u16[lane]
                     : type == DISTRT_I8  ? (uint64_t)(int8_t)unit->u8[lane]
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
  } else if (type == DISTRT_I64) {
    unit->u64[lane] = number.integer;
  } else if (type == DISTRT_I32) {
    unit->u32[lane] = (uint32_t)number.integer;
  } else if (type == DISTRT_I16) {
    unit->u16[lane] = (uint16_t)number.integer;
  } else {
    unit->u8[lane] = (uint8_t)number.integer;
  }
}

DISTRT_DEVICE DistrtNumber distrt_reduce(DistrtReduce reduce, DistrtNumber a, DistrtNumber b) {
  if (reduce == DISTRT_REDUCE_SUM) {
    a.wide += b.wide, a.narrow += b.narrow, a.integer += b.integer;
  } else if (reduce == DISTRT_REDUCE_PROD) {
    a.wide *= b.wide, a.narrow *= b.narrow, a.integer *= b.integer;
  } else {
    bool max = reduce == DISTRT_REDUCE_MAX || reduce == DISTRT_REDUCE_ANY;
    a.wide = (b.wide > a.wide) == max ? b.wide : a.wide;
    a.narrow = (b.narrow > a.narrow) == max ? b.narrow : a.narrow;
    a.integer = ((int64_t)b.integer > (int64_t)a.integer) == max ? b.integer : a.integer;
  }
  return a;
}

// A unit narrower than the widest is loaded with zeros in its other lanes, which are never stored.
DISTRT_DEVICE DistrtUnit distrt_combine(const int64_t *move, const int64_t **operand, int64_t unit,
                                        DistrtType type, int lanes) {
  int bytes = (int)move[DISTRT_MOVE_UNIT_BYTES];
  DistrtNumber sums[DISTRT_UNIT_BYTES];
  DistrtUnit value = distrt_load(operand, unit, bytes);
  for (int lane = 0; lane < lanes; lane++)
    sums[lane] = distrt_decode(type, &value, lane);
  for (int source = 1; source < move[DISTRT_MOVE_SOURCES]; source++) {
    value = distrt_load(operand, unit, bytes);
    for (int lane = 0; lane < lanes; lane++)
      sums[lane] = distrt_reduce((DistrtReduce)move[DISTRT_MOVE_REDUCE], sums[lane],
                                 distrt_decode(type, &value, lane));
  }
  double scale;
  memcpy(&scale, &move[DISTRT_MOVE_VALUE], sizeof scale);
  for (int lane = 0; lane < lanes; lane++) {
    sums[lane].wide *= scale;
    sums[lane].narrow *= (float)scale;
    distrt_encode(type, sums[lane], &value, lane);
  }
  return value;
}

DISTRT_DEVICE DistrtUnit distrt_value(const int64_t *move, const int64_t **operand, int64_t unit,
                                      bool arithmetic) {
  switch (arithmetic ? move[DISTRT_MOVE_TYPE] : -1) {
  case DISTRT_F64:
    return distrt_combine(move, operand, unit, DISTRT_F64, 2);
  case DISTRT_F32:
    return distrt_combine(move, operand, unit, DISTRT_F32, 4);
  case DISTRT_F16:
    return distrt_combine(move, operand, unit, DISTRT_F16, 8);
  case DISTRT_BF16:
    return distrt_combine(move, operand, unit, DISTRT_BF16, 8);
  case DISTRT_I64:
    return distrt_combine(move, operand, unit, DISTRT_I64, 2);
  case DISTRT_I32:
    return distrt_combine(move, operand, unit, DISTRT_I32, 4);
  case DISTRT_I16:
    return distrt_combine(move, operand, unit, DISTRT_I16, 8);
  case DISTRT_I8:
    return distrt_combine(move, operand, unit, DISTRT_I8, 16);
  case DISTRT_UI8:
  case DISTRT_I1:
    return distrt_combine(move, operand, unit, DISTRT_UI8, 16);
  default:
    break;
  }
  if (move[DISTRT_MOVE_SOURCES])
    return distrt_load(operand, unit, (int)move[DISTRT_MOVE_UNIT_BYTES]);
  DistrtUnit fill = {{(uint64_t)move[DISTRT_MOVE_VALUE], (uint64_t)move[DISTRT_MOVE_VALUE]}};
  return fill;
}

// One thread's part of one move. Neighbouring threads take neighbouring units.
DISTRT_DEVICE void distrt_run_move(const DistrtBatch *batch, unsigned index, int64_t thread,
                                   int64_t thread_count, bool arithmetic) {
  const int64_t *move = batch->words + batch->starts[index];
  for (int64_t unit = thread; unit < move[DISTRT_MOVE_UNITS]; unit += thread_count) {
    const int64_t *operand = move + DISTRT_MOVE_WORDS;
    DistrtUnit value = distrt_value(move, &operand, unit, arithmetic);
    for (int target = 0; target < move[DISTRT_MOVE_TARGETS]; target++)
      distrt_store(&operand, unit, (int)move[DISTRT_MOVE_UNIT_BYTES], value);
  }
}

#endif
#endif
