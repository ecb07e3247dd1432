#include "passes/kernels/codegen/gpu.h"

#include <stdio.h>
#include <string.h>

LLVMTypeRef dist_emit_type(const DistEmitter *emitter, DistElementType type) {
  if (type == DIST_F32)
    return LLVMFloatTypeInContext(emitter->context);
  if (type == DIST_F64)
    return LLVMDoubleTypeInContext(emitter->context);
  return LLVMIntTypeInContext(emitter->context, (unsigned)dist_element_bits(type));
}

LLVMValueRef dist_emit_i64(const DistEmitter *emitter, int64_t value) {
  return LLVMConstInt(LLVMInt64TypeInContext(emitter->context), (uint64_t)value, true);
}

LLVMValueRef dist_emit_size(const DistEmitter *emitter, DistSize size) {
  if (dist_size_is_constant(size))
    return dist_emit_i64(emitter, size);
  return LLVMGetParam(emitter->function,
                      1 + emitter->kernel->pointer_count + (unsigned)(-1 - size));
}

LLVMValueRef dist_emit_index(const DistEmitter *emitter, DistSize size) {
  return LLVMBuildTrunc(emitter->builder, dist_emit_size(emitter, size), emitter->index_type, "");
}

LLVMValueRef dist_emit_with(const DistEmitter *emitter, LLVMOpcode opcode, LLVMValueRef left,
                            int64_t right) {
  LLVMValueRef constant = LLVMConstInt(LLVMTypeOf(left), (uint64_t)right, false);
  return opcode == LLVMAdd   ? LLVMBuildNSWAdd(emitter->builder, left, constant, "")
         : opcode == LLVMMul ? LLVMBuildNSWMul(emitter->builder, left, constant, "")
                             : LLVMBuildBinOp(emitter->builder, opcode, left, constant, "");
}

static bool is_vector(LLVMValueRef value) {
  return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMVectorTypeKind;
}

LLVMTypeRef dist_type_like(LLVMValueRef value, LLVMTypeRef element) {
  return is_vector(value) ? LLVMVectorType(element, LLVMGetVectorSize(LLVMTypeOf(value))) : element;
}

LLVMValueRef dist_emit_vector(const DistEmitter *emitter, const LLVMValueRef *elements) {
  if (emitter->width == 1)
    return elements[0];
  LLVMValueRef vector = LLVMGetPoison(LLVMVectorType(LLVMTypeOf(elements[0]), emitter->width));
  for (uint32_t i = 0; i < emitter->width; i++)
    vector = LLVMBuildInsertElement(emitter->builder, vector, elements[i],
                                    dist_emit_i64(emitter, i), "");
  return vector;
}

LLVMValueRef dist_emit_spread(const DistEmitter *emitter, LLVMValueRef value) {
  LLVMValueRef elements[DIST_MAX_WIDTH];
  for (uint32_t i = 0; i < DIST_MAX_WIDTH; i++)
    elements[i] = value;
  return is_vector(value) ? value : dist_emit_vector(emitter, elements);
}

LLVMValueRef dist_emit_element(const DistEmitter *emitter, LLVMValueRef value, uint32_t element) {
  return is_vector(value)
             ? LLVMBuildExtractElement(emitter->builder, value, dist_emit_i64(emitter, element), "")
             : value;
}

// Makes vectors of them all if one is.
static void spread_alike(const DistEmitter *emitter, LLVMValueRef *values, size_t count) {
  bool any = false;
  for (size_t i = 0; i < count; i++)
    any |= is_vector(values[i]);
  for (size_t i = 0; any && i < count; i++)
    values[i] = dist_emit_spread(emitter, values[i]);
}

LLVMValueRef dist_emit_intrinsic(DistEmitter *emitter, const char *name, LLVMTypeRef overload,
                                 LLVMValueRef *arguments, unsigned count) {
  LLVMValueRef callee = LLVMGetIntrinsicDeclaration(
      emitter->module, LLVMLookupIntrinsicID(name, strlen(name)), &overload, overload != NULL);
  return LLVMBuildCall2(emitter->builder, LLVMGlobalGetValueType(callee), callee, arguments, count,
                        "");
}

static unsigned operand_count(const DistExpr *expr) {
  return expr->operands[2] ? 3 : expr->operands[1] ? 2 : expr->operands[0] != NULL;
}

