// Breaks one rule of CUDA or NCCL on two ranks, to show that the stand-in notices.
//
//   nccl_breaches NAME
//
// Exits as the first rank to fail does.
#include "test/nccl/client.h"

#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { RANKS = 2, BYTES = 1024 };

typedef struct Rank {
  int rank, peer;
  ncclComm_t comm;
  CUstream stream;
  char *memory, *other; // on the device
  ncclUniqueId spare_id;
} Rank;

static void send(const Rank *r, size_t count, ncclDataType_t type) {
  NCCL(ncclSend, r->memory, count, type, r->peer, r->comm, r->stream);
}

static void receive(const Rank *r, size_t count, ncclDataType_t type) {
  NCCL(ncclRecv, r->other, count, type, r->peer, r->comm, r->stream);
}

static void sum(const Rank *r, ncclComm_t comm, const void *input) {
  NCCL(ncclAllReduce, input, r->other, 4, ncclFloat32, ncclSum, comm, r->stream);
}

static ncclComm_t split(const Rank *r, int color) {
  ncclComm_t child;
  NCCL(ncclCommSplit, r->comm, color, r->rank, &child, NULL);
  return child;
}

static void none(const Rank *r) {
  NCCL(ncclGroupStart, );
  send(r, 4, ncclInt32);
  receive(r, 4, ncclInt32);
  NCCL(ncclGroupEnd, );
  sum(r, split(r, 0), r->other);
}

static void ungrouped(const Rank *r) {
  send(r, 4, ncclInt32);
  receive(r, 4, ncclInt32);
}

static void count(const Rank *r) {
  r->rank ? send(r, 4, ncclInt32) : receive(r, 5, ncclInt32);
}

static void type(const Rank *r) {
  r->rank ? send(r, 4, ncclInt32) : receive(r, 4, ncclFloat32);
}

static void empty(const Rank *r) {
  r->rank ? send(r, 0, ncclInt32) : receive(r, 0, ncclInt32);
}

static void order(const Rank *r) {
  ncclComm_t comms[] = {r->comm, split(r, 0)};
  sum(r, comms[r->rank], r->memory);
  sum(r, comms[r->peer], r->memory);
}

static void skipped_split(const Rank *r) {
  sum(r, r->comm, r->memory); // with no connection yet, the two would wait for each other
  sum(r, r->rank ? split(r, 0) : r->comm, r->memory);
}

static void one_rank(const Rank *r) {
  sum(r, split(r, r->rank), r->memory);
}

static void allreduce_overlap(const Rank *r) {
  sum(r, r->comm, r->other + 4);
}

static void allgather_overlap(const Rank *r) {
  NCCL(ncclAllGather, r->memory, r->memory, 4, ncclInt32, r->comm, r->stream);
}

static void alltoall_in_place(const Rank *r) {
  NCCL(ncclAlltoAll, r->memory, r->memory, 4, ncclInt32, r->comm, r->stream);
}

static void host_memory(const Rank *r) {
  sum(r, r->comm, (float[4]){0});
}

static void overrun(const Rank *r) {
  sum(r, r->comm, r->memory + BYTES - 8);
}

static void in_progress(const Rank *r) {
  ncclComm_t comm;
  ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
  config.blocking = 0;
  __typeof__(ncclCommInitRankConfig) *init =
      find_function("libnccl.so.2", "ncclCommInitRankConfig");
  require(init(&comm, RANKS, r->spare_id, r->rank, &config) == ncclInProgress, "it is nonblocking");
  sum(r, comm, r->memory);
}

static void allocation_in_graph(const Rank *r) {
  CUdeviceptr memory;
  CUDA(cuStreamBeginCapture, r->stream, CU_STREAM_CAPTURE_MODE_GLOBAL);
  CUDA(cuMemAlloc, &memory, BYTES);
}

static void unjoined_stream(const Rank *r) {
  CUstream side;
  CUevent fork;
  CUgraph graph;
  CUDA(cuStreamCreateWithPriority, &side, CU_STREAM_NON_BLOCKING, 0);
  CUDA(cuEventCreate, &fork, 0);
  CUDA(cuStreamBeginCapture, r->stream, CU_STREAM_CAPTURE_MODE_GLOBAL);
  CUDA(cuEventRecord, fork, r->stream);
  CUDA(cuStreamWaitEvent, side, fork, 0);
  CUDA(cuMemcpyDtoDAsync, (CUdeviceptr)r->memory, (CUdeviceptr)r->other, BYTES, side);
  CUDA(cuStreamEndCapture, r->stream, &graph);
}

