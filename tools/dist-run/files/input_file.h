// Reading from files, and reading one box of a tensor that a file stores.
#ifndef DIST_TOOLS_DIST_RUN_FILES_INPUT_FILE_H
#define DIST_TOOLS_DIST_RUN_FILES_INPUT_FILE_H

#include "tools/common/error.h"
#include "tools/dist-run/files/box.h"

// Zero-initialised, it is closed.
typedef struct InputFile {
  char *path;
  int fd;
  int64_t size;
} InputFile;

// "-" is standard input. A pipe is drained into memory, so that it can be read at any offset.
bool input_file_open(const char *path, InputFile *out_file, ToolError *error);
void input_file_close(InputFile *file);

bool input_file_read(const InputFile *file, int64_t offset, size_t size, void *out_bytes,
                     ToolError *error);

// Says what a file seems to be from its first bytes, such as "a zip archive"; NULL if unknown.
const char *input_file_guess_kind(const InputFile *file);

// Where and how a file stores a tensor. Whoever makes one has checked that the file is that long.
typedef struct StoredTensor {
  const InputFile *file;
  int64_t offset;
  const Element *element; // NULL for a type that Dist does not have
  char type_name[32];
  Shape shape;
  bool fortran_order, big_endian;
} StoredTensor;

// Reads a box into dense row-major memory, through no more than a small window.
bool stored_tensor_read(const StoredTensor *tensor, const Box *box, void *out_elements,
                        ToolError *error);

#endif
