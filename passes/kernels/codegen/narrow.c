// Conversions between f32 and the narrow floats: those of core/floats.h, as LLVM IR. Where the
// processor has none, LLVM would call helpers that do not vectorise and that libgcc may lack.
#include "passes/kernels/codegen/emitter.h"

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
  return LLVMBuildBitCast(emitter->builder, value,
                          dist_type_like(value, dist_emit_type(emitter, type)), "");
}

// The bits of the sum or difference of the f32s with these bits.
static LLVMValueRef apply_f32(const DistEmitter *emitter, LLVMOpcode opcode, LLVMValueRef left,
                              uint32_t right) {
  LLVMValueRef result =
      LLVMBuildBinOp(emitter->builder, opcode, reinterpret(emitter, left, DIST_F32),
                     reinterpret(emitter, word(emitter, right), DIST_F32), "");
  return reinterpret(emitter, result, DIST_I32);
}

// Moves the sign of `from` onto `size`.
static LLVMValueRef with_sign(const DistEmitter *emitter, LLVMValueRef size, uint32_t to_at,
                              LLVMValueRef from, uint32_t from_at) {
  LLVMValueRef sign = apply(emitter, LLVMShl, apply(emitter, LLVMLShr, from, from_at), to_at);
  return LLVMBuildOr(emitter->builder, size, sign, "");
}

static LLVMValueRef widen(const DistEmitter *emitter, DistFloatFormat format, LLVMValueRef narrow) {
  DistFloatBits bits = dist_float_bits(format);
  LLVMValueRef nan = word(emitter, DIST_F32_NAN);
  if (format.exponent_bits == DIST_F32_EXPONENT_BITS) {
    LLVMValueRef wide = apply(emitter, LLVMShl, narrow, bits.dropped);
    return format.fraction_bits ? wide
                                : if_below(emitter, narrow, 1, word(emitter, DIST_F32_LEAST_POWER),
                                           if_below(emitter, narrow, bits.beyond, wide, nan));
  }
  LLVMValueRef size = apply(emitter, LLVMAnd, narrow, (1U << bits.sign_at) - 1);
  LLVMValueRef shifted = apply(emitter, LLVMShl, size, bits.dropped);
  LLVMValueRef special = bits.sign_at > 8
                             ? apply(emitter, LLVMOr, shifted, DIST_F32_INFINITY)
                             : if_below(emitter, size, bits.beyond + format.has_infinity,
                                        word(emitter, DIST_F32_INFINITY), nan);
  LLVMValueRef subnormal =
      apply_f32(emitter, LLVMFSub, apply(emitter, LLVMOr, size, bits.grid_f32), bits.grid_f32);
  LLVMValueRef wide = if_below(emitter, size, bits.beyond,
                               apply(emitter, LLVMAdd, shifted, bits.rebias_f32), special);
  wide = if_below(emitter, size, 1U << format.fraction_bits, subnormal, wide);
  return with_sign(emitter, wide, 31, narrow, bits.sign_at);
}

static LLVMValueRef narrow(const DistEmitter *emitter, DistFloatFormat format, LLVMValueRef wide) {
  DistFloatBits bits = dist_float_bits(format);
  uint32_t half = 1U << (bits.dropped - 1);
  LLVMValueRef nan = word(emitter, bits.nan);
  if (format.fraction_bits == 0) {
    LLVMValueRef power =
        apply(emitter, LLVMLShr, apply(emitter, LLVMAdd, wide, half), bits.dropped);
    power = if_below(emitter, wide, DIST_F32_LEAST_POWER * 3 / 2, word(emitter, 0), power);
    return if_below(emitter, apply(emitter, LLVMSub, wide, 1), DIST_F32_INFINITY, power, nan);
  }
  LLVMValueRef size = apply(emitter, LLVMAnd, wide, DIST_F32_MAGNITUDE);
  LLVMValueRef odd = apply(emitter, LLVMAnd, apply(emitter, LLVMLShr, size, bits.dropped), 1);
  LLVMValueRef nudge = apply(emitter, LLVMAdd, odd, half - 1 - bits.rebias_f32);
  LLVMValueRef result =
      apply(emitter, LLVMLShr, LLVMBuildAdd(emitter->builder, size, nudge, ""), bits.dropped);
  if (format.exponent_bits != DIST_F32_EXPONENT_BITS) {
    LLVMValueRef subnormal =
        apply(emitter, LLVMSub, apply_f32(emitter, LLVMFAdd, size, bits.grid_f32), bits.grid_f32);
    result = if_below(emitter, result, bits.beyond, result, word(emitter, bits.beyond));
    result = if_below(emitter, size, bits.rebias_f32 + (1U << DIST_F32_FRACTION_BITS), subnormal,
                      result);
  }
  result = if_below(emitter, size, DIST_F32_INFINITY + 1, result, nan);
  return with_sign(emitter, result, bits.sign_at, wide, 31);
}

