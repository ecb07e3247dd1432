// Step 2: each op with an input whose layout is known takes a split.
//
// An axis along which the inputs agree is settled: the user's layouts say how the work divides, and
// no estimate overrules them. The other axes are decided one at a time, by the cost of the reshards
// before the op and of those that its results will need.
#include "core/check.h"
#include "passes/propagate/graph.h"
#include "planner/reshard/estimate.h"

// A partial that may as well be reduced later is, since it may meet another or never be asked for.
static const double later_weight = 0.999;
// A goal that is several ops away may never need a reshard, so it only breaks ties.
static const double wish_weight = 1e-4;

typedef struct Search {
  const DistNode *node;
  const DistDescription *description;
  bool reads_known_input; // if not, destinations speak for the inputs
  DistSplit split;
  double cost;
} Search;

static const DistLayout *offer_of(const Search *search, int port) {
  if (search->reads_known_input && search->description->ports.items[port].role == DIST_PORT_SHAPE)
    return NULL;
  return search->node->tensors[port]->offer;
}

// What a layout says of an axis of `mesh`. From another mesh only shards carry over, along the axis
// at the same place in the same grid or else of the same name.
static DistPlacement placement_on(const DistLayout *layout, const DistMesh *mesh, int axis) {
  const DistPlacement replicate = {.kind = DIST_REPLICATE};
  if (!layout)
    return replicate;
  if (dist_mesh_equal(&layout->mesh, mesh))
    return layout->placements[axis];
  if (!dist_mesh_same_grid(&layout->mesh, mesh))
    axis = mesh->names[axis] ? dist_mesh_find_axis(&layout->mesh, mesh->names[axis]) : -1;
  return axis >= 0 && layout->placements[axis].kind == DIST_SHARD ? layout->placements[axis]
                                                                  : replicate;
}

// What a port has, if it is an input, or would like, if it is a result.
static DistPlacement hint_of(const Search *search, int port, int axis) {
  const DistLayout *layout = port < search->description->input_count
                                 ? offer_of(search, port)
                                 : search->node->tensors[port]->wish;
  return placement_on(layout, &search->split.mesh, axis);
}

static DistAxisUse hinted_use(const Search *search, int port, int axis) {
  return dist_axis_use_for(search->description, port, hint_of(search, port, axis));
}

static bool is_hinted(const Search *search, int axis, int factor) {
  for (size_t port = 0; port < search->description->ports.count; port++) {
    DistAxisUse use = hinted_use(search, (int)port, axis);
    if (use.mode == DIST_AXIS_CUT && use.factor == factor)
      return true;
  }
  return false;
}

// ---- Costs ----

static double result_cost(const Search *search, const DistSplit *split, int port) {
  const DistGraphTensor *tensor = search->node->tensors[port];
  DistLayout layout = dist_node_layout(search->node, split, port);
  double weight = dist_layout_axes(&layout, DIST_PARTIAL) ? later_weight : 1;
  if (tensor->goal)
    return weight * dist_estimate_cost(tensor->bytes, &layout, tensor->goal);
  DistLayout reduced = dist_layout_reduced(&layout), gathered = reduced;
  double pending = tensor->pending < tensor->bytes ? tensor->pending : tensor->bytes;
  double cost = weight * dist_estimate_cost(pending, &layout, &reduced);
  // A cut that nothing asked for will most likely have to be undone.
  for (int axis = 0; axis < split->mesh.axis_count; axis++)
    if (split->axes[axis].mode == DIST_AXIS_CUT &&
        !is_hinted(search, axis, split->axes[axis].factor))
      gathered.placements[axis] = (DistPlacement){.kind = DIST_REPLICATE};
  cost += dist_estimate_cost(tensor->bytes, &reduced, &gathered);
  if (tensor->wish)
    cost += wish_weight * dist_estimate_cost(tensor->bytes, &reduced, tensor->wish);
  return cost;
}

static double split_cost(const Search *search, const DistSplit *split) {
  double cost = dist_node_input_cost(search->node, split);
  for (size_t port = search->description->input_count; port < search->description->ports.count;
       port++)
    cost += result_cost(search, split, (int)port);
  return cost;
}

