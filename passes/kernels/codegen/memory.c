// Addresses, loads and stores.
#include "passes/kernels/codegen/emitter.h"

#include <string.h>

// Whether an index is seen to be a multiple of `unit`, as a looked-up row's start often is.
static bool is_multiple(const DistExpr *index, uint32_t unit, int depth) {
  if (index->kind == DIST_EXPR_CONSTANT)
    return index->value % unit == 0;
  if (depth == 0 || index->kind != DIST_EXPR_BINARY)
    return false;
  bool left = is_multiple(index->operands[0], unit, depth - 1);
  bool right = is_multiple(index->operands[1], unit, depth - 1);
  return index->code == LLVMMul ? left || right : index->code == LLVMAdd && left && right;
}

bool dist_load_is_vector(const DistExpr *load, size_t loop, uint32_t width) {
  enum { DEPTH = 4 };
  for (size_t other = 0; other < load->stride_count; other++)
    if (other != loop && dist_size_is_constant(load->strides[other]) &&
        load->strides[other] % width)
      return false;
  return dist_expr_stride(load, loop) == 1 &&
         (!load->operands[0] || is_multiple(load->operands[0], width, DEPTH));
}

// An i1 takes a byte.
static LLVMTypeRef stored_type(const DistEmitter *emitter, DistElementType type) {
  return dist_emit_type(emitter, type == DIST_I1 ? DIST_I8 : type);
}

// Outer loops come first, so that their part of the sum can leave the inner ones.
static LLVMValueRef emit_address(DistEmitter *emitter, const DistExpr *load, uint32_t element) {
  LLVMBuilderRef builder = emitter->builder;
  LLVMValueRef offset = dist_emit_index(emitter, 0);
  if (load->operands[0])
    offset = LLVMBuildTrunc(builder, dist_emit_value(emitter, load->operands[0]),
                            emitter->index_type, "");
  for (size_t loop = 0; loop < load->stride_count; loop++) {
    if (load->strides[loop] == 0)
      continue;
    LLVMValueRef index = emitter->indices[loop];
    if (element && loop == emitter->vector_loop)
      index = dist_emit_with(emitter, LLVMAdd, index, element);
    LLVMValueRef stride = dist_emit_index(emitter, load->strides[loop]);
    offset = LLVMBuildNSWAdd(builder, offset, LLVMBuildNSWMul(builder, index, stride, ""), "");
  }
  return LLVMBuildInBoundsGEP2(builder, stored_type(emitter, load->type),
                               LLVMGetParam(emitter->function, 1 + (unsigned)load->code), &offset,
                               1, "");
}

LLVMValueRef dist_emit_independent(const DistEmitter *emitter, LLVMValueRef access) {
  static const char kind[] = "llvm.access.group";
  if (emitter->steps_are_independent)
    LLVMSetMetadata(access, LLVMGetMDKindIDInContext(emitter->context, kind, strlen(kind)),
                    emitter->access_group);
  return access;
}

static bool varies(const DistEmitter *emitter, const DistExpr *load) {
  return emitter->width > 1 && dist_expr_stride(load, emitter->vector_loop) != 0;
}

static LLVMValueRef as_whole_vector(const DistEmitter *emitter, const DistExpr *load,
                                    LLVMValueRef access) {
  LLVMSetAlignment(access, emitter->width * (unsigned)dist_element_info(load->type)->bytes);
  return access;
}

static LLVMValueRef load_stored(DistEmitter *emitter, const DistExpr *load) {
  LLVMBuilderRef builder = emitter->builder;
  LLVMTypeRef type = stored_type(emitter, load->type);
  if (!varies(emitter, load))
    return dist_emit_independent(emitter,
                                 LLVMBuildLoad2(builder, type, emit_address(emitter, load, 0), ""));
  if (dist_load_is_vector(load, emitter->vector_loop, emitter->width))
    return as_whole_vector(emitter, load,
                           LLVMBuildLoad2(builder, LLVMVectorType(type, emitter->width),
                                          emit_address(emitter, load, 0), ""));
  LLVMValueRef elements[DIST_MAX_WIDTH] = {0};
  for (uint32_t element = 0; element < emitter->width; element++)
    elements[element] = LLVMBuildLoad2(builder, type, emit_address(emitter, load, element), "");
  return dist_emit_vector(emitter, elements);
}

LLVMValueRef dist_emit_load(DistEmitter *emitter, const DistExpr *load) {
  LLVMValueRef value = load_stored(emitter, load);
  return load->type == DIST_I1 ? LLVMBuildIsNotNull(emitter->builder, value, "") : value;
}

void dist_emit_store(DistEmitter *emitter, size_t output, LLVMValueRef value) {
  LLVMBuilderRef builder = emitter->builder;
  const DistExpr *place = emitter->kernel->nest.places[output];
  if (place->type != emitter->kernel->nest.values[output]->type)
    value = dist_emit_narrow(emitter, place->type, value, false);
  if (place->type == DIST_I1)
    value = LLVMBuildZExt(builder, value, dist_type_like(value, stored_type(emitter, DIST_I1)), "");
  if (!varies(emitter, place))
    dist_emit_independent(emitter, LLVMBuildStore(builder, value, emit_address(emitter, place, 0)));
  else if (dist_load_is_vector(place, emitter->vector_loop, emitter->width))
    as_whole_vector(
        emitter, place,
        LLVMBuildStore(builder, dist_emit_spread(emitter, value), emit_address(emitter, place, 0)));
  else
    for (uint32_t element = 0; element < emitter->width; element++)
      LLVMBuildStore(builder, dist_emit_element(emitter, value, element),
                     emit_address(emitter, place, element));
}
