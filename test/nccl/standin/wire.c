#include "test/nccl/standin/wire.h"

#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_RANKS = 64, MAILBOX_BYTES = 256 * 1024 };

typedef struct Mailbox {
  atomic_bool full;
  StandinSignature signature;
  bool sender_listens; // its group also receives from this peer
  char data[MAILBOX_BYTES];
} Mailbox;

typedef struct Shared {
  atomic_ulong devices[MOST_RANKS]; // each rank's host and GPU, or 0 until it has joined
  atomic_bool failed[MOST_RANKS];
  atomic_int processes[MOST_RANKS];
  atomic_long arrivals[2][MOST_RANKS][MOST_RANKS];
  Mailbox mailboxes[];
} Shared;

struct StandinWorld {
  char name[NCCL_UNIQUE_ID_BYTES];
  int size, rank, references, sequence;
  Shared *shared;
  size_t shared_bytes;
};

// As over sockets, the end of a process is noticed.
static bool has_failed(const Shared *shared, int rank) {
  return shared->failed[rank] || kill(shared->processes[rank], 0) != 0;
}

static unsigned long identify(int device) {
  unsigned long hash = 0;
  for (const char *host = getenv("NCCL_HOSTID"); host && *host; host++)
    hash = hash * 131 + (unsigned char)*host;
  return hash << 8 | (unsigned long)(device + 1);
}

StandinWorld *standin_world_join(const ncclUniqueId *id, int size, int rank, int device) {
  static int worlds;
  REQUIRE(rank >= 0 && rank < size && size <= MOST_RANKS, "rank %d of %d is out of range", rank,
          size);
  REQUIRE(id->internal[0] == '/' && memchr(id->internal, 0, sizeof *id),
          "the id did not come from ncclGetUniqueId");
  StandinWorld *world = standin_allocate(sizeof *world);
  *world = (StandinWorld){
      .size = size, .rank = rank, .references = 1, .sequence = worlds++ % STANDIN_SEQUENCES};
  world->shared_bytes = sizeof(Shared) + (size_t)size * (size_t)size * sizeof(Mailbox);
  memcpy(world->name, id->internal, sizeof world->name);
  int file = shm_open(world->name, O_RDWR | O_CREAT, 0600);
  REQUIRE(file >= 0 && !ftruncate(file, (off_t)world->shared_bytes), "cannot make shared memory");
  world->shared = mmap(NULL, world->shared_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  close(file);
  REQUIRE(world->shared != MAP_FAILED, "cannot map shared memory");
  world->shared->processes[rank] = getpid();
  REQUIRE(!atomic_exchange(&world->shared->devices[rank], identify(device)),
          "two processes are rank %d", rank);
  return world;
}

ncclResult_t standin_world_state(StandinWorld *world) {
  for (int rank = 0; rank < world->size; rank++)
    if (!world->shared->devices[rank])
      return ncclInProgress;
  shm_unlink(world->name);
  for (int rank = 0; rank < world->size; rank++)
    for (int other = 0; other < rank; other++)
      if (world->shared->devices[rank] == world->shared->devices[other])
        return ncclInvalidUsage;
  return ncclSuccess;
}

int standin_world_sequence(const StandinWorld *world) {
  return world->sequence;
}

void standin_world_arrive(StandinWorld *world, StandinMeeting meeting, int peer) {
  world->shared->arrivals[meeting][world->rank][peer]++;
}

ncclResult_t standin_world_meet(StandinWorld *world, StandinMeeting meeting, int peer) {
  Shared *shared = world->shared;
  bool failed = has_failed(shared, peer);
  if (shared->arrivals[meeting][peer][world->rank] >= shared->arrivals[meeting][world->rank][peer])
    return ncclSuccess;
  return failed ? ncclRemoteError : ncclInProgress;
}

void standin_world_retain(StandinWorld *world) {
  world->references++;
}

void standin_world_release(StandinWorld *world, bool failed) {
  if (failed)
    world->shared->failed[world->rank] = true;
  if (--world->references)
    return;
  shm_unlink(world->name);
  munmap(world->shared, world->shared_bytes);
  free(world);
}

static Mailbox *mailbox(const StandinWorld *world, int from, int to) {
  return &world->shared->mailboxes[from * world->size + to];
}

static size_t next_part(const StandinMessage *message) {
  size_t left = message->bytes - message->moved;
  return left < MAILBOX_BYTES ? left : MAILBOX_BYTES;
}

// A send is done only once the peer has taken all of it.
static bool send_part(const StandinWorld *world, StandinMessage *message, bool listens) {
  Mailbox *out = mailbox(world, world->rank, message->peer),
          *in = mailbox(world, message->peer, world->rank);
  if (out->full) {
    REQUIRE(listens || !in->full || in->sender_listens || !out->full,
            "ranks %d and %d each wait in a send for the other; sends and receives that must "
            "progress together go in one group",
            world->rank, message->peer);
    return false;
  }
  message->done = message->posted && message->moved == message->bytes;
  if (message->done)
    return true;
  size_t bytes = next_part(message);
  if (bytes)
    memcpy(out->data, message->data + message->moved, bytes);
  out->signature = message->signature;
  out->sender_listens = listens;
  out->full = message->posted = true;
  message->moved += bytes;
  return true;
}

static void describe(const StandinSignature *call, char *out_text, size_t bytes) {
  static const char *const names[] = {"send/recv",      "",          "allreduce",
                                      "reduce_scatter", "allgather", "alltoall",
                                      "broadcast",      "reduce",    "split"};
  (void)snprintf(out_text, bytes,
                 "%s (count %llu, type %d, op %d, root %d, communicator %llx, captured %d, "
                 "registered %d; its group has %d one way and %d back)",
                 names[call->kind], (unsigned long long)call->count, call->type, call->op,
                 call->root, (unsigned long long)call->comm_id, call->captured, call->registered,
                 call->sends, call->receives);
}

static bool receive_part(const StandinWorld *world, StandinMessage *message) {
  Mailbox *in = mailbox(world, message->peer, world->rank);
  if (!in->full)
    return false;
  if (memcmp(&in->signature, &message->signature, sizeof in->signature) != 0) {
    char mine[224], theirs[224];
    describe(&message->signature, mine, sizeof mine);
    describe(&in->signature, theirs, sizeof theirs);
    standin_breach("calls do not match: rank %d is in %s, but rank %d in %s", world->rank, mine,
                   message->peer, theirs);
  }
  size_t bytes = next_part(message);
  if (bytes)
    memcpy(message->data + message->moved, in->data, bytes);
  message->moved += bytes;
  message->done = message->moved == message->bytes;
  in->full = false;
  return true;
}

ncclResult_t standin_world_pass(StandinWorld *world, StandinMessage *messages, size_t count,
                                bool *out_moved) {
  bool listens[MOST_RANKS] = {0}, busy[2][MOST_RANKS] = {0};
  for (size_t m = 0; m < count; m++)
    listens[messages[m].peer] |= !messages[m].sends;
  ncclResult_t result = ncclSuccess;
  for (StandinMessage *message = messages; message < messages + count; message++) {
    if (message->done || busy[message->sends][message->peer])
      continue;
    bool peer_failed = has_failed(world->shared, message->peer);
    bool moved = message->sends ? send_part(world, message, listens[message->peer])
                                : receive_part(world, message);
    if (peer_failed && !moved)
      return ncclRemoteError;
    *out_moved |= moved;
    busy[message->sends][message->peer] = !message->done;
    result = message->done ? result : ncclInProgress;
  }
  return result;
}
