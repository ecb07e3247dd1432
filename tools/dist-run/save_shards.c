#include "tools/dist-run/save.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "tools/dist-run/assemble.h"
#include "tools/dist-run/files/shard_file.h"

// Which rank writes which file.
typedef struct Writers {
  int *ranks; // by the number of the file
  bool *listed;
  int count;
} Writers;

static void add_writer(Writers *writers, const DistrtTensor *tensor, int rank) {
  if (distrt_tensor_holding(tensor, rank) && !writers->listed[rank]) {
    writers->listed[rank] = true;
    writers->ranks[writers->count++] = rank;
  }
}

// A program keeps a mesh's order only in the layout's text, which has a list unless they ascend.
static void add_mesh(Writers *writers, const DistrtTensor *tensor, int world) {
  static const char mark[] = "], ranks = [";
  char *at = strstr(tensor->layout, mark);
  for (at = at ? at + strlen(mark) - 1 : NULL; at && (*at == '[' || *at == ',');)
    add_writer(writers, tensor, (int)strtol(at + 1, &at, 10));
  for (int rank = 0; rank < world; rank++)
    add_writer(writers, tensor, rank);
}

// Release them whatever this returns.
static bool writers_find(const Job *job, Writers *out_writers, ToolError *error) {
  int world = job->team.world;
  *out_writers = (Writers){calloc(world, sizeof(int)), calloc(world, sizeof(bool)), 0};
  if (!out_writers->ranks || !out_writers->listed)
    return TOOL_OUT_OF_MEMORY(error);
  for (const Value *result = job->results; result < job->results + job->result_count; result++)
    if (save_name_of(job, result) && out_writers->count < world)
      add_mesh(out_writers, result->tensor, world);
  return true;
}

static void writers_release(Writers *writers) {
  free(writers->ranks);
  free(writers->listed);
}

static bool path_of(const Job *job, int number, char out_path[PATH_MAX], ToolError *error) {
  return snprintf(out_path, PATH_MAX, "%s/%s", job->options->save_shards,
                  shard_file_name(number).chars) < PATH_MAX ||
         TOOL_FAIL(error, "the path of --save-shards is too long");
}

// A save that is replaced goes as a whole, so each of its tensors needs a successor.
static bool check_nothing_is_lost(const Job *job, const Archive *replaced,
                                  const SafetensorsIndex *saved, ToolError *error) {
  const Catalog *catalog = &job->sources.checkpoint.catalog;
  for (size_t i = 0; i < catalog->weight_count; i++) {
    const Weight *weight = catalog->weights[i];
    if (strcmp(weight->archive->digest, replaced->digest) == 0 &&
        !safetensors_index_has(saved, weight->name))
      return TOOL_FAIL(error,
                       "--save-shards would replace %s and lose \"%s\", which no result is named; "
                       "save to another folder",
                       weight->archive->file.path, weight->name);
  }
  return true;
}

// An earlier save on more ranks has files that this one does not replace.
static bool supersede(const Job *job, int count, const SafetensorsIndex *saved, Claims *claims,
                      ToolError *error) {
  DIR *folder = opendir(job->options->save_shards);
  if (!folder)
    return TOOL_FAIL(error, "cannot read %s: %s", job->options->save_shards, strerror(errno));
  const Archive *replaced = NULL;
  bool ok = true;
  for (struct dirent *entry; ok && (entry = readdir(folder));) {
    char path[PATH_MAX];
    int number = shard_file_number(entry->d_name);
    if (number < 0)
      continue;
    ok = path_of(job, number, path, error) &&
         (number < count || (claims_add_output(claims, path, FILE_SAVED_SHARD, false, error) &&
                             tool_outputs_remove(job->outputs, path, error)));
    replaced = replaced ? replaced : catalog_archive_at(&job->sources.checkpoint.catalog, path);
  }
  closedir(folder);
  return ok && (!replaced || check_nothing_is_lost(job, replaced, saved, error));
}

bool save_shards_check(const Job *job, Claims *claims, ToolError *error) {
  SafetensorsIndex saved = {0};
  Writers writers;
  bool ok = writers_find(job, &writers, error) &&
            (save_list_results(job, true, &saved, error) || TOOL_FAIL_IN(error, "--save-shards")) &&
            (writers.count || TOOL_FAIL(error, "--save-shards has nothing to save: no result has a "
                                               "dist.name, or updates an argument that has one"));
  for (int number = 0; ok && number < writers.count; number++) {
    char path[PATH_MAX];
    int rank = writers.ranks[number];
    if (claims_cover(&job->team, rank))
      ok = path_of(job, number, path, error) &&
           claims_add_output(claims, path, FILE_SAVED_SHARD, team_runs(&job->team, rank), error);
  }
  ok = ok && supersede(job, writers.count, &saved, claims, error);
  safetensors_index_release(&saved);
  writers_release(&writers);
  return ok;
}

static bool describe_boxes(const Value *result, int rank, json_t *description, ToolError *error) {
  ValueBoxes boxes;
  bool ok = value_boxes(result, rank, &boxes, error);
  for (size_t i = 0; ok && i < boxes.count; i++) {
    DistBox local = dist_box_moved(&boxes.items[i].box, boxes.items[i].shift);
    ok = shard_file_add_box(description, &boxes.items[i].box, local.offset) ||
         TOOL_OUT_OF_MEMORY(error);
  }
  free(boxes.items);
  return ok;
}

