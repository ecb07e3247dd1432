#include "planner/program/usage.h"

#include "planner/program/staging.h"
#include "runtime/format/relays.h"

int64_t dist_saturating_add(int64_t one, int64_t other) {
  return one > INT64_MAX - other ? INT64_MAX : one + other;
}

int64_t dist_saturating_multiply(int64_t one, int64_t other) {
  int64_t product;
  return __builtin_mul_overflow(one, other, &product) ? INT64_MAX : product;
}

static int64_t route_bytes(DistProgram *program, const DistBoxRoute *route) {
  return dist_route_nominal_count(program, route) * dist_element_info(route->type)->bytes;
}

DistrtTransfer dist_collective_runtime_form(const DistProgram *program,
                                            const DistInstruction *collective) {
  const DistGroup *group = collective->group;
  DistrtTransfer form = {
      .kind = (DistrtTransferKind)collective->kind,
      .type = (DistrtType)dist_view_type(dist_member_whole(collective->members)),
      .reduce = (DistrtReduce)dist_encode_reduce(collective->reduce),
      .member_count = (int)group->count,
      .self = dist_group_position(group, collective->rank),
      .root = collective->kind < DIST_BROADCAST ? 0 : dist_group_position(group, collective->root),
      .on_gpu = program->cuda,
      .scale = {1, collective->reduce == DIST_REDUCE_AVG ? group->count : 1},
      .members = group->ranks,
      .nodes = program->ranks_per_node ? group->nodes : NULL};
  form.relays = distrt_transfer_needs_relays(&form, collective->members->bounds != NULL);
  return form;
}

static DistrtTraffic member_traffic(DistProgram *program, DistrtTransfer transfer,
                                    const DistMember *member) {
  const DistView *whole = dist_member_whole(member);
  const int64_t *cuts = member->split ? member->split : member->concat;
  int64_t extents[DIST_MAX_DIMS], strides[DIST_MAX_DIMS] = {0};
  uint32_t tiles[DIST_MAX_DIMS];
  DistrtView view = {
      .dim_count = (int)whole->dim_count,
      .extents = extents,
      .strides = strides,
      .bounds = member->bounds ? member->bounds->offsets : NULL,
      .count = dist_program_nominal(
          program, dist_size_product(&program->sizes, whole->extents, whole->dim_count))};
  for (size_t dim = 0; dim < whole->dim_count; dim++) {
    extents[dim] = dist_program_nominal(program, whole->extents[dim]);
    tiles[dim] = cuts ? (uint32_t)cuts[dim] : 1;
  }
  DistrtPart part = {&view, &view, member->split ? tiles : NULL, member->concat ? tiles : NULL,
                     .count =
                         dist_program_nominal(program, dist_member_count(&program->sizes, member))};
  transfer.parts = &part;
  transfer.part_count = 1;
  return distrt_transfer_traffic(&transfer, NULL);
}

static void add_times(int64_t *sum, int64_t bytes, int64_t times) {
  *sum = dist_saturating_add(*sum, dist_saturating_multiply(bytes, times));
}

static void add_traffic(DistrtTraffic *sum, DistrtTraffic more, int64_t times) {
  add_times(&sum->sent_bytes, more.sent_bytes, times);
  add_times(&sum->received_bytes, more.received_bytes, times);
  add_times(&sum->across_bytes, more.across_bytes, times);
}

static DistrtTraffic collective_traffic(DistProgram *program, const DistInstruction *collective) {
  DistrtTransfer transfer = dist_collective_runtime_form(program, collective);
  DistrtTraffic traffic = {0};
  for (size_t index = 0; index < collective->member_count; index++)
    add_traffic(&traffic, member_traffic(program, transfer, &collective->members[index]), 1);
  return traffic;
}

bool dist_collective_is_chain(const DistProgram *program, const DistInstruction *collective) {
  if (collective->kind != DIST_REDUCE)
    return collective->kind == DIST_BROADCAST;
  DistrtTransfer transfer = dist_collective_runtime_form(program, collective);
  return !distrt_reduces_by_shares(&transfer);
}

