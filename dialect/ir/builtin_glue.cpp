// Queries on builtin IR that MLIR's C API lacks.
#include "dialect/ir/glue.h"

#include <mlir/CAPI/IR.h>
#include <mlir/CAPI/Support.h>
#include <mlir/IR/DialectResourceBlobManager.h>
#include <mlir/IR/Matchers.h>
#include <mlir/Interfaces/SideEffectInterfaces.h>

using namespace mlir;

const int64_t *dist_glue_ints_attr_values(MlirAttribute attr, size_t *out_count) {
  ArrayRef<int64_t> values = cast<DenseI64ArrayAttr>(unwrap(attr)).asArrayRef();
  *out_count = values.size();
  return values.data();
}

bool dist_glue_attr_bytes(MlirAttribute attr, MlirStringRef *out_bytes) {
  ArrayRef<char> bytes;
  if (auto dense = dyn_cast<DenseIntOrFPElementsAttr>(unwrap(attr))) {
    bytes = dense.getRawData();
  } else {
    auto resource = dyn_cast<DenseResourceElementsAttr>(unwrap(attr));
    if (!resource || !resource.getRawHandle().getBlob())
      return false;
    bytes = resource.getRawHandle().getBlob()->getData();
  }
  *out_bytes = mlirStringRefCreate(bytes.data(), bytes.size());
  return true;
}

MlirStringRef dist_glue_builtin_type_name(MlirType type) {
  return wrap(unwrap(type).getAbstractType().getName().split('.').second);
}

MlirOperation dist_glue_op_previous(MlirOperation op) {
  return wrap(unwrap(op)->getPrevNode());
}

bool dist_glue_op_is_pure(MlirOperation op) {
  return wouldOpBeTriviallyDead(unwrap(op));
}

MlirAttribute dist_glue_op_fold(MlirOperation op) {
  SmallVector<OpFoldResult> results;
  if (failed(unwrap(op)->fold(results)) || results.empty())
    return {nullptr};
  Attribute constant = dyn_cast<Attribute>(results[0]);
  if (!constant)
    matchPattern(cast<Value>(results[0]), m_Constant(&constant));
  return wrap(constant);
}

void dist_glue_emit_warning(MlirLocation location, const char *message) {
  emitWarning(unwrap(location), message);
}

MlirLocation dist_glue_first_position(MlirLocation location) {
  auto position = unwrap(location)->findInstanceOf<FileLineColRange>();
  return position ? wrap(Location(position)) : MlirLocation{nullptr};
}
