#include "passes/propagate/build.h"

int dist_shape_of(MlirValue tensor, int64_t *out_shape) {
  MlirType type = mlirValueGetType(tensor);
  int dim_count = (int)mlirShapedTypeGetRank(type);
  for (int dim = 0; dim < dim_count; dim++)
    out_shape[dim] = mlirShapedTypeGetDimSize(type, dim);
  return dim_count;
}

int dist_lone_dim(MlirValue tensor, int begin, int end) {
  int lone = -1, count = 0;
  for (int dim = begin; dim < end; dim++) {
    if (mlirShapedTypeGetDimSize(mlirValueGetType(tensor), dim) != 1) {
      lone = dim;
      count++;
    }
  }
  return count == 1 ? lone : -1;
}

MlirType dist_element_of(MlirValue tensor) {
  return mlirShapedTypeGetElementType(mlirValueGetType(tensor));
}

MlirType dist_tensor_like(MlirValue tensor, int dim_count, const int64_t *shape) {
  return mlirRankedTensorTypeGet(dim_count, shape, dist_element_of(tensor),
                                 mlirRankedTensorTypeGetEncoding(mlirValueGetType(tensor)));
}

bool dist_type_is_bool(MlirType type) {
  return mlirTypeIsAInteger(type) && mlirIntegerTypeGetWidth(type) == 1;
}

MlirBlock dist_value_block(MlirValue value) {
  return mlirValueIsAOpResult(value) ? mlirOperationGetBlock(mlirOpResultGetOwner(value))
                                     : mlirBlockArgumentGetOwner(value);
}

bool dist_value_has_one_use(MlirValue value) {
  MlirOpOperand use = mlirValueGetFirstUse(value);
  return !mlirOpOperandIsNull(use) && mlirOpOperandIsNull(mlirOpOperandGetNextUse(use));
}

MlirAttribute dist_value_constant(MlirValue value) {
  MlirOperation owner = dist_value_owner(value);
  return dist_op_is(owner, "arith.constant") ? dist_op_attr(owner, "value") : (MlirAttribute){0};
}

bool dist_value_is_zero(MlirValue value) {
  MlirAttribute constant = dist_value_constant(value);
  if (!DIST_IS_NULL(constant) && mlirAttributeIsAFloat(constant))
    return mlirFloatAttrGetValueDouble(constant) == 0;
  return dist_attr_int_or(constant, 1) == 0;
}

int64_t dist_value_int_or(MlirValue value, int64_t fallback) {
  return dist_attr_int_or(dist_value_constant(value), fallback);
}

MlirAffineMap dist_map_at(MlirAttribute maps, intptr_t index) {
  return mlirAffineMapAttrGetValue(mlirArrayAttrGetElement(maps, index));
}

static MlirContext context_at(DistCursor at) {
  return mlirLocationGetContext(at.location);
}

static MlirValue build_with(DistCursor at, const char *name, MlirType type,
                            const MlirValue *operands, size_t count, DistNamedAttr attr) {
  DistOpSpec spec = {name, operands, count, &type, 1, .attrs = {attr}};
  return mlirOperationGetResult(dist_build(at, &spec), 0);
}

MlirValue dist_build_value(DistCursor at, const char *name, MlirType type,
                           const MlirValue *operands, size_t count) {
  return build_with(at, name, type, operands, count, (DistNamedAttr){0});
}

MlirOperation dist_build_clone(DistCursor at, MlirOperation op) {
  MlirOperation clone = mlirOperationClone(op);
  mlirBlockInsertOwnedOperationBefore(at.block, at.before, clone);
  return clone;
}

MlirValue dist_build_constant(DistCursor at, MlirAttribute value) {
  return build_with(at, "arith.constant", mlirAttributeGetType(value), NULL, 0,
                    (DistNamedAttr){"value", value});
}

MlirValue dist_build_index(DistCursor at, int64_t value) {
  return dist_build_constant(at, mlirIntegerAttrGet(mlirIndexTypeGet(context_at(at)), value));
}

MlirAttribute dist_number_attr(MlirType type, int64_t value) {
  if (mlirTypeIsAFloat(type))
    return mlirFloatAttrDoubleGet(mlirTypeGetContext(type), type, (double)value);
  return mlirIntegerAttrGet(type, value);
}

