#include "runtime/backends/transport/engine.h"

#include "runtime/host/memory.h"

#include <stdlib.h>

// A piece that has just been packed or received is still in the cache when it is next read.
// Lent pieces cost so little each that they can be shorter still, unless some cross a network.
enum { PIECE_BYTES = 512 * 1024, LENT_PIECE_BYTES = 256 * 1024 };

static DistrtLending lending_for(const DistrtEngine *engine, const DistrtTransfer *transfer) {
  bool copies = transfer->kind == DISTRT_EXCHANGE || transfer->kind == DISTRT_ALLGATHER ||
                transfer->kind == DISTRT_BROADCAST;
  return (DistrtLending){engine->neighbours->near,
                         copies ? (uint64_t)engine->channel->wire->lent_copy_bytes : 0};
}

// A program may have been planned with room for one piece of a reduce. Its chain takes two in each
// lane, so under a low limit they are shorter.
static uint64_t longest_piece(const DistrtEngine *engine, const DistrtTransfer *transfer,
                              uint64_t usual) {
  if (transfer->kind != DISTRT_REDUCE || !engine->max_scratch)
    return usual;
  uint64_t room = engine->max_scratch / 2 / DISTRT_LANES / (uint64_t)transfer->part_count;
  return room < sizeof(int64_t) ? sizeof(int64_t) : room < usual ? room : usual;
}

static int64_t most_requests(const DistrtPlan *plan) {
  int64_t count = (int64_t)plan->staging.link_count * DISTRT_EAGER_PARTS;
  for (int r = 0; r < plan->route_count; r++) {
    int64_t bytes = plan->route_plans[r].piece * (int64_t)distrt_type_size(plan->routes[r].type);
    count += bytes / DISTRT_PART_BYTES * (plan->routes[r].from_count + plan->routes[r].to_count);
  }
  return count;
}

static DistrtStatus prepare_transfer(DistrtEngine *engine, const DistrtTransfer *source,
                                     bool lends) {
  DistrtEngineTransfer *transfer = &engine->transfers[source->index];
  DistrtLending lending = lends ? lending_for(engine, source) : (DistrtLending){0};
  bool shortens = lends && engine->neighbours->one_host && !lending.least_bytes;
  uint64_t piece = longest_piece(engine, source, shortens ? LENT_PIECE_BYTES : PIECE_BYTES);
  DISTRT_TRY(distrt_plan_update(&transfer->plan, source, piece, lending));
  transfer->tagged = !source->uncoalesced || source->rounds > 1;
  for (DistrtEngineLane *lane = engine->lanes; lane < engine->lanes + DISTRT_LANES; lane++)
    if (!distrt_lane_reserve(&lane->addresses, &transfer->plan) ||
        !distrt_loans_reserve(&lane->loans, &transfer->plan) ||
        !distrt_requests_reserve(&lane->requests, most_requests(&transfer->plan)))
      return distrt_out_of_memory();
  return NULL;
}

// Plans every transfer, and sets the rank's scratch.
static DistrtStatus prepare_transfers(DistrtEngine *engine, bool lends, DistrtWish *out_wish) {
  DistrtRank *rank = engine->rank;
  *out_wish = (DistrtWish){0};
  rank->scratch_bytes = 0;
  for (int t = 0; t < engine->transfer_count; t++) {
    DISTRT_TRY(prepare_transfer(engine, &rank->code.transfers[t]->transfer, lends));
    const DistrtPlan *plan = &engine->transfers[t].plan;
    int64_t scratch = plan->staging_bytes + rank->code.transfers[t]->intermediate_bytes;
    rank->scratch_bytes = scratch > rank->scratch_bytes ? scratch : rank->scratch_bytes;
    out_wish->bytes = plan->staging_bytes > out_wish->bytes ? plan->staging_bytes : out_wish->bytes;
    out_wish->useful |= plan->has_loans;
  }
  out_wish->affordable = (uint64_t)rank->scratch_bytes <= engine->max_scratch;
  return NULL;
}

static void free_own_staging(DistrtEngine *engine) {
  free(engine->own_staging.data);
  engine->own_staging = (DistrtSegment){0};
}

static DistrtStatus prepare_shared(DistrtEngine *engine, bool *out_shared) {
  DistrtWish wish;
  DISTRT_TRY(prepare_transfers(engine, true, &wish));
  DISTRT_TRY(distrt_neighbours_share(engine->neighbours, wish, out_shared));
  if (*out_shared) {
    free_own_staging(engine);
    engine->staging = &engine->neighbours->segments[engine->channel->rank];
  }
  return NULL;
}

