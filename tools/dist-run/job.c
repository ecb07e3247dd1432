#include "tools/dist-run/job.h"

#include <stdlib.h>
#include <time.h>

#include "tools/dist-run/feed.h"
#include "tools/dist-run/memory.h"
#include "tools/dist-run/results.h"

// Processes meet after each timed call, which the earlier calls of a long run are spared.
enum { MOST_TIMED_CALLS = 10000 };

static bool describe_values(Job *job, ToolError *error) {
  int arguments = distrt_program_argument_count(job->program);
  int results = distrt_program_result_count(job->program);
  job->arguments = calloc((size_t)arguments + results + 1, sizeof *job->arguments);
  if (!job->arguments)
    return TOOL_OUT_OF_MEMORY(error);
  job->results = job->arguments + arguments;
  job->argument_count = arguments;
  job->result_count = results;
  bool ok = true;
  for (int i = 0; ok && i < arguments; i++)
    ok = value_init(&job->arguments[i], &job->team, "argument", i,
                    distrt_program_argument(job->program, i), error);
  for (int i = 0; ok && i < results; i++) {
    const DistrtTensor *tensor = distrt_program_result(job->program, i);
    ok = value_init(&job->results[i], &job->team, "result", i, tensor, error);
    job->results[i].borrowed = job->options->steps > 0 && tensor->updates >= 0;
  }
  return ok;
}

bool job_start(Job *job, ToolError *error) {
  const Options *options = job->options;
  Team *team = &job->team;
  tool_progress_start(&job->progress, "dist-run");
  job->available_memory = memory_available();
  DistrtOptions settings = {.size = sizeof settings,
                            .backend = options->backend,
                            .timeout_seconds = options->timeout,
                            .trace = options->trace != NULL,
                            .rendezvous = options->rendezvous,
                            .fixed_buffers = true};
  if (!runtime_ok(distrt_session_create(job->program, &settings, &team->session), error))
    return false;
  team->world = distrt_program_world_size(job->program);
  team->first_rank = distrt_session_first_rank(team->session);
  team->rank_count = distrt_session_rank_count(team->session);
  team->process_count = team->world / team->rank_count;
  team->on_gpus = options_use_gpus(options);
  job->progress.enabled &= team_leads(team);
  return describe_values(job, error);
}

static int64_t add_saturating(int64_t a, int64_t b) {
  return b > INT64_MAX - a ? INT64_MAX : a + b;
}

static bool check_memory(Job *job, ToolError *error) {
  Team *team = &job->team;
  int64_t needed = 0;
  for (Value *value = job->arguments; value < job->results + job->result_count; value++)
    needed = add_saturating(needed, value->borrowed ? 0 : value_local_bytes(value, team));
  for (int rank = team->first_rank; team_runs(team, rank); rank++)
    needed = add_saturating(needed, distrt_session_stats(team->session, rank)->arena_bytes);
  return memory_check(team, needed, job->available_memory, error);
}

static bool bind_argument(Job *job, int index, ToolError *error) {
  const Team *team = &job->team;
  Value *argument = &job->arguments[index];
  bool ok = value_allocate(argument, team, error);
  for (int rank = team->first_rank; ok && team_runs(team, rank); rank++) {
    DistBox piece;
    if (value_piece(argument, rank, &piece))
      ok = runtime_ok(distrt_session_bind_argument(
                          team->session, rank, index, argument->buffers[rank - team->first_rank],
                          argument->tensor->type, piece.dim_count, piece.size),
                      error);
  }
  return ok;
}

static bool learn_result_shape(Job *job, int index, ToolError *error) {
  Value *result = &job->results[index];
  int64_t bytes;
  if (!runtime_ok(
          distrt_session_result_shape(job->team.session, DISTRT_WHOLE, index, result->shape.size),
          error))
    return false;
  result->sizer = job->team.session;
  ShapeText text = shape_text(&result->shape, result->element->name);
  if (!dist_box_bytes(&result->shape, result->element->bytes, &bytes))
    return TOOL_FAIL(error, "%s would be tensor<%s>, which is over 2^63 bytes", result->label,
                     text.chars);
  const Value *updated = result->borrowed ? &job->arguments[result->tensor->updates] : result;
  return dist_box_equal(&result->shape, &updated->shape) ||
         TOOL_FAIL(error, "--steps cannot feed %s, tensor<%s>, back to %s, tensor<%s>",
                   result->label, text.chars, updated->label,
                   shape_text(&updated->shape, updated->element->name).chars);
}

static bool bind_result(Job *job, int index, ToolError *error) {
  const Team *team = &job->team;
  Value *result = &job->results[index];
  bool ok = result->borrowed || value_allocate(result, team, error);
  for (int i = 0; ok && i < team->rank_count; i++) {
    DistBox piece;
    if (!value_piece(result, team->first_rank + i, &piece))
      continue;
    if (result->borrowed)
      result->buffers[i] = job->arguments[result->tensor->updates].buffers[i];
    size_t bytes = dist_box_volume(&piece) * result->element->bytes;
    ok = runtime_ok(distrt_session_bind_result(team->session, team->first_rank + i, index,
                                               result->buffers[i], bytes),
                    error);
  }
  return ok;
}

static bool feed(Job *job, int index, ToolError *error) {
  tool_progress_update(&job->progress, "loading argument", index + 1, job->argument_count);
  return feed_argument(&job->sources, &job->team, index, &job->arguments[index], error);
}

