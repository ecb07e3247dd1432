#include "passes/kernels/tensor.h"

#include "core/text.h"
#include "dialect/ir/attributes.h"

#include <inttypes.h>

static MlirType element_of(MlirType type) {
  return mlirTypeIsARankedTensor(type) ? mlirShapedTypeGetElementType(type) : type;
}

bool dist_lowering_scalar(DistLowering *lowering, MlirType type, DistElementType *out_scalar) {
  MlirType scalar = element_of(type);
  if (mlirTypeIsAIndex(scalar) || mlirTypeIsAInteger(scalar))
    scalar = mlirIntegerTypeGet(mlirTypeGetContext(type),
                                mlirTypeIsAIndex(scalar) ? 64 : mlirIntegerTypeGetWidth(scalar));
  return dist_element_from_type(scalar, out_scalar) ||
         dist_op_error(
             lowering->op, "cannot compute with %s; use scalars or ranked tensors of %s or index",
             dist_type_text(&lowering->pool, type), dist_element_list_text(&lowering->pool, ", "));
}

bool dist_tensor_of_type(DistLowering *lowering, MlirType type, DistTensor *out_tensor) {
  *out_tensor = (DistTensor){0};
  // A type that only compute has, such as `index`, is stored as the integer of its width.
  if (!dist_element_from_type(element_of(type), &out_tensor->element) &&
      !dist_lowering_scalar(lowering, type, &out_tensor->element))
    return false;
  int64_t dim_count = mlirTypeIsARankedTensor(type) ? mlirShapedTypeGetRank(type) : 0;
  if (dim_count > DIST_MAX_DIMS)
    return dist_op_error(lowering->op, "%s has more than %d dims, which is the limit",
                         dist_type_text(&lowering->pool, type), DIST_MAX_DIMS);
  out_tensor->dim_count = (size_t)dim_count;
  for (intptr_t dim = 0; dim < dim_count; dim++)
    if (!mlirShapedTypeIsDynamicDim(type, dim))
      out_tensor->extents[dim] = mlirShapedTypeGetDimSize(type, dim);
  return true;
}

DistTensor *dist_lowering_tensor(DistLowering *lowering, MlirValue value) {
  DistTensor *tensor = dist_map_get(&lowering->tensors, &value, sizeof value);
  if (tensor)
    return tensor;
  const DistView *view = dist_builder_view(lowering->builder, value.ptr);
  if (!view) {
    dist_op_error(lowering->op, "%s uses a value that this rank does not hold",
                  dist_op_name(lowering->op));
    return NULL;
  }
  DistElementType scalar;
  tensor = DIST_NEW(&lowering->pool, DistTensor, 1);
  if (!tensor || !dist_tensor_of_type(lowering, mlirValueGetType(value), tensor) ||
      !dist_lowering_scalar(lowering, mlirValueGetType(value), &scalar) ||
      !dist_map_put(&lowering->pool, &lowering->tensors, &value, sizeof value, tensor))
    return NULL;
  for (size_t dim = 0; dim < view->dim_count; dim++)
    tensor->extents[dim] = view->extents[dim];
  tensor->value = dist_expr_load(&lowering->exprs, scalar, view);
  return tensor;
}

DistTensor *dist_lowering_operand(DistLowering *lowering, size_t index) {
  return dist_lowering_tensor(lowering, mlirOperationGetOperand(lowering->op, (intptr_t)index));
}

bool dist_lowering_size(DistLowering *lowering, const DistExpr *value, DistSize *out_size) {
  return dist_expr_as_size(&lowering->exprs, value, out_size) ||
         dist_op_error(lowering->op,
                       "%s needs a size that does not follow from constants and the arguments' "
                       "dims; memory is planned before a call, so no size may depend on data",
                       dist_op_name(lowering->op));
}

bool dist_lowering_require_equal(DistLowering *lowering, DistSize one, DistSize other,
                                 const char *what) {
  if (one == other)
    return true;
  const char *name = dist_op_name(lowering->op);
  if (dist_size_is_constant(one) && dist_size_is_constant(other))
    return dist_op_error(lowering->op, "%s of %s must be equal, but are %" PRId64 " and %" PRId64,
                         what, name, one, other);
  const char *message = dist_pool_format(&lowering->pool, "%s of %s must be equal", what, name);
  return message && dist_builder_require(
                        lowering->builder,
                        dist_size_apply(lowering->sizes, DIST_SIZE_EQUAL, one, other), message);
}

