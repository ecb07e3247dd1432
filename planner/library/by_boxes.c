// All other tensors, as each rank's lists of boxes. A rank has one exchange for a bucket, and then
// copies what several of its targets share.
#include "planner/boxes/supply.h"
#include "planner/library/build.h"

#include "core/piece.h"
#include "core/text.h"
#include "planner/reshard/bucket.h"
#include "planner/reshard/wide.h"
#include "planner/stages/stages.h"

#include <stdlib.h>
#include <string.h>

// A box of a side, and where it comes from.
typedef struct Slot {
  int64_t rank;
  const DistplanPort *port;
  size_t position; // on the port's mesh, or among its pieces
  size_t place;    // among the operands, or the results, of the rank's exchange
  // If a layout's piece is several boxes: that piece, and which of them this is.
  const DistPiece *piece;
  size_t box;
} Slot;

typedef struct Lists {
  DistplanBuild *build;
  const DistplanEntry *tensor;
  DistSupplyRequest request;
  DIST_VECTOR(Slot) slots[2]; // by DistSide, beside the request's boxes
  DistPool *bucket_pool;
} Lists;

static int compare_slots(const void *left, const void *right) {
  const Slot *one = left, *other = right;
  if (one->rank != other->rank)
    return one->rank < other->rank ? -1 : 1;
  if (one->port != other->port)
    return one->port->index < other->port->index ? -1 : 1;
  return (one->box > other->box) - (one->box < other->box);
}

static DistBox slot_box(const DistShape *shape, const Slot *slot) {
  if (slot->piece)
    return dist_piece_box_count(slot->piece) ? dist_piece_box(slot->piece, slot->box, NULL)
                                             : dist_shape_box(&slot->piece->shape);
  if (slot->port->layout)
    return dist_layout_box_at(slot->port->layout, shape, (int64_t)slot->position);
  const DistRankPiece *piece = &slot->port->pieces.items[slot->position];
  DistBox box = {.dim_count = shape->dim_count};
  memcpy(box.offset, piece->offset, (size_t)box.dim_count * sizeof *box.offset);
  memcpy(box.size, piece->size, (size_t)box.dim_count * sizeof *box.size);
  return box;
}

static bool list_piece(Lists *lists, DistSide side, Slot slot) {
  DistPool *pool = lists->request.pool;
  const DistLayout *layout = slot.port->layout;
  if (!layout || dist_layout_is_plain(layout))
    return DIST_PUSH(pool, &lists->slots[side], slot);
  DistPiece *piece = DIST_NEW(pool, DistPiece, 1);
  if (!piece ||
      !dist_layout_piece_at(pool, layout, &lists->tensor->shape, (int64_t)slot.position, piece))
    return false;
  // An empty piece has a slot too, for its buffer.
  slot.piece = piece;
  do
    (void)DIST_PUSH(pool, &lists->slots[side], slot);
  while (++slot.box < dist_piece_box_count(piece));
  return !pool->exhausted;
}

static const int64_t *slot_strides(const Slot *slot) {
  return slot->port->layout ? NULL : slot->port->pieces.items[slot->position].strides;
}

static bool list_port(Lists *lists, DistSide side, const DistplanPort *port) {
  DistPool *pool = lists->request.pool;
  const DistLayout *layout = port->layout;
  if (layout && dist_layout_addends(layout) > 1 && lists->tensor->ports[DIST_RESULT].count > 0)
    return dist_program_fail(&lists->build->program, dist_entry_location(lists->tensor),
                             "its layout %s is partial, so it needs exactly one source layout and "
                             "one target layout, and no other pieces%s",
                             dist_placements_brief(pool, layout),
                             dist_entry_cast(lists->tensor) ? " nor a cast" : "");
  size_t count = layout ? (size_t)dist_mesh_size(&layout->mesh) : port->pieces.count;
  for (size_t at = 0; at < count; at++) {
    int64_t rank =
        layout ? dist_mesh_rank(&layout->mesh, (int64_t)at) : port->pieces.items[at].rank;
    if (!list_piece(lists, side, (Slot){rank, port, .position = at}))
      return false;
  }
  return true;
}

