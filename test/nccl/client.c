#include "test/nccl/client.h"

#include "runtime/backends/nccl/launcher.h"

#include <limits.h>

void framework_start(Framework *framework) {
  DistrtJob job;
  must(distrt_job_from_environment(&job));
  *framework = (Framework){.process = job.rank, .world = job.world};
  must(distrt_gpu_open(&(DistrtOptions){0}, job.local_rank, &framework->gpu));
  must(distrt_gpu_enter(&framework->gpu));
  must(distrt_gpu_create_stream(&framework->gpu, false, &framework->stream));
}

ncclComm_t framework_connect(const Framework *framework, int rank, ncclConfig_t *config) {
  DistrtJob job = {.rank = framework->process, .world = framework->world};
  DistrtWatch watch = {.timeout_ns = 100000000000};
  ncclUniqueId id;
  ncclComm_t comm = NULL;
  if (job.rank == 0)
    NCCL(ncclGetUniqueId, &id);
  must(distrt_job_share_id(&job, &(DistrtBackendSetup){NULL, &(DistrtOptions){0}, .watch = &watch},
                           id.internal));
  ncclResult_t state =
      framework->gpu.api.ncclCommInitRankConfig(&comm, job.world, id, rank, config);
  while (state == ncclInProgress)
    NCCL(ncclCommGetAsyncError, comm, &state);
  require(state == ncclSuccess, "ncclCommInitRankConfig");
  return comm;
}

void framework_note(const Framework *framework, const char *word, const void *address) {
  char path[PATH_MAX];
  const char *stem = getenv("STANDIN_LOG");
  if (!stem)
    return;
  (void)snprintf(path, sizeof path, "%s.%d", stem, framework->process);
  FILE *log = fopen(path, "a");
  require(log && fprintf(log, "#%s address=%p\n", word, address) > 0 && !fclose(log), path);
}

static const DistrtTensor *tensor_of(const Client *client, int index) {
  return index < client->argument_count
             ? distrt_program_argument(client->program, index)
             : distrt_program_result(client->program, index - client->argument_count);
}

DistrtStatus client_bind(const Client *client, int index, void *device) {
  const DistrtTensor *tensor = tensor_of(client, index);
  if (index >= client->argument_count)
    return distrt_session_bind_result(client->session, client->rank, index - client->argument_count,
                                      device, client->buffers[index].bytes);
  return distrt_session_bind_argument(client->session, client->rank, index, device, tensor->type,
                                      tensor->dim_count,
                                      distrt_tensor_piece(tensor, client->rank)->shape);
}

DistrtStatus client_create(Client *client, const char *path, DistrtOptions options) {
  *client = (Client){0};
  options.size = sizeof options;
  options.backend = "nccl";
  must(distrt_program_load_file(path, &client->program));
  DISTRT_TRY(distrt_session_create(client->program, &options, &client->session));
  client->rank = distrt_session_first_rank(client->session);
  client->argument_count = distrt_program_argument_count(client->program);
  client->buffer_count = client->argument_count + distrt_program_result_count(client->program);
  client->buffers = calloc((size_t)client->buffer_count + 1, sizeof(Buffer));
  require(client->buffers, "calloc");
  for (int i = 0; i < client->buffer_count; i++) {
    const DistrtTensor *tensor = tensor_of(client, i);
    const DistrtPiece *piece = distrt_tensor_piece(tensor, client->rank);
    if (!piece)
      continue;
    Buffer *buffer = &client->buffers[i];
    buffer->bytes = distrt_type_size(tensor->type);
    for (int d = 0; d < tensor->dim_count; d++)
      buffer->bytes *= (size_t)piece->shape[d];
    must(distrt_buffer_allocate(client->session, buffer->bytes, &buffer->device));
    must(client_bind(client, i, buffer->device));
  }
  return NULL;
}

CUgraphExec client_capture(const Client *client, CUstream stream) {
  CUgraph captured;
  CUgraphExec graph;
  CUDA(cuStreamBeginCapture, stream, CU_STREAM_CAPTURE_MODE_GLOBAL);
  must(distrt_session_enqueue(client->session));
  CUDA(cuStreamEndCapture, stream, &captured);
  CUDA(cuGraphInstantiate, &graph, captured, 0);
  CUDA(cuGraphDestroy, captured);
  return graph;
}

void client_destroy(Client *client) {
  for (int i = 0; i < client->buffer_count; i++)
    distrt_buffer_free(client->session, client->buffers[i].device);
  free(client->buffers);
  distrt_session_destroy(client->session);
  distrt_program_destroy(client->program);
}
