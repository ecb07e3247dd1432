// Turns steps into transfers. Tensors that travel together go in phases, with their last steps
// aligned. In a phase, steps with one kind and group share a collective, and one exchange then
// takes all that goes from rank to rank.
//
// Each rank decides alone, yet all agree: a group's members see the same steps for that group, and
// every rank orders its collectives by their first tensor, so there is one order across ranks.
#include "planner/reshard/bucket.h"

#include "planner/reshard/request.h"

// An alltoall, broadcast or reduce takes one tensor. More than a few small ones on one group cost
// less as routes of the exchange.
enum { FEW_COLLECTIVES = 4, SMALL_PIECE_BYTES = 1 << 20 };

// The plan for a layout that is only spelled differently: it keeps the tensor and takes the name.
static bool plan_renaming(DistPool *pool, DistTensorPlan *plan, const DistLayout *dst) {
  DistStep step = {
      .kind = plan->is_held ? DIST_TRANSFER_KEEP : DIST_TRANSFER_IDLE, .src = dst, .dst = dst};
  plan->steps = (DistSteps){dist_pool_copy(pool, &step, 1, sizeof step), 1};
  return !pool->exhausted;
}

bool dist_bucket_plan(const DistBucket *bucket, size_t index, DistBucketTensor tensor) {
  DistTensorPlan *plan = &bucket->plans[index];
  DistRequest *request = tensor.request;
  plan->index = (int64_t)index;
  plan->is_held = !request || dist_mesh_position(&request->src.mesh, bucket->rank) >= 0;
  if (!request)
    return true;
  plan->shape = request->shape;
  plan->casts = request->options.cast != DIST_CAST_NOWHERE;
  plan->source_count = request->source_count;
  plan->is_held &= !request->views;
  bool cuts_dynamic = dist_layout_cuts_dynamic(&request->src, &plan->shape) ||
                      dist_layout_cuts_dynamic(&request->dst, &plan->shape);
  plan->shares_dims = dist_shape_is_dynamic(&plan->shape) && !cuts_dynamic &&
                      !dist_mesh_same_ranks(&request->src.mesh, &request->dst.mesh);
  if (tensor.padded && !request->views && !cuts_dynamic && !dist_request_suits_user_rule(request) &&
      dist_bucket_try_padded(bucket, plan, request))
    return true;
  return dist_request_plan(request, bucket->rank, bucket->pool, &plan->steps) &&
         (plan->steps.count > 0 || plan_renaming(bucket->pool, plan, &request->dst));
}

static DistTransferKind transfer_kind(DistTransferKind kind) {
  return kind < DIST_TRANSFER_LOCAL ? DIST_TRANSFER_LOCAL : kind;
}

static bool is_variadic(DistTransferKind kind) {
  return kind == DIST_TRANSFER_ALLREDUCE || kind == DIST_TRANSFER_ALLGATHER ||
         kind == DIST_TRANSFER_REDUCE_SCATTER;
}

static bool is_pairwise(DistTransferKind kind) {
  return kind == DIST_TRANSFER_SEND || kind == DIST_TRANSFER_RECV || kind == DIST_TRANSFER_EXCHANGE;
}

static bool takes_operand(const DistBucket *bucket, const DistTensorPlan *plan) {
  const DistStep *step = plan->step;
  if (!plan->is_held || step->kind == DIST_TRANSFER_RECV)
    return false;
  if (step->kind == DIST_TRANSFER_BROADCAST)
    return step->peer == bucket->rank;
  if (step->kind != DIST_TRANSFER_LOCAL && step->kind != DIST_TRANSFER_EXCHANGE)
    return true;
  // An operand that is never read still gives the result its `?` dims.
  bool needed = dist_shape_is_dynamic(&plan->shape);
  for (size_t i = 0; !needed && i < step->route_count; i++)
    needed = step->routes[i].read != NULL;
  return needed;
}

static bool gives_result(const DistBucket *bucket, const DistTensorPlan *plan) {
  return dist_mesh_position(&plan->step->dst->mesh, bucket->rank) >= 0;
}

static const DistStep *last_step(const DistTensorPlan *plan) {
  return &plan->steps.items[plan->steps.count - 1];
}

static bool gives_intermediate(const DistTensorPlan *plan) {
  for (const DistStep *later = last_step(plan); later > plan->step; later--)
    if (later->kind != DIST_TRANSFER_KEEP && !later->in_place)
      return true;
  return false;
}

static bool casts_now(const DistTensorPlan *plan) {
  return plan->casts && plan->step == plan->steps.items;
}

