// Reads an op's scalar code to learn how it reduces and in which inputs it is linear. For each set
// of inputs, it follows which values are terms of a reduction and which are the same in all terms.
#include "core/map.h"
#include "passes/propagate/build.h"
#include "passes/propagate/describe/rules.h"

#include <math.h>

typedef enum Opcode {
  OP_OTHER,
  OP_FIXED, // a scalar from outside the body
  OP_ZERO,
  OP_PORT, // an element of a tensor
  OP_ADD,
  OP_SUBTRACT,
  OP_MULTIPLY,
  OP_DIVIDE,
  OP_NEGATE,
  OP_CONVERT,
  OP_SELECT,
  OP_MAX,
  OP_MIN,
  OP_OR,
  OP_AND,
  OP_YIELD,
} Opcode;

// Left out on purpose: truncf, which would round each term where the program rounds their sum;
// integer division and extension, which do not commute with sums that wrap; unsigned max and min,
// since a layout takes signless integers as signed; and maxnumf and minnumf, which would skip a NaN
// in one term where the program skips all the terms.
static const struct {
  const char *name;
  Opcode opcode;
} opcodes[] = {
    {"arith.addf", OP_ADD},      {"arith.addi", OP_ADD},      {"arith.subf", OP_SUBTRACT},
    {"arith.subi", OP_SUBTRACT}, {"arith.mulf", OP_MULTIPLY}, {"arith.muli", OP_MULTIPLY},
    {"arith.divf", OP_DIVIDE},   {"arith.negf", OP_NEGATE},   {"arith.extf", OP_CONVERT},
    {"arith.select", OP_SELECT}, {"arith.maximumf", OP_MAX},  {"arith.maxsi", OP_MAX},
    {"arith.minimumf", OP_MIN},  {"arith.minsi", OP_MIN},     {"arith.ori", OP_OR},
    {"arith.andi", OP_AND},      {"linalg.yield", OP_YIELD},
};

static Opcode opcode_of(MlirOperation op) {
  for (size_t i = 0; i < sizeof opcodes / sizeof *opcodes; i++)
    if (dist_op_is(op, opcodes[i].name))
      return opcodes[i].opcode;
  return OP_OTHER;
}

// The kind of reduction that repeats the opcode.
static bool kind_of(Opcode opcode, DistReduceKind *out_kind) {
  static const struct {
    Opcode opcode;
    DistReduceKind kind;
  } kinds[] = {{OP_ADD, DIST_REDUCE_SUM},       {OP_SUBTRACT, DIST_REDUCE_SUM},
               {OP_MULTIPLY, DIST_REDUCE_PROD}, {OP_MAX, DIST_REDUCE_MAX},
               {OP_MIN, DIST_REDUCE_MIN},       {OP_OR, DIST_REDUCE_ANY},
               {OP_AND, DIST_REDUCE_ALL}};
  for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
    if (kinds[i].opcode == opcode) {
      *out_kind = kinds[i].kind;
      return true;
    }
  }
  return false;
}

// Whether the tensor is filled with a number, or is already cut into terms, as this pass leaves it.
static bool starts_from_number(MlirValue start, DistReduceKind kind) {
  MlirAttribute layout = dist_value_layout(start);
  if (!DIST_IS_NULL(layout)) {
    DistLayout terms = dist_layout_from_attr(layout);
    for (int axis = 0; axis < terms.mesh.axis_count; axis++)
      if (terms.placements[axis].kind == DIST_PARTIAL && terms.placements[axis].reduce == kind)
        return true;
  }
  MlirOperation owner = dist_value_owner(start);
  while (dist_op_is(owner, "linalg.fill") || dist_op_is(owner, "tensor.splat") ||
         dist_op_is(owner, "dist.shard_tensor") || dist_op_is(owner, "dist.reshard"))
    owner = dist_value_owner(mlirOperationGetOperand(owner, 0));
  if (!dist_op_is(owner, "arith.constant"))
    return false;
  MlirAttribute value = dist_op_attr(owner, "value");
  if (mlirAttributeIsADenseElements(value) && mlirDenseElementsAttrIsSplat(value))
    value = mlirDenseElementsAttrGetSplatValue(value);
  return mlirAttributeIsAFloat(value) && !isnan(mlirFloatAttrGetValueDouble(value));
}

// How the user folds something into the running value that it takes here.
static bool combines(MlirOpOperand use, MlirValue start, DistReduceKind *out_kind) {
  MlirOperation user = mlirOpOperandGetOwner(use);
  unsigned position = mlirOpOperandGetOperandNumber(use);
  Opcode opcode = dist_op_is(user, "math.fma") && position == 2 ? OP_ADD : opcode_of(user);
  // Ranks do not skip each other's NaNs, but from a number these never reach one.
  if (dist_op_is(user, "arith.maxnumf") && starts_from_number(start, DIST_REDUCE_MAX))
    opcode = OP_MAX;
  if (dist_op_is(user, "arith.minnumf") && starts_from_number(start, DIST_REDUCE_MIN))
    opcode = OP_MIN;
  return (opcode != OP_SUBTRACT || position == 0) && kind_of(opcode, out_kind);
}

