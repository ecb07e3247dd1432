#include "runtime/compute/blas.h"

#include "core/convert.h"
#include "runtime/compute/native.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>

#define LIBRARY "libopenblas.so.0"

enum {
  COLUMN_MAJOR = 102,
  AS_IT_IS = 111,
  TRANSPOSED = 112,
  PANEL = 512, // both sides of a block of f16 or bf16 that is widened at once
  PANEL_FLOATS = PANEL * PANEL,
  // Of a block of sums that waits to be rounded. Each block of b is widened once for all of them.
  SUM_ROWS = DISTRT_WIDENING_FLOATS / PANEL - 2 * PANEL,
  SPLIT_STEP = 16, // parts start at multiples of this, so that they keep to whole vectors
  // OpenBLAS has a fixed number of buffers, and ends the process when its callers need more.
  MOST_CALLERS = 48,
  BUILT_WITH_OPENMP = 2, // from openblas_get_parallel
};

struct DistrtBlas {
  void (*sgemm)(int, int, int, int, int, int, float, const float *, int, const float *, int, float,
                float *, int);
  void (*dgemm)(int, int, int, int, int, int, double, const double *, int, const double *, int,
                double, double *, int);
  void (*sgemv)(int, int, int, int, float, const float *, int, const float *, int, float, float *,
                int);
  int (*get_openmp_threads)(void); // this and the next are NULL unless it was built with OpenMP
  void (*set_openmp_threads)(int);
  sem_t *free_buffers;
};

// Built with OpenMP, OpenBLAS asks in every call for the calling thread's own OpenMP setting, and
// that replaces what openblas_set_num_threads said. The thread may be the application's, so the old
// setting is returned, to be put back.
static int swap_openmp_threads(const DistrtBlas *blas, int count) {
  if (!blas->get_openmp_threads || !blas->set_openmp_threads)
    return 1;
  int old = blas->get_openmp_threads();
  blas->set_openmp_threads(count);
  return old;
}

// OpenBLAS takes a processor that is newer than itself for a Prescott, and is then several times
// slower. Its choice is one exported pointer to a table of kernels.
static void correct_choice_of_kernels(void *library) {
  const char *(*core_name)(void) = (const char *(*)(void))dlsym(library, "openblas_get_corename");
  const char *name = distrt_processor_has("avx512vl") ? "gotoblas_SKYLAKEX"
                     : distrt_processor_has("avx2") && distrt_processor_has("fma")
                         ? "gotoblas_HASWELL"
                         : NULL;
  if (!name || !core_name || strcmp(core_name(), "Prescott") != 0 || getenv("OPENBLAS_CORETYPE"))
    return;
  void (*choose)(void) = (void (*)(void))dlsym(library, "gotoblas_dynamic_init");
  void **choice = dlsym(library, "gotoblas");
  if (!choose || !choice || !dlsym(library, name))
    return;
  // The table must be set up too, and only OpenBLAS's own choosing does that.
  setenv("OPENBLAS_CORETYPE", name + strlen("gotoblas_"), 1);
  *choice = NULL;
  choose();
  unsetenv("OPENBLAS_CORETYPE");
}

static DistrtStatus load(DistrtBlas *blas) {
  void *in_use = dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL | RTLD_NOLOAD);
  void *library = in_use ? in_use : dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL);
  if (!library)
    return distrt_error(
        DISTRT_UNAVAILABLE,
        "the program has matmuls, which need OpenBLAS: %s; on Debian, install libopenblas0",
        dlerror());
  void (*set_threads)(int) = (void (*)(int))dlsym(library, "openblas_set_num_threads");
  blas->sgemm = (__typeof__(blas->sgemm))dlsym(library, "cblas_sgemm");
  blas->dgemm = (__typeof__(blas->dgemm))dlsym(library, "cblas_dgemm");
  blas->sgemv = (__typeof__(blas->sgemv))dlsym(library, "cblas_sgemv");
  if (!set_threads || !blas->sgemm || !blas->dgemm || !blas->sgemv)
    return distrt_error(DISTRT_UNAVAILABLE, LIBRARY " was built without its C interface");
  int (*threading)(void) = (int (*)(void))dlsym(library, "openblas_get_parallel");
  if (threading && threading() == BUILT_WITH_OPENMP) {
    // The handle finds these in whichever OpenMP library it depends on.
    blas->get_openmp_threads = (int (*)(void))dlsym(library, "omp_get_max_threads");
    blas->set_openmp_threads = (void (*)(int))dlsym(library, "omp_set_num_threads");
  }
  // Its own threads serve one caller at a time, so ranks would wait for each other.
  int openmp_threads = swap_openmp_threads(blas, 1);
  set_threads(1);
  swap_openmp_threads(blas, openmp_threads);
  // It has just started one for each core, in every process of the job, and they spin at first.
  int (*end_threads)(void) = (int (*)(void))dlsym(library, "blas_thread_shutdown_");
  if (!in_use && end_threads)
    end_threads();
  correct_choice_of_kernels(library);
  return NULL;
}

