// The border between the driver and its C++ glue.
#ifndef DIST_PASSES_DRIVER_GLUE_H
#define DIST_PASSES_DRIVER_GLUE_H

#include <mlir-c/IR.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { DIST_MAX_PASS_OPTIONS = 15 };

typedef struct DistPassOption {
  const char *name;
  const char *description;
} DistPassOption;

typedef struct DistPassInfo {
  const char *flag;
  const char *summary;
  DistPassOption options[DIST_MAX_PASS_OPTIONS + 1]; // up to the first with no name
} DistPassInfo;

// Makes a pass known to MLIR's pipeline parser. `info` must outlive every use of the pass.
void dist_glue_register_pass(const DistPassInfo *info, const void *user_data);
// Adds the dialects whose ops a pass may create.
void dist_hook_pass_dialects(MlirDialectRegistry registry);
// Runs it; values[i] is the text given for option i, or NULL.
bool dist_hook_run_pass(const DistPassInfo *info, const void *user_data, MlirOperation module,
                        const char *const *values);

// mlir-opt's command line. The strings live until the process ends.
void dist_glue_parse_opt_arguments(int argc, char **argv, MlirDialectRegistry registry,
                                   const char **out_input, const char **out_output);
// Whether the command line asked for a listing, which is then printed, instead of a run.
bool dist_glue_print_opt_listing(MlirDialectRegistry registry);
// The rest of mlir-opt. `source` ends in a zero. With `replace`, the output goes to a new file that
// takes the name once it is whole; without, it is written as it comes.
bool dist_glue_run_opt(MlirDialectRegistry registry, const char *name, MlirStringRef source,
                       const char *output, bool replace);

// Parses text or bytecode as a module, and verifies it; null after an error. `source` is copied.
MlirOperation dist_glue_parse_source(MlirContext context, const char *name, MlirStringRef source);

#ifdef __cplusplus
}
#endif

#endif
