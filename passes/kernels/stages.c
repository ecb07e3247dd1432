#include "passes/kernels/stages.h"

enum { MOST_REPEATS = 64, STACK_BYTES = 1 << 17 };

// The first stage that knows the final values of these reductions.
static size_t stage_after(const size_t *stage_of, uint32_t reductions) {
  size_t stage = 0;
  DIST_FOR_EACH_OUTPUT(output, reductions) {
    stage = stage > stage_of[output] ? stage : stage_of[output] + 1;
  }
  return stage;
}

DistStages dist_kernel_stages(const DistKernel *kernel) {
  const DistNest *nest = &kernel->nest;
  DistStages stages = {.count = 1};
  size_t stage_of[DIST_MAX_OUTPUTS] = {0};
  uint32_t maps = 0;
  for (size_t output = 0; output < nest->output_count; output++) {
    uint32_t bit = UINT32_C(1) << output, carried = nest->values[output]->carried & ~bit;
    if (nest->initials[output]) {
      carried |= nest->initials[output]->carried;
      stage_of[output] = kernel->identities[0] ? stage_after(stage_of, carried) : 0;
      stages.stepping[stage_of[output]] |= bit;
      stages.reductions |= bit;
    } else if (nest->places[output]->loops & dist_nest_inner_loops(nest)) {
      stage_of[output] = stage_after(stage_of, carried);
      maps |= bit;
    } else {
      stages.once |= bit;
    }
    stages.count = stages.count > stage_of[output] ? stages.count : stage_of[output] + 1;
  }
  stages.stepping[stages.count - 1] |= maps;
  return stages;
}

// Finds the outermost values that a stage shares with an earlier one. A node's note points at the
// stage that first met it.
typedef struct Search {
  uint64_t visit;
  uint32_t inner_loops;
  uint32_t *stage;
  size_t count;
  DistExpr *repeats[MOST_REPEATS];
  const uint32_t *first_stages[MOST_REPEATS];
} Search;

static void search_node(Search *search, DistExpr *expr) {
  if (!expr || !(expr->loops & search->inner_loops))
    return;
  if (expr->visit != search->visit) {
    expr->visit = search->visit;
    expr->note = search->stage;
    for (size_t i = 0; i < 3; i++)
      search_node(search, expr->operands[i]);
  } else if (expr->note && expr->note != search->stage && search->count < MOST_REPEATS) {
    search->first_stages[search->count] = expr->note;
    search->repeats[search->count++] = expr;
    expr->note = NULL;
  }
}

// 0 unless it is constant and a stack could hold it.
static uint32_t row_length(const DistNest *nest) {
  int64_t length = 1;
  for (size_t loop = nest->parallel_count; loop < nest->loop_count; loop++)
    length *= dist_size_is_below(nest->extents[loop], STACK_BYTES) && length < STACK_BYTES
                  ? nest->extents[loop]
                  : 0;
  return length < STACK_BYTES ? (uint32_t)length : 0;
}

DistKept dist_kernel_find_kept(DistExprs *exprs, const DistKernel *kernel) {
  const DistNest *nest = &kernel->nest;
  DistStages stages = dist_kernel_stages(kernel);
  Search search = {.visit = ++exprs->visits, .inner_loops = dist_nest_inner_loops(nest)};
  for (search.stage = stages.stepping; search.stage < stages.stepping + stages.count;
       search.stage++) {
    DIST_FOR_EACH_OUTPUT(output, *search.stage) {
      search_node(&search, nest->values[output]);
    }
  }
  DistKept kept = {.row_length = row_length(nest), .complete = search.count < MOST_REPEATS};
  size_t bytes = 0;
  for (size_t i = 0; i < search.count; i++) {
    DistExpr *value = search.repeats[i];
    if (dist_expr_summarize(exprs, &value, 1, 0).cost <= DIST_CHEAP_COST)
      continue;
    bytes += (size_t)kept.row_length * (size_t)dist_element_info(value->type)->bytes;
    kept.complete &= kept.row_length && bytes <= STACK_BYTES && kept.count < DIST_MAX_KEPT;
    if (!kept.complete)
      break;
    kept.stages[kept.count] = (size_t)(search.first_stages[i] - stages.stepping);
    kept.values[kept.count++] = value;
  }
  return kept;
}

DistExpr *dist_kernel_row_condition(const DistKernel *kernel, uint32_t other_loops) {
  const DistNest *nest = &kernel->nest;
  const DistExpr *sum = nest->values[0];
  if (nest->output_count != 1 || nest->check || !kernel->identities[0] ||
      sum->kind != DIST_EXPR_BINARY || (sum->code != LLVMFAdd && sum->code != LLVMAdd))
    return NULL;
  const DistExpr *term = dist_expr_unwidened(sum->operands[1]);
  if (term->kind != DIST_EXPR_SELECT || term->operands[2]->kind != DIST_EXPR_CONSTANT ||
      term->operands[2]->value != 0 ||
      term->operands[0]->loops & (dist_nest_inner_loops(nest) | other_loops))
    return NULL;
  return term->operands[0];
}
