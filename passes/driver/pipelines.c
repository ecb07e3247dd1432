// Every pipeline is a selection from one list of passes.
#include "passes/driver/pipelines.h"

#include "dialect/ir/ops.h"
#include "passes/common/passes.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
  FSDP = 1,     // --dist-fsdp
  PIPELINE = 2, // --dist-pipeline, which is empty unless the options ask for one
  RESHARD = 4,  // --dist-reshard
  GLOBAL = 8,   // what all ranks share of --dist-lower; it takes in PIPELINE
  RANK = 16,    // the rest of --dist-lower
  DENSE = 32,   // what is left to do for a file that was lowered for one rank
};

static const struct {
  DistPass *pass;
  unsigned pipelines;
  DistWhen when;
} steps[] = {
    {dist_pass_record_world, .pipelines = GLOBAL | RESHARD},
    {dist_pass_pipeline_prepare, .pipelines = PIPELINE},
    {dist_pass_fsdp_store, .pipelines = GLOBAL | PIPELINE | FSDP | RESHARD},
    {dist_pass_propagate, GLOBAL | PIPELINE | FSDP | RESHARD, DIST_WHEN_ASKED},
    {dist_pass_fsdp_schedule, .pipelines = GLOBAL | PIPELINE | FSDP | RESHARD},
    {dist_pass_propagate, .pipelines = GLOBAL | PIPELINE},
    {dist_pass_pipeline_unroll, .pipelines = PIPELINE},
    {dist_pass_propagate, .pipelines = PIPELINE}, // brings scalars to the stages that use them
    {dist_pass_fold_reshards, .pipelines = GLOBAL},
    {dist_pass_fold_views, .pipelines = GLOBAL},
    {dist_pass_bucket_reshards, .pipelines = GLOBAL},
    {dist_pass_propagate, RESHARD, DIST_WHEN_NO_COMPUTE},
    {dist_pass_reshard_rank, .pipelines = RANK | RESHARD},
    {dist_pass_to_dense, .pipelines = RANK | DENSE},
};

// ---- The flags of Passes.td ----

typedef struct Flag {
  DistPassInfo info; // first, so that the glue's pointer to it finds the flag
  DistPass *pass;
  unsigned pipelines;
} Flag;

enum { STEPS_fsdp = FSDP, STEPS_pipeline = PIPELINE, STEPS_reshard = RESHARD };
enum { STEPS_lower = GLOBAL | RANK };

