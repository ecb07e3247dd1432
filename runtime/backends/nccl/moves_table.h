// What the move kernels read: a table in device memory, made once for a program's sizes.
//
// It names buffers by their *slot* in a second table of addresses, so it outlives any binding.
// Sizes, strides and positions are in bytes.
#ifndef DIST_RUNTIME_BACKENDS_NCCL_MOVES_TABLE_H
#define DIST_RUNTIME_BACKENDS_NCCL_MOVES_TABLE_H

#include "runtime/include/distrt.h"

// Plain copies have a kernel of their own, whose few registers let it fill the GPU.
typedef enum DistrtKernel {
  DISTRT_COPY_KERNEL,       // copies and fills
  DISTRT_ARITHMETIC_KERNEL, // those, and reductions
  DISTRT_TRANSPOSE_KERNEL,
  DISTRT_CAST_KERNEL,
  DISTRT_ADDRESS_KERNEL, // writes the table of addresses
  DISTRT_KERNEL_COUNT,
} DistrtKernel;
#define DISTRT_KERNEL_NAMES                                                                        \
  { "distrt_copy", "distrt_arithmetic", "distrt_transpose", "distrt_cast", "distrt_address" }

enum {
  DISTRT_UNIT_BYTES = 16, // the widest access
  DISTRT_BLOCK_THREADS = 256,
  DISTRT_BLOCK_UNITS = 4 * DISTRT_BLOCK_THREADS,
  DISTRT_ADDRESSES_AT_ONCE = 500, // a kernel's parameters may take 4 KiB
};
// A tile's side in elements, and the most bytes that one takes with its padding.
#define DISTRT_TILE_SIDE(element_size) ((element_size) > 2 ? 32 : 64)
enum { DISTRT_TILE_BYTES = 8448 };

// Division by multiplying, since a GPU has no instruction for it. Exact below 2^63.
typedef struct DistrtDivisor {
  int64_t value;
  uint64_t magic, shift;
} DistrtDivisor;

typedef struct DistrtDim {
  DistrtDivisor extent;
  int64_t stride;
} DistrtDim;

// A box, as *rows* of adjacent bytes. Its dims follow it, innermost first; with none it is one row.
typedef struct DistrtOperand {
  int32_t slot, dim_count;
  int64_t offset;
  int64_t begin; // the move's first byte, counted along the rows
  DistrtDivisor row;
} DistrtOperand;

// For a copy with one side *turned*: its elements are adjacent along a dim that is not its last.
// That dim has the tiles' rows and the last their columns. A *band* is a tile's worth of rows.
typedef struct DistrtTiling {
  int64_t turned; // 0 for the target, 1 for the source
  int64_t rows, columns, first_band;
  DistrtDivisor column_tiles, between, bands; // `between` is the product of the dims between them
} DistrtTiling;

typedef enum DistrtMoveKind {
  DISTRT_MOVE_COPY,
  DISTRT_MOVE_TRANSPOSE,
  DISTRT_MOVE_FILL,
  DISTRT_MOVE_REDUCE,
  DISTRT_MOVE_CAST,
} DistrtMoveKind;

// Its operands follow it: the first target, the sources, and then the other targets. A thread
// takes *units*, which are the aligned 16 bytes of the first target's rows.
typedef struct DistrtDeviceMove {
  int32_t kind, type, element_size, reduce, source_count, target_count;
  int64_t bytes;
  uint64_t pattern; // what a fill repeats, or a reduction's factor: one f64, or else two f32
  union {
    struct {
      int64_t first_unit, end_unit;
      DistrtDivisor row_units;
      // A cast goes by way of `type`. Its `element_size` and `bytes` are the target's.
      int32_t source_type, target_type, source_size;
    };
    DistrtTiling tiling;
  };
} DistrtDeviceMove;

// A batch has one for each of its moves. Blocks do equal work, so a large box gets many.
typedef struct DistrtBatchEntry {
  int64_t first_block, move; // the second is an offset in the table
} DistrtBatchEntry;

// The parameter of a launch: moves that do not depend on each other.
typedef struct DistrtBatch {
  int64_t table, addresses; // on the device
  int64_t entries, entry_count;
} DistrtBatch;

typedef struct DistrtAddresses {
  int64_t target, count;
  int64_t values[DISTRT_ADDRESSES_AT_ONCE];
} DistrtAddresses;

#endif
