// Making and ending NCCL communicators.
#include "test/nccl/standin/wire.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

// What a communicator takes of the device, unless it shares its parent's.
enum { OWN_BUFFER_BYTES = 40 << 20 };

static ncclComm_t all_comms;

const char *ncclGetErrorString(ncclResult_t result) {
  return result == ncclRemoteError       ? "remote process exited or there was a network error"
         : result == ncclInvalidUsage    ? "invalid usage: two ranks are on one GPU"
         : result == ncclInvalidArgument ? "the communicator was aborted"
                                         : "an injected failure";
}

const char *ncclGetLastError(ncclComm_t comm) {
  (void)comm;
  return "";
}

ncclResult_t ncclGetVersion(int *version) {
  CALL(ncclInternalError, "version=%d", NCCL_VERSION(2, 28, 9));
  *version = NCCL_VERSION(2, 28, 9);
  return ncclSuccess;
}

ncclResult_t ncclGetUniqueId(ncclUniqueId *uniqueId) {
  CALL(ncclSystemError, "bytes=%zu", sizeof *uniqueId);
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  *uniqueId = (ncclUniqueId){0};
  (void)snprintf(uniqueId->internal, sizeof *uniqueId, "/dist-standin-%d-%lld.%ld", (int)getpid(),
                 (long long)now.tv_sec, now.tv_nsec);
  return ncclSuccess;
}

void standin_check_comm(ncclComm_t comm, const char *function) {
  REQUIRE(comm && !comm->gone && !comm->finalized, "%s on a communicator that does not exist",
          function);
  REQUIRE(!comm->pending || *comm->aborted || comm->error,
          "%s on a communicator whose last call is still in progress", function);
  REQUIRE(comm->device == standin_current_device(function), "%s on another device", function);
}

static ncclResult_t poll_comm(ncclComm_t comm) {
  if (*comm->aborted)
    return ncclInvalidArgument;
  if (comm->pending && comm->pending(comm)) {
    free(comm->pending_state);
    comm->pending_state = NULL;
    comm->pending = NULL;
  }
  return comm->pending && comm->error == ncclSuccess ? ncclInProgress : comm->error;
}

ncclResult_t standin_defer(ncclComm_t comm, bool (*pending)(ncclComm_t), void *state) {
  free(comm->pending_state);
  comm->pending = pending;
  comm->pending_state = state;
  ncclResult_t result = ncclInProgress;
  comm->blocked_calls++;
  AWAIT(!comm->blocking || (result = poll_comm(comm)) != ncclInProgress);
  comm->blocked_calls--;
  return result;
}

ncclResult_t ncclCommGetAsyncError(ncclComm_t comm, ncclResult_t *asyncError) {
  CALL(ncclInternalError, "comm=%lx", (unsigned long)comm->id);
  REQUIRE(!comm->gone, "%s on a communicator that does not exist", __func__);
  if (comm->pending && !comm->blocking)
    standin_pump();
  // A blocked call is its own thread's to finish.
  *asyncError = comm->blocking && !*comm->aborted ? comm->error : poll_comm(comm);
  return ncclSuccess;
}

static bool blocks(const ncclConfig_t *config) {
  const char *forced = getenv("NCCL_COMM_BLOCKING");
  return forced ? *forced != '0' : !config || config->blocking != 0;
}

static ncclComm_t new_comm(StandinWorld *world, int size, bool blocking, int device,
                           ncclComm_t shared) {
  ncclComm_t comm = standin_allocate(sizeof *comm + (size_t)size * (sizeof(int) + 1));
  *comm = (struct ncclComm){.next = all_comms,
                            .world = world,
                            .size = size,
                            .device = device,
                            .members = (int *)(comm + 1),
                            .connections = (uint8_t *)((int *)(comm + 1) + size),
                            .aborted = shared ? shared->aborted : &comm->own_aborted,
                            .reserved_bytes = shared ? 0 : OWN_BUFFER_BYTES,
                            .blocking = blocking};
  standin_reserve(comm->reserved_bytes);
  return all_comms = comm;
}

static bool finish_init(ncclComm_t comm) {
  ncclResult_t state = standin_world_state(comm->world);
  if (state != ncclInProgress)
    comm->error = state;
  return state != ncclInProgress;
}

ncclResult_t ncclCommInitRankConfig(ncclComm_t *comm, int nranks, ncclUniqueId commId, int rank,
                                    ncclConfig_t *config) {
  int device = standin_current_device(__func__);
  bool blocking = blocks(config);
  CALL(ncclSystemError, "rank=%d ranks=%d device=%d blocking=%d", rank, nranks, device, blocking);
  *comm =
      new_comm(standin_world_join(&commId, nranks, rank, device), nranks, blocking, device, NULL);
  (*comm)->shares = config && config->splitShare == 1;
  (*comm)->rank = rank;
  for (int m = 0; m < nranks; m++)
    (*comm)->members[m] = m;
  return standin_defer(*comm, finish_init, NULL);
}

typedef struct Choice {
  int32_t color, key;
} Choice;

typedef struct Split {
  ncclComm_t *out_child;
  bool blocking, shares;
  _Alignas(StandinGroup) char exchange[sizeof(StandinGroup) + sizeof(StandinCall)];
  Choice choices[];
} Split;

static bool comes_before(const Choice *choices, int a, int b) {
  return choices[a].key < choices[b].key || (choices[a].key == choices[b].key && a < b);
}

