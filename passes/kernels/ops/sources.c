#include "passes/kernels/ops/ops.h"

#include <string.h>

enum { SHORT_LIST = 16 };

MlirType dist_lower_result_type(const DistLowering *lowering) {
  return mlirValueGetType(mlirOperationGetResult(lowering->op, 0));
}

// A tensor of the result's type, whose `?` dims are the operands from `next_operand` on.
static bool shape_from_operands(DistLowering *lowering, size_t next_operand, DistTensor *out_tensor,
                                DistElementType *out_scalar) {
  MlirType type = dist_lower_result_type(lowering);
  if (!dist_tensor_of_type(lowering, type, out_tensor) ||
      !dist_lowering_scalar(lowering, type, out_scalar))
    return false;
  for (size_t dim = 0; dim < out_tensor->dim_count; dim++) {
    if (!mlirShapedTypeIsDynamicDim(type, (intptr_t)dim))
      continue;
    if (next_operand == (size_t)mlirOperationGetNumOperands(lowering->op))
      return dist_op_error(lowering->op, "nothing gives dim %zu of the result a size", dim);
    const DistTensor *size = dist_lowering_operand(lowering, next_operand++);
    if (!size || !dist_lowering_size(lowering, size->value, &out_tensor->extents[dim]) ||
        !dist_lowering_require_nonnegative(lowering, out_tensor->extents[dim]))
      return false;
  }
  return true;
}

static size_t byte_width(DistElementType type) {
  return ((size_t)dist_element_bits(type) + 7) / 8;
}

static DistExpr *stored_element(DistLowering *lowering, DistElementType type, const char *bytes,
                                size_t index) {
  int64_t bits = 0;
  memcpy(&bits, bytes + index * byte_width(type), byte_width(type));
  return dist_expr_constant(&lowering->exprs, type, type == DIST_I1 ? bits != 0 : bits);
}

// MLIR packs the i1s of a dense<> into bits, and gives those of a resource a byte each.
static const char *bytes_of_booleans(DistPool *pool, MlirStringRef stored, size_t count) {
  char *bytes = dist_pool_alloc(pool, count, 1);
  const unsigned char *from = (const unsigned char *)stored.data;
  for (size_t i = 0; bytes && i < count; i++)
    bytes[i] = (char)(stored.length < count ? from[i / 8] >> i % 8 & 1 : from[i] != 0);
  return bytes;
}

static bool load_constant(DistLowering *lowering, MlirAttribute attr, DistElementType type,
                          DistTensor *tensor) {
  MlirStringRef stored;
  bool is_dense = mlirAttributeIsADenseElements(attr);
  size_t count = (size_t)dist_size_product(lowering->sizes, tensor->extents, tensor->dim_count);
  tensor->value = dist_expr_constant(&lowering->exprs, type, 0);
  if (count == 0)
    return true;
  if (!dist_attr_bytes(attr, &stored))
    return dist_op_error(lowering->op, "this constant has no data; it must be a dense<>, or a "
                                       "dense_resource<> whose blob is in the file");
  if (!is_dense && (stored.length % byte_width(type) || stored.length / byte_width(type) != count))
    return dist_op_error(lowering->op,
                         "this constant has %zu bytes, but needs %zu for each of %zu elements",
                         stored.length, byte_width(type), count);
  const char *bytes = stored.data;
  bool is_splat = count == 1 || (is_dense && mlirDenseElementsAttrIsSplat(attr));
  if (is_splat && byte_width(type) <= sizeof tensor->value->value) {
    tensor->value = stored_element(lowering, type, bytes, 0);
    return true;
  }
  if (type == DIST_I1)
    bytes = bytes_of_booleans(&lowering->pool, stored, count);
  if (!bytes)
    return false;
  if (tensor->dim_count == 1 && count <= SHORT_LIST &&
      dist_element_real(dist_element_info(type))->element_class != DIST_CLASS_FLOAT) {
    tensor->elements = DIST_NEW(&lowering->pool, DistExpr *, count);
    for (size_t i = 0; tensor->elements && i < count; i++)
      tensor->elements[i] = stored_element(lowering, type, bytes, i);
  }
  const DistView *view = dist_builder_constant(
      lowering->builder, tensor->element, is_splat ? 0 : tensor->dim_count, tensor->extents, bytes);
  tensor->value = view ? dist_expr_load(&lowering->exprs, type, view) : NULL;
  return view != NULL;
}

bool dist_lower_constant(DistLowering *lowering) {
  DistTensor tensor;
  DistElementType type;
  MlirAttribute attr = dist_op_attr(lowering->op, "value");
  if (!shape_from_operands(lowering, 0, &tensor, &type))
    return false;
  if (!mlirTypeIsARankedTensor(dist_lower_result_type(lowering)))
    tensor.value = dist_scalar_constant(lowering, attr, type);
  else if (!load_constant(lowering, attr, type, &tensor))
    return false;
  return tensor.value && dist_fusion_define(lowering, 0, &tensor);
}

