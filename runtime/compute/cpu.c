#include "runtime/compute/cpu.h"

#include "runtime/compute/blas.h"
#include "runtime/compute/helpers.h"
#include "runtime/compute/native.h"
#include "runtime/host/bell.h"

#include <stdlib.h>

enum { MOST_THREADS = 64 };

// The least work that is worth waking a thread for: some tens of microseconds.
#define KERNEL_COST_OF_A_PART 4e5
#define MULTIPLICATIONS_OF_A_PART 1e6

struct DistrtCpuLibrary {
  const Distrt__Pb__Library *source;
  DistrtNative native;
  const DistrtBlas *blas;
  bool widens;
};

struct DistrtCpuRunner {
  const DistrtCpuLibrary *library;
  DistrtHelpers *helpers;
  float *workspaces; // one for each thread, if the library widens

  // The routine that is running.
  DistrtGemmCall call;
  DistrtKernelCode *code;
  void *const *pointers;
  const int64_t *integers;
  uint32_t statuses[MOST_THREADS];
};

static DistrtStatus load_routines(DistrtCpuLibrary *library) {
  const Distrt__Pb__Library *source = library->source;
  if (source->native)
    DISTRT_TRY(distrt_native_load(source->native, &library->native));
  for (size_t i = 0; i < source->n_routines; i++) {
    const Distrt__Pb__Matmul *matmul = source->routines[i]->matmul;
    if (!matmul && !source->native)
      return distrt_error(DISTRT_UNAVAILABLE,
                          "the program's kernels are for a GPU; run it with the nccl "
                          "back end, or compile it with --target cpu");
    if (!matmul)
      continue;
    library->widens |= matmul->type == DISTRT__PB__MATMUL__TYPE__F16 ||
                       matmul->type == DISTRT__PB__MATMUL__TYPE__BF16;
    DISTRT_TRY(distrt_blas_load(&library->blas));
  }
  return NULL;
}

DistrtStatus distrt_cpu_library_load(const Distrt__Pb__Library *library,
                                     DistrtCpuLibrary **out_loaded) {
  DistrtCpuLibrary *loaded = calloc(1, sizeof *loaded);
  if (!loaded)
    return distrt_error(DISTRT_OUT_OF_MEMORY, "out of memory while loading the kernels");
  loaded->source = library;
  DistrtStatus status = load_routines(loaded);
  if (status)
    distrt_cpu_library_free(loaded);
  else
    *out_loaded = loaded;
  return status;
}

void distrt_cpu_library_free(DistrtCpuLibrary *library) {
  if (library)
    distrt_native_unload(&library->native);
  free(library);
}

static DistrtStatus count_threads(int ranks_on_host, int *out_count) {
  const char *setting = getenv("DISTRT_THREADS");
  long count = distrt_core_count() / (ranks_on_host > 1 ? ranks_on_host : 1);
  if (setting && *setting) {
    char *end;
    count = strtol(setting, &end, 10);
    if (*end || count < 1 || count > MOST_THREADS)
      return distrt_error(DISTRT_INVALID_ARGUMENT,
                          "DISTRT_THREADS is '%.32s', but must be a number of threads from 1 to %d",
                          setting, MOST_THREADS);
  }
  *out_count = count < 1 ? 1 : count > MOST_THREADS ? MOST_THREADS : (int)count;
  return NULL;
}

DistrtStatus distrt_cpu_runner_create(DistrtCpuLibrary *library, int ranks_on_host,
                                      DistrtCpuRunner **out_runner) {
  int threads = 1;
  DISTRT_TRY(count_threads(ranks_on_host, &threads));
  DistrtCpuRunner *runner = calloc(1, sizeof *runner);
  if (runner) {
    runner->library = library;
    runner->helpers = distrt_helpers_create(threads - 1);
    if (library->widens)
      runner->workspaces = malloc((size_t)threads * DISTRT_WIDENING_FLOATS * sizeof(float));
    if (runner->helpers && (runner->workspaces || !library->widens)) {
      *out_runner = runner;
      return NULL;
    }
  }
  distrt_cpu_runner_free(runner);
  return distrt_error(DISTRT_OUT_OF_MEMORY, "out of memory for the workspace of a rank's kernels");
}

void distrt_cpu_runner_free(DistrtCpuRunner *runner) {
  if (!runner)
    return;
  distrt_helpers_free(runner->helpers);
  free(runner->workspaces);
  free(runner);
}

static void run_matmul_part(void *context, int part, int part_count) {
  const DistrtCpuRunner *runner = context;
  float *workspace =
      runner->workspaces ? runner->workspaces + (size_t)part * DISTRT_WIDENING_FLOATS : NULL;
  distrt_blas_run(runner->library->blas, &runner->call, part, part_count, workspace);
}

static const char *run_matmul(DistrtCpuRunner *runner) {
  const DistrtGemmCall *call = &runner->call;
  if (!distrt_blas_can_run(call))
    return "a matmul has a dim or a row of more than 2^31 - 1 elements, which OpenBLAS cannot take";
  // A thin product is bound by reading the matrix, and takes as long as one of this width.
  const int64_t thin = 16;
  double work =
      (double)call->batch * (double)(call->m + thin) * (double)(call->n + thin) * (double)call->k;
  distrt_helpers_run(runner->helpers, work / MULTIPLICATIONS_OF_A_PART, run_matmul_part, runner);
  return NULL;
}

static void run_kernel_part(void *context, int part, int part_count) {
  DistrtCpuRunner *runner = context;
  int64_t items = runner->integers[0];
  int64_t first = items / part_count * part + items % part_count * part / part_count;
  int64_t end = items / part_count * (part + 1) + items % part_count * (part + 1) / part_count;
  if (first < end)
    runner->code(&runner->statuses[part], runner->pointers, runner->integers, first, end);
}

static const char *run_kernel(DistrtCpuRunner *runner, const Distrt__Pb__Kernel *kernel) {
  double items = (double)runner->integers[0];
  double parts = items * (double)kernel->item_cost / KERNEL_COST_OF_A_PART;
  runner->code = distrt_native_kernel(&runner->library->native, kernel);
  distrt_helpers_run(runner->helpers, parts < items ? parts : items, run_kernel_part, runner);
  uint32_t first_status = 0;
  for (int part = MOST_THREADS; part-- > 0;) {
    first_status = runner->statuses[part] ? runner->statuses[part] : first_status;
    runner->statuses[part] = 0;
  }
  return first_status ? distrt_library_failure(runner->library->source, first_status) : NULL;
}

const char *distrt_cpu_run(DistrtCpuRunner *runner, uint32_t routine, void *const *pointers,
                           const int64_t *integers) {
  const Distrt__Pb__Routine *source = runner->library->source->routines[routine];
  if (source->matmul)
    return distrt_gemm_call(source, pointers, integers, &runner->call) ? run_matmul(runner) : NULL;
  runner->pointers = pointers;
  runner->integers = integers;
  return integers[0] > 0 ? run_kernel(runner, source->kernel) : NULL;
}
