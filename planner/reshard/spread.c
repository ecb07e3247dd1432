#include "planner/reshard/spread.h"

#include "core/piece.h"
#include "planner/reshard/node_holders.h"

#include <stdlib.h>
#include <string.h>

enum {
  FEWEST_MEMBERS = 4, // fewer are served as well by a message for each pair
  FEW_PAIRS = 64,
  MOST_BOXES = 1 << 21, // to deliver or to compare; a pattern with more is not regular
};

// A member of a group, and the range of the cut dim in which it holds something already.
typedef struct Member {
  int64_t position, begin, end;
} Member;

typedef struct Load {
  DistWide sent, received; // elements
} Load;

// One attempt, along one dim.
typedef struct Spreader {
  DistRequest *request;
  const DistTiling *src, *dst;
  DistPool *pool;
  DistSpread spread;
  int64_t boxes;
  int64_t rank_limit; // above those of the source
  Load *loads;        // by source position, then by destination position for the rest
  DistPiece piece;
  Member *members, *seated; // of that piece, in the mesh's order and in the tiles'
} Spreader;

static Load *load_of(const Spreader *spreader, int64_t rank) {
  int64_t position = dist_tiling_position(spreader->src, rank);
  if (position < 0)
    position = spreader->src->rank_count + dist_tiling_position(spreader->dst, rank);
  return &spreader->loads[position];
}

static int64_t rank_of(const Spreader *spreader, const Member *member) {
  return dist_mesh_rank(spreader->dst->mesh, member->position);
}

// Widens the member's range by what a rank holds.
static Member add_held(Spreader *spreader, Member member, int64_t rank) {
  int dim = spreader->spread.dim;
  DistHoldings held =
      dist_tiling_holdings_at(spreader->src, dist_tiling_position(spreader->src, rank));
  for (int64_t at = 0; at < held.count && spreader->boxes <= MOST_BOXES; at++) {
    DistBox block = dist_tiling_box(spreader->src, held.items[at].block), shared;
    for (size_t index = 0; index < dist_piece_box_count(&spreader->piece); index++) {
      int64_t local[DIST_MAX_DIMS];
      DistBox box = dist_piece_box(&spreader->piece, index, local);
      spreader->boxes++;
      if (!dist_box_intersect(&box, &block, &shared))
        continue;
      int64_t begin = local[dim] + shared.offset[dim] - box.offset[dim];
      member.begin = dist_least(member.begin, begin);
      member.end = dist_most(member.end, begin + shared.size[dim]);
    }
  }
  return member;
}

// Those that hold nothing come last.
static int compare_members(const void *left, const void *right) {
  const Member *one = left, *other = right;
  if (one->begin != other->begin)
    return one->begin < other->begin ? -1 : 1;
  return (one->position > other->position) - (one->position < other->position);
}

// Of sorted members; -1 if two hold some of the same range.
static int64_t count_holders(const Member *members, int64_t count) {
  int64_t holders = 0;
  for (; holders < count && members[holders].end > 0; holders++)
    if (holders > 0 && members[holders].begin < members[holders - 1].end)
      return -1;
  return holders;
}

// Shares all that a node holds among its members, as if they held it, so that none of it comes from
// another node. Each keeps its own range, unless those overlap.
static void claim_node(Spreader *spreader, Member *members, int64_t count) {
  int64_t size = spreader->request->options.ranks_per_node,
          first = rank_of(spreader, members) / size * size;
  Member node = {0, INT64_MAX, 0};
  for (int64_t rank = first; rank < dist_least(first + size, spreader->rank_limit); rank++)
    node = add_held(spreader, node, rank);
  if (node.end == 0)
    return;
  qsort(members, (size_t)count, sizeof *members, compare_members);
  int64_t holders = count_holders(members, count), length = node.end - node.begin;
  int64_t claimants = holders > 0 ? holders : count, begin = node.begin;
  for (Member *member = members; member < members + claimants; member++) {
    int64_t end = node.begin + (int64_t)((DistWide)length * (member - members + 1) / claimants);
    if (member + 1 < members + holders)
      end = dist_least(dist_most(end, member->end), member[1].begin);
    *member = (Member){member->position, begin < end ? begin : INT64_MAX, begin < end ? end : 0};
    begin = end;
  }
}

