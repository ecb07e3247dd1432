// dist-compile: lowers a program for every rank, into one file that dist-run or libdistrt loads.
#include "passes/driver/compile.h"
#include "passes/driver/pipelines.h"
#include "passes/driver/rules.h"
#include "tools/common/compile_options.h"
#include "tools/common/outputs.h"
#include "tools/common/progress.h"
#include "tools/common/signals.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define TOOL_NAME "dist-compile"

typedef struct Options {
  const char *output;
  ToolCompileOptions compile;
  DistInstruments *instruments;
} Options;

typedef struct Streams {
  FILE *program, *report, *text, *html; // `text` is standard output
} Streams;

static const ToolOption own_options[] = {
    {"-o", "P.distprog", TOOL_TEXT, offsetof(Options, output),
     .help = "Write the program here. With no output at all, the input is only checked."},
};

static void show_progress(void *progress, const char *activity, int64_t done, int64_t total) {
  if (activity)
    tool_progress_update(progress, activity, done, total);
  else
    tool_progress_clear(progress);
}

static DistCompileJob make_job(const ToolCompileOptions *options, ToolList paths,
                               ToolProgress *progress) {
  DistCompileJob job = {.paths = paths.items,
                        .path_count = paths.count,
                        .options = dist_options_default(),
                        .schedule = options->schedule,
                        .checkpoint = options->checkpoint,
                        .cuda = options->target && strcmp(options->target, "cuda") == 0,
                        .target_cpu = options->target_cpu,
                        .explains = options->explain || options->explain_html,
                        .progress = show_progress,
                        .progress_state = progress};
  job.options.entry = options->entry + (options->entry[0] == '@');
  job.options.max_scratch = options->max_scratch;
  job.options.ranks_per_node = options->ranks_per_node;
  job.options.bucket_bytes = options->bucket_bytes;
  job.options.prefetch = options->prefetch;
  job.options.narrow_reductions = options->narrow_reductions;
  job.options.pipeline_axis = options->pipeline_axis;
  job.options.balance = options->balance;
  job.options.chunks = options->chunks;
  return job;
}

static bool open_stream(ToolOutputs *outputs, const char *path, FILE **out_stream,
                        ToolError *error) {
  ToolOutput *output = path ? tool_outputs_open(outputs, path, error) : NULL;
  *out_stream = output ? tool_output_stream(output) : NULL;
  return output || !path;
}

static const char *text_path(const Options *options) {
  return options->compile.explain || options->compile.listing ? "-" : NULL;
}

// Before the work, so that a path that cannot be written fails at once.
static bool open_streams(ToolOutputs *outputs, const Options *options, Streams *out_streams,
                         ToolError *error) {
  return open_stream(outputs, options->output, &out_streams->program, error) &&
         open_stream(outputs, options->compile.report, &out_streams->report, error) &&
         open_stream(outputs, text_path(options), &out_streams->text, error) &&
         open_stream(outputs, options->compile.explain_html, &out_streams->html, error);
}

// The compiler prints its own errors.
static bool compile(const Options *options, ToolList paths, Streams streams) {
  ToolProgress progress;
  tool_progress_start(&progress, TOOL_NAME);
  DistCompileJob job = make_job(&options->compile, paths, &progress);
  job.instruments = options->instruments;
  ToolList libraries = options->compile.rules;
  DistRegistry *rules = dist_rules_load(NULL, libraries.items, libraries.count);
  job.options.rules = rules;
  DistCompilation *compilation = rules ? dist_compile(&job) : NULL;
  bool ok =
      compilation &&
      (!streams.program || dist_compilation_write_program(compilation, streams.program)) &&
      (!streams.report || dist_compilation_write_report(compilation, streams.report)) &&
      (!options->compile.listing || dist_compilation_write_listing(compilation, streams.text)) &&
      (!job.explains ||
       dist_compilation_explain(compilation, options->compile.explain ? streams.text : NULL,
                                streams.html));
  dist_compilation_destroy(compilation);
  dist_registry_destroy(rules);
  tool_progress_clear(&progress);
  return ok;
}

