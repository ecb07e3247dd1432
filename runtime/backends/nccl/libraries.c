#include "runtime/backends/nccl/libraries.h"

#include <dlfcn.h>
#include <limits.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

#define QUOTE(text) #text

static const struct {
  const char *files[2], *folder, *needed, *remedy; // the first file that loads is used
} libraries[] = {
    [DISTRT_CUDA] = {{"libcuda.so.1"},
                     NULL,
                     "a GPU and NVIDIA's driver",
                     "without a GPU, use --backend local or mpi"},
    [DISTRT_NCCL] = {{"libnccl.so.2"},
                     DISTRT_NCCL_FOLDER "/",
                     "NCCL 2.18 or later",
                     "install it, or add its folder to LD_LIBRARY_PATH"},
    [DISTRT_CUBLAS] = {{"libcublas.so.13", "libcublas.so.12"},
                       DISTRT_CUBLAS_FOLDER "/",
                       "cuBLAS 12 or 13 for matmuls",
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

// First one that the process has loaded, as PyTorch does its own. Then the loader's path, and last
// the folder of the toolkit that this was built with.
static void *open_library(DistrtVendorLibrary library) {
  enum { LOADED, ON_PATH, IN_TOOLKIT };
  void *handle = NULL;
  for (int way = LOADED; way <= (libraries[library].folder ? IN_TOOLKIT : ON_PATH); way++)
    for (int i = 0; i < 2 && !handle && libraries[library].files[i]; i++) {
      char path[PATH_MAX];
      (void)snprintf(path, sizeof path, "%s%s", way == IN_TOOLKIT ? libraries[library].folder : "",
                     libraries[library].files[i]);
      handle = dlopen(path, RTLD_NOW | (way == LOADED ? RTLD_NOLOAD : 0));
    }
  return handle;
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
                          "a library is too old (%s); the nccl back end needs %s", dlerror(),
                          libraries[library].needed);
    memcpy((char *)symbols + functions[i].offset, (const void *)&address, sizeof address);
  }
  return NULL;
}
