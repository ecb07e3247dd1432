// The two passes that --dist-pipeline has of its own. They rewrite the global program, so all ranks
// share one order of communication. pipeline.h has the method.
#include "passes/pipeline/pipeline.h"

#include "core/text.h"
#include "dialect/ir/suggest.h"
#include "passes/common/passes.h"
#include "passes/propagate/prepare.h"

#include <inttypes.h>
#include <string.h>

// On the entry, between the two passes: for each result, whether the user gave its layout.
#define STATED_RESULTS "pipeline.stated"

// ---- Checks ----

static bool report_unknown_axis(DistPool *pool, MlirOperation function, const char *name,
                                const DistMeshList *meshes) {
  DIST_VECTOR(const char *) names = {0};
  DistMap seen = {0};
  for (size_t i = 0; i < meshes->count; i++) {
    DistMesh mesh = dist_mesh_from_attr(meshes->items[i]);
    for (const char **axis = mesh.names; axis < mesh.names + mesh.axis_count; axis++)
      if (!dist_map_get(&seen, *axis, strlen(*axis)) &&
          (!dist_map_put(pool, &seen, *axis, strlen(*axis), pool) ||
           !DIST_PUSH(pool, &names, *axis)))
        return false;
  }
  if (!DIST_PUSH(pool, &names, NULL))
    return false;
  return dist_op_error(function, "unknown pipeline axis '%s': no mesh has it%s", name,
                       names.count > 1 ? dist_suggestion(pool, dist_string_ref(name), names.items)
                                       : "; give the parameters a layout on a mesh that does");
}

// The size of the pipeline axis, or 1 if `name` is NULL; 0 after an error.
static int count_stages(DistPool *pool, MlirOperation function, const char *name) {
  DistMeshList meshes = {0};
  int64_t count = 0;
  if (!name)
    return 1;
  if (!dist_module_meshes(pool, mlirOperationGetParentOperation(function), &meshes))
    return 0;
  for (size_t i = 0; i < meshes.count; i++) {
    DistMesh mesh = dist_mesh_from_attr(meshes.items[i]);
    int axis = dist_mesh_find_axis(&mesh, name);
    if (axis >= 0 && count > 0 && mesh.sizes[axis] != count)
      return dist_op_error(function,
                           "the pipeline axis '%s' has %" PRId64 " stages in one mesh and %" PRId64
                           " in another; give it one size",
                           name, count, mesh.sizes[axis]);
    count = axis >= 0 ? mesh.sizes[axis] : count;
  }
  return count > 0 ? (int)count : report_unknown_axis(pool, function, name, &meshes);
}

static bool check_replicated(const DistPipeline *pipeline, MlirValue value) {
  const char *name = pipeline->options->pipeline_axis;
  if (!dist_value_is_tensor(value))
    return true;
  DistLayout layout = dist_layout_from_attr(dist_value_layout(value));
  int axis = dist_mesh_find_axis(&layout.mesh, name);
  if (axis < 0 || layout.mesh.sizes[axis] == 1 || layout.placements[axis].kind == DIST_REPLICATE)
    return true;
  return dist_error(mlirValueGetLocation(value),
                    "this tensor has %s along '%s', whose positions are the pipeline's stages; "
                    "write replicate there",
                    dist_placement_text(pipeline->pool, layout.placements[axis]), name);
}

static bool check_layouts(const DistPipeline *pipeline) {
  for (const DistUnit *unit = pipeline->units; unit < pipeline->units + pipeline->unit_count;
       unit++) {
    if (!unit->task && !check_replicated(pipeline, unit->argument))
      return false;
    for (intptr_t i = 0; unit->task && i < mlirOperationGetNumResults(unit->task->op); i++)
      if (!check_replicated(pipeline, mlirOperationGetResult(unit->task->op, i)))
        return false;
  }
  return true;
}