// One transfer, as its tensors add to it.
typedef struct Draft {
  DistTransferPlans plans;
  DIST_VECTOR(const int64_t *) split, concat, bounds;
  DIST_VECTOR(int64_t) numbers, result_numbers;
  DistRouteList routes;
  bool shares_dims, all_intermediate;
} Draft;

// Gives the routes of a move through views, from `first` on, the operands that they read.
static void take_sources(DistPool *pool, const DistTensorPlan *plan, size_t first, Draft *draft) {
  int64_t *operands = DIST_NEW(pool, int64_t, plan->source_count); // counting from 1
  for (size_t at = first; operands && at < draft->routes.count; at++) {
    DistRoute *route = &draft->routes.items[at];
    size_t source = (size_t)plan->step->routes[at - first].operand;
    if (!route->read || route->rereads) {
      route->operand = route->rereads ? route->result : 0;
      continue;
    }
    if (!operands[source]) {
      DistTensorPlan read = {plan->index, .is_source = true, .source = source};
      (void)DIST_PUSH(pool, &draft->plans.operands, dist_pool_copy(pool, &read, 1, sizeof read));
      (void)DIST_PUSH(pool, &draft->numbers, plan->number);
      operands[source] = (int64_t)draft->plans.operands.count;
    }
    route->operand = operands[source] - 1;
  }
}

static void add_to_draft(const DistBucket *bucket, DistTransferKind kind, DistTensorPlan *plan,
                         Draft *draft) {
  DistPool *pool = bucket->pool;
  size_t first = draft->routes.count;
  if (kind == DIST_TRANSFER_LOCAL || kind == DIST_TRANSFER_EXCHANGE)
    dist_bucket_append_routes(bucket, plan, (int64_t)draft->plans.operands.count,
                              (int64_t)draft->plans.results.count, &draft->routes);
  for (size_t at = first; casts_now(plan) && at < draft->routes.count; at++) {
    draft->routes.items[at].casts = true;
    draft->routes.items[at].wire = plan->shape.element;
  }
  if (plan->source_count > 0 && plan->step == plan->steps.items)
    take_sources(pool, plan, first, draft);
  if (takes_operand(bucket, plan)) {
    (void)DIST_PUSH(pool, &draft->plans.operands, plan);
    (void)DIST_PUSH(pool, &draft->numbers, plan->number);
  }
  if (gives_result(bucket, plan)) {
    (void)DIST_PUSH(pool, &draft->plans.results, plan);
    (void)DIST_PUSH(pool, &draft->result_numbers, plan->number);
    draft->all_intermediate &= gives_intermediate(plan);
  }
  (void)DIST_PUSH(pool, &draft->split, plan->step->split);
  (void)DIST_PUSH(pool, &draft->concat, plan->step->concat);
  (void)DIST_PUSH(pool, &draft->bounds, plan->step->bounds);
  draft->shares_dims |= plan->shares_dims;
}

// One transfer of the given kind for the current steps of all the tensors.
static bool build_transfer(const DistBucket *bucket, DistTransferKind kind,
                           DistTensorPlan *const *plans, size_t count) {
  Draft draft = {.plans.first = plans[0], .all_intermediate = true};
  for (size_t i = 0; i < count; i++)
    add_to_draft(bucket, kind, plans[i], &draft);
  for (size_t i = 0; i < draft.result_numbers.count; i++)
    (void)DIST_PUSH(bucket->pool, &draft.numbers, draft.result_numbers.items[i]);
  if (bucket->pool->exhausted)
    return false;
  const DistStep *step = plans[0]->step;
  DistTransfer transfer = {.kind = kind,
                           .group = kind == DIST_TRANSFER_EXCHANGE ? (DistRanks){0} : step->group,
                           .reduce = step->reduce,
                           .peer = step->peer,
                           .split = draft.split.items,
                           .concat = draft.concat.items,
                           .padded = step->padded,
                           .in_place = kind == DIST_TRANSFER_ALLGATHER && step->in_place,
                           .bounds = step->bounds ? draft.bounds.items : NULL,
                           .routes = draft.routes.items,
                           .route_count = draft.routes.count,
                           .intermediate = draft.all_intermediate && draft.plans.results.count,
                           .tensors = draft.shares_dims ? draft.numbers.items : NULL,
                           .dynamic_cuts = step->dynamic_cuts,
                           .dynamic_cut_count = step->dynamic_cut_count};
  if (!bucket->visit(bucket->state, &transfer, &draft.plans))
    return false;
  for (size_t i = 0; i < count; i++)
    plans[i]->is_held = gives_result(bucket, plans[i]);
  return true;
}

