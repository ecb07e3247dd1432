// Turns steps into ops. Tensors that travel together go in phases, with their last steps aligned.
// In a phase, steps with one kind and group share a collective, and one exchange then takes all
// that goes from rank to rank.
//
// Each rank decides alone, yet all agree: a group's members see the same steps for that group, and
// every rank orders its collectives by their first tensor, so there is one order across ranks.
#include "passes/reshard/tensor_plan.h"

#include <string.h>

// An alltoall, broadcast or reduce takes one tensor. More than a few small ones on one group cost
// less as routes of the exchange.
enum { FEW_COLLECTIVES = 4, SMALL_PIECE_BYTES = 1 << 20 };

static DistTransferKind op_kind(DistTransferKind kind) {
  return kind < DIST_TRANSFER_LOCAL ? DIST_TRANSFER_LOCAL : kind;
}

static bool is_variadic(DistTransferKind kind) {
  return kind == DIST_TRANSFER_ALLREDUCE || kind == DIST_TRANSFER_ALLGATHER ||
         kind == DIST_TRANSFER_REDUCE_SCATTER;
}

static bool is_pairwise(DistTransferKind kind) {
  return kind == DIST_TRANSFER_SEND || kind == DIST_TRANSFER_RECV || kind == DIST_TRANSFER_EXCHANGE;
}

static bool takes_operand(const DistReshardSite *site, const DistTensorPlan *plan) {
  const DistStep *step = plan->step;
  if (DIST_IS_NULL(plan->value) || step->kind == DIST_TRANSFER_RECV)
    return false;
  if (step->kind == DIST_TRANSFER_BROADCAST)
    return step->peer == site->rank;
  if (step->kind != DIST_TRANSFER_LOCAL && step->kind != DIST_TRANSFER_EXCHANGE)
    return true;
  // An operand that is never read still gives the result its `?` dims.
  bool needed = dist_shape_is_dynamic(&plan->shape);
  for (size_t i = 0; !needed && i < step->route_count; i++)
    needed = step->routes[i].read != NULL;
  return needed;
}

static bool gives_result(const DistReshardSite *site, const DistTensorPlan *plan) {
  return dist_mesh_position(&plan->step->dst->mesh, site->rank) >= 0;
}

static const DistStep *last_step(const DistTensorPlan *plan) {
  return &plan->steps.items[plan->steps.count - 1];
}

static bool gives_intermediate(const DistTensorPlan *plan) {
  for (const DistStep *later = last_step(plan); later > plan->step; later--)
    if (later->kind != DIST_TRANSFER_KEEP)
      return true;
  return false;
}

static MlirAttribute result_layout(const DistTensorPlan *plan) {
  if (plan->step == last_step(plan))
    return plan->dst;
  return dist_layout_attr(mlirTypeGetContext(plan->type), plan->step->dst);
}

// One op's operands, results and attributes, as its tensors add to them.
typedef struct Draft {
  DIST_VECTOR(MlirValue) operands;
  DIST_VECTOR(MlirType) types;
  DIST_VECTOR(MlirAttribute) layouts;
  DIST_VECTOR(const int64_t *) split, concat;
  DIST_VECTOR(int64_t) numbers, result_numbers;
  DistRouteList routes;
  bool shares_dims, all_intermediate;
} Draft;

static void add_to_draft(const DistReshardSite *site, DistTransferKind kind,
                         const DistTensorPlan *plan, Draft *draft) {
  DistPool *pool = site->pool;
  if (kind == DIST_TRANSFER_LOCAL || kind == DIST_TRANSFER_EXCHANGE)
    dist_tensor_plan_append_routes(site, plan, (int64_t)draft->operands.count,
                                   (int64_t)draft->types.count, &draft->routes);
  if (takes_operand(site, plan)) {
    (void)DIST_PUSH(pool, &draft->operands, plan->value);
    (void)DIST_PUSH(pool, &draft->numbers, plan->number);
  }
  if (gives_result(site, plan)) {
    (void)DIST_PUSH(pool, &draft->types, plan->type);
    (void)DIST_PUSH(pool, &draft->layouts, result_layout(plan));
    (void)DIST_PUSH(pool, &draft->result_numbers, plan->number);
    draft->all_intermediate &= gives_intermediate(plan);
  }
  (void)DIST_PUSH(pool, &draft->split, plan->step->split);
  (void)DIST_PUSH(pool, &draft->concat, plan->step->concat);
  draft->shares_dims |= plan->shares_dims;
}

