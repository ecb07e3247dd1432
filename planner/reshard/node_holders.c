#include "planner/reshard/node_holders.h"

const DistNodes *dist_request_holders(DistRequest *request, const DistTiling *tiling, int64_t block,
                                      int64_t addend, int64_t replica) {
  // Keys that mean the same ranks are made the same.
  int64_t replicas = dist_tiling_replicas(tiling, block);
  addend = tiling->addends == 1 ? 0 : addend;
  replica = replicas == 1 ? 0 : replica;
  const int64_t key[] = {(intptr_t)tiling, block, addend, replica};
  const DistNodes *nodes = dist_map_get(&request->node_holders, key, sizeof key);
  if (nodes)
    return nodes;
  int64_t rows = addend < 0 ? tiling->addends : 1, columns = replica < 0 ? replicas : 1;
  DistPool scratch = {0};
  int64_t *ranks = DIST_NEW(&scratch, int64_t, (size_t)(rows * columns));
  for (int64_t at = 0; ranks && at < rows * columns; at++)
    ranks[at] = dist_tiling_holders(
        tiling, block, addend < 0 ? at / columns : addend)[replica < 0 ? at % columns : replica];
  if (ranks)
    nodes = dist_nodes_create(request->pool, ranks, (size_t)(rows * columns),
                              request->options.ranks_per_node);
  request->pool->exhausted |= scratch.exhausted;
  dist_pool_release(&scratch);
  return nodes &&
                 dist_map_put(request->pool, &request->node_holders, key, sizeof key, (void *)nodes)
             ? nodes
             : NULL;
}

static const DistNodes *all_holders(DistRequest *request, const DistTiling *tiling, int64_t block) {
  return dist_request_holders(request, tiling, block, DIST_ALL_HOLDERS, DIST_ALL_HOLDERS);
}

// The blocks on one node, ascending.
typedef DIST_VECTOR(int64_t) Blocks;

typedef struct NodeBlocks {
  int64_t first_rank;
  Blocks held, wanted;
} NodeBlocks;

typedef struct Census {
  DistRequest *request;
  DistPool pool;
  DistMap by_node;
  DIST_VECTOR(NodeBlocks *) nodes;
  const NodeBlocks *current;
  DistWide volume;
} Census;

static bool list_block(Census *census, const DistNodes *holders, int64_t block, bool is_held) {
  for (size_t index = 0; index < holders->node_count; index++) {
    int64_t rank = dist_nodes_at(holders, (int64_t)index).members->rank;
    NodeBlocks added = {.first_rank = rank - rank % holders->ranks_per_node};
    NodeBlocks *node = dist_map_get(&census->by_node, &added.first_rank, sizeof rank);
    if (!node) {
      node = dist_pool_copy(&census->pool, &added, 1, sizeof added);
      if (!node || !DIST_PUSH(&census->pool, &census->nodes, node) ||
          !dist_map_put(&census->pool, &census->by_node, &added.first_rank, sizeof rank, node))
        return false;
    }
    if (!DIST_PUSH(&census->pool, is_held ? &node->held : &node->wanted, block))
      return false;
  }
  return true;
}

// What it takes for a block's addends to meet, on the replica that is on the fewest nodes.
static bool count_source(Census *census, const DistTiling *src, int64_t block) {
  size_t fewest = src->addends > 1 ? SIZE_MAX : 1;
  for (int64_t replica = 0; fewest > 1 && replica < dist_tiling_replicas(src, block); replica++) {
    const DistNodes *addends =
        dist_request_holders(census->request, src, block, DIST_ALL_HOLDERS, replica);
    if (!addends)
      return false;
    fewest = addends->node_count < fewest ? addends->node_count : fewest;
  }
  census->volume += (DistWide)dist_tiling_volume(src, block) * (fewest - 1);
  const DistNodes *holders = all_holders(census->request, src, block);
  return holders && list_block(census, holders, block, true);
}

static bool count_target(Census *census, const DistTiling *dst, int64_t block) {
  const DistNodes *consumers = all_holders(census->request, dst, block);
  if (!consumers)
    return false;
  census->volume += (DistWide)dist_tiling_volume(dst, block) * consumers->node_count;
  return list_block(census, consumers, block, false);
}

// A node that holds a cell need not be sent it. Of those that hold some addends, that goes for one.
static bool discount_cell(void *context, const DistCell *cell) {
  Census *census = context;
  const DistCells *cells = census->request->cells;
  if (cells->src->addends > 1) {
    const DistNodes *holders = all_holders(census->request, cells->src, cell->src.block);
    const DistNodes *consumers = all_holders(census->request, cells->dst, cell->dst.block);
    for (int64_t index = dist_nodes_node_index(consumers, census->current->first_rank);
         index-- > 0;)
      if (dist_nodes_node_index(holders, dist_nodes_at(consumers, index).members->rank) >= 0)
        return true;
  }
  census->volume -= cell->volume / cells->unit;
  return true;
}

bool dist_request_least_across_bytes(DistRequest *request, int64_t *out_bytes) {
  *out_bytes = 0;
  if (request->options.ranks_per_node == 0 || dist_layout_addends(&request->dst) > 1)
    return true;
  const DistCells *cells = dist_request_cells(request);
  Census census = {.request = request};
  bool ok = cells != NULL;
  for (int64_t block = 0; ok && block < cells->src->block_count; block++)
    ok = count_source(&census, cells->src, block);
  for (int64_t block = 0; ok && block < cells->dst->block_count; block++)
    ok = count_target(&census, cells->dst, block);
  for (size_t index = 0; ok && index < census.nodes.count; index++) {
    const NodeBlocks *node = census.current = census.nodes.items[index];
    for (size_t at = 0; at < node->held.count; at++)
      dist_cells_visit_among(cells, node->held.items[at], node->wanted.items, node->wanted.count,
                             discount_cell, &census);
  }
  *out_bytes = dist_saturate(census.volume * dist_request_element_bytes(request));
  request->pool->exhausted |= census.pool.exhausted;
  dist_pool_release(&census.pool);
  return ok;
}

int64_t dist_count_turns(int64_t ranks, DistWide cell_bytes, DistWide block_bytes) {
  // Two turns each even out well enough, and a short part is not worth a message.
  enum { TURNS_EACH = 2, SHORTEST_PART_BYTES = 512 };
  DistWide turns = (cell_bytes * ranks * TURNS_EACH + block_bytes - 1) / block_bytes;
  return dist_most(1, dist_least(dist_least(dist_saturate(turns), ranks),
                                 dist_saturate(cell_bytes / SHORTEST_PART_BYTES)));
}
