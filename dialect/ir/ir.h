// MLIR's C API without the ceremony. Nothing here is specific to the dist dialect.
#ifndef DIST_DIALECT_IR_IR_H
#define DIST_DIALECT_IR_IR_H

#include "core/location.h"
#include "core/pool.h"
#include "core/side.h"

#include <mlir-c/BuiltinAttributes.h>
#include <mlir-c/BuiltinTypes.h>
#include <mlir-c/IR.h>
#include <stdint.h>

// A null handle of any kind is `(MlirValue){0}`; this tests one.
#define DIST_IS_NULL(handle) ((handle).ptr == NULL)

// ---- Text ----

MlirStringRef dist_string_ref(const char *text);
bool dist_string_is(MlirStringRef string, const char *text);
bool dist_string_starts_with(MlirStringRef string, const char *prefix);

// Printed forms for messages. They give "?" instead of NULL when memory runs out.
const char *dist_string_text(DistPool *pool, MlirStringRef string);
const char *dist_type_text(DistPool *pool, MlirType type);
const char *dist_attr_text(DistPool *pool, MlirAttribute attr);
// "model.mlir:12", from the first file position inside the location, or "<unknown>".
const char *dist_location_text(DistPool *pool, MlirLocation location);

// ---- Diagnostics ----

// Locations, to and from the code that knows nothing of MLIR.
static inline DistLocation dist_location_wrap(MlirLocation location) {
  return (DistLocation){location.ptr};
}

static inline MlirLocation dist_location_unwrap(DistLocation location) {
  return (MlirLocation){location.handle};
}

static inline DistLocation dist_op_location(MlirOperation op) {
  return dist_location_wrap(mlirOperationGetLocation(op));
}

