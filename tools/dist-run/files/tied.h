// The weights that transformers' save_pretrained leaves out because they are tied to another.
#ifndef DIST_TOOLS_DIST_RUN_FILES_TIED_H
#define DIST_TOOLS_DIST_RUN_FILES_TIED_H

#include "tools/dist-run/files/catalog.h"

#define TIED_CONFIG_NAME "config.json"

// Sets `*out_weight` to the one that `name` is tied to, or to NULL.
bool tied_find(const Catalog *catalog, const char *name, Weight **out_weight, ToolError *error);

#endif
