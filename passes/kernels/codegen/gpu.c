// A GPU kernel strides over its work items, so that any grid is long enough. An item belongs to one
// thread, or to a whole block if its reduction is long and may be reordered.
#include "passes/kernels/codegen/emitter.h"

#include <stdio.h>
#include <string.h>

enum { GLOBAL_MEMORY = 1, SHARED_MEMORY = 3 };

static LLVMValueRef read_register(DistEmitter *emitter, const char *intrinsic) {
  return LLVMBuildZExt(emitter->builder, dist_emit_intrinsic(emitter, intrinsic, NULL, NULL, 0),
                       LLVMInt64TypeInContext(emitter->context), "");
}

static void synchronize(DistEmitter *emitter) {
  LLVMValueRef barrier = LLVMConstNull(LLVMInt32TypeInContext(emitter->context));
  dist_emit_intrinsic(emitter, "llvm.nvvm.barrier.cta.sync.aligned.all", NULL, &barrier, 1);
}

// Sets the indices of loops [first, end) from their step's number in row-major order.
static void set_indices(DistEmitter *emitter, size_t first, size_t end, LLVMValueRef number) {
  for (size_t loop = end; loop-- > first + 1;) {
    LLVMValueRef extent = dist_emit_size(emitter, emitter->kernel->nest.extents[loop]);
    emitter->indices[loop] = LLVMBuildURem(emitter->builder, number, extent, "");
    number = LLVMBuildUDiv(emitter->builder, number, extent, "");
  }
  if (first < end)
    emitter->indices[first] = number;
  dist_emit_new_step(emitter);
}

// Starts code that only runs if `lane` is below `limit`, and gives the block after it.
static LLVMBasicBlockRef begin_if_below(DistEmitter *emitter, LLVMValueRef lane, uint32_t limit) {
  LLVMBasicBlockRef then = dist_emit_block(emitter), after = dist_emit_block(emitter);
  LLVMValueRef below =
      LLVMBuildICmp(emitter->builder, LLVMIntULT, lane, dist_emit_i64(emitter, limit), "");
  LLVMBuildCondBr(emitter->builder, below, then, after);
  LLVMPositionBuilderAtEnd(emitter->builder, then);
  return after;
}

static void end_if(DistEmitter *emitter, LLVMBasicBlockRef after) {
  LLVMBuildBr(emitter->builder, after);
  LLVMPositionBuilderAtEnd(emitter->builder, after);
  synchronize(emitter);
}

// One output's values in shared memory, one for each lane.
typedef struct Shared {
  LLVMTypeRef type;
  LLVMValueRef array;
} Shared;

static Shared add_shared(DistEmitter *emitter, size_t output) {
  Shared shared = {.type = dist_emit_type(emitter, emitter->kernel->nest.values[output]->type)};
  LLVMTypeRef array = LLVMArrayType2(shared.type, emitter->kernel->lanes);
  shared.array = LLVMAddGlobalInAddressSpace(emitter->module, array, "lanes", SHARED_MEMORY);
  LLVMSetLinkage(shared.array, LLVMInternalLinkage);
  LLVMSetInitializer(shared.array, LLVMGetUndef(array));
  return shared;
}

static LLVMValueRef lane_address(DistEmitter *emitter, Shared shared, LLVMValueRef lane) {
  return LLVMBuildInBoundsGEP2(emitter->builder, shared.type, shared.array, &lane, 1, "");
}

static LLVMValueRef lane_value(DistEmitter *emitter, Shared shared, LLVMValueRef lane) {
  return LLVMBuildLoad2(emitter->builder, shared.type, lane_address(emitter, shared, lane), "");
}

