// Making errors. distrt.h has the functions that read them.
#ifndef DIST_RUNTIME_FORMAT_STATUS_H
#define DIST_RUNTIME_FORMAT_STATUS_H

#include "runtime/include/distrt.h"

// Never NULL: with no memory for the message, it returns a fixed DISTRT_OUT_OF_MEMORY error.
DISTRT_MUST_USE __attribute__((format(printf, 2, 3), returns_nonnull)) DistrtStatus
distrt_error(DistrtCode code, const char *format, ...);

// That fixed error, for a small allocation that failed.
DISTRT_MUST_USE __attribute__((returns_nonnull)) DistrtStatus distrt_out_of_memory(void);

// Consumes `status`, and returns it with "context: " in front. Success passes through.
DISTRT_MUST_USE __attribute__((format(printf, 2, 3))) DistrtStatus
distrt_status_wrap(DistrtStatus status, const char *format, ...);

#define DISTRT_TRY(expression)                                                                     \
  do {                                                                                             \
    DistrtStatus distrt_try_status = (expression);                                                 \
    if (distrt_try_status)                                                                         \
      return distrt_try_status;                                                                    \
  } while (0)

#endif
