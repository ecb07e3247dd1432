#include "passes/propagate/rewrite/routing.h"

#include "core/text.h"
#include "passes/propagate/describe/reshape.h"
#include "passes/propagate/rewrite/rewrite.h"
#include "passes/propagate/unmerge/unmerge.h"

#include <mlir-c/Dialect/Linalg.h>
#include <string.h>

enum { MOST_VIEWS = 8, MOST_INDEX_STEPS = 12 };

bool dist_rows_follow(const DistLooped *from, DistRows rows, const DistLooped *to,
                      DistRows *out_rows) {
  *out_rows = (DistRows){.count = rows.count};
  for (int i = 0; i < rows.count; i++) {
    int loop = from->loops[rows.dims[i]];
    out_rows->dims[i] = dist_looped_dim(to, loop);
    if (loop == DIST_NO_LOOP || out_rows->dims[i] < 0)
      return false;
  }
  return true;
}

bool dist_rows_equal(const DistRows *one, const DistRows *other) {
  return one->count == other->count &&
         memcmp(one->dims, other->dims, (size_t)one->count * sizeof *one->dims) == 0;
}

MlirValue dist_look_up_table(const DistLookUp *look_up) {
  return mlirOperationGetOperand(look_up->extract, 0);
}

static MlirValue yielded(MlirOperation op) {
  return mlirOperationGetOperand(mlirBlockGetTerminator(dist_op_body(op)), 0);
}

static int64_t size_of(MlirValue tensor, int dim) {
  return mlirShapedTypeGetDimSize(mlirValueGetType(tensor), dim);
}

// Of the dims from `begin` to `end`; 0 if it is not known.
static int64_t volume(MlirValue tensor, int begin, int end) {
  int64_t product = 1;
  for (int dim = begin; dim < end; dim++)
    if (size_of(tensor, dim) == DIST_DYNAMIC ||
        __builtin_mul_overflow(product, size_of(tensor, dim), &product))
      return 0;
  return product;
}

int dist_dim_through_reshape(MlirOperation op, int dim) {
  MlirValue from = mlirOperationGetOperand(op, 0), to = mlirOperationGetResult(op, 0);
  int64_t before = volume(from, 0, dim), after = volume(from, dim + 1, dist_dim_count(from));
  for (int at = 0; at < dist_dim_count(to); at++) {
    int sides = (before && before == volume(to, 0, at)) +
                (after && after == volume(to, at + 1, dist_dim_count(to)));
    if (size_of(to, at) == size_of(from, dim) && sides > (size_of(to, at) == DIST_DYNAMIC))
      return at;
  }
  return -1;
}

// ---- Look-ups ----

// One input, and a result that has each loop once and is not read.
static bool read_map(MlirOperation op, DistLooped *out_input, DistLooped *out_result) {
  return dist_op_in_dialect(op, "linalg") && mlirOperationGetNumOperands(op) == 2 &&
         mlirOperationGetNumResults(op) == 1 && dist_looped_read(op, 0, out_input) &&
         dist_looped_read(op, 1, out_result) &&
         mlirAffineMapIsPermutation(dist_map_at(mlirLinalgGetIndexingMapsAttribute(op), 1)) &&
         mlirBlockGetNumArguments(dist_op_body(op)) == 2 &&
         dist_value_is_unused(dist_body_argument(op, 1));
}

// Whether a scalar of the body is arithmetic on the id and on scalars from outside.
static bool follows_from_id(MlirValue value, MlirBlock body, int budget) {
  MlirOperation op = dist_value_owner(value);
  if (DIST_IS_NULL(op) || !mlirBlockEqual(mlirOperationGetBlock(op), body))
    return true;
  bool follows =
      budget > 0 && dist_op_in_dialect(op, "arith") && mlirOperationGetNumResults(op) == 1;
  for (intptr_t i = 0; follows && i < mlirOperationGetNumOperands(op); i++)
    follows = follows_from_id(mlirOperationGetOperand(op, i), body, budget / (i ? 2 : 1) - 1);
  return follows;
}

