// The fences order the accesses to a slot with the messages that hand it over.
#include "runtime/backends/transport/loans.h"

#include <stdlib.h>
#include <string.h>

typedef struct DistrtBorrowing {
  uint32_t index;
  int peer, return_tag;
} Borrowing;

bool distrt_loans_reserve(DistrtLoans *loans, const DistrtPlan *plan) {
  size_t capacity = plan->staging.link_count;
  if (!plan->has_loans || capacity <= loans->capacity)
    return true;
  distrt_loans_destroy(loans);
  loans->offsets = calloc(capacity, sizeof *loans->offsets);
  loans->borrowed = calloc(capacity, sizeof *loans->borrowed);
  if (!loans->offsets || !loans->borrowed ||
      !distrt_requests_reserve(&loans->returns, (int64_t)capacity))
    return false;
  loans->capacity = capacity;
  return true;
}

void distrt_loans_destroy(DistrtLoans *loans) {
  distrt_requests_destroy(&loans->returns);
  free(loans->offsets);
  free(loans->borrowed);
  *loans = (DistrtLoans){0};
}

DistrtStatus distrt_loans_open(DistrtLoans *loans, const DistrtNeighbours *neighbours, bool lends,
                               uint32_t index, int tag, DistrtMessage *message) {
  const DistrtChannel *channel = neighbours->channel;
  int64_t *offset = &loans->offsets[index];
  int return_tag = tag + DISTRT_HOP_TAGS;
  if (lends) {
    *offset = message->data - neighbours->segments[channel->rank].data;
    atomic_thread_fence(memory_order_release);
    DISTRT_TRY(
        distrt_requests_post(&loans->returns, channel, false, message->peer, return_tag, NULL, 0));
  } else {
    loans->borrowed[loans->borrowed_count++] = (Borrowing){index, message->peer, return_tag};
  }
  *message = (DistrtMessage){(char *)offset, sizeof *offset, message->peer};
  return NULL;
}

DistrtStatus distrt_loans_locate(const DistrtLoans *loans, const DistrtNeighbours *neighbours,
                                 DistrtLane *lane) {
  atomic_thread_fence(memory_order_acquire);
  for (const Borrowing *loan = loans->borrowed; loan < loans->borrowed + loans->borrowed_count;
       loan++) {
    const DistrtSegment *segment = &neighbours->segments[loan->peer];
    int64_t offset = loans->offsets[loan->index];
    if (offset < 0 || offset > segment->bytes - lane->message_bytes[loan->index])
      return distrt_error(DISTRT_FAILED, "a message from rank %d is not the one that was expected",
                          loan->peer);
    distrt_lane_locate(lane, loan->index, segment->data + offset);
  }
  return NULL;
}

DistrtStatus distrt_loans_return(DistrtLoans *loans, const DistrtNeighbours *neighbours,
                                 uint32_t count) {
  atomic_thread_fence(memory_order_release);
  for (const Borrowing *loan = loans->borrowed; loan < loans->borrowed + count; loan++)
    DISTRT_TRY(distrt_requests_post(&loans->returns, neighbours->channel, true, loan->peer,
                                    loan->return_tag, NULL, 0));
  loans->borrowed_count -= count;
  memmove(loans->borrowed, loans->borrowed + count, loans->borrowed_count * sizeof(Borrowing));
  return NULL;
}
