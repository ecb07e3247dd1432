#include "passes/views/ops.h"

#include <mlir-c/AffineExpr.h>
#include <mlir-c/AffineMap.h>
#include <mlir-c/Dialect/Linalg.h>
#include <string.h>

static bool read_shape(MlirValue value, DistShape *out_shape) {
  return dist_shape_from_type(mlirValueGetType(value), out_shape) &&
         !dist_shape_is_dynamic(out_shape);
}

static DistShape operand_shape(MlirOperation op, intptr_t index) {
  DistShape shape = {0};
  read_shape(mlirOperationGetOperand(op, index), &shape);
  return shape;
}

static const int64_t *numbers(MlirOperation op, const char *name) {
  size_t count = 0;
  return dist_ints_attr_values(dist_op_attr(op, name), &count);
}

// A `?` is negative.
static bool all_at_least(MlirOperation op, const char *name, int64_t least) {
  size_t count = 0;
  const int64_t *values = dist_ints_attr_values(dist_op_attr(op, name), &count);
  for (size_t at = 0; at < count; at++)
    if (values[at] < least)
      return false;
  return true;
}

static bool read_splat(MlirAttribute attr, DistViewOp *view) {
  size_t bytes = (size_t)dist_element_info(view->shape.element)->bytes;
  MlirStringRef data;
  if (!mlirAttributeIsADenseElements(attr) || !mlirDenseElementsAttrIsSplat(attr) ||
      !dist_attr_bytes(attr, &data) || data.length != bytes || bytes > sizeof view->fill)
    return false;
  memcpy(&view->fill, data.data, bytes);
  if (dist_element_bits(view->shape.element) == 1)
    view->fill &= 1;
  return true;
}

static bool read_scalar(MlirValue scalar, DistViewOp *view) {
  MlirOperation constant = dist_value_owner(scalar);
  MlirType type = mlirValueGetType(scalar);
  return dist_op_is(constant, "arith.constant") &&
         mlirTypeEqual(type, dist_element_type(mlirTypeGetContext(type), view->shape.element)) &&
         read_splat(mlirDenseElementsAttrSplatGet(
                        mlirRankedTensorTypeGet(0, NULL, type, (MlirAttribute){0}),
                        dist_op_attr(constant, "value")),
                    view);
}

// Routes take signless integers as signed, so `arith.extui` is not one of their casts.
static bool is_cast(MlirOperation op) {
  return (dist_op_is(op, "arith.truncf") && DIST_IS_NULL(dist_op_attr(op, "roundingmode"))) ||
         dist_op_is(op, "arith.extf") || dist_op_is(op, "arith.trunci") ||
         dist_op_is(op, "arith.extsi");
}

// The loop that indexes a dim, or -1.
static intptr_t loop_of(MlirAffineMap map, int dim) {
  MlirAffineExpr index = mlirAffineMapGetResult(map, dim);
  return mlirAffineExprIsADim(index) ? mlirAffineDimExprGetPosition(index) : -1;
}

// Each loop is a dim of the result, and at most one of the input, whose other dims have size 1.
static bool read_maps(MlirAttribute maps, const DistShape *input, DistViewOp *view) {
  MlirAffineMap from = mlirAffineMapAttrGetValue(mlirArrayAttrGetElement(maps, 0));
  MlirAffineMap to = mlirAffineMapAttrGetValue(mlirArrayAttrGetElement(maps, 1));
  if (!mlirAffineMapIsPermutation(to))
    return false;
  int64_t volume = 1;
  for (int dim = 0; dim < view->shape.dim_count; dim++) {
    view->along[dim] = -1;
    for (int other = 0; other < input->dim_count; other++)
      if (loop_of(from, other) == loop_of(to, dim))
        view->along[dim] = other;
    volume *= view->along[dim] < 0 ? 1 : view->shape.dims[dim];
  }
  return volume == dist_shape_volume(input);
}

