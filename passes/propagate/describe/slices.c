// Rules for slices, concat and pad. A dim that the op leaves as it is, or that a slice only
// shortens or a pad only lengthens, can be cut plainly. A slice further in, or a concat's input, is
// tied to its stretch of the longer dim.
#include "passes/propagate/build.h"
#include "passes/propagate/describe/rules.h"

static const int64_t *static_values(MlirOperation op, const char *name) {
  size_t count = 0;
  return dist_ints_attr_values(dist_op_attr(op, name), &count);
}

// Links each dim of `whole` that the slice takes from its start with its dim in `part`, which may
// lack dims of size 1.
static bool link_slice(DistPool *pool, DistDescription *description, DistPort *whole,
                       DistPort *part) {
  const int64_t *offsets = static_values(description->op, "static_offsets");
  const int64_t *sizes = static_values(description->op, "static_sizes");
  const int64_t *strides = static_values(description->op, "static_strides");
  for (int dim = 0, kept = 0; dim < whole->dim_count; dim++) {
    bool is_dropped = sizes[dim] == 1 && (kept == part->dim_count || part->shape[kept] != 1);
    if (is_dropped)
      continue;
    int64_t size = whole->shape[dim];
    // With dims to drop, which 1 is which is a guess, and an empty piece would undo it.
    bool is_ambiguous = sizes[dim] == 1 && part->dim_count != whole->dim_count;
    bool is_kept = dist_op_kept_dims(description->op) >> dim & 1 && size == DIST_DYNAMIC &&
                   sizes[dim] == DIST_DYNAMIC;
    if ((is_kept || (size != DIST_DYNAMIC && sizes[dim] != DIST_DYNAMIC)) && offsets[dim] == 0 &&
        strides[dim] == 1 && !is_ambiguous) {
      int factor = dist_add_factor(pool, description, DIST_FACTOR_PARALLEL, size);
      if (factor == DIST_NO_FACTOR)
        return false;
      description->factors.items[factor].is_clipped = sizes[dim] < size;
      whole->factors[dim] = part->factors[kept] = factor;
    } else if (size != DIST_DYNAMIC && sizes[dim] > 0 && offsets[dim] > 0 && strides[dim] == 1 &&
               !is_ambiguous) {
      int factor = dist_add_tied_factor(pool, description, size);
      if (factor == DIST_NO_FACTOR ||
          !DIST_PUSH(pool, &whole->ties, (DistTie){factor, dim, 1, 0, size, 1}) ||
          !DIST_PUSH(pool, &part->ties, (DistTie){factor, kept, 1, offsets[dim], sizes[dim], 1}))
        return false;
    }
    kept++;
  }
  return true;
}

bool dist_describe_extract_slice(DistPool *pool, DistDescription *description) {
  DistPort *ports = description->ports.items;
  description->is_view = true;
  return link_slice(pool, description, &ports[0], &ports[1]) &&
         dist_add_copied_ports(pool, description, 1);
}

bool dist_describe_insert_slice(DistPool *pool, DistDescription *description) {
  DistPort *ports = description->ports.items;
  if (!link_slice(pool, description, &ports[1], &ports[0]))
    return false;
  for (int dim = 0; dim < ports[1].dim_count; dim++)
    ports[2].factors[dim] = ports[1].factors[dim];
  ports[2].ties = ports[1].ties;
  return dist_add_copied_ports(pool, description, 2);
}

// The verifiers take no offset into an empty dim, not even 0.
static void replace_empty_slice(MlirOperation op, int dim_count) {
  MlirValue value = {0}, sizes[DIST_MAX_DIMS];
  if (dist_op_is(op, "tensor.insert_slice")) {
    value = mlirOperationGetOperand(op, 1);
  } else {
    MlirType type = mlirValueGetType(mlirOperationGetResult(op, 0));
    const int64_t *offsets = static_values(op, "static_offsets");
    int position = 1;
    for (int dim = 0; dim < dim_count; dim++)
      position += offsets[dim] == DIST_DYNAMIC;
    for (int dim = 0; dim < mlirShapedTypeGetRank(type); dim++)
      if (mlirShapedTypeIsDynamicDim(type, dim))
        sizes[dim] = mlirOperationGetOperand(op, position++);
    value = dist_build_empty(dist_cursor_before(op), type, sizes);
  }
  dist_op_replace(op, &value);
}

static void narrow_dynamic_sizes(MlirOperation op, const DistPort *whole,
                                 const DistFactorPiece *pieces) {
  int position = 1 + dist_op_is(op, "tensor.insert_slice");
  for (int dim = 0; dim < whole->dim_count; dim++)
    position += static_values(op, "static_offsets")[dim] == DIST_DYNAMIC;
  for (int dim = 0; dim < whole->dim_count; dim++) {
    if (static_values(op, "static_sizes")[dim] != DIST_DYNAMIC)
      continue;
    MlirValue size =
        dist_build_piece_size(dist_cursor_before(op), dist_port_piece(whole, dim, pieces),
                              mlirOperationGetOperand(op, position));
    mlirOperationSetOperand(op, position++, size);
  }
}

