#include "tools/dist-run/sources.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/dist-run/files/npy.h"

static bool shape_fits(const Shape *shape, const Shape *wanted) {
  bool fits = shape->dims == wanted->dims;
  for (int dim = 0; fits && dim < shape->dims; dim++)
    fits = wanted->size[dim] < 0 || wanted->size[dim] == shape->size[dim];
  return fits;
}

// Checks a stored tensor against the whole argument or a piece of it, and learns `?` sizes from it.
static bool match(const StoredTensor *stored, const Shape *wanted, const char *whose,
                  Value *argument, ToolError *error) {
  const Element *element = argument->element;
  bool fits = shape_fits(&stored->shape, wanted);
  if (!fits || stored->element != element)
    return TOOL_FAIL(error, "%s%s must be tensor<%s>, but %s holds tensor<%s>%s%s", whose,
                     argument->label, shape_text(wanted, element->name).chars, stored->file->path,
                     shape_text(&stored->shape, stored->type_name).chars,
                     fits ? "; convert it to " : "", fits ? element->numpy_name : "");
  for (int dim = 0; dim < wanted->dims; dim++)
    if (wanted->size[dim] < 0)
      argument->shape.size[dim] = stored->shape.size[dim];
  return true;
}

static bool shard_path(const Sources *sources, int index, int rank, char out_path[PATH_MAX]) {
  return snprintf(out_path, PATH_MAX, "%s/arg%d.rank%d.npy", sources->options->input_shards, index,
                  rank) < PATH_MAX;
}

bool sources_open_shard(const Sources *sources, int index, Value *argument, int rank,
                        InputFile *out_file, StoredTensor *out_tensor, ToolError *error) {
  char path[PATH_MAX], whose[40];
  Box piece;
  *out_file = (InputFile){0};
  snprintf(whose, sizeof whose, "rank %d's piece of ", rank);
  if (!value_piece(argument, rank, &piece) || !shard_path(sources, index, rank, path))
    return TOOL_FAIL(error, "%s%s has no path", whose, argument->label);
  if (!input_file_open(path, out_file, error))
    return TOOL_FAIL_IN(error, "%s%s", whose, argument->label);
  return npy_read_header(out_file, out_tensor, error) &&
         match(out_tensor, &piece.shape, whose, argument, error);
}

static bool check_shards(const Sources *sources, const Team *team, int index, Value *argument,
                         ToolError *error) {
  bool ok = true;
  for (int rank = team->first_rank; ok && team_runs(team, rank); rank++) {
    if (!distrt_tensor_piece(argument->tensor, rank))
      continue;
    InputFile file;
    StoredTensor stored;
    ok = sources_open_shard(sources, index, argument, rank, &file, &stored, error);
    input_file_close(&file);
  }
  return ok;
}

static bool open_archives(Sources *sources, ToolError *error) {
  const ToolList *paths = &sources->options->params;
  for (size_t i = 0; i < paths->count; i++)
    if (!safetensors_open(paths->items[i], &sources->archives[i], error))
      return false;
  const char *folder = sources->options->input_shards;
  struct stat info;
  return !folder || (stat(folder, &info) == 0 && S_ISDIR(info.st_mode)) ||
         TOOL_FAIL(error, "--input-shards %s is not a directory", folder);
}

// Sets found[i] if any process sees a shard of argument i; hosts may each have just their own.
static bool find_shards(const Sources *sources, const Team *team, int64_t *found,
                        ToolError *error) {
  if (!sources->options->input_shards)
    return true;
  char path[PATH_MAX];
  for (int index = 0; index < sources->count; index++)
    for (int rank = team->first_rank; !found[index] && team_runs(team, rank); rank++)
      found[index] = shard_path(sources, index, rank, path) && access(path, F_OK) == 0;
  return team_maximum(team, found, sources->count, error);
}

static bool choose_params(Sources *sources, const Value *arguments, ToolError *error) {
  const ToolList *paths = &sources->options->params;
  bool used = paths->count == 0;
  for (int index = 0; index < sources->count; index++) {
    const char *name = arguments[index].tensor->name;
    Source *source = &sources->items[index];
    for (size_t i = 0; *name && i < paths->count; i++) {
      if (!safetensors_has(&sources->archives[i], name))
        continue;
      if (source->kind == SOURCE_PARAMS)
        return TOOL_FAIL(error, "%s is in both %s and %s", arguments[index].label,
                         source->stored.file->path, paths->items[i]);
      if (!safetensors_find(&sources->archives[i], name, &source->stored, error))
        return false;
      source->kind = SOURCE_PARAMS;
      used = true;
    }
  }
  for (int index = 0; !used && index < sources->count; index++)
    if (*arguments[index].tensor->name)
      return TOOL_FAIL(error, "%s has no tensor for %s, nor for any other argument",
                       paths->items[0], arguments[index].label);
  return used || TOOL_FAIL(error, "--params feeds arguments by dist.name, and none has one");
}

static bool refuse_unfed(const Sources *sources, int index, const Value *argument,
                         ToolError *error) {
  const Options *options = sources->options;
  ToolError looked = {""};
  int rank = 0;
  while (options->input_shards && !distrt_tensor_piece(argument->tensor, rank))
    rank++;
  if (options->params.count && *argument->tensor->name)
    tool_error_set(&looked, ": --params has no tensor of that name");
  else if (options->input_shards)
    tool_error_set(&looked, ": there is no %s/arg%d.rank%d.npy", options->input_shards, index,
                   rank);
  return TOOL_FAIL(error,
                   "%s, tensor<%s>, has no value%s; give it with --input, --input-shards, --params "
                   "or --random-inputs",
                   argument->label, shape_text(&argument->shape, argument->element->name).chars,
                   looked.message);
}

