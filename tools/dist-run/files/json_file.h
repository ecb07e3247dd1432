// The JSON files that lie beside a checkpoint's tensors.
#ifndef DIST_TOOLS_DIST_RUN_FILES_JSON_FILE_H
#define DIST_TOOLS_DIST_RUN_FILES_JSON_FILE_H

#include <jansson.h>

#include "tools/common/error.h"

// Reads what Python's json module writes. Numbers are not to be relied on. NULL on failure.
json_t *json_file_load(const char *path, ToolError *error);

#endif