static bool read_generic(MlirOperation op, DistLookUp *out) {
  DistLooped ids, result;
  if (!dist_op_is(op, "linalg.generic") || !read_map(op, &ids, &result) ||
      !dist_op_is(dist_value_owner(yielded(op)), "tensor.extract") ||
      !mlirBlockEqual(dist_value_block(yielded(op)), dist_op_body(op)))
    return false;
  *out = (DistLookUp){op, dist_value_owner(yielded(op)), .expert_dim = -1};
  MlirValue table = dist_look_up_table(out);
  unsigned taken = 0;
  for (int dim = 0; dim < dist_dim_count(table) && dim < DIST_MAX_DIMS; dim++) {
    MlirValue index = mlirOperationGetOperand(out->extract, 1 + dim);
    MlirOperation source = dist_value_owner(index);
    if (!dist_op_is(source, "linalg.index")) {
      if (out->expert_dim >= 0 || !follows_from_id(index, dist_op_body(op), 4 * MOST_INDEX_STEPS))
        return false;
      out->expert_dim = dim;
      continue;
    }
    int loop = (int)dist_attr_int_or(dist_op_attr(source, "dim"), 0);
    out->dims[dim] = dist_looped_dim(&result, loop);
    if (taken >> out->dims[dim] & 1 || dist_looped_dim(&ids, loop) >= 0 ||
        size_of(table, dim) != size_of(result.tensor, out->dims[dim]))
      return false;
    taken |= 1U << out->dims[dim];
  }
  for (int dim = 0; dim < dist_dim_count(result.tensor); dim++)
    if (!(taken >> dim & 1) && size_of(result.tensor, dim) != 1)
      out->rows.dims[out->rows.count++] = dim;
  out->op_rows = out->rows;
  return out->expert_dim >= 0 && size_of(table, out->expert_dim) > 0 &&
         dist_dim_count(table) < DIST_MAX_DIMS;
}

static bool add_cast(DistLookUp *look_up, MlirOperation cast) {
  if (look_up->cast_count == DIST_MOST_CASTS ||
      !(dist_op_is(cast, "arith.extf") || dist_op_is(cast, "arith.truncf") ||
        dist_op_is(cast, "arith.sitofp") || dist_op_is(cast, "arith.extsi")))
    return false;
  look_up->casts[look_up->cast_count++] = cast;
  return true;
}

static bool pass_map(MlirOperation op, DistLookUp *look_up) {
  DistLooped input, result;
  if (!read_map(op, &input, &result) ||
      !mlirAffineMapIsPermutation(dist_map_at(mlirLinalgGetIndexingMapsAttribute(op), 0)))
    return false;
  MlirValue value = yielded(op), element = dist_body_argument(op, 0);
  MlirOperation cast = dist_value_owner(value);
  if (!mlirValueEqual(value, element) &&
      !(add_cast(look_up, cast) && mlirValueEqual(mlirOperationGetOperand(cast, 0), element)))
    return false;
  for (int dim = 0; dim < dist_dim_count(dist_look_up_table(look_up)); dim++)
    look_up->dims[dim] = dist_looped_dim(&result, input.loops[look_up->dims[dim]]);
  return dist_rows_follow(&input, look_up->rows, &result, &look_up->rows);
}

static bool pass_reshape(MlirOperation op, DistLookUp *look_up) {
  bool fits = true;
  for (int dim = 0; dim < dist_dim_count(dist_look_up_table(look_up)); dim++) {
    look_up->dims[dim] =
        dim == look_up->expert_dim ? 0 : dist_dim_through_reshape(op, look_up->dims[dim]);
    fits &= look_up->dims[dim] >= 0;
  }
  for (int row = 0; row < look_up->rows.count; row++) {
    look_up->rows.dims[row] = dist_dim_through_reshape(op, look_up->rows.dims[row]);
    fits &= look_up->rows.dims[row] >= 0;
  }
  return fits;
}

