// Runs a tape, as CUDA graphs once the same buffers come again.
//
// NCCL requires that all ranks capture a call, or none. A rank cannot know whether the others still
// have their buffers, so by itself it captures only the *stretches* between NCCL's calls. If all
// have promised to keep them, the whole tape is one graph.
#ifndef DIST_RUNTIME_BACKENDS_NCCL_GRAPHS_H
#define DIST_RUNTIME_BACKENDS_NCCL_GRAPHS_H

#include "runtime/backends/nccl/player.h"

typedef struct DistrtStretch {
  size_t begin, end;
  CUgraphExec graph;
} DistrtStretch;

enum { DISTRT_GRAPHS_IN_FLIGHT = 4 };

// Zero it, and set `player`.
typedef struct DistrtGraphs {
  const DistrtPlayer *player;
  DistrtBytes stretches;
  bool whole, captured;
  bool stale; // they have other buffers than the latest run's
  // After a failure, queued graphs with NCCL's calls can block their stream for good. With so few
  // of them, they never fill the queue and block the caller too.
  CUevent landed[DISTRT_GRAPHS_IN_FLIGHT];
  bool caller_has_captured;
  uint64_t generation; // of the buffers in the latest run
  // The runs that have had them, and how many it takes to capture. That doubles whenever graphs go
  // to waste.
  int64_t streak, patience;
} DistrtGraphs;

// For a static program, once the tape is made. Without it nothing is captured.
DISTRT_MUST_USE DistrtStatus distrt_graphs_plan(DistrtGraphs *graphs, bool whole);
DISTRT_MUST_USE DistrtStatus distrt_graphs_run(DistrtGraphs *graphs, bool caller_captures);
// A graph keeps the communicators in it from being freed.
void distrt_graphs_drop(DistrtGraphs *graphs);
void distrt_graphs_destroy(DistrtGraphs *graphs);

#endif