// Each lane reduces its share of the steps. One that fails a guard stops early, but must still meet
// the others at their barriers.
static void reduce_shares(DistEmitter *emitter, LLVMValueRef lane, const Shared *shared) {
  const DistKernel *kernel = emitter->kernel;
  const DistNest *nest = &kernel->nest;
  LLVMBuilderRef builder = emitter->builder;
  LLVMValueRef accumulators[DIST_MAX_OUTPUTS], steps = dist_emit_i64(emitter, 1);
  dist_emit_accumulators(emitter, 1, accumulators);
  for (size_t output = 0; output < nest->output_count; output++)
    LLVMBuildStore(builder, dist_emit_value(emitter, kernel->identities[output]),
                   accumulators[output]);
  for (size_t loop = nest->parallel_count; loop < nest->loop_count; loop++)
    steps = LLVMBuildNSWMul(builder, steps, dist_emit_size(emitter, nest->extents[loop]), "");
  DistLoop loop = dist_emit_loop(emitter, lane, steps, dist_emit_i64(emitter, kernel->lanes));
  emitter->abandon = loop.exit;
  set_indices(emitter, nest->parallel_count, nest->loop_count, loop.index);
  dist_emit_reduction_step(emitter, accumulators);
  dist_emit_loop_end(emitter, &loop);
  for (size_t output = 0; output < nest->output_count; output++)
    LLVMBuildStore(builder, LLVMBuildLoad2(builder, shared[output].type, accumulators[output], ""),
                   lane_address(emitter, shared[output], lane));
  synchronize(emitter);
}

static void emit_shared_work(DistEmitter *emitter, LLVMValueRef lane) {
  const DistNest *nest = &emitter->kernel->nest;
  Shared shared[DIST_MAX_OUTPUTS] = {0};
  for (size_t output = 0; output < nest->output_count; output++)
    shared[output] = add_shared(emitter, output);
  reduce_shares(emitter, lane, shared);

  for (uint32_t half = emitter->kernel->lanes / 2; half; half /= 2) {
    LLVMBasicBlockRef after = begin_if_below(emitter, lane, half);
    LLVMValueRef partner =
        LLVMBuildNSWAdd(emitter->builder, lane, dist_emit_i64(emitter, half), "");
    for (size_t output = 0; output < nest->output_count; output++) {
      LLVMValueRef pair[3] = {lane_value(emitter, shared[output], lane),
                              lane_value(emitter, shared[output], partner)};
      LLVMBuildStore(emitter->builder, dist_emit_operation(emitter, nest->values[output], pair),
                     lane_address(emitter, shared[output], lane));
    }
    end_if(emitter, after);
  }

  emitter->abandon = begin_if_below(emitter, lane, 1);
  dist_emit_new_step(emitter);
  for (size_t output = 0; output < nest->output_count; output++) {
    LLVMValueRef pair[3] = {dist_emit_value(emitter, nest->initials[output]),
                            lane_value(emitter, shared[output], lane)};
    dist_emit_store(emitter, output, dist_emit_operation(emitter, nest->values[output], pair));
  }
  end_if(emitter, emitter->abandon);
}

void dist_emit_gpu_kernel(DistEmitter *emitter, const DistKernel *kernel, const char *name) {
  LLVMBuilderRef builder = emitter->builder;
  dist_emit_function(emitter, kernel, name, GLOBAL_MEMORY, 0);
  LLVMSetFunctionCallConv(emitter->function, LLVMPTXKernelCallConv);
  // This bounds the registers of a thread, so that a block of this size can always be launched.
  char threads[16];
  int length = snprintf(threads, sizeof threads, "%u", dist_kernel_block_threads(kernel));
  LLVMAddAttributeAtIndex(emitter->function, LLVMAttributeFunctionIndex,
                          LLVMCreateStringAttribute(emitter->context, "nvvm.maxntid",
                                                    strlen("nvvm.maxntid"), threads,
                                                    (unsigned)length));
  LLVMValueRef thread = read_register(emitter, "llvm.nvvm.read.ptx.sreg.tid.x");
  LLVMValueRef first = read_register(emitter, "llvm.nvvm.read.ptx.sreg.ctaid.x");
  LLVMValueRef step = read_register(emitter, "llvm.nvvm.read.ptx.sreg.nctaid.x");
  if (kernel->lanes == 1) {
    LLVMValueRef block = dist_emit_i64(emitter, dist_kernel_block_threads(kernel));
    first = LLVMBuildNSWAdd(builder, LLVMBuildNSWMul(builder, first, block, ""), thread, "");
    step = LLVMBuildNSWMul(builder, step, block, "");
  }
  LLVMValueRef item_count = LLVMGetParam(emitter->function, 1 + kernel->pointer_count);
  DistLoop items = dist_emit_loop(emitter, first, item_count, step);
  set_indices(emitter, 0, kernel->nest.parallel_count, items.index);
  if (kernel->lanes == 1)
    dist_emit_work(emitter);
  else
    emit_shared_work(emitter, thread);
  dist_emit_loop_end(emitter, &items);
  LLVMBuildRetVoid(builder);
}
