#include "passes/kernels/nest.h"

#include <math.h>
#include <string.h>

enum {
  VECTOR_STEPS = 8,      // a shorter loop is not worth vectorising
  COLUMN_TILE = 1024,    // running values of a reduction across rows; they stay in the L1 cache
  TRANSPOSE_TILE = 32,   // both ways, so that every cache line is used whole
  CACHE_LINE_STEPS = 16, // of f32
  WARP = 32,
  GPU_FILLING_ITEMS = 4096, // with fewer, a thread for each leaves a GPU mostly idle
};

// Drops loops of one step, and joins neighbours that only ever move together.
static void merge_loops(DistExprs *exprs, DistNest *nest) {
  DistExpr *coordinates[DIST_MAX_LOOPS];
  DistExpr *zero = dist_expr_size(exprs, 0);
  DistSize extents[DIST_MAX_LOOPS] = {0};
  uint32_t count = 0, parallel_count = 0;
  size_t previous = 0;
  for (size_t loop = 0; loop < nest->loop_count; loop++) {
    DistSize extent = nest->extents[loop];
    coordinates[loop] = zero;
    if (extent == 1)
      continue;
    bool parallel = loop < nest->parallel_count;
    if (count && parallel == (previous < nest->parallel_count) &&
        dist_expr_loops_merge(exprs, nest->roots, DIST_NEST_ROOTS, previous, loop, extent)) {
      coordinates[previous] = zero;
      extents[count - 1] = dist_size_multiply(exprs->sizes, extents[count - 1], extent);
    } else {
      extents[count++] = extent;
      parallel_count += parallel;
    }
    coordinates[loop] = dist_expr_loop(exprs, count - 1);
    previous = loop;
  }
  dist_expr_substitute_all(exprs, nest->roots, DIST_NEST_ROOTS, coordinates);
  memcpy(nest->extents, extents, sizeof extents);
  nest->loop_count = count;
  nest->parallel_count = parallel_count;
}

// NULL unless the operator is associative and commutative, rounding aside.
static DistExpr *identity_of(DistExprs *exprs, const DistExpr *operation) {
  DistElementType type = operation->type;
  if (operation->kind == DIST_EXPR_BINARY) {
    int code = operation->code;
    if (code == LLVMFAdd || code == LLVMFMul)
      return dist_expr_float(exprs, type, code == LLVMFAdd ? -0.0 : 1);
    if (code == LLVMAdd || code == LLVMOr || code == LLVMXor)
      return dist_expr_constant(exprs, type, 0);
    if (code == LLVMMul || code == LLVMAnd)
      return dist_expr_constant(exprs, type, code == LLVMMul ? 1 : -1);
  }
  if (operation->kind != DIST_EXPR_INTRINSIC)
    return NULL;
  int64_t lowest = (int64_t)(UINT64_MAX << (dist_element_bits(type) - 1));
  const struct {
    const char *name;
    double real;
    int64_t integer;
  } extremes[] = {{"llvm.maximum", -INFINITY, 0},
                  {"llvm.minimum", INFINITY, 0},
                  {"llvm.maximumnum", NAN, 0},
                  {"llvm.minimumnum", NAN, 0},
                  {"llvm.smax", 0, lowest},
                  {"llvm.smin", 0, ~lowest},
                  {"llvm.umax", 0, 0},
                  {"llvm.umin", 0, -1}};
  for (size_t i = 0; i < sizeof extremes / sizeof *extremes; i++)
    if (strcmp(operation->name, extremes[i].name) == 0)
      return dist_element_is_float(type) ? dist_expr_float(exprs, type, extremes[i].real)
                                         : dist_expr_constant(exprs, type, extremes[i].integer);
  return NULL;
}

static bool others_use(const DistNest *nest, size_t output) {
  uint32_t carried = nest->check ? nest->check->carried : 0;
  for (size_t other = 0; other < nest->output_count; other++)
    if (other != output)
      carried |= nest->values[other]->carried;
  return carried >> output & 1;
}

// If an output is op(carried, x), spells it so, carries f32 in place of a narrow float (2,048 bf16
// ones would sum to 256), and returns the identity.
static DistExpr *recognise_reduction(DistExprs *exprs, DistNest *nest, size_t output) {
  DistExpr *operation = nest->values[output];
  DistExpr *carried = dist_expr_carried(exprs, operation->type, output);
  if (dist_element_is_narrow(operation->type) && operation->kind == DIST_EXPR_CAST) {
    operation = operation->operands[0];
    carried = dist_expr_convert_float(exprs, carried, DIST_F32);
  }
  DistExpr *identity = identity_of(exprs, operation);
  if (!identity || others_use(nest, output))
    return NULL;
  size_t side = operation->operands[1] == carried;
  DistExpr *term = operation->operands[!side];
  if (operation->operands[side] != carried || term->carried)
    return NULL;
  DistExpr *operands[3] = {dist_expr_carried(exprs, operation->type, output), term};
  nest->values[output] = dist_expr_like(exprs, operation, operands, NULL);
  nest->initials[output] = dist_expr_convert_float(exprs, nest->initials[output], operation->type);
  return identity;
}

