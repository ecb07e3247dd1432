// Makes one kernel of two neighbours that go through the same elements in the same order: maps over
// one shape, or the reductions and maps of the same rows.
//
// Their loops are first cut so that they agree. Wherever the second then loads what the first
// stores, it must be the element of that very step or row, and the load gives way to its value.
#include "passes/kernels/jobs/rewrites.h"

#include "passes/kernels/stages.h"

#include <string.h>

enum {
  MOST_OUTPUTS = 16,
  MOST_NODES = 600,
  MOST_LOADS = 24,
  // Kernels that share no buffer save only a launch, and too many streams evict each other.
  MOST_UNRELATED_STREAMS = 6,
  // A row is one thread's or one block's work, so a few long ones would leave the others idle.
  FEW_ROWS = 16,
  LONG_ROW = 1 << 16,
};

static bool reduces(const DistKernel *kernel) {
  return kernel->nest.initials[0] != NULL;
}

static bool may_merge(DistLowering *lowering, const DistKernel *kernel) {
  const DistNest *nest = &kernel->nest;
  DistExprSummary summary = dist_expr_summarize(&lowering->exprs, nest->roots, DIST_NEST_ROOTS, 0);
  // A check or a call would keep a CPU from vectorising its neighbour too.
  if (nest->check || nest->in_order || summary.irregular ||
      (summary.calls && !lowering->library->cuda))
    return false;
  for (size_t output = 0; output < nest->output_count; output++)
    if (dist_queue_uses(lowering, nest->places[output]->buffer)->rewritten)
      return false;
  return !reduces(kernel) || (kernel->identities[0] && nest->parallel_count < nest->loop_count);
}

// False unless `divisor` is seen to be a factor of `size`.
static bool divide(DistSizes *sizes, DistSize size, DistSize divisor, DistSize *out_quotient) {
  DistSize rest, divisor_rest;
  int64_t times = dist_size_factor(sizes, size, &rest);
  int64_t divisor_times = dist_size_factor(sizes, divisor, &divisor_rest);
  if (divisor_times == 0 || times % divisor_times)
    return false;
  if (divisor_rest != 1 && divisor_rest != rest) {
    if (rest == 1 || dist_size_entry(sizes, rest)->op != DIST_SIZE_MULTIPLY)
      return false;
    DistSize left = dist_size_entry(sizes, rest)->left, right = dist_size_entry(sizes, rest)->right;
    if (!divide(sizes, left, divisor_rest, &left) && !divide(sizes, right, divisor_rest, &right))
      return false;
    rest = dist_size_multiply(sizes, left, right);
  } else if (divisor_rest == rest) {
    rest = 1;
  }
  *out_quotient = dist_size_multiply(sizes, times / divisor_times, rest);
  return true;
}

// The common loops, from the innermost outwards. Each is a factor of one loop of either nest.
typedef struct Cut {
  size_t count;
  DistSize extents[DIST_MAX_LOOPS];
  size_t owners[2][DIST_MAX_LOOPS];
} Cut;

static bool find_cut(DistSizes *sizes, DistNest *const *nests, Cut *out_cut) {
  size_t loops[2] = {nests[0]->loop_count, nests[1]->loop_count};
  DistSize left[2] = {1, 1};
  for (out_cut->count = 0;; out_cut->count++) {
    for (size_t side = 0; side < 2; side++)
      while (left[side] == 1 && loops[side] > 0)
        left[side] = nests[side]->extents[--loops[side]];
    if (left[0] == 1 || left[1] == 1 || out_cut->count == DIST_MAX_LOOPS)
      return left[0] == 1 && left[1] == 1;
    size_t shorter = divide(sizes, left[0], left[1], &left[0]);
    if (!shorter && !divide(sizes, left[1], left[0], &left[1]))
      return false;
    out_cut->extents[out_cut->count] = left[shorter];
    left[shorter] = 1;
    for (size_t side = 0; side < 2; side++)
      out_cut->owners[side][out_cut->count] = loops[side];
  }
}

