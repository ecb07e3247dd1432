#include "runtime/format/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct DistrtError {
  DistrtCode code;
  // A flag rather than an address, because each back-end module has its own copy of this file.
  bool allocated;
  const char *message;
};

DistrtStatus distrt_out_of_memory(void) {
  static const struct DistrtError error = {DISTRT_OUT_OF_MEMORY, false, "out of memory"};
  return (DistrtStatus)&error;
}

// Returns NULL when out of memory.
static DistrtStatus format_error(DistrtCode code, const char *cause, const char *format,
                                 va_list arguments) {
  va_list copy;
  va_copy(copy, arguments);
  int length = vsnprintf(NULL, 0, format, copy);
  va_end(copy);
  if (length < 0)
    return NULL;
  size_t bytes = (size_t)length + (cause ? strlen(cause) + 2 : 0) + 1;
  struct DistrtError *error = malloc(sizeof *error + bytes);
  if (!error)
    return NULL;
  char *message = (char *)(error + 1);
  (void)vsnprintf(message, bytes, format, arguments);
  if (cause)
    (void)snprintf(message + length, bytes - (size_t)length, ": %s", cause);
  *error = (struct DistrtError){code, true, message};
  return error;
}

DistrtStatus distrt_error(DistrtCode code, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  DistrtStatus status = format_error(code, NULL, format, arguments);
  va_end(arguments);
  return status ? status : distrt_out_of_memory();
}

DistrtStatus distrt_status_wrap(DistrtStatus status, const char *format, ...) {
  if (!status)
    return NULL;
  va_list arguments;
  va_start(arguments, format);
  DistrtStatus wrapped = format_error(status->code, status->message, format, arguments);
  va_end(arguments);
  if (!wrapped)
    return status;
  distrt_status_free(status);
  return wrapped;
}

DistrtCode distrt_status_code(DistrtStatus status) {
  return status ? status->code : DISTRT_OK;
}

const char *distrt_status_message(DistrtStatus status) {
  return status ? status->message : "success";
}

void distrt_status_free(DistrtStatus status) {
  if (status && status->allocated)
    free(status);
}
