#include "planner/program/usage.h"

#include "planner/program/staging.h"
#include "runtime/format/code.h"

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

// A collective as the runtime will see it, with none of its tensors yet.
static DistrtTransfer runtime_form(const DistProgram *program, const DistInstruction *collective) {
  return (DistrtTransfer){.kind = (DistrtTransferKind)collective->kind,
                          .type =
                              (DistrtType)dist_view_type(dist_member_whole(collective->members)),
                          .reduce = (DistrtReduce)dist_encode_reduce(collective->reduce),
                          .member_count = (int)collective->group->count,
                          .self = dist_group_position(collective->group, collective->rank),
                          .root = collective->kind < DIST_BROADCAST
                                      ? 0
                                      : dist_group_position(collective->group, collective->root),
                          .on_gpu = program->cuda};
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
  return distrt_transfer_traffic(&transfer);
}

static DistrtTraffic collective_traffic(DistProgram *program, const DistInstruction *collective) {
  DistrtTransfer transfer = runtime_form(program, collective);
  DistrtTraffic traffic = {0, 0};
  for (size_t index = 0; index < collective->member_count; index++) {
    DistrtTraffic more = member_traffic(program, transfer, &collective->members[index]);
    traffic.sent_bytes = dist_saturating_add(traffic.sent_bytes, more.sent_bytes);
    traffic.received_bytes = dist_saturating_add(traffic.received_bytes, more.received_bytes);
  }
  return traffic;
}

bool dist_collective_is_chain(const DistProgram *program, const DistInstruction *collective) {
  if (collective->kind != DIST_REDUCE)
    return collective->kind == DIST_BROADCAST;
  DistrtTransfer transfer = runtime_form(program, collective);
  return !distrt_reduces_by_shares(&transfer);
}

static DistrtTraffic exchange_traffic(DistProgram *program, const DistInstruction *exchange) {
  DistrtTraffic traffic = {0, 0};
  for (size_t index = 0; index < exchange->route_count; index++) {
    const DistBoxRoute *route = &exchange->routes[index];
    int64_t bytes = route_bytes(program, route);
    traffic.sent_bytes =
        dist_saturating_add(traffic.sent_bytes, dist_saturating_multiply(bytes, route->to_count));
    traffic.received_bytes = dist_saturating_add(
        traffic.received_bytes, dist_saturating_multiply(bytes, route->from_count));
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
  usage->sent_bytes =
      dist_saturating_add(usage->sent_bytes, dist_saturating_multiply(traffic.sent_bytes, times));
  usage->received_bytes = dist_saturating_add(
      usage->received_bytes, dist_saturating_multiply(traffic.received_bytes, times));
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

static void visit_collective(DistProgram *program, const DistInstruction *collective,
                             DistSendVisitor *visit, void *state) {
  const DistGroup *group = collective->group;
  int64_t sent = collective_traffic(program, collective).sent_bytes;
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
