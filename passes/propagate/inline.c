#include "core/map.h"
#include "passes/propagate/build.h"
#include "passes/propagate/prepare.h"

enum { MAX_CALL_DEPTH = 256 };

typedef struct Callee {
  bool is_done; // or else its own calls are being inlined
  bool is_called;
  size_t op_count;
} Callee;

typedef struct Inliner {
  DistPool *pool;
  MlirSymbolTable symbols;
  DistMap callees;
  int depth;
  size_t inlined_ops;
} Inliner;

static Callee *flatten(Inliner *inliner, MlirOperation function);

// A layout in a signature holds at each call: for a value that has none yet, it is a pin.
static MlirValue impose_layout(DistCursor at, MlirValue value, MlirAttribute layout) {
  if (DIST_IS_NULL(layout))
    return value;
  if (mlirValueIsABlockArgument(value) && !DIST_IS_NULL(dist_value_layout(value)))
    return dist_build_reshard(at, value, layout);
  MlirType type = mlirValueGetType(value);
  DistOpSpec pin = {"dist.shard_tensor", &value, 1, &type, 1, .attrs = {{"layout", layout}}};
  return mlirOperationGetResult(dist_build(at, &pin), 0);
}

static bool splice(DistPool *pool, MlirOperation call, MlirOperation function) {
  MlirValue *results = DIST_NEW(pool, MlirValue, mlirOperationGetNumResults(call));
  if (!results)
    return false;
  DistCursor at = dist_cursor_before(call);
  MlirOperation clone = mlirOperationClone(function);
  MlirBlock body = dist_op_body(clone);
  for (intptr_t i = 0; i < mlirOperationGetNumOperands(call); i++) {
    MlirAttribute layout = dist_value_layout(mlirBlockGetArgument(dist_op_body(function), i));
    mlirValueReplaceAllUsesOfWith(mlirBlockGetArgument(body, i),
                                  impose_layout(at, mlirOperationGetOperand(call, i), layout));
  }
  MlirOperation terminator = mlirBlockGetTerminator(body);
  DIST_FOR_EACH_OP(op, body) {
    if (!mlirOperationEqual(op, terminator))
      mlirOperationMoveBefore(op, call);
  }
  for (intptr_t i = 0; i < mlirOperationGetNumResults(call); i++)
    results[i] = impose_layout(at, mlirOperationGetOperand(terminator, i),
                               dist_function_attr(function, DIST_RESULT, i, DIST_ATTR_LAYOUT));
  mlirOperationDestroy(clone);
  dist_op_replace(call, results);
  return true;
}

static bool inline_call(MlirOperation call, void *state) {
  Inliner *inliner = state;
  if (!dist_op_is(call, "func.call"))
    return true;
  const char *name = dist_attr_text(inliner->pool, dist_op_attr(call, "callee"));
  MlirOperation function = dist_call_target(inliner->symbols, call);
  if (!dist_op_is_function(function))
    return dist_op_error(call, "cannot run %s, which has no body; define it in this module", name);
  if (inliner->depth >= MAX_CALL_DEPTH)
    return dist_op_error(call, "calls nest more than %d deep at %s; inline some of them",
                         MAX_CALL_DEPTH, name);
  Callee *callee = flatten(inliner, function);
  if (!callee)
    return false;
  if (!callee->is_done)
    return dist_op_error(call, "cannot distribute the recursive call of %s; unroll it", name);
  callee->is_called = true;
  inliner->inlined_ops += callee->op_count;
  if (inliner->inlined_ops > DIST_MAX_EXPANDED_OPS)
    return dist_op_error(call, "with %s, calls expand to more than %d ops; split the program", name,
                         DIST_MAX_EXPANDED_OPS);
  return splice(inliner->pool, call, function);
}

static Callee *flatten(Inliner *inliner, MlirOperation function) {
  Callee *callee = dist_map_get(&inliner->callees, &function, sizeof function);
  if (callee)
    return callee;
  MlirBlock body = dist_op_body(function);
  if (!DIST_IS_NULL(mlirBlockGetNextInRegion(body)) ||
      !dist_op_is(mlirBlockGetTerminator(body), "func.return")) {
    dist_op_error(mlirBlockGetTerminator(body),
                  "cannot distribute a function that branches; write it as one block");
    return NULL;
  }
  callee = DIST_NEW(inliner->pool, Callee, 1);
  if (!callee ||
      !dist_map_put(inliner->pool, &inliner->callees, &function, sizeof function, callee))
    return NULL;
  inliner->depth++;
  callee->is_done = dist_walk(function, inline_call, inliner);
  inliner->depth--;
  callee->op_count = dist_op_count(function);
  return callee->is_done ? callee : NULL;
}

static bool is_private(MlirOperation function) {
  MlirAttribute visibility = dist_op_attr(function, "sym_visibility");
  return !DIST_IS_NULL(visibility) && dist_string_is(mlirStringAttrGetValue(visibility), "private");
}

bool dist_flatten_module(DistPool *pool, MlirOperation module) {
  Inliner inliner = {pool, .symbols = mlirSymbolTableCreate(module)};
  bool done = true;
  DIST_FOR_EACH_OP(op, dist_op_body(module)) {
    done = done && (!dist_op_is_function(op) || flatten(&inliner, op));
  }
  mlirSymbolTableDestroy(inliner.symbols);
  DIST_FOR_EACH_OP(op, dist_op_body(module)) {
    const Callee *callee = dist_map_get(&inliner.callees, &op, sizeof op);
    if (done && callee && callee->is_called && is_private(op))
      mlirOperationDestroy(op);
    else if (done && callee)
      done = dist_unroll_loops(pool, op);
  }
  return done;
}
