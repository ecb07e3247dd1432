// The nccl back end: one rank and one GPU in each process, with tensors in device memory.
#include "runtime/backends/nccl/compute.h"
#include "runtime/backends/nccl/host_messages.h"
#include "runtime/backends/nccl/launcher.h"
#include "runtime/backends/nccl/transfers.h"

#include <stdlib.h>

_Static_assert(sizeof(ncclUniqueId) == DISTRT_ID_BYTES, "the rendezvous carries one id");

typedef struct Nccl {
  const Distrt__Pb__Program *program;
  DistrtGpu gpu;
  DistrtComms comms;
  DistrtBounce bounce;
  DistrtMover mover;
  DistrtGpuCompute compute;
  DistrtTransfers transfers;
} Nccl;

// Returns the status of `expression`, evaluated with the session's GPU as the current one.
#define RETURN_ON_GPU(nccl, expression)                                                            \
  do {                                                                                             \
    DISTRT_TRY(distrt_gpu_enter(&(nccl)->gpu));                                                    \
    return distrt_gpu_leave(&(nccl)->gpu, expression);                                             \
  } while (0)

// For cleaning up, which goes on even if the GPU cannot be made current.
static void on_gpu(Nccl *nccl, void (*action)(Nccl *, void *), void *argument) {
  DistrtStatus status = distrt_gpu_enter(&nccl->gpu);
  action(nccl, argument);
  distrt_status_free(status ? status : distrt_gpu_leave(&nccl->gpu, NULL));
}

static void abort_comms(Nccl *nccl, void *unused) {
  (void)unused;
  distrt_comms_abort(&nccl->comms);
}

static void nccl_abort(void *state, const char *reason) {
  (void)reason;
  on_gpu(state, abort_comms, NULL);
}

static void release(Nccl *nccl, void *unused) {
  (void)unused;
  distrt_comms_destroy(&nccl->comms);
  distrt_transfers_destroy(&nccl->transfers);
  distrt_gpu_compute_destroy(&nccl->compute);
  distrt_mover_destroy(&nccl->mover);
  distrt_gpu_free(&nccl->gpu, nccl->bounce.memory);
}

static void nccl_destroy(void *state) {
  Nccl *nccl = state;
  if (nccl->gpu.context)
    on_gpu(nccl, release, NULL);
  distrt_gpu_close(&nccl->gpu);
  if (!nccl->comms.lent)
    free(nccl);
}

static DistrtStatus join(Nccl *nccl, const DistrtBackendSetup *setup, DistrtJob *job) {
  DistrtComms *comms = &nccl->comms;
  if (setup->options->nccl_comm)
    return distrt_comms_adopt(comms, setup->options->nccl_comm);
  // Making an id starts a listener, so a rank does so only if it may turn out to be rank 0.
  ncclUniqueId id = {0};
  comms->rank = job->rank;
  distrt_comms_describe(comms, "the creation of a session", NULL, 0, NULL);
  if (job->rank == 0 || setup->options->mpi_comm)
    DISTRT_TRY(DISTRT_NCCL_CALL(comms, NULL, ncclGetUniqueId, &id));
  DISTRT_TRY(distrt_job_share_id(job, setup, id.internal));
  return distrt_comms_join(comms, &id, job->rank, job->world);
}

static DistrtStatus start(Nccl *nccl, const DistrtBackendSetup *setup, DistrtJob *job) {
  DISTRT_TRY(join(nccl, setup, job));
  DISTRT_TRY(distrt_bounce_create(&nccl->comms, &nccl->bounce));
  return distrt_mover_create(&nccl->mover, &nccl->gpu);
}

static DistrtStatus open_and_start(Nccl *nccl, const DistrtBackendSetup *setup) {
  DistrtJob job = {0};
  if (!setup->options->nccl_comm)
    DISTRT_TRY(distrt_job_from_environment(&job));
  DISTRT_TRY(distrt_gpu_open(setup->options, job.local_rank, &nccl->gpu));
  RETURN_ON_GPU(nccl, start(nccl, setup, &job));
}

static DistrtStatus nccl_create(const DistrtBackendSetup *setup, DistrtPlacement *out_placement,
                                void **out_state) {
  Nccl *nccl = calloc(1, sizeof *nccl);
  if (!nccl)
    return distrt_out_of_memory();
  nccl->program = setup->program;
  nccl->comms = (DistrtComms){.gpu = &nccl->gpu, .watch = setup->watch};
  nccl->transfers = (DistrtTransfers){.comms = &nccl->comms, .mover = &nccl->mover};
  DistrtStatus status = open_and_start(nccl, setup);
  if (status) {
    if (nccl->gpu.context)
      nccl_abort(nccl, NULL);
    nccl_destroy(nccl);
    return status;
  }
  *out_placement = (DistrtPlacement){nccl->comms.size, nccl->comms.rank, 1, 1};
  *out_state = nccl;
  return NULL;
}

static DistrtStatus nccl_allgather(void *state, const char *what, const void *mine, size_t bytes,
                                   void *out_all) {
  Nccl *nccl = state;
  RETURN_ON_GPU(nccl, distrt_bounce_allgather(&nccl->bounce, what, mine, bytes, out_all));
}

