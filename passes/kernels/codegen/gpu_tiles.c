// A map that reads some tensors transposed. A block loads a square of each along the loop in which
// it is contiguous, and goes through it in shared memory along the loop that the stores want.
#include "passes/kernels/codegen/gpu.h"

enum { BANK_BYTES = 4, MOST_UNROLLED_PASSES = 2 };

static uint32_t side_of(const DistKernel *kernel) {
  return kernel->tiles[kernel->gpu.tiled_loop];
}

// An odd number of banks to a line spreads a column over all of them.
static uint32_t pitch_of(const DistKernel *kernel, const DistExpr *load) {
  uint32_t bytes = (uint32_t)dist_element_info(load->type)->bytes;
  return side_of(kernel) + (bytes < BANK_BYTES ? BANK_BYTES / bytes : 1);
}

typedef struct Search {
  const DistKernel *kernel;
  DistTiles tiles;
} Search;

static void note_load(void *context, const DistExpr *expr) {
  Search *search = context;
  if (dist_kernel_tiles_load(search->kernel, expr))
    search->tiles.loads[search->tiles.count++] = (DistExpr *)expr;
}

DistTiles dist_emit_tile_arrays(DistEmitter *emitter) {
  const DistKernel *kernel = emitter->kernel;
  Search search = {.kernel = kernel};
  dist_expr_visit(emitter->exprs, kernel->nest.values, kernel->nest.output_count, note_load,
                  &search);
  for (size_t i = 0; i < search.tiles.count; i++) {
    const DistExpr *load = search.tiles.loads[i];
    search.tiles.arrays[i] = dist_emit_shared_array(emitter, dist_emit_type(emitter, load->type),
                                                    side_of(kernel) * pitch_of(kernel, load));
  }
  return search.tiles;
}

// One of the two walks through a tile.
typedef struct Walk {
  DistEmitter *emitter;
  const DistTiles *tiles;
  bool filling;
} Walk;

// A line of a tile runs along the tiled loop.
static LLVMValueRef address_in_tile(const Walk *walk, size_t i, LLVMValueRef line,
                                    LLVMValueRef along, uint32_t element) {
  DistEmitter *emitter = walk->emitter;
  const DistExpr *load = walk->tiles->loads[i];
  uint32_t pitch = pitch_of(emitter->kernel, load);
  line = dist_emit_with(emitter, LLVMMul, line, walk->filling ? pitch : 1);
  along = dist_emit_with(emitter, LLVMMul, dist_emit_with(emitter, LLVMAdd, along, element),
                         walk->filling ? 1 : pitch);
  LLVMValueRef index = LLVMBuildNSWAdd(emitter->builder, line, along, "");
  return LLVMBuildInBoundsGEP2(emitter->builder, dist_emit_type(emitter, load->type),
                               walk->tiles->arrays[i], &index, 1, "");
}

static void fill_vector(const Walk *walk, LLVMValueRef line, LLVMValueRef along) {
  DistEmitter *emitter = walk->emitter;
  for (size_t i = 0; i < walk->tiles->count; i++) {
    LLVMValueRef vector = dist_emit_value(emitter, walk->tiles->loads[i]);
    for (uint32_t element = 0; element < emitter->width; element++)
      LLVMBuildStore(emitter->builder, dist_emit_element(emitter, vector, element),
                     address_in_tile(walk, i, line, along, element));
  }
}

static void map_vector(const Walk *walk, LLVMValueRef line, LLVMValueRef along) {
  DistEmitter *emitter = walk->emitter;
  for (size_t i = 0; i < walk->tiles->count; i++) {
    DistExpr *load = walk->tiles->loads[i];
    LLVMValueRef elements[DIST_MAX_WIDTH] = {0};
    for (uint32_t element = 0; element < emitter->width; element++)
      elements[element] = LLVMBuildLoad2(emitter->builder, dist_emit_type(emitter, load->type),
                                         address_in_tile(walk, i, line, along, element), "");
    dist_emit_assume(emitter, load, dist_emit_vector(emitter, elements));
  }
  dist_emit_step(emitter, dist_nest_outputs(&emitter->kernel->nest), NULL);
}

// Sets a loop's index within the tile, and gives whether the loop goes that far.
static LLVMValueRef go_to(DistEmitter *emitter, size_t loop, LLVMValueRef offset) {
  DistSize extent = emitter->kernel->nest.extents[loop];
  emitter->indices[loop] =
      LLVMBuildNSWAdd(emitter->builder, emitter->tile_starts[loop], offset, "");
  if (dist_size_is_constant(extent) && extent % side_of(emitter->kernel) == 0)
    return LLVMConstAllOnes(LLVMInt1TypeInContext(emitter->context));
  return LLVMBuildICmp(emitter->builder, LLVMIntULT, emitter->indices[loop],
                       dist_emit_index(emitter, extent), "");
}

static void take_vector(const Walk *walk, LLVMValueRef number) {
  DistEmitter *emitter = walk->emitter;
  const DistGpuSchedule *gpu = &emitter->kernel->gpu;
  uint32_t side = side_of(emitter->kernel);
  LLVMValueRef position = dist_emit_with(emitter, LLVMMul, number, emitter->width);
  LLVMValueRef line = dist_emit_with(emitter, LLVMUDiv, position, side);
  LLVMValueRef along = dist_emit_with(emitter, LLVMURem, position, side);
  emitter->vector_loop = walk->filling ? gpu->tiled_loop : gpu->vector_loop;
  LLVMValueRef has_line = go_to(emitter, walk->filling ? gpu->vector_loop : gpu->tiled_loop, line);
  LLVMValueRef has_vector = go_to(emitter, emitter->vector_loop, along);
  LLVMBasicBlockRef after =
      dist_emit_if(emitter, LLVMBuildAnd(emitter->builder, has_line, has_vector, ""));
  dist_emit_new_step(emitter);
  (walk->filling ? fill_vector : map_vector)(walk, line, along);
  dist_emit_end_if(emitter, after);
}

static void walk_tile(const Walk *walk) {
  DistEmitter *emitter = walk->emitter;
  uint32_t threads = emitter->kernel->gpu.block_threads, side = side_of(emitter->kernel);
  uint32_t vectors = side * side / emitter->width;
  LLVMValueRef thread = dist_emit_register(emitter, "tid.x");
  if (vectors <= MOST_UNROLLED_PASSES * threads) {
    for (uint32_t first = 0; first < vectors; first += threads)
      take_vector(walk, dist_emit_with(emitter, LLVMAdd, thread, first));
  } else {
    DistLoop loop = dist_emit_loop(emitter, thread, dist_emit_index(emitter, vectors),
                                   dist_emit_index(emitter, threads));
    take_vector(walk, loop.index);
    dist_emit_loop_end(emitter, &loop);
  }
  dist_emit_barrier(emitter);
}

void dist_emit_gpu_tiles(DistEmitter *emitter, const DistTiles *tiles) {
  const DistKernel *kernel = emitter->kernel;
  size_t loops = kernel->nest.loop_count;
  DistLoop items = dist_emit_items(emitter, dist_emit_step_count(emitter, 0, loops));
  dist_emit_indices(emitter, 0, loops, items.index);
  for (size_t loop = 0; loop < loops; loop++)
    emitter->tile_starts[loop] =
        dist_emit_with(emitter, LLVMMul, emitter->indices[loop], kernel->tiles[loop]);
  walk_tile(&(Walk){emitter, tiles, true});
  walk_tile(&(Walk){emitter, tiles, false});
  dist_emit_loop_end(emitter, &items);
}