static bool held_by_any(const Value *argument, int first_rank, int count) {
  for (int rank = first_rank; rank < first_rank + count; rank++)
    if (distrt_tensor_piece(argument->tensor, rank))
      return true;
  return false;
}

static bool choose_kinds(Sources *sources, const Team *team, const Value *arguments,
                         const int64_t *has_shards, ToolError *error) {
  const Options *options = sources->options;
  // An --input for every argument leaves no doubt which is whose.
  bool only_inputs = options->inputs.count == (size_t)sources->count;
  if (!only_inputs && !choose_params(sources, arguments, error))
    return false;
  size_t inputs_taken = 0;
  for (int index = 0; index < sources->count; index++) {
    SourceKind *kind = &sources->items[index].kind;
    if (*kind == SOURCE_PARAMS)
      continue;
    if (has_shards[index] && !only_inputs) {
      *kind = SOURCE_SHARDS;
    } else if (inputs_taken < options->inputs.count) {
      *kind = SOURCE_INPUT;
      inputs_taken++;
    } else if (options->random_inputs) {
      *kind = SOURCE_RANDOM;
    } else if (held_by_any(&arguments[index], 0, team->world)) {
      return refuse_unfed(sources, index, &arguments[index], error);
    }
  }
  return inputs_taken == options->inputs.count ||
         TOOL_FAIL(error, "there are %zu --input files, but the program has %zu argument%s%s",
                   options->inputs.count, inputs_taken, inputs_taken == 1 ? "" : "s",
                   (int)inputs_taken < sources->count ? " left for them" : "");
}

static bool check_files(Sources *sources, const Team *team, Value *arguments, ToolError *error) {
  const char **next_input = sources->options->inputs.items;
  for (int index = 0; index < sources->count; index++) {
    Source *source = &sources->items[index];
    Value *argument = &arguments[index];
    const char *path = source->kind == SOURCE_INPUT ? *next_input++ : NULL;
    if ((path || source->kind == SOURCE_PARAMS) &&
        !value_check_whole(argument, team, "--input-shards", error))
      return false;
    if (path && !held_by_any(argument, team->first_rank, team->rank_count))
      continue;
    if (path && !(input_file_open(path, &source->file, error) &&
                  npy_read_header(&source->file, &source->stored, error)))
      return false;
    if ((path || source->kind == SOURCE_PARAMS) &&
        !match(&source->stored, &argument->shape, "", argument, error))
      return false;
    if (source->kind == SOURCE_SHARDS && !check_shards(sources, team, index, argument, error))
      return false;
  }
  return true;
}

// Fills in the `?` sizes that only other processes have read, and then those of random arguments.
static bool settle_sizes(const Sources *sources, const Team *team, Value *arguments,
                         ToolError *error) {
  int64_t random_size = sources->options->dynamic_size;
  for (int index = 0; index < sources->count; index++) {
    Shape *shape = &arguments[index].shape;
    for (int dim = 0; dim < shape->dims; dim++) {
      int64_t size = shape->size[dim];
      if (arguments[index].tensor->shape[dim] != DISTRT_DYNAMIC)
        continue;
      if (!team_maximum(team, &size, 1, error))
        return false;
      // Sizes that differ stay as they are, for the runtime to refuse.
      shape->size[dim] = shape->size[dim] < 0 ? size : shape->size[dim];
      random_size = random_size < 0 ? size : random_size;
    }
  }
  for (int index = 0; index < sources->count; index++) {
    Value *argument = &arguments[index];
    int64_t bytes;
    for (int dim = 0; dim < argument->shape.dims; dim++)
      if (argument->shape.size[dim] < 0)
        argument->shape.size[dim] = random_size < 0 ? 1 : random_size;
    if (!shape_bytes(&argument->shape, argument->element->size, &bytes))
      return TOOL_FAIL(error, "%s would be tensor<%s>, which is over 2^63 bytes", argument->label,
                       shape_text(&argument->shape, argument->element->name).chars);
  }
  return true;
}

bool sources_open(Sources *sources, const Options *options, Team *team, Value *arguments, int count,
                  ToolError *error) {
  *sources = (Sources){.options = options,
                       .archives = calloc(options->params.count + 1, sizeof *sources->archives),
                       .items = calloc(count + 1, sizeof *sources->items),
                       .count = count};
  int64_t *has_shards = calloc(count + 1, sizeof *has_shards);
  bool ok = (sources->archives && sources->items && has_shards) || TOOL_OUT_OF_MEMORY(error);
  ok = ok && team_agree(team, open_archives(sources, error), error) &&
       find_shards(sources, team, has_shards, error) &&
       team_agree(team,
                  choose_kinds(sources, team, arguments, has_shards, error) &&
                      check_files(sources, team, arguments, error),
                  error) &&
       settle_sizes(sources, team, arguments, error);
  free(has_shards);
  return ok;
}

void sources_close(Sources *sources) {
  for (size_t i = 0; sources->archives && i < sources->options->params.count; i++)
    safetensors_close(&sources->archives[i]);
  for (int index = 0; sources->items && index < sources->count; index++)
    input_file_close(&sources->items[index].file);
  free(sources->archives);
  free(sources->items);
  *sources = (Sources){0};
}
