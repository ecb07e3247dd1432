// Some ranks, sorted by the nodes that they are on. Ranks kN to kN + N - 1 share a node.
#ifndef DIST_CORE_NODES_H
#define DIST_CORE_NODES_H

#include "core/pool.h"

#include <stdint.h>

typedef struct DistNodeMember {
  uint32_t rank;
  uint32_t position; // in the list that was sorted
} DistNodeMember;

// The members on one node.
typedef struct DistNode {
  const DistNodeMember *members;
  size_t count;
} DistNode;

typedef struct DistNodes {
  const DistNodeMember *members; // by rank
  const uint32_t *starts;        // for each node that has any, and one more
  size_t member_count, node_count;
  int64_t ranks_per_node;
  size_t most_members; // on one node
} DistNodes;

// Sorts `members` in place. `starts` has room for one more than they. With 0 for `ranks_per_node`,
// each rank is a node.
DistNodes dist_nodes_sort(DistNodeMember *members, size_t count, int64_t ranks_per_node,
                          uint32_t *starts);
// NULL when out of memory.
const DistNodes *dist_nodes_create(DistPool *pool, const int64_t *ranks, size_t count,
                                   int64_t ranks_per_node);

// The rank's index in `members`, or -1.
int64_t dist_nodes_member_index(const DistNodes *nodes, int64_t rank);
// The index of the node that the rank is on, be it a member or not; -1 if no member is there.
int64_t dist_nodes_node_index(const DistNodes *nodes, int64_t rank);

// An index of -1 gives no members.
static inline DistNode dist_nodes_at(const DistNodes *nodes, int64_t index) {
  if (index < 0)
    return (DistNode){nodes->members, 0};
  const uint32_t *start = &nodes->starts[index];
  return (DistNode){nodes->members + start[0], start[1] - start[0]};
}

// The members on a rank's node.
static inline DistNode dist_nodes_near(const DistNodes *nodes, int64_t rank) {
  return dist_nodes_at(nodes, dist_nodes_node_index(nodes, rank));
}

// The member whose turn it is.
static inline const DistNodeMember *dist_node_turn(DistNode node, uint64_t turn) {
  return &node.members[node.count ? turn % node.count : 0];
}

// False with 0 for `ranks_per_node`.
static inline bool dist_crosses_nodes(int64_t one, int64_t other, int64_t ranks_per_node) {
  return ranks_per_node > 0 && one / ranks_per_node != other / ranks_per_node;
}

#endif
