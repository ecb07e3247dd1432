// Between a mesh and a part of it, with the same blocks on both.
//
// To the part: replicas outside it drop their copy, and partials are reduced onto it. From the
// part: each holder broadcasts its block to an equal share of the ranks that join. A holder need
// not stay on the new mesh.
#include "planner/reshard/plan.h"
#include "planner/reshard/rules/rules.h"
#include "planner/reshard/tiling.h"

// Whether no rank goes from one block to another, or to or from an empty piece.
static bool ranks_keep_their_blocks(const DistTilings *tilings, bool and_addends) {
  for (int64_t position = 0; position < tilings->dst.rank_count; position++) {
    int64_t rank = dist_mesh_rank(tilings->dst.mesh, position);
    DistHolding has = dist_tiling_holding(&tilings->src, rank);
    DistHolding wants = dist_tiling_holding(&tilings->dst, rank);
    if (has.position >= 0 &&
        (has.block != wants.block || (and_addends && has.addend != wants.addend)))
      return false;
  }
  return true;
}

static bool is_reduction(const DistTilings *tilings) {
  return tilings->src.addends > 1 && tilings->dst.addends == 1;
}

static bool reduce_kind(const DistRequest *request, DistReduceKind *out_kind) {
  return dist_layout_reduce_along(&request->src, dist_layout_axes(&request->src, DIST_PARTIAL),
                                  out_kind);
}

static bool can_reduce(const DistRequest *request, const DistTilings *tilings) {
  DistReduceKind kind;
  if (tilings->dst.replicas > 1 || !reduce_kind(request, &kind))
    return false;
  for (int64_t block = 0; block < tilings->dst.block_count; block++)
    if (dist_tiling_holding(&tilings->src, *dist_tiling_holders(&tilings->dst, block, 0)).block < 0)
      return false;
  return true;
}

static bool is_suitable(DistRequest *request) {
  const DistTilings *tilings = dist_request_tilings(request);
  if (!tilings || !dist_tilings_have_same_blocks(tilings))
    return false;
  if (is_reduction(tilings))
    return ranks_keep_their_blocks(tilings, false) && can_reduce(request, tilings);
  return tilings->src.replicas != tilings->dst.replicas && dist_request_has_same_addends(request) &&
         ranks_keep_their_blocks(tilings, true);
}

static int64_t count_joiners(const DistTilings *tilings, int64_t block, int64_t addend) {
  return dist_tiling_count_lacking(&tilings->dst, &tilings->src, block, addend,
                                   tilings->dst.replicas);
}

static bool add_cost(DistRequest *request, DistCost *cost) {
  const DistTilings *tilings = request->tilings;
  DistWide total = 0, busiest = 0;
  for (int64_t block = 0; block < tilings->dst.block_count; block++) {
    DistWide bytes = dist_tiling_volume(&tilings->dst, block) * dist_request_element_bytes(request);
    int64_t hops = is_reduction(tilings) ? tilings->src.addends - 1 : 0;
    for (int64_t addend = 0; !is_reduction(tilings) && addend < tilings->dst.addends; addend++)
      hops += count_joiners(tilings, block, addend);
    total += hops * bytes;
    busiest = dist_wide_max(busiest, hops ? bytes : 0);
  }
  dist_cost_add(cost, dist_saturate(total), dist_saturate(busiest));
  return true;
}

// The addends in the root's replica take part.
static bool add_reduce(DistRequest *request, DistHolding has, DistPlan *plan) {
  const DistTiling *src = &request->tilings->src;
  int64_t root = *dist_tiling_holders(&request->tilings->dst, has.block, 0);
  if (dist_tiling_holding(src, root).replica != has.replica)
    return dist_plan_begin_moves(plan, request);
  int64_t *members = DIST_NEW(plan->pool, int64_t, (size_t)src->addends);
  if (!members)
    return false;
  for (int64_t addend = 0; addend < src->addends; addend++)
    members[addend] = dist_tiling_holders(src, has.block, addend)[has.replica];
  DistStep step = {.kind = DIST_TRANSFER_REDUCE,
                   .group =
                       dist_groups_intern(request->options.groups, members, (size_t)src->addends),
                   .peer = root};
  return reduce_kind(request, &step.reduce) && dist_plan_add_step(plan, request, step);
}

// Joiner i of n is served by replica i * replicas / n.
static bool add_broadcast(DistRequest *request, DistHolding has, DistHolding wants,
                          DistPlan *plan) {
  const DistTiling *src = &request->tilings->src, *dst = &request->tilings->dst;
  DistHolding holding = has.block >= 0 ? has : wants;
  int64_t joiners = count_joiners(request->tilings, holding.block, holding.addend),
          replica = has.replica;
  if (has.block < 0 && joiners > 0)
    replica = dist_tiling_count_lacking(dst, src, holding.block, holding.addend, holding.replica) *
              src->replicas / joiners;
  int64_t *members = DIST_NEW(plan->pool, int64_t, (size_t)(joiners / src->replicas) + 2);
  if (!members)
    return false;
  size_t count = 0;
  members[count++] = dist_tiling_holders(src, holding.block, holding.addend)[replica];
  const int64_t *consumers = dist_tiling_holders(dst, holding.block, holding.addend);
  for (int64_t i = 0, joiner = 0; joiner < joiners; i++)
    if (!dist_tiling_holds(src, consumers[i], holding.block, holding.addend) &&
        joiner++ * src->replicas / joiners == replica)
      members[count++] = consumers[i];

  DistStep step = {.kind = wants.block >= 0 ? DIST_TRANSFER_KEEP : DIST_TRANSFER_IDLE};
  if (count > 1)
    step = (DistStep){.kind = DIST_TRANSFER_BROADCAST,
                      .group = dist_groups_intern(request->options.groups, members, count),
                      .peer = members[0]};
  return dist_plan_add_step(plan, request, step);
}

static bool add_steps(DistRequest *request, int64_t cur_rank, DistPlan *plan) {
  const DistTilings *tilings = request->tilings;
  DistHolding has = dist_tiling_holding(&tilings->src, cur_rank);
  DistHolding wants = dist_tiling_holding(&tilings->dst, cur_rank);
  if (has.block < 0 && wants.block < 0)
    return dist_plan_begin_moves(plan, request);
  return is_reduction(tilings) ? add_reduce(request, has, plan)
                               : add_broadcast(request, has, wants, plan);
}

const DistRule dist_rule_sub_mesh = {"sub_mesh", is_suitable, add_cost, add_steps};
