#include "runtime/backends/transport/channel.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
  HOST_REQUESTS = 128,
  PEERS_NAMED = 64,
  POLLS_PER_CHECK = 64,
  SPIN_NS = 2000000,
  NAP_NS = 30000,
  SLEEP_NS = 5000000, // on a bell
  CANCEL_GRACE_NS = 200000000,
};

static DistrtStatus request_error(const DistrtRequest *request) {
  return distrt_error(DISTRT_FAILED, "%s rank %d failed: %s",
                      request->sends ? "sending to" : "receiving from", request->peer,
                      request->error ? request->error : "the transport gave no reason");
}

bool distrt_requests_reserve(DistrtRequests *requests, int64_t capacity) {
  if (capacity <= requests->capacity)
    return true;
  distrt_requests_destroy(requests);
  requests->postings = capacity > INT_MAX ? NULL : calloc((size_t)capacity, sizeof(DistrtPosting));
  requests->capacity = requests->postings ? (int)capacity : 0;
  return requests->postings != NULL;
}

void distrt_requests_destroy(DistrtRequests *requests) {
  free(requests->postings);
  *requests = (DistrtRequests){0};
}

static bool is_mailed(const DistrtWire *wire, const DistrtPosting *posting) {
  return wire->mailboxes && distrt_mailboxes_reach(wire->mailboxes, posting->request.peer);
}

DistrtStatus distrt_requests_post(DistrtRequests *requests, const DistrtChannel *channel,
                                  bool sends, int peer, int tag, char *data, int64_t bytes) {
  const DistrtWire *wire = channel->wire;
  if (wire->failed && tag != DISTRT_TAG_FAILURE)
    return distrt_error(DISTRT_FAILED, "a session that shares this one's connections has failed");
  int64_t step =
      bytes <= DISTRT_EAGER_PARTS * wire->eager_bytes ? wire->eager_bytes : DISTRT_PART_BYTES;
  for (;; data += step, bytes -= step) {
    int64_t part = bytes < step ? bytes : step;
    DistrtPosting *posting = &requests->postings[requests->count++];
    *posting = (DistrtPosting){{wire->transport.context, data, (size_t)part, peer,
                                channel->first_tag + tag, .sends = sends},
                               .state = DISTRT_REQUEST_PENDING};
    if (is_mailed(wire, posting))
      distrt_mailboxes_post(wire->mailboxes, posting);
    else
      posting->state = wire->transport.post(&posting->request);
    if (posting->state == DISTRT_REQUEST_FAILED)
      return request_error(&posting->request);
    if (part == bytes)
      return NULL;
  }
}

static bool is_pending(const DistrtWire *wire, DistrtPosting *posting) {
  if (wire->mailboxes)
    distrt_mailboxes_advance(wire->mailboxes);
  if (posting->state == DISTRT_REQUEST_PENDING && !is_mailed(wire, posting))
    posting->state = wire->transport.test(&posting->request);
  return posting->state == DISTRT_REQUEST_PENDING;
}

DistrtStatus distrt_requests_test(DistrtRequests *requests, const DistrtChannel *channel,
                                  bool *out_moved) {
  for (; requests->completed < requests->count; requests->completed++) {
    DistrtPosting *posting = &requests->postings[requests->completed];
    if (is_pending(channel->wire, posting))
      return NULL;
    if (posting->state != DISTRT_REQUEST_DONE)
      return request_error(&posting->request);
    *out_moved = true;
  }
  requests->count = requests->completed = 0;
  return NULL;
}

// Gives the requests a moment to complete, and lets go of those that do not.
static bool drain(DistrtRequests *requests, const DistrtWire *wire) {
  int64_t since = distrt_clock_ns();
  bool all_ended = true;
  for (int i = requests->completed; i < requests->count; i++) {
    DistrtPosting *posting = &requests->postings[i];
    while (is_pending(wire, posting) && distrt_clock_ns() - since < CANCEL_GRACE_NS)
      nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
    all_ended &= posting->state != DISTRT_REQUEST_PENDING;
  }
  requests->count = requests->completed = 0;
  return all_ended;
}

bool distrt_requests_cancel(DistrtRequests *requests, const DistrtChannel *channel) {
  const DistrtWire *wire = channel->wire;
  if (wire->mailboxes)
    distrt_mailboxes_stop(wire->mailboxes);
  for (int i = requests->completed; i < requests->count; i++) {
    DistrtPosting *posting = &requests->postings[i];
    if (posting->state == DISTRT_REQUEST_PENDING)
      posting->state = is_mailed(wire, posting) ? DISTRT_REQUEST_FAILED
                                                : wire->transport.cancel(&posting->request);
  }
  // Open MPI cannot cancel a send, but a peer that is alive may still take it.
  return drain(requests, wire);
}