static void apply_cut(DistExprs *exprs, const Cut *cut, size_t side, DistNest *nest) {
  DistExpr *coordinates[DIST_MAX_LOOPS];
  uint32_t parallel_count = 0;
  for (size_t loop = 0; loop < nest->loop_count; loop++) {
    DistAffine position = {0};
    DistSize stride = 1;
    for (size_t piece = 0; piece < cut->count; piece++) {
      if (cut->owners[side][piece] != loop)
        continue;
      position.strides[cut->count - 1 - piece] = stride;
      stride = dist_size_multiply(exprs->sizes, stride, cut->extents[piece]);
      parallel_count += loop < nest->parallel_count;
    }
    coordinates[loop] = dist_expr_index(exprs, &position);
  }
  dist_expr_substitute_all(exprs, nest->roots, DIST_NEST_ROOTS, coordinates);
  memset(nest->extents, 0, sizeof nest->extents);
  for (size_t piece = 0; piece < cut->count; piece++)
    nest->extents[cut->count - 1 - piece] = cut->extents[piece];
  nest->loop_count = (uint32_t)cut->count;
  nest->parallel_count = parallel_count;
}

// Gives both kernels the same loops. A map with one step for each row first gains a row's loops.
static bool share_loops(DistExprs *exprs, DistKernel *first, DistKernel *second) {
  DistNest *one = &first->nest, *other = &second->nest;
  size_t inner_count = one->loop_count - one->parallel_count;
  if (reduces(first) && !reduces(second) && other->loop_count + inner_count <= DIST_MAX_LOOPS &&
      dist_nest_items(exprs->sizes, other) == dist_nest_items(exprs->sizes, one)) {
    memcpy(other->extents + other->loop_count, one->extents + one->parallel_count,
           inner_count * sizeof *one->extents);
    other->loop_count += inner_count;
  }
  Cut cut;
  if (!find_cut(exprs->sizes, (DistNest *[]){one, other}, &cut))
    return false;
  apply_cut(exprs, &cut, 0, one);
  apply_cut(exprs, &cut, 1, other);
  if (!reduces(first))
    one->parallel_count = other->parallel_count;
  return !reduces(second) ||
         (one->parallel_count == other->parallel_count && other->parallel_count < cut.count);
}

typedef struct Forwarding {
  DistExprs *exprs;
  const DistNest *first;
  const DistBuffer *read[MOST_LOADS]; // by the first
  size_t read_count, reduction_count;
  bool related, possible;
} Forwarding;

static void note_read(void *context, const DistExpr *expr) {
  Forwarding *forwarding = context;
  if (expr->buffer && expr->loops && forwarding->read_count < MOST_LOADS)
    forwarding->read[forwarding->read_count++] = expr->buffer;
}

static DistExpr *forward_node(void *context, const DistExpr *expr, DistExpr *const *operands) {
  Forwarding *forwarding = context;
  DistExprs *exprs = forwarding->exprs;
  const DistNest *first = forwarding->first;
  if (expr->kind == DIST_EXPR_CARRIED)
    return dist_expr_carried(exprs, expr->type, (size_t)expr->value + forwarding->reduction_count);
  if (expr->kind != DIST_EXPR_LOAD)
    return dist_expr_like(exprs, expr, operands, NULL);
  for (size_t i = 0; i < forwarding->read_count; i++)
    forwarding->related |= forwarding->read[i] == expr->buffer;
  bool written = false;
  for (size_t output = 0; output < first->output_count; output++) {
    DistExpr *value = first->values[output];
    written |= first->places[output]->buffer == expr->buffer;
    if (first->places[output] != expr)
      continue;
    forwarding->related = true;
    if (first->initials[output])
      value = dist_expr_carried(exprs, value->type, output);
    return dist_expr_convert_float(exprs, value, expr->type);
  }
  forwarding->possible &= !written;
  return (DistExpr *)expr;
}

