// Reads a function into a graph, and holds what the steps share.
#include "passes/propagate/graph.h"

#include "passes/propagate/build.h"
#include "passes/propagate/check.h"
#include "passes/propagate/describe/reshape.h"
#include "passes/propagate/nominal.h"
#include "passes/propagate/scales.h"
#include "planner/reshard/estimate.h"

// How much more it costs to move what the user has placed. Both are large enough to decide any
// real case, and still leave the cheaper of two such moves the winner.
static const double parameter_weight = 1e4, resident_weight = 1e6;
// Longer chains are computed once and resharded, which bounds the recursion that makes them.
enum { MAX_GENERATED_DEPTH = 32 };

const DistLayout *dist_graph_keep(DistGraph *graph, DistLayout layout) {
  return dist_pool_copy(graph->pool, &layout, 1, sizeof layout);
}

static DistShape shape_of(const DistGraphTensor *tensor) {
  DistShape shape;
  dist_shape_from_type(mlirValueGetType(tensor->value), &shape);
  return shape;
}

static const DistLayout *keep_attr(DistGraph *graph, const DistGraphTensor *tensor,
                                   MlirAttribute attr) {
  DistLayout layout = dist_layout_from_attr(attr);
  DistShape shape = shape_of(tensor);
  return dist_graph_keep(graph, dist_layout_simplest(&layout, &shape));
}

static DistGraphTensor *find_tensor(const DistGraph *graph, MlirValue value) {
  return dist_map_get(&graph->tensor_of_value, &value, sizeof value);
}

DistGraphTensor *dist_graph_argument(const DistGraph *graph, size_t index) {
  return find_tensor(graph, mlirBlockGetArgument(dist_op_body(graph->function), (intptr_t)index));
}

// An argument has no producer or port.
static DistGraphTensor *add_tensor(DistGraph *graph, MlirValue value, DistNode *producer,
                                   const DistPort *port) {
  DistGraphTensor *tensor = DIST_NEW(graph->pool, DistGraphTensor, 1);
  if (!tensor || !dist_map_put(graph->pool, &graph->tensor_of_value, &value, sizeof value, tensor))
    return NULL;
  *tensor = (DistGraphTensor){value, producer, .time = graph->nodes.count};
  return dist_tensor_measure(graph->pool, tensor, port) ? tensor : NULL;
}

// Takes the layout that the IR states for an argument or a dist op's result.
static bool fix_layout(DistGraph *graph, DistGraphTensor *tensor) {
  MlirAttribute attr = dist_value_layout(tensor->value);
  if (DIST_IS_NULL(attr))
    return true;
  tensor->layout = keep_attr(graph, tensor, attr);
  return tensor->layout != NULL;
}

static bool has_attr(const DistGraph *graph, size_t argument, const char *name) {
  return !DIST_IS_NULL(dist_function_attr(graph->function, DIST_ARGUMENT, argument, name));
}

static bool read_argument(DistGraph *graph, size_t index) {
  MlirValue value = mlirBlockGetArgument(dist_op_body(graph->function), (intptr_t)index);
  MlirType type = mlirValueGetType(value);
  if (!mlirTypeIsAShaped(type))
    return true;
  const char *defect = dist_type_check(graph->pool, type);
  if (defect)
    return dist_error(mlirValueGetLocation(value), "cannot distribute argument %zu: %s", index,
                      defect);
  DistGraphTensor *tensor = add_tensor(graph, value, NULL, NULL);
  if (!tensor)
    return false;
  tensor->is_resident =
      mlirTypeIsAFloat(dist_element_of(value)) && !has_attr(graph, index, DIST_ATTR_MICROBATCH);
  tensor->is_parameter =
      tensor->is_resident && mlirShapedTypeGetRank(type) >= 2 &&
      (has_attr(graph, index, DIST_ATTR_NAME) || has_attr(graph, index, DIST_ATTR_LAYER));
  return fix_layout(graph, tensor);
}

