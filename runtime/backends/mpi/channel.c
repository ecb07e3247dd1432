#include "runtime/backends/mpi/channel.h"

#include "runtime/backends/mpi/lifetime.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
  EAGER_BYTES = 3968,
  FAILURE_BYTES = 512, // short enough to be sent without the receiver's help
  HOST_REQUESTS = 128,
  PEERS_NAMED = 64,
  POLLS_PER_CHECK = 64,
  SPIN_NS = 2000000,
  NAP_NS = 30000,
  CANCEL_GRACE_NS = 200000000,
};

static DistrtStatus mpi_error(int code, const char *doing, int peer) {
  char text[MPI_MAX_ERROR_STRING] = "unknown error";
  int length;
  MPI_Error_string(code, text, &length);
  if (peer < 0)
    return distrt_error(DISTRT_FAILED, "%s failed: %s", doing, text);
  return distrt_error(DISTRT_FAILED, "%s rank %d failed: %s", doing, peer, text);
}

bool distrt_requests_reserve(DistrtRequests *requests, int64_t capacity) {
  if (capacity <= requests->capacity)
    return true;
  distrt_requests_destroy(requests);
  if (capacity > INT_MAX)
    return false;
  requests->requests = calloc((size_t)capacity, sizeof(MPI_Request));
  requests->peers = calloc((size_t)capacity, sizeof(int));
  if (!requests->requests || !requests->peers)
    return false;
  requests->capacity = (int)capacity;
  return true;
}

void distrt_requests_destroy(DistrtRequests *requests) {
  free((void *)requests->requests);
  free(requests->peers);
  *requests = (DistrtRequests){0};
}

DistrtStatus distrt_requests_post(DistrtRequests *requests, MPI_Comm comm, bool sends, int peer,
                                  int tag, char *data, int64_t bytes) {
  int64_t step =
      bytes <= DISTRT_MPI_EAGER_PARTS * EAGER_BYTES ? EAGER_BYTES : DISTRT_MPI_PART_BYTES;
  for (;; data += step, bytes -= step) {
    int part = (int)(bytes < step ? bytes : step);
    MPI_Request *request = &requests->requests[requests->count];
    int code = sends ? MPI_Isend(data, part, MPI_BYTE, peer, tag, comm, request)
                     : MPI_Irecv(data, part, MPI_BYTE, peer, tag, comm, request);
    if (code != MPI_SUCCESS)
      return mpi_error(code, sends ? "sending to" : "receiving from", peer);
    requests->peers[requests->count++] = peer;
    if (part == bytes)
      return NULL;
  }
}

DistrtStatus distrt_requests_test(DistrtRequests *requests, bool *out_moved) {
  for (; requests->completed < requests->count; requests->completed++) {
    int done, code = MPI_Test(&requests->requests[requests->completed], &done, MPI_STATUS_IGNORE);
    if (code != MPI_SUCCESS)
      return mpi_error(code, "a message to or from", requests->peers[requests->completed]);
    if (!done)
      return NULL;
    *out_moved = true;
  }
  requests->count = requests->completed = 0;
  return NULL;
}

