// An allgather, reduce_scatter or allreduce over several nodes goes in two levels. Each member's
// tile, or share, has one *relay* on every other node. The relay receives the tile for its node,
// and sums its node's terms of it. So a tile crosses to each node once, and no more bytes move in
// all. A node's members take turns, so on full nodes a relay has the owner's place on its node.
#ifndef DIST_RUNTIME_FORMAT_RELAYS_H
#define DIST_RUNTIME_FORMAT_RELAYS_H

#include "runtime/format/code.h"

// What `relays` is to be, given the transfer's other fields but for its parts.
bool distrt_transfer_needs_relays(const DistrtTransfer *transfer, bool has_bounds);

// The rank on `node` that relays for the member with this index in `nodes`.
static inline const uint32_t *distrt_relay(DistNode node, size_t member_index) {
  return &dist_node_turn(node, member_index)->rank;
}

// Where a member is.
typedef struct DistrtRelay {
  DistNode node;
  size_t index;      // in the transfer's `nodes`
  size_t tile_count; // that it relays
} DistrtRelay;

// The transfer has `nodes`.
DistrtRelay distrt_relay_self(const DistrtTransfer *transfer);

// The position of the member that owns one of the tiles that it relays.
int distrt_relayed_member(const DistrtTransfer *transfer, const DistrtRelay *self, size_t tile);

// The most staging slots that a piece of one part takes on this rank; 0 without relays.
uint64_t distrt_relay_slots(const DistrtTransfer *transfer);

#endif
