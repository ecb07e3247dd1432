// Refuses a job that its hosts cannot hold. Linux grants memory that it does not have, and kills
// the process that touches it, so a failed allocation is not warning enough.
#ifndef DIST_TOOLS_DIST_RUN_MEMORY_H
#define DIST_TOOLS_DIST_RUN_MEMORY_H

#include "tools/dist-run/team.h"

// The bytes that this process could still use, within the limits of its host and cgroups.
int64_t memory_available(void);

// Collective. Adds up what the processes of each host need, and compares it with `available`.
bool memory_check(Team *team, int64_t needed, int64_t available, ToolError *error);

#endif
