// dist-run: runs a program on tensors from files. docs/running.md is its manual.
#include <inttypes.h>

#include "tools/common/signals.h"
#include "tools/dist-run/program.h"
#include "tools/dist-run/records.h"
#include "tools/dist-run/results.h"

// Says how long the calls took, when they were timed and no file will say it.
static void print_time(const Job *job) {
  const Options *options = job->options;
  if (!team_leads(&job->team) || !job->timing.nanoseconds || options->stats || options->trace)
    return;
  // Standard output may be carrying a file.
  FILE *stream = options_want_output(options) ? stderr : stdout;
  fprintf(stream, "%d rank%s on %s: %.3f us", job->team.world, job->team.world == 1 ? "" : "s",
          options->backend, job_median_us(job));
  if (job->timing.calls > 1)
    fprintf(stream, " (median of %" PRId64 " calls)", job->timing.calls);
  fputc('\n', stream);
}

// Where the processes can still talk, none exits before all have tidied up, and the leader goes
// last because it made the directories that hold the others' files.
static void remove_unfinished(Job *job) {
  if (job->team.failure_shared) {
    if (!team_leads(&job->team))
      tool_outputs_release(job->outputs);
    team_meet(&job->team);
    tool_outputs_release(job->outputs);
    team_meet(&job->team);
  }
  tool_outputs_release(job->outputs);
}

static int run(const Options *options, const DistrtProgram *program, ToolSignals *signals) {
  ToolOutputs *outputs = signals->outputs;
  Job job = {.options = options, .program = program, .outputs = outputs};
  ToolError error;
  bool ok = job_start(&job, &error) && job_prepare(&job, &error) && job_run(&job, &error) &&
            results_write(&job, &error) && records_write(&job, &error);
  tool_progress_clear(&job.progress);
  ok = ok && team_agree(&job.team, tool_outputs_finish(outputs, &error), &error) &&
       team_agree(&job.team, tool_outputs_commit(outputs, &error), &error);
  if (ok)
    print_time(&job);
  else if (!job.team.failure_shared)
    fprintf(stderr, "dist-run: %s\n", error.message);
  signals->is_quiet = !ok;
  // First, since ending a failed session can end this process.
  remove_unfinished(&job);
  job_release(&job, !ok);
  return ok ? TOOL_EXIT_DONE : TOOL_EXIT_FAILED;
}

int main(int argc, char **argv) {
  ToolOutputs outputs = TOOL_OUTPUTS_INIT;
  ToolSignals signals;
  Options options;
  DistrtProgram *program = NULL;
  int status;
  tool_signals_start(&signals, "dist-run", &outputs);
  if (options_parse(&options, argc, argv, &status))
    status = program_load(&options, &outputs, &program);
  if (program && status == TOOL_EXIT_DONE)
    status = run(&options, program, &signals);
  distrt_program_destroy(program);
  options_release(&options);
  tool_outputs_release(&outputs);
  tool_signals_stop(&signals);
  return status;
}
