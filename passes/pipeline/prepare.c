// Rewrites that drop the ties between ops which the values do not call for.
#include "passes/pipeline/pipeline.h"
#include "passes/propagate/build.h"

// A bucket's members may belong on different stages, as a tied weight does. Those that stay
// together become a bucket again.
static bool split_bucket(DistPipeline *pipeline, MlirOperation bucket) {
  DistPool *pool = pipeline->pool;
  DistBundle *bundle = DIST_NEW(pool, DistBundle, 1);
  MlirValue *values = dist_op_results(pool, bucket);
  const MlirLocation *locations = dist_reshard_locations(pool, bucket);
  if (!bundle || !values || !locations)
    return false;
  bundle->padded = !DIST_IS_NULL(dist_op_attr(bucket, "padded"));
  DistCursor at = dist_cursor_before(bucket);
  for (intptr_t i = 0; i < mlirOperationGetNumResults(bucket); i++) {
    at.location = locations[i];
    values[i] =
        dist_build_reshard(at, mlirOperationGetOperand(bucket, i), dist_value_layout(values[i]));
    MlirOperation member = dist_value_owner(values[i]);
    if (!dist_map_put(pool, &pipeline->bundles, &member, sizeof member, bundle))
      return false;
  }
  dist_op_replace(bucket, values);
  return true;
}

static bool free_destination(DistPool *pool, const DistPort *port) {
  DistCursor at = dist_cursor_before(port->owner);
  MlirValue sizes[DIST_MAX_DIMS];
  for (int dim = 0; dim < port->dim_count; dim++)
    if (port->shape[dim] == DIST_DYNAMIC)
      sizes[dim] = dist_build_dim(at, port->value, dim);
  MlirValue empty = dist_build_empty(at, mlirValueGetType(port->value), sizes);
  MlirAttribute layout = dist_value_layout(port->value);
  mlirOperationSetOperand(port->owner, port->position, empty);
  return dist_op_set_layouts(pool, dist_value_owner(empty), &layout);
}

static bool free_destinations(DistPool *pool, MlirOperation op) {
  const DistDescription *description = dist_describe(pool, op);
  for (int i = 0; description && i < description->input_count; i++) {
    const DistPort *port = &description->ports.items[i];
    if (port->role == DIST_PORT_SHAPE &&
        !dist_op_is(dist_value_owner(port->value), "tensor.empty") && !free_destination(pool, port))
      return false;
  }
  return description != NULL;
}

bool dist_pipeline_loosen(DistPipeline *pipeline) {
  DIST_FOR_EACH_OP(op, dist_op_body(pipeline->function)) {
    if (dist_op_kind(op) == DIST_OP_BUCKET && !split_bucket(pipeline, op))
      return false;
  }
  DIST_FOR_EACH_OP(op, dist_op_body(pipeline->function)) {
    if (dist_op_in_dialect(op, "linalg") && !free_destinations(pipeline->pool, op))
      return false;
  }
  return true;
}

bool dist_detach_start(DistPool *pool, const DistDescription *description, const DistPort *start) {
  MlirValue sum = description->ports.items[start->result].value;
  MlirAttribute layout = dist_value_layout(sum);
  MlirType element = dist_element_of(sum);
  DistCursor at = dist_cursor_before(description->op);
  MlirValue operands[DIST_MAX_DIMS + 1] = {dist_build_zero(at, element)};
  size_t count = 1;
  for (int dim = 0; dim < start->dim_count; dim++)
    if (start->shape[dim] == DIST_DYNAMIC)
      operands[count++] = dist_build_dim(at, start->value, dim);
  MlirValue zeros = dist_build_value(at, "tensor.splat", mlirValueGetType(sum), operands, count);
  mlirOperationSetOperand(start->owner, start->position, zeros);
  MlirValue total =
      dist_build_binary(dist_cursor_after(description->op),
                        mlirTypeIsAFloat(element) ? "arith.addf" : "arith.addi", start->value, sum);
  MlirOperation addition = dist_value_owner(total);
  mlirValueReplaceAllUsesExcept(sum, total, 1, &addition);
  return dist_op_set_layouts(pool, dist_value_owner(zeros), &layout) &&
         dist_op_set_layouts(pool, addition, &layout);
}
