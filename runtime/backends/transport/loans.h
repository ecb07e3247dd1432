// Messages between neighbours that stay in the sender's slot.
//
// The sender *lends* the slot by sending its offset in place of the data. The receiver reduces or
// copies straight out of it in its next step, and *returns* it with an empty message. Both are
// ordinary messages, so their order, deadlines and failures are those of any other.
#ifndef DIST_RUNTIME_BACKENDS_TRANSPORT_LOANS_H
#define DIST_RUNTIME_BACKENDS_TRANSPORT_LOANS_H

#include "runtime/backends/staged/plan.h"
#include "runtime/backends/transport/neighbours.h"

// One lane's loans. Zero it.
typedef struct DistrtLoans {
  DistrtRequests returns;           // in both directions; the round ends when they have completed
  int64_t *offsets;                 // for each of the plan's messages
  struct DistrtBorrowing *borrowed; // oldest first
  uint32_t borrowed_count;
  size_t capacity;
} DistrtLoans;

// Returns false when out of memory.
bool distrt_loans_reserve(DistrtLoans *loans, const DistrtPlan *plan);
void distrt_loans_destroy(DistrtLoans *loans);

// Starts to lend or borrow the plan's message `index`, and changes `message` to what must be sent
// or received in its place.
DISTRT_MUST_USE DistrtStatus distrt_loans_open(DistrtLoans *loans,
                                               const DistrtNeighbours *neighbours, bool lends,
                                               uint32_t index, int tag, DistrtMessage *message);
// Points the lane at all that is borrowed, once the offsets have arrived.
DISTRT_MUST_USE DistrtStatus distrt_loans_locate(const DistrtLoans *loans,
                                                 const DistrtNeighbours *neighbours,
                                                 DistrtLane *lane);
// Returns the `count` slots that were borrowed first.
DISTRT_MUST_USE DistrtStatus distrt_loans_return(DistrtLoans *loans,
                                                 const DistrtNeighbours *neighbours,
                                                 uint32_t count);

#endif
