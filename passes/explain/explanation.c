#include "passes/explain/explanation.h"

#include "core/text.h"
#include "passes/explain/names.h"
#include "passes/pipeline/schedule.h"
#include "passes/reshard/plans.h"

#include <string.h>

// Of the tensors of a reshard that have this request, or of all if it is NULL.
static const char *weight_names(DistPool *pool, MlirOperation op, DistRequest *const *requests,
                                const DistRequest *request, size_t most) {
  DistPool scratch = {0};
  DistNames names = {.pool = &scratch};
  for (intptr_t index = 0; index < mlirOperationGetNumOperands(op); index++)
    if (!request || requests[index] == request)
      dist_names_add(&names, mlirOperationGetOperand(op, index));
  const char *text = dist_names_text(pool, &names, most);
  pool->exhausted |= scratch.exhausted;
  dist_pool_release(&scratch);
  return text;
}

static bool add_source(DistPool *pool, const DistChainValue *value, DistExplainedMove *move) {
  const char *type = dist_shape_text(pool, &value->shape);
  for (size_t at = 0; at < move->sources.count; at++) {
    DistExplainedSource *known = &move->sources.items[at];
    if (known->layout == value->layout && strcmp(dist_shape_text(pool, &known->shape), type) == 0)
      return ++known->count;
  }
  return DIST_PUSH(pool, &move->sources, (DistExplainedSource){value->shape, value->layout, 1});
}

static bool describe_views(DistPool *pool, const DistOptions *options, MlirOperation op,
                           size_t index, DistExplainedMove *move) {
  DistCone cone;
  bool ok = dist_cone_of_reshard(&cone, pool, dist_plan_cache_layouts(options->plans), op, index);
  DistMap named = {0};
  move->views = "";
  for (size_t at = 0; ok && at < cone.inner.count; at++) {
    DistViewOp view = dist_view_op_read(dist_value_owner(cone.inner.items[at]));
    const char *name = dist_view_op_name(&view);
    if (!dist_map_get(&named, name, strlen(name)) &&
        dist_map_put(pool, &named, name, strlen(name), move))
      move->views = dist_text(pool, "%s%s%s", move->views, at ? ", " : "", name);
  }
  for (size_t at = 0; ok && at < cone.chain.values.count; at++)
    if (cone.chain.values.items[at].kind == DIST_CHAIN_SOURCE)
      ok = add_source(pool, &cone.chain.values.items[at], move);
  return ok;
}

static bool describe_move(DistPool *pool, const DistOptions *options, MlirOperation op,
                          size_t index, DistExplainedMove *move) {
  MlirValue result = mlirOperationGetResult(op, (intptr_t)index);
  dist_shape_from_type(mlirValueGetType(result), &move->shape);
  move->src = move->dst = dist_layout_from_attr(dist_value_layout(result));
  if (!dist_request_views(move->request))
    move->src =
        dist_layout_from_attr(dist_value_layout(mlirOperationGetOperand(op, (intptr_t)index)));
  else if (!describe_views(pool, options, op, index, move))
    return false;
  return (dist_request_summarize(move->request, &move->summary) &&
          dist_request_plan(move->request, dist_mesh_rank(&move->dst.mesh, 0), pool,
                            &move->steps)) ||
         dist_op_error(op, "%s", dist_request_error(move->request));
}

static DistReshard *describe_reshard(DistPool *pool, const DistOptions *options, MlirOperation op,
                                     DistRequest *const *requests, size_t count) {
  enum { MOST_NAMES = 8 };
  DistReshard *reshard = DIST_NEW(pool, DistReshard, 1);
  for (size_t index = 0; reshard && index < count; index++) {
    size_t at = 0;
    while (at < reshard->moves.count && reshard->moves.items[at].request != requests[index])
      at++;
    if (at == reshard->moves.count) {
      DistExplainedMove move = {.request = requests[index],
                                .names =
                                    weight_names(pool, op, requests, requests[index], MOST_NAMES)};
      if (!describe_move(pool, options, op, index, &move) ||
          !DIST_PUSH(pool, &reshard->moves, move))
        return NULL;
    }
    reshard->moves.items[at].count++;
    reshard->tensor_count++;
    reshard->traffic.least_across_bytes = dist_saturating_add(
        reshard->traffic.least_across_bytes, reshard->moves.items[at].summary.least_across_bytes);
    reshard->least_bytes =
        dist_saturating_add(reshard->least_bytes, reshard->moves.items[at].summary.least_bytes);
  }
  return reshard;
}

