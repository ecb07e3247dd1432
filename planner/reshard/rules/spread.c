// To a layout with many replicas: a small exchange gives each of them one tile of its piece, and
// they gather the rest in place. planner/reshard/spread.h chooses the groups and tiles.
#include "planner/reshard/spread.h"
#include "planner/reshard/plan.h"
#include "planner/reshard/rules/rules.h"
#include "planner/reshard/tiling.h"

#include <string.h>

static bool is_suitable(DistRequest *request) {
  const DistSpread *spread = dist_request_spread(request);
  return spread && spread->is_suitable;
}

static bool add_cost(DistRequest *request, DistCost *cost) {
  dist_cost_add(cost, request->spread->cost.total_bytes, request->spread->cost.busiest_bytes);
  return true;
}

static bool add_delivery(DistPlan *plan, const DistDelivery *delivery) {
  DistBox box = {.dim_count = plan->open->shape.dim_count};
  memcpy(box.offset, delivery->offset, (size_t)box.dim_count * sizeof *box.offset);
  memcpy(box.size, delivery->size, (size_t)box.dim_count * sizeof *box.size);
  bool reads = delivery->sender == plan->rank, writes = delivery->receiver == plan->rank;
  DistRoute route = dist_box_route(&box, reads, writes);
  route.from = (DistRanks){&delivery->sender, !reads};
  route.to = (DistRanks){&delivery->receiver, !writes};
  route.stage = !reads;
  return dist_plan_add_route(plan, route);
}

static bool add_gather(DistRequest *request, const DistSpreadMember *member, DistPlan *plan) {
  DistStep step = {.kind = member ? DIST_TRANSFER_KEEP : DIST_TRANSFER_IDLE, .in_place = true};
  if (member && member->group.count > 0) {
    int64_t *tiles = DIST_NEW(plan->pool, int64_t, (size_t)request->shape.dim_count);
    for (int dim = 0; tiles && dim < request->shape.dim_count; dim++)
      tiles[dim] = dim == request->spread->dim ? (int64_t)member->group.count : 1;
    step.kind = DIST_TRANSFER_ALLGATHER;
    step.group = member->group;
    step.concat = tiles;
    step.bounds = member->bounds;
  }
  DistRequest *in_place = dist_request_between(request, &request->dst, &request->dst);
  return in_place && dist_plan_add_step(plan, in_place, step);
}

static bool add_steps(DistRequest *request, int64_t cur_rank, DistPlan *plan) {
  const DistSpread *spread = request->spread;
  int64_t source = dist_tiling_position(&request->tilings->src, cur_rank);
  int64_t target = dist_tiling_position(&request->tilings->dst, cur_rank);
  const DistSpreadMember *member = target < 0 ? NULL : &spread->members[target];
  bool ok = dist_plan_begin_moves(plan, request);
  for (const DistDelivery *out = source < 0 ? NULL : spread->sent[source].first; ok && out;
       out = out->next_sent)
    ok = add_delivery(plan, out);
  for (const DistDelivery *in = member ? member->received.first : NULL; ok && in;
       in = in->next_received)
    ok = add_delivery(plan, in);
  return ok && dist_plan_end_tile(plan) && add_gather(request, member, plan);
}

const DistRule dist_rule_spread = {"spread", is_suitable, add_cost, add_steps};
