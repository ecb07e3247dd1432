#include "passes/emit/usage.h"

#include "passes/emit/staging.h"
#include "runtime/format/code.h"

int64_t dist_saturating_add(int64_t one, int64_t other) {
  return one > INT64_MAX - other ? INT64_MAX : one + other;
}

static int64_t saturating_multiply(int64_t one, int64_t other) {
  int64_t product;
  return __builtin_mul_overflow(one, other, &product) ? INT64_MAX : product;
}

static int position_in(const DistGroup *group, int64_t rank) {
  for (size_t position = 0; position < group->count; position++)
    if (group->ranks[position] == rank)
      return (int)position;
  return 0;
}

static int64_t route_bytes(DistProgram *program, const DistBoxRoute *route) {
  return dist_route_nominal_count(program, route) * dist_element_info(route->type)->bytes;
}

// The runtime has the ring model. To it the collective's tensors are one run of bytes.
static DistrtTraffic collective_traffic(DistProgram *program, const DistInstruction *collective) {
  DistrtPart bytes = {0};
  for (size_t index = 0; index < collective->member_count; index++) {
    const DistMember *member = &collective->members[index];
    bytes.count += dist_program_nominal(program, dist_member_count(&program->sizes, member)) *
                   dist_view_element_bytes(dist_member_whole(member));
  }
  return distrt_transfer_traffic(
      &(DistrtTransfer){.kind = (DistrtTransferKind)collective->kind,
                        .type = DISTRT_UI8,
                        .part_count = 1,
                        .parts = &bytes,
                        .member_count = (int)collective->group->count,
                        .self = position_in(collective->group, collective->rank),
                        .root = position_in(collective->group, collective->root)});
}

static DistrtTraffic exchange_traffic(DistProgram *program, const DistInstruction *exchange) {
  DistrtTraffic traffic = {0, 0};
  for (size_t index = 0; index < exchange->route_count; index++) {
    const DistBoxRoute *route = &exchange->routes[index];
    int64_t bytes = route_bytes(program, route);
    traffic.sent_bytes =
        dist_saturating_add(traffic.sent_bytes, saturating_multiply(bytes, route->to_count));
    traffic.received_bytes =
        dist_saturating_add(traffic.received_bytes, saturating_multiply(bytes, route->from_count));
  }
  return traffic;
}

void dist_usage_add(DistProgram *program, DistUsage *usage, const DistInstruction *instruction) {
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
  usage->sent_bytes = dist_saturating_add(usage->sent_bytes, traffic.sent_bytes);
  usage->received_bytes = dist_saturating_add(usage->received_bytes, traffic.received_bytes);
  if (traffic.sent_bytes > 0)
    usage->messages = dist_saturating_add(
        usage->messages, saturating_multiply(instruction->messages,
                                             dist_program_nominal(program, instruction->rounds)));
}

DistUsage dist_rank_usage(DistProgram *program, const DistRankProgram *rank) {
  DistUsage usage = {0};
  for (size_t at = 0; at < rank->instructions.count; at++)
    dist_usage_add(program, &usage, rank->instructions.items[at]);
  return usage;
}

int64_t dist_rank_arena_bytes(DistProgram *program, const DistRankProgram *rank, DistUsage usage) {
  return dist_saturating_add(dist_program_nominal(program, rank->arena_bytes), usage.staging_bytes);
}

static void visit_collective(DistProgram *program, const DistInstruction *collective,
                             DistSendVisitor *visit, void *state) {
  const DistGroup *group = collective->group;
  int64_t sent = collective_traffic(program, collective).sent_bytes;
  bool chain = collective->kind == DIST_BROADCAST || collective->kind == DIST_REDUCE;
  int64_t peers = chain ? 1 : (int64_t)group->count - 1;
  size_t self = (size_t)position_in(group, collective->rank);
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
