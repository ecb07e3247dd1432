// Ops that read or write a box of a tensor. What is written goes straight to its place in the
// result, computed on the way if it is not in memory yet.
#include "passes/kernels/ops/ops.h"

bool dist_lower_mixed_list(DistLowering *lowering, const char *name, size_t *next_operand,
                           DistExpr **out_values) {
  size_t count;
  const int64_t *values = dist_ints_attr_values(dist_op_attr(lowering->op, name), &count);
  for (size_t i = 0; i < count; i++) {
    if (mlirShapedTypeIsDynamicSize(values[i])) {
      DistTensor *operand = dist_lowering_operand(lowering, (*next_operand)++);
      out_values[i] = operand ? dist_fusion_read(lowering, operand, NULL, true) : NULL;
    } else {
      out_values[i] = dist_expr_constant(&lowering->exprs, DIST_I64, values[i]);
    }
    if (!out_values[i])
      return false;
  }
  return true;
}

// Whether the slice's type, which may leave out dims of size 1, has this one as its dim `next`.
static bool keeps_dim(MlirType type, size_t next, int64_t stated_size) {
  return (int64_t)next < mlirShapedTypeGetRank(type) &&
         (stated_size != 1 || mlirShapedTypeGetDimSize(type, (intptr_t)next) == 1);
}

// Finds the slice's extents, and the coordinates in `whole` of its elements.
static bool read_box(DistLowering *lowering, const DistTensor *whole, MlirType slice_type,
                     size_t next_operand, DistTensor *out_slice, DistExpr **out_coordinates) {
  DistExprs *exprs = &lowering->exprs;
  DistExpr *offsets[DIST_MAX_LOOPS] = {0}, *sizes[DIST_MAX_LOOPS] = {0},
           *strides[DIST_MAX_LOOPS] = {0};
  if (!dist_tensor_of_type(lowering, slice_type, out_slice) ||
      !dist_lower_mixed_list(lowering, "static_offsets", &next_operand, offsets) ||
      !dist_lower_mixed_list(lowering, "static_sizes", &next_operand, sizes) ||
      !dist_lower_mixed_list(lowering, "static_strides", &next_operand, strides))
    return false;
  size_t count, loop = 0;
  const int64_t *stated = dist_ints_attr_values(dist_op_attr(lowering->op, "static_sizes"), &count);
  for (size_t dim = 0; dim < whole->dim_count; dim++) {
    out_coordinates[dim] = offsets[dim];
    if (!keeps_dim(slice_type, loop, stated[dim]))
      continue;
    if (!dist_lowering_size(lowering, sizes[dim], &out_slice->extents[loop]) ||
        !dist_lowering_require_nonnegative(lowering, out_slice->extents[loop]))
      return false;
    DistExpr *step = dist_expr_binary(exprs, LLVMMul, strides[dim], dist_expr_loop(exprs, loop++));
    out_coordinates[dim] = dist_expr_binary(exprs, LLVMAdd, offsets[dim], step);
  }
  DistScope scope = {.loop_count = out_slice->dim_count, .extents = out_slice->extents};
  for (size_t dim = 0; dim < whole->dim_count; dim++) {
    out_coordinates[dim] =
        dist_scope_bound(lowering, &scope, lowering->op, out_coordinates[dim], whole->extents[dim]);
    if (!out_coordinates[dim])
      return false;
  }
  return true;
}

bool dist_lower_extract_slice(DistLowering *lowering) {
  DistTensor *source = dist_lowering_operand(lowering, 0), slice;
  DistExpr *coordinates[DIST_MAX_LOOPS];
  if (!source ||
      !read_box(lowering, source, dist_lower_result_type(lowering), 1, &slice, coordinates))
    return false;
  slice.undefined = source->undefined;
  slice.value = dist_size_product(lowering->sizes, slice.extents, slice.dim_count) == 0
                    ? dist_expr_constant(&lowering->exprs, source->value->type, 0)
                    : dist_keep_bounds(lowering, source, coordinates,
                                       dist_fusion_read(lowering, source, coordinates, false));
  return slice.value && dist_fusion_define(lowering, 0, &slice);
}