// ---- One axis ----

typedef enum Agreement {
  SILENT,   // no input is sharded or partial along the axis
  AGREED,   // those that are have shards of one factor
  DISPUTED, // anything else
} Agreement;

// `out_use` is the cut that the largest sharded input has, or else a repeat.
static Agreement agreement_on(const Search *search, int axis, DistAxisUse *out_use) {
  Agreement agreement = SILENT;
  double largest = -1;
  *out_use = (DistAxisUse){.mode = DIST_AXIS_REPEAT};
  for (int port = 0; port < search->description->input_count; port++) {
    if (hint_of(search, port, axis).kind == DIST_REPLICATE)
      continue;
    DistAxisUse use = hinted_use(search, port, axis);
    bool agrees = use.mode == DIST_AXIS_CUT &&
                  (agreement == SILENT || (agreement == AGREED && use.factor == out_use->factor));
    agreement = agrees ? AGREED : DISPUTED;
    if (use.mode == DIST_AXIS_CUT && search->node->tensors[port]->bytes > largest) {
      largest = search->node->tensors[port]->bytes;
      *out_use = use;
    }
  }
  return agreement;
}

static void keep_if_cheaper(Search *search, const DistSplit *split) {
  double cost = split_cost(search, split);
  if (cost < search->cost) {
    search->split = *split;
    search->cost = cost;
  }
}

// Whether the split leaves each input's shard along the axis as it is.
static bool keeps_shards(const Search *search, const DistSplit *split, int axis) {
  for (int port = 0; port < search->description->input_count; port++) {
    DistPlacement has = hint_of(search, port, axis);
    if (has.kind == DIST_SHARD &&
        !dist_shard_options_equal(
            has.options, dist_node_layout(search->node, split, port).placements[axis].options))
      return false;
  }
  return true;
}

// Options can keep a few blocks whole, but a shard is not moved just to leave most ranks idle.
static bool try_use(const Search *search, DistSplit *split, int axis, DistAxisUse use) {
  const DistDescription *description = search->description;
  DistSplit tried = *split;
  if (!dist_split_try(description, &tried, axis, use) ||
      (description->adds_options && use.mode == DIST_AXIS_CUT && !use.options &&
       2 * description->factors.items[use.factor].size <= split->mesh.sizes[axis] &&
       !keeps_shards(search, &tried, axis)))
    return false;
  *split = tried;
  return true;
}

static void consider(Search *search, int axis, DistAxisUse use) {
  DistSplit split = search->split;
  if (try_use(search, &split, axis, use))
    keep_if_cheaper(search, &split);
}

static void consider_passing(Search *search, int axis, int port) {
  DistPlacement placement = hint_of(search, port, axis);
  if (placement.kind != DIST_PARTIAL)
    return;
  for (size_t i = 0; i < search->description->linear_sets.count; i++) {
    const DistLinearSet *set = &search->description->linear_sets.items[i];
    if (dist_linear_set_has(set, port))
      consider(search, axis, (DistAxisUse){DIST_AXIS_PASS, .set = set, .kind = placement.reduce});
  }
}

static void improve_axis(Search *search, int axis) {
  const DistDescription *description = search->description;
  bool has_shard = false;
  for (int port = 0; port < description->input_count; port++) {
    has_shard |= hint_of(search, port, axis).kind == DIST_SHARD;
    consider_passing(search, axis, port);
    DistAxisUse use = hinted_use(search, port, axis);
    consider(search, axis, use);
    if (use.options)
      consider(search, axis, (DistAxisUse){DIST_AXIS_CUT, use.factor, .order = use.order});
  }
  // A far wish is no reason to scatter a partial yet: the backward step does so if all users agree.
  for (size_t port = description->input_count; port < description->ports.count; port++)
    if (has_shard || search->node->tensors[port]->goal)
      consider(search, axis, hinted_use(search, (int)port, axis));
  consider(search, axis, (DistAxisUse){.mode = DIST_AXIS_REPEAT});
  // A shard that has to move anyway may go to any other dim, inside the cuts that it has.
  for (size_t factor = 0; has_shard && factor < description->factors.count; factor++)
    if (description->factors.items[factor].role == DIST_FACTOR_PARALLEL &&
        !description->factors.items[factor].is_tied &&
        description->factors.items[factor].size != DIST_DYNAMIC)
      consider(search, axis, (DistAxisUse){DIST_AXIS_CUT, (int)factor, .order = DIST_MAX_AXES});
}

