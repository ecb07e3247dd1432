#include "passes/propagate/rewrite/row_wise.h"

#include "passes/propagate/describe/reshape.h"

#include <mlir-c/Dialect/Linalg.h>
#include <string.h>

static const int64_t *ints_of(MlirOperation op, const char *name) {
  size_t count = 0;
  return dist_ints_attr_values(dist_op_attr(op, name), &count);
}

static int loop_count_of(MlirOperation op) {
  return (int)mlirAffineMapGetNumDims(dist_map_at(mlirLinalgGetIndexingMapsAttribute(op), 0));
}

static bool is_elementwise(MlirOperation op) {
  return dist_op_in_dialect(op, "arith") || dist_op_in_dialect(op, "math");
}

static bool cannot_fail(MlirOperation op, void *root) {
  const char *name = dist_op_name(op);
  if (strstr(name, "div") || strstr(name, "rem") || dist_op_is(op, "math.ipowi"))
    return name[strlen(name) - 1] == 'f';
  return op.ptr == root || is_elementwise(op) || dist_op_in_dialect(op, "linalg");
}

static bool through_structured(MlirOperation op, intptr_t operand, DistRows rows, DistRows *out) {
  intptr_t count = mlirOperationGetNumOperands(op);
  DistLooped from = {0}, last = {0};
  if (count > DIST_MOST_LOOP_OPERANDS || DIST_IS_NULL(dist_op_body(op)) ||
      mlirBlockGetNumArguments(dist_op_body(op)) != count)
    return false;
  for (intptr_t i = 0; i < count; i++) {
    if (!dist_looped_read(op, i, &last) || dist_dim_count(last.tensor) == DIST_MAX_DIMS)
      return false;
    from = i == operand ? last : from;
  }
  return loop_count_of(op) < DIST_MAX_DIMS && dist_rows_follow(&from, rows, &last, out);
}

static int through_slice(MlirOperation op, int dim) {
  bool keeps_dims = dist_dim_count(mlirOperationGetOperand(op, 0)) ==
                    dist_dim_count(mlirOperationGetResult(op, 0));
  const int64_t *sizes = ints_of(op, "static_sizes");
  for (int at = 0; !keeps_dims && at <= dim; at++)
    if (sizes[at] == 1)
      return -1;
  return ints_of(op, "static_offsets")[dim] == 0 && ints_of(op, "static_strides")[dim] == 1 ? dim
                                                                                            : -1;
}

bool dist_rows_through(MlirOperation op, intptr_t operand, DistRows rows, DistRows *out_rows) {
  if (mlirOperationGetNumResults(op) != 1 || !dist_value_is_tensor(mlirOperationGetResult(op, 0)) ||
      dist_dim_count(mlirOperationGetResult(op, 0)) >= DIST_MAX_DIMS ||
      !dist_walk(op, cannot_fail, op.ptr))
    return false;
  if (dist_op_in_dialect(op, "linalg"))
    return through_structured(op, operand, rows, out_rows);
  bool is_slice = dist_op_is(op, "tensor.extract_slice");
  *out_rows = rows;
  if (!is_slice && !dist_op_is_reshape(op))
    return is_elementwise(op);
  for (int i = 0; i < rows.count; i++) {
    out_rows->dims[i] = (is_slice ? through_slice : dist_dim_through_reshape)(op, rows.dims[i]);
    if (out_rows->dims[i] < 0)
      return false;
  }
  return operand == 0 && dist_dim_count(mlirOperationGetOperand(op, 0)) < DIST_MAX_DIMS;
}

// ---- Stacks ----

DistLooped dist_looped_stack(const DistLooped *operand, MlirValue stack, int loop) {
  DistLooped looped = {stack, {loop}};
  memcpy(looped.loops + 1, operand->loops, (DIST_MAX_DIMS - 1) * sizeof *looped.loops);
  return looped;
}

static MlirValue build_empty_stack(DistCursor at, MlirValue like, int64_t count) {
  DistExtents extents = dist_build_extents(at, like);
  dist_extents_insert(&extents, 0, count);
  return dist_build_empty(at, dist_extents_type(&extents, dist_element_of(like)), extents.sizes);
}

MlirValue dist_build_repeated(DistPool *pool, DistCursor at, MlirValue tensor, int64_t count) {
  MlirValue empty = build_empty_stack(at, tensor, count);
  DistLoopNest nest = {
      dist_dim_count(empty), 2, 1, {dist_looped(tensor, 1), dist_looped(empty, 0)}};
  MlirOperation op = dist_build_nest(pool, at, &nest);
  if (DIST_IS_NULL(op))
    return (MlirValue){0};
  dist_build_yield(dist_cursor_in(op), (MlirValue[]){dist_body_argument(op, 0)}, 1);
  return mlirOperationGetResult(op, 0);
}

MlirValue dist_build_body_of(DistCursor at, MlirOperation op, const MlirValue *arguments) {
  MlirOperation copy = mlirOperationClone(op);
  MlirBlock body = dist_op_body(copy);
  MlirOperation yield = mlirBlockGetTerminator(body);
  for (intptr_t i = 0; i < mlirBlockGetNumArguments(body); i++)
    mlirValueReplaceAllUsesOfWith(mlirBlockGetArgument(body, i), arguments[i]);
  MlirValue value = mlirOperationGetOperand(yield, 0);
  mlirOperationDestroy(yield);
  DIST_FOR_EACH_OP(step, body) {
    mlirOperationRemoveFromParent(step);
    mlirBlockInsertOwnedOperationBefore(at.block, at.before, step);
  }
  mlirOperationDestroy(copy);
  return value;
}

