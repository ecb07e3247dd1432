// Fills arguments' buffers from their sources.
#ifndef DIST_TOOLS_DIST_RUN_FEED_H
#define DIST_TOOLS_DIST_RUN_FEED_H

#include "tools/dist-run/sources.h"

// Fills this process's pieces of one argument, reading no more of a file than those.
bool feed_argument(const Sources *sources, const Team *team, int index, Value *argument,
                   ToolError *error);

#endif
