// The rule for collapse_shape, expand_shape and reshape. The dims fall into runs that hold the same
// elements on both sides. A contiguous piece of a run is a piece of its leading dim, so a run has
// one factor, which the leading dims of both sides follow: [12, 64] and [768] share a factor of 12.
#include "passes/propagate/build.h"
#include "passes/propagate/describe/rules.h"

// The dims from `begin` up to `end` of one side.
typedef struct Run {
  DistPort *port;
  int begin, end;
} Run;

static int64_t common_divisor(int64_t a, int64_t b) {
  while (b != 0) {
    int64_t rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}

// Drops the run's leading dims of size 1, but keeps one dim.
static Run without_ones(Run run) {
  while (run.end - run.begin > 1 && run.port->shape[run.begin] == 1)
    run.begin++;
  return run;
}

static bool link_runs(DistPool *pool, DistDescription *description, Run from, Run to) {
  if (from.begin == from.end || to.begin == to.end)
    return true;
  from = without_ones(from);
  to = without_ones(to);
  int64_t a = from.port->shape[from.begin], b = to.port->shape[to.begin], size;
  bool from_is_one = from.end - from.begin == 1, to_is_one = to.end - to.begin == 1;
  if (a != DIST_DYNAMIC && b != DIST_DYNAMIC)
    size = a == 0 || b == 0 ? 0 : common_divisor(a, b);
  else if (a == DIST_DYNAMIC && from_is_one)
    size = b;
  else if (b == DIST_DYNAMIC && to_is_one)
    size = a;
  else
    return true;
  if (size == 0 && a != b)
    return true;
  int factor = dist_add_factor(pool, description, DIST_FACTOR_PARALLEL, size);
  from.port->factors[from.begin] = to.port->factors[to.begin] = factor;
  return factor != DIST_NO_FACTOR;
}

// Measures the shortest runs of static dims with equal products at one end of the two sides.
// `step` is 1 for the front and -1 for the back.
static bool match_end(Run from, Run to, int step, int out_lengths[2]) {
  const Run runs[2] = {from, to};
  int64_t products[2] = {1, 1};
  out_lengths[0] = out_lengths[1] = 0;
  do {
    int side = out_lengths[0] == 0 ? 0 : out_lengths[1] == 0 ? 1 : products[1] < products[0];
    Run run = runs[side];
    if (out_lengths[side] == run.end - run.begin)
      return false;
    int64_t size = run.port->shape[(step > 0 ? run.begin : run.end - 1) + step * out_lengths[side]];
    if (size == DIST_DYNAMIC || size == 0 ||
        __builtin_mul_overflow(products[side], size, &products[side]))
      return false;
    out_lengths[side]++;
  } while (out_lengths[1] == 0 || products[0] != products[1]);
  return true;
}

// tensor.reshape names no runs. Those of static dims are taken off both ends, and what remains
// between them is one run.
static bool link_matching_runs(DistPool *pool, DistDescription *description, Run from, Run to) {
  int lengths[2];
  while (match_end(from, to, 1, lengths)) {
    Run from_head = {from.port, from.begin, from.begin + lengths[0]};
    Run to_head = {to.port, to.begin, to.begin + lengths[1]};
    if (!link_runs(pool, description, from_head, to_head))
      return false;
    from.begin = from_head.end;
    to.begin = to_head.end;
  }
  while (match_end(from, to, -1, lengths)) {
    Run from_tail = {from.port, from.end - lengths[0], from.end};
    Run to_tail = {to.port, to.end - lengths[1], to.end};
    if (!link_runs(pool, description, from_tail, to_tail))
      return false;
    from.end = from_tail.begin;
    to.end = to_tail.begin;
  }
  return link_runs(pool, description, from, to);
}

bool dist_describe_reshape(DistPool *pool, DistDescription *description) {
  DistPort *source = &description->ports.items[0], *result = dist_result_port(description, 0);
  description->is_view = true;
  if (!dist_add_copied_ports(pool, description, 1))
    return false;
  MlirAttribute groups = dist_op_attr(description->op, "reassociation");
  if (DIST_IS_NULL(groups))
    return link_matching_runs(pool, description, (Run){source, 0, source->rank},
                              (Run){result, 0, result->rank});
  DistPort *wide = source->rank > result->rank ? source : result;
  DistPort *merged = wide == source ? result : source;
  for (int dim = 0, begin = 0; dim < merged->rank; dim++) {
    int end = begin + (int)mlirArrayAttrGetNumElements(mlirArrayAttrGetElement(groups, dim));
    if (!link_runs(pool, description, (Run){merged, dim, dim + 1}, (Run){wide, begin, end}))
      return false;
    begin = end;
  }
  return true;
}

bool dist_narrow_expand_shape(DistPool *pool, const DistDescription *description,
                              const DistPiece *pieces) {
  (void)pool;
  MlirOperation op = description->op;
  const DistPort *result = dist_result_port(description, 0);
  size_t count = 0;
  const int64_t *whole = dist_ints_attr_values(dist_op_attr(op, "static_output_shape"), &count);
  DistCursor at = dist_cursor_before(op);
  int64_t shape[DIST_MAX_DIMS];
  for (int dim = 0, position = 1; dim < result->rank; dim++) {
    DistPiece piece = dist_port_piece(result, dim, pieces);
    bool is_operand = mlirShapedTypeIsDynamicSize(whole[dim]);
    shape[dim] = is_operand ? whole[dim] : dist_piece_size(piece, whole[dim]);
    if (is_operand && !dist_piece_is_whole(piece)) {
      MlirValue size = mlirOperationGetOperand(op, position);
      mlirOperationSetOperand(op, position,
                              dist_build_fraction(at, size, piece.count, piece.total));
    }
    position += is_operand;
  }
  dist_op_set_attr(op, "static_output_shape",
                   dist_ints_attr(mlirOperationGetContext(op), shape, count));
  return true;
}

bool dist_narrow_reshape(DistPool *pool, const DistDescription *description,
                         const DistPiece *pieces) {
  (void)pool;
  const DistPort *result = dist_result_port(description, 0);
  DistCursor at = dist_cursor_before(description->op);
  MlirValue shape = mlirOperationGetOperand(description->op, 1), sizes[DIST_MAX_DIMS];
  for (int dim = 0; dim < result->rank; dim++) {
    DistPiece piece = dist_port_piece(result, dim, pieces);
    if (result->shape[dim] != DIST_DYNAMIC) {
      sizes[dim] = dist_build_index(at, dist_piece_size(piece, result->shape[dim]));
      continue;
    }
    sizes[dim] = dist_build_shape_entry(at, shape, dim);
    if (!dist_piece_is_whole(piece))
      sizes[dim] = dist_build_fraction(at, sizes[dim], piece.count, piece.total);
  }
  mlirOperationSetOperand(description->op, 1, dist_build_shape(at, sizes, result->rank));
  return true;
}