static bool read_through_views(MlirValue tensor, int budget, DistLookUp *out) {
  MlirOperation op = dist_value_owner(tensor);
  if (DIST_IS_NULL(op) || mlirOperationGetNumOperands(op) == 0 ||
      !mlirTypeIsARankedTensor(mlirValueGetType(tensor)) || dist_dim_count(tensor) > DIST_MAX_DIMS)
    return false;
  if (read_generic(op, out))
    return true;
  if (budget == 0 || !read_through_views(mlirOperationGetOperand(op, 0), budget - 1, out))
    return false;
  if (dist_op_is_reshape(op))
    return pass_reshape(op, out);
  return add_cast(out, op) || pass_map(op, out);
}

bool dist_look_up_read(MlirValue tensor, DistLookUp *out_look_up) {
  return read_through_views(tensor, MOST_VIEWS, out_look_up);
}

static MlirValue expert_index(const DistLookUp *look_up) {
  return mlirOperationGetOperand(look_up->extract, 1 + look_up->expert_dim);
}

// Both are known to follow from their ids, which are the only block arguments of a generic there.
static bool scalars_agree(MlirValue one, MlirValue other, MlirBlock body, MlirBlock other_body) {
  if (!mlirBlockEqual(dist_value_block(one), body) ||
      !mlirBlockEqual(dist_value_block(other), other_body))
    return mlirValueEqual(one, other);
  MlirOperation left = dist_value_owner(one), right = dist_value_owner(other);
  if (DIST_IS_NULL(left) || DIST_IS_NULL(right))
    return left.ptr == right.ptr;
  bool agree = dist_op_is(right, dist_op_name(left)) &&
               mlirTypeEqual(mlirValueGetType(one), mlirValueGetType(other)) &&
               dist_op_attr(left, "predicate").ptr == dist_op_attr(right, "predicate").ptr &&
               dist_op_attr(left, "value").ptr == dist_op_attr(right, "value").ptr;
  for (intptr_t i = 0; agree && i < mlirOperationGetNumOperands(left); i++)
    agree = scalars_agree(mlirOperationGetOperand(left, i), mlirOperationGetOperand(right, i), body,
                          other_body);
  return agree;
}

// The ids, over a loop for each of the generic's rows.
static DistLooped ids_by_rows(const DistLookUp *look_up) {
  DistLooped ids = {0}, result = {0};
  read_map(look_up->op, &ids, &result);
  DistLooped by_rows = ids;
  for (int dim = 0; dim < dist_dim_count(ids.tensor); dim++) {
    by_rows.loops[dim] = DIST_NO_LOOP;
    for (int row = 0; row < look_up->op_rows.count; row++)
      if (ids.loops[dim] == result.loops[look_up->op_rows.dims[row]])
        by_rows.loops[dim] = row;
  }
  return by_rows;
}

bool dist_look_ups_agree(const DistLookUp *one, const DistLookUp *other) {
  DistLooped ids = ids_by_rows(one), other_ids = ids_by_rows(other);
  bool agree = mlirValueEqual(ids.tensor, other_ids.tensor) &&
               memcmp(ids.loops, other_ids.loops, sizeof ids.loops) == 0 &&
               one->op_rows.count == other->op_rows.count &&
               size_of(dist_look_up_table(one), one->expert_dim) ==
                   size_of(dist_look_up_table(other), other->expert_dim);
  for (int row = 0; agree && row < one->op_rows.count; row++)
    agree = size_of(mlirOperationGetResult(one->op, 0), one->op_rows.dims[row]) ==
            size_of(mlirOperationGetResult(other->op, 0), other->op_rows.dims[row]);
  return agree && scalars_agree(expert_index(one), expert_index(other), dist_op_body(one->op),
                                dist_op_body(other->op));
}

