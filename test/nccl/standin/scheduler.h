// The device's queue: operations, each after at most two others.
#ifndef DIST_TEST_NCCL_STANDIN_SCHEDULER_H
#define DIST_TEST_NCCL_STANDIN_SCHEDULER_H

#include "test/nccl/standin/standin.h"

typedef struct StandinOperation {
  int references, waits_for;
  bool done;
  uint64_t number;
  int64_t done_ns;
  uint64_t after[STANDIN_SEQUENCES]; // the latest operation of each that this one follows, or is
  struct StandinLink *followers;
  struct StandinOperation *next_ready;
  StandinWork work; // with no `run` for a mere point in a stream
  max_align_t payload[];
} StandinOperation;

// Either predecessor may be NULL. The caller gets a reference.
StandinOperation *standin_submit(StandinWork work, StandinOperation *first,
                                 StandinOperation *second);
// Makes `*holder` refer to `operation` in place of what it did. Either may be NULL.
void standin_refer(StandinOperation **holder, StandinOperation *operation);
void standin_await_room(void);

#endif
