// Reading from files, and reading one box of a tensor that a file stores.
#ifndef DIST_TOOLS_DIST_RUN_FILES_INPUT_FILE_H
#define DIST_TOOLS_DIST_RUN_FILES_INPUT_FILE_H

#include <limits.h>
#include <sys/stat.h>

#include "core/box_walk.h"
#include "core/convert.h"
#include "tools/common/error.h"
#include "tools/dist-run/files/shape_text.h"

// Zero-initialised, it is closed.
typedef struct InputFile {
  char *path;
  int fd; // -1 while it rests
  int64_t size;
  bool can_rest;
  struct stat opened; // what the path led to
} InputFile;

// "-" is standard input. A pipe is drained into memory, so that it can be read at any offset.
bool input_file_open(const char *path, InputFile *out_file, ToolError *error);
void input_file_close(InputFile *file);

// Gives up the descriptor once a quarter are in use, so that files can outnumber those. After this
// only stored_tensor_read may be used, which opens the file again and fails if it has changed.
void input_file_rest(InputFile *file);

bool input_file_read(const InputFile *file, int64_t offset, size_t size, void *out_bytes,
                     ToolError *error);

// The path of `name` in the folder that `path` spells. Links are not followed: in Hugging Face's
// cache each file is a link into a folder of hashes.
bool path_beside(const char *path, const char *name, char out_path[PATH_MAX], ToolError *error);

// Says what a file seems to be from its first bytes, such as "a zip archive"; NULL if unknown.
const char *input_file_guess_kind(const InputFile *file);

// Where and how a file stores a tensor. Whoever makes one has checked that the file is that long.
typedef struct StoredTensor {
  const InputFile *file;
  int64_t offset;
  const DistElementInfo *element; // NULL for a type that Dist does not have
  char type_name[32];
  DistBox shape;
  bool fortran_order, big_endian;
  bool untyped; // the file's code is that of several types, and `element` is any of them
} StoredTensor;

// Whether the stored bytes are elements of this type as they are.
bool stored_tensor_is(const StoredTensor *tensor, const DistElementInfo *element);

// Reads a box into dense row-major memory, through no more than a small window.
bool stored_tensor_read(const StoredTensor *tensor, const DistBox *box, void *out_elements,
                        ToolError *error);

#endif
