#include "runtime/format/relays.h"

#include "runtime/format/types.h"

// NCCL's ring brings a node its own members' tiles too. From this many full nodes on, that is under
// 1/15 more than relays would bring, and the ring pipelines better.
enum { FEWEST_RING_NODES = 16 };

bool distrt_transfer_needs_relays(const DistrtTransfer *transfer, bool has_bounds) {
  const DistNodes *nodes = transfer->nodes;
  bool reduces = transfer->kind == DISTRT_ALLREDUCE || transfer->kind == DISTRT_REDUCE_SCATTER;
  if (!nodes || nodes->node_count == 1 || nodes->most_members == 1 ||
      (!reduces && transfer->kind != DISTRT_ALLGATHER))
    return false;
  // A relay's sum travels unscaled, and in f16 it can overflow where the average does not.
  if (transfer->type == DISTRT_F16 && !distrt_scale_is_one(transfer->scale))
    return false;
  return nodes->node_count < FEWEST_RING_NODES || !distrt_suits_nccl_call(transfer, has_bounds);
}

// Its node's members have one of each remainder, and need no relay here.
DistrtRelay distrt_relay_self(const DistrtTransfer *transfer) {
  const DistNodes *nodes = transfer->nodes;
  uint32_t rank = transfer->members[transfer->self];
  DistrtRelay self = {dist_nodes_near(nodes, rank), (size_t)dist_nodes_member_index(nodes, rank),
                      0};
  size_t place = (size_t)(nodes->members + self.index - self.node.members);
  self.tile_count = self.node.count ? (nodes->member_count - 1 - place) / self.node.count : 0;
  return self;
}

int distrt_relayed_member(const DistrtTransfer *transfer, const DistrtRelay *self, size_t tile) {
  const DistNodeMember *members = transfer->nodes->members;
  size_t first = (size_t)(self->node.members - members);
  size_t index = self->index - first + tile * self->node.count;
  return (int)members[index < first ? index : index + self->node.count].position;
}

// Every tile that leaves or arrives takes one, and one that is passed on may be packed again.
uint64_t distrt_relay_slots(const DistrtTransfer *transfer) {
  if (!transfer->relays)
    return 0;
  DistrtRelay self = distrt_relay_self(transfer);
  uint64_t members = (uint64_t)transfer->member_count, mates = self.node.count - 1;
  uint64_t to_reduce =
      members - 1 + (self.tile_count + 1) * mates + transfer->nodes->node_count - 1;
  uint64_t to_gather = members + (mates > 0 ? self.tile_count : 0);
  return (transfer->kind != DISTRT_ALLGATHER ? to_reduce : 0) +
         (transfer->kind != DISTRT_REDUCE_SCATTER ? to_gather : 0);
}
