// One run of dist-run, from a loaded program to its results in buffers.
#ifndef DIST_TOOLS_DIST_RUN_JOB_H
#define DIST_TOOLS_DIST_RUN_JOB_H

#include "tools/common/outputs.h"
#include "tools/common/progress.h"
#include "tools/dist-run/sources.h"

// How long calls took on the slowest rank.
typedef struct Timing {
  int64_t *nanoseconds; // of the last calls; NULL if none is timed
  int64_t calls;
  int64_t last_start_ns; // on CLOCK_MONOTONIC
} Timing;

typedef struct Job {
  const Options *options;
  const DistrtProgram *program;
  ToolOutputs *outputs;
  ToolProgress progress;
  Team team;
  Value *arguments, *results;
  int argument_count, result_count;
  Sources sources;
  int64_t available_memory; // before the job took any
  Timing timing;
} Job;

// These are collective, and come in this order. Set the job's first three fields and zero the rest.

// Joins the other processes.
bool job_start(Job *job, ToolError *error);

// Checks the inputs, allocates and binds all buffers, and fills the arguments.
bool job_prepare(Job *job, ToolError *error);

// Makes the calls that --repeat and --steps ask for. The times end up sorted.
bool job_run(Job *job, ToolError *error);

// Not collective. After a failure that the other processes do not know of, this ends them.
void job_release(Job *job, bool failed);

double job_median_us(const Job *job);

// A file that the leader writes for all. Both fields are NULL in the other processes.
typedef struct JobFile {
  ToolOutput *output;
  FILE *stream;
} JobFile;

// Collective.
bool job_open_file(Job *job, const char *path, JobFile *out_file, ToolError *error);
bool job_close_file(Job *job, JobFile file, ToolError *error);

#endif
