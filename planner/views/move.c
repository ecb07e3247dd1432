// chain -> demand -> flows -> each rank's routes. A request only counts the flows until a rank is
// planned, since most that the passes price are never lowered.
#include "planner/views/move.h"

#include "core/side.h"
#include "planner/reshard/plan.h"
#include "planner/views/flows.h"
#include "planner/views/spread_parts.h"

typedef struct Move {
  DistViewMove facts;     // first, so that the request's pointer to it finds the move
  DistSpreadParts *parts; // or else the rest
  DistDemand demand;
  DistFlowCount count;
  const DistFlows *flows;
} Move;

// A route's loops, of which both ends have a stride for each.
typedef struct Nest {
  int count;
  int64_t size[DIST_MAX_DIMS], offsets[2], strides[2][DIST_MAX_DIMS]; // by DistSide
} Nest;

static void add_loop(Nest *nest, int64_t size, int64_t read_stride, int64_t write_stride) {
  if (size == 1)
    return;
  nest->strides[DIST_ARGUMENT][nest->count] = read_stride;
  nest->strides[DIST_RESULT][nest->count] = write_stride;
  nest->size[nest->count++] = size;
}

static bool add_route(DistPlan *plan, Nest nest, DistRoute route, bool reads, bool writes) {
  if (nest.count == 0)
    nest.size[nest.count++] = 1;
  size_t count = (size_t)nest.count;
  route.dim_count = nest.count;
  route.size = dist_pool_copy(plan->pool, nest.size, count, sizeof(int64_t));
  route.part = (DistPart){0, 1, 1};
  route.scale_numerator = route.scale_denominator = 1;
  if (reads) {
    route.read = dist_pool_copy(plan->pool, &nest.offsets[DIST_ARGUMENT], 1, sizeof(int64_t));
    route.read_strides =
        dist_pool_copy(plan->pool, nest.strides[DIST_ARGUMENT], count, sizeof(int64_t));
  }
  if (writes) {
    route.write = dist_pool_copy(plan->pool, &nest.offsets[DIST_RESULT], 1, sizeof(int64_t));
    route.write_strides =
        dist_pool_copy(plan->pool, nest.strides[DIST_RESULT], count, sizeof(int64_t));
  }
  return DIST_PUSH(plan->pool, &plan->routes, route);
}

// The flow's repeats from `first_repeat` on, of which that one leaves out `skipped` turns, and then
// its box in the source's order.
static Nest nest_of(const DistFlow *flow, int first_repeat, int64_t skipped) {
  const DistPlacedBox *ends[] = {flow->held, flow->wanted};
  Nest nest = {0};
  for (int at = first_repeat; flow->wanted && at < flow->wanted->repeat_count; at++, skipped = 0) {
    const DistPatchLoop *repeat = &flow->wanted->repeats[at];
    add_loop(&nest, repeat->size - skipped, 0, repeat->local_stride);
    nest.offsets[DIST_RESULT] += skipped * repeat->local_stride;
  }
  for (int side = 0; side < 2; side++)
    nest.offsets[side] += ends[side] ? ends[side]->local_offset : 0;
  for (int dim = 0; dim < flow->box->source->grid.dim_count; dim++) {
    int64_t strides[2] = {0};
    for (int side = 0; side < 2; side++) {
      if (!ends[side])
        continue;
      strides[side] = ends[side]->local_strides[dim];
      nest.offsets[side] += (flow->box->offset[dim] - ends[side]->offset[dim]) * strides[side];
    }
    add_loop(&nest, flow->box->size[dim], strides[DIST_ARGUMENT], strides[DIST_RESULT]);
  }
  return nest;
}

static bool add_flow(DistPlan *plan, DistElementType target, const DistFlow *flow) {
  const DistChainValue *source = flow->box->source->source;
  DistElementType wire = flow->box->wire;
  DistRoute route = {.from = {flow->from, flow->from != NULL},
                     .to = flow->to,
                     .stage = flow->stage,
                     .rereads = flow->rereads};
  if (flow->held && !flow->rereads) {
    route.operand = (int64_t)source->operand;
    route.casts = source->shape.element != wire;
  }
  route.casts |= flow->wanted && !flow->rereads && target != wire;
  route.wire = route.casts ? wire : 0;
  if (flow->held != flow->wanted) {
    int first_repeat = flow->from ? DIST_MOST_REPEATS : 0;
    return add_route(plan, nest_of(flow, first_repeat, 0), route, flow->held, flow->wanted);
  }
  // A box has arrived in the first of its places, and is copied from there to the rest.
  bool ok = true;
  for (int at = 0; ok && flow->wanted && at < flow->wanted->repeat_count; at++)
    ok = add_route(plan, nest_of(flow, at, 1), route, true, true);
  return ok;
}

static bool add_fill(DistPlan *plan, const DistFillDemand *fill) {
  Nest nest = {.offsets[DIST_RESULT] = fill->box.local_offset};
  for (int at = 0; at < fill->box.repeat_count; at++)
    add_loop(&nest, fill->box.repeats[at].size, 0, fill->box.repeats[at].local_stride);
  return add_route(plan, nest, (DistRoute){.fill = fill->bits}, false, true);
}