// Gives each holder the tile that is nearest to what it holds, and the others the rest in order.
// False if two hold some of the same range.
static bool seat(Member *members, int64_t count, int64_t extent, Member *out_seated) {
  qsort(members, (size_t)count, sizeof *members, compare_members);
  int64_t holders = count_holders(members, count);
  if (holders < 0)
    return false;
  const Member *holder = members, *other = members + holders;
  for (int64_t tile = 0; tile < count; tile++) {
    bool is_due =
        holder < members + holders &&
        (other == members + count ||
         (DistWide)(holder->begin + holder->end) * count / (2 * (DistWide)extent) <= tile);
    out_seated[tile] = is_due ? *holder++ : *other++;
  }
  return true;
}

// Even cuts, each moved as little as keeps every holder's range in its own tile. True if none moved
// and all tiles are equal.
static bool cut(const Member *seated, int64_t count, int64_t extent, int64_t *out_bounds) {
  bool is_even = extent % count == 0;
  int64_t least = 0, most = extent;
  for (int64_t tile = 0; tile <= count; tile++) {
    out_bounds[tile] = dist_most((int64_t)((DistWide)extent * tile / count), least);
    least = tile < count ? dist_most(least, seated[tile].end) : least;
  }
  for (int64_t tile = count; tile-- > 0;) {
    most = dist_least(most, seated[tile].begin);
    out_bounds[tile] = dist_least(out_bounds[tile], most);
    is_even = is_even && out_bounds[tile] == extent / count * tile;
  }
  return is_even;
}

static void append(DistDelivery **link, DistDeliveries *list, DistDelivery *delivery) {
  *(link ? link : &list->first) = delivery;
  list->last = delivery;
}

// A receiver stays within its node, or else within its own copy of the source. For the others, the
// block's replicas take turns by the load that they have so far.
static int64_t choose_sender(const Spreader *spreader, const Member *member, int64_t block) {
  const int64_t *holders = dist_tiling_holders(spreader->src, block, 0);
  int64_t replicas = dist_tiling_replicas(spreader->src, block);
  const DistNodes *nodes =
      spreader->request->spans_nodes && replicas > 1
          ? dist_request_holders(spreader->request, spreader->src, block, 0, DIST_ALL_HOLDERS)
          : NULL;
  DistNode near = nodes ? dist_nodes_near(nodes, rank_of(spreader, member)) : (DistNode){0};
  if (near.count > 0)
    return dist_node_turn(near, (uint64_t)member->position)->rank;
  DistHolding own = dist_tiling_holding(spreader->src, rank_of(spreader, member));
  if (own.block >= 0 && dist_tiling_replicas(spreader->src, own.block) == replicas)
    return holders[own.replica];
  int64_t one = holders[spreader->boxes % replicas], other = holders[member->position % replicas];
  return load_of(spreader, one)->sent < load_of(spreader, other)->sent ? one : other;
}

static bool deliver(Spreader *spreader, const Member *member, int64_t block, const DistBox *box) {
  int64_t receiver = rank_of(spreader, member), sender = receiver;
  if (!dist_tiling_holds(spreader->src, receiver, block, 0)) {
    sender = choose_sender(spreader, member, block);
    load_of(spreader, sender)->sent += dist_box_volume(box);
    load_of(spreader, receiver)->received += dist_box_volume(box);
  }
  size_t dim_count = (size_t)box->dim_count;
  DistDelivery made = {
      sender, receiver, dist_pool_copy(spreader->pool, box->offset, dim_count, sizeof(int64_t)),
      .size = dist_pool_copy(spreader->pool, box->size, dim_count, sizeof(int64_t))};
  DistDelivery *delivery = dist_pool_copy(spreader->pool, &made, 1, sizeof made);
  DistDeliveries *in = &spreader->spread.members[member->position].received;
  DistDeliveries *out = &spreader->spread.sent[dist_tiling_position(spreader->src, sender)];
  append(in->last ? &in->last->next_received : NULL, in, delivery);
  if (sender != receiver)
    append(out->last ? &out->last->next_sent : NULL, out, delivery);
  return ++spreader->boxes <= MOST_BOXES && !spreader->pool->exhausted;
}

// The index of the source's block along `dim` that has this offset.
static int64_t block_along(const DistTiling *src, int dim, int64_t offset) {
  int64_t low = 0, high = src->counts[dim];
  while (high - low > 1) {
    int64_t middle = (low + high) / 2;
    *(src->bounds[dim][middle] <= offset ? &low : &high) = middle;
  }
  return low;
}

