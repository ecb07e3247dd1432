#include "runtime/backends/staged/plan.h"

#include <stdlib.h>

static int compare_stages(const void *left, const void *right, void *context) {
  const DistrtRoute *routes = context;
  uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
  if (routes[a].stage != routes[b].stage)
    return routes[a].stage < routes[b].stage ? -1 : 1;
  return (a > b) - (a < b);
}

static bool allocate(DistrtPlan *plan, bool coalesce) {
  size_t routes = (size_t)plan->route_count;
  if (!distrt_staging_create(plan->routes, routes, coalesce, &plan->staging))
    return false;
  plan->route_plans = calloc(routes + 1, sizeof *plan->route_plans);
  plan->moves = calloc(routes + 1, sizeof *plan->moves);
  plan->routes_by_stage = calloc(routes + 1, sizeof *plan->routes_by_stage);
  plan->link_lists = calloc(plan->staging.link_count + 1, sizeof *plan->link_lists);
  // A route takes part in at most two hops.
  plan->steps = calloc(2 * routes + 1, sizeof *plan->steps);
  if (!plan->route_plans || !plan->moves || !plan->routes_by_stage || !plan->link_lists ||
      !plan->steps)
    return false;
  for (uint32_t r = 0; r < routes; r++) {
    const DistrtRoute *route = &plan->routes[r];
    plan->routes_by_stage[r] = r;
    plan->has_fills |= distrt_route_is_fill(route);
  }
  qsort_r(plan->routes_by_stage, routes, sizeof(uint32_t), compare_stages, (void *)plan->routes);
  return true;
}

static void cut_routes(DistrtPlan *plan, DistrtCut cut) {
  int64_t written = 0;
  size_t links = 0;
  plan->rounds = 0;
  for (int r = 0; r < plan->route_count; r++) {
    const DistrtRoute *route = &plan->routes[r];
    DistrtRoutePlan *cuts = &plan->route_plans[r];
    uint32_t size = (uint32_t)distrt_type_size(route->type);
    *cuts = (DistrtRoutePlan){.piece = (int64_t)distrt_staging_piece(route->count, size, cut),
                              .from_links = links,
                              .slot_links = links + route->from_count};
    links += route->from_count + route->to_count;
    if (!route->count || distrt_route_is_fill(route))
      continue;
    int64_t rounds = (route->count + cuts->piece - 1) / cuts->piece;
    plan->rounds = rounds > plan->rounds ? rounds : plan->rounds;
    if (route->write && written < DISTRT_MAX_BYTES)
      written += route->count * size;
  }
  plan->streaming = distrt_host_should_stream(written);
}

static void attach_links(DistrtPlan *plan) {
  const DistrtStaging *staging = &plan->staging;
  plan->has_loans = false;
  for (uint32_t m = 0; m < staging->message_count; m++) {
    const DistrtStagingMessage *message = &staging->messages[m];
    plan->has_loans |= message->lent;
    for (uint32_t i = 0; i < message->link_count; i++) {
      const DistrtStagingLink *link = &message->links[i];
      DistrtRoutePlan *route = &plan->route_plans[link->route];
      uint32_t index = (uint32_t)(link - staging->message_links);
      route->lends |= link->sends && message->lent;
      if (!link->sends) {
        plan->link_lists[route->from_links + link->position] = index;
        route->lands_in_place = message->place == DISTRT_PLACE_WRITE;
      } else if (message->place == DISTRT_PLACE_WRITE) {
        route->sent_from_result = true;
      } else if (message->place == DISTRT_PLACE_SLOT && message->owner == m) {
        plan->link_lists[route->slot_links + route->slot_count++] = index;
      }
    }
  }
}

static bool has_move(const DistrtPlan *plan, uint32_t r) {
  const DistrtRoute *route = &plan->routes[r];
  const DistrtRoutePlan *cuts = &plan->route_plans[r];
  return route->count && !distrt_route_is_fill(route) &&
         (cuts->slot_count || (route->write && !cuts->lands_in_place));
}

// Appends the moves of routes_by_stage[begin, end) that sends wait for, or else the others.
static uint32_t add_moves(DistrtPlan *plan, uint32_t count, int begin, int end, bool feed_sends) {
  for (int i = begin; i < end; i++) {
    uint32_t r = plan->routes_by_stage[i];
    const DistrtRoutePlan *cuts = &plan->route_plans[r];
    if (has_move(plan, r) && (cuts->slot_count || cuts->sent_from_result) == feed_sends)
      plan->moves[count++] = r;
  }
  return count;
}

