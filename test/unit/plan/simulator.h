// Runs all ranks' steps on doubles, holding them to the contract in step.h and route.h.
#ifndef DIST_TEST_UNIT_PLAN_SIMULATOR_H
#define DIST_TEST_UNIT_PLAN_SIMULATOR_H

#include "test/unit/plan/oracle.h"

typedef struct Simulation {
  Piece inputs[MAX_WORLD], outputs[MAX_WORLD];
  int64_t total_bytes, busiest_bytes; // counting a `?` as 1
  int stages;     // the most hops that anything takes, but for named collectives
  unsigned kinds; // a bit for each DistTransferKind that some rank has
} Simulation;

// Fails the test, naming the case, unless the steps are well formed and keep the tensor's value.
Simulation *simulate(DistPool *pool, const Case *reshard, DistRequest *request);

#endif
