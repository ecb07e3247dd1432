// The yardsticks of the GPU mode, for two ranks under gpurun.py: the NCCL call that makes a move,
// where one does, and a plain copy on the device for the move that only packs.
#include <cuda.h>
#include <dlfcn.h>
#include <nccl.h>
#include <stdlib.h>

#include "test/bench/stage.h"

// Loaded at run time, so that the benchmark starts without a driver. Two steps, because cuda.h
// renames functions with macros.
#define SPELLED(name) #name
#define FIND(library, name) ((__typeof__(name) *)find((library), SPELLED(name)))
#define CUDA_CALL(name, ...) must(FIND("libcuda.so.1", name)(__VA_ARGS__), #name)
#define NCCL_CALL(name, ...) must(FIND("libnccl.so.2", name)(__VA_ARGS__), #name)

typedef struct Plain {
  CUdevice device;
  CUstream stream;
  ncclComm_t communicator;
  ncclDataType_t type;
  // What is timed is found beforehand.
  __typeof__(ncclAllReduce) *reduce; // or ncclReduceScatter
  __typeof__(ncclAllGather) *gather;
  __typeof__(cuMemcpyDtoDAsync) *copy;
  __typeof__(cuStreamQuery) *query;
} Plain;

static void *find(const char *library, const char *name) {
  void *handle = dlopen(library, RTLD_NOW);
  void *function = handle ? dlsym(handle, name) : NULL;
  if (!function)
    bench_fail("%s", dlerror());
  return function;
}

static void must(unsigned code, const char *what) {
  if (code != 0)
    bench_fail("%s failed with code %u", what, code);
}

static void call(Stage *stage, void *state) {
  Plain *plain = state;
  const Piece *in = stage->inputs, *out = stage->outputs;
  if (plain->copy)
    must(plain->copy((CUdeviceptr)out->data, (CUdeviceptr)in->data, out->bytes, plain->stream),
         "the copy");
  else if (plain->gather)
    must(plain->gather(in->data, out->data, in->rows * in->columns, plain->type,
                       plain->communicator, plain->stream),
         "the gather");
  else
    must(plain->reduce(in->data, out->data, out->rows * out->columns, plain->type, ncclSum,
                       plain->communicator, plain->stream),
         "the reduction");
  CUresult result;
  while ((result = plain->query(plain->stream)) == CUDA_ERROR_NOT_READY)
    continue;
  must(result, "the stream");
}

static void connect_ranks(Stage *stage, Plain *plain) {
  ncclUniqueId mine = {0}, all[2];
  ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
  if (stage->first_rank == 0)
    NCCL_CALL(ncclGetUniqueId, &mine);
  bench_must(distrt_session_allgather(stage->session, &mine, sizeof mine, all));
  NCCL_CALL(ncclCommInitRankConfig, &plain->communicator, 2, all[0], stage->first_rank, &config);
}

static void destroy(void *state) {
  Plain *plain = state;
  CUcontext context;
  if (plain->communicator)
    NCCL_CALL(ncclCommDestroy, plain->communicator);
  CUDA_CALL(cuStreamDestroy, plain->stream);
  CUDA_CALL(cuCtxPopCurrent, &context);
  CUDA_CALL(cuDevicePrimaryCtxRelease, plain->device);
  free(plain);
}

Contender *add_gpu_contenders(Stage *stage, Contender *next) {
  Plain chosen = {.type = stage->source->type == DISTRT_BF16 ? ncclBfloat16 : ncclFloat32,
                  .query = FIND("libcuda.so.1", cuStreamQuery)};
  if (stage_moves(stage, "P-R"))
    chosen.reduce = FIND("libnccl.so.2", ncclAllReduce);
  else if (stage_moves(stage, "P-S0"))
    chosen.reduce = FIND("libnccl.so.2", ncclReduceScatter);
  else if (stage_moves(stage, "S0-R"))
    chosen.gather = FIND("libnccl.so.2", ncclAllGather);
  else if (stage_moves(stage, "R-S1"))
    chosen.copy = FIND("libcuda.so.1", cuMemcpyDtoDAsync);
  else
    return next;

  Plain *plain = bench_allocate(sizeof *plain);
  const char *card = getenv("LOCAL_RANK");
  CUcontext context;
  *plain = chosen;
  CUDA_CALL(cuDeviceGet, &plain->device, card ? (int)strtol(card, NULL, 10) : 0);
  CUDA_CALL(cuDevicePrimaryCtxRetain, &context, plain->device);
  CUDA_CALL(cuCtxPushCurrent, context);
  CUDA_CALL(cuStreamCreateWithPriority, &plain->stream, CU_STREAM_NON_BLOCKING, 0);
  if (!plain->copy)
    connect_ranks(stage, plain);
  *next++ = (Contender){.name = plain->copy ? "cudaMemcpy" : "plain NCCL",
                        .is_yardstick = plain->copy != NULL,
                        .state = plain,
                        .call = call,
                        .destroy = destroy};
  return next;
}
