// How the stand-in's processes talk. Each ordered pair of them has one mailbox in shared memory for
// all their communicators, and every message says which call it is part of. So two ranks that make
// their calls in different orders, or disagree about one, find out at once.
#ifndef DIST_TEST_NCCL_STANDIN_WIRE_H
#define DIST_TEST_NCCL_STANDIN_WIRE_H

#include "test/nccl/standin/standin.h"

#include <nccl.h>

typedef struct StandinWorld StandinWorld;

// What a communicator has connected to a member for.
enum { STANDIN_TO = 1, STANDIN_FROM = 2, STANDIN_COLLECTIVE = 4 };

struct ncclComm {
  struct ncclComm *next; // all are kept, so that a use after destruction is caught
  StandinWorld *world;
  uint64_t id, splits;
  int rank, size, device;
  int *members; // ranks in the world
  uint8_t *connections;
  bool blocking, shares, finalized, gone;
  bool *aborted, own_aborted; // splits that share their parent's resources share its flag too
  int64_t reserved_bytes;
  int graph_count, blocked_calls, calls_after_error;
  uintptr_t registered;
  size_t registered_bytes;
  ncclResult_t error;
  // Finishes the last call, or returns false. The communicator takes no other call meanwhile.
  bool (*pending)(ncclComm_t comm);
  void *pending_state;
};

typedef enum StandinKind {
  STANDIN_SEND,
  STANDIN_RECV,
  STANDIN_ALLREDUCE,
  STANDIN_REDUCE_SCATTER,
  STANDIN_ALLGATHER,
  STANDIN_ALLTOALL,
  STANDIN_BROADCAST,
  STANDIN_REDUCE,
  STANDIN_SPLIT,
} StandinKind;

// What both ends of a message must agree on.
typedef struct StandinSignature {
  uint64_t comm_id, count;
  int32_t kind, type, op, root;
  int32_t captured, registered;
  int32_t sends, receives; // in the sender's group, with this peer
} StandinSignature;

typedef struct StandinCall {
  StandinSignature signature;
  int peer; // of a send or receive
  const char *input;
  char *output; // these two are where the host keeps the memory
} StandinCall;

// Calls that progress together.
typedef struct StandinGroup {
  ncclComm_t comm;
  struct StandinFlight *flight; // while it runs
  size_t call_count;
  StandinCall calls[];
} StandinGroup;

size_t standin_type_size(int type);
// A StandinWork's `run`, for a StandinGroup.
bool standin_run_group(void *payload, bool *out_moved);

StandinWorld *standin_world_join(const ncclUniqueId *id, int size, int rank, int device);
int standin_world_sequence(const StandinWorld *world);
// ncclInProgress until all have joined.
ncclResult_t standin_world_state(StandinWorld *world);
void standin_world_retain(StandinWorld *world);
// With `failed`, ranks that wait for this one get ncclRemoteError.
void standin_world_release(StandinWorld *world, bool failed);

// Two ranks meet on the host to connect, and on the device at the start of a group. Each counts
// its arrivals.
typedef enum StandinMeeting { STANDIN_ON_HOST, STANDIN_ON_DEVICE } StandinMeeting;
void standin_world_arrive(StandinWorld *world, StandinMeeting meeting, int peer);
// ncclInProgress until the peer has come as often as this rank.
ncclResult_t standin_world_meet(StandinWorld *world, StandinMeeting meeting, int peer);

typedef struct StandinMessage {
  StandinSignature signature;
  int peer; // in the world
  bool sends, posted, done;
  char *data;
  size_t bytes, moved;
} StandinMessage;

// Moves what it can of the messages, which match in order for each peer. ncclSuccess means all
// done.
ncclResult_t standin_world_pass(StandinWorld *world, StandinMessage *messages, size_t count,
                                bool *out_moved);

// Ends the communicator now, or with the thread's open group.
void standin_reclaim_with_group(ncclComm_t comm);
void standin_reclaim(ncclComm_t comm);
// Requires that the communicator can take a call.
void standin_check_comm(ncclComm_t comm, const char *function);
// Gives the communicator a call to finish, and waits for that if it is blocking.
ncclResult_t standin_defer(ncclComm_t comm, bool (*pending)(ncclComm_t), void *state);

#endif