static const Flag flags[] = {
#define DIST_PASS(name, flag, summary, ...) {{flag, summary, {__VA_ARGS__}}, dist_pass_##name, 0},
#define DIST_PIPELINE(name, flag, summary, ...)                                                    \
  {{flag, summary, {__VA_ARGS__}}, NULL, STEPS_##name},
#include "passes/driver/pass_table.inc"
};

void dist_passes_register(const DistOptions *shared) {
  for (const Flag *flag = flags; flag < flags + sizeof flags / sizeof *flags; flag++)
    (flag->pass ? dist_glue_register_pass : dist_glue_register_pipeline)(&flag->info, shared);
}

DistInstruments *dist_instruments_create(const char *const *words, int count) {
  static const DistOptions none;
  dist_passes_register(&none);
  return dist_glue_instruments_create(words, count);
}

const char *dist_hook_pass_to_dump(MlirStringRef pipeline, bool after) {
  static const char *const names[][3] = {
      {"dist-fsdp", "dist-fsdp-store", "dist-fsdp-schedule"},
      {"dist-pipeline", "dist-pipeline-prepare", "dist-pipeline-unroll"},
      {"dist-reshard", "dist-reshard-rank", "dist-reshard-rank"},
      {"dist-lower", "dist-record-world", "dist-to-dense"}};
  for (size_t i = 0; i < sizeof names / sizeof *names; i++)
    if (dist_string_is(pipeline, names[i][0]))
      return names[i][1 + after];
  return NULL;
}

// Returns NULL, or what is wrong with a value.
static const char *read_options(DistPool *pool, const DistPassInfo *info, const DistOptions *shared,
                                const char *const *values, DistOptions *out_options) {
  *out_options = dist_options_default();
  out_options->rules = shared->rules;
  out_options->plans = shared->plans;
  const char *problem = NULL;
  for (size_t i = 0; !problem && info->options[i].name; i++)
    if (values[i])
      problem = dist_options_set(pool, out_options, info->options[i].name, values[i]);
  return problem;
}

// Options reach each pass as text, so that a printed pipeline or a crash reproducer has them.
static bool add_steps(DistPool *pool, MlirOpPassManager manager, unsigned pipelines,
                      DistOptions options, const DistOptions *shared) {
  if (!dist_options_ask_for_pipeline(&options))
    pipelines &= ~(unsigned)PIPELINE;
  else if (pipelines & GLOBAL)
    pipelines |= PIPELINE;
  for (size_t step = 0; step < sizeof steps / sizeof *steps; step++) {
    if (!(steps[step].pipelines & pipelines))
      continue;
    const Flag *flag = flags;
    while (flag->pass != steps[step].pass)
      flag++;
    options.when = steps[step].when;
    const char *values[DIST_MAX_PASS_OPTIONS] = {0};
    for (size_t i = 0; flag->info.options[i].name; i++)
      values[i] = dist_options_text(pool, &options, flag->info.options[i].name);
    dist_glue_add_pass(manager, &flag->info, shared, values);
  }
  return !pool->exhausted;
}

bool dist_hook_add_pipeline(const DistPassInfo *info, const void *user_data,
                            MlirOpPassManager manager, const char *const *values,
                            MlirStringCallback on_error, void *error_state) {
  DistPool pool = {0};
  DistOptions options;
  const char *problem = read_options(&pool, info, user_data, values, &options);
  if (!problem && !add_steps(&pool, manager, ((const Flag *)info)->pipelines, options, user_data))
    problem = "out of memory";
  if (problem)
    on_error(dist_string_ref(problem), error_state);
  dist_pool_release(&pool);
  return !problem;
}

// A barrier on a barrier is as good on that one's operand. Every question about a layout walks up
// the chain, so a long one would take quadratic time.
static void unchain_barriers(MlirBlock body) {
  DIST_FOR_EACH_OP(op, body) {
    if (dist_op_kind(op) != DIST_OP_BARRIER)
      continue;
    MlirOperation before = dist_value_owner(mlirOperationGetOperand(op, 0));
    if (dist_op_kind(before) == DIST_OP_BARRIER)
      mlirOperationSetOperand(op, 0, mlirOperationGetOperand(before, 0));
  }
}

bool dist_hook_run_pass(const DistPassInfo *info, const void *user_data, MlirOperation module,
                        const char *const *values) {
  DIST_FOR_EACH_OP(function, dist_op_body(module)) {
    if (dist_op_is_function(function))
      unchain_barriers(dist_op_body(function));
  }
  DistPool pool = {0};
  DistOptions options;
  const char *problem = read_options(&pool, info, user_data, values, &options);
  bool done = !problem && ((const Flag *)info)->pass(&pool, module, &options);
  if (problem || pool.exhausted)
    done = dist_op_error(module, "%s", pool.exhausted ? "out of memory" : problem);
  dist_pool_release(&pool);
  return done;
}

// ---- For dist-compile ----

bool dist_pipelines_create(DistPipelines *out_pipelines, DistPool *pool, MlirContext context,
                           const DistOptions *options, DistInstruments *instruments) {
  *out_pipelines = (DistPipelines){.instruments = instruments};
  MlirPassManager *managers[] = {&out_pipelines->global, &out_pipelines->rank,
                                 &out_pipelines->dense};
  const unsigned pipelines[] = {GLOBAL, RANK, DENSE};
  for (size_t i = 0; i < sizeof managers / sizeof *managers; i++) {
    MlirPassManager manager = *managers[i] =
        mlirPassManagerCreateOnOperation(context, dist_string_ref("builtin.module"));
    // The input is verified. Verifying every rank's module after each pass would dominate.
    mlirPassManagerEnableVerifier(manager, false);
    if (!add_steps(pool, mlirPassManagerGetAsOpPassManager(manager), pipelines[i], *options,
                   options) ||
        (instruments && !dist_glue_instrument(instruments, manager)))
      return false;
  }
  return true;
}

void dist_pipelines_destroy(DistPipelines *pipelines) {
  mlirPassManagerDestroy(pipelines->global);
  mlirPassManagerDestroy(pipelines->rank);
  mlirPassManagerDestroy(pipelines->dense);
}

void dist_pipelines_time(DistPipelines *pipelines, const char *activity) {
  pipelines->activity = activity;
  if (pipelines->instruments)
    dist_glue_time(pipelines->instruments, activity);
}

static bool run(DistPipelines *pipelines, MlirPassManager manager, MlirOperation module) {
  const char *activity = pipelines->activity;
  dist_pipelines_time(pipelines, NULL);
  bool done = mlirLogicalResultIsSuccess(mlirPassManagerRunOnOp(manager, module));
  dist_pipelines_time(pipelines, activity);
  return done;
}

bool dist_lower_global(DistPipelines *pipelines, MlirOperation module) {
  return run(pipelines, pipelines->global, module);
}

MlirOperation dist_lower_clone(DistPipelines *pipelines, MlirOperation global, int64_t rank) {
  char name[32];
  snprintf(name, sizeof name, "rank%" PRId64, rank);
  dist_glue_set_option(pipelines->rank, "cur-rank", name + strlen("rank"));
  MlirOperation module = mlirOperationClone(global);
  // --mlir-print-ir-tree-dir has a folder for each name, and would write all ranks to one file.
  if (pipelines->instruments)
    dist_op_set_attr(module, "sym_name", dist_string_attr(mlirOperationGetContext(module), name));
  if (run(pipelines, pipelines->rank, module))
    return module;
  mlirOperationDestroy(module);
  return (MlirOperation){0};
}

bool dist_lower_to_dense(DistPipelines *pipelines, MlirOperation module) {
  return run(pipelines, pipelines->dense, module);
}
