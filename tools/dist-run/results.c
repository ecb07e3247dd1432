#include "tools/dist-run/results.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "tools/dist-run/assemble.h"
#include "tools/dist-run/files/npy.h"
#include "tools/dist-run/save.h"

enum { MOST_PRINTED_ELEMENTS = 64 };

static bool path_of_shard(const Options *options, int index, int rank, char out_path[PATH_MAX],
                          ToolError *error) {
  return snprintf(out_path, PATH_MAX, "%s/result%d.rank%d.npy", options->output_shards, index,
                  rank) < PATH_MAX ||
         TOOL_FAIL(error, "the path of --output-shards is too long");
}

static bool check_wholes(const Job *job, ToolError *error) {
  const Options *options = job->options;
  if (options->outputs.count > (size_t)job->result_count)
    return TOOL_FAIL(error, "there are %zu --output files, but the program has %d result%s",
                     options->outputs.count, job->result_count, job->result_count == 1 ? "" : "s");
  for (size_t i = 0; i < options->outputs.count; i++)
    if (!value_check_whole(&job->results[i], &job->team, "--output-shards", error))
      return false;
  return !options->save_params || save_params_check(job, error);
}

static bool claim_wholes(const Options *options, Claims *claims, ToolError *error) {
  const char *records[] = {options->stats, options->trace, options->compile.report,
                           options->compile.explain_html};
  bool ok = !options->save_params ||
            claims_add_output(claims, options->save_params, FILE_PARAMS, true, error);
  for (size_t i = 0; ok && i < options->outputs.count; i++)
    ok = claims_add_output(claims, options->outputs.items[i], FILE_TENSOR, true, error);
  for (size_t i = 0; ok && i < sizeof records / sizeof *records; i++)
    ok = !records[i] || claims_add_output(claims, records[i], FILE_OTHER_OUTPUT, true, error);
  return ok;
}

static bool claim_shards(const Job *job, Claims *claims, ToolError *error) {
  const Team *team = &job->team;
  char path[PATH_MAX];
  for (int index = 0; index < job->result_count; index++)
    for (int rank = 0; rank < team->world; rank++)
      if (claims_cover(team, rank) && distrt_tensor_holding(job->results[index].tensor, rank) &&
          !(path_of_shard(job->options, index, rank, path, error) &&
            claims_add_output(claims, path, FILE_OTHER_OUTPUT, team_runs(team, rank), error)))
        return false;
  return true;
}

static bool check_files(const Job *job, ToolError *error) {
  const Options *options = job->options;
  const char *folders[] = {options->output_shards, options->save_shards};
  for (size_t i = 0; i < sizeof folders / sizeof *folders; i++)
    if (folders[i] && !tool_outputs_make_directory(job->outputs, folders[i], error))
      return false;
  Claims claims = {0};
  bool ok = claims_add_inputs(&claims, &job->sources, &job->team, job->arguments, error) &&
            (!options->output_shards || claim_shards(job, &claims, error)) &&
            (!options->save_shards || save_shards_check(job, &claims, error)) &&
            (!team_leads(&job->team) || claim_wholes(options, &claims, error));
  claims_release(&claims);
  return ok;
}

// The leader goes first, so that the others make directories only on hosts that cannot see its.
bool results_check(Job *job, ToolError *error) {
  Team *team = &job->team;
  bool leads = team_leads(team);
  return team_agree(team, check_wholes(job, error) && (!leads || check_files(job, error)), error) &&
         team_agree(team, leads || check_files(job, error), error);
}

static bool write_shards(Job *job, int index, ToolError *error) {
  const Value *result = &job->results[index];
  for (int rank = job->team.first_rank; team_runs(&job->team, rank); rank++) {
    char path[PATH_MAX];
    DistBox piece;
    if (!value_piece(result, rank, &piece))
      continue;
    ToolOutput *output = path_of_shard(job->options, index, rank, path, error)
                             ? tool_outputs_open(job->outputs, path, error)
                             : NULL;
    if (!output)
      return false;
    npy_write_header(tool_output_stream(output), result->element, &piece);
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
  return ok && (!options->save_shards || save_shards_write(job, error)) &&
         (!options->save_params || save_params_write(job, error));
}

// Prints floats with the fewest digits that read back as the same element.
static void print_element(const DistElementInfo *element, const void *address) {
  const DistElementInfo *real = dist_element_real(element);
  if (real != element) {
    putchar('(');
    print_element(real, address);
    fputs(", ", stdout);
    print_element(real, (const char *)address + real->bytes);
    putchar(')');
    return;
  }
  if (!dist_element_is_float(element->type)) {
    printf(element->type == DIST_UI64 ? "%" PRIu64 : "%" PRId64,
           dist_load_integer(element, address));
    return;
  }
  char text[32];
  double value = dist_load_float(element, address);
  for (int digits = element->bytes <= 2 ? 4 : 6; digits <= 17; digits++) {
    char read_back[sizeof value];
    snprintf(text, sizeof text, "%.*g", digits, value);
    dist_store_float(element, strtod(text, NULL), read_back);
    if (memcmp(read_back, address, element->bytes) == 0)
      break;
  }
  fputs(text, stdout);
}

// Prints nested lists, and returns the address after their last element.
static const char *print_dims(const Value *value, int dim, const char *next) {
  if (dim == value->shape.dim_count) {
    print_element(value->element, next);
    return next + value->element->bytes;
  }
  putchar('[');
  for (int64_t i = 0; i < value->shape.size[dim] && dist_box_volume(&value->shape); i++) {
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
    if (result->borrowed || dist_box_volume(&result->shape) > MOST_PRINTED_ELEMENTS ||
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
