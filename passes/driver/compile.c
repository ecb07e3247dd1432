#include "passes/driver/compile.h"

#include "core/text.h"
#include "passes/driver/limits.h"
#include "passes/driver/pipelines.h"
#include "passes/driver/roles.h"
#include "passes/driver/source.h"
#include "passes/explain/explanation.h"
#include "passes/explain/listing.h"
#include "passes/kernels/kernels.h"
#include "passes/reshard/plans.h"
#include "passes/translate/translate.h"
#include "planner/emit/encode.h"
#include "planner/program/usage.h"
#include "planner/stages/stages.h"

#include <inttypes.h>
#include <mlir-c/Diagnostics.h>
#include <stdlib.h>

struct DistCompilation {
  const DistCompileJob *job;
  MlirContext context;
  DistPool pool;
  DistOptions options;
  DistPlanCache plans;
  DistPipelines pipelines;
  MlirOperation *modules; // one for each path
  DistKernels *kernels;
  Distrt__Pb__Library *library;
  DistProgram program;
  DistRoles roles;
  DistExplanation explanation;
};

static void show_progress(void *state, const char *activity, size_t done, size_t total) {
  DistCompilation *compilation = state;
  const DistCompileJob *job = compilation->job;
  if (activity)
    dist_pipelines_time(&compilation->pipelines, activity);
  if (job->progress)
    job->progress(job->progress_state, activity, (int64_t)done, (int64_t)total);
}

static DistStageObserver observer(DistCompilation *compilation) {
  return (DistStageObserver){show_progress, compilation};
}

// Failing passes the diagnostic on to the handler that prints it.
static MlirLogicalResult make_way_for_diagnostic(MlirDiagnostic diagnostic, void *compilation) {
  (void)diagnostic;
  show_progress(compilation, NULL, 0, 0);
  return mlirLogicalResultFailure();
}

// The passes have reported their errors, but the planner only records its own.
static bool finish(DistCompilation *compilation, bool ok) {
  const DistProgram *program = &compilation->program;
  if (program->error)
    return dist_error(dist_location_unwrap(program->error_location), "%s", program->error);
  if (compilation->pool.exhausted)
    return dist_error(dist_location_unwrap(program->location), "out of memory");
  return ok;
}

static const char *describe_location(DistPool *pool, DistLocation location) {
  return dist_location_text(pool, dist_location_unwrap(location));
}

static MlirLocation file_location(MlirContext context, const char *path) {
  const char *name = dist_string_is(dist_string_ref(path), "-") ? "<stdin>" : path;
  return mlirLocationFileLineColGet(context, dist_string_ref(name), 0, 0);
}

// Null, after an error, if the module of that path has no such function.
static MlirOperation find_entry(DistCompilation *compilation, MlirOperation module, size_t path) {
  enum { MOST_NAMES_SHOWN = 8 };
  const char *entry = compilation->options.entry, *others = "";
  size_t other_count = 0;
  DIST_FOR_EACH_OP(op, dist_op_body(module)) {
    if (!dist_op_is_function(op))
      continue;
    MlirStringRef name = mlirStringAttrGetValue(dist_op_attr(op, "sym_name"));
    if (dist_string_is(name, entry))
      return op;
    if (other_count++ < MOST_NAMES_SHOWN)
      others = dist_text(&compilation->pool, "%s%s@%.*s", others, other_count > 1 ? ", " : "",
                         (int)name.length, name.data);
  }
  MlirLocation location = file_location(compilation->context, compilation->job->paths[path]);
  if (other_count == 0)
    dist_error(location, "there is no function @%s: the file has no func.func with a body", entry);
  else
    dist_error(location, "there is no function @%s; the file has %s%s, so choose one with --entry",
               entry, others, other_count > MOST_NAMES_SHOWN ? ", ..." : "");
  return (MlirOperation){0};
}

// Which ranks are on some mesh. The others idle, so there is nothing to lower for them.
static const bool *find_busy_ranks(DistCompilation *compilation, MlirOperation module) {
  DistMeshList meshes = {0};
  bool *busy = DIST_NEW(&compilation->pool, bool, compilation->program.world);
  if (!busy || !dist_module_meshes(&compilation->pool, module, &meshes))
    return NULL;
  busy[0] = true;
  for (size_t index = 0; index < meshes.count; index++) {
    DistMesh mesh = dist_mesh_from_attr(meshes.items[index]);
    for (int64_t position = 0; position < dist_mesh_size(&mesh); position++)
      busy[dist_mesh_rank(&mesh, position)] = true;
  }
  return busy;
}

static bool lower_and_translate(DistCompilation *compilation, MlirOperation global, size_t rank) {
  MlirOperation module = dist_lower_clone(&compilation->pipelines, global, (int64_t)rank);
  if (DIST_IS_NULL(module))
    return false;
  MlirOperation function = find_entry(compilation, module, 0);
  bool ok = !DIST_IS_NULL(function) &&
            dist_translate_rank(&compilation->program, compilation->kernels, rank, function);
  mlirOperationDestroy(module);
  return ok;
}

