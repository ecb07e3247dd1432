// Divides a vector of f32 by one number, as softmax does by a row's sum, with IEEE 754's result.
//
// A GPU's own division finds the reciprocal anew for each element, and calls a slow routine for a
// dividend of 0, which is half of a causal softmax. With a correctly rounded reciprocal, one step
// of correction gives the correctly rounded quotient, as long as nothing overflows or underflows.
#include "passes/kernels/codegen/gpu.h"

// Powers of two, either way from 1, within which quotients are normal and remainders are exact.
enum { DIVISOR_RANGE = 30, DIVIDEND_RANGE = 90, EXPONENT_BIAS = 127 };

static uint32_t bits_of_power(int exponent) {
  return (uint32_t)(EXPONENT_BIAS + exponent) << DIST_F32_FRACTION_BITS;
}

static LLVMValueRef as_word(DistEmitter *emitter, LLVMValueRef value) {
  return LLVMBuildBitCast(emitter->builder, value, dist_emit_type(emitter, DIST_I32), "");
}

static LLVMValueRef is_below(DistEmitter *emitter, LLVMValueRef word, uint32_t limit) {
  return LLVMBuildICmp(emitter->builder, LLVMIntULT, word,
                       LLVMConstInt(LLVMTypeOf(word), limit, false), "");
}

static LLVMValueRef fold(DistEmitter *emitter, const char *name, LLVMValueRef so_far,
                         LLVMValueRef next) {
  return so_far ? dist_emit_intrinsic(emitter, name, LLVMTypeOf(next),
                                      (LLVMValueRef[]){so_far, next}, 2)
                : next;
}

// The divisor must be positive too, so that a zero keeps its sign.
static LLVMValueRef are_in_range(DistEmitter *emitter, LLVMValueRef dividends,
                                 LLVMValueRef divisor) {
  LLVMBuilderRef builder = emitter->builder;
  LLVMValueRef least = NULL, most = NULL;
  for (uint32_t i = 0; i < emitter->width; i++) {
    LLVMValueRef dividend = dist_emit_element(emitter, dividends, i);
    // Doubling drops the sign, and a zero then wraps around to pass for large.
    LLVMValueRef doubled = dist_emit_with(emitter, LLVMShl, as_word(emitter, dividend), 1);
    least = fold(emitter, "llvm.umin", least, dist_emit_with(emitter, LLVMSub, doubled, 1));
    most = fold(emitter, "llvm.maxnum", most,
                dist_emit_intrinsic(emitter, "llvm.fabs", LLVMTypeOf(dividend), &dividend, 1));
  }
  uint32_t lowest = bits_of_power(-DIVISOR_RANGE);
  LLVMValueRef holds =
      is_below(emitter, dist_emit_with(emitter, LLVMSub, as_word(emitter, divisor), lowest),
               bits_of_power(DIVISOR_RANGE) - lowest);
  holds = LLVMBuildAnd(
      builder, holds, is_below(emitter, as_word(emitter, most), bits_of_power(DIVIDEND_RANGE)), "");
  LLVMValueRef tiny = is_below(emitter, least, 2 * bits_of_power(-DIVIDEND_RANGE));
  return LLVMBuildAnd(builder, holds, LLVMBuildNot(builder, tiny, ""), "");
}

static LLVMValueRef multiply_add(DistEmitter *emitter, LLVMValueRef left, LLVMValueRef right,
                                 LLVMValueRef addend) {
  return dist_emit_intrinsic(emitter, "llvm.fma", LLVMTypeOf(left),
                             (LLVMValueRef[]){left, right, addend}, 3);
}

LLVMValueRef dist_emit_division_by_one_number(DistEmitter *emitter, LLVMValueRef dividends,
                                              LLVMValueRef divisor) {
  LLVMBuilderRef builder = emitter->builder;
  LLVMValueRef reciprocal =
      LLVMBuildFDiv(builder, LLVMConstReal(LLVMTypeOf(divisor), 1), divisor, "");
  LLVMValueRef reciprocals = dist_emit_spread(emitter, reciprocal);
  LLVMValueRef divisors = dist_emit_spread(emitter, divisor), quotients[2];
  LLVMValueRef guesses = LLVMBuildFMul(builder, dividends, reciprocals, "");
  LLVMValueRef excesses =
      multiply_add(emitter, divisors, guesses, LLVMBuildFNeg(builder, dividends, ""));
  quotients[0] = multiply_add(emitter, LLVMBuildFNeg(builder, excesses, ""), reciprocals, guesses);

  LLVMValueRef holds = are_in_range(emitter, dividends, divisor);
  LLVMBasicBlockRef from[2] = {LLVMGetInsertBlock(builder), dist_emit_block(emitter)};
  LLVMBasicBlockRef after = dist_emit_block(emitter);
  LLVMBuildCondBr(builder, holds, after, from[1]);
  LLVMPositionBuilderAtEnd(builder, from[1]);
  // LLVM would do a plain division on both paths, and select. It does not move this one.
  LLVMValueRef elements[DIST_MAX_WIDTH] = {0};
  for (uint32_t i = 0; i < emitter->width; i++)
    elements[i] =
        dist_emit_intrinsic(emitter, "llvm.nvvm.div.rn.f", NULL,
                            (LLVMValueRef[]){dist_emit_element(emitter, dividends, i), divisor}, 2);
  quotients[1] = dist_emit_vector(emitter, elements);
  LLVMBuildBr(builder, after);
  LLVMPositionBuilderAtEnd(builder, after);
  LLVMValueRef result = LLVMBuildPhi(builder, LLVMTypeOf(dividends), "");
  LLVMAddIncoming(result, quotients, from, 2);
  return result;
}