// Gives an argument that steps have updated its first value again.
static bool rewind_result(Job *job, int index, ToolError *error) {
  return !job->results[index].borrowed || feed(job, job->results[index].tensor->updates, error);
}

// Each process does `action` for each index alone, and then all agree on the outcome.
static bool for_each(Job *job, int count, bool (*action)(Job *, int, ToolError *),
                     ToolError *error) {
  bool ok = true;
  for (int index = 0; ok && index < count; index++)
    ok = action(job, index, error);
  return team_agree(&job->team, ok, error);
}

static bool agree_on_sizes(Job *job, ToolError *error) {
  DistrtStatus status = distrt_session_prepare(job->team.session);
  // Only these outcomes leave a session to agree through.
  bool usable = !status || distrt_status_code(status) == DISTRT_INVALID_ARGUMENT;
  bool ok = runtime_ok(status, error);
  return usable && team_agree(&job->team, ok, error);
}

bool job_prepare(Job *job, ToolError *error) {
  return sources_open(&job->sources, job->options, &job->team, job->arguments, job->argument_count,
                      error) &&
         results_check(job, error) && check_memory(job, error) &&
         for_each(job, job->argument_count, bind_argument, error) && agree_on_sizes(job, error) &&
         for_each(job, job->result_count, learn_result_shape, error) && check_memory(job, error) &&
         for_each(job, job->result_count, bind_result, error) &&
         for_each(job, job->argument_count, feed, error);
}

static int64_t now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

// `out_time` is NULL for a call that is not timed.
static bool call(Job *job, int64_t *out_time, ToolError *error) {
  job->timing.last_start_ns = now_ns();
  if (!runtime_ok(distrt_session_run(job->team.session), error))
    return false;
  if (!out_time)
    return true;
  *out_time = now_ns() - job->timing.last_start_ns;
  // This also lets all processes start the next call together.
  return team_maximum(&job->team, out_time, 1, error);
}

// A first call meets page faults and opens connections, and on a GPU the second makes a graph. So
// they are made and not counted. A step cannot be taken twice; there the median passes over them.
static bool start_timing(Job *job, int64_t calls, ToolError *error) {
  const Options *options = job->options;
  Timing *timing = &job->timing;
  bool measured = options->stats || options->trace || options->repeat > 1;
  if (!measured && options_want_output(options))
    return true;
  timing->calls = calls < MOST_TIMED_CALLS ? calls : MOST_TIMED_CALLS;
  timing->nanoseconds = calloc(timing->calls, sizeof *timing->nanoseconds);
  if (!timing->nanoseconds)
    return TOOL_OUT_OF_MEMORY(error);
  for (int left = job->team.on_gpus ? 2 : 1; measured && options->steps <= 0 && left > 0; left--)
    if (!call(job, timing->nanoseconds, error))
      return false;
  return true;
}

static int compare_times(const void *a, const void *b) {
  int64_t first = *(const int64_t *)a, second = *(const int64_t *)b;
  return (first > second) - (first < second);
}

bool job_run(Job *job, ToolError *error) {
  const Options *options = job->options;
  int64_t steps = options->steps > 0 ? options->steps : 1, calls = options->repeat * steps;
  if (!start_timing(job, calls, error))
    return false;
  for (int64_t done = 0; done < calls; done++) {
    int64_t step = done % steps;
    if (options->steps > 0 && done > 0 && step == 0 &&
        !for_each(job, job->result_count, rewind_result, error))
      return false;
    tool_progress_update(&job->progress, options->steps ? "step" : "call", done + 1, calls);
    int64_t slot = done - (calls - job->timing.calls);
    if (!call(job, slot < 0 ? NULL : &job->timing.nanoseconds[slot], error))
      return false;
    if (options->print && done >= calls - steps &&
        !results_print(job, options->steps > 0 ? step + 1 : 0, error))
      return false;
  }
  if (job->timing.nanoseconds)
    qsort(job->timing.nanoseconds, job->timing.calls, sizeof(int64_t), compare_times);
  return true;
}

double job_median_us(const Job *job) {
  const int64_t *sorted = job->timing.nanoseconds, count = job->timing.calls;
  int64_t low = sorted[(count - 1) / 2], high = sorted[count / 2];
  return (double)(low + high) / 2000;
}

bool job_open_file(Job *job, const char *path, JobFile *out_file, ToolError *error) {
  bool leads = team_leads(&job->team);
  ToolOutput *output = leads ? tool_outputs_open(job->outputs, path, error) : NULL;
  *out_file = (JobFile){output, output ? tool_output_stream(output) : NULL};
  return team_agree(&job->team, output || !leads, error);
}

bool job_close_file(Job *job, JobFile file, ToolError *error) {
  return team_agree(&job->team, !file.output || tool_output_close(file.output, error), error);
}

void job_release(Job *job, bool failed) {
  Team *team = &job->team;
  if (team->session && failed && !team->failure_shared)
    distrt_session_cancel(team->session);
  sources_close(&job->sources);
  for (int i = 0; i < job->argument_count + job->result_count; i++)
    value_release(&job->arguments[i], team);
  free(job->arguments);
  free(job->timing.nanoseconds);
  distrt_session_destroy(team->session);
}
