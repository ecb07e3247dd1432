// The first stage reduces equal chunks of the outermost reduction loop side by side, and the second
// reduces their results. The number of chunks is fixed, so no value depends on the number of
// threads.
#include "passes/kernels/reduction.h"

#include <string.h>

enum {
  CHUNKS = 256,
  FEW_RESULTS = 64,
  MANY_STEPS_ON_A_GPU = 1 << 16,
  MANY_STEPS_ON_A_CPU = 1 << 20, // where the chunks also keep a long sum accurate
};

static bool is_worth_splitting(const DistLowering *lowering, const DistKernel *kernel) {
  const DistNest *nest = &kernel->nest;
  if (!kernel->identities[0] || nest->loop_count == nest->parallel_count ||
      nest->loop_count == DIST_MAX_LOOPS)
    return false;
  DistSize results = dist_size_product(lowering->sizes, nest->extents, nest->parallel_count);
  DistSize steps = dist_size_product(lowering->sizes, nest->extents + nest->parallel_count,
                                     nest->loop_count - nest->parallel_count);
  DistSize outermost = nest->extents[nest->parallel_count];
  if (!dist_size_is_constant(results) || results == 0 || results > FEW_RESULTS ||
      (dist_size_is_constant(outermost) && outermost < CHUNKS))
    return false;
  if (!dist_size_is_constant(steps))
    return lowering->library->cuda || results == 1;
  return steps >= (lowering->library->cuda ? MANY_STEPS_ON_A_GPU : MANY_STEPS_ON_A_CPU);
}

// Gives each output a new buffer, with an element for each step of the parallel loops.
static bool store_in_new_buffers(DistLowering *lowering, DistNest *nest) {
  for (size_t output = 0; output < nest->output_count; output++) {
    DistElementType type = nest->values[output]->type;
    DistTensor partial = {.element = type, .dim_count = nest->parallel_count};
    memcpy(partial.extents, nest->extents, sizeof partial.extents);
    nest->places[output] = dist_tensor_allocate(lowering, &partial, type, NULL);
    if (!nest->places[output])
      return false;
  }
  return true;
}

// Puts `position` in the place of the first reduction loop, and moves later loops `shift` inwards.
static void reindex(DistLowering *lowering, DistNest *nest, const DistAffine *position,
                    size_t shift) {
  DistExprs *exprs = &lowering->exprs;
  DistExpr *coordinates[DIST_MAX_LOOPS];
  for (size_t loop = 0; loop < nest->loop_count; loop++)
    coordinates[loop] =
        loop == nest->parallel_count
            ? dist_expr_index(exprs, position)
            : dist_expr_loop(exprs, loop < nest->parallel_count ? loop : loop + shift);
  dist_expr_substitute_all(exprs, nest->roots, DIST_NEST_ROOTS, coordinates);
}

static bool reduce_chunks(DistLowering *lowering, const DistKernel *kernel, DistSize length,
                          DistNest *last_stage) {
  DistNest nest = kernel->nest;
  size_t chunk = nest.parallel_count;
  DistAffine position = {0};
  position.strides[chunk] = length;
  position.strides[chunk + 1] = 1;
  reindex(lowering, &nest, &position, 1);
  memmove(nest.extents + chunk + 1, nest.extents + chunk,
          (nest.loop_count - chunk) * sizeof *nest.extents);
  nest.extents[chunk] = CHUNKS;
  nest.extents[chunk + 1] = length;
  nest.loop_count++;
  nest.parallel_count++;
  memcpy(nest.initials, kernel->identities, sizeof nest.initials);
  if (!store_in_new_buffers(lowering, &nest))
    return false;
  for (size_t output = 0; output < nest.output_count; output++) {
    DistExpr *operands[3] = {nest.values[output]->operands[0], nest.places[output]};
    last_stage->values[output] =
        dist_expr_like(&lowering->exprs, nest.values[output], operands, NULL);
  }
  return dist_lowering_launch(lowering, &nest);
}

// The steps after the last chunk go into the initial values.
static bool reduce_remainder(DistLowering *lowering, const DistKernel *kernel, DistSize length,
                             DistNest *last_stage) {
  DistNest nest = kernel->nest;
  DistSize *extent = &nest.extents[nest.parallel_count];
  DistAffine position = {.offset = dist_size_multiply(lowering->sizes, CHUNKS, length)};
  position.strides[nest.parallel_count] = 1;
  *extent = dist_size_apply(lowering->sizes, DIST_SIZE_SUBTRACT, *extent, position.offset);
  if (*extent == 0)
    return true;
  reindex(lowering, &nest, &position, 0);
  if (!store_in_new_buffers(lowering, &nest))
    return false;
  memcpy(last_stage->initials, nest.places, sizeof nest.places);
  return dist_lowering_launch(lowering, &nest);
}

bool dist_launch_reduction(DistLowering *lowering, const DistNest *nest) {
  DistKernel kernel = {.nest = *nest};
  dist_kernel_simplify(&lowering->exprs, &kernel);
  if (!is_worth_splitting(lowering, &kernel))
    return dist_lowering_launch(lowering, nest);
  DistNest last_stage = kernel.nest;
  DistSize *extent = &last_stage.extents[last_stage.parallel_count];
  DistSize length = dist_size_apply(lowering->sizes, DIST_SIZE_FLOOR_DIVIDE, *extent, CHUNKS);
  *extent = CHUNKS;
  last_stage.loop_count = last_stage.parallel_count + 1;
  last_stage.check = NULL;
  return reduce_chunks(lowering, &kernel, length, &last_stage) &&
         reduce_remainder(lowering, &kernel, length, &last_stage) &&
         dist_lowering_launch(lowering, &last_stage);
}