static void inherit(DistGraphTensor *view, const DistGraphTensor *source) {
  view->is_resident = source->is_resident;
  view->is_parameter = source->is_parameter;
}

static bool read_dist_op(DistGraph *graph, DistNode *node) {
  int inputs = node->description->input_count;
  for (size_t i = inputs; i < node->description->ports.count; i++) {
    inherit(node->tensors[i], node->tensors[i - inputs]);
    if (node->kind == DIST_NODE_FIXED && !fix_layout(graph, node->tensors[i]))
      return false;
  }
  if (inputs == 0)
    return true;
  DistGraphTensor *operand = node->tensors[0];
  bool is_fixed = operand->layout || operand->follows_fixed;
  if (node->kind == DIST_NODE_BARRIER)
    node->tensors[1]->follows_fixed = is_fixed;
  if (dist_op_kind(node->op) == DIST_OP_SHARD_TENSOR && !is_fixed && !operand->pin) {
    operand->pin = operand->goal = node->tensors[1]->layout;
    operand->pin_op = node->op;
  }
  return true;
}

static DistNodeKind kind_of(MlirOperation op) {
  if (dist_op_is_plain_dim(op))
    return DIST_NODE_DIM;
  if (dist_op_kind(op) == DIST_OP_BARRIER)
    return DIST_NODE_BARRIER;
  return dist_op_kind(op) == DIST_OP_FOREIGN ? DIST_NODE_COMPUTE : DIST_NODE_FIXED;
}

static bool read_op(DistGraph *graph, MlirOperation op) {
  DistOpKind kind = dist_op_kind(op);
  if (kind != DIST_OP_FOREIGN && kind != DIST_OP_BARRIER && !dist_op_is_reshard(op))
    return dist_op_error(op,
                         "'%s' belongs in one rank's program; give the module its dist.rank "
                         "and dist.world, or use dist.reshard",
                         dist_op_name(op));
  DistDescription *description = dist_describe(graph->pool, op);
  if (!description || description->ports.count == 0)
    return description != NULL;
  dist_restrict_scaling(description);
  description->adds_options = graph->adds_options && dist_op_is_reshape(op);
  DistNode *node = DIST_NEW(graph->pool, DistNode, 1);
  DistGraphTensor **tensors = DIST_NEW(graph->pool, DistGraphTensor *, description->ports.count);
  if (!node || !tensors || !DIST_PUSH(graph->pool, &graph->nodes, node))
    return false;
  *node = (DistNode){kind_of(op), op, description, .tensors = tensors};
  for (size_t i = 0; i < description->ports.count; i++) {
    const DistPort *port = &description->ports.items[i];
    tensors[i] = port->role == DIST_PORT_RESULT ? add_tensor(graph, port->value, node, port)
                                                : find_tensor(graph, port->value);
    if (!tensors[i])
      return false;
  }
  if (node->kind == DIST_NODE_FIXED || node->kind == DIST_NODE_BARRIER)
    return read_dist_op(graph, node);
  if (description->is_view)
    inherit(dist_node_result(node), tensors[0]);
  return true;
}

// A result and the argument that it updates share a layout, if only one of them states it.
static bool read_result(DistGraph *graph, MlirOperation terminator, size_t index) {
  MlirOperation function = graph->function;
  DistResult result = {
      .tensor = find_tensor(graph, mlirOperationGetOperand(terminator, (intptr_t)index)),
      .layout = dist_function_attr(function, DIST_RESULT, index, DIST_ATTR_LAYOUT)};
  int64_t updated =
      dist_attr_int_or(dist_function_attr(function, DIST_RESULT, index, DIST_ATTR_UPDATES), -1);
  const char *defect =
      result.tensor ? dist_type_check(graph->pool, mlirValueGetType(result.tensor->value)) : NULL;
  if (defect)
    return dist_op_error(terminator, "cannot distribute result %zu: %s", index, defect);
  if (updated >= 0)
    result.updated = dist_graph_argument(graph, (size_t)updated);
  if (result.updated && DIST_IS_NULL(result.layout))
    result.layout = dist_value_layout(result.updated->value);
  if (result.tensor && !DIST_IS_NULL(result.layout)) {
    result.wanted = keep_attr(graph, result.tensor, result.layout);
    if (!result.wanted)
      return false;
    if (!result.tensor->goal)
      result.tensor->goal = result.wanted;
    if (result.updated && !result.updated->layout)
      result.updated->layout = result.wanted;
  }
  return DIST_PUSH(graph->pool, &graph->results, result);
}

