// What slices.c and dynamic_batch.c share: a tensor with its batch dim parted, and ops on that.
#ifndef DIST_PASSES_PIPELINE_PARTED_H
#define DIST_PASSES_PIPELINE_PARTED_H

#include "passes/pipeline/chunks.h"

// A tensor's shape with its batch dim parted, so that a micro-batch is a range of one dim:
// [groups, rows * block], or [groups, rows, ?] for a static batch with blocks of unknown size. A
// lone group is left out.
typedef struct DistParted {
  int dim_count, dim, parts; // `dim` has become `parts` dims
  int row_dim;
  int64_t row_size;
  int64_t shape[DIST_MAX_DIMS + 2];
  MlirValue sizes[DIST_MAX_DIMS + 2]; // of the `?` dims
  MlirValue offset;                   // along `row_dim`, in place of a static one; or null
  MlirAttribute merged_layout, layout;
} DistParted;

// The tensor as it is, with `dim` as its row dim.
DistParted dist_parted_whole(DistCursor at, MlirValue tensor, int dim);
MlirAttribute dist_parted_layout(const DistParted *parted);

MlirValue dist_parted_expand(DistPool *pool, DistCursor at, MlirValue tensor,
                             const DistParted *parted);
MlirValue dist_parted_collapse(DistPool *pool, DistCursor at, MlirValue wide,
                               const DistParted *parted);
// Takes the rows from `first_row` on, shaped as `piece`, from `tensors[0]`; or, given two tensors,
// writes the first over those rows of the second.
MlirValue dist_parted_slice(DistPool *pool, DistCursor at, const DistParted *piece,
                            int64_t first_row, const MlirValue *tensors, size_t tensor_count);
MlirValue dist_parted_empty(DistPool *pool, DistCursor at, MlirValue like, const DistParted *shape);

MlirValue dist_resharded(DistCursor at, MlirValue tensor, MlirAttribute layout);
// The tensor with no cut of that dim.
MlirValue dist_gathered(DistCursor at, MlirValue tensor, int dim);

#endif