// An input with no marks, such as a mask or a learning rate, is not a parameter: every stage has
// it.
static bool check_has_layer(const DistPipeline *pipeline, const DistUnit *unit, bool is_weight) {
  if (unit->task || unit->role != DIST_ROLE_EARLY || unit->layer != DIST_NO_LAYER ||
      unit->reads_batch || mlirShapedTypeGetRank(mlirValueGetType(unit->argument)) == 0)
    return true;
  size_t index = (size_t)(unit - pipeline->units);
  MlirAttribute name = dist_function_attr(pipeline->function, DIST_ARGUMENT, index, DIST_ATTR_NAME);
  bool holds_floats =
      mlirTypeIsAFloat(mlirShapedTypeGetElementType(mlirValueGetType(unit->argument)));
  if (!holds_floats ||
      (!is_weight && DIST_IS_NULL(name) && !pipeline->timeline->is_parameter[index]))
    return true;
  return dist_error(mlirValueGetLocation(unit->argument),
                    "argument %zu%s is a parameter with no dist.layer, so it has no stage; give it "
                    "one, or a dist.microbatch if it is an input",
                    index,
                    DIST_IS_NULL(name)
                        ? ""
                        : dist_text(pipeline->pool, " (%s)", dist_attr_text(pipeline->pool, name)));
}

// Whether a matmul or the like sums over a dim of the input, and gives a piece for each sample.
static bool is_weight_of(const DistUnit *unit, const DistInput *input) {
  const DistPort *port = dist_unit_port(unit, input);
  if (!port || port->role != DIST_PORT_INPUT || unit->factor == DIST_NO_FACTOR ||
      dist_port_dim(port, unit->factor) >= 0)
    return false;
  for (int dim = 0; dim < port->dim_count; dim++)
    if (port->factors[dim] != DIST_NO_FACTOR &&
        unit->description->factors.items[port->factors[dim]].role == DIST_FACTOR_REDUCTION)
      return true;
  return false;
}

static const DistUnit *viewed_unit(const DistPipeline *pipeline, const DistInput *input) {
  const DistUnit *unit = dist_unit_of(pipeline, input);
  while (unit->task && unit->role == DIST_ROLE_EARLY && unit->description->is_view)
    unit = dist_unit_of(pipeline, &unit->task->inputs.items[0]);
  return unit;
}

static bool check_parameters(const DistPipeline *pipeline) {
  for (const DistUnit *unit = pipeline->units; unit < pipeline->units + pipeline->unit_count;
       unit++) {
    if (!check_has_layer(pipeline, unit, false))
      return false;
    for (size_t i = 0; unit->task && i < unit->task->inputs.count; i++) {
      const DistInput *input = &unit->task->inputs.items[i];
      if (is_weight_of(unit, input) &&
          !check_has_layer(pipeline, viewed_unit(pipeline, input), true))
        return false;
    }
  }
  return true;
}

// ---- The passes ----

static bool place_units(DistPipeline *pipeline, int stage_count) {
  if (!pipeline->options->pipeline_axis)
    return dist_pipeline_adopt_meshes(pipeline);
  return check_layouts(pipeline) && check_parameters(pipeline) &&
         dist_pipeline_balance(pipeline, stage_count) &&
         dist_pipeline_assign_stages(pipeline, stage_count);
}

static bool rewrite(DistPipeline *pipeline, int stage_count) {
  DistItinerary *itinerary = &pipeline->itinerary;
  if (!dist_pipeline_loosen(pipeline) || !dist_pipeline_classify(pipeline) ||
      !place_units(pipeline, stage_count))
    return false;
  if (itinerary->legs.count == 0)
    return true; // no op needs both samples and parameters
  if (itinerary->reason && !dist_pipeline_await_totals(pipeline))
    return false;
  bool has_backward = itinerary->legs.items[itinerary->legs.count - 1].is_backward;
  itinerary->chunks = pipeline->batch.chunks;
  itinerary->schedule = itinerary->reason ? DIST_SCHEDULE_GPIPE : pipeline->options->schedule;
  if (itinerary->schedule == DIST_SCHEDULE_DEFAULT)
    itinerary->schedule = has_backward ? DIST_SCHEDULE_1F1B : DIST_SCHEDULE_GPIPE;
  if (!dist_pipeline_list_items(pipeline) || !dist_pipeline_unroll(pipeline))
    return false;
  MlirAttribute record =
      dist_itinerary_attr(pipeline->pool, mlirOperationGetContext(pipeline->function), itinerary);
  dist_op_set_attr(pipeline->function, DIST_ATTR_PIPELINE, record);
  return !DIST_IS_NULL(record);
}

