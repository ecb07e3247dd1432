// Creating, aborting and destroying the nccl back end, each within its deadline.
#include "runtime/backends/nccl/launcher.h"
#include "runtime/backends/nccl/state.h"

_Static_assert(sizeof(ncclUniqueId) == DISTRT_ID_BYTES, "the rendezvous carries one id");

// How long cleaning up is waited for when it may never end.
static const DistrtWatch grace = {.timeout_ns = 3000000000}, no_time = {.timeout_ns = 0};

static DistrtWaiting waiting_in(const DistrtNccl *nccl, const char *what) {
  return (DistrtWaiting){.rank = nccl->link->comms.rank, .what = what};
}

static bool is_broken(void *context) {
  DistrtNccl *nccl = context;
  return distrt_comms_are_broken(&nccl->link->comms);
}

// An abort outside a group would wait for the kernels of the communicators after it. Nothing comes
// before the first, since any call of CUDA may block behind the caller's.
static void abort_all(void *context) {
  DistrtNccl *nccl = context;
  bool grouped = nccl->link->gpu.api.ncclGroupStart() == ncclSuccess;
  distrt_comms_abort(&nccl->link->comms);
  distrt_watchdog_await_caller(&nccl->link->watchdog);
  distrt_comms_abort(&nccl->link->comms);
  distrt_graphs_drop(&nccl->graphs);
  if (grouped)
    nccl->link->gpu.api.ncclGroupEnd();
}

static void abort_link(DistrtNcclLink *link) {
  DistrtWatchdog *watchdog = &link->watchdog;
  distrt_watchdog_trip(watchdog, DISTRT_TRIPPED_BY_CALLER);
  for (int64_t since_ns = distrt_clock_ns(); watchdog->started && !link->given_up;) {
    unsigned seen = distrt_bell_count(&watchdog->bell);
    if (watchdog->has_aborted)
      return;
    distrt_bell_await(&watchdog->bell, seen, 0, grace.timeout_ns);
    link->given_up = distrt_watch_expired(&grace, since_ns);
  }
}

void distrt_nccl_abort(void *state, const char *reason) {
  (void)reason;
  abort_link(((DistrtNccl *)state)->link);
}

static DistrtStatus finish_work(void *context, void *unused) {
  (void)unused;
  DistrtNccl *nccl = context;
  return distrt_cuda_status(&nccl->link->gpu, nccl->link->gpu.api.cuCtxSynchronize(),
                            "work on the GPU");
}

DistrtStatus distrt_nccl_await_device(DistrtNccl *nccl) {
  return distrt_worker_run(nccl->link->worker, finish_work, NULL, nccl->setup->watch,
                           waiting_in(nccl, "the work queued on its GPU"));
}

static bool has_expired(DistrtStatus status) {
  DistrtCode code = distrt_status_code(status);
  return code == DISTRT_TIMED_OUT || code == DISTRT_CANCELLED;
}

static const DistrtWatch *patience(const DistrtNccl *nccl) {
  if (nccl->link->given_up)
    return &no_time;
  return distrt_watchdog_has_tripped(&nccl->link->watchdog) ? &grace : nccl->setup->watch;
}

// For calls that cannot fail. One that times out aborts the session, and the next call says why.
// The errand may free `nccl`.
static void clean_up(DistrtNccl *nccl, DistrtErrand *errand, void *argument) {
  DistrtNcclLink *link = nccl->link;
  bool failed = distrt_watchdog_has_tripped(&link->watchdog);
  DistrtStatus status = distrt_worker_run(link->worker, errand, argument, patience(nccl),
                                          waiting_in(nccl, "the work queued on its GPU"));
  if (has_expired(status) && !failed) {
    link->unreported = status;
    abort_link(link);
    return;
  }
  link->given_up |= has_expired(status);
  distrt_status_free(status);
}

// A graph of the caller's may have been launched at any time.
static void finish_any_work(DistrtNccl *nccl) {
  if (nccl->link->watchdog.has_work || nccl->link->captured)
    clean_up(nccl, finish_work, NULL);
  distrt_watchdog_note_work(&nccl->link->watchdog, false);
}

