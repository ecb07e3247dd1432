// Checks what a file holds against the argument that it is to feed.
#ifndef DIST_TOOLS_DIST_RUN_MATCH_H
#define DIST_TOOLS_DIST_RUN_MATCH_H

#include "tools/dist-run/files/input_file.h"
#include "tools/dist-run/value.h"

typedef enum Leeway { LEEWAY_NONE, LEEWAY_EXACT, LEEWAY_CAST } Leeway;

// `wanted` is the shape of the whole argument, or of `whose` piece: "" or "rank 1's piece of ".
// The argument learns its `?` sizes.
bool match_argument(const StoredTensor *stored, const DistBox *wanted, const char *whose,
                    Leeway leeway, Value *argument, ToolError *error);

#endif
