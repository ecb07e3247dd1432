// Turns the ranks' buffers into row-major bytes, through a few slabs of memory at any size.
#ifndef DIST_TOOLS_DIST_RUN_ASSEMBLE_H
#define DIST_TOOLS_DIST_RUN_ASSEMBLE_H

#include "tools/dist-run/value.h"

// Collective. Writes the whole tensor, a partial one reduced, to the leader's `stream`.
bool assemble_whole(const Value *value, const Team *team, FILE *stream, ToolError *error);

// Writes the buffer, of shape `piece`, of a rank of this process.
bool assemble_piece(const Value *value, const Team *team, int rank, const DistBox *piece,
                    FILE *stream, ToolError *error);

#endif
