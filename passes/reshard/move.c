// Turns steps into ops. Moves that travel together go in phases, with their last steps aligned. In
// a phase, steps with one kind and group share a collective, and one exchange then takes all that
// goes from rank to rank.
//
// Each rank decides alone, yet all agree: a group's members see the same steps for that group, and
// every rank orders its collectives by their first tensor, so there is one order across ranks.
#include "passes/reshard/move.h"

#include <string.h>

// An alltoall, broadcast or reduce takes one tensor. More than a few small ones on one group cost
// less as routes of the exchange.
enum { FEW_COLLECTIVES = 4, SMALL_PIECE_BYTES = 1 << 20 };

static DistOpKind op_kind(DistStepKind kind) {
  static const DistOpKind kinds[] = {
      [DIST_STEP_IDLE] = DIST_OP_LOCAL_COPY,
      [DIST_STEP_KEEP] = DIST_OP_LOCAL_COPY,
      [DIST_STEP_LOCAL] = DIST_OP_LOCAL_COPY,
      [DIST_STEP_ALLREDUCE] = DIST_OP_ALLREDUCE,
      [DIST_STEP_ALLGATHER] = DIST_OP_ALLGATHER,
      [DIST_STEP_REDUCE_SCATTER] = DIST_OP_REDUCE_SCATTER,
      [DIST_STEP_ALLTOALL] = DIST_OP_ALLTOALL,
      [DIST_STEP_BROADCAST] = DIST_OP_BROADCAST,
      [DIST_STEP_REDUCE] = DIST_OP_REDUCE,
      [DIST_STEP_SEND] = DIST_OP_SEND,
      [DIST_STEP_RECV] = DIST_OP_RECV,
      [DIST_STEP_EXCHANGE] = DIST_OP_EXCHANGE,
  };
  return kinds[kind];
}

static bool is_variadic(DistStepKind kind) {
  return kind == DIST_STEP_ALLREDUCE || kind == DIST_STEP_ALLGATHER ||
         kind == DIST_STEP_REDUCE_SCATTER;
}

static bool is_pairwise(DistStepKind kind) {
  return kind == DIST_STEP_SEND || kind == DIST_STEP_RECV || kind == DIST_STEP_EXCHANGE;
}

static bool takes_operand(const DistLowering *lowering, const DistTensorPlan *move) {
  const DistStep *step = move->step;
  if (DIST_IS_NULL(move->value) || step->kind == DIST_STEP_RECV)
    return false;
  if (step->kind == DIST_STEP_BROADCAST)
    return step->peer == lowering->rank;
  if (step->kind != DIST_STEP_LOCAL && step->kind != DIST_STEP_EXCHANGE)
    return true;
  // An operand that is never read still gives the result its `?` dims.
  bool needed = dist_shape_is_dynamic(&move->shape);
  for (size_t i = 0; !needed && i < step->route_count; i++)
    needed = step->routes[i].read != NULL;
  return needed;
}

static bool gives_result(const DistLowering *lowering, const DistTensorPlan *move) {
  return dist_mesh_position(&move->step->dst->mesh, lowering->rank) >= 0;
}

static const DistStep *last_step(const DistTensorPlan *move) {
  return &move->steps.items[move->steps.count - 1];
}

static bool gives_intermediate(const DistTensorPlan *move) {
  for (const DistStep *later = last_step(move); later > move->step; later--)
    if (later->kind != DIST_STEP_KEEP)
      return true;
  return false;
}

static MlirAttribute result_layout(const DistTensorPlan *move) {
  if (move->step == last_step(move))
    return move->dst;
  return dist_layout_attr(mlirTypeGetContext(move->type), move->step->dst);
}

// One op's operands, results and attributes, as its moves add to them.
typedef struct Draft {
  DIST_VECTOR(MlirValue) operands;
  DIST_VECTOR(MlirType) types;
  DIST_VECTOR(MlirAttribute) layouts;
  DIST_VECTOR(const int64_t *) split, concat;
  DIST_VECTOR(int64_t) numbers, result_numbers;
  DistRouteList routes;
  bool shares_dims, all_intermediate;
} Draft;

static void add_to_draft(const DistLowering *lowering, DistOpKind kind, const DistTensorPlan *move,
                         Draft *draft) {
  DistPool *pool = lowering->pool;
  if (kind == DIST_OP_LOCAL_COPY || kind == DIST_OP_EXCHANGE)
    dist_move_append_routes(lowering, move, (int64_t)draft->operands.count,
                            (int64_t)draft->types.count, &draft->routes);
  if (takes_operand(lowering, move)) {
    (void)DIST_PUSH(pool, &draft->operands, move->value);
    (void)DIST_PUSH(pool, &draft->numbers, move->number);
  }
  if (gives_result(lowering, move)) {
    (void)DIST_PUSH(pool, &draft->types, move->type);
    (void)DIST_PUSH(pool, &draft->layouts, result_layout(move));
    (void)DIST_PUSH(pool, &draft->result_numbers, move->number);
    draft->all_intermediate &= gives_intermediate(move);
  }
  (void)DIST_PUSH(pool, &draft->split, move->step->split);
  (void)DIST_PUSH(pool, &draft->concat, move->step->concat);
  draft->shares_dims |= move->shares_dims;
}

