// Picks a request's rule and runs it.
//
// A suitable user's rule wins. Next, a change that one named collective along one mesh axis can
// make takes that collective. Otherwise the fewest total bytes win, then the least busy rank, then
// registry order. `spread` stands in for `exchange` where it suits. Only the layouts decide, so all
// ranks agree.
//
// Across nodes, the fewest bytes between them come before all that, so a named collective is taken
// at once only where no plan could send less.
#include "core/text.h"
#include "planner/reshard/axis_change.h"
#include "planner/reshard/node_holders.h"
#include "planner/reshard/node_routes.h"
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

// What is to be counted by planning every rank.
typedef struct Counting {
  const DistRule *rule;
  bool load, across;
} Counting;

static bool count_rank(DistRequest *request, Counting counting, int64_t rank, DistCost *cost) {
  DistPool pool = {0};
  DistPlan plan = {.pool = &pool, .root = request->root, .rank = rank};
  bool planned = run(&plan, request, counting.rule);
  DistWide sent = 0, received = 0;
  for (size_t i = 0; planned && i < plan.steps.count; i++) {
    const DistStep *step = &plan.steps.items[i];
    int64_t step_sent = 0, step_received = 0, across = 0;
    if (counting.load)
      dist_step_traffic(step, &request->shape, rank, &step_sent, &step_received);
    planned = !counting.across || dist_step_across(step, &request->shape, rank,
                                                   request->options.ranks_per_node, &pool, &across);
    sent += step_sent;
    received += step_received;
    cost->across_bytes = dist_saturate((DistWide)cost->across_bytes + across);
  }
  cost->total_bytes = dist_saturate(cost->total_bytes + received);
  cost->busiest_bytes =
      dist_saturate(dist_wide_max(cost->busiest_bytes, dist_wide_max(sent, received)));
  request->pool->exhausted |= pool.exhausted;
  dist_pool_release(&pool);
  return planned;
}

static bool count_all_ranks(DistRequest *request, Counting counting, DistCost *cost) {
  const DistMesh *src = &request->src.mesh, *dst = &request->dst.mesh;
  for (int64_t position = 0; position < dist_mesh_size(src); position++)
    if (!count_rank(request, counting, dist_mesh_rank(src, position), cost))
      return false;
  for (int64_t position = 0; position < dist_mesh_size(dst); position++) {
    int64_t rank = dist_mesh_rank(dst, position);
    if (dist_mesh_position(src, rank) < 0 && !count_rank(request, counting, rank, cost))
      return false;
  }
  return true;
}

static bool price_load(DistRequest *request, const DistRule *rule, DistCost *out_cost) {
  *out_cost = (DistCost){0};
  if (!rule->cost)
    return count_all_ranks(request, (Counting){rule, .load = true}, out_cost);
  if (enter(request, rule) && leave(request, rule->cost(request, out_cost)))
    return true;
  return !has_failed(request) && dist_request_fail(request, "rule '%s' gave no cost", rule->name);
}

static bool price(DistRequest *request, const DistRule *rule, DistCost *out_cost) {
  if (!price_load(request, rule, out_cost))
    return false;
  if (!request->spans_nodes || out_cost->total_bytes == 0) {
    out_cost->across_bytes = request->options.ranks_per_node == 1 ? out_cost->total_bytes : 0;
    return true;
  }
  // Without partials the exchange is at the bound, and a very large one is taken to be.
  bool has_partials =
      dist_layout_addends(&request->src) > 1 || dist_layout_addends(&request->dst) > 1;
  if (rule == &dist_rule_exchange && (!has_partials || dist_cells_take_many_routes(request->cells)))
    return dist_request_least_across_bytes(request, &out_cost->across_bytes);
  return count_all_ranks(request, (Counting){rule, .across = true}, out_cost);
}

// `spread` has two steps, so it must move less than its rival.
static bool is_cheaper(const DistRule *rule, DistCost a, DistCost b) {
  if (a.across_bytes != b.across_bytes)
    return a.across_bytes < b.across_bytes;
  return a.total_bytes != b.total_bytes || rule == &dist_rule_spread
             ? a.total_bytes < b.total_bytes
             : a.busiest_bytes < b.busiest_bytes;
}

// The best rule so far.
typedef struct Choice {
  const DistRule *rule;
  DistCost cost;
  bool is_priced;
  bool has_seen_spread;
} Choice;

// A rule with no rival is never asked its cost.
static bool price_choice(DistRequest *request, Choice *choice) {
  return choice->is_priced || (choice->is_priced = price(request, choice->rule, &choice->cost));
}

// Whether no plan sends less across nodes, or with `in_all` on either count. True after a failure.
static bool is_unbeaten(DistRequest *request, Choice *choice, bool in_all) {
  int64_t least_across, least = INT64_MAX;
  if (!price_choice(request, choice) || choice->cost.total_bytes == 0 ||
      !dist_request_least_across_bytes(request, &least_across) ||
      (in_all && !dist_request_least_bytes(request, &least)))
    return true;
  return choice->cost.across_bytes <= least_across && choice->cost.total_bytes <= least;
}

