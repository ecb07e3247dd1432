// A GPU kernel strides over its work items, so that a grid of any length serves.
//
// Its schedule's vectors and 32-bit indices may depend on what only a launch shows: addresses and
// `?` sizes. The kernel then has a second path, which takes one element at a time.
#include "passes/kernels/codegen/gpu.h"

#include <stdio.h>
#include <string.h>

enum { GLOBAL_MEMORY = 1 };

// Collects bits that must all be 0 for the first path.
typedef struct Obstacles {
  DistEmitter *emitter;
  LLVMValueRef bits;
} Obstacles;

static void require_multiple(Obstacles *obstacles, LLVMValueRef value, int64_t unit) {
  DistEmitter *emitter = obstacles->emitter;
  obstacles->bits = LLVMBuildOr(emitter->builder, obstacles->bits,
                                dist_emit_with(emitter, LLVMAnd, value, unit - 1), "");
}

static void require_whole_vectors(Obstacles *obstacles, DistSize size) {
  require_multiple(obstacles, dist_emit_size(obstacles->emitter, size),
                   obstacles->emitter->kernel->gpu.width);
}

static void require_aligned(void *context, const DistExpr *expr) {
  Obstacles *obstacles = context;
  DistEmitter *emitter = obstacles->emitter;
  const DistGpuSchedule *gpu = &emitter->kernel->gpu;
  if (expr->kind != DIST_EXPR_LOAD)
    return;
  bool tiled = gpu->form == DIST_GPU_TILES && dist_kernel_tiles_load(emitter->kernel, expr);
  size_t along = tiled ? gpu->tiled_loop : gpu->vector_loop;
  if (!dist_load_is_vector(expr, along, gpu->width))
    return;
  LLVMValueRef address =
      LLVMBuildPtrToInt(emitter->builder, LLVMGetParam(emitter->function, 1 + (unsigned)expr->code),
                        LLVMTypeOf(obstacles->bits), "");
  require_multiple(obstacles, address, (int64_t)gpu->width * dist_element_info(expr->type)->bytes);
  for (size_t loop = 0; loop < expr->stride_count; loop++)
    if (loop != along)
      require_whole_vectors(obstacles, expr->strides[loop]);
}

static LLVMValueRef first_path_serves(DistEmitter *emitter) {
  const DistNest *nest = &emitter->kernel->nest;
  const DistGpuSchedule *gpu = &emitter->kernel->gpu;
  Obstacles obstacles = {emitter, dist_emit_i64(emitter, 0)};
  if (!dist_size_is_constant(gpu->fits))
    obstacles.bits = dist_emit_with(emitter, LLVMXor, dist_emit_size(emitter, gpu->fits), 1);
  if (gpu->width > 1) {
    require_whole_vectors(&obstacles, nest->extents[gpu->vector_loop]);
    if (gpu->form == DIST_GPU_TILES)
      require_whole_vectors(&obstacles, nest->extents[gpu->tiled_loop]);
    dist_expr_visit(emitter->exprs, nest->roots, DIST_NEST_ROOTS, require_aligned, &obstacles);
  }
  return LLVMBuildIsNull(emitter->builder, obstacles.bits, "");
}

static void emit_threads(DistEmitter *emitter) {
  size_t loops = emitter->kernel->nest.parallel_count;
  DistLoop items = dist_emit_items(
      emitter,
      dist_emit_with(emitter, LLVMUDiv, dist_emit_step_count(emitter, 0, loops), emitter->width));
  dist_emit_indices(emitter, 0, loops,
                    dist_emit_with(emitter, LLVMMul, items.index, emitter->width));
  dist_emit_work(emitter);
  dist_emit_loop_end(emitter, &items);
}

static void emit_path(DistEmitter *emitter, const DistTiles *tiles, bool first) {
  const DistGpuSchedule *gpu = &emitter->kernel->gpu;
  bool narrow = first ? gpu->fits != 0 : gpu->fits == 1;
  emitter->index_type = LLVMIntTypeInContext(emitter->context, narrow ? 32 : 64);
  emitter->width = first ? gpu->width : 1;
  emitter->vector_loop = gpu->vector_loop;
  if (gpu->form == DIST_GPU_ROWS)
    dist_emit_gpu_rows(emitter, first && gpu->turns);
  else if (gpu->form == DIST_GPU_TILES)
    dist_emit_gpu_tiles(emitter, tiles);
  else
    emit_threads(emitter);
  LLVMBuildRetVoid(emitter->builder);
}

void dist_emit_gpu_kernel(DistEmitter *emitter, const DistKernel *kernel, const char *name) {
  dist_emit_function(emitter, kernel, name, GLOBAL_MEMORY, 0);
  LLVMSetFunctionCallConv(emitter->function, LLVMPTXKernelCallConv);
  // This bounds the registers of a thread, so that a block of this size can always be launched.
  char threads[16];
  int length = snprintf(threads, sizeof threads, "%u", kernel->gpu.block_threads);
  LLVMAddAttributeAtIndex(emitter->function, LLVMAttributeFunctionIndex,
                          LLVMCreateStringAttribute(emitter->context, "nvvm.maxntid",
                                                    strlen("nvvm.maxntid"), threads,
                                                    (unsigned)length));
  DistTiles tiles = {0};
  if (kernel->gpu.form == DIST_GPU_TILES)
    tiles = dist_emit_tile_arrays(emitter);
  if (kernel->gpu.width == 1 && dist_size_is_constant(kernel->gpu.fits)) {
    emit_path(emitter, &tiles, true);
    return;
  }
  LLVMBasicBlockRef otherwise = dist_emit_if(emitter, first_path_serves(emitter));
  emit_path(emitter, &tiles, true);
  LLVMPositionBuilderAtEnd(emitter->builder, otherwise);
  emit_path(emitter, &tiles, false);
}
