#include "runtime/core/modules.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

typedef struct Module {
  const char *name, *needs;
} Module;

static const Module modules[] = {
    {"mpi", "Open MPI"}, {"nccl", "the CUDA toolkit and NCCL"}, {"transport", "a C compiler"}};

static DistrtStatus module_path(const Module *module, char out_path[PATH_MAX]) {
  Dl_info library;
  const char *slash = dladdr(modules, &library) ? strrchr(library.dli_fname, '/') : NULL;
  if (!slash ||
      snprintf(out_path, PATH_MAX, "%.*s/distrt/distrt-%s.so", (int)(slash - library.dli_fname),
               library.dli_fname, module->name) >= PATH_MAX)
    return distrt_error(DISTRT_UNAVAILABLE, "cannot find the folder that libdistrt is in");
  return NULL;
}

static DistrtStatus load(const Module *module, const DistrtBackend **out_backend) {
  char path[PATH_MAX];
  DISTRT_TRY(module_path(module, path));
  if (access(path, F_OK) != 0)
    return distrt_error(DISTRT_UNAVAILABLE,
                        "the %s back end is not installed (there is no %s); build Dist with %s",
                        module->name, path, module->needs);
  // Neither MPI nor CUDA survives being unloaded.
  void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  if (!handle)
    return distrt_error(DISTRT_UNAVAILABLE, "the %s back end, which needs %s, cannot be loaded: %s",
                        module->name, module->needs, dlerror());
  const DistrtBackend *backend = dlsym(handle, "distrt_backend");
  dlclose(handle);
  if (!backend || strcmp(backend->version, DIST_VERSION) != 0)
    return distrt_error(DISTRT_UNAVAILABLE, "%s is not a back end of Dist %s; install it again",
                        path, DIST_VERSION);
  *out_backend = backend;
  return NULL;
}

DistrtStatus distrt_backend_find(const char *name, const DistrtBackend **out_backend) {
  if (strcmp(name, "local") == 0) {
    *out_backend = &distrt_local_backend;
    return NULL;
  }
  for (size_t i = 0; i < sizeof modules / sizeof *modules; i++)
    if (strcmp(name, modules[i].name) == 0)
      return load(&modules[i], out_backend);
  return distrt_error(DISTRT_INVALID_ARGUMENT,
                      "there is no back end \"%s\"; choose local, mpi, nccl or transport", name);
}
