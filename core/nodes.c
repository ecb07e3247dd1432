#include "core/nodes.h"

#include <stdlib.h>

static int compare_members(const void *left, const void *right) {
  const DistNodeMember *one = left, *other = right;
  return (one->rank > other->rank) - (one->rank < other->rank);
}

DistNodes dist_nodes_sort(DistNodeMember *members, size_t count, int64_t ranks_per_node,
                          uint32_t *starts) {
  DistNodes nodes = {members, starts, count, 0, ranks_per_node > 0 ? ranks_per_node : 1, 0};
  qsort(members, count, sizeof *members, compare_members);
  for (size_t at = 0; at < count; at++) {
    if (at == 0 || dist_crosses_nodes(members[at - 1].rank, members[at].rank, nodes.ranks_per_node))
      starts[nodes.node_count++] = (uint32_t)at;
    size_t here = at + 1 - starts[nodes.node_count - 1];
    nodes.most_members = here > nodes.most_members ? here : nodes.most_members;
  }
  starts[nodes.node_count] = (uint32_t)count;
  return nodes;
}

const DistNodes *dist_nodes_create(DistPool *pool, const int64_t *ranks, size_t count,
                                   int64_t ranks_per_node) {
  DistNodeMember *members = DIST_NEW(pool, DistNodeMember, count);
  uint32_t *starts = DIST_NEW(pool, uint32_t, count + 1);
  if (!members || !starts)
    return NULL;
  for (size_t at = 0; at < count; at++)
    members[at] = (DistNodeMember){(uint32_t)ranks[at], (uint32_t)at};
  DistNodes nodes = dist_nodes_sort(members, count, ranks_per_node, starts);
  return dist_pool_copy(pool, &nodes, 1, sizeof nodes);
}

int64_t dist_nodes_member_index(const DistNodes *nodes, int64_t rank) {
  size_t low = 0, high = nodes->member_count;
  while (high - low > 1) {
    size_t middle = (low + high) / 2;
    *(nodes->members[middle].rank <= rank ? &low : &high) = middle;
  }
  return low < high && nodes->members[low].rank == rank ? (int64_t)low : -1;
}

int64_t dist_nodes_node_index(const DistNodes *nodes, int64_t rank) {
  int64_t first = rank - rank % nodes->ranks_per_node, end = first + nodes->ranks_per_node;
  size_t low = 0, high = nodes->node_count;
  while (high - low > 1) {
    size_t middle = (low + high) / 2;
    *(nodes->members[nodes->starts[middle]].rank < end ? &low : &high) = middle;
  }
  int64_t found = low < high ? (int64_t)nodes->members[nodes->starts[low]].rank : -1;
  return found >= first && found < end ? (int64_t)low : -1;
}
