#include "runtime/backends/nccl/communicators.h"

#include <sched.h>
#include <stdlib.h>
#include <time.h>

enum { SPIN_NS = 2000000, NAP_NS = 50000, SPLITS_FOR_SHARERS = 1024 };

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

static void pause_since(int64_t since_ns) {
  if (distrt_clock_ns() - since_ns < SPIN_NS)
    sched_yield();
  else
    nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
}

static ncclResult_t state_of(const DistrtComms *comms, ncclComm_t comm) {
  ncclResult_t state, result = comms->gpu->api.ncclCommGetAsyncError(comm, &state);
  return result == ncclSuccess ? state : result;
}

// Only NCCL_COMM_BLOCKING=0, or the caller's own communicator, leaves a call in progress.
DistrtStatus distrt_comms_settle(DistrtComms *comms, ncclComm_t comm, ncclResult_t result,
                                 const char *function) {
  int64_t since_ns = result == ncclInProgress ? distrt_clock_ns() : 0;
  while (result == ncclInProgress && !distrt_watchdog_has_tripped(comms->watchdog)) {
    result = comm ? state_of(comms, comm) : ncclSuccess;
    if (result == ncclInProgress)
      pause_since(since_ns);
  }
  return result == ncclSuccess ? NULL : nccl_error(comms, result, function);
}

bool distrt_comms_are_broken(DistrtComms *comms) {
  for (size_t i = 0; i < comms->made && comms->failure == ncclSuccess; i++) {
    ncclResult_t result = state_of(comms, comms->all[i]);
    if (result != ncclSuccess && result != ncclInProgress)
      comms->failure = result;
  }
  return comms->failure != ncclSuccess;
}

DistrtStatus distrt_comms_check(DistrtComms *comms) {
  return distrt_comms_are_broken(comms) ? nccl_error(comms, comms->failure, "NCCL") : NULL;
}

// With no event, for the main stream.
static DistrtStatus await(DistrtComms *comms, CUevent event, bool (*has_advanced)(void *context),
                          void *context) {
  const DistrtGpu *gpu = comms->gpu;
  for (int64_t since_ns = distrt_clock_ns();; pause_since(since_ns)) {
    CUresult result = event ? gpu->api.cuEventQuery(event) : gpu->api.cuStreamQuery(gpu->stream);
    if (result == CUDA_ERROR_NOT_READY && has_advanced && has_advanced(context))
      since_ns = distrt_clock_ns();
    // A kernel whose peer has failed may end too, with its data incomplete.
    DISTRT_TRY(distrt_comms_check(comms));
    if (result != CUDA_ERROR_NOT_READY)
      return distrt_cuda_status(gpu, result, "work on the GPU");
    comms->doing.since_ns = since_ns;
    DISTRT_TRY(distrt_watch_check(comms->watchdog->watch, &comms->doing));
    DISTRT_TRY(distrt_watchdog_beat(comms->watchdog));
  }
}

DistrtStatus distrt_comms_await(DistrtComms *comms, CUevent event) {
  return await(comms, event, NULL, NULL);
}

DistrtStatus distrt_comms_drain(DistrtComms *comms, bool (*has_advanced)(void *context),
                                void *context) {
  DISTRT_TRY(await(comms, NULL, has_advanced, context));
  distrt_watchdog_note_work(comms->watchdog, false);
  return NULL;
}

DistrtStatus distrt_comms_reserve(DistrtComms *comms, size_t group_count) {
  comms->splits_left = group_count + SPLITS_FOR_SHARERS;
  comms->all = calloc(comms->splits_left + 2, sizeof(ncclComm_t));
  return comms->all ? NULL : distrt_out_of_memory();
}

// A nonblocking communicator starts a thread for each call, which takes 40 us. Splits that share
// their parent's buffers take no memory of their own, and one abort stops them all.
static ncclConfig_t configuration(void) {
  ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
  config.blocking = 1;
  config.splitShare = 1;
  return config;
}

// Waits until the communicator that NCCL is making is ready, and shows it to the watchdog.
static DistrtStatus take_new(DistrtComms *comms, DistrtStatus status, const char *function,
                             ncclComm_t *out_comm) {
  ncclComm_t comm;
  int64_t since_ns = distrt_clock_ns();
  while (!(comm = __atomic_load_n(&comms->all[comms->made], __ATOMIC_ACQUIRE)) && !status &&
         !distrt_watchdog_has_tripped(comms->watchdog))
    pause_since(since_ns);
  if (!status)
    status = distrt_comms_settle(comms, comm, ncclInProgress, function);
  if (comm)
    comms->made++;
  *out_comm = comm;
  return status;
}

