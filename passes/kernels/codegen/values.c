#include "passes/kernels/codegen/emitter.h"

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
  return LLVMBuildCall2(emitter->builder, type, callee, operands, operand_count(expr), "");
}

static LLVMValueRef emit_cast(DistEmitter *emitter, const DistExpr *expr, LLVMValueRef operand) {
  DistElementType from = expr->operands[0]->type;
  if (expr->code == LLVMFPExt && dist_element_is_narrow(from))
    return dist_emit_widen(emitter, from, operand);
  if (expr->code == LLVMFPTrunc && dist_element_is_narrow(expr->type))
    return dist_emit_narrow(emitter, expr->type, operand);
  LLVMValueRef result = LLVMBuildCast(emitter->builder, (LLVMOpcode)expr->code, operand,
                                      dist_emit_type(emitter, expr->type), "");
  // A float that does not fit gives some integer, and not poison that could get past a guard.
  bool may_not_fit = expr->code == LLVMFPToSI || expr->code == LLVMFPToUI;
  return may_not_fit ? LLVMBuildFreeze(emitter->builder, result, "") : result;
}

LLVMValueRef dist_emit_operation(DistEmitter *emitter, const DistExpr *expr,
                                 LLVMValueRef *operands) {
  LLVMBuilderRef builder = emitter->builder;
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
    return dist_emit_intrinsic(emitter, expr->name, dist_emit_type(emitter, expr->type), operands,
                               operand_count(expr));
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

// Outer loops come first, so that their part of the sum can leave the inner ones.
static LLVMValueRef emit_affine(DistEmitter *emitter, const DistExpr *expr) {
  LLVMValueRef sum = dist_emit_size(emitter, expr->value);
  if (expr->operands[0])
    sum = dist_emit_value(emitter, expr->operands[0]);
  for (size_t loop = 0; loop < expr->stride_count; loop++) {
    if (expr->strides[loop] == 0)
      continue;
    LLVMValueRef term = LLVMBuildNSWMul(emitter->builder, emitter->indices[loop],
                                        dist_emit_size(emitter, expr->strides[loop]), "");
    sum = LLVMBuildNSWAdd(emitter->builder, sum, term, "");
  }
  return sum;
}

// An i1 takes a byte.
static LLVMTypeRef stored_type(const DistEmitter *emitter, DistElementType type) {
  return dist_emit_type(emitter, type == DIST_I1 ? DIST_I8 : type);
}

static LLVMValueRef emit_address(DistEmitter *emitter, const DistExpr *load) {
  LLVMValueRef offset = emit_affine(emitter, load);
  return LLVMBuildInBoundsGEP2(emitter->builder, stored_type(emitter, load->type),
                               LLVMGetParam(emitter->function, 1 + (unsigned)load->code), &offset,
                               1, "");
}

static LLVMValueRef emit_load(DistEmitter *emitter, const DistExpr *load) {
  LLVMTypeRef type = stored_type(emitter, load->type);
  LLVMValueRef value = LLVMBuildLoad2(emitter->builder, type, emit_address(emitter, load), "");
  if (load->type != DIST_I1)
    return value;
  return LLVMBuildICmp(emitter->builder, LLVMIntNE, value, LLVMConstNull(type), "");
}

void dist_emit_store(DistEmitter *emitter, size_t output, LLVMValueRef value) {
  const DistNest *nest = &emitter->kernel->nest;
  DistElementType type = nest->places[output]->type;
  if (type != nest->values[output]->type)
    value = dist_emit_narrow(emitter, type, value);
  if (type == DIST_I1)
    value = LLVMBuildZExt(emitter->builder, value, stored_type(emitter, type), "");
  LLVMBuildStore(emitter->builder, value, emit_address(emitter, nest->places[output]));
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
    return emit_load(emitter, expr);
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

LLVMValueRef dist_emit_value(DistEmitter *emitter, DistExpr *expr) {
  if (expr->visit != emitter->visit) {
    expr->note = emit_node(emitter, expr);
    expr->visit = emitter->visit;
  }
  return expr->note;
}