// Delivers a box, cut by the source's blocks from `dim` on.
static bool deliver_blocks(Spreader *spreader, const Member *member, DistBox *box, int dim,
                           int64_t block) {
  if (dim == box->dim_count)
    return deliver(spreader, member, block, box);
  const DistTiling *src = spreader->src;
  int64_t begin = box->offset[dim], end = begin + box->size[dim];
  bool ok = true;
  for (int64_t at = block_along(src, dim, begin); ok && src->bounds[dim][at] < end; at++) {
    box->offset[dim] = dist_most(begin, src->bounds[dim][at]);
    box->size[dim] = dist_least(end, src->bounds[dim][at + 1]) - box->offset[dim];
    ok = deliver_blocks(spreader, member, box, dim + 1, block * src->counts[dim] + at);
  }
  box->offset[dim] = begin;
  box->size[dim] = end - begin;
  return ok;
}

static bool fill_tile(Spreader *spreader, const Member *member, int64_t begin, int64_t end) {
  int dim = spreader->spread.dim;
  for (size_t index = 0; index < dist_piece_box_count(&spreader->piece); index++) {
    int64_t local[DIST_MAX_DIMS];
    DistBox box = dist_piece_box(&spreader->piece, index, local);
    int64_t first = dist_most(begin, local[dim]);
    box.size[dim] = dist_least(end, local[dim] + box.size[dim]) - first;
    box.offset[dim] += first - local[dim];
    if (++spreader->boxes > MOST_BOXES ||
        (box.size[dim] > 0 && !deliver_blocks(spreader, member, &box, 0, 0)))
      return false;
  }
  return true;
}

static bool form_group(Spreader *spreader, Member *members, int64_t count) {
  int64_t extent = spreader->piece.shape.dims[spreader->spread.dim];
  int64_t slice = dist_shape_volume(&spreader->piece.shape) / extent;
  int64_t *ranks = DIST_NEW(spreader->pool, int64_t, (size_t)count);
  int64_t *bounds = DIST_NEW(spreader->pool, int64_t, (size_t)count + 1);
  if (count < FEWEST_MEMBERS || !ranks || !bounds ||
      !seat(members, count, extent, spreader->seated))
    return false;
  bool is_even = cut(spreader->seated, count, extent, bounds);
  for (int64_t tile = 0; tile < count; tile++)
    ranks[tile] = rank_of(spreader, &spreader->seated[tile]);
  DistRanks group = dist_groups_intern(spreader->request->options.groups, ranks, (size_t)count);
  for (int64_t tile = 0; tile < count; tile++) {
    const Member *member = &spreader->seated[tile];
    int64_t length = bounds[tile + 1] - bounds[tile];
    spreader->spread.members[member->position].group = group;
    spreader->spread.members[member->position].bounds = is_even ? NULL : bounds;
    load_of(spreader, ranks[tile])->sent += (DistWide)length * slice * (count - 1);
    load_of(spreader, ranks[tile])->received += (DistWide)(extent - length) * slice;
    if (!fill_tile(spreader, member, bounds[tile], bounds[tile + 1]))
      return false;
  }
  return true;
}

// Deals the members out in turn, by what they hold, to at least `groups` groups, which then lie
// side by side. So each group's holders span the piece, and no two of them hold the same range.
// Returns the number of groups.
static int64_t deal_members(Spreader *spreader, int64_t count, int64_t groups) {
  Member *sorted = memcpy(spreader->seated, spreader->members, (size_t)count * sizeof *sorted);
  qsort(sorted, (size_t)count, sizeof *sorted, compare_members);
  int64_t copies = 1, placed = 0;
  for (int64_t at = 1, run = 1; at < count && sorted[at].end > 0; at++) {
    run = sorted[at].begin == sorted[at - 1].begin ? run + 1 : 1;
    copies = dist_most(copies, run);
  }
  groups = (groups + copies - 1) / copies * copies;
  for (int64_t group = 0; group < groups; group++)
    for (int64_t at = group; at < count; at += groups)
      spreader->members[placed++] = sorted[at];
  return groups;
}

