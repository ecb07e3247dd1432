#include "runtime/backends/transport/endpoint.h"

DistrtStatus distrt_endpoint_open(DistrtEndpoint *endpoint, DistrtWire *wire,
                                  const DistrtNeighbours *found, const DistrtBackendSetup *setup,
                                  DistrtPlacement *out_placement) {
  DistrtChannel *channel = &endpoint->channel;
  endpoint->engine.channel = channel;
  endpoint->engine.neighbours = &endpoint->neighbours;
  endpoint->engine.max_scratch = setup->program->max_scratch;
  DistrtStatus status = distrt_channel_open(wire, setup->watch, channel);
  if (!status)
    status = found ? distrt_neighbours_copy(found, channel, &endpoint->neighbours)
                   : distrt_neighbours_find(channel, &endpoint->neighbours);
  if (status)
    distrt_channel_fail(channel, distrt_status_message(status));
  *out_placement = (DistrtPlacement){channel->size, channel->rank, 1, endpoint->neighbours.rivals};
  return status;
}

void distrt_endpoint_close(DistrtEndpoint *endpoint) {
  distrt_progress_stop(&endpoint->progress);
  distrt_engine_destroy(&endpoint->engine);
  distrt_neighbours_destroy(&endpoint->neighbours);
  distrt_channel_close(&endpoint->channel);
}

void distrt_endpoint_abort(void *state, const char *reason) {
  DistrtEndpoint *endpoint = state;
  distrt_progress_stop(&endpoint->progress);
  distrt_channel_fail(&endpoint->channel, reason);
  distrt_engine_cancel(&endpoint->engine);
}

DistrtStatus distrt_endpoint_allgather(void *state, const char *what, const void *mine,
                                       size_t bytes, void *out_all) {
  return distrt_channel_allgather(&((DistrtEndpoint *)state)->channel, what, mine, bytes, out_all);
}

DistrtStatus distrt_endpoint_send(void *state, int to, const void *data, size_t bytes) {
  return distrt_channel_pass(&((DistrtEndpoint *)state)->channel, true, to, (void *)data, bytes);
}

DistrtStatus distrt_endpoint_receive(void *state, int from, size_t bytes, void *out_data) {
  return distrt_channel_pass(&((DistrtEndpoint *)state)->channel, false, from, out_data, bytes);
}

DistrtStatus distrt_endpoint_prepare(void *state, DistrtRank *ranks) {
  DistrtEndpoint *endpoint = state;
  DISTRT_TRY(distrt_engine_prepare(&endpoint->engine, ranks));
  for (int t = 0; t < endpoint->engine.transfer_count && !endpoint->progress.running; t++)
    if (endpoint->engine.overlaps_compute[t])
      return distrt_progress_start(&endpoint->progress, &endpoint->engine);
  return NULL;
}

// Without the thread, transfers move as far as they can between instructions.
DistrtStatus distrt_endpoint_progress(void *state, DistrtRank *rank) {
  (void)rank;
  DistrtEndpoint *endpoint = state;
  for (bool moved = !endpoint->progress.running; moved;) {
    moved = false;
    DISTRT_TRY(distrt_engine_advance(&endpoint->engine, &moved));
  }
  return NULL;
}

// A transfer that overlaps no compute is only counted here, and runs in the wait that follows.
DistrtStatus distrt_endpoint_launch(void *state, DistrtRank *rank,
                                    const DistrtInstruction *launched) {
  DistrtEndpoint *endpoint = state;
  int index = launched->transfer.index;
  endpoint->engine.transfers[index].traffic = (DistrtTraffic){0};
  if (index == 0) {
    endpoint->launched_before_run = endpoint->engine.launched;
    endpoint->counted = 0;
  }
  atomic_store_explicit(&endpoint->engine.launched, endpoint->launched_before_run + index + 1,
                        memory_order_release);
  if (!endpoint->engine.overlaps_compute[index])
    return NULL;
  if (endpoint->progress.running)
    distrt_progress_wake(&endpoint->progress);
  return distrt_endpoint_progress(state, rank);
}

DistrtStatus distrt_endpoint_wait(void *state, DistrtRank *rank, const DistrtInstruction *awaited) {
  DistrtEndpoint *endpoint = state;
  int64_t goal = endpoint->launched_before_run + awaited->transfer.index + 1;
  DISTRT_TRY(endpoint->progress.running ? distrt_progress_complete(&endpoint->progress, goal)
                                        : distrt_engine_complete(&endpoint->engine, goal));
  for (; endpoint->counted <= awaited->transfer.index; endpoint->counted++)
    distrt_traffic_add(&rank->traffic, endpoint->engine.transfers[endpoint->counted].traffic, 1);
  return NULL;
}
