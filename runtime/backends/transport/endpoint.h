// All of a back end that has one rank in each process and its tensors in host memory, but for the
// transport. The back end's state starts with an endpoint.
#ifndef DIST_RUNTIME_BACKENDS_TRANSPORT_ENDPOINT_H
#define DIST_RUNTIME_BACKENDS_TRANSPORT_ENDPOINT_H

#include "runtime/backends/transport/progress.h"

typedef struct DistrtEndpoint {
  DistrtChannel channel;
  DistrtNeighbours neighbours;
  DistrtEngine engine;
  DistrtProgress progress;
  int64_t launched_before_run;
  int counted; // this run's transfers whose traffic the rank has been given
} DistrtEndpoint;

// All ranks call this together, on a zeroed endpoint, and close it even after an error. `found` is
// NULL, or the neighbours of another endpoint on the wire.
DISTRT_MUST_USE DistrtStatus distrt_endpoint_open(DistrtEndpoint *endpoint, DistrtWire *wire,
                                                  const DistrtNeighbours *found,
                                                  const DistrtBackendSetup *setup,
                                                  DistrtPlacement *out_placement);
void distrt_endpoint_close(DistrtEndpoint *endpoint);

// The entries of DistrtBackend.
void distrt_endpoint_abort(void *state, const char *reason);
DistrtStatus distrt_endpoint_allgather(void *state, const char *what, const void *mine,
                                       size_t bytes, void *out_all);
DistrtStatus distrt_endpoint_send(void *state, int to, const void *data, size_t bytes);
DistrtStatus distrt_endpoint_receive(void *state, int from, size_t bytes, void *out_data);
DistrtStatus distrt_endpoint_prepare(void *state, DistrtRank *ranks);
DistrtStatus distrt_endpoint_launch(void *state, DistrtRank *rank,
                                    const DistrtInstruction *launched);
DistrtStatus distrt_endpoint_wait(void *state, DistrtRank *rank, const DistrtInstruction *awaited);
DistrtStatus distrt_endpoint_progress(void *state, DistrtRank *rank);

// All but `create`, `abort` and `destroy`.
#define DISTRT_ENDPOINT_ENTRIES                                                                    \
  .version = DIST_VERSION, .target = DISTRT_TARGET_CPU, .allgather = distrt_endpoint_allgather,    \
  .send = distrt_endpoint_send, .receive = distrt_endpoint_receive,                                \
  .prepare = distrt_endpoint_prepare, .launch = distrt_endpoint_launch,                            \
  .wait = distrt_endpoint_wait, .progress = distrt_endpoint_progress

#endif
