// Verifies collectives, sends and receives against this rank's shapes, before or after they are
// dense. Routes go on to verify_routes.c.
#include "dialect/ir/suggest.h"
#include "dialect/ir/verify.h"

static const char *read_piece(const DistTransferCheck *check, MlirOperation op, MlirValue value,
                              DistLocalTensor *out_piece) {
  MlirType type = mlirValueGetType(value);
  MlirAttribute layout = dist_value_layout(value);
  const char *problem = DIST_IS_NULL(layout) ? dist_type_check(check->pool, type)
                                             : dist_verify_layout(check->pool, layout, type);
  if (problem)
    return problem;
  out_piece->is_local = DIST_IS_NULL(layout) && DIST_IS_NULL(dist_op_attr(op, "layouts"));
  if (!DIST_IS_NULL(layout) && check->rank >= 0) {
    out_piece->is_local = true;
    type = dist_local_type(type, layout, check->rank);
    if (DIST_IS_NULL(type))
      return dist_text(check->pool, "rank %" PRId64 " holds no piece of a tensor laid out as %s",
                       check->rank, dist_attr_text(check->pool, layout));
  }
  dist_shape_from_type(type, &out_piece->shape);
  return NULL;
}

static const char *read_pieces(DistTransferCheck *check, MlirOperation op) {
  size_t operands = check->operand_count = mlirOperationGetNumOperands(op);
  size_t results = check->result_count = mlirOperationGetNumResults(op);
  DistLocalTensor *pieces = DIST_NEW(check->pool, DistLocalTensor, operands + results);
  if (!pieces)
    return "out of memory";
  check->operands = pieces;
  check->results = pieces + operands;
  const char *problem = NULL;
  for (size_t i = 0; !problem && i < operands + results; i++) {
    MlirValue value = i < operands ? mlirOperationGetOperand(op, (intptr_t)i)
                                   : mlirOperationGetResult(op, (intptr_t)(i - operands));
    problem = read_piece(check, op, value, &pieces[i]);
  }
  return problem;
}

static const char *verify_in_world(const DistTransferCheck *check, int64_t rank) {
  if (rank >= 0 && rank < check->world)
    return NULL;
  return dist_text(check->pool, "rank %" PRId64 " is outside the world of ranks 0 to %" PRId64,
                   rank, check->world - 1);
}

const char *dist_verify_peer(const DistTransferCheck *check, int64_t peer) {
  if (peer == check->rank && peer >= 0)
    return dist_text(check->pool, "rank %" PRId64 " cannot be its own peer; copy locally instead",
                     peer);
  return verify_in_world(check, peer);
}

static bool group_has(DistRanks group, int64_t rank) {
  for (size_t i = 0; i < group.count; i++)
    if (group.items[i] == rank)
      return true;
  return false;
}

static const char *verify_group(const DistTransferCheck *check) {
  DistRanks group = check->transfer.group;
  if (group.count < 2)
    return dist_text(check->pool, "a group needs at least 2 ranks, but this one has %zu",
                     group.count);
  const char *problem = dist_ranks_check(check->pool, group.items, (int64_t)group.count, "group");
  for (size_t i = 0; !problem && i < group.count; i++)
    problem = verify_in_world(check, group.items[i]);
  if (!problem && check->rank >= 0 && !group_has(group, check->rank))
    return dist_text(check->pool, "the group does not hold this module's rank, %" PRId64,
                     check->rank);
  return problem;
}

static const char *verify_elements(const DistTransferCheck *check) {
  size_t count = check->operand_count + check->result_count;
  if (count == 0)
    return "a collective needs at least one tensor";
  DistElementType element = check->operands[0].shape.element;
  for (size_t i = 1; i < count; i++)
    if (check->operands[i].shape.element != element)
      return dist_text(check->pool,
                       "a collective takes one element type, but this one has %s and %s",
                       dist_element_info(element)->name,
                       dist_element_info(check->operands[i].shape.element)->name);
  DistTransferKind kind = check->transfer.kind;
  if (kind == DIST_TRANSFER_ALLREDUCE || kind == DIST_TRANSFER_REDUCE_SCATTER ||
      kind == DIST_TRANSFER_REDUCE)
    return dist_reduce_check(check->pool, check->transfer.reduce, element);
  return NULL;
}

