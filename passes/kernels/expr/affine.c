#include "passes/kernels/expr/affine.h"

#include <string.h>

// Nodes are shared, so a search that keeps no notes needs a limit on its steps.
enum { MOST_STEPS = 256 };

static bool is_nonnegative(const DistSizes *sizes, DistSize size, int *steps) {
  if (dist_size_is_constant(size))
    return true;
  if (++*steps > MOST_STEPS)
    return false;
  const DistSizeEntry *entry = dist_size_entry(sizes, size);
  switch (entry->op) {
  case DIST_SIZE_DIM:
  case DIST_SIZE_RECEIVED:
  case DIST_SIZE_EQUAL:
  case DIST_SIZE_LESS:
    return true;
  case DIST_SIZE_SUBTRACT:
    return false;
  case DIST_SIZE_MAX:
    return is_nonnegative(sizes, entry->left, steps) || is_nonnegative(sizes, entry->right, steps);
  default:
    return is_nonnegative(sizes, entry->left, steps) && is_nonnegative(sizes, entry->right, steps);
  }
}

bool dist_size_is_nonnegative(const DistSizes *sizes, DistSize size) {
  return is_nonnegative(sizes, size, &(int){0});
}

bool dist_size_is_at_most(const DistSizes *sizes, DistSize size, DistSize bound) {
  int64_t integer;
  if (size == bound || bound == INT64_MAX)
    return true;
  if (dist_size_as_integer(sizes, size, &integer) && integer <= 0)
    return dist_size_is_nonnegative(sizes, bound);
  DistSize rest, bound_rest;
  return dist_size_factor(sizes, size, &rest) <= dist_size_factor(sizes, bound, &bound_rest) &&
         rest == bound_rest && dist_size_is_nonnegative(sizes, rest);
}

static DistSize subtract(DistSizes *sizes, DistSize left, DistSize right) {
  return dist_size_apply(sizes, DIST_SIZE_SUBTRACT, left, right);
}

static DistSize less(DistSizes *sizes, DistSize left, DistSize right) {
  if (dist_size_is_at_most(sizes, right, left))
    return 0;
  int64_t integer;
  if (dist_size_as_integer(sizes, left, &integer) && integer < 0 &&
      dist_size_is_nonnegative(sizes, right))
    return 1;
  return dist_size_apply(sizes, DIST_SIZE_LESS, left, right);
}

static bool is_truth(const DistSizes *sizes, DistSize size) {
  DistSizeOp op = dist_size_is_constant(size) ? DIST_SIZE_DIM : dist_size_entry(sizes, size)->op;
  return op == DIST_SIZE_EQUAL || op == DIST_SIZE_LESS;
}

// 1 if the size is 0, and otherwise 0.
static DistSize negate(DistSizes *sizes, DistSize truth) {
  const DistSizeEntry *entry = is_truth(sizes, truth) ? dist_size_entry(sizes, truth) : NULL;
  if (entry && entry->op == DIST_SIZE_EQUAL && entry->left == 0 && is_truth(sizes, entry->right))
    return entry->right;
  return dist_size_apply(sizes, DIST_SIZE_EQUAL, truth, 0);
}

static DistSize extreme(DistSizes *sizes, DistSizeOp op, DistSize left, DistSize right) {
  if (dist_size_is_at_most(sizes, left, right))
    return op == DIST_SIZE_MIN ? left : right;
  if (dist_size_is_at_most(sizes, right, left))
    return op == DIST_SIZE_MIN ? right : left;
  return dist_size_apply(sizes, op, left, right);
}

static DistSize choose(DistSizes *sizes, DistSize truth, DistSize then, DistSize otherwise) {
  if (then == otherwise)
    return then;
  return dist_size_add(sizes, dist_size_multiply(sizes, truth, then),
                       dist_size_multiply(sizes, negate(sizes, truth), otherwise));
}

// Exports divide by a dim that may be 0 and then ignore the quotient, so that must not fail.
static DistSize divide_toward_zero(DistSizes *sizes, DistSize left, DistSize right) {
  if (!dist_size_is_constant(right))
    right = dist_size_add(sizes, right, negate(sizes, right));
  DistSize signs_differ = negate(
      sizes, dist_size_apply(sizes, DIST_SIZE_EQUAL, less(sizes, left, 0), less(sizes, right, 0)));
  return choose(sizes, signs_differ, dist_size_apply(sizes, DIST_SIZE_CEIL_DIVIDE, left, right),
                dist_size_apply(sizes, DIST_SIZE_FLOOR_DIVIDE, left, right));
}

