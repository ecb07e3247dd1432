// Times what does not depend on the links between GPUs, for gpu.py.
//
//   gpurun.py -n 2 time_gpu pack PROGRAM.distprog SAMPLES
//       The GPU's time for a program that keeps the first columns of each argument, beside a plain
//       copy of as many bytes.
//   gpurun.py -n 2 time_gpu calls PROGRAM.distprog SAMPLES
//       The host's time for each call of a chain of maximum allreduces, beside direct NCCL calls.
//
// Prints {"contender": [microseconds, ...], ...}.
#include "runtime/host/watch.h"
#include "test/nccl/client.h"

#include <string.h>
#include <sys/file.h>

enum { WARM_UPS = 3, MOST_SAMPLES = 1000, PACKS_IN_A_SAMPLE = 4 };

typedef struct Contender {
  const char *name;
  double (*sample)(void);
  double microseconds[MOST_SAMPLES];
} Contender;

static Framework framework;
static Client client, fixed;
static int sample_count;

static void take_turns(Contender *contenders, int count) {
  for (int sample = -WARM_UPS; sample < sample_count; sample++)
    for (int i = 0; i < count; i++)
      contenders[i].microseconds[sample < 0 ? 0 : sample] = contenders[i].sample();
  for (int i = 0; i < count && client.rank == 0; i++) {
    printf("%s\"%s\": [", i ? ", " : "{", contenders[i].name);
    for (int sample = 0; sample < sample_count; sample++)
      printf("%s%.3f", sample ? ", " : "", contenders[i].microseconds[sample]);
    printf("]%s", i + 1 < count ? "" : "}\n");
  }
}

static char *flat; // twice the results' bytes
static size_t result_bytes;
static CUevent started, ended;

// One call goes ahead of the clock, so that the GPU never waits for the host.
static double time_on_gpu(void (*queue)(void)) {
  float milliseconds;
  queue();
  CUDA(cuEventRecord, started, framework.stream);
  for (int i = 0; i < PACKS_IN_A_SAMPLE; i++)
    queue();
  CUDA(cuEventRecord, ended, framework.stream);
  must(distrt_session_synchronize(client.session));
  CUDA(cuEventElapsedTime, &milliseconds, started, ended);
  return 1000.0 * milliseconds / PACKS_IN_A_SAMPLE;
}

static void queue_pack(void) {
  must(distrt_session_enqueue(client.session));
}

static void queue_copy(void) {
  CUDA(cuMemcpyDtoDAsync, (CUdeviceptr)flat, (CUdeviceptr)flat + result_bytes, result_bytes,
       framework.stream);
}

static double sample_pack(void) {
  return time_on_gpu(queue_pack);
}

static double sample_copy(void) {
  return time_on_gpu(queue_copy);
}

static unsigned char byte_at(size_t index) {
  return (unsigned char)(index * 0x9e3779b97f4a7c15 >> 56);
}

static void fill_argument(const Buffer *buffer) {
  unsigned char *host = malloc(buffer->bytes);
  require(host, "malloc");
  for (size_t i = 0; i < buffer->bytes; i++)
    host[i] = byte_at(i);
  must(distrt_buffer_write(client.session, buffer->device, host, buffer->bytes));
  free(host);
}

static void check_result(int index) {
  const DistrtTensor *tensor = distrt_program_argument(client.program, index);
  const Buffer *buffer = &client.buffers[client.argument_count + index];
  size_t row = (size_t)tensor->shape[tensor->dim_count - 1] * distrt_type_size(tensor->type);
  size_t rows = client.buffers[index].bytes / row, kept = buffer->bytes / rows;
  unsigned char *host = malloc(buffer->bytes);
  require(host, "malloc");
  must(distrt_buffer_read(client.session, buffer->device, buffer->bytes, host));
  for (size_t r = 0; r < rows; r++)
    for (size_t i = 0; i < kept; i++)
      require(host[r * kept + i] == byte_at(r * row + i), "Dist keeps the first columns");
  free(host);
}

// The other rank waits on the host, since a kernel of its own would take turns on a shared card.
static void time_pack(int lock) {
  static Contender contenders[] = {{"Dist", sample_pack, {0}}, {"copy", sample_copy, {0}}};
  if (client.rank != 0) {
    require(!flock(lock, LOCK_EX), "flock");
    return;
  }
  for (int i = 0; i < client.argument_count; i++) {
    fill_argument(&client.buffers[i]);
    result_bytes += client.buffers[client.argument_count + i].bytes;
  }
  must(distrt_gpu_allocate(&framework.gpu, 2 * result_bytes, &flat));
  must(distrt_gpu_create_event(&framework.gpu, true, &started));
  must(distrt_gpu_create_event(&framework.gpu, true, &ended));
  take_turns(contenders, 2);
  for (int i = 0; i < client.argument_count; i++)
    check_result(i);
  require(!flock(lock, LOCK_UN), "flock");
}

static ncclComm_t comm;
static int64_t call_count;

static double time_on_host(const Client *chosen) {
  const Buffer *in = client.buffers, *out = in + 1;
  int64_t since_ns = distrt_clock_ns();
  if (chosen)
    must(distrt_session_enqueue(chosen->session));
  for (int64_t i = 0; !chosen && i < call_count; i++)
    require(!framework.gpu.api.ncclAllReduce(in->device, out->device, in->bytes / sizeof(float),
                                             ncclFloat32, ncclMax, comm, framework.stream),
            "ncclAllReduce");
  int64_t spent_ns = distrt_clock_ns() - since_ns;
  must(distrt_session_synchronize(client.session));
  return (double)spent_ns / 1000 / (double)call_count;
}

static double sample_calls(void) {
  return time_on_host(&client);
}

static double sample_graph(void) {
  return time_on_host(&fixed);
}

static double sample_direct(void) {
  return time_on_host(NULL);
}

static void time_calls(const char *path, DistrtOptions options) {
  static Contender contenders[] = {{"Dist", sample_calls, {0}},
                                   {"Dist, fixed buffers", sample_graph, {0}},
                                   {"plain NCCL", sample_direct, {0}}};
  options.fixed_buffers = true;
  must(client_create(&fixed, path, options));
  comm = framework_connect(&framework, client.rank, NULL);
  call_count = distrt_session_stats(client.session, client.rank)->ops[0].count;
  take_turns(contenders, 3);
  NCCL(ncclCommDestroy, comm);
  client_destroy(&fixed);
}

int main(int argc, char **argv) {
  sample_count = argc == 4 ? (int)strtol(argv[3], NULL, 10) : 0;
  require(sample_count > 0 && sample_count <= MOST_SAMPLES,
          "usage: time_gpu pack|calls PROGRAM.distprog SAMPLES");
  framework_start(&framework);
  int lock = open(argv[2], O_RDONLY);
  require(lock >= 0 && (framework.process || !flock(lock, LOCK_EX)), argv[2]);
  DistrtOptions options = {.cuda_stream = framework.stream};
  must(client_create(&client, argv[2], options));
  if (!strcmp(argv[1], "pack"))
    time_pack(lock);
  else
    time_calls(argv[2], options);
  must(distrt_session_allgather(client.session, NULL, 0, NULL));
  client_destroy(&client);
  return 0;
}
