// Rules for dist.sort, dist.scan, dist.scatter and tensor.scatter.
#include "passes/propagate/build.h"
#include "passes/propagate/describe/rules.h"

static bool add_linear_set(DistPool *pool, DistDescription *description, uint64_t ports,
                           DistReduceKind kind) {
  unsigned kinds = 1U << kind | (unsigned)(kind == DIST_REDUCE_SUM) << DIST_REDUCE_AVG;
  return DIST_PUSH(pool, &description->linear_sets, (DistLinearSet){ports, kinds});
}

bool dist_describe_along(DistPool *pool, DistDescription *description) {
  int64_t along = dist_attr_int_or(dist_op_attr(description->op, "dim"), 0);
  for (int dim = 0; dim < description->ports.items[0].dim_count; dim++)
    if (dim != along && !dist_add_shared_dim(pool, description, dim))
      return false;
  DistReduceKind kind;
  return !dist_op_combiner(description->op, &kind) || add_linear_set(pool, description, 1, kind);
}

// The source has the indices' leading dims and then the table's, less the scattered ones or with 1
// for those.
bool dist_describe_slice_scatter(DistPool *pool, DistDescription *description) {
  DistPort *source = &description->ports.items[0], *table = source + 1, *indices = source + 2;
  size_t count = 0, next = 0;
  const int64_t *scattered =
      dist_ints_attr_values(dist_op_attr(description->op, "scatter_dims"), &count);
  int source_dim = indices->dim_count - 1;
  bool keeps_ones = source->dim_count == source_dim + table->dim_count;
  for (int dim = 0; dim < table->dim_count; dim++) {
    if (next < count && scattered[next] == dim) {
      next++;
      source_dim += keeps_ones;
      continue;
    }
    int factor = dist_add_factor(pool, description, DIST_FACTOR_PARALLEL, table->shape[dim]);
    if (factor == DIST_NO_FACTOR)
      return false;
    source->factors[source_dim++] = table->factors[dim] = factor;
    dist_result_port(description, 0)->factors[dim] = factor;
  }
  return dist_add_copied_ports(pool, description, 2);
}

// Factor i is dim i of the updates. After those come the indexed dims, a piece of which takes only
// the updates that fall in it.
bool dist_describe_scatter(DistPool *pool, DistDescription *description) {
  DistPort *ports = description->ports.items, *updates = &ports[0], *dest = &ports[1];
  DistPort *result = dist_result_port(description, 0);
  bool combines = dist_op_combiner(description->op, &result->kind);
  for (int dim = 0; dim < updates->dim_count; dim++) {
    updates->factors[dim] =
        dist_add_factor(pool, description, combines ? DIST_FACTOR_REDUCTION : DIST_FACTOR_WHOLE,
                        updates->shape[dim]);
    if (updates->factors[dim] == DIST_NO_FACTOR)
      return false;
    for (DistPort *indices = dest + 1; indices < result; indices++)
      if (indices->shape[dim] != 1 || updates->shape[dim] == 1)
        indices->factors[dim] = dim;
  }
  size_t count = 0;
  const int64_t *dims = dist_ints_attr_values(dist_op_attr(description->op, "dims"), &count);
  bool is_piece = !DIST_IS_NULL(dist_op_attr(description->op, "offsets"));
  for (int dim = 0; dim < dest->dim_count; dim++) {
    if (dims[dim] < 0 && (is_piece || dest->shape[dim] == DIST_DYNAMIC))
      continue;
    int factor = dims[dim] >= 0
                     ? (int)dims[dim]
                     : dist_add_factor(pool, description, DIST_FACTOR_PARALLEL, dest->shape[dim]);
    if (factor == DIST_NO_FACTOR)
      return false;
    description->factors.items[factor].role = DIST_FACTOR_PARALLEL;
    dest->factors[dim] = result->factors[dim] = factor;
  }
  if (!combines)
    return dist_add_copied_ports(pool, description, 2);
  dest->role = DIST_PORT_START;
  dest->result = description->input_count;
  return add_linear_set(pool, description, 3, result->kind);
}

bool dist_scatter_needs_begin(const DistDescription *description, int factor) {
  return factor >= description->ports.items[0].dim_count;
}

bool dist_narrow_scatter(DistPool *pool, const DistDescription *description,
                         const DistFactorPiece *pieces) {
  (void)pool;
  const DistPort *dest = &description->ports.items[1];
  int64_t offsets[DIST_MAX_DIMS] = {0};
  bool is_cut = false;
  for (int dim = 0; dim < dest->dim_count; dim++) {
    DistFactorPiece piece = dist_port_piece(dest, dim, pieces);
    if (dist_piece_is_whole(piece) || !dist_scatter_needs_begin(description, dest->factors[dim]))
      continue;
    offsets[dim] = dist_piece_offset(piece, dest->shape[dim]);
    is_cut = true;
  }
  MlirContext context = mlirOperationGetContext(description->op);
  if (is_cut) {
    dist_op_set_attr(description->op, "offsets", dist_ints_attr(context, offsets, dest->dim_count));
    dist_op_set_attr(description->op, DIST_ATTR_WHOLE_SHAPE,
                     dist_ints_attr(context, dest->shape, dest->dim_count));
  }
  return true;
}
