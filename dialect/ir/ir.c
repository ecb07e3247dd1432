// Attributes, ops, building and functions. Text and diagnostics are in text.c.
#include "dialect/ir/ir.h"

#include "dialect/ir/glue.h"

#include <string.h>

MlirAttribute dist_int_attr(MlirContext context, int64_t value) {
  return mlirIntegerAttrGet(mlirIntegerTypeGet(context, 64), value);
}

MlirAttribute dist_ints_attr(MlirContext context, const int64_t *values, size_t count) {
  return mlirDenseI64ArrayGet(context, (intptr_t)count, values);
}

MlirAttribute dist_string_attr(MlirContext context, const char *text) {
  return mlirStringAttrGet(context, dist_string_ref(text));
}

const int64_t *dist_ints_attr_values(MlirAttribute attr, size_t *out_count) {
  return dist_glue_ints_attr_values(attr, out_count);
}

bool dist_attr_bytes(MlirAttribute attr, MlirStringRef *out_bytes) {
  return dist_glue_attr_bytes(attr, out_bytes);
}

int64_t dist_attr_int_or(MlirAttribute attr, int64_t fallback) {
  if (DIST_IS_NULL(attr) || !mlirAttributeIsAInteger(attr))
    return fallback;
  MlirType type = mlirAttributeGetType(attr);
  if (mlirTypeIsAIndex(type))
    return mlirIntegerAttrGetValueInt(attr);
  if (mlirIntegerTypeGetWidth(type) > 64)
    return fallback;
  if (mlirIntegerTypeIsUnsigned(type))
    return (int64_t)mlirIntegerAttrGetValueUInt(attr);
  return mlirIntegerTypeIsSigned(type) ? mlirIntegerAttrGetValueSInt(attr)
                                       : mlirIntegerAttrGetValueInt(attr);
}

const char *dist_op_name(MlirOperation op) {
  // MLIR ends the strings that it interns with a zero.
  return mlirIdentifierStr(mlirOperationGetName(op)).data;
}

bool dist_op_is(MlirOperation op, const char *name) {
  return !DIST_IS_NULL(op) && strcmp(dist_op_name(op), name) == 0;
}

bool dist_op_in_dialect(MlirOperation op, const char *dialect) {
  size_t length = strlen(dialect);
  const char *name = dist_op_name(op);
  return strncmp(name, dialect, length) == 0 && name[length] == '.';
}

MlirAttribute dist_op_attr(MlirOperation op, const char *name) {
  return mlirOperationGetAttributeByName(op, dist_string_ref(name));
}

void dist_op_set_attr(MlirOperation op, const char *name, MlirAttribute attr) {
  MlirStringRef key = dist_string_ref(name);
  if (DIST_IS_NULL(attr))
    mlirOperationRemoveAttributeByName(op, key);
  else
    mlirOperationSetAttributeByName(op, key, attr);
}

MlirValue *dist_op_operands(DistPool *pool, MlirOperation op) {
  intptr_t count = mlirOperationGetNumOperands(op);
  MlirValue *values = DIST_NEW(pool, MlirValue, count);
  for (intptr_t i = 0; values && i < count; i++)
    values[i] = mlirOperationGetOperand(op, i);
  return values;
}

MlirValue *dist_op_results(DistPool *pool, MlirOperation op) {
  intptr_t count = mlirOperationGetNumResults(op);
  MlirValue *values = DIST_NEW(pool, MlirValue, count);
  for (intptr_t i = 0; values && i < count; i++)
    values[i] = mlirOperationGetResult(op, i);
  return values;
}

MlirBlock dist_op_body(MlirOperation op) {
  if (mlirOperationGetNumRegions(op) == 0)
    return (MlirBlock){0};
  return mlirRegionGetFirstBlock(mlirOperationGetRegion(op, 0));
}

MlirOperation dist_op_previous(MlirOperation op) {
  return dist_glue_op_previous(op);
}

bool dist_op_is_pure(MlirOperation op) {
  return dist_glue_op_is_pure(op);
}

MlirAttribute dist_op_fold(MlirOperation op) {
  return dist_glue_op_fold(op);
}

static bool count_op(MlirOperation op, void *count) {
  (void)op;
  ++*(size_t *)count;
  return true;
}

size_t dist_op_count(MlirOperation op) {
  size_t count = 0;
  dist_walk(op, count_op, &count);
  return count;
}

bool dist_op_is_unused(MlirOperation op) {
  for (intptr_t i = 0; i < mlirOperationGetNumResults(op); i++)
    if (!dist_value_is_unused(mlirOperationGetResult(op, i)))
      return false;
  return true;
}

