// Stands in for runtime/compute/cpu.c in a tree that lacks it.
#if !__has_include("runtime/compute/cpu.c")
#include "runtime/compute/cpu.h"
#include <string.h>
DistrtCpuLibrary *distrt_cpu_library_load(const Distrt__Pb__Library *l, DistrtComputeError *e) {
  (void)l;
  strcpy(e->text, "this build runs no kernels");
  return NULL;
}
void distrt_cpu_library_free(DistrtCpuLibrary *l) {
  (void)l;
}
DistrtCpuRunner *distrt_cpu_runner_create(DistrtCpuLibrary *l, int n, DistrtComputeError *e) {
  (void)l, (void)n, (void)e;
  return NULL;
}
void distrt_cpu_runner_free(DistrtCpuRunner *r) {
  (void)r;
}
const char *distrt_cpu_run(DistrtCpuRunner *r, uint32_t n, void *const *p, const int64_t *i) {
  (void)r, (void)n, (void)p, (void)i;
  return "no kernels";
}
#endif
