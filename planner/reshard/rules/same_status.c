// Whole blocks changing owner: the same placements on another mesh, or a permutation within one.
//
// A rank that already holds its new block keeps it. The others pair off, in replica order, with
// that block's holders that are giving it up. So a rank sends at most once and receives at most
// once; if it does both, they are one exchange and cannot deadlock.
#include "planner/reshard/plan.h"
#include "planner/reshard/rules/rules.h"
#include "planner/reshard/tiling.h"

static bool add_cost(DistRequest *request, DistCost *cost) {
  const DistTilings *tilings = request->tilings;
  DistWide total = 0, busiest = 0;
  for (int64_t i = 0; i < tilings->dst.holding_count; i++) {
    DistHolding holding = tilings->dst.holdings[i];
    int64_t rank = dist_mesh_rank(tilings->dst.mesh, holding.position);
    if (dist_tiling_holds(&tilings->src, rank, holding.block, holding.addend))
      continue;
    int64_t bytes =
        dist_tiling_volume(&tilings->dst, holding.block) * dist_request_element_bytes(request);
    total += bytes;
    busiest = dist_wide_max(busiest, bytes);
  }
  dist_cost_add(cost, dist_saturate(total), dist_saturate(busiest));
  return true;
}

static bool is_suitable(DistRequest *request) {
  const DistTilings *tilings =
      dist_request_has_same_addends(request) ? dist_request_tilings(request) : NULL;
  if (!tilings || !dist_tilings_have_same_blocks(tilings) ||
      tilings->dst.replicas > tilings->src.replicas)
    return false;
  // Dropping replicas and moving nothing is sub_mesh.
  DistCost cost = {0};
  return tilings->dst.replicas == tilings->src.replicas ||
         (add_cost(request, &cost) && cost.total_bytes > 0);
}

// The rank on the `other` side that is paired with `holding`, or -1.
static int64_t partner(const DistTiling *own, DistHolding holding, const DistTiling *other) {
  int64_t waiting =
      dist_tiling_count_lacking(own, other, holding.block, holding.addend, holding.replica);
  const int64_t *candidates = dist_tiling_holders(other, holding.block, holding.addend);
  for (int64_t i = 0; i < other->replicas; i++)
    if (!dist_tiling_holds(own, candidates[i], holding.block, holding.addend) && waiting-- == 0)
      return candidates[i];
  return -1;
}

static bool add_steps(DistRequest *request, int64_t cur_rank, DistPlan *plan) {
  const DistTiling *src = &request->tilings->src, *dst = &request->tilings->dst;
  DistHolding has = dist_tiling_holding(src, cur_rank), wants = dist_tiling_holding(dst, cur_rank);
  if (!dist_plan_begin_moves(plan, request))
    return false;
  if (wants.block >= 0 && wants.block == has.block && wants.addend == has.addend)
    return dist_plan_add_piece(plan, &plan->result, dist_piece_route(true, true));

  int64_t receiver = has.block >= 0 ? partner(src, has, dst) : -1;
  if (receiver >= 0) {
    DistRoute send = dist_piece_route(true, false);
    send.to = dist_plan_peer(plan, receiver);
    if (!dist_plan_add_piece(plan, &plan->operand, send))
      return false;
  }
  if (wants.block < 0)
    return true;
  DistRoute receive = dist_piece_route(false, true);
  receive.from = dist_plan_peer(plan, partner(dst, wants, src));
  receive.stage = 1;
  return dist_plan_add_piece(plan, &plan->result, receive);
}

const DistRule dist_rule_same_status = {"same_status", is_suitable, add_cost, add_steps};
