// Writes a decided graph back: reshards just before their first use, generated tensors made where
// they are needed, and a layout on every value.
#include "core/text.h"
#include "passes/propagate/build.h"
#include "passes/propagate/describe/reshape.h"
#include "passes/propagate/graph.h"
#include "passes/views/ops.h"
#include "planner/reshard/estimate.h"

// Functions here give a null value after a located error, or when memory runs out.
static const MlirValue failure = {0};

static MlirValue supply(DistGraph *graph, DistGraphTensor *tensor, const DistLayout *layout,
                        DistCursor at);

static MlirAttribute attr_of(const DistGraph *graph, const DistLayout *layout) {
  return dist_layout_attr(mlirOperationGetContext(graph->function), layout);
}

static MlirValue add_copy(DistGraph *graph, DistGraphTensor *tensor, const DistLayout *layout,
                          MlirValue value) {
  DistCopy copy = {dist_graph_keep(graph, *layout), value};
  return copy.layout && DIST_PUSH(graph->pool, &tensor->copies, copy) ? value : failure;
}

static MlirValue find_copy(const DistGraphTensor *tensor, const DistLayout *layout) {
  for (size_t i = 0; i < tensor->copies.count; i++)
    if (dist_layout_equal(tensor->copies.items[i].layout, layout))
      return tensor->copies.items[i].value;
  return failure;
}

// Of the cheapest, the latest: it is the likeliest to be alive still.
static DistCopy nearest_copy(const DistGraphTensor *tensor, const DistLayout *layout,
                             double *out_cost) {
  DistCopy nearest = {0};
  for (size_t i = 0; i < tensor->copies.count; i++) {
    double cost = dist_estimate_cost(tensor->bytes, tensor->copies.items[i].layout, layout);
    if (i == 0 || cost <= *out_cost) {
      nearest = tensor->copies.items[i];
      *out_cost = cost;
    }
  }
  return nearest;
}

static MlirValue reshard(DistGraph *graph, DistGraphTensor *tensor, MlirValue source,
                         const DistLayout *layout, DistCursor at) {
  const char *defect = dist_type_check(graph->pool, mlirValueGetType(source));
  if (defect) {
    dist_error(at.location, "this op needs an operand on other ranks, but %s", defect);
    return failure;
  }
  return add_copy(graph, tensor, layout, dist_build_reshard(at, source, attr_of(graph, layout)));
}

// If a later user needs more of the tensor, that copy is made first, and this one is a slice of it.
static MlirValue move(DistGraph *graph, DistGraphTensor *tensor, const DistLayout *layout,
                      DistCursor at) {
  double cost = 0;
  DistCopy source = nearest_copy(tensor, layout, &cost);
  for (size_t i = 0; cost > 0 && i < tensor->demands.count; i++) {
    const DistLayout *more = tensor->demands.items[i];
    if (dist_layout_axes(more, DIST_PARTIAL) ||
        dist_estimate_cost(tensor->bytes, more, layout) > 0 ||
        dist_estimate_cost(tensor->bytes, layout, more) == 0)
      continue;
    source.value = reshard(graph, tensor, nearest_copy(tensor, more, &cost).value, more, at);
    if (DIST_IS_NULL(source.value))
      return failure;
    break;
  }
  return reshard(graph, tensor, source.value, layout, at);
}

static bool set_layouts(DistGraph *graph, const DistNode *node, const DistDescription *description,
                        const DistSplit *split) {
  if ((size_t)description->input_count == description->ports.count)
    return true;
  MlirAttribute *layouts =
      DIST_NEW(graph->pool, MlirAttribute, mlirOperationGetNumResults(description->op));
  for (size_t i = description->input_count; layouts && i < description->ports.count; i++) {
    DistLayout layout = dist_node_layout(node, split, (int)i);
    layouts[description->ports.items[i].position] = attr_of(graph, &layout);
  }
  return layouts && dist_op_set_layouts(graph->pool, description->op, layouts);
}

// A destination that is not read is never moved: an empty tensor will do.
static MlirValue supply_destination(DistGraph *graph, DistGraphTensor *tensor, DistLayout layout,
                                    DistCursor at) {
  layout = dist_layout_reduced(&layout);
  if (tensor->generated_depth > 0)
    return supply(graph, tensor, &layout, at);
  MlirValue copy = find_copy(tensor, &layout), sizes[DIST_MAX_DIMS];
  if (!DIST_IS_NULL(copy))
    return copy;
  MlirType type = mlirValueGetType(tensor->value);
  for (int dim = 0; dim < mlirShapedTypeGetRank(type); dim++)
    if (mlirShapedTypeIsDynamicDim(type, dim))
      sizes[dim] = dist_build_dim(at, tensor->value, dim);
  MlirValue empty = dist_build_empty(at, type, sizes);
  MlirAttribute attr = attr_of(graph, &layout);
  return dist_op_set_layouts(graph->pool, dist_value_owner(empty), &attr) ? empty : failure;
}

