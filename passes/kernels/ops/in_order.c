// dist.scan and dist.scatter. Their steps along some dims depend on each other, so those dims are
// the inner loops of a nest that goes in order, and the others its parallel loops.
#include "passes/kernels/ops/ops.h"
#include "passes/propagate/build.h"

// `total` and `term` have one type, which is not a narrow float.
static DistExpr *combine(DistExprs *exprs, DistReduceKind kind, DistElementType element,
                         DistExpr *total, DistExpr *term) {
  bool is_float = dist_element_is_float(element), is_max = kind == DIST_REDUCE_MAX;
  if (kind == DIST_REDUCE_SUM)
    return dist_expr_binary(exprs, is_float ? LLVMFAdd : LLVMAdd, total, term);
  if (kind == DIST_REDUCE_PROD)
    return dist_expr_binary(exprs, is_float ? LLVMFMul : LLVMMul, total, term);
  if (element == DIST_I1)
    return dist_expr_binary(exprs, kind == DIST_REDUCE_ANY ? LLVMOr : LLVMAnd, total, term);
  const char *name = is_max ? "llvm.smax" : "llvm.smin";
  if (is_float)
    name = is_max ? "llvm.maximum" : "llvm.minimum";
  else if (dist_element_info(element)->element_class == DIST_CLASS_UNSIGNED)
    name = is_max ? "llvm.umax" : "llvm.umin";
  return dist_expr_intrinsic(exprs, name, total, term, NULL);
}

// The nest is over the dims of `tensor`, of which those in `ordered` become its inner loops.
static bool launch_in_order(DistLowering *lowering, const DistTensor *tensor, uint32_t ordered,
                            DistNest *nest) {
  DistExpr *coordinates[DIST_MAX_LOOPS];
  nest->in_order = true;
  for (uint32_t is_inner = 0; is_inner < 2; is_inner++) {
    nest->parallel_count = nest->loop_count;
    for (size_t dim = 0; dim < tensor->dim_count; dim++) {
      if ((ordered >> dim & 1) != is_inner)
        continue;
      nest->extents[nest->loop_count] = tensor->extents[dim];
      coordinates[dim] = dist_expr_loop(&lowering->exprs, nest->loop_count++);
    }
  }
  dist_expr_substitute_all(&lowering->exprs, nest->roots, DIST_NEST_ROOTS, coordinates);
  return dist_queue_nest(lowering, nest);
}

bool dist_lower_scan(DistLowering *lowering) {
  DistExprs *exprs = &lowering->exprs;
  const DistTensor *input = dist_lowering_operand(lowering, 0);
  DistReduceKind kind;
  if (!input || !dist_op_combiner(lowering->op, &kind))
    return false;
  size_t axis = (size_t)dist_attr_int_or(dist_op_attr(lowering->op, "dim"), 0);
  DistElementType type = input->value->type, wide = type;
  if (dist_element_is_float(type))
    wide = dist_element_is_narrow(type) ? DIST_F32 : DIST_F64;
  DistTensor result = {input->element, .dim_count = input->dim_count}, totals = result;
  for (size_t dim = 0; dim < input->dim_count; dim++) {
    result.extents[dim] = input->extents[dim];
    totals.extents[dim] = dim == axis ? 1 : input->extents[dim];
  }
  totals.element = wide == type ? input->element : wide;
  totals.value =
      dist_expr_constant(exprs, wide, (int64_t)dist_reduce_identity(kind, totals.element));
  result.value = dist_tensor_allocate(lowering, &result, type, NULL);
  if (!result.value || !dist_tensor_spill(lowering, &totals, NULL))
    return false;
  DistExpr *coordinates[DIST_MAX_LOOPS];
  dist_tensor_coordinates(lowering, &totals, coordinates);
  DistExpr *total = dist_expr_substitute(exprs, totals.value, coordinates);
  DistExpr *next = combine(exprs, kind, input->element, total,
                           dist_expr_convert_float(exprs, input->value, wide));
  DistNest nest = {.output_count = 2,
                   .places = {result.value, total},
                   .values = {dist_expr_convert_float(exprs, next, type), next}};
  return launch_in_order(lowering, input, UINT32_C(1) << axis, &nest) &&
         dist_fusion_define(lowering, 0, &result);
}

typedef struct Scatter {
  DistTensor updates;
  const DistTensor *dest;
  DistExpr *coordinates[DIST_MAX_LOOPS]; // in dest, over the dims of the updates
  DistExpr *is_held;                     // NULL unless some updates may be left out
  uint32_t listed;                       // the dims of the updates that run along no dim of dest
} Scatter;