static void append_outputs(DistKernel *kernel, const DistKernel *from, bool reductions) {
  DistNest *nest = &kernel->nest;
  for (size_t output = 0; output < from->nest.output_count; output++) {
    if ((from->nest.initials[output] != NULL) != reductions)
      continue;
    kernel->identities[nest->output_count] = from->identities[output];
    nest->places[nest->output_count] = from->nest.places[output];
    nest->initials[nest->output_count] = from->nest.initials[output];
    nest->values[nest->output_count++] = from->nest.values[output];
  }
}

// `*out_related` says whether the two have a buffer in common.
static bool join(DistExprs *exprs, const DistKernel *first, DistKernel *second,
                 DistKernel *out_kernel, bool *out_related) {
  const DistNest *one = &first->nest;
  Forwarding forwarding = {.exprs = exprs, .first = one, .possible = true};
  while (one->initials[forwarding.reduction_count])
    forwarding.reduction_count++;
  dist_expr_visit(exprs, one->values, one->output_count, note_read, &forwarding);
  dist_expr_rewrite(exprs, second->nest.initials, DIST_MAX_OUTPUTS, forward_node, &forwarding);
  dist_expr_rewrite(exprs, second->nest.values, DIST_MAX_OUTPUTS, forward_node, &forwarding);
  *out_kernel =
      (DistKernel){.nest = {.loop_count = one->loop_count, .parallel_count = one->parallel_count}};
  memcpy(out_kernel->nest.extents, one->extents, sizeof one->extents);
  append_outputs(out_kernel, first, true);
  append_outputs(out_kernel, second, true);
  append_outputs(out_kernel, first, false);
  append_outputs(out_kernel, second, false);
  *out_related = forwarding.related;
  return forwarding.possible;
}

static bool suits_rows(DistLowering *lowering, DistKernel kernel) {
  DistExprs *exprs = &lowering->exprs;
  const DistNest *nest = &kernel.nest;
  dist_nest_merge_loops(exprs, &kernel.nest);
  DistSize steps = dist_nest_steps(exprs->sizes, nest);
  if (dist_strides_along(exprs, nest, nest->roots, DIST_NEST_ROOTS, nest->loop_count - 1).jumping ||
      (dist_size_is_below(dist_nest_items(exprs->sizes, nest), FEW_ROWS) && steps > LONG_ROW))
    return false;
  // A CPU would not vectorise a short row, and must have room to keep what a GPU computes again.
  return lowering->library->cuda || (!dist_nest_reduces_across_rows(exprs, nest) &&
                                     dist_kernel_find_kept(exprs, &kernel).complete);
}

bool dist_merge_kernels(DistLowering *lowering, DistKernel *kernel, const DistKernel *next,
                        bool adjacent) {
  DistExprs *exprs = &lowering->exprs;
  if (kernel->nest.output_count + next->nest.output_count > MOST_OUTPUTS ||
      !may_merge(lowering, kernel) || !may_merge(lowering, next))
    return false;
  DistKernel first = *kernel, second = *next, joined;
  bool related;
  if (!share_loops(exprs, &first, &second) || !join(exprs, &first, &second, &joined, &related))
    return false;
  DistExprSummary summary = dist_expr_summarize(exprs, joined.nest.roots, DIST_NEST_ROOTS, 0);
  if (summary.nodes > MOST_NODES || summary.loads > MOST_LOADS ||
      (!related && (!adjacent || reduces(&joined) || summary.loads > MOST_UNRELATED_STREAMS)) ||
      (reduces(&joined) && !suits_rows(lowering, joined)))
    return false;
  *kernel = joined;
  return true;
}

void dist_drop_unread_outputs(DistLowering *lowering, DistKernel *kernel) {
  DistNest *nest = &kernel->nest;
  size_t count = nest->output_count;
  nest->output_count = 0;
  for (size_t output = 0; output < count; output++) {
    DistExpr *place = nest->places[output], *value = nest->values[output];
    const DistUses *uses = dist_queue_uses(lowering, place->buffer);
    bool read = uses->outlives || uses->waiting_reads;
    nest->places[output] = nest->values[output] = NULL;
    if (!read && !nest->initials[output])
      continue;
    nest->places[nest->output_count] = read ? place : NULL;
    nest->values[nest->output_count++] = value;
  }
}