// `whole` is a new buffer, and `coordinates` are over the dims of `part`.
static bool write_part(DistLowering *lowering, const DistTensor *whole, const DistTensor *part,
                       DistExpr *const *coordinates) {
  DistTensor checked = *part;
  checked.value = dist_keep_bounds(lowering, whole, coordinates, part->value);
  return dist_tensor_store(lowering, &checked,
                           dist_expr_substitute(&lowering->exprs, whole->value, coordinates), NULL);
}

bool dist_lower_begin_update(DistLowering *lowering, const DistTensor *destination,
                             DistTensor *part, DistTensor *out_result) {
  *out_result = *destination;
  // A part that reads the old buffer while the new one is written would keep the two apart.
  const DistExpr *load = dist_expr_summarize(&lowering->exprs, &part->value, 1, 0).main_load;
  if (load && load->buffer == destination->value->buffer &&
      !dist_tensor_spill(lowering, part, NULL))
    return false;
  return dist_make_layer_writable(lowering, out_result);
}

bool dist_lower_update(DistLowering *lowering, const DistTensor *destination, DistTensor *part,
                       DistExpr *const *coordinates) {
  DistTensor result;
  return dist_lower_begin_update(lowering, destination, part, &result) &&
         write_part(lowering, &result, part, coordinates) &&
         dist_fusion_define(lowering, 0, &result);
}

bool dist_lower_insert_slice(DistLowering *lowering) {
  const DistTensor *source = dist_lowering_operand(lowering, 0);
  const DistTensor *destination = source ? dist_lowering_operand(lowering, 1) : NULL;
  MlirType source_type = mlirValueGetType(mlirOperationGetOperand(lowering->op, 0));
  DistTensor slice;
  DistExpr *coordinates[DIST_MAX_LOOPS];
  if (!destination || !read_box(lowering, destination, source_type, 2, &slice, coordinates))
    return false;
  for (size_t dim = 0; dim < slice.dim_count; dim++)
    if (!dist_lowering_require_equal(lowering, slice.extents[dim], source->extents[dim],
                                     "the sizes of the slice and the source"))
      return false;
  const DistTensor *stack = dist_stack_with_layer(lowering, source);
  if (stack)
    return dist_fusion_define(lowering, 0, stack);
  slice.value = source->value;
  return dist_lower_update(lowering, destination, &slice, coordinates);
}

bool dist_lower_insert(DistLowering *lowering) {
  const DistTensor *scalar = dist_lowering_operand(lowering, 0);
  const DistTensor *destination = scalar ? dist_lowering_operand(lowering, 1) : NULL;
  if (!destination)
    return false;
  DistExpr *coordinates[DIST_MAX_LOOPS];
  DistScope scope = {.extents = (DistSize[DIST_MAX_LOOPS]){0}};
  for (size_t dim = 0; dim < destination->dim_count; dim++) {
    const DistTensor *index = dist_lowering_operand(lowering, 2 + dim);
    coordinates[dim] = index ? dist_scope_bound(lowering, &scope, lowering->op, index->value,
                                                destination->extents[dim])
                             : NULL;
    if (!coordinates[dim])
      return false;
  }
  DistTensor element = *scalar;
  return dist_lower_update(lowering, destination, &element, coordinates);
}

static void shifted_coordinates(DistLowering *lowering, size_t dim_count, const DistSize *offsets,
                                DistExpr **out_coordinates) {
  for (size_t dim = 0; dim < dim_count; dim++) {
    DistAffine coordinate = {.offset = offsets[dim]};
    coordinate.strides[dim] = 1;
    out_coordinates[dim] = dist_expr_index(&lowering->exprs, &coordinate);
  }
}

static bool write_at(DistLowering *lowering, const DistTensor *whole, const DistTensor *part,
                     const DistSize *offsets) {
  DistExpr *coordinates[DIST_MAX_LOOPS];
  shifted_coordinates(lowering, whole->dim_count, offsets, coordinates);
  return write_part(lowering, whole, part, coordinates);
}

