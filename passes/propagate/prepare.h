// Rewrites that keep a program's values and let more layouts through it. They return false after a
// located error, or when memory runs out.
#ifndef DIST_PASSES_PROPAGATE_PREPARE_H
#define DIST_PASSES_PROPAGATE_PREPARE_H

#include "dialect/ir/ir.h"

// Calls that each make two calls, or nested loops, would otherwise fill memory from a few lines.
enum { DIST_MAX_EXPANDED_OPS = 1 << 20 };

// Leaves straight-line functions. It replaces every call by its callee's body, so that each call
// site gets layouts of its own, erases the private functions that were called, and unrolls loops.
bool dist_flatten_module(DistPool *pool, MlirOperation module);

// Unrolls each scf.for, and refuses any other control flow.
bool dist_unroll_loops(DistPool *pool, MlirOperation function);

// Replaces each tensor.gather by a linalg.generic that looks its elements up.
bool dist_expand_gathers(DistPool *pool, MlirOperation function);

// Drops the unused results of a linalg.generic, such as the index beside a softmax's maximum, which
// would keep its reduction whole. Moves each tensor.dim out of linalg bodies, and indexes their
// look-ups by loops.
bool dist_simplify_structured_ops(DistPool *pool, MlirOperation function);

// Where a look-up in the linalg.generic has an index that can only be a loop's position, gives it
// that loop's linalg.index.
void dist_index_by_loops(MlirOperation generic);

// Gives DIST_ATTR_ROUNDS_TERMS to the ops with a truncf that are pinned to a partial, or to all.
void dist_allow_narrow_sums(MlirOperation function, bool everywhere);
// Once there are layouts, takes it off those that give no partial.
void dist_drop_unused_narrow_sums(MlirOperation function);

#endif
