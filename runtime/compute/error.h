#ifndef DISTRT_COMPUTE_ERROR_H
#define DISTRT_COMPUTE_ERROR_H

#include <stdbool.h>
#include <stdio.h>

typedef struct DistrtComputeError {
  char text[512];
} DistrtComputeError;

// Fills in an error, and is false.
#define DISTRT_COMPUTE_FAIL(error, ...)                                                            \
  (snprintf((error)->text, sizeof(error)->text, __VA_ARGS__), false)

#endif
