// dist.sort. Each element becomes an unsigned key, the least of which comes first, and the keys
// become rows of a matrix. What orders a row depends on its length and on how much of it is kept:
//
// - One element is two reductions: the least key, and its first place.
// - In a short row, an element's place is the number of those that come before it.
// - A long row gets a radix sort, whose number of passes does not depend on a `?` length.
// - If few are kept, they lie in as many blocks, those with the least keys. Only these are sorted.
//
// All are stable, so keys of all ones can pad a row. A NULL expression or value means an error.
#include "core/box.h"
#include "passes/kernels/ops/ops.h"
#include "passes/kernels/reduction.h"

enum {
  SHORT_ROW = 128,
  DIGIT_BITS = 8,
  DIGITS = 1 << DIGIT_BITS,
  RADIX_CHUNK = 2048, // the keys that one work item counts and places
  WORTH_PRUNING = 16, // times as many as are kept
};

typedef struct Sorter {
  DistLowering *lowering;
  DistExprs *exprs;
  DistSize row_count;
} Sorter;

// A matrix, over loop 0 for the row and loop 1 for the place in it.
typedef struct Rows {
  DistExpr *value;
  DistSize length;
  int bits; // that tell keys apart
} Rows;

static DistExpr *loop(const Sorter *sorter, size_t number) {
  return dist_expr_loop(sorter->exprs, number);
}

// loop 1 * length + loop 2
static DistExpr *in_block(const Sorter *sorter, DistSize length) {
  return dist_expr_index(sorter->exprs, &(DistAffine){.strides = {0, length, 1}});
}

static DistExpr *as_index(const Sorter *sorter, DistExpr *place) {
  return dist_expr_cast(sorter->exprs, LLVMZExt, place, DIST_I64);
}

static DistExpr *as_place(const Sorter *sorter, DistExpr *index) {
  return dist_expr_cast(sorter->exprs, LLVMTrunc, index, DIST_I32);
}

static DistExpr *at(const Sorter *sorter, Rows rows, DistExpr *place) {
  return dist_expr_substitute(sorter->exprs, rows.value,
                              (DistExpr *[]){loop(sorter, 0), as_index(sorter, place)});
}

static DistExpr *at_or_padding(const Sorter *sorter, Rows keys, DistExpr *index, DistSize padded) {
  DistExprs *exprs = sorter->exprs;
  if (padded == keys.length)
    return at(sorter, keys, index);
  DistExpr *exists =
      dist_expr_compare(exprs, LLVMIntSLT, index, dist_expr_size(exprs, keys.length));
  DistExpr *key =
      at(sorter, keys, dist_expr_select(exprs, exists, index, dist_expr_size(exprs, 0)));
  return dist_expr_select(exprs, exists, key, dist_expr_constant(exprs, key->type, -1));
}

static Rows allocate(const Sorter *sorter, DistElementType type, DistSize length, int bits) {
  DistTensor matrix = {type, 2, .extents = {sorter->row_count, length}};
  return (Rows){dist_tensor_allocate(sorter->lowering, &matrix, type, NULL), length, bits};
}

// A new matrix of `blocks` times `length` columns, from a value over loops 0, 1 and 2.
static Rows store(const Sorter *sorter, DistExpr *value, DistSize blocks, DistSize length,
                  int bits) {
  Rows rows = allocate(sorter, value->type,
                       dist_size_multiply(sorter->lowering->sizes, blocks, length), bits);
  if (!rows.value)
    return rows;
  DistNest nest = {3,
                   3,
                   1,
                   .extents = {sorter->row_count, blocks, length},
                   .places = {at(sorter, rows, in_block(sorter, length))},
                   .values = {value}};
  return dist_queue_nest(sorter->lowering, &nest) ? rows : (Rows){0};
}

// Column i of the result reduces loop 2, at step i of loop 1.
static Rows reduce(const Sorter *sorter, DistExpr *step, int64_t initial, DistSize columns,
                   DistSize steps, int bits) {
  Rows rows = allocate(sorter, step->type, columns, bits);
  if (!rows.value)
    return rows;
  DistNest nest = {3,
                   2,
                   1,
                   .extents = {sorter->row_count, columns, steps},
                   .places = {rows.value},
                   .initials = {dist_expr_constant(sorter->exprs, step->type, initial)},
                   .values = {step}};
  return dist_launch_reduction(sorter->lowering, &nest) ? rows : (Rows){0};
}

static Rows least(const Sorter *sorter, DistExpr *value, DistSize columns, DistSize steps,
                  int bits) {
  DistExpr *so_far = dist_expr_carried(sorter->exprs, value->type, 0);
  return reduce(sorter, dist_expr_intrinsic(sorter->exprs, "llvm.umin", so_far, value, NULL), -1,
                columns, steps, bits);
}