void dist_op_replace(MlirOperation op, const MlirValue *values) {
  for (intptr_t i = 0; i < mlirOperationGetNumResults(op); i++)
    mlirValueReplaceAllUsesOfWith(mlirOperationGetResult(op, i), values[i]);
  mlirOperationDestroy(op);
}

MlirOperation dist_value_owner(MlirValue value) {
  return mlirValueIsAOpResult(value) ? mlirOpResultGetOwner(value) : (MlirOperation){0};
}

bool dist_value_is_unused(MlirValue value) {
  return mlirOpOperandIsNull(mlirValueGetFirstUse(value));
}

bool dist_value_is_tensor(MlirValue value) {
  return mlirTypeIsARankedTensor(mlirValueGetType(value));
}

typedef struct Walk {
  bool (*visit)(MlirOperation op, void *state);
  void *state;
  bool complete;
} Walk;

static MlirWalkResult walk_one(MlirOperation op, void *data) {
  Walk *walk = data;
  walk->complete = walk->visit(op, walk->state);
  return walk->complete ? MlirWalkResultAdvance : MlirWalkResultInterrupt;
}

bool dist_walk(MlirOperation root, bool (*visit)(MlirOperation op, void *state), void *state) {
  Walk walk = {visit, state, true};
  mlirOperationWalk(root, walk_one, &walk, MlirWalkPostOrder);
  return walk.complete;
}

DistCursor dist_cursor_before(MlirOperation op) {
  return (DistCursor){mlirOperationGetBlock(op), op, mlirOperationGetLocation(op)};
}

DistCursor dist_cursor_after(MlirOperation op) {
  return (DistCursor){mlirOperationGetBlock(op), mlirOperationGetNextInBlock(op),
                      mlirOperationGetLocation(op)};
}

static MlirNamedAttribute named_attr(const char *name, MlirAttribute value) {
  MlirContext context = mlirAttributeGetContext(value);
  return mlirNamedAttributeGet(mlirIdentifierGet(context, dist_string_ref(name)), value);
}

MlirOperation dist_build(DistCursor at, const DistOpSpec *spec) {
  MlirOperationState state = mlirOperationStateGet(dist_string_ref(spec->name), at.location);
  if (spec->operand_count)
    mlirOperationStateAddOperands(&state, (intptr_t)spec->operand_count, spec->operands);
  if (spec->result_count)
    mlirOperationStateAddResults(&state, (intptr_t)spec->result_count, spec->result_types);
  for (size_t i = 0; i < DIST_MAX_OP_ATTRS; i++) {
    if (DIST_IS_NULL(spec->attrs[i].value))
      continue;
    MlirNamedAttribute attr = named_attr(spec->attrs[i].name, spec->attrs[i].value);
    mlirOperationStateAddAttributes(&state, 1, &attr);
  }
  if (!DIST_IS_NULL(spec->region))
    mlirOperationStateAddOwnedRegions(&state, 1, &spec->region);
  MlirOperation op = mlirOperationCreate(&state);
  mlirBlockInsertOwnedOperationBefore(at.block, at.before, op);
  return op;
}

bool dist_op_is_function(MlirOperation op) {
  return dist_op_is(op, "func.func") && !DIST_IS_NULL(dist_op_body(op));
}

bool dist_function_is_public(MlirOperation function) {
  MlirAttribute visibility = dist_op_attr(function, "sym_visibility");
  return DIST_IS_NULL(visibility) || dist_string_is(mlirStringAttrGetValue(visibility), "public");
}

MlirType dist_function_type(MlirOperation function) {
  return mlirTypeAttrGetValue(dist_op_attr(function, "function_type"));
}

size_t dist_function_count(MlirOperation function, DistSide side) {
  MlirType type = dist_function_type(function);
  return (size_t)(side == DIST_ARGUMENT ? mlirFunctionTypeGetNumInputs(type)
                                        : mlirFunctionTypeGetNumResults(type));
}

MlirType dist_function_port_type(MlirOperation function, DistSide side, size_t index) {
  MlirType type = dist_function_type(function);
  return side == DIST_ARGUMENT ? mlirFunctionTypeGetInput(type, (intptr_t)index)
                               : mlirFunctionTypeGetResult(type, (intptr_t)index);
}

const char *dist_function_attr_list_name(DistSide side) {
  return side == DIST_ARGUMENT ? "arg_attrs" : "res_attrs";
}

