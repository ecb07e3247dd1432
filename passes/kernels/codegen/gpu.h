// What the forms of a GPU kernel share.
#ifndef DIST_PASSES_KERNELS_CODEGEN_GPU_H
#define DIST_PASSES_KERNELS_CODEGEN_GPU_H

#include "passes/kernels/codegen/emitter.h"

// gpu_threads.c

// `name` is a special register's, such as "tid.x". It comes as an index.
LLVMValueRef dist_emit_register(DistEmitter *emitter, const char *name);
void dist_emit_barrier(DistEmitter *emitter);
LLVMValueRef dist_emit_shared_array(DistEmitter *emitter, LLVMTypeRef element, uint32_t count);

// The number of steps of loops [first, end), with a tile as one step.
LLVMValueRef dist_emit_step_count(DistEmitter *emitter, size_t first, size_t end);
// Sets their indices from such a step's number in row-major order.
void dist_emit_indices(DistEmitter *emitter, size_t first, size_t end, LLVMValueRef number);

// Opens the loop over a thread's share of `count` items. Neighbouring threads share one.
DistLoop dist_emit_items(DistEmitter *emitter, LLVMValueRef count);

// gpu_division.c
LLVMValueRef dist_emit_division_by_one_number(DistEmitter *emitter, LLVMValueRef dividends,
                                              LLVMValueRef divisor);

// gpu_rows.c. Only with `held` may a lane keep its share of a row in registers.
void dist_emit_gpu_rows(DistEmitter *emitter, bool held);

// gpu_tiles.c. The kernel's paths share the loads' tiles.
typedef struct DistTiles {
  size_t count;
  DistExpr *loads[DIST_MAX_TILED_LOADS];
  LLVMValueRef arrays[DIST_MAX_TILED_LOADS];
} DistTiles;

DistTiles dist_emit_tile_arrays(DistEmitter *emitter);
void dist_emit_gpu_tiles(DistEmitter *emitter, const DistTiles *tiles);

#endif
