// The nccl back end: one rank and one GPU in each process, with tensors in device memory.
#include "runtime/backends/nccl/state.h"

// NCCL takes memory as it connects, which it has done by the end of a capture in the second run.
enum { MEASURED_RUNS = 2 };
// A longer tape takes CUDA seconds to make a graph of.
enum { LONGEST_WHOLE_GRAPH = 1 << 16 };

static DistrtStatus explain_trip(DistrtNccl *nccl) {
  DistrtStatus status = nccl->link->unreported;
  nccl->link->unreported = NULL;
  if (status)
    return status;
  if (nccl->link->watchdog.trip == DISTRT_TRIPPED_BY_NEIGHBOUR)
    return distrt_error(DISTRT_FAILED, "the session was aborted, since another in this process "
                                       "timed out and may have been stuck behind its work");
  if (nccl->link->watchdog.trip == DISTRT_TRIPPED_BY_NCCL)
    return distrt_comms_check(&nccl->link->comms);
  if (nccl->link->watchdog.trip == DISTRT_TRIPPED_BY_CALLER)
    return distrt_error(DISTRT_FAILED, "the session has failed; destroy it and create another");
  nccl->link->comms.doing.since_ns = distrt_clock_ns() - nccl->setup->watch->timeout_ns;
  return distrt_watch_check(nccl->setup->watch, &nccl->link->comms.doing);
}

// What a call that the abort has interrupted says of itself is beside the point.
static DistrtStatus leave(DistrtNccl *nccl, DistrtStatus status) {
  distrt_watchdog_leave(&nccl->link->watchdog);
  if (!distrt_watchdog_has_tripped(&nccl->link->watchdog))
    return status;
  distrt_status_free(status);
  return explain_trip(nccl);
}

static DistrtStatus enter(DistrtNccl *nccl) {
  DISTRT_TRY(distrt_gpu_set_stream(&nccl->link->gpu, nccl->setup->options->cuda_stream));
  nccl->link->watchdog.watch = nccl->setup->watch;
  if (!distrt_watchdog_enter(&nccl->link->watchdog))
    return leave(nccl, NULL);
  DistrtStatus status = distrt_gpu_enter(&nccl->link->gpu);
  return status ? leave(nccl, status) : NULL;
}

static int64_t start_measuring(const DistrtNccl *nccl) {
  return nccl->runs < MEASURED_RUNS ? distrt_gpu_free_bytes(&nccl->link->gpu) : 0;
}

static DistrtStatus stop_measuring(DistrtNccl *nccl, int64_t free_bytes, DistrtStatus status) {
  if (status)
    return status;
  nccl->taken_bytes += distrt_gpu_taken_since(&nccl->link->gpu, free_bytes);
  if (nccl->player.rank)
    nccl->player.rank->library_bytes = nccl->taken_bytes > 0 ? nccl->taken_bytes : 0;
  return NULL;
}

// These return the status of `expression`, evaluated on the session's GPU and under its watchdog.
#define RETURN_ON_GPU(nccl, expression)                                                            \
  do {                                                                                             \
    DISTRT_TRY(enter(nccl));                                                                       \
    return leave(nccl, distrt_gpu_leave(&(nccl)->link->gpu, expression));                          \
  } while (0)
#define RETURN_MEASURED(nccl, expression)                                                          \
  do {                                                                                             \
    DISTRT_TRY(enter(nccl));                                                                       \
    int64_t free_bytes = start_measuring(nccl);                                                    \
    return leave(                                                                                  \
        nccl, distrt_gpu_leave(&(nccl)->link->gpu, stop_measuring(nccl, free_bytes, expression))); \
  } while (0)

static DistrtStatus nccl_allgather(void *state, const char *what, const void *mine, size_t bytes,
                                   void *out_all) {
  DistrtNccl *nccl = state;
  RETURN_MEASURED(nccl, distrt_bounce_allgather(&nccl->link->bounce, what, mine, bytes, out_all));
}

static DistrtStatus nccl_send(void *state, int to, const void *data, size_t bytes) {
  DistrtNccl *nccl = state;
  RETURN_MEASURED(nccl, distrt_bounce_send(&nccl->link->bounce, to, data, bytes));
}

static DistrtStatus nccl_receive(void *state, int from, size_t bytes, void *out_data) {
  DistrtNccl *nccl = state;
  RETURN_MEASURED(nccl, distrt_bounce_receive(&nccl->link->bounce, from, bytes, out_data));
}

static DistrtStatus nccl_allocate(void *state, size_t bytes, void **out_buffer) {
  DistrtNccl *nccl = state;
  distrt_comms_describe(&nccl->link->comms, "the work before an allocation", NULL, 0, NULL);
  RETURN_ON_GPU(nccl, distrt_gpu_allocate(&nccl->link->gpu, bytes, (char **)out_buffer));
}

static DistrtStatus nccl_write(void *state, void *buffer, const void *host, size_t bytes) {
  DistrtNccl *nccl = state;
  distrt_comms_describe(&nccl->link->comms, "the work before a copy to the GPU", NULL, 0, NULL);
  RETURN_ON_GPU(nccl, distrt_upload(&nccl->link->comms, buffer, host, bytes));
}

static DistrtStatus nccl_read(void *state, const void *buffer, size_t bytes, void *out_host) {
  DistrtNccl *nccl = state;
  distrt_comms_describe(&nccl->link->comms, "the work before a copy from the GPU", NULL, 0, NULL);
  RETURN_ON_GPU(nccl, distrt_download(&nccl->link->comms, buffer, bytes, out_host));
}

// What NCCL wants done on all ranks or on none. Both tie the session's memory to the communicators,
// so one that shares another's does neither.
enum { WHOLE_GRAPH = 1, REGISTRATION = 2 };

