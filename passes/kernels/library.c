#include "passes/kernels/library.h"

#include "dialect/ir/ir.h"
#include "passes/kernels/expr/affine.h"
#include "passes/kernels/schedule.h"
#include "runtime/format/compute_abi.h"

#include <string.h>

uint32_t dist_library_failure(DistLibrary *library, MlirLocation location, const char *message) {
  DistPool scratch = {0};
  const char *text =
      dist_pool_format(&scratch, "%s: %s", dist_location_text(&scratch, location), message);
  library->pool->exhausted |= !text;
  uint32_t *code = text ? dist_map_get(&library->failure_codes, text, strlen(text)) : NULL;
  if (text && !code) {
    char *kept = dist_pool_format(library->pool, "%s", text);
    code = DIST_NEW(library->pool, uint32_t, 1);
    if (kept && code && DIST_PUSH(library->pool, &library->failures, kept) &&
        dist_map_put(library->pool, &library->failure_codes, text, strlen(text), code))
      *code = (uint32_t)library->failures.count;
  }
  dist_pool_release(&scratch);
  return code ? *code : 0;
}

static bool find_routine(const DistLibrary *library, const void *key, size_t key_size,
                         uint32_t *out_routine) {
  const uint32_t *number = dist_map_get(&library->routine_numbers, key, key_size);
  if (number)
    *out_routine = *number;
  return number != NULL;
}

static bool add_routine(DistLibrary *library, const void *key, size_t key_size,
                        const Distrt__Pb__Routine *routine, const DistKernel *kernel,
                        uint32_t *out_routine) {
  DistPool *pool = library->pool;
  *out_routine = (uint32_t)library->routines.count;
  uint32_t *number = dist_pool_copy(pool, out_routine, 1, sizeof *number);
  Distrt__Pb__Routine *kept = dist_pool_copy(pool, routine, 1, sizeof *routine);
  return !pool->exhausted && DIST_PUSH(pool, &library->routines, kept) &&
         DIST_PUSH(pool, &library->kernels, kernel) &&
         dist_map_put(pool, &library->routine_numbers, key, key_size, number);
}

bool dist_library_matmul(DistLibrary *library, const Distrt__Pb__Matmul *matmul,
                         uint32_t *out_routine) {
  const int key[] = {matmul->type,   matmul->transpose_a, matmul->transpose_b, matmul->accumulate,
                     matmul->narrow, matmul->bias,        matmul->residual};
  if (find_routine(library, key, sizeof key, out_routine))
    return true;
  static const char *const types[] = {"f32", "f64", "f16", "bf16"};
  Distrt__Pb__Routine routine = DISTRT__PB__ROUTINE__INIT;
  routine.name = dist_pool_format(library->pool, "matmul_%s_%c%c%s%s%s", types[matmul->type],
                                  matmul->transpose_a ? 't' : 'n', matmul->transpose_b ? 't' : 'n',
                                  matmul->bias ? "_bias" : "",
                                  matmul->accumulate ? "_add"
                                  : matmul->residual ? "_residual"
                                                     : "",
                                  matmul->narrow ? "_round" : "");
  routine.pointer_count = 3 + (uint32_t)matmul->bias + (uint32_t)matmul->residual;
  routine.integer_count = DISTRT_MATMUL_INTEGER_COUNT;
  routine.matmul = dist_pool_copy(library->pool, matmul, 1, sizeof *matmul);
  return add_routine(library, key, sizeof key, &routine, NULL, out_routine);
}

// What a kernel's instruction passes to it.
typedef struct Arguments {
  DistExprs *kernel_exprs;
  DistSizes *sizes;
  size_t pointer_count, integer_count;
  bool too_many;
  DistView views[DISTRT_ROUTINE_MAX_ARGUMENTS];
  const DistExpr *loads[DISTRT_ROUTINE_MAX_ARGUMENTS]; // each pointer's, if it has only one
  DistSize integers[DISTRT_ROUTINE_MAX_ARGUMENTS];
} Arguments;