// One op of the given kind for the current steps of all the tensors.
static bool build_op(const DistReshardSite *site, DistTransferKind kind,
                     DistTensorPlan *const *plans, size_t count) {
  Draft draft = {.all_intermediate = true};
  for (size_t i = 0; i < count; i++)
    add_to_draft(site, kind, plans[i], &draft);
  for (size_t i = 0; i < draft.result_numbers.count; i++)
    (void)DIST_PUSH(site->pool, &draft.numbers, draft.result_numbers.items[i]);
  if (site->pool->exhausted)
    return false;
  const DistStep *step = plans[0]->step;
  DistTransfer transfer = {.kind = kind,
                           .group = step->group,
                           .reduce = step->reduce,
                           .peer = step->peer,
                           .split = draft.split.items,
                           .concat = draft.concat.items,
                           .padded = plans[0]->padded,
                           .routes = draft.routes.items,
                           .route_count = draft.routes.count,
                           .intermediate = draft.all_intermediate && draft.types.count,
                           .tensors = draft.shares_dims ? draft.numbers.items : NULL};
  DistTransferValues values = {draft.operands.items, draft.operands.count, draft.types.items,
                               draft.layouts.items, draft.types.count};
  DistCursor at = site->at;
  at.location = plans[0]->location;
  MlirOperation op = dist_transfer_build(site->pool, at, &transfer, &values);
  if (DIST_IS_NULL(op))
    return false;
  intptr_t next_result = 0;
  for (size_t i = 0; i < count; i++)
    plans[i]->value =
        gives_result(site, plans[i]) ? mlirOperationGetResult(op, next_result++) : (MlirValue){0};
  return true;
}

static bool build_alone(const DistReshardSite *site, DistTensorPlan *plan) {
  // With an empty tensor nothing is sent, so an op with no result is all that names its `?` dims.
  bool names_dims = plan->shares_dims && !DIST_IS_NULL(plan->value) &&
                    dist_sizes_volume(plan->shape.dims, plan->shape.dim_count) == 0;
  if (plan->step->kind != DIST_TRANSFER_IDLE || names_dims)
    return build_op(site, op_kind(plan->step->kind), &plan, 1);
  plan->value = (MlirValue){0};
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
  const int64_t traits[] = {step->kind, step->kind == DIST_TRANSFER_ALLGATHER ? 0 : step->reduce,
                            variadic ? plan->shape.element : is_small(plan), plan->padded};
  size_t group_bytes = step->group.count * sizeof *step->group.items;
  char *key = DIST_NEW(pool, char, sizeof traits + group_bytes);
  if (!key)
    return NULL;
  memcpy(key, traits, sizeof traits);
  memcpy(key + sizeof traits, step->group.items, group_bytes);
  Party *party = dist_map_get(parties, key, sizeof traits + group_bytes);
  if (!party) {
    party = DIST_NEW(pool, Party, 1);
    if (!party || !dist_map_put(pool, parties, key, sizeof traits + group_bytes, party))
      return NULL;
  }
  return DIST_PUSH(pool, &party->plans, plan) ? party : NULL;
}

static bool joins_exchange(const DistTensorPlan *plan, const Party *party) {
  if (is_pairwise(plan->step->kind))
    return true;
  return party && !is_variadic(plan->step->kind) && party->plans.count > FEW_COLLECTIVES &&
         is_small(plan);
}

static bool lower_phase(const DistReshardSite *site, const DistTensorPlans *plans) {
  DistPool *pool = site->pool;
  DistMap by_key = {0};
  Party **parties = DIST_NEW(pool, Party *, plans->count);
  for (size_t i = 0; parties && i < plans->count; i++)
    if (op_kind(plans->items[i]->step->kind) != DIST_TRANSFER_LOCAL &&
        !is_pairwise(plans->items[i]->step->kind))
      parties[i] = join_party(pool, &by_key, plans->items[i]);
  DistTensorPlans exchanged = {0};
  for (size_t i = 0; !pool->exhausted && i < plans->count; i++) {
    DistTensorPlan *plan = plans->items[i];
    Party *party = parties[i];
    if (joins_exchange(plan, party)) {
      (void)DIST_PUSH(pool, &exchanged, plan);
    } else if (!party || !is_variadic(plan->step->kind)) {
      build_alone(site, plan);
    } else if (!party->built) {
      party->built = true;
      build_op(site, op_kind(plan->step->kind), party->plans.items, party->plans.count);
    }
  }
  if (pool->exhausted || exchanged.count == 0)
    return !pool->exhausted;
  return exchanged.count == 1
             ? build_alone(site, exchanged.items[0])
             : build_op(site, DIST_TRANSFER_EXCHANGE, exchanged.items, exchanged.count);
}

bool dist_tensor_plans_lower(const DistReshardSite *site, DistTensorPlan *plans, size_t count) {
  size_t phases = 0;
  for (size_t i = 0; i < count; i++)
    phases = plans[i].steps.count > phases ? plans[i].steps.count : phases;
  for (size_t left = phases; left > 0; left--) {
    DistTensorPlans active = {0};
    for (size_t i = 0; i < count; i++) {
      if (plans[i].steps.count < left)
        continue;
      plans[i].step = &plans[i].steps.items[plans[i].steps.count - left];
      if (!DIST_PUSH(site->pool, &active, &plans[i]))
        return false;
    }
    if (!lower_phase(site, &active))
      return false;
  }
  return true;
}