// The distinct peers whose requests are incomplete.
static int list_awaited(DistrtRequests *requests, const DistrtWire *wire,
                        uint32_t out_peers[PEERS_NAMED]) {
  int count = 0;
  for (int i = requests->completed; i < requests->count && count < PEERS_NAMED; i++) {
    uint32_t peer = (uint32_t)requests->postings[i].request.peer;
    bool listed = false;
    for (int j = 0; j < count; j++)
      listed |= out_peers[j] == peer;
    if (!listed && is_pending(wire, &requests->postings[i]))
      out_peers[count++] = peer;
  }
  return count;
}

// The rank that has failed, or -1.
static int hear_of_failure(DistrtWire *wire, int awaited, char out_reason[DISTRT_REASON_BYTES]) {
  if (wire->mailboxes)
    return distrt_mailboxes_find_failure(wire->mailboxes, awaited, out_reason);
  int from = wire->find_failure ? wire->find_failure(wire->transport.context) : -1;
  if (from < 0)
    return from;
  DistrtPosting posting = {.request = {wire->transport.context, out_reason, DISTRT_REASON_BYTES,
                                       from, .tag = DISTRT_TAG_FAILURE}};
  posting.state = wire->transport.post(&posting.request);
  while (is_pending(wire, &posting))
    continue;
  wire->told_of_failure = true;
  return from;
}

static DistrtStatus peer_failure(const DistrtWaiting *waiting, int from, const char *reason) {
  char peer[32] = "the other ranks";
  if (waiting->peer_count)
    (void)snprintf(peer, sizeof peer, "rank %u", waiting->peers[0]);
  bool located = waiting->location && *waiting->location;
  return distrt_error(
      DISTRT_FAILED, "rank %d was waiting for %s in %s%s%s%s when rank %d failed: %.*s",
      waiting->rank, peer, waiting->what, located ? " (" : "", located ? waiting->location : "",
      located ? ")" : "", from, DISTRT_REASON_BYTES - 1, reason);
}

DistrtStatus distrt_channel_idle(DistrtChannel *channel, DistrtIdling *idling,
                                 DistrtRequests *requests, const char *what, const char *location) {
  DistrtWire *wire = channel->wire;
  const DistrtPosting *next = requests->count ? &requests->postings[requests->completed] : NULL;
  bool has_bell = next && is_mailed(wire, next);
  if (++idling->polls == 1)
    idling->since_ns = distrt_clock_ns();
  if (has_bell)
    distrt_mailboxes_await(wire->mailboxes, SLEEP_NS);
  else if (idling->polls % POLLS_PER_CHECK)
    return NULL;
  bool expired = distrt_watch_expired(channel->watch, idling->since_ns);
  if (distrt_clock_ns() - idling->since_ns < SPIN_NS && !expired)
    return NULL;
  char reason[DISTRT_REASON_BYTES];
  int failed = hear_of_failure(wire, has_bell ? next->request.peer : -1, reason);
  if (failed < 0 && !expired) {
    if (!has_bell)
      nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
    return NULL;
  }
  uint32_t peers[PEERS_NAMED];
  int peer_count = list_awaited(requests, wire, peers);
  // A neighbour may finish its part and then end.
  if (has_bell && next->state == DISTRT_REQUEST_DONE)
    return NULL;
  DistrtWaiting waiting = {channel->rank, idling->since_ns, what, location, peer_count, peers};
  return failed >= 0 ? peer_failure(&waiting, failed, reason)
                     : distrt_watch_check(channel->watch, &waiting);
}

static DistrtStatus complete_host_requests(DistrtChannel *channel, const char *what) {
  DistrtRequests *requests = &channel->host_requests;
  for (DistrtIdling idling = {0}; requests->count;) {
    bool moved = false;
    DISTRT_TRY(distrt_requests_test(requests, channel, &moved));
    if (moved)
      idling.polls = 0;
    else
      DISTRT_TRY(distrt_channel_idle(channel, &idling, requests, what, NULL));
  }
  return NULL;
}

static int64_t part_bytes(size_t bytes, size_t done) {
  return bytes - done < DISTRT_PART_BYTES ? (int64_t)(bytes - done) : DISTRT_PART_BYTES;
}

static DistrtStatus swap_bytes(DistrtChannel *channel, const char *what, int64_t distance,
                               char *sent, char *received, size_t bytes) {
  DistrtRequests *requests = &channel->host_requests;
  int from = (int)((channel->rank + distance) % channel->size);
  int to = (int)((channel->rank + channel->size - distance) % channel->size);
  for (size_t done = 0; done < bytes || !done; done += DISTRT_PART_BYTES) {
    DISTRT_TRY(distrt_requests_post(requests, channel, false, from, DISTRT_TAG_ALLGATHER,
                                    received + done, part_bytes(bytes, done)));
    DISTRT_TRY(distrt_requests_post(requests, channel, true, to, DISTRT_TAG_ALLGATHER, sent + done,
                                    part_bytes(bytes, done)));
    if (requests->count > requests->capacity - 2 * DISTRT_EAGER_PARTS)
      DISTRT_TRY(complete_host_requests(channel, what));
  }
  return NULL;
}