// Only the first of several equal reshards is measured.
static bool track(DistExplanation *explanation, MlirOperation op, DistReshard *reshard) {
  DistPool *pool = explanation->program->pool;
  const char *label = dist_text(pool, "reshard %zu", explanation->reshards.count);
  MlirLocation location = mlirLocationNameGet(mlirOperationGetContext(op), dist_string_ref(label),
                                              mlirOperationGetLocation(op));
  mlirOperationSetLocation(op, location);
  DistLocation key = dist_op_location(op);
  return DIST_PUSH(pool, &explanation->reshards, reshard) &&
         dist_map_put(pool, &explanation->by_location, &key, sizeof key, reshard);
}

static bool changes_nothing(MlirOperation op) {
  for (intptr_t index = 0; index < mlirOperationGetNumOperands(op); index++)
    if (dist_op_is_folded_view(dist_value_owner(mlirOperationGetOperand(op, index))) ||
        !dist_layout_attr_equivalent(dist_value_layout(mlirOperationGetOperand(op, index)),
                                     dist_value_layout(mlirOperationGetResult(op, index)),
                                     mlirValueGetType(mlirOperationGetResult(op, index))))
      return false;
  return true;
}

static bool add_reshard(DistExplanation *explanation, MlirOperation op,
                        const DistOptions *options) {
  DistPool *pool = explanation->program->pool;
  size_t count = (size_t)mlirOperationGetNumOperands(op);
  DistRequest **requests = DIST_NEW(pool, DistRequest *, count);
  if (!requests)
    return false;
  for (size_t index = 0; index < count; index++) {
    requests[index] = dist_reshard_request(options->plans, options, op, index);
    if (!requests[index])
      return false;
  }
  if (changes_nothing(op))
    return true;
  size_t key_size = count * sizeof *requests;
  DistReshard *reshard = dist_map_get(&explanation->by_moves, (void *)requests, key_size);
  if (!reshard) {
    reshard = describe_reshard(pool, options, op, requests, count);
    if (!reshard || !track(explanation, op, reshard) ||
        !dist_map_put(pool, &explanation->by_moves, (void *)requests, key_size, reshard))
      return false;
  }
  const char *place = dist_location_text(pool, mlirOperationGetLocation(op));
  // A bucket's first entry names the weights of each of its tensors.
  const char *name =
      count == 1 || reshard->places.count > 0 ? weight_names(pool, op, requests, NULL, 3) : "";
  return DIST_PUSH(pool, &reshard->places, *name ? dist_text(pool, "%s (%s)", place, name) : place);
}

bool dist_explanation_find_reshards(DistExplanation *explanation, MlirOperation function,
                                    const DistOptions *options) {
  explanation->from_lowered_files = false;
  explanation->pipeline = dist_op_attr(function, DIST_ATTR_PIPELINE);
  DIST_FOR_EACH_OP(op, dist_op_body(function)) {
    if (dist_op_is_reshard(op) && !add_reshard(explanation, op, options))
      return false;
  }
  bool ok = dist_bound_find(explanation->program->pool, function, options, &explanation->bound);
  explanation->traffic.least_across_bytes = explanation->bound.across_bytes;
  return ok;
}

static int64_t load(DistUsage usage) {
  return usage.sent_bytes > usage.received_bytes ? usage.sent_bytes : usage.received_bytes;
}

static void close_rank(DistTraffic *traffic) {
  traffic->total_bytes = dist_saturating_add(traffic->total_bytes, traffic->open.received_bytes);
  traffic->across_bytes = dist_saturating_add(traffic->across_bytes, traffic->open.across_bytes);
  if (traffic->open.scratch_bytes > traffic->scratch_bytes)
    traffic->scratch_bytes = traffic->open.scratch_bytes;
  if (load(traffic->open) > load(traffic->busiest)) {
    traffic->busiest = traffic->open;
    traffic->busiest_rank = traffic->open_rank;
  }
  traffic->open = (DistUsage){0};
}

static void close_traffic(const DistExplanation *explanation, DistTraffic *traffic) {
  close_rank(traffic);
  traffic->has_nodes = explanation->program->ranks_per_node > 0;
}

static bool tally_op(DistProgram *program, DistTraffic *traffic, const DistInstruction *transfer) {
  size_t at = 0;
  while (at < traffic->ops.count && strcmp(traffic->ops.items[at].name, transfer->name) != 0)
    at++;
  if (at == traffic->ops.count &&
      !DIST_PUSH(program->pool, &traffic->ops, (DistOpTally){.name = transfer->name}))
    return false;
  DistOpTally *tally = &traffic->ops.items[at];
  tally->rank_count += tally->rank_count == 0 || tally->last_rank != transfer->rank;
  tally->last_rank = transfer->rank;
  int64_t rounds = dist_program_nominal(program, transfer->rounds);
  if (rounds > tally->rounds)
    tally->rounds = rounds;
  return true;
}

