// Chooses how a lent slot is written.
//
// The slot's last reader still holds its lines. If the two cores share a cache, ordinary stores are
// twice as fast as streaming ones. If they do not, claiming each line back is slower than going by
// way of memory. A virtual machine neither says which holds nor keeps it so, and so it is measured:
// now and then a move is made half in each way.
#ifndef DIST_RUNTIME_BACKENDS_TRANSPORT_STORES_H
#define DIST_RUNTIME_BACKENDS_TRANSPORT_STORES_H

#include "runtime/host/combine.h"

// Zero it.
typedef struct DistrtStores {
  int lead; // of streaming over ordinary stores, in recent trials
  int moves_to_trial;
} DistrtStores;

// Runs a move that fills a lent slot.
void distrt_stores_run(DistrtStores *stores, DistrtCombine move);

// Counts one trial, given the time that each way took.
void distrt_stores_record(DistrtStores *stores, int64_t ordinary_ns, int64_t streaming_ns);
bool distrt_stores_stream(const DistrtStores *stores);

#endif
