// The options that dist-compile takes, and that dist-run passes on to it.
#ifndef DIST_TOOLS_COMMON_COMPILE_OPTIONS_H
#define DIST_TOOLS_COMMON_COMPILE_OPTIONS_H

#include "tools/common/cli.h"

// Strings with no default are NULL until they are given.
typedef struct ToolCompileOptions {
  const char *entry;  // "main"
  const char *target; // "cpu" or "cuda"; NULL means cpu to dist-compile
  const char *target_cpu;
  int64_t max_scratch;    // 64 MiB
  int64_t ranks_per_node; // 0 until it is given
  int64_t bucket_bytes;   // 32 MiB
  int64_t prefetch;       // 1
  bool narrow_reductions;
  const char *pipeline_axis;
  const char *balance; // "3,3,2"
  int64_t chunks;      // 1
  const char *schedule;
  const char *checkpoint; // "never"
  ToolList rules;
  const char *report;
  bool listing, explain;
  const char *explain_html;
  ToolList mlir_flags;
} ToolCompileOptions;

// Sets the defaults, and returns the group that parses into `options`.
ToolOptionGroup tool_compile_options_group(ToolCompileOptions *options);

#endif
