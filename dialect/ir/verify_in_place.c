// Verifies an allgather in place, together with the exchanges that write its own tiles.
#include "dialect/ir/verify.h"

bool dist_value_is_gathered_in_place(MlirValue value) {
  MlirOpOperand use = mlirValueGetFirstUse(value);
  return !mlirOpOperandIsNull(use) && mlirOpOperandIsNull(mlirOpOperandGetNextUse(use)) &&
         dist_op_transfer_kind(mlirOpOperandGetOwner(use)) == DIST_TRANSFER_ALLGATHER &&
         !DIST_IS_NULL(dist_op_attr(mlirOpOperandGetOwner(use), DIST_ATTR_IN_PLACE));
}

static const char *verify_bounds(const DistTransferCheck *check, MlirAttribute attr, int dim,
                                 const DistShape *shape) {
  size_t count = 0, members = check->transfer.group.count;
  const int64_t *bounds = dist_ints_attr_values(attr, &count);
  bool ascend = count == members + 1 && bounds[0] == 0 && bounds[members] == shape->dims[dim];
  for (size_t at = 0; ascend && at < members; at++)
    ascend = bounds[at] <= bounds[at + 1];
  return ascend ? NULL
                : dist_text(check->pool,
                            "the bounds must be %zu offsets that go up from 0 to the size of dim "
                            "%d of %s",
                            members + 1, dim, dist_shape_text(check->pool, shape));
}

static const char *find_own_tile(const DistTransferCheck *check, MlirOperation op, size_t index,
                                 DistBox *out_tile) {
  const DistShape *shape = &check->results[index].shape;
  int64_t members = (int64_t)check->transfer.group.count, own = dist_member_index(check);
  int dim = 0;
  while (dim < shape->dim_count && check->transfer.concat[index][dim] != members)
    dim++;
  if (dim == shape->dim_count || dist_shape_is_dynamic(shape) || check->transfer.padded)
    return "in place, an allgather cuts one dim of a tensor with no `?`, and is not `padded`";
  *out_tile = dist_shape_box(shape);
  if (!check->transfer.bounds) {
    dist_range_chunk(members, own, &out_tile->offset[dim], &out_tile->size[dim]);
    return shape->dims[dim] % members == 0
               ? NULL
               : dist_text(check->pool,
                           "dim %d of %s does not divide into %" PRId64
                           " equal pieces; give " DIST_ATTR_BOUNDS,
                           dim, dist_shape_text(check->pool, shape), members);
  }
  const char *problem = verify_bounds(
      check, mlirArrayAttrGetElement(dist_op_attr(op, DIST_ATTR_BOUNDS), (intptr_t)index), dim,
      shape);
  if (problem)
    return problem;
  out_tile->offset[dim] = check->transfer.bounds[index][own];
  out_tile->size[dim] = check->transfer.bounds[index][own + 1] - out_tile->offset[dim];
  return NULL;
}

const char *dist_verify_in_place(const DistTransferCheck *check, MlirOperation op) {
  MlirOperation known = {0};
  DistTransferCheck exchange;
  const DistWritten *written = NULL;
  for (size_t index = 0; index < check->operand_count; index++) {
    MlirValue operand = mlirOperationGetOperand(op, (intptr_t)index);
    MlirOperation maker = dist_value_owner(operand);
    if (DIST_IS_NULL(maker) || dist_op_transfer_kind(maker) != DIST_TRANSFER_EXCHANGE ||
        !dist_value_is_gathered_in_place(operand))
      return dist_text(check->pool,
                       "operand %zu is gathered in place, so it must be a result of a "
                       "dist.exchange that nothing else uses",
                       index);
    if (!check->results[index].is_local)
      continue;
    DistBox tile;
    const char *problem = find_own_tile(check, op, index, &tile);
    if (!problem && !mlirOperationEqual(maker, known)) {
      known = maker;
      problem = dist_verify_and_read(check->pool, maker, &exchange);
      written = problem ? NULL : dist_sum_writes(&exchange);
    }
    if (problem || !written)
      return problem ? problem : "out of memory";
    if (check->rank >= 0 && !dist_writes_just(written[mlirOpResultGetResultNumber(operand)], &tile,
                                              &check->results[index].shape))
      return dist_text(check->pool,
                       "the routes that make operand %zu must write this rank's tile of it, once, "
                       "and nothing else",
                       index);
  }
  return NULL;
}
