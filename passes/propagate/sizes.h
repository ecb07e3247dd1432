// The whole size of each `?` dim, as a scalar that does not depend on the tensor.
//
// Functions that return false have run out of memory.
#ifndef DIST_PASSES_PROPAGATE_SIZES_H
#define DIST_PASSES_PROPAGATE_SIZES_H

#include "core/map.h"
#include "dialect/ir/ir.h"

// Builds those scalars, and puts them in the place of each tensor.dim. They follow from the
// arguments' dims, unless an op with no rule is in between. The caller erases the unused ones.
bool dist_find_sizes(DistPool *pool, MlirOperation function, DistMap *out_sizes);
// Null if the op that gives the tensor has no rule.
MlirValue dist_found_size(const DistMap *sizes, MlirValue tensor, int64_t dim);

// Only replaces each tensor.dim.
bool dist_resolve_dims(DistPool *pool, MlirOperation function);

// The size before it was cast to i64 and back, as exporters do.
MlirValue dist_size_uncast(MlirValue value);

// plain_sizes.c. For a function that has no layouts on its ops.
bool dist_make_sizes_plain(DistPool *pool, MlirOperation function);

// kept_dims.c

// Whether dist.microbatch marks a `?` dim.
bool dist_function_has_dynamic_batch(MlirOperation function);

// Whether a layout in the function, or of a result, cuts a `?` dim.
bool dist_function_cuts_dynamic(MlirOperation function);
bool dist_type_cut_is_dynamic(MlirType type, MlirAttribute attr); // `attr` may be null
bool dist_value_cuts_dynamic(MlirValue value, int64_t dim);

// Resolves dims, and gives dist.keeps to the ops that pass a `?` dim on.
bool dist_mark_kept_dims(DistPool *pool, MlirOperation function);
void dist_unmark_kept_dims(MlirOperation function);

// The entries before `end`, in a list of the op's such as `static_sizes`, that are operands.
int dist_count_dynamic(MlirOperation op, const char *list, size_t end);

#endif
