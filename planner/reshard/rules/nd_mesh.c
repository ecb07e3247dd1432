// Several axes of one mesh changing in different ways: the one-axis rules in turn.
//
// Each subrequest moves some axes straight to their final placements, so there are at most as many
// subrequests as axes. Subrequests that shrink the pieces go first and those that grow them last,
// so that the least data moves. The rule is unsuitable if that does not reach the destination, or
// if the layouts on the way would take more than half of the scratch budget. It also leaves a
// change with no communication to `exchange`, which makes it in one copy.
#include "core/check.h"
#include "planner/reshard/axis_change.h"
#include "planner/reshard/plan.h"
#include "planner/reshard/rules/rules.h"

typedef struct Transition {
  DistPlacementKind from, to;
  const DistRule *rule;
} Transition;

static const Transition TRANSITIONS[] = {
    {DIST_REPLICATE, DIST_SHARD, &dist_rule_r_to_s},
    {DIST_PARTIAL, DIST_SHARD, &dist_rule_p_to_s},
    {DIST_SHARD, DIST_SHARD, &dist_rule_s_to_s},
    {DIST_PARTIAL, DIST_REPLICATE, &dist_rule_p_to_r},
    {DIST_SHARD, DIST_REPLICATE, &dist_rule_s_to_r},
    {DIST_SHARD, DIST_PARTIAL, &dist_rule_s_to_p},
    {DIST_REPLICATE, DIST_PARTIAL, &dist_rule_r_to_p},
};

typedef struct DistComposition {
  bool is_suitable;
  int subrequest_count;
  DistRequest *subrequests[DIST_MAX_AXES];
  const DistRule *rules[DIST_MAX_AXES];
  DistCost cost;
  DistLayout at;    // where the subrequests so far lead
  DistAxes pending; // the axes still to change
} DistComposition;

static bool try_subrequest(DistRequest *request, DistComposition *composition, DistAxes axes,
                           const DistRule *rule) {
  const DistAxisChange *change = request->axis_change;
  DistLayout next = composition->at;
  int order[DIST_MAX_AXES], count = dist_change_member_axes(change, &change->dst, order);
  for (int i = 0; i < count; i++)
    if (axes >> order[i] & 1)
      next = dist_layout_with(&next, order[i], change->dst.placements[order[i]]);
  if (dist_layout_check(request->pool, &next, next.mesh.axis_count) ||
      dist_layout_check_shape(request->pool, &next, &request->shape))
    return false;
  DistRequest *subrequest = dist_request_between(
      request, composition->subrequest_count ? &composition->at : &request->src,
      axes == composition->pending ? &request->dst : &next);
  if (!subrequest || !rule->is_suitable(subrequest) || !rule->cost(subrequest, &composition->cost))
    return false;
  composition->subrequests[composition->subrequest_count] = subrequest;
  composition->rules[composition->subrequest_count++] = rule;
  composition->at = next;
  composition->pending &= ~axes;
  return true;
}

// Axes that change alike go together if they can, and otherwise one by one.
static bool add_subrequest(DistRequest *request, DistComposition *composition) {
  const DistAxisChange *change = request->axis_change;
  for (size_t i = 0; i < sizeof TRANSITIONS / sizeof *TRANSITIONS; i++) {
    Transition transition = TRANSITIONS[i];
    DistAxes axes = composition->pending & dist_layout_axes(&change->src, transition.from) &
                    dist_layout_axes(&change->dst, transition.to);
    if (__builtin_popcount(axes) > 1 && try_subrequest(request, composition, axes, transition.rule))
      return true;
    for (int axis = 0; axis < DIST_MAX_AXES; axis++)
      if (axes >> axis & 1 && try_subrequest(request, composition, 1u << axis, transition.rule))
        return true;
  }
  return false;
}

static bool fits_scratch(const DistRequest *request, const DistComposition *composition) {
  int64_t budget =
      dist_scratch_budget(request->options.max_scratch, dist_request_shard_bytes(request), 0);
  int64_t operand = 0;
  for (int i = 0; i + 1 < composition->subrequest_count; i++) {
    int64_t result = dist_layout_shard_bytes(&composition->subrequests[i]->dst, &request->shape);
    if (operand + result > budget / 2)
      return false;
    operand = result;
  }
  return true;
}

static bool is_suitable(DistRequest *request) {
  if (request->composition)
    return request->composition->is_suitable;
  const DistAxisChange *change = dist_request_axis_change(request);
  // An intermediate with a `?` dim has no bound on its size.
  if (!change || __builtin_popcount(change->axes) < 2 || dist_shape_is_dynamic(&request->shape))
    return false;
  DistComposition *composition = DIST_NEW(request->pool, DistComposition, 1);
  if (!composition)
    return false;
  *composition = (DistComposition){.at = change->src, .pending = change->axes};
  while (composition->pending && add_subrequest(request, composition))
    continue;
  composition->is_suitable = !composition->pending && composition->cost.total_bytes > 0 &&
                             fits_scratch(request, composition);
  request->composition = composition;
  return composition->is_suitable;
}

static bool add_cost(DistRequest *request, DistCost *cost) {
  DistCost sum = request->composition->cost;
  dist_cost_add(cost, sum.total_bytes, sum.busiest_bytes);
  return true;
}

static bool add_steps(DistRequest *request, int64_t cur_rank, DistPlan *plan) {
  (void)cur_rank;
  const DistComposition *composition = request->composition;
  for (int i = 0; i < composition->subrequest_count; i++)
    if (!dist_plan_run_rule(plan, composition->subrequests[i], composition->rules[i]))
      return false;
  return true;
}

const DistRule dist_rule_nd_mesh = {"nd_mesh", is_suitable, add_cost, add_steps};