// Follows the running value through steps of one kind, as in `(total + a) - b`, to the yield.
bool dist_body_combiner(MlirOperation op, int result, DistReduceKind *out_kind) {
  MlirBlock body = dist_op_body(op);
  intptr_t first = mlirBlockGetNumArguments(body) - mlirOperationGetNumResults(op);
  MlirValue total = mlirBlockGetArgument(body, first + result);
  MlirValue next = mlirOperationGetOperand(mlirBlockGetTerminator(body), result);
  MlirValue start = mlirOperationGetOperand(op, mlirOperationGetNumOperands(op) -
                                                    mlirOperationGetNumResults(op) + result);
  DistReduceKind kind = DIST_REDUCE_SUM, step_kind;
  int steps = 0;
  for (; !mlirValueEqual(total, next); steps++) {
    if (!dist_value_has_one_use(total))
      return false;
    MlirOpOperand use = mlirValueGetFirstUse(total);
    if (!combines(use, start, &step_kind) || (steps > 0 && step_kind != kind))
      return false;
    kind = step_kind;
    total = mlirOperationGetResult(mlirOpOperandGetOwner(use), 0);
  }
  if (steps == 0 || !dist_value_has_one_use(next))
    return false;
  *out_kind = kind;
  return true;
}

// ---- The body, decoded once ----

typedef enum Class { FIXED, ZERO, TERM, NONLINEAR } Class;

typedef struct Step {
  Opcode opcode;
  int port;
  int operand_count;
  struct Step **operands;
  Class class;
} Step;

typedef struct Body {
  DistPool *pool;
  const DistDescription *description;
  DIST_VECTOR(Step *) steps;
  DistMap step_of_value;
} Body;

static Step *add_step(Body *body, Opcode opcode, int operand_count) {
  Step *step = DIST_NEW(body->pool, Step, 1);
  if (!step || !DIST_PUSH(body->pool, &body->steps, step))
    return NULL;
  *step = (Step){opcode, .operand_count = operand_count,
                 .operands = DIST_NEW(body->pool, Step *, operand_count)};
  return step->operands ? step : NULL;
}

// The port that the op's operand is, or whose elements it is; -1 for any other scalar.
static int port_of_operand(const DistDescription *description, MlirOperation op, int position) {
  MlirValue value = mlirOperationGetOperand(op, position);
  if (mlirValueIsABlockArgument(value) &&
      mlirBlockEqual(mlirBlockArgumentGetOwner(value), dist_op_body(description->op))) {
    op = description->op;
    position = (int)mlirBlockArgumentGetArgNumber(value);
  }
  for (int i = 0; i < description->input_count; i++) {
    const DistPort *port = &description->ports.items[i];
    if (mlirOperationEqual(port->owner, op) && port->position == position)
      return i;
  }
  return -1;
}

static Step *decode_operand(Body *body, MlirOperation op, int position) {
  MlirValue value = mlirOperationGetOperand(op, position);
  Step *step = dist_map_get(&body->step_of_value, &value, sizeof value);
  if (step)
    return step;
  int port = port_of_operand(body->description, op, position);
  step = add_step(body, port >= 0 ? OP_PORT : dist_value_is_zero(value) ? OP_ZERO : OP_FIXED, 0);
  if (step)
    step->port = port;
  return step;
}

static Step *decode_op(Body *body, MlirOperation op) {
  int count = (int)mlirOperationGetNumOperands(op);
  Step **operands = DIST_NEW(body->pool, Step *, count);
  for (int i = 0; operands && i < count; i++) {
    operands[i] = decode_operand(body, op, i);
    if (!operands[i])
      return NULL;
  }
  Step *step = operands ? add_step(body, opcode_of(op), count) : NULL;
  if (!step)
    return NULL;
  step->operands = operands;
  if (dist_op_is(op, "arith.truncf") &&
      !DIST_IS_NULL(dist_op_attr(body->description->op, DIST_ATTR_ROUNDS_TERMS)))
    step->opcode = OP_CONVERT;
  if (dist_op_is(op, "tensor.extract") && operands[0]->opcode == OP_PORT)
    *step = (Step){OP_PORT, operands[0]->port, count - 1, operands + 1, FIXED};
  for (intptr_t i = 0; i < mlirOperationGetNumResults(op); i++) {
    MlirValue result = mlirOperationGetResult(op, i);
    if (dist_value_is_zero(result))
      step->opcode = OP_ZERO;
    if (!dist_map_put(body->pool, &body->step_of_value, &result, sizeof result, step))
      return NULL;
  }
  return step;
}