bool dist_lowering_require_nonnegative(DistLowering *lowering, DistSize size) {
  DistSizes *sizes = lowering->sizes;
  return dist_size_is_nonnegative(sizes, size) ||
         dist_builder_require(
             lowering->builder,
             dist_size_apply(sizes, DIST_SIZE_LESS, dist_size_of_integer(sizes, -1), size),
             "a size must not be negative");
}

bool dist_tensor_is_in_memory(const DistTensor *tensor) {
  return dist_expr_is_plain_load(tensor->value);
}

uint32_t dist_tensor_loops(const DistTensor *tensor) {
  uint32_t loops = 0;
  for (size_t dim = tensor->dim_count; dim-- > 0;)
    loops = loops << 1 | (tensor->extents[dim] != 1);
  return loops;
}

void dist_tensor_coordinates(DistLowering *lowering, const DistTensor *tensor,
                             DistExpr **out_coordinates) {
  for (size_t dim = 0; dim < tensor->dim_count; dim++)
    out_coordinates[dim] = tensor->extents[dim] == 1 ? dist_expr_size(&lowering->exprs, 0)
                                                     : dist_expr_loop(&lowering->exprs, dim);
}

DistExpr *dist_tensor_allocate(DistLowering *lowering, const DistTensor *tensor,
                               DistElementType type, const size_t *order) {
  DistSize count = dist_size_product(lowering->sizes, tensor->extents, tensor->dim_count);
  const DistView *flat = dist_builder_allocate(lowering->builder, tensor->element, 1, &count);
  if (!flat || !dist_queue_track(lowering, flat->buffer))
    return NULL;
  DistSize strides[DIST_MAX_LOOPS], stride = count != 0;
  for (size_t place = tensor->dim_count; place-- > 0;) {
    size_t dim = order ? order[place] : place;
    strides[dim] = stride;
    stride = dist_size_multiply(lowering->sizes, stride, tensor->extents[dim]);
  }
  DistView view = *flat;
  view.dim_count = tensor->dim_count;
  view.extents = (DistSize *)tensor->extents;
  view.strides = strides;
  DistExpr *load = dist_expr_load(&lowering->exprs, type, &view);
  return lowering->pool.exhausted ? NULL : load;
}

bool dist_tensor_store(DistLowering *lowering, const DistTensor *tensor, DistExpr *place,
                       const size_t *order) {
  DistNest nest = {.loop_count = (uint32_t)tensor->dim_count,
                   .parallel_count = (uint32_t)tensor->dim_count,
                   .output_count = 1,
                   .places = {place},
                   .values = {tensor->value}};
  DistExpr *coordinates[DIST_MAX_LOOPS];
  for (size_t loop = 0; loop < tensor->dim_count; loop++) {
    size_t dim = order ? order[loop] : loop;
    nest.extents[loop] = tensor->extents[dim];
    coordinates[dim] = dist_expr_loop(&lowering->exprs, loop);
  }
  if (order)
    dist_expr_substitute_all(&lowering->exprs, nest.roots, DIST_NEST_ROOTS, coordinates);
  return dist_queue_nest(lowering, &nest);
}

bool dist_tensor_spill(DistLowering *lowering, DistTensor *tensor, const size_t *order) {
  DistExpr *place = dist_tensor_allocate(lowering, tensor, tensor->value->type, order);
  if (!place || !dist_tensor_store(lowering, tensor, place, order))
    return false;
  tensor->value = place;
  if (tensor->outlives)
    dist_queue_keep(lowering, place);
  return true;
}

bool dist_tensor_spill_as_it_lies(DistLowering *lowering, DistTensor *tensor) {
  size_t order[DIST_MAX_LOOPS], dim_count = tensor->dim_count;
  const DistExpr *source = dist_expr_summarize(&lowering->exprs, &tensor->value, 1, 0).main_load;
  if (dim_count < 2 || !source || dist_expr_stride(source, dim_count - 2) != 1 ||
      dist_expr_stride(source, dim_count - 1) == 0)
    return dist_tensor_spill(lowering, tensor, NULL);
  for (size_t dim = 0; dim < dim_count; dim++)
    order[dim] = dim < dim_count - 2 ? dim : 2 * dim_count - 3 - dim;
  return dist_tensor_spill(lowering, tensor, order);
}

