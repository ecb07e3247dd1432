#include "passes/kernels/ops/structured.h"

#include "passes/kernels/reduction.h"

#include <mlir-c/AffineExpr.h>
#include <mlir-c/Dialect/Linalg.h>
#include <string.h>

bool dist_op_is_structured(MlirOperation op) {
  return dist_op_in_dialect(op, "linalg") && !DIST_IS_NULL(dist_op_body(op)) &&
         mlirOperationGetNumResults(op) > 0 &&
         !DIST_IS_NULL(mlirLinalgGetIndexingMapsAttribute(op));
}

// The loop that indexes a dim, or -1 if something else does.
static intptr_t loop_of_dim(const DistStructuredOperand *operand, size_t dim) {
  MlirAffineExpr index = mlirAffineMapGetResult(operand->map, (intptr_t)dim);
  return mlirAffineExprIsADim(index) ? mlirAffineDimExprGetPosition(index) : -1;
}

// Notes whether the operand is plain, and gives the op's loops that it has as dims.
static uint32_t classify(DistStructuredOperand *operand) {
  uint32_t loops = 0;
  operand->plain = true;
  for (size_t dim = 0; dim < operand->tensor->dim_count; dim++) {
    intptr_t loop = loop_of_dim(operand, dim);
    MlirAffineExpr index = mlirAffineMapGetResult(operand->map, (intptr_t)dim);
    operand->plain &= loop >= 0
                          ? !(loops >> loop & 1)
                          : mlirAffineExprIsAConstant(index) && operand->tensor->extents[dim] == 1;
    loops |= loop >= 0 ? UINT32_C(1) << loop : 0;
  }
  return loops;
}

static bool read_operands(DistLowering *lowering, DistStructured *op) {
  MlirAttribute maps = mlirLinalgGetIndexingMapsAttribute(lowering->op);
  op->output_count = (size_t)mlirOperationGetNumResults(lowering->op);
  op->input_count = (size_t)mlirOperationGetNumOperands(lowering->op) - op->output_count;
  op->operands =
      DIST_NEW(&lowering->pool, DistStructuredOperand, op->input_count + op->output_count);
  if (!op->operands)
    return false;
  for (size_t i = 0; i < op->input_count + op->output_count; i++) {
    op->operands[i].tensor = dist_lowering_operand(lowering, i);
    op->operands[i].map = mlirAffineMapAttrGetValue(mlirArrayAttrGetElement(maps, (intptr_t)i));
    if (!op->operands[i].tensor)
      return false;
  }
  if (op->output_count > DIST_MAX_OUTPUTS)
    return dist_op_error(lowering->op, "this op has %zu results; the limit is %d", op->output_count,
                         DIST_MAX_OUTPUTS);
  size_t loops = (size_t)mlirAffineMapGetNumDims(op->operands[0].map);
  const DistStructuredOperand *output = &op->operands[op->input_count];
  for (size_t dim = 0; dim < output->tensor->dim_count; dim++)
    loops += loop_of_dim(output, dim) < 0;
  return loops <= DIST_MAX_LOOPS ||
         dist_op_error(lowering->op, "this op has %zu loops; the limit is %d", loops,
                       DIST_MAX_LOOPS);
}

// The extent of each loop as the op numbers them: a constant if any operand has one.
static bool find_extents(DistLowering *lowering, const DistStructured *op, DistSize *out_extents) {
  uint32_t found = 0;
  for (size_t i = 0; i < op->input_count + op->output_count; i++) {
    const DistStructuredOperand *operand = &op->operands[i];
    for (size_t dim = 0; dim < operand->tensor->dim_count; dim++) {
      intptr_t loop = loop_of_dim(operand, dim);
      DistSize extent = operand->tensor->extents[dim];
      if (loop < 0)
        continue;
      bool known = found >> loop & 1;
      if (known &&
          !dist_lowering_require_equal(lowering, out_extents[loop], extent, "the operands' dims"))
        return false;
      if (!known || dist_size_is_constant(extent))
        out_extents[loop] = extent;
      found |= UINT32_C(1) << loop;
    }
  }
  return true;
}

// Whether each step of the parallel loops has one element of every output to itself, and no element
// is left over.
static bool has_regular_outputs(DistStructured *op) {
  DistStructuredOperand *outputs = op->operands + op->input_count;
  uint32_t loops = classify(outputs);
  for (size_t i = 0; i < op->output_count; i++)
    if (classify(&outputs[i]) != loops || !outputs[i].plain)
      return false;
  return true;
}

