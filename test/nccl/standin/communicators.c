// Making and ending NCCL communicators.
#include "test/nccl/standin/wire.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static ncclComm_t all_comms;

const char *ncclGetErrorString(ncclResult_t result) {
  return result == ncclRemoteError    ? "remote process exited or there was a network error"
         : result == ncclInvalidUsage ? "invalid usage: two ranks are on one GPU"
                                      : "an injected failure";
}

const char *ncclGetLastError(ncclComm_t comm) {
  (void)comm;
  return "";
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
  REQUIRE(!comm->pending, "%s on a communicator whose last call is still in progress", function);
  REQUIRE(comm->device == standin_current_device(function), "%s on another device", function);
}

static ncclResult_t poll_comm(ncclComm_t comm) {
  if (comm->pending && comm->pending(comm)) {
    free(comm->pending_state);
    comm->pending_state = NULL;
    comm->pending = NULL;
  }
  return comm->pending && comm->error == ncclSuccess ? ncclInProgress : comm->error;
}

ncclResult_t standin_defer(ncclComm_t comm, bool (*pending)(ncclComm_t), void *state) {
  comm->pending = pending;
  comm->pending_state = state;
  ncclResult_t result = ncclInProgress;
  while (comm->blocking && (result = poll_comm(comm)) == ncclInProgress)
    usleep(100);
  return result;
}

ncclResult_t ncclCommGetAsyncError(ncclComm_t comm, ncclResult_t *asyncError) {
  REQUIRE(comm && !comm->gone, "%s on a communicator that does not exist", __func__);
  CALL(ncclInternalError, "comm=%lx", (unsigned long)comm->id);
  *asyncError = poll_comm(comm);
  return ncclSuccess;
}

static ncclComm_t new_comm(StandinWorld *world, int size, bool blocking, int device) {
  ncclComm_t comm = standin_allocate(sizeof *comm + (size_t)size * sizeof(int));
  *comm = (struct ncclComm){.next = all_comms,
                            .world = world,
                            .size = size,
                            .device = device,
                            .members = (int *)(comm + 1),
                            .blocking = blocking};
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
  bool blocking = !config || config->blocking != 0;
  CALL(ncclSystemError, "rank=%d ranks=%d device=%d blocking=%d", rank, nranks, device, blocking);
  *comm = new_comm(standin_world_join(&commId, nranks, rank, device), nranks, blocking, device);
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
  bool blocking, exchanged;
  Choice choices[];
} Split;

static bool comes_before(const Choice *choices, int a, int b) {
  return choices[a].key < choices[b].key || (choices[a].key == choices[b].key && a < b);
}

static ncclComm_t make_child(ncclComm_t parent, const Split *split) {
  const Choice *choices = split->choices;
  int color = choices[parent->rank].color;
  ncclComm_t child = new_comm(parent->world, parent->size, split->blocking, parent->device);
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

static bool exchange_choices(void *payload, bool *out_moved) {
  StandinGroup *group = payload;
  bool done = standin_run_group(group, out_moved);
  if (done && !group->comm->gone)
    ((Split *)group->comm->pending_state)->exchanged = true;
  return done;
}

static bool finish_split(ncclComm_t parent) {
  const Split *split = parent->pending_state;
  standin_pump();
  if (split->exchanged && split->choices[parent->rank].color != NCCL_SPLIT_NOCOLOR)
    *split->out_child = make_child(parent, split);
  return split->exchanged;
}

// The choices travel as a collective would, so a rank that skips the split is caught.
ncclResult_t ncclCommSplit(ncclComm_t comm, int color, int key, ncclComm_t *newcomm,
                           ncclConfig_t *config) {
  standin_check_comm(comm, __func__);
  standin_forbid_in_capture(__func__);
  CALL(ncclSystemError, "color=%d key=%d", color, key);
  Split *split = standin_allocate(sizeof *split + (size_t)comm->size * sizeof(Choice));
  *split = (Split){newcomm, config ? config->blocking != 0 : comm->blocking, false};
  split->choices[comm->rank] = (Choice){color, key};
  *newcomm = NULL;
  comm->splits++;
  size_t bytes = sizeof(StandinGroup) + sizeof(StandinCall);
  StandinGroup *group = standin_allocate(bytes);
  *group = (StandinGroup){.comm = comm, .call_count = 1};
  group->calls[0] = (StandinCall){.signature = {comm->id, 2, STANDIN_SPLIT, ncclInt32, 0, 0},
                                  .input = (char *)&split->choices[comm->rank],
                                  .output = (char *)split->choices};
  standin_enqueue(NULL, (StandinWork){exchange_choices, group, bytes, true});
  free(group);
  return standin_defer(comm, finish_split, split);
}

static ncclResult_t tell(const char *function, ncclComm_t comm, int value, int *out_value) {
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

static bool finish_finalize(ncclComm_t comm) {
  standin_finish_all();
  return comm->finalized = true;
}

ncclResult_t ncclCommFinalize(ncclComm_t comm) {
  standin_check_comm(comm, __func__);
  CALL(ncclSystemError, "comm=%lx", (unsigned long)comm->id);
  return standin_defer(comm, finish_finalize, NULL);
}

static ncclResult_t end_comm(const char *function, ncclComm_t comm, bool failed) {
  REQUIRE(comm && !comm->gone, "%s on a communicator that does not exist", function);
  bool fails = standin_call(function, "comm=%lx", (unsigned long)comm->id);
  comm->gone = true;
  free(comm->pending_state);
  standin_world_release(comm->world, failed);
  return fails ? ncclSystemError : ncclSuccess;
}

ncclResult_t ncclCommDestroy(ncclComm_t comm) {
  REQUIRE(comm->blocking || comm->finalized,
          "ncclCommDestroy would block: the communicator is not finalized");
  return end_comm(__func__, comm, false);
}

ncclResult_t ncclCommAbort(ncclComm_t comm) {
  return end_comm(__func__, comm, true);
}
