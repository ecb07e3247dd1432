// Builds one rank's instructions, op by op. This is all that passes/kernels needs of a program.
//
// A tensor value is a strided view of a buffer. Views may alias, and a buffer lives until the last
// instruction that touches it. Placing buffers in the arena or in the caller's results, and
// waiting for transfers, happen afterwards and follow from the accesses that instructions declare.
//
// Functions that return NULL or false have recorded an error at the current location, or have run
// out of memory: just pass the failure up.
#ifndef DIST_PLANNER_PROGRAM_BUILDER_H
#define DIST_PLANNER_PROGRAM_BUILDER_H

#include "core/element.h"
#include "core/location.h"
#include "planner/program/size.h"

typedef struct DistBuilder DistBuilder;
typedef struct DistBuffer DistBuffer;

DistElementType dist_buffer_element(const DistBuffer *buffer);

// Offset and strides count elements, and a stride of 0 repeats one. To reshape, slice, transpose or
// broadcast without a copy, make another view of the same buffer with dist_builder_alias.
typedef struct DistView {
  DistBuffer *buffer;
  DistSize offset;
  size_t dim_count;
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

// The table lasts until the program is written, and all ranks share it.
DistSizes *dist_builder_sizes(DistBuilder *builder);

// The view that is bound to a value, which is any handle of the caller's; NULL, with no error, if
// there is none.
const DistView *dist_builder_view(DistBuilder *builder, const void *value);
bool dist_builder_bind(DistBuilder *builder, const void *value, const DistView *view);

// Sets the location of later instructions, requirements and errors; each op starts with its own.
void dist_builder_locate(DistBuilder *builder, DistLocation location);

// A row-major view of a new buffer, whose contents are undefined. Only such buffers may be written.
// One that is returned whole becomes the caller's result buffer, with no copy.
const DistView *dist_builder_allocate(DistBuilder *builder, DistElementType element,
                                      size_t dim_count, const DistSize *extents);

// A row-major view of constant data, with a byte for each i1. The bytes are copied, and equal ones
// are stored once in the program, whichever ranks use them.
const DistView *dist_builder_constant(DistBuilder *builder, DistElementType element,
                                      size_t dim_count, const DistSize *extents, const void *bytes);

// A view of `base`'s buffer at `base`'s offset, with `dim_count` extents and strides to fill in.
DistView *dist_builder_alias(DistBuilder *builder, const DistView *base, size_t dim_count);

bool dist_view_is_row_major(DistSizes *sizes, const DistView *view);

// `view` if it is row-major, or else a row-major copy.
const DistView *dist_builder_row_major(DistBuilder *builder, const DistView *view);

// Appends a strided copy between views of equal extents. It needs no kernel, and it reads in step:
// to update a tensor, copy it to a new buffer and update that. If the original is not needed later
// the two become one buffer and the copy goes away.
bool dist_builder_copy(DistBuilder *builder, const DistView *from, const DistView *to);

// Appends a call of one of the library's routines. Its pointers are the first elements of the
// operands' views; their extents and strides matter only to DIST_ACCESS_READ_IN_STEP. Both arrays
// are copied.
bool dist_builder_compute(DistBuilder *builder, uint32_t routine, const DistOperand *operands,
                          size_t operand_count, const DistSize *integers, size_t integer_count);

// Makes each call fail with `message`, before anything runs, if `condition` is 0. A constant is
// checked now. The message is copied.
bool dist_builder_require(DistBuilder *builder, DistSize condition, const char *message);

#endif
