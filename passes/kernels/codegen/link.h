// Links the object file of a program's CPU kernels, so that the runtime needs no linker.
#ifndef DIST_PASSES_KERNELS_CODEGEN_LINK_H
#define DIST_PASSES_KERNELS_CODEGEN_LINK_H

#include "dialect/ir/ir.h"
#include "runtime/format/compute.pb-c.h"

// Fills in the image and imports of `library->native`, and each kernel's offset. `object` is an
// x86-64 ELF file that LLVM has just written. False after an error at `location`.
bool dist_link_kernels(DistPool *pool, MlirLocation location, const void *object, size_t size,
                       Distrt__Pb__Library *library);

#endif