// One op of the given kind for the current steps of all the moves.
static bool build_op(const DistLowering *lowering, DistOpKind kind, DistTensorPlan *const *moves,
                     size_t count) {
  Draft draft = {.all_intermediate = true};
  for (size_t i = 0; i < count; i++)
    add_to_draft(lowering, kind, moves[i], &draft);
  for (size_t i = 0; i < draft.result_numbers.count; i++)
    (void)DIST_PUSH(lowering->pool, &draft.numbers, draft.result_numbers.items[i]);
  if (lowering->pool->exhausted)
    return false;
  const DistStep *step = moves[0]->step;
  DistTransferOp transfer = {.kind = kind,
                             .group = step->group,
                             .reduce = step->reduce,
                             .peer = step->peer,
                             .split = draft.split.items,
                             .concat = draft.concat.items,
                             .padded = moves[0]->padded,
                             .routes = draft.routes.items,
                             .route_count = draft.routes.count,
                             .intermediate = draft.all_intermediate && draft.types.count,
                             .tensors = draft.shares_dims ? draft.numbers.items : NULL};
  DistTransferValues values = {draft.operands.items, draft.operands.count, draft.types.items,
                               draft.layouts.items, draft.types.count};
  DistCursor at = lowering->at;
  at.location = moves[0]->location;
  MlirOperation op = dist_transfer_build(lowering->pool, at, &transfer, &values);
  if (DIST_IS_NULL(op))
    return false;
  intptr_t next_result = 0;
  for (size_t i = 0; i < count; i++)
    moves[i]->value = gives_result(lowering, moves[i]) ? mlirOperationGetResult(op, next_result++)
                                                       : (MlirValue){0};
  return true;
}

static bool build_alone(const DistLowering *lowering, DistTensorPlan *move) {
  // With an empty tensor nothing is sent, so an op with no result is all that names its `?` dims.
  bool names_dims = move->shares_dims && !DIST_IS_NULL(move->value) &&
                    dist_sizes_volume(move->shape.dims, move->shape.dim_count) == 0;
  if (move->step->kind != DIST_STEP_IDLE || names_dims)
    return build_op(lowering, op_kind(move->step->kind), &move, 1);
  move->value = (MlirValue){0};
  return true;
}

// The moves whose current steps could be one collective.
typedef struct Party {
  DistMoveList moves;
  bool built;
} Party;

static bool is_small(const DistTensorPlan *move) {
  return dist_layout_shard_bytes(move->step->src, &move->shape) <= SMALL_PIECE_BYTES;
}

static Party *join_party(DistPool *pool, DistMap *parties, DistTensorPlan *move) {
  const DistStep *step = move->step;
  bool variadic = is_variadic(step->kind);
  const int64_t traits[] = {step->kind, step->kind == DIST_STEP_ALLGATHER ? 0 : step->reduce,
                            variadic ? move->shape.element : is_small(move), move->padded};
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
  return DIST_PUSH(pool, &party->moves, move) ? party : NULL;
}

static bool joins_exchange(const DistTensorPlan *move, const Party *party) {
  if (is_pairwise(move->step->kind))
    return true;
  return party && !is_variadic(move->step->kind) && party->moves.count > FEW_COLLECTIVES &&
         is_small(move);
}

static bool lower_phase(const DistLowering *lowering, const DistMoveList *moves) {
  DistPool *pool = lowering->pool;
  DistMap by_key = {0};
  Party **parties = DIST_NEW(pool, Party *, moves->count);
  for (size_t i = 0; parties && i < moves->count; i++)
    if (op_kind(moves->items[i]->step->kind) != DIST_OP_LOCAL_COPY &&
        !is_pairwise(moves->items[i]->step->kind))
      parties[i] = join_party(pool, &by_key, moves->items[i]);
  DistMoveList exchanged = {0};
  for (size_t i = 0; !pool->exhausted && i < moves->count; i++) {
    DistTensorPlan *move = moves->items[i];
    Party *party = parties[i];
    if (joins_exchange(move, party)) {
      (void)DIST_PUSH(pool, &exchanged, move);
    } else if (!party || !is_variadic(move->step->kind)) {
      build_alone(lowering, move);
    } else if (!party->built) {
      party->built = true;
      build_op(lowering, op_kind(move->step->kind), party->moves.items, party->moves.count);
    }
  }
  if (pool->exhausted || exchanged.count == 0)
    return !pool->exhausted;
  return exchanged.count == 1
             ? build_alone(lowering, exchanged.items[0])
             : build_op(lowering, DIST_OP_EXCHANGE, exchanged.items, exchanged.count);
}

bool dist_moves_lower(const DistLowering *lowering, DistTensorPlan *moves, size_t count) {
  size_t phases = 0;
  for (size_t i = 0; i < count; i++)
    phases = moves[i].steps.count > phases ? moves[i].steps.count : phases;
  for (size_t left = phases; left > 0; left--) {
    DistMoveList active = {0};
    for (size_t i = 0; i < count; i++) {
      if (moves[i].steps.count < left)
        continue;
      moves[i].step = &moves[i].steps.items[moves[i].steps.count - left];
      if (!DIST_PUSH(lowering->pool, &active, &moves[i]))
        return false;
    }
    if (!lower_phase(lowering, &active))
      return false;
  }
  return true;
}