DistrtStatus distrt_comms_join(DistrtComms *comms, const ncclUniqueId *id) {
  ncclConfig_t config = configuration();
  DistrtStatus status = DISTRT_NCCL_CALL(comms, NULL, ncclCommInitRankConfig, comms->all,
                                         comms->size, *id, comms->rank, &config);
  return take_new(comms, status, "ncclCommInitRankConfig", &comms->world);
}

static DistrtStatus split(DistrtComms *comms, ncclComm_t parent, int color, int key,
                          ncclComm_t *out_child) {
  ncclConfig_t config = configuration();
  ncclComm_t *child = &comms->all[comms->made];
  ncclResult_t result = comms->gpu->api.ncclCommSplit(parent, color, key, child, &config);
  DistrtStatus status = distrt_comms_settle(
      comms, parent, result == ncclSuccess ? ncclInProgress : result, "ncclCommSplit");
  if (color != NCCL_SPLIT_NOCOLOR)
    status = take_new(comms, status, "ncclCommSplit", out_child);
  comms->lent |= status && (result == ncclSuccess || result == ncclInProgress) && !*out_child;
  return status;
}

DistrtStatus distrt_comms_adopt(DistrtComms *comms, ncclComm_t parent) {
  return split(comms, parent, 0, comms->rank, &comms->world);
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
                                    size_t *waiting, size_t waiting_count, size_t *pass_of_rank,
                                    ncclComm_t *out_groups) {
  for (size_t pass = 1; waiting_count; pass++, comms->splits_left--) {
    if (!comms->splits_left)
      return distrt_error(DISTRT_OUT_OF_MEMORY,
                          "the sessions that share communicators need over %d of them",
                          SPLITS_FOR_SHARERS);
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
    size_t slot = color == NCCL_SPLIT_NOCOLOR ? program->n_groups : (size_t)color;
    DISTRT_TRY(split(comms, comms->world, color, key, &out_groups[slot]));
  }
  return NULL;
}

static DistrtStatus remember(DistrtComms *comms, const Distrt__Pb__Program *program,
                             const ncclComm_t *groups) {
  for (size_t g = 0; g < program->n_groups; g++) {
    const Distrt__Pb__Group *group = program->groups[g];
    size_t bytes = group->n_ranks * sizeof *group->ranks;
    if (!dist_map_get(&comms->groups, group->ranks, bytes) &&
        !dist_map_put(&comms->pool, &comms->groups, group->ranks, bytes,
                      dist_pool_copy(&comms->pool, (const void *)&groups[g], 1, sizeof *groups)))
      break;
  }
  return comms->pool.exhausted ? distrt_out_of_memory() : NULL;
}

DistrtStatus distrt_comms_split(DistrtComms *comms, const Distrt__Pb__Program *program,
                                ncclComm_t *out_groups) {
  size_t *waiting = calloc(program->n_groups + (size_t)comms->size, sizeof *waiting);
  if (!waiting)
    return distrt_out_of_memory();
  size_t waiting_count = 0;
  for (size_t g = 0; g < program->n_groups; g++) {
    const Distrt__Pb__Group *group = program->groups[g];
    if (group->n_ranks < 2)
      continue;
    const ncclComm_t *known =
        dist_map_get(&comms->groups, group->ranks, group->n_ranks * sizeof *group->ranks);
    if (known || is_world(comms, group))
      out_groups[g] = known ? *known : comms->world;
    else
      waiting[waiting_count++] = g;
  }
  distrt_comms_describe(comms, "the creation of the program's groups", NULL, 0, NULL);
  DistrtStatus status = split_in_passes(comms, program, waiting, waiting_count,
                                        waiting + program->n_groups, out_groups);
  free(waiting);
  return status ? status : remember(comms, program, out_groups);
}

void distrt_comms_abort(DistrtComms *comms) {
  while (comms->aborted < comms->made)
    comms->gpu->api.ncclCommAbort(comms->all[comms->aborted++]);
}

DistrtStatus distrt_comms_retire_newest(DistrtComms *comms) {
  ncclComm_t comm = comms->all[comms->made - 1];
  distrt_comms_describe(comms, "the end of a session", NULL, 0, NULL);
  DISTRT_TRY(DISTRT_NCCL_CALL(comms, comm, ncclCommFinalize, comm));
  comms->gpu->api.ncclCommDestroy(comm);
  comms->made--;
  return NULL;
}

void distrt_comms_destroy(DistrtComms *comms) {
  distrt_comms_abort(comms);
  dist_pool_release(&comms->pool);
  if (!comms->lent)
    free((void *)comms->all);
}
