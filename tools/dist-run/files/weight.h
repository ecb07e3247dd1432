// A named tensor of a checkpoint, which files hold whole or in pieces, and the reading of any box
// of it as any type.
#ifndef DIST_TOOLS_DIST_RUN_FILES_WEIGHT_H
#define DIST_TOOLS_DIST_RUN_FILES_WEIGHT_H

#include "tools/dist-run/files/npz.h"
#include "tools/dist-run/files/terms.h"

typedef enum ArchiveKind {
  ARCHIVE_ALONE, // a safetensors file that stands by itself
  ARCHIVE_PART,  // one of an index's several
  ARCHIVE_SHARD, // one that --save-shards wrote
  ARCHIVE_NPZ,
} ArchiveKind;

// A file that holds weights.
typedef struct Archive {
  InputFile file;
  ArchiveKind kind;
  Npz *npz;
  // For a shard: the files of one save share a digest, and are numbered from 0.
  char digest[17];
  int number, count;
} Archive;

typedef struct Fragment Fragment;

typedef struct Weight {
  char *name;
  const Archive *archive; // the first that holds any of it
  const Archive *rival;   // one that has another tensor of this name, or NULL
  // The whole tensor's type and shape. In a .npz file, `offset` is the member's number.
  StoredTensor whole;
  Terms terms;
  Fragment *fragments, *last_fragment;
} Weight;

// Notes that `stored` holds `box` of one term of the weight, from the index `at` on.
bool weight_add_fragment(Weight *weight, const StoredTensor *stored, const int64_t *at,
                         const DistBox *box, int term, ToolError *error);

// Takes NULL.
void weight_destroy(Weight *weight);

typedef struct WeightReader {
  const Weight *weight;
  InputFile unpacked; // from a .npz file
  StoredTensor member;
  bool overflowed; // a float was too large for the type that it was read as
} WeightReader;

// Close the reader whatever this returns.
bool weight_reader_open(const Weight *weight, WeightReader *out_reader, ToolError *error);
void weight_reader_close(WeightReader *reader);

// Reads a box into dense row-major memory, reducing a partial weight. The conversion to `element`
// must not be a refused one; an integer that it cannot hold is an error.
bool weight_read(WeightReader *reader, const DistBox *box, const DistElementInfo *element,
                 void *out_elements, ToolError *error);

#endif
