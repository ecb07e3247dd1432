#include "test/unit/plan/simulator.h"

#include <check.h>
#include <math.h>
#include <string.h>

enum { MAX_STAGE = 16 };

typedef struct Message {
  const double *values;
  int64_t count;
  int stage;
  struct Message *next;
} Message;

typedef struct Queue {
  Message *first, *last;
} Queue;

// One step of every rank.
typedef struct Machine {
  DistPool *pool;
  const Case *reshard;
  int64_t world;
  const DistStep *steps[MAX_WORLD];
  Piece operands[MAX_WORLD], results[MAX_WORLD];
  Queue queues[MAX_WORLD][MAX_WORLD];
} Machine;

// Check's own assertions log every success, which is too slow here.
#define REQUIRE(machine, condition)                                                                \
  do {                                                                                             \
    if (!(condition))                                                                              \
      ck_abort_msg("not %s: %s", #condition, case_text((machine)->pool, (machine)->reshard));      \
  } while (0)

typedef struct Region {
  const int64_t *offsets, *sizes;
} Region;

// Where in `piece` the i-th element of a region lies.
static int64_t locate(Machine *machine, const Piece *piece, Region region, int64_t i) {
  int64_t index = 0, stride = 1;
  for (int dim = machine->reshard->shape.dim_count - 1; dim >= 0; dim--) {
    int64_t size = region.sizes[dim] == DIST_DYNAMIC ? DYNAMIC_EXTENT : region.sizes[dim];
    REQUIRE(machine, region.offsets[dim] >= 0 && region.offsets[dim] + size <= piece->sizes[dim]);
    index += (region.offsets[dim] + i % size) * stride;
    stride *= piece->sizes[dim];
    i /= size;
  }
  REQUIRE(machine, piece->is_held);
  return index;
}

static void post(Machine *machine, int64_t from, int64_t to, Message message) {
  REQUIRE(machine, to >= 0 && to < machine->world && to != from);
  Queue *queue = &machine->queues[from][to];
  Message *copy = dist_pool_copy(machine->pool, &message, 1, sizeof message);
  *(queue->first ? &queue->last->next : &queue->first) = copy;
  queue->last = copy;
}

static const double *collect(Machine *machine, int64_t from, int64_t to, int stage, int64_t count) {
  const Message *message = machine->queues[from][to].first;
  REQUIRE(machine, message && message->stage == stage - 1 && message->count == count);
  machine->queues[from][to].first = message->next;
  return message->values;
}

static bool is_fill(const DistRoute *route) {
  return !route->read && route->from.count == 0;
}

static void run_route(Machine *machine, int64_t rank, const DistRoute *route) {
  int64_t volume = 1;
  for (int dim = 0; dim < machine->reshard->shape.dim_count; dim++)
    volume *= route->size[dim] == DIST_DYNAMIC ? DYNAMIC_EXTENT : route->size[dim];
  DistPart part = route->part;
  REQUIRE(machine,
          volume > 0 && 0 <= part.begin && part.begin < part.end && part.end <= part.count);
  REQUIRE(machine, route->reduce != DIST_REDUCE_AVG && (route->write || route->to.count));
  int64_t first = part.begin * volume / part.count, count = part.end * volume / part.count - first;
  Piece *operand = &machine->operands[rank], *result = &machine->results[rank];
  double *values = DIST_NEW(machine->pool, double, (size_t)count);
  for (int64_t i = 0; i < count; i++)
    values[i] =
        route->read
            ? operand
                  ->values[locate(machine, operand, (Region){route->read, route->size}, first + i)]
            : oracle_identity(route->reduce);
  for (size_t peer = 0; peer < route->from.count; peer++) {
    const double *arrived = collect(machine, route->from.items[peer], rank, route->stage, count);
    for (int64_t i = 0; i < count; i++)
      values[i] = oracle_combine(route->reduce, values[i], arrived[i]);
  }
  for (int64_t i = 0; i < count; i++) {
    values[i] = values[i] * (double)route->scale_numerator / (double)route->scale_denominator;
    if (route->write)
      result->values[locate(machine, result, (Region){route->write, route->size}, first + i)] =
          values[i];
  }
  for (size_t peer = 0; peer < route->to.count; peer++)
    post(machine, rank, route->to.items[peer], (Message){values, count, route->stage, NULL});
}

static void copy_piece(Machine *machine, const Piece *from, Piece *to) {
  REQUIRE(machine,
          from->is_held && to->is_held && memcmp(from->sizes, to->sizes, sizeof to->sizes) == 0);
  memcpy(to->values, from->values, (size_t)to->count * sizeof *to->values);
}

// Stage -1 is the fills.
static void run_stage(Machine *machine, int64_t rank, int stage) {
  const DistStep *step = machine->steps[rank];
  const Piece *operand = &machine->operands[rank];
  Piece *result = &machine->results[rank];
  if (step->kind == DIST_TRANSFER_SEND && stage == 0) {
    REQUIRE(machine, operand->count > 0 && !result->is_held);
    post(machine, rank, step->peer, (Message){operand->values, operand->count, 0, NULL});
  }
  if (step->kind == DIST_TRANSFER_RECV && stage == 1)
    memcpy(result->values, collect(machine, step->peer, rank, 1, result->count),
           (size_t)result->count * sizeof(double));
  for (const DistRoute *route = step->routes; route != step->routes + step->route_count; route++)
    if ((is_fill(route) ? -1 : route->stage) == stage)
      run_route(machine, rank, route);
}

// Tile `member` of a piece that `tiles` cuts up, or all of it if that is NULL.
static Region tile(Machine *machine, const Piece *piece, const int64_t *tiles, int64_t member) {
  int64_t *offsets = DIST_NEW(machine->pool, int64_t, 2 * (size_t)DIST_MAX_DIMS),
          *sizes = offsets + DIST_MAX_DIMS;
  for (int dim = machine->reshard->shape.dim_count - 1; dim >= 0; dim--) {
    int64_t ways = tiles ? tiles[dim] : 1;
    REQUIRE(machine, piece->sizes[dim] % ways == 0);
    sizes[dim] = piece->sizes[dim] / ways;
    offsets[dim] = member % ways * sizes[dim];
    member /= ways;
  }
  REQUIRE(machine, member == 0 || !tiles);
  return (Region){offsets, sizes};
}

// Returns the rank's index in its group.
static int64_t check_group(Machine *machine, int64_t rank) {
  const DistStep *step = machine->steps[rank];
  int64_t own = -1;
  for (size_t i = 0; i < step->group.count; i++) {
    const DistStep *other = machine->steps[step->group.items[i]];
    REQUIRE(machine, other->kind == step->kind && other->reduce == step->reduce &&
                         other->peer == step->peer);
    REQUIRE(machine, other->group.count == step->group.count &&
                         memcmp(other->group.items, step->group.items,
                                step->group.count * sizeof rank) == 0);
    if (step->group.items[i] == rank)
      own = (int64_t)i;
  }
  REQUIRE(machine, own >= 0 && step->group.count >= 2);
  return own;
}

static void gather_in_place(Machine *machine, int64_t rank) {
  const DistStep *step = machine->steps[rank];
  Piece *result = &machine->results[rank];
  int64_t members = (int64_t)step->group.count, offsets[DIST_MAX_DIMS] = {0}, sizes[DIST_MAX_DIMS];
  int dim = 0;
  while (step->concat[dim] == 1)
    dim++;
  int64_t extent = result->sizes[dim];
  REQUIRE(machine, step->bounds ? step->bounds[0] == 0 && step->bounds[members] == extent
                                : extent % members == 0);
  memcpy(sizes, result->sizes, sizeof sizes);
  for (int64_t member = 0; member < members; member++) {
    const Piece *operand = &machine->operands[step->group.items[member]];
    REQUIRE(machine, machine->steps[step->group.items[member]]->bounds == step->bounds);
    offsets[dim] = step->bounds ? step->bounds[member] : extent / members * member;
    sizes[dim] = step->bounds ? step->bounds[member + 1] - offsets[dim] : extent / members;
    Region own = {offsets, sizes};
    for (int64_t i = 0; i < result->count / extent * sizes[dim]; i++)
      result->values[locate(machine, result, own, i)] =
          operand->values[locate(machine, operand, own, i)];
  }
}

static void run_collective(Machine *machine, int64_t rank) {
  const DistStep *step = machine->steps[rank];
  int64_t own = check_group(machine, rank), members = (int64_t)step->group.count;
  Piece *result = &machine->results[rank];
  if (step->in_place) {
    gather_in_place(machine, rank);
    return;
  }
  if (step->kind == DIST_TRANSFER_BROADCAST) {
    REQUIRE(machine, machine->operands[rank].is_held == (rank == step->peer) &&
                         machine->operands[step->peer].count > 0);
    if (result->is_held || rank != step->peer)
      copy_piece(machine, &machine->operands[step->peer], result);
    return;
  }
  REQUIRE(machine, result->is_held == (step->kind != DIST_TRANSFER_REDUCE || rank == step->peer));
  for (int64_t member = 0; result->is_held && member < members; member++) {
    const Piece *operand = &machine->operands[step->group.items[member]];
    Region from = tile(machine, operand, step->split, own),
           to = tile(machine, result, step->concat, member);
    REQUIRE(machine, operand->count > 0 && memcmp(from.sizes, to.sizes, sizeof result->sizes) == 0);
    for (int64_t i = 0; i < result->count / (step->concat ? members : 1); i++) {
      double value = operand->values[locate(machine, operand, from, i)];
      double *place = &result->values[locate(machine, result, to, i)];
      value /= step->reduce == DIST_REDUCE_AVG ? (double)members : 1;
      *place = step->concat || member == 0 ? value : oracle_combine(step->reduce, *place, value);
    }
  }
}

static void check_kind(Machine *machine, int64_t rank, Simulation *simulation) {
  const DistStep *step = machine->steps[rank];
  size_t peers = 0;
  if (step->kind == DIST_TRANSFER_RECV && simulation->stages == 0)
    simulation->stages = 1;
  for (size_t i = 0; i < step->route_count; i++) {
    peers += step->routes[i].from.count + step->routes[i].to.count;
    if (step->routes[i].stage > simulation->stages)
      simulation->stages = step->routes[i].stage;
  }
  REQUIRE(machine, step->kind == DIST_TRANSFER_EXCHANGE
                       ? peers > 0 || strcmp(step->rule, "spread") == 0
                       : peers == 0);
  if (step->kind == DIST_TRANSFER_IDLE || step->kind == DIST_TRANSFER_LOCAL)
    REQUIRE(machine, machine->results[rank].is_held == (step->kind == DIST_TRANSFER_LOCAL));
  REQUIRE(machine, dist_layout_identical(step->src, machine->steps[0]->src) &&
                       dist_layout_identical(step->dst, machine->steps[0]->dst));
  if (step->in_place && step->group.count > 0)
    simulation->stages = 2; // the tile's way to its owner, and from there
  simulation->kinds |= 1u << step->kind;
}

static void run_step(Machine *machine, Simulation *simulation) {
  for (int64_t rank = 0; rank < machine->world; rank++) {
    machine->results[rank] =
        oracle_piece(machine->pool, &machine->reshard->shape, machine->steps[rank]->dst, rank);
    check_kind(machine, rank, simulation);
    if (machine->steps[rank]->kind == DIST_TRANSFER_KEEP)
      copy_piece(machine, &machine->operands[rank], &machine->results[rank]);
    if (machine->steps[rank]->group.count)
      run_collective(machine, rank);
  }
  for (int stage = -1; stage <= MAX_STAGE; stage++)
    for (int64_t rank = 0; rank < machine->world; rank++)
      run_stage(machine, rank, stage);
  for (int64_t from = 0; from < machine->world; from++)
    for (int64_t to = 0; to < machine->world; to++)
      REQUIRE(machine, !machine->queues[from][to].first);
  memcpy(machine->operands, machine->results, sizeof machine->operands);
}

static void count_traffic(const Case *reshard, int64_t rank, DistSteps steps,
                          Simulation *simulation) {
  int64_t all_sent = 0, all_received = 0, sent, received;
  for (size_t i = 0; i < steps.count; i++) {
    dist_step_traffic(&steps.items[i], &reshard->shape, rank, &sent, &received);
    all_sent += sent;
    all_received += received;
  }
  int64_t busiest = all_sent > all_received ? all_sent : all_received;
  simulation->total_bytes += all_received;
  if (busiest > simulation->busiest_bytes)
    simulation->busiest_bytes = busiest;
}

Simulation *simulate(DistPool *pool, const Case *reshard, DistRequest *request) {
  Simulation *simulation = DIST_NEW(pool, Simulation, 1);
  Machine *machine = DIST_NEW(pool, Machine, 1);
  machine->pool = pool;
  machine->reshard = reshard;
  machine->world = case_world(reshard);
  REQUIRE(machine, machine->world > 0 && machine->world <= MAX_WORLD);
  DistSteps plans[MAX_WORLD] = {0};
  for (int64_t rank = 0; rank < machine->world; rank++) {
    plans[rank] = plan_rank(pool, request, rank);
    REQUIRE(machine, plans[rank].count == plans[0].count);
    count_traffic(reshard, rank, plans[rank], simulation);
  }
  oracle_inputs(pool, reshard, simulation->inputs);
  memcpy(machine->operands, simulation->inputs, sizeof machine->operands);
  const DistLayout *at = &reshard->src;
  for (size_t i = 0; i < plans[0].count; i++) {
    for (int64_t rank = 0; rank < machine->world; rank++)
      machine->steps[rank] = &plans[rank].items[i];
    REQUIRE(machine, dist_layout_identical(plans[0].items[i].src, at));
    run_step(machine, simulation);
    at = plans[0].items[i].dst;
  }
  REQUIRE(machine, dist_layout_identical(at, &reshard->dst));
  memcpy(simulation->outputs, machine->operands, sizeof machine->operands);
  const char *problem = oracle_judge(pool, reshard, simulation->inputs, simulation->outputs);
  if (problem)
    ck_abort_msg("%s: %s", problem, case_text(pool, reshard));
  return simulation;
}