static bool list_boxes(Lists *lists, DistPool *pool) {
  const DistplanEntry *tensor = lists->tensor;
  lists->request = (DistSupplyRequest){pool,
                                       tensor->shape,
                                       .ranks_per_node = lists->build->plan->ranks_per_node,
                                       .sent_bytes = lists->build->sent_bytes,
                                       .entered_bytes = lists->build->entered_bytes,
                                       .state = lists};
  lists->request.shape.element = dist_entry_wire_type(tensor);
  for (DistSide side = DIST_ARGUMENT; side <= DIST_RESULT; side++) {
    for (size_t at = 0; at < tensor->ports[side].count; at++)
      if (!list_port(lists, side, tensor->ports[side].items[at]))
        return false;
    Slot *slots = lists->slots[side].items;
    if (!slots)
      continue;
    qsort(slots, lists->slots[side].count, sizeof *slots, compare_slots);
    DistRankBoxes *boxes = &lists->request.sides[side];
    for (size_t at = 0; at < lists->slots[side].count; at++)
      if (!DIST_PUSH(pool, &boxes->ranks, slots[at].rank) ||
          !DIST_PUSH(pool, &boxes->boxes, slot_box(&tensor->shape, &slots[at])))
        return false;
  }
  return true;
}

static bool count_supply(void *state, const DistSupply *supply) {
  const Lists *lists = state;
  int64_t from = lists->slots[supply->from_side].items[supply->from].rank;
  int64_t to = lists->slots[DIST_RESULT].items[supply->target].rank;
  lists->build->tallies[from] += from != to;
  lists->build->tallies[to] += (from != to) + (int64_t)supply->onward_count;
  for (size_t at = 0; at < supply->onward_count; at++)
    lists->build->tallies[lists->slots[DIST_RESULT].items[supply->onward[at]].rank]++;
  lists->build->routes += (double)supply->onward_count + (from != to ? 2 : 1);
  return lists->build->routes <= DIST_MOST_ROUTES;
}

// The most bytes that one rank has on a side. It also takes the ranks' tallies of messages.
static int64_t measure_side(const Lists *lists, DistSide side, int64_t *most_messages) {
  const DistRankBoxes *boxes = &lists->request.sides[side];
  DistWide most = 0, bytes = 0;
  for (size_t at = 0; at < boxes->ranks.count; at++) {
    int64_t rank = boxes->ranks.items[at], *messages = &lists->build->tallies[rank];
    bytes = at > 0 && boxes->ranks.items[at - 1] == rank ? bytes : 0;
    bytes += (DistWide)dist_box_volume(&boxes->boxes.items[at]) *
             dist_element_info(lists->request.shape.element)->bytes;
    most = dist_wide_max(most, bytes);
    *most_messages = (int64_t)dist_wide_max(*most_messages, *messages);
    *messages = 0;
  }
  return dist_least(dist_saturate(most), DIST_MAX_TENSOR_BYTES);
}

bool dist_measure_by_boxes(DistplanBuild *build, DistPool *pool, DistplanMove *move) {
  Lists lists = {build, .tensor = move->tensor};
  if (!list_boxes(&lists, pool))
    return false;
  lists.request.visit = count_supply;
  if (!dist_visit_supplies(&lists.request))
    return lists.request.error &&
           dist_program_fail(&build->program, dist_entry_location(move->tensor), "%s",
                             lists.request.error);
  int64_t messages = 0, src_bytes = measure_side(&lists, DIST_ARGUMENT, &messages);
  int64_t dst_bytes = measure_side(&lists, DIST_RESULT, &messages);
  move->needs = dist_bucket_needs(src_bytes, dst_bytes, messages);
  return true;
}

// One rank's part in a bucket.
typedef struct DistplanExchange {
  int64_t rank;
  const DistplanEntry *first;
  DIST_VECTOR(DistShape) shapes[2]; // by DistSide, as is the next
  DIST_VECTOR(size_t) ports[2];
  DistRouteList routes;
  DistRouteList copies; // from a result, which `operand` numbers, to another
  bool has_peers;
} Exchange;

typedef DIST_VECTOR(Exchange *) Exchanges;