// Whether there is room for one more.
static bool make_room(Arguments *arguments) {
  arguments->too_many |=
      arguments->pointer_count + arguments->integer_count == DISTRT_ROUTINE_MAX_ARGUMENTS;
  return !arguments->too_many;
}

static DistSize pass_integer(Arguments *arguments, DistSize size) {
  // Integer 0 is the number of work items, which a kernel must not come to depend on by chance.
  size_t slot = 1;
  while (slot < arguments->integer_count && arguments->integers[slot] != size)
    slot++;
  if (slot == arguments->integer_count && !make_room(arguments))
    return 0;
  arguments->integers[slot] = size;
  arguments->integer_count += slot == arguments->integer_count;
  return -1 - (DistSize)slot;
}

static DistSize pass_unless_constant(Arguments *arguments, DistSize size) {
  return dist_size_is_constant(size) ? size : pass_integer(arguments, size);
}

static int32_t pass_pointer(Arguments *arguments, const DistExpr *load) {
  // Only a view with no elements can start below 0, as a reversed one does.
  DistSize offset = dist_size_is_nonnegative(arguments->sizes, load->value)
                        ? load->value
                        : dist_size_apply(arguments->sizes, DIST_SIZE_MAX, load->value, 0);
  size_t slot = 0;
  while (slot < arguments->pointer_count &&
         (arguments->views[slot].buffer != load->buffer || arguments->views[slot].offset != offset))
    slot++;
  bool first = slot == arguments->pointer_count;
  if (first && !make_room(arguments))
    return 0;
  arguments->pointer_count += first;
  arguments->loads[slot] = first ? load : NULL;
  arguments->views[slot] = (DistView){.buffer = load->buffer, .offset = offset};
  return (int32_t)slot;
}

enum { MOST_SHIFTS = 31 }; // more stay constants, to leave room for what must be passed

// Whether the node shifts an index by a constant, as a shard's offset does.
static bool is_shift(const DistExpr *expr) {
  const DistExpr *amount = expr->operands[1];
  return expr->kind == DIST_EXPR_BINARY && expr->type == DIST_I64 &&
         (expr->code == LLVMAdd || expr->code == LLVMSub) && amount->kind == DIST_EXPR_CONSTANT &&
         amount->value > 0;
}

// Offsets are passed even when constant, because they are what differs between ranks and slices.
static DistExpr *abstract_node(void *context, const DistExpr *expr, DistExpr *const *operands) {
  Arguments *arguments = context;
  DistExpr pattern = *expr;
  pattern.stride_count = 0;
  if (is_shift(expr) && arguments->integer_count < MOST_SHIFTS) {
    DistExpr *amount =
        dist_expr_size(arguments->kernel_exprs, pass_integer(arguments, expr->operands[1]->value));
    return dist_expr_like(arguments->kernel_exprs, &pattern, (DistExpr *[3]){operands[0], amount},
                          NULL);
  }
  if (expr->kind == DIST_EXPR_GUARD)
    pattern.value = pass_integer(arguments, expr->value);
  if (expr->kind != DIST_EXPR_LOAD && expr->kind != DIST_EXPR_INDEX)
    return dist_expr_like(arguments->kernel_exprs, &pattern, operands, NULL);
  DistAffine affine = {0};
  for (size_t loop = 0; loop < expr->stride_count; loop++)
    affine.strides[loop] = pass_unless_constant(arguments, expr->strides[loop]);
  if (expr->kind == DIST_EXPR_LOAD)
    pattern =
        (DistExpr){.kind = expr->kind, .type = expr->type, .code = pass_pointer(arguments, expr)};
  else if (expr->value != 0)
    affine.offset = pass_integer(arguments, expr->value);
  return dist_expr_like(arguments->kernel_exprs, &pattern, operands, &affine);
}

