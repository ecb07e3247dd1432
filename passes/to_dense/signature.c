#include "passes/to_dense/signature.h"

#include "passes/propagate/sizes.h"

#include <inttypes.h>

typedef DIST_VECTOR(MlirType) TypeList;
typedef DIST_VECTOR(MlirValue) ValueList;

static MlirType local_type(MlirType type, MlirAttribute layout, int64_t rank) {
  return DIST_IS_NULL(layout) ? type : dist_local_type(type, layout, rank);
}

MlirType dist_value_local_type(MlirValue value, int64_t rank) {
  return local_type(mlirValueGetType(value), dist_value_layout(value), rank);
}

bool dist_check_absent_unused(MlirValue value, int64_t rank) {
  if (dist_value_is_unused(value))
    return true;
  MlirOperation user = mlirOpOperandGetOwner(mlirValueGetFirstUse(value));
  return dist_op_error(user,
                       "%s runs on rank %" PRId64 ", which does not hold one of its operands; run "
                       "--dist-propagate first",
                       dist_op_name(user), rank);
}

static bool held_operands(DistPool *pool, MlirOperation op, int64_t rank, ValueList *out_values) {
  *out_values = (ValueList){0};
  for (intptr_t i = 0; i < mlirOperationGetNumOperands(op); i++) {
    MlirValue value = mlirOperationGetOperand(op, i);
    MlirAttribute layout = dist_value_layout(value);
    if ((DIST_IS_NULL(layout) || dist_layout_attr_holds(layout, rank)) &&
        !DIST_PUSH(pool, out_values, value))
      return false;
  }
  return true;
}

bool dist_localize_return(DistPool *pool, MlirOperation op, int64_t rank) {
  ValueList held;
  if (!held_operands(pool, op, rank, &held))
    return false;
  mlirOperationSetOperands(op, (intptr_t)held.count, held.items);
  return true;
}

bool dist_localize_call(DistPool *pool, MlirOperation call, int64_t rank) {
  ValueList operands;
  ValueList results = {0};
  TypeList types = {0};
  if (!held_operands(pool, call, rank, &operands))
    return false;
  for (intptr_t i = 0; i < mlirOperationGetNumResults(call); i++) {
    MlirValue result = mlirOperationGetResult(call, i);
    MlirType type = dist_value_local_type(result, rank);
    if (DIST_IS_NULL(type) ? !dist_check_absent_unused(result, rank)
                           : !DIST_PUSH(pool, &results, result) || !DIST_PUSH(pool, &types, type))
      return false;
  }
  DistOpSpec spec = {"func.call",
                     operands.items,
                     operands.count,
                     types.items,
                     types.count,
                     .attrs = {{"callee", dist_op_attr(call, "callee")},
                               {"no_inline", dist_op_attr(call, "no_inline")}}};
  MlirOperation local = dist_build(dist_cursor_before(call), &spec);
  for (size_t i = 0; i < results.count; i++)
    mlirValueReplaceAllUsesOfWith(results.items[i], mlirOperationGetResult(local, (intptr_t)i));
  mlirOperationDestroy(call);
  return true;
}

// What is left of a function's arguments or results.
typedef struct Ports {
  TypeList types;
  DIST_VECTOR(MlirAttribute) attrs;
} Ports;

static MlirAttribute dense_attrs(DistPool *pool, MlirContext context, MlirAttribute list,
                                 size_t index, bool cuts_dynamic) {
  MlirAttribute attrs = DIST_IS_NULL(list) ? list : mlirArrayAttrGetElement(list, (intptr_t)index);
  const DistNamedAttr changes[] = {
      {DIST_ATTR_LAYOUT, {0}},
      {DIST_ATTR_FSDP, {0}},
      {DIST_ATTR_FSDP_DIM, {0}},
      {DIST_ATTR_CUTS_DYNAMIC, cuts_dynamic ? mlirUnitAttrGet(context) : (MlirAttribute){0}},
      {DIST_ATTR_INDEX, dist_int_attr(context, (int64_t)index)}};
  return dist_dictionary_with(pool, context, attrs, changes, sizeof changes / sizeof *changes);
}

static MlirType port_local_type(MlirOperation function, DistSide side, size_t index, int64_t rank) {
  return local_type(dist_function_port_type(function, side, index),
                    dist_function_attr(function, side, index, DIST_ATTR_LAYOUT), rank);
}

static bool keep_ports(DistPool *pool, MlirOperation function, DistSide side, int64_t rank,
                       Ports *ports) {
  MlirContext context = mlirOperationGetContext(function);
  MlirAttribute list = dist_op_attr(function, dist_function_attr_list_name(side));
  size_t count = dist_function_count(function, side);
  for (size_t i = 0; i < count && !pool->exhausted; i++) {
    MlirType type = port_local_type(function, side, i, rank);
    bool cuts_dynamic =
        side == DIST_ARGUMENT &&
        dist_type_cut_is_dynamic(dist_function_port_type(function, side, i),
                                 dist_function_attr(function, side, i, DIST_ATTR_LAYOUT));
    if (!DIST_IS_NULL(type) && DIST_PUSH(pool, &ports->types, type))
      (void)DIST_PUSH(pool, &ports->attrs, dense_attrs(pool, context, list, i, cuts_dynamic));
  }
  return !pool->exhausted;
}

static void set_port_attrs(MlirOperation function, DistSide side, const Ports *ports) {
  MlirAttribute list = {0};
  if (ports->attrs.count)
    list = mlirArrayAttrGet(mlirOperationGetContext(function), (intptr_t)ports->attrs.count,
                            ports->attrs.items);
  dist_op_set_attr(function, dist_function_attr_list_name(side), list);
}

static bool localize_block_arguments(MlirOperation function, int64_t rank) {
  MlirBlock body = dist_op_body(function);
  for (intptr_t i = DIST_IS_NULL(body) ? 0 : mlirBlockGetNumArguments(body); i-- > 0;) {
    MlirValue argument = mlirBlockGetArgument(body, i);
    MlirType type = port_local_type(function, DIST_ARGUMENT, i, rank);
    if (!DIST_IS_NULL(type))
      mlirValueSetType(argument, type);
    else if (dist_check_absent_unused(argument, rank))
      mlirBlockEraseArgument(body, (unsigned)i);
    else
      return false;
  }
  return true;
}

bool dist_localize_signature(DistPool *pool, MlirOperation function, int64_t rank) {
  Ports arguments = {0};
  Ports results = {0};
  if (!keep_ports(pool, function, DIST_ARGUMENT, rank, &arguments) ||
      !keep_ports(pool, function, DIST_RESULT, rank, &results) ||
      !localize_block_arguments(function, rank))
    return false;
  MlirType type = mlirFunctionTypeGet(mlirOperationGetContext(function),
                                      (intptr_t)arguments.types.count, arguments.types.items,
                                      (intptr_t)results.types.count, results.types.items);
  dist_op_set_attr(function, "function_type", mlirTypeAttrGet(type));
  set_port_attrs(function, DIST_ARGUMENT, &arguments);
  set_port_attrs(function, DIST_RESULT, &results);
  return true;
}
