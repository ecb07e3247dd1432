#include "runtime/compute/routines.h"

enum { MAX_BLOCK_THREADS = 1024 };

static const char *matmul_defect(const Distrt__Pb__Routine *routine) {
  const Distrt__Pb__Matmul *matmul = routine->matmul;
  if (routine->pointer_count != 3u + !!matmul->bias + !!matmul->residual ||
      routine->integer_count != DISTRT_MATMUL_INTEGER_COUNT)
    return "a matmul takes the wrong number of arguments";
  if ((unsigned)matmul->type > DISTRT__PB__MATMUL__TYPE__BF16)
    return "a matmul has an unknown element type";
  if ((matmul->narrow && matmul->type < DISTRT__PB__MATMUL__TYPE__F16) ||
      (matmul->narrow && matmul->bias && matmul->residual) ||
      (matmul->accumulate && (matmul->narrow || matmul->bias || matmul->residual)))
    return "a matmul has options that exclude each other";
  return NULL;
}

static const char *kernel_defect(const Distrt__Pb__Library *library,
                                 const Distrt__Pb__Routine *routine) {
  const Distrt__Pb__Kernel *kernel = routine->kernel;
  if (routine->integer_count == 0 ||
      (uint64_t)routine->pointer_count + routine->integer_count > DISTRT_ROUTINE_MAX_ARGUMENTS)
    return "a kernel takes the wrong number of arguments";
  if (library->native)
    return kernel->code_offset < library->native->image.len ? NULL
                                                            : "a kernel lies outside the code";
  if (!library->ptx[0])
    return "a kernel has no code";
  if (!kernel->block_threads || kernel->block_threads > MAX_BLOCK_THREADS ||
      !kernel->items_per_block)
    return "a kernel has an impossible block size";
  return NULL;
}

static const char *native_defect(const Distrt__Pb__NativeCode *native) {
  for (size_t i = 0; i < native->n_imports; i++)
    if (native->image.len < sizeof(uint64_t) ||
        native->imports[i]->slot_offset > native->image.len - sizeof(uint64_t))
      return "an import lies outside the code";
  return NULL;
}

const char *distrt_library_defect(const Distrt__Pb__Library *library) {
  const char *defect = library->native ? native_defect(library->native) : NULL;
  for (size_t i = 0; !defect && i < library->n_routines; i++) {
    const Distrt__Pb__Routine *routine = library->routines[i];
    if (!routine->kernel == !routine->matmul)
      return "a routine is not exactly one of a kernel and a matmul";
    defect = routine->matmul ? matmul_defect(routine) : kernel_defect(library, routine);
  }
  return defect;
}

const char *distrt_library_failure(const Distrt__Pb__Library *library, uint32_t status) {
  if (status == 0 || status > library->n_failures)
    return "a kernel failed with an unknown code";
  return library->failures[status - 1];
}
