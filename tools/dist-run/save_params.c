#include "tools/dist-run/save.h"

#include <stdlib.h>

#include "tools/dist-run/assemble.h"

const char *save_name_of(const Job *job, const Value *result) {
  const DistrtTensor *tensor = result->tensor;
  const char *name = tensor->updates >= 0 ? job->arguments[tensor->updates].tensor->name : "";
  return *name ? name : *tensor->name ? tensor->name : NULL;
}

bool save_list_results(const Job *job, bool names_only, SafetensorsIndex *index, ToolError *error) {
  for (const Value *result = job->results; result < job->results + job->result_count; result++) {
    const char *name = save_name_of(job, result);
    if (name &&
        !(value_check_whole(result, &job->team, "--output-shards", error) &&
          safetensors_index_add(index, name, (int)(result - job->arguments), result->element,
                                names_only ? &(DistBox){0} : &result->shape, error)))
      return false;
  }
  return true;
}

// Whether the file that is being replaced has the argument's value, and will keep it. The stored
// one may be the more exact.
static bool stays_stored(const Source *source, const Archive *replaced,
                         const SafetensorsIndex *results) {
  return replaced && source->weight && source->weight->archive == replaced &&
         !safetensors_index_has(results, source->weight->name);
}

// Adds the --params arguments whose names no result has taken, but for those that stay stored. Only
// the leader can tell which do.
static bool list_unchanged(const Job *job, const Archive *replaced, SafetensorsIndex *index,
                           ToolError *error) {
  const Source *sources = job->sources.items;
  int64_t *stays = calloc(job->argument_count + 1, sizeof *stays);
  if (!stays)
    return TOOL_OUT_OF_MEMORY(error);
  for (int i = 0; i < job->argument_count; i++)
    stays[i] = stays_stored(&sources[i], replaced, index);
  bool ok = team_maximum(&job->team, stays, job->argument_count, error);
  for (int i = 0; ok && i < job->argument_count; i++) {
    const Value *argument = &job->arguments[i];
    const char *name = argument->tensor->name;
    if (sources[i].kind == SOURCE_PARAMS && !stays[i] && !safetensors_index_has(index, name))
      ok = safetensors_index_add(index, name, i, argument->element, &argument->shape, error);
  }
  free(stays);
  return ok;
}

bool save_params_check(const Job *job, ToolError *error) {
  SafetensorsIndex index = {0};
  bool ok = save_list_results(job, true, &index, error) || TOOL_FAIL_IN(error, "--save-params");
  bool any = index.count;
  safetensors_index_release(&index);
  for (int i = 0; i < job->argument_count; i++)
    any |= job->sources.items[i].kind == SOURCE_PARAMS;
  return ok &&
         (any || TOOL_FAIL(error, "--save-params has nothing to save: no result has a dist.name, "
                                  "or updates an argument that has one"));
}

// The other processes lack the kept slots, and have the rest in the same order.
static bool write_slots(Job *job, const SafetensorsIndex *index, const Safetensors *old,
                        FILE *stream, ToolError *error) {
  bool ok = !stream || safetensors_index_write(index, stream, error);
  for (size_t i = 0; ok && i < index->count; i++) {
    const SafetensorsSlot *slot = &index->slots[i];
    tool_progress_update(&job->progress, "saving tensor", (int64_t)i + 1, (int64_t)index->count);
    ok = slot->owner == SAFETENSORS_KEPT
             ? safetensors_copy(old, slot, stream, error)
             : assemble_whole(&job->arguments[slot->owner], &job->team, stream, error);
  }
  return ok;
}

bool save_params_write(Job *job, ToolError *error) {
  const char *path = job->options->save_params;
  const Archive *replaced =
      team_leads(&job->team) ? catalog_archive_at(&job->sources.checkpoint.catalog, path) : NULL;
  SafetensorsIndex index = {0};
  InputFile old_file = {0};
  Safetensors old = {0};
  JobFile file;
  bool ok = save_list_results(job, false, &index, error) &&
            list_unchanged(job, replaced, &index, error) &&
            team_agree(&job->team,
                       !replaced || (input_file_open(path, &old_file, error) &&
                                     safetensors_read(&old_file, &old, error) &&
                                     safetensors_index_keep(&index, &old, error)),
                       error);
  safetensors_index_arrange(&index);
  ok = ok && job_open_file(job, path, &file, error) &&
       write_slots(job, &index, &old, file.stream, error) && job_close_file(job, file, error);
  safetensors_index_release(&index);
  safetensors_release(&old);
  input_file_close(&old_file);
  return ok;
}
