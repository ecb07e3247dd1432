#include "runtime/compute/device.h"

// Enough to fill any GPU many times over. Kernels stride over the items that remain.
enum { MAX_BLOCKS = 1 << 16 };

bool distrt_kernel_launch(const Distrt__Pb__Routine *routine, void *const *status_word,
                          void *const *pointers, const int64_t *integers,
                          DistrtKernelLaunch *out_launch) {
  if (integers[0] <= 0)
    return false;
  int64_t blocks = (integers[0] - 1) / routine->kernel->items_per_block + 1;
  out_launch->blocks = blocks < MAX_BLOCKS ? (uint32_t)blocks : MAX_BLOCKS;
  out_launch->block_threads = routine->kernel->block_threads;
  void **parameter = out_launch->parameters;
  *parameter++ = (void *)status_word;
  for (uint32_t i = 0; i < routine->pointer_count; i++)
    *parameter++ = (void *)&pointers[i];
  for (uint32_t i = 0; i < routine->integer_count; i++)
    *parameter++ = (void *)&integers[i];
  return true;
}

// BLAS wants a stride of at least 1 and at least a row, even where no second row exists.
static int64_t leading_dimension(int64_t stride, int64_t row_length) {
  int64_t least = row_length > 1 ? row_length : 1;
  return stride > least ? stride : least;
}

bool distrt_gemm_call(const Distrt__Pb__Routine *routine, void *const *pointers,
                      const int64_t *integers, DistrtGemmCall *out_call) {
  const Distrt__Pb__Matmul *matmul = routine->matmul;
  int64_t m = integers[DISTRT_MATMUL_M], n = integers[DISTRT_MATMUL_N];
  int64_t k = integers[DISTRT_MATMUL_K], batch = integers[DISTRT_MATMUL_BATCH];
  // A row-major a * b is the column-major b * a.
  *out_call = (DistrtGemmCall){
      .type = matmul->type,
      .transpose_a = matmul->transpose_b,
      .transpose_b = matmul->transpose_a,
      .accumulate = matmul->accumulate,
      .narrow = matmul->narrow,
      .m = n,
      .n = m,
      .k = k,
      .batch = batch,
      .a = pointers[1],
      .b = pointers[0],
      .c = pointers[2],
      .bias = matmul->bias ? pointers[3] : NULL,
      .residual = matmul->residual ? pointers[routine->pointer_count - 1] : NULL,
      .lda = leading_dimension(integers[DISTRT_MATMUL_ROW_STRIDE_B], matmul->transpose_b ? k : n),
      .ldb = leading_dimension(integers[DISTRT_MATMUL_ROW_STRIDE_A], matmul->transpose_a ? m : k),
      .ldc = leading_dimension(integers[DISTRT_MATMUL_ROW_STRIDE_C], n),
      .stride_a = integers[DISTRT_MATMUL_BATCH_STRIDE_B],
      .stride_b = integers[DISTRT_MATMUL_BATCH_STRIDE_A],
      .stride_c = integers[DISTRT_MATMUL_BATCH_STRIDE_C],
  };
  return m > 0 && n > 0 && batch > 0;
}

int64_t distrt_gemm_input_bytes(const DistrtGemmCall *call) {
  return call->type == DISTRT__PB__MATMUL__TYPE__F64   ? 8
         : call->type == DISTRT__PB__MATMUL__TYPE__F32 ? 4
                                                       : 2;
}

int64_t distrt_gemm_output_bytes(const DistrtGemmCall *call) {
  return call->type == DISTRT__PB__MATMUL__TYPE__F64 ? 8 : call->narrow ? 2 : 4;
}

DistrtGemmCall distrt_gemm_skip(DistrtGemmCall call, int64_t rows, int64_t columns, int64_t depth) {
  int64_t in_a = call.transpose_a ? depth + rows * call.lda : rows + depth * call.lda;
  int64_t in_b = call.transpose_b ? columns + depth * call.ldb : depth + columns * call.ldb;
  int64_t in_c = rows + columns * call.ldc, output_bytes = distrt_gemm_output_bytes(&call);
  call.a = (const char *)call.a + in_a * distrt_gemm_input_bytes(&call);
  call.b = (const char *)call.b + in_b * distrt_gemm_input_bytes(&call);
  call.c = (char *)call.c + in_c * output_bytes;
  if (call.bias)
    call.bias = (const char *)call.bias + rows * output_bytes;
  if (call.residual)
    call.residual = (const char *)call.residual + in_c * output_bytes;
  call.m -= rows;
  call.n -= columns;
  call.k -= depth;
  return call;
}
