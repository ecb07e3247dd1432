#include "passes/driver/roles.h"

#include "passes/propagate/layout_check.h"
#include "passes/reshard/plans.h"
#include "passes/to_dense/compute.h"

typedef struct Finder {
  DistRoles *roles;
  const DistOptions *options;
  DistPool pool;
  DistMap seen; // the kinds of pieces and of positions that the roles are split by
} Finder;

static bool is_new(Finder *finder, const void *key, size_t key_size) {
  return !dist_map_get(&finder->seen, key, key_size) &&
         dist_map_put(&finder->pool, &finder->seen, key, key_size, finder);
}

static bool split_by_value(Finder *finder, MlirValue value) {
  MlirAttribute attr = dist_value_layout(value);
  const void *key[] = {mlirValueGetType(value).ptr, attr.ptr};
  DistShape shape;
  if (DIST_IS_NULL(attr) || !is_new(finder, key, sizeof key) ||
      !dist_shape_from_type(mlirValueGetType(value), &shape))
    return true;
  DistLayout layout = dist_layout_from_attr(attr);
  return dist_roles_split_by_piece(finder->roles, &shape, &layout);
}

static bool spell_position(void *state, int64_t rank, DistPool *pool, DistKey *key) {
  const DistPositionUse *use = state;
  DistMesh mesh = dist_mesh_from_attr(use->mesh);
  int64_t position = dist_mesh_position(&mesh, rank), coordinates[DIST_MAX_AXES];
  if (position < 0)
    return true;
  dist_mesh_coordinates(&mesh, position, coordinates);
  for (int axis = 0; axis < mesh.axis_count; axis++)
    dist_key_add(pool, key,
                 use->exactly >> axis & 1 ? coordinates[axis]
                                          : use->if_first >> axis & 1 && coordinates[axis] > 0);
  return true;
}

static bool split_by_compute(Finder *finder, MlirOperation op) {
  DistPositionUse use;
  if (!dist_compute_position_use(&finder->pool, op, &use))
    return false;
  const int64_t key[] = {(intptr_t)use.mesh.ptr, use.exactly, use.if_first};
  return !(use.exactly | use.if_first) || !is_new(finder, key, sizeof key) ||
         dist_roles_split(finder->roles, spell_position, &use);
}

static bool add_bucket(Finder *finder, MlirOperation op) {
  const DistBucketTensor *tensors = dist_reshard_tensors(&finder->pool, finder->options, op);
  return tensors &&
         dist_roles_add_bucket(finder->roles, tensors, (size_t)mlirOperationGetNumResults(op),
                               dist_op_location(op));
}

static bool visit_op(Finder *finder, MlirOperation op) {
  for (intptr_t i = 0; i < mlirOperationGetNumResults(op); i++)
    if (!split_by_value(finder, mlirOperationGetResult(op, i)))
      return false;
  if (dist_op_is_reshard(op))
    return dist_op_hands_over_argument(op) || add_bucket(finder, op);
  return dist_op_kind(op) != DIST_OP_FOREIGN || dist_op_is_folded_view(op) ||
         dist_op_is(op, "func.return") || finder->roles->sharers.count == 0 ||
         split_by_compute(finder, op);
}

bool dist_find_roles(DistRoles *roles, MlirOperation function, const DistOptions *options) {
  Finder finder = {roles, .options = options};
  MlirBlock body = dist_op_body(function);
  bool ok = true;
  for (intptr_t i = 0; ok && i < mlirBlockGetNumArguments(body); i++)
    ok = split_by_value(&finder, mlirBlockGetArgument(body, i));
  DIST_FOR_EACH_OP(op, body) {
    ok = ok && visit_op(&finder, op);
  }
  roles->program->pool->exhausted |= finder.pool.exhausted;
  dist_pool_release(&finder.pool);
  return ok && !roles->program->pool->exhausted;
}
