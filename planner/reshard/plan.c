#include "planner/reshard/plan.h"

#include "core/text.h"

#include <inttypes.h>
#include <string.h>

bool dist_plan_add_step(DistPlan *plan, DistRequest *request, DistStep step) {
  step.rule = plan->rule;
  step.src = &request->src;
  step.dst = &request->dst;
  return dist_plan_end_moves(plan) && DIST_PUSH(plan->pool, &plan->steps, step);
}

DistRanks dist_plan_peer(DistPlan *plan, int64_t rank) {
  const int64_t *items = dist_pool_copy(plan->pool, &rank, 1, sizeof rank);
  return (DistRanks){items, items != NULL};
}

DistScale dist_request_scale(const DistRequest *request, int64_t copies) {
  DistScale scale = {dist_layout_divisor(&request->dst),
                     dist_layout_divisor(&request->src) * copies};
  int64_t common = dist_common_divisor(scale.numerator, scale.denominator);
  return (DistScale){scale.numerator / common, scale.denominator / common};
}

bool dist_plan_begin_moves(DistPlan *plan, DistRequest *request) {
  if (!request || !dist_plan_end_moves(plan))
    return false;
  plan->open = request;
  plan->has_operand =
      dist_layout_piece(plan->pool, &request->src, &request->shape, plan->rank, &plan->operand);
  plan->has_result =
      dist_layout_piece(plan->pool, &request->dst, &request->shape, plan->rank, &plan->result);
  memset(&plan->routes, 0, sizeof plan->routes);
  plan->written = 0;
  return !plan->pool->exhausted;
}

static DistPart lowest_terms(DistPart part) {
  if (part.end - part.begin == part.count)
    return (DistPart){0, 1, 1};
  int64_t common = dist_common_divisor(dist_common_divisor(part.count, part.end), part.begin);
  return (DistPart){part.begin / common, part.end / common, part.count / common};
}

DistRoute dist_box_route(const DistBox *box, bool reads, bool writes) {
  return (DistRoute){box->dim_count,
                     box->size,
                     reads ? box->offset : NULL,
                     writes ? box->offset : NULL,
                     .part = {0, 1, 1},
                     .scale_numerator = 1,
                     .scale_denominator = 1};
}

DistRoute dist_route_scaled(DistRoute route, DistScale scale) {
  route.scale_numerator = scale.numerator;
  route.scale_denominator = scale.denominator;
  return route;
}

static const int64_t *local_offsets(const DistRoute *route, const int64_t *offsets,
                                    const DistPiece *piece, int64_t *out_offsets) {
  DistBox box;
  box.dim_count = route->dim_count;
  memcpy(box.offset, offsets, (size_t)box.dim_count * sizeof *offsets);
  memcpy(box.size, route->size, (size_t)box.dim_count * sizeof *offsets);
  dist_piece_locate(piece, &box, out_offsets);
  return out_offsets;
}

bool dist_plan_add_route(DistPlan *plan, DistRoute route) {
  size_t dim_count = (size_t)route.dim_count, reads = route.read != NULL;
  int64_t *numbers = DIST_NEW(plan->pool, int64_t, dim_count * (1 + reads + (route.write != NULL)));
  if (!numbers)
    return false;
  route.size = memcpy(numbers, route.size, dim_count * sizeof *numbers);
  route.part = lowest_terms(route.part);
  if (reads + route.from.count > 1)
    route.reduce = dist_layout_operator(&plan->open->src);
  if (route.read)
    route.read = local_offsets(&route, route.read, &plan->operand, numbers + dim_count);
  if (route.write) {
    route.write =
        local_offsets(&route, route.write, &plan->result, numbers + dim_count * (1 + reads));
    plan->written += dist_route_volume(&route);
  }
  return DIST_PUSH(plan->pool, &plan->routes, route);
}

bool dist_plan_add_piece(DistPlan *plan, const DistPiece *piece, DistRoute route) {
  for (size_t i = 0; i < dist_piece_box_count(piece); i++) {
    DistBox box = dist_piece_box(piece, i, NULL);
    DistRoute each = route;
    each.dim_count = box.dim_count;
    each.size = box.size;
    each.read = route.read ? box.offset : NULL;
    each.write = route.write ? box.offset : NULL;
    if (!dist_plan_add_route(plan, each))
      return false;
  }
  return true;
}

// Under a partial, whatever no route writes must not count. The fill goes first, as it runs first.
static bool fill_result(DistPlan *plan) {
  static const int64_t origin[DIST_MAX_DIMS];
  DistBox buffer = dist_shape_box(&plan->result.shape);
  if (!dist_plan_add_route(plan, dist_box_route(&buffer, false, false)))
    return false;
  DistRoute *routes = plan->routes.items, fill = routes[plan->routes.count - 1];
  fill.write = origin;
  fill.reduce = dist_layout_operator(&plan->open->dst);
  memmove(routes + 1, routes, (plan->routes.count - 1) * sizeof *routes);
  routes[0] = fill;
  return true;
}

