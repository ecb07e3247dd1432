// A rank's segment has a bell, and a ring of records from each neighbour.
//
// A receive is announced to the sender, who only then writes the data, in fragments. So every
// record in a ring can be taken at once, whatever order the tags were posted in, and no message
// needs a buffer beyond the ring. Each change that a rank may be waiting for rings its bell.
#include "runtime/backends/transport/mailboxes.h"

#include "runtime/backends/transport/neighbours.h"
#include "runtime/host/bell.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LINE = 64, RING_BYTES = 128 * 1024, FRAGMENT_BYTES = 32 * 1024, USUAL_TAGS = 32 };

typedef struct Record {
  int32_t tag;
  uint32_t is_data; // otherwise it announces a receive
  uint32_t bytes;   // that follow it
  uint32_t message_bytes;
} Record;

// Records start on lines, and none wraps around.
typedef struct Ring {
  _Alignas(LINE) _Atomic uint64_t written;
  _Alignas(LINE) _Atomic uint64_t taken;
  atomic_bool wants_room;
  _Alignas(LINE) char bytes[RING_BYTES];
} Ring;

typedef struct Inbox {
  _Alignas(LINE) DistrtBell bell;
  _Alignas(LINE) atomic_bool failed;
  char reason[DISTRT_REASON_BYTES];
  Ring rings[]; // in the order of the neighbours' ranks
} Inbox;

typedef struct Queue {
  DistrtPosting *first, *last;
} Queue;

// Receives that the neighbour has announced before their sends were posted.
typedef struct Credit {
  int tag, count;
} Credit;

typedef struct Neighbour {
  int rank;
  Inbox *inbox;
  Ring *from, *to;
  Queue unmatched; // sends whose receives have not been announced
  Queue outgoing;  // sends to write, and receives to announce
  Queue expected;  // receives that have been announced
  Credit *credits;
  int credit_count, credit_capacity;
} Neighbour;

struct DistrtMailboxes {
  const DistrtNeighbours *host;
  Inbox *inbox;
  Neighbour **by_rank;
  unsigned seen, awaited; // the bell's count at the last advance, and at the last wait
  int64_t spin_ns;
  bool stopped;
  int count;
  Neighbour neighbours[];
};

static int count_near_below(const DistrtNeighbours *host, int rank) {
  int count = 0;
  for (int other = 0; other < rank; other++)
    count += host->near[other];
  return count;
}

int64_t distrt_mailboxes_bytes(const DistrtNeighbours *neighbours) {
  size_t count = (size_t)count_near_below(neighbours, neighbours->channel->size);
  return count ? (int64_t)(sizeof(Inbox) + count * sizeof(Ring)) : 0;
}

static bool grow_credits(Neighbour *neighbour) {
  int capacity = neighbour->credit_capacity ? 2 * neighbour->credit_capacity : USUAL_TAGS;
  Credit *credits = realloc(neighbour->credits, (size_t)capacity * sizeof *credits);
  if (credits) {
    neighbour->credits = credits;
    neighbour->credit_capacity = capacity;
  }
  return credits != NULL;
}

DistrtMailboxes *distrt_mailboxes_create(const DistrtNeighbours *neighbours) {
  int self = neighbours->channel->rank, world = neighbours->channel->size;
  int below = count_near_below(neighbours, self);
  size_t count = (size_t)count_near_below(neighbours, world);
  DistrtMailboxes *mailboxes = calloc(1, sizeof *mailboxes + count * sizeof(Neighbour));
  if (!mailboxes)
    return NULL;
  mailboxes->host = neighbours;
  mailboxes->inbox = (Inbox *)neighbours->segments[self].data;
  mailboxes->inbox->bell.shared = true;
  mailboxes->spin_ns = distrt_spin_ns(neighbours->rivals);
  mailboxes->by_rank = calloc((size_t)world, sizeof *mailboxes->by_rank);
  bool ok = mailboxes->by_rank != NULL;
  for (int rank = 0; ok && rank < world; rank++) {
    if (!neighbours->near[rank])
      continue;
    Inbox *inbox = (Inbox *)neighbours->segments[rank].data;
    Neighbour *neighbour = mailboxes->by_rank[rank] = &mailboxes->neighbours[mailboxes->count];
    *neighbour = (Neighbour){rank, inbox, &mailboxes->inbox->rings[mailboxes->count++],
                             .to = &inbox->rings[below - (rank < self)]};
    ok = grow_credits(neighbour);
  }
  if (!ok)
    distrt_mailboxes_destroy(mailboxes);
  return ok ? mailboxes : NULL;
}

