// Writes one kernel as LLVM IR. cpu.c and gpu.c make the function and its outer loops, and what is
// inside those is the same for both.
#ifndef DIST_PASSES_KERNELS_CODEGEN_EMITTER_H
#define DIST_PASSES_KERNELS_CODEGEN_EMITTER_H

#include "passes/kernels/codegen/target.h"
#include "passes/kernels/nest.h"
#include "runtime/format/compute_abi.h"

typedef struct DistEmitter {
  const DistTarget *target;
  DistExprs *exprs; // the library's
  LLVMContextRef context;
  LLVMModuleRef module;
  LLVMBuilderRef builder;

  // The current kernel.
  const DistKernel *kernel;
  LLVMValueRef function;
  LLVMBasicBlockRef abandon; // where a guard goes once it has reported its failure
  LLVMValueRef indices[DIST_MAX_LOOPS];
  LLVMValueRef tile_starts[DIST_MAX_LOOPS], tile_lengths[DIST_MAX_LOOPS];
  LLVMValueRef carried[DIST_MAX_OUTPUTS];
  uint64_t visit; // expressions that have it hold their value for the current step
} DistEmitter;

// The two targets. Each adds a function called `name`, as compute.proto describes it.
void dist_emit_cpu_kernel(DistEmitter *emitter, const DistKernel *kernel, const char *name);
void dist_emit_gpu_kernel(DistEmitter *emitter, const DistKernel *kernel, const char *name);

// values.c

// A narrow float or a complex number is its bits.
LLVMTypeRef dist_emit_type(const DistEmitter *emitter, DistElementType type);
LLVMValueRef dist_emit_i64(const DistEmitter *emitter, int64_t value);
// A constant, or an integer argument.
LLVMValueRef dist_emit_size(const DistEmitter *emitter, DistSize size);
LLVMValueRef dist_emit_intrinsic(DistEmitter *emitter, const char *name, LLVMTypeRef overload,
                                 LLVMValueRef *arguments, unsigned count);

// Forgets the values so far. Call it wherever the indices have changed.
void dist_emit_new_step(DistEmitter *emitter);
LLVMValueRef dist_emit_value(DistEmitter *emitter, DistExpr *expr);
// The outermost operation of `expr` on other operands.
LLVMValueRef dist_emit_operation(DistEmitter *emitter, const DistExpr *expr,
                                 LLVMValueRef *operands);
void dist_emit_store(DistEmitter *emitter, size_t output, LLVMValueRef value);

// narrow.c

LLVMValueRef dist_emit_widen(DistEmitter *emitter, DistElementType type, LLVMValueRef bits);
LLVMValueRef dist_emit_narrow(DistEmitter *emitter, DistElementType type, LLVMValueRef single);

// loops.c

// Starts a function of the status word, the pointers, the integers and `extra` more integers.
void dist_emit_function(DistEmitter *emitter, const DistKernel *kernel, const char *name,
                        unsigned address_space, unsigned extra);
void dist_emit_attribute(const DistEmitter *emitter, LLVMValueRef function, unsigned index,
                         const char *name);
LLVMBasicBlockRef dist_emit_block(const DistEmitter *emitter);

typedef struct DistLoop {
  LLVMValueRef index, step;
  LLVMBasicBlockRef header, exit;
} DistLoop;

DistLoop dist_emit_loop(DistEmitter *emitter, LLVMValueRef first, LLVMValueRef end,
                        LLVMValueRef step);
void dist_emit_loop_end(DistEmitter *emitter, const DistLoop *loop);

// Room for `count` running values of each output.
void dist_emit_accumulators(DistEmitter *emitter, uint32_t count, LLVMValueRef *out_accumulators);
// One step of a reduction, on the running values at these addresses.
void dist_emit_reduction_step(DistEmitter *emitter, const LLVMValueRef *addresses);

// All the work of one step of the parallel loops, or of one tile of them.
void dist_emit_work(DistEmitter *emitter);

#endif