// Rank 0 sends twice in one group, which NCCL cuts over its channels otherwise than two receives.
static void unlike_groups(const Rank *r) {
  if (r->rank == 0)
    NCCL(ncclGroupStart, );
  for (int i = 0; i < 2; i++)
    r->rank ? receive(r, 4, ncclInt32) : send(r, 4, ncclInt32);
  if (r->rank == 0)
    NCCL(ncclGroupEnd, );
}

static void unordered_streams(const Rank *r) {
  Rank aside = *r;
  CUDA(cuStreamCreateWithPriority, &aside.stream, CU_STREAM_NON_BLOCKING, 0);
  sum(r, r->comm, r->memory);
  CUDA(cuStreamSynchronize, r->stream);
  sum(r, r->comm, r->memory);
  sum(&aside, r->comm, r->memory);
}

static void captured_alone(const Rank *r) {
  CUgraph graph;
  CUgraphExec launchable;
  if (r->rank)
    CUDA(cuStreamBeginCapture, r->stream, CU_STREAM_CAPTURE_MODE_GLOBAL);
  sum(r, r->comm, r->memory);
  if (r->rank) {
    CUDA(cuStreamEndCapture, r->stream, &graph);
    CUDA(cuGraphInstantiate, &launchable, graph, 0);
    CUDA(cuGraphLaunch, launchable, r->stream);
  }
}

static void registered_alone(const Rank *r) {
  void *handle;
  if (r->rank)
    NCCL(ncclCommRegister, r->comm, r->memory, BYTES, &handle);
  sum(r, r->comm, r->memory);
}

#define CASE(name)                                                                                 \
  { #name, name }
static const struct {
  const char *name;
  void (*run)(const Rank *);
} cases[] = {CASE(none),
             CASE(ungrouped),
             CASE(count),
             CASE(type),
             CASE(empty),
             CASE(order),
             CASE(skipped_split),
             CASE(one_rank),
             CASE(allreduce_overlap),
             CASE(allgather_overlap),
             CASE(alltoall_in_place),
             CASE(host_memory),
             CASE(overrun),
             CASE(in_progress),
             CASE(allocation_in_graph),
             CASE(unjoined_stream),
             CASE(unlike_groups),
             CASE(unordered_streams),
             CASE(captured_alone),
             CASE(registered_alone)};

static void run_rank(void (*run)(const Rank *), int rank, const ncclUniqueId ids[2]) {
  DistrtGpu gpu;
  must(distrt_gpu_open(&(DistrtOptions){0}, rank, &gpu));
  must(distrt_gpu_enter(&gpu));
  Rank r = {.rank = rank, .peer = 1 - rank, .spare_id = ids[1]};
  must(distrt_gpu_create_stream(&gpu, false, &r.stream));
  must(distrt_gpu_allocate(&gpu, BYTES, &r.memory));
  must(distrt_gpu_allocate(&gpu, BYTES, &r.other));
  NCCL(ncclCommInitRankConfig, &r.comm, RANKS, ids[0], rank, NULL);
  run(&r);
  CUDA(cuStreamSynchronize, r.stream);
  _exit(0);
}

int main(int argc, char **argv) {
  size_t chosen = 0, case_count = sizeof cases / sizeof *cases;
  while (argc == 2 && chosen < case_count && strcmp(argv[1], cases[chosen].name) != 0)
    chosen++;
  require(argc == 2 && chosen < case_count, "usage: nccl_breaches NAME");
  ncclUniqueId ids[2];
  pid_t children[RANKS];
  NCCL(ncclGetUniqueId, &ids[0]);
  NCCL(ncclGetUniqueId, &ids[1]);
  for (int rank = 0; rank < RANKS; rank++) {
    children[rank] = fork();
    require(children[rank] >= 0, "fork");
    if (!children[rank])
      run_rank(cases[chosen].run, rank, ids);
  }
  int first, second;
  pid_t other = children[wait(&first) == children[0]];
  if (first)
    kill(other, SIGKILL);
  waitpid(other, &second, 0);
  shm_unlink(ids[1].internal);
  int status = first ? first : second;
  return WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}
