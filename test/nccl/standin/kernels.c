// Modules and launches. The back end's own kernels run from the source that nvcc compiles.
#include "test/nccl/standin/standin.h"

static void *aligned_memory(int64_t address, int bytes) {
  REQUIRE(address % bytes == 0, "a kernel's access of %d bytes is misaligned", bytes);
  return standin_memory((uintptr_t)address, (size_t)bytes);
}

#define DISTRT_DEVICE_MEMORY aligned_memory
#include "runtime/backends/nccl/moves_kernel.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_BLOCK_THREADS = 1024, MOST_GRID_Y = 65535, MOST_PARAMETER_BYTES = 4096 };
#define FATBIN_MAGIC 0xBA55ED50u

_Static_assert(sizeof(DistrtBatch) <= MOST_PARAMETER_BYTES, "a batch is one launch's parameters");

struct CUmod_st {
  const char *ptx; // NULL for the back end's fat binary
};

struct CUfunc_st {
  const char *name;
};

static struct CUfunc_st copy_kernel = {"copy"}, arithmetic_kernel = {"arithmetic"},
                        ptx_kernel = {"ptx"};

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
  uint32_t magic;
  memcpy(&magic, image, sizeof magic);
  CUDA_CALL("kind=%s", magic == FATBIN_MAGIC ? "fatbin" : "ptx");
  REQUIRE(magic == FATBIN_MAGIC || strstr(image, ".version"),
          "a module is neither a fat binary nor PTX");
  *module = standin_allocate(sizeof **module);
  (*module)->ptx = magic == FATBIN_MAGIC ? NULL : image;
  return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule hmod) {
  CUDA_CALL("module=%p", (void *)hmod);
  free(hmod);
  return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *hfunc, CUmodule hmod, const char *name) {
  CUDA_CALL("name=%s", name);
  char entry[256];
  (void)snprintf(entry, sizeof entry, ".entry %s(", name);
  *hfunc = hmod->ptx                           ? (strstr(hmod->ptx, entry) ? &ptx_kernel : NULL)
           : !strcmp(name, DISTRT_COPY_KERNEL) ? &copy_kernel
           : !strcmp(name, DISTRT_ARITHMETIC_KERNEL) ? &arithmetic_kernel
                                                     : NULL;
  REQUIRE(*hfunc, "the module has no kernel %s", name);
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
  const DistrtBatch *batch = f == &ptx_kernel ? NULL : kernelParams[0];
  CUDA_CALL("kernel=%s grid=%u moves=%u unit=%d stream=%d", f->name, gridDimX, gridDimY,
            batch ? (int)batch->words[DISTRT_MOVE_UNIT_BYTES] : 0, standin_stream_id(hStream));
  REQUIRE(gridDimX && gridDimX <= INT32_MAX && gridDimY && gridDimY <= MOST_GRID_Y &&
              gridDimZ == 1 && blockDimX && blockDimX <= MOST_BLOCK_THREADS && blockDimY == 1 &&
              blockDimZ == 1 && !sharedMemBytes && !extra,
          "a launch of %u x %u blocks of %u threads is beyond CUDA's limits", gridDimX, gridDimY,
          blockDimX);
  if (!batch)
    return getenv("STANDIN_SKIP_PTX") ? CUDA_SUCCESS : CUDA_ERROR_NOT_SUPPORTED;
  Launch launch = {*batch, gridDimY, (int64_t)gridDimX * blockDimX, f == &arithmetic_kernel};
  standin_enqueue(hStream, (StandinWork){run_launch, &launch, sizeof launch, false});
  return CUDA_SUCCESS;
}
