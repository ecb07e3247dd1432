// Shared by the parts of unmerging. A tensor's wide form has the same elements in the same order,
// with some dims parted into those that were merged.
#ifndef DIST_PASSES_PROPAGATE_UNMERGE_WIDE_H
#define DIST_PASSES_PROPAGATE_UNMERGE_WIDE_H

#include "passes/propagate/unmerge/unmerge.h"

typedef struct DistParting {
  DistMerge merge;
  MlirValue sizes[DIST_MAX_DIMS]; // of its `?` parts
  int dynamic_count;
} DistParting;

// For each dim or loop, its parting or NULL.
typedef struct DistPartings {
  const DistParting *of[DIST_MAX_DIMS];
} DistPartings;

typedef struct DistWide {
  MlirValue value;
  DistPartings partings;
} DistWide;

typedef struct DistUnmerger {
  DistPool *pool;
  const DistMerges *merges;
  DistMap wide_of_value;
} DistUnmerger;

// The dims of a wide form, with a value for each `?`.
typedef struct DistWideShape {
  int dim_count;
  int64_t dims[DIST_MAX_DIMS];
  MlirValue sizes[DIST_MAX_DIMS];
} DistWideShape;

bool dist_merge_equal(const DistMerge *a, const DistMerge *b);
int dist_parted_count(const DistParting *parting);
// How many dims the first `count` become.
int dist_parted_dim_count(const DistPartings *partings, int count);

// NULL if the value has no wide form.
const DistWide *dist_wide_of(const DistUnmerger *unmerger, MlirValue value);

// `sizes` has a value for each `?` dim of the tensor that is not parted. False if there would be
// too many dims.
bool dist_wide_shape(MlirValue tensor, const DistPartings *partings, const MlirValue *sizes,
                     DistWideShape *out_shape);

// A wide form of the tensor, from a `source` with the same elements. Null if there would be too
// many dims.
MlirValue dist_wide_again(const DistUnmerger *unmerger, DistCursor at, MlirValue tensor,
                          MlirValue source, const DistPartings *partings);

// Gives the tensor's users a collapse_shape of its wide form, and notes that form for them.
bool dist_replace_by_wide(DistUnmerger *unmerger, DistCursor at, MlirValue tensor, DistWide wide);

// Whether the op is a slice, a concat or a pad.
bool dist_op_moves_blocks(MlirOperation op);
// Gives a factor to each `?` dim that an extract_slice is seen to take all of.
bool dist_link_spanned_dims(DistPool *pool, DistDescription *description);
// Fits such an op to its wide operands. `whole` parts the operand that it slices, joins or pads.
void dist_widen_block_move(MlirOperation op, const DistPartings *whole, const DistPartings *result);

// Rewrites an op with a wide input, other than a reshape, as far as its other inputs can follow.
bool dist_widen_op(DistUnmerger *unmerger, const DistDescription *description);

#endif
