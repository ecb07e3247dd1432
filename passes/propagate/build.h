// Small queries and builders for upstream ops, for propagation and localisation.
#ifndef DIST_PASSES_PROPAGATE_BUILD_H
#define DIST_PASSES_PROPAGATE_BUILD_H

#include "dialect/ir/ops.h"

#include <mlir-c/AffineMap.h>

// On a tensor.extract from a piece of a table: the table's shape, for an error to give.
#define DIST_ATTR_WHOLE_SHAPE "whole_shape"

// ---- Queries ----

// Returns the number of dims, which must be at most DIST_MAX_DIMS.
int dist_shape_of(MlirValue tensor, int64_t *out_shape);
// Of the dims from `begin` to `end`, the only one whose size is not 1; or -1.
int dist_lone_dim(MlirValue tensor, int begin, int end);
MlirType dist_element_of(MlirValue tensor);
// A tensor type of this shape, with the elements of `tensor`.
MlirType dist_tensor_like(MlirValue tensor, int dim_count, const int64_t *shape);
bool dist_type_is_bool(MlirType type);

MlirBlock dist_value_block(MlirValue value);
bool dist_value_has_one_use(MlirValue value);
// Null unless an arith.constant gives it.
MlirAttribute dist_value_constant(MlirValue value);
// Whether the value is a scalar constant zero.
bool dist_value_is_zero(MlirValue value);
// The value of an integer constant, or `fallback`.
int64_t dist_value_int_or(MlirValue value, int64_t fallback);
MlirAffineMap dist_map_at(MlirAttribute maps, intptr_t index);

// dist.keeps, with a bit for each dim.
uint32_t dist_op_kept_dims(MlirOperation op);
void dist_op_keep_dims(MlirOperation op, uint32_t dims);

// ---- Builders ----

// An op with one result, and no attribute or region.
MlirValue dist_build_value(DistCursor at, const char *name, MlirType type,
                           const MlirValue *operands, size_t count);
MlirOperation dist_build_clone(DistCursor at, MlirOperation op);

MlirValue dist_build_constant(DistCursor at, MlirAttribute value);
MlirValue dist_build_index(DistCursor at, int64_t value);
// A float or an integer.
MlirAttribute dist_number_attr(MlirType type, int64_t value);
MlirValue dist_build_zero(DistCursor at, MlirType type);
MlirValue dist_build_binary(DistCursor at, const char *name, MlirValue left, MlirValue right);
MlirValue dist_build_select(DistCursor at, MlirValue condition, MlirValue yes, MlirValue no);
// 0 <= value < bound
MlirValue dist_build_is_below(DistCursor at, MlirValue value, MlirValue bound);
// size / denominator * numerator
MlirValue dist_build_fraction(DistCursor at, MlirValue size, int64_t numerator,
                              int64_t denominator);
typedef struct DistValueRange {
  MlirValue begin, size;
} DistValueRange;

// A piece of a dim, as torch.chunk cuts it. dist_size_chunk is the same formula as sizes.
DistValueRange dist_build_chunk(DistCursor at, MlirValue whole, const DistWays *ways,
                                int64_t number);
// Between `index` and an integer type; no op if the value has that type.
MlirValue dist_build_index_cast(DistCursor at, MlirValue value, MlirType type);
MlirValue dist_build_loop_index(DistCursor at, int loop);
void dist_build_check_equal(DistCursor at, MlirValue one, MlirValue other, const char *message);
// Fails the call unless a look-up's loop and the table that follows it are equally long.
void dist_build_lookup_check(DistCursor at, MlirValue one, MlirValue other);

MlirValue dist_build_dim(DistCursor at, MlirValue tensor, int dim);
// In these two, `sizes` has an entry for each dim, of which those of the type's `?` dims are used.
MlirValue dist_build_empty(DistCursor at, MlirType type, const MlirValue *sizes);
// The shape operand of a tensor.reshape to the type.
MlirValue dist_build_shape(DistCursor at, MlirType type, const MlirValue *sizes);
// One size from such an operand, as an index.
MlirValue dist_build_shape_entry(DistCursor at, MlirValue shape, int dim);

typedef struct DistStructuredSpec {
  const MlirValue *operands; // the inputs, and then a destination for each result
  size_t operand_count, result_count;
  MlirAttribute maps, iterators; // null for a linalg.fill
  MlirOperation body_of;         // gives up its region
  MlirRegion body;               // or else this one, which is taken over
} DistStructuredSpec;

// A linalg.generic or linalg.fill. Null when memory runs out.
MlirOperation dist_build_structured(DistPool *pool, DistCursor at, const DistStructuredSpec *spec);

// Erases the block's unused ops that have no effect.
void dist_erase_dead_ops(MlirBlock block);

#endif
