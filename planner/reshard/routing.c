#include "planner/reshard/routing.h"

#include "planner/reshard/node_routes.h"

// Past this many paths, loads are estimated so that planning stays quick.
enum { MOST_PATHS_TO_MEASURE = 1 << 18 };

typedef struct Load {
  DistWide sent, received;
} Load;

// A path touches whole groups of ranks. Charging the group, and correcting for the few ranks that
// differ, keeps the cost of a path constant.
typedef struct Ledger {
  const DistPaths *paths;
  size_t rank_count;
  Load *ranks;            // by source position, then by destination position for the rest
  DistWide *all_sent;     // by source block and replica: what each of its addends sends
  DistWide *all_received; // by destination block and addend: what each of its replicas receives
} Ledger;

typedef struct Outcome {
  DistWide total, busiest, most_received;
} Outcome;

static Load *load_of(const Ledger *ledger, int64_t rank) {
  const DistCells *cells = ledger->paths->cells;
  int64_t position = dist_tiling_position(cells->src, rank);
  if (position < 0)
    position = cells->src->rank_count + dist_tiling_position(cells->dst, rank);
  return &ledger->ranks[position];
}

// Charges the hops up to the owner.
static void charge_reduction(Ledger *ledger, const DistJob *job, const DistPath *path,
                             DistWide volume) {
  const DistCells *cells = ledger->paths->cells;
  int64_t block = job->cell->src.block;
  if (job->addend_count == cells->src->addends)
    ledger->all_sent[cells->src->holder_starts[block] + path->replica] += volume;
  else
    for (int64_t i = 0; i < job->addend_count; i++)
      load_of(ledger, dist_tiling_holders(cells->src, block, job->addends[i])[path->replica])
          ->sent += volume;

  Load *owner = load_of(ledger, path->owner);
  bool owner_holds = job->residents.count > 0 || ledger->paths->strategy.gathers;
  int64_t arrivals = job->addend_count - owner_holds;
  owner->sent -= owner_holds * volume;
  if (path->gatherer != path->owner) {
    load_of(ledger, path->gatherer)->received += (arrivals - 1) * volume;
    arrivals = 1;
  }
  // charge_job has every consumer receive the result, but the owner makes it.
  arrivals -= dist_tiling_holds(cells->dst, path->owner, job->cell->dst.block, job->target);
  owner->received += arrivals * volume;
}

static void charge_path(void *context, const DistJob *job, const DistPath *path) {
  Ledger *ledger = context;
  DistWide volume = path->part.end - path->part.begin;
  if (job->addend_count > 1)
    charge_reduction(ledger, job, path, volume);
  if (path->relay != path->owner)
    load_of(ledger, path->owner)->sent += volume;
  load_of(ledger, path->relay)->sent += path->receivers * volume;
}

static bool charge_job(void *context, const DistJob *job) {
  Ledger *ledger = context;
  const DistCell *cell = job->cell;
  ledger->all_received[cell->dst.block * ledger->paths->cells->dst->addends + job->target] +=
      cell->volume;
  for (int64_t i = 0; job->addend_count == 1 && i < job->residents.count; i++)
    ledger->ranks[job->residents.items[i].has.position].received -= cell->volume;
  dist_paths_visit(ledger->paths, job, -1, charge_path, ledger);
  return true;
}

static bool charge_cell(void *context, const DistCell *cell) {
  Ledger *ledger = context;
  return dist_jobs_visit(ledger->paths->jobs, cell, charge_job, ledger);
}

static Outcome settle(Ledger *ledger) {
  const DistTiling *src = ledger->paths->cells->src, *dst = ledger->paths->cells->dst;
  for (const DistHolding *has = src->holdings; has < src->holdings + src->holding_count; has++)
    ledger->ranks[has->position].sent +=
        ledger->all_sent[src->holder_starts[has->block] + has->replica];
  for (const DistHolding *wants = dst->holdings; wants < dst->holdings + dst->holding_count;
       wants++)
    load_of(ledger, dist_mesh_rank(dst->mesh, wants->position))->received +=
        ledger->all_received[wants->block * dst->addends + wants->addend];
  Outcome outcome = {0};
  for (size_t i = 0; i < ledger->rank_count; i++) {
    Load load = ledger->ranks[i];
    outcome.total += load.received;
    outcome.most_received = dist_wide_max(outcome.most_received, load.received);
    outcome.busiest = dist_wide_max(outcome.busiest, dist_wide_max(load.sent, load.received));
  }
  return outcome;
}

