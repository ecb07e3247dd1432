// dist.sort, dist.scan and dist.scatter.
#include "dialect/ir/verify.h"

static MlirType operand_type(MlirOperation op, intptr_t index) {
  return mlirValueGetType(mlirOperationGetOperand(op, index));
}

static bool sizes_agree(int64_t one, int64_t other) {
  return one == other || one == DIST_DYNAMIC || other == DIST_DYNAMIC;
}

static const char *read_shape(DistPool *pool, MlirOperation op, MlirType type,
                              DistShape *out_shape) {
  const char *problem = dist_type_check(pool, type);
  if (problem)
    return problem;
  dist_shape_from_type(type, out_shape);
  bool only_moves = dist_op_is(op, "dist.scatter") && DIST_IS_NULL(dist_op_attr(op, "kind"));
  if (!only_moves && dist_element_info(out_shape->element)->element_class == DIST_CLASS_COMPLEX)
    return dist_text(pool, "%s cannot compute with the complex numbers of %s", dist_op_name(op),
                     dist_shape_text(pool, out_shape));
  return NULL;
}

static const char *verify_kind(DistPool *pool, MlirOperation op, DistElementType element) {
  DistReduceKind kind;
  if (DIST_IS_NULL(dist_op_attr(op, "kind")))
    return NULL;
  if (!dist_op_combiner(op, &kind) || kind == DIST_REDUCE_AVG)
    return dist_text(pool, "%s cannot combine by %s; use sum, prod, max, min, any or all",
                     dist_op_name(op), dist_attr_text(pool, dist_op_attr(op, "kind")));
  return dist_reduce_check(pool, kind, element);
}

static const char *verify_sort(DistPool *pool, MlirOperation op, const DistShape *input, int dim) {
  int64_t kept = 0;
  for (intptr_t i = 0; i < 2; i++) {
    MlirType type = mlirValueGetType(mlirOperationGetResult(op, i));
    DistShape result;
    bool fits = dist_shape_from_type(type, &result) && result.dim_count == input->dim_count &&
                (i ? result.dims[dim] == kept : result.element == input->element);
    for (int other = 0; fits && other < input->dim_count; other++)
      fits = other == dim || result.dims[other] == input->dims[other];
    if (!fits)
      return dist_text(
          pool,
          "%s does not fit a sort of %s; its values and indices have one shape, which "
          "differs from the input's only on dim %d, and its values the input's elements",
          dist_type_text(pool, type), dist_shape_text(pool, input), dim);
    kept = result.dims[dim];
  }
  if (input->dims[dim] != DIST_DYNAMIC && (kept == DIST_DYNAMIC || kept > input->dims[dim]))
    return dist_text(pool, "dim %d of %s has size %" PRId64 "; keep a number from 0 to that", dim,
                     dist_shape_text(pool, input), input->dims[dim]);
  return NULL;
}

static const char *verify_indices(DistPool *pool, MlirOperation op, const DistShape *updates,
                                  intptr_t needed) {
  intptr_t count = mlirOperationGetNumOperands(op) - 2;
  if (count != needed)
    return dist_text(pool, "dims has -1 for %td dims, but there are %td index tensors", needed,
                     count);
  for (intptr_t i = 0; i < count; i++) {
    MlirType type = operand_type(op, 2 + i);
    bool fits = mlirShapedTypeGetRank(type) == updates->dim_count;
    for (int dim = 0; fits && dim < updates->dim_count; dim++) {
      int64_t size = mlirShapedTypeGetDimSize(type, dim);
      fits = size == 1 || sizes_agree(size, updates->dims[dim]);
    }
    if (!fits)
      return dist_text(pool,
                       "the indices %s do not fit the updates %s; give each dim their size, or 1",
                       dist_type_text(pool, type), dist_shape_text(pool, updates));
  }
  return NULL;
}

static const char *verify_piece(MlirOperation op, const DistShape *dest) {
  MlirAttribute offsets = dist_op_attr(op, "offsets"), whole = dist_op_attr(op, "whole_shape");
  if (DIST_IS_NULL(offsets) && DIST_IS_NULL(whole))
    return NULL;
  bool fits = !DIST_IS_NULL(offsets) && mlirDenseArrayGetNumElements(offsets) == dest->dim_count &&
              !DIST_IS_NULL(whole) && mlirDenseArrayGetNumElements(whole) == dest->dim_count;
  for (int dim = 0; fits && dim < dest->dim_count; dim++)
    fits = mlirDenseI64ArrayGetElement(offsets, dim) >= 0;
  return fits ? NULL : "offsets and whole_shape go together, with a size for each dim of dest";
}

static const char *verify_scatter(DistPool *pool, MlirOperation op, const DistShape *updates) {
  DistShape dest;
  const char *problem = read_shape(pool, op, operand_type(op, 1), &dest);
  if (problem)
    return problem;
  size_t count = 0;
  const int64_t *dims = dist_ints_attr_values(dist_op_attr(op, "dims"), &count);
  if (dest.element != updates->element || count != (size_t)dest.dim_count)
    return dist_text(pool, "to scatter %s into %s, they need one element type, and dims %d entries",
                     dist_shape_text(pool, updates), dist_shape_text(pool, &dest), dest.dim_count);
  unsigned taken = 0;
  for (int dim = 0; dim < dest.dim_count; dim++) {
    if (dims[dim] == -1)
      continue;
    if (dims[dim] < 0 || dims[dim] >= updates->dim_count || taken >> dims[dim] & 1 ||
        !sizes_agree(dest.dims[dim], updates->dims[dims[dim]]))
      return dist_text(pool,
                       "dim %d of %s cannot run along dim %" PRId64
                       " of %s; name a dim of its size that no other takes, or -1",
                       dim, dist_shape_text(pool, &dest), dims[dim],
                       dist_shape_text(pool, updates));
    taken |= 1U << dims[dim];
  }
  problem = verify_indices(pool, op, updates, dest.dim_count - __builtin_popcount(taken));
  return problem ? problem : verify_piece(op, &dest);
}

const char *dist_verify_compute(DistPool *pool, MlirOperation op) {
  DistShape input;
  const char *problem = read_shape(pool, op, operand_type(op, 0), &input);
  if (problem || (problem = verify_kind(pool, op, input.element)))
    return problem;
  if (dist_op_is(op, "dist.scatter"))
    return verify_scatter(pool, op, &input);
  int64_t dim = dist_attr_int_or(dist_op_attr(op, "dim"), 0);
  if (dim < 0 || dim >= input.dim_count)
    return dist_text(pool, "dim %" PRId64 " is out of range for %s; count its %d dims from 0", dim,
                     dist_shape_text(pool, &input), input.dim_count);
  return dist_op_is(op, "dist.sort") ? verify_sort(pool, op, &input, (int)dim) : NULL;
}
