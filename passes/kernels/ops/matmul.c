// Any sum of products of two operands is a batched matmul, once its loops are grouped by which
// operands they index. An operand whose groups each have one stride is passed as it lies,
// transposed or broadcast; any other is first computed into that form. For a convolution, that is
// im2col.
#include "passes/kernels/ops/structured.h"

#include <string.h>

enum { LARGE_MATRIX = 1 << 12 }; // elements

// Sets of loops.
typedef struct Groups {
  uint32_t batch, rows, columns, depth;
} Groups;

static Groups group_loops(const DistStructured *op) {
  uint32_t a = op->operands[0].loops, b = op->operands[1].loops, c = op->operands[2].loops;
  return (Groups){
      .batch = a & b & c, .rows = a & c & ~b, .columns = b & c & ~a, .depth = a & b & ~c};
}

static bool is_op(MlirValue value, const char *name) {
  MlirOperation owner = dist_value_owner(value);
  return !DIST_IS_NULL(owner) && dist_op_is(owner, name);
}

static MlirValue operand_of(MlirValue value, intptr_t index) {
  return mlirOperationGetOperand(dist_value_owner(value), index);
}

static bool is_argument(MlirValue value, MlirBlock body, intptr_t index) {
  if (is_op(value, "arith.extf"))
    value = operand_of(value, 0);
  return mlirValueEqual(value, mlirBlockGetArgument(body, index));
}

static bool adds_product(MlirBlock body) {
  DIST_FOR_EACH_OP(op, body) {
    if (!dist_op_in_dialect(op, "arith") && !dist_op_is(op, "linalg.yield"))
      return false;
  }
  MlirValue sum = mlirOperationGetOperand(mlirBlockGetTerminator(body), 0);
  if (!is_op(sum, "arith.addf") || mlirBlockGetNumArguments(body) != 3)
    return false;
  intptr_t side = is_argument(operand_of(sum, 1), body, 2);
  MlirValue product = operand_of(sum, !side);
  if (!is_argument(operand_of(sum, side), body, 2) || !is_op(product, "arith.mulf"))
    return false;
  side = is_argument(operand_of(product, 1), body, 0);
  return is_argument(operand_of(product, side), body, 0) &&
         is_argument(operand_of(product, !side), body, 1);
}

// `tensor` is over the loops of the op.
static bool as_matrix(DistLowering *lowering, const DistTensor *tensor, uint32_t batch,
                      uint32_t rows, uint32_t columns, DistMatrix *out_matrix) {
  const uint32_t groups[2] = {rows, columns};
  DistSize strides[2];
  *out_matrix = (DistMatrix){.buffer = tensor->value->buffer, .offset = tensor->value->value};
  if (!dist_tensor_is_in_memory(tensor) ||
      !dist_expr_loops_stride(&lowering->exprs, tensor->value, tensor->extents, batch,
                              &out_matrix->batch_stride) ||
      !dist_size_is_nonnegative(lowering->sizes, out_matrix->batch_stride) ||
      !dist_expr_loops_stride(&lowering->exprs, tensor->value, tensor->extents, rows,
                              &strides[0]) ||
      !dist_expr_loops_stride(&lowering->exprs, tensor->value, tensor->extents, columns,
                              &strides[1]))
    return false;
  for (size_t outer = 0; outer < 2; outer++) {
    size_t inner = 1 - outer;
    DistSize length = dist_loops_extent(lowering->sizes, tensor->extents, groups[inner]);
    out_matrix->transposed = outer == 1;
    out_matrix->row_stride = groups[outer] ? strides[outer] : length;
    if ((!groups[inner] || strides[inner] == 1) &&
        dist_size_is_at_most(lowering->sizes, length, out_matrix->row_stride))
      return true;
  }
  return false;
}

// The order in memory that has these groups from the outermost in. Other loops have one step.
static void order_groups(size_t dim_count, uint32_t batch, uint32_t outer, uint32_t inner,
                         size_t *out_order) {
  const uint32_t groups[] = {~(batch | outer | inner), batch, outer, inner};
  for (size_t group = 0; group < sizeof groups / sizeof *groups; group++)
    for (size_t loop = 0; loop < dim_count; loop++)
      if (groups[group] >> loop & 1)
        *out_order++ = loop;
}

// The matrix that dist_tensor_allocate makes for that order.
static DistMatrix packed_matrix(DistLowering *lowering, const DistTensor *tensor, uint32_t batch,
                                uint32_t outer, uint32_t inner) {
  DistSize length = dist_loops_extent(lowering->sizes, tensor->extents, inner);
  DistSize size = dist_loops_extent(lowering->sizes, tensor->extents, outer | inner);
  return (DistMatrix){
      .buffer = tensor->value->buffer, .row_stride = length, .batch_stride = batch ? size : 0};
}

