#include "tools/dist-run/team.h"

#include <stdlib.h>
#include <string.h>

bool runtime_ok(DistrtStatus status, ToolError *error) {
  if (!status)
    return true;
  tool_error_set(error, "%s", distrt_status_message(status));
  distrt_status_free(status);
  return false;
}

bool team_leads(const Team *team) {
  return team->first_rank == 0;
}

bool team_runs(const Team *team, int rank) {
  return rank >= team->first_rank && rank < team->first_rank + team->rank_count;
}

bool team_allgather(const Team *team, const void *mine, size_t size, void *out_all,
                    ToolError *error) {
  if (team->process_count > 1)
    return runtime_ok(distrt_session_allgather(team->session, mine, size, out_all), error);
  memcpy(out_all, mine, size);
  return true;
}

bool team_maximum(const Team *team, int64_t *numbers, size_t count, ToolError *error) {
  if (team->process_count == 1 || count == 0)
    return true;
  int64_t *all = calloc(team->process_count, count * sizeof *all);
  bool ok = all ? team_allgather(team, numbers, count * sizeof *all, all, error)
                : TOOL_OUT_OF_MEMORY(error);
  for (size_t i = 0; ok && i < team->process_count * count; i++)
    if (all[i] > numbers[i % count])
      numbers[i % count] = all[i];
  free(all);
  return ok;
}

void team_meet(const Team *team) {
  ToolError ignored;
  team_maximum(team, &(int64_t){0}, 1, &ignored);
}

// `causes` has each process's message, or "".
static void print_causes(const Team *team, const ToolError *causes) {
  for (int process = 0; process < team->process_count; process++) {
    const char *message = causes[process].message;
    int first = -1, sharers = 0;
    for (int other = 0; *message && other < team->process_count; other++)
      if (strcmp(causes[other].message, message) == 0 && sharers++ == 0)
        first = other;
    if (first == process && sharers == 1)
      fprintf(stderr, "dist-run: on rank %d: %s\n", process, message);
    else if (first == process)
      fprintf(stderr, "dist-run: %s\n", message);
  }
}

static bool share_failure(const Team *team, const ToolError *mine) {
  ToolError ignored;
  ToolError *causes = calloc(team->process_count, sizeof *causes);
  bool shared = causes && team_allgather(team, mine, sizeof *mine, causes, &ignored);
  if (shared && team_leads(team))
    print_causes(team, causes);
  free(causes);
  return shared;
}

bool team_agree(Team *team, bool ok, ToolError *error) {
  if (team->process_count == 1)
    return ok;
  ToolError mine = {""};
  int64_t failed = !ok;
  if (!team_maximum(team, &failed, 1, ok ? error : &mine))
    return false;
  if (!failed)
    return true;
  if (ok)
    tool_error_set(error, "another rank failed");
  else
    tool_error_set(&mine, "%s", error->message);
  team->failure_shared = share_failure(team, &mine);
  return false;
}

static bool receive_text(const Team *team, int process, char **out_text, ToolError *error) {
  uint64_t size;
  *out_text = NULL;
  if (!runtime_ok(distrt_session_receive(team->session, process, sizeof size, &size), error))
    return false;
  *out_text = malloc(size);
  return *out_text
             ? runtime_ok(distrt_session_receive(team->session, process, size, *out_text), error)
             : TOOL_OUT_OF_MEMORY(error);
}

bool team_concatenate(const Team *team, const char *text, const char *separator, FILE *stream,
                      ToolError *error) {
  if (!team_leads(team)) {
    uint64_t size = strlen(text) + 1;
    return runtime_ok(distrt_session_send(team->session, 0, &size, sizeof size), error) &&
           runtime_ok(distrt_session_send(team->session, 0, text, size), error);
  }
  fputs(text, stream);
  bool ok = true, begun = *text;
  for (int process = 1; ok && process < team->process_count; process++) {
    char *theirs;
    ok = receive_text(team, process, &theirs, error);
    if (ok && *theirs) {
      fprintf(stream, "%s%s", begun ? separator : "", theirs);
      begun = true;
    }
    free(theirs);
  }
  return ok;
}
