// A slice gives its `?` sizes as scalars, so it does not show by itself which dims it
// leaves as they are. This finds out once, for the op's description to read.
#include "passes/propagate/build.h"
#include "passes/propagate/describe/description.h"
#include "passes/propagate/equal_sizes.h"
#include "passes/propagate/sizes.h"

bool dist_type_cut_is_dynamic(MlirType type, MlirAttribute attr) {
  DistShape shape;
  if (!dist_attr_is_layout(attr) || !dist_shape_from_type(type, &shape) ||
      !dist_shape_is_dynamic(&shape))
    return false;
  DistLayout layout = dist_layout_from_attr(attr);
  return dist_layout_cuts_dynamic(&layout, &shape);
}

bool dist_value_cuts_dynamic(MlirValue value, int64_t dim) {
  MlirAttribute attr = dist_value_layout(value);
  if (!dist_attr_is_layout(attr) || !mlirShapedTypeIsDynamicDim(mlirValueGetType(value), dim))
    return false;
  DistLayout layout = dist_layout_from_attr(attr);
  return dist_layout_ways_of(&layout, (int)dim).count > 0;
}

bool dist_function_cuts_dynamic(MlirOperation function) {
  for (DistSide side = DIST_ARGUMENT; side <= DIST_RESULT; side++)
    for (size_t i = 0; i < dist_function_count(function, side); i++)
      if (dist_type_cut_is_dynamic(dist_function_port_type(function, side, i),
                                   dist_function_attr(function, side, i, DIST_ATTR_LAYOUT)))
        return true;
  DIST_FOR_EACH_OP(op, dist_op_body(function)) {
    for (intptr_t i = 0; i < mlirOperationGetNumResults(op); i++) {
      MlirValue result = mlirOperationGetResult(op, i);
      MlirType type = mlirValueGetType(result);
      if (mlirTypeIsARankedTensor(type) && !mlirShapedTypeHasStaticShape(type) &&
          dist_type_cut_is_dynamic(type, dist_value_layout(result)))
        return true;
    }
  }
  return false;
}

bool dist_function_has_dynamic_batch(MlirOperation function) {
  for (size_t i = 0; i < dist_function_count(function, DIST_ARGUMENT); i++) {
    int64_t dim =
        dist_attr_int_or(dist_function_attr(function, DIST_ARGUMENT, i, DIST_ATTR_MICROBATCH), -1);
    if (dim >= 0 &&
        mlirShapedTypeIsDynamicDim(dist_function_port_type(function, DIST_ARGUMENT, i), dim))
      return true;
  }
  return false;
}

static const int64_t *static_values(MlirOperation op, const char *name, size_t *out_count) {
  return dist_ints_attr_values(dist_op_attr(op, name), out_count);
}

static uint32_t kept_by_slice(const DistMap *sizes, MlirOperation op) {
  bool inserts = dist_op_is(op, "tensor.insert_slice");
  size_t count = 0;
  const int64_t *offsets = static_values(op, "static_offsets", &count);
  const int64_t *strides = static_values(op, "static_strides", &count);
  const int64_t *lengths = static_values(op, "static_sizes", &count);
  intptr_t position = 1 + inserts;
  for (size_t dim = 0; dim < count; dim++)
    position += offsets[dim] == DIST_DYNAMIC;
  MlirValue whole = mlirOperationGetOperand(op, inserts);
  uint32_t kept = 0;
  for (size_t dim = 0; dim < count && dim < DIST_MAX_DIMS; dim++) {
    if (lengths[dim] != DIST_DYNAMIC)
      continue;
    MlirValue length = mlirOperationGetOperand(op, position++);
    if (offsets[dim] == 0 && strides[dim] == 1 &&
        dist_sizes_are_equal(length, dist_found_size(sizes, whole, (int64_t)dim)))
      kept |= 1U << dim;
  }
  return kept;
}

static bool mark_own_rows(DistPool *pool, MlirOperation op) {
  const DistDescription *description = dist_describe(pool, op);
  for (int i = 0; description && i < description->input_count; i++) {
    const DistPort *port = &description->ports.items[i];
    uint32_t kept = 0;
    for (int dim = 0; dim < port->dim_count; dim++)
      kept |= (uint32_t)(dist_port_own_loop(description, port, dim) != DIST_NO_FACTOR) << dim;
    if (kept)
      dist_op_keep_dims(port->owner, kept);
  }
  return description != NULL;
}

bool dist_mark_kept_dims(DistPool *pool, MlirOperation function) {
  DistMap sizes = {0};
  if (!dist_find_sizes(pool, function, &sizes))
    return false;
  DIST_FOR_EACH_OP(op, dist_op_body(function)) {
    if (dist_op_is(op, "tensor.extract_slice") || dist_op_is(op, "tensor.insert_slice"))
      dist_op_keep_dims(op, dist_op_kept_dims(op) | kept_by_slice(&sizes, op));
    else if (dist_op_is(op, "linalg.generic") && !mark_own_rows(pool, op))
      return false;
  }
  dist_erase_dead_ops(dist_op_body(function));
  return true;
}

static bool unmark(MlirOperation op, void *unused) {
  (void)unused;
  dist_op_keep_dims(op, 0);
  return true;
}

void dist_unmark_kept_dims(MlirOperation function) {
  dist_walk(function, unmark, NULL);
}