// An operand over all the loops, with its own sizes, which are the ones in its strides.
static DistTensor over_loops(DistLowering *lowering, const DistStructured *op,
                             const DistStructuredOperand *operand, DistElementType type) {
  DistExprs *exprs = &lowering->exprs;
  DistTensor tensor = {.element = type, .dim_count = op->loop_count};
  for (size_t loop = 0; loop < op->loop_count; loop++)
    tensor.extents[loop] = operand->loops >> loop & 1 ? op->extents[loop] : 1;
  for (size_t dim = 0; operand->plain && dim < operand->tensor->dim_count; dim++)
    if (operand->coordinates[dim]->loops)
      tensor.extents[__builtin_ctz(operand->coordinates[dim]->loops)] =
          operand->tensor->extents[dim];
  DistExpr *value = dist_expr_substitute(exprs, operand->tensor->value, operand->coordinates);
  tensor.value = dist_expr_convert_float(exprs, dist_expr_unwidened(value), type);
  return tensor;
}

// The tensor before it was widened, if that has this type.
static DistTensor as_type(const DistTensor *tensor, DistElementType type) {
  DistTensor narrow = *tensor;
  narrow.value = dist_expr_unwidened(tensor->value);
  narrow.element = type;
  return narrow.value->type == type ? narrow : *tensor;
}

static bool prepare_input(DistLowering *lowering, const DistStructured *op, size_t index,
                          DistElementType type, Groups groups, DistMatrix *out_matrix) {
  const DistStructuredOperand *operand = &op->operands[index];
  uint32_t batch = groups.batch;
  uint32_t rows = index ? groups.depth : groups.rows,
           columns = index ? groups.columns : groups.depth;
  DistTensor source = as_type(operand->tensor, type);
  bool is_broadcast = source.value->loops != dist_tensor_loops(&source);
  if (((source.shared && !is_broadcast) || !operand->plain) &&
      !dist_tensor_materialize(lowering, &source))
    return false;
  operand->tensor->value =
      dist_expr_convert_float(&lowering->exprs, source.value, operand->tensor->value->type);
  DistTensor tensor = over_loops(lowering, op, operand, type);
  if (as_matrix(lowering, &tensor, batch, rows, columns, out_matrix))
    return true;

  if (!(tensor.value->loops & batch))
    for (; batch; batch &= batch - 1)
      tensor.extents[__builtin_ctz(batch)] = 1;
  const DistExpr *load = dist_expr_summarize(&lowering->exprs, &tensor.value, 1, 0).main_load;
  bool transposed = load && rows && dist_expr_stride(load, 31 - (size_t)__builtin_clz(rows)) == 1;
  uint32_t outer = transposed ? columns : rows, inner = transposed ? rows : columns;
  size_t order[DIST_MAX_LOOPS];
  order_groups(tensor.dim_count, batch, outer, inner, order);
  if (!dist_tensor_spill(lowering, &tensor, order))
    return false;
  *out_matrix = packed_matrix(lowering, &tensor, batch, outer, inner);
  out_matrix->transposed = transposed;
  return true;
}

static bool exchanges_last_dims(MlirOperation op) {
  if (!dist_op_is(op, "linalg.transpose"))
    return false;
  size_t dim_count;
  const int64_t *order = dist_ints_attr_values(dist_op_attr(op, "permutation"), &dim_count);
  return dim_count >= 2 && order[dim_count - 1] == (int64_t)dim_count - 2 &&
         order[dim_count - 2] == (int64_t)dim_count - 1;
}

// Whether the result is only ever used with its last two dims exchanged. Products that add to it,
// as each micro-batch's gradient does, all write one buffer, so the last one's users decide.
static bool is_used_transposed(MlirOperation product) {
  MlirValue result = mlirOperationGetResult(product, 0);
  for (bool transposed = false;;) {
    MlirOpOperand use = mlirValueGetFirstUse(result);
    if (mlirOpOperandIsNull(use) || !mlirOpOperandIsNull(mlirOpOperandGetNextUse(use)))
      return transposed;
    MlirOperation user = mlirOpOperandGetOwner(use);
    unsigned position = mlirOpOperandGetOperandNumber(use);
    if (position == 0 && exchanges_last_dims(user))
      transposed = !transposed;
    else if (position != 2 || mlirOperationGetNumOperands(user) != 3 ||
             mlirOperationGetNumResults(user) != 1 || !dist_op_is(user, dist_op_name(product)))
      return transposed;
    result = mlirOperationGetResult(user, 0);
  }
}

