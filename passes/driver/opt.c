// dist-opt: mlir-opt's main behind our source loader.
#include "include/dist/opt.h"

#include "passes/driver/glue.h"
#include "passes/driver/pipelines.h"
#include "passes/driver/rules.h"
#include "passes/driver/source.h"

#include <limits.h>
#include <mlir-c/RegisterEverything.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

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
  DistOptions shared = {0};
  dist_passes_register(&shared);
  MlirDialectRegistry registry = dist_dialects_create();
  DistOptArguments arguments = dist_glue_parse_opt_arguments(argc, argv, registry);
  DistRegistry *all_rules = dist_rules_load(rules, arguments.rule_paths, arguments.rule_path_count);
  shared.rules = all_rules;
  bool done = all_rules && (dist_glue_print_opt_listing(registry) ||
                            run(registry, arguments.input, arguments.output));
  dist_registry_destroy(all_rules);
  mlirDialectRegistryDestroy(registry);
  return done ? 0 : 1;
}