static DistExpr *read_index(DistLowering *lowering, const DistTensor *updates, size_t operand) {
  DistTensor *indices = dist_lowering_operand(lowering, operand);
  if (!indices)
    return NULL;
  MlirType type = mlirValueGetType(mlirOperationGetOperand(lowering->op, (intptr_t)operand));
  for (size_t dim = 0; dim < updates->dim_count; dim++)
    if (mlirShapedTypeGetDimSize(type, (intptr_t)dim) != 1 &&
        !dist_lowering_require_equal(lowering, indices->extents[dim], updates->extents[dim],
                                     "the dims of the indices and the updates"))
      return NULL;
  DistExpr *coordinates[DIST_MAX_LOOPS];
  dist_tensor_coordinates(lowering, indices, coordinates);
  DistExpr *index = dist_fusion_read(lowering, indices, coordinates, true);
  bool is_signed = dist_element_info(indices->element)->element_class == DIST_CLASS_SIGNED;
  return index ? dist_expr_cast(&lowering->exprs, is_signed ? LLVMSExt : LLVMZExt, index, DIST_I64)
               : NULL;
}

static bool index_dim(DistLowering *lowering, Scatter *scatter, size_t dim, size_t operand) {
  DistExprs *exprs = &lowering->exprs;
  MlirAttribute offsets = dist_op_attr(lowering->op, "offsets");
  DistSize size = scatter->dest->extents[dim], whole = size;
  if (!DIST_IS_NULL(offsets) && dist_size_is_constant(size))
    whole = mlirDenseI64ArrayGetElement(dist_op_attr(lowering->op, DIST_ATTR_WHOLE_SHAPE),
                                        (intptr_t)dim);
  DistScope scope = {scatter->updates.dim_count, .extents = scatter->updates.extents};
  DistExpr *index = read_index(lowering, &scatter->updates, operand);
  bool drops = !DIST_IS_NULL(dist_op_attr(lowering->op, "drop"));
  if (index && !drops)
    index = dist_scope_bound(lowering, &scope, lowering->op, index, whole < 0 ? size : whole);
  scatter->coordinates[dim] = index;
  if (!index || (whole == size && !drops))
    return index != NULL;
  DistSize offset = whole == size ? 0 : mlirDenseI64ArrayGetElement(offsets, (intptr_t)dim);
  index = dist_expr_binary(exprs, LLVMSub, index, dist_expr_size(exprs, offset));
  DistExpr *is_held = dist_expr_compare(exprs, LLVMIntULT, index, dist_expr_size(exprs, size));
  scatter->coordinates[dim] = dist_expr_select(exprs, is_held, index, dist_expr_size(exprs, 0));
  scatter->is_held =
      scatter->is_held ? dist_expr_binary(exprs, LLVMAnd, scatter->is_held, is_held) : is_held;
  return true;
}

static bool find_places(DistLowering *lowering, Scatter *scatter) {
  size_t count = 0, operand = 2;
  const int64_t *dims = dist_ints_attr_values(dist_op_attr(lowering->op, "dims"), &count);
  scatter->listed = UINT32_MAX;
  for (size_t dim = 0; dim < count; dim++) {
    if (dims[dim] < 0) {
      if (!index_dim(lowering, scatter, dim, operand++))
        return false;
      continue;
    }
    scatter->listed &= ~(UINT32_C(1) << dims[dim]);
    scatter->coordinates[dim] = dist_expr_loop(&lowering->exprs, (size_t)dims[dim]);
    if (!dist_lowering_require_equal(lowering, scatter->dest->extents[dim],
                                     scatter->updates.extents[dims[dim]], "the operands' dims"))
      return false;
  }
  return true;
}

bool dist_lower_indexed_update(DistLowering *lowering) {
  DistExprs *exprs = &lowering->exprs;
  const DistTensor *updates = dist_lowering_operand(lowering, 0);
  const DistTensor *dest = updates ? dist_lowering_operand(lowering, 1) : NULL;
  if (!dest)
    return false;
  Scatter scatter = {*updates, .dest = dest};
  if (!find_places(lowering, &scatter))
    return false;
  if (scatter.is_held && dist_size_product(lowering->sizes, dest->extents, dest->dim_count) == 0)
    return dist_fusion_define(lowering, 0, dest);
  DistReduceKind kind;
  bool combines = dist_op_combiner(lowering->op, &kind);
  if (!combines && !scatter.is_held && !DIST_IS_NULL(dist_op_attr(lowering->op, "unique")))
    return dist_lower_update(lowering, dest, &scatter.updates, scatter.coordinates);

  DistTensor result;
  if (!dist_lower_begin_update(lowering, dest, &scatter.updates, &result))
    return false;
  DistExpr *place = dist_expr_substitute(exprs, result.value, scatter.coordinates);
  DistExpr *value = scatter.updates.value;
  if (combines) {
    DistElementType wide = dist_element_is_narrow(place->type) ? DIST_F32 : place->type;
    value = combine(exprs, kind, dest->element, dist_expr_convert_float(exprs, place, wide),
                    dist_expr_convert_float(exprs, value, wide));
    value = dist_expr_convert_float(exprs, value, place->type);
  }
  if (scatter.is_held)
    value = dist_expr_select(exprs, scatter.is_held, value, place);
  DistNest nest = {.output_count = 1,
                   .places = {place},
                   .values = {dist_keep_bounds(lowering, &result, scatter.coordinates, value)}};
  return launch_in_order(lowering, updates, scatter.listed, &nest) &&
         dist_fusion_define(lowering, 0, &result);
}
