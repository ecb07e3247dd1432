// Slices, concat and pad on wide forms. They leave each parted dim as it is, so only their lists
// with an entry for each dim change.
#include "passes/propagate/build.h"
#include "passes/propagate/describe/rules.h"
#include "passes/propagate/equal_sizes.h"
#include "passes/propagate/unmerge/wide.h"

bool dist_op_moves_blocks(MlirOperation op) {
  return dist_op_is(op, "tensor.extract_slice") || dist_op_is(op, "tensor.insert_slice") ||
         dist_op_is(op, "tensor.concat") || dist_op_is(op, "tensor.pad");
}

static const int64_t *list_of(MlirOperation op, const char *name) {
  size_t count = 0;
  return dist_ints_attr_values(dist_op_attr(op, name), &count);
}

// Which operand of an extract_slice is its `?` size on a dim.
static intptr_t size_position(MlirOperation op, int dim) {
  intptr_t position = 1;
  for (int at = 0; at < mlirDenseArrayGetNumElements(dist_op_attr(op, "static_sizes")); at++)
    position += (list_of(op, "static_offsets")[at] == DIST_DYNAMIC) +
                (at < dim && list_of(op, "static_sizes")[at] == DIST_DYNAMIC);
  return position;
}

bool dist_link_spanned_dims(DistPool *pool, DistDescription *description) {
  MlirOperation op = description->op;
  if (!dist_op_is(op, "tensor.extract_slice"))
    return true;
  DistPort *whole = &description->ports.items[0], *part = whole + 1;
  for (int dim = 0; whole->dim_count == part->dim_count && dim < whole->dim_count; dim++)
    if (whole->factors[dim] == DIST_NO_FACTOR && list_of(op, "static_sizes")[dim] == DIST_DYNAMIC &&
        list_of(op, "static_offsets")[dim] == 0 && list_of(op, "static_strides")[dim] == 1 &&
        dist_size_is_dim(mlirOperationGetOperand(op, size_position(op, dim)), whole->value, dim) &&
        !dist_add_shared_dim(pool, description, dim))
      return false;
  return true;
}

enum { PART_SIZE = -1 };

// Gives each part the entry `value`, or its own size.
static void widen_list(MlirOperation op, const char *name, const DistPartings *partings,
                       int64_t value) {
  size_t dim_count = 0, count = 0;
  const int64_t *old = dist_ints_attr_values(dist_op_attr(op, name), &dim_count);
  int64_t entries[DIST_MAX_DIMS];
  for (size_t dim = 0; dim < dim_count; dim++) {
    const DistParting *parting = partings->of[dim];
    if (!parting)
      entries[count++] = old[dim];
    for (int i = 0; parting && i < parting->merge.count; i++)
      entries[count++] = value == PART_SIZE ? parting->merge.sizes[i] : value;
  }
  dist_op_set_attr(op, name, dist_ints_attr(mlirOperationGetContext(op), entries, count));
}

// The body does not read its position along a parted dim.
static void widen_pad(MlirOperation op, const DistPartings *partings) {
  MlirBlock body = dist_op_body(op);
  MlirType index = mlirIndexTypeGet(mlirOperationGetContext(op));
  for (intptr_t dim = mlirBlockGetNumArguments(body); dim-- > 0;)
    for (int i = 1; i < dist_parted_count(partings->of[dim]); i++)
      mlirBlockInsertArgument(body, dim, index, mlirOperationGetLocation(op));
  widen_list(op, "static_low", partings, 0);
  widen_list(op, "static_high", partings, 0);
}

// Gives an extract_slice the sizes of a dim's `?` parts in place of that dim's. Later operands
// move.
static void set_sizes(MlirOperation op, int dim, const DistParting *parting) {
  MlirValue operands[1 + 4 * DIST_MAX_DIMS];
  intptr_t count = 0;
  for (intptr_t old = 0; old < mlirOperationGetNumOperands(op); old++) {
    if (old != size_position(op, dim))
      operands[count++] = mlirOperationGetOperand(op, old);
    for (int i = 0; old == size_position(op, dim) && i < parting->merge.count; i++)
      if (parting->merge.sizes[i] == DIST_DYNAMIC)
        operands[count++] = parting->sizes[i];
  }
  mlirOperationSetOperands(op, count, operands);
  enum { SIZES = 2, SEGMENTS = 4 };
  int32_t segments[SEGMENTS];
  for (int i = 0; i < SEGMENTS; i++)
    segments[i] = mlirDenseI32ArrayGetElement(dist_op_attr(op, "operandSegmentSizes"), i);
  segments[SIZES] += parting->dynamic_count - 1;
  dist_op_set_attr(op, "operandSegmentSizes",
                   mlirDenseI32ArrayGet(mlirOperationGetContext(op), SEGMENTS, segments));
}

void dist_widen_block_move(MlirOperation op, const DistPartings *whole,
                           const DistPartings *result) {
  if (dist_op_is(op, "tensor.concat")) {
    int joined = dist_parted_dim_count(whole, (int)dist_attr_int_or(dist_op_attr(op, "dim"), 0));
    dist_op_set_attr(op, "dim", dist_int_attr(mlirOperationGetContext(op), joined));
  } else if (dist_op_is(op, "tensor.pad")) {
    widen_pad(op, whole);
  } else {
    for (int dim = DIST_MAX_DIMS; dist_op_is(op, "tensor.extract_slice") && dim-- > 0;)
      if (whole->of[dim] && list_of(op, "static_sizes")[dim] == DIST_DYNAMIC)
        set_sizes(op, dim, whole->of[dim]);
    widen_list(op, "static_offsets", whole, 0);
    widen_list(op, "static_sizes", whole, PART_SIZE);
    widen_list(op, "static_strides", whole, 1);
  }
  MlirValue value = mlirOperationGetResult(op, 0), sizes[DIST_MAX_DIMS] = {0};
  DistWideShape shape;
  dist_wide_shape(value, result, sizes, &shape);
  mlirValueSetType(value, dist_tensor_like(value, shape.dim_count, shape.dims));
}
