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

static bool is_written(const DistNest *nest, unsigned slot) {
  for (size_t output = 0; output < nest->output_count; output++)
    if (nest->places[output] && (unsigned)nest->places[output]->code == slot)
      return true;
  return false;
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
  emitter->index_type = LLVMInt64TypeInContext(emitter->context);
  emitter->width = 1;
  // Told so, a CPU vectorises a loop with no test of whether its pointers overlap.
  emitter->steps_are_independent = kernel->overlapping && !emitter->target->cuda;
  dist_emit_attribute(emitter, emitter->function, 1, "noalias");
  for (unsigned slot = 0; slot < kernel->pointer_count; slot++) {
    if (slot < 64 && kernel->overlapping >> slot & 1)
      continue;
    dist_emit_attribute(emitter, emitter->function, 2 + slot, "noalias");
    if (!is_written(&kernel->nest, slot))
      dist_emit_attribute(emitter, emitter->function, 2 + slot, "readonly");
  }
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
  emitter->in_innermost_loop = true;
  return (DistLoop){.index = index, .step = step, .header = header, .exit = exit};
}

void dist_emit_loop_end(DistEmitter *emitter, const DistLoop *loop) {
  LLVMValueRef next = LLVMBuildNSWAdd(emitter->builder, loop->index, loop->step, "");
  LLVMBasicBlockRef last = LLVMGetInsertBlock(emitter->builder);
  LLVMAddIncoming(loop->index, &next, &last, 1);
  LLVMValueRef back = LLVMBuildBr(emitter->builder, loop->header);
  if (emitter->steps_are_independent && emitter->in_innermost_loop)
    LLVMSetMetadata(back,
                    LLVMGetMDKindIDInContext(emitter->context, "llvm.loop", strlen("llvm.loop")),
                    emitter->independent_loop);
  emitter->in_innermost_loop = false;
  LLVMPositionBuilderAtEnd(emitter->builder, loop->exit);
}

LLVMBasicBlockRef dist_emit_if(DistEmitter *emitter, LLVMValueRef condition) {
  LLVMBasicBlockRef then = dist_emit_block(emitter), after = dist_emit_block(emitter);
  LLVMBuildCondBr(emitter->builder, condition, then, after);
  LLVMPositionBuilderAtEnd(emitter->builder, then);
  return after;
}

void dist_emit_end_if(DistEmitter *emitter, LLVMBasicBlockRef after) {
  LLVMBuildBr(emitter->builder, after);
  LLVMPositionBuilderAtEnd(emitter->builder, after);
  dist_emit_new_step(emitter);
}

typedef struct Loops {
  size_t count;
  DistLoop loops[DIST_MAX_LOOPS];
} Loops;

