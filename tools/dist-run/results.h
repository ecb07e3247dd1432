// Writes and prints results.
#ifndef DIST_TOOLS_DIST_RUN_RESULTS_H
#define DIST_TOOLS_DIST_RUN_RESULTS_H

#include "tools/dist-run/job.h"

// Collective. Checks, before the run, that every output could be written.
bool results_check(Job *job, ToolError *error);

// Collective. Adds the files of --output, --output-shards and the --save options to the job's
// outputs.
bool results_write(Job *job, ToolError *error);

// Collective. Prints the small results, under a step's number unless that is 0.
bool results_print(Job *job, int64_t step, ToolError *error);

#endif
