#include "runtime/backends/nccl/marks.h"

#include <string.h>

static int note_peers(uint32_t *noted, int count, const uint32_t *peers, int peer_count) {
  for (int i = 0; i < peer_count && count < DISTRT_PEERS_NAMED; i++) {
    int at = 0;
    while (at < count && noted[at] != peers[i])
      at++;
    noted[at] = peers[i];
    count += at == count;
  }
  return count;
}

static DistrtStatus list_peers(DistrtMarks *marks, DistrtMark *mark, const DistrtTransfer *source) {
  uint32_t peers[DISTRT_PEERS_NAMED];
  int count = note_peers(peers, 0, source->members, source->member_count);
  for (int r = 0; r < source->route_count; r++) {
    count = note_peers(peers, count, source->routes[r].from, source->routes[r].from_count);
    count = note_peers(peers, count, source->routes[r].to, source->routes[r].to_count);
  }
  DISTRT_TAKE(&marks->memory, mark->peers, (size_t)count);
  memcpy(mark->peers, peers, (size_t)count * sizeof *peers);
  mark->peer_count = count;
  return NULL;
}

DistrtStatus distrt_marks_create(DistrtMarks *marks, DistrtComms *comms, DistrtRank *rank) {
  marks->comms = comms;
  marks->rank = rank;
  DISTRT_TAKE(&marks->memory, marks->list, (size_t)rank->code.instruction_count);
  marks->count = rank->code.instruction_count;
  bool traced = rank->events != NULL;
  for (int i = 0; i < marks->count; i++) {
    const DistrtInstruction *instruction = &rank->code.instructions[i];
    if (traced)
      DISTRT_TRY(distrt_gpu_create_event(comms->gpu, true, &marks->list[i].start));
    if (traced || instruction->kind == DISTRT_EVENT_TRANSFER)
      DISTRT_TRY(distrt_gpu_create_event(comms->gpu, traced, &marks->list[i].end));
    if (instruction->kind == DISTRT_EVENT_TRANSFER)
      DISTRT_TRY(list_peers(marks, &marks->list[i], &instruction->transfer));
  }
  return traced ? distrt_gpu_create_event(comms->gpu, true, &marks->now) : NULL;
}

void distrt_marks_destroy(DistrtMarks *marks) {
  for (int i = 0; i < marks->count; i++) {
    distrt_gpu_destroy_event(marks->comms->gpu, marks->list[i].start);
    distrt_gpu_destroy_event(marks->comms->gpu, marks->list[i].end);
  }
  if (marks->now)
    distrt_gpu_destroy_event(marks->comms->gpu, marks->now);
  distrt_blocks_free(&marks->memory);
}

static const DistrtMark *mark_of(const DistrtMarks *marks, int transfer) {
  const DistrtRankCode *code = &marks->rank->code;
  return &marks->list[code->transfers[transfer] - code->instructions];
}

void distrt_marks_describe(const DistrtMarks *marks, int transfer) {
  if (!marks->rank || transfer >= marks->rank->code.transfer_count) {
    distrt_comms_describe(marks->comms, "the work queued on its GPU", NULL, 0, NULL);
    return;
  }
  const DistrtInstruction *instruction = marks->rank->code.transfers[transfer];
  const DistrtMark *mark = mark_of(marks, transfer);
  distrt_comms_describe(marks->comms, instruction->name, instruction->location, mark->peer_count,
                        mark->peers);
}

static bool has_advanced(void *context) {
  DistrtMarks *marks = context;
  const DistrtSymbols *api = &marks->comms->gpu->api;
  int first = marks->finished < 0 ? 0 : marks->finished;
  while (marks->rank && first < marks->rank->code.transfer_count &&
         api->cuEventQuery(mark_of(marks, first)->end) != CUDA_ERROR_NOT_READY)
    first++;
  if (first == marks->finished)
    return false;
  distrt_marks_describe(marks, marks->finished = first);
  return true;
}

static DistrtStatus nanoseconds_between(const DistrtGpu *gpu, CUevent from, CUevent to,
                                        int64_t *out_ns) {
  float milliseconds = 0;
  DISTRT_TRY(DISTRT_CUDA_CALL(gpu, cuEventElapsedTime, &milliseconds, from, to));
  *out_ns = (int64_t)((double)milliseconds * 1e6);
  return NULL;
}

// CUDA's times are floats, so they are counted from the run's start, which may be long before now.
static DistrtStatus time_events(DistrtMarks *marks) {
  const DistrtGpu *gpu = marks->comms->gpu;
  DISTRT_TRY(DISTRT_CUDA_CALL(gpu, cuEventRecord, marks->now, gpu->stream));
  DISTRT_TRY(distrt_comms_drain(marks->comms, NULL, NULL));
  int64_t now_ns = distrt_clock_ns(), age_ns = 0;
  CUevent origin = marks->list[0].start;
  DISTRT_TRY(nanoseconds_between(gpu, origin, marks->now, &age_ns));
  for (int i = 0; i < marks->count; i++) {
    int64_t start_ns = 0, end_ns = 0;
    DISTRT_TRY(nanoseconds_between(gpu, origin, marks->list[i].start, &start_ns));
    DISTRT_TRY(nanoseconds_between(gpu, origin, marks->list[i].end, &end_ns));
    marks->rank->events[i].start_ns = now_ns - age_ns + start_ns;
    marks->rank->events[i].end_ns = now_ns - age_ns + end_ns;
  }
  return NULL;
}

DistrtStatus distrt_marks_synchronize(DistrtMarks *marks) {
  marks->finished = -1;
  distrt_marks_describe(marks, 0);
  DISTRT_TRY(distrt_comms_drain(marks->comms, has_advanced, marks));
  bool wanted = marks->untimed && marks->now && marks->count;
  marks->untimed = false;
  return wanted ? time_events(marks) : NULL;
}