static LLVMValueRef open_loop(DistEmitter *emitter, Loops *open, LLVMValueRef end) {
  open->loops[open->count] =
      dist_emit_loop(emitter, dist_emit_index(emitter, 0), end, dist_emit_index(emitter, 1));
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

// Gives the step's number in its row.
static LLVMValueRef open_inner_loops(DistEmitter *emitter, Loops *open) {
  const DistNest *nest = &emitter->kernel->nest;
  LLVMValueRef step = dist_emit_index(emitter, 0);
  for (size_t loop = nest->parallel_count; loop < nest->loop_count; loop++) {
    LLVMValueRef extent = dist_emit_index(emitter, nest->extents[loop]);
    step = LLVMBuildNSWMul(emitter->builder, step, extent, "");
    emitter->indices[loop] = open_loop(emitter, open, extent);
    step = LLVMBuildNSWAdd(emitter->builder, step, emitter->indices[loop], "");
  }
  return step;
}

static LLVMTypeRef running_type(const DistEmitter *emitter, size_t output) {
  LLVMTypeRef type = dist_emit_type(emitter, emitter->kernel->nest.values[output]->type);
  return emitter->width > 1 ? LLVMVectorType(type, emitter->width) : type;
}

static LLVMValueRef emit_array(DistEmitter *emitter, LLVMTypeRef element, uint32_t count) {
  LLVMBasicBlockRef here = LLVMGetInsertBlock(emitter->builder);
  LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(emitter->function);
  LLVMPositionBuilder(emitter->builder, entry, LLVMGetFirstInstruction(entry));
  LLVMValueRef array = LLVMBuildAlloca(emitter->builder, LLVMArrayType2(element, count), "");
  LLVMPositionBuilderAtEnd(emitter->builder, here);
  return array;
}

void dist_emit_accumulators(DistEmitter *emitter, uint32_t count, LLVMValueRef *out_accumulators) {
  for (size_t output = 0; output < emitter->kernel->nest.output_count; output++)
    if (emitter->kernel->nest.initials[output])
      out_accumulators[output] = emit_array(emitter, running_type(emitter, output), count);
}

LLVMValueRef dist_emit_running_value(DistEmitter *emitter, size_t output, LLVMValueRef address) {
  return LLVMBuildLoad2(emitter->builder, running_type(emitter, output), address, "");
}

static void load_running_values(DistEmitter *emitter, uint32_t outputs,
                                const LLVMValueRef *addresses) {
  DIST_FOR_EACH_OUTPUT(output, outputs) {
    if (addresses && addresses[output])
      emitter->carried[output] = dist_emit_running_value(emitter, output, addresses[output]);
  }
}

// All values come before any store, because one output's may depend on another's old value, or on
// an input that another overwrites.
void dist_emit_step(DistEmitter *emitter, uint32_t outputs, const LLVMValueRef *addresses) {
  const DistKernel *kernel = emitter->kernel;
  LLVMValueRef values[DIST_MAX_OUTPUTS] = {0};
  load_running_values(emitter, outputs, addresses);
  if (kernel->nest.check)
    dist_emit_value(emitter, kernel->nest.check);
  DIST_FOR_EACH_OUTPUT(output, outputs) {
    values[output] = dist_emit_value(emitter, kernel->nest.values[output]);
  }
  DIST_FOR_EACH_OUTPUT(output, outputs) {
    if (!addresses || !addresses[output]) {
      dist_emit_store(emitter, output, values[output]);
      continue;
    }
    // Only this one operation may be reordered, which is what lets a CPU vectorise a sum.
    if (kernel->identities[output] && !emitter->target->cuda &&
        LLVMCanValueUseFastMathFlags(values[output]))
      LLVMSetFastMathFlags(values[output], LLVMFastMathAllowReassoc);
    LLVMBuildStore(emitter->builder, dist_emit_spread(emitter, values[output]), addresses[output]);
  }
}

void dist_emit_row_results(DistEmitter *emitter, const DistStages *stages) {
  if (stages->once)
    dist_emit_step(emitter, stages->once, NULL);
  DIST_FOR_EACH_OUTPUT(output, stages->reductions) {
    if (emitter->kernel->nest.places[output])
      dist_emit_store(emitter, output, emitter->carried[output]);
  }
}

LLVMBasicBlockRef dist_emit_if_row_counts(DistEmitter *emitter) {
  uint32_t together = emitter->width > 1 ? UINT32_C(1) << emitter->vector_loop : 0;
  for (size_t loop = 0; loop < emitter->kernel->nest.parallel_count && loop < DIST_MAX_LOOPS;
       loop++)
    together |= (uint32_t)(emitter->kernel->tiles[loop] > 1) << loop;
  DistExpr *condition = dist_kernel_row_condition(emitter->kernel, together);
  dist_emit_new_step(emitter);
  return condition ? dist_emit_if(emitter, dist_emit_value(emitter, condition)) : NULL;
}

// The reductions of one row, or of one tile of rows, by one thread.
typedef struct Reducing {
  DistEmitter *emitter;
  DistStages stages;
  DistKept kept;
  LLVMValueRef kept_rows[DIST_MAX_KEPT];
  LLVMValueRef accumulators[DIST_MAX_OUTPUTS];
  LLVMValueRef addresses[DIST_MAX_OUTPUTS]; // of the running values at the tile's current step
  uint32_t finished;                        // the reductions of earlier stages
  Loops open;
} Reducing;

static void open_running_values(Reducing *reducing) {
  DistEmitter *emitter = reducing->emitter;
  LLVMValueRef step = open_tile(emitter, &reducing->open);
  DIST_FOR_EACH_OUTPUT(output, reducing->stages.reductions) {
    reducing->addresses[output] =
        LLVMBuildInBoundsGEP2(emitter->builder, running_type(emitter, output),
                              reducing->accumulators[output], &step, 1, "");
  }
  load_running_values(emitter, reducing->finished, reducing->addresses);
}

// Puts aside the kept values that this stage computes, and takes those of earlier ones.
static void exchange_kept(const Reducing *reducing, size_t stage, LLVMValueRef step, bool storing) {
  DistEmitter *emitter = reducing->emitter;
  for (size_t i = 0; i < reducing->kept.count; i++) {
    DistExpr *value = reducing->kept.values[i];
    LLVMTypeRef type = dist_emit_type(emitter, value->type);
    LLVMValueRef address =
        LLVMBuildInBoundsGEP2(emitter->builder, type, reducing->kept_rows[i], &step, 1, "");
    if (storing && reducing->kept.stages[i] == stage)
      dist_emit_independent(
          emitter, LLVMBuildStore(emitter->builder, dist_emit_value(emitter, value), address));
    if (!storing && reducing->kept.stages[i] < stage)
      dist_emit_assume(
          emitter, value,
          dist_emit_independent(emitter, LLVMBuildLoad2(emitter->builder, type, address, "")));
  }
}

static void emit_stage(Reducing *reducing, size_t stage) {
  DistEmitter *emitter = reducing->emitter;
  uint32_t outputs = reducing->stages.stepping[stage];
  open_running_values(reducing);
  DIST_FOR_EACH_OUTPUT(output, outputs & reducing->stages.reductions) {
    LLVMValueRef initial = dist_emit_value(emitter, emitter->kernel->nest.initials[output]);
    LLVMBuildStore(emitter->builder, dist_emit_spread(emitter, initial),
                   reducing->addresses[output]);
  }
  close_loops(emitter, &reducing->open);

  LLVMBasicBlockRef after = dist_emit_if_row_counts(emitter);
  LLVMValueRef step = open_inner_loops(emitter, &reducing->open);
  open_running_values(reducing);
  exchange_kept(reducing, stage, step, false);
  dist_emit_step(emitter, outputs, reducing->addresses);
  exchange_kept(reducing, stage, step, true);
  close_loops(emitter, &reducing->open);
  if (after)
    dist_emit_end_if(emitter, after);
  reducing->finished |= outputs;
}

static void emit_reductions(DistEmitter *emitter) {
  const DistKernel *kernel = emitter->kernel;
  Reducing reducing = {.emitter = emitter,
                       .stages = dist_kernel_stages(kernel),
                       .kept = dist_kernel_find_kept(emitter->exprs, kernel)};
  uint32_t tile = kernel->nest.parallel_count ? kernel->tiles[kernel->nest.parallel_count - 1] : 0;
  dist_emit_accumulators(emitter, tile ? tile : 1, reducing.accumulators);
  for (size_t i = 0; i < reducing.kept.count; i++)
    reducing.kept_rows[i] = emit_array(
        emitter, dist_emit_type(emitter, reducing.kept.values[i]->type), reducing.kept.row_length);
  for (size_t stage = 0; stage < reducing.stages.count; stage++)
    emit_stage(&reducing, stage);
  open_running_values(&reducing);
  dist_emit_row_results(emitter, &reducing.stages);
  close_loops(emitter, &reducing.open);
}

void dist_emit_work(DistEmitter *emitter) {
  const DistNest *nest = &emitter->kernel->nest;
  if (nest->initials[0]) {
    emit_reductions(emitter);
    return;
  }
  Loops open = {0};
  open_inner_loops(emitter, &open);
  open_tile(emitter, &open);
  dist_emit_step(emitter, dist_nest_outputs(nest), NULL);
  close_loops(emitter, &open);
}
