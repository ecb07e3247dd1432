// How each op of a function's body is lowered. Each function takes `lowering->op` and defines its
// results, or returns false after an error.
#ifndef DIST_PASSES_KERNELS_OPS_OPS_H
#define DIST_PASSES_KERNELS_OPS_OPS_H

#include "passes/kernels/ops/scalar.h"

// sources.c: values that are made from nothing but scalars
bool dist_lower_constant(DistLowering *lowering);
bool dist_lower_empty(DistLowering *lowering);
bool dist_lower_splat(DistLowering *lowering);
bool dist_lower_generate(DistLowering *lowering);
bool dist_lower_from_elements(DistLowering *lowering);

// elementwise.c
bool dist_lower_elementwise(DistLowering *lowering);
bool dist_lower_assert(DistLowering *lowering);
bool dist_lower_dim(DistLowering *lowering);
bool dist_lower_argument_dim(DistLowering *lowering);
bool dist_lower_tensor_rank(DistLowering *lowering);
bool dist_lower_extract(DistLowering *lowering);

// reshape.c
bool dist_lower_cast(DistLowering *lowering);
bool dist_lower_collapse(DistLowering *lowering);
bool dist_lower_expand(DistLowering *lowering);
bool dist_lower_reshape(DistLowering *lowering);

// slices.c
bool dist_lower_extract_slice(DistLowering *lowering);
bool dist_lower_insert_slice(DistLowering *lowering);
bool dist_lower_insert(DistLowering *lowering);
bool dist_lower_concat(DistLowering *lowering);
bool dist_lower_pad(DistLowering *lowering);

// gather.c
bool dist_lower_gather(DistLowering *lowering);
bool dist_lower_scatter(DistLowering *lowering);

// structured.c: any linalg op that has indexing maps and a body
bool dist_op_is_structured(MlirOperation op);
bool dist_lower_structured(DistLowering *lowering);

// softmax.c
bool dist_lower_softmax(DistLowering *lowering);

// in_order.c: dist.scan and dist.scatter
bool dist_lower_scan(DistLowering *lowering);
bool dist_lower_indexed_update(DistLowering *lowering);

// sort.c
bool dist_lower_sort(DistLowering *lowering);

// The rest is what those files share.

// Reads an attribute like `static_sizes`, whose `?` entries are the op's operands from
// `*next_operand` on.
bool dist_lower_mixed_list(DistLowering *lowering, const char *name, size_t *next_operand,
                           DistExpr **out_values);

// The value of the op's region, whose arguments are the indices of `tensor`, into `tensor->value`.
bool dist_lower_index_region(DistLowering *lowering, DistTensor *tensor);

// stacked.c. Does what dist_tensor_make_writable does, for the destination of the current op.
bool dist_make_layer_writable(DistLowering *lowering, DistTensor *layer);
// The result of the current insert, if the layer has been updated inside it; otherwise NULL.
const DistTensor *dist_stack_with_layer(DistLowering *lowering, const DistTensor *layer);

// Gives a copy of `destination` that `part` may be written into.
bool dist_lower_begin_update(DistLowering *lowering, const DistTensor *destination,
                             DistTensor *part, DistTensor *out_result);

// Defines the result as `destination` with `part` written at `coordinates`, which are in range.
bool dist_lower_update(DistLowering *lowering, const DistTensor *destination, DistTensor *part,
                       DistExpr *const *coordinates);

// The type of the current op's first result.
MlirType dist_lower_result_type(const DistLowering *lowering);

#endif