// The errors return false, so that a failed check reads `return dist_op_error(op, ...)`.
bool dist_error(MlirLocation location, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
bool dist_op_error(MlirOperation op, const char *format, ...) __attribute__((format(printf, 2, 3)));
void dist_warning(MlirLocation location, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

// ---- Attributes ----

MlirAttribute dist_int_attr(MlirContext context, int64_t value);
MlirAttribute dist_ints_attr(MlirContext context, const int64_t *values, size_t count);
MlirAttribute dist_string_attr(MlirContext context, const char *text);
// The values of an `array<i64: ...>`, which live as long as the context.
const int64_t *dist_ints_attr_values(MlirAttribute attr, size_t *out_count);
typedef struct DistNamedAttr {
  const char *name;
  MlirAttribute value; // null leaves the attribute out
} DistNamedAttr;

// A copy of `dictionary`, which may be null, with each change made. Null when memory runs out.
MlirAttribute dist_dictionary_with(DistPool *pool, MlirContext context, MlirAttribute dictionary,
                                   const DistNamedAttr *changes, size_t change_count);
// The storage of a `dense<>` of numbers (one element for a splat, and bits for i1) or of a
// `dense_resource<>`. False for other attributes, and for a resource that the file left out.
bool dist_attr_bytes(MlirAttribute attr, MlirStringRef *out_bytes);
// The value of an integer attribute, or `fallback` if `attr` is null or something else.
int64_t dist_attr_int_or(MlirAttribute attr, int64_t fallback);

// ---- Ops ----

// The name lives as long as the context.
const char *dist_op_name(MlirOperation op);
bool dist_op_is(MlirOperation op, const char *name);
bool dist_op_in_dialect(MlirOperation op, const char *dialect);

// Inherent or discardable; null if the op has none of that name.
MlirAttribute dist_op_attr(MlirOperation op, const char *name);
// A null `attr` removes the attribute.
void dist_op_set_attr(MlirOperation op, const char *name, MlirAttribute attr);

// Arrays in the pool, or NULL when memory runs out.
MlirValue *dist_op_operands(DistPool *pool, MlirOperation op);
MlirValue *dist_op_results(DistPool *pool, MlirOperation op);

// The first block of the op's first region: a module's or function's body. Null if there is none.
MlirBlock dist_op_body(MlirOperation op);
// The op before this one in its block, or null.
MlirOperation dist_op_previous(MlirOperation op);
bool dist_op_is_unused(MlirOperation op);
// Whether the op may be erased once it is unused.
bool dist_op_is_pure(MlirOperation op);
// The constant that MLIR's folder makes of an op with one result, or null.
MlirAttribute dist_op_fold(MlirOperation op);
// Itself, and the ops nested in it.
size_t dist_op_count(MlirOperation op);
// Redirects the uses of each result to `values`, and erases the op.
void dist_op_replace(MlirOperation op, const MlirValue *values);

// The op that defines a value; null for a block argument.
MlirOperation dist_value_owner(MlirValue value);
bool dist_value_is_unused(MlirValue value);
bool dist_value_is_tensor(MlirValue value);

// Visits a block's ops in order. The body may erase `op` or insert ops around it, which are not
// visited.
#define DIST_FOR_EACH_OP(op, block)                                                                \
  for (MlirOperation op = mlirBlockGetFirstOperation(block), op##_next = {0};                      \
       !DIST_IS_NULL(op) && ((op##_next = mlirOperationGetNextInBlock(op)), true);                 \
       (op) = op##_next)

// The same from the terminator backwards.
#define DIST_FOR_EACH_OP_REVERSED(op, block)                                                       \
  for (MlirOperation op = mlirBlockGetTerminator(block), op##_next = {0};                          \
       !DIST_IS_NULL(op) && ((op##_next = dist_op_previous(op)), true); (op) = op##_next)

// Visits the ops nested in `root`, and then `root`, until `visit` returns false. `visit` may erase
// the op that it is given.
bool dist_walk(MlirOperation root, bool (*visit)(MlirOperation op, void *state), void *state);

// ---- Building ----

enum { DIST_MAX_OP_ATTRS = 8 };

typedef struct DistOpSpec {
  const char *name;
  const MlirValue *operands;
  size_t operand_count;
  const MlirType *result_types;
  size_t result_count;
  DistNamedAttr attrs[DIST_MAX_OP_ATTRS];
  MlirRegion region; // optional; the op takes it over
} DistOpSpec;

// Where new ops go: before `before`, or at the end of `block` if that is null.
typedef struct DistCursor {
  MlirBlock block;
  MlirOperation before;
  MlirLocation location;
} DistCursor;

// Both take the op's location.
DistCursor dist_cursor_before(MlirOperation op);
DistCursor dist_cursor_after(MlirOperation op);

// dist_build(at, &(DistOpSpec){.name = "arith.addf", .operands = pair, .operand_count = 2, ...})
MlirOperation dist_build(DistCursor at, const DistOpSpec *spec);

// ---- Functions ----

// Whether the op is a func.func with a body.
bool dist_op_is_function(MlirOperation op);
bool dist_function_is_public(MlirOperation function);
MlirType dist_function_type(MlirOperation function);
size_t dist_function_count(MlirOperation function, DistSide side);
MlirType dist_function_port_type(MlirOperation function, DistSide side, size_t index);
// "arg_attrs" or "res_attrs".
const char *dist_function_attr_list_name(DistSide side);
// An attribute of one argument or result; null if it has none of that name.
MlirAttribute dist_function_attr(MlirOperation function, DistSide side, size_t index,
                                 const char *name);
bool dist_function_has_attr(MlirOperation function, DistSide side, const char *name);
// Sets `name` on every argument or result to values[index], or removes it where that is null. It
// takes them all at once because each change rebuilds the whole list. False when memory runs out.
bool dist_function_set_attrs(DistPool *pool, MlirOperation function, DistSide side,
                             const char *name, const MlirAttribute *values);
// Makes the function's type agree with its block arguments and its return.
bool dist_function_update_type(DistPool *pool, MlirOperation function);
// The function that a func.call calls; `symbols` is the table of the enclosing module.
MlirOperation dist_call_target(MlirSymbolTable symbols, MlirOperation call);

#endif