static bool list_pieces(const Job *job, int rank, SafetensorsIndex *index, json_t *descriptions,
                        ToolError *error) {
  for (int i = 0; i < job->result_count; i++) {
    const Value *result = &job->results[i];
    const char *name = save_name_of(job, result);
    DistBox piece;
    if (!name || !value_piece(result, rank, &piece))
      continue;
    Terms terms = value_terms(result);
    int term = distrt_tensor_holding(result->tensor, rank)->term;
    if (!safetensors_index_add(index, name, i, result->element, &piece, error))
      return false;
    json_t *description = shard_file_describe(&result->shape, &terms, term);
    if (json_object_set_new(descriptions, name, description) != 0)
      return TOOL_OUT_OF_MEMORY(error);
    if (!describe_boxes(result, rank, description, error))
      return false;
  }
  safetensors_index_arrange(index);
  return true;
}

static bool write_file(const Job *job, const Writers *writers, int number, uint64_t digest,
                       FILE *stream, ToolError *error) {
  int rank = writers->ranks[number];
  SafetensorsIndex index = {0};
  json_t *descriptions = json_object();
  bool ok = list_pieces(job, rank, &index, descriptions, error) &&
            shard_file_note(&index, descriptions, number, writers->count, digest, error) &&
            safetensors_index_write(&index, stream, error);
  for (size_t i = 0; ok && i < index.count; i++) {
    const Value *result = &job->results[index.slots[i].owner];
    DistBox piece;
    ok = value_piece(result, rank, &piece) &&
         assemble_piece(result, &job->team, rank, &piece, stream, error);
  }
  json_decref(descriptions);
  safetensors_index_release(&index);
  return ok;
}

static ssize_t hash_bytes(void *state, const char *bytes, size_t size) {
  XXH3_64bits_update(state, bytes, size);
  return (ssize_t)size;
}

static bool hash_piece(const Job *job, const Value *result, int rank, FILE *stream,
                       ToolError *error) {
  const char *name = save_name_of(job, result);
  DistBox piece;
  if (!name || !value_piece(result, rank, &piece))
    return true;
  fprintf(stream, "%s %s %d %d", name, shape_text(&piece, result->element->name).chars,
          (int)result->tensor->reduce, result->tensor->divisor);
  ValueBoxes boxes;
  bool ok = value_boxes(result, rank, &boxes, error);
  for (size_t i = 0; ok && i < boxes.count; i++) {
    fwrite(boxes.items[i].box.offset, sizeof *piece.offset, piece.dim_count, stream);
    fwrite(boxes.items[i].box.size, sizeof *piece.size, piece.dim_count, stream);
  }
  free(boxes.items);
  return ok && assemble_piece(result, &job->team, rank, &piece, stream, error);
}

// Adds the hash of what a rank saves.
static bool hash_rank(const Job *job, int rank, uint64_t *sum, ToolError *error) {
  XXH3_state_t *state = XXH3_createState();
  FILE *stream = state && XXH3_64bits_reset_withSeed(state, rank) == XXH_OK
                     ? fopencookie(state, "w", (cookie_io_functions_t){.write = hash_bytes})
                     : NULL;
  bool ok = stream || TOOL_OUT_OF_MEMORY(error);
  for (int i = 0; ok && i < job->result_count; i++)
    ok = hash_piece(job, &job->results[i], rank, stream, error);
  if (stream && fclose(stream) == 0)
    *sum += XXH3_64bits_digest(state);
  XXH3_freeState(state);
  return ok;
}

// The digest tells the files of one save from those of another, and is the same for equal saves.
static bool agree_on_digest(Job *job, const Writers *writers, uint64_t *out_digest,
                            ToolError *error) {
  Team *team = &job->team;
  uint64_t mine = 0, *all = calloc(team->process_count, sizeof *all);
  bool ok = all || TOOL_OUT_OF_MEMORY(error);
  for (int number = 0; ok && number < writers->count; number++)
    if (team_runs(team, writers->ranks[number]))
      ok = hash_rank(job, writers->ranks[number], &mine, error);
  ok = team_agree(team, ok, error) && ok && team_allgather(team, &mine, sizeof mine, all, error);
  *out_digest = 0;
  for (int process = 0; ok && process < team->process_count; process++)
    *out_digest += all[process];
  free(all);
  return ok;
}

static bool write_files(Job *job, const Writers *writers, uint64_t digest, ToolError *error) {
  for (int number = 0; number < writers->count; number++) {
    if (!team_runs(&job->team, writers->ranks[number]))
      continue;
    tool_progress_update(&job->progress, "saving shard", number + 1, writers->count);
    char path[PATH_MAX];
    ToolOutput *output =
        path_of(job, number, path, error) ? tool_outputs_open(job->outputs, path, error) : NULL;
    if (!output || !write_file(job, writers, number, digest, tool_output_stream(output), error) ||
        !tool_output_close(output, error))
      return false;
  }
  return true;
}

bool save_shards_write(Job *job, ToolError *error) {
  Writers writers;
  uint64_t digest;
  bool ok = writers_find(job, &writers, error) && agree_on_digest(job, &writers, &digest, error) &&
            team_agree(&job->team, write_files(job, &writers, digest, error), error);
  writers_release(&writers);
  return ok;
}
