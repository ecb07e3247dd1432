#include "passes/propagate/scalars.h"

#include "core/map.h"
#include "passes/propagate/build.h"
#include "passes/propagate/check.h"
#include "planner/reshard/estimate.h"

// A longer chain of scalar ops is sent as a value instead of being computed again.
enum { MAX_DEPTH = 64 };

typedef struct Placer {
  DistPool *pool;
  DistMap homes;   // a scalar's mesh, unless every rank has it
  DistMap brought; // by scalar and mesh
  // The op in the function's body that is being placed, and its mesh once that is known.
  MlirOperation op;
  MlirAttribute mesh;
} Placer;

bool dist_dim_is_known_everywhere(MlirOperation op) {
  MlirValue tensor = mlirOperationGetOperand(op, 0);
  MlirType type = mlirValueGetType(tensor);
  int64_t dim = dist_value_int_or(mlirOperationGetOperand(op, 1), -1);
  return dim < mlirShapedTypeGetRank(type) &&
         (!mlirShapedTypeIsDynamicDim(type, dim) || mlirValueIsABlockArgument(tensor));
}

static MlirAttribute home_of(const Placer *placer, MlirValue scalar) {
  return (MlirAttribute){dist_map_get(&placer->homes, &scalar, sizeof scalar)};
}

static bool is_on(const Placer *placer, MlirValue scalar, MlirAttribute mesh) {
  MlirAttribute home = home_of(placer, scalar);
  if (DIST_IS_NULL(home) || mlirAttributeEqual(home, mesh))
    return true;
  DistMesh outer = dist_mesh_from_attr(home), inner = dist_mesh_from_attr(mesh);
  return dist_mesh_covers(&outer, &inner);
}

// Moves a new tensor from the scalar's mesh to the op's.
static MlirValue send(Placer *placer, MlirValue scalar, MlirValue tensor) {
  MlirAttribute layout = dist_layout_attr_on(home_of(placer, scalar), NULL);
  if (!dist_op_set_layouts(placer->pool, dist_value_owner(tensor), &layout))
    return (MlirValue){0};
  return dist_build_reshard(dist_cursor_before(placer->op), tensor,
                            dist_layout_attr_on(placer->mesh, NULL));
}

// A size travels as the length of a tensor, so that it stays a size that is known before the run.
static MlirValue send_size(Placer *placer, MlirValue size) {
  DistCursor at = dist_cursor_before(placer->op);
  MlirType byte = mlirIntegerTypeGet(mlirValueGetContext(size), 8);
  MlirType type = mlirRankedTensorTypeGet(1, &(int64_t){DIST_DYNAMIC}, byte, (MlirAttribute){0});
  MlirValue operands[] = {dist_build_zero(at, byte), size};
  MlirValue tensor = send(placer, size, dist_build_value(at, "tensor.splat", type, operands, 2));
  return DIST_IS_NULL(tensor) ? tensor : dist_build_dim(at, tensor, 0);
}

static MlirValue send_value(Placer *placer, MlirValue scalar) {
  DistCursor at = dist_cursor_before(placer->op);
  MlirType original = mlirValueGetType(scalar);
  MlirType element =
      mlirTypeIsAIndex(original) ? mlirIntegerTypeGet(mlirValueGetContext(scalar), 64) : original;
  DistElementType unused;
  if (!dist_element_from_type(element, &unused)) {
    dist_op_error(placer->op,
                  "this op needs a scalar from another mesh, but %s cannot be sent; "
                  "convert it to a type that tensors can have",
                  dist_type_text(placer->pool, element));
    return (MlirValue){0};
  }
  MlirValue value = dist_build_index_cast(at, scalar, element);
  MlirType type = mlirRankedTensorTypeGet(0, NULL, element, (MlirAttribute){0});
  MlirValue tensor =
      send(placer, scalar, dist_build_value(at, "tensor.from_elements", type, &value, 1));
  if (DIST_IS_NULL(tensor))
    return tensor;
  return dist_build_index_cast(at, dist_build_value(at, "tensor.extract", element, &tensor, 1),
                               original);
}

static MlirValue bring(Placer *placer, MlirValue scalar, int depth);

