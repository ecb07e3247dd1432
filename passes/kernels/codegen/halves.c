// Conversions between f32 and the 16-bit floats. Where the processor has none, LLVM would call
// helpers that do not vectorise and that libgcc may lack, so these are written out.
#include "passes/kernels/codegen/emitter.h"

enum {
  F32_SIZE = 0x7fffffff,
  F32_INFINITY = 0x7f800000,
  F16_SIGN = 0x8000,
  F16_SIZE = 0x7fff,
  F16_INFINITY = 0x7c00,
  F16_QUIET_NAN = 0x7e00,
  F16_LEAST_NORMAL = 0x400,
  BF16_QUIET_BIT = 0x40,
  EXTRA_FRACTION_BITS = 13,      // of f32 over f16
  EXTRA_BIAS = (127 - 15) << 23, // likewise
  F16_LEAST_NORMAL_AS_F32 = 0x38800000,
  F16_OVERFLOW_AS_F32 = 0x47800000,
  ONE_HALF_AS_F32 = 0x3f000000, // its last bit is worth the least subnormal f16
};

static LLVMValueRef word(const DistEmitter *emitter, uint32_t value) {
  return LLVMConstInt(dist_emit_type(emitter, DIST_I32), value, false);
}

static LLVMValueRef apply(const DistEmitter *emitter, LLVMOpcode opcode, LLVMValueRef left,
                          uint32_t right) {
  return LLVMBuildBinOp(emitter->builder, opcode, left, word(emitter, right), "");
}

static LLVMValueRef if_below(const DistEmitter *emitter, LLVMValueRef value, uint32_t limit,
                             LLVMValueRef then, LLVMValueRef otherwise) {
  LLVMValueRef below = LLVMBuildICmp(emitter->builder, LLVMIntULT, value, word(emitter, limit), "");
  return LLVMBuildSelect(emitter->builder, below, then, otherwise, "");
}

static LLVMValueRef reinterpret(const DistEmitter *emitter, LLVMValueRef value,
                                DistElementType type) {
  return LLVMBuildBitCast(emitter->builder, value, dist_emit_type(emitter, type), "");
}

// The bits of the f32 with these bits, plus or minus one half.
static LLVMValueRef with_one_half(const DistEmitter *emitter, LLVMOpcode opcode,
                                  LLVMValueRef bits) {
  LLVMValueRef one_half = reinterpret(emitter, word(emitter, ONE_HALF_AS_F32), DIST_F32);
  LLVMValueRef result =
      LLVMBuildBinOp(emitter->builder, opcode, reinterpret(emitter, bits, DIST_F32), one_half, "");
  return reinterpret(emitter, result, DIST_I32);
}

// Drops the low bits, rounding to nearest and ties to even.
static LLVMValueRef round_off(const DistEmitter *emitter, LLVMValueRef bits, uint32_t count) {
  LLVMValueRef odd = apply(emitter, LLVMAnd, apply(emitter, LLVMLShr, bits, count), 1);
  LLVMValueRef nudge = apply(emitter, LLVMAdd, odd, (UINT32_C(1) << (count - 1)) - 1);
  return apply(emitter, LLVMLShr, LLVMBuildAdd(emitter->builder, bits, nudge, ""), count);
}

static LLVMValueRef widen_f16(const DistEmitter *emitter, LLVMValueRef bits) {
  LLVMValueRef size = apply(emitter, LLVMAnd, bits, F16_SIZE);
  LLVMValueRef shifted = apply(emitter, LLVMShl, size, EXTRA_FRACTION_BITS);
  LLVMValueRef subnormal =
      with_one_half(emitter, LLVMFSub, apply(emitter, LLVMOr, size, ONE_HALF_AS_F32));
  LLVMValueRef result =
      if_below(emitter, size, F16_INFINITY, apply(emitter, LLVMAdd, shifted, EXTRA_BIAS),
               apply(emitter, LLVMOr, shifted, F32_INFINITY));
  result = if_below(emitter, size, F16_LEAST_NORMAL, subnormal, result);
  LLVMValueRef sign = apply(emitter, LLVMShl, apply(emitter, LLVMAnd, bits, F16_SIGN), 16);
  return LLVMBuildOr(emitter->builder, result, sign, "");
}

static LLVMValueRef narrow_f16(const DistEmitter *emitter, LLVMValueRef bits) {
  LLVMValueRef size = apply(emitter, LLVMAnd, bits, F32_SIZE);
  LLVMValueRef subnormal =
      apply(emitter, LLVMSub, with_one_half(emitter, LLVMFAdd, size), ONE_HALF_AS_F32);
  LLVMValueRef normal =
      round_off(emitter, apply(emitter, LLVMSub, size, EXTRA_BIAS), EXTRA_FRACTION_BITS);
  LLVMValueRef result = if_below(emitter, size, F32_INFINITY + 1, word(emitter, F16_INFINITY),
                                 word(emitter, F16_QUIET_NAN));
  result = if_below(emitter, size, F16_OVERFLOW_AS_F32, normal, result);
  result = if_below(emitter, size, F16_LEAST_NORMAL_AS_F32, subnormal, result);
  LLVMValueRef sign = apply(emitter, LLVMAnd, apply(emitter, LLVMLShr, bits, 16), F16_SIGN);
  return LLVMBuildOr(emitter->builder, result, sign, "");
}

static LLVMValueRef narrow_bf16(const DistEmitter *emitter, LLVMValueRef bits) {
  LLVMValueRef nan = apply(emitter, LLVMOr, apply(emitter, LLVMLShr, bits, 16), BF16_QUIET_BIT);
  return if_below(emitter, apply(emitter, LLVMAnd, bits, F32_SIZE), F32_INFINITY + 1,
                  round_off(emitter, bits, 16), nan);
}

LLVMValueRef dist_emit_widen(DistEmitter *emitter, DistElementType half_type, LLVMValueRef bits) {
  LLVMBuilderRef builder = emitter->builder;
  if (half_type == DIST_F16 && emitter->target->converts_f16)
    return LLVMBuildFPExt(
        builder, LLVMBuildBitCast(builder, bits, LLVMHalfTypeInContext(emitter->context), ""),
        dist_emit_type(emitter, DIST_F32), "");
  bits = LLVMBuildZExt(builder, bits, dist_emit_type(emitter, DIST_I32), "");
  bits = half_type == DIST_F16 ? widen_f16(emitter, bits) : apply(emitter, LLVMShl, bits, 16);
  return reinterpret(emitter, bits, DIST_F32);
}

LLVMValueRef dist_emit_narrow(DistEmitter *emitter, DistElementType half_type,
                              LLVMValueRef single) {
  LLVMBuilderRef builder = emitter->builder;
  if (half_type == DIST_F16 && emitter->target->converts_f16)
    return reinterpret(
        emitter, LLVMBuildFPTrunc(builder, single, LLVMHalfTypeInContext(emitter->context), ""),
        half_type);
  LLVMValueRef bits = reinterpret(emitter, single, DIST_I32);
  bits = half_type == DIST_F16 ? narrow_f16(emitter, bits) : narrow_bf16(emitter, bits);
  return LLVMBuildTrunc(builder, bits, dist_emit_type(emitter, half_type), "");
}
