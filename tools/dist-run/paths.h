// Checks the files that a command line names against each other, before any work.
#ifndef DIST_TOOLS_DIST_RUN_PATHS_H
#define DIST_TOOLS_DIST_RUN_PATHS_H

#include <limits.h>

#include "tools/dist-run/options.h"

// Where --output-shards puts a rank's piece of a result.
bool paths_of_shard(const Options *options, int index, int rank, char out_path[PATH_MAX],
                    ToolError *error);

// For the process that writes the whole files: each can be written, and none would replace another
// output, or an input of another kind.
bool paths_check(const Options *options, ToolError *error);

#endif
