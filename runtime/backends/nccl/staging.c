#include "runtime/backends/nccl/staging.h"

// ncclMemAlloc rounds up to this, and below it NCCL's copy costs little.
enum { FEWEST_REGISTERED_BYTES = 2 << 20 };

static const DistrtCall *staged_call(const DistrtTape *tape, size_t index) {
  const DistrtAction *action = distrt_tape_action(tape, index);
  int staging = tape->table.atlas.staging;
  bool staged = action->kind == DISTRT_ACTION_CALL &&
                (action->call.input.buffer == staging || action->call.output.buffer == staging);
  return staged ? &action->call : NULL;
}

// A collective that goes by blocks is staged on all of its members. In any other call a peer may
// pass its caller's buffer, which is not ours to register.
bool distrt_staging_suits_registration(const DistrtRecorder *recorder, const DistrtSymbols *api) {
  const DistrtTape *tape = &recorder->tape;
  bool by_blocks = false;
  for (size_t i = 0; i < distrt_tape_length(tape); i++) {
    const DistrtCall *call = staged_call(tape, i);
    if (call && !call->is_staged_everywhere)
      return false;
    by_blocks |= call != NULL;
  }
  return !by_blocks || (recorder->staging_bytes >= FEWEST_REGISTERED_BYTES && api->ncclMemAlloc &&
                        api->ncclMemFree && api->ncclCommRegister);
}

static bool is_used_with(const ncclComm_t *groups, const DistrtTape *tape, ncclComm_t comm) {
  for (size_t i = 0; i < distrt_tape_length(tape); i++) {
    const DistrtCall *call = staged_call(tape, i);
    if (call && groups[call->group] == comm)
      return true;
  }
  return false;
}

static DistrtStatus register_all(DistrtGpuStaging *staging, DistrtComms *comms,
                                 const ncclComm_t *groups, const DistrtTape *tape, size_t bytes) {
  for (size_t i = 0; i < comms->made; i++) {
    ncclComm_t comm = comms->all[i];
    void *memory, *handle;
    if (!is_used_with(groups, tape, comm))
      continue;
    if (!staging->registered) {
      DISTRT_TRY(DISTRT_NCCL_CALL(comms, NULL, ncclMemAlloc, &memory, bytes));
      *staging = (DistrtGpuStaging){memory, (int64_t)bytes, true};
    }
    DISTRT_TRY(
        DISTRT_NCCL_CALL(comms, comm, ncclCommRegister, comm, staging->memory, bytes, &handle));
  }
  return NULL;
}

DistrtStatus distrt_gpu_staging_grow(DistrtGpuStaging *staging, DistrtComms *comms,
                                     const ncclComm_t *groups, const DistrtRecorder *recorder,
                                     bool registers) {
  if (registers)
    DISTRT_TRY(
        register_all(staging, comms, groups, &recorder->tape, (size_t)recorder->staging_bytes));
  if (recorder->staging_bytes <= staging->bytes)
    return NULL;
  distrt_gpu_staging_destroy(staging, comms->gpu);
  DISTRT_TRY(distrt_gpu_allocate(comms->gpu, (size_t)recorder->staging_bytes, &staging->memory));
  staging->bytes = recorder->staging_bytes;
  return NULL;
}

void distrt_gpu_staging_destroy(DistrtGpuStaging *staging, const DistrtGpu *gpu) {
  if (staging->registered)
    gpu->api.ncclMemFree(staging->memory);
  else
    distrt_gpu_free(gpu, staging->memory);
  *staging = (DistrtGpuStaging){0};
}
