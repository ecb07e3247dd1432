// Decides where each argument's value comes from, and checks the files before any memory is spent.
#ifndef DIST_TOOLS_DIST_RUN_SOURCES_H
#define DIST_TOOLS_DIST_RUN_SOURCES_H

#include "tools/dist-run/files/checkpoint.h"
#include "tools/dist-run/options.h"
#include "tools/dist-run/value.h"

typedef enum SourceKind {
  SOURCE_NONE,
  SOURCE_PARAMS,
  SOURCE_SHARDS,
  SOURCE_INPUT,
  SOURCE_RANDOM
} SourceKind;

typedef struct Source {
  SourceKind kind;
  InputFile file; // for SOURCE_INPUT
  StoredTensor stored;
  Weight *weight; // for SOURCE_PARAMS, unless only other hosts have files with it
  double piece_totals[DIST_MAX_DIMS]; // of this process's shards, along each `?` dim that is cut
} Source;

// Zero-initialised, it is closed.
typedef struct Sources {
  const Options *options;
  Checkpoint checkpoint; // of all --params
  Source *items;         // one for each argument
  int count;
} Sources;

// Collective. Fills in the arguments' `?` sizes. Close the sources whatever this returns.
bool sources_open(Sources *sources, const Options *options, Team *team, Value *arguments, int count,
                  ToolError *error);
void sources_close(Sources *sources);

// Where --input-shards has a rank's piece of an argument. False if that is too long.
bool sources_shard_path(const Sources *sources, int index, int rank, char out_path[PATH_MAX]);

// Opens and checks the file with a rank's piece. Close the file whatever this returns.
bool sources_open_shard(const Sources *sources, int index, Value *argument, int rank,
                        InputFile *out_file, StoredTensor *out_tensor, ToolError *error);

#endif
