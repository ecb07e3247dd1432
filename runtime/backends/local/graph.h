// All ranks' transfers, matched with each other once, as work that any thread can do.
//
// No message is ever sent. A *task* reads the senders' views, reduces them if it must, and writes
// every final destination, skipping the relays between. A *step* is one rank's transfer. The tasks
// that touch the same steps form a *job*, which can run once each of those ranks has reached its
// step; and a step is complete when its jobs are.
#ifndef DIST_RUNTIME_BACKENDS_LOCAL_GRAPH_H
#define DIST_RUNTIME_BACKENDS_LOCAL_GRAPH_H

#include "runtime/core/backend.h"
#include "runtime/host/combine.h"

// A transfer is two steps, because its fills go first.
enum { DISTRT_FILL_STEP, DISTRT_MOVE_STEP, DISTRT_STEPS_PER_TRANSFER };
// The inner values of a reduction tree that a task may hold at once.
enum { DISTRT_MAX_TEMPORARIES = 1024 };

typedef struct DistrtLocalStep {
  int rank;
  const DistrtInstruction *instruction;
  int job_count;
  struct DistrtLocalJob **jobs;
  int pending_jobs; // the scheduler's
} DistrtLocalStep;

// A route's part of a view, a member's tile of one, or a temporary.
typedef struct DistrtLocalOperand {
  int step;               // -1 for a temporary
  int index;              // of the tile's member, or of the temporary
  const DistrtView *view; // NULL for a temporary
  const DistrtRoute *route;
  const uint32_t *tiles;
  int64_t *tile_extents;
  int64_t offset; // in bytes, into the view's buffer; -1 if it is empty
} DistrtLocalOperand;

// One call of distrt_host_combine. Its operands are its sources and then its targets.
typedef struct DistrtNode {
  DistrtType type;
  DistrtReduce reduce;
  DistrtScale scale;
  int first_operand, source_count, target_count;
  uint64_t fill;
} DistrtNode;

// Each node but the last writes a temporary that a later one reads.
typedef struct DistrtTask {
  int first_node, node_count, temporary_count;
  int first_operand, end_operand;
  uint64_t key; // equal in the tasks of a job
  int64_t count;
} DistrtTask;

// Its item i is the i-th slice of every task, so tasks that touch the same lines share the cache.
typedef struct DistrtLocalJob {
  int task_count, step_count;
  DistrtTask *tasks;
  DistrtLocalStep **steps;
  int64_t item_count;
  bool streaming;
  // The scheduler's.
  int arrived_steps;
  int64_t next_item, end_item, done_items;
  struct DistrtLocalJob *next;
} DistrtLocalJob;

#define DISTRT_LIST(Item)                                                                          \
  struct {                                                                                         \
    Item *items;                                                                                   \
    int count, capacity;                                                                           \
  }

typedef struct DistrtGraph {
  DistrtRank *ranks;
  int world;
  int *first_step; // of each rank, and one past the last
  DistrtLocalStep *steps;
  DISTRT_LIST(DistrtLocalOperand) operands;
  DISTRT_LIST(DistrtNode) nodes;
  DISTRT_LIST(DistrtTask) tasks;
  DistrtSpan *spans; // one for each operand
  int *rank_operands, *first_rank_operand;
  int widest_tree_node; // the most operands of a node in a task with temporaries
  DistrtLocalJob *jobs;
  int job_count;
  DistrtBlocks memory;
} DistrtGraph;

// With `fan_out`, one task serves all the destinations of a value, and so waits for them all.
// Destroy the graph even after an error.
DISTRT_MUST_USE DistrtStatus distrt_graph_create(DistrtRank *ranks, int world, bool fan_out,
                                                 DistrtGraph *out_graph);
void distrt_graph_destroy(DistrtGraph *graph);

// tasks.c
// Takes up the ranks' new sizes, and checks that senders and receivers agree on them.
DISTRT_MUST_USE DistrtStatus distrt_graph_resize(DistrtGraph *graph);
// Takes up the addresses of one rank's buffers.
void distrt_graph_bind(DistrtGraph *graph, int rank);
// `spare` has room for `widest_tree_node` spans.
void distrt_graph_run_item(const DistrtGraph *graph, const DistrtLocalJob *job, int64_t item,
                           DistrtSpan *spare);

// The rest is for building a graph.

// Makes room for one more item, or returns false.
bool distrt_list_grow(void *items_address, int count, int *capacity, size_t item_size);
#define DISTRT_APPEND(list, ...)                                                                   \
  do {                                                                                             \
    if (!distrt_list_grow((void *)&(list).items, (list).count, &(list).capacity,                   \
                          sizeof *(list).items))                                                   \
      return distrt_out_of_memory();                                                               \
    (list).items[(list).count++] = (__VA_ARGS__);                                                  \
  } while (0)

// A task takes the nodes and operands appended since the one before. A key of 0 stands for the set
// of steps that it touches.
DISTRT_MUST_USE DistrtStatus distrt_graph_end_task(DistrtGraph *graph, int temporary_count,
                                                   uint64_t key);
// The error for a step that its peers do not match.
DISTRT_MUST_USE DistrtStatus distrt_graph_mismatch(const DistrtGraph *graph, int step,
                                                   const char *problem, int peer);

DISTRT_MUST_USE DistrtStatus distrt_graph_add_collectives(DistrtGraph *graph);
DISTRT_MUST_USE DistrtStatus distrt_graph_add_exchanges(DistrtGraph *graph, bool fan_out);

#endif