static void find_identities(DistExprs *exprs, DistKernel *kernel) {
  bool all = true;
  for (size_t output = 0; output < kernel->nest.output_count; output++) {
    kernel->identities[output] = recognise_reduction(exprs, &kernel->nest, output);
    all &= kernel->identities[output] != NULL;
  }
  if (!all)
    memset(kernel->identities, 0, sizeof kernel->identities);
}

// How the loads suit one loop as the innermost.
typedef struct Strides {
  size_t loop, loop_count;
  size_t jumping;     // loads that are neither contiguous nor invariant along it
  size_t better_loop; // where a load that jumps over cache lines is contiguous, or `loop`
} Strides;

static void note_strides(void *context, const DistExpr *expr) {
  Strides *strides = context;
  DistSize stride = dist_expr_stride(expr, strides->loop);
  if (expr->kind != DIST_EXPR_LOAD || stride == 0 || stride == 1)
    return;
  strides->jumping++;
  if (!dist_size_is_constant(stride) || stride >= CACHE_LINE_STEPS)
    for (size_t loop = 0; loop < strides->loop_count; loop++)
      if (dist_expr_stride(expr, loop) == 1)
        strides->better_loop = loop;
}

static Strides strides_along(DistExprs *exprs, const DistNest *nest, size_t loop) {
  Strides strides = {.loop = loop, .loop_count = nest->loop_count, .better_loop = loop};
  dist_expr_visit(exprs, nest->values, nest->output_count, note_strides, &strides);
  return strides;
}

static bool is_below(DistSize size, int64_t limit) {
  return dist_size_is_constant(size) && size < limit;
}

// Whether a reduction is better done for many neighbouring results at once.
static bool reduces_across_rows(DistExprs *exprs, const DistNest *nest) {
  if (nest->parallel_count == 0)
    return false;
  size_t across = nest->parallel_count - 1, along = nest->loop_count - 1;
  if (is_below(nest->extents[along], VECTOR_STEPS) &&
      !is_below(nest->extents[across], VECTOR_STEPS))
    return true;
  return strides_along(exprs, nest, across).jumping < strides_along(exprs, nest, along).jumping;
}

static void set_tile(DistKernel *kernel, size_t loop, uint32_t tile) {
  DistSize extent = kernel->nest.extents[loop];
  kernel->tiles[loop] = is_below(extent, tile) ? (uint32_t)extent : tile;
}

static DistSize schedule_for_cpu(DistExprs *exprs, DistKernel *kernel) {
  const DistNest *nest = &kernel->nest;
  if (nest->parallel_count == 0)
    return 1;
  for (size_t loop = 0; loop < nest->parallel_count; loop++)
    kernel->tiles[loop] = 1;
  size_t last = nest->parallel_count - 1;
  if (nest->parallel_count < nest->loop_count) {
    if (nest->output_count && reduces_across_rows(exprs, nest))
      set_tile(kernel, last, COLUMN_TILE / nest->output_count);
  } else {
    size_t better = strides_along(exprs, nest, last).better_loop;
    if (better != last) {
      set_tile(kernel, better, TRANSPOSE_TILE);
      set_tile(kernel, last, TRANSPOSE_TILE);
    }
  }
  return dist_size_apply(exprs->sizes, DIST_SIZE_CEIL_DIVIDE, nest->extents[0], kernel->tiles[0]);
}

static DistSize schedule_for_gpu(DistExprs *exprs, DistKernel *kernel) {
  const DistNest *nest = &kernel->nest;
  DistSize items = dist_size_product(exprs->sizes, nest->extents, nest->parallel_count);
  DistSize steps = dist_size_product(exprs->sizes, nest->extents + nest->parallel_count,
                                     nest->loop_count - nest->parallel_count);
  kernel->lanes = 1;
  if (!kernel->identities[0] || is_below(steps, WARP) ||
      (!is_below(items, GPU_FILLING_ITEMS) && reduces_across_rows(exprs, nest)))
    return items;
  kernel->lanes = WARP;
  while (kernel->lanes < DIST_GPU_BLOCK_THREADS && !is_below(steps, 8 * (int64_t)kernel->lanes))
    kernel->lanes *= 2;
  // Each output needs a value for each lane in shared memory, of which there is 48 KiB.
  if (nest->output_count > DIST_MAX_OUTPUTS / 2)
    kernel->lanes = WARP;
  return items;
}

void dist_kernel_simplify(DistExprs *exprs, DistKernel *kernel) {
  merge_loops(exprs, &kernel->nest);
  if (kernel->nest.initials[0])
    find_identities(exprs, kernel);
}

DistSize dist_kernel_schedule(DistExprs *exprs, bool cuda, DistKernel *kernel) {
  dist_kernel_simplify(exprs, kernel);
  return cuda ? schedule_for_gpu(exprs, kernel) : schedule_for_cpu(exprs, kernel);
}