static uint32_t skip_messages(const DistrtStaging *staging, uint32_t m, uint32_t hop, bool sends) {
  while (m < staging->message_count && staging->messages[m].links->hop == hop &&
         staging->messages[m].links->sends == sends)
    m++;
  return m;
}

// One step for each hop that has messages, and a last one for the moves that follow them all.
// What one step borrows the next gives back, even if it has nothing else to do.
static void list_steps(DistrtPlan *plan) {
  const DistrtStaging *staging = &plan->staging;
  uint32_t message = 0, move = 0;
  plan->step_count = 0;
  for (int route = 0; message < staging->message_count || route < plan->route_count;) {
    DistrtStep step = {.hop = UINT32_MAX, .first_receive = message, .first_move = move};
    if (message < staging->message_count)
      step.hop = staging->messages[message].links->hop;
    step.first_send = skip_messages(staging, message, step.hop, false);
    step.end_message = message = skip_messages(staging, step.first_send, step.hop, true);
    int first = route;
    while (route < plan->route_count &&
           (uint32_t)plan->routes[plan->routes_by_stage[route]].stage <= step.hop)
      route++;
    step.first_late_move = add_moves(plan, move, first, route, true);
    step.end_move = move = add_moves(plan, step.first_late_move, first, route, false);
    if (step.end_message > step.first_receive || step.end_move > step.first_move || plan->has_loans)
      plan->steps[plan->step_count++] = step;
  }
}

// Takes a second lane if it fits in what the compiler counted for this transfer.
static DistrtStatus size_lanes(DistrtPlan *plan, DistrtCut cut) {
  uint64_t bytes = distrt_staging_place(&plan->staging, cut);
  if (bytes > DISTRT_MAX_BYTES)
    return distrt_error(DISTRT_OUT_OF_MEMORY, "a transfer needs over 2^56 bytes of staging");
  uint64_t aligned = (bytes + 63) / 64 * 64;
  bool doubled =
      plan->rounds > 1 && 2 * aligned <= distrt_staging_bytes(&plan->staging, cut.rounds);
  plan->lane_count = doubled ? DISTRT_LANES : 1;
  plan->lane_bytes = (int64_t)(doubled ? aligned : bytes);
  plan->staging_bytes = plan->lane_count * plan->lane_bytes;
  return NULL;
}

DistrtStatus distrt_plan_update(DistrtPlan *plan, const DistrtTransfer *transfer,
                                uint64_t max_piece_bytes, DistrtLending lending) {
  bool exchange = transfer->kind == DISTRT_EXCHANGE;
  if (!exchange && !distrt_collective_lower(transfer, &plan->collective))
    return distrt_out_of_memory();
  plan->routes = exchange ? transfer->routes : plan->collective.routes;
  plan->route_count = exchange ? transfer->route_count : plan->collective.route_count;
  if (!plan->route_plans && !allocate(plan, !transfer->uncoalesced)) {
    distrt_plan_destroy(plan);
    return distrt_out_of_memory();
  }
  plan->staging.lending = lending;
  distrt_staging_update(&plan->staging);
  // A peer that takes these routes in several ops expects each to be whole before the next.
  DistrtCut cut = {(uint64_t)transfer->rounds,
                   transfer->uncoalesced ? UINT64_MAX : max_piece_bytes};
  cut_routes(plan, cut);
  attach_links(plan);
  list_steps(plan);
  if (plan->step_count == 0)
    plan->rounds = 0;
  return size_lanes(plan, cut);
}

void distrt_plan_destroy(DistrtPlan *plan) {
  distrt_collective_routes_destroy(&plan->collective);
  distrt_staging_destroy(&plan->staging);
  free(plan->route_plans);
  free(plan->steps);
  free(plan->moves);
  free(plan->routes_by_stage);
  free(plan->link_lists);
  *plan = (DistrtPlan){0};
}

bool *distrt_find_overlaps(const DistrtRankCode *code) {
  bool *overlaps = calloc((size_t)code->transfer_count + 1, sizeof *overlaps);
  int launched = 0, settled = 0;
  for (int i = 0; overlaps && i < code->instruction_count; i++) {
    const DistrtInstruction *instruction = &code->instructions[i];
    if (instruction->kind == DISTRT_EVENT_TRANSFER)
      launched++;
    if (instruction->kind == DISTRT_EVENT_WAIT && instruction->awaited->transfer.index >= settled)
      settled = instruction->awaited->transfer.index + 1;
    while (instruction->kind == DISTRT_EVENT_COMPUTE && settled < launched)
      overlaps[settled++] = true;
  }
  return overlaps;
}
