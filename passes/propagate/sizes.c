// Exporters read sizes from whichever tensor is at hand. Here every `?` of every result gets a
// scalar that does not depend on the tensor, in one sweep, and those that no tensor.dim wanted are
// erased.
#include "passes/propagate/sizes.h"

#include "passes/propagate/build.h"
#include "passes/propagate/check.h"

typedef struct Resolver {
  DistPool *pool;
  DistMap *sizes; // tensor and dim -> index
  MlirOperation op;
} Resolver;

typedef struct Key {
  const void *tensor;
  int64_t dim;
} Key;

MlirValue dist_found_size(const DistMap *sizes, MlirValue tensor, int64_t dim) {
  return (MlirValue){dist_map_get(sizes, &(Key){tensor.ptr, dim}, sizeof(Key))};
}

static MlirValue known_size(const Resolver *resolver, MlirValue tensor, int64_t dim) {
  int64_t size = mlirShapedTypeGetDimSize(mlirValueGetType(tensor), dim);
  if (size != DIST_DYNAMIC)
    return dist_build_index(dist_cursor_before(resolver->op), size);
  return dist_found_size(resolver->sizes, tensor, dim);
}

static MlirValue operand_size(const Resolver *resolver, intptr_t operand, int dim) {
  MlirValue tensor = mlirOperationGetOperand(resolver->op, operand);
  MlirValue size = known_size(resolver, tensor, dim);
  return DIST_IS_NULL(size) ? dist_build_dim(dist_cursor_before(resolver->op), tensor, dim) : size;
}

int dist_count_dynamic(MlirOperation op, const char *list, size_t end) {
  size_t count = 0;
  const int64_t *values = dist_ints_attr_values(dist_op_attr(op, list), &count);
  int dynamic = 0;
  for (size_t i = 0; i < count && i < end; i++)
    dynamic += values[i] == DIST_DYNAMIC;
  return dynamic;
}

// An entry of a list whose unknown entries are the operands from `first` on.
static MlirValue list_entry(MlirOperation op, const char *list, int first, int index) {
  size_t count = 0;
  int64_t value = dist_ints_attr_values(dist_op_attr(op, list), &count)[index];
  return value == DIST_DYNAMIC
             ? mlirOperationGetOperand(op, first + dist_count_dynamic(op, list, index))
             : dist_build_index(dist_cursor_before(op), value);
}

static MlirValue collapsed_size(const Resolver *resolver, int dim) {
  MlirAttribute group = mlirArrayAttrGetElement(dist_op_attr(resolver->op, "reassociation"), dim);
  int first = (int)dist_attr_int_or(mlirArrayAttrGetElement(group, 0), 0);
  MlirValue size = operand_size(resolver, 0, first);
  for (int i = 1; i < mlirArrayAttrGetNumElements(group); i++)
    size = dist_build_binary(dist_cursor_before(resolver->op), "arith.muli", size,
                             operand_size(resolver, 0, first + i));
  return size;
}

static MlirValue concatenated_size(const Resolver *resolver, int dim) {
  MlirValue size = operand_size(resolver, 0, dim);
  bool is_joined = dist_attr_int_or(dist_op_attr(resolver->op, "dim"), 0) == dim;
  for (intptr_t i = 1; is_joined && i < mlirOperationGetNumOperands(resolver->op); i++)
    size = dist_build_binary(dist_cursor_before(resolver->op), "arith.addi", size,
                             operand_size(resolver, i, dim));
  return size;
}

static MlirValue padded_size(const Resolver *resolver, int dim) {
  MlirOperation op = resolver->op;
  DistCursor at = dist_cursor_before(op);
  MlirValue low = list_entry(op, "static_low", 1, dim);
  MlirValue high =
      list_entry(op, "static_high", 1 + dist_count_dynamic(op, "static_low", SIZE_MAX), dim);
  return dist_build_binary(at, "arith.addi", operand_size(resolver, 0, dim),
                           dist_build_binary(at, "arith.addi", low, high));
}

// What a rank receives with no ruler is not cut, and has the size that the rank sees.
static MlirValue moved_size(const Resolver *resolver, intptr_t result, int dim, int nth) {
  MlirOperation op = resolver->op;
  intptr_t operands = mlirOperationGetNumOperands(op);
  if (!DIST_IS_NULL(dist_op_attr(op, DIST_ATTR_DYNAMIC_CUTS)))
    return operand_size(resolver, operands - 1, nth);
  if (!dist_op_is_transfer(op) && dist_op_kind(op) != DIST_OP_BUCKET)
    return operands > 0 ? operand_size(resolver, 0, dim) : (MlirValue){0};
  bool is_paired = operands == mlirOperationGetNumResults(op) &&
                   (!dist_op_is_transfer(op) ||
                    dist_value_cuts_dynamic(mlirOperationGetResult(op, result), dim));
  return is_paired ? operand_size(resolver, result, dim) : (MlirValue){0};
}

