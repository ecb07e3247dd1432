// The routines of a whole program. Each is stored once, however many layers and ranks call it.
//
// Functions that return false or 0 have reported an error, or have run out of memory.
#ifndef DIST_PASSES_KERNELS_LIBRARY_H
#define DIST_PASSES_KERNELS_LIBRARY_H

#include "dialect/ir/ir.h"
#include "passes/kernels/nest.h"
#include "runtime/format/compute.pb-c.h"

typedef struct DistLibrary {
  DistPool *pool;
  bool cuda;
  DistExprs exprs; // of the kernels
  DistMap routine_numbers, failure_codes;
  DIST_VECTOR(Distrt__Pb__Routine *) routines;
  DIST_VECTOR(const DistKernel *) kernels; // for each routine; NULL for a matmul
  DIST_VECTOR(char *) failures;
} DistLibrary;

// The code for a guard that fails with `message`.
uint32_t dist_library_failure(DistLibrary *library, MlirLocation location, const char *message);

bool dist_library_matmul(DistLibrary *library, const Distrt__Pb__Matmul *matmul,
                         uint32_t *out_routine);

// Appends the instruction that runs a kernel, which has no schedule yet and whose expressions
// belong to `exprs`. Errors go to `location`.
bool dist_library_launch(DistLibrary *library, DistBuilder *builder, DistExprs *exprs,
                         const DistKernel *kernel, MlirLocation location);

#endif
