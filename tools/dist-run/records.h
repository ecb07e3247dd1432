// Records of a run: the files of --stats and --trace, each with all ranks in it.
#ifndef DIST_TOOLS_DIST_RUN_RECORDS_H
#define DIST_TOOLS_DIST_RUN_RECORDS_H

#include "tools/dist-run/job.h"

// Collective. Adds those that were asked for to the job's outputs.
bool records_write(Job *job, ToolError *error);

#endif