// A member sends its tile to all the others. So where a tile cannot be as short as an even share,
// the replicas form several smaller groups.
static int64_t count_groups(const Spreader *spreader, int64_t count) {
  int64_t extent = spreader->piece.shape.dims[spreader->spread.dim], longest = 1;
  for (const Member *member = spreader->members; member < spreader->members + count; member++)
    longest = member->end > 0 ? dist_most(longest, member->end - member->begin) : longest;
  DistWide needed = (DistWide)longest * count;
  return 2 * needed <= 3 * (DistWide)extent ? 1 : (int64_t)((needed - 1) / extent + 1);
}

static Member find_member(Spreader *spreader, int64_t position) {
  Member member = {position, INT64_MAX, 0};
  return add_held(spreader, member, rank_of(spreader, &member));
}

static bool form_groups(Spreader *spreader, const int64_t *positions, int64_t count) {
  for (int64_t at = 0; at < count; at++)
    spreader->members[at] = find_member(spreader, positions[at]);
  int64_t groups = deal_members(spreader, count, count_groups(spreader, count));
  for (int64_t group = 0, first = 0; group < groups; group++) {
    int64_t size = count / groups + (group < count % groups);
    if (!form_group(spreader, &spreader->members[first], size))
      return false;
    first += size;
  }
  return true;
}

// Nodes that hold the piece once between them stay in one group, as they have no room for more. The
// groups start from the first of those.
static int64_t count_node_groups(const Spreader *spreader, const DistNodes *nodes,
                                 int64_t *out_first) {
  int64_t extent = spreader->piece.shape.dims[spreader->spread.dim];
  int64_t held = 0, first = -1, last = -1, node = 0;
  for (size_t at = 0; at < nodes->member_count; at++) {
    const Member *member = &spreader->members[at];
    node += at == nodes->starts[node + 1];
    if (member->end > 0) {
      held += member->end - member->begin;
      first = first < 0 ? node : first;
      last = node;
    }
  }
  *out_first = dist_most(first, 0);
  if (held == 0 || held > extent)
    return dist_least(count_groups(spreader, (int64_t)nodes->member_count),
                      (int64_t)nodes->node_count);
  return dist_most((int64_t)((DistWide)nodes->node_count * held / extent / (last - first + 1)), 1);
}

// Groups of whole nodes.
static bool form_node_groups(Spreader *spreader, const int64_t *positions, int64_t count) {
  int64_t *ranks = DIST_NEW(spreader->pool, int64_t, (size_t)count);
  for (int64_t at = 0; ranks && at < count; at++)
    ranks[at] = dist_mesh_rank(spreader->dst->mesh, positions[at]);
  const DistNodes *nodes = ranks ? dist_nodes_create(spreader->pool, ranks, (size_t)count,
                                                     spreader->request->options.ranks_per_node)
                                 : NULL;
  if (!nodes)
    return false;
  for (int64_t at = 0; at < count; at++)
    spreader->members[at] = find_member(spreader, positions[nodes->members[at].position]);
  for (const uint32_t *start = nodes->starts; *start < count; start++)
    claim_node(spreader, &spreader->members[*start], start[1] - start[0]);
  memcpy(spreader->members + count, spreader->members, (size_t)count * sizeof(Member));
  int64_t first, groups = count_node_groups(spreader, nodes, &first);
  int64_t node_count = (int64_t)nodes->node_count, begin = nodes->starts[first];
  for (int64_t group = 1; group <= groups; group++) {
    int64_t node = first + node_count * group / groups;
    int64_t end = nodes->starts[node % node_count] + node / node_count * count;
    if (!form_group(spreader, &spreader->members[begin], end - begin))
      return false;
    begin = end;
  }
  return true;
}

