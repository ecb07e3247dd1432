// Walks one rank's dense function, and hands each op to the planner's builder or to passes/kernels.
#include "passes/translate/translate.h"
#include "dialect/ir/ops.h"
#include "planner/program/building.h"

#include <inttypes.h>

static const DistView *operand_view(DistBuilder *builder, MlirOperation op, size_t index) {
  const DistView *view =
      dist_builder_view(builder, mlirOperationGetOperand(op, (intptr_t)index).ptr);
  if (!view)
    dist_op_error(op, "operand %zu of %s is not a tensor that this rank holds", index,
                  dist_op_name(op));
  return view;
}

static bool bind_arguments(DistBuilder *builder, MlirOperation function) {
  DistProgram *program = builder->program;
  for (size_t position = 0; position < dist_function_count(function, DIST_ARGUMENT); position++) {
    MlirValue value = mlirBlockGetArgument(dist_op_body(function), (intptr_t)position);
    DistShape shape;
    dist_shape_from_type(mlirValueGetType(value), &shape);
    DistRankPort port = {.index = dist_port_index(function, DIST_ARGUMENT, position)};
    const DistProgramTensor *argument = &program->tensors[DIST_ARGUMENT].items[port.index];
    if (!argument->layout && !DIST_IS_NULL(dist_function_attr(function, DIST_ARGUMENT, position,
                                                              DIST_ATTR_CUTS_DYNAMIC)))
      return dist_op_error(function,
                           "argument %zu is a piece of a `?` dim, and a lowered file no longer "
                           "says which; give dist-compile the module as it was before --dist-lower",
                           port.index);
    DistSize extents[DIST_MAX_DIMS];
    for (int dim = 0; dim < shape.dim_count; dim++)
      extents[dim] = shape.dims[dim] == DIST_DYNAMIC
                         ? dist_tensor_extent_on(program, argument, dim, builder->rank->rank)
                         : shape.dims[dim];
    port.view = dist_builder_buffer(builder, DIST_BUFFER_ARGUMENT, port.index, shape.element,
                                    (size_t)shape.dim_count, extents);
    if (!dist_builder_bind(builder, value.ptr, port.view) ||
        !DIST_PUSH(program->pool, &builder->rank->ports[DIST_ARGUMENT], port))
      return false;
    port.view->buffer->label = argument->name;
  }
  return true;
}

static bool record_results(DistBuilder *builder, MlirOperation function, MlirOperation op) {
  builder->rank->end = builder->location;
  for (size_t position = 0; position < (size_t)mlirOperationGetNumOperands(op); position++) {
    DistRankPort port = {dist_port_index(function, DIST_RESULT, position),
                         operand_view(builder, op, position)};
    if (!port.view || !DIST_PUSH(builder->program->pool, &builder->rank->ports[DIST_RESULT], port))
      return false;
  }
  return true;
}

static bool check_argument_dim(const DistProgram *program, MlirOperation op) {
  int64_t index = dist_attr_int_or(dist_op_attr(op, "argument"), -1);
  int64_t dim = dist_attr_int_or(dist_op_attr(op, "dim"), -1);
  const DistProgramTensor *arguments = program->tensors[DIST_ARGUMENT].items;
  return ((size_t)index < program->tensors[DIST_ARGUMENT].count && dim >= 0 &&
          dim < arguments[index].shape.dim_count &&
          arguments[index].shape.dims[dim] == DIST_DYNAMIC) ||
         dist_op_error(op, "no rank has an argument %" PRId64 " whose dim %" PRId64 " is `?`",
                       index, dim);
}

// Gives each `?` dim of the shape its size from the op's last operand.
static bool read_ruler(DistBuilder *builder, MlirOperation op, const DistShape *shape,
                       DistSize *out_whole) {
  const DistView *ruler = operand_view(builder, op, (size_t)mlirOperationGetNumOperands(op) - 1);
  for (int dim = 0, next = 0; ruler && dim < shape->dim_count; dim++)
    if (shape->dims[dim] == DIST_DYNAMIC)
      out_whole[dim] = ruler->extents[next++];
  return ruler != NULL;
}

static bool translate_transfer(DistBuilder *builder, MlirOperation op) {
  size_t operands = (size_t)mlirOperationGetNumOperands(op),
         results = (size_t)mlirOperationGetNumResults(op);
  DistShape *shapes = DIST_NEW(&builder->scratch, DistShape, operands + results);
  const DistView **views = DIST_NEW(&builder->scratch, const DistView *, operands + results);
  DistTransfer transfer;
  bool ok = shapes && views && dist_transfer_read(&builder->scratch, op, &transfer);
  bool has_ruler = ok && transfer.dynamic_cut_count > 0;
  operands -= has_ruler;
  for (size_t i = 0; ok && i < operands; i++) {
    dist_shape_from_type(mlirValueGetType(mlirOperationGetOperand(op, (intptr_t)i)), &shapes[i]);
    views[i] = operand_view(builder, op, i);
    ok = views[i] != NULL;
  }
  for (size_t i = 0; ok && i < results; i++)
    dist_shape_from_type(mlirValueGetType(mlirOperationGetResult(op, (intptr_t)i)),
                         &shapes[operands + i]);
  DistSize whole[DIST_MAX_DIMS] = {0};
  DistTransferPieces pieces = {operands, results, shapes, views, has_ruler ? whole : NULL};
  ok = ok && (!has_ruler || read_ruler(builder, op, shapes, whole)) &&
       dist_builder_transfer(builder, dist_op_name(op), &transfer, &pieces);
  for (size_t i = 0; ok && i < results; i++)
    ok = dist_builder_bind(builder, mlirOperationGetResult(op, (intptr_t)i).ptr,
                           views[operands + i]);
  return ok;
}

static bool translate_op(DistBuilder *builder, DistKernels *kernels, MlirOperation function,
                         MlirOperation op) {
  if (dist_op_is(op, "func.return"))
    return record_results(builder, function, op);
  if (dist_op_is_transfer(op))
    return translate_transfer(builder, op);
  if (dist_op_is(op, "dist.argument_dim"))
    return check_argument_dim(builder->program, op) && dist_kernels_emit(kernels, op);
  switch (dist_op_kind(op)) {
  case DIST_OP_FOREIGN:
    return dist_kernels_emit(kernels, op);
  case DIST_OP_BARRIER:
    return dist_builder_bind(builder, mlirOperationGetResult(op, 0).ptr,
                             operand_view(builder, op, 0));
  default:
    return dist_op_error(op, "%s has no place in a lowered file; run --dist-lower on it first",
                         dist_op_name(op));
  }
}

static bool translate(DistBuilder *builder, DistKernels *kernels, MlirOperation function) {
  if (!bind_arguments(builder, function) || !dist_kernels_begin(kernels, builder, function))
    return false;
  DIST_FOR_EACH_OP(op, dist_op_body(function)) {
    dist_builder_locate(builder, dist_op_location(op));
    if (!translate_op(builder, kernels, function, op) ||
        !dist_program_check_sizes(builder->program, dist_op_location(op)))
      return false;
  }
  return true;
}

bool dist_translate_rank(DistProgram *program, DistKernels *kernels, size_t rank,
                         MlirOperation function) {
  DistBuilder builder = {
      .program = program, .rank = &program->ranks[rank], .location = dist_op_location(function)};
  builder.rank->rank = (uint32_t)rank;
  bool ok = translate(&builder, kernels, function);
  program->pool->exhausted |= builder.scratch.exhausted;
  dist_pool_release(&builder.scratch);
  return ok;
}
