// A thread for each rank of this process that has work. The caller's own thread is member 0.
#ifndef DIST_RUNTIME_CORE_TEAM_H
#define DIST_RUNTIME_CORE_TEAM_H

#include "runtime/format/status.h"

typedef struct DistrtTeam DistrtTeam;
typedef void DistrtTeamWork(void *context, int member);

// Destroy the team even after an error.
DISTRT_MUST_USE DistrtStatus distrt_team_create(int size, DistrtTeamWork *work, void *context,
                                                DistrtTeam **out_team);
// Has every member do the work once, and returns when all have.
void distrt_team_run(DistrtTeam *team);
void distrt_team_destroy(DistrtTeam *team); // takes NULL

#endif