static bool translate_global(DistCompilation *compilation, MlirOperation module) {
  DistProgram *program = &compilation->program;
  show_progress(compilation, "propagating layouts", 0, 0);
  if (!dist_entry_prepare(program->pool, find_entry(compilation, module, 0)) ||
      !dist_lower_global(&compilation->pipelines, module))
    return false;
  MlirOperation function = find_entry(compilation, module, 0);
  if (DIST_IS_NULL(function) || !dist_signature_from_global(program, function) ||
      !dist_program_create_ranks(program, dist_module_world(program->pool, module)))
    return false;
  const bool *busy = find_busy_ranks(compilation, module);
  bool ok = busy && dist_roles_share(&compilation->roles, busy) &&
            dist_check_limits(program, module, &compilation->options, busy);
  if (ok && compilation->job->explains)
    ok = dist_explanation_find_reshards(&compilation->explanation, function, &compilation->options);
  show_progress(compilation, "finding ranks that work alike", 0, 0);
  ok = ok && dist_find_roles(&compilation->roles, function, &compilation->options) &&
       dist_check_limits(program, module, &compilation->options, busy);
  for (size_t rank = 0; ok && rank < program->world; rank++) {
    if (!busy[rank] || !dist_rank_leads(program, rank))
      continue;
    show_progress(compilation, "lowering rank", rank, program->world);
    ok = lower_and_translate(compilation, module, rank);
  }
  return ok && dist_program_check(&compilation->roles, observer(compilation));
}

// Finds each rank's path. As there are as many ranks as paths, none is left without one.
static bool assign_files(DistCompilation *compilation, size_t *out_path_of_rank) {
  const DistCompileJob *job = compilation->job;
  int64_t count = (int64_t)job->path_count;
  for (size_t rank = 0; rank < job->path_count; rank++)
    out_path_of_rank[rank] = SIZE_MAX;
  for (size_t path = 0; path < job->path_count; path++) {
    MlirOperation module = compilation->modules[path];
    MlirLocation location = file_location(compilation->context, job->paths[path]);
    int64_t rank = dist_module_rank(module);
    int64_t world = dist_attr_int_or(dist_op_attr(module, DIST_ATTR_WORLD), count);
    if (rank < 0)
      return dist_error(location, "this module has no dist.rank; give one global program, or one "
                                  "file for each rank as `dist-opt --dist-lower` writes them");
    if (world != count || rank >= count)
      return dist_error(location,
                        "this file is lowered for rank %" PRId64 " of %" PRId64 ", but %" PRId64
                        " %s given; give one for each rank, or the global program",
                        rank, world, count, count == 1 ? "file is" : "files are");
    if (out_path_of_rank[rank] != SIZE_MAX)
      return dist_error(location,
                        "this file and %s are both for rank %" PRId64 "; give one for each rank",
                        job->paths[out_path_of_rank[rank]], rank);
    out_path_of_rank[rank] = path;
  }
  return true;
}

static bool translate_lowered(DistCompilation *compilation) {
  DistProgram *program = &compilation->program;
  size_t world = compilation->job->path_count;
  size_t *path_of_rank = DIST_NEW(program->pool, size_t, world);
  MlirOperation *functions = DIST_NEW(program->pool, MlirOperation, world);
  bool ok = path_of_rank && functions && assign_files(compilation, path_of_rank) &&
            dist_program_create_ranks(program, (int64_t)world);
  for (size_t rank = 0; ok && rank < world; rank++) {
    MlirOperation module = compilation->modules[path_of_rank[rank]];
    if (!dist_lower_to_dense(&compilation->pipelines, module))
      return false;
    functions[rank] = find_entry(compilation, module, path_of_rank[rank]);
    ok = !DIST_IS_NULL(functions[rank]) && dist_signature_add_dense(program, functions[rank]);
  }
  for (size_t rank = 0; ok && rank < world; rank++) {
    show_progress(compilation, "translating rank", rank, world);
    ok = dist_translate_rank(program, compilation->kernels, rank, functions[rank]);
  }
  // Ranks that disagree on a type usually do so in their signatures too, but the op says more.
  ok = ok && dist_program_check(&compilation->roles, observer(compilation));
  for (size_t rank = 0; ok && rank < world; rank++)
    ok = dist_signature_check_pieces(program, rank, functions[rank]);
  return ok;
}

static bool load(DistCompilation *compilation) {
  const DistCompileJob *job = compilation->job;
  compilation->modules = DIST_NEW(&compilation->pool, MlirOperation, job->path_count);
  for (size_t path = 0; compilation->modules && path < job->path_count; path++) {
    show_progress(compilation, "reading file", path, job->path_count);
    MlirOperation module = dist_source_load(compilation->context, job->paths[path]);
    compilation->modules[path] = module;
    if (DIST_IS_NULL(module) || DIST_IS_NULL(find_entry(compilation, module, path)))
      return false;
  }
  return compilation->modules != NULL;
}

