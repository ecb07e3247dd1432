// Verifies an allgather in place, together with the exchanges that write its own tiles. Several in
// a row may each fill a range of one tensor.
#include "dialect/ir/verify.h"

static bool is_in_place(MlirOperation op) {
  return dist_op_transfer_kind(op) == DIST_TRANSFER_ALLGATHER &&
         !DIST_IS_NULL(dist_op_attr(op, DIST_ATTR_IN_PLACE));
}

bool dist_value_is_gathered_in_place(MlirValue value) {
  MlirOpOperand use = mlirValueGetFirstUse(value);
  return !mlirOpOperandIsNull(use) && mlirOpOperandIsNull(mlirOpOperandGetNextUse(use)) &&
         is_in_place(mlirOpOperandGetOwner(use));
}

// One tensor of an allgather in place.
typedef struct Gathered {
  MlirOperation op;
  intptr_t index;
} Gathered;

static Gathered maker_of(Gathered tensor) {
  MlirValue operand = mlirOperationGetOperand(tensor.op, tensor.index);
  MlirOperation maker = dist_value_owner(operand);
  // Dominance is checked only later.
  bool is_earlier =
      !DIST_IS_NULL(maker) &&
      mlirBlockEqual(mlirOperationGetBlock(maker), mlirOperationGetBlock(tensor.op)) &&
      mlirOperationIsBeforeInBlock(maker, tensor.op);
  return is_earlier ? (Gathered){maker, mlirOpResultGetResultNumber(operand)} : (Gathered){0};
}

// The range of one dim that an allgather fills, and this rank's tile of it.
typedef struct Filled {
  int dim;
  DistRange all, own;
} Filled;

static const char *find_bounded(const DistTransferCheck *check, Gathered tensor,
                                const DistTransfer *transfer, int64_t own, Filled *filled,
                                const DistShape *shape) {
  size_t count = 0, members = transfer->group.count;
  const int64_t *bounds = dist_ints_attr_values(
      mlirArrayAttrGetElement(dist_op_attr(tensor.op, DIST_ATTR_BOUNDS), tensor.index), &count);
  bool ascend =
      count == members + 1 && bounds[0] >= 0 && bounds[members] <= shape->dims[filled->dim];
  for (size_t at = 0; ascend && at < members; at++)
    ascend = bounds[at] <= bounds[at + 1];
  if (!ascend)
    return dist_text(check->pool,
                     "the bounds must be %zu offsets that go up from 0 to the size of dim %d of %s",
                     members + 1, filled->dim, dist_shape_text(check->pool, shape));
  filled->all = (DistRange){bounds[0], bounds[members]};
  filled->own = (DistRange){bounds[own], bounds[own + 1]};
  return NULL;
}

// Ops are verified in order, so an earlier allgather is valid.
static const char *find_filled(const DistTransferCheck *check, Gathered tensor,
                               const DistTransfer *transfer, const DistShape *shape,
                               Filled *out_filled) {
  int64_t members = (int64_t)transfer->group.count, own = 0;
  while (check->rank >= 0 && own + 1 < members && transfer->group.items[own] != check->rank)
    own++;
  int dim = 0;
  while (dim < shape->dim_count && transfer->concat[tensor.index][dim] != members)
    dim++;
  if (dim == shape->dim_count || dist_shape_is_dynamic(shape) || transfer->padded)
    return "in place, an allgather cuts one dim of a tensor with no `?`, and is not `padded`";
  int64_t size = shape->dims[dim];
  *out_filled = (Filled){dim, {0, size}, {size / members * own, size / members * (own + 1)}};
  if (transfer->bounds)
    return find_bounded(check, tensor, transfer, own, out_filled, shape);
  return size % members == 0 ? NULL
                             : dist_text(check->pool,
                                         "dim %d of %s does not divide into %" PRId64
                                         " equal pieces; give " DIST_ATTR_BOUNDS,
                                         dim, dist_shape_text(check->pool, shape), members);
}

// The latest op that was read, since a bucket's tensors mostly have the same makers.
typedef struct Reader {
  const DistTransferCheck *check;
  MlirOperation gather, exchange;
  DistTransfer transfer;
  const DistWritten *written;
} Reader;

static const char *read_filled(Reader *reader, Gathered tensor, const DistShape *shape,
                               Filled *out_filled) {
  if (!mlirOperationEqual(tensor.op, reader->gather) &&
      !dist_transfer_read(reader->check->pool, tensor.op, &reader->transfer))
    return "out of memory";
  reader->gather = tensor.op;
  return find_filled(reader->check, tensor, &reader->transfer, shape, out_filled);
}

// Goes back from the last allgather of a tensor to its exchange.
static const char *verify_row(Reader *reader, Gathered last) {
  const DistTransferCheck *check = reader->check;
  const DistShape *shape = &check->results[last.index].shape;
  Filled later = {.dim = -1}, filled = {0};
  DistWritten tiles = {0};
  bool are_adjacent = true;
  Gathered tensor = last;
  for (; is_in_place(tensor.op); tensor = maker_of(tensor), later = filled) {
    const char *problem = read_filled(reader, tensor, shape, &filled);
    if (problem)
      return problem;
    are_adjacent &= later.dim < 0 ? filled.all.end == shape->dims[filled.dim]
                                  : filled.dim == later.dim && filled.all.end == later.all.begin;
    DistBox tile = dist_shape_box(shape);
    tile.offset[filled.dim] = filled.own.begin;
    tile.size[filled.dim] = filled.own.end - filled.own.begin;
    dist_written_add_box(&tiles, &tile, shape);
  }
  if (!are_adjacent || later.all.begin != 0)
    return dist_text(
        check->pool,
        "the bounds must go up from 0 to the size of dim %d of %s, in one allgather or "
        "over several in a row",
        later.dim, dist_shape_text(check->pool, shape));
  if (!reader->written || !mlirOperationEqual(tensor.op, reader->exchange)) {
    DistTransferCheck exchange;
    const char *problem = dist_verify_and_read(check->pool, tensor.op, &exchange);
    reader->exchange = tensor.op;
    reader->written = problem ? NULL : dist_sum_writes(&exchange);
    if (!reader->written)
      return problem ? problem : "out of memory";
  }
  return check->rank < 0 || reader->written[tensor.index].fingerprint == tiles.fingerprint
             ? NULL
             : dist_text(
                   check->pool,
                   "the routes that make operand %zu must write this rank's tile of it, once, "
                   "and nothing else",
                   (size_t)last.index);
}

const char *dist_verify_in_place(const DistTransferCheck *check, MlirOperation op) {
  Reader reader = {check, op, .transfer = check->transfer};
  const char *problem = NULL;
  for (intptr_t index = 0; !problem && index < (intptr_t)check->operand_count; index++) {
    Gathered tensor = {op, index};
    MlirOperation maker = maker_of(tensor).op;
    if (DIST_IS_NULL(maker) ||
        (dist_op_transfer_kind(maker) != DIST_TRANSFER_EXCHANGE && !is_in_place(maker)) ||
        !dist_value_is_gathered_in_place(mlirOperationGetOperand(op, index)))
      return dist_text(check->pool,
                       "operand %zu is gathered in place, so it must be a result of a "
                       "dist.exchange that nothing else uses, or of such an allgather",
                       (size_t)index);
    if (!check->results[index].is_local)
      continue;
    Filled filled;
    problem = dist_value_is_gathered_in_place(mlirOperationGetResult(op, index))
                  ? read_filled(&reader, tensor, &check->results[index].shape, &filled)
                  : verify_row(&reader, tensor);
  }
  return problem;
}