static void number_loops(DistLowering *lowering, const DistSize *extents, bool regular,
                         DistStructured *op) {
  const DistStructuredOperand *output = &op->operands[op->input_count];
  intptr_t order[DIST_MAX_LOOPS];
  uint32_t placed = 0;
  for (size_t dim = 0; regular && dim < output->tensor->dim_count; dim++) {
    intptr_t loop = order[op->loop_count++] = loop_of_dim(output, dim);
    placed |= loop >= 0 ? UINT32_C(1) << loop : 0;
  }
  op->parallel_count = op->loop_count;
  for (intptr_t loop = 0; loop < mlirAffineMapGetNumDims(output->map); loop++)
    if (!(placed >> loop & 1))
      order[op->loop_count++] = loop;
  for (size_t loop = 0; loop < op->loop_count; loop++) {
    op->extents[loop] = order[loop] < 0 ? 1 : extents[order[loop]];
    op->loops |= (uint32_t)(op->extents[loop] != 1) << loop;
    if (order[loop] >= 0)
      op->indices[order[loop]] = op->extents[loop] == 1 ? dist_expr_size(&lowering->exprs, 0)
                                                        : dist_expr_loop(&lowering->exprs, loop);
  }
}

static bool find_coordinates(DistLowering *lowering, const DistStructured *op,
                             DistStructuredOperand *operand) {
  DistScope scope = {.loop_count = op->loop_count, .extents = op->extents};
  classify(operand);
  for (size_t dim = 0; dim < operand->tensor->dim_count; dim++) {
    DistExpr *index = dist_affine_map_apply(lowering, operand->map, dim, op->indices);
    if (index && loop_of_dim(operand, dim) < 0)
      index =
          dist_scope_bound(lowering, &scope, lowering->op, index, operand->tensor->extents[dim]);
    if (!index)
      return false;
    operand->coordinates[dim] = index;
    operand->loops |= index->loops;
  }
  return true;
}

// `loops` are those that it is read in.
static DistExpr *read_operand(DistLowering *lowering, const DistStructured *op, size_t index,
                              uint32_t loops) {
  const DistStructuredOperand *operand = &op->operands[index];
  bool repeated = !operand->plain || operand->loops != loops;
  for (size_t i = 0; i < op->input_count; i++)
    repeated |= op->operands[i].tensor == operand->tensor &&
                !mlirAffineMapEqual(op->operands[i].map, operand->map);
  return dist_fusion_read(lowering, operand->tensor, operand->coordinates, repeated);
}

// `outputs` are what the body sees of the outputs, or NULL for their elements as they were.
static bool evaluate_body(DistLowering *lowering, const DistStructured *op,
                          DistExpr *const *outputs, DistNest *nest) {
  MlirBlock body = dist_op_body(lowering->op);
  size_t count = (size_t)mlirBlockGetNumArguments(body);
  DistExpr **arguments = DIST_NEW(&lowering->pool, DistExpr *, count);
  if (!arguments)
    return false;
  for (size_t i = 0; i < count && i < op->input_count + op->output_count; i++) {
    if (dist_value_is_unused(mlirBlockGetArgument(body, (intptr_t)i)))
      continue;
    arguments[i] = outputs && i >= op->input_count ? outputs[i - op->input_count]
                                                   : read_operand(lowering, op, i, op->loops);
    if (!arguments[i])
      return false;
  }
  *nest = (DistNest){.loop_count = (uint32_t)op->loop_count,
                     .parallel_count = (uint32_t)op->parallel_count,
                     .output_count = (uint32_t)op->output_count};
  memcpy(nest->extents, op->extents, sizeof nest->extents);
  DistScope scope = {.loop_count = op->loop_count, .extents = op->extents, .indices = op->indices};
  bool evaluated = dist_scope_evaluate(lowering, &scope, body, arguments, nest->values);
  nest->check = scope.check;
  return evaluated;
}

// The outputs that are used, or that the running value of one that is used depends on.
static uint32_t needed_outputs(const DistLowering *lowering, const DistNest *nest) {
  uint32_t needed = nest->check ? nest->check->carried : 0;
  for (size_t round = 0; round < nest->output_count; round++)
    for (size_t i = 0; i < nest->output_count; i++)
      if (needed >> i & 1 ||
          !dist_value_is_unused(mlirOperationGetResult(lowering->op, (intptr_t)i)))
        needed |= UINT32_C(1) << i | nest->values[i]->carried;
  return needed;
}

typedef struct Renumbering {
  DistExprs *exprs;
  uint32_t needed;
} Renumbering;

static DistExpr *renumber_carried(void *context, const DistExpr *expr, DistExpr *const *operands) {
  const Renumbering *renumbering = context;
  if (expr->kind != DIST_EXPR_CARRIED)
    return dist_expr_like(renumbering->exprs, expr, operands, NULL);
  uint32_t earlier = renumbering->needed & ((UINT32_C(1) << expr->value) - 1);
  return dist_expr_carried(renumbering->exprs, expr->type, (size_t)__builtin_popcount(earlier));
}

// An output with its shape and no value yet.
static DistTensor blank_result(const DistStructured *op, size_t output) {
  const DistStructuredOperand *operand = &op->operands[op->input_count + output];
  DistTensor result = {.element = operand->tensor->element,
                       .dim_count = operand->tensor->dim_count};
  for (size_t dim = 0; dim < result.dim_count; dim++) {
    uint32_t loops = operand->coordinates[dim]->loops;
    result.extents[dim] = loops ? op->extents[__builtin_ctz(loops)] : 1;
  }
  return result;
}

