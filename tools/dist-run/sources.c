#include "tools/dist-run/sources.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/dist-run/files/npy.h"
#include "tools/dist-run/files/tied.h"
#include "tools/dist-run/match.h"

bool sources_shard_path(const Sources *sources, int index, int rank, char out_path[PATH_MAX]) {
  return snprintf(out_path, PATH_MAX, "%s/arg%d.rank%d.npy", sources->options->input_shards, index,
                  rank) < PATH_MAX;
}

bool sources_open_shard(const Sources *sources, int index, Value *argument, int rank,
                        InputFile *out_file, StoredTensor *out_tensor, ToolError *error) {
  char path[PATH_MAX], whose[40];
  DistBox piece;
  *out_file = (InputFile){0};
  snprintf(whose, sizeof whose, "rank %d's piece of ", rank);
  if (!value_piece(argument, rank, &piece) || !sources_shard_path(sources, index, rank, path))
    return TOOL_FAIL(error, "%s%s has no path", whose, argument->label);
  if (!input_file_open(path, out_file, error))
    return TOOL_FAIL_IN(error, "%s%s", whose, argument->label);
  return npy_read_header(out_file, out_tensor, error) &&
         match_argument(out_tensor, &piece, whose, LEEWAY_NONE, argument, error);
}

// How many ranks hold each piece of a `?` dim that is cut, and 0 for any other dim.
static int count_replicas(const Value *argument, const Team *team, int dim) {
  int firsts = 0, others = 0;
  for (int rank = 0; rank < team->world; rank++) {
    int64_t offset, size;
    if (distrt_tensor_range(argument->tensor, rank, dim, INT32_MAX, &offset, &size))
      *(offset == 0 ? &firsts : &others) += 1;
  }
  return others ? firsts : 0;
}

static bool check_shards(const Sources *sources, const Team *team, int index, Value *argument,
                         ToolError *error) {
  bool ok = true, is_cut[DIST_MAX_DIMS] = {0};
  for (int dim = 0; dim < argument->shape.dim_count; dim++)
    is_cut[dim] = argument->shape.size[dim] < 0 && count_replicas(argument, team, dim) > 0;
  for (int rank = team->first_rank; ok && team_runs(team, rank); rank++) {
    if (!distrt_tensor_holding(argument->tensor, rank))
      continue;
    InputFile file;
    StoredTensor stored;
    ok = sources_open_shard(sources, index, argument, rank, &file, &stored, error);
    input_file_close(&file);
    for (int dim = 0; ok && dim < argument->shape.dim_count; dim++)
      if (is_cut[dim]) {
        sources->items[index].piece_totals[dim] += (double)stored.shape.size[dim];
        argument->shape.size[dim] = DISTRT_DYNAMIC;
      }
  }
  return ok;
}

// The whole size of a `?` dim that is cut, from all processes' pieces. It leaves any other alone.
static bool join_shards(const Source *source, const Team *team, Value *argument, int dim,
                        ToolError *error) {
  int replicas = source->kind == SOURCE_SHARDS ? count_replicas(argument, team, dim) : 0;
  if (!replicas)
    return true;
  double *totals = calloc((size_t)team->process_count, sizeof *totals), total = 0;
  bool ok = (totals || TOOL_OUT_OF_MEMORY(error)) &&
            team_allgather(team, &source->piece_totals[dim], sizeof *totals, totals, error);
  for (int process = 0; ok && process < team->process_count; process++)
    total += totals[process] / replicas;
  free(totals);
  argument->shape.size[dim] = total < 0x1p62 ? (int64_t)(total + 0.5) : INT64_MAX;
  return ok;
}

static bool refuse_missing_shard(const Sources *sources, ToolError *error) {
  return TOOL_FAIL(error, "--params lacks the shard %s", sources->checkpoint.missing_shard);
}

static bool open_checkpoint(Sources *sources, const Team *team, ToolError *error) {
  const ToolList *paths = &sources->options->params;
  for (size_t i = 0; i < paths->count; i++)
    if (!checkpoint_add(&sources->checkpoint, paths->items[i], error))
      return false;
  if (*sources->checkpoint.missing_shard && team->process_count == 1)
    return refuse_missing_shard(sources, error);
  const char *folder = sources->options->input_shards;
  struct stat info;
  return !folder || (stat(folder, &info) == 0 && S_ISDIR(info.st_mode)) ||
         TOOL_FAIL(error, "--input-shards %s is not a directory", folder);
}

// What the files offer for an argument; the greatest is taken.
enum { OFFER_NONE, OFFER_ALIAS, OFFER_SHARDS, OFFER_NAMED };

