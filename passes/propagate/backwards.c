// Step 3: from the results up, each op learns exactly which layouts its users need.
//
// If they all need one shard, the op computes just that shard, as long as no more bytes move. The
// slice then travels up to where it meets a partial and makes a reduce_scatter of an allreduce, or
// to an argument with no layout, which takes it.
#include "core/check.h"
#include "passes/propagate/graph.h"
#include "planner/reshard/estimate.h"

// The placements that all of the tensor's users want, and replicas along the other axes. False if
// there is no user, or they are on different meshes.
static bool common_demand(const DistGraphTensor *tensor, DistLayout *out_layout) {
  if (tensor->pin || tensor->demands.count == 0) {
    if (tensor->pin)
      *out_layout = *tensor->pin;
    return tensor->pin != NULL;
  }
  *out_layout = *tensor->demands.items[0];
  for (size_t i = 1; i < tensor->demands.count; i++) {
    const DistLayout *demand = tensor->demands.items[i];
    if (!dist_mesh_equal(&demand->mesh, &out_layout->mesh))
      return false;
    for (int axis = 0; axis < demand->mesh.axis_count; axis++)
      if (!dist_placement_equal(demand->placements[axis], out_layout->placements[axis]))
        out_layout->placements[axis] = (DistPlacement){.kind = DIST_REPLICATE};
  }
  DistShape shape;
  dist_shape_from_type(mlirValueGetType(tensor->value), &shape);
  *out_layout = dist_layout_fitted(out_layout, &shape);
  return true;
}

// The one result that has users, or -1.
static int wanted_port(const DistNode *node) {
  int wanted = -1;
  for (size_t i = node->description->input_count; i < node->description->ports.count; i++) {
    if (node->tensors[i]->demands.count == 0 && !node->tensors[i]->pin)
      continue;
    if (wanted >= 0)
      return -1;
    wanted = (int)i;
  }
  return wanted;
}

static double cost_toward(const DistNode *node, const DistSplit *split, int port,
                          const DistLayout *demand) {
  DistLayout layout = dist_node_layout(node, split, port);
  return dist_node_input_cost(node, split) +
         dist_estimate_cost(node->tensors[port]->bytes, &layout, demand);
}

// An op whose inputs may have any layout gives a partial by cutting a reduction.
static DistAxisUse use_for_partial(const DistNode *node, int port, DistPlacement placement) {
  const DistDescription *description = node->description;
  for (size_t factor = 0; !node->has_split && factor < description->factors.count; factor++)
    if (description->factors.items[factor].role == DIST_FACTOR_REDUCTION &&
        description->ports.items[port].kind == placement.reduce)
      return (DistAxisUse){DIST_AXIS_CUT, .factor = (int)factor};
  return (DistAxisUse){.mode = DIST_AXIS_REPEAT};
}

// Changes an axis if that moves fewer bytes; with `wins_ties`, if it moves no more.
static void consider(const DistNode *node, DistSplit *split, int axis, DistAxisUse use, int port,
                     const DistLayout *demand, bool wins_ties) {
  // Two estimates of the same move may differ in their last bits.
  const double tolerance = 1e-9;
  DistSplit cut = *split;
  if (use.mode != DIST_AXIS_CUT || split->axes[axis].mode == DIST_AXIS_CUT ||
      !dist_split_try(node->description, &cut, axis, use))
    return;
  double old = cost_toward(node, split, port, demand), new = cost_toward(node, &cut, port, demand);
  if (wins_ties ? new <= old *(1 + tolerance) : new < old *(1 - tolerance))
    *split = cut;
}

// A view that would be gathered is taken of its input's gathered copy, if there is one.
static void share_gather(const DistNode *node, DistSplit *split, int port,
                         const DistLayout *demand) {
  DistSplit wider = dist_split_toward(node->description, port, demand);
  DistLayout made = dist_split_layout(node->description, split, port);
  DistLayout input = dist_split_layout(node->description, &wider, 0);
  if (dist_estimate_cost(1, &made, demand) > 0 &&
      dist_layout_list_has(&node->tensors[0]->expected, &input))
    *split = wider;
}

static void refine(const DistNode *node, DistSplit *split, int port, const DistLayout *demand) {
  for (int axis = 0; axis < split->mesh.axis_count; axis++) {
    DistPlacement placement = demand->placements[axis];
    DistAxisUse use = dist_axis_use_for(node->description, port, placement);
    if (placement.kind == DIST_PARTIAL && node->tensors[port]->goal)
      use = use_for_partial(node, port, placement);
    consider(node, split, axis, use, port, demand, true);
    for (int i = 0; i < node->description->input_count; i++) {
      const DistLayout *offer = node->tensors[i]->offer;
      if (offer && dist_mesh_equal(&offer->mesh, &split->mesh))
        consider(node, split, axis,
                 dist_axis_use_for(node->description, i, offer->placements[axis]), port, demand,
                 false);
    }
  }
  if (node->description->is_view)
    share_gather(node, split, port, demand);
}