// These give the places of the keys, in sorted order, as i32.

static Rows find_first(const Sorter *sorter, Rows keys) {
  DistExprs *exprs = sorter->exprs;
  DistExpr *key = at(sorter, keys, loop(sorter, 2));
  Rows best = least(sorter, key, 1, keys.length, keys.bits);
  if (!best.value)
    return best;
  DistExpr *place =
      dist_expr_select(exprs, dist_expr_compare(exprs, LLVMIntEQ, key, best.value),
                       as_place(sorter, loop(sorter, 2)), dist_expr_constant(exprs, DIST_I32, -1));
  return least(sorter, place, 1, keys.length, 32);
}

static Rows sort_by_counting(const Sorter *sorter, Rows keys) {
  DistExprs *exprs = sorter->exprs;
  DistExpr *rival = at(sorter, keys, loop(sorter, 2));
  DistExpr *is_earlier = dist_expr_compare(exprs, LLVMIntSLT, as_place(sorter, loop(sorter, 2)),
                                           as_place(sorter, loop(sorter, 1)));
  DistExpr *wins =
      dist_expr_select(exprs, is_earlier, dist_expr_compare(exprs, LLVMIntULE, rival, keys.value),
                       dist_expr_compare(exprs, LLVMIntULT, rival, keys.value));
  DistExpr *count = dist_expr_binary(exprs, LLVMAdd, dist_expr_carried(exprs, DIST_I32, 0),
                                     dist_expr_cast(exprs, LLVMZExt, wins, DIST_I32));
  Rows ranks = reduce(sorter, count, 0, keys.length, keys.length, 32);
  Rows order = allocate(sorter, DIST_I32, keys.length, 32);
  if (!ranks.value || !order.value)
    return (Rows){0};
  DistNest nest = {2,
                   2,
                   1,
                   .extents = {sorter->row_count, keys.length},
                   .places = {at(sorter, order, ranks.value)},
                   .values = {as_place(sorter, loop(sorter, 1))}};
  return dist_queue_nest(sorter->lowering, &nest) ? order : (Rows){0};
}

// Turns each chunk's count of each digit into the place of its first key with that digit.
static bool count_to_places(const Sorter *sorter, Rows counts, DistSize chunks) {
  DistExprs *exprs = sorter->exprs;
  Rows total = store(sorter, dist_expr_constant(exprs, DIST_I32, 0), 1, 1, 32);
  if (!total.value)
    return false;
  DistExpr *count =
      at(sorter, counts, dist_expr_index(exprs, &(DistAffine){.strides = {0, 1, DIGITS}}));
  DistNest nest = {3,
                   1,
                   2,
                   .in_order = true,
                   .extents = {sorter->row_count, DIGITS, chunks},
                   .places = {count, total.value},
                   .values = {total.value, dist_expr_binary(exprs, LLVMAdd, total.value, count)}};
  return dist_queue_nest(sorter->lowering, &nest);
}

// Orders both matrices by the keys' lowest digit, and shifts that out, so that passes are alike.
static bool radix_pass(const Sorter *sorter, DistSize chunks, DistSize length, Rows *keys,
                       Rows *order) {
  DistExprs *exprs = sorter->exprs;
  DistElementType type = keys->value->type;
  Rows counts = store(sorter, dist_expr_constant(exprs, DIST_I32, 0), chunks, DIGITS, 32);
  Rows next_keys = allocate(sorter, type, keys->length, keys->bits - DIGIT_BITS);
  Rows next_order = allocate(sorter, DIST_I32, keys->length, 32);
  if (!counts.value || !next_keys.value || !next_order.value)
    return false;
  DistExpr *key = at(sorter, *keys, in_block(sorter, length));
  DistExpr *digit =
      dist_expr_binary(exprs, LLVMAnd, key, dist_expr_constant(exprs, type, DIGITS - 1));
  DistExpr *count =
      at(sorter, counts,
         dist_expr_binary(exprs, LLVMAdd, as_index(sorter, digit),
                          dist_expr_index(exprs, &(DistAffine){.strides = {0, DIGITS}})));
  DistNest nest = {
      3,
      2,
      1,
      .in_order = true,
      .extents = {sorter->row_count, chunks, length},
      .places = {count},
      .values = {dist_expr_binary(exprs, LLVMAdd, count, dist_expr_constant(exprs, DIST_I32, 1))}};
  if (!dist_queue_nest(sorter->lowering, &nest) || !count_to_places(sorter, counts, chunks))
    return false;
  nest.output_count = 3;
  nest.places[1] = at(sorter, next_keys, count);
  nest.values[1] =
      dist_expr_binary(exprs, LLVMLShr, key, dist_expr_constant(exprs, type, DIGIT_BITS));
  nest.places[2] = at(sorter, next_order, count);
  nest.values[2] = at(sorter, *order, in_block(sorter, length));
  *keys = next_keys;
  *order = next_order;
  return dist_queue_nest(sorter->lowering, &nest);
}

