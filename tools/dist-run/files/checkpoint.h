// Finds the files of what --params names: a file, an index, a folder or saved shards.
#ifndef DIST_TOOLS_DIST_RUN_FILES_CHECKPOINT_H
#define DIST_TOOLS_DIST_RUN_FILES_CHECKPOINT_H

#include "tools/dist-run/files/catalog.h"

// Zero-initialised, it is empty.
typedef struct Checkpoint {
  Catalog catalog;
  json_t *indexes; // a list of the paths of those that were read
  // The first shard that the others speak of and this host lacks, or "". It may not be needed here.
  char missing_shard[PATH_MAX];
} Checkpoint;

// Release the checkpoint whatever this returns.
bool checkpoint_add(Checkpoint *checkpoint, const char *path, ToolError *error);
void checkpoint_release(Checkpoint *checkpoint);

#endif