static int run(const Options *options, ToolList paths) {
  ToolOutputs outputs = TOOL_OUTPUTS_INIT;
  ToolSignals signals;
  tool_signals_start(&signals, TOOL_NAME, &outputs);
  ToolError error = {""};
  Streams streams;
  bool ok = open_streams(&outputs, options, &streams, &error) && compile(options, paths, streams) &&
            tool_outputs_commit(&outputs, &error);
  if (error.message[0])
    fprintf(stderr, TOOL_NAME ": %s\n", error.message);
  tool_signals_stop(&signals);
  tool_outputs_release(&outputs);
  return ok ? TOOL_EXIT_DONE : TOOL_EXIT_FAILED;
}

static bool is_among(const char *path, ToolList files) {
  struct stat first, second;
  if (!path || stat(path, &first) != 0 || !S_ISREG(first.st_mode))
    return false;
  for (size_t i = 0; i < files.count; i++)
    if (stat(files.items[i], &second) == 0 && first.st_dev == second.st_dev &&
        first.st_ino == second.st_ino)
      return true;
  return false;
}

static bool go_to_one_place(const char *one, const char *other) {
  return strcmp(one, other) == 0 ? strcmp(one, "/dev/null") != 0 : tool_output_collides(one, other);
}

static int check_usage(const ToolCli *cli, const Options *options) {
  const ToolCompileOptions *compile = &options->compile;
  if (cli->operands.count == 0)
    return tool_cli_usage_error(cli, "no input file");
  if (compile->target_cpu && compile->target && strcmp(compile->target, "cuda") == 0)
    return tool_cli_usage_error(cli, "--target-cpu applies to --target cpu only");
  const char *outputs[] = {options->output, compile->report, compile->explain_html,
                           text_path(options)};
  for (size_t index = 0; index < sizeof outputs / sizeof *outputs; index++) {
    for (size_t earlier = 0; outputs[index] && earlier < index; earlier++)
      if (outputs[earlier] && go_to_one_place(outputs[earlier], outputs[index]))
        return tool_cli_usage_error(cli, "two outputs go to '%s'", outputs[index]);
    if (is_among(outputs[index], cli->operands) || is_among(outputs[index], compile->rules))
      return tool_cli_usage_error(cli, "the output '%s' is also an input", outputs[index]);
  }
  return TOOL_EXIT_DONE;
}

// False if MLIR refuses a flag, which it has then explained.
static bool create_instruments(ToolList flags, DistInstruments **out_instruments) {
  if (flags.count == 0)
    return true;
  const char **words = calloc(flags.count + 1, sizeof *words);
  if (!words) {
    perror(TOOL_NAME);
    return false;
  }
  words[0] = TOOL_NAME;
  memcpy(words + 1, flags.items, flags.count * sizeof *words);
  *out_instruments = dist_instruments_create(words, (int)flags.count + 1);
  free(words);
  return *out_instruments != NULL;
}

int main(int argc, char **argv) {
  Options options = {0};
  ToolOptionGroup groups[] = {{.title = "Output",
                               .options = own_options,
                               .option_count = sizeof own_options / sizeof *own_options,
                               .values = &options},
                              tool_compile_options_group(&options.compile)};
  ToolCli cli = {
      .name = TOOL_NAME,
      .synopsis = "FILE.mlir... [-o P.distprog] [options]",
      .description = "Lowers a program for every rank, checks the ranks against each other, and "
                     "writes one\nfile for dist-run or libdistrt. Give one global program (- reads "
                     "standard input), or one\nalready lowered file for each rank.",
      .examples = "  dist-compile model.mlir -o model.distprog\n"
                  "  dist-compile model.mlir --explain --report report.json\n"
                  "  dist-compile model.mlir --mlir-timing --mlir-print-ir-after=dist-propagate\n"
                  "  dist-compile rank0.mlir rank1.mlir -o pair.distprog",
      .groups = groups,
      .group_count = sizeof groups / sizeof *groups};
  int status;
  if (tool_cli_parse(&cli, argc, argv, &status)) {
    status = check_usage(&cli, &options);
    if (status == TOOL_EXIT_DONE)
      status = create_instruments(options.compile.mlir_flags, &options.instruments)
                   ? run(&options, cli.operands)
                   : TOOL_EXIT_USAGE;
  }
  dist_glue_instruments_destroy(options.instruments);
  tool_cli_release(&cli);
  return status;
}
