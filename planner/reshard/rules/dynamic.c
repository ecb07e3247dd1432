// Any request with a `?` dim that a layout cuts. Where its pieces end is known only at run time, so
// other rules plan a *model* of it, in which that dim is whole and extra dims count its pieces.
//
// If one layout's cuts begin with all of the other's, one extra dim counts the finer pieces.
// Otherwise any source piece may meet any destination piece, and each side gets a dim. Either way a
// route of the model lies in one piece of each side, and stands for what those two have in common.
#include "planner/reshard/axis_change.h"
#include "planner/reshard/plan.h"
#include "planner/reshard/rules/rules.h"

#include <string.h>

typedef struct Counter {
  int dim;        // the extra one
  int64_t length; // of a piece, in that
} Counter;

typedef struct DistDynamicModel {
  DistRequest *request;
  bool is_within_pieces; // so that no rank needs to know where they lie
  size_t count;
  DistDynamicCut cuts[DIST_MAX_DIMS];
  Counter counters[DIST_MAX_DIMS][2];
} DistDynamicModel;

static bool is_suitable(DistRequest *request) {
  return dist_layout_cuts_dynamic(&request->src, &request->shape) ||
         dist_layout_cuts_dynamic(&request->dst, &request->shape);
}

static bool add_counters(DistShape *shape, const DistDynamicCut *cut, Counter *out_counters) {
  bool nests = dist_ways_nest(&cut->ways[0], &cut->ways[1]);
  int64_t pieces[] = {dist_ways_pieces(&cut->ways[0]), dist_ways_pieces(&cut->ways[1])};
  for (int side = 0; side < 2; side++) {
    if (side == 0 || !nests) {
      if (shape->dim_count == DIST_MAX_DIMS)
        return false;
      shape->dims[shape->dim_count++] = nests ? dist_most(pieces[0], pieces[1]) : pieces[side];
    }
    int dim = shape->dim_count - 1;
    out_counters[side] = (Counter){dim, shape->dims[dim] / pieces[side]};
  }
  return true;
}

static bool is_within_pieces(DistRequest *model, int first_counter) {
  const DistAxisChange *change = dist_request_axis_change(model);
  if (!change || !change->on_one_mesh || !change->is_within_groups)
    return false;
  for (int axis = 0; axis < change->src.mesh.axis_count; axis++) {
    const DistPlacement sides[] = {change->src.placements[axis], change->dst.placements[axis]};
    for (int side = 0; side < 2; side++)
      if (change->axes >> axis & 1 && sides[side].kind == DIST_SHARD &&
          sides[side].dim >= first_counter)
        return false;
  }
  return true;
}

static const DistDynamicModel *model_of(DistRequest *request) {
  if (request->dynamic_model)
    return request->dynamic_model;
  DistDynamicModel *model = DIST_NEW(request->pool, DistDynamicModel, 1);
  DistShape shape = request->shape;
  DistLayout layouts[] = {request->src, request->dst};
  for (int dim = 0; model && dim < request->shape.dim_count; dim++) {
    DistDynamicCut cut = {dim, .ways = {dist_layout_ways_of(&request->src, dim),
                                        dist_layout_ways_of(&request->dst, dim)}};
    if (shape.dims[dim] != DIST_DYNAMIC || cut.ways[0].count + cut.ways[1].count == 0)
      continue;
    Counter *counters = model->counters[model->count];
    if (!add_counters(&shape, &cut, counters)) {
      dist_request_fail(request,
                        "each `?` dim that is cut counts as up to three towards the limit of %d "
                        "dims; merge some dims, or give that one a size",
                        DIST_MAX_DIMS);
      return NULL;
    }
    model->cuts[model->count++] = cut;
    for (int side = 0; side < 2; side++)
      for (int axis = 0; axis < layouts[side].mesh.axis_count; axis++)
        if (layouts[side].placements[axis].kind == DIST_SHARD &&
            layouts[side].placements[axis].dim == dim)
          layouts[side].placements[axis].dim = counters[side].dim;
  }
  DistRequest *inner =
      model ? dist_request_create(request->pool, &shape, layouts, layouts + 1, &request->options)
            : NULL;
  if (!inner)
    return NULL;
  inner->root = request->root;
  model->request = inner;
  model->is_within_pieces = is_within_pieces(inner, request->shape.dim_count);
  return request->dynamic_model = model;
}

