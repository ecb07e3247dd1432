#include "passes/propagate/rewrite/loops.h"

#include <mlir-c/AffineExpr.h>
#include <mlir-c/Dialect/Linalg.h>

int dist_dim_count(MlirValue tensor) {
  return (int)mlirShapedTypeGetRank(mlirValueGetType(tensor));
}

DistLooped dist_looped(MlirValue tensor, int first) {
  DistLooped looped = {.tensor = tensor};
  for (int dim = 0; dim < DIST_MAX_DIMS; dim++)
    looped.loops[dim] = first + dim;
  return looped;
}

bool dist_looped_read(MlirOperation op, intptr_t operand, DistLooped *out_looped) {
  MlirAttribute maps = mlirLinalgGetIndexingMapsAttribute(op);
  *out_looped = (DistLooped){.tensor = mlirOperationGetOperand(op, operand)};
  if (DIST_IS_NULL(maps) || !mlirTypeIsARankedTensor(mlirValueGetType(out_looped->tensor)) ||
      mlirAffineMapGetNumDims(dist_map_at(maps, operand)) > DIST_MAX_DIMS ||
      dist_dim_count(out_looped->tensor) > DIST_MAX_DIMS)
    return false;
  for (int dim = 0; dim < dist_dim_count(out_looped->tensor); dim++) {
    MlirAffineExpr index = mlirAffineMapGetResult(dist_map_at(maps, operand), dim);
    if (mlirAffineExprIsADim(index))
      out_looped->loops[dim] = (int)mlirAffineDimExprGetPosition(index);
    else if (mlirAffineExprIsAConstant(index) && mlirAffineConstantExprGetValue(index) == 0)
      out_looped->loops[dim] = DIST_NO_LOOP;
    else
      return false;
  }
  return true;
}

int dist_looped_dim(const DistLooped *looped, int loop) {
  for (int dim = 0; dim < dist_dim_count(looped->tensor); dim++)
    if (looped->loops[dim] == loop)
      return dim;
  return -1;
}

static MlirAttribute map_of(const DistLooped *operand, int loop_count) {
  MlirContext context = mlirValueGetContext(operand->tensor);
  MlirAffineExpr indices[DIST_MAX_DIMS];
  int dim_count = dist_dim_count(operand->tensor);
  for (int dim = 0; dim < dim_count; dim++)
    indices[dim] = operand->loops[dim] == DIST_NO_LOOP
                       ? mlirAffineConstantExprGet(context, 0)
                       : mlirAffineDimExprGet(context, operand->loops[dim]);
  return mlirAffineMapAttrGet(mlirAffineMapGet(context, loop_count, 0, dim_count, indices));
}

MlirOperation dist_build_nest(DistPool *pool, DistCursor at, const DistLoopNest *nest) {
  MlirContext context = mlirLocationGetContext(at.location);
  MlirValue operands[DIST_MOST_LOOP_OPERANDS];
  MlirAttribute maps[DIST_MOST_LOOP_OPERANDS], iterators[2 * DIST_MAX_DIMS];
  MlirBlock block = mlirBlockCreate(0, NULL, NULL);
  for (size_t i = 0; i < nest->count; i++) {
    operands[i] = nest->operands[i].tensor;
    maps[i] = map_of(&nest->operands[i], nest->loop_count);
    mlirBlockAddArgument(block, dist_element_of(operands[i]), at.location);
  }
  for (int loop = 0; loop < nest->loop_count; loop++)
    iterators[loop] = mlirAttributeParseGet(
        context, dist_string_ref(dist_looped_dim(&nest->operands[nest->count - 1], loop) < 0
                                     ? "#linalg.iterator_type<reduction>"
                                     : "#linalg.iterator_type<parallel>"));
  DistStructuredSpec spec = {operands,
                             nest->count,
                             nest->result_count,
                             mlirArrayAttrGet(context, (intptr_t)nest->count, maps),
                             mlirArrayAttrGet(context, nest->loop_count, iterators),
                             .body = mlirRegionCreate()};
  mlirRegionAppendOwnedBlock(spec.body, block);
  return dist_build_structured(pool, at, &spec);
}

DistCursor dist_cursor_in(MlirOperation generic) {
  return (DistCursor){dist_op_body(generic), .location = mlirOperationGetLocation(generic)};
}

MlirValue dist_body_argument(MlirOperation op, intptr_t index) {
  return mlirBlockGetArgument(dist_op_body(op), index);
}

void dist_build_yield(DistCursor at, const MlirValue *values, size_t count) {
  dist_build(at, &(DistOpSpec){"linalg.yield", values, .operand_count = count});
}

MlirValue dist_build_compare(DistCursor at, const char *name, int64_t predicate, MlirValue left,
                             MlirValue right) {
  MlirContext context = mlirValueGetContext(left);
  MlirType boolean = mlirIntegerTypeGet(context, 1);
  DistOpSpec spec = {name, (MlirValue[]){left, right},
                     2,    &boolean,
                     1,    .attrs = {{"predicate", dist_int_attr(context, predicate)}}};
  return mlirOperationGetResult(dist_build(at, &spec), 0);
}

// ---- Shapes ----

DistExtents dist_build_extents(DistCursor at, MlirValue tensor) {
  DistExtents extents = {0};
  extents.dim_count = dist_shape_of(tensor, extents.dims);
  for (int dim = 0; dim < extents.dim_count; dim++)
    if (extents.dims[dim] == DIST_DYNAMIC)
      extents.sizes[dim] = dist_build_dim(at, tensor, dim);
  return extents;
}

