// Step 1: what the forward step cannot see from an op's inputs.
//
// A partial is best reduced where it is smallest, and once. So each tensor learns how many bytes
// would be reduced in the end if its users passed it on: its own, at a user that is not linear.
#include "passes/propagate/graph.h"

static void add_pending(DistGraphTensor *tensor, double bytes) {
  tensor->pending += bytes;
  tensor->pending_users += bytes > 0;
}

static double bytes_to_reach(const DistGraphTensor *tensor, const DistLayout *layout) {
  return layout && dist_layout_axes(layout, DIST_PARTIAL) ? 0 : tensor->bytes;
}

// What it leaves to reduce if the node's results are partials.
static double pending_after(const DistNode *node) {
  double total = 0;
  for (size_t i = node->description->input_count; i < node->description->ports.count; i++) {
    const DistGraphTensor *result = node->tensors[i];
    if (result->pin)
      total += bytes_to_reach(result, result->pin);
    else
      total += result->pending < result->bytes ? result->pending : result->bytes;
  }
  return total;
}

static bool is_linear_in(const DistDescription *description, int port) {
  for (size_t i = 0; i < description->linear_sets.count; i++)
    if (dist_linear_set_has(&description->linear_sets.items[i], port))
      return true;
  return false;
}

static void look_at_partials(const DistNode *node) {
  const DistDescription *description = node->description;
  double after = pending_after(node);
  for (int i = 0; i < description->input_count; i++) {
    DistGraphTensor *input = node->tensors[i];
    if (node->kind == DIST_NODE_FIXED) {
      add_pending(input,
                  bytes_to_reach(input, node->tensors[description->input_count + i]->layout));
    } else if (description->ports.items[i].role != DIST_PORT_SHAPE) {
      add_pending(input, is_linear_in(description, i) ? after : input->bytes);
      input->is_computed_on |= node->kind == DIST_NODE_COMPUTE;
    }
  }
}

// ---- Partials that meet ----
//
// In ((residual + a) + b) + c, the terms a, b and c share one reduction only if the residual is
// made a term too.

static bool stays_term(const DistGraphTensor *tensor) {
  bool is_given = tensor->layout && dist_layout_axes(tensor->layout, DIST_PARTIAL);
  return (is_given || tensor->may_be_term) && !dist_tensor_settles(tensor);
}

static void find_terms(const DistNode *node) {
  const DistDescription *description = node->description;
  bool gives_term = false;
  for (size_t i = 0; i < description->factors.count; i++)
    gives_term |= description->factors.items[i].role == DIST_FACTOR_REDUCTION ||
                  description->factors.items[i].role == DIST_FACTOR_LOOKUP;
  for (int i = 0; i < description->input_count; i++)
    gives_term |= is_linear_in(description, i) && stays_term(node->tensors[i]);
  for (size_t i = description->input_count; i < description->ports.count; i++)
    node->tensors[i]->may_be_term = gives_term;
}

static void find_meetings(const DistNode *node) {
  const DistDescription *description = node->description;
  for (size_t i = 0; i < description->linear_sets.count; i++) {
    const DistLinearSet *set = &description->linear_sets.items[i];
    int terms = 0;
    for (int port = 0; port < description->input_count; port++)
      terms += dist_linear_set_has(set, port) && stays_term(node->tensors[port]);
    for (int port = 0; port < description->input_count; port++)
      if (dist_linear_set_has(set, port) && stays_term(node->tensors[port]))
        node->tensors[port]->meets_term |= terms > 1 || dist_node_result(node)->meets_term;
  }
}

// ---- Wishes ----

// Carries the shards that a result should have back to the inputs. The earliest user's wish stays.
static bool pass_wish_back(DistGraph *graph, const DistNode *node) {
  const DistDescription *description = node->description;
  if ((size_t)description->input_count == description->ports.count)
    return true;
  DistGraphTensor *result = dist_node_result(node);
  if (result->goal)
    result->wish = result->goal;
  if (!result->wish || !dist_layout_axes(result->wish, DIST_SHARD))
    return true;
  DistSplit split = dist_split_toward(description, description->input_count, result->wish);
  for (int i = 0; i < description->input_count; i++) {
    DistLayout wish = dist_split_layout(description, &split, i);
    if (description->ports.items[i].role != DIST_PORT_SHAPE && dist_layout_axes(&wish, DIST_SHARD))
      node->tensors[i]->wish = dist_graph_keep(graph, wish);
  }
  return !graph->pool->exhausted;
}

bool dist_graph_look_ahead(DistGraph *graph) {
  for (size_t i = 0; i < graph->results.count; i++) {
    const DistResult *result = &graph->results.items[i];
    if (result->tensor)
      add_pending(result->tensor, bytes_to_reach(result->tensor, result->wanted));
  }
  for (size_t i = graph->nodes.count; i-- > 0;) {
    const DistNode *node = graph->nodes.items[i];
    if (node->kind == DIST_NODE_DIM)
      continue;
    look_at_partials(node);
    if (node->kind != DIST_NODE_FIXED && !pass_wish_back(graph, node))
      return false;
  }
  for (size_t i = 0; i < graph->nodes.count; i++)
    find_terms(graph->nodes.items[i]);
  for (size_t i = graph->nodes.count; i-- > 0;)
    find_meetings(graph->nodes.items[i]);
  return true;
}
