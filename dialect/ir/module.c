// What a module says as a whole: its stage, meshes and world.
#include "core/map.h"
#include "dialect/ir/ops.h"

typedef struct LayoutVisitor {
  bool (*visit)(MlirAttribute layout, void *state);
  void *state;
} LayoutVisitor;

// `attr` is null, a layout, or a list with layouts in it.
static bool visit_attr(const LayoutVisitor *visitor, MlirAttribute attr) {
  if (dist_attr_is_layout(attr))
    return visitor->visit(attr, visitor->state);
  if (DIST_IS_NULL(attr) || !mlirAttributeIsAArray(attr))
    return true;
  for (intptr_t i = 0; i < mlirArrayAttrGetNumElements(attr); i++) {
    MlirAttribute entry = mlirArrayAttrGetElement(attr, i);
    if (dist_attr_is_layout(entry) && !visitor->visit(entry, visitor->state))
      return false;
  }
  return true;
}

static bool visit_ports(const LayoutVisitor *visitor, MlirOperation function, DistSide side) {
  size_t count = dist_function_count(function, side);
  for (size_t i = 0; i < count; i++)
    if (!visit_attr(visitor, dist_function_attr(function, side, i, DIST_ATTR_LAYOUT)))
      return false;
  return true;
}

static bool visit_op(MlirOperation op, void *visitor) {
  if (dist_op_is(op, "func.func"))
    return visit_ports(visitor, op, DIST_ARGUMENT) && visit_ports(visitor, op, DIST_RESULT);
  if (dist_op_kind(op) == DIST_OP_FOREIGN)
    return visit_attr(visitor, dist_op_attr(op, DIST_ATTR_LAYOUTS));
  return visit_attr(visitor, dist_op_attr(op, "layout")) &&
         visit_attr(visitor, dist_op_attr(op, "layouts"));
}

static bool stop(MlirAttribute layout, void *state) {
  (void)layout, (void)state;
  return false;
}

DistStage dist_module_stage(MlirOperation module) {
  if (dist_module_rank(module) < 0)
    return DIST_STAGE_GLOBAL;
  return dist_walk(module, visit_op, &(LayoutVisitor){stop, NULL}) ? DIST_STAGE_DENSE
                                                                   : DIST_STAGE_RESHARDED;
}

int64_t dist_module_rank(MlirOperation module) {
  return dist_attr_int_or(dist_op_attr(module, DIST_ATTR_RANK), -1);
}

typedef struct MeshSet {
  DistPool *pool;
  DistMap seen;
  DistMeshList list;
} MeshSet;

static bool add_mesh(MlirAttribute layout, void *state) {
  MeshSet *set = state;
  MlirAttribute mesh = dist_layout_attr_mesh(layout);
  if (dist_map_get(&set->seen, &mesh, sizeof mesh))
    return true;
  return dist_map_put(set->pool, &set->seen, &mesh, sizeof mesh, set) &&
         DIST_PUSH(set->pool, &set->list, mesh);
}

bool dist_module_meshes(DistPool *pool, MlirOperation module, DistMeshList *out_meshes) {
  MeshSet set = {.pool = pool};
  bool complete = dist_walk(module, visit_op, &(LayoutVisitor){add_mesh, &set});
  *out_meshes = set.list;
  return complete;
}

static int64_t named_world(const DistMeshList *meshes) {
  int64_t world = 1;
  for (size_t i = 0; i < meshes->count; i++) {
    DistMesh mesh = dist_mesh_from_attr(meshes->items[i]);
    int64_t highest = dist_mesh_highest_rank(&mesh);
    world = highest >= world ? highest + 1 : world;
  }
  return world;
}

int64_t dist_module_world(DistPool *pool, MlirOperation module) {
  DistMeshList meshes;
  if (!dist_module_meshes(pool, module, &meshes))
    return 0;
  int64_t named = named_world(&meshes);
  int64_t recorded = dist_attr_int_or(dist_op_attr(module, DIST_ATTR_WORLD), 1);
  return named > recorded ? named : recorded;
}

bool dist_module_record_world(DistPool *pool, MlirOperation module) {
  int64_t world = dist_module_world(pool, module);
  if (world == 0)
    return false;
  dist_op_set_attr(module, DIST_ATTR_WORLD, dist_int_attr(mlirOperationGetContext(module), world));
  return true;
}

// Every rank of the meshes in ascending order, or just rank 0. NULL when memory runs out.
static int64_t *union_of_ranks(DistPool *pool, const DistMeshList *meshes, int64_t *out_count) {
  int64_t world = named_world(meshes);
  int64_t *ranks = DIST_NEW(pool, int64_t, world);
  bool *named = DIST_NEW(pool, bool, world);
  if (!ranks || !named)
    return NULL;
  named[0] = meshes->count == 0;
  for (size_t i = 0; i < meshes->count; i++) {
    DistMesh mesh = dist_mesh_from_attr(meshes->items[i]);
    for (int64_t position = dist_mesh_size(&mesh); position-- > 0;)
      named[dist_mesh_rank(&mesh, position)] = true;
  }
  *out_count = 0;
  for (int64_t rank = 0; rank < world; rank++)
    if (named[rank])
      ranks[(*out_count)++] = rank;
  return ranks;
}

MlirAttribute dist_module_default_layout(DistPool *pool, MlirOperation module) {
  DistMeshList meshes;
  DistMesh all = {.axis_count = 1, .names = {"world"}};
  if (dist_module_meshes(pool, module, &meshes))
    all.ranks = union_of_ranks(pool, &meshes, &all.sizes[0]);
  if (!all.ranks)
    return (MlirAttribute){0};
  for (size_t i = 0; i < meshes.count; i++) {
    DistMesh mesh = dist_mesh_from_attr(meshes.items[i]);
    if (dist_mesh_size(&mesh) == all.sizes[0])
      return dist_layout_attr_on(meshes.items[i], NULL);
  }
  return dist_layout_attr_on(dist_mesh_attr(mlirOperationGetContext(module), &all), NULL);
}
