// Names for unfinished files, which say whose they are so that a later run can clear them away.
#ifndef DIST_TOOLS_COMMON_HIDDEN_FILES_H
#define DIST_TOOLS_COMMON_HIDDEN_FILES_H

#include <stdbool.h>

enum { TOOL_HIDDEN_NAME_BYTES = 64 };

// A fresh name. Leaves the reason in errno when it fails.
bool tool_hidden_name(char out_name[TOOL_HIDDEN_NAME_BYTES]);

// Removes the files in `directory` that were given such names by processes of this host that have
// ended. Another host's may still be in use.
void tool_hidden_sweep(const char *directory);

#endif
