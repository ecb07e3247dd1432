// Runs a program's routines on the host's processors.
#ifndef DISTRT_COMPUTE_CPU_H
#define DISTRT_COMPUTE_CPU_H

#include "runtime/compute/routines.h"
#include "runtime/format/status.h"

// A library's loaded code, shared by the ranks of one process.
typedef struct DistrtCpuLibrary DistrtCpuLibrary;
// One rank's workspace and helper threads. Different ranks' may be used at the same time.
typedef struct DistrtCpuRunner DistrtCpuRunner;

// Checks the processor, maps the kernels, and loads OpenBLAS if there is a matmul. `library` must
// outlive the result.
DISTRT_MUST_USE DistrtStatus distrt_cpu_library_load(const Distrt__Pb__Library *library,
                                                     DistrtCpuLibrary **out_loaded);
void distrt_cpu_library_free(DistrtCpuLibrary *library); // takes NULL

// `ranks_on_host` counts the ranks, of any process, that compete for the cores that this thread may
// run on; a rank gets helper threads only if there are cores to spare.
DISTRT_MUST_USE DistrtStatus distrt_cpu_runner_create(DistrtCpuLibrary *library, int ranks_on_host,
                                                      DistrtCpuRunner **out_runner);
void distrt_cpu_runner_free(DistrtCpuRunner *runner); // takes NULL

// Runs one routine to its end, without allocating. Returns NULL, or why it failed (a failed assert
// or a look-up out of range, with its source location), in text that the library owns.
const char *distrt_cpu_run(DistrtCpuRunner *runner, uint32_t routine, void *const *pointers,
                           const int64_t *integers);

#endif