bool dist_tensor_materialize(DistLowering *lowering, DistTensor *tensor) {
  return dist_tensor_is_in_memory(tensor) || dist_tensor_spill_as_it_lies(lowering, tensor);
}

// Transfers and the runtime's own copies want contiguous rows, and strides that go forwards.
static bool suits_transfers(const DistLowering *lowering, const DistTensor *tensor) {
  if (!dist_tensor_is_in_memory(tensor) ||
      dist_buffer_element(tensor->value->buffer) != tensor->element)
    return false;
  DistSize innermost = 1;
  for (size_t dim = 0; dim < tensor->dim_count; dim++) {
    if (tensor->extents[dim] == 1)
      continue;
    innermost = dist_expr_stride(tensor->value, dim);
    if (innermost == 0 || !dist_size_is_nonnegative(lowering->sizes, innermost))
      return false;
  }
  return innermost == 1;
}

static const DistView *view_of(DistLowering *lowering, const DistTensor *tensor) {
  const DistExpr *load = tensor->value;
  DistView base = {.buffer = load->buffer, .offset = load->value};
  DistView *view = lowering->pool.exhausted
                       ? NULL
                       : dist_builder_alias(lowering->builder, &base, tensor->dim_count);
  DistSize dense_stride = 1;
  for (size_t dim = tensor->dim_count; view && dim-- > 0;) {
    view->extents[dim] = tensor->extents[dim];
    view->strides[dim] = tensor->extents[dim] == 1 ? dense_stride : dist_expr_stride(load, dim);
    dense_stride = dist_size_multiply(lowering->sizes, view->strides[dim], view->extents[dim]);
  }
  return view;
}

bool dist_tensor_make_writable(DistLowering *lowering, DistTensor *tensor) {
  DistTensor old = *tensor;
  tensor->undefined = false;
  tensor->elements = NULL;
  tensor->value = dist_tensor_allocate(lowering, tensor, old.value->type, NULL);
  if (!tensor->value)
    return false;
  dist_queue_uses(lowering, tensor->value->buffer)->rewritten = true;
  if (old.undefined)
    return true;
  if (!suits_transfers(lowering, &old))
    return dist_tensor_store(lowering, &old, tensor->value, NULL);
  const DistView *from = view_of(lowering, &old);
  return dist_queue_copy(lowering, from, view_of(lowering, tensor));
}

static bool lies_like(const DistTensor *tensor, const DistExpr *place) {
  if (!dist_tensor_is_in_memory(tensor) ||
      dist_buffer_element(tensor->value->buffer) != dist_buffer_element(place->buffer))
    return false;
  for (size_t dim = 0; dim < tensor->dim_count; dim++)
    if (tensor->extents[dim] != 1 &&
        dist_expr_stride(tensor->value, dim) != dist_expr_stride(place, dim))
      return false;
  return true;
}

static const DistView *flat_view(DistLowering *lowering, const DistExpr *load, DistSize count) {
  DistView base = {.buffer = load->buffer, .offset = load->value};
  DistView *view = dist_builder_alias(lowering->builder, &base, 1);
  if (view) {
    view->extents[0] = count;
    view->strides[0] = 1;
  }
  return view;
}

bool dist_tensor_carry_over(DistLowering *lowering, const DistTensor *tensor, DistExpr *place,
                            const size_t *order) {
  if (lowering->pool.exhausted || !lies_like(tensor, place))
    return dist_tensor_store(lowering, tensor, place, order);
  DistSize count = dist_size_product(lowering->sizes, tensor->extents, tensor->dim_count);
  const DistView *from = flat_view(lowering, tensor->value, count);
  return dist_queue_copy(lowering, from, flat_view(lowering, place, count));
}

bool dist_tensor_publish(DistLowering *lowering, DistTensor *tensor, MlirValue value) {
  if (!suits_transfers(lowering, tensor) && !dist_tensor_spill(lowering, tensor, NULL))
    return false;
  dist_queue_keep(lowering, tensor->value);
  const DistView *view = view_of(lowering, tensor);
  return view && dist_builder_bind(lowering->builder, value.ptr, view);
}
