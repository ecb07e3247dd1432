// The back end whose ranks are threads of one process.
#include "runtime/backends/local/scheduler.h"

#include <stdlib.h>
#include <string.h>

// Even a rank that idles takes about 16 KiB.
enum { MOST_RANKS = 1 << 16 };

typedef struct Local {
  int world;
  const DistrtWatch *watch;
  DistrtGraph graph;
  DistrtScheduler *scheduler;
  uint64_t generations[]; // of each rank's buffers, as the graph has them
} Local;

static DistrtStatus create(const DistrtBackendSetup *setup, DistrtPlacement *out_placement,
                           void **out_state) {
  int world = (int)setup->program->world;
  if (world > MOST_RANKS)
    return distrt_error(DISTRT_INVALID_ARGUMENT,
                        "the program has %d ranks, over the local back end's limit of %d; number "
                        "the meshes' ranks from 0, or use the mpi back end",
                        world, MOST_RANKS);
  Local *local = *out_state = calloc(1, sizeof *local + (size_t)world * sizeof(uint64_t));
  if (!local)
    return distrt_out_of_memory();
  local->world = world;
  local->watch = setup->watch;
  *out_placement = (DistrtPlacement){.world = world, .rank_count = world, .ranks_on_host = world};
  return NULL;
}

static void abort_run(void *state, const char *reason) {
  (void)reason; // the executor reports the first failure itself
  Local *local = state;
  if (local->scheduler)
    distrt_scheduler_abort(local->scheduler);
}

static void drop_graph(Local *local) {
  distrt_scheduler_destroy(local->scheduler);
  local->scheduler = NULL;
  distrt_graph_destroy(&local->graph);
}

static void destroy(void *state) {
  drop_graph(state);
  free(state);
}

static DistrtStatus allgather(void *state, const char *what, const void *mine, size_t bytes,
                              void *out_all) {
  (void)what;
  if (bytes)
    memmove(out_all, mine, bytes * (size_t)((Local *)state)->world);
  return NULL;
}

static DistrtStatus build_graph(Local *local, DistrtRank *ranks, bool fan_out) {
  drop_graph(local);
  DISTRT_TRY(distrt_graph_create(ranks, local->world, fan_out, &local->graph));
  return distrt_scheduler_create(&local->graph, local->watch, &local->scheduler);
}

static DistrtStatus prepare(void *state, DistrtRank *ranks) {
  Local *local = state;
  if (!local->scheduler) {
    DISTRT_TRY(build_graph(local, ranks, true));
    // Hand-written ranks may need one receiver of a value to finish before another starts.
    if (!distrt_scheduler_rehearse(local->scheduler))
      DISTRT_TRY(build_graph(local, ranks, false));
  }
  return distrt_graph_resize(&local->graph);
}

static DistrtStatus begin(void *state, DistrtRank *rank) {
  Local *local = state;
  int number = rank->code.rank;
  if (local->generations[number] != rank->generation) {
    local->generations[number] = rank->generation;
    distrt_graph_bind(&local->graph, number);
  }
  distrt_scheduler_begin(local->scheduler, number);
  return NULL;
}

static DistrtStatus launch(void *state, DistrtRank *rank, const DistrtInstruction *instruction) {
  const DistrtTransfer *transfer = &instruction->transfer;
  distrt_scheduler_launch(((Local *)state)->scheduler, rank->code.rank, transfer->index,
                          transfer->overlaps);
  distrt_traffic_add(&rank->traffic, distrt_transfer_traffic(transfer, &rank->code), 1);
  return NULL;
}

static DistrtStatus wait_for(void *state, DistrtRank *rank, const DistrtInstruction *instruction) {
  return distrt_scheduler_wait(((Local *)state)->scheduler, rank->code.rank,
                               instruction->transfer.index);
}

// It has no `send` or `receive`, because no rank is in another process.
const DistrtBackend distrt_local_backend = {.version = DIST_VERSION,
                                            .target = DISTRT_TARGET_CPU,
                                            .create = create,
                                            .abort = abort_run,
                                            .destroy = destroy,
                                            .allgather = allgather,
                                            .prepare = prepare,
                                            .begin = begin,
                                            .launch = launch,
                                            .wait = wait_for};