static MlirValue copy_scalar(DistCursor at, MlirValue value, MlirBlock body, MlirValue id) {
  MlirOperation op = dist_value_owner(value);
  if (!mlirBlockEqual(dist_value_block(value), body))
    return value;
  if (DIST_IS_NULL(op))
    return id;
  at.before = dist_build_clone(at, op);
  for (intptr_t i = 0; i < mlirOperationGetNumOperands(op); i++)
    mlirOperationSetOperand(at.before, i,
                            copy_scalar(at, mlirOperationGetOperand(op, i), body, id));
  return mlirOperationGetResult(at.before, 0);
}

MlirValue dist_build_experts(DistPool *pool, const DistLookUp *look_up) {
  DistCursor outside = dist_cursor_before(look_up->op);
  MlirContext context = mlirOperationGetContext(look_up->op);
  MlirType integer = mlirIntegerTypeGet(context, 64);
  DistLooped ids = ids_by_rows(look_up);
  DistExtents rows = {.dim_count = look_up->op_rows.count};
  for (int row = 0; row < rows.dim_count; row++) {
    int dim = dist_looped_dim(&ids, row);
    MlirValue like = dim >= 0 ? ids.tensor : mlirOperationGetOperand(look_up->op, 1);
    rows.dims[row] = size_of(mlirOperationGetResult(look_up->op, 0), look_up->op_rows.dims[row]);
    if (rows.dims[row] == DIST_DYNAMIC)
      rows.sizes[row] = dist_build_dim(outside, like, dim >= 0 ? dim : look_up->op_rows.dims[row]);
  }
  MlirValue empty = dist_build_empty(outside, dist_extents_type(&rows, integer), rows.sizes);
  MlirOperation op = dist_build_nest(
      pool, outside, &(DistLoopNest){rows.dim_count, 2, 1, {ids, dist_looped(empty, 0)}});
  if (DIST_IS_NULL(op))
    return (MlirValue){0};
  DistCursor at = dist_cursor_in(op);
  MlirValue expert =
      copy_scalar(at, expert_index(look_up), dist_op_body(look_up->op), dist_body_argument(op, 0));
  int64_t count = size_of(dist_look_up_table(look_up), look_up->expert_dim);
  MlirValue exists = dist_build_is_below(at, expert, dist_build_index(at, count));
  const char *message =
      dist_text(pool, "an index is out of range for a table of %lld experts", (long long)count);
  dist_build(at, &(DistOpSpec){"cf.assert", &exists, 1,
                               .attrs = {{"msg", dist_string_attr(context, message)}}});
  expert = dist_build_index_cast(at, expert, integer);
  dist_build_yield(at, &expert, 1);
  return mlirOperationGetResult(op, 0);
}

MlirValue dist_build_looked_up(DistCursor at, const DistLookUp *look_up, const DistLooped *looped,
                               MlirValue table, const MlirValue *indices, int count) {
  MlirValue operands[DIST_MAX_DIMS + 1] = {table};
  size_t next = 1;
  for (int dim = 0; dim < dist_dim_count(dist_look_up_table(look_up)); dim++) {
    for (int i = 0; dim == look_up->expert_dim && i < count; i++)
      operands[next++] = indices[i];
    if (dim == look_up->expert_dim)
      continue;
    int loop = looped->loops[look_up->dims[dim]];
    operands[next++] =
        loop == DIST_NO_LOOP ? dist_build_index(at, 0) : dist_build_loop_index(at, loop);
  }
  MlirValue element =
      dist_build_value(at, "tensor.extract", dist_element_of(table), operands, next);
  for (int i = 0; i < look_up->cast_count; i++) {
    MlirOperation cast = dist_build_clone(at, look_up->casts[i]);
    mlirOperationSetOperand(cast, 0, element);
    element = mlirOperationGetResult(cast, 0);
    if (dist_value_is_tensor(element))
      mlirValueSetType(element, dist_element_of(element));
  }
  return element;
}

