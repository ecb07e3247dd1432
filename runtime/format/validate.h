// Checks the part of a program that all ranks share.
#ifndef DIST_RUNTIME_FORMAT_VALIDATE_H
#define DIST_RUNTIME_FORMAT_VALIDATE_H

#include "runtime/format/program.pb-c.h"
#include "runtime/format/status.h"

// Checks every index and enum outside `ranks`, which it does not look at.
DISTRT_MUST_USE DistrtStatus distrt_program_validate(const Distrt__Pb__Program *program);

// "" for an index that is out of range.
const char *distrt_program_location(const Distrt__Pb__Program *program, uint32_t location);

#define DISTRT_REQUIRE(condition, ...)                                                             \
  do {                                                                                             \
    if (!(condition))                                                                              \
      return distrt_error(DISTRT_INVALID_PROGRAM, __VA_ARGS__);                                    \
  } while (0)

#endif
