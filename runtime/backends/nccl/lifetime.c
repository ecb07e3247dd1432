// Creating, aborting and destroying the nccl back end, each within its deadline.
#include "runtime/backends/nccl/launcher.h"
#include "runtime/backends/nccl/state.h"

_Static_assert(sizeof(ncclUniqueId) == DISTRT_ID_BYTES, "the rendezvous carries one id");

// How long cleaning up is waited for when it may never end.
static const DistrtWatch grace = {.timeout_ns = 3000000000}, no_time = {.timeout_ns = 0};

static DistrtWaiting waiting_in(const DistrtNccl *nccl, const char *what) {
  return (DistrtWaiting){.rank = nccl->comms.rank, .what = what};
}

static bool is_broken(void *context) {
  DistrtNccl *nccl = context;
  return distrt_comms_are_broken(&nccl->comms);
}

// An abort outside a group would wait for the kernels of the communicators after it. Nothing comes
// before the first, since any call of CUDA may block behind the caller's.
static void abort_all(void *context) {
  DistrtNccl *nccl = context;
  bool grouped = nccl->gpu.api.ncclGroupStart() == ncclSuccess;
  distrt_comms_abort(&nccl->comms);
  distrt_watchdog_await_caller(&nccl->watchdog);
  distrt_comms_abort(&nccl->comms);
  distrt_graphs_drop(&nccl->graphs);
  if (grouped)
    nccl->gpu.api.ncclGroupEnd();
}

void distrt_nccl_abort(void *state, const char *reason) {
  (void)reason;
  DistrtNccl *nccl = state;
  DistrtWatchdog *watchdog = &nccl->watchdog;
  distrt_watchdog_trip(watchdog, DISTRT_TRIPPED_BY_CALLER);
  for (int64_t since_ns = distrt_clock_ns(); watchdog->started && !nccl->given_up;) {
    unsigned seen = distrt_bell_count(&watchdog->bell);
    if (watchdog->has_aborted)
      return;
    distrt_bell_await(&watchdog->bell, seen, 0, grace.timeout_ns);
    nccl->given_up = distrt_watch_expired(&grace, since_ns);
  }
}

static DistrtStatus finish_work(void *context, void *unused) {
  (void)unused;
  DistrtNccl *nccl = context;
  return distrt_cuda_status(&nccl->gpu, nccl->gpu.api.cuCtxSynchronize(), "work on the GPU");
}

DistrtStatus distrt_nccl_await_device(DistrtNccl *nccl) {
  return distrt_worker_run(nccl->worker, finish_work, NULL, nccl->setup->watch,
                           waiting_in(nccl, "the work queued on its GPU"));
}

static bool has_expired(DistrtStatus status) {
  DistrtCode code = distrt_status_code(status);
  return code == DISTRT_TIMED_OUT || code == DISTRT_CANCELLED;
}

static const DistrtWatch *patience(const DistrtNccl *nccl) {
  if (nccl->given_up)
    return &no_time;
  return distrt_watchdog_has_tripped(&nccl->watchdog) ? &grace : nccl->setup->watch;
}

// For calls that cannot fail. One that times out aborts the session, and the next call says why.
static void clean_up(DistrtNccl *nccl, DistrtErrand *errand, void *argument) {
  bool failed = distrt_watchdog_has_tripped(&nccl->watchdog);
  DistrtStatus status = distrt_worker_run(nccl->worker, errand, argument, patience(nccl),
                                          waiting_in(nccl, "the work queued on its GPU"));
  if (has_expired(status) && !failed) {
    nccl->unreported = status;
    distrt_nccl_abort(nccl, NULL);
    return;
  }
  nccl->given_up |= has_expired(status);
  distrt_status_free(status);
}

// A graph of the caller's may have been launched at any time.
static void finish_any_work(DistrtNccl *nccl) {
  if (nccl->watchdog.has_work || nccl->graphs.caller_has_captured)
    clean_up(nccl, finish_work, NULL);
  distrt_watchdog_note_work(&nccl->watchdog, false);
}

static DistrtStatus free_buffer(void *context, void *buffer) {
  DistrtNccl *nccl = context;
  distrt_gpu_free(&nccl->gpu, buffer);
  return NULL;
}

void distrt_nccl_free(void *state, void *buffer) {
  finish_any_work(state);
  clean_up(state, free_buffer, buffer);
}

static DistrtStatus retire_one(void *context, void *unused) {
  (void)unused;
  DistrtNccl *nccl = context;
  distrt_watchdog_stop(&nccl->watchdog);
  distrt_graphs_drop(&nccl->graphs);
  return distrt_watchdog_has_tripped(&nccl->watchdog) ? NULL
                                                      : distrt_comms_retire_newest(&nccl->comms);
}

// One at a time, so that a graph which is still alive is told from many that are only slow to end.
static void retire_all(DistrtNccl *nccl) {
  const DistrtWatch *watch = nccl->graphs.caller_has_captured ? &grace : nccl->setup->watch;
  DistrtStatus status = NULL;
  while (!status && nccl->comms.made && !distrt_watchdog_has_tripped(&nccl->watchdog))
    status = distrt_worker_run(nccl->worker, retire_one, NULL, watch, waiting_in(nccl, "the end"));
  nccl->given_up |= has_expired(status);
  distrt_status_free(status);
}