// Other rules have far fewer messages than the exchange, and `spread` is at the bound as it is.
static bool outdoes_exchange(DistRequest *request, Choice *choice) {
  if (!request->spans_nodes)
    return choice->has_seen_spread;
  const DistCells *cells = dist_request_cells(request);
  return !cells || dist_cells_take_many_routes(cells) || is_unbeaten(request, choice, true);
}

static bool challenge(DistRequest *request, Choice *choice, const DistRule *rule) {
  DistCost cost;
  if (!choice->rule) {
    choice->rule = rule;
    return true;
  }
  if (!price_choice(request, choice) || choice->cost.total_bytes == 0 ||
      !price(request, rule, &cost))
    return false;
  if (is_cheaper(rule, cost, choice->cost)) {
    choice->rule = rule;
    choice->cost = cost;
  }
  return true;
}

// NULL if none is suitable, or on failure.
static const DistRule *cheapest(DistRequest *request, DistRules rules, bool first_wins) {
  Choice choice = {0};
  for (size_t i = 0; i < rules.count; i++) {
    const DistRule *rule = rules.items[i];
    if (rule == &dist_rule_exchange && choice.rule && outdoes_exchange(request, &choice))
      break;
    if (!suits(request, rule))
      continue;
    choice.has_seen_spread |= rule == &dist_rule_spread;
    if (!challenge(request, &choice, rule) || first_wins)
      break;
  }
  return has_failed(request) ? NULL : choice.rule;
}

// Only routes cast, and what is gathered in place must have its last type.
static const DistRule *casting_rule(DistRequest *request) {
  bool spreads = request->options.cast == DIST_CAST_AT_SOURCE &&
                 suits(request, &dist_rule_spread) &&
                 outdoes_exchange(request, &(Choice){&dist_rule_spread, .has_seen_spread = true});
  return spreads ? &dist_rule_spread : &dist_rule_exchange;
}

// Where a change along one axis suits a one-axis rule, that rule is the first suitable one.
static const DistRule *builtin_rule(DistRequest *request) {
  if (request->builtin_rule)
    return request->builtin_rule;
  if (dist_rule_dynamic.is_suitable(request))
    return request->builtin_rule = &dist_rule_dynamic;
  bool is_named = !request->options.cast && dist_change_is_one_axis_collective(request);
  Choice first = {.rule = request->options.cast
                              ? casting_rule(request)
                              : cheapest(request, dist_builtin_rules(), is_named)};
  if (first.rule && is_named && request->spans_nodes && !is_unbeaten(request, &first, false))
    first.rule = cheapest(request, dist_builtin_rules(), false);
  return request->builtin_rule = has_failed(request) ? NULL : first.rule;
}

static const DistRule *chosen_rule(DistRequest *request) {
  if (!request->rule && dist_rule_dynamic.is_suitable(request))
    request->rule = &dist_rule_dynamic;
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
  if (!rule || !price_load(request, rule, &delegated))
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

// As everywhere in reports, each `?` counts as 1.
static bool summarize_dynamic(DistRequest *request) {
  DistShape shape = request->shape;
  for (int dim = 0; dim < shape.dim_count; dim++)
    shape.dims[dim] = shape.dims[dim] == DIST_DYNAMIC ? 1 : shape.dims[dim];
  DistRequest *least =
      dist_request_create(request->pool, &shape, &request->src, &request->dst, &request->options);
  if (!least)
    return false;
  least->root = request->root;
  least->rule = &dist_rule_exchange;
  if (!dist_request_summarize(least, &request->summary))
    return false;
  request->summary.rule = dist_rule_dynamic.name;
  return true;
}

static bool summarize(DistRequest *request) {
  const DistRule *rule = chosen_rule(request);
  if (rule == &dist_rule_dynamic)
    return summarize_dynamic(request);
  DistCost cost;
  int64_t least_bytes, least_across;
  if (!rule || !price(request, rule, &cost) || !dist_request_least_bytes(request, &least_bytes) ||
      !dist_request_least_across_bytes(request, &least_across))
    return false;
  if (dist_layout_addends(&request->dst) > 1 || cost.across_bytes < least_across)
    least_across = cost.across_bytes;
  request->summary = (DistSummary){.rule = rule->name,
                                   .total_bytes = cost.total_bytes,
                                   .busiest_bytes = cost.busiest_bytes,
                                   .least_bytes = least_bytes,
                                   .across_bytes = cost.across_bytes,
                                   .least_across_bytes = least_across};
  return true;
}

bool dist_request_summarize(DistRequest *request, DistSummary *out_summary) {
  if (!request->summary.rule && !summarize(request))
    return false;
  *out_summary = request->summary;
  return true;
}
