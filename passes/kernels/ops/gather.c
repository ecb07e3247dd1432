// tensor.gather and tensor.scatter, which move slices between a table and a list of them.
#include "passes/kernels/ops/ops.h"

// Fills in the list's extents, and the index in `table` of each of its elements. The list has the
// leading dims of `indices` and then the table's, less the indexed ones or with 1 for those.
static bool index_table(DistLowering *lowering, const char *dims_name, const DistTensor *table,
                        DistTensor *indices, DistTensor *list, DistExpr **out_indices) {
  DistExprs *exprs = &lowering->exprs;
  size_t count, batch_dim_count = indices->dim_count - 1;
  const int64_t *indexed = dist_ints_attr_values(dist_op_attr(lowering->op, dims_name), &count);
  bool keeps_dims = list->dim_count == batch_dim_count + table->dim_count;
  DistExpr *position[DIST_MAX_LOOPS];
  dist_tensor_coordinates(lowering, indices, position);
  for (size_t dim = 0; dim < batch_dim_count; dim++)
    list->extents[dim] = indices->extents[dim];
  for (size_t dim = 0, next = 0, loop = batch_dim_count; dim < table->dim_count; dim++) {
    if (next == count || indexed[next] != (int64_t)dim) {
      list->extents[loop] = table->extents[dim];
      out_indices[dim] = dist_expr_loop(exprs, loop++);
      continue;
    }
    position[batch_dim_count] = dist_expr_size(exprs, (DistSize)next++);
    DistExpr *index = dist_fusion_read(lowering, indices, position, true);
    if (!index)
      return false;
    out_indices[dim] = dist_expr_cast(exprs, LLVMSExt, index, DIST_I64);
    loop += keeps_dims;
  }
  return true;
}

bool dist_lower_gather(DistLowering *lowering) {
  DistTensor *table = dist_lowering_operand(lowering, 0), list;
  DistTensor *indices = table ? dist_lowering_operand(lowering, 1) : NULL;
  DistExpr *table_indices[DIST_MAX_LOOPS];
  if (!indices || !dist_tensor_of_type(lowering, dist_lower_result_type(lowering), &list) ||
      !index_table(lowering, "gather_dims", table, indices, &list, table_indices))
    return false;
  DistScope scope = {.loop_count = list.dim_count, .extents = list.extents};
  list.value = dist_scope_look_up(lowering, &scope, lowering->op, table, table_indices);
  return list.value && dist_fusion_define(lowering, 0, &list);
}

bool dist_lower_scatter(DistLowering *lowering) {
  const DistTensor *source = dist_lowering_operand(lowering, 0);
  const DistTensor *table = source ? dist_lowering_operand(lowering, 1) : NULL;
  DistTensor *indices = table ? dist_lowering_operand(lowering, 2) : NULL;
  if (!indices)
    return false;
  DistTensor list = *source;
  DistExpr *coordinates[DIST_MAX_LOOPS] = {0};
  if (!index_table(lowering, "scatter_dims", table, indices, &list, coordinates))
    return false;
  for (size_t dim = 0; dim < list.dim_count; dim++)
    if (!dist_lowering_require_equal(lowering, list.extents[dim], source->extents[dim],
                                     "the operands' dims"))
      return false;
  DistScope scope = {.loop_count = list.dim_count, .extents = list.extents};
  for (size_t dim = 0; dim < table->dim_count; dim++) {
    coordinates[dim] =
        dist_scope_bound(lowering, &scope, lowering->op, coordinates[dim], table->extents[dim]);
    if (!coordinates[dim])
      return false;
  }
  return dist_lower_update(lowering, table, &list, coordinates);
}
