#include "runtime/backends/transport/stores.h"

#include "runtime/host/watch.h"

#include <stdlib.h>

enum {
  LEAST_TRIAL_BYTES = 32 * 1024, // below which the clock's cost would show
  LINE_ELEMENTS = 64,            // a whole number of cache lines in any type
  MOVES_BETWEEN_TRIALS = 62, // with the trial an odd number, so that the hops of a round take turns
  DECISIVE_LEAD = 2,         // so that one disturbed trial changes nothing
};

// The reader is slower after streaming stores too, which the writer's clock does not see.
#define STREAMING_HANDICAP 1.5

bool distrt_stores_stream(const DistrtStores *stores) {
  return stores->lead > 0;
}

void distrt_stores_record(DistrtStores *stores, int64_t ordinary_ns, int64_t streaming_ns) {
  bool streaming_wins = (double)ordinary_ns > STREAMING_HANDICAP * (double)streaming_ns;
  int lead = stores->lead + (streaming_wins ? 1 : -1);
  if (abs(lead) <= DECISIVE_LEAD)
    stores->lead = lead;
  stores->moves_to_trial = abs(stores->lead) == DECISIVE_LEAD ? MOVES_BETWEEN_TRIALS : 0;
}

static int64_t time_move(const DistrtCombine *move) {
  int64_t start = distrt_clock_ns();
  distrt_host_combine(move);
  return distrt_clock_ns() - start;
}

void distrt_stores_run(DistrtStores *stores, DistrtCombine move) {
  bool is_long = move.count * (int64_t)distrt_type_size(move.type) >= LEAST_TRIAL_BYTES;
  if (!is_long || stores->moves_to_trial > 0) {
    stores->moves_to_trial -= is_long;
    move.streaming = distrt_stores_stream(stores);
    distrt_host_combine(&move);
    return;
  }
  DistrtCombine first = move, second = move;
  first.count = move.count / 2 / LINE_ELEMENTS * LINE_ELEMENTS;
  first.streaming = false;
  second.skip += first.count;
  second.count -= first.count;
  second.streaming = true;
  int64_t ordinary_ns = time_move(&first);
  distrt_stores_record(stores, ordinary_ns, time_move(&second));
}
