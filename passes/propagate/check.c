#include "passes/propagate/check.h"

#include "core/text.h"
#include "passes/propagate/build.h"

bool dist_op_is_plain_dim(MlirOperation op) {
  return dist_op_is(op, "tensor.dim") && dist_value_int_or(mlirOperationGetOperand(op, 1), -1) >= 0;
}

static const char *port_text(DistPool *pool, const DistDescription *description, int index) {
  const DistPort *port = &description->ports.items[index];
  if (!mlirOperationEqual(port->owner, description->op))
    return dist_text(pool, "the tensor that its '%s' reads", dist_op_name(port->owner));
  return dist_text(pool, "%s %d", port->role == DIST_PORT_RESULT ? "result" : "operand",
                   port->position);
}

const char *dist_split_read(DistPool *pool, const DistDescription *description,
                            DistSplit *out_split) {
  const char *name = dist_op_name(description->op);
  int count = (int)description->ports.count, misfit = 0;
  DistLayout *layouts = DIST_NEW(pool, DistLayout, count);
  if (!layouts)
    return "out of memory";
  for (int i = count - 1; i >= 0; i--) {
    MlirAttribute attr = dist_value_layout(description->ports.items[i].value);
    if (DIST_IS_NULL(attr))
      return dist_text(pool, "'%s' has no layout for %s", name, port_text(pool, description, i));
    DistLayout layout = dist_layout_from_attr(attr);
    DistShape shape = dist_port_shape(&description->ports.items[i]);
    layouts[i] = dist_layout_simplest(&layout, &shape);
  }
  *out_split = (DistSplit){.mesh = layouts[0].mesh};
  if (dist_op_is_plain_dim(description->op) ||
      dist_split_recover(description, layouts, out_split, &misfit))
    return NULL;
  const char *problem =
      dist_text(pool, "'%s' cannot run with %s in %s", name, port_text(pool, description, misfit),
                dist_layout_text(pool, &layouts[misfit]));
  if (misfit == count - 1)
    return problem;
  return dist_text(pool, "%s and %s in %s", problem, port_text(pool, description, count - 1),
                   dist_layout_text(pool, &layouts[count - 1]));
}

const DistDescription *dist_split_require(DistPool *pool, MlirOperation op, DistSplit *out_split) {
  const DistDescription *description = dist_describe(pool, op);
  if (!description || description->ports.count == 0)
    return description;
  const char *problem = dist_split_read(pool, description, out_split);
  if (problem)
    dist_op_error(op, "%s; run --dist-propagate first, and again after any pass that changes ops",
                  problem);
  return problem ? NULL : description;
}
