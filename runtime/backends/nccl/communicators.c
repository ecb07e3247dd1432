#include "runtime/backends/nccl/communicators.h"

#include <sched.h>
#include <stdlib.h>
#include <time.h>

enum { SPIN_NS = 2000000, NAP_NS = 50000 };

void distrt_comms_describe(DistrtComms *comms, const char *what, const char *location,
                           int peer_count, const uint32_t *peers) {
  comms->doing = (DistrtWaiting){comms->rank, 0, what, location, peer_count, peers};
}

static DistrtStatus nccl_error(const DistrtComms *comms, ncclResult_t result,
                               const char *function) {
  const char *detail = comms->gpu->api.ncclGetLastError(NULL), *location = comms->doing.location;
  bool detailed = detail && *detail, located = location && *location;
  return distrt_error(DISTRT_FAILED, "%s failed on rank %d in %s%s%s%s: %s%s%s", function,
                      comms->rank, comms->doing.what, located ? " (" : "", located ? location : "",
                      located ? ")" : "", comms->gpu->api.ncclGetErrorString(result),
                      detailed ? ": " : "", detailed ? detail : "");
}

// Pauses between two polls. A wait begins with `doing.since_ns` at zero.
static DistrtStatus idle(DistrtComms *comms) {
  int64_t now = distrt_clock_ns();
  if (!comms->doing.since_ns)
    comms->doing.since_ns = now;
  if (now - comms->doing.since_ns < SPIN_NS)
    sched_yield();
  else
    nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
  return distrt_watch_check(comms->watch, &comms->doing);
}

static ncclResult_t state_of(const DistrtComms *comms, ncclComm_t comm) {
  ncclResult_t state, result = comms->gpu->api.ncclCommGetAsyncError(comm, &state);
  return result == ncclSuccess ? state : result;
}

DistrtStatus distrt_comms_settle(DistrtComms *comms, ncclComm_t comm, ncclResult_t result,
                                 const char *function) {
  comms->doing.since_ns = 0;
  while (result == ncclInProgress) {
    result = comm ? state_of(comms, comm) : ncclSuccess;
    if (result == ncclInProgress)
      DISTRT_TRY(idle(comms));
  }
  return result == ncclSuccess ? NULL : nccl_error(comms, result, function);
}

DistrtStatus distrt_comms_end_group(DistrtComms *comms, ncclComm_t comm, DistrtStatus status) {
  ncclResult_t result = comms->gpu->api.ncclGroupEnd();
  return status ? status : distrt_comms_settle(comms, comm, result, "ncclGroupEnd");
}

static ncclComm_t *own_group(DistrtComms *comms, size_t group) {
  return comms->groups[group] && comms->groups[group] != comms->world ? &comms->groups[group]
                                                                      : NULL;
}

static DistrtStatus check_health(DistrtComms *comms) {
  ncclResult_t result = comms->world ? state_of(comms, comms->world) : ncclSuccess;
  for (size_t g = 0; g < comms->group_count && result == ncclSuccess; g++)
    if (own_group(comms, g))
      result = state_of(comms, comms->groups[g]);
  return result == ncclSuccess || result == ncclInProgress ? NULL
                                                           : nccl_error(comms, result, "NCCL");
}

DistrtStatus distrt_comms_drain(DistrtComms *comms, void (*on_poll)(void *context), void *context) {
  const DistrtGpu *gpu = comms->gpu;
  comms->doing.since_ns = 0;
  for (;;) {
    CUresult result = gpu->api.cuStreamQuery(gpu->stream);
    if (result == CUDA_ERROR_NOT_READY && on_poll)
      on_poll(context);
    // A kernel whose peer has failed may end too, with its data incomplete.
    DISTRT_TRY(check_health(comms));
    if (result != CUDA_ERROR_NOT_READY)
      return distrt_cuda_status(gpu, result, "work on the GPU");
    DISTRT_TRY(idle(comms));
  }
}

static ncclConfig_t nonblocking(void) {
  ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
  config.blocking = 0;
  return config;
}

DistrtStatus distrt_comms_join(DistrtComms *comms, const ncclUniqueId *id, int rank, int size) {
  comms->rank = rank;
  comms->size = size;
  distrt_comms_describe(comms, "the creation of a session", NULL, 0, NULL);
  ncclConfig_t config = nonblocking();
  ncclResult_t result =
      comms->gpu->api.ncclCommInitRankConfig(&comms->world, size, *id, rank, &config);
  return distrt_comms_settle(comms, comms->world, result == ncclSuccess ? ncclInProgress : result,
                             "ncclCommInitRankConfig");
}

// NCCL stores the child from a thread of its own, so `*out_child` must outlive an error.
static DistrtStatus split(DistrtComms *comms, ncclComm_t parent, int color, int key,
                          ncclComm_t *out_child) {
  ncclConfig_t config = nonblocking();
  ncclResult_t result = comms->gpu->api.ncclCommSplit(parent, color, key, out_child, &config);
  DISTRT_TRY(distrt_comms_settle(comms, parent, result == ncclSuccess ? ncclInProgress : result,
                                 "ncclCommSplit"));
  if (color == NCCL_SPLIT_NOCOLOR)
    return NULL;
  while (!__atomic_load_n(out_child, __ATOMIC_ACQUIRE))
    DISTRT_TRY(idle(comms));
  return distrt_comms_settle(comms, *out_child, ncclInProgress, "ncclCommSplit");
}