static bool writes_whole_result(const DistPlan *plan) {
  return !plan->has_result || plan->written == dist_shape_volume(&plan->result.shape);
}

static bool complete_result(DistPlan *plan) {
  if (writes_whole_result(plan))
    return true;
  int64_t volume = dist_shape_volume(&plan->result.shape);
  if (plan->written < volume && dist_layout_addends(&plan->open->dst) > 1)
    return fill_result(plan);
  return dist_request_fail(plan->root,
                           "rule '%s' writes %" PRId64 " elements on rank %" PRId64
                           ", whose piece has %" PRId64 "; write each of them once",
                           plan->rule, plan->written, plan->rank, volume);
}

static bool moves_all_of(const DistRoute *route, const DistShape *piece) {
  return route->part.count == 1 && route->scale_numerator == route->scale_denominator &&
         memcmp(route->size, piece->dims, (size_t)piece->dim_count * sizeof *piece->dims) == 0;
}

// A lone route that moves a whole piece unchanged needs no description.
static bool as_whole_piece(const DistPlan *plan, const DistRoute *route, DistStep *out_step) {
  size_t peers = route->from.count + route->to.count;
  if (route->read && !moves_all_of(route, &plan->operand.shape))
    return false;
  if (route->write && !moves_all_of(route, &plan->result.shape))
    return false;
  if (route->read && route->write && peers == 0)
    *out_step = (DistStep){.kind = DIST_TRANSFER_KEEP};
  else if (route->read && !plan->has_result && peers == 1 && route->stage == 0)
    *out_step = (DistStep){.kind = DIST_TRANSFER_SEND, .peer = route->to.items[0]};
  else if (!route->read && route->write && peers == 1 && route->stage == 1)
    *out_step = (DistStep){.kind = DIST_TRANSFER_RECV, .peer = route->from.items[0]};
  else
    return false;
  return true;
}

static DistStep step_of_routes(const DistPlan *plan) {
  DistStep step = {.kind = plan->has_result ? DIST_TRANSFER_LOCAL : DIST_TRANSFER_IDLE,
                   .routes = plan->routes.items,
                   .route_count = plan->routes.count};
  if (step.route_count == 1 && as_whole_piece(plan, step.routes, &step))
    return step;
  for (size_t i = 0; i < step.route_count; i++)
    if (step.routes[i].from.count + step.routes[i].to.count > 0)
      step.kind = DIST_TRANSFER_EXCHANGE;
  return step;
}

bool dist_plan_end_moves(DistPlan *plan) {
  DistRequest *request = plan->open;
  if (!request)
    return true;
  if (plan->pool->exhausted || !complete_result(plan))
    return false;
  plan->open = NULL;
  return dist_plan_add_step(plan, request, step_of_routes(plan));
}

bool dist_plan_end_tile(DistPlan *plan) {
  DistRequest *request = plan->open;
  DistStep step = {.kind = plan->has_result ? DIST_TRANSFER_LOCAL : DIST_TRANSFER_IDLE,
                   .routes = plan->routes.items,
                   .route_count = plan->routes.count};
  if (step.route_count > 0 || (plan->has_result && dist_shape_volume(&plan->result.shape) > 0))
    step.kind = DIST_TRANSFER_EXCHANGE;
  plan->open = NULL;
  return dist_plan_add_step(plan, request, step);
}

static bool check_chain(const DistPlan *plan, DistRequest *request, size_t first_step) {
  const DistLayout *at = &request->src;
  for (size_t i = first_step; i <= plan->steps.count; i++) {
    bool is_end = i == plan->steps.count;
    const DistLayout *next = is_end ? &request->dst : plan->steps.items[i].src;
    if (at != next && !dist_layout_equal(at, next))
      return dist_request_fail(request, "rule '%s' leaves the tensor as %s, but %s %s", plan->rule,
                               dist_layout_text(request->pool, at),
                               is_end ? "it must end as" : "its next step starts from",
                               dist_layout_text(request->pool, next));
    if (!is_end)
      at = plan->steps.items[i].dst;
  }
  return true;
}

bool dist_plan_run_rule(DistPlan *plan, DistRequest *request, const DistRule *rule) {
  if (!dist_plan_end_moves(plan))
    return false;
  const char *caller = plan->rule;
  size_t first_step = plan->steps.count;
  plan->rule = rule->name;
  bool planned = rule->plan(request, plan->rank, plan) && dist_plan_end_moves(plan) &&
                 check_chain(plan, request, first_step);
  plan->rule = caller;
  if (plan->pool->exhausted || request->pool->exhausted || plan->root->error)
    return false;
  return planned || dist_request_fail(request, "rule '%s' could not plan rank %" PRId64, rule->name,
                                      plan->rank);
}
