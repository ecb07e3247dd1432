// Turns collectives into tasks. The k-th on a group is the same one on all of its members.
#include "runtime/backends/local/graph.h"

#include <stdlib.h>

typedef struct Entry {
  int step;
  const DistrtTransfer *transfer;
} Entry;

// One collective: member m's entry is entries[m * stride].
typedef struct Instance {
  DistrtGraph *graph;
  const Entry *entries;
  int stride, part;
} Instance;

typedef struct Members {
  int first, end;
} Members;

static const Entry *member_entry(const Instance *instance, int member) {
  return &instance->entries[(size_t)member * (size_t)instance->stride];
}

// Appends the members' inputs or outputs, or tile `tile` of each if they are tiled.
static DistrtStatus add_operands(const Instance *instance, Members members, bool outputs,
                                 int tile) {
  DistrtGraph *graph = instance->graph;
  for (int m = members.first; m < members.end; m++) {
    const Entry *entry = member_entry(instance, m);
    const DistrtPart *part = &entry->transfer->parts[instance->part];
    DistrtLocalOperand operand = {.step = entry->step,
                                  .index = tile,
                                  .view = outputs ? part->output : part->input,
                                  .tiles = outputs ? part->concat : part->split};
    if (!operand.view)
      continue;
    if (operand.tiles)
      DISTRT_TAKE(&graph->memory, operand.tile_extents, (size_t)operand.view->dim_count);
    DISTRT_APPEND(graph->operands, operand);
  }
  return NULL;
}

// A sender's tile is that of the receiver, and a receiver's that of the sender.
static DistrtStatus add_task(const Instance *instance, Members senders, Members receivers) {
  DistrtGraph *graph = instance->graph;
  const DistrtTransfer *transfer = instance->entries->transfer;
  DistrtNode node = {transfer->type, transfer->reduce, transfer->scale,
                     .first_operand = graph->operands.count};
  DISTRT_TRY(add_operands(instance, senders, false, receivers.first));
  node.source_count = graph->operands.count - node.first_operand;
  DISTRT_TRY(add_operands(instance, receivers, true, senders.first));
  node.target_count = graph->operands.count - node.first_operand - node.source_count;
  if (node.target_count == 0) { // a broadcast to nobody
    graph->operands.count = node.first_operand;
    return NULL;
  }
  DISTRT_APPEND(graph->nodes, node);
  return distrt_graph_end_task(graph, 0, 1 + (uint64_t)instance->entries->step);
}

static DistrtStatus add_part(const Instance *instance) {
  const DistrtTransfer *transfer = instance->entries->transfer;
  int n = transfer->member_count;
  // Without tiles all members take part at once; those with no input or output are left out.
  int sender_ways = transfer->parts[instance->part].concat ? n : 1;
  int receiver_ways = transfer->parts[instance->part].split ? n : 1;
  for (int s = 0; s < sender_ways; s++)
    for (int r = 0; r < receiver_ways; r++)
      DISTRT_TRY(add_task(instance, (Members){s, s + n / sender_ways},
                          (Members){r, r + n / receiver_ways}));
  return NULL;
}

static bool agree(const DistrtTransfer *a, const DistrtTransfer *b) {
  return a->kind == b->kind && a->type == b->type && a->reduce == b->reduce && a->root == b->root &&
         a->part_count == b->part_count && a->scale.numerator == b->scale.numerator &&
         a->scale.denominator == b->scale.denominator;
}

static DistrtStatus add_instance(Instance instance) {
  const DistrtTransfer *first = instance.entries->transfer;
  for (int m = 1; m < first->member_count; m++)
    if (!agree(first, member_entry(&instance, m)->transfer))
      return distrt_graph_mismatch(instance.graph, instance.entries->step, "differs from that of",
                                   (int)first->members[m]);
  for (instance.part = 0; instance.part < first->part_count; instance.part++)
    DISTRT_TRY(add_part(&instance));
  return NULL;
}

// `entries` are all those of one group, by member and then in order.
static DistrtStatus add_group(DistrtGraph *graph, const Entry *entries, int count) {
  const DistrtTransfer *first = entries->transfer;
  int each = 0;
  while (each < count && entries[each].transfer->self == first->self)
    each++;
  for (int m = 0, end = 0; m < first->member_count; m++) {
    int start = end;
    while (end < count && entries[end].transfer->self == m)
      end++;
    if (end - start != each)
      return distrt_graph_mismatch(graph, entries->step, "has no match on", (int)first->members[m]);
  }
  for (int k = 0; k < each; k++)
    DISTRT_TRY(add_instance((Instance){graph, &entries[k], each, 0}));
  return NULL;
}

static int compare_entries(const void *left, const void *right) {
  const Entry *a = left, *b = right;
  if (a->transfer->group != b->transfer->group)
    return a->transfer->group - b->transfer->group;
  return a->transfer->self != b->transfer->self ? a->transfer->self - b->transfer->self
                                                : a->step - b->step;
}

DistrtStatus distrt_graph_add_collectives(DistrtGraph *graph) {
  int step_count = graph->first_step[graph->world], count = 0;
  Entry *entries = NULL;
  DISTRT_TAKE(&graph->memory, entries, (size_t)step_count / DISTRT_STEPS_PER_TRANSFER);
  for (int s = DISTRT_MOVE_STEP; s < step_count; s += DISTRT_STEPS_PER_TRANSFER)
    if (graph->steps[s].instruction->transfer.kind != DISTRT_EXCHANGE)
      entries[count++] = (Entry){s, &graph->steps[s].instruction->transfer};
  qsort(entries, (size_t)count, sizeof *entries, compare_entries);
  for (int first = 0, end = 0; first < count; first = end) {
    while (end < count && entries[end].transfer->group == entries[first].transfer->group)
      end++;
    DISTRT_TRY(add_group(graph, &entries[first], end - first));
  }
  return NULL;
}
