#include "passes/translate/translate.h"

#include "passes/propagate/build.h"
#include "passes/propagate/prepare.h"

static bool is_element(MlirType type) {
  DistElementType element;
  return dist_element_from_type(type, &element);
}

static MlirType tensor_of(MlirType element) {
  return mlirRankedTensorTypeGet(0, NULL, element, (MlirAttribute){0});
}

static bool has_scalar_ports(MlirOperation function) {
  for (DistSide side = DIST_ARGUMENT; side <= DIST_RESULT; side++)
    for (size_t i = 0; i < dist_function_count(function, side); i++)
      if (is_element(dist_function_port_type(function, side, i)))
        return true;
  return false;
}

static void wrap_argument(MlirBlock body, MlirValue argument) {
  MlirType type = mlirValueGetType(argument);
  mlirValueSetType(argument, tensor_of(type));
  DistCursor at = dist_cursor_before(mlirBlockGetFirstOperation(body));
  MlirValue scalar = dist_build_value(at, "tensor.extract", type, &argument, 1);
  MlirOperation extract = dist_value_owner(scalar);
  mlirValueReplaceAllUsesExcept(argument, scalar, 1, &extract);
}

static void wrap_result(MlirOperation terminator, intptr_t index) {
  MlirValue scalar = mlirOperationGetOperand(terminator, index);
  MlirValue tensor = dist_build_value(dist_cursor_before(terminator), "tensor.from_elements",
                                      tensor_of(mlirValueGetType(scalar)), &scalar, 1);
  mlirOperationSetOperand(terminator, index, tensor);
}

bool dist_entry_prepare(DistPool *pool, MlirOperation function) {
  // The passes take a private function for a helper, to be inlined and erased.
  dist_op_set_attr(function, "sym_visibility", (MlirAttribute){0});
  if (!has_scalar_ports(function))
    return true;
  // No call may be left with the old signature.
  if (!dist_flatten_module(pool, mlirOperationGetParentOperation(function)))
    return false;
  MlirBlock body = dist_op_body(function);
  for (intptr_t i = 0; i < mlirBlockGetNumArguments(body); i++)
    if (is_element(mlirValueGetType(mlirBlockGetArgument(body, i))))
      wrap_argument(body, mlirBlockGetArgument(body, i));
  MlirOperation terminator = mlirBlockGetTerminator(body);
  for (intptr_t i = 0; i < mlirOperationGetNumOperands(terminator); i++)
    if (is_element(mlirValueGetType(mlirOperationGetOperand(terminator, i))))
      wrap_result(terminator, i);
  return dist_function_update_type(pool, function);
}
