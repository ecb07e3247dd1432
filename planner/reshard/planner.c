// Picks a request's rule and runs it.
//
// A suitable user's rule wins. Next, a change that one named collective along one mesh axis can
// make takes that collective. Otherwise the fewest total bytes win, then the least busy rank, then
// registry order. `spread` stands in for `exchange` where it suits. Only the layouts decide, so all
// ranks agree.
#include "core/text.h"
#include "planner/reshard/axis_change.h"
#include "planner/reshard/jobs.h"
#include "planner/reshard/plan.h"
#include "planner/reshard/registry.h"
#include "planner/reshard/rules/rules.h"

enum { MAX_RULE_DEPTH = 32 };

// Users' rules may call each other by name, and so in a circle.
static bool enter(DistRequest *request, const DistRule *rule) {
  if (request->root->depth == MAX_RULE_DEPTH)
    return dist_request_fail(request, "rules call each other %d deep, at '%s'; is it a cycle?",
                             MAX_RULE_DEPTH, rule->name);
  request->root->depth++;
  return true;
}

static bool leave(DistRequest *request, bool result) {
  request->root->depth--;
  return result;
}

static bool has_failed(const DistRequest *request) {
  return request->root->error || request->pool->exhausted;
}

static bool suits(DistRequest *request, const DistRule *rule) {
  return enter(request, rule) && leave(request, rule->is_suitable(request));
}

static bool run(DistPlan *plan, DistRequest *request, const DistRule *rule) {
  return enter(request, rule) && leave(request, dist_plan_run_rule(plan, request, rule));
}

static bool count_rank(DistRequest *request, const DistRule *rule, int64_t rank, DistCost *cost) {
  DistPool pool = {0};
  DistPlan plan = {.pool = &pool, .root = request->root, .rank = rank};
  bool planned = run(&plan, request, rule);
  DistWide sent = 0, received = 0;
  for (size_t i = 0; planned && i < plan.steps.count; i++) {
    int64_t step_sent, step_received;
    dist_step_traffic(&plan.steps.items[i], &request->shape, rank, &step_sent, &step_received);
    sent += step_sent;
    received += step_received;
  }
  cost->total_bytes = dist_saturate(cost->total_bytes + received);
  cost->busiest_bytes =
      dist_saturate(dist_wide_max(cost->busiest_bytes, dist_wide_max(sent, received)));
  dist_pool_release(&pool);
  return planned;
}

static bool count_all_ranks(DistRequest *request, const DistRule *rule, DistCost *cost) {
  const DistMesh *src = &request->src.mesh, *dst = &request->dst.mesh;
  for (int64_t position = 0; position < dist_mesh_size(src); position++)
    if (!count_rank(request, rule, dist_mesh_rank(src, position), cost))
      return false;
  for (int64_t position = 0; position < dist_mesh_size(dst); position++) {
    int64_t rank = dist_mesh_rank(dst, position);
    if (dist_mesh_position(src, rank) < 0 && !count_rank(request, rule, rank, cost))
      return false;
  }
  return true;
}

static bool price(DistRequest *request, const DistRule *rule, DistCost *out_cost) {
  *out_cost = (DistCost){0};
  if (!rule->cost)
    return count_all_ranks(request, rule, out_cost);
  if (enter(request, rule) && leave(request, rule->cost(request, out_cost)))
    return true;
  return !has_failed(request) && dist_request_fail(request, "rule '%s' gave no cost", rule->name);
}

static bool is_cheaper(DistCost a, DistCost b) {
  return a.total_bytes != b.total_bytes ? a.total_bytes < b.total_bytes
                                        : a.busiest_bytes < b.busiest_bytes;
}

// NULL if none is suitable, or on failure. A rule with no rival is never asked its cost.
static const DistRule *cheapest(DistRequest *request, DistRules rules, bool first_wins) {
  const DistRule *best = NULL;
  DistCost best_cost = {0}, cost;
  bool is_priced = false;
  for (size_t i = 0; i < rules.count && !(best && first_wins); i++) {
    const DistRule *rule = rules.items[i];
    if (!suits(request, rule))
      continue;
    // It is at the bound, as the exchange after it is, with far fewer messages.
    if (rule == &dist_rule_spread)
      rules.count = i + 1;
    if (!best) {
      best = rule;
      continue;
    }
    if (!is_priced && !price(request, best, &best_cost))
      return NULL;
    is_priced = true;
    if (best_cost.total_bytes == 0)
      break;
    if (!price(request, rule, &cost))
      return NULL;
    if (rule == &dist_rule_spread ? cost.total_bytes < best_cost.total_bytes
                                  : is_cheaper(cost, best_cost)) {
      best = rule;
      best_cost = cost;
    }
  }
  return has_failed(request) ? NULL : best;
}