// A linalg op whose body gives its one input, or a cast of it.
static DistViewKind read_structured(MlirOperation op, DistViewOp *view) {
  MlirBlock body = dist_op_body(op);
  if (DIST_IS_NULL(body) || mlirOperationGetNumOperands(op) != 2 ||
      mlirBlockGetNumArguments(body) == 0)
    return DIST_VIEW_NONE;
  MlirOperation first = mlirBlockGetFirstOperation(body), yield = mlirBlockGetTerminator(body);
  MlirValue element = mlirBlockGetArgument(body, 0), input = mlirOperationGetOperand(op, 0);
  if (is_cast(first) && mlirValueEqual(mlirOperationGetOperand(first, 0), element)) {
    element = mlirOperationGetResult(first, 0);
    first = mlirOperationGetNextInBlock(first);
  }
  if (!mlirOperationEqual(first, yield) || mlirOperationGetNumOperands(yield) != 1 ||
      !mlirValueEqual(mlirOperationGetOperand(yield, 0), element))
    return DIST_VIEW_NONE;
  if (dist_op_is(op, "linalg.fill"))
    return read_scalar(input, view) ? DIST_VIEW_FILL : DIST_VIEW_NONE;
  MlirAttribute maps = mlirLinalgGetIndexingMapsAttribute(op);
  DistShape from;
  if (DIST_IS_NULL(maps) || !read_shape(input, &from) || !read_maps(maps, &from, view))
    return DIST_VIEW_NONE;
  return from.element == view->shape.element &&
                 dist_shape_volume(&from) == dist_shape_volume(&view->shape)
             ? DIST_VIEW_TRANSPOSE
             : DIST_VIEW_MAP;
}

static DistViewKind read_tensor_op(MlirOperation op, DistViewOp *view) {
  if (dist_op_is(op, "tensor.empty") ||
      (dist_op_is(op, "tensor.splat") && read_scalar(mlirOperationGetOperand(op, 0), view)))
    return DIST_VIEW_FILL;
  if (dist_op_is(op, "tensor.expand_shape") || dist_op_is(op, "tensor.collapse_shape") ||
      dist_op_is(op, "tensor.reshape") || dist_op_is(op, "tensor.cast"))
    return DIST_VIEW_RESHAPE;
  if (dist_op_is(op, "tensor.concat"))
    return DIST_VIEW_CONCAT;
  bool inserts = dist_op_is(op, "tensor.insert_slice");
  if ((inserts || dist_op_is(op, "tensor.extract_slice")) &&
      all_at_least(op, "static_offsets", 0) && all_at_least(op, "static_sizes", 0) &&
      all_at_least(op, "static_strides", 1))
    return inserts ? DIST_VIEW_INSERT : DIST_VIEW_SLICE;
  return dist_op_is(op, "tensor.pad") && all_at_least(op, "static_low", 0) &&
                 all_at_least(op, "static_high", 0) &&
                 read_scalar(mlirOperationGetOperand(mlirBlockGetTerminator(dist_op_body(op)), 0),
                             view)
             ? DIST_VIEW_PAD
             : DIST_VIEW_NONE;
}

static DistViewKind read_kind(MlirOperation op, DistViewOp *view) {
  if (dist_op_in_dialect(op, "tensor"))
    return read_tensor_op(op, view);
  if (dist_op_in_dialect(op, "linalg"))
    return read_structured(op, view);
  if (dist_op_is(op, "arith.constant") && read_splat(dist_op_attr(op, "value"), view))
    return DIST_VIEW_FILL;
  for (int dim = 0; dim < view->shape.dim_count; dim++)
    view->along[dim] = dim;
  return is_cast(op) ? DIST_VIEW_MAP : DIST_VIEW_NONE;
}