static DistrtStatus vote(DistrtNccl *nccl, char *out_agreed) {
  // An older NCCL cannot put off the end of an abort until our graph is gone.
  int version = 0;
  DISTRT_TRY(DISTRT_NCCL_CALL(&nccl->link->comms, NULL, ncclGetVersion, &version));
  bool whole = nccl->setup->options->fixed_buffers && version >= NCCL_VERSION(2, 22, 0) &&
               distrt_tape_length(&nccl->recorder.tape) <= LONGEST_WHOLE_GRAPH;
  bool registers = distrt_staging_suits_registration(&nccl->recorder, &nccl->link->gpu.api);
  char *votes = calloc((size_t)nccl->link->comms.size, 1);
  if (!votes)
    return distrt_out_of_memory();
  *out_agreed = (char)((whole ? WHOLE_GRAPH : 0) | (registers ? REGISTRATION : 0));
  DistrtStatus status = distrt_bounce_allgather(&nccl->link->bounce, "the creation of a session",
                                                out_agreed, 1, votes);
  for (int rank = 0; rank < nccl->link->comms.size; rank++)
    *out_agreed = (char)(*out_agreed & votes[rank]);
  free(votes);
  return status;
}

// This waits for no peer once the device is idle, and compiling kernels may outlast the timeout.
static DistrtStatus load_and_record(DistrtNccl *nccl, DistrtRank *rank) {
  if (!nccl->player.rank) {
    const Distrt__Pb__Library *library = nccl->setup->program->library;
    if (library && library->n_routines)
      DISTRT_TRY(distrt_nccl_await_device(nccl));
    DISTRT_TRY(distrt_gpu_compute_create(&nccl->compute, &nccl->link->gpu, library));
    DISTRT_TRY(distrt_marks_create(&nccl->marks, &nccl->link->comms, rank));
    DISTRT_TRY(distrt_player_create(&nccl->player, rank));
  }
  return distrt_record(&nccl->recorder, rank, &nccl->link->gpu.api);
}

static DistrtStatus prepare(DistrtNccl *nccl, DistrtRank *rank) {
  if (!nccl->player.rank)
    DISTRT_TRY(distrt_comms_split(&nccl->link->comms, nccl->setup->program, nccl->groups));
  DISTRT_TRY(distrt_marks_synchronize(&nccl->marks));
  nccl->link->watchdog.resting = true;
  DistrtStatus status = load_and_record(nccl, rank);
  nccl->link->watchdog.resting = false;
  DISTRT_TRY(status);
  char agreed = 0;
  if (!nccl->setup->program->dim_count) {
    if (nccl->link == &nccl->own_link)
      DISTRT_TRY(vote(nccl, &agreed));
    DISTRT_TRY(distrt_graphs_plan(&nccl->graphs, agreed & WHOLE_GRAPH));
  }
  DISTRT_TRY(distrt_gpu_staging_grow(&nccl->staging, &nccl->link->comms, nccl->groups,
                                     &nccl->recorder, agreed & REGISTRATION));
  nccl->player.staging = nccl->staging.memory;
  if (nccl->runs < MEASURED_RUNS) // the staging is counted with the arena
    nccl->taken_bytes -= nccl->staging.bytes - rank->staging_bytes;
  rank->staging_bytes = nccl->staging.bytes;
  DISTRT_TRY(distrt_mover_upload(&nccl->mover, &nccl->recorder.tape.table));
  return distrt_comms_drain(&nccl->link->comms, NULL, NULL);
}

static DistrtStatus nccl_prepare(void *state, DistrtRank *ranks) {
  DistrtNccl *nccl = state;
  RETURN_MEASURED(nccl, prepare(nccl, ranks));
}

static DistrtStatus run(DistrtNccl *nccl, DistrtRank *rank) {
  CUstreamCaptureStatus capture;
  distrt_marks_describe(&nccl->marks, 0);
  DISTRT_TRY(
      DISTRT_CUDA_CALL(&nccl->link->gpu, cuStreamIsCapturing, nccl->link->gpu.stream, &capture));
  bool captures = capture != CU_STREAM_CAPTURE_STATUS_NONE;
  int64_t free_bytes = captures ? 0 : start_measuring(nccl);
  nccl->runs += nccl->runs < MEASURED_RUNS;
  nccl->link->captured |= captures;
  rank->traffic = nccl->recorder.traffic;
  distrt_watchdog_note_work(&nccl->link->watchdog, true);
  return stop_measuring(nccl, free_bytes, distrt_graphs_run(&nccl->graphs, captures));
}

static DistrtStatus nccl_run(void *state, DistrtRank *rank) {
  DistrtNccl *nccl = state;
  RETURN_ON_GPU(nccl, run(nccl, rank));
}

static DistrtStatus synchronize(DistrtNccl *nccl) {
  DISTRT_TRY(distrt_marks_synchronize(&nccl->marks));
  return distrt_gpu_compute_check(&nccl->compute);
}

static DistrtStatus nccl_synchronize(void *state) {
  DistrtNccl *nccl = state;
  RETURN_ON_GPU(nccl, synchronize(nccl));
}

const DistrtBackend distrt_backend = {
    .version = DIST_VERSION,
    .target = DISTRT_TARGET_CUDA,
    .create = distrt_nccl_create,
    .abort = distrt_nccl_abort,
    .destroy = distrt_nccl_destroy,
    .allgather = nccl_allgather,
    .send = nccl_send,
    .receive = nccl_receive,
    .allocate = nccl_allocate,
    .free = distrt_nccl_free,
    .write = nccl_write,
    .read = nccl_read,
    .prepare = nccl_prepare,
    .run = nccl_run,
    .synchronize = nccl_synchronize,
};