static void abstract_kernel(DistExprs *exprs, Arguments *arguments, DistKernel *kernel) {
  DistNest *nest = &kernel->nest;
  dist_expr_rewrite(exprs, nest->roots, DIST_NEST_ROOTS, abstract_node, arguments);
  dist_expr_rewrite(exprs, kernel->identities, DIST_MAX_OUTPUTS, abstract_node, arguments);
  for (size_t loop = 0; loop < nest->loop_count; loop++) {
    DistSize *extent = &nest->extents[loop], *reciprocal = &kernel->gpu.reciprocals[loop];
    // Kernels that differ only in the outermost extent are one.
    if (loop == 0 && nest->parallel_count && kernel->tiles[0] <= 1)
      *extent = dist_kernel_needs_first_extent(kernel) ? pass_integer(arguments, *extent) : 0;
    else
      *extent = pass_unless_constant(arguments, *extent);
    *reciprocal = pass_unless_constant(arguments, *reciprocal);
  }
  kernel->gpu.fits = pass_unless_constant(arguments, kernel->gpu.fits);
  kernel->pointer_count = (uint32_t)arguments->pointer_count;
  kernel->integer_count = (uint32_t)arguments->integer_count;
}

static uint64_t item_cost(DistExprs *exprs, const DistKernel *kernel) {
  const DistNest *nest = &kernel->nest;
  const double unknown_extent = 64;
  DistExprSummary summary = dist_expr_summarize(exprs, nest->roots, DIST_NEST_ROOTS, 0);
  double cost = (double)(summary.cost + summary.loads);
  for (size_t loop = 0; loop < nest->loop_count; loop++)
    cost *= loop == 0 && nest->parallel_count            ? kernel->tiles[0]
            : dist_size_is_constant(nest->extents[loop]) ? (double)nest->extents[loop]
                                                         : unknown_extent;
  return cost < 0x1p40 ? (uint64_t)cost : UINT64_C(1) << 40;
}

static const char *kind_of(const DistNest *nest) {
  if (!nest->output_count)
    return "check";
  if (nest->initials[0] || nest->in_order)
    return nest->in_order || nest->initials[nest->output_count - 1] ? "reduce" : "rows";
  bool copies = true, loads = false;
  for (size_t output = 0; output < nest->output_count; output++) {
    copies &= nest->values[output]->kind == DIST_EXPR_LOAD;
    loads |= nest->values[output]->loads;
  }
  return copies ? "copy" : loads ? "map" : "fill";
}

static bool share_kernel(DistLibrary *library, const DistKernel *kernel, uint32_t *out_routine) {
  if (find_routine(library, kernel, sizeof *kernel, out_routine))
    return true;
  Distrt__Pb__Kernel description = DISTRT__PB__KERNEL__INIT;
  if (library->cuda) {
    description.block_threads = kernel->gpu.block_threads;
    description.items_per_block = kernel->gpu.items_per_block;
  } else {
    description.item_cost = item_cost(&library->exprs, kernel);
  }
  Distrt__Pb__Routine routine = DISTRT__PB__ROUTINE__INIT;
  routine.name =
      dist_pool_format(library->pool, "%s_%zu", kind_of(&kernel->nest), library->routines.count);
  routine.pointer_count = kernel->pointer_count;
  routine.integer_count = kernel->integer_count;
  routine.kernel = dist_pool_copy(library->pool, &description, 1, sizeof description);
  return add_routine(library, kernel, sizeof *kernel, &routine,
                     dist_pool_copy(library->pool, kernel, 1, sizeof *kernel), out_routine);
}

// Whether a load or store goes through its buffer in the order of the nest's steps.
static bool is_contiguous(DistSizes *sizes, const DistNest *nest, const DistExpr *load) {
  DistSize stride = 1;
  for (size_t loop = nest->loop_count; loop-- > 0;) {
    if (dist_expr_stride(load, loop) != stride)
      return false;
    stride = dist_size_multiply(sizes, stride, nest->extents[loop]);
  }
  return !load->operands[0];
}

static bool reads_in_step(const Arguments *arguments, const DistNest *nest, size_t slot) {
  const DistExpr *load = arguments->loads[slot];
  for (size_t other = 0; other < arguments->pointer_count; other++)
    if (other != slot && arguments->views[other].buffer == arguments->views[slot].buffer)
      return false;
  return load && is_contiguous(arguments->sizes, nest, load);
}