static bool compare_sizes(DistSizes *sizes, int predicate, DistSize left, DistSize right,
                          DistSize *out_truth) {
  if (predicate == LLVMIntEQ || predicate == LLVMIntNE) {
    bool differ = less(sizes, left, right) == 1 || less(sizes, right, left) == 1;
    DistSize equal = differ       ? 0
                     : right == 0 ? negate(sizes, left)
                                  : dist_size_apply(sizes, DIST_SIZE_EQUAL, left, right);
    *out_truth = predicate == LLVMIntEQ ? equal : negate(sizes, equal);
    return true;
  }
  if (predicate < LLVMIntSGT) {
    predicate += LLVMIntSGT - LLVMIntUGT;
    if (!dist_size_is_nonnegative(sizes, left) || !dist_size_is_nonnegative(sizes, right))
      return false;
  }
  bool swapped = predicate == LLVMIntSGT || predicate == LLVMIntSLE;
  DistSize strict = swapped ? less(sizes, right, left) : less(sizes, left, right);
  *out_truth = predicate == LLVMIntSGT || predicate == LLVMIntSLT ? strict : negate(sizes, strict);
  return true;
}

static bool divide_sizes(DistSizes *sizes, int opcode, DistSize left, DistSize right,
                         DistSize *out_size) {
  bool is_signed = opcode == LLVMSDiv || opcode == LLVMSRem;
  if (right == 0 || (!is_signed && !(dist_size_is_nonnegative(sizes, left) &&
                                     dist_size_is_nonnegative(sizes, right))))
    return false;
  *out_size = divide_toward_zero(sizes, left, right);
  if (opcode == LLVMSRem || opcode == LLVMURem)
    *out_size = subtract(sizes, left, dist_size_multiply(sizes, *out_size, right));
  return true;
}

// The operations that are not linear, on operands that depend on no loop.
static bool apply_to_sizes(DistSizes *sizes, const DistExpr *expr, DistSize left, DistSize right,
                           DistSize *out_size) {
  if (expr->kind == DIST_EXPR_COMPARE)
    return (expr->operands[0]->type != DIST_I1 || expr->code <= LLVMIntNE) &&
           compare_sizes(sizes, expr->code, left, right, out_size);
  if (expr->type == DIST_I1) {
    if (expr->kind != DIST_EXPR_BINARY || expr->code < LLVMAnd || expr->code > LLVMXor)
      return false;
    *out_size = expr->code == LLVMAnd ? dist_size_multiply(sizes, left, right)
                : expr->code == LLVMOr
                    ? less(sizes, 0, dist_size_add(sizes, left, right))
                    : negate(sizes, dist_size_apply(sizes, DIST_SIZE_EQUAL, left, right));
    return true;
  }
  if (expr->kind == DIST_EXPR_INTRINSIC) {
    const char *name = expr->name + strlen("llvm.");
    bool is_min = strcmp(name + 1, "min") == 0;
    if ((!is_min && strcmp(name + 1, "max") != 0) ||
        (*name == 'u' &&
         !(dist_size_is_nonnegative(sizes, left) && dist_size_is_nonnegative(sizes, right))))
      return false;
    *out_size = extreme(sizes, is_min ? DIST_SIZE_MIN : DIST_SIZE_MAX, left, right);
    return true;
  }
  return expr->code >= LLVMUDiv && expr->code <= LLVMSRem &&
         divide_sizes(sizes, expr->code, left, right, out_size);
}

typedef struct Reader {
  DistSizes *sizes;
  const DistSize *extents;
  int steps;
} Reader;

static bool read_affine(Reader *reader, const DistExpr *expr, DistAffine *out_affine);

static bool read_select(Reader *reader, const DistExpr *expr, DistAffine *out_affine) {
  DistSizes *sizes = reader->sizes;
  DistAffine truth, then;
  if (expr->operands[0]->loops || !read_affine(reader, expr->operands[0], &truth))
    return false;
  if (dist_size_is_constant(truth.offset))
    return read_affine(reader, expr->operands[truth.offset ? 1 : 2], out_affine);
  if (!read_affine(reader, expr->operands[1], &then) ||
      !read_affine(reader, expr->operands[2], out_affine))
    return false;
  out_affine->offset = choose(sizes, truth.offset, then.offset, out_affine->offset);
  for (size_t loop = 0; loop < DIST_MAX_LOOPS; loop++) {
    DistSize *stride = &out_affine->strides[loop];
    // Exports broadcast with `extent == 1 ? 0 : i`, which is just i.
    if (*stride != then.strides[loop] &&
        truth.offset != dist_size_apply(sizes, DIST_SIZE_EQUAL, reader->extents[loop], 1))
      *stride = choose(sizes, truth.offset, then.strides[loop], *stride);
  }
  return true;
}

static bool read_cast(Reader *reader, const DistExpr *expr, DistAffine *out_affine) {
  const DistExpr *operand = expr->operands[0];
  if (expr->type == DIST_I1 || !read_affine(reader, operand, out_affine))
    return false;
  if (operand->type == DIST_I1)
    return expr->code == LLVMZExt;
  return expr->code != LLVMZExt ||
         (!operand->loops && dist_size_is_nonnegative(reader->sizes, out_affine->offset));
}