DistrtStatus distrt_blas_load(const DistrtBlas **out_blas) {
  // The library and its buffers belong to the process, and so must these.
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static DistrtBlas blas;
  static sem_t free_buffers;
  pthread_mutex_lock(&lock);
  DistrtStatus status = blas.free_buffers ? NULL : load(&blas);
  if (!status && !blas.free_buffers) {
    sem_init(&free_buffers, 0, MOST_CALLERS);
    blas.free_buffers = &free_buffers;
  }
  pthread_mutex_unlock(&lock);
  *out_blas = &blas;
  return status;
}

bool distrt_blas_can_run(const DistrtGemmCall *call) {
  return (call->m | call->n | call->k | call->lda | call->ldb | call->ldc) <= INT_MAX;
}

// A matrix times a vector need not pack the matrix first, which would take longer than the product.
static void multiply_vector(const DistrtBlas *blas, const DistrtGemmCall *call) {
  bool by_a = call->n == 1;
  bool transposed = by_a ? call->transpose_a : !call->transpose_b;
  int length = (int)(by_a ? call->m : call->n), depth = (int)call->k;
  int64_t step = by_a ? (call->transpose_b ? call->ldb : 1) : (call->transpose_a ? 1 : call->lda);
  int result_step = by_a ? 1 : (int)call->ldc;
  // Some versions multiply the old contents by a beta of 0, which keeps a NaN.
  for (int64_t i = 0; !call->accumulate && i < length; i++)
    ((float *)call->c)[i * result_step] = 0;
  blas->sgemv(COLUMN_MAJOR, transposed ? TRANSPOSED : AS_IT_IS, transposed ? depth : length,
              transposed ? length : depth, 1, by_a ? call->a : call->b,
              (int)(by_a ? call->lda : call->ldb), by_a ? call->b : call->a, (int)step, 1, call->c,
              result_step);
}

// One product of f32 or f64.
static void multiply(const DistrtBlas *blas, const DistrtGemmCall *call) {
  int a_is = call->transpose_a ? TRANSPOSED : AS_IT_IS,
      b_is = call->transpose_b ? TRANSPOSED : AS_IT_IS;
  int m = (int)call->m, n = (int)call->n, k = (int)call->k;
  if (call->type == DISTRT__PB__MATMUL__TYPE__F64)
    blas->dgemm(COLUMN_MAJOR, a_is, b_is, m, n, k, 1, call->a, (int)call->lda, call->b,
                (int)call->ldb, call->accumulate, call->c, (int)call->ldc);
  else if (m == 1 || n == 1)
    multiply_vector(blas, call);
  else
    blas->sgemm(COLUMN_MAJOR, a_is, b_is, m, n, k, 1, call->a, (int)call->lda, call->b,
                (int)call->ldb, call->accumulate, call->c, (int)call->ldc);
}

static int64_t least(int64_t one, int64_t other) {
  return one < other ? one : other;
}

static void add_column(const DistrtGemmCall *call, const void *terms, void *sums) {
  if (call->type == DISTRT__PB__MATMUL__TYPE__F64)
    for (int64_t i = 0; i < call->m; i++)
      ((double *)sums)[i] += ((const double *)terms)[i];
  else
    for (int64_t i = 0; i < call->m; i++)
      ((float *)sums)[i] += ((const float *)terms)[i];
}

// Puts the bias and the residual in c, for BLAS to add to. That spares it the pass that clears c.
static void start_from_addends(DistrtGemmCall *call) {
  if (!call->bias && !call->residual)
    return;
  for (int64_t column = 0; column < call->n; column++) {
    DistrtGemmCall rest = distrt_gemm_skip(*call, 0, column, 0);
    const void *first = rest.residual ? rest.residual : rest.bias;
    if (first != rest.c)
      memcpy(rest.c, first, (size_t)(call->m * distrt_gemm_output_bytes(call)));
    if (rest.residual && rest.bias)
      add_column(call, rest.bias, rest.c);
  }
  call->bias = call->residual = NULL;
  call->accumulate = true;
}

static const DistElementInfo *half_of(Distrt__Pb__Matmul__Type type) {
  return dist_element_info(type == DISTRT__PB__MATMUL__TYPE__F16 ? DIST_F16 : DIST_BF16);
}

// Copies a column-major block into dense f32, and gives its leading dimension.
static int64_t widen_block(Distrt__Pb__Matmul__Type type, const uint16_t *from, int64_t stride,
                           bool transposed, int64_t rows, int64_t columns, float *to) {
  int64_t length = transposed ? columns : rows, count = transposed ? rows : columns;
  for (int64_t i = 0; i < count; i++)
    dist_convert(half_of(type), from + i * stride, length, dist_element_info(DIST_F32),
                 to + i * length);
  return length;
}

