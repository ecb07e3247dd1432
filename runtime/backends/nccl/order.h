// An order for the messages of staggered exchanges.
//
// The check across ranks lets the messages of one exchange meet several ops of a peer. NCCL does
// not: the two ends of a message must be in groups that mirror each other. So each such message is
// a call of its own. All ranks take them in the order in which they meet when the whole program is
// stepped through, and so none waits for a call that a peer has put behind one that waits for it.
#ifndef DIST_RUNTIME_BACKENDS_NCCL_ORDER_H
#define DIST_RUNTIME_BACKENDS_NCCL_ORDER_H

#include "runtime/format/code.h"

// For each of the rank's transfers: NULL, or if it may be staggered the turn of each of its links.
// Those are numbered route by route, `from` before `to`.
DISTRT_MUST_USE DistrtStatus distrt_order_messages(const DistrtRankCode *code, DistrtBlocks *memory,
                                                   uint64_t ***out_turns);

#endif
