// A thread for the calls that no abort is sure to end, so that the caller can stop waiting for
// them: making and destroying communicators, and freeing memory.
#ifndef DIST_RUNTIME_BACKENDS_NCCL_WORKER_H
#define DIST_RUNTIME_BACKENDS_NCCL_WORKER_H

#include "runtime/backends/nccl/gpu.h"
#include "runtime/host/watch.h"

typedef struct DistrtWorker DistrtWorker;

// It may run after its caller has gone, so it must use nothing that the session owns.
typedef DistrtStatus DistrtErrand(void *context, void *argument);

// `gpu` and `context` must last until the errand that ends the worker.
DISTRT_MUST_USE DistrtStatus distrt_worker_create(const DistrtGpu *gpu, void *context,
                                                  DistrtWorker **out_worker);

// Runs the errand after all earlier ones, and returns its status. If the watch expires first, this
// returns that error, and the errand still runs when it can.
DISTRT_MUST_USE DistrtStatus distrt_worker_run(DistrtWorker *worker, DistrtErrand *errand,
                                               void *argument, const DistrtWatch *watch,
                                               DistrtWaiting waiting);
// The same for the last errand. The worker is not to be used again.
void distrt_worker_end(DistrtWorker *worker, DistrtErrand *errand, const DistrtWatch *watch);

#endif
