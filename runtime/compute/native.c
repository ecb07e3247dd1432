#include "runtime/compute/native.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <sys/mman.h>

#ifdef __x86_64__
#include <cpuid.h>

#define ARCHITECTURE "x86_64"
#define FEATURE(name)                                                                              \
  { name, __builtin_cpu_supports(name) }

bool distrt_processor_has(const char *feature) {
  unsigned eax, ebx, ecx = 0, edx;
  __get_cpuid(1, &eax, &ebx, &ecx, &edx);
  // The built-in also asks whether the system saves the registers, but not every compiler has F16C.
  const struct {
    const char *name;
    bool present;
  } features[] = {FEATURE("sse3"),     FEATURE("ssse3"),
                  FEATURE("sse4.1"),   FEATURE("sse4.2"),
                  FEATURE("popcnt"),   FEATURE("avx"),
                  FEATURE("avx2"),     FEATURE("fma"),
                  FEATURE("bmi"),      FEATURE("bmi2"),
                  FEATURE("avx512f"),  FEATURE("avx512cd"),
                  FEATURE("avx512bw"), FEATURE("avx512dq"),
                  FEATURE("avx512vl"), {"f16c", ecx & bit_F16C && __builtin_cpu_supports("avx")}};
  for (size_t i = 0; i < sizeof features / sizeof *features; i++)
    if (strcmp(feature, features[i].name) == 0)
      return features[i].present;
  return false;
}
#else
#define ARCHITECTURE "another architecture"

bool distrt_processor_has(const char *feature) {
  (void)feature;
  return false;
}
#endif

static DistrtStatus check_processor(const Distrt__Pb__NativeCode *code) {
  if (strcmp(code->architecture, ARCHITECTURE) != 0)
    return distrt_error(DISTRT_UNAVAILABLE,
                        "the program's kernels are for %s, and this machine is " ARCHITECTURE,
                        code->architecture);
  for (size_t i = 0; i < code->n_features; i++)
    if (!distrt_processor_has(code->features[i]))
      return distrt_error(
          DISTRT_UNAVAILABLE,
          "the program was compiled for %s and needs %s, which this processor lacks; "
          "compile it on this machine, or with a --target-cpu such as x86-64-v2",
          code->processor, code->features[i]);
  return NULL;
}

static DistrtStatus fill_imports(const Distrt__Pb__NativeCode *code, DistrtNative *native) {
  if (code->n_imports == 0)
    return NULL;
  // Its handle reaches memcpy and the rest of libc too.
  native->c_library = dlopen("libm.so.6", RTLD_NOW | RTLD_LOCAL);
  if (!native->c_library)
    return distrt_error(DISTRT_UNAVAILABLE, "cannot load the C library for the kernels: %s",
                        dlerror());
  for (size_t i = 0; i < code->n_imports; i++) {
    void *address = dlsym(native->c_library, code->imports[i]->name);
    if (!address)
      return distrt_error(DISTRT_UNAVAILABLE,
                          "a kernel calls %s, which this machine's C library lacks",
                          code->imports[i]->name);
    memcpy(native->image + code->imports[i]->slot_offset, &address, sizeof address);
  }
  return NULL;
}

DistrtStatus distrt_native_load(const Distrt__Pb__NativeCode *code, DistrtNative *out_native) {
  *out_native = (DistrtNative){.size = code->image.len};
  DISTRT_TRY(check_processor(code));
  void *pages =
      mmap(NULL, code->image.len, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED)
    return distrt_error(DISTRT_UNAVAILABLE, "cannot map %zu bytes for the kernels: %s",
                        code->image.len, strerror(errno));
  out_native->image = memcpy(pages, code->image.data, code->image.len);
  DISTRT_TRY(fill_imports(code, out_native));
  if (mprotect(pages, code->image.len, PROT_READ | PROT_EXEC) != 0)
    return distrt_error(
        DISTRT_UNAVAILABLE,
        "cannot make the kernels executable: %s; the system's security policy must allow that",
        strerror(errno));
  return NULL;
}

void distrt_native_unload(DistrtNative *native) {
  if (native->image)
    munmap(native->image, native->size);
  if (native->c_library)
    dlclose(native->c_library);
}

DistrtKernelCode *distrt_native_kernel(const DistrtNative *native,
                                       const Distrt__Pb__Kernel *kernel) {
  return (DistrtKernelCode *)(native->image + kernel->code_offset);
}