static bool build_alone(const DistBucket *bucket, DistTensorPlan *plan) {
  // With an empty tensor nothing is sent, so a transfer with no result is all that names its `?`
  // dims.
  bool names_dims = plan->shares_dims && plan->is_held &&
                    dist_sizes_volume(plan->shape.dims, plan->shape.dim_count) == 0;
  if (casts_now(plan) && is_pairwise(plan->step->kind))
    return build_transfer(bucket, DIST_TRANSFER_EXCHANGE, &plan, 1);
  if (plan->step->kind != DIST_TRANSFER_IDLE || names_dims)
    return build_transfer(bucket, transfer_kind(plan->step->kind), &plan, 1);
  plan->is_held = false;
  return true;
}

// The tensors whose current steps could be one collective.
typedef struct Party {
  DistTensorPlans plans;
  bool built;
} Party;

static bool is_small(const DistTensorPlan *plan) {
  return dist_layout_shard_bytes(plan->step->src, &plan->shape) <= SMALL_PIECE_BYTES;
}

static Party *join_party(DistPool *pool, DistMap *parties, DistTensorPlan *plan) {
  const DistStep *step = plan->step;
  bool variadic = is_variadic(step->kind);
  const int64_t key[] = {step->kind,
                         step->kind == DIST_TRANSFER_ALLGATHER ? 0 : step->reduce,
                         variadic ? plan->shape.element : is_small(plan),
                         step->padded,
                         step->in_place,
                         step->bounds != NULL,
                         (intptr_t)step->group.items};
  Party *party = dist_map_get(parties, key, sizeof key);
  if (!party) {
    party = DIST_NEW(pool, Party, 1);
    if (!party || !dist_map_put(pool, parties, key, sizeof key, party))
      return NULL;
  }
  return DIST_PUSH(pool, &party->plans, plan) ? party : NULL;
}

static bool joins_exchange(const DistTensorPlan *plan, const Party *party) {
  if (is_pairwise(plan->step->kind))
    return plan->step->dynamic_cut_count == 0;
  return party && !is_variadic(plan->step->kind) && party->plans.count > FEW_COLLECTIVES &&
         is_small(plan);
}

static bool lower_phase(const DistBucket *bucket, const DistTensorPlans *plans) {
  DistPool *pool = bucket->pool;
  DistMap by_key = {0};
  Party **parties = DIST_NEW(pool, Party *, plans->count);
  for (size_t i = 0; parties && i < plans->count; i++)
    if (transfer_kind(plans->items[i]->step->kind) != DIST_TRANSFER_LOCAL &&
        !is_pairwise(plans->items[i]->step->kind))
      parties[i] = join_party(pool, &by_key, plans->items[i]);
  DistTensorPlans exchanged = {0};
  bool ok = !pool->exhausted;
  for (size_t i = 0; ok && i < plans->count; i++) {
    DistTensorPlan *plan = plans->items[i];
    Party *party = parties[i];
    if (joins_exchange(plan, party)) {
      ok = DIST_PUSH(pool, &exchanged, plan);
    } else if (!party || !is_variadic(plan->step->kind)) {
      ok = build_alone(bucket, plan);
    } else if (!party->built) {
      party->built = true;
      ok = build_transfer(bucket, plan->step->kind, party->plans.items, party->plans.count);
    }
  }
  if (!ok || exchanged.count == 0)
    return ok;
  return exchanged.count == 1
             ? build_alone(bucket, exchanged.items[0])
             : build_transfer(bucket, DIST_TRANSFER_EXCHANGE, exchanged.items, exchanged.count);
}

bool dist_bucket_visit_transfers(const DistBucket *bucket) {
  DistTensorPlan *plans = bucket->plans;
  size_t count = bucket->count, phases = 0;
  for (size_t i = 0; i < count; i++)
    phases = plans[i].steps.count > phases ? plans[i].steps.count : phases;
  for (size_t left = phases; left > 0; left--) {
    DistTensorPlans active = {0};
    for (size_t i = 0; i < count; i++) {
      if (plans[i].steps.count < left)
        continue;
      plans[i].step = &plans[i].steps.items[plans[i].steps.count - left];
      if (!DIST_PUSH(bucket->pool, &active, &plans[i]))
        return false;
    }
    if (!lower_phase(bucket, &active))
      return false;
  }
  return true;
}