static bool find_offer(Sources *sources, const Team *team, const Value *argument,
                       int64_t *out_offer, ToolError *error) {
  const Catalog *catalog = &sources->checkpoint.catalog;
  const char *name = argument->tensor->name;
  Weight **weight = &sources->items[argument->index].weight;
  char path[PATH_MAX];
  *weight = *name ? catalog_find(catalog, name) : NULL;
  *out_offer = *weight ? OFFER_NAMED : OFFER_NONE;
  for (int rank = team->first_rank;
       sources->options->input_shards && !*out_offer && team_runs(team, rank); rank++)
    if (sources_shard_path(sources, argument->index, rank, path) && access(path, F_OK) == 0)
      *out_offer = OFFER_SHARDS;
  if (*out_offer || !*name)
    return true;
  *weight = catalog_find_alias(catalog, name);
  if (!*weight && !tied_find(catalog, name, weight, error))
    return TOOL_FAIL_IN(error, "looking for what %s is tied to", argument->label);
  *out_offer = *weight ? OFFER_ALIAS : OFFER_NONE;
  return true;
}

// Takes the best offer that any process sees, since hosts may each have just their own shards.
static bool find_offers(Sources *sources, Team *team, const Value *arguments, int64_t *out_offers,
                        ToolError *error) {
  const Options *options = sources->options;
  // An --input for every argument leaves no doubt which is whose.
  if (options->inputs.count == (size_t)sources->count)
    return true;
  bool ok = true;
  for (int index = 0; ok && index < sources->count; index++)
    ok = find_offer(sources, team, &arguments[index], &out_offers[index], error);
  if (!team_agree(team, ok, error) || !team_maximum(team, out_offers, sources->count, error))
    return false;
  size_t left = 0;
  for (int index = 0; index < sources->count; index++)
    left += out_offers[index] <= OFFER_ALIAS;
  // Nor does one for every argument that no file has under its own name.
  for (int index = 0; options->inputs.count == left && index < sources->count; index++)
    if (out_offers[index] == OFFER_ALIAS)
      out_offers[index] = OFFER_NONE;
  return true;
}

static bool check_params_are_used(const Sources *sources, const Value *arguments,
                                  const int64_t *offers, ToolError *error) {
  const Options *options = sources->options;
  bool used = options->params.count == 0 || options->inputs.count == (size_t)sources->count;
  for (int index = 0; index < sources->count; index++)
    used |= offers[index] == OFFER_NAMED || offers[index] == OFFER_ALIAS;
  for (int index = 0; !used && index < sources->count; index++)
    if (*arguments[index].tensor->name)
      return TOOL_FAIL(error, "%s has no tensor for %s, nor for any other argument",
                       options->params.items[0], arguments[index].label);
  return used || TOOL_FAIL(error, "--params feeds arguments by dist.name, and none has one");
}

static bool refuse_unfed(const Sources *sources, int index, const Value *argument,
                         ToolError *error) {
  const Options *options = sources->options;
  ToolError looked = {""};
  int rank = 0;
  while (options->input_shards && !distrt_tensor_holding(argument->tensor, rank))
    rank++;
  if (*sources->checkpoint.missing_shard && *argument->tensor->name)
    tool_error_set(&looked, ": --params lacks the shard %s", sources->checkpoint.missing_shard);
  else if (options->params.count && *argument->tensor->name)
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
    if (distrt_tensor_holding(argument->tensor, rank))
      return true;
  return false;
}