// Bruck's allgather, which leaves the blocks in order from this rank's on. Its messages, unlike a
// collective, can be cancelled. Up to RADIX ranks they are all direct, and tell which rank is late.
static DistrtStatus gather_rotated(DistrtChannel *channel, const char *what, char *all,
                                   size_t bytes) {
  enum { RADIX = 16 };
  int64_t size = channel->size;
  for (int64_t have = 1; have < size; have *= RADIX) {
    for (int64_t at = have; at < size && at < have * RADIX; at += have)
      DISTRT_TRY(swap_bytes(channel, what, at, all, all + (size_t)at * bytes,
                            (size_t)(size - at < have ? size - at : have) * bytes));
    DISTRT_TRY(complete_host_requests(channel, what));
  }
  return NULL;
}

static void reverse(char *begin, char *end) {
  for (; end - begin > 1; begin++) {
    char kept = *begin;
    *begin = *--end;
    *end = kept;
  }
}

// The caller's memory may be gone once an error has been returned.
static DistrtStatus drop_requests_after(DistrtChannel *channel, DistrtStatus status) {
  if (status)
    distrt_requests_cancel(&channel->host_requests, channel);
  return status;
}

DistrtStatus distrt_channel_allgather(DistrtChannel *channel, const char *what, const void *mine,
                                      size_t bytes, void *out_all) {
  char nothing;
  char *all = bytes ? out_all : &nothing;
  if (bytes)
    memmove(all, mine, bytes);
  DISTRT_TRY(drop_requests_after(channel, gather_rotated(channel, what, all, bytes)));
  char *first = all + (size_t)(channel->size - channel->rank) * bytes;
  char *end = all + (size_t)channel->size * bytes;
  reverse(all, first);
  reverse(first, end);
  reverse(all, end);
  return NULL;
}

DistrtStatus distrt_channel_pass(DistrtChannel *channel, bool sends, int peer, void *data,
                                 size_t bytes) {
  DistrtStatus status = NULL;
  for (size_t done = 0; !status && done < bytes; done += DISTRT_PART_BYTES) {
    status = distrt_requests_post(&channel->host_requests, channel, sends, peer, DISTRT_TAG_HOST,
                                  (char *)data + done, part_bytes(bytes, done));
    if (!status)
      status = complete_host_requests(channel, sends ? "a host send" : "a host receive");
  }
  return drop_requests_after(channel, status);
}

DistrtStatus distrt_channel_open(DistrtWire *wire, const DistrtWatch *watch,
                                 DistrtChannel *out_channel) {
  int number = wire->channel_count++ % (INT_MAX / DISTRT_SESSION_TAGS);
  *out_channel = (DistrtChannel){wire, wire->transport.rank, wire->transport.world,
                                 number * DISTRT_SESSION_TAGS, .watch = watch};
  return distrt_requests_reserve(&out_channel->host_requests, HOST_REQUESTS)
             ? NULL
             : distrt_out_of_memory();
}

static void tell_of_failure(DistrtChannel *channel, const char *reason) {
  DistrtWire *wire = channel->wire;
  DistrtRequests *requests = &channel->host_requests;
  wire->failure = calloc(DISTRT_REASON_BYTES, 1);
  if (!wire->failure || !requests->capacity)
    return;
  (void)snprintf(wire->failure, DISTRT_REASON_BYTES, "%s", reason);
  bool delivered = true;
  for (int peer = 0; peer < channel->size; peer++) {
    if (peer != channel->rank)
      distrt_status_free(distrt_requests_post(requests, channel, true, peer, DISTRT_TAG_FAILURE,
                                              wire->failure, DISTRT_REASON_BYTES));
    if (requests->count == requests->capacity || peer == channel->size - 1)
      delivered &= drain(requests, wire);
  }
  if (delivered)
    free(wire->failure);
}

void distrt_channel_fail(DistrtChannel *channel, const char *reason) {
  DistrtWire *wire = channel->wire;
  if (wire->failed)
    return;
  wire->failed = true;
  if (wire->mailboxes)
    distrt_mailboxes_fail(wire->mailboxes, reason);
  else if (wire->find_failure && !wire->told_of_failure)
    tell_of_failure(channel, reason);
}

void distrt_channel_close(DistrtChannel *channel) {
  distrt_requests_destroy(&channel->host_requests);
}