// Reducing along several axes at once is cheaper than along each in turn, so no change of one axis
// would find that the op can pass them all on.
static void consider_passing_all(Search *search, int port) {
  for (size_t i = 0; i < search->description->linear_sets.count; i++) {
    const DistLinearSet *set = &search->description->linear_sets.items[i];
    DistSplit split = search->split;
    int passing = 0;
    for (int axis = 0; dist_linear_set_has(set, port) && axis < split.mesh.axis_count; axis++) {
      DistPlacement placement = hint_of(search, port, axis);
      DistAxisUse use = {DIST_AXIS_PASS, .set = set, .kind = placement.reduce};
      passing +=
          placement.kind == DIST_PARTIAL && dist_split_try(search->description, &split, axis, use);
    }
    if (passing > 1)
      keep_if_cheaper(search, &split);
  }
}

// ---- One op ----

// Work with no reduction is cheap enough to repeat, if a result is wanted another way at once.
static bool may_overrule(const Search *search) {
  const DistDescription *description = search->description;
  for (size_t factor = 0; factor < description->factors.count; factor++)
    if (description->factors.items[factor].role != DIST_FACTOR_PARALLEL)
      return false;
  return (size_t)description->input_count < description->ports.count &&
         dist_node_result(search->node)->goal;
}

static bool has_options(const Search *search, int axis) {
  for (int port = 0; port < search->description->input_count; port++)
    if (hint_of(search, port, axis).options)
      return true;
  return false;
}

static Search search_mesh(Search search, const DistMesh *mesh) {
  search.split = (DistSplit){.mesh = *mesh};
  DistAxes open = 0;
  for (int axis = 0; axis < mesh->axis_count; axis++) {
    DistAxisUse use;
    Agreement agreement = mesh->sizes[axis] > 1 ? agreement_on(&search, axis, &use) : SILENT;
    if (agreement == SILENT)
      continue;
    bool is_taken = try_use(&search, &search.split, axis, use) &&
                    (!(use.options || use.may_add_options || has_options(&search, axis)) ||
                     keeps_shards(&search, &search.split, axis));
    if (agreement == DISPUTED || !is_taken || may_overrule(&search))
      open |= 1U << axis;
  }
  search.cost = split_cost(&search, &search.split);
  for (int port = 0; (open & (open - 1)) && port < search.description->input_count; port++)
    consider_passing_all(&search, port);
  // With several open axes, the second sweep lets the first ones answer the later ones.
  for (int sweep = 0; sweep < (open & (open - 1) ? 2 : 1); sweep++)
    for (int axis = 0; axis < mesh->axis_count; axis++)
      if (open >> axis & 1)
        improve_axis(&search, axis);
  return search;
}

// An op runs on the mesh of its pin or of one of its inputs. The latest of them wins a tie, so that
// a residual follows the activation to the next stage.
static bool search_meshes(const DistNode *node, Search *out_best) {
  const DistDescription *description = node->description;
  Search search = {node, .description = description};
  bool has_known_input = false;
  for (int port = 0; port < description->input_count; port++) {
    has_known_input |= node->tensors[port]->offer != NULL;
    search.reads_known_input |=
        node->tensors[port]->offer && description->ports.items[port].role != DIST_PORT_SHAPE;
  }
  size_t best_time = 0;
  bool is_found = false;
  for (int port = 0; has_known_input && port < (int)description->ports.count; port++) {
    const DistGraphTensor *tensor = node->tensors[port];
    const DistLayout *layout =
        port < description->input_count ? offer_of(&search, port) : tensor->pin;
    if (!layout)
      continue;
    bool is_same = is_found && dist_mesh_equal(&out_best->split.mesh, &layout->mesh);
    Search found = is_same ? *out_best : search_mesh(search, &layout->mesh);
    if (!is_found || found.cost < out_best->cost ||
        (found.cost == out_best->cost && tensor->time > best_time)) {
      *out_best = found;
      best_time = tensor->time;
    }
    is_found = true;
  }
  return is_found;
}