static bool is_pending(DistrtRequests *requests, int index) {
  int done = 0;
  return MPI_Test(&requests->requests[index], &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !done;
}

// Gives the requests a moment to complete, and lets go of those that do not.
static bool drain(DistrtRequests *requests) {
  int64_t since = distrt_clock_ns();
  bool all_ended = true;
  for (int i = requests->completed; i < requests->count; i++) {
    while (is_pending(requests, i) && distrt_clock_ns() - since < CANCEL_GRACE_NS)
      nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
    if (requests->requests[i] != MPI_REQUEST_NULL) {
      MPI_Request_free(&requests->requests[i]);
      all_ended = false;
    }
  }
  requests->count = requests->completed = 0;
  return all_ended;
}

bool distrt_requests_cancel(DistrtRequests *requests) {
  for (int i = requests->completed; i < requests->count; i++)
    if (requests->requests[i] != MPI_REQUEST_NULL)
      MPI_Cancel(&requests->requests[i]);
  // Open MPI cannot cancel a send, but a peer that is alive may still take it.
  return drain(requests);
}

// The distinct peers whose requests are incomplete.
static int list_awaited(DistrtRequests *requests, uint32_t out_peers[PEERS_NAMED]) {
  int count = 0;
  for (int i = requests->completed; i < requests->count && count < PEERS_NAMED; i++) {
    bool listed = requests->peers[i] < 0;
    for (int j = 0; j < count; j++)
      listed |= out_peers[j] == (uint32_t)requests->peers[i];
    if (!listed && is_pending(requests, i))
      out_peers[count++] = requests->peers[i];
  }
  return count;
}

static DistrtStatus receive_failure(DistrtChannel *channel, int from,
                                    const DistrtWaiting *waiting) {
  char reason[FAILURE_BYTES] = "", peer[32] = "the other ranks";
  MPI_Recv(reason, FAILURE_BYTES - 1, MPI_BYTE, from, DISTRT_TAG_FAILURE, channel->comm,
           MPI_STATUS_IGNORE);
  channel->told_of_failure = true;
  if (waiting->peer_count)
    (void)snprintf(peer, sizeof peer, "rank %u", waiting->peers[0]);
  bool located = waiting->location && *waiting->location;
  return distrt_error(DISTRT_FAILED,
                      "rank %d was waiting for %s in %s%s%s%s when rank %d failed: %s",
                      channel->rank, peer, waiting->what, located ? " (" : "",
                      located ? waiting->location : "", located ? ")" : "", from, reason);
}

DistrtStatus distrt_channel_idle(DistrtChannel *channel, DistrtIdling *idling,
                                 DistrtRequests *requests, const char *what, const char *location) {
  if (++idling->polls % POLLS_PER_CHECK)
    return NULL;
  int64_t now = distrt_clock_ns();
  if (idling->polls == POLLS_PER_CHECK)
    idling->since_ns = now;
  bool expired = distrt_watch_expired(channel->watch, idling->since_ns);
  if (now - idling->since_ns < SPIN_NS && !expired)
    return NULL;
  int peer_failed = 0;
  uint32_t peers[PEERS_NAMED];
  MPI_Status probe;
  if (channel->comm != MPI_COMM_NULL)
    MPI_Iprobe(MPI_ANY_SOURCE, DISTRT_TAG_FAILURE, channel->comm, &peer_failed, &probe);
  if (!peer_failed && !expired) {
    nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
    return NULL;
  }
  int peer_count = list_awaited(requests, peers);
  DistrtWaiting waiting = {channel->rank, idling->since_ns, what, location, peer_count, peers};
  return peer_failed ? receive_failure(channel, probe.MPI_SOURCE, &waiting)
                     : distrt_watch_check(channel->watch, &waiting);
}

static DistrtStatus complete_host_requests(DistrtChannel *channel, const char *what) {
  DistrtRequests *requests = &channel->host_requests;
  for (DistrtIdling idling = {0}; requests->count;) {
    bool moved = false;
    DISTRT_TRY(distrt_requests_test(requests, &moved));
    if (moved)
      idling.polls = 0;
    else
      DISTRT_TRY(distrt_channel_idle(channel, &idling, requests, what, NULL));
  }
  return NULL;
}

// Direct messages, unlike MPI_Iallgather, can be cancelled and tell which rank is late.
static DistrtStatus allgather_part(DistrtChannel *channel, const char *what, char *all,
                                   size_t stride, int64_t bytes) {
  DistrtRequests *requests = &channel->host_requests;
  for (int distance = 1; distance < channel->size; distance++) {
    int to = (channel->rank + distance) % channel->size;
    int from = (channel->rank + channel->size - distance) % channel->size;
    DISTRT_TRY(distrt_requests_post(requests, channel->comm, false, from, DISTRT_TAG_ALLGATHER,
                                    all + (size_t)from * stride, bytes));
    DISTRT_TRY(distrt_requests_post(requests, channel->comm, true, to, DISTRT_TAG_ALLGATHER,
                                    all + (size_t)channel->rank * stride, bytes));
    if (requests->count > requests->capacity - 2 * DISTRT_MPI_EAGER_PARTS)
      DISTRT_TRY(complete_host_requests(channel, what));
  }
  return complete_host_requests(channel, what);
}

static int64_t part_bytes(size_t bytes, size_t done) {
  return bytes - done < DISTRT_MPI_PART_BYTES ? (int64_t)(bytes - done) : DISTRT_MPI_PART_BYTES;
}

// The caller's memory may be gone once an error has been returned.
static DistrtStatus drop_requests_after(DistrtChannel *channel, DistrtStatus status) {
  if (status)
    distrt_requests_cancel(&channel->host_requests);
  return status;
}

DistrtStatus distrt_channel_allgather(DistrtChannel *channel, const char *what, const void *mine,
                                      size_t bytes, void *out_all) {
  char nothing;
  char *all = bytes ? out_all : &nothing;
  if (bytes)
    memmove(all + (size_t)channel->rank * bytes, mine, bytes);
  DistrtStatus status = NULL;
  for (size_t done = 0; !status && (done < bytes || !done); done += DISTRT_MPI_PART_BYTES)
    status = allgather_part(channel, what, all + done, bytes, part_bytes(bytes, done));
  return drop_requests_after(channel, status);
}

DistrtStatus distrt_channel_pass(DistrtChannel *channel, bool sends, int peer, void *data,
                                 size_t bytes) {
  DistrtStatus status = NULL;
  for (size_t done = 0; !status && done < bytes; done += DISTRT_MPI_PART_BYTES) {
    status = distrt_requests_post(&channel->host_requests, channel->comm, sends, peer,
                                  DISTRT_TAG_HOST, (char *)data + done, part_bytes(bytes, done));
    if (!status)
      status = complete_host_requests(channel, sends ? "a host send" : "a host receive");
  }
  return drop_requests_after(channel, status);
}

// A private communicator keeps these messages apart from the caller's and from other sessions'.
static DistrtStatus duplicate(DistrtChannel *channel, MPI_Comm parent) {
  DistrtRequests *requests = &channel->host_requests;
  MPI_Comm comm;
  int code = MPI_Comm_idup(parent, &comm, &requests->requests[0]);
  if (code != MPI_SUCCESS)
    return mpi_error(code, "MPI_Comm_idup", -1);
  requests->peers[requests->count++] = -1;
  DISTRT_TRY(complete_host_requests(channel, "the creation of a session"));
  channel->comm = comm;
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  return NULL;
}

DistrtStatus distrt_channel_open(const MPI_Comm *comm, const DistrtWatch *watch,
                                 DistrtChannel *out_channel) {
  DistrtChannel *channel = out_channel;
  *channel = (DistrtChannel){.comm = MPI_COMM_NULL, .watch = watch};
  if (comm && *comm == MPI_COMM_NULL)
    return distrt_error(DISTRT_INVALID_ARGUMENT, "the option mpi_comm is MPI_COMM_NULL");
  DISTRT_TRY(distrt_mpi_start(watch));
  MPI_Comm parent = comm ? *comm : MPI_COMM_WORLD;
  MPI_Comm_rank(parent, &channel->rank);
  MPI_Comm_size(parent, &channel->size);
  channel->failure = calloc(FAILURE_BYTES, 1);
  bool allocated =
      channel->failure && distrt_requests_reserve(&channel->host_requests, HOST_REQUESTS);
  return allocated ? duplicate(channel, parent) : distrt_out_of_memory();
}

void distrt_channel_fail(DistrtChannel *channel, const char *reason) {
  distrt_mpi_abandon();
  if (channel->failed || channel->comm == MPI_COMM_NULL)
    return;
  channel->failed = true;
  if (channel->told_of_failure)
    return;
  (void)snprintf(channel->failure, FAILURE_BYTES, "%s", reason);
  DistrtRequests *requests = &channel->host_requests;
  bool delivered = true;
  for (int peer = 0; peer < channel->size; peer++) {
    if (peer != channel->rank)
      distrt_status_free(distrt_requests_post(requests, channel->comm, true, peer,
                                              DISTRT_TAG_FAILURE, channel->failure,
                                              (int64_t)strlen(channel->failure)));
    if (requests->count == requests->capacity || peer == channel->size - 1)
      delivered &= drain(requests);
  }
  if (!delivered)
    channel->failure = NULL;
}

void distrt_channel_close(DistrtChannel *channel) {
  int finalized = 1;
  // After a failure messages may still arrive, so the communicator's context must not be reused.
  if (channel->comm != MPI_COMM_NULL && !channel->failed)
    MPI_Finalized(&finalized);
  if (!finalized)
    MPI_Comm_free(&channel->comm);
  distrt_requests_destroy(&channel->host_requests);
  free(channel->failure);
}
