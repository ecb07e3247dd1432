#include "passes/explain/explanation.h"

#include "core/text.h"
#include "passes/pipeline/schedule.h"
#include "passes/reshard/plans.h"

#include <string.h>

// The `dist.name` of the argument that a value is a reshard of, or "".
static const char *tensor_name(DistPool *pool, MlirOperation function, MlirValue value) {
  enum { MOST_HOPS = 8 };
  for (int hop = 0; hop < MOST_HOPS && mlirValueIsAOpResult(value); hop++) {
    MlirOperation owner = dist_value_owner(value);
    if (!dist_op_is_reshard(owner) && dist_op_kind(owner) != DIST_OP_BARRIER)
      break;
    value = mlirOperationGetOperand(owner, mlirOpResultGetResultNumber(value));
  }
  if (!mlirValueIsABlockArgument(value))
    return "";
  MlirAttribute name = dist_function_attr(
      function, DIST_ARGUMENT, (size_t)mlirBlockArgumentGetArgNumber(value), DIST_ATTR_NAME);
  return DIST_IS_NULL(name) ? "" : dist_string_text(pool, mlirStringAttrGetValue(name));
}

static bool describe_move(DistPool *pool, MlirOperation op, size_t index, DistExplainedMove *move) {
  MlirValue result = mlirOperationGetResult(op, (intptr_t)index);
  dist_shape_from_type(mlirValueGetType(result), &move->shape);
  move->src =
      dist_layout_from_attr(dist_value_layout(mlirOperationGetOperand(op, (intptr_t)index)));
  move->dst = dist_layout_from_attr(dist_value_layout(result));
  return (dist_request_summarize(move->request, &move->summary) &&
          dist_request_plan(move->request, dist_mesh_rank(&move->dst.mesh, 0), pool,
                            &move->steps)) ||
         dist_op_error(op, "%s", dist_request_error(move->request));
}

static DistReshard *describe_reshard(DistPool *pool, MlirOperation function, MlirOperation op,
                                     DistRequest *const *requests, size_t count) {
  DistReshard *reshard = DIST_NEW(pool, DistReshard, 1);
  for (size_t index = 0; reshard && index < count; index++) {
    size_t at = 0;
    while (at < reshard->moves.count && reshard->moves.items[at].request != requests[index])
      at++;
    if (at == reshard->moves.count) {
      DistExplainedMove move = {
          .request = requests[index],
          .name = tensor_name(pool, function, mlirOperationGetOperand(op, (intptr_t)index))};
      if (!describe_move(pool, op, index, &move) || !DIST_PUSH(pool, &reshard->moves, move))
        return NULL;
    }
    reshard->moves.items[at].count++;
    reshard->tensor_count++;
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
    if (!dist_layout_attr_equivalent(dist_value_layout(mlirOperationGetOperand(op, index)),
                                     dist_value_layout(mlirOperationGetResult(op, index)),
                                     mlirValueGetType(mlirOperationGetResult(op, index))))
      return false;
  return true;
}

static bool add_reshard(DistExplanation *explanation, MlirOperation function, MlirOperation op,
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
    reshard = describe_reshard(pool, function, op, requests, count);
    if (!reshard || !track(explanation, op, reshard) ||
        !dist_map_put(pool, &explanation->by_moves, (void *)requests, key_size, reshard))
      return false;
  }
  explanation->least_bytes = dist_saturating_add(explanation->least_bytes, reshard->least_bytes);
  const char *place = dist_location_text(pool, mlirOperationGetLocation(op));
  const char *name = count == 1 ? tensor_name(pool, function, mlirOperationGetOperand(op, 0)) : "";
  return DIST_PUSH(pool, &reshard->places, *name ? dist_text(pool, "%s (%s)", place, name) : place);
}

bool dist_explanation_find_reshards(DistExplanation *explanation, MlirOperation function,
                                    const DistOptions *options) {
  explanation->from_lowered_files = false;
  explanation->pipeline = dist_op_attr(function, DIST_ATTR_PIPELINE);
  DIST_FOR_EACH_OP(op, dist_op_body(function)) {
    if (dist_op_is_reshard(op) && !add_reshard(explanation, function, op, options))
      return false;
  }
  return true;
}

static int64_t load(DistUsage usage) {
  return usage.sent_bytes > usage.received_bytes ? usage.sent_bytes : usage.received_bytes;
}

static void close_rank(DistTraffic *traffic) {
  traffic->total_bytes = dist_saturating_add(traffic->total_bytes, traffic->open.received_bytes);
  if (traffic->open.scratch_bytes > traffic->scratch_bytes)
    traffic->scratch_bytes = traffic->open.scratch_bytes;
  if (load(traffic->open) > load(traffic->busiest)) {
    traffic->busiest = traffic->open;
    traffic->busiest_rank = traffic->open_rank;
  }
  traffic->open = (DistUsage){0};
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
  close_rank(&explanation->traffic);
  for (size_t index = 0; index < explanation->reshards.count; index++)
    close_rank(&explanation->reshards.items[index]->traffic);
  return true;
}
