// Refuses, before the work starts, a program whose file would take hours or all memory to make.
#ifndef DIST_PASSES_DRIVER_LIMITS_H
#define DIST_PASSES_DRIVER_LIMITS_H

#include "passes/common/options.h"
#include "planner/program/program.h"

// Whether the `busy` ranks of a global module can be compiled in reasonable memory.
bool dist_check_limits(DistProgram *program, MlirOperation global, const DistOptions *options,
                       const bool *busy);

#endif
