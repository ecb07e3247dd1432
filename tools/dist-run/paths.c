#include "tools/dist-run/paths.h"

#include <stdlib.h>
#include <string.h>

#include "tools/common/outputs.h"

// A run may replace an input with its next value, which is a file of the same kind.
typedef enum FileKind { FILE_PROGRAM, FILE_TENSOR, FILE_PARAMS, FILE_RECORD } FileKind;

typedef struct Named {
  const char *const *paths; // NULL for an option that is not given
  size_t count;
  FileKind kind;
  bool written;
} Named;

typedef struct Claim {
  char *place;
  const Named *by;
} Claim;

bool paths_of_shard(const Options *options, int index, int rank, char out_path[PATH_MAX],
                    ToolError *error) {
  return snprintf(out_path, PATH_MAX, "%s/result%d.rank%d.npy", options->output_shards, index,
                  rank) < PATH_MAX ||
         TOOL_FAIL(error, "the path of --output-shards is too long");
}

static bool names_a_shard(const Options *options, const char *place) {
  const char *name = strrchr(place, '/') + 1;
  const char *rank = strstr(name, ".rank");
  char path[PATH_MAX];
  ToolError ignored;
  return options->output_shards && rank && strncmp(name, "result", strlen("result")) == 0 &&
         paths_of_shard(options, (int)strtol(name + strlen("result"), NULL, 10),
                        (int)strtol(rank + strlen(".rank"), NULL, 10), path, &ignored) &&
         tool_output_collides(path, place);
}

// Inputs claim their places first.
static bool check_output(const Options *options, const char *path, const Claim *claims,
                         const Claim *own, ToolError *error) {
  if (!tool_output_probe(path, error))
    return false;
  if (!own->place)
    return true;
  bool twice = names_a_shard(options, own->place);
  for (const Claim *other = claims; other < own; other++) {
    if (!other->place || strcmp(other->place, own->place) != 0)
      continue;
    if (!other->by->written && other->by->kind != own->by->kind)
      return TOOL_FAIL(error, "the output %s would replace %s", path,
                       other->by->kind == FILE_PROGRAM ? "the program" : "an input");
    twice |= other->by->written;
  }
  return !twice || TOOL_FAIL(error, "two outputs are both named %s", path);
}

bool paths_check(const Options *options, ToolError *error) {
  const char *records[] = {options->stats, options->trace, options->compile.report,
                           options->compile.explain_html};
  const Named all[] = {
      {&options->program, 1, FILE_PROGRAM, false},
      {options->compile.rules.items, options->compile.rules.count, FILE_PROGRAM, false},
      {options->inputs.items, options->inputs.count, FILE_TENSOR, false},
      {options->params.items, options->params.count, FILE_PARAMS, false},
      {options->outputs.items, options->outputs.count, FILE_TENSOR, true},
      {&options->save_params, 1, FILE_PARAMS, true},
      {records, sizeof records / sizeof *records, FILE_RECORD, true},
  };
  const Named *end = all + sizeof all / sizeof *all;
  size_t most = 0, count = 0;
  for (const Named *named = all; named < end; named++)
    most += named->count;
  Claim *claims = calloc(most, sizeof *claims);
  bool ok = claims || TOOL_OUT_OF_MEMORY(error);
  for (const Named *named = all; named < end; named++)
    for (size_t i = 0; ok && i < named->count; i++) {
      const char *path = named->paths[i];
      if (!path)
        continue;
      Claim *claim = &claims[count++];
      *claim = (Claim){tool_output_place(path), named};
      ok = !named->written || check_output(options, path, claims, claim, error);
    }
  while (count > 0)
    free(claims[--count].place);
  free(claims);
  return ok;
}
