#include "runtime/backends/nccl/transfers.h"

#include <stdlib.h>

static DistrtStatus create_event(const DistrtGpu *gpu, CUevent *out_event) {
  return DISTRT_CUDA_CALL(gpu, cuEventCreate, out_event, CU_EVENT_DISABLE_TIMING);
}

// The highest priority, so that NCCL's few blocks are not queued behind a large kernel's.
static DistrtStatus create_stream(const DistrtGpu *gpu, CUstream *out_stream) {
  enum { CLAMPED_TO_HIGHEST = -100 };
  return DISTRT_CUDA_CALL(gpu, cuStreamCreateWithPriority, out_stream, CU_STREAM_NON_BLOCKING,
                          CLAMPED_TO_HIGHEST);
}

static void note_peers(DistrtGpuTransfer *transfer, const uint32_t *peers, int count) {
  for (int i = 0; i < count && transfer->peer_count < DISTRT_PEERS_NAMED; i++) {
    bool noted = false;
    for (int j = 0; j < transfer->peer_count; j++)
      noted |= transfer->peers[j] == peers[i];
    if (!noted)
      transfer->peers[transfer->peer_count++] = peers[i];
  }
}

static DistrtStatus set_up(DistrtTransfers *transfers, DistrtRank *rank) {
  const DistrtGpu *gpu = transfers->comms->gpu;
  transfers->rank = rank;
  transfers->list = calloc((size_t)rank->code.transfer_count + 1, sizeof *transfers->list);
  transfers->overlaps_compute = distrt_find_overlaps(&rank->code);
  if (!transfers->list || !transfers->overlaps_compute)
    return distrt_out_of_memory();
  transfers->count = rank->code.transfer_count;
  for (int t = 0; t < transfers->count; t++) {
    const DistrtTransfer *source = &rank->code.transfers[t]->transfer;
    note_peers(&transfers->list[t], source->members, source->member_count);
    for (int r = 0; r < source->route_count; r++) {
      note_peers(&transfers->list[t], source->routes[r].from, source->routes[r].from_count);
      note_peers(&transfers->list[t], source->routes[r].to, source->routes[r].to_count);
    }
    DISTRT_TRY(create_event(gpu, &transfers->list[t].done));
  }
  DISTRT_TRY(create_event(gpu, &transfers->fork));
  DISTRT_TRY(create_event(gpu, &transfers->turn));
  DISTRT_TRY(create_stream(gpu, &transfers->overlap_stream));
  return create_stream(gpu, &transfers->odd_stream);
}

static DistrtStatus schedule(DistrtTransfers *transfers, const DistrtTransfer *source) {
  DistrtGpuTransfer *transfer = &transfers->list[source->index];
  DistrtPlan *plan = &transfer->plan;
  transfer->traffic = distrt_transfer_traffic(source);
  transfer->schedule = distrt_collective_schedule(source, &transfers->comms->gpu->api);
  if (transfer->schedule.method != DISTRT_BY_ROUTES)
    return NULL;
  DISTRT_TRY(distrt_plan_update(plan, source, UINT64_MAX, (DistrtLending){0}));
  // With nothing to pack, a second lane has nothing to overlap.
  transfer->schedule = (DistrtSchedule){DISTRT_BY_ROUTES, plan->rounds,
                                        plan->lane_bytes ? plan->lane_count : 1, plan->lane_bytes};
  return distrt_lane_reserve(&transfers->lane, plan) ? NULL : distrt_out_of_memory();
}

DistrtStatus distrt_transfers_prepare(DistrtTransfers *transfers, DistrtRank *rank) {
  if (!transfers->rank)
    DISTRT_TRY(set_up(transfers, rank));
  int64_t most_staging = 0;
  rank->scratch_bytes = 0;
  for (int t = 0; t < transfers->count; t++) {
    DISTRT_TRY(schedule(transfers, &rank->code.transfers[t]->transfer));
    const DistrtSchedule *chosen = &transfers->list[t].schedule;
    int64_t staging = chosen->lane_count * chosen->lane_bytes;
    int64_t scratch = staging + rank->code.transfers[t]->intermediate_bytes;
    most_staging = staging > most_staging ? staging : most_staging;
    rank->scratch_bytes = scratch > rank->scratch_bytes ? scratch : rank->scratch_bytes;
  }
  if (most_staging > transfers->staging_bytes) {
    const DistrtGpu *gpu = transfers->comms->gpu;
    DISTRT_TRY(distrt_transfers_synchronize(transfers));
    distrt_gpu_free(gpu, transfers->staging);
    transfers->staging_bytes = 0;
    DISTRT_TRY(distrt_gpu_allocate(gpu, (size_t)most_staging, &transfers->staging));
    transfers->staging_bytes = most_staging;
  }
  rank->staging_bytes = transfers->staging_bytes;
  return NULL;
}

