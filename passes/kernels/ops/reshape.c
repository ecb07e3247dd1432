// A reshape is a change of variables. Splitting a dim always is one. Joining dims is one when the
// value uses them only as a row-major pair, and otherwise the value goes to memory first.
#include "passes/kernels/ops/ops.h"

// Dims [from, from_end) of the source hold the same elements as dims [to, to_end) of the result.
typedef struct Group {
  size_t from, from_end, to, to_end;
} Group;

// A guess at whether `whole` is the larger. A wrong one only makes a group longer.
static bool seems_smaller(const DistSizes *sizes, DistSize part, DistSize whole) {
  DistSize part_rest, whole_rest;
  int64_t part_times = dist_size_factor(sizes, part, &part_rest);
  int64_t whole_times = dist_size_factor(sizes, whole, &whole_rest);
  return part_rest == whole_rest ? part_times <= whole_times : part_rest == 1;
}

// The smallest group that starts at the given dims. If sizes cannot be compared, it is all the
// rest.
static Group next_group(DistSizes *sizes, const DistTensor *source, const DistTensor *result,
                        size_t from, size_t to) {
  Group group = {from, from, to, to};
  DistSize have = 1, want = 1;
  while (group.from_end < source->dim_count || group.to_end < result->dim_count) {
    if (group.to_end == result->dim_count ||
        (group.from_end < source->dim_count && seems_smaller(sizes, have, want)))
      have = dist_size_multiply(sizes, have, source->extents[group.from_end++]);
    else
      want = dist_size_multiply(sizes, want, result->extents[group.to_end++]);
    if (have == want)
      break;
  }
  return group;
}

// Gives the group's last long dim the position within the group, and its other dims 0.
static bool change_variables(DistLowering *lowering, const DistTensor *source,
                             const DistTensor *result, Group group, DistExpr **coordinates) {
  DistExprs *exprs = &lowering->exprs;
  DistAffine position = {0};
  DistSize stride = 1;
  for (size_t dim = group.to_end; dim-- > group.to;) {
    position.strides[dim] = result->extents[dim] == 1 ? 0 : stride;
    stride = dist_size_multiply(lowering->sizes, stride, result->extents[dim]);
  }
  size_t inner = group.from_end;
  bool merges = true;
  for (size_t dim = group.from_end; dim-- > group.from;) {
    coordinates[dim] = dist_expr_size(exprs, 0);
    if (source->extents[dim] == 1)
      continue;
    if (inner == group.from_end)
      coordinates[dim] = dist_expr_index(exprs, &position);
    else
      merges &= dist_expr_loops_merge(exprs, &source->value, 1, dim, inner, source->extents[inner]);
    inner = dim;
  }
  return merges;
}

// `*out_joins_last` says whether one of the source's last two dims is joined to another dim.
static bool find_coordinates(DistLowering *lowering, const DistTensor *source,
                             const DistTensor *result, DistExpr **out_coordinates,
                             bool *out_joins_last) {
  bool possible = true;
  *out_joins_last = false;
  Group group = {0};
  while (group.from_end < source->dim_count) {
    group = next_group(lowering->sizes, source, result, group.from_end, group.to_end);
    possible &= change_variables(lowering, source, result, group, out_coordinates);
    *out_joins_last |= group.from_end - group.from > 1 && group.from_end + 2 > source->dim_count;
  }
  return possible;
}