static DistrtStatus nccl_send(void *state, int to, const void *data, size_t bytes) {
  Nccl *nccl = state;
  RETURN_ON_GPU(nccl, distrt_bounce_send(&nccl->bounce, to, data, bytes));
}

static DistrtStatus nccl_receive(void *state, int from, size_t bytes, void *out_data) {
  Nccl *nccl = state;
  RETURN_ON_GPU(nccl, distrt_bounce_receive(&nccl->bounce, from, bytes, out_data));
}

static DistrtStatus nccl_allocate(void *state, size_t bytes, void **out_buffer) {
  Nccl *nccl = state;
  RETURN_ON_GPU(nccl, distrt_gpu_allocate(&nccl->gpu, bytes, (char **)out_buffer));
}

static void free_buffer(Nccl *nccl, void *buffer) {
  distrt_gpu_free(&nccl->gpu, buffer);
}

static void nccl_free(void *state, void *buffer) {
  on_gpu(state, free_buffer, buffer);
}

static DistrtStatus nccl_write(void *state, void *buffer, const void *host, size_t bytes) {
  Nccl *nccl = state;
  distrt_comms_describe(&nccl->comms, "the work before a copy to the GPU", NULL, 0, NULL);
  RETURN_ON_GPU(nccl, distrt_upload(&nccl->comms, buffer, host, bytes));
}

static DistrtStatus nccl_read(void *state, const void *buffer, size_t bytes, void *out_host) {
  Nccl *nccl = state;
  distrt_comms_describe(&nccl->comms, "the work before a copy from the GPU", NULL, 0, NULL);
  RETURN_ON_GPU(nccl, distrt_download(&nccl->comms, buffer, bytes, out_host));
}

static DistrtStatus prepare(Nccl *nccl, DistrtRank *rank) {
  if (!nccl->comms.groups) {
    DISTRT_TRY(distrt_comms_split(&nccl->comms, nccl->program));
    DISTRT_TRY(distrt_gpu_compute_create(&nccl->compute, &nccl->gpu, nccl->program->library));
  }
  return distrt_transfers_prepare(&nccl->transfers, rank);
}

static DistrtStatus nccl_prepare(void *state, DistrtRank *ranks) {
  Nccl *nccl = state;
  RETURN_ON_GPU(nccl, prepare(nccl, ranks));
}

static DistrtStatus nccl_launch(void *state, DistrtRank *rank, const DistrtInstruction *transfer) {
  (void)rank;
  Nccl *nccl = state;
  RETURN_ON_GPU(nccl, distrt_transfers_launch(&nccl->transfers, transfer));
}

static DistrtStatus nccl_wait(void *state, DistrtRank *rank, const DistrtInstruction *transfer) {
  (void)rank;
  Nccl *nccl = state;
  RETURN_ON_GPU(nccl, distrt_transfers_join(&nccl->transfers, transfer->transfer.index));
}

static DistrtStatus queue_copy(Nccl *nccl, const DistrtCopy *copy, char *const *buffers) {
  CUstream stream = nccl->gpu.stream;
  DISTRT_TRY(distrt_mover_run_routes(&nccl->mover, stream, copy->routes, copy->route_count, buffers,
                                     true));
  return distrt_mover_run_routes(&nccl->mover, stream, copy->routes, copy->route_count, buffers,
                                 false);
}

static DistrtStatus nccl_copy(void *state, DistrtRank *rank, const DistrtInstruction *copy) {
  Nccl *nccl = state;
  RETURN_ON_GPU(nccl, queue_copy(nccl, &copy->copy, rank->buffers));
}

static DistrtStatus nccl_compute(void *state, DistrtRank *rank, const DistrtInstruction *compute,
                                 void *const *pointers) {
  (void)rank;
  Nccl *nccl = state;
  RETURN_ON_GPU(nccl, distrt_gpu_compute_launch(&nccl->compute, &compute->compute, pointers));
}

static DistrtStatus synchronize(Nccl *nccl) {
  DISTRT_TRY(distrt_transfers_synchronize(&nccl->transfers));
  return distrt_gpu_compute_check(&nccl->compute);
}

static DistrtStatus nccl_synchronize(void *state) {
  Nccl *nccl = state;
  RETURN_ON_GPU(nccl, synchronize(nccl));
}

const DistrtBackend distrt_backend = {
    .version = DIST_VERSION,
    .target = DISTRT_TARGET_CUDA,
    .create = nccl_create,
    .abort = nccl_abort,
    .destroy = nccl_destroy,
    .allgather = nccl_allgather,
    .send = nccl_send,
    .receive = nccl_receive,
    .allocate = nccl_allocate,
    .free = nccl_free,
    .write = nccl_write,
    .read = nccl_read,
    .prepare = nccl_prepare,
    .launch = nccl_launch,
    .wait = nccl_wait,
    .copy = nccl_copy,
    .compute = nccl_compute,
    .synchronize = nccl_synchronize,
};