static bool read_operation(Reader *reader, const DistExpr *expr, DistAffine *out_affine) {
  DistSizes *sizes = reader->sizes;
  DistAffine left, right;
  if (!expr->operands[1] || !read_affine(reader, expr->operands[0], &left) ||
      !read_affine(reader, expr->operands[1], &right))
    return false;
  bool arithmetic = expr->kind == DIST_EXPR_BINARY && expr->type != DIST_I1;
  DistSizeOp op = expr->code == LLVMAdd ? DIST_SIZE_ADD : DIST_SIZE_SUBTRACT;
  if (arithmetic && (expr->code == LLVMAdd || expr->code == LLVMSub)) {
    out_affine->offset = dist_size_apply(sizes, op, left.offset, right.offset);
    for (size_t loop = 0; loop < DIST_MAX_LOOPS; loop++)
      out_affine->strides[loop] =
          dist_size_apply(sizes, op, left.strides[loop], right.strides[loop]);
    return true;
  }
  if (arithmetic && expr->code == LLVMMul) {
    bool left_varies = expr->operands[0]->loops != 0;
    DistSize scale = left_varies ? right.offset : left.offset;
    *out_affine = left_varies ? left : right;
    out_affine->offset = dist_size_multiply(sizes, scale, out_affine->offset);
    for (size_t loop = 0; loop < DIST_MAX_LOOPS; loop++)
      out_affine->strides[loop] = dist_size_multiply(sizes, scale, out_affine->strides[loop]);
    return !left_varies || !expr->operands[1]->loops;
  }
  return !expr->loops &&
         apply_to_sizes(sizes, expr, left.offset, right.offset, &out_affine->offset);
}

static bool read_affine(Reader *reader, const DistExpr *expr, DistAffine *out_affine) {
  // Narrow integers wrap in earnest, so only their constants are read.
  bool wide =
      expr->type == DIST_I64 || expr->type == DIST_I1 || (expr->type == DIST_I32 && !expr->loops);
  if (expr->loads || expr->carried || dist_element_is_float(expr->type) ||
      (!wide && expr->kind != DIST_EXPR_CONSTANT) || ++reader->steps > MOST_STEPS)
    return false;
  *out_affine = (DistAffine){0};
  int64_t value;
  switch (expr->kind) {
  case DIST_EXPR_CONSTANT:
    value = expr->type == DIST_I1 ? expr->value != 0 : expr->value;
    out_affine->offset = dist_size_of_integer(reader->sizes, value);
    return true;
  case DIST_EXPR_INDEX:
    *out_affine = dist_expr_affine(expr);
    return true;
  case DIST_EXPR_GUARD: // only divisions have one here
    return read_affine(reader, expr->operands[1], out_affine);
  case DIST_EXPR_SELECT:
    return read_select(reader, expr, out_affine);
  case DIST_EXPR_CAST:
    if (!read_cast(reader, expr, out_affine))
      return false;
    break;
  default:
    if (!read_operation(reader, expr, out_affine))
      return false;
  }
  return expr->type != DIST_I32 ||
         !dist_size_as_integer(reader->sizes, out_affine->offset, &value) ||
         (value >= INT32_MIN && value <= INT32_MAX);
}

bool dist_expr_as_affine(DistExprs *exprs, const DistExpr *expr, const DistSize *extents,
                         DistAffine *out_affine) {
  // Constants that overflow are no error here: the value is left for a kernel to compute.
  bool was_invalid = exprs->sizes->invalid;
  exprs->sizes->invalid = false;
  bool read =
      read_affine(&(Reader){exprs->sizes, extents, 0}, expr, out_affine) && !exprs->sizes->invalid;
  exprs->sizes->invalid = was_invalid;
  return read;
}

bool dist_expr_as_size(DistExprs *exprs, const DistExpr *expr, DistSize *out_size) {
  DistAffine affine;
  if (expr->loops || !dist_expr_as_affine(exprs, expr, (DistSize[DIST_MAX_LOOPS]){0}, &affine))
    return false;
  *out_size = affine.offset;
  return true;
}

DistSize dist_affine_within(DistSizes *sizes, const DistAffine *affine, const DistSize *extents,
                            size_t loop_count, DistSize bound) {
  DistSize lowest = affine->offset, highest = affine->offset;
  size_t terms = 0;
  bool plain_loop = false;
  for (size_t loop = 0; loop < loop_count; loop++) {
    DistSize stride = affine->strides[loop];
    if (stride == 0)
      continue;
    terms++;
    plain_loop = stride == 1 && dist_size_is_at_most(sizes, extents[loop], bound);
    DistSize last = subtract(sizes, extents[loop], 1);
    DistSize down = extreme(sizes, DIST_SIZE_MIN, stride, 0);
    DistSize up = extreme(sizes, DIST_SIZE_MAX, stride, 0);
    lowest = dist_size_add(sizes, lowest, dist_size_multiply(sizes, down, last));
    highest = dist_size_add(sizes, highest, dist_size_multiply(sizes, up, last));
  }
  if (terms == 1 && plain_loop && affine->offset == 0)
    return 1;
  DistSize within =
      dist_size_multiply(sizes, negate(sizes, less(sizes, lowest, 0)), less(sizes, highest, bound));
  DistSize no_steps = negate(sizes, dist_size_product(sizes, extents, loop_count));
  return within == 1 ? 1 : less(sizes, 0, dist_size_add(sizes, within, no_steps));
}
