// The rule for collapse_shape, expand_shape and reshape. The dims fall into runs that hold the same
// elements on both sides. A contiguous piece of a run is a piece of its leading dim, so a run has
// one factor, which the leading dims of both sides follow: [12, 64] and [768] share a factor of 12.
// Where one side is a single dim, the other side's inner dims are tied to it.
#include "passes/propagate/describe/reshape.h"

#include "passes/propagate/build.h"
#include "passes/propagate/describe/rules.h"

bool dist_op_is_reshape(MlirOperation op) {
  return dist_op_is(op, "tensor.collapse_shape") || dist_op_is(op, "tensor.expand_shape") ||
         dist_op_is(op, "tensor.reshape");
}

// Takes the shortest run of static dims off one end of `rest`. `step` is 1 for the front and -1 for
// the back.
static bool take_run(const DistDescription *description, DistDimRun *rest, int step,
                     DistDimRun *out_run) {
  const DistPort *ports[] = {&description->ports.items[0], dist_result_port(description, 0)};
  DistDimRange *left[] = {&rest->source, &rest->result};
  DistDimRange *taken[] = {&out_run->source, &out_run->result};
  int64_t products[] = {1, 1};
  int lengths[] = {0, 0};
  do {
    int side = lengths[0] == 0 ? 0 : lengths[1] == 0 || products[1] < products[0];
    if (lengths[side] == left[side]->end - left[side]->begin)
      return false;
    int first = step > 0 ? left[side]->begin : left[side]->end - 1;
    int64_t size = ports[side]->shape[first + step * lengths[side]++];
    if (size == DIST_DYNAMIC || size == 0 ||
        __builtin_mul_overflow(products[side], size, &products[side]))
      return false;
  } while (lengths[1] == 0 || products[0] != products[1]);
  for (int side = 0; side < 2; side++) {
    *taken[side] = *left[side];
    if (step > 0)
      left[side]->begin = taken[side]->end = left[side]->begin + lengths[side];
    else
      left[side]->end = taken[side]->begin = left[side]->end - lengths[side];
  }
  return true;
}

int dist_reshape_runs(const DistDescription *description, DistDimRun *out_runs) {
  int source_dim_count = description->ports.items[0].dim_count, count = 0;
  DistDimRun rest = {{0, source_dim_count}, {0, dist_result_port(description, 0)->dim_count}}, run;
  MlirAttribute groups = dist_op_attr(description->op, "reassociation");
  if (!DIST_IS_NULL(groups)) {
    for (int begin = 0; count < mlirArrayAttrGetNumElements(groups); count++) {
      int length = (int)mlirArrayAttrGetNumElements(mlirArrayAttrGetElement(groups, count));
      DistDimRange one = {count, count + 1}, many = {begin, begin + length};
      out_runs[count] =
          source_dim_count > rest.result.end ? (DistDimRun){many, one} : (DistDimRun){one, many};
      begin += length;
    }
    return count;
  }
  // tensor.reshape names no runs. What remains between those of static dims is one.
  while (take_run(description, &rest, 1, &run) || take_run(description, &rest, -1, &run))
    out_runs[count++] = run;
  if (rest.source.begin < rest.source.end && rest.result.begin < rest.result.end)
    out_runs[count++] = rest;
  return count;
}

