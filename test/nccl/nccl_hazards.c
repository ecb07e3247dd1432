// The ways in which a session can hang or race on a GPU, on two ranks.
//
//   gpurun.py -n 2 nccl_hazards PROGRAM.distprog CASE SECONDS
//
// The program takes and gives 1,024 f32. Where rank 1 stalls, it stays alive until rank 0 has
// ended, so that only the timeout can end the wait. Rank 0 prints each error, and the seconds that
// it took from the stall until its sessions were destroyed.
#include "runtime/host/watch.h"
#include "test/nccl/client.h"

#include <pthread.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

enum { COUNT = 1024, BYTES = COUNT * sizeof(float), MORE_THAN_A_QUEUE = 3000 };

static Framework framework;
static Client client, neighbour;
static DistrtOptions options;
static const char *path;
static int life_of_rank_0; // a file that rank 0 keeps locked
static int64_t since_ns;

static void stall_rank_1(void) {
  since_ns = distrt_clock_ns();
  if (framework.process == 0)
    return;
  require(!flock(life_of_rank_0, LOCK_EX), "flock");
  _exit(0);
}

static void report(DistrtStatus status) {
  require(status, "the call fails");
  printf("%s\n", distrt_status_message(status));
  distrt_status_free(status);
}

static void create(void) {
  must(client_create(&client, path, options));
}

static void create_and_run(int runs) {
  create();
  while (runs--)
    must(distrt_session_run(client.session));
}

static DistrtStatus enqueue_until_it_fails(const Client *chosen) {
  for (int i = 0; i < MORE_THAN_A_QUEUE; i++)
    DISTRT_TRY(distrt_session_enqueue(chosen->session));
  return distrt_session_synchronize(chosen->session);
}

static void stall_after(int runs) {
  create_and_run(runs);
  stall_rank_1();
  report(distrt_session_run(client.session));
}

static void stall_first(void) {
  stall_after(0);
}

static void stall(void) {
  stall_after(1);
}

static void stall_replay(void) {
  options.fixed_buffers = true;
  stall_after(3);
}

static void stall_full_queue(void) {
  create_and_run(1);
  stall_rank_1();
  report(enqueue_until_it_fails(&client));
}

static void stall_destroy(void) {
  create_and_run(1);
  stall_rank_1();
  must(distrt_session_enqueue(client.session));
}

static void stall_free(void) {
  stall_destroy();
  distrt_buffer_free(client.session, client.buffers[0].device);
  client.buffers[0].device = NULL;
  report(distrt_session_synchronize(client.session));
}

static void stall_split_of(ncclConfig_t *config) {
  options.nccl_comm = framework_connect(&framework, framework.process, config);
  stall_rank_1();
  report(client_create(&client, path, options));
}

static void stall_split(void) {
  stall_split_of(NULL);
}

static void stall_nonblocking_split(void) {
  ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
  config.blocking = 0;
  stall_split_of(&config);
}

// The queue is full of the first session's work, which an abort of the second does not end.
static void stall_neighbour(void) {
  create_and_run(1);
  must(client_create(&neighbour, path, options));
  must(distrt_session_run(neighbour.session));
  stall_rank_1();
  must(distrt_session_enqueue(client.session));
  report(enqueue_until_it_fails(&neighbour));
  report(distrt_session_synchronize(client.session));
}

static void *cancel_soon(void *unused) {
  sleep(1);
  distrt_session_cancel(client.session);
  return unused;
}

static void cancel_full_queue(void) {
  pthread_t thread;
  options.timeout_seconds = 1e6;
  create_and_run(1);
  stall_rank_1();
  require(!pthread_create(&thread, NULL, cancel_soon, NULL), "pthread_create");
  report(enqueue_until_it_fails(&client));
  pthread_join(thread, NULL);
}

// No deadline helps here.
static void lose_rank_1(bool fixed) {
  options.fixed_buffers = fixed;
  create_and_run(3);
  since_ns = distrt_clock_ns();
  if (framework.process == 1)
    _exit(0);
  report(enqueue_until_it_fails(&client));
}

static void death(void) {
  lose_rank_1(false);
}

static void death_in_replay(void) {
  lose_rank_1(true);
}

static void stall_read(void) {
  float first;
  stall_destroy();
  report(distrt_buffer_read(client.session, client.buffers[1].device, sizeof first, &first));
  report(distrt_session_synchronize(client.session));
}

static void graph_stall(void) {
  create_and_run(1);
  CUgraphExec graph = client_capture(&client, options.cuda_stream);
  stall_rank_1();
  CUDA(cuGraphLaunch, graph, framework.stream);
  report(distrt_session_synchronize(client.session));
}

static void graph_alive(void) {
  create_and_run(1);
  CUDA(cuGraphLaunch, client_capture(&client, options.cuda_stream), framework.stream);
  must(distrt_session_synchronize(client.session));
  since_ns = distrt_clock_ns();
}

