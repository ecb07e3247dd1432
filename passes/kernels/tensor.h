// One rank's values while its ops become instructions.
//
// Functions that return NULL or false have reported an error at the current op, or have run out of
// memory.
#ifndef DIST_PASSES_KERNELS_TENSOR_H
#define DIST_PASSES_KERNELS_TENSOR_H

#include "dialect/ir/ir.h"
#include "passes/kernels/expr/affine.h"
#include "passes/kernels/jobs/queue.h"

// A tensor, or a scalar as one with no dims. If `value` is a plain load the tensor is in memory;
// otherwise whatever reads it computes it.
typedef struct DistTensor {
  DistElementType element; // as it is stored
  size_t dim_count;
  DistSize extents[DIST_MAX_LOOPS];
  DistExpr *value;     // over loops 0 to dim_count - 1
  DistExpr **elements; // of a short list that may be a shape; otherwise NULL
  bool undefined;      // it comes from tensor.empty
  bool shared;         // several ops read it
  bool outlives;       // it is used at or after the next dist op
} DistTensor;

struct DistLowering {
  DistPool pool;
  DistExprs exprs;
  DistSizes *sizes;
  DistBuilder *builder;
  DistLibrary *library;
  MlirBlock body;
  MlirOperation op;  // the current one
  DistMap tensors;   // for each value of the body
  DistMap scalars;   // the expression for each value inside the current op
  DistMap positions; // for each op of the body; see fusion.c
  DistMap stacks;    // for an insert whose result has been begun; see ops/stacked.c
  DistQueue queue;
};

// The scalar type of a type or of its elements.
bool dist_lowering_scalar(DistLowering *lowering, MlirType type, DistElementType *out_scalar);

DistTensor *dist_lowering_tensor(DistLowering *lowering, MlirValue value);
DistTensor *dist_lowering_operand(DistLowering *lowering, size_t index);

// An integer value, which must follow from constants and dims alone.
bool dist_lowering_size(DistLowering *lowering, const DistExpr *value, DistSize *out_size);

// These are checked now if they can be, and otherwise at the start of each call.
bool dist_lowering_require_equal(DistLowering *lowering, DistSize one, DistSize other,
                                 const char *what);
bool dist_lowering_require_nonnegative(DistLowering *lowering, DistSize size);

// A tensor of a type's dims and elements. Its `?` extents are 0, and it has no value yet.
bool dist_tensor_of_type(DistLowering *lowering, MlirType type, DistTensor *out_tensor);

bool dist_tensor_is_in_memory(const DistTensor *tensor);

// A bit for each dim that may be longer than 1.
uint32_t dist_tensor_loops(const DistTensor *tensor);

// The loop variable for each dim, or 0 for a dim of one element.
void dist_tensor_coordinates(DistLowering *lowering, const DistTensor *tensor,
                             DistExpr **out_coordinates);

// The elements of a new buffer for the tensor. `order` lists the dims from the outermost in memory
// to the innermost, and NULL stands for row-major.
DistExpr *dist_tensor_allocate(DistLowering *lowering, const DistTensor *tensor,
                               DistElementType type, const size_t *order);

// Computes the tensor into `place`, whose dims lie in memory in that order.
bool dist_tensor_store(DistLowering *lowering, const DistTensor *tensor, DistExpr *place,
                       const size_t *order);

// The same into a new buffer. If the tensor lies in memory just so and nothing needs it later, no
// copy is made in the end.
bool dist_tensor_carry_over(DistLowering *lowering, const DistTensor *tensor, DistExpr *place,
                            const size_t *order);

// Computes or copies the tensor into a new buffer, which becomes its value.
bool dist_tensor_spill(DistLowering *lowering, DistTensor *tensor, const size_t *order);

// Makes its value a row-major copy that the caller goes on to write. If nothing needs the original
// later, no copy is made in the end.
bool dist_tensor_make_writable(DistLowering *lowering, DistTensor *tensor);

// Spills it row-major, but for the last two dims changing places if that spares a transposition.
bool dist_tensor_spill_as_it_lies(DistLowering *lowering, DistTensor *tensor);

// The same, unless it is in memory already.
bool dist_tensor_materialize(DistLowering *lowering, DistTensor *tensor);

// Makes the tensor available to dist ops and the `return` as `value`.
bool dist_tensor_publish(DistLowering *lowering, DistTensor *tensor, MlirValue value);

#endif
