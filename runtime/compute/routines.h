// What every back end needs to know about a program's routines (compute.proto).
#ifndef DISTRT_COMPUTE_ROUTINES_H
#define DISTRT_COMPUTE_ROUTINES_H

#include "runtime/format/compute.pb-c.h"
#include "runtime/format/compute_abi.h"

#include <stdbool.h>
#include <stdint.h>

// Why a library that was read from a file is malformed, or NULL. The rest of runtime/compute takes
// only libraries that pass. An instruction must give its routine exactly `pointer_count` pointers
// and `integer_count` integers, which are at most DISTRT_ROUTINE_MAX_ARGUMENTS in all.
const char *distrt_library_defect(const Distrt__Pb__Library *library);

// What a nonzero status word means, starting with the source location.
const char *distrt_library_failure(const Distrt__Pb__Library *library, uint32_t status);

#endif
