// Turns exchanges into tasks: matches sends with receives, then traces each write back through its
// relays to the route that makes its value.
#include "runtime/backends/local/graph.h"

#include <stdlib.h>

// A route of some rank.
typedef struct Hop {
  const DistrtRoute *route;
  int step;
  struct Hop **senders; // one for each of `from`
  struct Hop *maker;    // itself, unless it only passes on what it receives
  struct Hop *writers;  // those whose maker it is and that write
  struct Hop *next_writer;
} Hop;

// One end of a message.
typedef struct Link {
  int sender, receiver;
  Hop *hop;
  int position; // in `from` or `to`
} Link;

typedef struct Matcher {
  DistrtGraph *graph;
  DISTRT_LIST(Hop) hops;
  DISTRT_LIST(Link) sends, receives;
  int first_node, temporary_count; // of the task being built
  DistrtBlocks memory;
} Matcher;

static int rank_of(const Matcher *matcher, const Hop *hop) {
  return matcher->graph->steps[hop->step].rank;
}

static DistrtStatus list_hops(Matcher *matcher) {
  const DistrtGraph *graph = matcher->graph;
  // NCCL skips empty messages, so one may have no other end. A dynamic size may not stay empty.
  bool is_static = graph->ranks->code.program->dim_count == 0;
  for (int s = 0; s < graph->first_step[graph->world]; s += DISTRT_STEPS_PER_TRANSFER) {
    const DistrtTransfer *transfer = &graph->steps[s].instruction->transfer;
    for (int r = 0; r < transfer->route_count; r++) {
      const DistrtRoute *route = &transfer->routes[r];
      int step = s + (distrt_route_is_fill(route) ? DISTRT_FILL_STEP : DISTRT_MOVE_STEP);
      if (route->count > 0 || !is_static)
        DISTRT_APPEND(matcher->hops, (Hop){.route = route, .step = step});
    }
  }
  return NULL;
}

static DistrtStatus list_links(Matcher *matcher, Hop *hop) {
  const DistrtRoute *route = hop->route;
  int rank = rank_of(matcher, hop);
  DISTRT_TAKE(&matcher->memory, hop->senders, (size_t)route->from_count);
  for (int i = 0; i < route->from_count; i++)
    DISTRT_APPEND(matcher->receives, (Link){(int)route->from[i], rank, hop, i});
  for (int i = 0; i < route->to_count; i++)
    DISTRT_APPEND(matcher->sends, (Link){rank, (int)route->to[i], hop, i});
  return NULL;
}

static int compare_pairs(const Link *a, const Link *b) {
  return a->sender != b->sender ? a->sender - b->sender : a->receiver - b->receiver;
}

static int compare_links(const void *left, const void *right) {
  const Link *a = left, *b = right;
  int order = compare_pairs(a, b);
  if (order == 0)
    order = a->hop->step - b->hop->step;
  if (order == 0)
    order = a->hop->route->stage - b->hop->route->stage;
  if (order == 0)
    order = (int)(a->hop - b->hop);
  return order ? order : a->position - b->position;
}

static DistrtStatus match_links(Matcher *matcher) {
  Link *sends = matcher->sends.items, *receives = matcher->receives.items;
  int send_count = matcher->sends.count, receive_count = matcher->receives.count;
  if (send_count > 0)
    qsort(sends, (size_t)send_count, sizeof *sends, compare_links);
  if (receive_count > 0)
    qsort(receives, (size_t)receive_count, sizeof *receives, compare_links);
  for (int i = 0; i < send_count || i < receive_count; i++) {
    int order = i == send_count      ? 1
                : i == receive_count ? -1
                                     : compare_pairs(&sends[i], &receives[i]);
    if (order < 0)
      return distrt_graph_mismatch(matcher->graph, sends[i].hop->step, "has no matching receive on",
                                   sends[i].receiver);
    if (order > 0)
      return distrt_graph_mismatch(matcher->graph, receives[i].hop->step, "has no matching send on",
                                   receives[i].sender);
    if (sends[i].hop->route->type != receives[i].hop->route->type)
      return distrt_graph_mismatch(matcher->graph, sends[i].hop->step,
                                   "differs in type from its match on", sends[i].receiver);
    receives[i].hop->senders[receives[i].position] = sends[i].hop;
  }
  return NULL;
}

static bool copies_one_source(const DistrtRoute *route) {
  return route->from_count + (route->read != NULL) == 1 && distrt_scale_is_one(route->scale);
}

