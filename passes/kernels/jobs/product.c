#include "passes/kernels/jobs/product.h"

#include "passes/kernels/expr/affine.h"
#include "runtime/format/compute_abi.h"

// A matrix of one row has no row stride to speak of, so it can take the batch's.
static bool stack(DistSizes *sizes, DistMatrix *matrix, DistSize rows, DistSize columns,
                  DistSize count) {
  if (matrix->transposed)
    return false;
  if (rows == 1 && dist_size_is_at_most(sizes, columns, matrix->batch_stride))
    matrix->row_stride = matrix->batch_stride;
  bool follow = matrix->batch_stride == dist_size_multiply(sizes, rows, matrix->row_stride);
  matrix->batch_stride = dist_size_multiply(sizes, count, matrix->batch_stride);
  return follow;
}

bool dist_product_stack_rows(DistSizes *sizes, DistProduct *product, DistSize count,
                             DistSize new_batch) {
  DistMatrix a = product->a, c = product->c;
  if (!stack(sizes, &a, product->rows, product->depth, count) ||
      !stack(sizes, &c, product->rows, product->columns, count))
    return false;
  product->a = a;
  product->c = c;
  product->rows = dist_size_multiply(sizes, product->rows, count);
  product->batch = new_batch;
  return true;
}

bool dist_product_is_plain(const DistProduct *product) {
  return product->batch == 1 && !product->c.transposed && product->c.row_stride == product->columns;
}

// BLAS writes no transposed result, but (a * b)' is b' * a'.
static DistProduct with_upright_result(DistSizes *sizes, const DistProduct *product) {
  DistProduct upright = *product;
  if (product->c.transposed) {
    upright.a = product->b;
    upright.b = product->a;
    upright.a.transposed = !upright.a.transposed;
    upright.b.transposed = !upright.b.transposed;
    upright.c.transposed = false;
    upright.rows = product->columns;
    upright.columns = product->rows;
    if (upright.b.batch_stride == 0)
      dist_product_stack_rows(sizes, &upright, upright.batch, 1);
  }
  return upright;
}

static bool find_routine(DistLibrary *library, const DistProduct *product, uint32_t *out_routine) {
  Distrt__Pb__Matmul matmul = DISTRT__PB__MATMUL__INIT;
  matmul.type = product->type == DIST_F32   ? DISTRT__PB__MATMUL__TYPE__F32
                : product->type == DIST_F64 ? DISTRT__PB__MATMUL__TYPE__F64
                : product->type == DIST_F16 ? DISTRT__PB__MATMUL__TYPE__F16
                                            : DISTRT__PB__MATMUL__TYPE__BF16;
  matmul.transpose_a = product->a.transposed;
  matmul.transpose_b = product->b.transposed;
  matmul.accumulate = product->accumulate;
  matmul.narrow = product->narrow;
  matmul.bias = product->bias.buffer != NULL;
  matmul.residual = product->residual.buffer != NULL;
  return dist_library_matmul(library, &matmul, out_routine);
}

bool dist_product_emit(DistLibrary *library, DistBuilder *builder, const DistProduct *product) {
  DistSizes *sizes = dist_builder_sizes(builder);
  DistProduct call = with_upright_result(sizes, product);
  const DistSize integers[DISTRT_MATMUL_INTEGER_COUNT] = {
      [DISTRT_MATMUL_BATCH] = call.batch,
      [DISTRT_MATMUL_M] = call.rows,
      [DISTRT_MATMUL_N] = call.columns,
      [DISTRT_MATMUL_K] = call.depth,
      [DISTRT_MATMUL_ROW_STRIDE_A] = call.a.row_stride,
      [DISTRT_MATMUL_ROW_STRIDE_B] = call.b.row_stride,
      [DISTRT_MATMUL_ROW_STRIDE_C] = call.c.row_stride,
      [DISTRT_MATMUL_BATCH_STRIDE_A] = call.a.batch_stride,
      [DISTRT_MATMUL_BATCH_STRIDE_B] = call.b.batch_stride,
      [DISTRT_MATMUL_BATCH_STRIDE_C] = call.c.batch_stride,
  };
  enum { A, B, C, BIAS, RESIDUAL, POINTERS };
  const DistMatrix matrices[POINTERS] = {call.a, call.b, call.c, call.bias, call.residual};
  const DistAccess accesses[POINTERS] = {[C] = call.accumulate ? DIST_ACCESS_READ_WRITE
                                                               : DIST_ACCESS_WRITE,
                                         [RESIDUAL] = DIST_ACCESS_READ_IN_STEP};
  DistSize elements = call.residual.buffer ? dist_size_multiply(sizes, call.rows, call.columns) : 0;
  DistSize one = 1;
  DistView views[POINTERS];
  DistOperand operands[POINTERS];
  size_t count = 0;
  for (size_t i = 0; i < POINTERS; i++) {
    bool flat = call.residual.buffer && (i == C || i == RESIDUAL);
    views[i] = (DistView){matrices[i].buffer, matrices[i].offset, flat, &elements, &one};
    if (views[i].buffer)
      operands[count++] = (DistOperand){&views[i], accesses[i]};
  }
  uint32_t routine;
  return find_routine(library, &call, &routine) &&
         dist_builder_compute(builder, routine, operands, count, integers,
                              DISTRT_MATMUL_INTEGER_COUNT);
}