// Gives the described op, which is the node's or a clone of it, the inputs and layouts of a split.
static bool apply_split(DistGraph *graph, const DistNode *node, const DistDescription *description,
                        const DistSplit *split) {
  DistCursor at = dist_cursor_before(description->op);
  for (int i = 0; i < description->input_count; i++) {
    const DistPort *port = &description->ports.items[i];
    DistLayout layout = dist_node_layout(node, split, i);
    MlirValue input = port->role == DIST_PORT_SHAPE
                          ? supply_destination(graph, node->tensors[i], layout, at)
                          : supply(graph, node->tensors[i], &layout, at);
    if (DIST_IS_NULL(input))
      return false;
    mlirOperationSetOperand(port->owner, port->position, input);
  }
  return set_layouts(graph, node, description, split);
}

static MlirValue generate(DistGraph *graph, DistGraphTensor *tensor, const DistLayout *layout,
                          DistCursor at) {
  const DistNode *node = tensor->producer;
  int port = node->description->input_count;
  DistSplit split = dist_split_toward(node->description, port, layout);
  DistLayout made = dist_node_layout(node, &split, port);
  MlirValue value = find_copy(tensor, &made);
  if (DIST_IS_NULL(value)) {
    const DistDescription *clone = dist_describe(graph->pool, dist_build_clone(at, node->op));
    if (!clone || !apply_split(graph, node, clone, &split))
      return failure;
    value = add_copy(graph, tensor, &made, clone->ports.items[port].value);
  }
  if (DIST_IS_NULL(value) || dist_layout_equal(&made, layout))
    return value;
  return reshard(graph, tensor, value, layout, at);
}

static MlirValue supply(DistGraph *graph, DistGraphTensor *tensor, const DistLayout *layout,
                        DistCursor at) {
  MlirValue copy = find_copy(tensor, layout);
  if (!DIST_IS_NULL(copy))
    return copy;
  return tensor->generated_depth > 0 ? generate(graph, tensor, layout, at)
                                     : move(graph, tensor, layout, at);
}

// ---- Nodes ----

static void warn_of_replication(const DistGraph *graph, const DistNode *node) {
  int64_t ranks = dist_mesh_size(&node->split.mesh);
  double gathered = 0;
  for (int i = 0; i < node->description->input_count; i++) {
    const DistGraphTensor *input = node->tensors[i];
    DistLayout whole = {.mesh = node->split.mesh};
    int first = 0;
    while (node->tensors[first] != input)
      first++;
    if (input->layout && first == i)
      gathered += dist_estimate_bytes(input->bytes, input->layout, &whole);
  }
  if (ranks > 1)
    dist_warning(
        mlirOperationGetLocation(node->op),
        "no rule splits '%s', so all %lld ranks of %s run it whole, and each receives %.0f "
        "bytes for it; write it as a linalg.generic to avoid that",
        dist_op_name(node->op), (long long)ranks, dist_mesh_text(graph->pool, &node->split.mesh),
        gathered);
}

// Whether only views lie between a value and layouts that are stated. They will be folded into one
// move, whose cost does not depend on the layouts that they get here.
static bool is_only_moved(const DistGraph *graph, MlirValue value, int *steps_left) {
  for (MlirOpOperand use = mlirValueGetFirstUse(value); !mlirOpOperandIsNull(use);
       use = mlirOpOperandGetNextUse(use)) {
    MlirOperation user = mlirOpOperandGetOwner(use);
    size_t position = mlirOpOperandGetOperandNumber(use);
    bool is_moved =
        dist_op_is(user, "func.return")
            ? graph->results.items[position].wanted != NULL
            : dist_op_is_reshard(user) ||
                  (position < dist_view_op_read(user).input_count && --*steps_left > 0 &&
                   is_only_moved(graph, mlirOperationGetResult(user, 0), steps_left));
    if (!is_moved)
      return false;
  }
  return true;
}

// Heads that the ranks cannot share evenly cost a transfer in every layer, which is easy to miss.
static void warn_of_misfit(const DistGraph *graph, const DistNode *node) {
  const DistDescription *description = node->description;
  const DistGraphTensor *input = node->tensors[0];
  const DistPort *source = &description->ports.items[0];
  if (!input->layout || !dist_mesh_equal(&input->layout->mesh, &node->split.mesh))
    return;
  DistLayout needed = dist_split_layout(description, &node->split, 0);
  for (int axis = 0; axis < needed.mesh.axis_count; axis++) {
    DistPlacement placement = input->layout->placements[axis];
    DistAxisUse use = dist_axis_use_for(description, 0, placement);
    DistSplit alone = {.mesh = needed.mesh};
    use.may_add_options = false;
    if (use.mode != DIST_AXIS_CUT || placement.options ||
        dist_split_try(description, &alone, axis, use))
      continue;
    int64_t blocks = description->factors.items[use.factor].size;
    if (blocks > 1 && blocks < source->shape[placement.dim])
      dist_warning(
          mlirOperationGetLocation(node->op),
          "'%s' splits dim %lld into %lld blocks, which its %lld shards cut across, so each "
          "rank of %s receives about %.0f bytes for it; shard it with unit = %lld, or over an axis "
          "that divides %lld",
          dist_op_name(node->op), (long long)placement.dim, (long long)blocks,
          (long long)needed.mesh.sizes[axis], dist_mesh_text(graph->pool, &needed.mesh),
          dist_estimate_bytes(input->bytes, input->layout, &needed),
          (long long)(source->shape[placement.dim] / blocks), (long long)blocks);
  }
}