// Where a change along one axis suits a one-axis rule, that rule is the first suitable one.
// Only routes cast, and what is gathered in place must have its last type.
static const DistRule *builtin_rule(DistRequest *request) {
  if (!request->builtin_rule && request->options.cast)
    request->builtin_rule =
        request->options.cast == DIST_CAST_AT_SOURCE && suits(request, &dist_rule_spread)
            ? &dist_rule_spread
            : &dist_rule_exchange;
  if (!request->builtin_rule)
    request->builtin_rule =
        cheapest(request, dist_builtin_rules(), dist_change_is_one_axis_collective(request));
  return request->builtin_rule;
}

static const DistRule *chosen_rule(DistRequest *request) {
  if (!request->rule)
    request->rule = cheapest(request, dist_registry_user_rules(request->options.registry), false);
  if (!request->rule && !has_failed(request))
    request->rule = builtin_rule(request);
  return request->rule;
}

bool dist_request_suits_user_rule(DistRequest *request) {
  return (!request->views &&
          cheapest(request, dist_registry_user_rules(request->options.registry), true)) ||
         has_failed(request);
}

static const DistRule *named_rule(DistRequest *request, const char *name) {
  const DistRule *rule = name ? dist_registry_find(request->options.registry, name) : NULL;
  if (!rule)
    dist_request_fail(request, "there is no rule named '%s'", name ? name : "");
  return rule;
}

static const DistRule *delegate(DistRequest *request, const char *name) {
  if (!request)
    return NULL;
  if (!name)
    return builtin_rule(request);
  const DistRule *rule = named_rule(request, name);
  if (!rule || suits(request, rule))
    return rule;
  DistPool *pool = request->pool;
  dist_request_fail(request, "rule '%s' cannot take %s from %s to %s; ask dist_request_suits first",
                    name, dist_shape_text(pool, &request->shape),
                    dist_layout_text(pool, &request->src), dist_layout_text(pool, &request->dst));
  return NULL;
}

bool dist_request_suits(DistRequest *request, const char *rule_name) {
  const DistRule *rule = request ? named_rule(request, rule_name) : NULL;
  return rule && suits(request, rule);
}

bool dist_cost_delegate(DistCost *cost, DistRequest *request, const char *rule_name) {
  const DistRule *rule = delegate(request, rule_name);
  DistCost delegated;
  if (!rule || !price(request, rule, &delegated))
    return false;
  dist_cost_add(cost, delegated.total_bytes, delegated.busiest_bytes);
  return true;
}

bool dist_plan_delegate(DistPlan *plan, DistRequest *request, const char *rule_name) {
  const DistRule *rule = delegate(request, rule_name);
  return rule && run(plan, request, rule);
}

bool dist_request_plan(DistRequest *request, int64_t cur_rank, DistPool *pool,
                       DistSteps *out_steps) {
  const DistRule *rule = chosen_rule(request);
  DistPlan plan = {.pool = pool, .root = request->root, .rank = cur_rank};
  if (!rule || !run(&plan, request, rule))
    return false;
  *out_steps = (DistSteps){plan.steps.items, plan.steps.count};
  return true;
}

static bool summarize(DistRequest *request) {
  const DistRule *rule = chosen_rule(request);
  DistCost cost;
  int64_t least_bytes;
  if (!rule || !price(request, rule, &cost) || !dist_request_least_bytes(request, &least_bytes))
    return false;
  request->summary = (DistSummary){.rule = rule->name,
                                   .total_bytes = cost.total_bytes,
                                   .busiest_bytes = cost.busiest_bytes,
                                   .least_bytes = least_bytes};
  return true;
}

bool dist_request_summarize(DistRequest *request, DistSummary *out_summary) {
  if (!request->summary.rule && !summarize(request))
    return false;
  *out_summary = request->summary;
  return true;
}