// LLVM's own type, or NULL if the conversions are better written out. With it a GPU also does a
// rounded sum or product of two pairs in one instruction.
static LLVMTypeRef native_type(const DistEmitter *emitter, DistElementType type,
                               LLVMValueRef like) {
  if (type == DIST_F16 && emitter->target->converts_f16)
    return dist_type_like(like, LLVMHalfTypeInContext(emitter->context));
  if (type == DIST_BF16 && emitter->target->cuda)
    return dist_type_like(like, LLVMBFloatTypeInContext(emitter->context));
  return NULL;
}

typedef LLVMValueRef Conversion(const DistEmitter *, DistFloatFormat, LLVMValueRef);

static LLVMValueRef convert_each(const DistEmitter *emitter, Conversion *convert,
                                 DistElementType type, LLVMValueRef words) {
  DistFloatFormat format = dist_element_info(type)->format;
  if (LLVMTypeOf(words) == dist_emit_type(emitter, DIST_I32))
    return convert(emitter, format, words);
  LLVMValueRef results[DIST_MAX_WIDTH] = {0};
  for (uint32_t element = 0; element < emitter->width; element++)
    results[element] = convert(emitter, format, dist_emit_element(emitter, words, element));
  return dist_emit_vector(emitter, results);
}

LLVMValueRef dist_emit_widen(DistEmitter *emitter, DistElementType type, LLVMValueRef bits,
                             bool signs_nan) {
  LLVMBuilderRef builder = emitter->builder;
  LLVMTypeRef native = native_type(emitter, type, bits);
  if (native && !signs_nan)
    return LLVMBuildFPExt(builder, LLVMBuildBitCast(builder, bits, native, ""),
                          dist_type_like(bits, dist_emit_type(emitter, DIST_F32)), "");
  bits = LLVMBuildZExt(builder, bits, dist_type_like(bits, dist_emit_type(emitter, DIST_I32)), "");
  return reinterpret(emitter, convert_each(emitter, widen, type, bits), DIST_F32);
}

static LLVMValueRef signed_nan(const DistEmitter *emitter, DistFloatFormat format,
                               LLVMValueRef wide) {
  DistFloatBits bits = dist_float_bits(format);
  return with_sign(emitter, word(emitter, bits.nan), bits.sign_at, wide, 31);
}

LLVMValueRef dist_emit_narrow(DistEmitter *emitter, DistElementType type, LLVMValueRef single,
                              bool signs_nan) {
  LLVMBuilderRef builder = emitter->builder;
  LLVMTypeRef native = native_type(emitter, type, single);
  emitter->gains_on_ampere |= type == DIST_BF16;
  LLVMValueRef rounded =
      native ? reinterpret(emitter, LLVMBuildFPTrunc(builder, single, native, ""), type) : NULL;
  if (native && !signs_nan)
    return rounded;
  LLVMValueRef bits = convert_each(emitter, native ? signed_nan : narrow, type,
                                   reinterpret(emitter, single, DIST_I32));
  bits = LLVMBuildTrunc(builder, bits, dist_type_like(bits, dist_emit_type(emitter, type)), "");
  return native ? LLVMBuildSelect(builder, LLVMBuildFCmp(builder, LLVMRealUNO, single, single, ""),
                                  bits, rounded, "")
                : bits;
}