static int64_t common_divisor(int64_t a, int64_t b) {
  while (b != 0) {
    int64_t rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}

// Drops the range's leading dims of size 1, but keeps one dim.
static DistDimRange without_ones(const DistPort *port, DistDimRange range) {
  while (range.end - range.begin > 1 && port->shape[range.begin] == 1)
    range.begin++;
  return range;
}

static bool tie_inner_dims(DistPool *pool, DistDescription *description, DistPort *parted,
                           DistDimRange range, DistPort *merged, int merged_dim) {
  int64_t outer = parted->shape[range.begin], whole = merged->shape[merged_dim];
  for (int dim = range.begin + 1; whole > 0 && dim < range.end; outer *= parted->shape[dim++]) {
    int64_t size = parted->shape[dim];
    if (outer <= 0 || size <= 0)
      return true;
    if (size == 1)
      continue;
    int factor = dist_add_tied_factor(pool, description, size);
    if (factor == DIST_NO_FACTOR ||
        !DIST_PUSH(pool, &parted->ties, (DistTie){factor, dim, 1, 0, size, 1}) ||
        !DIST_PUSH(pool, &merged->ties,
                   (DistTie){factor, merged_dim, outer, 0, size, whole / outer / size}))
      return false;
  }
  return true;
}

static bool link_run(DistPool *pool, DistDescription *description, DistDimRun run) {
  DistPort *source = &description->ports.items[0], *result = dist_result_port(description, 0);
  DistDimRange from = without_ones(source, run.source), to = without_ones(result, run.result);
  int64_t a = source->shape[from.begin], b = result->shape[to.begin], size;
  // A `?` that is a whole run is a multiple of the other side's leading dim.
  if (a != DIST_DYNAMIC && b != DIST_DYNAMIC)
    size = common_divisor(a, b);
  else if (a == DIST_DYNAMIC && from.end - from.begin == 1)
    size = b;
  else if (b == DIST_DYNAMIC && to.end - to.begin == 1)
    size = a;
  else
    return true;
  if ((a == 0) != (b == 0))
    return true;
  int factor = dist_add_factor(pool, description, DIST_FACTOR_PARALLEL, size);
  source->factors[from.begin] = result->factors[to.begin] = factor;
  if (factor == DIST_NO_FACTOR)
    return false;
  DistFactor *added = &description->factors.items[factor];
  added->has_blocks = dist_lone_dim(source->value, from.begin, from.end) != from.begin ||
                      dist_lone_dim(result->value, to.begin, to.end) != to.begin;
  added->lines_up = dist_op_kept_dims(description->op) >> from.begin & 1;
  if (dist_lone_dim(source->value, from.begin, from.end) == from.begin)
    return tie_inner_dims(pool, description, result, to, source, from.begin);
  return dist_lone_dim(result->value, to.begin, to.end) != to.begin ||
         tie_inner_dims(pool, description, source, from, result, to.begin);
}

bool dist_describe_reshape(DistPool *pool, DistDescription *description) {
  DistDimRun runs[DIST_MAX_DIMS];
  for (int i = 0, count = dist_reshape_runs(description, runs); i < count; i++)
    if (!link_run(pool, description, runs[i]))
      return false;
  description->is_view = true;
  return dist_add_copied_ports(pool, description, 1);
}

bool dist_narrow_expand_shape(DistPool *pool, const DistDescription *description,
                              const DistFactorPiece *pieces) {
  (void)pool;
  MlirOperation op = description->op;
  const DistPort *result = dist_result_port(description, 0);
  size_t count = 0;
  const int64_t *whole = dist_ints_attr_values(dist_op_attr(op, "static_output_shape"), &count);
  DistCursor at = dist_cursor_before(op);
  int64_t shape[DIST_MAX_DIMS];
  for (int dim = 0, position = 1; dim < result->dim_count; dim++) {
    DistFactorPiece piece = dist_port_piece(result, dim, pieces);
    bool is_operand = mlirShapedTypeIsDynamicSize(whole[dim]);
    shape[dim] = is_operand ? whole[dim] : dist_port_piece_size(result, dim, pieces);
    if (is_operand)
      mlirOperationSetOperand(
          op, position, dist_build_piece_size(at, piece, mlirOperationGetOperand(op, position)));
    position += is_operand;
  }
  dist_op_set_attr(op, "static_output_shape",
                   dist_ints_attr(mlirOperationGetContext(op), shape, count));
  return true;
}

bool dist_narrow_reshape(DistPool *pool, const DistDescription *description,
                         const DistFactorPiece *pieces) {
  (void)pool;
  const DistPort *result = dist_result_port(description, 0);
  DistCursor at = dist_cursor_before(description->op);
  MlirValue shape = mlirOperationGetOperand(description->op, 1), sizes[DIST_MAX_DIMS];
  for (int dim = 0; dim < result->dim_count; dim++) {
    DistFactorPiece piece = dist_port_piece(result, dim, pieces);
    if (result->shape[dim] != DIST_DYNAMIC)
      continue;
    sizes[dim] = dist_build_piece_size(at, piece, dist_build_shape_entry(at, shape, dim));
  }
  mlirOperationSetOperand(description->op, 1,
                          dist_build_shape(at, mlirValueGetType(result->value), sizes));
  return true;
}