// An input may have given up a shard so that the op could cut a reduction, as token ids do for a
// table that is cut by rows. The partial result is then scattered back to that shard.
static void restore_shards(const Search *search, int result, DistLayout *layout) {
  const DistDescription *description = search->description;
  for (int axis = 0; axis < layout->mesh.axis_count; axis++) {
    if (layout->placements[axis].kind != DIST_PARTIAL ||
        search->split.axes[axis].mode != DIST_AXIS_CUT)
      continue;
    for (int port = 0; port < description->input_count; port++) {
      DistAxisUse use = hinted_use(search, port, axis);
      int dim = use.mode == DIST_AXIS_CUT
                    ? dist_port_dim(&description->ports.items[result], use.factor)
                    : -1;
      if (dim >= 0 && (description->ports.items[result].shape[dim] != DIST_DYNAMIC ||
                       description->factors.items[use.factor].size == DIST_DYNAMIC))
        layout->placements[axis] =
            (DistPlacement){DIST_SHARD, .dim = dim, .order = use.order, .options = use.options};
    }
  }
  DistShape shape = dist_port_shape(&description->ports.items[result]);
  *layout = dist_layout_fitted(layout, &shape);
}

static bool make_offer(DistGraph *graph, DistGraphTensor *tensor, DistLayout layout) {
  if (dist_tensor_settles(tensor))
    layout = dist_layout_reduced(&layout);
  tensor->offer = tensor->pin ? tensor->pin : dist_graph_keep(graph, layout);
  return tensor->offer != NULL;
}

static bool decide_compute(DistGraph *graph, DistNode *node) {
  const DistDescription *description = node->description;
  Search best;
  bool is_reached = search_meshes(node, &best);
  if (is_reached && !dist_graph_commit(graph, node, &best.split))
    return false;
  for (size_t port = description->input_count; port < description->ports.count; port++) {
    DistGraphTensor *result = node->tensors[port];
    if (!is_reached) {
      result->offer = result->goal;
      continue;
    }
    DistLayout layout = *result->layout;
    restore_shards(&best, (int)port, &layout);
    if (!make_offer(graph, result, layout))
      return false;
  }
  return true;
}

static bool decide_barrier(DistGraph *graph, DistNode *node) {
  DistGraphTensor *result = dist_node_result(node);
  result->layout = node->tensors[0]->offer;
  result->offer = result->pin;
  return !result->layout || make_offer(graph, result, *result->layout);
}

// For an argument or a dist op's result.
static bool offer_fixed(DistGraph *graph, DistGraphTensor *tensor) {
  return !tensor || !tensor->layout || make_offer(graph, tensor, *tensor->layout);
}

bool dist_graph_decide_forwards(DistGraph *graph) {
  for (size_t i = 0; i < dist_function_count(graph->function, DIST_ARGUMENT); i++)
    if (!offer_fixed(graph, dist_graph_argument(graph, i)))
      return false;
  for (size_t i = 0; i < graph->nodes.count; i++) {
    DistNode *node = graph->nodes.items[i];
    for (size_t port = node->description->input_count; port < node->description->ports.count;
         port++)
      if (node->kind == DIST_NODE_FIXED && !offer_fixed(graph, node->tensors[port]))
        return false;
    if (node->kind == DIST_NODE_BARRIER && !decide_barrier(graph, node))
      return false;
    if (node->kind == DIST_NODE_COMPUTE && !dist_node_is_generated(node) &&
        !decide_compute(graph, node))
      return false;
  }
  return true;
}