// OpenBLAS has no 16-bit floats. Widening a block at a time keeps it in the cache, and needs no
// second copy of a weight.
static void multiply_halves(const DistrtBlas *blas, const DistrtGemmCall *call, float *workspace) {
  float *wide_a = workspace, *wide_b = workspace + PANEL_FLOATS;
  for (int64_t column = 0; column < call->n; column += PANEL)
    for (int64_t depth = 0; depth < call->k; depth += PANEL) {
      int64_t n = least(call->n - column, PANEL), k = least(call->k - depth, PANEL);
      int64_t ldb = widen_block(call->type, distrt_gemm_skip(*call, 0, column, depth).b, call->ldb,
                                call->transpose_b, k, n, wide_b);
      for (int64_t row = 0; row < call->m; row += PANEL) {
        DistrtGemmCall block = distrt_gemm_skip(*call, row, column, depth);
        block.m = least(block.m, PANEL);
        block.n = n;
        block.k = k;
        block.lda =
            widen_block(call->type, block.a, call->lda, call->transpose_a, block.m, k, wide_a);
        block.ldb = ldb;
        block.a = wide_a;
        block.b = wide_b;
        block.accumulate |= depth > 0;
        multiply(blas, &block);
      }
    }
}

// Sums a block of the result at a time in f32, and rounds it when it is complete.
static void multiply_and_round(const DistrtBlas *blas, const DistrtGemmCall *call,
                               float *workspace) {
  float *sums = workspace + (ptrdiff_t)2 * PANEL_FLOATS, bias[SUM_ROWS];
  for (int64_t column = 0; column < call->n; column += PANEL)
    for (int64_t row = 0; row < call->m; row += SUM_ROWS) {
      DistrtGemmCall block = distrt_gemm_skip(*call, row, column, 0);
      uint16_t *result = block.c;
      block.m = block.ldc = least(block.m, SUM_ROWS);
      block.n = least(block.n, PANEL);
      block.c = sums;
      block.narrow = false;
      if (block.bias) {
        widen_block(call->type, block.bias, 0, false, block.m, 1, bias);
        block.bias = bias;
      }
      if (block.residual) {
        widen_block(call->type, block.residual, call->ldc, false, block.m, block.n, sums);
        block.residual = sums;
      }
      start_from_addends(&block);
      multiply_halves(blas, &block, workspace);
      for (int64_t i = 0; i < block.n; i++)
        dist_convert(dist_element_info(DIST_F32), sums + i * block.m, block.m, half_of(call->type),
                     result + i * call->ldc);
    }
}

static int64_t part_start(int64_t size, int64_t step, int part, int part_count) {
  return least((size + step - 1) / step * part / part_count * step, size);
}

// Cuts the batch, or else the longer side of the result.
static DistrtGemmCall take_part(const DistrtGemmCall *call, int part, int part_count,
                                int64_t *out_first) {
  bool by_batch = call->batch >= part_count, by_rows = call->m >= call->n;
  int64_t size = by_batch  ? call->batch
                 : by_rows ? call->m
                           : call->n,
          step = by_batch ? 1 : SPLIT_STEP;
  int64_t start = part_start(size, step, part, part_count),
          end = part_start(size, step, part + 1, part_count);
  DistrtGemmCall piece =
      by_batch ? *call : distrt_gemm_skip(*call, by_rows ? start : 0, by_rows ? 0 : start, 0);
  *(by_batch ? &piece.batch : by_rows ? &piece.m : &piece.n) = end - start;
  *out_first = by_batch ? start : 0;
  return piece;
}

// An empty sum. The inputs have no memory, and BLAS would not agree on what to do.
static void clear(const DistrtGemmCall *call) {
  for (int64_t i = 0; !call->accumulate && i < call->batch; i++)
    for (int64_t column = 0; column < call->n; column++)
      memset((char *)call->c +
                 (i * call->stride_c + column * call->ldc) * distrt_gemm_output_bytes(call),
             0, (size_t)(call->m * distrt_gemm_output_bytes(call)));
}

void distrt_blas_run(const DistrtBlas *blas, const DistrtGemmCall *call, int part, int part_count,
                     float *workspace) {
  if (call->k <= 0) {
    if (part == 0)
      clear(call);
    return;
  }
  int64_t first;
  DistrtGemmCall piece = take_part(call, part, part_count, &first);
  if (piece.m == 0 || piece.n == 0)
    return;
  while (sem_wait(blas->free_buffers) != 0)
    continue; // interrupted by a signal
  int openmp_threads = swap_openmp_threads(blas, 1);
  for (int64_t i = first; i < first + piece.batch; i++) {
    DistrtGemmCall one = piece;
    one.a = (const char *)one.a + i * one.stride_a * distrt_gemm_input_bytes(call);
    one.b = (const char *)one.b + i * one.stride_b * distrt_gemm_input_bytes(call);
    one.c = (char *)one.c + i * one.stride_c * distrt_gemm_output_bytes(call);
    if (call->narrow) {
      multiply_and_round(blas, &one, workspace);
      continue;
    }
    start_from_addends(&one);
    if (distrt_gemm_input_bytes(call) == 2)
      multiply_halves(blas, &one, workspace);
    else
      multiply(blas, &one);
  }
  swap_openmp_threads(blas, openmp_threads);
  sem_post(blas->free_buffers);
}