static bool place_slot(Lists *lists, Exchanges *all, DistSide side, size_t index) {
  DistPool *pool = lists->bucket_pool;
  Slot *slot = &lists->slots[side].items[index];
  Exchange **found = &lists->build->exchanges[slot->rank];
  if (!*found) {
    *found =
        dist_pool_copy(pool, &(Exchange){slot->rank, .first = lists->tensor}, 1, sizeof **found);
    if (!*found || !DIST_PUSH(pool, all, *found))
      return false;
  }
  Exchange *exchange = *found;
  slot->place = exchange->ports[side].count - (slot->box > 0);
  if (slot->box > 0)
    return true;
  DistBox buffer = slot->piece ? dist_shape_box(&slot->piece->shape)
                               : lists->request.sides[side].boxes.items[index];
  DistShape shape = dist_piece_shape(lists->tensor, &buffer);
  // To the builder, a strided piece is all the memory that it spans.
  if (slot_strides(slot))
    shape = (DistShape){
        shape.element, 1, {dist_strided_span(shape.dim_count, shape.dims, slot_strides(slot))}};
  if (side == DIST_RESULT)
    shape.element = lists->tensor->target_element;
  return DIST_PUSH(pool, &exchange->ports[side], slot->port->index) &&
         DIST_PUSH(pool, &exchange->shapes[side], shape);
}

static const int64_t *offsets_within(const Lists *lists, DistSide side, size_t index,
                                     const DistBox *part) {
  const DistBox *box = &lists->request.sides[side].boxes.items[index];
  const Slot *slot = &lists->slots[side].items[index];
  const int64_t *strides = slot_strides(slot);
  int64_t *offsets = DIST_NEW(lists->bucket_pool, int64_t, (size_t)part->dim_count);
  if (offsets && slot->piece)
    dist_piece_box(slot->piece, slot->box, offsets);
  for (int dim = 0; offsets && dim < part->dim_count; dim++)
    offsets[strides ? 0 : dim] +=
        (part->offset[dim] - box->offset[dim]) * (strides ? strides[dim] : 1);
  return offsets;
}

// Has the route that receives a supply pass it on.
static bool relay(const Lists *lists, const DistSupply *supply, DistRoute *route) {
  int64_t *ranks = DIST_NEW(lists->bucket_pool, int64_t, supply->onward_count);
  DistRoute last = *route;
  last.from = (DistRanks){
      &lists->build->exchanges[lists->slots[DIST_RESULT].items[supply->target].rank]->rank, 1};
  last.stage++;
  for (size_t at = 0; ranks && at < supply->onward_count; at++) {
    const Slot *to = &lists->slots[DIST_RESULT].items[supply->onward[at]];
    Exchange *receiver = lists->build->exchanges[to->rank];
    ranks[at] = to->rank;
    last.write = offsets_within(lists, DIST_RESULT, supply->onward[at], &supply->box);
    last.write_strides = slot_strides(to);
    last.result = (int64_t)to->place;
    receiver->has_peers = true;
    (void)DIST_PUSH(lists->bucket_pool, &receiver->routes, last);
  }
  route->to = (DistRanks){ranks, supply->onward_count};
  return ranks != NULL;
}

static bool add_routes(void *state, const DistSupply *supply) {
  const Lists *lists = state;
  DistPool *pool = lists->bucket_pool;
  const DistBox *box = &supply->box;
  const Slot *from = &lists->slots[supply->from_side].items[supply->from];
  const Slot *to = &lists->slots[DIST_RESULT].items[supply->target];
  Exchange *sender = lists->build->exchanges[from->rank];
  Exchange *receiver = lists->build->exchanges[to->rank];
  DistRoute route = {.dim_count = box->dim_count,
                     .size =
                         dist_pool_copy(pool, box->size, (size_t)box->dim_count, sizeof *box->size),
                     .read = offsets_within(lists, supply->from_side, supply->from, box),
                     .write = offsets_within(lists, DIST_RESULT, supply->target, box),
                     .operand = (int64_t)from->place,
                     .result = (int64_t)to->place,
                     .part = {0, 1, 1},
                     .scale_numerator = 1,
                     .scale_denominator = 1,
                     .read_strides = slot_strides(from),
                     .write_strides = slot_strides(to),
                     .casts = dist_entry_cast(lists->tensor) != DIST_CAST_NOWHERE,
                     .wire = dist_entry_wire_type(lists->tensor)};
  if (sender != receiver) {
    DistRoute send = route;
    send.write = send.write_strides = route.read = route.read_strides = NULL;
    send.to = (DistRanks){&receiver->rank, 1};
    route.from = (DistRanks){&sender->rank, 1};
    route.stage = 1;
    sender->has_peers = receiver->has_peers = true;
    (void)DIST_PUSH(pool, &sender->routes, send);
  }
  if (supply->onward_count > 0 && !relay(lists, supply, &route))
    return false;
  DistRouteList *list = supply->from_side == DIST_RESULT ? &receiver->copies : &receiver->routes;
  return DIST_PUSH(pool, list, route) && !pool->exhausted;
}