bool dist_lower_empty(DistLowering *lowering) {
  DistTensor tensor;
  DistElementType type;
  if (!shape_from_operands(lowering, 0, &tensor, &type))
    return false;
  tensor.value = dist_expr_constant(&lowering->exprs, type, 0);
  tensor.undefined = true;
  return dist_fusion_define(lowering, 0, &tensor);
}

bool dist_lower_splat(DistLowering *lowering) {
  DistTensor tensor, *scalar = dist_lowering_operand(lowering, 0);
  DistElementType type;
  if (!scalar || !shape_from_operands(lowering, 1, &tensor, &type))
    return false;
  tensor.value = dist_fusion_read(lowering, scalar, NULL, true);
  return tensor.value && dist_fusion_define(lowering, 0, &tensor);
}

bool dist_lower_index_region(DistLowering *lowering, DistTensor *tensor) {
  DistExpr *indices[DIST_MAX_LOOPS];
  dist_tensor_coordinates(lowering, tensor, indices);
  DistScope scope = {.loop_count = tensor->dim_count, .extents = tensor->extents};
  if (!dist_scope_evaluate(lowering, &scope, dist_op_body(lowering->op), indices, &tensor->value))
    return false;
  if (!scope.check)
    return true;
  DistNest checks = {.loop_count = (uint32_t)tensor->dim_count,
                     .parallel_count = (uint32_t)tensor->dim_count,
                     .check = scope.check};
  memcpy(checks.extents, tensor->extents, sizeof checks.extents);
  return dist_queue_nest(lowering, &checks);
}

bool dist_lower_generate(DistLowering *lowering) {
  DistTensor tensor;
  DistElementType type;
  return shape_from_operands(lowering, 0, &tensor, &type) &&
         dist_lower_index_region(lowering, &tensor) && dist_fusion_define(lowering, 0, &tensor);
}

// Chooses among the elements by the value of `position`.
static DistExpr *choose_element(DistExprs *exprs, DistExpr *const *elements, size_t count,
                                DistExpr *position) {
  DistExpr *chosen = elements[0];
  for (size_t i = 1; i < count; i++) {
    DistExpr *is_this =
        dist_expr_compare(exprs, LLVMIntEQ, position, dist_expr_size(exprs, (DistSize)i));
    chosen = dist_expr_select(exprs, is_this, elements[i], chosen);
  }
  return chosen;
}

// A long list is stored a piece at a time, to keep each kernel small.
static bool store_elements(DistLowering *lowering, DistExpr *const *elements, size_t count,
                           DistElementType type, DistTensor *tensor) {
  DistExprs *exprs = &lowering->exprs;
  tensor->value = dist_tensor_allocate(lowering, tensor, type, NULL);
  if (!tensor->value)
    return false;
  for (size_t first = 0; first < count; first += SHORT_LIST) {
    size_t length = count - first < SHORT_LIST ? count - first : SHORT_LIST;
    DistTensor piece = {.dim_count = 1, .extents = {(DistSize)length}};
    piece.value = choose_element(exprs, elements + first, length, dist_expr_loop(exprs, 0));
    DistAffine address = {.offset = (DistSize)first, .strides = {1}};
    if (!dist_tensor_store(lowering, &piece, dist_expr_like(exprs, tensor->value, NULL, &address),
                           NULL))
      return false;
  }
  return true;
}

bool dist_lower_from_elements(DistLowering *lowering) {
  DistTensor tensor;
  DistElementType type;
  size_t count = (size_t)mlirOperationGetNumOperands(lowering->op);
  DistExpr **elements = DIST_NEW(&lowering->pool, DistExpr *, count);
  if (!elements || !shape_from_operands(lowering, count, &tensor, &type))
    return false;
  for (size_t i = 0; i < count; i++) {
    DistTensor *scalar = dist_lowering_operand(lowering, i);
    elements[i] = scalar ? dist_fusion_read(lowering, scalar, NULL, true) : NULL;
    if (!elements[i])
      return false;
  }
  if (count == 0 || count > SHORT_LIST)
    return store_elements(lowering, elements, count, type, &tensor) &&
           dist_fusion_define(lowering, 0, &tensor);
  DistAffine position = {0};
  for (size_t dim = 0; dim < tensor.dim_count; dim++)
    position.strides[dim] =
        dist_size_product(lowering->sizes, tensor.extents + dim + 1, tensor.dim_count - dim - 1);
  tensor.value = choose_element(&lowering->exprs, elements, count,
                                dist_expr_index(&lowering->exprs, &position));
  tensor.elements = tensor.dim_count == 1 ? elements : NULL;
  return dist_fusion_define(lowering, 0, &tensor);
}