static bool reshape(DistLowering *lowering, DistTensor *source, DistTensor *result) {
  DistSize have = dist_size_product(lowering->sizes, source->extents, source->dim_count);
  DistSize want = dist_size_product(lowering->sizes, result->extents, result->dim_count);
  if (!dist_lowering_require_equal(lowering, have, want, "the element counts"))
    return false;
  result->undefined = source->undefined;
  if (have == 0 || want == 0) {
    result->value = dist_expr_constant(&lowering->exprs, source->value->type, 0);
    return dist_fusion_define(lowering, 0, result);
  }
  DistExpr *coordinates[DIST_MAX_LOOPS];
  bool joins_last;
  // A copy of a view is private, so that other readers keep to the original.
  DistTensor copy = *source;
  if (!find_coordinates(lowering, source, result, coordinates, &joins_last)) {
    source = dist_tensor_is_in_memory(source) ? &copy : source;
    if (!(joins_last ? dist_tensor_spill(lowering, source, NULL)
                     : dist_tensor_spill_as_it_lies(lowering, source)))
      return false;
  }
  result->value = dist_expr_substitute(&lowering->exprs, source->value, coordinates);
  return dist_fusion_define(lowering, 0, result);
}

// Takes the dims that the result's type leaves open from `sizes`, and checks the others.
static bool reshape_to(DistLowering *lowering, DistTensor *source, DistTensor *result,
                       DistExpr *const *sizes) {
  for (size_t dim = 0; dim < result->dim_count; dim++) {
    DistSize size, *extent = &result->extents[dim];
    if (mlirShapedTypeIsDynamicDim(dist_lower_result_type(lowering), (intptr_t)dim)) {
      if (!dist_lowering_size(lowering, sizes[dim], extent) ||
          !dist_lowering_require_nonnegative(lowering, *extent))
        return false;
    } else if (dist_expr_as_size(&lowering->exprs, sizes[dim], &size) &&
               !dist_lowering_require_equal(lowering, size, *extent,
                                            "the stated and actual dims of the result")) {
      return false;
    }
  }
  return reshape(lowering, source, result);
}

bool dist_lower_cast(DistLowering *lowering) {
  const DistTensor *source = dist_lowering_operand(lowering, 0);
  return source && dist_fusion_define(lowering, 0, source);
}

bool dist_lower_collapse(DistLowering *lowering) {
  DistTensor *source = dist_lowering_operand(lowering, 0), result;
  if (!source || !dist_tensor_of_type(lowering, dist_lower_result_type(lowering), &result))
    return false;
  MlirAttribute groups = dist_op_attr(lowering->op, "reassociation");
  DistExpr *sizes[DIST_MAX_LOOPS] = {0};
  const DistSize *extents = source->extents;
  for (size_t dim = 0; dim < result.dim_count; dim++) {
    size_t count =
        (size_t)mlirArrayAttrGetNumElements(mlirArrayAttrGetElement(groups, (intptr_t)dim));
    sizes[dim] =
        dist_expr_size(&lowering->exprs, dist_size_product(lowering->sizes, extents, count));
    extents += count;
  }
  return reshape_to(lowering, source, &result, sizes);
}

bool dist_lower_expand(DistLowering *lowering) {
  DistTensor *source = dist_lowering_operand(lowering, 0), result;
  DistExpr *sizes[DIST_MAX_LOOPS] = {0};
  return source && dist_tensor_of_type(lowering, dist_lower_result_type(lowering), &result) &&
         dist_lower_mixed_list(lowering, "static_output_shape", &(size_t){1}, sizes) &&
         reshape_to(lowering, source, &result, sizes);
}

bool dist_lower_reshape(DistLowering *lowering) {
  DistTensor *source = dist_lowering_operand(lowering, 0), result;
  const DistTensor *shape = source ? dist_lowering_operand(lowering, 1) : NULL;
  if (!shape || !dist_tensor_of_type(lowering, dist_lower_result_type(lowering), &result))
    return false;
  DistExpr *sizes[DIST_MAX_LOOPS] = {0};
  for (size_t dim = 0; dim < result.dim_count; dim++) {
    DistExpr *index = dist_expr_size(&lowering->exprs, (DistSize)dim);
    sizes[dim] = shape->elements ? shape->elements[dim]
                                 : dist_expr_substitute(&lowering->exprs, shape->value, &index);
  }
  return reshape_to(lowering, source, &result, sizes);
}
