// The weights of any number of files, by name. No tensor's elements are read.
#ifndef DIST_TOOLS_DIST_RUN_FILES_CATALOG_H
#define DIST_TOOLS_DIST_RUN_FILES_CATALOG_H

#include <jansson.h>

#include "tools/dist-run/files/weight.h"

// Zero-initialised, it is empty.
typedef struct Catalog {
  Archive **archives;
  Weight **weights;
  size_t archive_count, weight_count;
  json_t *archive_numbers; // by device and inode
  json_t *weight_numbers;  // by name
  json_t *aliases;         // the files' metadata, any entry of which may be one
} Catalog;

// Adds a safetensors or .npz file, unless it is there already. With an index's `weight_map`, leaves
// out the tensors that it puts in another file than `own_name`. NULL on failure.
Archive *catalog_add(Catalog *catalog, const char *path, const json_t *weight_map,
                     const char *own_name, ToolError *error);
void catalog_release(Catalog *catalog);

// The file that `path` leads to, by any name; NULL if it is not in the catalog.
const Archive *catalog_archive_at(const Catalog *catalog, const char *path);

// These give NULL if there is none. An alias is a name that a file's metadata maps to a tensor's.
Weight *catalog_find(const Catalog *catalog, const char *name);
Weight *catalog_find_alias(const Catalog *catalog, const char *name);

// Before a weight is used: checks that its name is that of one tensor, and learns its type and
// shape if those have not been read yet.
bool catalog_settle(Weight *weight, ToolError *error);

#endif