static bool translate(DistCompilation *compilation) {
  MlirOperation first = compilation->modules[0];
  bool global = compilation->job->path_count == 1 && dist_module_rank(first) < 0;
  return global ? translate_global(compilation, first) : translate_lowered(compilation);
}

static bool prepare(DistCompilation *compilation) {
  const DistCompileJob *job = compilation->job;
  DistPool *pool = &compilation->pool;
  MlirLocation location = file_location(compilation->context, job->paths[0]);
  DistOptions *options = &compilation->options;
  compilation->plans.pool = pool;
  *options = job->options;
  options->plans = &compilation->plans;
  compilation->program = (DistProgram){.pool = pool,
                                       .location = dist_location_wrap(location),
                                       .describe = describe_location,
                                       .producer = "dist-compile " DIST_VERSION,
                                       .max_scratch = options->max_scratch,
                                       .max_scratch_name = "--max-scratch",
                                       .ranks_per_node = options->ranks_per_node,
                                       .cuda = job->cuda,
                                       .sizes.pool = pool};
  compilation->roles.program = &compilation->program;
  compilation->explanation = (DistExplanation){.program = &compilation->program,
                                               .source = job->paths[0],
                                               .entry = options->entry,
                                               .from_lowered_files = true};
  const char *problem =
      job->schedule ? dist_options_set(pool, options, "schedule", job->schedule) : NULL;
  if (!problem && job->checkpoint)
    problem = dist_options_set(pool, options, "checkpoint", job->checkpoint);
  if (problem)
    return dist_error(location, "%s", problem);
  if (!dist_pipelines_create(&compilation->pipelines, pool, compilation->context, options,
                             job->instruments))
    return false;
  compilation->kernels = dist_kernels_create(pool, location, job->cuda, job->target_cpu);
  return compilation->kernels != NULL;
}

DistCompilation *dist_compile(const DistCompileJob *job) {
  MlirContext context = dist_context_create();
  DistCompilation *compilation = calloc(1, sizeof *compilation);
  if (!compilation) {
    dist_error(file_location(context, job->paths[0]), "out of memory");
    mlirContextDestroy(context);
    return NULL;
  }
  compilation->job = job;
  compilation->context = context;
  mlirContextAttachDiagnosticHandler(context, make_way_for_diagnostic, compilation, NULL);
  if (finish(compilation, prepare(compilation) && load(compilation) && translate(compilation) &&
                              dist_program_finish(&compilation->program, observer(compilation))))
    return compilation;
  dist_compilation_destroy(compilation);
  return NULL;
}

void dist_compilation_destroy(DistCompilation *compilation) {
  if (!compilation)
    return;
  for (size_t path = 0; compilation->modules && path < compilation->job->path_count; path++)
    if (!DIST_IS_NULL(compilation->modules[path]))
      mlirOperationDestroy(compilation->modules[path]);
  if (compilation->kernels)
    dist_kernels_destroy(compilation->kernels);
  dist_pipelines_destroy(&compilation->pipelines);
  mlirContextDestroy(compilation->context);
  dist_pool_release(&compilation->pool);
  free(compilation);
}

bool dist_compilation_write_program(DistCompilation *compilation, FILE *stream) {
  show_progress(compilation, "compiling kernels", 0, 0);
  Distrt__Pb__Library *library = compilation->library =
      dist_kernels_finish(compilation->kernels, true);
  show_progress(compilation, "writing the program", 0, 0);
  void *bytes = NULL;
  size_t size = 0;
  bool ok = library && dist_encode_program(&compilation->program, library, &bytes, &size);
  if (ok)
    fwrite(bytes, 1, size, stream);
  free(bytes);
  return finish(compilation, ok);
}

bool dist_compilation_write_report(DistCompilation *compilation, FILE *stream) {
  char *text = dist_report_json(&compilation->program);
  if (text)
    fprintf(stream, "%s\n", text);
  compilation->pool.exhausted |= !text;
  free(text);
  return finish(compilation, true);
}

bool dist_compilation_write_listing(DistCompilation *compilation, FILE *stream) {
  if (!compilation->library)
    compilation->library = dist_kernels_finish(compilation->kernels, false);
  return finish(compilation,
                compilation->library &&
                    dist_print_listing(&compilation->program, compilation->library, stream));
}

bool dist_compilation_explain(DistCompilation *compilation, FILE *text, FILE *html) {
  DistExplanation *explanation = &compilation->explanation;
  bool ok = dist_explanation_measure(explanation, html != NULL);
  if (ok && text)
    dist_explanation_print(explanation, text);
  if (ok && html)
    dist_explanation_draw(explanation, html);
  return finish(compilation, ok);
}
