// The safetensors format: a length, a JSON index of that length, and then the tensors' bytes.
#ifndef DIST_TOOLS_DIST_RUN_FILES_SAFETENSORS_H
#define DIST_TOOLS_DIST_RUN_FILES_SAFETENSORS_H

#include <jansson.h>
#include <stdio.h>

#include "tools/dist-run/files/input_file.h"

// Zero-initialised, it is closed.
typedef struct Safetensors {
  InputFile file;
  json_t *index;
  int64_t data_offset;
} Safetensors;

// Reads and checks the index alone. Close it whatever this returns.
bool safetensors_open(const char *path, Safetensors *out_archive, ToolError *error);
void safetensors_close(Safetensors *archive);

bool safetensors_has(const Safetensors *archive, const char *name);
bool safetensors_find(const Safetensors *archive, const char *name, StoredTensor *out_tensor,
                      ToolError *error);

// Zero-initialise it, add the tensors, write it, and then write their elements in the same order.
typedef struct SafetensorsIndex {
  json_t *entries;
  int64_t data_bytes;
} SafetensorsIndex;

bool safetensors_index_add(SafetensorsIndex *index, const char *name, const Element *element,
                           const Shape *shape, ToolError *error);
bool safetensors_index_write(const SafetensorsIndex *index, FILE *stream, ToolError *error);
void safetensors_index_release(SafetensorsIndex *index);

#endif