static DistrtStatus find_maker(const Matcher *matcher, Hop *hop) {
  Hop *maker = hop;
  for (int length = 0; !maker->maker && !maker->route->read && copies_one_source(maker->route);
       length++) {
    if (length > matcher->hops.count)
      return distrt_graph_mismatch(matcher->graph, hop->step, "relays in a circle through",
                                   rank_of(matcher, maker));
    maker = maker->senders[0];
  }
  if (!maker->maker)
    maker->maker = maker;
  for (; !hop->maker; hop = hop->senders[0])
    hop->maker = maker->maker;
  return NULL;
}

static DistrtLocalOperand view_operand(const Hop *hop, const DistrtView *view) {
  return (DistrtLocalOperand){.step = hop->step, .view = view, .route = hop->route};
}

static DistrtLocalOperand temporary(int index) {
  return (DistrtLocalOperand){.step = -1, .index = index};
}

// Gives the last node one more target.
static DistrtStatus add_target(DistrtGraph *graph, DistrtLocalOperand target) {
  DISTRT_APPEND(graph->operands, target);
  graph->nodes.items[graph->nodes.count - 1].target_count++;
  return NULL;
}

// Appends the node of a maker, with its sources but no targets yet, after the nodes of the makers
// that feed it. Those leave their values in temporaries from `first_free` on.
static DistrtStatus add_node(Matcher *matcher, const Hop *hop, int first_free, int depth) {
  DistrtGraph *graph = matcher->graph;
  const DistrtRoute *route = hop->route;
  if (depth >= DISTRT_MAX_TEMPORARIES || first_free >= DISTRT_MAX_TEMPORARIES ||
      graph->nodes.count - matcher->first_node > DISTRT_MAX_TEMPORARIES + 4 * graph->world)
    return distrt_graph_mismatch(
        graph, hop->step, "is in a circular or too large reduction tree on", rank_of(matcher, hop));
  for (int i = 0, next = first_free; i < route->from_count; i++) {
    const Hop *maker = hop->senders[i]->maker;
    if (copies_one_source(maker->route))
      continue;
    DISTRT_TRY(add_node(matcher, maker, next, depth + 1));
    DISTRT_TRY(add_target(graph, temporary(next++)));
    matcher->temporary_count = next > matcher->temporary_count ? next : matcher->temporary_count;
  }
  DISTRT_APPEND(graph->nodes,
                (DistrtNode){route->type, route->reduce, route->scale, graph->operands.count,
                             route->from_count + (route->read != NULL), .fill = route->fill});
  if (route->read)
    DISTRT_APPEND(graph->operands, view_operand(hop, route->read));
  for (int i = 0, next = first_free; i < route->from_count; i++) {
    const Hop *maker = hop->senders[i]->maker;
    DISTRT_APPEND(graph->operands, copies_one_source(maker->route)
                                       ? view_operand(maker, maker->route->read)
                                       : temporary(next++));
  }
  return NULL;
}

static DistrtStatus add_tasks(Matcher *matcher, const Hop *maker, bool fan_out) {
  DistrtGraph *graph = matcher->graph;
  for (const Hop *writer = maker->writers; writer;) {
    matcher->first_node = graph->nodes.count;
    matcher->temporary_count = 0;
    DISTRT_TRY(add_node(matcher, maker, 0, 0));
    do {
      DISTRT_TRY(add_target(graph, view_operand(writer, writer->route->write)));
      writer = writer->next_writer;
    } while (writer && fan_out);
    DISTRT_TRY(distrt_graph_end_task(graph, matcher->temporary_count, 0));
  }
  return NULL;
}

static DistrtStatus match(Matcher *matcher, bool fan_out) {
  DISTRT_TRY(list_hops(matcher));
  Hop *hops = matcher->hops.items;
  int count = matcher->hops.count;
  for (int h = 0; h < count; h++)
    DISTRT_TRY(list_links(matcher, &hops[h]));
  DISTRT_TRY(match_links(matcher));
  for (int h = count - 1; h >= 0; h--) {
    DISTRT_TRY(find_maker(matcher, &hops[h]));
    if (hops[h].route->write) {
      hops[h].next_writer = hops[h].maker->writers;
      hops[h].maker->writers = &hops[h];
    }
  }
  for (int h = 0; h < count; h++)
    DISTRT_TRY(add_tasks(matcher, &hops[h], fan_out));
  return NULL;
}

DistrtStatus distrt_graph_add_exchanges(DistrtGraph *graph, bool fan_out) {
  Matcher matcher = {.graph = graph};
  DistrtStatus status = match(&matcher, fan_out);
  free(matcher.hops.items);
  free(matcher.sends.items);
  free(matcher.receives.items);
  distrt_blocks_free(&matcher.memory);
  return status;
}
