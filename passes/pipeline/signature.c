// Layouts on a stage's ranks. The pipeline axis stays in their meshes, with the stages that they
// keep, so placements need no change.
#include "passes/pipeline/pipeline.h"

static int pipeline_axis(const DistPipeline *pipeline, const DistMesh *mesh) {
  const char *name = pipeline->options->pipeline_axis;
  return name ? dist_mesh_find_axis(mesh, name) : -1;
}

// The mesh's ranks whose stage is kept. When memory runs out it is the whole mesh.
static MlirAttribute mesh_of_stages(const DistPipeline *pipeline, MlirAttribute attr,
                                    const bool *is_kept) {
  DistMesh mesh = dist_mesh_from_attr(attr), part = mesh;
  int axis = pipeline_axis(pipeline, &mesh);
  int64_t *ranks = DIST_NEW(pipeline->pool, int64_t, (size_t)dist_mesh_size(&mesh));
  if (axis < 0 || !ranks || !is_kept)
    return attr;
  int64_t count = 0, coordinates[DIST_MAX_AXES];
  for (int64_t position = 0; position < dist_mesh_size(&mesh); position++) {
    dist_mesh_coordinates(&mesh, position, coordinates);
    if (is_kept[coordinates[axis]])
      ranks[count++] = dist_mesh_rank(&mesh, position);
  }
  part.sizes[axis] = count / (dist_mesh_size(&mesh) / mesh.sizes[axis]);
  part.ranks = ranks;
  return dist_mesh_attr(mlirAttributeGetContext(attr), &part);
}

static bool *only_stage(const DistPipeline *pipeline, const DistMesh *mesh, int stage) {
  bool *is_kept =
      DIST_NEW(pipeline->pool, bool, (size_t)mesh->sizes[pipeline_axis(pipeline, mesh)]);
  if (is_kept)
    is_kept[stage] = true;
  return is_kept;
}

MlirAttribute dist_pipeline_layout_on(DistPipeline *pipeline, MlirAttribute layout, int stage) {
  DistLayout read = dist_layout_from_attr(layout);
  if (pipeline_axis(pipeline, &read.mesh) < 0)
    return layout;
  MlirAttribute mesh = dist_layout_attr_mesh(layout);
  const intptr_t key[] = {(intptr_t)mesh.ptr, stage};
  MlirAttribute part = {dist_map_get(&pipeline->stage_meshes, key, sizeof key)};
  if (DIST_IS_NULL(part)) {
    part = mesh_of_stages(pipeline, mesh, only_stage(pipeline, &read.mesh, stage));
    (void)dist_map_put(pipeline->pool, &pipeline->stage_meshes, key, sizeof key, (void *)part.ptr);
  }
  return dist_layout_attr_on(part, read.placements);
}

// A tied weight is held by every stage that uses it, which spares sending it in every call.
MlirAttribute dist_pipeline_argument_layout(DistPipeline *pipeline, size_t argument) {
  const DistUnit *unit = &pipeline->units[argument];
  MlirAttribute layout =
      dist_function_attr(pipeline->function, DIST_ARGUMENT, argument, DIST_ATTR_LAYOUT);
  if (DIST_IS_NULL(layout) || unit->layer == DIST_NO_LAYER)
    return layout;
  DistLayout read = dist_layout_from_attr(layout);
  if (pipeline_axis(pipeline, &read.mesh) < 0)
    return layout;
  bool *is_kept = only_stage(pipeline, &read.mesh, unit->stage);
  for (size_t i = 0; is_kept && i < unit->items.count; i++)
    if (unit->items.items[i]->kind == DIST_ITEM_ARGUMENT)
      is_kept[unit->items.items[i]->stage] = true;
  return dist_layout_attr_on(mesh_of_stages(pipeline, dist_layout_attr_mesh(layout), is_kept),
                             read.placements);
}

MlirAttribute dist_pipeline_result_layout(DistPipeline *pipeline, size_t result, int stage) {
  MlirOperation function = pipeline->function;
  MlirAttribute layout = dist_function_attr(function, DIST_RESULT, result, DIST_ATTR_LAYOUT);
  int64_t updated =
      dist_attr_int_or(dist_function_attr(function, DIST_RESULT, result, DIST_ATTR_UPDATES), -1);
  int home = dist_pipeline_stage_of_result(pipeline, result);
  if (updated >= 0)
    return dist_pipeline_argument_layout(pipeline, (size_t)updated);
  if (home == DIST_NO_STAGE && pipeline->is_stated[result])
    return layout;
  return dist_pipeline_layout_on(pipeline, layout, home == DIST_NO_STAGE ? stage : home);
}

bool dist_pipeline_write_arguments(DistPipeline *pipeline) {
  MlirAttribute *layouts = DIST_NEW(pipeline->pool, MlirAttribute, pipeline->argument_count);
  for (size_t i = 0; layouts && i < pipeline->argument_count; i++)
    layouts[i] = dist_pipeline_argument_layout(pipeline, i);
  return layouts && dist_function_set_attrs(pipeline->pool, pipeline->function, DIST_ARGUMENT,
                                            DIST_ATTR_LAYOUT, layouts);
}

bool dist_pipeline_write_results(DistPipeline *pipeline) {
  MlirOperation end = pipeline->timeline->end.op;
  size_t count = (size_t)mlirOperationGetNumOperands(end);
  MlirAttribute *layouts = DIST_NEW(pipeline->pool, MlirAttribute, count);
  for (size_t i = 0; layouts && i < count; i++)
    if (dist_value_is_tensor(mlirOperationGetOperand(end, (intptr_t)i)))
      layouts[i] = dist_value_layout(mlirOperationGetOperand(end, (intptr_t)i));
  return layouts && dist_function_set_attrs(pipeline->pool, pipeline->function, DIST_RESULT,
                                            DIST_ATTR_LAYOUT, layouts);
}