bool dist_lower_concat(DistLowering *lowering) {
  size_t count = (size_t)mlirOperationGetNumOperands(lowering->op);
  size_t axis = (size_t)dist_attr_int_or(dist_op_attr(lowering->op, "dim"), 0);
  const DistTensor *first = dist_lowering_operand(lowering, 0);
  if (!first)
    return false;
  DistTensor result = *first;
  for (size_t i = 1; i < count; i++) {
    const DistTensor *part = dist_lowering_operand(lowering, i);
    if (!part)
      return false;
    for (size_t dim = 0; dim < result.dim_count; dim++)
      if (dim != axis && !dist_lowering_require_equal(lowering, result.extents[dim],
                                                      part->extents[dim], "the operands' dims"))
        return false;
    result.extents[axis] =
        dist_size_add(lowering->sizes, result.extents[axis], part->extents[axis]);
  }
  result.undefined = false;
  result.elements = NULL;
  result.value = dist_tensor_allocate(lowering, &result, first->value->type, NULL);
  if (!result.value)
    return false;
  DistSize offsets[DIST_MAX_LOOPS] = {0};
  for (size_t i = 0; i < count; i++) {
    const DistTensor *part = dist_lowering_operand(lowering, i);
    if (!write_at(lowering, &result, part, offsets))
      return false;
    offsets[axis] = dist_size_add(lowering->sizes, offsets[axis], part->extents[axis]);
  }
  return dist_fusion_define(lowering, 0, &result);
}

static bool read_padding(DistLowering *lowering, const char *name, size_t dim_count,
                         size_t *next_operand, DistSize *out_amounts) {
  DistExpr *amounts[DIST_MAX_LOOPS] = {0};
  if (!dist_lower_mixed_list(lowering, name, next_operand, amounts))
    return false;
  for (size_t dim = 0; dim < dim_count; dim++)
    if (!dist_lowering_size(lowering, amounts[dim], &out_amounts[dim]))
      return false;
  return true;
}

// Negative padding crops, as it does in PyTorch.
static void crop(DistLowering *lowering, DistSize *low, const DistSize *high, DistTensor *inside) {
  DistSizes *sizes = lowering->sizes;
  DistSize skipped[DIST_MAX_LOOPS] = {0};
  for (size_t dim = 0; dim < inside->dim_count; dim++) {
    if (dist_size_is_nonnegative(sizes, low[dim]) && dist_size_is_nonnegative(sizes, high[dim]))
      continue;
    DistSize kept_low = dist_size_apply(sizes, DIST_SIZE_MAX, low[dim], 0);
    skipped[dim] = dist_size_apply(sizes, DIST_SIZE_SUBTRACT, kept_low, low[dim]);
    DistSize end = dist_size_add(sizes, inside->extents[dim],
                                 dist_size_apply(sizes, DIST_SIZE_MIN, high[dim], 0));
    inside->extents[dim] = dist_size_apply(
        sizes, DIST_SIZE_MAX, dist_size_apply(sizes, DIST_SIZE_SUBTRACT, end, skipped[dim]), 0);
    low[dim] = kept_low;
  }
  DistExpr *coordinates[DIST_MAX_LOOPS];
  shifted_coordinates(lowering, inside->dim_count, skipped, coordinates);
  inside->value = dist_expr_substitute(&lowering->exprs, inside->value, coordinates);
}

bool dist_lower_pad(DistLowering *lowering) {
  const DistTensor *source = dist_lowering_operand(lowering, 0);
  DistSize low[DIST_MAX_LOOPS] = {0}, high[DIST_MAX_LOOPS] = {0};
  size_t next_operand = 1;
  if (!source || !read_padding(lowering, "static_low", source->dim_count, &next_operand, low) ||
      !read_padding(lowering, "static_high", source->dim_count, &next_operand, high))
    return false;
  DistTensor result = {.element = source->element, .dim_count = source->dim_count};
  for (size_t dim = 0; dim < result.dim_count; dim++) {
    result.extents[dim] = dist_size_add(lowering->sizes, source->extents[dim],
                                        dist_size_add(lowering->sizes, low[dim], high[dim]));
    if (!dist_lowering_require_nonnegative(lowering, result.extents[dim]))
      return false;
  }
  DistTensor inside = *source;
  crop(lowering, low, high, &inside);
  return dist_lower_index_region(lowering, &result) &&
         dist_tensor_make_writable(lowering, &result) &&
         write_at(lowering, &result, &inside, low) && dist_fusion_define(lowering, 0, &result);
}
