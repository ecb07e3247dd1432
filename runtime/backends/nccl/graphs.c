#include "runtime/backends/nccl/graphs.h"

enum { FEWEST_LAUNCHES = 2 };

static size_t stretch_count(const DistrtGraphs *graphs) {
  return graphs->stretches.size / sizeof(DistrtStretch);
}

static DistrtStretch *stretch_at(const DistrtGraphs *graphs, size_t index) {
  return (DistrtStretch *)graphs->stretches.data + index;
}

static bool is_launch(const DistrtAction *action) {
  return action->kind == DISTRT_ACTION_MOVES || action->kind == DISTRT_ACTION_COMPUTE;
}

static bool stands_alone(const DistrtAction *action) {
  return action->stream == DISTRT_MAIN_STREAM &&
         (is_launch(action) || action->kind == DISTRT_ACTION_MARK_START ||
          action->kind == DISTRT_ACTION_MARK_END);
}

DistrtStatus distrt_graphs_plan(DistrtGraphs *graphs, bool whole) {
  const DistrtTape *tape = graphs->player->tape;
  size_t length = distrt_tape_length(tape);
  graphs->whole = whole;
  graphs->patience = 1;
  for (int i = 0; whole && i < DISTRT_GRAPHS_IN_FLIGHT; i++)
    DISTRT_TRY(distrt_gpu_create_event(graphs->player->comms->gpu, false, &graphs->landed[i]));
  for (size_t begin = 0, end; begin < length; begin = end + 1) {
    size_t launches = 0;
    for (end = begin; end < length && (whole || stands_alone(distrt_tape_action(tape, end))); end++)
      launches += is_launch(distrt_tape_action(tape, end));
    if (whole || launches >= FEWEST_LAUNCHES)
      distrt_bytes_add(&graphs->stretches, &(DistrtStretch){begin, end, NULL},
                       sizeof(DistrtStretch));
  }
  return graphs->stretches.exhausted ? distrt_out_of_memory() : NULL;
}

void distrt_graphs_drop(DistrtGraphs *graphs) {
  for (size_t i = 0; i < stretch_count(graphs); i++) {
    DistrtStretch *stretch = stretch_at(graphs, i);
    if (stretch->graph)
      graphs->player->comms->gpu->api.cuGraphExecDestroy(stretch->graph);
    stretch->graph = NULL;
  }
  graphs->captured = graphs->stale = false;
}

void distrt_graphs_destroy(DistrtGraphs *graphs) {
  distrt_graphs_drop(graphs);
  for (int i = 0; i < DISTRT_GRAPHS_IN_FLIGHT; i++)
    distrt_gpu_destroy_event(graphs->player->comms->gpu, graphs->landed[i]);
  free(graphs->stretches.data);
}

// Another thread spoils a capture by waiting for the device. The stretch is then played as it is,
// which the whole tape cannot be on one rank alone.
static DistrtStatus capture(const DistrtGraphs *graphs, DistrtStretch *stretch) {
  const DistrtPlayer *player = graphs->player;
  const DistrtGpu *gpu = player->comms->gpu;
  DISTRT_TRY(DISTRT_CUDA_CALL(gpu, cuStreamBeginCapture, player->capture_stream,
                              CU_STREAM_CAPTURE_MODE_RELAXED));
  DistrtStatus status = distrt_play(player, stretch->begin, stretch->end, DISTRT_TAKE_OWN_GRAPH);
  CUgraph graph = NULL;
  CUresult ended = gpu->api.cuStreamEndCapture(player->capture_stream, &graph);
  if (ended == CUDA_ERROR_STREAM_CAPTURE_INVALIDATED && !graphs->whole) {
    distrt_status_free(status);
    return NULL;
  }
  if (!status)
    status = distrt_cuda_status(gpu, ended, "cuStreamEndCapture");
  if (!status)
    status = DISTRT_CUDA_CALL(gpu, cuGraphInstantiate, &stretch->graph, graph,
                              CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY);
  if (graph)
    gpu->api.cuGraphDestroy(graph);
  return status;
}

static DistrtStatus replay(const DistrtGraphs *graphs) {
  const DistrtPlayer *player = graphs->player;
  const DistrtGpu *gpu = player->comms->gpu;
  size_t done = 0;
  for (size_t i = 0; i < stretch_count(graphs); i++) {
    const DistrtStretch *stretch = stretch_at(graphs, i);
    if (!stretch->graph)
      continue;
    DISTRT_TRY(distrt_play(player, done, stretch->begin, DISTRT_TAKE_LIVE));
    DISTRT_TRY(DISTRT_CUDA_CALL(gpu, cuGraphLaunch, stretch->graph, gpu->stream));
    DISTRT_TRY(distrt_watchdog_beat(player->comms->watchdog));
    done = stretch->end;
  }
  return distrt_play(player, done, distrt_tape_length(player->tape), DISTRT_TAKE_LIVE);
}

DistrtStatus distrt_graphs_run(DistrtGraphs *graphs, bool caller_captures) {
  const DistrtPlayer *player = graphs->player;
  const DistrtRank *rank = player->rank;
  bool rebound = rank->generation != graphs->generation;
  graphs->generation = rank->generation;
  graphs->stale |= rebound;
  // Destroying a graph would spoil the caller's capture.
  if (graphs->stale && !caller_captures) {
    graphs->patience *= graphs->captured && graphs->patience < INT32_MAX ? 2 : 1;
    graphs->streak = 0;
    distrt_graphs_drop(graphs);
  }
  // A graph of the caller's puts its own addresses in the table whenever it runs.
  graphs->caller_has_captured |= caller_captures;
  if (rebound || graphs->caller_has_captured)
    DISTRT_TRY(distrt_mover_bind(player->mover, &player->tape->table.atlas, rank->buffers,
                                 player->staging));
  player->marks->untimed = !caller_captures;
  if (caller_captures)
    return distrt_play(player, 0, distrt_tape_length(player->tape), DISTRT_TAKE_CALLERS_GRAPH);
  if (graphs->streak++ == graphs->patience) {
    for (size_t i = 0; i < stretch_count(graphs); i++)
      DISTRT_TRY(capture(graphs, stretch_at(graphs, i)));
    graphs->captured = true;
  }
  distrt_marks_describe(player->marks, 0);
  if (!graphs->whole || !graphs->captured)
    return replay(graphs);
  CUevent landed = graphs->landed[graphs->streak % DISTRT_GRAPHS_IN_FLIGHT];
  DISTRT_TRY(distrt_comms_await(player->comms, landed));
  DISTRT_TRY(replay(graphs));
  return DISTRT_CUDA_CALL(player->comms->gpu, cuEventRecord, landed, player->comms->gpu->stream);
}