void dist_extents_insert(DistExtents *extents, int dim, int64_t size) {
  for (int to = extents->dim_count++; to > dim; to--) {
    extents->dims[to] = extents->dims[to - 1];
    extents->sizes[to] = extents->sizes[to - 1];
  }
  extents->dims[dim] = size;
}

void dist_extents_remove(DistExtents *extents, int dim) {
  for (extents->dim_count--; dim < extents->dim_count; dim++) {
    extents->dims[dim] = extents->dims[dim + 1];
    extents->sizes[dim] = extents->sizes[dim + 1];
  }
}

MlirType dist_extents_type(const DistExtents *extents, MlirType element) {
  return mlirRankedTensorTypeGet(extents->dim_count, extents->dims, element, (MlirAttribute){0});
}

// Puts the `?` sizes after the first operand, and returns the number of all.
static size_t add_sizes(const DistExtents *extents, MlirValue *operands) {
  size_t count = 1;
  for (int dim = 0; dim < extents->dim_count; dim++)
    if (extents->dims[dim] == DIST_DYNAMIC)
      operands[count++] = extents->sizes[dim];
  return count;
}

MlirValue dist_build_filled(DistCursor at, const DistExtents *extents, MlirValue scalar) {
  MlirValue operands[DIST_MAX_DIMS + 1] = {scalar};
  size_t count = add_sizes(extents, operands);
  return dist_build_value(at, "tensor.splat", dist_extents_type(extents, mlirValueGetType(scalar)),
                          operands, count);
}

// Each of `count` dims alone, but for one that takes two.
static MlirAttribute reassociation(MlirContext context, int count, int doubled) {
  MlirAttribute groups[DIST_MAX_DIMS];
  for (int dim = 0; dim < count; dim++) {
    int first = dim + (dim > doubled);
    MlirAttribute pair[] = {dist_int_attr(context, first), dist_int_attr(context, first + 1)};
    groups[dim] = mlirArrayAttrGet(context, 1 + (dim == doubled), pair);
  }
  return mlirArrayAttrGet(context, count, groups);
}

MlirValue dist_build_split_dim(DistCursor at, MlirValue tensor, int dim, int64_t inner) {
  MlirContext context = mlirValueGetContext(tensor);
  DistExtents extents = dist_build_extents(at, tensor);
  extents.dims[dim] /= inner;
  dist_extents_insert(&extents, dim + 1, inner);
  MlirType type = dist_extents_type(&extents, dist_element_of(tensor));
  MlirValue operands[DIST_MAX_DIMS + 1] = {tensor};
  DistOpSpec spec = {
      "tensor.expand_shape",
      operands,
      add_sizes(&extents, operands),
      &type,
      1,
      .attrs = {{"reassociation", reassociation(context, extents.dim_count - 1, dim)},
                {"static_output_shape", dist_ints_attr(context, extents.dims, extents.dim_count)}}};
  return mlirOperationGetResult(dist_build(at, &spec), 0);
}

MlirValue dist_build_join_dims(DistCursor at, MlirValue tensor, int dim) {
  DistExtents extents = {0};
  extents.dim_count = dist_shape_of(tensor, extents.dims);
  extents.dims[dim] *= extents.dims[dim + 1];
  dist_extents_remove(&extents, dim + 1);
  MlirType type = dist_extents_type(&extents, dist_element_of(tensor));
  MlirAttribute groups = reassociation(mlirValueGetContext(tensor), extents.dim_count, dim);
  DistOpSpec spec = {
      "tensor.collapse_shape", &tensor, 1, &type, 1, .attrs = {{"reassociation", groups}}};
  return mlirOperationGetResult(dist_build(at, &spec), 0);
}

MlirValue dist_build_padded(DistCursor at, MlirValue tensor, int dim, int64_t size,
                            MlirValue padding) {
  MlirContext context = mlirValueGetContext(tensor);
  int64_t shape[DIST_MAX_DIMS], low[DIST_MAX_DIMS] = {0}, high[DIST_MAX_DIMS] = {0};
  int dim_count = dist_shape_of(tensor, shape);
  high[dim] = size - shape[dim];
  shape[dim] = size;
  if (high[dim] == 0)
    return tensor;
  DistCursor inside = {mlirBlockCreate(0, NULL, NULL), .location = at.location};
  for (int i = 0; i < dim_count; i++)
    mlirBlockAddArgument(inside.block, mlirIndexTypeGet(context), at.location);
  dist_build(inside, &(DistOpSpec){"tensor.yield", &padding, .operand_count = 1});
  MlirType type = dist_tensor_like(tensor, dim_count, shape);
  DistOpSpec spec = {
      "tensor.pad",
      &tensor,
      1,
      &type,
      1,
      .attrs = {{"static_low", dist_ints_attr(context, low, dim_count)},
                {"static_high", dist_ints_attr(context, high, dim_count)},
                {"operandSegmentSizes", mlirDenseI32ArrayGet(context, 3, (int32_t[]){1, 0, 0})}},
      .region = mlirRegionCreate()};
  mlirRegionAppendOwnedBlock(spec.region, inside.block);
  return mlirOperationGetResult(dist_build(at, &spec), 0);
}
