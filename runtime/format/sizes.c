#include "runtime/format/sizes.h"

#include "runtime/format/code.h"
#include "runtime/format/validate.h"

#include <inttypes.h>

static bool divide(int64_t lhs, int64_t rhs, bool round_up, int64_t *out_value) {
  if (rhs == 0 || (lhs == INT64_MIN && rhs == -1))
    return false;
  bool inexact = lhs % rhs != 0, positive = (lhs < 0) == (rhs < 0);
  *out_value = lhs / rhs + (inexact && round_up && positive) - (inexact && !round_up && !positive);
  return true;
}

static bool apply(Distrt__Pb__Expression__Op op, int64_t lhs, int64_t rhs, int64_t *out_value) {
  switch (op) {
  case DISTRT__PB__EXPRESSION__OP__ADD:
    return !__builtin_add_overflow(lhs, rhs, out_value);
  case DISTRT__PB__EXPRESSION__OP__SUB:
    return !__builtin_sub_overflow(lhs, rhs, out_value);
  case DISTRT__PB__EXPRESSION__OP__MUL:
    return !__builtin_mul_overflow(lhs, rhs, out_value);
  case DISTRT__PB__EXPRESSION__OP__FLOOR_DIV:
    return divide(lhs, rhs, false, out_value);
  case DISTRT__PB__EXPRESSION__OP__CEIL_DIV:
    return divide(lhs, rhs, true, out_value);
  case DISTRT__PB__EXPRESSION__OP__MIN:
    *out_value = lhs < rhs ? lhs : rhs;
    return true;
  case DISTRT__PB__EXPRESSION__OP__MAX:
    *out_value = lhs > rhs ? lhs : rhs;
    return true;
  case DISTRT__PB__EXPRESSION__OP__EQUAL:
    *out_value = lhs == rhs;
    return true;
  case DISTRT__PB__EXPRESSION__OP__LESS:
    *out_value = lhs < rhs;
    return true;
  default:
    return false;
  }
}

DistrtStatus distrt_sizes_evaluate(const Distrt__Pb__Program *program, const int64_t *dims,
                                   int64_t *out_values) {
  for (size_t i = 0; i < program->n_expressions; i++) {
    const Distrt__Pb__Expression *expression = program->expressions[i];
    if (expression->op == DISTRT__PB__EXPRESSION__OP__DIM) {
      out_values[i] = dims[expression->lhs];
      continue;
    }
    int64_t lhs = distrt_size_value(out_values, expression->lhs);
    int64_t rhs = distrt_size_value(out_values, expression->rhs);
    if (!apply(expression->op, lhs, rhs, &out_values[i]))
      return distrt_error(DISTRT_INVALID_ARGUMENT,
                          "a size computed from %" PRId64 " and %" PRId64 " %s", lhs, rhs,
                          rhs == 0 ? "divides by zero" : "overflows");
  }
  return NULL;
}

int64_t distrt_sizes_bytes(const int64_t *values, const int64_t *extents, size_t dim_count,
                           DistrtType type) {
  int64_t bytes = (int64_t)distrt_type_size(type);
  bool empty = false;
  for (size_t d = 0; d < dim_count; d++) {
    int64_t extent = distrt_size_value(values, extents[d]);
    empty |= extent == 0;
    if (extent < 0 || __builtin_mul_overflow(bytes, extent ? extent : 1, &bytes) ||
        bytes > DISTRT_MAX_BYTES)
      return -1;
  }
  return empty ? 0 : bytes;
}

static DistrtStatus check_tensor(const Distrt__Pb__Tensor *tensor, const int64_t *values) {
  if (distrt_sizes_bytes(values, tensor->shape, tensor->n_shape, (DistrtType)tensor->type) < 0)
    return distrt_error(DISTRT_INVALID_ARGUMENT,
                        "it has a negative dim, or is over the limit of 2^56 bytes");
  for (size_t i = 0; !tensor->like && i < tensor->n_pieces; i++) {
    const Distrt__Pb__Piece *piece = tensor->pieces[i];
    for (size_t d = 0; d < tensor->n_shape; d++) {
      int64_t size = distrt_size_value(values, tensor->shape[d]);
      int64_t offset = distrt_size_value(values, piece->offsets[d]);
      int64_t extent = distrt_size_value(values, piece->extents[d]);
      if (offset < 0 || extent < 0 || offset > size || extent > size - offset)
        return distrt_error(DISTRT_INVALID_ARGUMENT, "rank %u's piece lies outside dim %zu",
                            piece->rank, d);
    }
  }
  return NULL;
}

DistrtStatus distrt_sizes_check(const Distrt__Pb__Program *program, const int64_t *values) {
  for (size_t i = 0; i < program->n_requirements; i++) {
    const Distrt__Pb__Requirement *requirement = program->requirements[i];
    if (distrt_size_value(values, requirement->condition) != 0)
      continue;
    const char *location = distrt_program_location(program, requirement->location);
    return distrt_error(DISTRT_INVALID_ARGUMENT, "%s%s%s", location, *location ? ": " : "",
                        requirement->message);
  }
  for (size_t i = 0; i < program->n_arguments; i++)
    DISTRT_TRY(distrt_status_wrap(check_tensor(program->arguments[i], values), "argument %zu", i));
  for (size_t i = 0; i < program->n_results; i++)
    DISTRT_TRY(distrt_status_wrap(check_tensor(program->results[i], values), "result %zu", i));
  return NULL;
}
