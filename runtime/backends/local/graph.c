// Lays out a graph's steps, and groups its tasks into jobs.
#include "runtime/backends/local/graph.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

bool distrt_list_grow(void *items_address, int count, int *capacity, size_t item_size) {
  if (count < *capacity)
    return true;
  if (count > INT_MAX / 2)
    return false;
  void *items = NULL;
  memcpy((void *)&items, items_address, sizeof items);
  int wanted = count ? 2 * count : 16;
  items = realloc(items, (size_t)wanted * item_size);
  if (!items)
    return false;
  memcpy(items_address, (void *)&items, sizeof items);
  *capacity = wanted;
  return true;
}

DistrtStatus distrt_graph_end_task(DistrtGraph *graph, int temporary_count, uint64_t key) {
  DistrtTask task = {
      .temporary_count = temporary_count, .end_operand = graph->operands.count, .key = key};
  if (graph->tasks.count > 0) {
    const DistrtTask *last = &graph->tasks.items[graph->tasks.count - 1];
    task.first_node = last->first_node + last->node_count;
    task.first_operand = last->end_operand;
  }
  task.node_count = graph->nodes.count - task.first_node;
  for (int n = task.first_node; temporary_count && n < graph->nodes.count; n++) {
    int width = graph->nodes.items[n].source_count + graph->nodes.items[n].target_count;
    graph->widest_tree_node = width > graph->widest_tree_node ? width : graph->widest_tree_node;
  }
  DISTRT_APPEND(graph->tasks, task);
  return NULL;
}

DistrtStatus distrt_graph_mismatch(const DistrtGraph *graph, int step, const char *problem,
                                   int peer) {
  const DistrtLocalStep *at = &graph->steps[step];
  return distrt_error(DISTRT_INVALID_PROGRAM,
                      "the program is invalid: rank %d's %s (%s) %s rank %d", at->rank,
                      at->instruction->name, at->instruction->location, problem, peer);
}

static DistrtStatus create_steps(DistrtGraph *graph) {
  DISTRT_TAKE(&graph->memory, graph->first_step, (size_t)graph->world + 1);
  for (int rank = 0; rank < graph->world; rank++)
    graph->first_step[rank + 1] = graph->first_step[rank] + graph->ranks[rank].code.transfer_count *
                                                                DISTRT_STEPS_PER_TRANSFER;
  DISTRT_TAKE(&graph->memory, graph->steps, (size_t)graph->first_step[graph->world]);
  for (int rank = 0; rank < graph->world; rank++)
    for (int s = graph->first_step[rank]; s < graph->first_step[rank + 1]; s++) {
      int transfer = (s - graph->first_step[rank]) / DISTRT_STEPS_PER_TRANSFER;
      graph->steps[s] = (DistrtLocalStep){
          .rank = rank, .instruction = graph->ranks[rank].code.transfers[transfer]};
    }
  return NULL;
}

// Scratch for finding the distinct steps of some tasks.
typedef struct StepSet {
  int64_t *stamps, stamp; // for each step, the last search that found it
  int *steps, count;
} StepSet;

static void find_steps(const DistrtGraph *graph, const DistrtTask *tasks, int task_count,
                       StepSet *set) {
  set->stamp++;
  set->count = 0;
  for (int t = 0; t < task_count; t++)
    for (int i = tasks[t].first_operand; i < tasks[t].end_operand; i++) {
      int step = graph->operands.items[i].step;
      if (step >= 0 && set->stamps[step] != set->stamp) {
        set->stamps[step] = set->stamp;
        set->steps[set->count++] = step;
      }
    }
}

// A task within one rank joins another job of its step, with which it may well share cache lines.
static DistrtStatus assign_keys(DistrtGraph *graph, StepSet *set) {
  uint64_t *step_keys = NULL;
  DISTRT_TAKE(&graph->memory, step_keys, (size_t)graph->first_step[graph->world]);
  for (int alone = 0; alone < 2; alone++)
    for (int t = 0; t < graph->tasks.count; t++) {
      DistrtTask *task = &graph->tasks.items[t];
      if (task->key)
        continue;
      find_steps(graph, task, 1, set);
      if ((set->count == 1) != alone)
        continue;
      for (int i = 0; i < set->count; i++)
        task->key += XXH3_64bits(&set->steps[i], sizeof(int));
      if (alone && step_keys[set->steps[0]])
        task->key = step_keys[set->steps[0]];
      for (int i = 0; i < set->count; i++)
        step_keys[set->steps[i]] = task->key;
    }
  return NULL;
}

