// Step 1: what the forward step cannot see from an op's inputs.
//
// A partial is best reduced where it is smallest, and once. So each tensor learns how many bytes
// would be reduced in the end if its users passed it on: its own, at a user that is not linear.
#include "passes/propagate/graph.h"

static void add_pending(DistTensor *tensor, double bytes) {
  tensor->pending += bytes;
  tensor->pending_users += bytes > 0;
}

static double bytes_to_reach(const DistTensor *tensor, const DistLayout *layout) {
  return layout && dist_layout_axes(layout, DIST_PARTIAL) ? 0 : tensor->bytes;
}

// What it leaves to reduce if the node's results are partials.
static double pending_after(const DistNode *node) {
  double total = 0;
  for (size_t i = node->description->input_count; i < node->description->ports.count; i++) {
    const DistTensor *result = node->tensors[i];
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
    DistTensor *input = node->tensors[i];
    if (node->kind == DIST_NODE_FIXED) {
      add_pending(input,
                  bytes_to_reach(input, node->tensors[description->input_count + i]->layout));
    } else if (description->ports.items[i].role != DIST_PORT_SHAPE) {
      add_pending(input, is_linear_in(description, i) ? after : input->bytes);
      input->is_computed_on |= node->kind == DIST_NODE_COMPUTE;
    }
  }
}

// Carries the shards that a result should have back to the inputs. The earliest user's wish stays.
static bool pass_wish_back(DistGraph *graph, const DistNode *node) {
  const DistDescription *description = node->description;
  if ((size_t)description->input_count == description->ports.count)
    return true;
  DistTensor *result = dist_node_result(node);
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
  return true;
}