static bool add_tensor(DistplanBuild *build, DistPool *bucket_pool, Exchanges *all,
                       const DistplanEntry *tensor) {
  DistPool pool = {0};
  Lists lists = {build, tensor, .bucket_pool = bucket_pool};
  bool ok = list_boxes(&lists, &pool);
  for (DistSide side = DIST_ARGUMENT; side <= DIST_RESULT; side++)
    for (size_t index = 0; ok && index < lists.slots[side].count; index++)
      ok = place_slot(&lists, all, side, index);
  lists.request.visit = add_routes;
  ok = ok && dist_visit_supplies(&lists.request);
  bucket_pool->exhausted |= pool.exhausted;
  dist_pool_release(&pool);
  return ok;
}

static const DistView *view_part(DistBuilder *builder, const DistView *whole,
                                 const DistRoute *route, const int64_t *offsets,
                                 const int64_t *strides) {
  DistView *part = dist_builder_alias(builder, whole, (size_t)route->dim_count);
  for (int dim = 0; part && dim < route->dim_count; dim++) {
    part->extents[dim] = route->size[dim];
    part->strides[dim] = strides ? strides[dim] : whole->strides[dim];
    part->offset += offsets[dim] * (strides ? 1 : whole->strides[dim]);
  }
  return part;
}

static bool copy_between_results(DistBuilder *builder, const DistRoute *copy,
                                 const DistView *const *results) {
  const DistView *from =
      view_part(builder, results[copy->operand], copy, copy->read, copy->read_strides);
  const DistView *to =
      view_part(builder, results[copy->result], copy, copy->write, copy->write_strides);
  return from && to && dist_builder_copy(builder, from, to);
}

// A result is filled before any later one copies from it.
static int compare_copies(const void *left, const void *right) {
  const DistRoute *one = left, *other = right;
  if (one->result != other->result)
    return one->result < other->result ? -1 : 1;
  return memcmp(one->write, other->write, (size_t)one->dim_count * sizeof *one->write);
}

static bool build_exchange(DistplanBuild *build, DistPool *pool, const Exchange *exchange) {
  DistBuilder builder = dist_build_rank(build, exchange->rank, exchange->first);
  size_t operands = exchange->ports[DIST_ARGUMENT].count;
  size_t results = exchange->ports[DIST_RESULT].count;
  DistShape *shapes = DIST_NEW(pool, DistShape, operands + results);
  const DistView **views = DIST_NEW(pool, const DistView *, operands + results);
  bool ok = shapes && views;
  for (size_t at = 0; ok && at < operands; at++) {
    shapes[at] = exchange->shapes[DIST_ARGUMENT].items[at];
    views[at] =
        dist_build_argument(&builder, exchange->ports[DIST_ARGUMENT].items[at], &shapes[at]);
    ok = views[at] != NULL;
  }
  for (size_t at = 0; ok && at < results; at++)
    shapes[operands + at] = exchange->shapes[DIST_RESULT].items[at];
  DistTransfer transfer = {exchange->has_peers ? DIST_TRANSFER_EXCHANGE : DIST_TRANSFER_LOCAL,
                           .routes = exchange->routes.items, .route_count = exchange->routes.count};
  if (ok && (results > 0 || exchange->has_peers))
    ok = dist_builder_transfer(&builder, dist_transfer_name(transfer.kind, transfer.reduce),
                               &transfer,
                               &(DistTransferPieces){operands, results, shapes, .views = views});
  if (exchange->copies.count > 0)
    qsort(exchange->copies.items, exchange->copies.count, sizeof(DistRoute), compare_copies);
  for (size_t at = 0; ok && at < exchange->copies.count; at++)
    ok = copy_between_results(&builder, &exchange->copies.items[at], views + operands);
  for (size_t at = 0; ok && at < results; at++)
    ok = dist_build_result(&builder, exchange->ports[DIST_RESULT].items[at], views[operands + at]);
  return ok;
}

bool dist_build_by_boxes(DistplanBuild *build, DistPool *pool, const DistplanMove *moves,
                         size_t count) {
  Exchanges all = {0};
  bool ok = true;
  for (size_t member = 0; ok && member < count; member++)
    ok = add_tensor(build, pool, &all, moves[member].tensor);
  for (size_t at = 0; ok && at < all.count; at++) {
    build->exchanges[all.items[at]->rank] = NULL;
    ok = build_exchange(build, pool, all.items[at]);
  }
  return ok;
}
