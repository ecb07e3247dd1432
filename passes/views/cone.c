#include "passes/views/cone.h"

static const DistLayout *intern(DistLayouts *layouts, MlirAttribute attr) {
  DistLayout *layout = dist_map_get(&layouts->by_attr, &attr, sizeof attr);
  if (layout)
    return layout;
  DistLayout read = dist_layout_from_attr(attr);
  layout = dist_pool_copy(layouts->pool, &read, 1, sizeof read);
  return layout && dist_map_put(layouts->pool, &layouts->by_attr, &attr, sizeof attr, layout)
             ? layout
             : NULL;
}

bool dist_layout_attr_is_partial(MlirAttribute layout) {
  DistLayout read = dist_layout_from_attr(layout);
  return dist_layout_axes(&read, DIST_PARTIAL) != 0;
}

static const DistLayout *end_layout(DistCone *cone, MlirValue value, MlirAttribute attr) {
  if (!DIST_IS_NULL(attr) && !dist_layout_attr_is_partial(attr))
    return intern(cone->layouts, attr);
  dist_error(mlirValueGetLocation(value),
             "a move through dist.view ops starts and ends in layouts with no partial, but this "
             "value has %s; run --dist-propagate first",
             DIST_IS_NULL(attr) ? "no layout" : "a partial");
  return NULL;
}

static const size_t *number_of(const DistCone *cone, MlirValue value) {
  return dist_map_get(&cone->numbers, &value, sizeof value);
}

static bool set_number(DistCone *cone, MlirValue value, size_t number) {
  size_t *kept = dist_pool_copy(cone->chain.pool, &number, 1, sizeof number);
  return kept && dist_map_put(cone->chain.pool, &cone->numbers, &value, sizeof value, kept) &&
         !cone->chain.pool->exhausted;
}

size_t dist_moved_operands(MlirValue value, intptr_t *out_first) {
  MlirOperation op = dist_value_owner(value);
  *out_first = DIST_IS_NULL(op) ? 0 : mlirOpResultGetResultNumber(value);
  return dist_op_is_reshard(op) || dist_op_kind(op) == DIST_OP_BARRIER
             ? 1
             : dist_view_op_read(op).input_count;
}

// A value whose inputs are being read.
typedef struct Frame {
  MlirValue value;
  DistViewOp view;
  size_t next, *inputs;
} Frame;

typedef DIST_VECTOR(Frame) Frames;

// Numbers a fill or a source, and otherwise opens a frame.
static bool visit(DistCone *cone, Frames *frames, MlirValue value) {
  DistChain *chain = &cone->chain;
  MlirOperation op = dist_value_owner(value);
  DistViewOp view = dist_view_op_read(op);
  if (view.kind == DIST_VIEW_FILL)
    return set_number(cone, value, dist_view_op_add(&view, NULL, chain));
  if (DIST_IS_NULL(op) || !cone->enters(cone->state, value)) {
    DistShape shape;
    dist_shape_from_type(mlirValueGetType(value), &shape);
    const DistLayout *layout = end_layout(cone, value, dist_value_layout(value));
    return layout && DIST_PUSH(chain->pool, &cone->sources, value) &&
           set_number(cone, value, dist_chain_source(chain, &shape, layout));
  }
  if (dist_op_kind(op) != DIST_OP_FOREIGN)
    view.input_count = 1;
  else if (view.kind == DIST_VIEW_NONE)
    return dist_op_error(op, "'%s' has dist.view, but it is no view with static shapes",
                         dist_op_name(op));
  Frame frame = {value, view, .inputs = DIST_NEW(chain->pool, size_t, view.input_count)};
  return frame.inputs && DIST_PUSH(chain->pool, frames, frame);
}

// Chains can be thousands of ops deep, so the search keeps its own stack.
bool dist_cone_add_target(DistCone *cone, MlirValue value, MlirAttribute layout) {
  Frames frames = {0};
  bool ok = number_of(cone, value) || visit(cone, &frames, value);
  while (ok && frames.count > 0) {
    Frame *top = &frames.items[frames.count - 1];
    if (top->next == top->view.input_count) {
      frames.count--;
      ok = DIST_PUSH(cone->chain.pool, &cone->inner, top->value) &&
           set_number(cone, top->value,
                      top->view.kind == DIST_VIEW_NONE
                          ? top->inputs[0]
                          : dist_view_op_add(&top->view, top->inputs, &cone->chain));
      continue;
    }
    MlirValue input = mlirOperationGetOperand(
        top->view.op, mlirOpResultGetResultNumber(top->value) + (intptr_t)top->next);
    const size_t *number = number_of(cone, input);
    if (number)
      top->inputs[top->next++] = *number;
    else
      ok = visit(cone, &frames, input);
  }
  const DistLayout *target = ok ? end_layout(cone, value, layout) : NULL;
  if (target)
    dist_chain_add_target(&cone->chain, *number_of(cone, value), target);
  return target && !cone->chain.pool->exhausted;
}

static bool is_folded(void *unused, MlirValue value) {
  (void)unused;
  return dist_op_is_folded_view(dist_value_owner(value));
}

bool dist_cone_of_reshard(DistCone *out_cone, DistPool *pool, DistLayouts *layouts,
                          MlirOperation op, size_t index) {
  *out_cone = (DistCone){.chain.pool = pool, .layouts = layouts, .enters = is_folded};
  MlirValue input = mlirOperationGetOperand(op, (intptr_t)index);
  if (!is_folded(NULL, input))
    return DIST_PUSH(pool, &out_cone->sources, input);
  if (!dist_cone_add_target(out_cone, input,
                            dist_value_layout(mlirOperationGetResult(op, (intptr_t)index))))
    return false;
  return out_cone->chain.values.items[*number_of(out_cone, input)].roundings < 2 ||
         dist_op_error(op, "one move cannot round an element twice; take dist.view off the ops "
                           "before this one, and run --dist-propagate");
}