// Dist ops and tensor.dim take their operands as they are produced.
static bool keep_inputs(DistGraph *graph, const DistNode *node) {
  for (int i = 0; i < node->description->input_count; i++) {
    DistGraphTensor *tensor = node->tensors[i];
    if (mlirOperationEqual(tensor->pin_op, node->op))
      continue;
    const DistLayout *layout = tensor->layout ? tensor->layout : &graph->everywhere;
    if (node->kind == DIST_NODE_BARRIER)
      layout = dist_node_result(node)->layout;
    else if (tensor->pin)
      layout = tensor->pin;
    MlirValue input = supply(graph, tensor, layout, dist_cursor_before(node->op));
    if (DIST_IS_NULL(input))
      return false;
    mlirOperationSetOperand(node->op, node->description->ports.items[i].position, input);
  }
  return true;
}

// A pin holds for every user, so it moves up to the op.
static bool publish(DistGraph *graph, DistGraphTensor *tensor) {
  if (DIST_IS_NULL(add_copy(graph, tensor, tensor->layout, tensor->value)))
    return false;
  if (!tensor->pin)
    return true;
  mlirOperationMoveAfter(tensor->pin_op, tensor->producer->op);
  return !DIST_IS_NULL(
      add_copy(graph, tensor, tensor->pin, mlirOperationGetResult(tensor->pin_op, 0)));
}

static bool write_node(DistGraph *graph, const DistNode *node) {
  const DistDescription *description = node->description;
  if (node->kind == DIST_NODE_COMPUTE && !description->has_rule)
    warn_of_replication(graph, node);
  enum { MOST_VIEWS = 256 };
  if (dist_op_is_reshape(node->op) &&
      (dist_view_op_read(node->op).kind == DIST_VIEW_NONE ||
       !is_only_moved(graph, mlirOperationGetResult(node->op, 0), &(int){MOST_VIEWS})))
    warn_of_misfit(graph, node);
  if (node->kind == DIST_NODE_COMPUTE ? !apply_split(graph, node, description, &node->split)
                                      : !keep_inputs(graph, node))
    return false;
  for (size_t i = description->input_count; i < description->ports.count; i++)
    if (!publish(graph, node->tensors[i]))
      return false;
  return true;
}

// ---- The signature ----

static bool write_arguments(DistGraph *graph) {
  size_t count = dist_function_count(graph->function, DIST_ARGUMENT);
  MlirAttribute *layouts = DIST_NEW(graph->pool, MlirAttribute, count);
  for (size_t i = 0; layouts && i < count; i++) {
    DistGraphTensor *argument = dist_graph_argument(graph, i);
    if (!argument)
      continue;
    layouts[i] = dist_value_layout(argument->value);
    if (DIST_IS_NULL(layouts[i]))
      layouts[i] = attr_of(graph, argument->layout);
    if (!publish(graph, argument))
      return false;
  }
  return layouts && dist_function_set_attrs(graph->pool, graph->function, DIST_ARGUMENT,
                                            DIST_ATTR_LAYOUT, layouts);
}

static const DistLayout *layout_to_return(const DistGraph *graph, const DistResult *result) {
  if (result->wanted)
    return result->wanted;
  if (result->updated)
    return result->updated->layout;
  if (result->tensor->pin)
    return result->tensor->pin;
  return result->tensor->layout ? result->tensor->layout : &graph->everywhere;
}

static bool write_results(DistGraph *graph) {
  MlirOperation terminator = mlirBlockGetTerminator(dist_op_body(graph->function));
  MlirAttribute *layouts = DIST_NEW(graph->pool, MlirAttribute, graph->results.count);
  for (size_t i = 0; layouts && i < graph->results.count; i++) {
    const DistResult *result = &graph->results.items[i];
    if (!result->tensor)
      continue;
    MlirValue value = supply(graph, result->tensor, layout_to_return(graph, result),
                             dist_cursor_before(terminator));
    if (DIST_IS_NULL(value))
      return false;
    mlirOperationSetOperand(terminator, (intptr_t)i, value);
    layouts[i] = DIST_IS_NULL(result->layout) ? dist_value_layout(value) : result->layout;
  }
  return layouts && dist_function_set_attrs(graph->pool, graph->function, DIST_RESULT,
                                            DIST_ATTR_LAYOUT, layouts);
}

bool dist_graph_write(DistGraph *graph) {
  if (!write_arguments(graph))
    return false;
  for (size_t i = 0; i < graph->nodes.count; i++)
    if (!dist_node_is_generated(graph->nodes.items[i]) && !write_node(graph, graph->nodes.items[i]))
      return false;
  if (!write_results(graph))
    return false;
  for (size_t i = graph->nodes.count; i-- > 0;)
    if (dist_node_is_generated(graph->nodes.items[i]))
      mlirOperationDestroy(graph->nodes.items[i]->op);
  return true;
}