static DistrtStatus prepare_unshared(DistrtEngine *engine) {
  DistrtWish wish;
  DISTRT_TRY(prepare_transfers(engine, false, &wish));
  engine->staging = &engine->own_staging;
  if (wish.bytes <= engine->own_staging.bytes)
    return NULL;
  free_own_staging(engine);
  void *data;
  DISTRT_TRY(distrt_status_wrap(distrt_host_allocate((size_t)wish.bytes, &data),
                                "rank %d cannot get its staging", engine->channel->rank));
  engine->own_staging = (DistrtSegment){data, wish.bytes};
  return NULL;
}

DistrtStatus distrt_engine_prepare(DistrtEngine *engine, DistrtRank *rank) {
  const DistrtRankCode *code = &rank->code;
  if (!engine->transfers) {
    engine->transfers = calloc((size_t)code->transfer_count + 1, sizeof *engine->transfers);
    engine->overlaps_compute = distrt_find_overlaps(code);
    if (!engine->transfers || !engine->overlaps_compute)
      return distrt_out_of_memory();
    engine->rank = rank;
    engine->transfer_count = code->transfer_count;
  }
  bool shared = false;
  if (engine->neighbours->may_share)
    DISTRT_TRY(prepare_shared(engine, &shared));
  if (!shared)
    DISTRT_TRY(prepare_unshared(engine));
  rank->staging_bytes = engine->staging->bytes;
  return NULL;
}

void distrt_engine_destroy(DistrtEngine *engine) {
  for (int t = 0; t < engine->transfer_count; t++)
    distrt_plan_destroy(&engine->transfers[t].plan);
  for (DistrtEngineLane *lane = engine->lanes; lane < engine->lanes + DISTRT_LANES; lane++) {
    distrt_lane_destroy(&lane->addresses);
    distrt_requests_destroy(&lane->requests);
    distrt_loans_destroy(&lane->loans);
  }
  free(engine->transfers);
  free(engine->overlaps_compute);
  free_own_staging(engine);
}

static void run_fills(const DistrtPlan *plan, char *const *buffers) {
  DistrtSpan spans[2];
  DistrtCombine fill;
  for (const DistrtRoute *route = plan->routes; route < plan->routes + plan->route_count; route++)
    if (distrt_route_is_fill(route) && distrt_local_move(route, buffers, spans, &fill))
      distrt_host_combine(&fill);
}

static void run_moves(DistrtEngine *engine, DistrtEngineLane *lane, uint32_t begin, uint32_t end) {
  const DistrtPlan *plan = lane->addresses.plan;
  DistrtCombine combine;
  for (uint32_t move = begin; move < end; move++) {
    if (!distrt_lane_move(&lane->addresses, move, &combine))
      continue;
    if (plan->route_plans[plan->moves[move]].lends)
      distrt_stores_run(&engine->stores, combine);
    else
      distrt_host_combine(&combine);
  }
}

static DistrtStatus post(const DistrtEngine *engine, DistrtEngineLane *lane, bool sends, int tag,
                         uint32_t begin, uint32_t end) {
  for (uint32_t m = begin; m < end; m++) {
    DistrtMessage message = distrt_lane_message(&lane->addresses, m);
    if (!message.bytes)
      continue;
    DistrtTraffic *traffic = &engine->transfers[engine->current].traffic;
    *(sends ? &traffic->sent_bytes : &traffic->received_bytes) += message.bytes;
    if (!sends && dist_crosses_nodes(message.peer, engine->rank->code.rank,
                                     engine->rank->code.program->ranks_per_node))
      traffic->across_bytes += message.bytes;
    if (lane->addresses.plan->staging.messages[m].lent)
      DISTRT_TRY(distrt_loans_open(&lane->loans, engine->neighbours, sends, m, tag, &message));
    DISTRT_TRY(distrt_requests_post(&lane->requests, engine->channel, sends, message.peer, tag,
                                    message.data, message.bytes));
  }
  return NULL;
}

static DistrtStatus start_step(DistrtEngine *engine, const DistrtPlan *plan,
                               DistrtEngineLane *lane) {
  const DistrtStep *step = &plan->steps[lane->steps_started++];
  // The lanes' hops interleave differently on each rank, so each hop has a tag of its own. Peers
  // that match an uncoalesced transfer with several ops may number its hops otherwise.
  bool tagged = engine->transfers[engine->current].tagged;
  int tag = DISTRT_TAG_FIRST_HOP + (tagged ? (int)(step->hop % DISTRT_HOP_TAGS) : 0);
  uint32_t borrowed = lane->loans.borrowed_count;
  if (borrowed)
    DISTRT_TRY(distrt_loans_locate(&lane->loans, engine->neighbours, &lane->addresses));
  DISTRT_TRY(post(engine, lane, false, tag, step->first_receive, step->first_send));
  run_moves(engine, lane, step->first_move, step->first_late_move);
  DISTRT_TRY(post(engine, lane, true, tag, step->first_send, step->end_message));
  run_moves(engine, lane, step->first_late_move, step->end_move);
  return borrowed ? distrt_loans_return(&lane->loans, engine->neighbours, borrowed) : NULL;
}

