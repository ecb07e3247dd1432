// The layouts in which marked arguments and results are stored, and the gathers out of them.
#include "passes/fsdp/fsdp.h"

static bool read_port(DistFsdp *fsdp, DistSide side, size_t index, bool is_stored) {
  DistStoredPort *port = &fsdp->ports[side][index];
  MlirOperation function = fsdp->function;
  MlirAttribute axis =
      dist_function_attr(function, side, index, is_stored ? DIST_FSDP_STORED : DIST_ATTR_FSDP);
  int64_t updated =
      dist_attr_int_or(dist_function_attr(function, side, index, DIST_ATTR_UPDATES), -1);
  // A parameter's next value is stored as the parameter is, and is in its layer.
  *port =
      updated >= 0 ? fsdp->ports[DIST_ARGUMENT][updated] : (DistStoredPort){.layer = DIST_NO_LAYER};
  port->layer =
      dist_attr_int_or(dist_function_attr(function, side, index, DIST_ATTR_LAYER), port->layer);
  MlirAttribute stated =
      DIST_IS_NULL(axis) ? axis : dist_function_attr(function, side, index, DIST_ATTR_LAYOUT);
  if (DIST_IS_NULL(stated) || !mlirAttributeIsAString(axis))
    return true;
  fsdp->has_marks = true;
  if (mlirShapedTypeGetRank(dist_function_port_type(function, side, index)) == 0)
    return true;
  DistLayout layout = dist_layout_from_attr(stated);
  const char *name = dist_string_text(fsdp->pool, mlirStringAttrGetValue(axis));
  port->axis = dist_mesh_find_axis(&layout.mesh, name);
  if (port->axis < 0)
    return dist_op_error(function, "the layout's mesh has no axis '%s' to store along", name);
  port->dim =
      dist_attr_int_or(dist_function_attr(function, side, index, DIST_ATTR_FSDP_DIM), port->dim);
  layout = dist_layout_with(&layout, port->axis,
                            is_stored ? (DistPlacement){.kind = DIST_REPLICATE}
                                      : (DistPlacement){DIST_SHARD, .dim = port->dim});
  MlirAttribute other = dist_layout_attr_on(dist_layout_attr_mesh(stated), layout.placements);
  port->stored = is_stored ? stated : other;
  port->gathered = is_stored ? other : stated;
  return true;
}

bool dist_fsdp_read_ports(DistFsdp *fsdp, bool is_stored) {
  for (DistSide side = DIST_ARGUMENT; side <= DIST_RESULT; side++) {
    size_t count = dist_function_count(fsdp->function, side);
    fsdp->ports[side] = DIST_NEW(fsdp->pool, DistStoredPort, count);
    if (!fsdp->ports[side])
      return false;
    for (size_t i = 0; i < count; i++)
      if (!read_port(fsdp, side, i, is_stored))
        return false;
  }
  return true;
}

static bool drop_mark(const DistFsdp *fsdp, DistSide side, const char *mark) {
  const MlirAttribute *none =
      DIST_NEW(fsdp->pool, MlirAttribute, dist_function_count(fsdp->function, side));
  return none && dist_function_set_attrs(fsdp->pool, fsdp->function, side, mark, none);
}

bool dist_fsdp_drop_marks(const DistFsdp *fsdp) {
  return drop_mark(fsdp, DIST_ARGUMENT, DIST_FSDP_STORED) &&
         drop_mark(fsdp, DIST_RESULT, DIST_FSDP_STORED);
}

static bool rewrite_signature(const DistFsdp *fsdp, DistSide side) {
  size_t count = dist_function_count(fsdp->function, side);
  MlirAttribute *layouts = DIST_NEW(fsdp->pool, MlirAttribute, count);
  MlirAttribute *axes = DIST_NEW(fsdp->pool, MlirAttribute, count);
  if (!layouts || !axes)
    return false;
  for (size_t i = 0; i < count; i++) {
    MlirAttribute stored = fsdp->ports[side][i].stored;
    layouts[i] = DIST_IS_NULL(stored)
                     ? dist_function_attr(fsdp->function, side, i, DIST_ATTR_LAYOUT)
                     : stored;
    axes[i] = dist_function_attr(fsdp->function, side, i, DIST_ATTR_FSDP);
  }
  return dist_function_set_attrs(fsdp->pool, fsdp->function, side, DIST_ATTR_LAYOUT, layouts) &&
         dist_function_set_attrs(fsdp->pool, fsdp->function, side, DIST_FSDP_STORED, axes) &&
         drop_mark(fsdp, side, DIST_ATTR_FSDP_DIM) && drop_mark(fsdp, side, DIST_ATTR_FSDP);
}

// `gathered` holds each argument's gather, once it has one.
static void gather_input(const DistFsdp *fsdp, const DistTask *task, DistInput *input,
                         MlirValue *gathered) {
  if (input->maker || dist_op_is(input->user, "tensor.dim"))
    return;
  size_t argument = dist_input_argument(input);
  const DistStoredPort *port = &fsdp->ports[DIST_ARGUMENT][argument];
  if (DIST_IS_NULL(port->stored))
    return;
  if (DIST_IS_NULL(gathered[argument])) {
    gathered[argument] =
        dist_build_reshard(dist_cursor_before(task->op), input->value, port->gathered);
    dist_op_set_attr(dist_value_owner(gathered[argument]), DIST_FSDP_GATHER,
                     dist_int_attr(mlirOperationGetContext(task->op), (int64_t)argument));
  }
  dist_input_set(input, gathered[argument]);
}

bool dist_fsdp_store(const DistFsdp *fsdp, const DistTimeline *timeline, const bool *on_shards) {
  MlirValue *gathered =
      DIST_NEW(fsdp->pool, MlirValue, dist_function_count(fsdp->function, DIST_ARGUMENT));
  if (!gathered)
    return false;
  for (size_t index = 0; index < timeline->count; index++) {
    const DistTask *task = &timeline->tasks[index];
    for (size_t i = 0; !on_shards[index] && i < task->inputs.count; i++)
      gather_input(fsdp, task, &task->inputs.items[i], gathered);
  }
  for (size_t i = 0; i < timeline->end.inputs.count; i++)
    if (DIST_IS_NULL(fsdp->ports[DIST_RESULT][i].stored))
      gather_input(fsdp, &timeline->end, &timeline->end.inputs.items[i], gathered);
  return rewrite_signature(fsdp, DIST_ARGUMENT) && rewrite_signature(fsdp, DIST_RESULT);
}