static LLVMValueRef emit_call(DistEmitter *emitter, const DistExpr *expr, LLVMValueRef *operands) {
  char name[32];
  snprintf(name, sizeof name, "%s%s%s", emitter->target->cuda ? DIST_LIBDEVICE_PREFIX : "",
           expr->name, expr->type == DIST_F32 ? "f" : "");
  LLVMTypeRef real = dist_emit_type(emitter, expr->type);
  LLVMTypeRef type =
      LLVMFunctionType(real, (LLVMTypeRef[]){real, real}, operand_count(expr), false);
  LLVMValueRef callee = LLVMGetNamedFunction(emitter->module, name);
  if (!callee) {
    callee = LLVMAddFunction(emitter->module, name, type);
    // No kernel reads errno, so a call that does not vary may leave its loop.
    dist_emit_attribute(emitter, callee, LLVMAttributeFunctionIndex, "memory");
    dist_emit_attribute(emitter, callee, LLVMAttributeFunctionIndex, "nounwind");
    dist_emit_attribute(emitter, callee, LLVMAttributeFunctionIndex, "willreturn");
  }
  LLVMValueRef results[DIST_MAX_WIDTH] = {0};
  for (uint32_t element = 0; element < (is_vector(operands[0]) ? emitter->width : 1); element++) {
    LLVMValueRef arguments[3] = {0};
    for (size_t i = 0; i < operand_count(expr); i++)
      arguments[i] = dist_emit_element(emitter, operands[i], element);
    results[element] =
        LLVMBuildCall2(emitter->builder, type, callee, arguments, operand_count(expr), "");
  }
  return is_vector(operands[0]) ? dist_emit_vector(emitter, results) : results[0];
}

// A cast of data gives the same bits on each target. The NaN of arithmetic has no set sign.
static LLVMValueRef emit_rounding(DistEmitter *emitter, const DistExpr *expr, LLVMValueRef single) {
  const DistExpr *source = expr->operands[0];
  bool only_casts =
      emitter->target->cuda && (source->kind == DIST_EXPR_LOAD || source->kind == DIST_EXPR_CAST);
  if (only_casts && source->kind == DIST_EXPR_CAST && source->operands[0]->type == DIST_F16 &&
      source->code == LLVMFPExt)
    single =
        dist_emit_widen(emitter, DIST_F16, dist_emit_value(emitter, source->operands[0]), true);
  return dist_emit_narrow(emitter, expr->type, single, only_casts);
}

static LLVMValueRef emit_cast(DistEmitter *emitter, const DistExpr *expr, LLVMValueRef operand) {
  DistElementType from = expr->operands[0]->type;
  if (expr->code == LLVMFPExt && dist_element_is_narrow(from))
    return dist_emit_widen(emitter, from, operand, false);
  if (expr->code == LLVMFPTrunc && dist_element_is_narrow(expr->type))
    return emit_rounding(emitter, expr, operand);
  LLVMValueRef result =
      LLVMBuildCast(emitter->builder, (LLVMOpcode)expr->code, operand,
                    dist_type_like(operand, dist_emit_type(emitter, expr->type)), "");
  // A float that does not fit gives some integer, and not poison that could get past a guard.
  bool may_not_fit = expr->code == LLVMFPToSI || expr->code == LLVMFPToUI;
  return may_not_fit ? LLVMBuildFreeze(emitter->builder, result, "") : result;
}

// The second operand of these is an option, and stays a scalar.
static bool takes_flag(const DistExpr *expr) {
  return expr->kind == DIST_EXPR_INTRINSIC &&
         (strcmp(expr->name, "llvm.abs") == 0 || strcmp(expr->name, "llvm.ctlz") == 0 ||
          strcmp(expr->name, "llvm.cttz") == 0);
}

static LLVMValueRef emit_named(DistEmitter *emitter, const DistExpr *expr, LLVMValueRef *operands) {
  emitter->gains_on_ampere |=
      strcmp(expr->name, "llvm.maximum") == 0 || strcmp(expr->name, "llvm.minimum") == 0;
  if (strncmp(expr->name, "llvm.nvvm.", strlen("llvm.nvvm.")) != 0)
    return dist_emit_intrinsic(emitter, expr->name, LLVMTypeOf(operands[0]), operands,
                               operand_count(expr));
  // A GPU's own functions take one scalar.
  bool overloaded =
      LLVMIntrinsicIsOverloaded(LLVMLookupIntrinsicID(expr->name, strlen(expr->name)));
  LLVMValueRef results[DIST_MAX_WIDTH] = {0};
  for (uint32_t i = 0; i < (is_vector(operands[0]) ? emitter->width : 1); i++) {
    LLVMValueRef element = dist_emit_element(emitter, operands[0], i);
    results[i] = dist_emit_intrinsic(emitter, expr->name, overloaded ? LLVMTypeOf(element) : NULL,
                                     &element, 1);
  }
  return is_vector(operands[0]) ? dist_emit_vector(emitter, results) : results[0];
}

static bool divides_by_total(const DistExpr *expr, const LLVMValueRef *operands) {
  return expr->kind == DIST_EXPR_BINARY && expr->code == LLVMFDiv && expr->type == DIST_F32 &&
         expr->operands[1]->carried && is_vector(operands[0]) && !is_vector(operands[1]);
}