static MlirValue compute_again(Placer *placer, MlirValue scalar, int depth) {
  MlirOperation owner = dist_value_owner(scalar);
  MlirValue *operands = dist_op_operands(placer->pool, owner);
  intptr_t count = mlirOperationGetNumOperands(owner);
  for (intptr_t i = 0; operands && i < count; i++) {
    operands[i] = bring(placer, operands[i], depth + 1);
    if (DIST_IS_NULL(operands[i]))
      return operands[i];
  }
  if (!operands)
    return (MlirValue){0};
  MlirOperation clone = dist_build_clone(dist_cursor_before(placer->op), owner);
  mlirOperationSetOperands(clone, count, operands);
  return mlirOperationGetResult(clone, mlirOpResultGetResultNumber(scalar));
}

static MlirValue bring(Placer *placer, MlirValue scalar, int depth) {
  if (is_on(placer, scalar, placer->mesh))
    return scalar;
  const void *key[] = {scalar.ptr, placer->mesh.ptr};
  MlirValue copy = {dist_map_get(&placer->brought, (const void *)key, sizeof key)};
  if (!DIST_IS_NULL(copy))
    return copy;
  MlirOperation owner = dist_value_owner(scalar);
  if (dist_op_is(owner, "tensor.dim"))
    copy = send_size(placer, scalar);
  else if (depth < MAX_DEPTH && mlirOperationGetNumRegions(owner) == 0 &&
           !dist_op_in_dialect(owner, "tensor") && dist_op_is_pure(owner))
    copy = compute_again(placer, scalar, depth);
  else
    copy = send_value(placer, scalar);
  if (DIST_IS_NULL(copy) ||
      !dist_map_put(placer->pool, &placer->brought, (const void *)key, sizeof key,
                    (void *)copy.ptr) ||
      !dist_map_put(placer->pool, &placer->homes, &copy, sizeof copy, (void *)placer->mesh.ptr))
    return (MlirValue){0};
  return copy;
}

// An op with no tensor runs where its first scalar from a tensor is.
static bool bring_operands(MlirOperation op, void *state) {
  Placer *placer = state;
  for (intptr_t i = 0; i < mlirOperationGetNumOperands(op); i++) {
    MlirValue operand = mlirOperationGetOperand(op, i);
    if (DIST_IS_NULL(placer->mesh))
      placer->mesh = home_of(placer, operand);
    MlirValue copy = bring(placer, operand, 0);
    if (DIST_IS_NULL(copy))
      return false;
    if (!mlirValueEqual(copy, operand))
      mlirOperationSetOperand(op, i, copy);
  }
  return true;
}

static bool find_mesh_in(Placer *placer, MlirValue value) {
  if (dist_value_is_tensor(value) &&
      mlirBlockEqual(dist_value_block(value), mlirOperationGetBlock(placer->op)))
    placer->mesh = dist_layout_attr_mesh(dist_value_layout(value));
  return DIST_IS_NULL(placer->mesh);
}

// Stops the walk at the first tensor, since all of a compute op's are on one mesh.
static bool find_mesh(MlirOperation op, void *state) {
  for (intptr_t i = 0; i < mlirOperationGetNumResults(op); i++)
    if (!find_mesh_in(state, mlirOperationGetResult(op, i)))
      return false;
  for (intptr_t i = 0; i < mlirOperationGetNumOperands(op); i++)
    if (!find_mesh_in(state, mlirOperationGetOperand(op, i)))
      return false;
  return true;
}

static bool place(Placer *placer, MlirOperation op, MlirAttribute everywhere) {
  if (dist_op_kind(op) != DIST_OP_FOREIGN ||
      (dist_op_is_plain_dim(op) && dist_dim_is_known_everywhere(op)))
    return true;
  placer->op = op;
  placer->mesh = dist_op_is(op, "func.return") ? everywhere : (MlirAttribute){0};
  if (DIST_IS_NULL(placer->mesh))
    dist_walk(op, find_mesh, placer);
  if (!dist_walk(op, bring_operands, placer))
    return false;
  for (intptr_t i = 0; !DIST_IS_NULL(placer->mesh) && i < mlirOperationGetNumResults(op); i++) {
    MlirValue result = mlirOperationGetResult(op, i);
    if (!dist_value_is_tensor(result) && !dist_map_put(placer->pool, &placer->homes, &result,
                                                       sizeof result, (void *)placer->mesh.ptr))
      return false;
  }
  return true;
}

bool dist_place_scalars(DistPool *pool, MlirOperation function, MlirAttribute everywhere) {
  Placer placer = {.pool = pool};
  DIST_FOR_EACH_OP(op, dist_op_body(function)) {
    if (!place(&placer, op, everywhere))
      return false;
  }
  return true;
}
