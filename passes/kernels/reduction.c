// The first stage reduces equal chunks of the outermost reduction loop side by side, and the second
// reduces their results. The number of chunks follows from the shape, so no value depends on the
// number of threads.
#include "passes/kernels/reduction.h"

#include <string.h>

enum {
  FEW_RESULTS = 64,
  CPU_CHUNKS = 256,
  MANY_STEPS_ON_A_CPU = 1 << 20, // where the chunks also keep a long sum accurate
  // Along rows, a GPU gives each chunk a block.
  MANY_STEPS_ON_A_GPU = 1 << 16,
  FILLING_BLOCKS = 2048,
  LEAST_BLOCK_STEPS = 2048,
  FEW_RESULTS_OF_ANY_LENGTH = 7, // more are likelier to be short rows, as attention's are
  VECTOR_STEPS = 16,
  // Across rows, it gives a thread some columns of a chunk.
  LEAST_COLUMNS = 32,
  MANY_ELEMENTS = 1 << 18,
  FILLING_COLUMNS = 1 << 20,
  MOST_COLUMN_CHUNKS = 1024,
  CHUNKS_OF_ANY_LENGTH = 128,
  LEAST_THREAD_STEPS = 16,
  LEAST_CHUNKS = 4,
};

typedef struct Chunks {
  int64_t count;
  int64_t unit; // a chunk's length is a multiple of this
  bool across;  // neighbouring threads should take neighbouring results
} Chunks;

static int64_t at_most(int64_t count, DistSize size, int64_t each) {
  return dist_size_is_constant(size) && size / each < count ? size / each : count;
}

static Chunks chunks_for_gpu(DistLowering *lowering, const DistNest *nest, int64_t results,
                             DistSize steps) {
  DistSize outermost = nest->extents[nest->parallel_count];
  Chunks chunks = {.unit = 1};
  if (results >= LEAST_COLUMNS && dist_nest_reduces_across_rows(&lowering->exprs, nest)) {
    int64_t most = dist_size_is_constant(steps) ? MOST_COLUMN_CHUNKS : CHUNKS_OF_ANY_LENGTH;
    chunks.across = true;
    if (!dist_size_is_below(steps, MANY_ELEMENTS / results))
      chunks.count = at_most(at_most(most, FILLING_COLUMNS, results), steps, LEAST_THREAD_STEPS);
  } else if (dist_size_is_constant(steps) ? results <= FEW_RESULTS && steps >= MANY_STEPS_ON_A_GPU
                                          : results <= FEW_RESULTS_OF_ANY_LENGTH) {
    chunks.unit = nest->loop_count == nest->parallel_count + 1 ? VECTOR_STEPS : 1;
    chunks.count = at_most(FILLING_BLOCKS / results, steps, LEAST_BLOCK_STEPS);
  }
  chunks.count = at_most(chunks.count, outermost, chunks.unit);
  // A count that divides the loop leaves no remainder to launch.
  for (int64_t count = chunks.count; outermost > 0 && count > chunks.count / 2; count--)
    if (outermost % (count * chunks.unit) == 0)
      return (Chunks){count, chunks.unit, chunks.across};
  return chunks;
}

static Chunks choose_chunks(DistLowering *lowering, const DistKernel *kernel) {
  const DistNest *nest = &kernel->nest;
  DistSize results = dist_nest_items(lowering->sizes, nest);
  if (!kernel->identities[0] || nest->loop_count == nest->parallel_count ||
      nest->loop_count == DIST_MAX_LOOPS || !dist_size_is_constant(results) || results == 0)
    return (Chunks){0};
  DistSize steps = dist_nest_steps(lowering->sizes, nest);
  if (lowering->library->cuda)
    return chunks_for_gpu(lowering, nest, results, steps);
  bool is_long = dist_size_is_constant(steps) ? steps >= MANY_STEPS_ON_A_CPU : results == 1;
  bool splits = is_long && results <= FEW_RESULTS &&
                !dist_size_is_below(nest->extents[nest->parallel_count], CPU_CHUNKS);
  return (Chunks){.count = splits ? CPU_CHUNKS : 0, .unit = 1};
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

static void put_chunks_outermost(DistExprs *exprs, DistNest *nest) {
  size_t chunk = nest->parallel_count - 1;
  DistExpr *coordinates[DIST_MAX_LOOPS];
  for (size_t loop = 0; loop < nest->loop_count; loop++)
    coordinates[loop] = dist_expr_loop(exprs, loop == chunk ? 0 : loop + (loop < chunk));
  dist_expr_substitute_all(exprs, nest->roots, DIST_NEST_ROOTS, coordinates);
  DistSize count = nest->extents[chunk];
  memmove(nest->extents + 1, nest->extents, chunk * sizeof *nest->extents);
  nest->extents[0] = count;
}

static bool reduce_chunks(DistLowering *lowering, const DistKernel *kernel, Chunks chunks,
                          DistSize length, DistNest *last_stage) {
  DistNest nest = kernel->nest;
  size_t chunk = nest.parallel_count;
  DistAffine position = {0};
  position.strides[chunk] = length;
  position.strides[chunk + 1] = 1;
  reindex(lowering, &nest, &position, 1);
  memmove(nest.extents + chunk + 1, nest.extents + chunk,
          (nest.loop_count - chunk) * sizeof *nest.extents);
  nest.extents[chunk] = chunks.count;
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
  if (chunks.across)
    put_chunks_outermost(&lowering->exprs, &nest);
  return dist_queue_nest(lowering, &nest);
}

// The steps after the last chunk go into the initial values.
static bool reduce_remainder(DistLowering *lowering, const DistKernel *kernel, DistSize start,
                             DistNest *last_stage) {
  DistNest nest = kernel->nest;
  DistSize *extent = &nest.extents[nest.parallel_count];
  DistAffine position = {.offset = start};
  position.strides[nest.parallel_count] = 1;
  *extent = dist_size_apply(lowering->sizes, DIST_SIZE_SUBTRACT, *extent, position.offset);
  if (*extent == 0)
    return true;
  reindex(lowering, &nest, &position, 0);
  if (!store_in_new_buffers(lowering, &nest))
    return false;
  memcpy(last_stage->initials, nest.places, sizeof nest.places);
  return dist_queue_nest(lowering, &nest);
}

bool dist_launch_reduction(DistLowering *lowering, const DistNest *nest) {
  DistKernel kernel = {.nest = *nest};
  dist_nest_merge_loops(&lowering->exprs, &kernel.nest);
  dist_kernel_find_identities(&lowering->exprs, &kernel);
  Chunks chunks = choose_chunks(lowering, &kernel);
  if (chunks.count < LEAST_CHUNKS)
    return dist_queue_nest(lowering, nest);
  DistNest last_stage = kernel.nest;
  DistSize *extent = &last_stage.extents[last_stage.parallel_count];
  DistSize length = dist_size_multiply(lowering->sizes, chunks.unit,
                                       dist_size_apply(lowering->sizes, DIST_SIZE_FLOOR_DIVIDE,
                                                       *extent, chunks.count * chunks.unit));
  *extent = chunks.count;
  last_stage.loop_count = last_stage.parallel_count + 1;
  last_stage.check = NULL;
  return reduce_chunks(lowering, &kernel, chunks, length, &last_stage) &&
         reduce_remainder(lowering, &kernel,
                          dist_size_multiply(lowering->sizes, chunks.count, length), &last_stage) &&
         dist_queue_nest(lowering, &last_stage);
}
