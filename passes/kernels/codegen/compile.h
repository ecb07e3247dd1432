// Compiles all of a program's kernels, as one LLVM module.
#ifndef DIST_PASSES_KERNELS_CODEGEN_COMPILE_H
#define DIST_PASSES_KERNELS_CODEGEN_COMPILE_H

#include "passes/kernels/codegen/target.h"
#include "passes/kernels/library.h"

// Gives `message`, which lists the library's routines, its native code or PTX. False after an error
// at `location`.
bool dist_compile_kernels(DistLibrary *library, const DistTarget *target, MlirLocation location,
                          Distrt__Pb__Library *message);

#endif
