#include "passes/kernels/schedule.h"

#include "planner/program/program.h"

enum {
  COLUMN_TILE = 1024,  // running values of a reduction across rows; they stay in the L1 cache
  TRANSPOSE_TILE = 32, // both ways, so that every cache line is used whole
};

static void set_tile(DistKernel *kernel, size_t loop, uint32_t tile) {
  DistSize extent = kernel->nest.extents[loop];
  kernel->tiles[loop] = dist_size_is_below(extent, tile) ? (uint32_t)extent : tile;
}

static DistStrides loads_along(DistExprs *exprs, const DistNest *nest, size_t loop) {
  return dist_strides_along(exprs, nest, nest->values, nest->output_count, loop);
}

// Whether it is one pass of reductions and nothing else.
static bool only_reduces(const DistKernel *kernel) {
  DistStages stages = dist_kernel_stages(kernel);
  return stages.stepping[0] == stages.reductions && stages.count == 1 && !stages.once;
}

static DistSize schedule_for_cpu(DistExprs *exprs, DistKernel *kernel) {
  const DistNest *nest = &kernel->nest;
  if (nest->parallel_count == 0)
    return 1;
  for (size_t loop = 0; loop < nest->parallel_count; loop++)
    kernel->tiles[loop] = 1;
  size_t last = nest->parallel_count - 1;
  if (nest->parallel_count < nest->loop_count) {
    if (nest->output_count && (nest->in_order || only_reduces(kernel)) &&
        dist_nest_reduces_across_rows(exprs, nest))
      set_tile(kernel, last, COLUMN_TILE / nest->output_count);
  } else {
    size_t better = loads_along(exprs, nest, last).better_loop;
    if (better != last) {
      set_tile(kernel, better, TRANSPOSE_TILE);
      set_tile(kernel, last, TRANSPOSE_TILE);
    }
  }
  return dist_size_apply(exprs->sizes, DIST_SIZE_CEIL_DIVIDE, nest->extents[0], kernel->tiles[0]);
}

enum {
  VECTOR_BYTES = DIST_MAX_WIDTH,
  BLOCK_THREADS = 256,
  SHORT_ROWS_THREADS = 128, // of a block whose rows take a warp or less
  FILLING_ITEMS = 4096,     // with fewer, a thread for each leaves a GPU mostly idle
  FILLING_THREADS = 1 << 16,
  // What one thread may take on, so that it spills nothing and enough threads fit a GPU.
  MOST_VECTOR_LOADS = 24,
  MOST_VECTOR_OUTPUTS = 8,
  MOST_HELD_ELEMENTS = 32,
  MOST_HELD_BYTES = 480,
  LEAST_TILED_EXTENT = 16,
};

// A 32-bit index leaves room for a step of the whole grid beyond the last item.
#define INDEX_LIMIT (INT64_C(7) << 28)

// What the nodes that vary along some loops mean for a thread.
typedef struct Survey {
  const DistKernel *kernel;
  DistSizes *sizes;
  size_t loop;
  uint32_t loops;
  size_t accesses, tiled_loads;
  int widest, bytes;  // of the elements that are accessed: the largest, and the sum
  uint64_t distances; // the low bits of the strides that a vector's start moves by
  bool irregular, has_doubles;
} Survey;

bool dist_kernel_tiles_load(const DistKernel *kernel, const DistExpr *load) {
  DistSize stride = dist_expr_stride(load, kernel->nest.loop_count - 1);
  return dist_expr_is_plain_load(load) && dist_expr_stride(load, kernel->gpu.tiled_loop) == 1 &&
         stride != 0 && stride != 1;
}

static void note_distance(Survey *survey, DistSize size) {
  int64_t distance;
  if (dist_size_as_integer(survey->sizes, size, &distance))
    survey->distances |= (uint64_t)distance;
}

static void survey_node(void *context, const DistExpr *expr) {
  Survey *survey = context;
  survey->irregular |= expr->kind == DIST_EXPR_GUARD && expr->carried;
  if (!(expr->loops & survey->loops))
    return;
  survey->irregular |= expr->kind == DIST_EXPR_GUARD;
  survey->has_doubles |= expr->type == DIST_F64;
  if (expr->kind != DIST_EXPR_LOAD)
    return;
  int bytes = dist_element_info(expr->type)->bytes;
  survey->irregular |= expr->operands[0] && expr->operands[0]->loops & survey->loops;
  survey->accesses++;
  survey->tiled_loads += dist_kernel_tiles_load(survey->kernel, expr);
  survey->bytes += bytes;
  survey->widest = survey->widest > bytes ? survey->widest : bytes;
  for (size_t loop = 0; loop < expr->stride_count; loop++)
    if (loop != survey->loop && dist_expr_stride(expr, survey->loop) == 1)
      note_distance(survey, expr->strides[loop]);
}