static int compare_tasks(const void *left, const void *right) {
  const DistrtTask *a = left, *b = right;
  return a->key != b->key ? (a->key < b->key ? -1 : 1) : a->first_node - b->first_node;
}

static DistrtStatus create_jobs(DistrtGraph *graph, StepSet *set) {
  DistrtTask *tasks = graph->tasks.items;
  int count = graph->tasks.count, job_count = 0;
  if (count > 0)
    qsort(tasks, (size_t)count, sizeof *tasks, compare_tasks);
  for (int t = 0; t < count; t++)
    job_count += t == 0 || tasks[t].key != tasks[t - 1].key;
  DISTRT_TAKE(&graph->memory, graph->jobs, (size_t)job_count);
  for (int first = 0, end = 0; first < count; first = end) {
    while (end < count && tasks[end].key == tasks[first].key)
      end++;
    find_steps(graph, &tasks[first], end - first, set);
    DistrtLocalJob *job = &graph->jobs[graph->job_count++];
    *job = (DistrtLocalJob){
        .task_count = end - first, .step_count = set->count, .tasks = &tasks[first]};
    DISTRT_TAKE(&graph->memory, job->steps, (size_t)set->count);
    for (int i = 0; i < set->count; i++)
      (job->steps[i] = &graph->steps[set->steps[i]])->job_count++;
  }
  return NULL;
}

static DistrtStatus link_steps_to_jobs(DistrtGraph *graph) {
  for (int s = 0; s < graph->first_step[graph->world]; s++) {
    DISTRT_TAKE(&graph->memory, graph->steps[s].jobs, (size_t)graph->steps[s].job_count);
    graph->steps[s].job_count = 0;
  }
  for (int j = 0; j < graph->job_count; j++)
    for (int i = 0; i < graph->jobs[j].step_count; i++) {
      DistrtLocalStep *step = graph->jobs[j].steps[i];
      step->jobs[step->job_count++] = &graph->jobs[j];
    }
  return NULL;
}

// A counting sort.
static DistrtStatus index_operands_by_rank(DistrtGraph *graph) {
  const DistrtLocalOperand *operands = graph->operands.items;
  DISTRT_TAKE(&graph->memory, graph->spans, (size_t)graph->operands.count);
  DISTRT_TAKE(&graph->memory, graph->rank_operands, (size_t)graph->operands.count);
  DISTRT_TAKE(&graph->memory, graph->first_rank_operand, (size_t)graph->world + 2);
  int *first = graph->first_rank_operand;
  for (int i = 0; i < graph->operands.count; i++)
    if (operands[i].view)
      first[graph->steps[operands[i].step].rank + 2]++;
  for (int rank = 0; rank < graph->world; rank++)
    first[rank + 2] += first[rank + 1];
  for (int i = 0; i < graph->operands.count; i++)
    if (operands[i].view)
      graph->rank_operands[first[graph->steps[operands[i].step].rank + 1]++] = i;
  return NULL;
}

DistrtStatus distrt_graph_create(DistrtRank *ranks, int world, bool fan_out,
                                 DistrtGraph *out_graph) {
  DistrtGraph *graph = out_graph;
  *graph = (DistrtGraph){.ranks = ranks, .world = world};
  DISTRT_TRY(create_steps(graph));
  DISTRT_TRY(distrt_graph_add_collectives(graph));
  DISTRT_TRY(distrt_graph_add_exchanges(graph, fan_out));
  StepSet set = {0};
  DISTRT_TAKE(&graph->memory, set.stamps, (size_t)graph->first_step[world]);
  DISTRT_TAKE(&graph->memory, set.steps, (size_t)graph->first_step[world]);
  DISTRT_TRY(assign_keys(graph, &set));
  DISTRT_TRY(create_jobs(graph, &set));
  DISTRT_TRY(link_steps_to_jobs(graph));
  return index_operands_by_rank(graph);
}

void distrt_graph_destroy(DistrtGraph *graph) {
  free(graph->operands.items);
  free(graph->nodes.items);
  free(graph->tasks.items);
  distrt_blocks_free(&graph->memory);
  *graph = (DistrtGraph){0};
}
