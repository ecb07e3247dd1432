// dist-opt: the pass table, and mlir-opt's main behind our source loader.
#include "include/dist/opt.h"

#include "dialect/ir/ir.h"
#include "passes/driver/glue.h"
#include "passes/driver/passes.h"
#include "passes/driver/source.h"

#include <limits.h>
#include <mlir-c/RegisterEverything.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct PassRow {
  DistPassInfo info; // first, so that the glue's pointer to it finds the row
  DistPass *run;
} PassRow;

static const PassRow pass_table[] = {
#define DIST_PASS(function, flag, summary, ...) {{flag, summary, {__VA_ARGS__}}, function},
#include "passes/driver/pass_table.inc"
#undef DIST_PASS
};

bool dist_hook_run_pass(const DistPassInfo *info, const void *user_data, MlirOperation module,
                        const char *const *values) {
  DistOptions options = dist_options_default();
  options.rules = user_data;
  MlirLocation location = mlirOperationGetLocation(module);
  for (size_t i = 0; info->options[i].name; i++)
    if (values[i] && !dist_options_set(&options, location, info->options[i].name, values[i]))
      return false;
  return dist_run_pass(((const PassRow *)info)->run, module, &options);
}

// A file that is already there survives a failed run. Streams and devices cannot be replaced.
static bool run_on_source(MlirDialectRegistry registry, const DistSource *source,
                          const char *output) {
  char resolved[PATH_MAX];
  struct stat status;
  bool is_stream = strcmp(output, "-") == 0 || strncmp(output, "/dev/", strlen("/dev/")) == 0 ||
                   (stat(output, &status) == 0 && !S_ISREG(status.st_mode));
  if (!is_stream && realpath(output, resolved))
    output = resolved;
  return dist_glue_run_opt(registry, source->name, mlirStringRefCreate(source->bytes, source->size),
                           output, !is_stream);
}

static bool run(MlirDialectRegistry registry, const char *input, const char *output) {
  DistPool pool = {0};
  DistSource source;
  DistSourceError error;
  bool done = dist_source_read(&pool, input, &source, &error);
  if (done)
    done = run_on_source(registry, &source, output);
  else if (error.line)
    fprintf(stderr, "%s:%u:%u: error: %s\n", source.name, error.line, error.column, error.message);
  else
    fprintf(stderr, "%s: error: %s\n", source.name, error.message);
  dist_pool_release(&pool);
  return done;
}

int dist_opt_main(int argc, char **argv, const struct DistRegistry *rules) {
  mlirRegisterAllPasses();
  for (size_t i = 0; i < sizeof pass_table / sizeof *pass_table; i++)
    dist_glue_register_pass(&pass_table[i].info, rules);
  MlirDialectRegistry registry = dist_dialects_create();
  const char *input = NULL;
  const char *output = NULL;
  dist_glue_parse_opt_arguments(argc, argv, registry, &input, &output);
  bool done = dist_glue_print_opt_listing(registry) || run(registry, input, output);
  mlirDialectRegistryDestroy(registry);
  return done ? 0 : 1;
}
