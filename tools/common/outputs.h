// Output files that appear together and whole, or not at all.
//
// Each is written beside its destination, and all get their names at the end, so a file that is
// already there survives a failed run or a full disk. Until then a file has no name at all, so a
// killed process leaves nothing. Where the file system or the limit on open files forbids that, it
// has a hidden name, which the next run in that directory clears away.
//
// A symbolic link is written through. "-", /dev/stdout, pipes and devices cannot be renamed over:
// their bytes wait in memory.
#ifndef DIST_TOOLS_COMMON_OUTPUTS_H
#define DIST_TOOLS_COMMON_OUTPUTS_H

#include <pthread.h>
#include <stdint.h>
#include <stdio.h>

#include "tools/common/error.h"

typedef struct ToolOutput ToolOutput;

typedef struct ToolOutputs {
  pthread_mutex_t lock; // held while names change on disk, so that an interrupt sees them all
  ToolOutput *newest;
  void *swept; // a tsearch tree of the directories that have been cleared
} ToolOutputs;

#define TOOL_OUTPUTS_INIT ((ToolOutputs){.lock = PTHREAD_MUTEX_INITIALIZER})

// Whether a file could be written at `path`: ask before long work. Leaves nothing behind.
bool tool_output_probe(const char *path, ToolError *error);

// The absolute name, with no links, of the file that writing `path` would make or replace. The
// caller frees it. NULL for a stream, and for a path that cannot be written.
char *tool_output_place(const char *path);

// Whether two paths have one place, however they are spelled.
bool tool_output_collides(const char *one, const char *other);

// Starts a file, which `outputs` owns. NULL on failure.
ToolOutput *tool_outputs_open(ToolOutputs *outputs, const char *path, ToolError *error);

// Starts a file, writes all of it and closes it.
bool tool_outputs_write(ToolOutputs *outputs, const char *path, const void *bytes, size_t size,
                        ToolError *error);

// Has a successful commit remove a file that the new ones make stale.
bool tool_outputs_remove(ToolOutputs *outputs, const char *path, ToolError *error);

// Makes a directory and its missing parents. Those that it makes go again unless there is a commit.
bool tool_outputs_make_directory(ToolOutputs *outputs, const char *path, ToolError *error);

// The file's stream, which can seek. Errors on it need no checks: closing reports them.
FILE *tool_output_stream(ToolOutput *output);

// Writes at an offset, past the stream's buffer. Do not mix the two on one file.
bool tool_output_write_at(ToolOutput *output, int64_t offset, const void *bytes, size_t size,
                          ToolError *error);

// Finishes a file early, to free its buffer or to learn that it is whole.
bool tool_output_close(ToolOutput *output, ToolError *error);

// The part of a commit that writes, and so can find a disk full: closes all the files and sends the
// streams. Processes that commit together call it first, and agree on its outcome.
bool tool_outputs_finish(ToolOutputs *outputs, ToolError *error);

// Finishes the files and gives them their names. On failure every name has its old content.
bool tool_outputs_commit(ToolOutputs *outputs, ToolError *error);

// Removes whatever was not committed and frees the rest. Always call it.
void tool_outputs_release(ToolOutputs *outputs);

// For a process about to end, from any thread: removes whatever was not committed, and keeps the
// lock so that nothing more appears.
void tool_outputs_abandon(ToolOutputs *outputs);

#endif