static bool choose_kinds(Sources *sources, const Team *team, const Value *arguments,
                         const int64_t *offers, ToolError *error) {
  const Options *options = sources->options;
  size_t inputs_taken = 0;
  for (int index = 0; index < sources->count; index++) {
    SourceKind *kind = &sources->items[index].kind;
    if (offers[index] != OFFER_NONE) {
      *kind = offers[index] == OFFER_SHARDS ? SOURCE_SHARDS : SOURCE_PARAMS;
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

static bool check_input(Source *source, const char *path, Value *argument, ToolError *error) {
  bool ok = input_file_open(path, &source->file, error) &&
            npy_read_header(&source->file, &source->stored, error) &&
            match_argument(&source->stored, &argument->shape, "", LEEWAY_NONE, argument, error);
  input_file_rest(&source->file);
  return ok;
}

static bool check_weight(const Sources *sources, const Team *team, Value *argument,
                         ToolError *error) {
  Weight *weight = sources->items[argument->index].weight;
  Leeway leeway = sources->options->cast_params ? LEEWAY_CAST : LEEWAY_EXACT;
  if (weight)
    return catalog_settle(weight, error) &&
           match_argument(&weight->whole, &argument->shape, "", leeway, argument, error);
  if (!held_by_any(argument, team->first_rank, team->rank_count))
    return true;
  return *sources->checkpoint.missing_shard
             ? refuse_missing_shard(sources, error)
             : TOOL_FAIL(error, "--params has %s on other hosts only", argument->label);
}

static bool check_files(Sources *sources, const Team *team, Value *arguments, ToolError *error) {
  const char **next_input = sources->options->inputs.items;
  bool ok = true;
  for (int index = 0; ok && index < sources->count; index++) {
    Source *source = &sources->items[index];
    Value *argument = &arguments[index];
    const char *path = source->kind == SOURCE_INPUT ? *next_input++ : NULL;
    if (path || source->kind == SOURCE_PARAMS)
      ok = value_check_whole(argument, team, "--input-shards", error);
    if (path && held_by_any(argument, team->first_rank, team->rank_count))
      ok = ok && check_input(source, path, argument, error);
    else if (source->kind == SOURCE_PARAMS)
      ok = ok && check_weight(sources, team, argument, error);
    else if (source->kind == SOURCE_SHARDS)
      ok = check_shards(sources, team, index, argument, error);
  }
  return ok;
}

// Names each argument whose values may well not be those that the user thinks.
static void warn(const Sources *sources, const Value *arguments) {
  const Options *options = sources->options;
  for (int index = 0; index < sources->count; index++) {
    const Source *source = &sources->items[index];
    const char *name = arguments[index].tensor->name;
    const StoredTensor *stored =
        source->kind == SOURCE_PARAMS && source->weight ? &source->weight->whole : NULL;
    if (source->kind == SOURCE_RANDOM && *name && (options->params.count || options->input_shards))
      fprintf(stderr, "dist-run: warning: %s has no \"%s\", so argument %d is random\n",
              options->params.count ? "--params" : "--input-shards", name, index);
    // An integer or an 8-bit float may be a quantised weight.
    if (stored && !options->cast_params && dist_element_is_float(arguments[index].element->type) &&
        !stored_tensor_is(stored, arguments[index].element) && stored->element->type != DIST_I1 &&
        (!dist_element_is_float(stored->element->type) || stored->element->bytes == 1))
      fprintf(stderr,
              "dist-run: warning: %s holds \"%s\" as %s, which becomes %s with no scale applied\n",
              stored->file->path, name, stored->type_name, arguments[index].element->name);
  }
}

// Fills in the `?` sizes that only other processes have read, and then those of random arguments.
static bool settle_sizes(const Sources *sources, const Team *team, Value *arguments,
                         ToolError *error) {
  int64_t random_size = sources->options->dynamic_size;
  for (int index = 0; index < sources->count; index++) {
    DistBox *shape = &arguments[index].shape;
    for (int dim = 0; dim < shape->dim_count; dim++) {
      if (arguments[index].tensor->shape[dim] != DISTRT_DYNAMIC)
        continue;
      if (!join_shards(&sources->items[index], team, &arguments[index], dim, error))
        return false;
      int64_t size = shape->size[dim];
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
    for (int dim = 0; dim < argument->shape.dim_count; dim++)
      if (argument->shape.size[dim] < 0)
        argument->shape.size[dim] = random_size < 0 ? 1 : random_size;
    if (!dist_box_bytes(&argument->shape, argument->element->bytes, &bytes))
      return TOOL_FAIL(error, "%s would be tensor<%s>, which is over 2^63 bytes", argument->label,
                       shape_text(&argument->shape, argument->element->name).chars);
  }
  return true;
}

bool sources_open(Sources *sources, const Options *options, Team *team, Value *arguments, int count,
                  ToolError *error) {
  *sources = (Sources){
      .options = options, .items = calloc(count + 1, sizeof *sources->items), .count = count};
  int64_t *offers = calloc(count + 1, sizeof *offers);
  bool ok = (sources->items && offers) || TOOL_OUT_OF_MEMORY(error);
  ok = ok && team_agree(team, open_checkpoint(sources, team, error), error) &&
       find_offers(sources, team, arguments, offers, error) &&
       team_agree(team,
                  check_params_are_used(sources, arguments, offers, error) &&
                      choose_kinds(sources, team, arguments, offers, error) &&
                      check_files(sources, team, arguments, error),
                  error) &&
       settle_sizes(sources, team, arguments, error);
  if (ok && team_leads(team))
    warn(sources, arguments);
  free(offers);
  return ok;
}

void sources_close(Sources *sources) {
  checkpoint_release(&sources->checkpoint);
  for (int index = 0; sources->items && index < sources->count; index++)
    input_file_close(&sources->items[index].file);
  free(sources->items);
  *sources = (Sources){0};
}
