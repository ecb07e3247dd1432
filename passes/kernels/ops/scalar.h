// The meaning of arith, math and affine ops, and of the regions that hold them, as expressions.
#ifndef DIST_PASSES_KERNELS_OPS_SCALAR_H
#define DIST_PASSES_KERNELS_OPS_SCALAR_H

#include "passes/kernels/fusion.h"

#include <mlir-c/AffineMap.h>

enum { DIST_MAX_SCALAR_OPERANDS = DIST_MAX_LOOPS };

// Whether the op works on scalars, or on each element of tensors alike.
bool dist_scalar_op_is_known(MlirOperation op);

// Evaluates such an op for one element. It has two results, or one and then NULL.
bool dist_scalar_op_apply(DistLowering *lowering, MlirOperation op, DistExpr *const *operands,
                          DistExpr **out_results);

// False after an error at `op`, if the expression is too deep to traverse.
bool dist_scalar_check_depth(MlirOperation op, const DistExpr *expr);

// One result of an affine map; `inputs` are its dims and then its symbols.
DistExpr *dist_affine_map_apply(DistLowering *lowering, MlirAffineMap map, size_t result,
                                DistExpr *const *inputs);

// An integer or float attribute of `type`; NULL after an error.
DistExpr *dist_scalar_constant(DistLowering *lowering, MlirAttribute attr, DistElementType type);

// The loops that some code runs in.
typedef struct DistScope {
  size_t loop_count;
  const DistSize *extents;
  DistExpr *const *indices; // what linalg.index gives
  DistExpr *check;          // collects the asserts; NULL if there are none
} DistScope;

// Evaluates a region's block, and gives the operands of its terminator.
bool dist_scope_evaluate(DistLowering *lowering, DistScope *scope, MlirBlock block,
                         DistExpr *const *arguments, DistExpr **out_yielded);

// `index`, once it is sure to lie in [0, bound). `op` gets the blame if it does not.
DistExpr *dist_scope_bound(DistLowering *lowering, const DistScope *scope, MlirOperation op,
                           DistExpr *index, DistSize bound);

// `value`, after the checks of any such coordinates that the elements of `table` do not depend on.
DistExpr *dist_keep_bounds(DistLowering *lowering, const DistTensor *table,
                           DistExpr *const *coordinates, DistExpr *value);

// The element of `table` at indices that may be out of range.
DistExpr *dist_scope_look_up(DistLowering *lowering, const DistScope *scope, MlirOperation op,
                             DistTensor *table, DistExpr *const *indices);

// The value of a tensor.dim.
DistExpr *dist_tensor_dim(DistLowering *lowering, MlirOperation op, const DistTensor *tensor,
                          const DistExpr *dim);

// The message of a cf.assert, or NULL when memory runs out.
const char *dist_assert_message(DistLowering *lowering, MlirOperation op);

#endif
