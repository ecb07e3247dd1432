// What --explain and --explain-html tell. The rule and the bound come from the planner; traffic,
// rounds and scratch are measured on the finished instructions.
//
// An explanation is a list of sections. To add one, give it its facts here, and a function in both
// dist_explanation_print and dist_explanation_draw.
#ifndef DIST_PASSES_EXPLAIN_EXPLANATION_H
#define DIST_PASSES_EXPLAIN_EXPLANATION_H

#include "dialect/ir/ir.h"
#include "passes/common/options.h"
#include "passes/explain/bound.h"
#include "planner/program/usage.h"
#include "planner/reshard/planner.h"

#include <stdio.h>

// The sources of a move through views that have one type and layout.
typedef struct DistExplainedSource {
  DistShape shape;
  const DistLayout *layout;
  size_t count;
} DistExplainedSource;

// The tensors of one reshard or bucket that have one request.
typedef struct DistExplainedMove {
  DistRequest *request;
  DistShape shape;
  DistLayout src, dst;
  DistSummary summary;
  DistSteps steps;
  size_t count;
  const char *names; // of their weights, or ""
  // Of a move through views, which has no `src`. Otherwise NULL and none.
  const char *views;
  DIST_VECTOR(DistExplainedSource) sources;
} DistExplainedMove;

typedef struct DistOpTally {
  const char *name;
  size_t rank_count;
  uint32_t last_rank;
  int64_t rounds; // the most
} DistOpTally;

// In a larger world, each row and column of the traffic map stands for several ranks.
enum { DIST_MAP_SIDE = 64 };

// What some instructions do over all ranks.
typedef struct DistTraffic {
  DIST_VECTOR(DistOpTally) ops;
  int64_t total_bytes, scratch_bytes;
  int64_t across_bytes, least_across_bytes; // between nodes
  bool has_nodes;
  uint32_t busiest_rank;
  DistUsage busiest;
  int64_t *map; // bytes, by sender and then receiver; NULL unless it is drawn
  uint32_t open_rank;
  DistUsage open; // of the rank that is being measured
} DistTraffic;

// A reshard or bucket, which also stands for later ones that are just like it.
typedef struct DistReshard {
  DIST_VECTOR(DistExplainedMove) moves;
  size_t tensor_count;
  int64_t least_bytes;
  DIST_VECTOR(const char *) places; // source lines, each with its weights' names if they have any
  DistTraffic traffic;              // of one occurrence
} DistReshard;

typedef struct DistExplanation {
  DistProgram *program;
  const char *source, *entry;
  bool from_lowered_files; // so that there are no reshards to tell of
  MlirAttribute pipeline;  // the schedule that --dist-pipeline recorded, or null
  DIST_VECTOR(DistReshard *) reshards;
  DistMap by_moves, by_location, by_role;
  DistTraffic traffic; // of the whole program
  DistBound bound;
  int64_t arena_bytes;
  size_t map_side, ranks_per_cell;
} DistExplanation;

// Lists the reshards of the global function. It wraps their locations, so that the instructions
// that they become can be told apart.
bool dist_explanation_find_reshards(DistExplanation *explanation, MlirOperation function,
                                    const DistOptions *options);
// Adds the figures of the finished program.
bool dist_explanation_measure(DistExplanation *explanation, bool with_maps);

void dist_explanation_print(const DistExplanation *explanation, FILE *stream);
void dist_explanation_draw(const DistExplanation *explanation, FILE *stream);

// ---- Phrases for both (text.c). They live in the pool. ----

const char *dist_bytes_text(DistPool *pool, int64_t bytes);                  // 1.5 MiB
const char *dist_count_text(DistPool *pool, size_t count, const char *noun); // 2 ranks
const char *dist_ratio_text(DistPool *pool, int64_t bytes, int64_t least); // 1.00x the bound of...
const char *dist_bound_text(DistPool *pool, const DistBound *bound); // how it was found, or ""
const char *dist_excess_text(DistPool *pool, const DistExcess *excess);
const char *dist_across_text(DistPool *pool, const DistTraffic *traffic); // between nodes, 1.00x...
const char *dist_ops_text(DistPool *pool, const DistTraffic *traffic);
const char *dist_mesh_phrase(DistPool *pool, const DistMesh *mesh); // [tp = 2], ranks 0 to 1
const char *dist_source_text(DistPool *pool, const DistExplainedSource *source);
const char *dist_step_text(DistPool *pool, const DistStep *step);

#endif