// Runs a nest with regular outputs as a kernel of its own.
static bool launch_regular(DistLowering *lowering, const DistStructured *op, bool reduces,
                           DistNest *nest) {
  DistExprs *exprs = &lowering->exprs;
  uint32_t needed = needed_outputs(lowering, nest), count = 0;
  DistExpr *buffers[DIST_MAX_OUTPUTS] = {0};
  for (size_t i = 0; i < op->output_count; i++) {
    DistExpr *value = nest->values[i];
    nest->values[i] = NULL;
    if (!(needed >> i & 1))
      continue;
    const DistStructuredOperand *output = &op->operands[op->input_count + i];
    DistTensor result = blank_result(op, i);
    nest->initials[count] =
        reduces ? read_operand(lowering, op, op->input_count + i, output->loops) : NULL;
    buffers[i] = dist_tensor_allocate(lowering, &result, value->type, NULL);
    if (!buffers[i] || (reduces && !nest->initials[count]))
      return false;
    nest->places[count] = dist_expr_substitute(exprs, buffers[i], output->coordinates);
    nest->values[count++] = value;
  }
  nest->output_count = count;
  if (count < op->output_count)
    dist_expr_rewrite(exprs, nest->roots, DIST_NEST_ROOTS, renumber_carried,
                      &(Renumbering){exprs, needed});
  if ((count || nest->check) && !dist_launch_reduction(lowering, nest))
    return false;
  for (size_t i = 0; i < op->output_count; i++) {
    DistTensor result = blank_result(op, i);
    result.value = buffers[i];
    if (result.value && !dist_fusion_define(lowering, i, &result))
      return false;
  }
  return true;
}

static bool lower_map(DistLowering *lowering, const DistStructured *op) {
  DistNest nest;
  if (!evaluate_body(lowering, op, NULL, &nest))
    return false;
  // An assert must run for every element, whichever of them are used.
  if (op->output_count > 1 || nest.check)
    return launch_regular(lowering, op, false, &nest);
  DistTensor result = blank_result(op, 0);
  result.value = nest.values[0];
  return dist_fusion_define(lowering, 0, &result);
}

static bool lower_reduction(DistLowering *lowering, const DistStructured *op) {
  if (dist_structured_suits_blas(lowering, op))
    return dist_lower_matmul(lowering, op);
  DistExpr *carried[DIST_MAX_OUTPUTS] = {0};
  for (size_t i = 0; i < op->output_count; i++)
    carried[i] = dist_expr_carried(&lowering->exprs,
                                   op->operands[op->input_count + i].tensor->value->type, i);
  DistNest nest;
  return evaluate_body(lowering, op, carried, &nest) && launch_regular(lowering, op, true, &nest);
}

// Steps may share or miss elements of the outputs, so they update copies, one step at a time.
static bool lower_in_order(DistLowering *lowering, const DistStructured *op) {
  DistTensor *results = DIST_NEW(&lowering->pool, DistTensor, op->output_count);
  DistExpr *places[DIST_MAX_OUTPUTS] = {0};
  if (!results)
    return false;
  for (size_t i = 0; i < op->output_count; i++) {
    const DistStructuredOperand *output = &op->operands[op->input_count + i];
    results[i] = *output->tensor;
    if (!dist_tensor_make_writable(lowering, &results[i]))
      return false;
    places[i] = dist_expr_substitute(&lowering->exprs, results[i].value, output->coordinates);
  }
  DistNest nest;
  if (!evaluate_body(lowering, op, places, &nest))
    return false;
  nest.in_order = true;
  memcpy(nest.places, places, sizeof places);
  if (!dist_queue_nest(lowering, &nest))
    return false;
  for (size_t i = 0; i < op->output_count; i++)
    if (!dist_fusion_define(lowering, i, &results[i]))
      return false;
  return true;
}

static bool keep_outputs(DistLowering *lowering, const DistStructured *op) {
  for (size_t i = 0; i < op->output_count; i++)
    if (!dist_fusion_define(lowering, i, op->operands[op->input_count + i].tensor))
      return false;
  return true;
}

bool dist_lower_structured(DistLowering *lowering) {
  DistStructured op = {0};
  DistSize extents[DIST_MAX_LOOPS] = {0};
  if (!read_operands(lowering, &op) || !find_extents(lowering, &op, extents))
    return false;
  bool regular = has_regular_outputs(&op);
  number_loops(lowering, extents, regular, &op);
  for (size_t loop = 0; loop < op.loop_count; loop++)
    if (op.extents[loop] == 0)
      return keep_outputs(lowering, &op);
  for (size_t i = 0; i < op.input_count + op.output_count; i++)
    if (!find_coordinates(lowering, &op, &op.operands[i]))
      return false;
  if (!regular)
    return lower_in_order(lowering, &op);
  bool reduces = (uint64_t)op.loops >> op.parallel_count != 0;
  return reduces ? lower_reduction(lowering, &op) : lower_map(lowering, &op);
}
