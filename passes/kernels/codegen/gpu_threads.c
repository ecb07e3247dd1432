#include "passes/kernels/codegen/gpu.h"

#include <stdio.h>

enum { SHARED_MEMORY = 3, SHARED_ALIGNMENT = 16 };

LLVMValueRef dist_emit_register(DistEmitter *emitter, const char *name) {
  char intrinsic[48];
  snprintf(intrinsic, sizeof intrinsic, "llvm.nvvm.read.ptx.sreg.%s", name);
  return LLVMBuildZExt(emitter->builder, dist_emit_intrinsic(emitter, intrinsic, NULL, NULL, 0),
                       emitter->index_type, "");
}

void dist_emit_barrier(DistEmitter *emitter) {
  LLVMValueRef barrier = LLVMConstNull(LLVMInt32TypeInContext(emitter->context));
  dist_emit_intrinsic(emitter, "llvm.nvvm.barrier.cta.sync.aligned.all", NULL, &barrier, 1);
}

LLVMValueRef dist_emit_shared_array(DistEmitter *emitter, LLVMTypeRef element, uint32_t count) {
  LLVMTypeRef type = LLVMArrayType2(element, count);
  LLVMValueRef array = LLVMAddGlobalInAddressSpace(emitter->module, type, "shared", SHARED_MEMORY);
  LLVMSetLinkage(array, LLVMInternalLinkage);
  LLVMSetInitializer(array, LLVMGetUndef(type));
  LLVMSetAlignment(array, SHARED_ALIGNMENT);
  return array;
}

static LLVMValueRef step_count(DistEmitter *emitter, size_t loop) {
  LLVMValueRef extent = dist_emit_index(emitter, emitter->kernel->nest.extents[loop]);
  uint32_t tile = emitter->kernel->tiles[loop];
  return tile ? dist_emit_with(emitter, LLVMUDiv,
                               dist_emit_with(emitter, LLVMAdd, extent, tile - 1), tile)
              : extent;
}

LLVMValueRef dist_emit_step_count(DistEmitter *emitter, size_t first, size_t end) {
  if (first == 0 && end > 0 && end == emitter->kernel->nest.parallel_count &&
      !dist_kernel_needs_first_extent(emitter->kernel))
    return dist_emit_index(emitter, -1); // integer 0
  LLVMValueRef count = dist_emit_index(emitter, 1);
  for (size_t loop = first; loop < end; loop++)
    count = LLVMBuildMul(emitter->builder, count, step_count(emitter, loop), "");
  return count;
}

// LLVM makes a multiplication of a division by a constant. For any other, the product with the
// reciprocal, which is rounded down, is at most one too small.
static LLVMValueRef divide(DistEmitter *emitter, LLVMValueRef number, size_t loop) {
  LLVMBuilderRef builder = emitter->builder;
  LLVMValueRef divisor = step_count(emitter, loop);
  if (!emitter->kernel->gpu.reciprocals[loop])
    return LLVMBuildUDiv(builder, number, divisor, "");
  LLVMValueRef factors[] = {
      dist_emit_size(emitter, emitter->kernel->gpu.reciprocals[loop]),
      dist_emit_with(emitter, LLVMShl,
                     LLVMBuildZExt(builder, number, dist_emit_type(emitter, DIST_I64), ""),
                     64 - DIST_RECIPROCAL_BITS)};
  LLVMValueRef guess =
      LLVMBuildTrunc(builder, dist_emit_intrinsic(emitter, "llvm.nvvm.mulhi.ull", NULL, factors, 2),
                     emitter->index_type, "");
  LLVMValueRef rest = LLVMBuildSub(builder, number, LLVMBuildMul(builder, guess, divisor, ""), "");
  LLVMValueRef short_by = LLVMBuildICmp(builder, LLVMIntUGE, rest, divisor, "");
  return LLVMBuildAdd(builder, guess, LLVMBuildZExt(builder, short_by, emitter->index_type, ""),
                      "");
}

void dist_emit_indices(DistEmitter *emitter, size_t first, size_t end, LLVMValueRef number) {
  LLVMBuilderRef builder = emitter->builder;
  for (size_t loop = end; loop-- > first + 1;) {
    LLVMValueRef quotient = divide(emitter, number, loop);
    emitter->indices[loop] = LLVMBuildNUWSub(
        builder, number, LLVMBuildNUWMul(builder, quotient, step_count(emitter, loop), ""), "");
    number = quotient;
  }
  if (first < end)
    emitter->indices[first] = number;
  dist_emit_new_step(emitter);
}

DistLoop dist_emit_items(DistEmitter *emitter, LLVMValueRef count) {
  const DistGpuSchedule *gpu = &emitter->kernel->gpu;
  LLVMValueRef in_block = dist_emit_index(emitter, 0);
  if (gpu->items_per_block > 1)
    in_block = dist_emit_with(emitter, LLVMUDiv, dist_emit_register(emitter, "tid.x"), gpu->lanes);
  LLVMValueRef before = dist_emit_with(emitter, LLVMMul, dist_emit_register(emitter, "ctaid.x"),
                                       gpu->items_per_block);
  LLVMValueRef step = dist_emit_with(emitter, LLVMMul, dist_emit_register(emitter, "nctaid.x"),
                                     gpu->items_per_block);
  return dist_emit_loop(emitter, LLVMBuildNSWAdd(emitter->builder, before, in_block, ""), count,
                        step);
}
