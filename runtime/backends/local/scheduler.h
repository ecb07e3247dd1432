// Runs a graph's jobs on whichever ranks' threads are waiting, so that a transfer goes on while any
// of its ranks computes. One lock guards everything but the copying itself.
#ifndef DIST_RUNTIME_BACKENDS_LOCAL_SCHEDULER_H
#define DIST_RUNTIME_BACKENDS_LOCAL_SCHEDULER_H

#include "runtime/backends/local/graph.h"

typedef struct DistrtScheduler DistrtScheduler;

// Destroy it even after an error.
DISTRT_MUST_USE DistrtStatus distrt_scheduler_create(DistrtGraph *graph, const DistrtWatch *watch,
                                                     DistrtScheduler **out_scheduler);
void distrt_scheduler_destroy(DistrtScheduler *scheduler); // takes NULL

// Goes through a run without moving data. If it gets stuck, neither the scheduler nor the graph can
// be used again.
bool distrt_scheduler_rehearse(DistrtScheduler *scheduler);

// A rank's own thread calls these. They count the transfers of the run that `begin` starts.
void distrt_scheduler_begin(DistrtScheduler *scheduler, int rank);
// Unless it is `urgent`, the others learn of it only at the rank's next wait.
void distrt_scheduler_launch(DistrtScheduler *scheduler, int rank, int transfer, bool urgent);
DISTRT_MUST_USE DistrtStatus distrt_scheduler_wait(DistrtScheduler *scheduler, int rank,
                                                   int transfer);

// Makes every wait fail, from now on.
void distrt_scheduler_abort(DistrtScheduler *scheduler);

#endif