MlirValue dist_build_zero(DistCursor at, MlirType type) {
  if (mlirTypeIsAComplex(type)) {
    static const char zeros[DIST_MAX_ELEMENT_BYTES];
    size_t bytes = 2 * mlirFloatTypeGetWidth(mlirComplexTypeGetElementType(type)) / 8;
    MlirType scalar = mlirRankedTensorTypeGet(0, NULL, type, (MlirAttribute){0});
    MlirValue zero =
        dist_build_constant(at, mlirDenseElementsAttrRawBufferGet(scalar, bytes, zeros));
    return dist_build_value(at, "tensor.extract", type, &zero, 1);
  }
  // An arith.constant must be signless.
  if (mlirTypeIsAInteger(type) && !mlirIntegerTypeIsSignless(type)) {
    MlirType signless = mlirIntegerTypeGet(context_at(at), mlirIntegerTypeGetWidth(type));
    MlirValue zero = dist_build_constant(at, dist_number_attr(signless, 0));
    return dist_build_value(at, "builtin.unrealized_conversion_cast", type, &zero, 1);
  }
  return dist_build_constant(at, dist_number_attr(type, 0));
}

MlirValue dist_build_binary(DistCursor at, const char *name, MlirValue left, MlirValue right) {
  return dist_build_value(at, name, mlirValueGetType(left), (MlirValue[]){left, right}, 2);
}

MlirValue dist_build_select(DistCursor at, MlirValue condition, MlirValue yes, MlirValue no) {
  return dist_build_value(at, "arith.select", mlirValueGetType(yes),
                          (MlirValue[]){condition, yes, no}, 3);
}

MlirValue dist_build_is_below(DistCursor at, MlirValue value, MlirValue bound) {
  enum { UNSIGNED_LESS_THAN = 6 };
  DistNamedAttr predicate = {"predicate", dist_int_attr(context_at(at), UNSIGNED_LESS_THAN)};
  return build_with(at, "arith.cmpi", mlirIntegerTypeGet(context_at(at), 1),
                    (MlirValue[]){value, bound}, 2, predicate);
}

MlirValue dist_build_fraction(DistCursor at, MlirValue size, int64_t numerator,
                              int64_t denominator) {
  MlirValue part = dist_build_binary(at, "arith.divsi", size, dist_build_index(at, denominator));
  return dist_build_binary(at, "arith.muli", part, dist_build_index(at, numerator));
}

MlirValue dist_build_index_cast(DistCursor at, MlirValue value, MlirType type) {
  if (mlirTypeEqual(mlirValueGetType(value), type))
    return value;
  return dist_build_value(at, "arith.index_cast", type, &value, 1);
}

MlirValue dist_build_loop_index(DistCursor at, int loop) {
  return build_with(at, "linalg.index", mlirIndexTypeGet(context_at(at)), NULL, 0,
                    (DistNamedAttr){"dim", dist_int_attr(context_at(at), loop)});
}

void dist_build_lookup_check(DistCursor at, MlirValue one, MlirValue other) {
  dist_build_check_equal(
      at, one, other, "this look-up mixes samples, as its table and its result differ in length");
}

void dist_build_check_equal(DistCursor at, MlirValue one, MlirValue other, const char *message) {
  enum { EQUAL = 0 };
  MlirContext context = context_at(at);
  MlirType boolean = mlirIntegerTypeGet(context, 1);
  const MlirValue sizes[] = {one, other};
  DistNamedAttr predicate = {"predicate", dist_int_attr(context, EQUAL)};
  DistOpSpec compare = {"arith.cmpi", sizes, 2, &boolean, 1, .attrs = {predicate}};
  MlirValue agree = mlirOperationGetResult(dist_build(at, &compare), 0);
  DistNamedAttr text = {"msg", dist_string_attr(context, message)};
  dist_build(at, &(DistOpSpec){"cf.assert", &agree, 1, .attrs = {text}});
}

MlirValue dist_build_dim(DistCursor at, MlirValue tensor, int dim) {
  MlirValue operands[] = {tensor, dist_build_index(at, dim)};
  return dist_build_value(at, "tensor.dim", mlirIndexTypeGet(context_at(at)), operands, 2);
}

MlirValue dist_build_empty(DistCursor at, MlirType type, const MlirValue *sizes) {
  MlirValue operands[DIST_MAX_DIMS] = {0};
  size_t count = 0;
  for (int dim = 0; dim < mlirShapedTypeGetRank(type); dim++)
    if (mlirShapedTypeIsDynamicDim(type, dim))
      operands[count++] = sizes[dim];
  return dist_build_value(at, "tensor.empty", type, operands, count);
}

MlirValue dist_build_shape(DistCursor at, MlirType type, const MlirValue *sizes) {
  MlirType element = mlirIntegerTypeGet(context_at(at), 64);
  MlirValue entries[DIST_MAX_DIMS] = {0};
  int64_t dim_count = mlirShapedTypeGetRank(type);
  for (int dim = 0; dim < dim_count; dim++) {
    int64_t size = mlirShapedTypeGetDimSize(type, dim);
    entries[dim] = size == DIST_DYNAMIC
                       ? dist_build_index_cast(at, sizes[dim], element)
                       : dist_build_constant(at, mlirIntegerAttrGet(element, size));
  }
  MlirType list = mlirRankedTensorTypeGet(1, &dim_count, element, (MlirAttribute){0});
  return dist_build_value(at, "tensor.from_elements", list, entries, dim_count);
}

