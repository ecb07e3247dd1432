// NCCL's communication calls, and the rules that each must keep by itself.
#include "test/nccl/standin/wire.h"

#include <stdlib.h>
#include <string.h>

// The calls since ncclGroupStart.
typedef struct Batch {
  CUstream stream;
  StandinGroup *group;
} Batch;

enum { MOST_ABORTS = 256, MOST_CALLS_AFTER_ERROR = 256 };

static _Thread_local Batch open_batch;
static _Thread_local int group_depth, abort_count;
static _Thread_local ncclResult_t group_error;
static _Thread_local ncclComm_t aborts[MOST_ABORTS];

static size_t group_bytes(size_t call_count) {
  return sizeof(StandinGroup) + call_count * sizeof(StandinCall);
}

typedef struct Deferred {
  CUstream stream;
  uint64_t connecting; // members, as bits
  max_align_t group[];
} Deferred;

// The first use of a connection waits on the host for its other end.
static uint64_t start_connecting(const StandinGroup *group) {
  ncclComm_t comm = group->comm;
  uint64_t members = 0;
  for (const StandinCall *call = group->calls; call < group->calls + group->call_count; call++) {
    int kind = call->signature.kind;
    int use = kind == STANDIN_SEND   ? STANDIN_TO
              : kind == STANDIN_RECV ? STANDIN_FROM
                                     : STANDIN_COLLECTIVE;
    for (int m = 0; m < comm->size; m++) {
      if ((use == STANDIN_COLLECTIVE ? m == comm->rank : m != call->peer) ||
          comm->connections[m] & use)
        continue;
      comm->connections[m] |= use;
      if (!(members >> m & 1))
        standin_world_arrive(comm->world, STANDIN_ON_HOST, comm->members[m]);
      members |= (uint64_t)1 << m;
    }
  }
  return members;
}

// A nonblocking communicator does this on a thread of its own, after the call has returned.
static bool finish_queueing(ncclComm_t comm) {
  const Deferred *deferred = comm->pending_state;
  const StandinGroup *group = (const StandinGroup *)deferred->group;
  for (uint64_t members = deferred->connecting; members; members &= members - 1) {
    ncclResult_t result =
        standin_world_meet(comm->world, STANDIN_ON_HOST, comm->members[__builtin_ctzll(members)]);
    if (result == ncclInProgress)
      return false;
    if (result != ncclSuccess) {
      comm->error = result;
      return true;
    }
  }
  standin_enqueue(comm->blocking ? deferred->stream : standin_stream_elsewhere(deferred->stream),
                  (StandinWork){standin_run_group, group, group_bytes(group->call_count),
                                &comm->graph_count, standin_world_sequence(comm->world)});
  return true;
}

static ncclResult_t close_batch(void) {
  StandinGroup *group = open_batch.group;
  ncclResult_t result = group_error;
  if (group && result == ncclSuccess) {
    Deferred *deferred = standin_allocate(sizeof *deferred + group_bytes(group->call_count));
    deferred->stream = open_batch.stream;
    deferred->connecting = start_connecting(group);
    memcpy(deferred->group, group, group_bytes(group->call_count));
    result = standin_defer(group->comm, finish_queueing, deferred);
  }
  free(group);
  open_batch = (Batch){0};
  group_error = ncclSuccess;
  for (int i = 0; i < abort_count; i++)
    standin_reclaim(aborts[i]);
  abort_count = 0;
  return result;
}

void standin_reclaim_with_group(ncclComm_t comm) {
  REQUIRE(abort_count < MOST_ABORTS, "over %d aborts in a group", MOST_ABORTS);
  if (group_depth)
    aborts[abort_count++] = comm;
  else
    standin_reclaim(comm);
}

ncclResult_t ncclGroupStart(void) {
  CALL(ncclInternalError, "depth=%d", group_depth);
  group_depth++;
  return ncclSuccess;
}

ncclResult_t ncclGroupEnd(void) {
  LOCKED;
  REQUIRE(group_depth-- > 0, "ncclGroupEnd without ncclGroupStart");
  if (standin_call(__func__, "depth=%d", group_depth))
    group_error = ncclSystemError;
  return group_depth ? ncclSuccess : close_batch();
}

static void add_to_batch(const StandinCall *call, ncclComm_t comm, CUstream stream) {
  StandinGroup *group = open_batch.group;
  REQUIRE(!group || (group->comm == comm && open_batch.stream == stream),
          "the stand-in takes one communicator and one stream in a group");
  size_t count = group ? group->call_count : 0;
  group = realloc(group, group_bytes(count + 1));
  REQUIRE(group, "the stand-in itself is out of memory");
  *group = (StandinGroup){.comm = comm, .call_count = count + 1};
  group->calls[count] = *call;
  open_batch = (Batch){stream, group};
}