static ncclComm_t make_child(ncclComm_t parent, const Split *split) {
  const Choice *choices = split->choices;
  int color = choices[parent->rank].color;
  ncclComm_t child = new_comm(parent->world, parent->size, split->blocking, parent->device,
                              parent->shares ? parent : NULL);
  child->shares = split->shares;
  standin_world_retain(parent->world);
  child->id = (parent->id * 1009 + parent->splits) * 1009 + (uint64_t)color;
  child->size = 0;
  for (int m = 0; m < parent->size; m++) {
    if (choices[m].color != color)
      continue;
    int place = 0;
    for (int other = 0; other < parent->size; other++)
      place += choices[other].color == color && comes_before(choices, other, m);
    child->members[place] = parent->members[m];
    child->rank = m == parent->rank ? place : child->rank;
    child->size++;
  }
  return child;
}

// The choices travel as a collective would, so a rank that skips the split is caught.
static bool finish_split(ncclComm_t parent) {
  Split *split = parent->pending_state;
  StandinGroup *exchange = (StandinGroup *)split->exchange;
  bool moved = false;
  standin_pump();
  if (!standin_sequence_is_idle(standin_world_sequence(parent->world)) ||
      !standin_run_group(exchange, &moved))
    return false;
  if (split->choices[parent->rank].color != NCCL_SPLIT_NOCOLOR)
    *split->out_child = make_child(parent, split);
  return true;
}

ncclResult_t ncclCommSplit(ncclComm_t comm, int color, int key, ncclComm_t *newcomm,
                           ncclConfig_t *config) {
  CALL(ncclSystemError, "color=%d key=%d shares=%d", color, key, comm->shares);
  standin_check_comm(comm, __func__);
  standin_forbid_in_capture(__func__);
  Split *split = standin_allocate(sizeof *split + (size_t)comm->size * sizeof(Choice));
  split->out_child = newcomm;
  split->blocking = config ? blocks(config) : comm->blocking;
  split->shares = config ? config->splitShare == 1 : comm->shares;
  split->choices[comm->rank] = (Choice){color, key};
  *newcomm = NULL;
  comm->splits++;
  StandinGroup *exchange = (StandinGroup *)split->exchange;
  *exchange = (StandinGroup){.comm = comm, .call_count = 1};
  exchange->calls[0] =
      (StandinCall){.signature = {comm->id, 2, .kind = STANDIN_SPLIT, .type = ncclInt32},
                    .input = (char *)&split->choices[comm->rank],
                    .output = (char *)split->choices};
  return standin_defer(comm, finish_split, split);
}

static ncclResult_t tell(const char *function, ncclComm_t comm, int value, int *out_value) {
  LOCKED;
  REQUIRE(!comm->gone, "%s on a communicator that does not exist", function);
  *out_value = value;
  return standin_call(function, "value=%d", value) ? ncclInternalError : ncclSuccess;
}

ncclResult_t ncclCommCount(ncclComm_t comm, int *count) {
  return tell(__func__, comm, comm->size, count);
}

ncclResult_t ncclCommUserRank(ncclComm_t comm, int *rank) {
  return tell(__func__, comm, comm->rank, rank);
}

ncclResult_t ncclCommCuDevice(ncclComm_t comm, int *device) {
  return tell(__func__, comm, comm->device, device);
}

ncclResult_t ncclMemAlloc(void **ptr, size_t size) {
  CALL(ncclSystemError, "bytes=%zu", size);
  return cuMemAlloc((CUdeviceptr *)ptr, size) ? ncclUnhandledCudaError : ncclSuccess;
}

ncclResult_t ncclMemFree(void *ptr) {
  CALL(ncclSystemError, "address=%p", ptr);
  for (ncclComm_t comm = all_comms; comm; comm = comm->next)
    REQUIRE(comm->gone || comm->registered != (uintptr_t)ptr, "registered memory is freed");
  return cuMemFree((CUdeviceptr)ptr) ? ncclUnhandledCudaError : ncclSuccess;
}

ncclResult_t ncclCommRegister(ncclComm_t comm, void *buff, size_t size, void **handle) {
  CALL(ncclSystemError, "comm=%lx address=%p bytes=%zu", (unsigned long)comm->id, buff, size);
  standin_check_comm(comm, __func__);
  REQUIRE(!comm->registered, "the stand-in takes one registration for each communicator");
  *handle = standin_memory((uintptr_t)buff, size);
  comm->registered = (uintptr_t)buff;
  comm->registered_bytes = size;
  return ncclSuccess;
}

static bool finish_finalize(ncclComm_t comm) {
  standin_pump();
  return comm->finalized = standin_sequence_is_idle(standin_world_sequence(comm->world));
}

ncclResult_t ncclCommFinalize(ncclComm_t comm) {
  CALL(ncclSystemError, "comm=%lx", (unsigned long)comm->id);
  standin_check_comm(comm, __func__);
  return standin_defer(comm, finish_finalize, NULL);
}

// Freeing its memory waits for the whole device, other communicators' kernels included.
void standin_reclaim(ncclComm_t comm) {
  REQUIRE(!comm->blocked_calls, "a communicator is freed while another thread is in a call on it");
  comm->gone = true;
  AWAIT(standin_device_is_idle() && !comm->graph_count);
  free(comm->pending_state);
  standin_reserve(-comm->reserved_bytes);
  standin_world_release(comm->world, *comm->aborted);
}

static ncclResult_t end_comm(const char *function, ncclComm_t comm, bool aborts) {
  LOCKED;
  REQUIRE(comm && !comm->gone, "%s on a communicator that does not exist", function);
  bool fails = standin_call(function, "comm=%lx", (unsigned long)comm->id);
  *comm->aborted |= aborts;
  standin_reclaim_with_group(comm);
  return fails ? ncclSystemError : ncclSuccess;
}

ncclResult_t ncclCommDestroy(ncclComm_t comm) {
  return end_comm(__func__, comm, false);
}

ncclResult_t ncclCommAbort(ncclComm_t comm) {
  return end_comm(__func__, comm, true);
}