static bool add_rank(DistRequest *request, int64_t member, DistPlan *plan) {
  Move *move = (Move *)request->views;
  if (!move->flows) {
    const int64_t piece_bytes[] = {move->facts.needs.src_bytes, move->facts.needs.dst_bytes};
    move->flows =
        dist_flows_plan(request->pool, &move->demand, &move->count, piece_bytes, &request->options);
  }
  bool ok = move->flows != NULL;
  for (size_t at = 0; ok && at < move->flows[member].fills.count; at++)
    ok = add_fill(plan, move->flows[member].fills.items[at]);
  for (size_t at = 0; ok && at < move->flows[member].boxes.count; at++)
    ok = add_flow(plan, request->shape.element, &move->flows[member].boxes.items[at]);
  return ok;
}

// Where anything travels, all ranks that have routes take an exchange, peers or not. A local copy
// would give each of them a role of its own.
static bool plan_rank(DistRequest *request, int64_t rank, DistPlan *plan) {
  const Move *move = (const Move *)request->views;
  if (move && move->parts)
    return dist_spread_parts_plan(move->parts, plan);
  int64_t member = move ? dist_demand_find_rank(&move->demand, rank) : -1;
  if (!move || (member >= 0 && !add_rank(request, member, plan)))
    return false;
  bool has_result = dist_mesh_position(&request->dst.mesh, rank) >= 0;
  DistStep step = {.kind = has_result ? DIST_TRANSFER_LOCAL : DIST_TRANSFER_IDLE,
                   .routes = plan->routes.items,
                   .route_count = plan->routes.count};
  if (step.route_count > 0 && move->count.bytes > 0)
    step.kind = DIST_TRANSFER_EXCHANGE;
  return dist_plan_add_step(plan, request, step);
}

static const DistRule rule = {"views", .plan = plan_rank};

// A slice of a large source counts only for what is read of it.
static void measure(DistRequest *request, Move *move) {
  int64_t sent = 0, held = 0, dst_bytes = dist_layout_shard_bytes(&request->dst, &request->shape);
  for (size_t at = 0; at < move->demand.ranks.count; at++)
    sent = (int64_t)dist_wide_max(sent, move->count.direct_bytes[at]);
  for (size_t at = 0; at < move->demand.sources.count; at++) {
    const DistChainValue *source = move->demand.sources.items[at].source;
    held = dist_least(held + dist_layout_shard_bytes(source->layout, &source->shape),
                      DIST_MAX_TENSOR_BYTES);
  }
  move->facts.routes = move->count.routes;
  move->facts.needs =
      dist_bucket_needs(dist_least(sent, held), dst_bytes, (int64_t)move->demand.ranks.count);
  request->summary = (DistSummary){.rule = rule.name,
                                   .total_bytes = move->count.bytes,
                                   .busiest_bytes = sent,
                                   .least_bytes = move->count.bytes,
                                   .across_bytes = move->count.across_bytes,
                                   .least_across_bytes = move->count.across_bytes};
}

static DistBucketNeeds needs_of_parts(const DistRequest *request, const DistChain *chain) {
  int64_t held = 0, peers = dist_mesh_size(&request->dst.mesh);
  for (size_t at = 0; at < chain->values.count; at++) {
    const DistChainValue *value = &chain->values.items[at];
    if (value->kind != DIST_CHAIN_SOURCE)
      continue;
    DistShape sent = value->shape;
    sent.element = request->shape.element;
    held += dist_layout_shard_bytes(value->layout, &sent);
    peers = dist_most(peers, dist_mesh_size(&value->layout->mesh));
  }
  return dist_bucket_needs(held, dist_layout_shard_bytes(&request->dst, &request->shape), peers);
}

DistRequest *dist_request_through_views(DistPool *pool, const DistChain *chain,
                                        const DistPlanOptions *options) {
  const DistChainTarget *target = chain->targets.items;
  DistRequest *request = dist_request_create(pool, &chain->values.items[target->value].shape,
                                             target->layout, target->layout, options);
  Move *move = DIST_NEW(pool, Move, 1);
  if (!request || !move)
    return NULL;
  request->rule = &rule;
  request->source_count = chain->source_count;
  move->facts.chain = chain;
  move->parts = dist_spread_parts_find(request, chain, &move->facts.routes);
  if (move->parts) {
    request->views = &move->facts;
    move->facts.needs = needs_of_parts(request, chain);
  } else if (dist_demand_trace(pool, chain, &move->demand) &&
             dist_flows_count(pool, &move->demand, options->ranks_per_node, DIST_MOST_MOVE_ROUTES,
                              &move->count)) {
    request->views = &move->facts;
    measure(request, move);
  } else {
    dist_request_fail(request,
                      "these views cut their tensors into too many boxes for one move; take "
                      "dist.view off them, and run --dist-propagate");
  }
  return pool->exhausted ? NULL : request;
}

const DistViewMove *dist_request_views(const DistRequest *request) {
  return request->views;
}

DistLeast dist_chain_least(DistPool *pool, const DistChain *chain, int64_t ranks_per_node) {
  DistPool scratch = {0};
  DistDemand demand;
  DistFlowCount count;
  bool is_counted = dist_demand_trace(&scratch, chain, &demand) &&
                    dist_flows_count(&scratch, &demand, ranks_per_node, INT64_MAX, &count);
  pool->exhausted |= scratch.exhausted;
  dist_pool_release(&scratch);
  return is_counted ? (DistLeast){count.bytes, count.across_bytes} : (DistLeast){-1, -1};
}
