#include "runtime/backends/nccl/player.h"

DistrtStatus distrt_player_create(DistrtPlayer *player, DistrtRank *rank) {
  const DistrtGpu *gpu = player->comms->gpu;
  int count = DISTRT_DONE_EVENT + rank->code.transfer_count;
  player->rank = rank;
  player->events = calloc((size_t)count, sizeof(CUevent));
  if (!player->events)
    return distrt_out_of_memory();
  for (; player->event_count < count; player->event_count++)
    DISTRT_TRY(distrt_gpu_create_event(gpu, false, &player->events[player->event_count]));
  DISTRT_TRY(distrt_gpu_create_stream(gpu, true, &player->overlap_stream));
  DISTRT_TRY(distrt_gpu_create_stream(gpu, true, &player->odd_stream));
  return distrt_gpu_create_stream(gpu, false, &player->capture_stream);
}

void distrt_player_destroy(DistrtPlayer *player) {
  const DistrtGpu *gpu = player->comms->gpu;
  for (int i = 0; i < player->event_count; i++)
    distrt_gpu_destroy_event(gpu, player->events[i]);
  free((void *)player->events);
  distrt_gpu_destroy_stream(gpu, player->overlap_stream);
  distrt_gpu_destroy_stream(gpu, player->odd_stream);
  distrt_gpu_destroy_stream(gpu, player->capture_stream);
}

typedef struct Playing {
  const DistrtPlayer *player;
  DistrtTake take;
  CUstream streams[DISTRT_STREAM_COUNT];
  bool grouped;
  ncclComm_t comm; // of the latest call
} Playing;

static char *address_of(const DistrtPlayer *player, DistrtPointer pointer) {
  if (pointer.buffer < 0)
    return NULL;
  bool staged = pointer.buffer == player->tape->table.atlas.staging;
  return (staged ? player->staging : player->rank->buffers[pointer.buffer]) + pointer.offset;
}

static DistrtStatus make_call(Playing *playing, const DistrtCall *call, CUstream stream) {
  DistrtComms *comms = playing->player->comms;
  char *input = address_of(playing->player, call->input);
  char *output = address_of(playing->player, call->output);
  ncclComm_t comm =
      call->kind == DISTRT_EXCHANGE ? comms->world : playing->player->groups[call->group];
  playing->comm = comm;
  if (!playing->grouped)
    DISTRT_TRY(distrt_comms_check(comms));
#define CALL(function, ...)                                                                        \
  DISTRT_NCCL_CALL(comms, playing->grouped ? NULL : comm, function, __VA_ARGS__, comm, stream)
  switch (call->kind) {
  case DISTRT_EXCHANGE:
    return input ? CALL(ncclSend, input, call->count, call->type, call->rank)
                 : CALL(ncclRecv, output, call->count, call->type, call->rank);
  case DISTRT_ALLREDUCE:
    return CALL(ncclAllReduce, input, output, call->count, call->type, call->op);
  case DISTRT_REDUCE_SCATTER:
    return CALL(ncclReduceScatter, input, output, call->count, call->type, call->op);
  case DISTRT_ALLGATHER:
    return CALL(ncclAllGather, input, output, call->count, call->type);
  case DISTRT_ALLTOALL:
    return CALL(ncclAlltoAll, input, output, call->count, call->type);
  case DISTRT_REDUCE:
    return CALL(ncclReduce, input, output, call->count, call->type, call->op, call->rank);
  default:
    return CALL(ncclBroadcast, input, output, call->count, call->type, call->rank);
  }
}

// In a graph, only an external event can be queried and timed.
static DistrtStatus mark(const Playing *playing, CUevent event, CUstream stream) {
  const DistrtGpu *gpu = playing->player->comms->gpu;
  if (playing->take == DISTRT_TAKE_OWN_GRAPH)
    return DISTRT_CUDA_CALL(gpu, cuEventRecordWithFlags, event, stream, CU_EVENT_RECORD_EXTERNAL);
  return playing->take == DISTRT_TAKE_LIVE ? DISTRT_CUDA_CALL(gpu, cuEventRecord, event, stream)
                                           : NULL;
}

static DistrtStatus act(Playing *playing, const DistrtAction *action) {
  const DistrtPlayer *player = playing->player;
  const DistrtGpu *gpu = player->comms->gpu;
  const DistrtInstruction *instruction = &player->rank->code.instructions[action->instruction];
  CUstream stream = playing->streams[action->stream];
  if (instruction->kind == DISTRT_EVENT_TRANSFER)
    distrt_marks_describe(player->marks, instruction->transfer.index);
  switch (action->kind) {
  case DISTRT_ACTION_MOVES:
    if (action->may_be_idle && distrt_copy_is_idle(&instruction->copy, player->rank->buffers))
      return NULL;
    return distrt_mover_launch(player->mover, &action->moves, stream);
  case DISTRT_ACTION_COMPUTE:
    return distrt_gpu_compute_launch(player->compute, &instruction->compute, player->rank->buffers,
                                     stream);
  case DISTRT_ACTION_MARK_START:
    return mark(playing, player->marks->list[action->instruction].start, stream);
  case DISTRT_ACTION_MARK_END:
    return mark(playing, player->marks->list[action->instruction].end, stream);
  case DISTRT_ACTION_CALL:
    return make_call(playing, &action->call, stream);
  case DISTRT_ACTION_GROUP_START:
    DISTRT_TRY(distrt_comms_check(player->comms));
    DISTRT_TRY(
        distrt_comms_settle(player->comms, NULL, gpu->api.ncclGroupStart(), "ncclGroupStart"));
    playing->grouped = true;
    return NULL;
  case DISTRT_ACTION_GROUP_END:
    playing->grouped = false;
    return distrt_comms_settle(player->comms, playing->comm, gpu->api.ncclGroupEnd(),
                               "ncclGroupEnd");
  case DISTRT_ACTION_RECORD:
    return DISTRT_CUDA_CALL(gpu, cuEventRecord, player->events[action->event], stream);
  default:
    return DISTRT_CUDA_CALL(gpu, cuStreamWaitEvent, stream, player->events[action->event], 0);
  }
}

DistrtStatus distrt_play(const DistrtPlayer *player, size_t begin, size_t end, DistrtTake take) {
  const DistrtGpu *gpu = player->comms->gpu;
  CUstream main_stream = take == DISTRT_TAKE_OWN_GRAPH ? player->capture_stream : gpu->stream;
  Playing playing = {
      player, take, {main_stream, player->overlap_stream, player->odd_stream}, false, NULL};
  DistrtStatus status = NULL;
  for (size_t i = begin; i < end && !status; i++) {
    status = act(&playing, distrt_tape_action(player->tape, i));
    // Half a group would not mirror the peers'.
    if (!status && !playing.grouped)
      status = distrt_watchdog_beat(player->comms->watchdog);
  }
  if (playing.grouped)
    gpu->api.ncclGroupEnd();
  return status;
}
