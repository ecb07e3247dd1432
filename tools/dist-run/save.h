// Writes checkpoints: whole for --save-params, or each rank's pieces for --save-shards.
#ifndef DIST_TOOLS_DIST_RUN_SAVE_H
#define DIST_TOOLS_DIST_RUN_SAVE_H

#include "tools/dist-run/claims.h"
#include "tools/dist-run/files/safetensors.h"
#include "tools/dist-run/job.h"

// The name under which a result is saved, or NULL. An update takes its argument's name, so that
// --params finds it again.
const char *save_name_of(const Job *job, const Value *result);

// Adds the results that have such names, with empty shapes if `names_only`. A slot's owner is its
// value's place in `job->arguments`.
bool save_list_results(const Job *job, bool names_only, SafetensorsIndex *index, ToolError *error);

// These check before the run, each process alone. The folder of the shards must exist by then.
bool save_params_check(const Job *job, ToolError *error);
bool save_shards_check(const Job *job, Claims *claims, ToolError *error);

// Collective. These add the files to the job's outputs.
bool save_params_write(Job *job, ToolError *error);
bool save_shards_write(Job *job, ToolError *error);

#endif