static void mark_generated(DistNode *node) {
  const DistDescription *description = node->description;
  if (node->kind != DIST_NODE_COMPUTE || !description->has_rule ||
      mlirOperationGetNumResults(node->op) != 1 ||
      (size_t)description->input_count == description->ports.count)
    return;
  int depth = 0;
  for (int i = 0; i < description->input_count; i++) {
    int input_depth = node->tensors[i]->generated_depth;
    if (input_depth == 0 || description->ports.items[i].role == DIST_PORT_START)
      return;
    depth = input_depth > depth ? input_depth : depth;
  }
  DistGraphTensor *result = dist_node_result(node);
  if (depth < MAX_GENERATED_DEPTH && !result->pin && !dist_value_is_unused(result->value))
    result->generated_depth = depth + 1;
}

DistGraph *dist_graph_read(DistPool *pool, MlirOperation function, const DistLayout *everywhere,
                           bool adds_options) {
  DistGraph *graph = DIST_NEW(pool, DistGraph, 1);
  if (!graph)
    return NULL;
  *graph = (DistGraph){pool, function, .everywhere = *everywhere, .adds_options = adds_options};
  for (size_t i = 0; i < dist_function_count(function, DIST_ARGUMENT); i++)
    if (!read_argument(graph, i))
      return NULL;
  MlirOperation terminator = mlirBlockGetTerminator(dist_op_body(function));
  DIST_FOR_EACH_OP(op, dist_op_body(function)) {
    if (!mlirOperationEqual(op, terminator) && !read_op(graph, op))
      return NULL;
  }
  for (size_t i = 0; i < dist_function_count(function, DIST_RESULT); i++)
    if (!read_result(graph, terminator, i))
      return NULL;
  for (size_t i = 0; i < graph->nodes.count; i++)
    mark_generated(graph->nodes.items[i]);
  return graph;
}

// ---- For the steps ----

DistGraphTensor *dist_node_result(const DistNode *node) {
  return node->tensors[node->description->input_count];
}

bool dist_node_is_generated(const DistNode *node) {
  return (size_t)node->description->input_count < node->description->ports.count &&
         dist_node_result(node)->generated_depth > 0;
}

bool dist_tensor_settles(const DistGraphTensor *tensor) {
  // Several later reductions wait several times, so they have to be much smaller to be worth it.
  const double least_saving = 8;
  return tensor->is_computed_on && tensor->pending_users > 1 &&
         tensor->pending * least_saving >= tensor->bytes;
}

bool dist_layout_list_has(const DistLayoutList *list, const DistLayout *layout) {
  for (size_t i = 0; i < list->count; i++)
    if (dist_layout_equal(list->items[i], layout))
      return true;
  return false;
}

bool dist_graph_demand(DistGraph *graph, DistGraphTensor *tensor, const DistLayout *layout) {
  if (dist_layout_list_has(&tensor->demands, layout))
    return true;
  const DistLayout *kept = dist_graph_keep(graph, *layout);
  return kept && DIST_PUSH(graph->pool, &tensor->demands, kept);
}