LLVMValueRef dist_emit_operation(DistEmitter *emitter, const DistExpr *expr,
                                 LLVMValueRef *operands) {
  LLVMBuilderRef builder = emitter->builder;
  if (divides_by_total(expr, operands))
    return dist_emit_division_by_one_number(emitter, operands[0], operands[1]);
  if (!takes_flag(expr))
    spread_alike(emitter, operands, operand_count(expr));
  switch (expr->kind) {
  case DIST_EXPR_BINARY:
    return LLVMBuildBinOp(builder, (LLVMOpcode)expr->code, operands[0], operands[1], "");
  case DIST_EXPR_COMPARE:
    return dist_element_is_float(expr->operands[0]->type)
               ? LLVMBuildFCmp(builder, (LLVMRealPredicate)expr->code, operands[0], operands[1], "")
               : LLVMBuildICmp(builder, (LLVMIntPredicate)expr->code, operands[0], operands[1], "");
  case DIST_EXPR_CAST:
    return emit_cast(emitter, expr, operands[0]);
  case DIST_EXPR_SELECT:
    return LLVMBuildSelect(builder, operands[0], operands[1], operands[2], "");
  case DIST_EXPR_INTRINSIC:
    return emit_named(emitter, expr, operands);
  default:
    return emit_call(emitter, expr, operands);
  }
}

static LLVMValueRef emit_constant(const DistEmitter *emitter, const DistExpr *expr) {
  unsigned width = (unsigned)dist_element_bits(expr->type);
  LLVMValueRef bits =
      LLVMConstInt(LLVMIntTypeInContext(emitter->context, width), (uint64_t)expr->value, true);
  return LLVMConstBitCast(bits, dist_emit_type(emitter, expr->type));
}

static LLVMValueRef emit_loop_variable(DistEmitter *emitter, size_t loop) {
  LLVMValueRef index = emitter->indices[loop], steps[DIST_MAX_WIDTH] = {0};
  if (emitter->width > 1 && loop == emitter->vector_loop) {
    for (uint32_t step = 0; step < emitter->width; step++)
      steps[step] = dist_emit_with(emitter, LLVMAdd, index, step);
    index = dist_emit_vector(emitter, steps);
  }
  return LLVMBuildZExt(emitter->builder, index,
                       dist_type_like(index, dist_emit_type(emitter, DIST_I64)), "");
}

static LLVMValueRef emit_affine(DistEmitter *emitter, const DistExpr *expr) {
  LLVMValueRef sum = dist_emit_size(emitter, expr->value);
  for (size_t loop = 0; loop < expr->stride_count; loop++) {
    if (expr->strides[loop] == 0)
      continue;
    LLVMValueRef terms[] = {sum, emit_loop_variable(emitter, loop),
                            dist_emit_size(emitter, expr->strides[loop])};
    spread_alike(emitter, terms, 3);
    sum = LLVMBuildNSWAdd(emitter->builder, terms[0],
                          LLVMBuildNSWMul(emitter->builder, terms[1], terms[2], ""), "");
  }
  return sum;
}

static LLVMValueRef emit_guard(DistEmitter *emitter, const DistExpr *guard) {
  LLVMBuilderRef builder = emitter->builder;
  LLVMValueRef holds = dist_emit_value(emitter, guard->operands[0]);
  LLVMBasicBlockRef failure = dist_emit_block(emitter), rest = dist_emit_block(emitter);
  LLVMBuildCondBr(builder, holds, rest, failure);
  LLVMPositionBuilderAtEnd(builder, failure);
  LLVMValueRef code = LLVMBuildTrunc(builder, dist_emit_size(emitter, guard->value),
                                     LLVMInt32TypeInContext(emitter->context), "");
  LLVMValueRef status = LLVMGetParam(emitter->function, 0);
  if (emitter->target->cuda) {
    // A GPU runs on after a failure, and what follows from it must not hide it.
    LLVMValueRef earlier = LLVMBuildLoad2(builder, LLVMTypeOf(code), status, "");
    LLVMSetVolatile(earlier, true);
    code = LLVMBuildSelect(builder, LLVMBuildIsNull(builder, earlier, ""), code, earlier, "");
  }
  LLVMBuildStore(builder, code, status);
  LLVMBuildBr(builder, emitter->abandon);
  LLVMPositionBuilderAtEnd(builder, rest);
  return dist_emit_value(emitter, guard->operands[1]);
}

static LLVMValueRef emit_node(DistEmitter *emitter, const DistExpr *expr) {
  switch (expr->kind) {
  case DIST_EXPR_CONSTANT:
    return emit_constant(emitter, expr);
  case DIST_EXPR_INDEX:
    return emit_affine(emitter, expr);
  case DIST_EXPR_LOAD:
    return dist_emit_load(emitter, expr);
  case DIST_EXPR_CARRIED:
    return emitter->carried[expr->value];
  case DIST_EXPR_GUARD:
    return emit_guard(emitter, expr);
  default:
    break;
  }
  LLVMValueRef operands[3] = {0};
  for (size_t i = 0; i < operand_count(expr); i++)
    operands[i] = dist_emit_value(emitter, expr->operands[i]);
  return dist_emit_operation(emitter, expr, operands);
}

void dist_emit_new_step(DistEmitter *emitter) {
  emitter->visit = ++emitter->exprs->visits;
}

void dist_emit_assume(const DistEmitter *emitter, DistExpr *expr, LLVMValueRef value) {
  expr->note = value;
  expr->visit = emitter->visit;
}

LLVMValueRef dist_emit_value(DistEmitter *emitter, DistExpr *expr) {
  if (expr->visit != emitter->visit)
    dist_emit_assume(emitter, expr, emit_node(emitter, expr));
  return expr->note;
}