// The outcome is in bytes times the cells' unit.
static bool measure(const DistPaths *paths, Outcome *out_outcome) {
  const DistCells *cells = paths->cells;
  DistPool pool = {0};
  size_t src_count = (size_t)cells->src->rank_count, dst_count = (size_t)cells->dst->rank_count;
  Ledger ledger = {.paths = paths,
                   .rank_count = src_count + dst_count,
                   .ranks = DIST_NEW(&pool, Load, src_count + dst_count),
                   .all_sent = DIST_NEW(&pool, DistWide, (size_t)cells->src->holding_count),
                   .all_received = DIST_NEW(&pool, DistWide, (size_t)cells->dst->holding_count)};
  bool has_memory = ledger.ranks && ledger.all_sent && ledger.all_received;
  if (has_memory) {
    dist_cells_visit_all(cells, charge_cell, &ledger);
    Outcome outcome = settle(&ledger);
    int64_t bytes = dist_request_element_bytes(cells->request);
    *out_outcome =
        (Outcome){outcome.total * bytes, outcome.busiest * bytes, outcome.most_received * bytes};
  }
  cells->request->pool->exhausted |= !has_memory;
  dist_pool_release(&pool);
  return has_memory;
}

static bool is_good_enough(const DistPaths *paths, Outcome outcome) {
  const DistCells *cells = paths->cells;
  if (outcome.busiest > (DistWide)2 * cells->unit * dist_request_shard_bytes(cells->request))
    return false;
  if (outcome.busiest <= cells->request->options.small_bytes)
    return true;
  // With one addend, what a rank receives is just what it lacks: a lower bound for any plan.
  return paths->strategy.splits_cells &&
         (cells->src->addends > 1 || outcome.busiest <= 2 * outcome.most_received);
}

static bool is_worth_trying(const DistCells *cells, DistStrategy strategy, int64_t total_bytes) {
  DistWide average =
      (DistWide)total_bytes * cells->unit / (cells->src->rank_count + cells->dst->rank_count);
  return (strategy.splits_cells || average <= cells->request->options.small_bytes) &&
         (!strategy.gathers || cells->src->addends > 1) &&
         (!strategy.relays || cells->dst->replicas > 1);
}

static bool choose_by_measuring(DistRouting *routing) {
  static const DistStrategy FEWEST_HOPS_FIRST[] = {
      {.splits_cells = false},
      {.splits_cells = true},
      {.splits_cells = true, .relays = true},
      {.splits_cells = true, .gathers = true},
      {.splits_cells = true, .gathers = true, .relays = true},
  };
  DistPaths trial = routing->paths;
  const DistCells *cells = trial.cells;
  Outcome best = {.busiest = -1}, outcome;
  for (size_t i = 0; i < sizeof FEWEST_HOPS_FIRST / sizeof *FEWEST_HOPS_FIRST; i++) {
    trial.strategy = FEWEST_HOPS_FIRST[i];
    if (!is_worth_trying(cells, trial.strategy, routing->cost.total_bytes))
      continue;
    if (!measure(&trial, &outcome))
      return false;
    bool is_final = is_good_enough(&trial, outcome);
    if (is_final || best.busiest < 0 || outcome.busiest < best.busiest) {
      best = outcome;
      routing->paths.strategy = trial.strategy;
    }
    if (is_final)
      break;
  }
  routing->cost = (DistCost){dist_saturate(best.total / cells->unit),
                             .busiest_bytes = dist_saturate(best.busiest / cells->unit)};
  return true;
}

// With every hop, a rank moves at most a source shard and a destination shard.
static void choose_by_estimate(DistRouting *routing) {
  const DistCells *cells = routing->paths.cells;
  const DistRequest *request = cells->request;
  DistWide src_shard = dist_layout_shard_bytes(&request->src, &request->shape);
  DistWide dst_shard = dist_layout_shard_bytes(&request->dst, &request->shape);
  DistWide direct = src_shard * cells->dst->replicas / cells->src->replicas;
  bool gathers = cells->src->addends > 1;
  bool relays = cells->dst->replicas > 1 && (gathers || direct > 2 * dst_shard);
  routing->paths.strategy = (DistStrategy){true, gathers, relays};
  routing->cost.busiest_bytes =
      dist_saturate(gathers || relays ? src_shard + dst_shard : dist_wide_max(direct, dst_shard));
}

const DistRouting *dist_request_routing(DistRequest *request) {
  if (request->routing)
    return request->routing;
  const DistCells *cells = dist_request_cells(request);
  DistRouting *routing = DIST_NEW(request->pool, DistRouting, 1);
  if (!cells || !routing || !dist_paths_init(cells, &routing->paths) ||
      !dist_request_least_bytes(request, &routing->cost.total_bytes))
    return NULL;
  DistWide path_count = cells->count * dist_least(cells->src->replicas, cells->dst->replicas);
  if (cells->dst->addends > 1 && cells->src->addends > 1)
    path_count *= cells->src->addends + cells->dst->addends;
  if (path_count > MOST_PATHS_TO_MEASURE || dist_request_routes_by_nodes(request))
    choose_by_estimate(routing);
  else if (!choose_by_measuring(routing))
    return NULL;
  request->routing = routing;
  return routing;
}
