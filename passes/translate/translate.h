// From functions to a program's signature and instructions.
// Each returns false after an error or when the pool runs out.
#ifndef DIST_PASSES_TRANSLATE_TRANSLATE_H
#define DIST_PASSES_TRANSLATE_TRANSLATE_H

#include "passes/kernels/kernels.h"
#include "planner/program/program.h"

// entry.c: makes a function of a global module fit to be a program: it becomes public, and its
// scalar arguments and results become tensors with no dims. False after a located error, or when
// memory runs out.
bool dist_entry_prepare(DistPool *pool, MlirOperation function);

// signature.c: the arguments and results of a global function, or of one more rank's dense one.
bool dist_signature_from_global(DistProgram *program, MlirOperation function);
bool dist_signature_add_dense(DistProgram *program, MlirOperation function);
// Whether that function's pieces are of a kind with the other ranks'.
bool dist_signature_check_pieces(DistProgram *program, size_t rank, MlirOperation function);
// The index in the global signature of a dense function's argument or result.
size_t dist_port_index(MlirOperation function, DistSide side, size_t position);

// translate.c: one rank's instructions.
bool dist_translate_rank(DistProgram *program, DistKernels *kernels, size_t rank,
                         MlirOperation function);

#endif
