// Uses libdistrt as a framework does, with a communicator and a stream of its own. It runs a static
// program directly, in the library's graphs, in a graph of its own and on other buffers, and
// requires the same results from all.
//
//   gpurun.py -n RANKS nccl_client PROGRAM.distprog [fixed]
//
// `fixed` sets fixed_buffers. On the stand-in it adds its buffers' addresses and the start of each
// phase to the call log.
#include "test/nccl/client.h"

#include <string.h>

static Framework framework;
static Client client;

// Bytes below 0x40 are finite in every float type.
static void fill(int begin, int end, unsigned seed) {
  for (const Buffer *buffer = client.buffers + begin; buffer < client.buffers + end; buffer++) {
    unsigned char *host = malloc(buffer->bytes + 1);
    require(host, "malloc");
    for (size_t i = 0; i < buffer->bytes; i++)
      host[i] = (unsigned char)((i * 2654435761u >> 13) * seed + (unsigned)client.rank) & 0x3f;
    must(distrt_buffer_write(client.session, buffer->device, host, buffer->bytes));
    free(host);
  }
}

static uint64_t hash_results(void) {
  uint64_t hash = 0;
  for (int r = client.argument_count; r < client.buffer_count; r++) {
    const Buffer *buffer = &client.buffers[r];
    unsigned char *host = malloc(buffer->bytes + 1);
    require(host, "malloc");
    must(distrt_buffer_read(client.session, buffer->device, buffer->bytes, host));
    for (size_t i = 0; i < buffer->bytes; i++)
      hash = (hash ^ host[i]) * 0x100000001b3;
    free(host);
  }
  return hash;
}

// Launches the graph if there is one.
static uint64_t run(unsigned seed, CUgraphExec graph) {
  fill(0, client.argument_count, seed);
  fill(client.argument_count, client.buffer_count, 0);
  framework_note(&framework, "enqueue", NULL);
  if (graph)
    CUDA(cuGraphLaunch, graph, framework.stream);
  else
    must(distrt_session_enqueue(client.session));
  framework_note(&framework, "synchronize", NULL);
  must(distrt_session_synchronize(client.session));
  return hash_results();
}

static void bind_all(Buffer *buffers) {
  client.buffers = buffers;
  for (int i = 0; i < client.buffer_count; i++)
    if (buffers[i].device)
      must(client_bind(&client, i, buffers[i].device));
}

// Only rank 0 changes its buffers, which the others cannot know.
static void run_on_other_buffers(uint64_t expected, CUgraphExec graph) {
  Buffer *first = client.buffers, *others = calloc((size_t)client.buffer_count, sizeof *others);
  require(others, "calloc");
  for (int i = 0; i < client.buffer_count; i++) {
    others[i] = first[i];
    if (first[i].device)
      must(distrt_buffer_allocate(client.session, first[i].bytes, &others[i].device));
  }
  Buffer *bound = client.rank == 0 ? others : first;
  bind_all(bound);
  for (int i = 0; i < 4; i++) {
    require(run(1, NULL) == expected, "other buffers get the same results");
    client.buffers = first;
    require(run(1, graph) == expected, "a graph keeps the buffers that it was captured with");
    client.buffers = bound;
  }
  // The library has graphs for the other buffers by now, and must not destroy them in a capture.
  bind_all(first);
  CUDA(cuGraphExecDestroy, client_capture(&client, framework.stream));
  require(run(1, NULL) == expected, "the first buffers still work");
  for (int i = 0; i < client.buffer_count; i++)
    distrt_buffer_free(client.session, others[i].device);
  free(others);
}

static void exercise(bool fixed) {
  for (int i = 0; i < client.buffer_count; i++)
    if (client.buffers[i].device)
      framework_note(&framework, i < client.argument_count ? "argument" : "result",
                     client.buffers[i].device);
  uint64_t expected = run(1, NULL), other = run(3, NULL);
  require(run(1, NULL) == expected, "a replay gives the same results");
  CUgraphExec graph = client_capture(&client, framework.stream);
  require(run(3, graph) == other && run(1, graph) == expected, "the graph gives the same results");
  if (!fixed)
    run_on_other_buffers(expected, graph);
  CUDA(cuGraphExecDestroy, graph);
}

int main(int argc, char **argv) {
  require(argc == 2 || (argc == 3 && !strcmp(argv[2], "fixed")),
          "usage: nccl_client PROGRAM.distprog [fixed]");
  framework_start(&framework);
  // Not the launcher's order, so that only the communicator can tell the library the rank.
  int rank = framework.world - 1 - framework.process;
  ncclComm_t comm = framework_connect(&framework, rank, NULL);
  DistrtOptions options = {
      .nccl_comm = comm, .cuda_stream = framework.stream, .fixed_buffers = argc == 3};
  must(client_create(&client, argv[1], options));
  require(client.rank == rank, "the communicator gives the rank");
  exercise(options.fixed_buffers);
  client_destroy(&client);

  // Both are still the caller's.
  CUDA(cuStreamSynchronize, framework.stream);
  NCCL(ncclCommDestroy, comm);
  return 0;
}
