#ifndef DIST_PASSES_EMIT_ENTRY_H
#define DIST_PASSES_EMIT_ENTRY_H

#include "dialect/ir/ir.h"

// Makes a function of a global module fit to be a program: it becomes public, and its scalar
// arguments and results become tensors of rank 0. False after a located error, or when memory runs
// out.
bool dist_entry_prepare(DistPool *pool, MlirOperation function);

#endif