void distrt_transfers_destroy(DistrtTransfers *transfers) {
  const DistrtGpu *gpu = transfers->comms->gpu;
  for (int t = 0; t < transfers->count; t++) {
    distrt_plan_destroy(&transfers->list[t].plan);
    if (transfers->list[t].done)
      gpu->api.cuEventDestroy(transfers->list[t].done);
  }
  if (transfers->fork)
    gpu->api.cuEventDestroy(transfers->fork);
  if (transfers->turn)
    gpu->api.cuEventDestroy(transfers->turn);
  if (transfers->overlap_stream)
    gpu->api.cuStreamDestroy(transfers->overlap_stream);
  if (transfers->odd_stream)
    gpu->api.cuStreamDestroy(transfers->odd_stream);
  distrt_gpu_free(gpu, transfers->staging);
  distrt_lane_destroy(&transfers->lane);
  free(transfers->list);
  free(transfers->overlaps_compute);
}

static DistrtStatus queue_moves(DistrtLane *lane, const DistrtRound *round, uint32_t begin,
                                uint32_t end) {
  DistrtCombine combine;
  for (uint32_t move = begin; move < end; move++)
    if (distrt_lane_move(lane, move, &combine))
      DISTRT_TRY(distrt_mover_add(round->mover, round->stream, &combine));
  return distrt_mover_flush(round->mover, round->stream);
}

static DistrtStatus queue_messages(const DistrtLane *lane, const DistrtRound *round,
                                   const DistrtStep *step) {
  DistrtComms *comms = round->comms;
  for (uint32_t m = step->first_receive; m < step->end_message; m++) {
    DistrtMessage message = distrt_lane_message(lane, m);
    if (message.bytes && m < step->first_send)
      DISTRT_TRY(DISTRT_NCCL_CALL(comms, NULL, ncclRecv, message.data, (size_t)message.bytes,
                                  ncclUint8, message.peer, comms->world, round->stream));
    else if (message.bytes)
      DISTRT_TRY(DISTRT_NCCL_CALL(comms, NULL, ncclSend, message.data, (size_t)message.bytes,
                                  ncclUint8, message.peer, comms->world, round->stream));
  }
  return NULL;
}

// Each hop is one group. Every rank queues its groups by round and then by hop, so none waits for a
// group that a peer has queued behind one that waits for it.
static DistrtStatus queue_routes(DistrtTransfers *transfers, const DistrtPlan *plan,
                                 const DistrtRound *round) {
  DistrtComms *comms = round->comms;
  DistrtLane *lane = &transfers->lane;
  distrt_lane_start(lane, plan, round->index, round->buffers, transfers->staging);
  const DistrtStep *end = plan->steps + plan->step_count;
  for (const DistrtStep *step = plan->steps; step < end; step++) {
    DISTRT_TRY(queue_moves(lane, round, step->first_move, step->first_late_move));
    if (step->end_message > step->first_receive) {
      if (step == plan->steps)
        DISTRT_TRY(distrt_round_take_turn(round));
      DISTRT_TRY(
          distrt_comms_settle(comms, NULL, comms->gpu->api.ncclGroupStart(), "ncclGroupStart"));
      DISTRT_TRY(distrt_comms_end_group(comms, comms->world, queue_messages(lane, round, step)));
      if (step->end_message == plan->staging.message_count)
        DISTRT_TRY(distrt_round_pass_turn(round));
    }
    DISTRT_TRY(queue_moves(lane, round, step->first_late_move, step->end_move));
  }
  return NULL;
}

static DistrtStatus order_after(const DistrtTransfers *transfers, CUstream later,
                                CUstream earlier) {
  const DistrtGpu *gpu = transfers->comms->gpu;
  DISTRT_TRY(DISTRT_CUDA_CALL(gpu, cuEventRecord, transfers->fork, earlier));
  return DISTRT_CUDA_CALL(gpu, cuStreamWaitEvent, later, transfers->fork, 0);
}

