// A CPU kernel is plain loops, which LLVM vectorises.
#include "passes/kernels/codegen/emitter.h"

#include <string.h>

static LLVMValueRef tile_length(DistEmitter *emitter, size_t loop, LLVMValueRef start) {
  DistSize extent = emitter->kernel->nest.extents[loop];
  uint32_t tile = emitter->kernel->tiles[loop];
  LLVMValueRef whole = dist_emit_i64(emitter, tile);
  if (dist_size_is_constant(extent) && extent % tile == 0)
    return whole;
  LLVMValueRef left = LLVMBuildNSWSub(emitter->builder, dist_emit_size(emitter, extent), start, "");
  return dist_emit_intrinsic(emitter, "llvm.smin", LLVMTypeOf(left), (LLVMValueRef[]){left, whole},
                             2);
}

// The loops take the arguments one by one, because only so can they be marked as not aliasing.
static void emit_loops(DistEmitter *emitter, const DistKernel *kernel) {
  const DistNest *nest = &kernel->nest;
  dist_emit_function(emitter, kernel, "loops", 0, 2);
  LLVMValueRef function = emitter->function;
  LLVMSetLinkage(function, LLVMInternalLinkage);
  dist_emit_attribute(emitter, function, LLVMAttributeFunctionIndex, "noinline");
  const char *tuning = emitter->target->processor;
  LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                          LLVMCreateStringAttribute(emitter->context, "tune-cpu",
                                                    strlen("tune-cpu"), tuning,
                                                    (unsigned)strlen(tuning)));
  unsigned count = LLVMCountParams(function);
  DistLoop loops[DIST_MAX_LOOPS];
  for (size_t loop = 0; loop < nest->parallel_count; loop++) {
    LLVMValueRef tile = dist_emit_i64(emitter, kernel->tiles[loop]);
    LLVMValueRef first = dist_emit_i64(emitter, 0),
                 end = dist_emit_size(emitter, nest->extents[loop]);
    if (loop == 0) {
      first = LLVMBuildNSWMul(emitter->builder, LLVMGetParam(function, count - 2), tile, "");
      end = LLVMBuildNSWMul(emitter->builder, LLVMGetParam(function, count - 1), tile, "");
    }
    loops[loop] = dist_emit_loop(emitter, first, end, tile);
    emitter->indices[loop] = emitter->tile_starts[loop] = loops[loop].index;
    if (kernel->tiles[loop] > 1)
      emitter->tile_lengths[loop] = tile_length(emitter, loop, loops[loop].index);
  }
  dist_emit_work(emitter);
  for (size_t loop = nest->parallel_count; loop-- > 0;)
    dist_emit_loop_end(emitter, &loops[loop]);
  LLVMBuildRetVoid(emitter->builder);
}

static LLVMValueRef array_element(DistEmitter *emitter, LLVMTypeRef type, LLVMValueRef array,
                                  unsigned index) {
  LLVMValueRef offset = dist_emit_i64(emitter, index);
  return LLVMBuildLoad2(emitter->builder, type,
                        LLVMBuildInBoundsGEP2(emitter->builder, type, array, &offset, 1, ""), "");
}

void dist_emit_cpu_kernel(DistEmitter *emitter, const DistKernel *kernel, const char *name) {
  emit_loops(emitter, kernel);
  LLVMValueRef loops = emitter->function;
  LLVMTypeRef pointer = LLVMPointerTypeInContext(emitter->context, 0);
  LLVMTypeRef integer = LLVMInt64TypeInContext(emitter->context);
  LLVMTypeRef parameters[] = {pointer, pointer, pointer, integer, integer};
  LLVMValueRef entry = LLVMAddFunction(
      emitter->module, name,
      LLVMFunctionType(LLVMVoidTypeInContext(emitter->context), parameters, 5, false));
  dist_emit_attribute(emitter, entry, LLVMAttributeFunctionIndex, "nounwind");
  LLVMPositionBuilderAtEnd(emitter->builder,
                           LLVMAppendBasicBlockInContext(emitter->context, entry, ""));
  LLVMValueRef arguments[DISTRT_ROUTINE_MAX_ARGUMENTS + 3] = {LLVMGetParam(entry, 0)};
  unsigned count = 1;
  for (unsigned i = 0; i < kernel->pointer_count; i++)
    arguments[count++] = array_element(emitter, pointer, LLVMGetParam(entry, 1), i);
  for (unsigned i = 0; i < kernel->integer_count; i++)
    arguments[count++] = array_element(emitter, integer, LLVMGetParam(entry, 2), i);
  arguments[count++] = LLVMGetParam(entry, 3);
  arguments[count++] = LLVMGetParam(entry, 4);
  LLVMBuildCall2(emitter->builder, LLVMGlobalGetValueType(loops), loops, arguments, count, "");
  LLVMBuildRetVoid(emitter->builder);
}