bool dist_narrow_slice(DistPool *pool, const DistDescription *description,
                       const DistFactorPiece *pieces) {
  (void)pool;
  MlirOperation op = description->op;
  const DistPort *whole = &description->ports.items[dist_op_is(op, "tensor.insert_slice")];
  const int64_t *old_sizes = static_values(op, "static_sizes");
  const int64_t *old_offsets = static_values(op, "static_offsets");
  int64_t offsets[DIST_MAX_DIMS], sizes[DIST_MAX_DIMS];
  narrow_dynamic_sizes(op, whole, pieces);
  for (int dim = 0; dim < whole->dim_count; dim++) {
    DistFactorPiece piece = dist_piece_clip(dist_port_piece(whole, dim, pieces), old_sizes[dim]);
    sizes[dim] = dist_piece_size(piece, old_sizes[dim]);
    offsets[dim] = old_offsets[dim];
    for (size_t i = 0; i < whole->ties.count; i++) {
      piece = pieces[whole->ties.items[i].factor];
      if (whole->ties.items[i].dim != dim || dist_piece_is_whole(piece))
        continue;
      offsets[dim] = dist_piece_count_below(piece, old_offsets[dim]);
      sizes[dim] = dist_piece_count_below(piece, old_offsets[dim] + old_sizes[dim]) - offsets[dim];
    }
    if (sizes[dim] == 0) {
      replace_empty_slice(op, whole->dim_count);
      return true;
    }
  }
  dist_op_set_attr(op, "static_offsets",
                   dist_ints_attr(mlirOperationGetContext(op), offsets, whole->dim_count));
  dist_op_set_attr(op, "static_sizes",
                   dist_ints_attr(mlirOperationGetContext(op), sizes, whole->dim_count));
  return true;
}

static bool tie_joined_dim(DistPool *pool, DistDescription *description, int dim) {
  DistPort *ports = description->ports.items;
  for (size_t i = 0; i < description->ports.count; i++)
    if (ports[i].shape[dim] == DIST_DYNAMIC)
      return true;
  int factor =
      dist_add_tied_factor(pool, description, dist_result_port(description, 0)->shape[dim]);
  if (factor == DIST_NO_FACTOR)
    return false;
  description->factors.items[factor].is_joined = true;
  int64_t offset = 0;
  for (size_t i = 0; i < description->ports.count; offset += ports[i++].shape[dim]) {
    offset = ports[i].role == DIST_PORT_RESULT ? 0 : offset;
    if (!DIST_PUSH(pool, &ports[i].ties, (DistTie){factor, dim, 1, offset, ports[i].shape[dim], 1}))
      return false;
  }
  return true;
}

bool dist_describe_concat(DistPool *pool, DistDescription *description) {
  int64_t joined = dist_attr_int_or(dist_op_attr(description->op, "dim"), 0);
  for (int dim = 0; dim < description->ports.items[0].dim_count; dim++)
    if (dim != joined && !dist_add_shared_dim(pool, description, dim))
      return false;
  return tie_joined_dim(pool, description, (int)joined) &&
         dist_add_copied_ports(pool, description, description->input_count);
}

bool dist_describe_pad(DistPool *pool, DistDescription *description) {
  MlirBlock body = dist_op_body(description->op);
  const int64_t *low = static_values(description->op, "static_low");
  const int64_t *high = static_values(description->op, "static_high");
  if (description->input_count > 1) {
    description->has_rule = false;
    return true;
  }
  for (int dim = 0; dim < description->ports.items[0].dim_count; dim++) {
    bool lengthens = high[dim] > 0 && description->ports.items[0].shape[dim] > 0 &&
                     dist_result_port(description, 0)->shape[dim] != DIST_DYNAMIC;
    if (low[dim] != 0 || (high[dim] != 0 && !lengthens) ||
        !dist_value_is_unused(mlirBlockGetArgument(body, dim)))
      continue;
    if (!dist_add_shared_dim(pool, description, dim))
      return false;
    description->factors.items[description->factors.count - 1].is_clipped = lengthens;
  }
  DistLinearSet sums = {.ports = 1, .kinds = 1U << DIST_REDUCE_SUM | 1U << DIST_REDUCE_AVG};
  return !dist_value_is_zero(mlirOperationGetOperand(mlirBlockGetTerminator(body), 0)) ||
         DIST_PUSH(pool, &description->linear_sets, sums);
}

bool dist_narrow_pad(DistPool *pool, const DistDescription *description,
                     const DistFactorPiece *pieces) {
  (void)pool;
  const DistPort *input = &description->ports.items[0], *result = dist_result_port(description, 0);
  int64_t high[DIST_MAX_DIMS];
  for (int dim = 0; dim < input->dim_count; dim++) {
    high[dim] = static_values(description->op, "static_high")[dim];
    if (high[dim] > 0 && input->factors[dim] != DIST_NO_FACTOR)
      high[dim] =
          dist_port_piece_size(result, dim, pieces) - dist_port_piece_size(input, dim, pieces);
  }
  dist_op_set_attr(
      description->op, "static_high",
      dist_ints_attr(mlirOperationGetContext(description->op), high, input->dim_count));
  return true;
}