// Gives `result` a buffer: in the order that its users want, if BLAS can write that.
static bool prepare_output(DistLowering *lowering, Groups groups, bool accumulate,
                           DistTensor *result, DistMatrix *out_matrix) {
  size_t order[DIST_MAX_LOOPS], dim_count = result->dim_count;
  bool exchange = is_used_transposed(lowering->op);
  for (size_t dim = 0; dim < dim_count; dim++)
    order[dim] = exchange && dim + 2 >= dim_count ? 2 * dim_count - 3 - dim : dim;
  DistTensor placed = *result;
  placed.value = dist_tensor_allocate(lowering, result, result->value->type, order);
  if (placed.value &&
      !as_matrix(lowering, &placed, groups.batch, groups.rows, groups.columns, out_matrix)) {
    order_groups(dim_count, groups.batch, groups.rows, groups.columns, order);
    placed.value = dist_tensor_allocate(lowering, result, result->value->type, order);
    if (placed.value)
      *out_matrix = packed_matrix(lowering, &placed, groups.batch, groups.rows, groups.columns);
  }
  if (!placed.value ||
      (accumulate && !dist_tensor_carry_over(lowering, result, placed.value, order)))
    return false;
  result->value = placed.value;
  return true;
}

// The type that BLAS reads. Products of 16-bit floats are exact in f32, so it need not widen them.
static DistElementType input_type_of(const DistStructured *op) {
  DistElementType a = dist_expr_unwidened(op->operands[0].tensor->value)->type;
  DistElementType b = dist_expr_unwidened(op->operands[1].tensor->value)->type;
  if (op->operands[2].tensor->value->type == DIST_F64)
    return DIST_F64;
  return a == b && dist_element_bits(a) == 16 ? a : DIST_F32;
}

// A matrix times a vector is not worth a copy of the matrix, nor a small one a call of its own.
static bool suits_blas_as_it_lies(DistLowering *lowering, const DistStructured *op, Groups groups) {
  const DistStructuredOperand *operand = &op->operands[groups.rows ? 0 : 1];
  DistTensor source = as_type(operand->tensor, input_type_of(op));
  if (!operand->plain || !dist_tensor_is_in_memory(&source))
    return false;
  if (!groups.batch)
    return true;
  DistTensor tensor = over_loops(lowering, op, operand, input_type_of(op));
  uint32_t free = groups.rows | groups.columns;
  DistMatrix matrix;
  return !dist_size_is_below(dist_loops_extent(lowering->sizes, op->extents, free | groups.depth),
                             LARGE_MATRIX) &&
         as_matrix(lowering, &tensor, groups.batch, free, groups.depth, &matrix);
}

bool dist_structured_suits_blas(DistLowering *lowering, const DistStructured *op) {
  if (op->input_count != 2 || op->output_count != 1 || !adds_product(dist_op_body(lowering->op)))
    return false;
  Groups groups = group_loops(op);
  if ((groups.batch | groups.rows | groups.columns | groups.depth) != op->loops)
    return false;
  if (groups.rows && groups.columns)
    return true;
  return (groups.rows || groups.columns) && suits_blas_as_it_lies(lowering, op, groups);
}

// An initial value that is broadcast or narrow is better added afterwards than written out first.
static bool is_added_afterwards(const DistTensor *initial) {
  const DistExpr *load = dist_expr_unwidened(initial->value);
  return dist_expr_is_plain_load(load) &&
         (load != initial->value || load->loops != dist_tensor_loops(initial));
}

bool dist_lower_matmul(DistLowering *lowering, const DistStructured *op) {
  DistSizes *sizes = lowering->sizes;
  DistElementType stated = op->operands[2].tensor->value->type;
  DistTensor result =
      over_loops(lowering, op, &op->operands[2], stated == DIST_F64 ? stated : DIST_F32);
  result.dim_count = op->parallel_count;
  memcpy(result.extents, op->extents, result.dim_count * sizeof *op->extents);
  DistExpr *addend = is_added_afterwards(&result) ? result.value : NULL;
  double initial;
  Groups groups = group_loops(op);
  DistProduct product = {
      .type = input_type_of(op),
      .batch = dist_loops_extent(sizes, op->extents, groups.batch),
      .rows = dist_loops_extent(sizes, op->extents, groups.rows),
      .columns = dist_loops_extent(sizes, op->extents, groups.columns),
      .depth = dist_loops_extent(sizes, op->extents, groups.depth),
      .accumulate = !addend && (!dist_expr_as_float(result.value, &initial) || initial != 0)};
  if (!prepare_input(lowering, op, 0, product.type, groups, &product.a) ||
      !prepare_input(lowering, op, 1, product.type, groups, &product.b) ||
      !prepare_output(lowering, groups, product.accumulate, &result, &product.c))
    return false;
  // With one `b` for the whole batch, one tall product reads it once.
  if (product.b.batch_stride == 0 && groups.batch)
    dist_product_stack_rows(sizes, &product, product.batch, 1);
  if (lowering->pool.exhausted || !dist_queue_product(lowering, &product))
    return false;
  if (addend)
    result.value = dist_expr_binary(&lowering->exprs, LLVMFAdd, addend, result.value);
  result.value = dist_expr_convert_float(&lowering->exprs, result.value, stated);
  return dist_fusion_define(lowering, 0, &result);
}
