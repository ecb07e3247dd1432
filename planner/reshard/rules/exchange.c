// The general rule, for any two layouts. It is one step and needs no intermediate tensor.
//
// Source and destination blocks intersect in cells (plan/cells.h). A cell is one or more jobs,
// which fix the total bytes at the lower bound (plan/jobs.h). Each part of a job takes a path
// (plan/paths.h), with as few hops as the busiest rank allows (plan/routing.h). Here a rank walks
// the paths of the cells that it holds or wants, and adds a route for each role that it has. All
// ranks walk in one order, so their routes match. Across nodes, node_routes.h takes the paths'
// place.
#include "planner/reshard/node_routes.h"
#include "planner/reshard/routing.h"
#include "planner/reshard/rules/rules.h"

typedef struct Walk {
  DistPlan *plan;
  const DistPaths *paths;
  DistHolding has, wants; // of the cell that is being walked
  bool holds_job, wants_job;
} Walk;

// The ranks with the path's addends, but for its gatherer and owner.
static DistRanks leaves(const Walk *walk, const DistJob *job, const DistPath *path) {
  int64_t *ranks = DIST_NEW(walk->plan->pool, int64_t, (size_t)job->addend_count);
  size_t count = 0;
  for (int64_t i = 0; ranks && i < job->addend_count; i++) {
    int64_t rank = dist_tiling_holders(walk->paths->cells->src, job->cell->src.block,
                                       job->addends[i])[path->replica];
    if (rank != path->gatherer && rank != path->owner)
      ranks[count++] = rank;
  }
  return (DistRanks){ranks, count};
}

static bool is_receiver(const Walk *walk, const DistJob *job, const DistPath *path, int64_t rank) {
  return rank != path->owner && rank != path->relay &&
         (job->addend_count > 1 ||
          !dist_tiling_holds(walk->paths->cells->src, rank, job->cell->src.block, *job->addends));
}

static DistRanks receivers(const Walk *walk, const DistJob *job, const DistPath *path) {
  int64_t *ranks = DIST_NEW(walk->plan->pool, int64_t, (size_t)path->receivers);
  size_t count = 0;
  for (int64_t i = path->first_consumer; ranks && i < path->end_consumer; i++)
    if (is_receiver(walk, job, path, job->consumers[i]))
      ranks[count++] = job->consumers[i];
  return (DistRanks){ranks, count};
}

static int owner_stage(const DistJob *job, const DistPath *path) {
  return (job->addend_count > 1) + (path->gatherer != path->owner);
}

// Running out of memory marks the plan's pool, which ends the walk at the next job.
static DistRoute path_route(const DistJob *job, const DistPath *path, bool reads, bool writes) {
  DistRoute route = dist_box_route(&job->cell->box, reads, writes);
  route.part = path->part;
  return route;
}

static void add_addend_route(const Walk *walk, const DistJob *job, const DistPath *path) {
  DistPlan *plan = walk->plan;
  bool gathers = plan->rank == path->gatherer;
  DistRoute route = path_route(job, path, true, false);
  route.stage = gathers;
  route.to = dist_plan_peer(plan, gathers ? path->owner : path->gatherer);
  if (gathers)
    route.from = leaves(walk, job, path);
  dist_plan_add_route(plan, route);
}

static void add_owner_route(const Walk *walk, const DistJob *job, const DistPath *path,
                            bool reads) {
  DistPlan *plan = walk->plan;
  DistRoute route = dist_route_scaled(
      path_route(job, path, reads, walk->wants_job && job->addend_count > 1), job->scale);
  route.stage = owner_stage(job, path);
  if (job->addend_count > 1)
    route.from = path->gatherer == path->owner ? leaves(walk, job, path)
                                               : dist_plan_peer(plan, path->gatherer);
  route.to =
      path->relay == path->owner ? receivers(walk, job, path) : dist_plan_peer(plan, path->relay);
  dist_plan_add_route(plan, route);
}

static void add_consumer_route(const Walk *walk, const DistJob *job, const DistPath *path) {
  DistPlan *plan = walk->plan;
  bool relays = plan->rank == path->relay;
  DistRoute route = path_route(job, path, false, true);
  route.from = dist_plan_peer(plan, relays ? path->owner : path->relay);
  route.stage = owner_stage(job, path) + 1 + (!relays && path->relay != path->owner);
  if (relays)
    route.to = receivers(walk, job, path);
  dist_plan_add_route(plan, route);
}

static void walk_path(void *context, const DistJob *job, const DistPath *path) {
  const Walk *walk = context;
  int64_t rank = walk->plan->rank;
  bool reads = walk->holds_job && walk->has.replica == path->replica;
  if (rank == path->owner) {
    add_owner_route(walk, job, path, reads);
    return;
  }
  if (reads)
    add_addend_route(walk, job, path);
  bool is_served = walk->wants_job && walk->wants.replica >= path->first_consumer &&
                   walk->wants.replica < path->end_consumer;
  if (rank == path->relay || (is_served && is_receiver(walk, job, path, rank)))
    add_consumer_route(walk, job, path);
}

static bool walk_job(void *context, const DistJob *job) {
  Walk *walk = context;
  const DistCell *cell = job->cell;
  walk->holds_job =
      walk->has.block == cell->src.block && dist_job_has_addend(job, walk->has.addend);
  walk->wants_job = walk->wants.block == cell->dst.block && walk->wants.addend == job->target;
  if (walk->holds_job && walk->wants_job && job->addend_count == 1)
    dist_plan_add_route(walk->plan,
                        dist_route_scaled(dist_box_route(&cell->box, true, true), job->scale));
  if (!walk->holds_job && !walk->wants_job)
    return true;
  if (dist_request_routes_by_nodes(walk->paths->cells->request))
    return dist_plan_add_node_routes(walk->plan, walk->paths->cells, job);
  dist_paths_visit(walk->paths, job, walk->holds_job ? -1 : walk->wants.replica, walk_path, walk);
  return !walk->plan->pool->exhausted;
}

static bool walk_cell(void *context, const DistCell *cell) {
  Walk *walk = context;
  const DistCells *cells = walk->paths->cells;
  walk->has = dist_tiling_holding_of(cells->src, walk->plan->rank, cell->src.block);
  walk->wants = dist_tiling_holding_of(cells->dst, walk->plan->rank, cell->dst.block);
  return dist_jobs_visit(walk->paths->jobs, cell, walk_job, walk);
}

static bool is_suitable(DistRequest *request) {
  (void)request;
  return true;
}

static bool add_cost(DistRequest *request, DistCost *cost) {
  const DistRouting *routing = dist_request_routing(request);
  if (routing)
    dist_cost_add(cost, routing->cost.total_bytes, routing->cost.busiest_bytes);
  return routing != NULL;
}

static bool add_steps(DistRequest *request, int64_t cur_rank, DistPlan *plan) {
  const DistRouting *routing = dist_request_routing(request);
  if (!routing || !dist_plan_begin_moves(plan, request))
    return false;
  Walk walk = {.plan = plan, .paths = &routing->paths};
  return dist_cells_visit_rank(routing->paths.cells, plan->pool, cur_rank, walk_cell, &walk);
}

const DistRule dist_rule_exchange = {"exchange", is_suitable, add_cost, add_steps};
