// Turns the compute ops of each rank's dense program into instructions, and compiles the kernels
// that they call. docs/kernels.md describes how.
//
// Functions that return NULL or false have reported an error, or have exhausted the pool.
#ifndef DIST_PASSES_KERNELS_KERNELS_H
#define DIST_PASSES_KERNELS_KERNELS_H

#include "dialect/ir/ir.h"
#include "planner/program/builder.h"
#include "runtime/format/compute.pb-c.h"

typedef struct DistKernels DistKernels;

// One for a whole program, in `pool`. `processor` is --target-cpu, or NULL for this machine's.
// Errors that belong to no op go to `location`.
DistKernels *dist_kernels_create(DistPool *pool, MlirLocation location, bool cuda,
                                 const char *processor);
// Frees what is not in the pool. It takes NULL.
void dist_kernels_destroy(DistKernels *kernels);

// Starts on a rank, whose arguments are already bound. It may rewrite `function`, so call it before
// walking the body.
bool dist_kernels_begin(DistKernels *kernels, DistBuilder *builder, MlirOperation function);

// Takes each op of the body in order, but for dist ops and the `return`. It binds the results that
// those use. Its instructions may be added later, while a user of the op is current, so buffers
// must stay intact for as long as instructions read them, whatever the SSA uses say.
bool dist_kernels_emit(DistKernels *kernels, MlirOperation op);

// The routines of all ranks. Without `with_code` nothing is compiled, which serves a report.
Distrt__Pb__Library *dist_kernels_finish(DistKernels *kernels, bool with_code);

#endif