// A send or a receive as the route that it is, so that it can say which pieces meet.
static bool spell_message(DistPlan *plan, const DistRequest *model, DistStep *step) {
  bool sends = step->kind == DIST_TRANSFER_SEND;
  DistBox *box = DIST_NEW(plan->pool, DistBox, 1);
  if (!box)
    return false;
  DistShape piece;
  dist_layout_local_shape(sends ? &model->src : &model->dst, &model->shape, plan->rank, &piece);
  *box = dist_shape_box(&piece);
  DistRoute route = dist_box_route(box, sends, !sends);
  route.stage = !sends;
  *(sends ? &route.to : &route.from) = dist_plan_peer(plan, step->peer);
  *step = (DistStep){DIST_TRANSFER_EXCHANGE, .route_count = 1};
  step->routes = dist_pool_copy(plan->pool, &route, 1, sizeof route);
  return !plan->pool->exhausted;
}

// A route's offsets are in the rank's own pieces. It may lack the side whose piece is asked for,
// but the other side's piece then spans that side's counter, or shares it.
static bool find_meetings(DistPlan *plan, const DistDynamicModel *model, DistStep *step) {
  const DistLayout *layouts[] = {&model->request->src, &model->request->dst};
  DistDynamicCut *cuts = dist_pool_copy(plan->pool, model->cuts, model->count, sizeof *cuts);
  int64_t *pieces = DIST_NEW(plan->pool, int64_t, 2 * step->route_count * model->count);
  for (size_t i = 0; cuts && pieces && i < model->count; i++) {
    const Counter *counters = model->counters[i];
    for (int side = 0; side < 2; side++)
      cuts[i].own[side] = dist_layout_piece_number(layouts[side], counters[side].dim, plan->rank);
    cuts[i].meetings = pieces;
    for (size_t at = 0; at < step->route_count; at++) {
      const DistRoute *route = &step->routes[at];
      int known = route->read ? 0 : 1;
      for (int side = 0; side < 2; side++) {
        int64_t position = (known ? route->write : route->read)[counters[side].dim];
        if (counters[side].dim == counters[known].dim)
          position += cuts[i].own[known] * counters[known].length;
        *pieces++ = position / counters[side].length;
      }
    }
  }
  step->dynamic_cuts = cuts;
  step->dynamic_cut_count = model->count;
  return !plan->pool->exhausted;
}

// The extra dims come last, so they are simply left off.
static bool leave_model(DistPlan *plan, const DistDynamicModel *model, DistRequest *request,
                        DistStep step) {
  if (!model->is_within_pieces) {
    if ((step.kind == DIST_TRANSFER_SEND || step.kind == DIST_TRANSFER_RECV) &&
        !spell_message(plan, model->request, &step))
      return false;
    if (step.kind > DIST_TRANSFER_KEEP && !find_meetings(plan, model, &step))
      return false;
  }
  DistRoute *routes = dist_pool_copy(plan->pool, step.routes, step.route_count, sizeof *routes);
  for (size_t at = 0; routes && at < step.route_count; at++)
    routes[at].dim_count = request->shape.dim_count;
  step.routes = routes;
  return !plan->pool->exhausted && dist_plan_add_step(plan, request, step);
}

static bool add_steps(DistRequest *request, int64_t cur_rank, DistPlan *plan) {
  const DistDynamicModel *model = model_of(request);
  DistPlan inner = {.pool = plan->pool, .root = plan->root, .rank = cur_rank};
  if (!model)
    return false;
  bool is_named = model->is_within_pieces && (!dist_request_axis_change(model->request)->axes ||
                                              dist_change_is_one_axis_collective(model->request));
  if (!dist_plan_delegate(&inner, model->request, is_named ? NULL : dist_rule_exchange.name))
    return false;
  // With a `?` dim no rule has an intermediate, so there is one step at most.
  return inner.steps.count == 0
             ? dist_layout_identical(&request->src, &request->dst)
             : inner.steps.count == 1 && leave_model(plan, model, request, *inner.steps.items);
}

const DistRule dist_rule_dynamic = {"dynamic", is_suitable, NULL, add_steps};
