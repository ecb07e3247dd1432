#include "passes/kernels/codegen/emitter.h"

#include <string.h>

void dist_emit_attribute(const DistEmitter *emitter, LLVMValueRef function, unsigned index,
                         const char *name) {
  unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
  LLVMAddAttributeAtIndex(function, index, LLVMCreateEnumAttribute(emitter->context, kind, 0));
}

LLVMBasicBlockRef dist_emit_block(const DistEmitter *emitter) {
  return LLVMAppendBasicBlockInContext(emitter->context, emitter->function, "");
}

void dist_emit_function(DistEmitter *emitter, const DistKernel *kernel, const char *name,
                        unsigned address_space, unsigned extra) {
  LLVMTypeRef types[DISTRT_ROUTINE_MAX_ARGUMENTS + 3];
  unsigned pointers = 1 + kernel->pointer_count, count = pointers + kernel->integer_count + extra;
  for (unsigned i = 0; i < count; i++)
    types[i] = i < pointers ? LLVMPointerTypeInContext(emitter->context, address_space)
                            : LLVMInt64TypeInContext(emitter->context);
  LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(emitter->context), types, count, false);
  emitter->kernel = kernel;
  emitter->function = LLVMAddFunction(emitter->module, name, type);
  dist_emit_attribute(emitter, emitter->function, LLVMAttributeFunctionIndex, "nounwind");
  // An output may have the very memory of an input that is read in step. That is safe all the same,
  // as each store needs the value of the one load that it could be moved past.
  for (unsigned i = 0; i < pointers; i++)
    dist_emit_attribute(emitter, emitter->function, 1 + i, "noalias");
  LLVMBasicBlockRef entry = dist_emit_block(emitter);
  emitter->abandon = dist_emit_block(emitter);
  LLVMPositionBuilderAtEnd(emitter->builder, emitter->abandon);
  LLVMBuildRetVoid(emitter->builder);
  LLVMPositionBuilderAtEnd(emitter->builder, entry);
}

DistLoop dist_emit_loop(DistEmitter *emitter, LLVMValueRef first, LLVMValueRef end,
                        LLVMValueRef step) {
  LLVMBuilderRef builder = emitter->builder;
  LLVMBasicBlockRef before = LLVMGetInsertBlock(builder), header = dist_emit_block(emitter);
  LLVMBasicBlockRef body = dist_emit_block(emitter), exit = dist_emit_block(emitter);
  LLVMBuildBr(builder, header);
  LLVMPositionBuilderAtEnd(builder, header);
  LLVMValueRef index = LLVMBuildPhi(builder, LLVMTypeOf(first), "");
  LLVMAddIncoming(index, &first, &before, 1);
  LLVMBuildCondBr(builder, LLVMBuildICmp(builder, LLVMIntSLT, index, end, ""), body, exit);
  LLVMPositionBuilderAtEnd(builder, body);
  return (DistLoop){.index = index, .step = step, .header = header, .exit = exit};
}

void dist_emit_loop_end(DistEmitter *emitter, const DistLoop *loop) {
  LLVMValueRef next = LLVMBuildNSWAdd(emitter->builder, loop->index, loop->step, "");
  LLVMBasicBlockRef last = LLVMGetInsertBlock(emitter->builder);
  LLVMAddIncoming(loop->index, &next, &last, 1);
  LLVMBuildBr(emitter->builder, loop->header);
  LLVMPositionBuilderAtEnd(emitter->builder, loop->exit);
}

typedef struct Loops {
  size_t count;
  DistLoop loops[DIST_MAX_LOOPS];
} Loops;

static LLVMValueRef open_loop(DistEmitter *emitter, Loops *open, LLVMValueRef end) {
  open->loops[open->count] =
      dist_emit_loop(emitter, dist_emit_i64(emitter, 0), end, dist_emit_i64(emitter, 1));
  return open->loops[open->count++].index;
}

static void close_loops(DistEmitter *emitter, Loops *open) {
  while (open->count)
    dist_emit_loop_end(emitter, &open->loops[--open->count]);
}

// Opens the loops inside a tile, and gives the step's number in the last one.
static LLVMValueRef open_tile(DistEmitter *emitter, Loops *open) {
  LLVMValueRef step = dist_emit_i64(emitter, 0);
  for (size_t loop = 0; loop < emitter->kernel->nest.parallel_count; loop++) {
    if (emitter->kernel->tiles[loop] <= 1)
      continue;
    step = open_loop(emitter, open, emitter->tile_lengths[loop]);
    emitter->indices[loop] =
        LLVMBuildNSWAdd(emitter->builder, emitter->tile_starts[loop], step, "");
  }
  dist_emit_new_step(emitter);
  return step;
}

