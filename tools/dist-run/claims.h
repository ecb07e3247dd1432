// Checks the files that a run reads and writes against each other, before any work.
#ifndef DIST_TOOLS_DIST_RUN_CLAIMS_H
#define DIST_TOOLS_DIST_RUN_CLAIMS_H

#include "tools/dist-run/sources.h"

// A run may replace an input with its next value, which is a file of the same kind.
typedef enum FileKind {
  FILE_TENSOR = 1 << 0,
  FILE_PARAMS = 1 << 1,
  FILE_SAVED_SHARD = 1 << 2,
  FILE_PROGRAM = 1 << 3,
  FILE_CHECKPOINT_PART = 1 << 4,
  FILE_OTHER_INPUT = 1 << 5,
  FILE_OTHER_OUTPUT = 1 << 6,
} FileKind;

// Zero-initialised, it is empty.
typedef struct Claims {
  json_t *kinds; // of the files at each place
} Claims;

// The leader claims the files of all ranks, since they may share its file system, and the other
// processes claim their own.
bool claims_cover(const Team *team, int rank);

// Comes first.
bool claims_add_inputs(Claims *claims, const Sources *sources, const Team *team,
                       const Value *arguments, ToolError *error);

// Fails if the output would replace another one or an input of another kind, or if this process
// `writes` it and could not.
bool claims_add_output(Claims *claims, const char *path, FileKind kind, bool writes,
                       ToolError *error);

void claims_release(Claims *claims);

#endif