static DistrtStatus tear_down(void *context, void *unused) {
  (void)unused;
  DistrtNccl *nccl = context;
  distrt_watchdog_stop(&nccl->watchdog);
  distrt_graphs_destroy(&nccl->graphs);
  distrt_comms_destroy(&nccl->comms);
  distrt_player_destroy(&nccl->player);
  distrt_marks_destroy(&nccl->marks);
  distrt_gpu_staging_destroy(&nccl->staging, &nccl->gpu);
  distrt_recorder_destroy(&nccl->recorder);
  distrt_gpu_compute_destroy(&nccl->compute);
  distrt_mover_destroy(&nccl->mover);
  distrt_gpu_free(&nccl->gpu, nccl->bounce.memory);
  distrt_gpu_close(&nccl->gpu);
  distrt_status_free(nccl->unreported);
  free(nccl);
  return NULL;
}

void distrt_nccl_destroy(void *state) {
  DistrtNccl *nccl = state;
  if (!nccl->worker) {
    distrt_status_free(tear_down(nccl, NULL));
    return;
  }
  finish_any_work(nccl);
  retire_all(nccl);
  distrt_worker_end(nccl->worker, tear_down, patience(nccl));
}

static DistrtStatus start(void *context, void *parent) {
  DistrtNccl *nccl = context;
  int64_t before = distrt_gpu_free_bytes(&nccl->gpu);
  DISTRT_TRY(parent ? distrt_comms_adopt(&nccl->comms, parent)
                    : distrt_comms_join(&nccl->comms, &nccl->id));
  DISTRT_TRY(distrt_bounce_create(&nccl->comms, &nccl->bounce));
  DISTRT_TRY(distrt_mover_create(&nccl->mover, &nccl->gpu));
  nccl->taken_bytes = distrt_gpu_taken_since(&nccl->gpu, before);
  return NULL;
}

static DistrtStatus find_place(DistrtNccl *nccl, DistrtJob *job) {
  DistrtComms *comms = &nccl->comms;
  const DistrtOptions *options = nccl->setup->options;
  if (options->nccl_comm) {
    DISTRT_TRY(DISTRT_NCCL_CALL(comms, NULL, ncclCommUserRank, options->nccl_comm, &job->rank));
    return DISTRT_NCCL_CALL(comms, NULL, ncclCommCount, options->nccl_comm, &job->world);
  }
  // Making an id starts a listener, so a rank does so only if it may turn out to be rank 0.
  if (job->rank == 0 || options->mpi_comm)
    DISTRT_TRY(DISTRT_NCCL_CALL(comms, NULL, ncclGetUniqueId, &nccl->id));
  return distrt_job_share_id(job, nccl->setup, nccl->id.internal);
}

static DistrtStatus open_and_start(DistrtNccl *nccl) {
  static const char what[] = "the creation of a session";
  const DistrtBackendSetup *setup = nccl->setup;
  DistrtJob job = {0};
  if (!setup->options->nccl_comm)
    DISTRT_TRY(distrt_job_from_environment(&job));
  DISTRT_TRY(distrt_gpu_open(setup->options, job.local_rank, &nccl->gpu));
  nccl->comms.rank = job.rank;
  distrt_comms_describe(&nccl->comms, what, NULL, 0, NULL);
  DISTRT_TRY(distrt_comms_reserve(&nccl->comms, setup->program->n_groups));
  DISTRT_TRY(distrt_worker_create(&nccl->gpu, nccl, &nccl->worker));
  DISTRT_TRY(distrt_watchdog_start(&nccl->watchdog));
  DISTRT_TRY(distrt_gpu_enter(&nccl->gpu));
  DISTRT_TRY(distrt_gpu_leave(&nccl->gpu, find_place(nccl, &job)));
  nccl->comms.rank = job.rank;
  nccl->comms.size = job.world;
  return distrt_worker_run(nccl->worker, start, setup->options->nccl_comm, setup->watch,
                           waiting_in(nccl, what));
}

DistrtStatus distrt_nccl_create(const DistrtBackendSetup *setup, DistrtPlacement *out_placement,
                                void **out_state) {
  DistrtNccl *nccl = calloc(1, sizeof *nccl);
  if (!nccl)
    return distrt_out_of_memory();
  nccl->setup = setup;
  nccl->watchdog = (DistrtWatchdog){
      .gpu = &nccl->gpu, .watch = setup->watch, .abort = abort_all, .context = nccl};
  // Asking a nonblocking communicator completes its last call, which only one thread may do.
  const char *blocking = getenv("NCCL_COMM_BLOCKING");
  nccl->watchdog.is_broken = blocking && *blocking == '0' ? NULL : is_broken;
  nccl->comms = (DistrtComms){.gpu = &nccl->gpu, .watchdog = &nccl->watchdog};
  nccl->marks.comms = &nccl->comms;
  nccl->player = (DistrtPlayer){.comms = &nccl->comms,
                                .tape = &nccl->recorder.tape,
                                .mover = &nccl->mover,
                                .compute = &nccl->compute,
                                .marks = &nccl->marks};
  nccl->graphs.player = &nccl->player;
  DistrtStatus status = open_and_start(nccl);
  if (status) {
    distrt_nccl_abort(nccl, NULL);
    distrt_nccl_destroy(nccl);
    return status;
  }
  *out_placement = (DistrtPlacement){nccl->comms.size, nccl->comms.rank, 1, 1};
  *out_state = nccl;
  return NULL;
}