// The new loop comes last, so that each linalg.index keeps its meaning.
static MlirValue stack_structured(DistPool *pool, MlirOperation op, const MlirValue *stacks,
                                  int64_t count) {
  DistCursor at = dist_cursor_before(op);
  int loop = loop_count_of(op);
  DistLoopNest nest = {loop + 1, (size_t)mlirOperationGetNumOperands(op), .result_count = 1};
  for (intptr_t i = 0; i < (intptr_t)nest.count; i++) {
    DistLooped *operand = &nest.operands[i];
    MlirValue stack = stacks[i];
    dist_looped_read(op, i, operand);
    if (i + 1 == (intptr_t)nest.count && DIST_IS_NULL(stack))
      stack = dist_value_is_unused(dist_body_argument(op, i))
                  ? build_empty_stack(at, operand->tensor, count)
                  : dist_build_repeated(pool, at, operand->tensor, count);
    if (!DIST_IS_NULL(stack))
      *operand = dist_looped_stack(operand, stack, loop);
  }
  MlirOperation stacked = pool->exhausted ? (MlirOperation){0} : dist_build_nest(pool, at, &nest);
  if (DIST_IS_NULL(stacked))
    return (MlirValue){0};
  MlirValue arguments[DIST_MOST_LOOP_OPERANDS] = {0};
  for (size_t i = 0; i < nest.count; i++)
    arguments[i] = dist_body_argument(stacked, (intptr_t)i);
  MlirValue value = dist_build_body_of(dist_cursor_in(stacked), op, arguments);
  dist_build_yield(dist_cursor_in(stacked), &value, 1);
  return mlirOperationGetResult(stacked, 0);
}

static void prepend(MlirOperation op, const char *name, int64_t first) {
  size_t count = 0;
  int64_t values[DIST_MAX_DIMS + 1] = {first};
  const int64_t *old = dist_ints_attr_values(dist_op_attr(op, name), &count);
  for (size_t i = 0; i < count; i++)
    values[i + 1] = old[i];
  dist_op_set_attr(op, name, dist_ints_attr(mlirOperationGetContext(op), values, count + 1));
}

static void prepend_group(MlirOperation op) {
  MlirContext context = mlirOperationGetContext(op);
  MlirAttribute old = dist_op_attr(op, "reassociation"), groups[DIST_MAX_DIMS], dims[DIST_MAX_DIMS];
  intptr_t count = mlirArrayAttrGetNumElements(old) + 1;
  for (intptr_t group = 0, next = 0; group < count; group++) {
    intptr_t length =
        group ? mlirArrayAttrGetNumElements(mlirArrayAttrGetElement(old, group - 1)) : 1;
    for (intptr_t i = 0; i < length; i++)
      dims[i] = dist_int_attr(context, next++);
    groups[group] = mlirArrayAttrGet(context, length, dims);
  }
  dist_op_set_attr(op, "reassociation", mlirArrayAttrGet(context, count, groups));
}

static MlirValue stack_reshape(MlirOperation op, MlirValue stack, int64_t count) {
  DistCursor at = dist_cursor_before(op);
  DistExtents extents = {0};
  extents.dim_count = dist_shape_of(mlirOperationGetResult(op, 0), extents.dims);
  for (int dim = 0; dim < extents.dim_count; dim++)
    if (extents.dims[dim] == DIST_DYNAMIC)
      extents.sizes[dim] = dist_build_shape_entry(at, mlirOperationGetOperand(op, 1), dim);
  dist_extents_insert(&extents, 0, count);
  MlirType type = dist_extents_type(&extents, dist_element_of(stack));
  MlirValue operands[] = {stack, dist_build_shape(at, type, extents.sizes)};
  return dist_build_value(at, "tensor.reshape", type, operands, 2);
}

MlirValue dist_build_stacked(DistPool *pool, MlirOperation op, const MlirValue *stacks,
                             int64_t count) {
  if (dist_op_in_dialect(op, "linalg"))
    return stack_structured(pool, op, stacks, count);
  if (dist_op_is(op, "tensor.reshape"))
    return stack_reshape(op, stacks[0], count);
  MlirOperation stacked = dist_build_clone(dist_cursor_before(op), op);
  for (intptr_t i = 0; i < mlirOperationGetNumOperands(op); i++) {
    MlirValue operand = DIST_IS_NULL(stacks[i]) ? mlirOperationGetOperand(op, i) : stacks[i];
    if (DIST_IS_NULL(stacks[i]) && dist_value_is_tensor(operand))
      operand = dist_build_repeated(pool, dist_cursor_before(stacked), operand, count);
    if (DIST_IS_NULL(operand))
      return operand;
    mlirOperationSetOperand(stacked, i, operand);
  }
  if (dist_op_is_reshape(op))
    prepend_group(stacked);
  if (dist_op_is(op, "tensor.expand_shape"))
    prepend(stacked, "static_output_shape", count);
  if (dist_op_is(op, "tensor.extract_slice")) {
    prepend(stacked, "static_offsets", 0);
    prepend(stacked, "static_sizes", count);
    prepend(stacked, "static_strides", 1);
  }
  MlirValue result = mlirOperationGetResult(stacked, 0);
  int64_t shape[DIST_MAX_DIMS + 1] = {count};
  int dim_count = dist_shape_of(result, shape + 1);
  mlirValueSetType(result, dist_tensor_like(result, dim_count + 1, shape));
  return result;
}
