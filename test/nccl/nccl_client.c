// Uses libdistrt as a framework does, with a communicator and a stream of its own. It runs a static
// program directly and as a CUDA graph, and requires the same results from both.
//
//   mpirun -n RANKS nccl_client PROGRAM.distprog
//
// On the stand-in it adds its buffers' addresses and the start of each phase to the call log.
#include "test/nccl/client.h"

#include <limits.h>
#include <mpi.h>
#include <string.h>

enum { MOST_TENSORS = 64 };

typedef struct Buffer {
  void *device;
  size_t bytes;
} Buffer;

typedef struct Client {
  int process, rank;
  DistrtProgram *program;
  DistrtSession *session;
  Buffer arguments[MOST_TENSORS], results[MOST_TENSORS];
  size_t result_bytes;
} Client;

static void note(const Client *client, const char *word, const void *address) {
  char path[PATH_MAX];
  const char *stem = getenv("STANDIN_LOG");
  if (!stem)
    return;
  (void)snprintf(path, sizeof path, "%s.%d", stem, client->process);
  FILE *log = fopen(path, "a");
  require(log && fprintf(log, "#%s address=%p\n", word, address) > 0 && !fclose(log), path);
}

static Buffer allocate(Client *client, const DistrtTensor *tensor, const char *role) {
  const DistrtPiece *piece = distrt_tensor_piece(tensor, client->rank);
  Buffer buffer = {0};
  if (!piece)
    return buffer;
  buffer.bytes = distrt_type_size(tensor->type);
  for (int d = 0; d < tensor->dim_count; d++)
    buffer.bytes *= (size_t)piece->shape[d];
  must(distrt_buffer_allocate(client->session, buffer.bytes, &buffer.device));
  note(client, role, buffer.device);
  return buffer;
}

static void bind_all(Client *client) {
  int arguments = distrt_program_argument_count(client->program);
  int results = distrt_program_result_count(client->program);
  require(arguments <= MOST_TENSORS && results <= MOST_TENSORS, "the program has few tensors");
  for (int i = 0; i < arguments; i++) {
    const DistrtTensor *tensor = distrt_program_argument(client->program, i);
    Buffer buffer = client->arguments[i] = allocate(client, tensor, "argument");
    if (buffer.device)
      must(distrt_session_bind_argument(client->session, client->rank, i, buffer.device,
                                        tensor->type, tensor->dim_count,
                                        distrt_tensor_piece(tensor, client->rank)->shape));
  }
  for (int i = 0; i < results; i++) {
    Buffer buffer = client->results[i] =
        allocate(client, distrt_program_result(client->program, i), "result");
    client->result_bytes += buffer.bytes;
    if (buffer.device)
      must(distrt_session_bind_result(client->session, client->rank, i, buffer.device,
                                      buffer.bytes));
  }
}

// Bytes below 0x40 are finite in every float type.
static void fill(Client *client, const Buffer *buffers, unsigned seed) {
  for (const Buffer *buffer = buffers; buffer < buffers + MOST_TENSORS; buffer++) {
    unsigned char *host = malloc(buffer->bytes + 1);
    require(host, "malloc");
    for (size_t i = 0; i < buffer->bytes; i++)
      host[i] = (unsigned char)((i * 2654435761u >> 13) * seed + (unsigned)client->rank) & 0x3f;
    if (buffer->device)
      must(distrt_buffer_write(client->session, buffer->device, host, buffer->bytes));
    free(host);
  }
}

static char *fetch_results(Client *client) {
  char *all = calloc(client->result_bytes + 1, 1), *next = all;
  require(all, "calloc");
  for (const Buffer *buffer = client->results; buffer < client->results + MOST_TENSORS; buffer++) {
    if (buffer->device)
      must(distrt_buffer_read(client->session, buffer->device, buffer->bytes, next));
    next += buffer->bytes;
  }
  return all;
}

static void compare_with_graph(Client *client, CUgraphExec graph, CUstream stream, unsigned seed) {
  fill(client, client->arguments, seed);
  fill(client, client->results, 0);
  note(client, "enqueue", NULL);
  must(distrt_session_enqueue(client->session));
  note(client, "synchronize", NULL);
  must(distrt_session_synchronize(client->session));
  char *direct = fetch_results(client);
  fill(client, client->results, 0);
  CUDA(cuGraphLaunch, graph, stream);
  must(distrt_session_synchronize(client->session));
  char *replayed = fetch_results(client);
  require(!memcmp(direct, replayed, client->result_bytes), "the graph gives the same results");
  free(direct);
  free(replayed);
}

static void exercise(Client *client, CUstream stream) {
  CUgraph captured;
  CUgraphExec graph;
  bind_all(client);
  // NCCL connects to each peer when first asked to, which a capture may not do.
  must(distrt_session_run(client->session));
  CUDA(cuStreamBeginCapture, stream, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL);
  must(distrt_session_enqueue(client->session));
  CUDA(cuStreamEndCapture, stream, &captured);
  CUDA(cuGraphInstantiate, &graph, captured, 0);
  compare_with_graph(client, graph, stream, 1);
  compare_with_graph(client, graph, stream, 3);
  CUDA(cuGraphExecDestroy, graph);
  CUDA(cuGraphDestroy, captured);
  for (int i = 0; i < MOST_TENSORS; i++) {
    distrt_buffer_free(client->session, client->arguments[i].device);
    distrt_buffer_free(client->session, client->results[i].device);
  }
}

int main(int argc, char **argv) {
  require(argc == 2, "usage: nccl_client PROGRAM.distprog");
  Client client = {0};
  int size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &client.process);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  // Not the launcher's order, so that only the communicator can tell the library the rank.
  client.rank = size - 1 - client.process;
  DistrtGpu gpu;
  ncclUniqueId id;
  ncclComm_t comm;
  must(distrt_gpu_open(&(DistrtOptions){0}, client.rank, &gpu));
  must(distrt_gpu_enter(&gpu));
  NCCL(ncclGetUniqueId, &id);
  MPI_Bcast(&id, sizeof id, MPI_BYTE, 0, MPI_COMM_WORLD);
  NCCL(ncclCommInitRankConfig, &comm, size, id, client.rank, NULL);

  must(distrt_program_load_file(argv[1], &client.program));
  DistrtOptions options = {
      .size = sizeof options, .backend = "nccl", .nccl_comm = comm, .cuda_stream = gpu.stream};
  must(distrt_session_create(client.program, &options, &client.session));
  require(distrt_session_first_rank(client.session) == client.rank,
          "the communicator gives the rank");
  exercise(&client, gpu.stream);
  distrt_session_destroy(client.session);
  distrt_program_destroy(client.program);

  // Both are still the caller's.
  CUDA(cuStreamSynchronize, gpu.stream);
  NCCL(ncclCommDestroy, comm);
  must(distrt_gpu_leave(&gpu, NULL));
  distrt_gpu_close(&gpu);
  return MPI_Finalize();
}