static DistrtStatus free_buffer(void *context, void *buffer) {
  DistrtNccl *nccl = context;
  distrt_gpu_free(&nccl->link->gpu, buffer);
  return NULL;
}

void distrt_nccl_free(void *state, void *buffer) {
  finish_any_work(state);
  clean_up(state, free_buffer, buffer);
}

static DistrtStatus retire_one(void *context, void *unused) {
  (void)unused;
  DistrtNccl *nccl = context;
  distrt_watchdog_stop(&nccl->link->watchdog);
  distrt_graphs_drop(&nccl->graphs);
  return distrt_watchdog_has_tripped(&nccl->link->watchdog)
             ? NULL
             : distrt_comms_retire_newest(&nccl->link->comms);
}

// One at a time, so that a graph which is still alive is told from many that are only slow to end.
static void retire_all(DistrtNccl *nccl) {
  const DistrtWatch *watch = nccl->link->captured ? &grace : nccl->setup->watch;
  DistrtStatus status = NULL;
  while (!status && nccl->link->comms.made && !distrt_watchdog_has_tripped(&nccl->link->watchdog))
    status =
        distrt_worker_run(nccl->link->worker, retire_one, NULL, watch, waiting_in(nccl, "the end"));
  nccl->link->given_up |= has_expired(status);
  distrt_status_free(status);
}

// `sharer` is the session to free, or NULL for the one that owns the link.
static DistrtStatus tear_down(void *context, void *sharer) {
  DistrtNccl *nccl = sharer ? sharer : context;
  DistrtNcclLink *link = nccl->link;
  if (!sharer)
    distrt_watchdog_stop(&link->watchdog);
  distrt_graphs_destroy(&nccl->graphs);
  if (!sharer)
    distrt_comms_destroy(&link->comms);
  distrt_player_destroy(&nccl->player);
  distrt_marks_destroy(&nccl->marks);
  distrt_gpu_staging_destroy(&nccl->staging, &nccl->link->gpu);
  distrt_recorder_destroy(&nccl->recorder);
  distrt_gpu_compute_destroy(&nccl->compute);
  distrt_mover_destroy(&nccl->mover);
  if (!sharer) {
    distrt_gpu_free(&link->gpu, link->bounce.memory);
    distrt_gpu_close(&link->gpu);
    distrt_status_free(link->unreported);
  }
  free((void *)nccl->groups);
  free(nccl);
  return NULL;
}

void distrt_nccl_destroy(void *state) {
  DistrtNccl *nccl = state;
  if (!nccl->link->worker) {
    distrt_status_free(tear_down(nccl, NULL));
    return;
  }
  finish_any_work(nccl);
  if (nccl->link != &nccl->own_link) {
    clean_up(nccl, tear_down, nccl);
    return;
  }
  retire_all(nccl);
  distrt_worker_end(nccl->link->worker, tear_down, patience(nccl));
}

static DistrtStatus start(void *context, void *parent) {
  DistrtNccl *nccl = context;
  int64_t before = distrt_gpu_free_bytes(&nccl->link->gpu);
  DISTRT_TRY(parent ? distrt_comms_adopt(&nccl->link->comms, parent)
                    : distrt_comms_join(&nccl->link->comms, &nccl->link->id));
  DISTRT_TRY(distrt_bounce_create(&nccl->link->comms, &nccl->link->bounce));
  DISTRT_TRY(distrt_mover_create(&nccl->mover, &nccl->link->gpu));
  nccl->taken_bytes = distrt_gpu_taken_since(&nccl->link->gpu, before);
  return NULL;
}

static DistrtStatus find_place(DistrtNccl *nccl, DistrtJob *job) {
  DistrtComms *comms = &nccl->link->comms;
  const DistrtOptions *options = nccl->setup->options;
  if (options->nccl_comm) {
    DISTRT_TRY(DISTRT_NCCL_CALL(comms, NULL, ncclCommUserRank, options->nccl_comm, &job->rank));
    return DISTRT_NCCL_CALL(comms, NULL, ncclCommCount, options->nccl_comm, &job->world);
  }
  // Making an id starts a listener, so a rank does so only if it may turn out to be rank 0.
  if (job->rank == 0 || options->mpi_comm)
    DISTRT_TRY(DISTRT_NCCL_CALL(comms, NULL, ncclGetUniqueId, &nccl->link->id));
  return distrt_job_share_id(job, nccl->setup, nccl->link->id.internal);
}