static DistrtEngineLane *lane_of(DistrtEngine *engine, int64_t round) {
  return &engine->lanes[round & (DISTRT_LANES - 1)];
}

// Takes each round in flight one step on, if its messages have completed.
static DistrtStatus advance_rounds(DistrtEngine *engine, const DistrtPlan *plan, bool *out_moved) {
  uint32_t allowed_steps = plan->step_count;
  for (int64_t round = engine->rounds_done; round < engine->rounds_started; round++) {
    DistrtEngineLane *lane = lane_of(engine, round);
    DISTRT_TRY(distrt_requests_test(&lane->requests, engine->channel, out_moved));
    if (!lane->requests.count && lane->steps_started < allowed_steps) {
      DISTRT_TRY(start_step(engine, plan, lane));
      *out_moved = true;
    }
    bool stepped = !lane->requests.count && lane->steps_started == plan->step_count;
    if (stepped && plan->has_loans)
      DISTRT_TRY(distrt_requests_test(&lane->loans.returns, engine->channel, out_moved));
    if (stepped && !lane->loans.returns.count && round == engine->rounds_done) {
      engine->rounds_done++;
      *out_moved = true;
    }
    allowed_steps = lane->steps_started;
  }
  return NULL;
}

DistrtStatus distrt_engine_advance(DistrtEngine *engine, bool *out_moved) {
  int64_t completed = atomic_load_explicit(&engine->completed, memory_order_relaxed);
  if (completed == engine->launched)
    return NULL;
  const DistrtPlan *plan = &engine->transfers[engine->current].plan;
  if (engine->rounds_started == 0 && plan->has_fills)
    run_fills(plan, engine->rank->buffers);
  if (engine->rounds_started < plan->rounds &&
      engine->rounds_started - engine->rounds_done < plan->lane_count) {
    DistrtEngineLane *lane = lane_of(engine, engine->rounds_started);
    distrt_lane_start(&lane->addresses, plan, engine->rounds_started++, engine->rank->buffers,
                      engine->staging->data);
    lane->steps_started = 0;
  }
  DistrtStatus status = advance_rounds(engine, plan, out_moved);
  if (status) {
    const DistrtInstruction *transfer = engine->rank->code.transfers[engine->current];
    return distrt_status_wrap(status, "rank %d in %s (%s)", engine->channel->rank, transfer->name,
                              transfer->location);
  }
  if (engine->rounds_done == plan->rounds) {
    engine->rounds_started = engine->rounds_done = 0;
    engine->current = engine->current + 1 < engine->transfer_count ? engine->current + 1 : 0;
    atomic_store_explicit(&engine->completed, completed + 1, memory_order_release);
    *out_moved = true;
  }
  return NULL;
}

DistrtStatus distrt_engine_complete(DistrtEngine *engine, int64_t goal) {
  for (DistrtIdling idling = {0}; engine->completed < goal;) {
    bool moved = false;
    DISTRT_TRY(distrt_engine_advance(engine, &moved));
    if (moved) {
      idling.polls = 0;
      continue;
    }
    const DistrtInstruction *transfer = engine->rank->code.transfers[engine->current];
    DistrtEngineLane *oldest = lane_of(engine, engine->rounds_done);
    DistrtRequests *awaited = oldest->requests.count ? &oldest->requests : &oldest->loans.returns;
    DISTRT_TRY(
        distrt_channel_idle(engine->channel, &idling, awaited, transfer->name, transfer->location));
  }
  return NULL;
}

void distrt_engine_cancel(DistrtEngine *engine) {
  bool released = true;
  for (DistrtEngineLane *lane = engine->lanes; lane < engine->lanes + DISTRT_LANES; lane++) {
    released &= distrt_requests_cancel(&lane->requests, engine->channel);
    distrt_requests_cancel(&lane->loans.returns, engine->channel);
    if (!released)
      lane->loans.offsets = NULL;
  }
  if (!released && engine->staging)
    engine->staging->data = NULL; // it and the offsets may yet be touched, so are never freed
}
