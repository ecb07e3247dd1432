#include "runtime/format/validate.h"

#include "runtime/format/code.h"
#include "runtime/format/pieces.h"
#include "runtime/format/sizes.h"
#include "runtime/format/types.h"

#include <stdlib.h>

const char *distrt_program_location(const Distrt__Pb__Program *program, uint32_t location) {
  return location < program->n_locations ? program->locations[location] : "";
}

static DistrtStatus validate_expressions(const Distrt__Pb__Program *program) {
  DISTRT_REQUIRE(program->dim_count <= program->n_expressions, "it has %u `?` dims but %zu sizes",
                 program->dim_count, program->n_expressions);
  for (size_t i = 0; i < program->n_expressions; i++) {
    const Distrt__Pb__Expression *expression = program->expressions[i];
    bool valid = expression->op == DISTRT__PB__EXPRESSION__OP__DIM
                     ? expression->lhs >= 0 && expression->lhs < program->dim_count
                     : (unsigned)expression->op <= DISTRT__PB__EXPRESSION__OP__LESS &&
                           ~expression->lhs < (int64_t)i && ~expression->rhs < (int64_t)i;
    DISTRT_REQUIRE(valid, "size %zu has an unknown op or operand", i);
  }
  for (size_t i = 0; i < program->n_requirements; i++)
    DISTRT_REQUIRE(distrt_size_is_valid(program, program->requirements[i]->condition),
                   "requirement %zu has an unknown size", i);
  return NULL;
}

static DistrtStatus validate_tensor(const Distrt__Pb__Program *program,
                                    const Distrt__Pb__Tensor *tensor, bool is_argument) {
  DISTRT_REQUIRE(distrt_type_takes((DistrtType)tensor->type, (DistrtReduce)tensor->reduce),
                 "it has an unknown type, or a reduction that its type cannot take");
  DISTRT_REQUIRE(tensor->terms <= program->world && tensor->divisor <= program->world,
                 "it has more terms than there are ranks");
  DISTRT_REQUIRE(tensor->terms <= 1 || tensor->reduce != DISTRT__PB__REDUCE__NONE,
                 "it has terms but no reduction");
  DISTRT_REQUIRE(tensor->updates <= (is_argument ? 0 : program->n_arguments),
                 "it updates an argument that does not exist");
  return NULL;
}

// `seen_in[r]` is one more than the last group that held rank r.
static DistrtStatus validate_groups(const Distrt__Pb__Program *program, size_t *seen_in) {
  for (size_t i = 0; i < program->n_groups; i++) {
    const Distrt__Pb__Group *group = program->groups[i];
    DISTRT_REQUIRE(group->n_ranks > 0, "group %zu is empty", i);
    for (size_t m = 0; m < group->n_ranks; m++) {
      uint32_t rank = group->ranks[m];
      DISTRT_REQUIRE(rank < program->world && seen_in[rank] != i + 1,
                     "rank %u of group %zu is repeated or outside the world", rank, i);
      seen_in[rank] = i + 1;
    }
  }
  return NULL;
}

DistrtStatus distrt_program_validate(const Distrt__Pb__Program *program) {
  DISTRT_REQUIRE(program->world >= 1 && program->world <= DISTRT_MAX_WORLD,
                 "it has %u ranks, outside the limits of 1 to %d", program->world,
                 DISTRT_MAX_WORLD);
  DISTRT_REQUIRE((unsigned)program->target <= DISTRT_TARGET_CUDA, "it has an unknown target");
  DISTRT_TRY(validate_expressions(program));
  DISTRT_TRY(distrt_appendix_validate(program));
  DISTRT_TRY(distrt_pieces_validate(program));
  for (size_t i = 0; i < program->n_arguments; i++)
    DISTRT_TRY(distrt_status_wrap(validate_tensor(program, program->arguments[i], true),
                                  "argument %zu", i));
  for (size_t i = 0; i < program->n_results; i++)
    DISTRT_TRY(
        distrt_status_wrap(validate_tensor(program, program->results[i], false), "result %zu", i));
  size_t *seen_in = calloc(program->world, sizeof *seen_in);
  if (!seen_in)
    return distrt_out_of_memory();
  DistrtStatus status = validate_groups(program, seen_in);
  free(seen_in);
  return status;
}
