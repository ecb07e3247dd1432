// The generated dialect and attribute classes, for the C++ glue.
#ifndef DIST_DIALECT_IR_CLASSES_HPP
#define DIST_DIALECT_IR_CLASSES_HPP

#include <mlir/IR/BuiltinAttributes.h>
#include <mlir/IR/Dialect.h>

#include "dialect/ir/Dialect.h.inc"

#define GET_ATTRDEF_CLASSES
#include "dialect/ir/Attributes.h.inc"

#endif