// Only the stream orders the copy in, the run and the copy out. The program doubles rank 1's input.
static void check_order(const Client *last, CUgraphExec graph, float value, float factor) {
  static float host[COUNT];
  void *source;
  for (int i = 0; i < COUNT; i++)
    host[i] = value + (float)i;
  must(distrt_buffer_allocate(client.session, BYTES, &source));
  must(distrt_buffer_write(client.session, source, host, BYTES));
  CUstream stream = options.cuda_stream;
  CUDA(cuMemcpyDtoDAsync, (CUdeviceptr)client.buffers[0].device, (CUdeviceptr)source, BYTES,
       stream);
  if (graph)
    CUDA(cuGraphLaunch, graph, stream);
  else
    must(distrt_session_enqueue(client.session));
  if (last != &client)
    must(distrt_session_enqueue(last->session));
  CUDA(cuMemcpyDtoHAsync, host, (CUdeviceptr)last->buffers[1].device, BYTES, stream);
  CUDA(cuStreamSynchronize, stream);
  for (int i = 0; i < COUNT; i++)
    require(host[i] == factor * (value + (float)i), "the result follows the run on its stream");
  distrt_buffer_free(client.session, source);
}

static void *check_on_this_thread(void *unused) {
  must(distrt_gpu_enter(&framework.gpu));
  check_order(&client, NULL, 7, 2);
  return unused;
}

static void check_stream(CUstream stream) {
  pthread_t thread;
  options.cuda_stream = stream;
  create();
  for (int i = 0; i < 3; i++)
    check_order(&client, NULL, (float)i, 2);
  require(!pthread_create(&thread, NULL, check_on_this_thread, NULL), "pthread_create");
  pthread_join(thread, NULL);
  must(client_create(&neighbour, path, options));
  must(client_bind(&neighbour, 0, client.buffers[1].device));
  for (int i = 0; i < 2; i++)
    check_order(&neighbour, NULL, (float)i + 10, 4);
}

static void check_capturable_stream(CUstream stream) {
  check_stream(stream);
  CUgraphExec graph = client_capture(&client, options.cuda_stream);
  check_order(&client, graph, 20, 2);
  CUDA(cuGraphExecDestroy, graph);
}

static void own_stream(void) {
  check_capturable_stream(framework.stream);
}

static void per_thread_stream(void) {
  check_capturable_stream(CU_STREAM_PER_THREAD);
}

static void legacy_stream(void) {
  check_stream(CU_STREAM_LEGACY);
}

static void null_stream(void) {
  check_stream(NULL);
}

static void rebind_fixed(void) {
  options.fixed_buffers = true;
  create_and_run(1);
  must(client_bind(&client, 0, client.buffers[0].device));
  report(client_bind(&client, 0, client.buffers[1].device));
  must(distrt_session_run(client.session));
}

static void fixed_on_one_rank(void) {
  options.fixed_buffers = framework.process == 0;
  create();
  for (int i = 0; i < 3; i++)
    check_order(&client, NULL, (float)i, 2);
}

#define CASE(name)                                                                                 \
  { #name, name }
static const struct {
  const char *name;
  void (*run)(void);
} cases[] = {CASE(stall_first),
             CASE(stall),
             CASE(stall_replay),
             CASE(stall_full_queue),
             CASE(stall_destroy),
             CASE(stall_free),
             CASE(stall_split),
             CASE(stall_nonblocking_split),
             CASE(stall_neighbour),
             CASE(cancel_full_queue),
             CASE(death),
             CASE(death_in_replay),
             CASE(stall_read),
             CASE(graph_stall),
             CASE(graph_alive),
             CASE(own_stream),
             CASE(per_thread_stream),
             CASE(legacy_stream),
             CASE(null_stream),
             CASE(rebind_fixed),
             CASE(fixed_on_one_rank)};

int main(int argc, char **argv) {
  size_t chosen = 0, case_count = sizeof cases / sizeof *cases;
  while (argc == 4 && chosen < case_count && strcmp(argv[2], cases[chosen].name) != 0)
    chosen++;
  require(argc == 4 && chosen < case_count, "usage: nccl_hazards PROGRAM.distprog CASE SECONDS");
  path = argv[1];
  framework_start(&framework);
  life_of_rank_0 = open(path, O_RDONLY);
  require(life_of_rank_0 >= 0 && (framework.process || !flock(life_of_rank_0, LOCK_EX)), path);
  options =
      (DistrtOptions){.timeout_seconds = strtod(argv[3], NULL), .cuda_stream = framework.stream};
  since_ns = distrt_clock_ns();
  cases[chosen].run();
  client_destroy(&neighbour);
  client_destroy(&client);
  if (framework.process == 0)
    printf("ended after %.1f s\n", (double)(distrt_clock_ns() - since_ns) * 1e-9);
  return 0;
}