void distrt_mailboxes_destroy(DistrtMailboxes *mailboxes) {
  if (!mailboxes)
    return;
  for (int i = 0; i < mailboxes->count; i++)
    free(mailboxes->neighbours[i].credits);
  free((void *)mailboxes->by_rank);
  free(mailboxes);
}

bool distrt_mailboxes_reach(const DistrtMailboxes *mailboxes, int peer) {
  return mailboxes->by_rank[peer] != NULL;
}

static void push(Queue *queue, DistrtPosting *posting) {
  posting->next = NULL;
  *(queue->first ? &queue->last->next : &queue->first) = posting;
  queue->last = posting;
}

static DistrtPosting *find(const Queue *queue, int tag, DistrtPosting **out_before) {
  DistrtPosting *posting = queue->first;
  for (*out_before = NULL; posting && posting->request.tag != tag; posting = posting->next)
    *out_before = posting;
  return posting;
}

static void unlink_posting(Queue *queue, DistrtPosting *before, const DistrtPosting *posting) {
  *(before ? &before->next : &queue->first) = posting->next;
  if (!posting->next)
    queue->last = before;
}

static Credit *find_credit(const Neighbour *neighbour, int tag) {
  for (int i = 0; i < neighbour->credit_count; i++)
    if (neighbour->credits[i].tag == tag)
      return &neighbour->credits[i];
  return NULL;
}

// False when out of memory, and the record is then left for later.
static bool take_announcement(Neighbour *neighbour, int tag) {
  DistrtPosting *before, *send = find(&neighbour->unmatched, tag, &before);
  if (send) {
    unlink_posting(&neighbour->unmatched, before, send);
    push(&neighbour->outgoing, send);
    return true;
  }
  Credit *credit = find_credit(neighbour, tag);
  if (credit)
    credit->count++;
  else if (neighbour->credit_count < neighbour->credit_capacity || grow_credits(neighbour))
    neighbour->credits[neighbour->credit_count++] = (Credit){tag, 1};
  else
    return false;
  return true;
}

static void take_data(Neighbour *neighbour, const Record *record) {
  DistrtPosting *before, *receive = find(&neighbour->expected, record->tag, &before);
  if (!receive)
    return;
  bool fits = record->message_bytes == receive->request.bytes;
  if (fits && record->bytes)
    memcpy((char *)receive->request.data + receive->moved, record + 1, record->bytes);
  receive->moved += record->bytes;
  if (receive->moved < record->message_bytes)
    return;
  unlink_posting(&neighbour->expected, before, receive);
  receive->state = fits ? DISTRT_REQUEST_DONE : DISTRT_REQUEST_FAILED;
  receive->request.error = fits ? NULL : "the message has another size than was expected";
}

static uint64_t record_bytes(const Record *record) {
  return (sizeof *record + record->bytes + LINE - 1) / LINE * LINE;
}

static void read_ring(Neighbour *neighbour) {
  Ring *ring = neighbour->from;
  for (uint64_t at = ring->taken; at != ring->written;) {
    const Record *record = (const Record *)(ring->bytes + at % RING_BYTES);
    if (record->is_data)
      take_data(neighbour, record);
    else if (!take_announcement(neighbour, record->tag))
      return;
    ring->taken = at += record_bytes(record);
    if (ring->wants_room && atomic_exchange(&ring->wants_room, false))
      distrt_bell_ring(&neighbour->inbox->bell);
  }
}

// The writer asks for room and then looks again, and the reader does the reverse, so one of them
// sees the other.
static uint64_t find_room(Ring *ring, uint64_t at) {
  if (at - ring->taken == RING_BYTES)
    ring->wants_room = true;
  uint64_t room = RING_BYTES - (at - ring->taken), to_end = RING_BYTES - at % RING_BYTES;
  room = room < to_end ? room : to_end;
  return room < FRAGMENT_BYTES ? room : FRAGMENT_BYTES;
}

