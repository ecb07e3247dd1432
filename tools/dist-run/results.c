#include "tools/dist-run/results.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "tools/dist-run/assemble.h"
#include "tools/dist-run/files/npy.h"
#include "tools/dist-run/paths.h"

enum { MOST_PRINTED_ELEMENTS = 64 };

// The name under which --save-params keeps value `i` of the arguments and results, or NULL. An
// update takes its argument's name, so that --params finds it again.
static const char *saved_name(const Job *job, int i) {
  const DistrtTensor *tensor = job->arguments[i].tensor;
  if (i >= job->argument_count) {
    const char *name = tensor->updates >= 0 ? job->arguments[tensor->updates].tensor->name : "";
    return *name ? name : *tensor->name ? tensor->name : NULL;
  }
  if (job->sources.items[i].kind != SOURCE_PARAMS)
    return NULL;
  for (const Value *result = job->results; result < job->results + job->result_count; result++)
    if (result->tensor->updates == i || strcmp(result->tensor->name, tensor->name) == 0)
      return NULL;
  return tensor->name;
}

// Lists what --save-params keeps; with empty shapes if `names_only`.
static bool list_saved(const Job *job, bool names_only, SafetensorsIndex *index, ToolError *error) {
  for (int i = 0; i < job->argument_count + job->result_count; i++) {
    const Value *value = &job->arguments[i];
    const char *name = saved_name(job, i);
    if (name && !(value_check_whole(value, &job->team, "--output-shards", error) &&
                  safetensors_index_add(index, name, value->element,
                                        names_only ? &(Shape){0} : &value->shape, error)))
      return TOOL_FAIL_IN(error, "--save-params");
  }
  return index->entries ||
         TOOL_FAIL(error, "--save-params has nothing to save: no result has a dist.name, or "
                          "updates an argument that has one");
}

static bool check_wholes(Job *job, ToolError *error) {
  const Options *options = job->options;
  if (options->outputs.count > (size_t)job->result_count)
    return TOOL_FAIL(error, "there are %zu --output files, but the program has %d result%s",
                     options->outputs.count, job->result_count, job->result_count == 1 ? "" : "s");
  for (size_t i = 0; i < options->outputs.count; i++)
    if (!value_check_whole(&job->results[i], &job->team, "--output-shards", error))
      return false;
  SafetensorsIndex index = {0};
  bool ok = !options->save_params || list_saved(job, true, &index, error);
  safetensors_index_release(&index);
  return ok && (!team_leads(&job->team) || paths_check(options, error));
}

static bool make_shard_directory(Job *job, ToolError *error) {
  char path[PATH_MAX];
  return !job->options->output_shards ||
         (tool_outputs_make_directory(job->outputs, job->options->output_shards, error) &&
          paths_of_shard(job->options, 0, job->team.first_rank, path, error) &&
          tool_output_probe(path, error));
}

// The leader goes first, so that the others make the directory only on hosts that cannot see its.
bool results_check(Job *job, ToolError *error) {
  Team *team = &job->team;
  bool leads = team_leads(team);
  return team_agree(team, (!leads || make_shard_directory(job, error)) && check_wholes(job, error),
                    error) &&
         team_agree(team, leads || make_shard_directory(job, error), error);
}

static bool write_shards(Job *job, int index, ToolError *error) {
  const Value *result = &job->results[index];
  for (int rank = job->team.first_rank; team_runs(&job->team, rank); rank++) {
    char path[PATH_MAX];
    Box piece;
    if (!value_piece(result, rank, &piece))
      continue;
    ToolOutput *output = paths_of_shard(job->options, index, rank, path, error)
                             ? tool_outputs_open(job->outputs, path, error)
                             : NULL;
    if (!output)
      return false;
    npy_write_header(tool_output_stream(output), result->element, &piece.shape);
    if (!assemble_piece(result, &job->team, rank, &piece, tool_output_stream(output), error) ||
        !tool_output_close(output, error))
      return false;
  }
  return true;
}

static bool write_whole(Job *job, int index, ToolError *error) {
  const Value *result = &job->results[index];
  JobFile file;
  if (!job_open_file(job, job->options->outputs.items[index], &file, error))
    return false;
  if (file.stream)
    npy_write_header(file.stream, result->element, &result->shape);
  return assemble_whole(result, &job->team, file.stream, error) && job_close_file(job, file, error);
}