typedef struct Mapping {
  const DistExplanation *explanation;
  int64_t *map;
  int64_t times;
} Mapping;

static void map_send(void *state, uint32_t from, uint32_t to, int64_t bytes) {
  const Mapping *mapping = state;
  size_t ranks = mapping->explanation->ranks_per_cell;
  int64_t *cell = &mapping->map[from / ranks * mapping->explanation->map_side + to / ranks];
  *cell = dist_saturating_add(*cell, dist_saturating_multiply(bytes, mapping->times));
}

// Instructions come rank by rank.
static bool add_instruction(DistExplanation *explanation, DistTraffic *traffic,
                            const DistInstruction *instruction, int64_t times, bool with_map) {
  DistProgram *program = explanation->program;
  if (instruction->rank != traffic->open_rank)
    close_rank(traffic);
  traffic->open_rank = instruction->rank;
  dist_usage_add(program, &traffic->open, instruction, times);
  if (!dist_instruction_is_transfer(instruction))
    return true;
  if (with_map && !traffic->map)
    traffic->map = DIST_NEW(program->pool, int64_t, explanation->map_side * explanation->map_side);
  if (traffic->map)
    dist_visit_sends(program, instruction, map_send, &(Mapping){explanation, traffic->map, times});
  return tally_op(program, traffic, instruction);
}

// The instructions of a role that a reshard's entry tells of.
static const DistInstructions *find_told(DistExplanation *explanation,
                                         const DistRankProgram *role) {
  DistPool *pool = explanation->program->pool;
  DistInstructions *told = dist_map_get(&explanation->by_role, &role->rank, sizeof role->rank);
  if (told)
    return told;
  told = DIST_NEW(pool, DistInstructions, 1);
  for (size_t at = 0; told && at < role->instructions.count; at++) {
    DistInstruction *instruction = role->instructions.items[at];
    if (dist_map_get(&explanation->by_location, &instruction->location,
                     sizeof instruction->location))
      (void)DIST_PUSH(pool, told, instruction);
  }
  return dist_map_put(pool, &explanation->by_role, &role->rank, sizeof role->rank, told) ? told
                                                                                         : NULL;
}

static bool measure_rank(DistExplanation *explanation, const DistRankProgram *rank,
                         bool with_maps) {
  const DistInstructions *told = find_told(explanation, rank->role);
  bool ok = told != NULL;
  for (size_t at = 0; ok && at < told->count; at++) {
    DistLocation location = told->items[at]->location;
    DistReshard *reshard = dist_map_get(&explanation->by_location, &location, sizeof location);
    DistInstruction form = *dist_rank_form(rank, told->items[at]);
    form.rank = rank->rank;
    ok = add_instruction(explanation, &reshard->traffic, &form, 1, with_maps);
  }
  for (size_t at = 0; ok && at < rank->transfers.count; at++)
    ok = add_instruction(explanation, &explanation->traffic, rank->transfers.items[at],
                         (int64_t)rank->role->transfers.items[at]->uses, with_maps);
  if (!ok)
    return false;
  if (rank->role->copy_scratch_bytes > explanation->traffic.scratch_bytes)
    explanation->traffic.scratch_bytes = rank->role->copy_scratch_bytes;
  DistProgram *program = explanation->program;
  int64_t arena = dist_rank_arena_bytes(program, rank, dist_rank_usage(program, rank));
  if (arena > explanation->arena_bytes)
    explanation->arena_bytes = arena;
  return true;
}

bool dist_explanation_measure(DistExplanation *explanation, bool with_maps) {
  size_t world = explanation->program->world;
  explanation->ranks_per_cell = (world + DIST_MAP_SIDE - 1) / DIST_MAP_SIDE;
  explanation->map_side = (world + explanation->ranks_per_cell - 1) / explanation->ranks_per_cell;
  for (size_t rank = 0; rank < world; rank++)
    if (!measure_rank(explanation, &explanation->program->ranks[rank], with_maps))
      return false;
  close_traffic(explanation, &explanation->traffic);
  for (size_t index = 0; index < explanation->reshards.count; index++)
    close_traffic(explanation, &explanation->reshards.items[index]->traffic);
  return true;
}