// `nth` counts the result's `?` dims before this one. Null for an op with no rule.
static MlirValue result_size(const Resolver *resolver, intptr_t result, int dim, int nth) {
  MlirOperation op = resolver->op;
  intptr_t operands = mlirOperationGetNumOperands(op);
  if (dist_op_is(op, "tensor.empty") || dist_op_is(op, "tensor.generate"))
    return mlirOperationGetOperand(op, nth);
  if (dist_op_is(op, "tensor.splat"))
    return mlirOperationGetOperand(op, 1 + nth);
  if (dist_op_is(op, "tensor.extract_slice"))
    return mlirOperationGetOperand(op,
                                   1 + dist_count_dynamic(op, "static_offsets", SIZE_MAX) + nth);
  if (dist_op_is(op, "tensor.expand_shape"))
    return list_entry(op, "static_output_shape", 1, dim);
  if (dist_op_is(op, "tensor.reshape"))
    return dist_build_shape_entry(dist_cursor_before(op), mlirOperationGetOperand(op, 1), dim);
  if (dist_op_is(op, "tensor.collapse_shape"))
    return collapsed_size(resolver, dim);
  if (dist_op_is(op, "tensor.concat"))
    return concatenated_size(resolver, dim);
  if (dist_op_is(op, "tensor.pad"))
    return padded_size(resolver, dim);
  if (dist_op_is(op, "tensor.insert_slice") || dist_op_is(op, "tensor.insert") ||
      dist_op_is(op, "tensor.scatter") || dist_op_is(op, "dist.scatter") ||
      dist_op_is(op, "arith.select"))
    return operand_size(resolver, 1, dim);
  if (dist_op_in_dialect(op, "linalg") && !dist_op_is(op, "linalg.pack") &&
      !dist_op_is(op, "linalg.unpack"))
    return operand_size(resolver, operands - mlirOperationGetNumResults(op) + result, dim);
  if (dist_op_in_dialect(op, "dist"))
    return moved_size(resolver, result, dim, nth);
  if (dist_op_in_dialect(op, "arith") || dist_op_in_dialect(op, "math") ||
      dist_op_is(op, "tensor.cast") || dist_op_is(op, "tensor.bitcast"))
    return operand_size(resolver, 0, dim);
  return (MlirValue){0};
}

// `result` is the tensor's number, or -1 for an argument.
static bool record_sizes(Resolver *resolver, MlirValue tensor, intptr_t result) {
  int64_t shape[DIST_MAX_DIMS];
  bool has_shape = dist_value_is_tensor(tensor) &&
                   mlirShapedTypeGetRank(mlirValueGetType(tensor)) <= DIST_MAX_DIMS;
  for (int dim = 0, nth = 0, count = has_shape ? dist_shape_of(tensor, shape) : 0; dim < count;
       dim++) {
    if (shape[dim] != DIST_DYNAMIC)
      continue;
    MlirValue size = result < 0 ? dist_build_dim(dist_cursor_before(resolver->op), tensor, dim)
                                : result_size(resolver, result, dim, nth++);
    if (!dist_map_put(resolver->pool, resolver->sizes, &(Key){tensor.ptr, dim}, sizeof(Key),
                      (void *)size.ptr))
      return false;
  }
  return true;
}

static void replace_dim(const Resolver *resolver) {
  MlirValue tensor = mlirOperationGetOperand(resolver->op, 0);
  int64_t dim = dist_value_int_or(mlirOperationGetOperand(resolver->op, 1), 0);
  if (dim >= mlirShapedTypeGetRank(mlirValueGetType(tensor)))
    return;
  MlirValue size = known_size(resolver, tensor, dim);
  if (!DIST_IS_NULL(size))
    dist_op_replace(resolver->op, &size);
}

// In a region, the tensor would otherwise be one that the op needs whole.
static bool replace_nested_dim(MlirOperation op, void *state) {
  Resolver nested = *(Resolver *)state;
  nested.op = op;
  if (dist_op_is_plain_dim(op) && dist_value_is_tensor(mlirOperationGetOperand(op, 0)))
    replace_dim(&nested);
  return true;
}

bool dist_find_sizes(DistPool *pool, MlirOperation function, DistMap *out_sizes) {
  MlirBlock body = dist_op_body(function);
  MlirOperation first = mlirBlockGetFirstOperation(body);
  Resolver resolver = {pool, out_sizes, first};
  for (intptr_t i = 0; i < mlirBlockGetNumArguments(body); i++)
    if (!record_sizes(&resolver, mlirBlockGetArgument(body, i), -1))
      return false;
  for (MlirOperation next = first; !DIST_IS_NULL(next);) {
    MlirOperation op = resolver.op = next;
    next = mlirOperationGetNextInBlock(op);
    if (dist_op_is_plain_dim(op)) {
      replace_dim(&resolver);
      continue;
    }
    dist_walk(op, replace_nested_dim, &resolver);
    for (intptr_t i = 0; i < mlirOperationGetNumResults(op); i++)
      if (!record_sizes(&resolver, mlirOperationGetResult(op, i), i))
        return false;
  }
  return true;
}

bool dist_resolve_dims(DistPool *pool, MlirOperation function) {
  DistMap sizes = {0};
  bool found = dist_find_sizes(pool, function, &sizes);
  dist_erase_dead_ops(dist_op_body(function));
  return found;
}

MlirValue dist_size_uncast(MlirValue value) {
  while (dist_op_is(dist_value_owner(value), "arith.index_cast")) {
    MlirValue source = mlirOperationGetOperand(dist_value_owner(value), 0);
    MlirType type = mlirValueGetType(mlirTypeIsAIndex(mlirValueGetType(value)) ? source : value);
    if (!mlirTypeIsAInteger(type) || mlirIntegerTypeGetWidth(type) != 64)
      break;
    value = source;
  }
  return value;
}
