#include "tools/common/compile_options.h"

#define FIELD(name) offsetof(ToolCompileOptions, name)

static const ToolOption table[] = {
    {"--entry", "NAME", TOOL_TEXT, FIELD(entry), .help = "The function to compile (default main)."},
    {"--target", "cpu|cuda", TOOL_CHOICE, FIELD(target),
     .help = "Where the program runs: cpu (the default) for the local and mpi back ends, cuda for "
             "nccl."},
    {"--target-cpu", "NAME", TOOL_TEXT, FIELD(target_cpu),
     .help = "The processor to compile kernels for, as LLVM names it: x86-64-v3, znver3."},
    {"--max-scratch", "BYTES", TOOL_BYTES, FIELD(max_scratch),
     "The most memory that a reshard may use beyond its source and destination (default 64MiB).", 1,
     INT64_MAX},
    {"--ranks-per-node", "N", TOOL_INTEGER, FIELD(ranks_per_node),
     "Ranks kN to kN + N - 1 share a node: send the least across nodes, and then the least in all.",
     1, INT32_MAX},
    {"--bucket-bytes", "BYTES", TOOL_BYTES, FIELD(bucket_bytes),
     "Independent transfers travel together up to this size (default 32MiB; 0 keeps them apart).",
     0, INT64_MAX},
    {"--prefetch", "N", TOOL_INTEGER, FIELD(prefetch),
     "Gather dist.fsdp parameters N buckets ahead of their use (default 1; 0 turns it off).", 0,
     INT32_MAX},
    {"--narrow-reductions", NULL, TOOL_FLAG, FIELD(narrow_reductions),
     .help = "Let any partial sum pass a truncf, so that it is reduced in the narrow type."},
    {"--pipeline-axis", "NAME", TOOL_TEXT, FIELD(pipeline_axis),
     .help = "Split the program into stages along this mesh axis."},
    {"--balance", "A,B,...", TOOL_COUNTS, FIELD(balance),
     "The number of dist.layers in each stage (default: by estimated work).", 0, INT32_MAX},
    {"--chunks", "N", TOOL_INTEGER, FIELD(chunks),
     "Cut dist.microbatch arguments into N micro-batches (default 1).", 1, INT32_MAX},
    {"--schedule", "gpipe|1f1b", TOOL_CHOICE, FIELD(schedule),
     .help = "The order of micro-batches (default 1f1b with a backward pass)."},
    {"--checkpoint", "always|except_last|never", TOOL_CHOICE, FIELD(checkpoint),
     .help = "Recompute activations in the backward pass instead of keeping them (default never)."},
    {"--rules", "LIB.so", TOOL_LIST, FIELD(rules),
     .help = "Load reshard rules of your own from a shared library. May be repeated."},
    {"--report", "R.json", TOOL_TEXT, FIELD(report),
     .help = "Write each rank's predicted traffic, memory and communication ops."},
    {"--listing", NULL, TOOL_FLAG, FIELD(listing),
     .help = "Print each rank's instructions, waits and buffer lifetimes."},
    {"--explain", NULL, TOOL_FLAG, FIELD(explain),
     .help = "Print each reshard's rule, steps, traffic and scratch."},
    {"--explain-html", "F.html", TOOL_TEXT, FIELD(explain_html),
     .help = "Write one page that draws each reshard's tiles and traffic."},
    {"--mlir-*", NULL, TOOL_FAMILY, FIELD(mlir_flags),
     .help = "MLIR's dump, timing and crash reproducer flags, as --mlir-NAME or --mlir-NAME=VALUE. "
             "dist-opt --help lists them."},
};

ToolOptionGroup tool_compile_options_group(ToolCompileOptions *options) {
  *options = (ToolCompileOptions){.entry = "main",
                                  .max_scratch = 64 << 20,
                                  .bucket_bytes = 32 << 20,
                                  .prefetch = 1,
                                  .chunks = 1,
                                  .checkpoint = "never"};
  return (ToolOptionGroup){.title = "Compiling",
                           .options = table,
                           .option_count = sizeof table / sizeof *table,
                           .values = options};
}
