// Stats and trace events.
#include "runtime/core/session.h"

#include <stdlib.h>
#include <string.h>

static DistrtStatus count_ops(DistrtSession *session, DistrtRankState *rank) {
  const DistrtRankCode *code = &rank->shared->code;
  DistrtOpCount *ops = NULL;
  DISTRT_TAKE(&session->memory, ops, (size_t)code->transfer_count);
  int count = 0;
  for (int t = 0; t < code->transfer_count; t++) {
    const char *name = code->transfers[t]->name;
    int at = 0;
    while (at < count && strcmp(ops[at].name, name) != 0)
      at++;
    count += at == count;
    ops[at] = (DistrtOpCount){name, ops[at].count + 1};
  }
  rank->stats.op_count = count;
  rank->stats.ops = ops;
  return NULL;
}

static int compare_ints(const void *a, const void *b) {
  return *(const int *)a - *(const int *)b;
}

static int append_peers(int *peers, int count, const uint32_t *more, int more_count) {
  for (int i = 0; i < more_count; i++)
    peers[count++] = (int)more[i];
  return count;
}

static DistrtStatus list_peers(DistrtSession *session, int rank, const DistrtTransfer *transfer,
                               DistrtEvent *event) {
  size_t most = (size_t)transfer->member_count;
  for (int r = 0; r < transfer->route_count; r++)
    most += (size_t)transfer->routes[r].from_count + (size_t)transfer->routes[r].to_count;
  int *peers = NULL;
  DISTRT_TAKE(&session->memory, peers, most);
  int count = append_peers(peers, 0, transfer->members, transfer->member_count);
  for (int r = 0; r < transfer->route_count; r++) {
    const DistrtRoute *route = &transfer->routes[r];
    count = append_peers(peers, count, route->from, route->from_count);
    count = append_peers(peers, count, route->to, route->to_count);
  }
  qsort(peers, (size_t)count, sizeof *peers, compare_ints);
  event->peers = peers;
  for (int i = 0; i < count; i++)
    if (peers[i] != rank && (event->peer_count == 0 || peers[event->peer_count - 1] != peers[i]))
      peers[event->peer_count++] = peers[i];
  return NULL;
}

static DistrtStatus create_events(DistrtSession *session, DistrtRankState *rank) {
  const DistrtRankCode *code = &rank->shared->code;
  DISTRT_TAKE(&session->memory, rank->shared->events, (size_t)code->instruction_count);
  for (int i = 0; i < code->instruction_count; i++) {
    const DistrtInstruction *instruction = &code->instructions[i];
    DistrtEvent *event = &rank->shared->events[i];
    if (instruction->kind == DISTRT_EVENT_WAIT)
      *event = rank->shared->events[instruction->awaited - code->instructions];
    event->kind = instruction->kind;
    event->name = instruction->name;
    event->location = instruction->location;
    if (instruction->kind == DISTRT_EVENT_COMPUTE && !*event->name)
      event->name = code->program->library->routines[instruction->compute.routine]->name;
    if (instruction->kind == DISTRT_EVENT_TRANSFER)
      DISTRT_TRY(list_peers(session, code->rank, &instruction->transfer, event));
  }
  return NULL;
}

DistrtStatus distrt_report_create(DistrtSession *session, DistrtRankState *rank) {
  DISTRT_TRY(count_ops(session, rank));
  return session->options.trace ? create_events(session, rank) : NULL;
}

void distrt_report_resize(DistrtRankState *rank) {
  const DistrtRankCode *code = &rank->shared->code;
  rank->intermediate_bytes = 0;
  for (int i = 0; i < code->instruction_count; i++) {
    const DistrtInstruction *instruction = &code->instructions[i];
    if (instruction->intermediate_bytes > rank->intermediate_bytes)
      rank->intermediate_bytes = instruction->intermediate_bytes;
    if (rank->shared->events && instruction->kind == DISTRT_EVENT_TRANSFER) {
      DistrtTraffic traffic = distrt_transfer_traffic(&instruction->transfer, code);
      rank->shared->events[i].sent_bytes = traffic.sent_bytes;
      rank->shared->events[i].received_bytes = traffic.received_bytes;
    }
  }
  distrt_report_finish(rank);
}

void distrt_report_finish(DistrtRankState *rank) {
  const DistrtRank *shared = rank->shared;
  rank->stats.sent_bytes = shared->traffic.sent_bytes;
  rank->stats.received_bytes = shared->traffic.received_bytes;
  rank->stats.received_across_nodes_bytes =
      shared->code.program->ranks_per_node ? shared->traffic.across_bytes : -1;
  rank->stats.scratch_bytes = shared->scratch_bytes > rank->intermediate_bytes
                                  ? shared->scratch_bytes
                                  : rank->intermediate_bytes;
  rank->stats.library_bytes = shared->library_bytes;
  rank->stats.arena_bytes = rank->arena_bytes + shared->staging_bytes + rank->constant_bytes;
}

const DistrtStats *distrt_session_stats(const DistrtSession *session, int rank) {
  const DistrtRankState *state = distrt_session_rank(session, rank);
  return state ? &state->stats : NULL;
}

const DistrtEvent *distrt_session_event(const DistrtSession *session, int rank, size_t index) {
  const DistrtRankState *state = distrt_session_rank(session, rank);
  return state && index < state->event_count ? &state->shared->events[index] : NULL;
}
