// The arithmetic of staging: which messages one rank's transfer becomes, and how much memory they
// need when it is cut into rounds. The compiler uses it to choose the rounds and size the arena;
// the mpi and nccl back ends use it to lay that memory out.
//
// Both ends of a message must cut it alike without talking, so every choice that shows on the wire
// depends only on the routes between those two ranks and on the number of rounds.
#ifndef DISTRT_FORMAT_STAGING_H
#define DISTRT_FORMAT_STAGING_H

#include "runtime/format/code.h"

// Routes of up to this many bytes to one peer in one stage share a message.
#define DISTRT_STAGING_SMALL_BYTES 32768

// One route's traffic with one peer. Hop h carries what stage h sends to stage h + 1.
typedef struct DistrtStagingLink {
  uint32_t route;
  uint32_t position; // in the route's `from` or `to`
  uint32_t peer, hop;
  uint32_t order; // links of one hop, direction and peer are sorted by this, then by route
  bool sends;
} DistrtStagingLink;

typedef enum DistrtPlace {
  DISTRT_PLACE_SLOT,     // in the staging slot of message `owner`
  DISTRT_PLACE_READ,     // in the route's read box
  DISTRT_PLACE_WRITE,    // in the route's write box
  DISTRT_PLACE_RECEIVED, // wherever the relaying route's one incoming link landed
  DISTRT_PLACE_SENDER,   // in the sender's slot, which this rank can read
} DistrtPlace;

// One round's pieces of `link_count` links, end to end with no padding.
typedef struct DistrtStagingMessage {
  const DistrtStagingLink *links;
  uint32_t link_count;
  uint32_t owner; // sends of the same bytes share the first one's slot
  DistrtPlace place;
  bool lent;       // it stays in the sender's slot, where the receiver reads it
  uint64_t offset; // of the slot; set by distrt_staging_place
} DistrtStagingMessage;

// Which messages are lent. Both ends must agree on it. The compiler counts none, so a back end that
// lends must check for itself that the slots fit.
typedef struct DistrtLending {
  const bool *near; // for each rank, whether it and this one can read each other's slots; or NULL
  uint64_t
      least_bytes; // of a whole route; one that is small enough to share a message never is lent
} DistrtLending;

typedef struct DistrtStaging {
  const DistrtRoute *routes; // borrowed
  size_t route_count;
  bool coalesce;
  DistrtLending lending;
  DistrtStagingMessage *messages; // by hop, receives first, then by peer
  size_t message_count;           // in a round where no route has run out
  // For each route, the slots that hold a piece of it. Larger counts never need more slots, so the
  // figures for `?` = 1 hold for any size.
  uint32_t *slot_counts;

  size_t link_count;
  DistrtStagingLink *sorted_links, *message_links;
  uint32_t *first_send; // for each route, its first lone send
} DistrtStaging;

// Groups an exchange's routes into messages, without a look at their views.
// `coalesce` must be the same on all its ranks.
// Returns false when out of memory. Destroy the result either way.
bool distrt_staging_create(const DistrtRoute *routes, size_t route_count, bool coalesce,
                           DistrtStaging *out_staging);
void distrt_staging_destroy(DistrtStaging *staging);

// Regroups after the routes' counts or accesses have changed. Does not allocate.
void distrt_staging_update(DistrtStaging *staging);

// The staging bytes that any back end needs to run the exchange in `rounds` rounds: 0 if all moves
// are contiguous and alone, and UINT64_MAX on overflow. Rounds past the largest count gain nothing.
//
// For sizes known only at run time: with S the sum of slot_counts * count * element_size over the
// routes, and F this function's value for UINT64_MAX rounds, it is at most 2.25 * S / rounds + 2F.
uint64_t distrt_staging_bytes(const DistrtStaging *staging, uint64_t rounds);

// One tensor of a collective.
typedef struct DistrtStagingPart {
  // Elements in one member's tile, padding included. For allreduce, broadcast and reduce, which
  // have no tiles, in the whole tensor.
  uint64_t count;
  uint32_t element_size;
  // Whether a tile of the operand, or of the result, is not one run of memory. A padded part counts
  // as strided on both sides.
  bool read_strided, write_strided;
} DistrtStagingPart;

// As distrt_staging_bytes, for a named collective over `members` ranks. The bound for run-time
// sizes holds with S = 3 * members * (the parts' bytes), or 3 * (their bytes) without tiles, and
// with 5 for 3 if it has relays. `relay_slots` come from distrt_relay_slots.
uint64_t distrt_staging_collective_bytes(DistrtTransferKind collective, uint32_t members,
                                         uint64_t relay_slots, const DistrtStagingPart *parts,
                                         size_t part_count, uint64_t rounds);

// The rest is for back ends.

// How a transfer is cut. A back end may cap pieces further if all its ranks use the same cap.
typedef struct DistrtCut {
  uint64_t rounds;
  uint64_t max_piece_bytes;
} DistrtCut;

// Round k moves elements [k * piece, (k + 1) * piece) of a route, as far as it has them.
uint64_t distrt_staging_piece(uint64_t count, uint32_t element_size, DistrtCut cut);

// Sets the messages' offsets, and returns the bytes that one round takes.
uint64_t distrt_staging_place(DistrtStaging *staging, DistrtCut cut);

#endif
