// The border between the driver and its C++ glue.
#ifndef DIST_PASSES_DRIVER_GLUE_H
#define DIST_PASSES_DRIVER_GLUE_H

#include <mlir-c/Pass.h>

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

// Make a pass or a pipeline known to MLIR's parsers. `info` must outlive every use of it.
void dist_glue_register_pass(const DistPassInfo *info, const void *user_data);
void dist_glue_register_pipeline(const DistPassInfo *info, const void *user_data);
// In all of these, values[i] is the text of option i, or NULL.
void dist_glue_add_pass(MlirOpPassManager manager, const DistPassInfo *info, const void *user_data,
                        const char *const *values);
// Sets the option on each pass of `manager` that has it. They must all come from
// dist_glue_add_pass.
void dist_glue_set_option(MlirPassManager manager, const char *name, const char *value);
// Adds a pipeline's passes, or else tells `on_error` why not.
bool dist_hook_add_pipeline(const DistPassInfo *info, const void *user_data,
                            MlirOpPassManager manager, const char *const *values,
                            MlirStringCallback on_error, void *error_state);
// The pass that stands for a pipeline in --mlir-print-ir-before or -after; NULL for other names.
const char *dist_hook_pass_to_dump(MlirStringRef pipeline, bool after);
// Adds the dialects whose ops a pass may create.
void dist_hook_pass_dialects(MlirDialectRegistry registry);
bool dist_hook_run_pass(const DistPassInfo *info, const void *user_data, MlirOperation module,
                        const char *const *values);

// What MLIR's dump, timing and reproducer flags ask for, outside mlir-opt's main.
typedef struct DistInstruments DistInstruments;

// Register the passes first. `words[0]` is the tool's name. NULL after printing what is wrong.
DistInstruments *dist_glue_instruments_create(const char *const *words, int count);
// Prints the timing report.
void dist_glue_instruments_destroy(DistInstruments *instruments);
bool dist_glue_instrument(DistInstruments *instruments, MlirPassManager manager);
// Counts the time from now on under `activity`. NULL stops that, so that passes can count theirs.
void dist_glue_time(DistInstruments *instruments, const char *activity);

typedef struct DistOptArguments {
  const char *input, *output;
  const char *const *rule_paths;
  size_t rule_path_count;
} DistOptArguments;

// mlir-opt's command line, with --rules. The strings live until the process ends.
DistOptArguments dist_glue_parse_opt_arguments(int argc, char **argv, MlirDialectRegistry registry);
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
