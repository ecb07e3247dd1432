// Gives a graph's tasks their sizes and addresses, and runs them.
#include "runtime/backends/local/graph.h"

enum {
  ITEM_BYTES = 512 << 10, // read and written; it should fit a second-level cache
  ITEM_BYTES_PER_TASK = 4096,
  GRANULE_ELEMENTS = 1024, // tasks are cut only at multiples of this
  TEMPORARY_BYTES = 32 << 10,
};

// Returns the operand's number of elements.
static int64_t resize_operand(DistrtLocalOperand *operand, DistrtSpan *out_span) {
  DistrtView view = *operand->view;
  if (operand->tiles)
    view = distrt_view_tile(&view, operand->tiles, operand->index, operand->tile_extents);
  *out_span = (DistrtSpan){
      NULL, view.dim_count, view.extents, view.strides, operand->route ? operand->route->begin : 0,
      true, view.type};
  operand->offset = view.count ? view.offset * (int64_t)distrt_type_size(view.type) : -1;
  return operand->route ? operand->route->count : view.count;
}

static DistrtStatus resize_task(DistrtGraph *graph, DistrtTask *task) {
  const DistrtLocalOperand *first = NULL;
  for (int i = task->first_operand; i < task->end_operand; i++) {
    DistrtLocalOperand *operand = &graph->operands.items[i];
    if (!operand->view)
      continue;
    int64_t count = resize_operand(operand, &graph->spans[i]);
    if (first && count != task->count)
      return distrt_graph_mismatch(graph, first->step, "differs in size from its match on",
                                   graph->steps[operand->step].rank);
    first = operand;
    task->count = count;
  }
  return NULL;
}

static DistrtStatus resize_job(DistrtGraph *graph, DistrtLocalJob *job) {
  double touched = 0, written = 0;
  for (int t = 0; t < job->task_count; t++) {
    DistrtTask *task = &job->tasks[t];
    DISTRT_TRY(resize_task(graph, task));
    const DistrtNode *last = &graph->nodes.items[task->first_node + task->node_count - 1];
    double bytes = (double)task->count * (double)distrt_type_size(last->type);
    touched += bytes * (task->end_operand - task->first_operand);
    written += bytes * last->target_count;
  }
  double items = touched / (ITEM_BYTES + (double)job->task_count * ITEM_BYTES_PER_TASK);
  job->item_count = items < INT32_MAX ? 1 + (int64_t)items : INT32_MAX;
  job->streaming =
      written >= (double)DISTRT_MAX_BYTES || distrt_host_should_stream((int64_t)written);
  return NULL;
}

DistrtStatus distrt_graph_resize(DistrtGraph *graph) {
  for (int j = 0; j < graph->job_count; j++)
    DISTRT_TRY(resize_job(graph, &graph->jobs[j]));
  return NULL;
}

void distrt_graph_bind(DistrtGraph *graph, int rank) {
  char *const *buffers = graph->ranks[rank].buffers;
  for (int at = graph->first_rank_operand[rank]; at < graph->first_rank_operand[rank + 1]; at++) {
    int i = graph->rank_operands[at];
    const DistrtLocalOperand *operand = &graph->operands.items[i];
    if (operand->offset >= 0)
      graph->spans[i].data = buffers[operand->view->buffer] + operand->offset;
  }
}

static void run_node(const DistrtNode *node, const DistrtSpan *spans, int64_t skip, int64_t count,
                     bool streaming) {
  distrt_host_combine(&(DistrtCombine){.type = node->type,
                                       .reduce = node->reduce,
                                       .scale = node->scale,
                                       .fill = node->fill,
                                       .count = count,
                                       .source_count = node->source_count,
                                       .target_count = node->target_count,
                                       .sources = spans,
                                       .targets = spans + node->source_count,
                                       .skip = skip,
                                       .streaming = streaming});
}

// A reduction tree, a block at a time, with its inner values on the stack.
static void run_tree(const DistrtGraph *graph, const DistrtTask *task, int64_t begin, int64_t end,
                     DistrtSpan *spare) {
  _Alignas(64) char temporaries[TEMPORARY_BYTES];
  const DistrtNode *nodes = &graph->nodes.items[task->first_node];
  int64_t size = (int64_t)distrt_type_size(nodes->type);
  int64_t block = TEMPORARY_BYTES / size / task->temporary_count;
  for (int64_t at = begin; at < end; at += block)
    for (const DistrtNode *node = nodes; node < nodes + task->node_count; node++) {
      for (int i = 0; i < node->source_count + node->target_count; i++) {
        const DistrtLocalOperand *operand = &graph->operands.items[node->first_operand + i];
        spare[i] = operand->view ? graph->spans[node->first_operand + i]
                                 : (DistrtSpan){.data = temporaries + operand->index * block * size,
                                                .begin = -at};
      }
      run_node(node, spare, at, end - at < block ? end - at : block, false);
    }
}

// Where a task's slice starts. The phase spreads tasks too small to be cut over all the items.
static int64_t slice_start(const DistrtLocalJob *job, int task, int64_t item) {
  int64_t count = job->tasks[task].count;
  if (item == 0 || item == job->item_count)
    return item ? count : 0;
  int64_t granules = (count + GRANULE_ELEMENTS - 1) / GRANULE_ELEMENTS;
  int64_t phase = job->item_count * task / job->task_count;
  int64_t whole = granules / job->item_count, rest = granules % job->item_count;
  int64_t start = (whole * item + (rest * item + phase) / job->item_count) * GRANULE_ELEMENTS;
  return start < count ? start : count;
}

void distrt_graph_run_item(const DistrtGraph *graph, const DistrtLocalJob *job, int64_t item,
                           DistrtSpan *spare) {
  for (int t = 0; t < job->task_count; t++) {
    const DistrtTask *task = &job->tasks[t];
    int64_t begin = slice_start(job, t, item), end = slice_start(job, t, item + 1);
    if (task->temporary_count > 0)
      run_tree(graph, task, begin, end, spare);
    else
      run_node(&graph->nodes.items[task->first_node], &graph->spans[task->first_operand], begin,
               end - begin, job->streaming);
  }
}
