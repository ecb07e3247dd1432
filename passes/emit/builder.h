// Builds one rank's instructions, op by op. This is all that passes/kernels needs of passes/emit.
//
// A tensor value is a strided view of a buffer. Views may alias, and a buffer lives until the last
// instruction that touches it. Placing buffers in the arena or in the caller's results, and
// waiting for transfers, happen afterwards and follow from the accesses that instructions declare.
//
// Functions that return NULL or false have reported an error at the current op, or have run out of
// memory: just pass the failure up.
#ifndef DIST_PASSES_EMIT_BUILDER_H
#define DIST_PASSES_EMIT_BUILDER_H

#include <mlir-c/IR.h>

#include "passes/emit/size.h"

typedef struct DistBuilder DistBuilder;
typedef struct DistBuffer DistBuffer;

// Offset and strides count elements, and a stride of 0 repeats one. To reshape, slice, transpose or
// broadcast without a copy, make another view of the same buffer with dist_builder_alias.
typedef struct DistView {
  DistBuffer *buffer;
  MlirType element;
  DistSize offset;
  size_t rank;
  DistSize *extents, *strides;
} DistView;

typedef enum DistAccess {
  DIST_ACCESS_READ,
  // A read of an elementwise op: each element is read before the one at the same index of any
  // written view is written, and never after. If nothing needs the buffer later, a written view of
  // the same geometry may be given its memory, so the code must allow that they overlap exactly.
  DIST_ACCESS_READ_IN_STEP,
  DIST_ACCESS_WRITE,
  DIST_ACCESS_READ_WRITE,
} DistAccess;

typedef struct DistOperand {
  const DistView *view;
  DistAccess access;
} DistOperand;

// Both last until the program is written, and all ranks share them.
DistPool *dist_builder_pool(DistBuilder *builder);
DistSizes *dist_builder_sizes(DistBuilder *builder);

// The view of a tensor value that is an argument or that an earlier op bound. NULL, with no error,
// if it has none; dist ops and `return` refuse such an operand, so bind what they use.
const DistView *dist_builder_view(DistBuilder *builder, MlirValue value);
bool dist_builder_bind(DistBuilder *builder, MlirValue value, const DistView *view);

// The same for scalar values that are sizes, such as the result of tensor.dim.
bool dist_builder_size(DistBuilder *builder, MlirValue value, DistSize *out_size);
bool dist_builder_bind_size(DistBuilder *builder, MlirValue value, DistSize size);

// A row-major view of a new buffer, whose contents are undefined.
const DistView *dist_builder_allocate(DistBuilder *builder, MlirType element, size_t rank,
                                      const DistSize *extents);

// A row-major view of constant data, with a byte for each i1. The bytes are copied, and equal ones
// are stored once in the program, whichever ranks use them.
const DistView *dist_builder_constant(DistBuilder *builder, MlirType element, size_t rank,
                                      const DistSize *extents, const void *bytes);

// A view of `base`'s buffer at `base`'s offset, with `rank` extents and strides to fill in.
DistView *dist_builder_alias(DistBuilder *builder, const DistView *base, size_t rank);

bool dist_view_is_row_major(DistSizes *sizes, const DistView *view);

// `view` if it is row-major, or else a row-major copy.
const DistView *dist_builder_row_major(DistBuilder *builder, const DistView *view);

// A row-major view with the contents of `value`, an operand of the current op, that the op may
// overwrite: the value's own buffer if this is its last use, or else a copy. Only buffers from
// here and from dist_builder_allocate may be written.
const DistView *dist_builder_take(DistBuilder *builder, MlirValue value);

// Appends a strided copy between views of equal extents. It needs no kernel.
bool dist_builder_copy(DistBuilder *builder, const DistView *from, const DistView *to);

// Appends a compute instruction at the current op's location. `operands` is copied, and its views
// become the instruction's, in order. `message` is what the program format holds for compute; it
// and `name`, which traces show, must last as long as the pool. Sizes in `scalars` are passed on
// to the instruction too. Do not put a DistSize that is not constant in `message`: the table is
// renumbered when the program is written.
bool dist_builder_compute(DistBuilder *builder, const char *name, void *message,
                          const DistOperand *operands, size_t operand_count,
                          const DistSize *scalars, size_t scalar_count);

// Makes each call check that two sizes are equal, before anything runs; `what` names them in the
// error. Two constants are checked now.
bool dist_builder_require_equal(DistBuilder *builder, DistSize one, DistSize other,
                                const char *what);

#endif
