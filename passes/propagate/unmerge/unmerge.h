// Exporters merge [batch, heads] into one dim for a batch_matmul, and [batch, length] for a matmul.
// No plain shard of the merged dim stands for a shard of heads or of the sequence, or for an uneven
// or
// `?`-sized shard of the batch. Where a merge would force such a shard to be gathered, the ops
// between the collapse_shape and the reshape that undoes it are rewritten to work on the dims as
// they were.
#ifndef DIST_PASSES_PROPAGATE_UNMERGE_UNMERGE_H
#define DIST_PASSES_PROPAGATE_UNMERGE_UNMERGE_H

#include "passes/propagate/graph.h"

// The sizes of dims that become one.
typedef struct DistMerge {
  int count;
  int64_t sizes[DIST_MAX_DIMS];
} DistMerge;

typedef DIST_VECTOR(DistMerge) DistMerges;

// Both return false when memory runs out.

// Adds the merges that stop a shard in a decided graph, unless they are listed, and tells whether
// any reshape stops one.
bool dist_find_blocking_merges(const DistGraph *graph, DistMerges *merges, bool *out_is_blocked);

// Undoes every merge of the listed sizes, as far down as the ops allow.
bool dist_unmerge(DistPool *pool, MlirOperation function, const DistMerges *merges);

#endif
