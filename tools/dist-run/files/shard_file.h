// What --save-shards adds to safetensors: the files' names, and the metadata that says where each
// piece belongs. docs/checkpoints.md gives the format.
#ifndef DIST_TOOLS_DIST_RUN_FILES_SHARD_FILE_H
#define DIST_TOOLS_DIST_RUN_FILES_SHARD_FILE_H

#include "tools/dist-run/files/safetensors.h"
#include "tools/dist-run/files/weight.h"

typedef struct ShardFileName {
  char chars[64];
} ShardFileName;

ShardFileName shard_file_name(int number);

// The number in a file's name, or -1 if that is not a shard's.
int shard_file_number(const char *name);

// Describes a piece of a term of a tensor, with no boxes yet. NULL if memory ran out.
json_t *shard_file_describe(const DistBox *whole, const Terms *terms, int term);

// Adds a box of the tensor that the piece has from `at` on. False if memory ran out.
bool shard_file_add_box(json_t *description, const DistBox *box, const int64_t *at);

// Puts the descriptions, by name, into the index of file `number` of `count`.
bool shard_file_note(SafetensorsIndex *index, json_t *descriptions, int number, int count,
                     uint64_t digest, ToolError *error);

// If the file is a shard, fills in the archive's kind, digest and numbers, and sets
// `*out_descriptions`, which the caller releases. Otherwise that is NULL.
bool shard_file_read(const Safetensors *file, Archive *archive, json_t **out_descriptions,
                     ToolError *error);

// Adds a stored piece's boxes to its weight. The first piece gives that its shape and terms.
bool shard_file_place(json_t *description, const StoredTensor *piece, bool first, Weight *weight,
                      ToolError *error);

#endif
