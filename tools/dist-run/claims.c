#include "tools/dist-run/claims.h"

#include <stdlib.h>
#include <unistd.h>

#include "tools/common/outputs.h"
#include "tools/dist-run/files/tied.h"

enum { WRITTEN = FILE_OTHER_OUTPUT << 1 };

bool claims_cover(const Team *team, int rank) {
  return team_leads(team) || team_runs(team, rank);
}

// Adds to the kinds at the path's place, and gives those that were there.
static bool claim(Claims *claims, const char *path, int kinds, int *out_earlier, ToolError *error) {
  if (!claims->kinds)
    claims->kinds = json_object();
  char *place = tool_output_place(path);
  *out_earlier = (int)json_integer_value(json_object_get(claims->kinds, place));
  bool ok = !place || json_object_set_new_nocheck(claims->kinds, place,
                                                  json_integer(*out_earlier | kinds)) == 0;
  free(place);
  return ok || TOOL_OUT_OF_MEMORY(error);
}

static bool add_input(Claims *claims, const char *path, FileKind kind, ToolError *error) {
  int earlier;
  return access(path, F_OK) != 0 || claim(claims, path, kind, &earlier, error);
}

static bool add_checkpoint(Claims *claims, const Checkpoint *checkpoint, ToolError *error) {
  static const FileKind kinds[] = {[ARCHIVE_ALONE] = FILE_PARAMS,
                                   [ARCHIVE_PART] = FILE_CHECKPOINT_PART,
                                   [ARCHIVE_SHARD] = FILE_SAVED_SHARD,
                                   [ARCHIVE_NPZ] = FILE_OTHER_INPUT};
  bool ok = true;
  for (size_t i = 0; ok && i < checkpoint->catalog.archive_count; i++) {
    const Archive *archive = checkpoint->catalog.archives[i];
    char config[PATH_MAX];
    ok = add_input(claims, archive->file.path, kinds[archive->kind], error) &&
         path_beside(archive->file.path, TIED_CONFIG_NAME, config, error) &&
         add_input(claims, config, FILE_OTHER_INPUT, error);
  }
  for (size_t i = 0; ok && i < json_array_size(checkpoint->indexes); i++)
    ok = add_input(claims, json_string_value(json_array_get(checkpoint->indexes, i)),
                   FILE_OTHER_INPUT, error);
  return ok;
}

bool claims_add_inputs(Claims *claims, const Sources *sources, const Team *team,
                       const Value *arguments, ToolError *error) {
  const Options *options = sources->options;
  bool ok = add_input(claims, options->program, FILE_PROGRAM, error) &&
            add_checkpoint(claims, &sources->checkpoint, error);
  for (size_t i = 0; ok && i < options->compile.rules.count; i++)
    ok = add_input(claims, options->compile.rules.items[i], FILE_PROGRAM, error);
  for (size_t i = 0; ok && i < options->inputs.count; i++)
    ok = add_input(claims, options->inputs.items[i], FILE_TENSOR, error);
  char path[PATH_MAX];
  for (int index = 0; options->input_shards && index < sources->count; index++)
    for (int rank = 0; ok && rank < team->world; rank++)
      if (claims_cover(team, rank) && distrt_tensor_holding(arguments[index].tensor, rank) &&
          sources_shard_path(sources, index, rank, path))
        ok = add_input(claims, path, FILE_OTHER_INPUT, error);
  return ok;
}

bool claims_add_output(Claims *claims, const char *path, FileKind kind, bool writes,
                       ToolError *error) {
  int earlier;
  if ((writes && !tool_output_probe(path, error)) || !claim(claims, path, WRITTEN, &earlier, error))
    return false;
  int others = earlier & ~(int)kind;
  if (others & WRITTEN)
    return TOOL_FAIL(error, "two outputs are both named %s", path);
  return !others ||
         TOOL_FAIL(error, "the output %s would replace %s", path,
                   others & FILE_PROGRAM ? "the program"
                   : others & (FILE_CHECKPOINT_PART | FILE_SAVED_SHARD)
                       ? "an input, one of the files of a checkpoint; save to another folder"
                       : "an input");
}

void claims_release(Claims *claims) {
  json_decref(claims->kinds);
  *claims = (Claims){0};
}