// The entry, or else the module's only public function. Null after an error.
static MlirOperation find_function(MlirOperation module, const char *entry) {
  MlirOperation found = {0};
  size_t count = 0;
  DIST_FOR_EACH_OP(op, dist_op_body(module)) {
    if (!dist_op_is_function(op))
      continue;
    if (dist_string_is(mlirStringAttrGetValue(dist_op_attr(op, "sym_name")), entry))
      return op;
    if (dist_function_is_public(op)) {
      found = op;
      count++;
    }
  }
  if (count == 1)
    return found;
  dist_op_error(module, "there is no function @%s to pipeline; name one as the entry", entry);
  return (MlirOperation){0};
}

bool dist_pass_pipeline_prepare(DistPool *pool, MlirOperation module, const DistOptions *options) {
  if (dist_module_stage(module) != DIST_STAGE_GLOBAL)
    return true;
  MlirOperation function = find_function(module, options->entry);
  if (DIST_IS_NULL(function) || !DIST_IS_NULL(dist_op_attr(function, DIST_ATTR_PIPELINE)))
    return !DIST_IS_NULL(function);
  if (options->balance && !options->pipeline_axis)
    return dist_op_error(function, "a balance shares layers along a mesh axis, but no pipeline "
                                   "axis is given; name one with --pipeline-axis");
  if (count_stages(pool, function, options->pipeline_axis) == 0)
    return false;
  // Inlining erases a private function that is called.
  if (!dist_function_is_public(function) && !dist_flatten_module(pool, module))
    return false;
  if (!mlirOperationEqual(find_function(module, options->entry), function))
    return dist_op_error(module, "the entry is private and is called; make it public");
  size_t count = dist_function_count(function, DIST_RESULT);
  int64_t *is_stated = DIST_NEW(pool, int64_t, count);
  if (!is_stated)
    return false;
  for (size_t i = 0; i < count; i++)
    is_stated[i] = !DIST_IS_NULL(dist_function_attr(function, DIST_RESULT, i, DIST_ATTR_LAYOUT));
  MlirContext context = mlirOperationGetContext(module);
  dist_op_set_attr(function, STATED_RESULTS, dist_ints_attr(context, is_stated, count));
  dist_op_set_attr(module, DIST_ATTR_WANTS_LAYOUTS, mlirUnitAttrGet(context));
  return true;
}

bool dist_pass_pipeline_unroll(DistPool *pool, MlirOperation module, const DistOptions *options) {
  if (dist_module_stage(module) != DIST_STAGE_GLOBAL)
    return true;
  MlirOperation function = find_function(module, options->entry);
  if (DIST_IS_NULL(function) || !DIST_IS_NULL(dist_op_attr(function, DIST_ATTR_PIPELINE)))
    return !DIST_IS_NULL(function);
  MlirAttribute stated = dist_op_attr(function, STATED_RESULTS);
  DistPipeline pipeline = {pool, options, .function = function};
  size_t count = SIZE_MAX;
  if (!DIST_IS_NULL(stated) && mlirAttributeIsADenseI64Array(stated))
    pipeline.is_stated = dist_ints_attr_values(stated, &count);
  if (count != dist_function_count(function, DIST_RESULT) ||
      !DIST_IS_NULL(dist_op_attr(module, DIST_ATTR_WANTS_LAYOUTS)))
    return dist_op_error(function, "run --dist-pipeline-prepare and then --dist-propagate first, "
                                   "as --dist-pipeline does");
  dist_op_set_attr(function, STATED_RESULTS, (MlirAttribute){0});
  int stage_count = count_stages(pool, function, options->pipeline_axis);
  return stage_count > 0 && rewrite(&pipeline, stage_count);
}