// The pointers of the maps that are stored in the order of the steps, and of the inputs that those
// may overwrite. `nest` is the kernel's, as it was before its arguments were abstracted.
static uint64_t find_overlapping(const DistKernel *kernel, const DistNest *nest,
                                 const Arguments *arguments) {
  enum { MOST_SLOTS = 64 };
  uint64_t written = 0, streams[DIST_ELEMENT_TYPE_COUNT] = {0}, overlapping = 0;
  if (nest->check || nest->in_order || arguments->pointer_count > MOST_SLOTS)
    return 0;
  for (size_t output = 0; output < nest->output_count; output++) {
    const DistExpr *place = nest->places[output];
    uint64_t bit = place ? UINT64_C(1) << kernel->nest.places[output]->code : 0;
    written |= bit;
    if (place && !nest->initials[output] && is_contiguous(arguments->sizes, nest, place))
      streams[place->type] |= bit;
  }
  for (size_t slot = 0; slot < arguments->pointer_count; slot++)
    if (!(written >> slot & 1) && reads_in_step(arguments, nest, slot) &&
        streams[arguments->loads[slot]->type])
      overlapping |= streams[arguments->loads[slot]->type] | UINT64_C(1) << slot;
  return overlapping;
}

static bool add_instruction(DistBuilder *builder, uint32_t routine, const DistKernel *kernel,
                            const DistNest *nest, const Arguments *arguments) {
  uint64_t overlapping = kernel->overlapping;
  DistSize one = 1;
  DistSize steps =
      overlapping ? dist_size_product(arguments->sizes, nest->extents, nest->loop_count) : 0;
  DistView views[DISTRT_ROUTINE_MAX_ARGUMENTS];
  DistOperand operands[DISTRT_ROUTINE_MAX_ARGUMENTS];
  for (size_t slot = 0; slot < arguments->pointer_count; slot++, overlapping >>= 1) {
    const DistView *pointer = &arguments->views[slot];
    DistAccess access = overlapping & 1 ? DIST_ACCESS_READ_IN_STEP : DIST_ACCESS_READ;
    for (size_t output = 0; output < nest->output_count; output++)
      if (nest->places[output] && (size_t)kernel->nest.places[output]->code == slot)
        access = nest->in_order ? DIST_ACCESS_READ_WRITE : DIST_ACCESS_WRITE;
    views[slot] = (DistView){pointer->buffer, pointer->offset, overlapping & 1, &steps, &one};
    operands[slot] = (DistOperand){&views[slot], access};
  }
  return dist_builder_compute(builder, routine, operands, arguments->pointer_count,
                              arguments->integers, arguments->integer_count);
}

bool dist_library_launch(DistLibrary *library, DistBuilder *builder, DistExprs *exprs,
                         const DistKernel *kernel, MlirLocation location) {
  if (exprs->pool->exhausted)
    return false;
  if (!kernel->nest.output_count && !kernel->nest.check)
    return true;
  DistKernel shared;
  DistNest scheduled;
  Arguments arguments;
  for (int frugal = 0; frugal < 2 && (!frugal || arguments.too_many); frugal++) {
    shared = *kernel;
    arguments =
        (Arguments){.kernel_exprs = &library->exprs, .sizes = exprs->sizes, .integer_count = 1};
    arguments.integers[0] = dist_kernel_schedule(exprs, library->cuda, frugal, &shared);
    scheduled = shared.nest;
    abstract_kernel(exprs, &arguments, &shared);
  }
  if (arguments.too_many)
    return dist_error(location,
                      "this op's kernel needs more than %d tensors, results and run-time sizes in "
                      "all; split the op",
                      DISTRT_ROUTINE_MAX_ARGUMENTS);
  if (exprs->pool->exhausted || library->pool->exhausted)
    return false;
  shared.overlapping = find_overlapping(&shared, &scheduled, &arguments);
  uint32_t routine;
  return share_kernel(library, &shared, &routine) &&
         add_instruction(builder, routine, &shared, &scheduled, &arguments);
}