MlirValue dist_build_shape_entry(DistCursor at, MlirValue shape, int dim) {
  MlirOperation owner = dist_value_owner(shape);
  MlirValue entry = dist_op_is(owner, "tensor.from_elements")
                        ? mlirOperationGetOperand(owner, dim)
                        : dist_build_value(at, "tensor.extract", dist_element_of(shape),
                                           (MlirValue[]){shape, dist_build_index(at, dim)}, 2);
  return dist_build_index_cast(at, entry, mlirIndexTypeGet(context_at(at)));
}

MlirOperation dist_build_structured(DistPool *pool, DistCursor at, const DistStructuredSpec *spec) {
  MlirType *types = DIST_NEW(pool, MlirType, spec->result_count);
  MlirRegion body = spec->body;
  if (DIST_IS_NULL(body)) {
    body = mlirRegionCreate();
    mlirRegionTakeBody(body, mlirOperationGetRegion(spec->body_of, 0));
  }
  if (!types) {
    mlirRegionDestroy(body);
    return (MlirOperation){0};
  }
  size_t inputs = spec->operand_count - spec->result_count;
  for (size_t i = 0; i < spec->result_count; i++)
    types[i] = mlirValueGetType(spec->operands[inputs + i]);
  const int32_t segments[] = {(int32_t)inputs, (int32_t)spec->result_count};
  return dist_build(
      at, &(DistOpSpec){
              .name = DIST_IS_NULL(spec->maps) ? "linalg.fill" : "linalg.generic",
              .operands = spec->operands,
              .operand_count = spec->operand_count,
              .result_types = types,
              .result_count = spec->result_count,
              .attrs = {{"indexing_maps", spec->maps},
                        {"iterator_types", spec->iterators},
                        {"operandSegmentSizes", mlirDenseI32ArrayGet(context_at(at), 2, segments)}},
              .region = body});
}

void dist_erase_dead_ops(MlirBlock block) {
  DIST_FOR_EACH_OP_REVERSED(op, block) {
    if (mlirOperationGetNumResults(op) > 0 && dist_op_is_unused(op) &&
        dist_op_kind(op) == DIST_OP_FOREIGN && dist_op_is_pure(op))
      mlirOperationDestroy(op);
  }
}

DistValueRange dist_build_chunk(DistCursor at, MlirValue whole, const DistWays *ways,
                                int64_t number) {
  MlirValue zero = dist_build_index(at, 0);
  DistValueRange range = {zero, whole};
  int64_t inner = dist_ways_pieces(ways);
  for (int i = 0; i < ways->count; i++) {
    inner /= ways->items[i];
    int64_t position = number / inner % ways->items[i];
    MlirValue step =
        dist_build_binary(at, "arith.addi", range.size, dist_build_index(at, ways->items[i] - 1));
    step = dist_build_binary(at, "arith.divsi", step, dist_build_index(at, ways->items[i]));
    if (position > 0) {
      MlirValue start = dist_build_binary(at, "arith.muli", step, dist_build_index(at, position));
      MlirValue left = dist_build_binary(at, "arith.subi", range.size, start);
      step = dist_build_binary(at, "arith.maxsi", dist_build_binary(at, "arith.minsi", step, left),
                               zero);
      start = dist_build_binary(at, "arith.minsi", range.size, start);
      range.begin = dist_build_binary(at, "arith.addi", range.begin, start);
    }
    range.size = step;
  }
  return range;
}

uint32_t dist_op_kept_dims(MlirOperation op) {
  MlirAttribute attr = dist_op_attr(op, DIST_ATTR_KEEPS);
  size_t count = 0;
  const int64_t *dims = DIST_IS_NULL(attr) ? NULL : dist_ints_attr_values(attr, &count);
  uint32_t kept = 0;
  for (size_t i = 0; i < count; i++)
    kept |= 1U << dims[i];
  return kept;
}

void dist_op_keep_dims(MlirOperation op, uint32_t dims) {
  int64_t list[DIST_MAX_DIMS];
  size_t count = 0;
  for (; dims; dims &= dims - 1)
    list[count++] = __builtin_ctz(dims);
  dist_op_set_attr(op, DIST_ATTR_KEEPS,
                   count ? dist_ints_attr(mlirOperationGetContext(op), list, count)
                         : (MlirAttribute){0});
}