static bool form_all_groups(Spreader *spreader) {
  DistRequest *request = spreader->request;
  DistMesh grid = request->dst.mesh;
  grid.ranks = NULL;
  DistAxes replicated = dist_layout_axes(&request->dst, DIST_REPLICATE);
  int axes[DIST_MAX_AXES], axis_count = 0;
  for (int axis = 0; axis < grid.axis_count; axis++)
    if (replicated >> axis & 1)
      axes[axis_count++] = axis;
  size_t count = (size_t)dist_mesh_group_size(&grid, replicated);
  int64_t *positions = DIST_NEW(spreader->pool, int64_t, count);
  bool *is_done = DIST_NEW(spreader->pool, bool, (size_t)spreader->dst->rank_count);
  spreader->members = DIST_NEW(spreader->pool, Member, 2 * count); // twice over, to go round
  spreader->seated = DIST_NEW(spreader->pool, Member, count);
  for (int64_t position = 0; position < spreader->src->rank_count; position++)
    spreader->rank_limit =
        dist_most(spreader->rank_limit, dist_mesh_rank(spreader->src->mesh, position) + 1);
  bool ok = !spreader->pool->exhausted;
  for (int64_t position = 0; ok && position < spreader->dst->rank_count; position++) {
    if (is_done[position])
      continue;
    dist_mesh_group(&grid, position, axes, axis_count, positions);
    for (size_t at = 0; at < count; at++)
      is_done[positions[at]] = true;
    ok = dist_layout_piece_at(spreader->pool, &request->dst, &request->shape, position,
                              &spreader->piece) &&
         (dist_piece_box_count(&spreader->piece) == 0 ||
          (request->spans_nodes ? form_node_groups : form_groups)(spreader, positions,
                                                                  (int64_t)count));
  }
  return ok;
}

// No plan's busiest rank moves less than the most that one receives. Whole nodes share out less
// evenly, and their relays take some of the sending.
static bool is_balanced(Spreader *spreader) {
  DistWide total = 0, busiest = 0, most_received = 0;
  for (int64_t at = 0; at < spreader->src->rank_count + spreader->dst->rank_count; at++) {
    Load load = spreader->loads[at];
    total += load.received;
    most_received = dist_wide_max(most_received, load.received);
    busiest = dist_wide_max(busiest, dist_wide_max(load.sent, load.received));
  }
  int64_t bytes = dist_request_element_bytes(spreader->request);
  spreader->spread.cost =
      (DistCost){dist_saturate(total * bytes), .busiest_bytes = dist_saturate(busiest * bytes)};
  return total > 0 && busiest <= (spreader->request->spans_nodes ? 3 : 2) * most_received;
}

// A failed attempt leaves nothing in the request's pool.
static bool try_dim(DistRequest *request, const DistTilings *tilings, int dim,
                    DistSpread *out_spread) {
  DistPool pool = {0};
  size_t sources = (size_t)tilings->src.rank_count, targets = (size_t)tilings->dst.rank_count;
  Spreader spreader = {request,
                       &tilings->src,
                       &tilings->dst,
                       &pool,
                       {true, dim, DIST_NEW(&pool, DistSpreadMember, targets),
                        .sent = DIST_NEW(&pool, DistDeliveries, sources)},
                       .loads = DIST_NEW(&pool, Load, sources + targets)};
  bool is_suitable = !pool.exhausted && form_all_groups(&spreader) && is_balanced(&spreader);
  request->pool->exhausted |= pool.exhausted;
  if (is_suitable) {
    *out_spread = spreader.spread;
    dist_pool_adopt(request->pool, &pool);
  }
  dist_pool_release(&pool);
  return is_suitable;
}

// A small tensor among few ranks joins its bucket's one exchange, which spares it a second step.
static bool is_worth_spreading(const DistRequest *request) {
  const DistLayout *dst = &request->dst;
  int64_t replicas = dist_mesh_group_size(&dst->mesh, dist_layout_axes(dst, DIST_REPLICATE));
  return replicas >= FEWEST_MEMBERS &&
         (replicas * dist_mesh_size(&request->src.mesh) > FEW_PAIRS ||
          dist_layout_shard_bytes(dst, &request->shape) > request->options.small_bytes);
}

const DistSpread *dist_request_spread(DistRequest *request) {
  if (request->spread)
    return request->spread;
  DistSpread *spread = DIST_NEW(request->pool, DistSpread, 1);
  bool may_suit = spread && !dist_shape_is_dynamic(&request->shape) &&
                  dist_layout_addends(&request->src) == 1 &&
                  dist_layout_addends(&request->dst) == 1 && is_worth_spreading(request);
  const DistTilings *tilings = may_suit ? dist_request_tilings(request) : NULL;
  for (int dim = 0; tilings && dim < request->shape.dim_count; dim++)
    if ((!request->spread_dims || request->spread_dims >> dim & 1) &&
        try_dim(request, tilings, dim, spread))
      break;
  return request->spread = request->pool->exhausted ? NULL : spread;
}