static DistrtStatus open_and_start(DistrtNccl *nccl) {
  static const char what[] = "the creation of a session";
  const DistrtBackendSetup *setup = nccl->setup;
  DistrtJob job = {0};
  if (!setup->options->nccl_comm)
    DISTRT_TRY(distrt_job_from_environment(&job));
  if (setup->options->transport) {
    job.rank = setup->options->transport->rank;
    job.world = setup->options->transport->world;
  }
  DISTRT_TRY(distrt_gpu_open(setup->options, job.local_rank, &nccl->link->gpu));
  nccl->link->comms.rank = job.rank;
  distrt_comms_describe(&nccl->link->comms, what, NULL, 0, NULL);
  DISTRT_TRY(distrt_comms_reserve(&nccl->link->comms, setup->program->n_groups));
  DISTRT_TRY(distrt_worker_create(&nccl->link->gpu, nccl, &nccl->link->worker));
  DISTRT_TRY(distrt_watchdog_start(&nccl->link->watchdog));
  DISTRT_TRY(distrt_gpu_enter(&nccl->link->gpu));
  DISTRT_TRY(distrt_gpu_leave(&nccl->link->gpu, find_place(nccl, &job)));
  nccl->link->comms.rank = job.rank;
  nccl->link->comms.size = job.world;
  return distrt_worker_run(nccl->link->worker, start, setup->options->nccl_comm, setup->watch,
                           waiting_in(nccl, what));
}

static DistrtStatus load_mover(void *context, void *sharer) {
  (void)context;
  DistrtNccl *nccl = sharer;
  return distrt_mover_create(&nccl->mover, &nccl->link->gpu);
}

static DistrtStatus connect_to_peers(DistrtNccl *nccl) {
  DistrtNcclLink *link = nccl->link;
  if (link != &nccl->own_link)
    return distrt_worker_run(link->worker, load_mover, nccl, nccl->setup->watch,
                             waiting_in(nccl, "the work queued on its GPU"));
  link->watchdog = (DistrtWatchdog){
      .gpu = &link->gpu, .watch = nccl->setup->watch, .abort = abort_all, .context = nccl};
  // Asking a nonblocking communicator completes its last call, which only one thread may do.
  const char *blocking = getenv("NCCL_COMM_BLOCKING");
  link->watchdog.is_broken = blocking && *blocking == '0' ? NULL : is_broken;
  link->comms = (DistrtComms){.gpu = &link->gpu, .watchdog = &link->watchdog};
  return open_and_start(nccl);
}

DistrtStatus distrt_nccl_create(const DistrtBackendSetup *setup, DistrtPlacement *out_placement,
                                void **out_state) {
  DistrtNccl *nccl = calloc(1, sizeof *nccl);
  ncclComm_t *groups = calloc(setup->program->n_groups + 1, sizeof(ncclComm_t));
  if (!nccl || !groups) {
    free(nccl);
    free((void *)groups);
    return distrt_out_of_memory();
  }
  nccl->setup = setup;
  nccl->link = setup->shared ? ((DistrtNccl *)setup->shared)->link : &nccl->own_link;
  nccl->groups = groups;
  nccl->marks.comms = &nccl->link->comms;
  nccl->player = (DistrtPlayer){.comms = &nccl->link->comms,
                                .groups = groups,
                                .tape = &nccl->recorder.tape,
                                .mover = &nccl->mover,
                                .compute = &nccl->compute,
                                .marks = &nccl->marks};
  nccl->graphs.player = &nccl->player;
  DistrtStatus status = connect_to_peers(nccl);
  if (status) {
    distrt_nccl_abort(nccl, NULL);
    distrt_nccl_destroy(nccl);
    return status;
  }
  *out_placement = (DistrtPlacement){nccl->link->comms.size, nccl->link->comms.rank, 1, 1};
  *out_state = nccl;
  return NULL;
}
