#include "tools/dist-run/options.h"

#include <string.h>

#define FIELD(name) offsetof(Options, name)
#define GROUP(title, table, values)                                                                \
  (ToolOptionGroup) {                                                                              \
    (title), (table), sizeof(table) / sizeof *(table), (values), {                                 \
      0                                                                                            \
    }                                                                                              \
  }

static const ToolOption argument_options[] = {
    {"--params", "PATH", TOOL_LIST, FIELD(params),
     .help = "Feed arguments by their dist.name from a .safetensors or .npz file, a model's folder "
             "or index, or saved shards. May be repeated."},
    {"--cast-params", NULL, TOOL_FLAG, FIELD(cast_params),
     .help = "Let --params round to an argument's type, and not only widen."},
    {"--input-shards", "DIR", TOOL_TEXT, FIELD(input_shards),
     .help = "Read each rank's piece from DIR/arg<i>.rank<r>.npy."},
    {"--input", "X.npy", TOOL_LIST, FIELD(inputs),
     .help = "A whole tensor for the next argument that the options above leave. Repeat it."},
    {"--random-inputs", NULL, TOOL_FLAG, FIELD(random_inputs),
     .help = "Fill the other arguments: floats from -1 to 1, integers 0 or 1."},
    {"--seed", "N", TOOL_INTEGER, FIELD(seed), "Selects the random values (default 0).", 0,
     INT64_MAX},
    {"--dynamic-size", "N", TOOL_INTEGER, FIELD(dynamic_size),
     "The size of each ? dim of a random argument (default: that of the first ? dim in a file, or "
     "1).",
     0, INT64_MAX},
};

static const ToolOption result_options[] = {
    {"--output", "Y.npy", TOOL_LIST, FIELD(outputs),
     .help = "Write the next result as a whole tensor. Repeat it."},
    {"--output-shards", "DIR", TOOL_TEXT, FIELD(output_shards),
     .help = "Write each rank's piece to DIR/result<i>.rank<r>.npy."},
    {"--save-params", "W.safetensors", TOOL_TEXT, FIELD(save_params),
     .help = "Write the named results, and the parameters that none of them updates, for --params "
             "to load under any layout."},
    {"--save-shards", "DIR", TOOL_TEXT, FIELD(save_shards),
     .help = "Write each rank's pieces of the named results to "
             "DIR/model-rank-<i>-part-0.safetensors, for --params to load under any layout."},
    {"--print", NULL, TOOL_FLAG, FIELD(print),
     .help = "Print the results of up to 64 elements, such as a loss, after each step."},
    {"--stats", "S.json", TOOL_TEXT, FIELD(stats),
     .help = "Write each rank's counted traffic and memory, and the median time of a call."},
    {"--trace", "T.json", TOOL_TEXT, FIELD(trace),
     .help = "Write each rank's instructions in the last call, to open in Perfetto."},
};

static const ToolOption running_options[] = {
    {"--backend", "local|mpi|nccl", TOOL_CHOICE, FIELD(backend),
     .help = "local (the default) runs the ranks as threads. mpi and nccl run one rank in each "
             "process that a launcher starts."},
    {"--repeat", "N", TOOL_INTEGER, FIELD(repeat), "Run N times on the same inputs, to time it.", 1,
     INT32_MAX},
    {"--steps", "N", TOOL_INTEGER, FIELD(steps),
     "Run N steps, feeding each dist.updates result back in place.", 1, INT32_MAX},
    {"--timeout", "SECONDS", TOOL_SECONDS, FIELD(timeout),
     .help = "Fail after waiting this long for another rank (default 300)."},
    {"--rendezvous", "HOST:PORT|FILE", TOOL_TEXT, FIELD(rendezvous),
     .help = "Where nccl ranks meet (default: over MPI, or at MASTER_ADDR)."},
};

static const char description[] =
    "Runs a program that dist-compile wrote. Given MLIR instead, in a file or on standard input\n"
    "(-), it compiles that first.";

static const char examples[] =
    "  dist-run model.mlir --input x.npy --output y.npy\n"
    "  dist-run model.distprog --random-inputs --repeat 100 --stats stats.json\n"
    "  mpirun -n 4 dist-run train.distprog --backend mpi --params start.safetensors \\\n"
    "      --input batch.npy --steps 20 --print --save-params end.safetensors";

bool options_use_gpus(const Options *options) {
  return strcmp(options->backend, "nccl") == 0;
}

bool options_want_output(const Options *options) {
  return options->outputs.count || options->output_shards || options->save_params ||
         options->save_shards || options->print || options->stats || options->trace;
}

static int check(const Options *options) {
  const ToolCli *cli = &options->cli;
  if (cli->operands.count == 0)
    return tool_cli_usage_error(cli, "no program was named");
  if (cli->operands.count > 1)
    return tool_cli_usage_error(cli, "it runs one program, but got '%s' and '%s'",
                                cli->operands.items[0], cli->operands.items[1]);
  if (options->rendezvous && !options_use_gpus(options))
    return tool_cli_usage_error(cli, "--rendezvous is for --backend nccl");
  return TOOL_EXIT_DONE;
}

bool options_parse(Options *options, int argc, char **argv, int *out_status) {
  *options = (Options){.dynamic_size = -1, .backend = "local", .repeat = 1, .timeout = 300};
  options->groups[0] = GROUP("Arguments", argument_options, options);
  options->groups[1] = GROUP("Results", result_options, options);
  options->groups[2] = GROUP("Running", running_options, options);
  options->groups[3] = tool_compile_options_group(&options->compile);
  options->cli = (ToolCli){.name = "dist-run",
                           .synopsis = "PROGRAM.distprog|PROGRAM.mlir|- [options]",
                           .description = description,
                           .examples = examples,
                           .groups = options->groups,
                           .group_count = sizeof options->groups / sizeof *options->groups};
  if (!tool_cli_parse(&options->cli, argc, argv, out_status))
    return false;
  *out_status = check(options);
  if (*out_status != TOOL_EXIT_DONE)
    return false;
  options->program = options->cli.operands.items[0];
  options->compile_words = options->groups[3].given;
  return true;
}

void options_release(Options *options) {
  tool_cli_release(&options->cli);
}