static DistrtTraffic exchange_traffic(DistProgram *program, const DistInstruction *exchange) {
  DistrtTraffic traffic = {0};
  for (size_t index = 0; index < exchange->route_count; index++) {
    const DistBoxRoute *route = &exchange->routes[index];
    DistrtTraffic peers = {route->to_count, route->from_count, 0};
    for (size_t peer = 0; program->ranks_per_node && peer < route->from_count; peer++)
      peers.across_bytes +=
          dist_crosses_nodes(route->from[peer], exchange->rank, program->ranks_per_node);
    add_traffic(&traffic, peers, route_bytes(program, route));
  }
  return traffic;
}

void dist_usage_add(DistProgram *program, DistUsage *usage, const DistInstruction *instruction,
                    int64_t times) {
  int64_t scratch =
      instruction->staging_bytes + dist_program_nominal(program, instruction->intermediate_bytes);
  if (scratch > usage->scratch_bytes)
    usage->scratch_bytes = scratch;
  if (instruction->staging_bytes > usage->staging_bytes)
    usage->staging_bytes = instruction->staging_bytes;
  if (!dist_instruction_is_transfer(instruction))
    return;
  DistrtTraffic traffic = instruction->group ? collective_traffic(program, instruction)
                                             : exchange_traffic(program, instruction);
  add_times(&usage->sent_bytes, traffic.sent_bytes, times);
  add_times(&usage->received_bytes, traffic.received_bytes, times);
  add_times(&usage->across_bytes, traffic.across_bytes, times);
  if (traffic.sent_bytes > 0)
    usage->messages = dist_saturating_add(
        usage->messages,
        dist_saturating_multiply(dist_saturating_multiply(instruction->messages, times),
                                 dist_program_nominal(program, instruction->rounds)));
}

DistUsage dist_rank_usage(DistProgram *program, const DistRankProgram *rank) {
  DistUsage usage = {0};
  usage.scratch_bytes = rank->role->copy_scratch_bytes;
  for (size_t at = 0; at < rank->transfers.count; at++)
    dist_usage_add(program, &usage, rank->transfers.items[at],
                   (int64_t)rank->role->transfers.items[at]->uses);
  return usage;
}

int64_t dist_rank_arena_bytes(DistProgram *program, const DistRankProgram *rank, DistUsage usage) {
  return dist_saturating_add(dist_program_nominal(program, rank->role->arena_bytes),
                             usage.staging_bytes);
}

// To the other members on its node, and to its relay on each other node.
static void visit_relayed(const DistrtTransfer *form, int64_t sent, DistSendVisitor *visit,
                          void *state) {
  DistrtRelay self = distrt_relay_self(form);
  uint32_t rank = form->members[form->self];
  int64_t nodes = (int64_t)form->nodes->node_count, mates = (int64_t)self.node.count - 1;
  int64_t weight = (int64_t)self.tile_count + 1, tile = sent / (mates * weight + nodes - 1);
  for (size_t at = 0; at < self.node.count; at++)
    if (self.node.members[at].rank != rank)
      visit(state, rank, self.node.members[at].rank, tile * weight);
  for (int64_t index = 0; index < nodes; index++) {
    DistNode node = dist_nodes_at(form->nodes, index);
    if (node.members != self.node.members)
      visit(state, rank, *distrt_relay(node, self.index), tile);
  }
}

static void visit_collective(DistProgram *program, const DistInstruction *collective,
                             DistSendVisitor *visit, void *state) {
  const DistGroup *group = collective->group;
  int64_t sent = collective_traffic(program, collective).sent_bytes;
  DistrtTransfer form = dist_collective_runtime_form(program, collective);
  if (form.relays && form.nodes) {
    visit_relayed(&form, sent, visit, state);
    return;
  }
  bool chain = dist_collective_is_chain(program, collective);
  int64_t peers = chain ? 1 : (int64_t)group->count - 1;
  size_t self = (size_t)dist_group_position(group, collective->rank);
  for (int64_t peer = 0; peer < peers; peer++)
    visit(state, collective->rank, group->ranks[(self + 1 + (size_t)peer) % group->count],
          distrt_share(sent, peer + 1, peers) - distrt_share(sent, peer, peers));
}

void dist_visit_sends(DistProgram *program, const DistInstruction *instruction,
                      DistSendVisitor *visit, void *state) {
  if (instruction->group)
    visit_collective(program, instruction, visit, state);
  for (size_t index = 0; index < instruction->route_count; index++) {
    const DistBoxRoute *route = &instruction->routes[index];
    for (size_t peer = 0; peer < route->to_count; peer++)
      visit(state, instruction->rank, route->to[peer], route_bytes(program, route));
  }
}