static bool save_params(Job *job, ToolError *error) {
  JobFile file;
  SafetensorsIndex index = {0};
  bool ok = job_open_file(job, job->options->save_params, &file, error) &&
            (!file.stream || (list_saved(job, false, &index, error) &&
                              safetensors_index_write(&index, file.stream, error)));
  safetensors_index_release(&index);
  int count = job->argument_count + job->result_count;
  for (int i = 0; ok && i < count; i++) {
    tool_progress_update(&job->progress, "saving tensor", i + 1, count);
    ok = !saved_name(job, i) || assemble_whole(&job->arguments[i], &job->team, file.stream, error);
  }
  return ok && job_close_file(job, file, error);
}

bool results_write(Job *job, ToolError *error) {
  const Options *options = job->options;
  bool ok = true;
  for (int index = 0; ok && options->output_shards && index < job->result_count; index++) {
    tool_progress_update(&job->progress, "writing the shards of result", index + 1,
                         job->result_count);
    ok = write_shards(job, index, error);
  }
  ok = team_agree(&job->team, ok, error);
  for (int index = 0; ok && index < (int)options->outputs.count; index++) {
    tool_progress_update(&job->progress, "writing result", index + 1,
                         (int64_t)options->outputs.count);
    ok = write_whole(job, index, error);
  }
  return ok && (!options->save_params || save_params(job, error));
}

// Prints floats with the fewest digits that read back as the same element.
static void print_element(const Element *element, const void *address) {
  if (!element_is_float(element)) {
    printf("%" PRId64, element_load_integer(element, address));
    return;
  }
  char text[32];
  double value = element_load_float(element, address);
  for (int digits = element->size == 2 ? 4 : 6; digits <= 17; digits++) {
    union {
      double f64;
      float f32;
      uint16_t half;
    } read_back;
    snprintf(text, sizeof text, "%.*g", digits, value);
    element_store_float(element, strtod(text, NULL), &read_back);
    if (memcmp(&read_back, address, element->size) == 0)
      break;
  }
  fputs(text, stdout);
}

// Prints nested lists, and returns the address after their last element.
static const char *print_dims(const Value *value, int dim, const char *next) {
  if (dim == value->shape.dims) {
    print_element(value->element, next);
    return next + value->element->size;
  }
  putchar('[');
  for (int64_t i = 0; i < value->shape.size[dim] && shape_volume(&value->shape); i++) {
    fputs(i ? ", " : "", stdout);
    next = print_dims(value, dim + 1, next);
  }
  putchar(']');
  return next;
}

static bool print_result(Job *job, int index, int64_t step, ToolError *error) {
  const Value *result = &job->results[index];
  char *elements = NULL;
  size_t size;
  FILE *stream = open_memstream(&elements, &size);
  if (!stream)
    return TOOL_OUT_OF_MEMORY(error);
  bool ok = assemble_whole(result, &job->team, stream, error);
  ok = ((fclose(stream) == 0 && elements) || TOOL_OUT_OF_MEMORY(error)) && ok;
  if (ok && team_leads(&job->team)) {
    tool_progress_clear(&job->progress);
    if (step)
      printf("step %" PRId64 ": ", step);
    if (*result->tensor->name)
      printf("%s = ", result->tensor->name);
    else
      printf("result%d = ", index);
    print_dims(result, 0, elements);
    putchar('\n');
    ok = fflush(stdout) == 0 || TOOL_FAIL(error, "cannot print: %s", strerror(errno));
  }
  free(elements);
  return ok;
}

bool results_print(Job *job, int64_t step, ToolError *error) {
  bool any = false;
  for (int index = 0; index < job->result_count; index++) {
    const Value *result = &job->results[index];
    if (result->borrowed || shape_volume(&result->shape) > MOST_PRINTED_ELEMENTS ||
        !value_check_whole(result, &job->team, "", error))
      continue;
    any = true;
    if (!print_result(job, index, step, error))
      return false;
  }
  if (!any && step <= 1 && team_leads(&job->team))
    fprintf(stderr, "dist-run: --print shows results of up to %d elements, and there is none\n",
            MOST_PRINTED_ELEMENTS);
  return true;
}
