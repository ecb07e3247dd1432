// The stages that every program goes through, whoever fills in its ranks:
//
//   create ranks -> the roles and their instructions -> check -> finish -> planner/emit
//
// Each returns false after an error or when the pool runs out.
#ifndef DIST_PLANNER_STAGES_STAGES_H
#define DIST_PLANNER_STAGES_STAGES_H

#include "planner/roles/roles.h"

// An exchange may have a route for each pair of ranks.
enum {
  DIST_MOST_BUSY_RANKS = 1 << 17,
  DIST_MOST_ROUTES = 1 << 25, // about 10 GB while the program is built
};

typedef struct DistStageObserver {
  void (*show)(void *state, const char *activity, size_t done, size_t total); // may be NULL
  void *state;
} DistStageObserver;

bool dist_program_create_ranks(DistProgram *program, int64_t world);

// The check across ranks.
bool dist_program_check(DistRoles *roles, DistStageObserver observer);

// Places results, and chooses rounds, waits and the arena.
bool dist_program_finish(DistProgram *program, DistStageObserver observer);

#endif