// An elementwise op is its own body.
static bool decode(Body *body) {
  MlirOperation op = body->description->op;
  if (DIST_IS_NULL(dist_op_body(op))) {
    Step *step = decode_op(body, op);
    Step *yield = step ? add_step(body, OP_YIELD, 1) : NULL;
    if (yield)
      yield->operands[0] = step;
    return yield != NULL;
  }
  DIST_FOR_EACH_OP(nested, dist_op_body(op)) {
    if (!decode_op(body, nested))
      return false;
  }
  return true;
}

// ---- Classes ----

static bool is_sum(DistReduceKind kind) {
  return kind == DIST_REDUCE_SUM || kind == DIST_REDUCE_AVG;
}

// Zero is a term of any sum.
static bool are_terms(const Step *step, int first, DistReduceKind kind) {
  for (int i = first; i < step->operand_count; i++)
    if (step->operands[i]->class != TERM && !(step->operands[i]->class == ZERO && is_sum(kind)))
      return false;
  return true;
}

// Whether a step that takes at least one term gives a term.
static bool keeps_terms(const Step *step, DistReduceKind kind) {
  Step *const *operands = step->operands;
  DistReduceKind repeated;
  if (step->opcode == OP_SELECT)
    return operands[0]->class != TERM && are_terms(step, 1, kind);
  if (is_sum(kind) && step->opcode == OP_MULTIPLY)
    return operands[0]->class != operands[1]->class;
  if (is_sum(kind) && step->opcode == OP_DIVIDE)
    return operands[1]->class == FIXED;
  if (is_sum(kind) && (step->opcode == OP_NEGATE || step->opcode == OP_CONVERT))
    return true;
  return kind_of(step->opcode, &repeated) && repeated == (is_sum(kind) ? DIST_REDUCE_SUM : kind) &&
         are_terms(step, 0, kind);
}

static Class classify(const Step *step, uint64_t ports, DistReduceKind kind) {
  if (step->opcode == OP_YIELD)
    return are_terms(step, 0, kind) ? TERM : NONLINEAR;
  for (int i = 0; i < step->operand_count; i++)
    if (step->operands[i]->class == TERM)
      return keeps_terms(step, kind) ? TERM : NONLINEAR;
  if (step->opcode == OP_PORT && (ports >> step->port & 1))
    return TERM;
  return step->opcode == OP_ZERO ? ZERO : FIXED;
}

static bool is_linear(const Body *body, uint64_t ports, DistReduceKind kind) {
  for (size_t i = 0; i < body->steps.count; i++) {
    Step *step = body->steps.items[i];
    step->class = classify(step, ports, kind);
    if (step->class == NONLINEAR)
      return false;
  }
  return true;
}

static bool try_set(const Body *body, DistDescription *description, uint64_t ports) {
  DistLinearSet set = {.ports = ports};
  for (int kind = 0; ports && kind < DIST_REDUCE_KIND_COUNT; kind++)
    set.kinds |= (unsigned)is_linear(body, ports, (DistReduceKind)kind) << kind;
  return !set.kinds || DIST_PUSH(body->pool, &description->linear_sets, set);
}

static bool has_nested_regions(MlirOperation op) {
  MlirBlock block = dist_op_body(op);
  if (DIST_IS_NULL(block))
    return false;
  DIST_FOR_EACH_OP(nested, block) {
    if (mlirOperationGetNumRegions(nested) > 0)
      return true;
  }
  return false;
}

bool dist_describe_linearity(DistPool *pool, DistDescription *description) {
  if (dist_op_is(description->op, "linalg.fill"))
    return dist_add_copied_ports(pool, description, 0);
  if (description->input_count > 64 || has_nested_regions(description->op))
    return true;
  Body body = {.pool = pool, .description = description};
  if (!decode(&body))
    return false;
  uint64_t starts = 0, inputs = 0;
  for (int i = 0; i < description->input_count; i++) {
    starts |= (uint64_t)(description->ports.items[i].role == DIST_PORT_START) << i;
    inputs |= (uint64_t)(description->ports.items[i].role == DIST_PORT_INPUT) << i;
  }
  // Every subset of a few inputs; of many, each one alone and all together.
  bool is_few = __builtin_popcountll(inputs) <= 4;
  for (uint64_t subset = 0; is_few && subset != inputs; subset = (subset - inputs) & inputs)
    if (!try_set(&body, description, starts | subset))
      return false;
  for (uint64_t rest = inputs; !is_few && rest; rest &= rest - 1)
    if (!try_set(&body, description, starts | (rest & -rest)))
      return false;
  return try_set(&body, description, starts | inputs);
}