MlirAttribute dist_function_attr(MlirOperation function, DistSide side, size_t index,
                                 const char *name) {
  MlirAttribute list = dist_op_attr(function, dist_function_attr_list_name(side));
  if (DIST_IS_NULL(list) || (intptr_t)index >= mlirArrayAttrGetNumElements(list))
    return (MlirAttribute){0};
  return mlirDictionaryAttrGetElementByName(mlirArrayAttrGetElement(list, (intptr_t)index),
                                            dist_string_ref(name));
}

static bool is_changed(MlirIdentifier name, const DistNamedAttr *changes, size_t change_count) {
  for (size_t i = 0; i < change_count; i++)
    if (dist_string_is(mlirIdentifierStr(name), changes[i].name))
      return true;
  return false;
}

MlirAttribute dist_dictionary_with(DistPool *pool, MlirContext context, MlirAttribute dictionary,
                                   const DistNamedAttr *changes, size_t change_count) {
  intptr_t old_count = DIST_IS_NULL(dictionary) ? 0 : mlirDictionaryAttrGetNumElements(dictionary);
  MlirNamedAttribute *entries = DIST_NEW(pool, MlirNamedAttribute, old_count + change_count);
  if (!entries)
    return (MlirAttribute){0};
  intptr_t count = 0;
  for (intptr_t i = 0; i < old_count; i++) {
    MlirNamedAttribute entry = mlirDictionaryAttrGetElement(dictionary, i);
    if (!is_changed(entry.name, changes, change_count))
      entries[count++] = entry;
  }
  for (size_t i = 0; i < change_count; i++)
    if (!DIST_IS_NULL(changes[i].value))
      entries[count++] = named_attr(changes[i].name, changes[i].value);
  return mlirDictionaryAttrGet(context, count, entries);
}

bool dist_function_has_attr(MlirOperation function, DistSide side, const char *name) {
  for (size_t i = 0; i < dist_function_count(function, side); i++)
    if (!DIST_IS_NULL(dist_function_attr(function, side, i, name)))
      return true;
  return false;
}

bool dist_function_set_attrs(DistPool *pool, MlirOperation function, DistSide side,
                             const char *name, const MlirAttribute *values) {
  MlirContext context = mlirOperationGetContext(function);
  MlirAttribute old_list = dist_op_attr(function, dist_function_attr_list_name(side));
  intptr_t count = (intptr_t)dist_function_count(function, side);
  MlirAttribute *dictionaries = DIST_NEW(pool, MlirAttribute, count);
  if (!dictionaries)
    return false;
  bool any = false;
  for (intptr_t i = 0; i < count; i++) {
    MlirAttribute old = DIST_IS_NULL(old_list) ? old_list : mlirArrayAttrGetElement(old_list, i);
    dictionaries[i] =
        dist_dictionary_with(pool, context, old, &(DistNamedAttr){name, values[i]}, 1);
    if (DIST_IS_NULL(dictionaries[i]))
      return false;
    any |= mlirDictionaryAttrGetNumElements(dictionaries[i]) > 0;
  }
  dist_op_set_attr(function, dist_function_attr_list_name(side),
                   any ? mlirArrayAttrGet(context, count, dictionaries) : (MlirAttribute){0});
  return true;
}

bool dist_function_update_type(DistPool *pool, MlirOperation function) {
  MlirBlock body = dist_op_body(function);
  MlirOperation terminator = mlirBlockGetTerminator(body);
  intptr_t argument_count = mlirBlockGetNumArguments(body);
  intptr_t result_count = mlirOperationGetNumOperands(terminator);
  MlirType *arguments = DIST_NEW(pool, MlirType, argument_count);
  MlirType *results = DIST_NEW(pool, MlirType, result_count);
  if (!arguments || !results)
    return false;
  for (intptr_t i = 0; i < argument_count; i++)
    arguments[i] = mlirValueGetType(mlirBlockGetArgument(body, i));
  for (intptr_t i = 0; i < result_count; i++)
    results[i] = mlirValueGetType(mlirOperationGetOperand(terminator, i));
  MlirType type = mlirFunctionTypeGet(mlirOperationGetContext(function), argument_count, arguments,
                                      result_count, results);
  dist_op_set_attr(function, "function_type", mlirTypeAttrGet(type));
  return true;
}

MlirOperation dist_call_target(MlirSymbolTable symbols, MlirOperation call) {
  return mlirSymbolTableLookup(symbols,
                               mlirFlatSymbolRefAttrGetValue(dist_op_attr(call, "callee")));
}
