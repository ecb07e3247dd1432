// Spells steps as routes, so that a bucket's many small transfers can share one exchange.
#include "planner/reshard/bucket.h"

static const int64_t origin[DIST_MAX_DIMS];

typedef struct Speller {
  DistPool *pool;
  DistRouteList *routes;
  int dim_count;
  int64_t operand, result;
  const DistStep *step;
  int64_t rank;
  const int64_t *src_size, *dst_size; // of this rank's pieces, where it has them
  bool has_result;
} Speller;

static DistRoute whole_box(const int64_t *size) {
  return (DistRoute){.size = size, .part = {0, 1, 1}, .scale_numerator = 1, .scale_denominator = 1};
}

static bool add(Speller *speller, DistRoute route) {
  route.dim_count =
      route.read_strides || route.write_strides ? route.dim_count : speller->dim_count;
  route.operand = speller->operand;
  route.result = speller->result;
  return DIST_PUSH(speller->pool, speller->routes, route);
}

// The offsets of a member's piece on a grid.
static const int64_t *tile_offsets(const Speller *speller, const int64_t *grid, const int64_t *size,
                                   int64_t member) {
  int64_t *offsets = DIST_NEW(speller->pool, int64_t, speller->dim_count);
  for (int dim = speller->dim_count; offsets && dim-- > 0; member /= grid[dim])
    offsets[dim] = grid[dim] == 1 ? 0 : member % grid[dim] * size[dim];
  return offsets;
}

static bool spell_alltoall(Speller *speller) {
  const DistStep *step = speller->step;
  int64_t *size = DIST_NEW(speller->pool, int64_t, speller->dim_count);
  for (int dim = 0; size && dim < speller->dim_count; dim++)
    size[dim] = speller->src_size[dim] / step->split[dim];
  for (size_t member = 0; size && member < step->group.count; member++) {
    DistRanks peer = {&step->group.items[member], 1};
    DistRoute out = whole_box(size);
    DistRoute in = whole_box(size);
    out.read = tile_offsets(speller, step->split, size, (int64_t)member);
    in.write = tile_offsets(speller, step->concat, size, (int64_t)member);
    if (*peer.items == speller->rank) {
      out.write = in.write;
    } else {
      out.to = in.from = peer;
      in.stage = 1;
      add(speller, in);
    }
    add(speller, out);
  }
  return !speller->pool->exhausted;
}

// A broadcast goes from the root to a relay and on to the rest, and a reduce the other way. Tensors
// take turns over the relays, so that the root moves each tensor once, as it would in a chain.
typedef struct Tree {
  DistRanks root, relay, rest;
} Tree;

static bool plant_tree(const Speller *speller, int64_t turn, Tree *out_tree) {
  const DistStep *step = speller->step;
  int64_t *others = DIST_NEW(speller->pool, int64_t, step->group.count);
  if (!others)
    return false;
  size_t count = 0;
  for (size_t i = 0; i < step->group.count; i++)
    if (step->group.items[i] != step->peer)
      others[count++] = step->group.items[i];
  size_t chosen = count > 1 ? (size_t)turn % count : 0;
  int64_t relay = others[chosen];
  others[chosen] = others[0];
  others[0] = relay;
  *out_tree = (Tree){{&step->peer, 1}, {others, 1}, {others + 1, count - 1}};
  return true;
}

static bool spell_broadcast(Speller *speller, const Tree *tree) {
  DistRoute route = whole_box(speller->has_result ? speller->dst_size : speller->src_size);
  route.write = speller->has_result ? origin : NULL;
  if (speller->rank == *tree->root.items) {
    route.read = origin;
    route.to = tree->relay;
  } else if (speller->rank == *tree->relay.items) {
    route.from = tree->root;
    route.to = tree->rest;
    route.stage = 1;
  } else {
    route.from = tree->relay;
    route.stage = 2;
  }
  return add(speller, route);
}

static bool spell_reduce(Speller *speller, const Tree *tree) {
  DistRoute route = whole_box(speller->src_size);
  int relay_stage = tree->rest.count > 0;
  route.read = origin;
  route.reduce = dist_reduce_operator(speller->step->reduce);
  if (speller->rank == *tree->root.items) {
    route.from = tree->relay;
    route.write = origin;
    route.stage = relay_stage + 1;
    if (speller->step->reduce == DIST_REDUCE_AVG)
      route.scale_denominator = (int64_t)speller->step->group.count;
  } else if (speller->rank == *tree->relay.items) {
    route.from = tree->rest;
    route.to = tree->root;
    route.stage = relay_stage;
  } else {
    route.to = tree->relay;
  }
  return add(speller, route);
}

// A send, a recv, or a copy of the whole piece.
static bool spell_whole(Speller *speller) {
  DistTransferKind kind = speller->step->kind;
  DistRanks peer = {&speller->step->peer, 1};
  DistRoute route = whole_box(kind == DIST_TRANSFER_RECV ? speller->dst_size : speller->src_size);
  route.read = kind == DIST_TRANSFER_RECV ? NULL : origin;
  route.write = kind == DIST_TRANSFER_SEND ? NULL : origin;
  if (kind == DIST_TRANSFER_SEND)
    route.to = peer;
  if (kind == DIST_TRANSFER_RECV) {
    route.from = peer;
    route.stage = 1;
  }
  return add(speller, route);
}

bool dist_bucket_append_routes(const DistBucket *bucket, const DistTensorPlan *plan,
                               int64_t operand, int64_t result, DistRouteList *routes) {
  const DistStep *step = plan->step;
  DistShape *pieces = DIST_NEW(bucket->pool, DistShape, 2);
  if (!pieces)
    return false;
  dist_layout_local_shape(step->src, &plan->shape, bucket->rank, &pieces[0]);
  Speller speller = {
      .pool = bucket->pool,
      .routes = routes,
      .dim_count = plan->shape.dim_count,
      .operand = operand,
      .result = result,
      .step = step,
      .rank = bucket->rank,
      .src_size = pieces[0].dims,
      .dst_size = pieces[1].dims,
      .has_result = dist_layout_local_shape(step->dst, &plan->shape, bucket->rank, &pieces[1]),
  };
  Tree tree;
  switch (step->kind) {
  case DIST_TRANSFER_ALLTOALL:
    return spell_alltoall(&speller);
  case DIST_TRANSFER_BROADCAST:
    return plant_tree(&speller, plan->index, &tree) && spell_broadcast(&speller, &tree);
  case DIST_TRANSFER_REDUCE:
    return plant_tree(&speller, plan->index, &tree) && spell_reduce(&speller, &tree);
  case DIST_TRANSFER_KEEP:
  case DIST_TRANSFER_SEND:
  case DIST_TRANSFER_RECV:
    return spell_whole(&speller);
  default:
    for (size_t i = 0; i < step->route_count; i++)
      add(&speller, step->routes[i]);
    return !bucket->pool->exhausted;
  }
}