static const char *verify_same_shape(DistPool *pool, const DistShape *expected,
                                     const DistShape *actual, const char *what) {
  DistBox a = dist_shape_box(expected);
  DistBox b = dist_shape_box(actual);
  if (dist_box_equal(&a, &b))
    return NULL;
  return dist_text(pool, "%s is %s, but should be %s", what, dist_shape_text(pool, actual),
                   dist_shape_text(pool, expected));
}

int64_t dist_member_index(const DistTransferCheck *check) {
  int64_t index = 0;
  while (check->rank >= 0 && check->transfer.group.items[index] != check->rank)
    index++;
  return index;
}

static const char *verify_grid(const DistTransferCheck *check, MlirAttribute attr,
                               const DistShape *whole) {
  size_t length = 0;
  const int64_t *grid = dist_ints_attr_values(attr, &length);
  if (length != (size_t)whole->dim_count)
    return dist_text(check->pool, "the grid has %zu entries, but %s has %d dims", length,
                     dist_shape_text(check->pool, whole), whole->dim_count);
  int64_t members = (int64_t)check->transfer.group.count;
  int64_t pieces = 1;
  for (size_t dim = 0; dim < length && pieces <= members; dim++)
    pieces = grid[dim] < 1 || grid[dim] > members ? members + 1 : pieces * grid[dim];
  if (pieces != members)
    return dist_text(check->pool,
                     "the grid's entries must be positive and multiply to the group's %" PRId64
                     " ranks",
                     members);
  return NULL;
}

// This rank's piece of `whole` on a valid grid.
static const char *cut_piece(const DistTransferCheck *check, const int64_t *grid,
                             const DistShape *whole, DistShape *out_piece) {
  *out_piece = *whole;
  int64_t index = dist_member_index(check);
  for (int dim = whole->dim_count; dim-- > 0; index /= grid[dim]) {
    int64_t size = whole->dims[dim];
    if (grid[dim] == 1)
      continue;
    if (size == DIST_DYNAMIC || (size % grid[dim] != 0 && !check->transfer.padded))
      return dist_text(check->pool,
                       "dim %d of %s does not divide into %" PRId64
                       " equal pieces; uneven ones need a dist.exchange",
                       dim, dist_shape_text(check->pool, whole), grid[dim]);
    int64_t offset = 0;
    dist_range_chunk(grid[dim], index % grid[dim], &offset, &out_piece->dims[dim]);
  }
  return NULL;
}

static const char *verify_results_match(const DistTransferCheck *check) {
  const char *problem = NULL;
  for (size_t i = 0; !problem && i < check->operand_count && i < check->result_count; i++)
    if (check->operands[i].is_local && check->results[i].is_local)
      problem = verify_same_shape(check->pool, &check->operands[i].shape, &check->results[i].shape,
                                  "the result");
  return problem;
}

static const char *verify_tiles(const DistTransferCheck *check, MlirOperation op) {
  MlirAttribute tiles = dist_op_attr(op, "tiles");
  size_t count = check->operand_count;
  if (check->result_count != count || (size_t)mlirArrayAttrGetNumElements(tiles) != count)
    return dist_text(check->pool, "each of the %zu operands needs one result and one list of tiles",
                     count);
  bool gathers = check->transfer.kind == DIST_TRANSFER_ALLGATHER;
  const char *problem = NULL;
  for (size_t i = 0; !problem && i < count; i++) {
    const DistLocalTensor *whole = gathers ? &check->results[i] : &check->operands[i];
    const DistLocalTensor *piece = gathers ? &check->operands[i] : &check->results[i];
    problem = verify_grid(check, mlirArrayAttrGetElement(tiles, (intptr_t)i), &whole->shape);
    if (problem || check->transfer.in_place || !whole->is_local || !piece->is_local ||
        (check->transfer.padded && check->rank < 0))
      continue;
    DistShape expected;
    problem = cut_piece(check, gathers ? check->transfer.concat[i] : check->transfer.split[i],
                        &whole->shape, &expected);
    if (!problem)
      problem = verify_same_shape(check->pool, &expected, &piece->shape, "this rank's piece");
  }
  if (!problem && check->transfer.in_place)
    problem = verify_results_match(check);
  return problem || !check->transfer.in_place ? problem : dist_verify_in_place(check, op);
}

