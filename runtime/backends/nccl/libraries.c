#include "runtime/backends/nccl/libraries.h"

#include <dlfcn.h>
#include <limits.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

#define QUOTE(text) #text
#define EXPAND_AND_QUOTE(text) QUOTE(text)

static const struct {
  const char *file, *needed, *remedy;
} libraries[] = {
    [DISTRT_CUDA] = {"libcuda.so.1", "a GPU and NVIDIA's driver",
                     "without a GPU, use --backend local or mpi"},
    [DISTRT_NCCL] = {"libnccl.so.2", "NCCL 2.18 or later",
                     "install it, or add its folder to LD_LIBRARY_PATH"},
    [DISTRT_CUBLAS] = {"libcublas.so." EXPAND_AND_QUOTE(CUBLAS_VER_MAJOR), "cuBLAS for matmuls",
                       "install it, or add its folder to LD_LIBRARY_PATH"},
};

static const struct {
  const char *name;
  size_t offset;
  DistrtVendorLibrary library;
  bool required;
} functions[] = {
#define DESCRIBE(library, function, required)                                                      \
  {QUOTE(function), offsetof(DistrtSymbols, function), library, required},
    DISTRT_SYMBOLS(DESCRIBE)};

// The toolkit's folder is often not on the loader's path. The driver is never there, only its stub.
static void *open_library(DistrtVendorLibrary library) {
  void *handle = dlopen(libraries[library].file, RTLD_NOW);
  if (handle || library == DISTRT_CUDA)
    return handle;
  char path[PATH_MAX];
  (void)snprintf(path, sizeof path, "%s/%s", DISTRT_CUDA_LIBRARY_DIR, libraries[library].file);
  return dlopen(path, RTLD_NOW);
}

DistrtStatus distrt_symbols_load(DistrtSymbols *symbols, DistrtVendorLibrary library) {
  void *handle = open_library(library);
  if (!handle)
    return distrt_error(DISTRT_UNAVAILABLE, "the nccl back end needs %s (%s); %s",
                        libraries[library].needed, dlerror(), libraries[library].remedy);
  for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
    if (functions[i].library != library)
      continue;
    void *address = dlsym(handle, functions[i].name);
    if (!address && functions[i].required)
      return distrt_error(DISTRT_UNAVAILABLE,
                          "%s is too old: it has no %s; the nccl back end needs %s",
                          libraries[library].file, functions[i].name, libraries[library].needed);
    memcpy((char *)symbols + functions[i].offset, (const void *)&address, sizeof address);
  }
  return NULL;
}
