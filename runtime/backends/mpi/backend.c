// The mpi back end: one rank in each process, with tensors in host memory.
#include "runtime/backends/mpi/progress.h"

#include <stdlib.h>

typedef struct Mpi {
  DistrtChannel channel;
  DistrtNeighbours neighbours;
  DistrtEngine engine;
  DistrtProgress progress;
  int64_t launched_before_run;
  int counted; // this run's transfers whose traffic the rank has been given
} Mpi;

static void mpi_destroy(void *state) {
  Mpi *mpi = state;
  distrt_progress_stop(&mpi->progress);
  distrt_engine_destroy(&mpi->engine);
  distrt_neighbours_destroy(&mpi->neighbours);
  distrt_channel_close(&mpi->channel);
  free(mpi);
}

static DistrtStatus mpi_create(const DistrtBackendSetup *setup, DistrtPlacement *out_placement,
                               void **out_state) {
  Mpi *mpi = calloc(1, sizeof *mpi);
  if (!mpi)
    return distrt_out_of_memory();
  DistrtStatus status = distrt_channel_open(setup->options->mpi_comm, setup->watch, &mpi->channel);
  if (!status)
    status = distrt_neighbours_find(&mpi->channel, &mpi->neighbours);
  if (status) {
    distrt_channel_fail(&mpi->channel, distrt_status_message(status));
    mpi_destroy(mpi);
    return status;
  }
  mpi->engine.channel = &mpi->channel;
  mpi->engine.neighbours = &mpi->neighbours;
  mpi->engine.max_scratch = setup->program->max_scratch;
  *out_placement =
      (DistrtPlacement){mpi->channel.size, mpi->channel.rank, 1, mpi->neighbours.rivals};
  *out_state = mpi;
  return NULL;
}

static void mpi_abort(void *state, const char *reason) {
  Mpi *mpi = state;
  distrt_progress_stop(&mpi->progress);
  distrt_channel_fail(&mpi->channel, reason);
  distrt_engine_cancel(&mpi->engine);
}

static DistrtStatus mpi_allgather(void *state, const char *what, const void *mine, size_t bytes,
                                  void *out_all) {
  return distrt_channel_allgather(&((Mpi *)state)->channel, what, mine, bytes, out_all);
}

static DistrtStatus mpi_send(void *state, int to, const void *data, size_t bytes) {
  return distrt_channel_pass(&((Mpi *)state)->channel, true, to, (void *)data, bytes);
}

static DistrtStatus mpi_receive(void *state, int from, size_t bytes, void *out_data) {
  return distrt_channel_pass(&((Mpi *)state)->channel, false, from, out_data, bytes);
}

static DistrtStatus mpi_prepare(void *state, DistrtRank *ranks) {
  Mpi *mpi = state;
  DISTRT_TRY(distrt_engine_prepare(&mpi->engine, ranks));
  for (int t = 0; t < mpi->engine.transfer_count && !mpi->progress.running; t++)
    if (mpi->engine.overlaps_compute[t])
      return distrt_progress_start(&mpi->progress, &mpi->engine);
  return NULL;
}

// Without the thread, transfers move as far as they can between instructions.
static DistrtStatus mpi_progress(void *state, DistrtRank *rank) {
  (void)rank;
  Mpi *mpi = state;
  for (bool moved = !mpi->progress.running; moved;) {
    moved = false;
    DISTRT_TRY(distrt_engine_advance(&mpi->engine, &moved));
  }
  return NULL;
}

// A transfer that overlaps no compute is only counted here, and runs in the wait that follows.
static DistrtStatus mpi_launch(void *state, DistrtRank *rank, const DistrtInstruction *launched) {
  Mpi *mpi = state;
  int index = launched->transfer.index;
  mpi->engine.transfers[index].traffic = (DistrtTraffic){0, 0};
  if (index == 0) {
    mpi->launched_before_run = mpi->engine.launched;
    mpi->counted = 0;
  }
  atomic_store_explicit(&mpi->engine.launched, mpi->launched_before_run + index + 1,
                        memory_order_release);
  if (!mpi->engine.overlaps_compute[index])
    return NULL;
  if (mpi->progress.running)
    distrt_progress_wake(&mpi->progress);
  return mpi_progress(state, rank);
}

static DistrtStatus mpi_wait(void *state, DistrtRank *rank, const DistrtInstruction *awaited) {
  Mpi *mpi = state;
  int64_t goal = mpi->launched_before_run + awaited->transfer.index + 1;
  DISTRT_TRY(mpi->progress.running ? distrt_progress_complete(&mpi->progress, goal)
                                   : distrt_engine_complete(&mpi->engine, goal));
  for (; mpi->counted <= awaited->transfer.index; mpi->counted++) {
    DistrtTraffic traffic = mpi->engine.transfers[mpi->counted].traffic;
    rank->traffic.sent_bytes += traffic.sent_bytes;
    rank->traffic.received_bytes += traffic.received_bytes;
  }
  return NULL;
}

const DistrtBackend distrt_backend = {
    .version = DIST_VERSION,
    .target = DISTRT_TARGET_CPU,
    .create = mpi_create,
    .abort = mpi_abort,
    .destroy = mpi_destroy,
    .allgather = mpi_allgather,
    .send = mpi_send,
    .receive = mpi_receive,
    .prepare = mpi_prepare,
    .launch = mpi_launch,
    .wait = mpi_wait,
    .progress = mpi_progress,
};