static bool add_merges(DistPool *pool, MlirOperation reshape, DistMerges *merges) {
  const DistDescription *description = dist_describe(pool, reshape);
  DistDimRun runs[DIST_MAX_DIMS];
  for (int i = 0, count = description ? dist_reshape_runs(description, runs) : 0; i < count; i++) {
    DistMerge merge = {0};
    int long_dims = 0;
    for (int dim = runs[i].source.begin; dim < runs[i].source.end; dim++) {
      merge.sizes[merge.count] = description->ports.items[0].shape[dim];
      long_dims += merge.sizes[merge.count++] != 1;
    }
    if (long_dims > 1 && runs[i].result.end - runs[i].result.begin == 1 &&
        !DIST_PUSH(pool, merges, merge))
      return false;
  }
  return description != NULL;
}

bool dist_unmerge_look_ups(DistPool *pool, MlirOperation function) {
  DistMerges merges = {0};
  DistLookUp look_up;
  DIST_FOR_EACH_OP(op, dist_op_body(function)) {
    if (dist_op_is_reshape(op) && dist_look_up_read(mlirOperationGetOperand(op, 0), &look_up) &&
        dist_dim_count(dist_look_up_table(&look_up)) > 2 && !add_merges(pool, op, &merges))
      return false;
  }
  return merges.count == 0 || dist_unmerge(pool, function, &merges);
}

// ---- Products ----

static bool is_arithmetic(MlirOperation op, void *root) {
  return op.ptr == root || dist_op_in_dialect(op, "arith") || dist_op_is(op, "linalg.yield");
}

static bool adds_to_result(MlirOperation op) {
  MlirOperation sum = dist_value_owner(yielded(op));
  MlirValue total = dist_body_argument(op, 2);
  return (dist_op_is(sum, "arith.addf") || dist_op_is(sum, "arith.addi")) &&
         dist_value_has_one_use(total) &&
         mlirOperationEqual(mlirOpOperandGetOwner(mlirValueGetFirstUse(total)), sum) &&
         dist_walk(op, is_arithmetic, op.ptr);
}

// Whether one of the table's dims is summed over, and another is the result's alone.
static bool takes_matrices(const DistRoutedProduct *product) {
  const DistLookUp *look_up = &product->look_up;
  bool has_depth = false, has_columns = false;
  for (int dim = 0; dim < dist_dim_count(dist_look_up_table(look_up)); dim++) {
    if (dim == look_up->expert_dim)
      continue;
    int loop = product->operands[product->side].loops[look_up->dims[dim]];
    bool in_result = dist_looped_dim(&product->operands[2], loop) >= 0;
    bool in_other = dist_looped_dim(&product->operands[!product->side], loop) >= 0;
    if (!in_result && !in_other)
      return false;
    has_depth |= !in_result;
    has_columns |= !in_other;
  }
  return has_depth && has_columns;
}

bool dist_routed_product_read(MlirOperation op, DistRoutedProduct *out) {
  if (!dist_op_in_dialect(op, "linalg") || mlirOperationGetNumOperands(op) != 3 ||
      mlirOperationGetNumResults(op) != 1)
    return false;
  for (int i = 0; i < 3; i++)
    if (!dist_looped_read(op, i, &out->operands[i]))
      return false;
  out->loop_count =
      (int)mlirAffineMapGetNumDims(dist_map_at(mlirLinalgGetIndexingMapsAttribute(op), 0));
  DistRows rows;
  for (out->side = 0; out->side < 2 && out->loop_count < DIST_MAX_DIMS; out->side++)
    if (dist_look_up_read(out->operands[out->side].tensor, &out->look_up) && takes_matrices(out) &&
        dist_rows_follow(&out->operands[out->side], out->look_up.rows, &out->operands[2], &rows))
      return mlirBlockGetNumArguments(dist_op_body(op)) == 3 && adds_to_result(op);
  return false;
}
