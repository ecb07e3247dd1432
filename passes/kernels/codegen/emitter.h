// Writes one kernel as LLVM IR. cpu.c and gpu.c make the function and its outer loops, and what is
// inside those is the same for both.
#ifndef DIST_PASSES_KERNELS_CODEGEN_EMITTER_H
#define DIST_PASSES_KERNELS_CODEGEN_EMITTER_H

#include "passes/kernels/codegen/target.h"
#include "passes/kernels/schedule.h"
#include "runtime/format/compute_abi.h"

typedef struct DistEmitter {
  const DistTarget *target;
  DistExprs *exprs; // the library's
  LLVMContextRef context;
  LLVMModuleRef module;
  LLVMBuilderRef builder;
  // On a CPU: metadata for accesses, and for a loop whose steps those do not tie together.
  LLVMValueRef access_group, independent_loop;
  bool gains_on_ampere; // some kernel rounds to bf16, or has an extreme that keeps NaN

  // The current kernel.
  const DistKernel *kernel;
  LLVMValueRef function;
  LLVMBasicBlockRef abandon; // where a guard goes once it has reported its failure
  bool steps_are_independent, in_innermost_loop;
  LLVMTypeRef index_type;
  // A value that varies along this loop is a vector of `width` steps from the loop's index on,
  // unless that is 1.
  uint32_t vector_loop, width;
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
// A constant, or an integer argument: as an i64, and as an index.
LLVMValueRef dist_emit_size(const DistEmitter *emitter, DistSize size);
LLVMValueRef dist_emit_index(const DistEmitter *emitter, DistSize size);
// An operation on an integer and a constant. A sum or a product must not overflow.
LLVMValueRef dist_emit_with(const DistEmitter *emitter, LLVMOpcode opcode, LLVMValueRef left,
                            int64_t right);

// A vector of `element` if `value` is one, and otherwise `element`.
LLVMTypeRef dist_type_like(LLVMValueRef value, LLVMTypeRef element);
// The current width's vector of these elements, or of this one unless it is a vector already.
LLVMValueRef dist_emit_vector(const DistEmitter *emitter, const LLVMValueRef *elements);
LLVMValueRef dist_emit_spread(const DistEmitter *emitter, LLVMValueRef value);
// A scalar is each of its own elements.
LLVMValueRef dist_emit_element(const DistEmitter *emitter, LLVMValueRef value, uint32_t element);

LLVMValueRef dist_emit_intrinsic(DistEmitter *emitter, const char *name, LLVMTypeRef overload,
                                 LLVMValueRef *arguments, unsigned count);

// Forgets the values so far. Call it wherever the indices have changed.
void dist_emit_new_step(DistEmitter *emitter);
LLVMValueRef dist_emit_value(DistEmitter *emitter, DistExpr *expr);
// Gives the expression a value for the current step.
void dist_emit_assume(const DistEmitter *emitter, DistExpr *expr, LLVMValueRef value);
// The outermost operation of `expr` on other operands.
LLVMValueRef dist_emit_operation(DistEmitter *emitter, const DistExpr *expr,
                                 LLVMValueRef *operands);

// memory.c

// Whether one access serves `width` steps, if its pointer and its run-time strides are aligned.
bool dist_load_is_vector(const DistExpr *load, size_t loop, uint32_t width);
LLVMValueRef dist_emit_load(DistEmitter *emitter, const DistExpr *load);
void dist_emit_store(DistEmitter *emitter, size_t output, LLVMValueRef value);
// Marks an access as one that no other step of the innermost loop conflicts with.
LLVMValueRef dist_emit_independent(const DistEmitter *emitter, LLVMValueRef access);

// narrow.c

// A GPU's own conversions drop the sign of a NaN, which takes more work to keep.
LLVMValueRef dist_emit_widen(DistEmitter *emitter, DistElementType type, LLVMValueRef bits,
                             bool signs_nan);
LLVMValueRef dist_emit_narrow(DistEmitter *emitter, DistElementType type, LLVMValueRef single,
                              bool signs_nan);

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

// Starts code that runs only if `condition` holds, and gives the block to pass to the second.
LLVMBasicBlockRef dist_emit_if(DistEmitter *emitter, LLVMValueRef condition);
void dist_emit_end_if(DistEmitter *emitter, LLVMBasicBlockRef after);
// Opens an `if` around a row's steps, as one for another rank's expert has no work; or gives NULL.
LLVMBasicBlockRef dist_emit_if_row_counts(DistEmitter *emitter);

// Room for `count` running values of each reduction.
void dist_emit_accumulators(DistEmitter *emitter, uint32_t count, LLVMValueRef *out_accumulators);
LLVMValueRef dist_emit_running_value(DistEmitter *emitter, size_t output, LLVMValueRef address);
// One step of some outputs: it stores maps, and updates the running values at these addresses.
void dist_emit_step(DistEmitter *emitter, uint32_t outputs, const LLVMValueRef *addresses);
// Stores the reductions, whose values are in `carried`, and the maps that follow the last stage.
void dist_emit_row_results(DistEmitter *emitter, const DistStages *stages);

// All the work of one step of the parallel loops, or of one tile of them.
void dist_emit_work(DistEmitter *emitter);

#endif
