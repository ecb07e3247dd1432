// Modules and launches. The back end's own kernels run from the source that nvcc compiles.
#include "test/nccl/standin/numbers.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_PARAMETER_BYTES = 4096 };
#define FATBIN_MAGIC 0xBA55ED50u

_Static_assert(sizeof(DistrtAddresses) <= MOST_PARAMETER_BYTES, "they are one launch's parameters");

struct CUfunc_st {
  const char *kind;
  // The rest is for a program's kernels.
  struct CUfunc_st *next;
  StandinKernel *on_host;
  unsigned parameter_count;
};

struct CUmod_st {
  const char *ptx; // NULL for the back end's fat binary
  CUfunction functions;
};

static struct CUfunc_st move_kernels[DISTRT_KERNEL_COUNT];

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
  uint32_t magic;
  memcpy(&magic, image, sizeof magic);
  const char *target = magic == FATBIN_MAGIC ? NULL : strstr(image, ".target sm_");
  long capability = target ? strtol(target + strlen(".target sm_"), NULL, 10) : 0;
  CUDA_CALL("kind=%s target=%ld", magic == FATBIN_MAGIC ? "fatbin" : "ptx", capability);
  REQUIRE(magic == FATBIN_MAGIC || strstr(image, ".version"),
          "a module is neither a fat binary nor PTX");
  REQUIRE(capability / 10 <= standin_generation(), "the PTX is for a later GPU");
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
  function->on_host = (StandinKernel *)dlsym(library, name);
  return function;
}

CUresult cuModuleGetFunction(CUfunction *hfunc, CUmodule hmod, const char *name) {
  CUDA_CALL("name=%s", name);
  if (hmod->ptx) {
    *hfunc = find_in_ptx(hmod, name);
    return CUDA_SUCCESS;
  }
  static const char *const names[] = DISTRT_KERNEL_NAMES;
  int k = 0;
  while (k < DISTRT_KERNEL_COUNT && strcmp(name, names[k]) != 0)
    k++;
  REQUIRE(k < DISTRT_KERNEL_COUNT, "the module has no kernel %s", name);
  move_kernels[k].kind = names[k];
  *hfunc = &move_kernels[k];
  return CUDA_SUCCESS;
}

typedef struct HostLaunch {
  StandinKernel *kernel;
  unsigned blocks, threads;
  uint64_t parameters[MOST_PARAMETER_BYTES / sizeof(uint64_t)];
} HostLaunch;

static bool run_on_host(void *payload, bool *out_moved) {
  const HostLaunch *launch = payload;
  standin_begin_launch();
  launch->kernel(&(StandinLaunch){launch->parameters, launch->blocks, launch->threads,
                                  standin_global, standin_breach});
  standin_end_launch();
  return *out_moved = true;
}

static CUresult launch_ptx(CUfunction function, unsigned blocks, unsigned threads, CUstream stream,
                           void **parameters) {
  if (!function->on_host)
    return getenv("STANDIN_SKIP_PTX") ? CUDA_SUCCESS : CUDA_ERROR_NOT_SUPPORTED;
  HostLaunch launch = {function->on_host, blocks, threads, {0}};
  for (unsigned i = 0; i < function->parameter_count; i++)
    memcpy(&launch.parameters[i], parameters[i], sizeof(uint64_t));
  standin_enqueue(stream, STANDIN_WORK(run_on_host, launch));
  return CUDA_SUCCESS;
}

typedef struct Launch {
  DistrtBatch batch;
  DistrtKernel kernel;
  int64_t blocks;
} Launch;

// Backwards, so that a move that relies on an earlier one in its batch goes wrong.
static bool run_launch(void *payload, bool *out_moved) {
  const Launch *launch = payload;
  _Alignas(8) char tile[DISTRT_TILE_BYTES];
  for (int64_t block = launch->blocks; block-- > 0;)
    distrt_run_block(&launch->batch, block, launch->kernel, tile);
  return *out_moved = true;
}

static bool run_addresses(void *payload, bool *out_moved) {
  distrt_write_addresses(payload);
  return *out_moved = true;
}

CUresult cuLaunchKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY, unsigned gridDimZ,
                        unsigned blockDimX, unsigned blockDimY, unsigned blockDimZ,
                        unsigned sharedMemBytes, CUstream hStream, void **kernelParams,
                        void **extra) {
  bool is_own = strcmp(f->kind, "ptx") != 0,
       moves = is_own && f != &move_kernels[DISTRT_ADDRESS_KERNEL];
  const DistrtBatch *batch = moves ? kernelParams[0] : NULL;
  CUDA_CALL("kernel=%s grid=%u moves=%ld stream=%d", f->kind, gridDimX,
            batch ? (long)batch->entry_count : 0, standin_stream_id(hStream));
  REQUIRE(gridDimX && gridDimX <= INT32_MAX && gridDimY == 1 && gridDimZ == 1 && blockDimX &&
              blockDimX <= STANDIN_BLOCK_THREADS && blockDimY == 1 && blockDimZ == 1 &&
              !sharedMemBytes && !extra,
          "a launch of %u x %u blocks of %u threads is beyond the limits", gridDimX, gridDimY,
          blockDimX);
  if (!is_own)
    return launch_ptx(f, gridDimX, blockDimX, hStream, kernelParams);
  REQUIRE(blockDimX == DISTRT_BLOCK_THREADS, "%s has blocks of %u threads", f->kind, blockDimX);
  if (batch) {
    Launch launch = {*batch, (DistrtKernel)(f - move_kernels), gridDimX};
    standin_enqueue(hStream, STANDIN_WORK(run_launch, launch));
  } else {
    standin_enqueue(hStream, STANDIN_WORK(run_addresses, *(DistrtAddresses *)kernelParams[0]));
  }
  return CUDA_SUCCESS;
}