// Finds the call's buffers, and holds them to the rules for working in place.
static void resolve_buffers(const char *function, StandinCall *call, ncclComm_t comm,
                            const void *input, void *output) {
  int kind = call->signature.kind;
  bool is_root = comm->rank == call->signature.root;
  size_t size = standin_type_size(call->signature.type), bytes = call->signature.count * size;
  size_t whole = bytes * (size_t)comm->size, own = bytes * (size_t)comm->rank;
  size_t input_bytes = kind == STANDIN_REDUCE_SCATTER || kind == STANDIN_ALLTOALL ? whole : bytes;
  size_t output_bytes = kind == STANDIN_ALLGATHER || kind == STANDIN_ALLTOALL ? whole : bytes;
  uintptr_t from = (uintptr_t)input, to = (uintptr_t)output;
  REQUIRE(from % size == 0 && to % size == 0, "%s has a misaligned buffer", function);
  if (kind != STANDIN_RECV && (kind != STANDIN_BROADCAST || is_root))
    call->input = standin_memory(from, input_bytes);
  if (kind != STANDIN_SEND && (kind != STANDIN_REDUCE || is_root))
    call->output = standin_memory(to, output_bytes);
  bool overlap = call->input && call->output && from < to + output_bytes && to < from + input_bytes;
  bool in_place = kind == STANDIN_ALLGATHER        ? from == to + own
                  : kind == STANDIN_REDUCE_SCATTER ? to == from + own
                                                   : from == to && kind != STANDIN_ALLTOALL;
  REQUIRE(!overlap || in_place, "%s has buffers that overlap, and not as working in place allows",
          function);
}

// `rank` is the peer of a send or receive, or else the root.
static ncclResult_t communicate(const char *function, StandinKind kind, const void *input,
                                void *output, size_t count, ncclDataType_t type, ncclRedOp_t op,
                                int rank, ncclComm_t comm, CUstream stream) {
  LOCKED;
  standin_check_comm(comm, function);
  REQUIRE(!comm->error || comm->calls_after_error++ < MOST_CALLS_AFTER_ERROR,
          "calls go on after a failure, until NCCL waits for ever for its dead proxy");
  bool paired = kind == STANDIN_SEND || kind == STANDIN_RECV;
  REQUIRE(count, "%s of nothing; both sides must skip it", function);
  REQUIRE(paired || comm->size > 1, "%s on one rank", function);
  REQUIRE(rank >= 0 && rank < comm->size && !(paired && rank == comm->rank), "%s names rank %d",
          function, rank);
  REQUIRE(op >= ncclSum && op <= ncclAvg, "%s has no reduction %d", function, op);
  StandinCall call = {.signature = {comm->id, count, kind, type, op, .root = paired ? 0 : rank},
                      .peer = rank};
  resolve_buffers(function, &call, comm, input, output);
  call.signature.captured = standin_is_capturing(stream);
  call.signature.registered = (uintptr_t)input - comm->registered < comm->registered_bytes ||
                              (uintptr_t)output - comm->registered < comm->registered_bytes;
  bool fails =
      standin_call(function, "from=%p to=%p count=%zu type=%d op=%d rank=%d ranks=%d stream=%d",
                   input, output, count, type, op, rank, comm->size, standin_stream_id(stream));
  if (fails)
    group_error = ncclSystemError;
  else
    add_to_batch(&call, comm, stream);
  return group_depth ? group_error : close_batch();
}

ncclResult_t ncclSend(const void *sendbuff, size_t count, ncclDataType_t datatype, int peer,
                      ncclComm_t comm, cudaStream_t stream) {
  return communicate(__func__, STANDIN_SEND, sendbuff, NULL, count, datatype, ncclSum, peer, comm,
                     stream);
}

ncclResult_t ncclRecv(void *recvbuff, size_t count, ncclDataType_t datatype, int peer,
                      ncclComm_t comm, cudaStream_t stream) {
  return communicate(__func__, STANDIN_RECV, NULL, recvbuff, count, datatype, ncclSum, peer, comm,
                     stream);
}

ncclResult_t ncclAllReduce(const void *sendbuff, void *recvbuff, size_t count,
                           ncclDataType_t datatype, ncclRedOp_t op, ncclComm_t comm,
                           cudaStream_t stream) {
  return communicate(__func__, STANDIN_ALLREDUCE, sendbuff, recvbuff, count, datatype, op, 0, comm,
                     stream);
}

ncclResult_t ncclReduceScatter(const void *sendbuff, void *recvbuff, size_t recvcount,
                               ncclDataType_t datatype, ncclRedOp_t op, ncclComm_t comm,
                               cudaStream_t stream) {
  return communicate(__func__, STANDIN_REDUCE_SCATTER, sendbuff, recvbuff, recvcount, datatype, op,
                     0, comm, stream);
}

ncclResult_t ncclAllGather(const void *sendbuff, void *recvbuff, size_t sendcount,
                           ncclDataType_t datatype, ncclComm_t comm, cudaStream_t stream) {
  return communicate(__func__, STANDIN_ALLGATHER, sendbuff, recvbuff, sendcount, datatype, ncclSum,
                     0, comm, stream);
}

ncclResult_t ncclAlltoAll(const void *sendbuff, void *recvbuff, size_t count,
                          ncclDataType_t datatype, ncclComm_t comm, cudaStream_t stream) {
  return communicate(__func__, STANDIN_ALLTOALL, sendbuff, recvbuff, count, datatype, ncclSum, 0,
                     comm, stream);
}

ncclResult_t ncclBroadcast(const void *sendbuff, void *recvbuff, size_t count,
                           ncclDataType_t datatype, int root, ncclComm_t comm,
                           cudaStream_t stream) {
  return communicate(__func__, STANDIN_BROADCAST, sendbuff, recvbuff, count, datatype, ncclSum,
                     root, comm, stream);
}

ncclResult_t ncclReduce(const void *sendbuff, void *recvbuff, size_t count, ncclDataType_t datatype,
                        ncclRedOp_t op, int root, ncclComm_t comm, cudaStream_t stream) {
  return communicate(__func__, STANDIN_REDUCE, sendbuff, recvbuff, count, datatype, op, root, comm,
                     stream);
}