static Rows sort_by_radix(const Sorter *sorter, Rows keys) {
  DistSizes *sizes = sorter->lowering->sizes;
  DistSize chunks =
      dist_size_apply(sizes, DIST_SIZE_MAX, 1,
                      dist_size_apply(sizes, DIST_SIZE_CEIL_DIVIDE, keys.length, RADIX_CHUNK));
  DistSize length = dist_size_apply(sizes, DIST_SIZE_CEIL_DIVIDE, keys.length, chunks);
  DistSize padded = dist_size_multiply(sizes, chunks, length);
  DistExpr *index = in_block(sorter, length);
  if (padded != keys.length)
    keys = store(sorter, at_or_padding(sorter, keys, index, padded), chunks, length, keys.bits);
  Rows order = store(sorter, as_place(sorter, index), chunks, length, 32);
  while (keys.value && order.value && keys.bits > 0)
    if (!radix_pass(sorter, chunks, length, &keys, &order))
      return (Rows){0};
  return keys.value ? order : keys;
}

static Rows sort_all(const Sorter *sorter, Rows keys) {
  if (!keys.value)
    return keys;
  return dist_size_is_constant(keys.length) && keys.length <= SHORT_ROW
             ? sort_by_counting(sorter, keys)
             : sort_by_radix(sorter, keys);
}

static Rows sort_best_blocks(const Sorter *sorter, Rows keys, int64_t kept) {
  DistExprs *exprs = sorter->exprs;
  int64_t length = 4; // so that there are about as many blocks as candidates
  while (2 * length * length * kept <= keys.length)
    length *= 2;
  int64_t blocks = dist_chunk_size(keys.length, length), padded = blocks * length;
  DistExpr *key = at_or_padding(sorter, keys, in_block(sorter, length), padded);
  Rows best = sort_all(sorter, least(sorter, key, blocks, length, keys.bits));
  best.length = kept;
  // Candidates keep their order in the row, which breaks ties.
  Rows ascending = sort_all(sorter, best);
  if (!ascending.value)
    return ascending;
  DistExpr *start =
      dist_expr_binary(exprs, LLVMMul, as_index(sorter, at(sorter, best, ascending.value)),
                       dist_expr_size(exprs, length));
  DistExpr *index = dist_expr_binary(exprs, LLVMAdd, start, loop(sorter, 2));
  Rows places = store(sorter, as_place(sorter, index), kept, length, 32);
  Rows order = sort_all(
      sorter, store(sorter, at_or_padding(sorter, keys, index, padded), kept, length, keys.bits));
  return places.value && order.value ? store(sorter, at(sorter, places, order.value), kept, 1, 32)
                                     : (Rows){0};
}

static Rows sort_rows(const Sorter *sorter, Rows keys, DistSize kept) {
  if (kept == 1)
    return find_first(sorter, keys);
  if (dist_size_is_constant(kept) && keys.length > SHORT_ROW && keys.length / WORTH_PRUNING >= kept)
    return sort_best_blocks(sorter, keys, kept);
  return sort_all(sorter, keys);
}

static DistExpr *float_key(DistExprs *exprs, DistExpr *x, int bits) {
  DistElementType real = x->type == DIST_F64 ? DIST_F64 : DIST_F32;
  DistElementType type = real == DIST_F64 ? DIST_I64 : DIST_I32;
  int width = dist_element_bits(type);
  x = dist_expr_convert_float(exprs, x, real);
  DistExpr *one_zero = dist_expr_binary(exprs, LLVMFAdd, x, dist_expr_float(exprs, real, 0));
  DistExpr *key = dist_expr_cast(exprs, LLVMBitCast, one_zero, type);
  DistExpr *flips = dist_expr_binary(
      exprs, LLVMOr,
      dist_expr_binary(exprs, LLVMAShr, key, dist_expr_constant(exprs, type, width - 1)),
      dist_expr_constant(exprs, type, (int64_t)(UINT64_C(1) << (width - 1))));
  key = dist_expr_select(exprs, dist_expr_compare(exprs, LLVMRealUNO, x, x),
                         dist_expr_constant(exprs, type, -1),
                         dist_expr_binary(exprs, LLVMXor, key, flips));
  return dist_expr_binary(exprs, LLVMLShr, key, dist_expr_constant(exprs, type, width - bits));
}