DistrtStatus distrt_comms_adopt(DistrtComms *comms, ncclComm_t parent) {
  distrt_comms_describe(comms, "the creation of a session", NULL, 0, NULL);
  DISTRT_TRY(DISTRT_NCCL_CALL(comms, parent, ncclCommUserRank, parent, &comms->rank));
  DISTRT_TRY(DISTRT_NCCL_CALL(comms, parent, ncclCommCount, parent, &comms->size));
  comms->doing.rank = comms->rank;
  DistrtStatus status = split(comms, parent, 0, comms->rank, &comms->world);
  comms->lent = status && !comms->world;
  return status;
}

static bool is_world(const DistrtComms *comms, const Distrt__Pb__Group *group) {
  for (size_t i = 0; i < group->n_ranks; i++)
    if (group->ranks[i] != i)
      return false;
  return group->n_ranks == (size_t)comms->size;
}

// Takes the group into this pass unless it shares a rank with one that is in it already.
static bool claim(const Distrt__Pb__Group *group, size_t pass, size_t *pass_of_rank) {
  for (size_t i = 0; i < group->n_ranks; i++)
    if (pass_of_rank[group->ranks[i]] == pass)
      return false;
  for (size_t i = 0; i < group->n_ranks; i++)
    pass_of_rank[group->ranks[i]] = pass;
  return true;
}

// Every rank takes part in every split, and one split makes any number of disjoint groups.
static DistrtStatus split_in_passes(DistrtComms *comms, const Distrt__Pb__Program *program,
                                    size_t *waiting, size_t waiting_count, size_t *pass_of_rank) {
  for (size_t pass = 1; waiting_count; pass++) {
    int color = NCCL_SPLIT_NOCOLOR, key = 0;
    size_t left = 0;
    for (size_t w = 0; w < waiting_count; w++) {
      const Distrt__Pb__Group *group = program->groups[waiting[w]];
      if (!claim(group, pass, pass_of_rank)) {
        waiting[left++] = waiting[w];
        continue;
      }
      // The key keeps the members in the group's order.
      for (size_t i = 0; i < group->n_ranks; i++)
        if (group->ranks[i] == (uint32_t)comms->rank)
          color = (int)waiting[w], key = (int)i;
    }
    waiting_count = left;
    size_t slot = color == NCCL_SPLIT_NOCOLOR ? comms->group_count : (size_t)color;
    DISTRT_TRY(split(comms, comms->world, color, key, &comms->groups[slot]));
  }
  return NULL;
}

DistrtStatus distrt_comms_split(DistrtComms *comms, const Distrt__Pb__Program *program) {
  comms->groups = calloc(program->n_groups + 1, sizeof(ncclComm_t));
  size_t *waiting = calloc(program->n_groups + (size_t)comms->size, sizeof *waiting);
  if (!comms->groups || !waiting) {
    free(waiting);
    return distrt_out_of_memory();
  }
  comms->group_count = program->n_groups;
  size_t waiting_count = 0;
  for (size_t g = 0; g < program->n_groups; g++) {
    if (program->groups[g]->n_ranks < 2)
      continue;
    if (is_world(comms, program->groups[g]))
      comms->groups[g] = comms->world;
    else
      waiting[waiting_count++] = g;
  }
  distrt_comms_describe(comms, "the creation of the program's groups", NULL, 0, NULL);
  DistrtStatus status =
      split_in_passes(comms, program, waiting, waiting_count, waiting + program->n_groups);
  free(waiting);
  return status;
}

void distrt_comms_abort(DistrtComms *comms) {
  for (size_t g = 0; g < comms->group_count; g++) {
    if (own_group(comms, g))
      comms->gpu->api.ncclCommAbort(comms->groups[g]);
    comms->groups[g] = NULL;
  }
  if (comms->world)
    comms->gpu->api.ncclCommAbort(comms->world);
  comms->world = NULL;
}

static DistrtStatus retire(DistrtComms *comms, ncclComm_t *comm) {
  DISTRT_TRY(DISTRT_NCCL_CALL(comms, *comm, ncclCommFinalize, *comm));
  comms->gpu->api.ncclCommDestroy(*comm);
  *comm = NULL;
  return NULL;
}

void distrt_comms_destroy(DistrtComms *comms) {
  DistrtStatus status = NULL;
  distrt_comms_describe(comms, "the end of a session", NULL, 0, NULL);
  for (size_t g = 0; g < comms->group_count; g++) {
    if (comms->groups[g] == comms->world)
      comms->groups[g] = NULL;
    else if (comms->groups[g] && !status)
      status = retire(comms, &comms->groups[g]);
  }
  if (comms->world && !status)
    status = retire(comms, &comms->world);
  distrt_status_free(status);
  distrt_comms_abort(comms);
  free((void *)comms->groups);
}
