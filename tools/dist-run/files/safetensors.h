// The safetensors format: a length, a JSON index of that length, and then the tensors' bytes.
#ifndef DIST_TOOLS_DIST_RUN_FILES_SAFETENSORS_H
#define DIST_TOOLS_DIST_RUN_FILES_SAFETENSORS_H

#include <jansson.h>
#include <stdio.h>

#include "tools/dist-run/files/input_file.h"

// The index of a file, which must outlive it.
typedef struct Safetensors {
  const InputFile *file;
  json_t *index;
  int64_t data_offset;
} Safetensors;

// Reads and checks the index alone. Release it whatever this returns.
bool safetensors_read(const InputFile *file, Safetensors *out_archive, ToolError *error);
void safetensors_release(Safetensors *archive);

bool safetensors_has(const Safetensors *archive, const char *name);
bool safetensors_find(const Safetensors *archive, const char *name, StoredTensor *out_tensor,
                      ToolError *error);

// The file's strings by key, or NULL.
json_t *safetensors_metadata(const Safetensors *archive);

// A list of sizes in JSON, as the index has them.
bool safetensors_parse_sizes(const json_t *sizes, int *out_count, int64_t out_sizes[DIST_MAX_DIMS]);
json_t *safetensors_sizes(int count, const int64_t *sizes);

enum { SAFETENSORS_KEPT = -1 };

typedef struct SafetensorsSlot {
  const char *name;
  int owner; // the caller's number for the tensor, or SAFETENSORS_KEPT
  int64_t bytes;
  int precedence;
} SafetensorsSlot;

// Zero-initialise it, add the tensors, arrange it, write it, and then write the elements of each
// slot in turn. Names must outlive it.
typedef struct SafetensorsIndex {
  json_t *entries, *metadata;
  SafetensorsSlot *slots;
  size_t count, capacity;
} SafetensorsIndex;

bool safetensors_index_add(SafetensorsIndex *index, const char *name, int owner,
                           const DistElementInfo *element, const DistBox *shape, ToolError *error);
bool safetensors_index_has(const SafetensorsIndex *index, const char *name);

// Adds the archive's tensors whose names are still free, of any type, and takes its metadata.
bool safetensors_index_keep(SafetensorsIndex *index, const Safetensors *archive, ToolError *error);

bool safetensors_index_note(SafetensorsIndex *index, const char *key, const char *text,
                            ToolError *error);

// Orders the slots as the safetensors library does, which aligns each tensor to its element size.
void safetensors_index_arrange(SafetensorsIndex *index);

bool safetensors_index_write(const SafetensorsIndex *index, FILE *stream, ToolError *error);
void safetensors_index_release(SafetensorsIndex *index);

// Writes the bytes of a slot that was kept from `archive`.
bool safetensors_copy(const Safetensors *archive, const SafetensorsSlot *slot, FILE *stream,
                      ToolError *error);

#endif