static Survey survey_along(DistExprs *exprs, const DistKernel *kernel, size_t loop,
                           uint32_t other_loops) {
  Survey survey = {kernel, exprs->sizes, loop, other_loops | UINT32_C(1) << loop, .widest = 1};
  note_distance(&survey, kernel->nest.extents[loop]);
  dist_expr_visit(exprs, kernel->nest.roots, DIST_NEST_ROOTS, survey_node, &survey);
  return survey;
}

// The most steps that fill a vector and that divide what is known now. A kernel checks the rest.
static uint32_t widest_vector(const Survey *survey) {
  if (survey->irregular || !survey->accesses || survey->accesses > MOST_VECTOR_LOADS ||
      survey->kernel->nest.initials[MOST_VECTOR_OUTPUTS])
    return 1;
  return UINT32_C(1) << __builtin_ctzll(survey->distances | (VECTOR_BYTES / survey->widest));
}

static DistSize schedule_rows(DistExprs *exprs, DistKernel *kernel) {
  const DistNest *nest = &kernel->nest;
  DistGpuSchedule *gpu = &kernel->gpu;
  DistSize rows = dist_nest_items(exprs->sizes, nest), steps = dist_nest_steps(exprs->sizes, nest);
  gpu->form = DIST_GPU_ROWS;
  gpu->vector_loop = nest->loop_count - 1;
  Survey survey = survey_along(exprs, kernel, gpu->vector_loop, dist_nest_inner_loops(nest));
  gpu->width = loads_along(exprs, nest, gpu->vector_loop).jumping ? 1 : widest_vector(&survey);
  // Beside what it loads, a thread holds a value or two for each element between stages.
  int64_t elements = MOST_HELD_BYTES / (survey.bytes + (survey.has_doubles ? 12 : 4));
  int64_t turns = (elements < MOST_HELD_ELEMENTS ? elements : MOST_HELD_ELEMENTS) / gpu->width;
  turns = turns < 1 ? 1 : turns > DIST_MAX_TURNS ? DIST_MAX_TURNS : turns;
  int64_t vectors = dist_size_is_constant(steps) ? steps / gpu->width : turns * SHORT_ROWS_THREADS;
  while (gpu->lanes < BLOCK_THREADS && gpu->lanes < vectors &&
         (gpu->lanes < DIST_WARP || gpu->lanes * turns < vectors ||
          dist_size_is_below(rows, FILLING_THREADS / gpu->lanes)))
    gpu->lanes *= 2;
  if (dist_size_is_constant(steps) && vectors <= gpu->lanes * turns &&
      survey.accesses <= DIST_MAX_HELD_LOADS &&
      !dist_expr_summarize(exprs, nest->roots, DIST_NEST_ROOTS, 0).irregular)
    gpu->turns = (uint32_t)((vectors + gpu->lanes - 1) / gpu->lanes);
  gpu->block_threads = gpu->lanes > DIST_WARP ? gpu->lanes : SHORT_ROWS_THREADS;
  gpu->items_per_block = gpu->block_threads / gpu->lanes;
  return rows;
}

// False if the map transposes nothing, or cannot do it in tiles.
static bool schedule_tiles(DistExprs *exprs, DistKernel *kernel) {
  const DistNest *nest = &kernel->nest;
  DistGpuSchedule *gpu = &kernel->gpu;
  size_t last = nest->loop_count - 1, across = loads_along(exprs, nest, last).better_loop;
  if (across == last || dist_size_is_below(nest->extents[across], LEAST_TILED_EXTENT) ||
      dist_size_is_below(nest->extents[last], LEAST_TILED_EXTENT) ||
      dist_expr_summarize(exprs, nest->roots, DIST_NEST_ROOTS, 0).irregular)
    return false;
  gpu->tiled_loop = (uint32_t)across;
  Survey both = survey_along(exprs, kernel, across, UINT32_C(1) << last);
  if (both.tiled_loads > DIST_MAX_TILED_LOADS || both.widest == VECTOR_BYTES)
    return false;
  both.distances |= survey_along(exprs, kernel, last, 0).distances;
  gpu->form = DIST_GPU_TILES;
  gpu->width = widest_vector(&both);
  gpu->items_per_block = 1;
  kernel->tiles[across] = kernel->tiles[last] = TRANSPOSE_TILE * (both.widest > 2 ? 1 : 2);
  return true;
}

