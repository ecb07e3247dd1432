#include "passes/kernels/nest.h"

#include <math.h>
#include <string.h>

enum {
  VECTOR_STEPS = 8,      // a shorter loop is not worth vectorising
  CACHE_LINE_STEPS = 16, // of f32
};

DistSize dist_nest_items(DistSizes *sizes, const DistNest *nest) {
  return dist_size_product(sizes, nest->extents, nest->parallel_count);
}

DistSize dist_nest_steps(DistSizes *sizes, const DistNest *nest) {
  return dist_loops_extent(sizes, nest->extents, dist_nest_inner_loops(nest));
}

DistSize dist_loops_extent(DistSizes *sizes, const DistSize *extents, uint32_t loops) {
  DistSize extent = 1;
  for (; loops; loops &= loops - 1)
    extent = dist_size_multiply(sizes, extent, extents[__builtin_ctz(loops)]);
  return extent;
}

uint32_t dist_nest_long_loops(const DistNest *nest) {
  uint32_t loops = 0;
  for (size_t loop = 0; loop < nest->loop_count && loop < DIST_MAX_LOOPS; loop++)
    loops |= (uint32_t)(nest->extents[loop] != 1) << loop;
  return loops;
}

uint32_t dist_nest_inner_loops(const DistNest *nest) {
  return (uint32_t)((UINT64_C(1) << nest->loop_count) - (UINT64_C(1) << nest->parallel_count));
}

void dist_nest_merge_loops(DistExprs *exprs, DistNest *nest) {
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

void dist_kernel_find_identities(DistExprs *exprs, DistKernel *kernel) {
  bool all = true;
  for (size_t output = 0; kernel->nest.initials[0] && output < kernel->nest.output_count;
       output++) {
    kernel->identities[output] = recognise_reduction(exprs, &kernel->nest, output);
    all &= kernel->identities[output] != NULL;
  }
  if (!all)
    memset(kernel->identities, 0, sizeof kernel->identities);
}

typedef struct Walk {
  size_t loop, loop_count;
  DistStrides strides;
} Walk;

static void note_strides(void *context, const DistExpr *expr) {
  Walk *walk = context;
  DistSize stride = dist_expr_stride(expr, walk->loop);
  if (expr->kind != DIST_EXPR_LOAD || stride == 0 || stride == 1)
    return;
  walk->strides.jumping++;
  if (!dist_size_is_below(stride, CACHE_LINE_STEPS))
    for (size_t loop = 0; loop < walk->loop_count; loop++)
      if (dist_expr_stride(expr, loop) == 1)
        walk->strides.better_loop = loop;
}

DistStrides dist_strides_along(DistExprs *exprs, const DistNest *nest, DistExpr *const *roots,
                               size_t count, size_t loop) {
  Walk walk = {loop, nest->loop_count, {.better_loop = loop}};
  dist_expr_visit(exprs, roots, count, note_strides, &walk);
  return walk.strides;
}

bool dist_nest_reduces_across_rows(DistExprs *exprs, const DistNest *nest) {
  if (nest->parallel_count == 0)
    return false;
  size_t across = nest->parallel_count - 1, along = nest->loop_count - 1;
  if (dist_size_is_below(nest->extents[along], VECTOR_STEPS) &&
      !dist_size_is_below(nest->extents[across], VECTOR_STEPS))
    return true;
  return dist_strides_along(exprs, nest, nest->values, nest->output_count, across).jumping <
         dist_strides_along(exprs, nest, nest->values, nest->output_count, along).jumping;
}
