// dist-run's command line.
#ifndef DIST_TOOLS_DIST_RUN_OPTIONS_H
#define DIST_TOOLS_DIST_RUN_OPTIONS_H

#include "tools/common/compile_options.h"

typedef struct Options {
  const char *program;

  ToolList inputs, params;
  const char *input_shards;
  bool cast_params, random_inputs;
  int64_t seed;
  int64_t dynamic_size; // -1 unless given

  ToolList outputs;
  const char *output_shards, *save_params, *save_shards;
  bool print;
  const char *stats, *trace;

  const char *backend, *rendezvous;
  int64_t repeat;
  int64_t steps; // 0 unless given
  double timeout;

  ToolCompileOptions compile;
  ToolList compile_words; // those options as they were typed

  ToolCli cli;
  ToolOptionGroup groups[4];
} Options;

// As tool_cli_parse. Release the options whatever it returns.
bool options_parse(Options *options, int argc, char **argv, int *out_status);
void options_release(Options *options);

bool options_use_gpus(const Options *options);

// Whether anything about the results or the run is to be written or printed.
bool options_want_output(const Options *options);

#endif