static void write_ring(Neighbour *neighbour) {
  Ring *ring = neighbour->to;
  for (DistrtPosting *posting; (posting = neighbour->outgoing.first);) {
    const DistrtRequest *request = &posting->request;
    uint64_t at = ring->written, room = find_room(ring, at);
    if (!room)
      return;
    uint64_t left = request->sends ? request->bytes - posting->moved : 0;
    uint64_t bytes = left < room - sizeof(Record) ? left : room - sizeof(Record);
    Record *record = (Record *)(ring->bytes + at % RING_BYTES);
    *record = (Record){request->tag, request->sends, (uint32_t)bytes, (uint32_t)request->bytes};
    if (bytes)
      memcpy(record + 1, (const char *)request->data + posting->moved, bytes);
    posting->moved += bytes;
    ring->written = at + record_bytes(record);
    distrt_bell_ring(&neighbour->inbox->bell);
    if (bytes < left)
      continue;
    unlink_posting(&neighbour->outgoing, NULL, posting);
    if (request->sends)
      posting->state = DISTRT_REQUEST_DONE;
    else
      push(&neighbour->expected, posting);
  }
}

void distrt_mailboxes_post(DistrtMailboxes *mailboxes, DistrtPosting *posting) {
  Neighbour *neighbour = mailboxes->by_rank[posting->request.peer];
  bool sends = posting->request.sends;
  Credit *credit = sends ? find_credit(neighbour, posting->request.tag) : NULL;
  if (credit && --credit->count == 0)
    *credit = neighbour->credits[--neighbour->credit_count];
  push(sends && !credit ? &neighbour->unmatched : &neighbour->outgoing, posting);
  write_ring(neighbour);
}

void distrt_mailboxes_advance(DistrtMailboxes *mailboxes) {
  unsigned rings = distrt_bell_count(&mailboxes->inbox->bell);
  if (rings == mailboxes->seen || mailboxes->stopped)
    return;
  mailboxes->seen = rings;
  for (int i = 0; i < mailboxes->count; i++) {
    read_ring(&mailboxes->neighbours[i]);
    write_ring(&mailboxes->neighbours[i]);
  }
}

// What the last advance did for other requests than the one that it was for has not been seen yet.
void distrt_mailboxes_await(DistrtMailboxes *mailboxes, int64_t most_ns) {
  if (mailboxes->seen == mailboxes->awaited)
    distrt_bell_await(&mailboxes->inbox->bell, mailboxes->seen, mailboxes->spin_ns, most_ns);
  mailboxes->awaited = mailboxes->seen;
}

void distrt_mailboxes_stop(DistrtMailboxes *mailboxes) {
  mailboxes->stopped = true;
}

void distrt_mailboxes_fail(DistrtMailboxes *mailboxes, const char *reason) {
  distrt_mailboxes_stop(mailboxes);
  if (distrt_mailboxes_find_failure(mailboxes, -1, mailboxes->inbox->reason) >= 0)
    return;
  (void)snprintf(mailboxes->inbox->reason, DISTRT_REASON_BYTES, "%s", reason);
  mailboxes->inbox->failed = true;
}

// A process that has ended but not been reaped still takes signals, but has no executable.
static bool has_ended(int process) {
  char path[32];
  (void)snprintf(path, sizeof path, "/proc/%d/exe", process);
  return access(path, F_OK) != 0 && (errno == ENOENT || errno == ESRCH);
}

int distrt_mailboxes_find_failure(const DistrtMailboxes *mailboxes, int awaited,
                                  char out_reason[DISTRT_REASON_BYTES]) {
  for (int i = 0; i < mailboxes->count; i++)
    if (mailboxes->neighbours[i].inbox->failed) {
      memcpy(out_reason, mailboxes->neighbours[i].inbox->reason, DISTRT_REASON_BYTES);
      return mailboxes->neighbours[i].rank;
    }
  if (awaited < 0 || !has_ended(distrt_neighbour_process(mailboxes->host, awaited)))
    return -1;
  (void)snprintf(out_reason, DISTRT_REASON_BYTES, "its process has ended");
  return awaited;
}