static const char *verify_alltoall(const DistTransferCheck *check, MlirOperation op) {
  const DistLocalTensor *input = check->operands;
  const DistLocalTensor *output = check->results;
  const char *problem = verify_grid(check, dist_op_attr(op, "split"), &input->shape);
  if (!problem)
    problem = verify_grid(check, dist_op_attr(op, "concat"), &output->shape);
  if (problem || !input->is_local || !output->is_local)
    return problem;
  DistShape sent;
  DistShape received;
  problem = cut_piece(check, check->transfer.split[0], &input->shape, &sent);
  if (!problem)
    problem = cut_piece(check, check->transfer.concat[0], &output->shape, &received);
  return problem ? problem
                 : verify_same_shape(check->pool, &sent, &received, "a piece of the result");
}

static const char *verify_rooted(const DistTransferCheck *check) {
  int64_t root = check->transfer.peer;
  if (!group_has(check->transfer.group, root))
    return dist_text(check->pool, "the root, rank %" PRId64 ", is not in the group", root);
  if (check->operand_count > 1 || check->result_count > 1)
    return "a broadcast or reduce takes one tensor at a time";
  bool broadcast = check->transfer.kind == DIST_TRANSFER_BROADCAST;
  // The root's end of the op: a broadcast's operand or a reduce's result.
  bool has_end = broadcast ? check->operand_count : check->result_count;
  if (!broadcast && check->operand_count == 0)
    return "every member of a reduce needs an operand";
  if (check->rank >= 0 && has_end != (check->rank == root))
    return dist_text(check->pool,
                     "the root, rank %" PRId64 ", has %s and no other rank does; "
                     "this is rank %" PRId64,
                     root, broadcast ? "an operand" : "a result", check->rank);
  return verify_results_match(check);
}

static const char *verify_collective(const DistTransferCheck *check, MlirOperation op) {
  const char *problem = verify_group(check);
  if (problem || (problem = verify_elements(check)))
    return problem;
  switch (check->transfer.kind) {
  case DIST_TRANSFER_ALLREDUCE:
    return verify_results_match(check);
  case DIST_TRANSFER_ALLTOALL:
    return verify_alltoall(check, op);
  case DIST_TRANSFER_BROADCAST:
  case DIST_TRANSFER_REDUCE:
    return verify_rooted(check);
  default:
    return verify_tiles(check, op);
  }
}

static const char *verify_kind_name(DistPool *pool, MlirOperation op) {
  DistTransferKind kind = dist_op_transfer_kind(op);
  DistReduceKind reduce;
  if (kind != DIST_TRANSFER_REDUCE_SCATTER && kind != DIST_TRANSFER_REDUCE)
    return NULL;
  return dist_reduce_from_word(pool, mlirStringAttrGetValue(dist_op_attr(op, "kind")), &reduce);
}

const char *dist_verify_and_read(DistPool *pool, MlirOperation op, DistTransferCheck *out_check) {
  DistTransferCheck check = {.pool = pool, .op = op, .rank = -1, .world = DIST_MAX_RANKS};
  MlirOperation module = dist_enclosing_module(op);
  if (!DIST_IS_NULL(module)) {
    check.rank = dist_module_rank(module);
    check.world = dist_attr_int_or(dist_op_attr(module, DIST_ATTR_WORLD), DIST_MAX_RANKS);
  }
  if (!dist_transfer_read(pool, op, &check.transfer))
    return "out of memory";
  const char *problem = verify_kind_name(pool, op);
  if (problem || (problem = read_pieces(&check, op)))
    return problem;
  *out_check = check;
  switch (check.transfer.kind) {
  case DIST_TRANSFER_SEND:
  case DIST_TRANSFER_RECV:
    return dist_verify_peer(&check, check.transfer.peer);
  case DIST_TRANSFER_LOCAL:
  case DIST_TRANSFER_EXCHANGE:
    return dist_verify_routes(&check);
  default:
    return verify_collective(&check, op);
  }
}

const char *dist_verify_transfer(DistPool *pool, MlirOperation op) {
  DistTransferCheck check;
  return dist_verify_and_read(pool, op, &check);
}