DistLayout dist_node_layout(const DistNode *node, const DistSplit *split, int port) {
  DistLayout layout = dist_split_layout(node->description, split, port);
  const DistGraphTensor *tensor = node->tensors[port];
  const DistLayout *like = port < node->description->input_count ? tensor->offer : tensor->goal;
  if (!like || dist_layout_is_plain(&layout))
    return layout;
  DistShape shape = shape_of(tensor);
  return dist_layout_respell(&layout, like, &shape);
}

bool dist_graph_commit(DistGraph *graph, DistNode *node, const DistSplit *split) {
  node->split = *split;
  node->has_split = true;
  for (size_t i = 0; i < node->description->ports.count; i++) {
    DistPortRole role = node->description->ports.items[i].role;
    DistLayout layout = dist_node_layout(node, split, (int)i);
    if (role == DIST_PORT_RESULT)
      node->tensors[i]->layout = dist_graph_keep(graph, layout);
    else if (role != DIST_PORT_SHAPE)
      dist_graph_demand(graph, node->tensors[i], &layout);
  }
  return !graph->pool->exhausted;
}

// The estimate knows no sizes, so it cannot tell that a rank which shares a head with others
// already has its own part of that head. Such a cut is restated as the one that is wanted.
static DistLayout as_sliced(const DistGraphTensor *tensor, const DistLayout *from,
                            const DistLayout *to) {
  DistLayout sliced = *from;
  DistShape shape = shape_of(tensor);
  for (int dim = 0; dist_mesh_equal(&from->mesh, &to->mesh) && dim < shape.dim_count; dim++) {
    int own[DIST_MAX_AXES], wanted[DIST_MAX_AXES];
    if (shape.dims[dim] != DIST_DYNAMIC && dist_layout_cuts(from, dim, own) == 1 &&
        dist_layout_cuts(to, dim, wanted) >= 1 && *own == *wanted &&
        dist_cut_contains(dist_layout_cut(from, *own, shape.dims[dim]),
                          dist_layout_cut(to, *own, shape.dims[dim])))
      sliced.placements[*own].options = to->placements[*own].options;
  }
  return sliced;
}

static double cost_from(const DistGraphTensor *tensor, const DistLayout *from,
                        const DistLayout *to) {
  DistLayout sliced;
  if (!dist_layout_is_plain(from)) {
    sliced = as_sliced(tensor, from, to);
    from = &sliced;
  }
  double cost = dist_estimate_cost(tensor->bytes, from, to);
  if (tensor->is_resident && !dist_mesh_equal(&from->mesh, &to->mesh))
    cost *= resident_weight;
  return tensor->is_parameter ? cost * parameter_weight : cost;
}

static double cost_to_have(const DistGraphTensor *tensor, const DistLayout *layout) {
  double least = cost_from(tensor, tensor->offer, layout);
  for (size_t i = 0; least > 0 && i < tensor->demands.count; i++) {
    double cost = cost_from(tensor, tensor->demands.items[i], layout);
    least = cost < least ? cost : least;
  }
  return least;
}

double dist_node_input_cost(const DistNode *node, const DistSplit *split) {
  // Making a partial of a whole tensor is a pass over memory, which should only break a tie. It is
  // nothing for one that is smaller than the result, like a bias, or where it may save a reduction.
  const double local_weight = 0.01;
  const DistDescription *description = node->description;
  double total = 0;
  for (int i = 0; i < description->input_count; i++) {
    const DistGraphTensor *tensor = node->tensors[i];
    if (tensor->generated_depth > 0 || description->ports.items[i].role == DIST_PORT_SHAPE)
      continue;
    DistLayout needed = dist_node_layout(node, split, i);
    DistAxes converted = dist_layout_axes(&needed, DIST_PARTIAL);
    if (tensor->offer) {
      total += cost_to_have(tensor, &needed);
      converted &= ~dist_layout_axes(tensor->offer, DIST_PARTIAL);
    }
    if (converted && !dist_node_result(node)->meets_term &&
        tensor->bytes >= dist_node_result(node)->bytes)
      total += local_weight * dist_shard_bytes(tensor->bytes, &needed);
  }
  return total;
}
