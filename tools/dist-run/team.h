// The processes of a job, and what they tell each other outside the program.
//
// One process runs all ranks, or each runs one; then a process's number is its rank. Process 0
// leads: it writes the files that speak for all.
#ifndef DIST_TOOLS_DIST_RUN_TEAM_H
#define DIST_TOOLS_DIST_RUN_TEAM_H

#include <distrt.h>
#include <stdio.h>

#include "tools/common/error.h"

typedef struct Team {
  DistrtSession *session;
  int world;
  int first_rank, rank_count; // this process's
  int process_count;
  bool on_gpus;
  bool failure_shared; // all processes know of the failure, and the leader has printed it
} Team;

// Turns the runtime's status into an error, and frees it.
bool runtime_ok(DistrtStatus status, ToolError *error);

bool team_leads(const Team *team);
bool team_runs(const Team *team, int rank);

// The rest are collective.

// `out_all` has `size` bytes for each process.
bool team_allgather(const Team *team, const void *mine, size_t size, void *out_all,
                    ToolError *error);

// Replaces each number by the largest that any process has in its place.
bool team_maximum(const Team *team, int64_t *numbers, size_t count, ToolError *error);

// A barrier for the way out, when a further failure is not worth a message.
void team_meet(const Team *team);

// Ends work that each process did alone: true if `ok` on all of them. Otherwise the leader
// prints each distinct cause.
bool team_agree(Team *team, bool ok, ToolError *error);

// Writes each process's text in turn to the leader's `stream`, with `separator` between the texts
// that are not empty.
bool team_concatenate(const Team *team, const char *text, const char *separator, FILE *stream,
                      ToolError *error);

#endif
