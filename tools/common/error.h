// A failure's message on its way up to main, and the tools' exit statuses.
#ifndef DIST_TOOLS_COMMON_ERROR_H
#define DIST_TOOLS_COMMON_ERROR_H

#include <stdbool.h>

enum { TOOL_EXIT_DONE = 0, TOOL_EXIT_FAILED = 1, TOOL_EXIT_USAGE = 2 };

typedef struct ToolError {
  char message[2048];
} ToolError;

void tool_error_set(ToolError *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

// Puts "CONTEXT: " before the message.
void tool_error_prefix(ToolError *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

// These evaluate to false, for `return TOOL_FAIL(error, ...)`. They are macros so that static
// analysis sees that.
#define TOOL_FAIL(error, ...) (tool_error_set((error), __VA_ARGS__), false)
#define TOOL_FAIL_IN(error, ...) (tool_error_prefix((error), __VA_ARGS__), false)
#define TOOL_OUT_OF_MEMORY(error) TOOL_FAIL((error), "out of memory")

#endif
