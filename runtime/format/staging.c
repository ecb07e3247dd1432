#include "runtime/format/staging.h"

#include "runtime/format/types.h"

#include <stdlib.h>

enum {
  CACHE_LINE = 64,
  WIDEST_WORD = 8, // of an element: a complex number is two
  // Below these sizes the padding that wide accesses want would cost more than it gains.
  ALIGNED_SLOT_BYTES = 1024,
  ALIGNED_PIECE_ELEMENTS = 1024,
  // A second copy of the slots lets one round be packed while another travels.
  DOUBLE_BUFFER_BYTES = 32768,
};

#define NO_MESSAGE UINT32_MAX

static uint64_t add(uint64_t a, uint64_t b) {
  return a > UINT64_MAX - b ? UINT64_MAX : a + b;
}

static uint64_t multiply(uint64_t a, uint64_t b) {
  uint64_t product;
  return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

static uint64_t divide_up(uint64_t a, uint64_t b) {
  return a / b + (a % b != 0);
}

static uint64_t round_up(uint64_t a, uint64_t unit) {
  return multiply(divide_up(a, unit), unit);
}

static uint64_t slot_size(uint64_t bytes) {
  return round_up(bytes, bytes >= ALIGNED_SLOT_BYTES ? CACHE_LINE : WIDEST_WORD);
}

static uint64_t with_second_buffer(uint64_t bytes, uint64_t rounds) {
  bool doubled = rounds > 1 && bytes >= DOUBLE_BUFFER_BYTES;
  return doubled ? multiply(round_up(bytes, CACHE_LINE), 2) : bytes;
}

static uint32_t element_bytes(const DistrtRoute *route) {
  return (uint32_t)distrt_type_size(route->type);
}

static bool is_small(uint64_t count, uint32_t element_size) {
  return multiply(count, element_size) <= DISTRT_STAGING_SMALL_BYTES;
}

uint64_t distrt_staging_piece(uint64_t count, uint32_t element_size, DistrtCut cut) {
  uint64_t piece = divide_up(count, cut.rounds ? cut.rounds : 1);
  if (piece >= ALIGNED_PIECE_ELEMENTS)
    piece = round_up(piece, CACHE_LINE / element_size);
  uint64_t cap = cut.max_piece_bytes / element_size;
  piece = piece < cap ? piece : cap;
  return piece < count ? piece : count;
}

static int compare_channels(const DistrtStagingLink *a, const DistrtStagingLink *b) {
  if (a->hop != b->hop)
    return a->hop < b->hop ? -1 : 1;
  if (a->sends != b->sends)
    return a->sends ? 1 : -1;
  return (a->peer > b->peer) - (a->peer < b->peer);
}

static int compare_links(const void *left, const void *right) {
  const DistrtStagingLink *a = left, *b = right;
  int channel = compare_channels(a, b);
  if (channel)
    return channel;
  if (a->order != b->order)
    return a->order < b->order ? -1 : 1;
  if (a->route != b->route)
    return a->route < b->route ? -1 : 1;
  return (a->position > b->position) - (a->position < b->position);
}

static void list_links(DistrtStaging *staging) {
  DistrtStagingLink *link = staging->sorted_links;
  for (uint32_t r = 0; r < staging->route_count; r++) {
    const DistrtRoute *route = &staging->routes[r];
    // Wide elements go first, so that each piece of a shared message is aligned without padding.
    uint32_t order = staging->coalesce ? DIST_MAX_ELEMENT_BYTES - element_bytes(route) : 0;
    for (uint32_t i = 0; i < (uint32_t)route->from_count; i++)
      *link++ = (DistrtStagingLink){r, i, route->from[i], route->stage - 1, order, false};
    for (uint32_t i = 0; i < (uint32_t)route->to_count; i++)
      *link++ = (DistrtStagingLink){r, i, route->to[i], route->stage, order, true};
  }
  qsort(staging->sorted_links, staging->link_count, sizeof *link, compare_links);
}

bool distrt_staging_create(const DistrtRoute *routes, size_t route_count, bool coalesce,
                           DistrtStaging *out_staging) {
  DistrtStaging *staging = out_staging;
  *staging = (DistrtStaging){.routes = routes, .route_count = route_count, .coalesce = coalesce};
  for (size_t r = 0; r < route_count; r++)
    staging->link_count += routes[r].from_count + routes[r].to_count;
  if (staging->link_count >= NO_MESSAGE || route_count >= NO_MESSAGE)
    return false;
  staging->sorted_links = calloc(staging->link_count + 1, sizeof *staging->sorted_links);
  staging->message_links = calloc(staging->link_count + 1, sizeof *staging->message_links);
  staging->messages = calloc(staging->link_count + 1, sizeof *staging->messages);
  staging->slot_counts = calloc(route_count + 1, sizeof *staging->slot_counts);
  staging->first_send = calloc(route_count + 1, sizeof *staging->first_send);
  if (!staging->sorted_links || !staging->message_links || !staging->messages ||
      !staging->slot_counts || !staging->first_send)
    return false;
  list_links(staging);
  distrt_staging_update(staging);
  return true;
}

void distrt_staging_destroy(DistrtStaging *staging) {
  free(staging->sorted_links);
  free(staging->message_links);
  free(staging->messages);
  free(staging->slot_counts);
  free(staging->first_send);
  *staging = (DistrtStaging){0};
}

static bool shares_message(const DistrtStaging *staging, const DistrtRoute *route) {
  return staging->coalesce && is_small(route->count, element_bytes(route));
}

// A lender waits until its slot has been read, which a peer that takes the routes in several ops
// might never get to.
static bool is_lent(const DistrtStaging *staging, const DistrtRoute *route, uint32_t peer) {
  return staging->lending.near && staging->lending.near[peer] && staging->coalesce &&
         multiply(route->count, element_bytes(route)) >= staging->lending.least_bytes &&
         !shares_message(staging, route);
}

static bool lends_or_borrows(const DistrtStaging *staging, const DistrtRoute *route) {
  for (int i = 0; staging->lending.near && i < route->from_count + route->to_count; i++)
    if (is_lent(staging, route,
                i < route->from_count ? route->from[i] : route->to[i - route->from_count]))
      return true;
  return false;
}

// Where a message that carries one route alone can be, so as to save a copy.
static DistrtPlace place_of_lone(const DistrtRoute *route, bool sends) {
  bool copies = distrt_scale_is_one(route->scale) &&
                route->from_count + (route->read_access != DISTRT_ACCESS_NONE) == 1;
  if (sends && copies && route->read_access == DISTRT_ACCESS_CONTIGUOUS)
    return DISTRT_PLACE_READ;
  if ((sends || copies) && route->write_access == DISTRT_ACCESS_CONTIGUOUS)
    return DISTRT_PLACE_WRITE;
  return sends && copies && route->from_count ? DISTRT_PLACE_RECEIVED : DISTRT_PLACE_SLOT;
}

static bool carry_same_routes(const DistrtStagingMessage *a, const DistrtStagingMessage *b) {
  if (a->link_count != b->link_count || !a->links->sends)
    return false;
  for (uint32_t i = 0; i < a->link_count; i++)
    if (a->links[i].route != b->links[i].route)
      return false;
  return true;
}

// `last_shared` is the latest message of several links, whose slot the next one may be able to use.
static void add_message(DistrtStaging *staging, const DistrtStagingLink *links, uint32_t link_count,
                        uint32_t *last_shared) {
  uint32_t index = (uint32_t)staging->message_count++;
  DistrtStagingMessage *message = &staging->messages[index];
  *message = (DistrtStagingMessage){links, link_count, index, DISTRT_PLACE_SLOT, false, 0};
  if (link_count == 1) {
    const DistrtRoute *route = &staging->routes[links->route];
    message->lent = is_lent(staging, route, links->peer);
    if (message->lent && !links->sends)
      message->place = DISTRT_PLACE_SENDER;
    else if (!links->sends || !lends_or_borrows(staging, route))
      message->place = place_of_lone(route, links->sends);
    uint32_t *first = &staging->first_send[links->route];
    if (links->sends)
      message->owner = *first = *first == NO_MESSAGE ? index : *first;
  } else if (links->sends && *last_shared != NO_MESSAGE &&
             carry_same_routes(&staging->messages[*last_shared], message)) {
    message->owner = *last_shared;
  } else {
    *last_shared = index;
  }
  if (message->place == DISTRT_PLACE_SLOT && message->owner == index)
    for (uint32_t i = 0; i < link_count; i++)
      staging->slot_counts[links[i].route]++;
}

void distrt_staging_update(DistrtStaging *staging) {
  for (size_t r = 0; r < staging->route_count; r++) {
    staging->slot_counts[r] = 0;
    staging->first_send[r] = NO_MESSAGE;
  }
  staging->message_count = 0;
  uint32_t last_shared = NO_MESSAGE;
  DistrtStagingLink *next = staging->message_links;
  const DistrtStagingLink *all_end = staging->sorted_links + staging->link_count;
  for (const DistrtStagingLink *begin = staging->sorted_links, *end; begin < all_end; begin = end) {
    const DistrtStagingLink *shared = next;
    for (end = begin; end < all_end && !compare_channels(begin, end); end++)
      if (staging->routes[end->route].count &&
          shares_message(staging, &staging->routes[end->route]))
        *next++ = *end;
    if (next > shared)
      add_message(staging, shared, (uint32_t)(next - shared), &last_shared);
    for (const DistrtStagingLink *link = begin; link < end; link++) {
      const DistrtRoute *route = &staging->routes[link->route];
      if (route->count && !shares_message(staging, route)) {
        *next = *link;
        add_message(staging, next++, 1, &last_shared);
      }
    }
  }
}

static uint64_t own_slot_size(const DistrtStaging *staging, size_t index, DistrtCut cut) {
  const DistrtStagingMessage *message = &staging->messages[index];
  if (message->place != DISTRT_PLACE_SLOT || message->owner != index)
    return 0;
  uint64_t bytes = 0;
  for (uint32_t i = 0; i < message->link_count; i++) {
    const DistrtRoute *route = &staging->routes[message->links[i].route];
    uint64_t piece = distrt_staging_piece(route->count, element_bytes(route), cut);
    bytes = add(bytes, multiply(piece, element_bytes(route)));
  }
  return slot_size(bytes);
}

uint64_t distrt_staging_bytes(const DistrtStaging *staging, uint64_t rounds) {
  uint64_t bytes = 0;
  for (size_t m = 0; m < staging->message_count; m++)
    bytes = add(bytes, own_slot_size(staging, m, (DistrtCut){rounds, UINT64_MAX}));
  return with_second_buffer(bytes, rounds);
}

uint64_t distrt_staging_place(DistrtStaging *staging, DistrtCut cut) {
  uint64_t bytes = 0;
  // Slots of whole cache lines go first, which keeps them aligned.
  for (int whole_lines = 1; whole_lines >= 0; whole_lines--)
    for (size_t m = 0; m < staging->message_count; m++) {
      uint64_t size = own_slot_size(staging, m, cut);
      if (size && (size % CACHE_LINE == 0) == whole_lines) {
        staging->messages[m].offset = bytes;
        bytes = add(bytes, size);
      }
    }
  for (size_t m = 0; m < staging->message_count; m++)
    staging->messages[m].offset = staging->messages[staging->messages[m].owner].offset;
  return bytes;
}

// The most slots that a piece of one part takes, whether the collective runs as the routes of
// backends/staged/collective.c or is packed for one NCCL call.
static uint64_t collective_slots(DistrtTransferKind collective, uint64_t members, bool fused,
                                 bool packs, bool unpacks) {
  uint64_t peers = members - 1;
  switch (collective) {
  case DISTRT_ALLGATHER:
    return fused || packs || unpacks ? members : 0;
  case DISTRT_REDUCE_SCATTER:
    if (packs)
      return 2 * peers;
    return fused || unpacks ? members : peers;
  case DISTRT_ALLTOALL:
    return peers * (packs + unpacks);
  case DISTRT_BROADCAST:
    return packs || unpacks ? 2 : 0;
  case DISTRT_EXCHANGE:
  case DISTRT_ALLREDUCE:
  case DISTRT_REDUCE:
    break;
  }
  return members + peers * (packs + unpacks);
}

static uint64_t piece_slot(const DistrtStagingPart *part, uint64_t count, uint64_t rounds) {
  uint64_t piece = distrt_staging_piece(count, part->element_size, (DistrtCut){rounds, UINT64_MAX});
  return slot_size(multiply(piece, part->element_size));
}

uint64_t distrt_staging_collective_bytes(DistrtTransferKind collective, uint32_t members,
                                         uint64_t relay_slots, const DistrtStagingPart *parts,
                                         size_t part_count, uint64_t rounds) {
  if (members < 2)
    return 0;
  bool fused = part_count > 1 || relay_slots > 0; // a relay has several tiles for one peer
  bool has_owners = collective == DISTRT_ALLREDUCE || collective == DISTRT_REDUCE;
  uint64_t bytes = 0;
  for (const DistrtStagingPart *part = parts; part < parts + part_count; part++) {
    uint64_t count = has_owners ? divide_up(part->count, members) : part->count;
    // Owners' shares differ by one element, and the shorter ones may be small.
    bool shared = fused && is_small(count - (has_owners && count), part->element_size);
    uint64_t slots = collective_slots(collective, members, fused, shared || part->read_strided,
                                      shared || part->write_strided);
    bool in_place =
        collective == DISTRT_ALLGATHER && !shared && !part->read_strided && !part->write_strided;
    slots = relay_slots == 0 ? slots : in_place ? 0 : relay_slots;
    uint64_t size = piece_slot(part, count, rounds);
    if (collective == DISTRT_ALLREDUCE && members == 2 && !fused && rounds <= 1) {
      // A pair may swap whole tensors: one slot of twice the size, and another to pack into.
      slots += part->read_strided;
      size = slot_size(multiply(size, 2)) / 2;
    }
    // A reduce may go as a chain instead, where a member holds the piece that comes and the one
    // that goes.
    uint64_t chain = collective == DISTRT_REDUCE
                         ? multiply(members > 2 ? 2 : 1, piece_slot(part, part->count, rounds))
                         : 0;
    size = multiply(slots, size);
    bytes = add(bytes, size > chain ? size : chain);
  }
  // Short pieces that share a slot may make it long enough to be aligned.
  if (fused && bytes >= ALIGNED_SLOT_BYTES)
    bytes = add(bytes, bytes / (ALIGNED_SLOT_BYTES / CACHE_LINE));
  return with_second_buffer(bytes, rounds);
}