static DistSize schedule_threads(DistExprs *exprs, DistKernel *kernel) {
  const DistNest *nest = &kernel->nest;
  DistGpuSchedule *gpu = &kernel->gpu;
  DistSize items = dist_nest_items(exprs->sizes, nest);
  if (nest->parallel_count == 0 || nest->in_order)
    return items;
  Survey survey = survey_along(exprs, kernel, gpu->vector_loop, 0);
  gpu->width = widest_vector(&survey);
  // A reduction is long work, which more threads serve better than wider ones.
  if (nest->parallel_count < nest->loop_count &&
      (dist_size_is_below(items, (int64_t)gpu->width * FILLING_THREADS) ||
       loads_along(exprs, nest, gpu->vector_loop).jumping))
    gpu->width = 1;
  return dist_size_apply(exprs->sizes, DIST_SIZE_CEIL_DIVIDE, items, gpu->width);
}

typedef struct Largest {
  DistSizes *sizes;
  DistSize size;
} Largest;

static void note_buffer(void *context, const DistExpr *expr) {
  Largest *largest = context;
  if (!expr->buffer)
    return;
  DistSize elements = dist_size_apply(largest->sizes, DIST_SIZE_FLOOR_DIVIDE, expr->buffer->bytes,
                                      dist_element_info(expr->type)->bytes);
  largest->size = dist_size_apply(largest->sizes, DIST_SIZE_MAX, largest->size, elements);
}

// No access is farther from its pointer than its buffer is long.
static DistSize indices_fit(DistExprs *exprs, const DistNest *nest) {
  DistSizes *sizes = exprs->sizes;
  Largest largest = {sizes, dist_size_apply(sizes, DIST_SIZE_MAX, dist_nest_items(sizes, nest),
                                            dist_nest_steps(sizes, nest))};
  dist_expr_visit(exprs, nest->roots, DIST_NEST_ROOTS, note_buffer, &largest);
  return dist_size_apply(sizes, DIST_SIZE_LESS, largest.size, INDEX_LIMIT);
}

static DistSize tile_count(DistSizes *sizes, const DistKernel *kernel, size_t loop) {
  uint32_t tile = kernel->tiles[loop] ? kernel->tiles[loop] : 1;
  return dist_size_apply(sizes, DIST_SIZE_CEIL_DIVIDE, kernel->nest.extents[loop], tile);
}

// A thread finds its indices from a number: an item's, and in a row a step's.
static void find_reciprocals(DistSizes *sizes, DistKernel *kernel) {
  const DistNest *nest = &kernel->nest;
  size_t end = kernel->gpu.form == DIST_GPU_ROWS ? nest->loop_count : nest->parallel_count;
  for (size_t loop = 1; loop < end; loop++)
    if (loop != nest->parallel_count && !dist_size_is_constant(nest->extents[loop]))
      kernel->gpu.reciprocals[loop] = dist_size_apply(
          sizes, DIST_SIZE_FLOOR_DIVIDE, INT64_C(1) << DIST_RECIPROCAL_BITS,
          dist_size_apply(sizes, DIST_SIZE_MAX, tile_count(sizes, kernel, loop), 1));
}

static bool suits_lanes(DistExprs *exprs, const DistKernel *kernel) {
  const DistNest *nest = &kernel->nest;
  if (!kernel->identities[0] || nest->parallel_count == nest->loop_count)
    return false;
  return !only_reduces(kernel) || !dist_nest_reduces_across_rows(exprs, nest) ||
         (dist_size_is_below(dist_nest_items(exprs->sizes, nest), FILLING_ITEMS) &&
          !dist_size_is_below(dist_nest_steps(exprs->sizes, nest), DIST_WARP));
}

static DistSize schedule_for_gpu(DistExprs *exprs, bool frugal, DistKernel *kernel) {
  const DistNest *nest = &kernel->nest;
  kernel->gpu =
      (DistGpuSchedule){.block_threads = BLOCK_THREADS,
                        .items_per_block = BLOCK_THREADS,
                        .width = 1,
                        .vector_loop = nest->parallel_count ? nest->parallel_count - 1 : 0,
                        .lanes = 1};
  if (frugal)
    return dist_nest_items(exprs->sizes, nest);
  kernel->gpu.fits = indices_fit(exprs, nest);
  DistSize items = 1;
  if (suits_lanes(exprs, kernel))
    items = schedule_rows(exprs, kernel);
  else if (nest->parallel_count > 1 && nest->parallel_count == nest->loop_count &&
           !nest->initials[0] && schedule_tiles(exprs, kernel))
    for (size_t loop = 0; loop < nest->loop_count; loop++)
      items = dist_size_multiply(exprs->sizes, items, tile_count(exprs->sizes, kernel, loop));
  else
    items = schedule_threads(exprs, kernel);
  find_reciprocals(exprs->sizes, kernel);
  return items;
}

DistSize dist_kernel_schedule(DistExprs *exprs, bool cuda, bool frugal, DistKernel *kernel) {
  dist_nest_merge_loops(exprs, &kernel->nest);
  return cuda ? schedule_for_gpu(exprs, frugal, kernel) : schedule_for_cpu(exprs, kernel);
}