// Whether the node's inputs go to the mesh anyway, or can be computed from ones that do. `budget`
// bounds the search.
static bool inputs_reach(const DistNode *node, const DistMesh *mesh, int *budget) {
  if (node->kind != DIST_NODE_COMPUTE || --*budget < 0)
    return false;
  for (int i = 0; i < node->description->input_count; i++) {
    const DistGraphTensor *input = node->tensors[i];
    bool reaches = !input->offer || node->description->ports.items[i].role == DIST_PORT_SHAPE;
    for (size_t j = 0; !reaches && j < input->demands.count; j++)
      reaches = dist_mesh_equal(&input->demands.items[j]->mesh, mesh);
    if (!reaches &&
        (!input->producer || input->pin || !inputs_reach(input->producer, mesh, budget)))
      return false;
  }
  return true;
}

// Where one stage hands over to the next, the ops before the first weight go with the activation
// that is sent anyway, so that their result need not be sent too.
static void follow_users(const DistNode *node, DistSplit *split, const DistMesh *mesh) {
  int budget = 64;
  if (!inputs_reach(node, mesh, &budget))
    return;
  if (dist_mesh_same_grid(&split->mesh, mesh))
    split->mesh = *mesh;
  else
    *split = (DistSplit){.mesh = *mesh};
}

static bool decide_compute(DistGraph *graph, DistNode *node) {
  DistSplit split = node->has_split ? node->split : (DistSplit){.mesh = graph->everywhere.mesh};
  DistLayout demand;
  int port = wanted_port(node);
  if (port >= 0 && common_demand(node->tensors[port], &demand)) {
    if (!node->has_split)
      split.mesh = demand.mesh;
    else if (!dist_mesh_equal(&split.mesh, &demand.mesh))
      follow_users(node, &split, &demand.mesh);
    if (dist_mesh_equal(&split.mesh, &demand.mesh))
      refine(node, &split, port, &demand);
  }
  return dist_graph_commit(graph, node, &split);
}

// For an argument or a barrier that nothing has given a layout.
static bool adopt_demand(DistGraph *graph, DistGraphTensor *tensor) {
  DistLayout demand;
  if (!tensor->layout)
    tensor->layout = common_demand(tensor, &demand)
                         ? dist_graph_keep(graph, dist_layout_reduced(&demand))
                         : &graph->everywhere;
  return tensor->layout != NULL;
}

// A dist.reshard leaves its operand as it is.
static bool hold_inputs(DistGraph *graph, const DistNode *node) {
  for (int i = 0; i < node->description->input_count; i++) {
    DistGraphTensor *input = node->tensors[i];
    const DistLayout *layout = input->layout ? input->layout : input->offer;
    if (!input->pin && !dist_graph_demand(graph, input, layout ? layout : &graph->everywhere))
      return false;
  }
  return true;
}

static bool decide(DistGraph *graph, DistNode *node) {
  if (node->kind == DIST_NODE_FIXED)
    return hold_inputs(graph, node);
  if (node->kind == DIST_NODE_BARRIER)
    return adopt_demand(graph, dist_node_result(node)) &&
           dist_graph_demand(graph, node->tensors[0], dist_node_result(node)->layout);
  return node->kind == DIST_NODE_DIM || dist_node_is_generated(node) || decide_compute(graph, node);
}

// If one user of a partial takes a shard of it, the others are asked to do with that shard too.
static void offer_scattered(DistGraphTensor *tensor) {
  if (tensor->pin || !tensor->layout || !dist_layout_axes(tensor->layout, DIST_PARTIAL) ||
      !dist_tensor_settles(tensor))
    return;
  const DistLayout *offer = tensor->offer;
  for (size_t i = 0; i < tensor->expected.count; i++) {
    const DistLayout *shard = tensor->expected.items[i];
    if ((dist_layout_axes(shard, DIST_SHARD) & dist_layout_axes(tensor->layout, DIST_PARTIAL)) &&
        dist_mesh_equal(&shard->mesh, &offer->mesh) && dist_estimate_cost(1, offer, shard) == 0)
      tensor->offer = shard;
  }
}

static void set_demands_aside(DistGraphTensor *tensor) {
  tensor->expected = tensor->demands;
  tensor->demands = (DistLayoutList){0};
  offer_scattered(tensor);
}

// Starts again from what the function's results need.
static bool restart_demands(DistGraph *graph) {
  for (size_t i = 0; i < dist_function_count(graph->function, DIST_ARGUMENT); i++)
    if (dist_graph_argument(graph, i))
      set_demands_aside(dist_graph_argument(graph, i));
  for (size_t i = 0; i < graph->nodes.count; i++) {
    const DistNode *node = graph->nodes.items[i];
    for (size_t port = node->description->input_count; port < node->description->ports.count;
         port++)
      set_demands_aside(node->tensors[port]);
  }
  for (size_t i = 0; i < graph->results.count; i++) {
    const DistResult *result = &graph->results.items[i];
    if (result->wanted && result->tensor->producer &&
        !dist_graph_demand(graph, result->tensor, result->wanted))
      return false;
  }
  return true;
}

bool dist_graph_decide_backwards(DistGraph *graph) {
  if (!restart_demands(graph))
    return false;
  for (size_t i = graph->nodes.count; i-- > 0;)
    if (!decide(graph, graph->nodes.items[i]))
      return false;
  for (size_t i = 0; i < dist_function_count(graph->function, DIST_ARGUMENT); i++) {
    DistGraphTensor *argument = dist_graph_argument(graph, i);
    if (argument && !adopt_demand(graph, argument))
      return false;
  }
  return true;
}