static void open_inner_loops(DistEmitter *emitter, Loops *open) {
  const DistNest *nest = &emitter->kernel->nest;
  for (size_t loop = nest->parallel_count; loop < nest->loop_count; loop++)
    emitter->indices[loop] = open_loop(emitter, open, dist_emit_size(emitter, nest->extents[loop]));
}

static LLVMTypeRef output_type(const DistEmitter *emitter, size_t output) {
  return dist_emit_type(emitter, emitter->kernel->nest.values[output]->type);
}

void dist_emit_accumulators(DistEmitter *emitter, uint32_t count, LLVMValueRef *out_accumulators) {
  LLVMBasicBlockRef here = LLVMGetInsertBlock(emitter->builder);
  LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(emitter->function);
  LLVMPositionBuilder(emitter->builder, entry, LLVMGetFirstInstruction(entry));
  for (size_t output = 0; output < emitter->kernel->nest.output_count; output++)
    out_accumulators[output] =
        LLVMBuildAlloca(emitter->builder, LLVMArrayType2(output_type(emitter, output), count), "");
  LLVMPositionBuilderAtEnd(emitter->builder, here);
}

// All values come before any store, because one output's may depend on another's old value.
static void emit_values(DistEmitter *emitter, LLVMValueRef *out_values) {
  const DistNest *nest = &emitter->kernel->nest;
  if (nest->check)
    dist_emit_value(emitter, nest->check);
  for (size_t output = 0; output < nest->output_count; output++)
    out_values[output] = dist_emit_value(emitter, nest->values[output]);
}

void dist_emit_reduction_step(DistEmitter *emitter, const LLVMValueRef *addresses) {
  const DistKernel *kernel = emitter->kernel;
  size_t count = kernel->nest.output_count;
  LLVMValueRef values[DIST_MAX_OUTPUTS] = {0};
  for (size_t output = 0; output < count; output++)
    emitter->carried[output] =
        LLVMBuildLoad2(emitter->builder, output_type(emitter, output), addresses[output], "");
  emit_values(emitter, values);
  for (size_t output = 0; output < count; output++) {
    // Only this one operation may be reordered, which is what lets a sum vectorise.
    if (kernel->identities[output] && LLVMCanValueUseFastMathFlags(values[output]))
      LLVMSetFastMathFlags(values[output], LLVMFastMathAllowReassoc);
    LLVMBuildStore(emitter->builder, values[output], addresses[output]);
  }
}

// Opens a tile, and gives the address of each running value at its current step.
static void open_running_values(DistEmitter *emitter, Loops *open, const LLVMValueRef *accumulators,
                                LLVMValueRef *out_addresses) {
  LLVMValueRef step = open_tile(emitter, open);
  for (size_t output = 0; output < emitter->kernel->nest.output_count; output++)
    out_addresses[output] = LLVMBuildInBoundsGEP2(emitter->builder, output_type(emitter, output),
                                                  accumulators[output], &step, 1, "");
}

static void emit_reduction(DistEmitter *emitter) {
  const DistNest *nest = &emitter->kernel->nest;
  uint32_t tile = nest->parallel_count ? emitter->kernel->tiles[nest->parallel_count - 1] : 0;
  LLVMValueRef accumulators[DIST_MAX_OUTPUTS] = {0}, addresses[DIST_MAX_OUTPUTS] = {0};
  Loops open = {0};
  dist_emit_accumulators(emitter, tile ? tile : 1, accumulators);

  open_running_values(emitter, &open, accumulators, addresses);
  for (size_t output = 0; output < nest->output_count; output++)
    LLVMBuildStore(emitter->builder, dist_emit_value(emitter, nest->initials[output]),
                   addresses[output]);
  close_loops(emitter, &open);

  open_inner_loops(emitter, &open);
  open_running_values(emitter, &open, accumulators, addresses);
  dist_emit_reduction_step(emitter, addresses);
  close_loops(emitter, &open);

  open_running_values(emitter, &open, accumulators, addresses);
  for (size_t output = 0; output < nest->output_count; output++)
    dist_emit_store(
        emitter, output,
        LLVMBuildLoad2(emitter->builder, output_type(emitter, output), addresses[output], ""));
  close_loops(emitter, &open);
}

void dist_emit_work(DistEmitter *emitter) {
  const DistNest *nest = &emitter->kernel->nest;
  if (nest->initials[0]) {
    emit_reduction(emitter);
    return;
  }
  Loops open = {0};
  LLVMValueRef values[DIST_MAX_OUTPUTS] = {0};
  open_inner_loops(emitter, &open);
  open_tile(emitter, &open);
  emit_values(emitter, values);
  for (size_t output = 0; output < nest->output_count; output++)
    dist_emit_store(emitter, output, values[output]);
  close_loops(emitter, &open);
}
