#include "tools/common/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void tool_error_set(ToolError *error, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(error->message, sizeof error->message, format, arguments);
  va_end(arguments);
}

void tool_error_prefix(ToolError *error, const char *format, ...) {
  ToolError cause = *error, context;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(context.message, sizeof context.message, format, arguments);
  va_end(arguments);
  tool_error_set(error, "%s: %s", context.message, cause.message);
}
