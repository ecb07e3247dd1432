// Modules and launches. The back end's own kernels run from the source that nvcc compiles.
#include "test/nccl/standin/numbers.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_BLOCK_THREADS = 1024, MOST_GRID_Y = 65535, MOST_PARAMETER_BYTES = 4096 };
#define FATBIN_MAGIC 0xBA55ED50u

_Static_assert(sizeof(DistrtBatch) <= MOST_PARAMETER_BYTES, "a batch is one launch's parameters");

typedef void HostKernel(const uint64_t *parameters, unsigned blocks, unsigned threads);

struct CUfunc_st {
  const char *kind;
  // The rest is for a program's kernels.
  struct CUfunc_st *next;
  HostKernel *on_host;
  unsigned parameter_count;
};

struct CUmod_st {
  const char *ptx; // NULL for the back end's fat binary
  CUfunction functions;
};

static struct CUfunc_st copy_kernel = {.kind = "copy"}, arithmetic_kernel = {.kind = "arithmetic"};

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
  uint32_t magic;
  memcpy(&magic, image, sizeof magic);
  CUDA_CALL("kind=%s", magic == FATBIN_MAGIC ? "fatbin" : "ptx");
  REQUIRE(magic == FATBIN_MAGIC || strstr(image, ".version"),
          "a module is neither a fat binary nor PTX");
  standin_finish_all();
  *module = standin_allocate(sizeof **module);
  (*module)->ptx = magic == FATBIN_MAGIC ? NULL : image;
  return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule hmod) {
  CUDA_CALL("module=%p", (void *)hmod);
  standin_finish_all();
  for (CUfunction function = hmod->functions, next; function; function = next) {
    next = function->next;
    free(function);
  }
  free(hmod);
  return CUDA_SUCCESS;
}

static CUfunction find_in_ptx(CUmodule module, const char *name) {
  char text[256];
  (void)snprintf(text, sizeof text, ".entry %s(", name);
  REQUIRE(strstr(module->ptx, text), "the module has no kernel %s", name);
  CUfunction function = standin_allocate(sizeof *function);
  *function = (struct CUfunc_st){.kind = "ptx", .next = module->functions};
  module->functions = function;
  const char *path = getenv("STANDIN_KERNELS");
  if (!path)
    return function;
  void *library = dlopen(path, RTLD_NOW);
  (void)snprintf(text, sizeof text, "%s_parameter_count", name);
  const unsigned *count = library ? dlsym(library, text) : NULL;
  REQUIRE(count, "%s has no kernel %s", path, name);
  REQUIRE(*count <= MOST_PARAMETER_BYTES / sizeof(uint64_t), "%s has too many parameters", name);
  function->parameter_count = *count;
  function->on_host = (HostKernel *)dlsym(library, name);
  return function;
}

CUresult cuModuleGetFunction(CUfunction *hfunc, CUmodule hmod, const char *name) {
  CUDA_CALL("name=%s", name);
  bool copies = !strcmp(name, DISTRT_COPY_KERNEL);
  REQUIRE(hmod->ptx || copies || !strcmp(name, DISTRT_ARITHMETIC_KERNEL),
          "the module has no kernel %s", name);
  *hfunc = hmod->ptx ? find_in_ptx(hmod, name) : copies ? &copy_kernel : &arithmetic_kernel;
  return CUDA_SUCCESS;
}

typedef struct HostLaunch {
  HostKernel *kernel;
  unsigned blocks, threads;
  uint64_t parameters[MOST_PARAMETER_BYTES / sizeof(uint64_t)];
} HostLaunch;

static bool run_on_host(void *payload, bool *out_moved) {
  const HostLaunch *launch = payload;
  launch->kernel(launch->parameters, launch->blocks, launch->threads);
  return *out_moved = true;
}

static CUresult launch_ptx(CUfunction function, unsigned blocks, unsigned threads, CUstream stream,
                           void **parameters) {
  if (!function->on_host)
    return getenv("STANDIN_SKIP_PTX") ? CUDA_SUCCESS : CUDA_ERROR_NOT_SUPPORTED;
  HostLaunch launch = {function->on_host, blocks, threads, {0}};
  for (unsigned i = 0; i < function->parameter_count; i++) {
    memcpy(&launch.parameters[i], parameters[i], sizeof(uint64_t));
    launch.parameters[i] = standin_parameter(launch.parameters[i]);
  }
  standin_enqueue(stream, STANDIN_WORK(run_on_host, launch));
  return CUDA_SUCCESS;
}

typedef struct Launch {
  DistrtBatch batch;
  unsigned moves;
  int64_t threads;
  bool arithmetic;
} Launch;

// Backwards, so that a move that relies on an earlier one in its batch goes wrong.
static bool run_launch(void *payload, bool *out_moved) {
  const Launch *launch = payload;
  for (unsigned move = launch->moves; move-- > 0;)
    for (int64_t thread = 0; thread < launch->threads; thread++)
      distrt_run_move(&launch->batch, move, thread, launch->threads, launch->arithmetic);
  return *out_moved = true;
}

CUresult cuLaunchKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY, unsigned gridDimZ,
                        unsigned blockDimX, unsigned blockDimY, unsigned blockDimZ,
                        unsigned sharedMemBytes, CUstream hStream, void **kernelParams,
                        void **extra) {
  const DistrtBatch *batch = f == &copy_kernel || f == &arithmetic_kernel ? kernelParams[0] : NULL;
  CUDA_CALL("kernel=%s grid=%u moves=%u unit=%d stream=%d", f->kind, gridDimX, gridDimY,
            batch ? (int)batch->words[DISTRT_MOVE_UNIT_BYTES] : 0, standin_stream_id(hStream));
  REQUIRE(gridDimX && gridDimX <= INT32_MAX && gridDimY && gridDimY <= MOST_GRID_Y &&
              gridDimZ == 1 && blockDimX && blockDimX <= MOST_BLOCK_THREADS && blockDimY == 1 &&
              blockDimZ == 1 && !sharedMemBytes && !extra,
          "a launch of %u x %u blocks of %u threads is beyond CUDA's limits", gridDimX, gridDimY,
          blockDimX);
  if (!batch)
    return launch_ptx(f, gridDimX, blockDimX, hStream, kernelParams);
  Launch launch = {*batch, gridDimY, (int64_t)gridDimX * blockDimX, f == &arithmetic_kernel};
  standin_enqueue(hStream, STANDIN_WORK(run_launch, launch));
  return CUDA_SUCCESS;
}