static DistrtStatus queue_rounds(DistrtTransfers *transfers, const DistrtTransfer *source,
                                 CUstream stream) {
  const DistrtGpuTransfer *transfer = &transfers->list[source->index];
  const DistrtSchedule *chosen = &transfer->schedule;
  const DistrtPlan *plan = &transfer->plan;
  char *const *buffers = transfers->rank->buffers;
  bool two_lanes = chosen->lane_count > 1;
  if (plan->has_fills)
    DISTRT_TRY(distrt_mover_run_routes(transfers->mover, stream, plan->routes, plan->route_count,
                                       buffers, true));
  if (two_lanes)
    DISTRT_TRY(order_after(transfers, transfers->odd_stream, stream));
  for (int64_t index = 0; index < chosen->rounds; index++) {
    bool odd = two_lanes && index % 2;
    DistrtRound round = {.comms = transfers->comms,
                         .mover = transfers->mover,
                         .buffers = buffers,
                         .index = index,
                         .stream = odd ? transfers->odd_stream : stream,
                         .staging =
                             odd ? transfers->staging + chosen->lane_bytes : transfers->staging,
                         .turn = two_lanes ? transfers->turn : NULL};
    if (chosen->method == DISTRT_BY_ROUTES)
      DISTRT_TRY(queue_routes(transfers, plan, &round));
    else if (chosen->method == DISTRT_BY_CALL)
      DISTRT_TRY(distrt_collective_by_call(source, &round));
    else
      DISTRT_TRY(distrt_collective_by_blocks(source, &round));
  }
  return two_lanes ? order_after(transfers, stream, transfers->odd_stream) : NULL;
}

static void describe(DistrtTransfers *transfers, int index) {
  const DistrtInstruction *instruction = transfers->rank->code.transfers[index];
  const DistrtGpuTransfer *transfer = &transfers->list[index];
  distrt_comms_describe(transfers->comms, instruction->name, instruction->location,
                        transfer->peer_count, transfer->peers);
}

DistrtStatus distrt_transfers_launch(DistrtTransfers *transfers,
                                     const DistrtInstruction *instruction) {
  const DistrtGpu *gpu = transfers->comms->gpu;
  int index = instruction->transfer.index;
  const DistrtGpuTransfer *transfer = &transfers->list[index];
  CUstream stream = gpu->stream;
  describe(transfers, index);
  if (transfers->overlaps_compute[index]) {
    stream = transfers->overlap_stream;
    transfers->unjoined = index + 1;
    DISTRT_TRY(order_after(transfers, stream, gpu->stream));
  } else {
    DISTRT_TRY(distrt_transfers_join(transfers, index));
  }
  DISTRT_TRY(queue_rounds(transfers, &instruction->transfer, stream));
  transfers->rank->traffic.sent_bytes += transfer->traffic.sent_bytes;
  transfers->rank->traffic.received_bytes += transfer->traffic.received_bytes;
  return DISTRT_CUDA_CALL(gpu, cuEventRecord, transfer->done, stream);
}

DistrtStatus distrt_transfers_join(DistrtTransfers *transfers, int index) {
  const DistrtGpu *gpu = transfers->comms->gpu;
  if (!transfers->unjoined)
    return NULL;
  if (index + 1 >= transfers->unjoined) {
    index = transfers->unjoined - 1;
    transfers->unjoined = 0;
  }
  return DISTRT_CUDA_CALL(gpu, cuStreamWaitEvent, gpu->stream, transfers->list[index].done, 0);
}

// An event that was recorded while a graph was captured cannot be queried, and counts as complete.
static void follow_progress(void *context) {
  DistrtTransfers *transfers = context;
  const DistrtSymbols *api = &transfers->comms->gpu->api;
  int first = transfers->finished < 0 ? 0 : transfers->finished;
  while (first < transfers->count &&
         api->cuEventQuery(transfers->list[first].done) != CUDA_ERROR_NOT_READY)
    first++;
  if (first == transfers->finished)
    return;
  transfers->finished = first;
  if (first < transfers->count)
    describe(transfers, first);
  else
    distrt_comms_describe(transfers->comms, "the work queued on its GPU", NULL, 0, NULL);
}

DistrtStatus distrt_transfers_synchronize(DistrtTransfers *transfers) {
  transfers->finished = -1;
  return distrt_comms_drain(transfers->comms, follow_progress, transfers);
}