DistViewOp dist_view_op_read(MlirOperation op) {
  DistViewOp view = {.op = op};
  if (DIST_IS_NULL(op) || mlirOperationGetNumResults(op) != 1 ||
      !read_shape(mlirOperationGetResult(op, 0), &view.shape))
    return view;
  view.kind = read_kind(op, &view);
  view.input_count = view.kind == DIST_VIEW_CONCAT   ? (size_t)mlirOperationGetNumOperands(op)
                     : view.kind == DIST_VIEW_INSERT ? 2
                                                     : view.kind > DIST_VIEW_FILL;
  for (size_t at = 0; at < view.input_count; at++) {
    DistShape input;
    if (!read_shape(mlirOperationGetOperand(op, (intptr_t)at), &input) ||
        !dist_element_casts(input.element, view.shape.element))
      return (DistViewOp){.op = op};
    view.rounds = !dist_cast_is_exact(input.element, view.shape.element);
  }
  return view;
}

static DistBox box_of(int dim_count, const int64_t *offsets, const int64_t *sizes) {
  DistBox box = {.dim_count = dim_count};
  for (int dim = 0; dim < dim_count; dim++) {
    box.offset[dim] = offsets[dim];
    box.size[dim] = sizes[dim];
  }
  return box;
}

static size_t add_slice(const DistViewOp *view, const size_t *inputs, DistChain *chain) {
  bool inserts = view->kind == DIST_VIEW_INSERT;
  DistBox box = box_of(operand_shape(view->op, inserts).dim_count,
                       numbers(view->op, "static_offsets"), numbers(view->op, "static_sizes"));
  const int64_t *steps = numbers(view->op, "static_strides");
  return inserts ? dist_chain_insert(chain, inputs[0], inputs[1], &box, steps)
                 : dist_chain_same(chain, dist_chain_slice(chain, inputs[0], &box, steps),
                                   &view->shape);
}

size_t dist_view_op_add(const DistViewOp *view, const size_t *inputs, DistChain *chain) {
  switch (view->kind) {
  case DIST_VIEW_RESHAPE:
    return dist_chain_same(chain, inputs[0], &view->shape);
  case DIST_VIEW_TRANSPOSE:
  case DIST_VIEW_MAP:
    return dist_chain_same(chain, dist_chain_permute(chain, inputs[0], &view->shape, view->along),
                           &view->shape);
  case DIST_VIEW_SLICE:
  case DIST_VIEW_INSERT:
    return add_slice(view, inputs, chain);
  case DIST_VIEW_CONCAT:
    return dist_chain_concat(chain, inputs, view->input_count,
                             (int)dist_attr_int_or(dist_op_attr(view->op, "dim"), 0));
  case DIST_VIEW_PAD: {
    DistShape input = operand_shape(view->op, 0);
    DistBox box = box_of(input.dim_count, numbers(view->op, "static_low"), input.dims);
    return dist_chain_insert(chain, inputs[0], dist_chain_fill(chain, &view->shape, view->fill),
                             &box, NULL);
  }
  default:
    return dist_chain_fill(chain, &view->shape, view->fill);
  }
}

const char *dist_view_op_name(const DistViewOp *view) {
  static const char *const names[] = {
      [DIST_VIEW_NONE] = "",           [DIST_VIEW_FILL] = "fill",
      [DIST_VIEW_RESHAPE] = "reshape", [DIST_VIEW_TRANSPOSE] = "transpose",
      [DIST_VIEW_MAP] = "broadcast",   [DIST_VIEW_SLICE] = "slice",
      [DIST_VIEW_INSERT] = "insert",   [DIST_VIEW_CONCAT] = "concat",
      [DIST_VIEW_PAD] = "pad"};
  return view->kind == DIST_VIEW_MAP && operand_shape(view->op, 0).element != view->shape.element
             ? "cast"
             : names[view->kind];
}

bool dist_op_is_folded_view(MlirOperation op) {
  return !DIST_IS_NULL(op) && !DIST_IS_NULL(dist_op_attr(op, DIST_ATTR_VIEW));
}