static DistExpr *key_of(DistExprs *exprs, const DistTensor *input, bool descending, int *out_bits) {
  DistElementClass element_class = dist_element_info(input->element)->element_class;
  int bits = dist_element_bits(input->element);
  if (element_class == DIST_CLASS_FLOAT && input->element != DIST_BF16 && bits < 32)
    bits = 32;
  DistElementType type = bits > 32 ? DIST_I64 : DIST_I32;
  DistExpr *key = element_class == DIST_CLASS_FLOAT
                      ? float_key(exprs, input->value, bits)
                      : dist_expr_cast(exprs, LLVMZExt, input->value, type);
  uint64_t flips = (element_class == DIST_CLASS_SIGNED ? UINT64_C(1) << (bits - 1) : 0) ^
                   (descending ? UINT64_MAX >> (64 - bits) : 0);
  *out_bits = bits;
  return dist_expr_binary(exprs, LLVMXor, key, dist_expr_constant(exprs, type, (int64_t)flips));
}

// The matrix's element for each one of a tensor, whose other dims number the rows.
static DistExpr *over_dims(const Sorter *sorter, Rows rows, const DistTensor *tensor, size_t axis) {
  DistAffine row = {0};
  DistSize stride = 1;
  for (size_t dim = tensor->dim_count; dim-- > 0;) {
    if (dim == axis)
      continue;
    row.strides[dim] = stride;
    stride = dist_size_multiply(sorter->lowering->sizes, stride, tensor->extents[dim]);
  }
  return dist_expr_substitute(
      sorter->exprs, rows.value,
      (DistExpr *[]){dist_expr_index(sorter->exprs, &row), loop(sorter, axis)});
}

static Rows store_keys(const Sorter *sorter, const DistTensor *input, size_t axis) {
  DistTensor keys = *input;
  int bits = 0;
  keys.value = key_of(sorter->exprs, input,
                      !DIST_IS_NULL(dist_op_attr(sorter->lowering->op, "descending")), &bits);
  Rows rows = allocate(sorter, keys.value->type, input->extents[axis], bits);
  return rows.value && dist_tensor_store(sorter->lowering, &keys,
                                         over_dims(sorter, rows, input, axis), NULL)
             ? rows
             : (Rows){0};
}

static bool require_below(DistLowering *lowering, DistSize size, DistSize bound,
                          const char *message) {
  return dist_builder_require(
      lowering->builder, dist_size_apply(lowering->sizes, DIST_SIZE_LESS, size, bound), message);
}

bool dist_lower_sort(DistLowering *lowering) {
  DistExprs *exprs = &lowering->exprs;
  DistTensor *input = dist_lowering_operand(lowering, 0);
  if (!input || !dist_tensor_materialize(lowering, input))
    return false;
  size_t axis = (size_t)dist_attr_int_or(dist_op_attr(lowering->op, "dim"), 0);
  DistSize length = input->extents[axis];
  int64_t stated = mlirShapedTypeGetDimSize(dist_lower_result_type(lowering), (intptr_t)axis);
  DistSize kept = stated == DIST_DYNAMIC ? length : stated;
  if (!require_below(lowering, length, INT64_C(1) << 30,
                     "dist.sort takes rows of under 2^30 elements") ||
      !require_below(lowering, kept, dist_size_add(lowering->sizes, length, 1),
                     "dist.sort keeps more elements than its input has"))
    return false;
  DistTensor values = {input->element, .dim_count = input->dim_count};
  for (size_t dim = 0; dim < input->dim_count; dim++)
    values.extents[dim] = dim == axis ? 1 : input->extents[dim];
  Sorter sorter = {lowering, exprs,
                   dist_size_product(lowering->sizes, values.extents, values.dim_count)};
  values.extents[axis] = kept;
  DistTensor indices = values;
  values.value = dist_expr_constant(exprs, input->value->type, 0);
  indices.value = dist_expr_size(exprs, 0);
  if (kept != 0 && sorter.row_count != 0) {
    Rows keys = store_keys(&sorter, input, axis);
    Rows order = keys.value ? sort_rows(&sorter, keys, kept) : keys;
    if (!order.value)
      return false;
    DistExpr *coordinates[DIST_MAX_LOOPS];
    dist_tensor_coordinates(lowering, &values, coordinates);
    indices.value = coordinates[axis] = as_index(&sorter, over_dims(&sorter, order, &values, axis));
    values.value = dist_expr_substitute(exprs, input->value, coordinates);
  }
  return dist_fusion_define(lowering, 0, &values) && dist_fusion_define(lowering, 1, &indices);
}
